package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_KHR_expect_assume and SPV_EXT_arithmetic_fence: what a module tells an optimizer.

func (d *decoder) readAssume(in spv.Instruction) {
	d.b.Intrinsic("llvm.assume", nil, d.types.Void, d.typedValue(in[1], d.types.I1))
}

func (d *decoder) readExpect(in spv.Instruction, t *ir.Type) *ir.Value {
	return d.b.Intrinsic("llvm.expect", []*ir.Type{t}, t, d.operand(in[3], t, ir.KindInt), d.typedValue(in[4], t))
}

func (d *decoder) readArithmeticFence(in spv.Instruction, t *ir.Type) *ir.Value {
	return d.b.Intrinsic("llvm.arithmetic.fence", []*ir.Type{t}, t, d.operand(in[3], t, ir.KindFloat))
}
