package spvdiff

import (
	"maps"
	"slices"
	"strings"
)

// maxShown bounds the lines shown for each side of one change.
const maxShown = 12

// Compare describes how two binary modules differ in meaning, and is empty if they do not. It errs towards reporting: two
// ways of computing one value count as different.
func Compare(before, after []byte) (string, error) {
	a, err := read(before)
	if err != nil {
		return "", err
	}
	b, err := read(after)
	if err != nil {
		return "", err
	}
	return differences(a, b), nil
}

func differences(before, after *index) string {
	a, b := before.meaning(), after.meaning()
	titles := slices.AppendSeq(slices.Collect(maps.Keys(a.sections)), maps.Keys(b.sections))
	slices.Sort(titles)
	var report strings.Builder
	for _, title := range slices.Compact(titles) {
		removed, added := trimCommon(a.sections[title], b.sections[title])
		if len(removed)+len(added) == 0 {
			continue
		}
		report.WriteString(title + ":\n")
		a.show(&report, "- ", removed, b)
		b.show(&report, "+ ", added, a)
	}
	return report.String()
}

// trimCommon drops the lines that both lists start or end with. Between those, lists of one length lose the lines
// that agree too.
func trimCommon(a, b []string) (removed, added []string) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if len(a) != len(b) {
		return a, b
	}
	for i := range a {
		if a[i] != b[i] {
			removed, added = append(removed, a[i]), append(added, b[i])
		}
	}
	return removed, added
}

// show writes the first lines of a change, then the long expressions behind them that the other module lacks. Of those
// it keeps the innermost, where the difference starts.
func (n *meaning) show(report *strings.Builder, sign string, lines []string, other *meaning) {
	shown := slices.Clone(lines[:min(len(lines), maxShown)])
	if len(lines) > maxShown {
		shown = append(shown, "  ...")
	}
	count, seen := len(shown), map[string]bool{}
	for i := 0; i < len(shown); i++ {
		for _, rest := range strings.Split(shown[i], digestPrefix)[1:] {
			digest := digestPrefix + rest[:min(len(rest), 16)]
			if expression := n.long[digest]; expression != "" && other.long[digest] == "" && !seen[digest] {
				seen[digest] = true
				shown = append(shown, "    where "+digest+" = "+expression)
			}
		}
	}
	for _, line := range slices.Delete(shown, count, max(count, len(shown)-maxShown)) {
		const width = 240
		if len(line) > width {
			line = strings.ToValidUTF8(line[:width], "") + "..."
		}
		report.WriteString(sign + line + "\n")
	}
}
