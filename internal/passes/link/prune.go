package link

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Reach returns the set of the roots and of all the symbols that they mention, directly or not.
func Reach(roots ...*ir.Value) map[*ir.Value]bool {
	reached, searched := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	var work []*ir.Value
	visit := func(symbol *ir.Value, _ bool) {
		if !reached[symbol] {
			reached[symbol], work = true, append(work, symbol)
		}
	}
	for _, root := range roots {
		visit(root, false)
	}
	for len(work) > 0 {
		symbol := work[len(work)-1]
		work = work[:len(work)-1]
		mentions(symbolAt(symbol), searched, visit)
	}
	return reached
}

// Exports returns what a device's driver can ask a module for: its kernels, and its visible variables in global
// memory. In a module with no kernel, which can only be a library, the visible functions count as well.
func Exports(m *ir.Module) (roots []*ir.Value) {
	hasKernels := slices.ContainsFunc(m.Functions, isKernel)
	for _, f := range m.Functions {
		if isKernel(f) || !hasKernels && isVisible(&f.Symbol) {
			roots = append(roots, &f.Value)
		}
	}
	for _, g := range m.Globals {
		if g.Type.Space == ir.SpaceGlobal && isVisible(&g.Symbol) {
			roots = append(roots, &g.Value)
		}
	}
	return roots
}

// Prune removes the symbols that the roots do not reach. Metadata and debug instructions may still mention them.
func Prune(m *ir.Module, roots []*ir.Value) {
	reached := Reach(roots...)
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ir.Global) bool { return !reached[&g.Value] })
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool { return !reached[&f.Value] })
	m.Renumber()
}

// Indispensable returns a test for the symbols that a module must keep though it does not use them. A program's link-once
// definitions are not among them, since each unit that uses one has its own.
func Indispensable(m *ir.Module) func(*ir.Symbol) bool {
	isProgram := slices.ContainsFunc(m.Functions, isKernel)
	return func(s *ir.Symbol) bool {
		isLinkOnce := s.Linkage == ir.LinkOnceAny || s.Linkage == ir.LinkOnceODR
		return s.Op == ir.OpFunction && isKernel(s.Function()) || isVisible(s) && (!isLinkOnce || !isProgram)
	}
}

func isKernel(f *ir.Function) bool { return f.Kernel != nil && !f.IsDeclaration() }
