package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// reacher finds all that kernels may reach. Both lists are by id.
type reacher struct {
	*writer
	reachedBy []*ir.Value // the latest root that reached each symbol
	// sums has, for some functions, the traits of their whole call trees, so that many kernels need not walk one library.
	sums []*traits
}

const (
	fewKernels = 8  // walk their call trees for less than it takes to sum them
	maxSummed  = 32 // variables in one sum: copying more would cost what walking does
)

func (w *writer) newReacher() *reacher {
	count := w.firstFunction + ref(len(w.module.Functions))
	r := &reacher{w, make([]*ir.Value, count), make([]*traits, count)}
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
		if sum := r.reach(&f.Value); len(sum.symbols) <= maxSummed {
			r.sums[r.symbol(&f.Value)] = &sum
			for _, caller := range callers[f.ID] {
				if waiting[caller.ID]--; waiting[caller.ID] == 0 {
					ready = append(ready, caller)
				}
			}
		}
	}
}

// reach sums the traits of a function's call tree. Of the symbols, it keeps the variables.
func (r *reacher) reach(root *ir.Value) traits {
	all := traits{symbols: []*ir.Value{root}}
	for i := 0; i < len(all.symbols); i++ {
		var own traits
		if symbol := all.symbols[i]; symbol.Op == ir.OpGlobal {
			own.symbols = r.mentions[symbol.ID]
		} else if sum := r.sums[r.symbol(symbol)]; sum != nil {
			own = *sum
		} else {
			own = r.units[symbol.ID].traits
		}
		for _, symbol := range own.symbols {
			if id := r.symbol(symbol); r.reachedBy[id] != root {
				r.reachedBy[id], all.symbols = root, append(all.symbols, symbol)
			}
		}
		for _, variable := range own.variables {
			if !slices.Contains(all.variables, variable) {
				all.variables = append(all.variables, variable)
			}
		}
		all.adds, all.strictAdds = all.adds || own.adds, all.strictAdds || own.strictAdds
		all.strictProducts, all.unknownCode = all.strictProducts || own.strictProducts, all.unknownCode || own.unknownCode
	}
	all.symbols = slices.DeleteFunc(all.symbols, func(symbol *ir.Value) bool { return symbol.Op != ir.OpGlobal })
	return all
}
