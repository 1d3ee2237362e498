package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// callGraph says who may call each function of a module.
type callGraph struct {
	functions []*ir.Function
	callers   map[*ir.Function][]*ir.Function
	// indirectCallers lists, by signature, the functions that call through a pointer.
	indirectCallers map[*ir.Type][]*ir.Function
	addressTaken    map[*ir.Function]bool
}

// directCallee returns the function that v calls with its own signature, perhaps under a cast, or nil.
func directCallee(v *ir.Value) *ir.Function {
	if v.Op != ir.OpCall {
		return nil
	}
	if callee := stripCasts(v.Args[0]).Function(); callee != nil && callee.Signature() == v.Elem {
		return callee
	}
	return nil
}

func isIndirect(v *ir.Value) bool {
	return v.Op == ir.OpCall && v.Args[0].Op != ir.OpInlineAsm && stripCasts(v.Args[0]).Op != ir.OpFunction
}

func newCallGraph(m *ir.Module) *callGraph {
	g := &callGraph{functions: m.Functions, callers: map[*ir.Function][]*ir.Function{},
		indirectCallers: map[*ir.Type][]*ir.Function{}, addressTaken: map[*ir.Function]bool{}}
	seen := map[*ir.Value]bool{}
	take := func(symbol *ir.Value) {
		if f := symbol.Function(); f != nil {
			g.addressTaken[f] = true
		}
	}
	for _, variable := range m.Globals {
		if variable.Init != nil {
			variable.Init.References(seen, take)
		}
	}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			operands := v.Args
			switch callee := directCallee(v); {
			case callee != nil:
				g.callers[callee] = append(g.callers[callee], f)
				operands = operands[pick(v.Args[0].IsConstant(), 1, 0):]
			case isIndirect(v):
				g.indirectCallers[v.Elem] = append(g.indirectCallers[v.Elem], f)
			}
			for _, operand := range operands {
				if operand.IsConstant() {
					operand.References(seen, take)
				}
			}
		}
	}
	return g
}

// reaching returns the chosen functions, and those whose calls may lead to one.
func (g *callGraph) reaching(chosen func(*ir.Function) bool) map[*ir.Function]bool {
	return g.callersOf(slices.DeleteFunc(slices.Clone(g.functions), func(f *ir.Function) bool { return !chosen(f) }))
}

// callersOf returns some functions, whose list it uses up, and those whose calls may lead to one.
func (g *callGraph) callersOf(work []*ir.Function) map[*ir.Function]bool {
	reaches, followed := map[*ir.Function]bool{}, map[*ir.Type]bool{}
	for len(work) > 0 {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		if reaches[f] {
			continue
		}
		reaches[f] = true
		work = append(work, g.callers[f]...)
		if g.addressTaken[f] && !followed[f.Signature()] {
			followed[f.Signature()] = true
			work = append(work, g.indirectCallers[f.Signature()]...)
		}
	}
	return reaches
}
