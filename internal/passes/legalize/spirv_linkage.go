package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
)

// admitAliases refuses an alias if a link may replace it or what it stands for. It would part the two, which are one
// symbol in our output.
func admitAliases(m *ir.Module, to *target.SPIRV) {
	if !to.Allows("SPV_AMD_weak_linkage") { // a second definition then fails to link
		return
	}
	seen := map[*ir.Value]bool{}
	for _, g := range m.Globals {
		if !g.Alias {
			continue
		}
		admit := func(symbol *ir.Value) {
			if s := symbolOf(symbol); s.Linkage == ir.WeakAny || s.Linkage == ir.LinkOnceAny {
				fault.Refuse("SPIR-V has no aliases, so it cannot keep the alias %q while %q is weak", g.Name, s.Name)
			}
		}
		admit(&g.Value)
		g.Init.References(seen, admit)
	}
}

// settleLinkage deals with the kinds of linkage that SPIR-V lacks, where an import or a copy would mean something else.
func settleLinkage(_ context.Context, m *ir.Module) {
	for _, g := range m.Globals {
		if g.Linkage == ir.AvailableExternally && !g.Constant && !g.Alias { // stores must reach the one object
			g.Linkage, g.Init = ir.External, nil
		}
	}
	if slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Linkage == ir.ExternWeak }) ||
		slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return f.Linkage == ir.ExternWeak }) {
		settleWeakImports(m)
	}
}

// settleWeakImports makes a plain import of a weak one that is only called or accessed, which is undefined unless it is
// defined somewhere. One that is not used goes. SPIR-V cannot ask whether there is a definition, so any other use is refused.
func settleWeakImports(m *ir.Module) {
	used, seen := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	refuse := func(symbol *ir.Value) {
		if s := symbolOf(symbol); s.Linkage == ir.ExternWeak {
			fault.Refuse("the address of the weak import %q may be null, but SPIR-V's imports must be defined: link the module with its definition, or declare it without extern_weak", s.Name)
		}
	}
	for _, g := range m.Globals {
		if g.Init != nil && g.Linkage != ir.Appending {
			g.Init.References(seen, refuse)
		}
	}
	listed := map[*ir.Value]bool{}
	for _, g := range m.Globals {
		if g.Init != nil && g.Linkage == ir.Appending {
			g.Init.References(listed, func(symbol *ir.Value) { used[symbol] = true })
		}
	}
	for _, f := range m.Functions {
		fault.Check(fault.InFunction(fault.Catch(func() { noteAccesses(f, used, func(c *ir.Value) { c.References(seen, refuse) }) }), f.Name))
	}
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ir.Global) bool { return g.Linkage == ir.ExternWeak && !used[&g.Value] })
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool { return f.Linkage == ir.ExternWeak && !used[&f.Value] })
	m.Renumber()
}

func symbolOf(v *ir.Value) *ir.Symbol {
	if g := v.Global(); g != nil {
		return &g.Symbol
	}
	return &v.Function().Symbol
}

// noteAccesses marks the symbols that f calls, loads from or stores to, and calls observe for the constants that it uses
// in other ways. An address that is computed from a constant stands for it.
func noteAccesses(f *ir.Function, used map[*ir.Value]bool, observe func(constant *ir.Value)) {
	isAddress := func(v *ir.Value) bool { return v.Op == ir.OpGEP || v.Op == ir.OpAddrSpaceCast || v.Op == ir.OpBitcast }
	roots := map[*ir.Value]*ir.Value{}
	var rootOf func(v *ir.Value) *ir.Value
	rootOf = func(v *ir.Value) *ir.Value {
		switch {
		case roots[v] != nil:
			return roots[v]
		case isAddress(v) && v.IsConstant() && !slices.ContainsFunc(v.Args[1:], func(index *ir.Value) bool { return !index.IsNumber() }):
			return rootOf(v.Args[0])
		}
		return v
	}
	if !f.IsDeclaration() {
		f.SortBlocks() // so that only a phi meets an address before its definition
	}
	for v := range f.Instructions() {
		if isAddress(v) {
			roots[v] = rootOf(v.Args[0])
		}
	}
	for v := range f.Instructions() {
		for i, arg := range v.Args {
			root := rootOf(arg)
			accesses := i == 0 && (v.Op == ir.OpCall || v.Op == ir.OpLoad || isAddress(v)) || i == 1 && v.Op == ir.OpStore || v.Op.IsDebug()
			switch {
			case accesses && (root.Op == ir.OpGlobal || root.Op == ir.OpFunction):
				used[root] = true
			case root.IsConstant():
				observe(root)
			}
		}
	}
}
