package prepare

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/lower"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The errors that OpenCL allows in float.
const (
	DivisionULPs = 2.5
	SqrtULPs     = 3
)

// settleLiberties puts on each floating-point instruction what its kernels and the options allow it. Later, a function's
// own code cannot be told from what was inlined or expanded.
func settleLiberties(ctx context.Context, m *ir.Module, options lower.Options) {
	fuses := mayContract(m)
	settleAccuracy := func(v *ir.Value, relaxed float64) {
		switch {
		case options.CorrectlyRounded:
			v.Flags &^= ir.FlagApproximate | ir.FlagReciprocal
			v.Attach(ir.AttachAccuracy, nil)
		case options.RelaxedDivideSqrt && v.Type.Scalar() == m.Types.Float && v.Attached(ir.AttachAccuracy) == nil:
			v.AllowError(m.Types, relaxed)
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		contracts := options.Contract || fuses[&f.Value]
		for v := range f.Instructions() {
			switch {
			case v.Op == ir.OpFDiv:
				settleAccuracy(v, DivisionULPs)
			case v.Builtin().IsStd(spv.OpenCLStdSqrt):
				settleAccuracy(v, SqrtULPs)
			case contracts && (v.Op == ir.OpFAdd || v.Op == ir.OpFSub || v.Op == ir.OpFMul):
				v.With(ir.FlagContract)
			}
		}
	}))
}

// mayContract returns the set of functions in which any multiplication and addition may be fused: those that only
// kernels with [ir.Kernel.MayContract] reach.
func mayContract(m *ir.Module) map[*ir.Value]bool {
	var allowing, forbidding []*ir.Value
	for _, f := range m.Functions {
		if f.Kernel != nil && f.Kernel.MayContract {
			allowing = append(allowing, &f.Value)
		} else if f.Kernel != nil {
			forbidding = append(forbidding, &f.Value)
		}
	}
	allowed := link.Reach(allowing...)
	for symbol := range link.Reach(forbidding...) {
		delete(allowed, symbol)
	}
	return allowed
}
