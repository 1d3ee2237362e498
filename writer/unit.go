package writer

import (
	"math/bits"

	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// section is a part of the module to which each function adds.
type section uint8

const (
	body section = iota
	names
	decorations
	sizeHints // decorations from SPIR-V 1.1 that may be left out
	wrapHints // decorations from SPIR-V 1.4 that may be left out
	sectionCount
)

// unit is an encoded function.
type unit struct {
	words  []uint32 // the sections, one after another
	ends   [sectionCount]uint32
	holes  []uint64 // a bit for each word that is a placeholder
	locals int
	first  ref // the id of the first local, once merged
	marks  []mark
	from   *encoder
	traits
}

// traits are what a kernel's declaration needs to know of each function that it may reach.
type traits struct {
	symbols   []*ir.Value
	variables []spv.BuiltIn
	// What contraction would meet: an addition of any kind, and operations that must stay apart.
	adds, strictAdds, strictProducts, unknownCode bool
}

// wish is something at module level that a function needs: a type, a constant, or what declare makes.
type wish struct {
	id       ref // once it is declared
	t        *ir.Type
	constant *ir.Value
	declare  func() ref
}

func (u *unit) section(which section) []uint32 {
	if which == 0 {
		return u.words[:u.ends[0]]
	}
	return u.words[u.ends[which-1]:u.ends[which]]
}

// finish packs what e has written.
func (e *encoder) finish() unit {
	u := unit{locals: e.localCount, from: e, traits: e.traits}
	u.marks, e.marks = e.marks, nil
	size := 0
	for i := range e.sections {
		size += len(e.sections[i].words)
	}
	u.words, u.holes = make([]uint32, 0, size), make([]uint64, (size+63)/64)
	for i := range e.sections {
		for _, hole := range e.sections[i].holes {
			hole += uint32(len(u.words))
			u.holes[hole/64] |= 1 << (hole % 64)
		}
		u.words = append(u.words, e.sections[i].words...)
		u.ends[i] = uint32(len(u.words))
		e.sections[i].reset()
	}
	return u
}

// merge replaces a function's placeholders with ids.
func (w *writer) merge(u *unit) {
	u.first = w.newIDs(u.locals)
	for i, set := range u.holes {
		for ; set != 0; set &= set - 1 {
			word := &u.words[64*i+bits.TrailingZeros64(set)]
			if ref(*word) < sharedRef {
				*word += uint32(u.first - localRef)
				continue
			}
			wished := &u.from.wishes[ref(*word)-sharedRef]
			if wished.id == 0 {
				wished.id = w.grant(wished)
			}
			*word = uint32(wished.id)
		}
	}
}

// grant declares what was wished for. Several encoders may wish for one thing, and must get one id.
func (w *writer) grant(wished *wish) ref {
	switch {
	case wished.t != nil:
		return w.typeID(wished.t)
	case wished.constant != nil:
		return w.constant(wished.constant)
	}
	return wished.declare()
}
