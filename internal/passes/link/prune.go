package link

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Reach returns the set of the roots and of all the symbols that they mention, directly or not.
func Reach(roots ...*ir.Value) map[*ir.Value]bool {
	reached, searched := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	var work []*ir.Value
	visit := func(symbol *ir.Value) {
		if !reached[symbol] {
			reached[symbol], work = true, append(work, symbol)
		}
	}
	for _, root := range roots {
		visit(root)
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
	hasKernels := slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return f.Kernel != nil && !f.IsDeclaration() })
	for _, f := range m.Functions {
		if !f.IsDeclaration() && f.Kernel != nil || !hasKernels && isVisible(&f.Symbol) {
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

// Keep removes all but the chosen kernels and what they need.
func Keep(m *ir.Module, chosen map[string]bool) {
	var roots []*ir.Value
	for _, f := range m.Functions {
		if f.Kernel != nil && chosen[f.Name] {
			roots = append(roots, &f.Value)
		}
	}
	Prune(m, roots)
}
