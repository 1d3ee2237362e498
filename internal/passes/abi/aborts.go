package abi

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// settleAborts ends a block at each trap, as OpAbortKHR does. For a target without that, it leaves out the messages.
func settleAborts(ctx context.Context, m *ir.Module, options Options) {
	changes := func(f *ir.Function) bool { return f.IsTrap() && (options.Abort || f.Intrinsic == ir.AbortIntrinsic) }
	if !slices.ContainsFunc(m.Functions, changes) {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		var traps []*ir.Value
		for v := range f.Instructions() {
			if changes(v.Callee()) && v.Type.IsVoid() {
				traps = append(traps, v)
			}
		}
		f.RewriteOnly(traps, func(b *ir.Builder, trap *ir.Value) *ir.Value {
			if !options.Abort {
				return b.Intrinsic("llvm.trap", nil, b.Types.Void)
			}
			b.Append(trap)
			b.Emit(ir.OpUnreachable, b.Types.Void)
			b.Block.Succs = nil
			b.Start(f.NewBlock())
			return nil
		})
		if len(traps) > 0 {
			f.SortBlocks()
		}
	}))
}
