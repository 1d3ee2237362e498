package expand

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An operator is how an atomic or a collective combines two values: by an instruction, or else by a function.
type operator struct {
	op  ir.Op
	std spv.OpenCLStd
}

// operatorOf returns nil for an operation that combines nothing.
func operatorOf(op spv.Op) *operator {
	switch op {
	case spv.OpAtomicIAdd, spv.OpGroupIAdd, spv.OpGroupNonUniformIAdd:
		return &operator{op: ir.OpAdd}
	case spv.OpAtomicFAddEXT, spv.OpGroupFAdd, spv.OpGroupNonUniformFAdd:
		return &operator{op: ir.OpFAdd}
	case spv.OpGroupIMulKHR, spv.OpGroupNonUniformIMul:
		return &operator{op: ir.OpMul}
	case spv.OpGroupFMulKHR, spv.OpGroupNonUniformFMul:
		return &operator{op: ir.OpFMul}
	case spv.OpAtomicAnd, spv.OpGroupBitwiseAndKHR, spv.OpGroupLogicalAndKHR, spv.OpGroupNonUniformBitwiseAnd, spv.OpGroupNonUniformLogicalAnd:
		return &operator{op: ir.OpAnd}
	case spv.OpAtomicOr, spv.OpGroupBitwiseOrKHR, spv.OpGroupLogicalOrKHR, spv.OpGroupNonUniformBitwiseOr, spv.OpGroupNonUniformLogicalOr:
		return &operator{op: ir.OpOr}
	case spv.OpAtomicXor, spv.OpGroupBitwiseXorKHR, spv.OpGroupLogicalXorKHR, spv.OpGroupNonUniformBitwiseXor, spv.OpGroupNonUniformLogicalXor:
		return &operator{op: ir.OpXor}
	case spv.OpAtomicSMin, spv.OpGroupSMin, spv.OpGroupNonUniformSMin:
		return &operator{std: spv.OpenCLStdSMin}
	case spv.OpAtomicUMin, spv.OpGroupUMin, spv.OpGroupNonUniformUMin:
		return &operator{std: spv.OpenCLStdUMin}
	case spv.OpAtomicFMinEXT, spv.OpGroupFMin, spv.OpGroupNonUniformFMin:
		return &operator{std: spv.OpenCLStdFmin}
	case spv.OpAtomicSMax, spv.OpGroupSMax, spv.OpGroupNonUniformSMax:
		return &operator{std: spv.OpenCLStdSMax}
	case spv.OpAtomicUMax, spv.OpGroupUMax, spv.OpGroupNonUniformUMax:
		return &operator{std: spv.OpenCLStdUMax}
	case spv.OpAtomicFMaxEXT, spv.OpGroupFMax, spv.OpGroupNonUniformFMax:
		return &operator{std: spv.OpenCLStdFmax}
	}
	return nil
}

func (e *Expander) apply(o *operator, x, y *ir.Value) *ir.Value {
	if o.op != ir.OpInvalid {
		return e.Binary(o.op, x, y)
	}
	return e.Std(o.std, x, y)
}

// identity is what an exclusive scan gives its first work-item.
func (o *operator) identity(t *ir.Type) *ir.Value {
	switch {
	case o.op == ir.OpMul:
		return ir.Int(t, 1)
	case o.op == ir.OpFMul:
		return ir.Float(t, 1)
	case o.op == ir.OpAnd || o.std == spv.OpenCLStdUMin:
		return ir.Int(t, -1)
	case o.std == spv.OpenCLStdFmin || o.std == spv.OpenCLStdFmax:
		return ir.Float(t, math.Inf(pick(o.std == spv.OpenCLStdFmin, 1, -1)))
	case o.std == spv.OpenCLStdSMin || o.std == spv.OpenCLStdSMax:
		least, most := limits(t, true)
		return pick(o.std == spv.OpenCLStdSMin, most, least)
	}
	return ir.Null(t)
}
