package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// absorb adds what a callee does, and reports whether that is anything new. It leaves the symbols alone.
func (t *traits) absorb(callee *traits) bool {
	grew := callee.adds && !t.adds || callee.strictAdds && !t.strictAdds ||
		callee.strictProducts && !t.strictProducts || callee.unknownCode && !t.unknownCode
	t.adds, t.strictAdds = t.adds || callee.adds, t.strictAdds || callee.strictAdds
	t.strictProducts, t.unknownCode = t.strictProducts || callee.strictProducts, t.unknownCode || callee.unknownCode
	for _, variable := range callee.variables {
		if !slices.Contains(t.variables, variable) {
			t.variables, grew = append(slices.Clip(t.variables), variable), true
		}
	}
	return grew
}

// mentionedBy returns the symbols that a function's body or a variable's initializer names.
func (w *writer) mentionedBy(symbol *ir.Value) []*ir.Value {
	if symbol.Op == ir.OpGlobal {
		return w.mentions[symbol.ID]
	}
	return w.units[symbol.ID].symbols
}

// treeTraits returns, by id, the traits of all that each symbol may reach. They flow from callees to callers, and can
// grow only a few times, so the cost does not depend on how many kernels share a library.
func (w *writer) treeTraits() []traits {
	count := w.firstFunction + ref(len(w.module.Functions))
	all, users := make([]traits, count), make([][]ref, count)
	link := func(user *ir.Value) {
		for _, symbol := range w.mentionedBy(user) {
			users[w.symbol(symbol)] = append(users[w.symbol(symbol)], w.symbol(user))
		}
	}
	for _, g := range w.module.Globals {
		link(&g.Value)
	}
	var grown []ref
	for _, f := range w.module.Functions {
		link(&f.Value)
		all[w.symbol(&f.Value)] = w.units[f.ID].traits
		grown = append(grown, w.symbol(&f.Value))
	}
	for i := 0; i < len(grown); i++ {
		for _, user := range users[grown[i]] {
			if all[user].absorb(&all[grown[i]]) {
				grown = append(grown, user)
			}
		}
	}
	return all
}

// reacher finds the variables that kernels may reach. Both lists are by id.
type reacher struct {
	*writer
	reachedBy []*ir.Value // the latest root that reached each symbol
	// sums has, for some functions, the variables of their whole call trees, so that many kernels need not walk one library.
	sums  [][]*ir.Value
	steps int
}

const (
	fewKernels    = 8  // walk their call trees for less than it takes to sum them
	maxSummed     = 32 // variables in one sum: copying more would cost what walking does
	maxReachSteps = 1 << 25
)

func (w *writer) newReacher() *reacher {
	count := w.firstFunction + ref(len(w.module.Functions))
	r := &reacher{writer: w, reachedBy: make([]*ir.Value, count), sums: make([][]*ir.Value, count)}
	kernels := 0
	for _, f := range w.module.Functions {
		if isEntryPoint(f) {
			kernels++
		}
	}
	if kernels > fewKernels {
		r.sumCallTrees()
	}
	return r
}

// sumCallTrees sums each function whose callees have sums. One that is recursive, or reaches many variables, gets none.
func (r *reacher) sumCallTrees() {
	functions := r.module.Functions
	callers, waiting := make([][]*ir.Function, len(functions)), make([]int, len(functions))
	var ready []*ir.Function
	for _, f := range functions {
		for _, symbol := range r.units[f.ID].symbols {
			if symbol.Op == ir.OpFunction {
				callers[symbol.ID] = append(callers[symbol.ID], f)
				waiting[f.ID]++
			}
		}
		if waiting[f.ID] == 0 {
			ready = append(ready, f)
		}
	}
	for i := 0; i < len(ready); i++ {
		f := ready[i]
		if isEntryPoint(f) {
			continue
		}
		if sum := r.reach(&f.Value); len(sum) <= maxSummed {
			r.sums[r.symbol(&f.Value)] = sum
			for _, caller := range callers[f.ID] {
				if waiting[caller.ID]--; waiting[caller.ID] == 0 {
					ready = append(ready, caller)
				}
			}
		}
	}
}

// reach returns the variables in a function's call tree. The result is not nil.
func (r *reacher) reach(root *ir.Value) []*ir.Value {
	symbols := []*ir.Value{root}
	for i := 0; i < len(symbols); i++ {
		mentioned := r.sums[r.symbol(symbols[i])]
		if mentioned == nil {
			mentioned = r.mentionedBy(symbols[i])
		}
		r.steps += len(mentioned)
		for _, symbol := range mentioned {
			if id := r.symbol(symbol); r.reachedBy[id] != root {
				r.reachedBy[id], symbols = root, append(symbols, symbol)
			}
		}
	}
	if r.steps > maxReachSteps {
		fault.Exceed("listing the variables that each kernel reaches takes over %d steps: keep to SPIR-V 1.3, or split the module", maxReachSteps)
	}
	return slices.DeleteFunc(symbols, func(symbol *ir.Value) bool { return symbol.Op != ir.OpGlobal })
}
