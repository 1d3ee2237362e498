package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_variable_length_array: dynamic allocas, and the stack pointer around them.

func (d *decoder) readVariableLengthArray(in spv.Instruction, t *ir.Type) *ir.Value {
	d.needResult(t, d.types.Pointer(ir.SpacePrivate))
	elem := d.pointee(d.typeInfo(in[1]))
	if in.Op() == spv.OpUntypedVariableLengthArrayINTEL {
		elem = d.typeOf(in[3])
	}
	return d.alloca(d.sized(elem), d.scalar(in[len(in)-1], ir.KindInt))
}

// The two intrinsics have no type suffix, as every LLVM reads them so.

func (d *decoder) readSaveMemory(t *ir.Type) *ir.Value {
	d.needResult(t, d.types.Pointer(ir.SpacePrivate))
	return d.b.Intrinsic("llvm.stacksave", nil, t)
}

func (d *decoder) readRestoreMemory(in spv.Instruction) {
	d.b.Intrinsic("llvm.stackrestore", nil, d.types.Void, d.typedValue(in[1], d.types.Pointer(ir.SpacePrivate)))
}
