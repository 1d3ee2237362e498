package specialize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
)

// maxGetters bounds the chain of functions through whose results a value is followed.
const maxGetters = 8

// Run is [Substitute] that goes on to fold what depends on the values, and to remove the branches that they rule out. The
// functions that only those called stay.
func Run(ctx context.Context, m *ir.Module, values Values) (err error) {
	defer fault.Recover(&err)
	m.Renumber()
	results := make([]*ir.Value, len(m.Functions)) // of the functions that have just become constant
	fold := func(f *ir.Function, fixed map[*ir.Value]bool) {
		foldDependents(f, fixed)
		results[f.ID] = constantResult(f)
	}
	stream := m.Stream()
	fix(stream, values, fold)
	_, err = stream.Read(ctx)
	fault.Check(err)
	for range maxGetters {
		known := results
		if !slices.ContainsFunc(known, func(result *ir.Value) bool { return result != nil }) {
			break
		}
		results = make([]*ir.Value, len(known))
		fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
			if fixed := replaceCalls(f, known); len(fixed) > 0 {
				fold(f, fixed)
			}
		}))
	}
	return nil
}

// constantResult returns the number that a function does nothing but return, or nil. Another unit may yet replace a weak one.
func constantResult(f *ir.Function) *ir.Value {
	if f.Linkage == ir.WeakAny || f.Linkage == ir.LinkOnceAny || len(f.Blocks) > 1 {
		return nil
	}
	code := slices.DeleteFunc(slices.Clone(f.Blocks[0].Instrs), func(v *ir.Value) bool { return v.Op.IsDebug() })
	if last := code[0]; last.Op == ir.OpRet && len(last.Args) == 1 && last.Args[0].IsNumber() {
		return last.Args[0]
	}
	return nil
}

func replaceCalls(f *ir.Function, results []*ir.Value) map[*ir.Value]bool {
	var calls []*ir.Value
	for v := range f.Instructions() {
		if callee := v.Callee(); callee != nil && results[callee.ID] != nil && v.Elem == callee.Signature() {
			calls = append(calls, v)
		}
	}
	fixed := map[*ir.Value]bool{}
	f.RewriteOnly(calls, func(_ *ir.Builder, call *ir.Value) *ir.Value {
		result := results[call.Callee().ID]
		fixed[result] = true
		return result
	})
	return fixed
}

// foldDependents takes a few rounds, since a branch that goes may leave a phi with one value.
func foldDependents(f *ir.Function, fixed map[*ir.Value]bool) {
	f.SortBlocks()
	for range 4 {
		blocks, stored := len(f.Blocks), false
		f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
			stored = stored || v.Op == ir.OpStore && fixed[v.Args[0]] && !v.Args[1].IsConstant() && v.Args[1].Op != ir.OpParam
			folded := ir.Fold(v)
			if folded != v {
				fixed[folded] = true
			}
			return folded
		})
		if stored { // unoptimized code keeps its flags in variables
			optimize.Promote(f)
		}
		optimize.Simplify(f)
		if !stored && len(f.Blocks) == blocks {
			return
		}
	}
}
