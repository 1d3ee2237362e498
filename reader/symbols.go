package reader

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// symbol is a variable or a function that waits for its final name.
type symbol struct {
	*ir.Symbol
	id   uint32
	rank rank
}

// rank says which of two symbols keeps a name that both want: the lower.
type rank uint8

const (
	rankKernel rank = iota
	rankExport
	rankImport
	rankLocal
)

// dropped is the ID of a declaration that another of the same name has replaced.
const dropped = -1

// linkage returns an id's LinkageAttributes, and whether it has them.
func (d *decoder) linkage(id uint32) (name string, kind spv.LinkageType, ok bool) {
	c := d.decoration(id, spv.DecorationLinkageAttributes)
	if c == nil {
		return "", 0, false
	}
	return literalString(c[1:]), spv.LinkageType(c[len(c)-1]), true
}

// wantedName returns the name under which an id is linked, or else its OpName.
func (d *decoder) wantedName(id uint32) string {
	if name, _, linked := d.linkage(id); linked {
		return name
	}
	return d.name(id)
}

func (d *decoder) newSymbol(s *ir.Symbol, id uint32) symbol {
	name, kind, linked := d.linkage(id)
	s.Name = name
	switch {
	case !linked:
		s.Name, s.Linkage = d.name(id), ir.Internal
		return symbol{s, id, rankLocal}
	case kind == spv.LinkageTypeImport:
		return symbol{s, id, rankImport}
	case kind == spv.LinkageTypeLinkOnceODR:
		s.Linkage = ir.LinkOnceODR
	case kind == spv.LinkageTypeWeakAMD:
		s.Linkage = ir.WeakAny
	}
	return symbol{s, id, rankExport}
}

// nameSymbols makes the names unique, as LLVM needs them and SPIR-V does not.
func (d *decoder) nameSymbols() {
	owners := make(map[string]*symbol, len(d.symbols))
	for r := rankKernel; r <= rankLocal; r++ {
		for i := range d.symbols {
			if s := &d.symbols[i]; s.rank == r {
				d.at = d.ids[s.id].offset
				d.claimName(s, owners)
			}
		}
	}
	d.module.Functions = slices.DeleteFunc(d.module.Functions, func(f *ir.Function) bool { return f.ID == dropped })
	d.module.Renumber()
}

func (d *decoder) claimName(s *symbol, owners map[string]*symbol) {
	f, name := s.Function(), s.Name
	if strings.HasPrefix(name, "llvm.") {
		name = d.reservedName(s)
	}
	if owner := owners[name]; owner != nil {
		switch {
		case s.rank == rankImport && f != nil && owner.Op == ir.OpFunction && owner.rank != rankKernel && !d.functionOf(s.id).addressTaken:
			// Producers import a function once for each signature that they call it with.
			d.ids[s.id].value, f.ID = &owner.Value, dropped
			return
		case s.rank == rankExport && owner.rank == rankKernel:
			s.Linkage = ir.Internal // the body of a kernel that is also called
		case s.rank != rankLocal:
			d.reject("%%%d and %%%d are both linked as %q", owner.id, s.id, name)
		}
		for stem, n := name, uint64(s.id); owners[name] != nil; n += uint64(d.source.Bound) {
			name = stem + "." + strconv.FormatUint(n, 10)
		}
	}
	if name != "" {
		owners[name] = s
	} else if s.rank == rankKernel || s.rank == rankImport {
		d.reject("%%%d is linked under an empty name", s.id)
	}
	if s.Name = name; f != nil {
		f.SetName(name)
	}
}

// reservedName returns the name for a symbol that wants one of those that LLVM keeps for itself.
func (d *decoder) reservedName(s *symbol) string {
	if s.rank == rankImport {
		return s.Name
	}
	switch s.Name {
	case "llvm.used", "llvm.compiler.used", "llvm.global.annotations", "llvm.global_ctors", "llvm.global_dtors":
		if g := s.Global(); g != nil && isWellFormedList(g) && s.rank == rankExport {
			if g.Linkage = ir.Appending; !strings.HasSuffix(s.Name, "tors") {
				g.Section = "llvm.metadata"
			}
			return s.Name
		}
	}
	if s.rank == rankKernel {
		d.refuse("LLVM does not allow a kernel to be named %q", s.Name)
	}
	return "spirv." + s.Name
}

// isWellFormedList reports whether a variable holds what LLVM demands of the list that has its name.
func isWellFormedList(g *ir.Global) bool {
	if g.Elem.Kind != ir.KindArray || g.Init == nil {
		return false
	}
	entry := g.Elem.Elem
	switch {
	case strings.HasSuffix(g.Name, "tors"):
		return entry.Kind == ir.KindStruct && len(entry.Fields) == 3 && entry.Fields[0].IsInt() && entry.Fields[0].Bits == 32 &&
			entry.Fields[1].IsPointer() && entry.Fields[1].Space == ir.SpacePrivate && entry.Fields[2].IsPointer() &&
			g.Init.HasMembers()
	case strings.HasSuffix(g.Name, "used"):
		return entry.IsPointer() && g.Init.Op == ir.OpConstAggregate && !slices.ContainsFunc(g.Init.Args, isNoSymbol)
	}
	return true
}

func isNoSymbol(c *ir.Value) bool {
	for isSameAddress(c) {
		c = c.Args[0]
	}
	return c.Op != ir.OpGlobal && c.Op != ir.OpFunction
}
