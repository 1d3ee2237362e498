package legalize

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

const wordSize = 4

// noteAtomic remembers an atomic access to a cell of type t, if that is less than a word.
func (l *legalizer) noteAtomic(t *ir.Type) {
	if l.m.Layout.Size(t) < wordSize {
		l.hasNarrowAtomics.Store(true)
	}
}

func isAtomicBuiltin(v *ir.Value) bool {
	return v.Op == ir.OpBuiltin && v.Elem != nil && v.Builtin().Op.Info().Class == spirvmodule.ClassAtomic
}

// fillWholeWords makes each writable variable consist of whole words, if the module has a narrow atomic. That works on
// the word around its cell, and an optimizer may take an access that leaves its object for one that never happens.
func (l *legalizer) fillWholeWords(ctx context.Context, m *ir.Module) {
	if !l.hasNarrowAtomics.Load() {
		return
	}
	for _, g := range m.Globals {
		if g.Init == nil || isFixed(g) || g.Linkage == ir.Appending || !l.padToWords(&g.Value) {
			continue
		}
		switch {
		case g.Init.IsUndef():
			g.Init = ir.Undef(g.Elem)
		case g.Init.IsZero():
			g.Init = ir.Null(g.Elem)
		default:
			g.Init = ir.Aggregate(g.Elem, g.Init, ir.Null(g.Elem.Fields[1]))
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		for v := range f.Instructions() {
			if isVariable(v) {
				l.padToWords(v)
			}
		}
	}))
}

// padToWords aligns a variable to a word, and reports whether it had to put its type in a longer struct.
func (l *legalizer) padToWords(variable *ir.Value) bool {
	layout, types := l.m.Layout, l.m.Types
	if alignOf(layout, variable, variable.Elem) < wordSize {
		variable.SetAlign(wordSize)
	}
	rest := layout.Size(variable.Elem) % wordSize
	if rest != 0 {
		variable.Elem = types.Struct(false, variable.Elem, types.Array(types.I8, wordSize-rest))
	}
	return rest != 0
}
