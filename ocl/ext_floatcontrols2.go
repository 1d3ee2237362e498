package ocl

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// In !spirv.ExecutionMode, FPFastMathDefault names its type by a value of it.

// readFastMathDefault takes the operands after the mode. A default only permits, so one for bfloat is left out.
func readFastMathDefault(f *ir.Function, operands []*ir.Metadata) {
	const liberties = spv.FPFastMathModeNotNaN | spv.FPFastMathModeNotInf | spv.FPFastMathModeNSZ | spv.FPFastMathModeAllowRecip
	const reordering = spv.FPFastMathModeAllowContract | spv.FPFastMathModeAllowReassoc
	if len(operands) != 2 || !operands[0].Is(ir.MDValue) || operands[0].AsValue() == nil || !operands[0].AsValue().Type.IsFloat() {
		fault.Reject("the execution mode FPFastMathDefault of the kernel %q takes a floating-point value and a mask", f.Name)
	}
	t, mask := operands[0].AsValue().Type, spv.FPFastMathMode(literalsOfNodes(namedModes, operands[1:])[0])
	if rest := mask &^ (liberties | reordering); rest != 0 && (rest != spv.FPFastMathModeAllowTransform || mask&reordering != reordering) {
		fault.Reject("the execution mode FPFastMathDefault of the kernel %q cannot have the mask %#x", f.Name, uint32(mask))
	}
	f.Kernel.MayContract = false
	isSame := func(each ir.Mode) bool {
		return each.Mode == spv.ExecutionModeFPFastMathDefault && each.Operands[0] == t.Bits
	}
	if !t.Brain && !slices.ContainsFunc(f.Kernel.Modes, isSame) {
		f.Kernel.Modes = append(f.Kernel.Modes, ir.Mode{Mode: spv.ExecutionModeFPFastMathDefault, Operands: []uint32{t.Bits, uint32(mask)}})
	}
}

// modeNode returns a kernel's entry in !spirv.ExecutionMode.
func modeNode(f *ir.Function, mode ir.Mode) *ir.Metadata {
	types := f.Module.Types
	node := numbersNode(types, append([]uint32{uint32(mode.Mode)}, mode.Operands...)...)
	if mode.Mode == spv.ExecutionModeFPFastMathDefault {
		node.Elements()[1] = ir.NewConstant(ir.Poison(types.FloatOf(mode.Operands[0])))
	}
	return ir.NewTuple(ir.NewConstant(&f.Value)).Append(node.Elements()...)
}
