package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const metadataSection = "llvm.metadata"

// removeGlobals deletes the variables for which remove holds.
func (l *legalizer) removeGlobals(remove func(*ir.Global) bool) {
	count := len(l.m.Globals)
	if l.m.Globals = slices.DeleteFunc(l.m.Globals, remove); len(l.m.Globals) < count {
		l.m.Renumber()
	}
}

// resolveAliases puts what each alias stands for in its place. An exported alias of a function becomes a function that
// calls it, and one of an internal variable becomes that variable's name.
func (l *legalizer) resolveAliases(ctx context.Context, m *ir.Module) {
	var aliases []*ir.Global
	for _, g := range m.Globals {
		if g.Alias {
			aliases = append(aliases, g)
		}
	}
	if len(aliases) == 0 {
		return
	}
	targets, depth := map[*ir.Value]*ir.Value{}, 0
	var resolver ir.ConstantMap
	resolver.Replace = func(c *ir.Value) *ir.Value {
		if g := c.Global(); g == nil || !g.Alias {
			return c
		} else if targets[c] == nil {
			if depth++; depth > 64 {
				fault.Exceed("the alias %q stands for itself, or for a chain of over 64 others", g.Name)
			}
			targets[c] = resolver.Of(g.Init)
			depth--
		}
		return targets[c]
	}
	for _, alias := range aliases {
		resolver.Of(&alias.Value)
	}
	l.removeGlobals(func(g *ir.Global) bool { return g.Alias })
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value { return pick(targets[c] != nil, targets[c], c) }))
	for _, alias := range aliases {
		if !alias.Linkage.IsLocal() {
			l.exportAlias(alias, stripCasts(targets[&alias.Value]))
		}
	}
}

func (l *legalizer) exportAlias(alias *ir.Global, symbol *ir.Value) {
	if g := symbol.Global(); g != nil && g.Linkage.IsLocal() && g.Type == alias.Type { // whose own name nothing needs
		g.Name, g.Linkage, g.Visibility = alias.Name, alias.Linkage, alias.Visibility
		l.m.Renumber()
		return
	}
	target := symbol.Function()
	if target == nil || target.Signature().Variadic {
		if l.Linkable { // left out, its name could be bound to another module's weak definition
			fault.Refuse("the alias %q cannot be exported, as SPIR-V has no aliases: make it internal, and let other modules use what it stands for", alias.Name)
		}
		return
	}
	f := l.m.AddFunction(alias.Name, target.Signature())
	f.Linkage, f.Visibility, f.CallConv = alias.Linkage, alias.Visibility, ir.CallSPIRFunc
	f.SetAttributes(target.Attributes())
	ir.NewBuilder(f).Forward(target, f.Params)
}

// removeSpecialVariables removes the variables through which a front end speaks to LLVM.
func (l *legalizer) removeSpecialVariables(m *ir.Module) {
	for _, g := range m.Globals {
		if g.Name == "llvm.global.annotations" && g.Init != nil {
			l.annotateSymbols(g.Init.Args)
		}
	}
	l.removeGlobals(func(g *ir.Global) bool {
		switch g.Name {
		case "llvm.used", "llvm.compiler.used", "llvm.global.annotations", "llvm.embedded.module", "llvm.cmdline":
			return true
		}
		return false
	})
}

func (l *legalizer) annotateSymbols(entries []*ir.Value) {
	for _, entry := range entries {
		if entry.Op != ir.OpConstAggregate || len(entry.Args) < 2 {
			continue
		}
		symbol := stripCasts(entry.Args[0])
		if text, ok := ir.StringAt(entry.Args[1]); ok && (symbol.Op == ir.OpGlobal || symbol.Op == ir.OpFunction) {
			addUserSemantic(l.m.Types, symbol, text)
		}
	}
}

// removeUnusedSymbols removes the intrinsics that are no longer called, the strings that only annotations used, and
// the constants that only their twins serve now.
func (w *worker) removeUnusedSymbols(m *ir.Module) {
	unused := func(f *ir.Function) bool { return f.Intrinsic != "" && f.IsDeclaration() && !w.isCalled(f) }
	m.Functions = slices.DeleteFunc(m.Functions, unused)
	m.Renumber()
	disposable := map[*ir.Global]bool{}
	for _, g := range m.Globals {
		if g.Section == metadataSection || g.Linkage.IsLocal() && w.wasIn(ir.SpacePrivate, g) && m.Lookup(twinName(g)) != nil {
			disposable[g] = true
			g.Section = ""
		}
	}
	if len(disposable) > 0 {
		w.removeUnusedVariables(disposable)
	}
}

// removeUnusedVariables removes those of the given ones that nothing needs.
func (l *legalizer) removeUnusedVariables(unused map[*ir.Global]bool) {
	seen := map[*ir.Value]bool{}
	var work []*ir.Value
	keep := func(symbol *ir.Value) {
		if g := symbol.Global(); unused[g] {
			delete(unused, g)
			work = append(work, g.Init)
		}
	}
	for _, g := range l.m.Globals {
		if !unused[g] {
			work = append(work, g.Init)
		}
	}
	for _, f := range l.m.Functions {
		for v := range f.Instructions() {
			for _, arg := range v.Args {
				if !v.Op.IsDebug() {
					keep(arg)
				}
			}
		}
	}
	for len(work) > 0 {
		initializer := work[len(work)-1]
		work = work[:len(work)-1]
		if initializer != nil {
			initializer.References(seen, keep)
		}
	}
	lost := func(v *ir.Value) bool { return unused[v.Global()] }
	for _, f := range l.m.Functions {
		for v := range f.Instructions() {
			if v.Op.IsDebug() && slices.ContainsFunc(v.Args, lost) {
				v.Args = nil
			}
		}
	}
	l.removeGlobals(func(g *ir.Global) bool { return unused[g] })
}
