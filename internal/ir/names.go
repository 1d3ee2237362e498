package ir

import (
	"strconv"
	"strings"
)

// UniqueNames gives out the names of one of LLVM's scopes: the structs, the symbols, or a function's values and blocks.
type UniqueNames struct {
	taken    map[string]struct{}
	suffixes int
}

// Reserve, before the first claim, makes room for this many names. It only saves time.
func (u *UniqueNames) Reserve(count int) { u.taken = make(map[string]struct{}, count) }

// Claim returns wanted, with a number after it if it is taken. It returns "" for no name, and for one that holds a NUL,
// which LLVM does not allow.
func (u *UniqueNames) Claim(wanted string) string {
	if wanted == "" || strings.IndexByte(wanted, 0) >= 0 {
		return ""
	} else if u.taken == nil {
		u.taken = map[string]struct{}{}
	}
	for name := wanted; ; name = wanted + "." + strconv.Itoa(u.suffixes) {
		before := len(u.taken)
		if u.taken[name] = struct{}{}; len(u.taken) > before {
			return name
		}
		u.suffixes++
	}
}

// LayoutSpace returns the address space that the data layout gives to allocas ("A"), globals ("G") or programs ("P").
func (m *Module) LayoutSpace(letter string) Space {
	for part := range strings.SplitSeq(m.DataLayout, "-") {
		if number, found := strings.CutPrefix(part, letter); found {
			space, _ := strconv.ParseUint(number, 10, 24) // a part that is no number leaves the default
			return Space(space)
		}
	}
	return 0
}
