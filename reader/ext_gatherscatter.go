package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_masked_gather_scatter: loads and stores through a vector of pointers.

// maskedOperands reads the pointers, the alignment and the mask of an access to a vector of type t.
func (d *decoder) maskedOperands(t *ir.Type, words []uint32) (pointers, align, mask *ir.Value) {
	pointers = d.vector(words[0])
	d.needKind(pointers.Type, ir.KindPointer)
	d.needShape(t, pointers.Type)
	return pointers, d.i32(uint32(alignment(words[1]))), d.typedValue(words[2], d.types.Like(t, d.types.I1))
}

func (d *decoder) readGather(in spv.Instruction, t *ir.Type) *ir.Value {
	pointers, align, mask := d.maskedOperands(t, in[3:])
	fill := d.value(in[6])
	if fill.Type == t.Elem {
		fill = d.b.Widen(fill, t)
	}
	d.needResult(t, fill.Type)
	return d.b.Intrinsic("llvm.masked.gather", []*ir.Type{t, pointers.Type}, t, pointers, align, mask, fill)
}

func (d *decoder) readScatter(in spv.Instruction) {
	values := d.value(in[1])
	pointers, align, mask := d.maskedOperands(values.Type, in[2:])
	d.b.Intrinsic("llvm.masked.scatter", []*ir.Type{values.Type, pointers.Type}, d.types.Void, values, pointers, align, mask)
}
