package bitcode

import (
	"math/bits"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func encodeAlign(align uint64) uint64 { return uint64(bits.Len64(align)) }

// writeSymbols writes the records that [moduleReader.readSymbols] describes.
func (w *moduleWriter) writeSymbols() {
	names := w.claimVisibleNames()
	var sections nameTable
	sections.add("")
	section := func(s *ir.Symbol) uint64 {
		known := len(sections.List)
		id := sections.add(s.Section)
		if len(sections.List) > known {
			w.textRecord(moduleSection, s.Section)
		}
		return id
	}
	for _, g := range w.module.Globals {
		offset, size := w.addName(&names, &g.Symbol)
		t, space := w.types.id(g.Elem), uint64(g.Type.Space)
		initializer := uint64(0)
		if g.Init != nil {
			initializer = w.constantNumber(g.Init) + 1
		}
		if g.Alias {
			w.out.Record(moduleAlias, offset, size, t, space, initializer-1, linkageCodes[g.Linkage], uint64(g.Visibility), 0, 0,
				bit(g.UnnamedAddr))
			continue
		}
		w.out.Record(moduleGlobal, offset, size, t, space<<2|2|bit(g.Constant), initializer, linkageCodes[g.Linkage],
			encodeAlign(g.Align()), section(&g.Symbol), uint64(g.Visibility), 0, bit(g.UnnamedAddr), bit(g.ExternallyInitialized),
			0, 0, w.attributes.id(g.Attributes()))
	}
	for _, f := range w.functions {
		offset, size := w.addName(&names, &f.Symbol)
		w.out.Record(moduleFunction, offset, size, w.types.id(f.Elem), uint64(f.CallConv),
			bit(f.IsDeclaration()), linkageCodes[f.Linkage], w.attributes.id(f.Attributes()), encodeAlign(f.Align()),
			section(&f.Symbol), uint64(f.Visibility), 0, bit(f.UnnamedAddr), 0, 0, 0, 0, 0, 0, uint64(f.Type.Space))
	}
}

// claimVisibleNames lets the symbols that other modules see keep their names, so that local ones give way.
func (w *moduleWriter) claimVisibleNames() (names ir.UniqueNames) {
	names.Reserve(int(w.symbolCount()))
	size := 0
	claim := func(s *ir.Symbol) {
		if size += len(s.Name); !s.Linkage.IsLocal() && names.Claim(s.Name) != s.Name {
			fault.Refuse("the symbol %q cannot keep its name in LLVM IR: it is taken, or holds a NUL", s.Name)
		}
	}
	for _, g := range w.module.Globals {
		claim(&g.Symbol)
	}
	for _, f := range w.functions {
		claim(&f.Symbol)
	}
	w.strings = make([]byte, 0, size)
	return names
}

// addName puts a symbol's name in the string table, and returns its place.
func (w *moduleWriter) addName(names *ir.UniqueNames, s *ir.Symbol) (offset, size uint64) {
	name := s.Name
	if s.Linkage.IsLocal() {
		name = names.Claim(name)
	}
	w.strings = append(w.strings, name...)
	return uint64(len(w.strings) - len(name)), uint64(len(name))
}
