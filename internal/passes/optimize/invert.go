package optimize

import "github.com/spirvbridge/spirvbridge/internal/ir"

// invertLoops moves a loop's test from its top to its bottom, with a copy in front of it. The body then runs whenever
// the loop is entered, which lets loads leave it, and each iteration has one branch.
func (o *optimizer) invertLoops() (changed bool) {
	const maxHeader = 16
	var (
		chosen  []*loop
		regions []region
	)
	for _, l := range findLoops(o.f).loops {
		isSmall := len(l.header.Instrs)-len(l.header.Phis()) <= maxHeader
		if l.header.Terminator().Op == ir.OpBr && l.leavesFrom(l.header) && !l.leavesFrom(l.latch) && isSmall && isHarmlessToCopy(l.header) {
			chosen, regions = append(chosen, l), append(regions, region{l.header})
		}
	}
	if len(chosen) == 0 {
		return false
	}
	for i, isolated := range isolate(o.f, regions) {
		if l := chosen[i]; isolated {
			copyOntoEdge(o.f, l.preheader, l.header)
			moveHints(l.latch, l.header)
			changed = true
		}
	}
	reorder(o.f)
	return changed
}
