package pointers

import (
	"cmp"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// resultPointee returns what the result of a builtin points to.
func (t *typer) resultPointee(v *ir.Value) *ir.Type { return cmp.Or(v.Elem, t.module.Types.I8) }

// operandPointee returns what SPIR-V needs a builtin's pointer operand to point to, or nil if any type will do.
func (t *typer) operandPointee(v *ir.Value, position int) *ir.Type {
	types, builtin := t.module.Types, v.Builtin()
	switch {
	case v.Args[position].Op == ir.OpFunction:
		return nil
	case builtin.IsStd(spv.OpenCLStdPrintf):
		return types.I8
	case builtin.Op == spv.OpGroupWaitEvents:
		return types.Handle(ir.EventType)
	case builtin.Op == spv.OpEnqueueMarker, builtin.Op == spv.OpEnqueueKernel && (position == 4 || position == 5):
		return types.Handle(ir.DeviceEventType)
	case takesBlock(v) && position > 0 && v.Args[position-1].Op == ir.OpFunction:
		return types.I8 // the block literal
	case takesBlock(v), builtin.Op == spv.OpAccessChain:
		return nil
	case v.Type.IsPointer():
		return t.resultPointee(v)
	}
	return v.Elem
}

// takesBlock reports whether a builtin has the operands Invoke and Param.
func takesBlock(v *ir.Value) bool {
	switch v.Builtin().Op {
	case spv.OpEnqueueKernel, spv.OpGetKernelNDrangeSubGroupCount, spv.OpGetKernelNDrangeMaxSubGroupSize, spv.OpGetKernelWorkGroupSize,
		spv.OpGetKernelPreferredWorkGroupSizeMultiple, spv.OpGetKernelLocalSizeForSubgroupCount, spv.OpGetKernelMaxNumSubgroups:
		return true
	}
	return false
}
