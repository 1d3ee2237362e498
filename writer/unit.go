package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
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
	large  []span // see [code]
	wishes []ref  // in the order of first use
	locals int
	first  ref // the id of the first local, once merged
	entry  ref // the placeholder of the entry point that follows an exported kernel, or 0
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
	id       ref   // once it is declared
	lastUser int32 // the ID of a function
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

// reserve makes room for about this many words, in what is left of the buffer that the last function used or in a new one.
func (e *encoder) reserve(words int) {
	const largestSpare = 32 << 10
	if words > cap(e.body.words) {
		e.spare = min(2*e.spare+256, largestSpare)
		e.body.words = make([]uint32, 0, max(words, e.spare))
	}
}

// finish hands over what e has written. The body stays where it is, and the other sections join it.
func (e *encoder) finish() unit {
	u := unit{locals: e.localCount, from: e, traits: e.traits, wishes: e.wishSlab.Clone(e.wished), marks: e.markSlab.Clone(e.marks)}
	for which := range sectionCount {
		if which != body {
			e.body.extend(&e.sections[which])
		}
		u.ends[which] = uint32(len(e.body.words))
	}
	u.words, u.large = slices.Clip(e.body.words), slices.Clone(e.body.large)
	e.body.words, e.body.large, e.marks, e.wished = e.body.words[len(u.words):], e.body.large[:0], e.marks[:0], e.wished[:0]
	return u
}

// numberUnit gives a function its own ids, and declares what it is the first to need.
func (w *writer) numberUnit(u *unit) {
	u.first = w.newIDs(u.locals)
	for _, placeholder := range u.wishes {
		if wished := &u.from.wishes[placeholder-sharedRef]; wished.id == 0 {
			wished.id = w.grant(wished)
		}
	}
}

// fillHoles replaces a function's placeholders with ids, once every function has been numbered.
func (u *unit) fillHoles() {
	if u.from == nil {
		return
	}
	from := uint32(0)
	for _, large := range u.large {
		u.fill(u.words[from:large.from])
		from = large.to
	}
	u.fill(u.words[from:])
}

func (u *unit) fill(words []uint32) {
	shift, wishes := uint32(u.first-localRef), u.from.wishes
	for i, word := range words {
		if ref(word) >= sharedRef {
			words[i] = uint32(wishes[ref(word)-sharedRef].id)
		} else {
			words[i] = word + word/uint32(localRef)*shift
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
