package amdgpu

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/locals"
)

// settleSymbols hides what the driver cannot ask for.
func (l *lowerer) settleSymbols(m *ir.Module) {
	roots := link.Exports(m)
	exported := make(map[*ir.Value]bool, len(roots))
	for _, root := range roots {
		exported[root] = true
	}
	for _, g := range l.m.Globals {
		if g.Init != nil {
			l.settle(&g.Symbol, exported[&g.Value])
		}
		g.SetAttributes(nil)
		g.SetAlign(max(g.Align(), l.m.Layout.Align(g.Elem)))
		placeDynamicLocal(m, g)
	}
	for _, f := range l.m.Functions {
		if !f.IsDeclaration() {
			l.settle(&f.Symbol, exported[&f.Value])
		}
		f.SetAttachments(nil)
	}
	l.m.Renumber()
}

// placeDynamicLocal gives a variable that the launch sizes the size zero, by which LLVM knows to put it after the others.
func placeDynamicLocal(m *ir.Module, g *ir.Global) {
	if locals.IsDynamic(g) {
		g.SetAlign(max(g.Align(), m.Layout.Align(g.Elem)))
		g.Linkage, g.Elem = ir.External, m.Types.Array(m.Types.I8, 0)
	}
}

// isReserved reports whether a name is one of ROCm's device libraries.
func isReserved(name string) bool {
	return libraryOf(name) != "" || strings.HasPrefix(name, controlPrefix)
}

func (l *lowerer) settle(s *ir.Symbol, exported bool) {
	s.Linkage, s.Visibility, s.Section = ir.Internal, ir.Visible, ""
	s.SetAttachments(nil)
	switch reserved := isReserved(s.Name); {
	case reserved && l.m.IsForAMD(): // clang defines some of the libraries' controls in each module
		s.Name = l.m.UnusedName("own." + s.Name)
	case exported && reserved:
		fault.Refuse("%q has a name that ROCm's device libraries use: rename it", s.Name)
	case exported:
		s.Linkage, s.Visibility = ir.External, ir.Protected
	case reserved:
		s.Name = l.m.UnusedName("own." + s.Name)
	}
}

// stripHints removes places, and the hints that speak of SPIR's types.
func stripHints(f *ir.Function) {
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			v.Loc = nil
			if len(v.Attachments()) > 0 {
				loop := v.Attached(ir.AttachLoop)
				v.SetAttachments(slices.DeleteFunc(slices.Clone(v.Attachments()), func(a ir.Attachment) bool {
					return a.Kind != "nontemporal" && a.Kind != ir.AttachAccuracy
				}))
				v.Attach(ir.AttachLoop, unrollHints(loop))
			}
		}
	}
}

// unrollHints returns a loop's node with only what it says of unrolling, or nil if that is nothing.
func unrollHints(loop *ir.Metadata) *ir.Metadata {
	kept := ir.NewSelfTuple()
	for _, hint := range loop.Elements() {
		if strings.HasPrefix(hint.Op(0).AsString(), "llvm.loop.unroll.") && !strings.Contains(hint.Op(0).AsString(), "followup") {
			kept.Append(hint)
		}
	}
	if len(kept.Elements()) == 1 {
		return nil
	}
	return kept
}
