package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// These are the instructions of SPV_INTEL_masked_gather_scatter.

// maskedOperands returns the alignment of the pointers at a position, and the operands after them. Until LLVM 22 the
// alignment was the first of those; since, it is an attribute.
func maskedOperands(v *ir.Value, pointers int) (align uint32, rest []*ir.Value) {
	if rest = v.CallArgs()[pointers+1:]; rest[0].Type.IsVector() {
		return alignment(v.Attributes().OfParam(pointers).Int("align")), rest
	}
	return alignment(rest[0].Imm), rest[1:]
}

// pointersTo returns the id of a vector of pointers, cast to point to the lanes of data if it is typed.
func (e *encoder) pointersTo(data *ir.Type, pointers *ir.Value) ref {
	types, lane := e.w.module.Types, pointers.Type.Elem
	if lane.Elem == nil || lane.Elem == data.Elem {
		return e.value(pointers)
	}
	return e.castPointers(e.newID(), types.Like(data, types.PointerTo(data.Elem, lane.Space)), pointers)
}

// castPointers casts a vector of pointers, which OpBitcast cannot.
func (e *encoder) castPointers(id ref, t *ir.Type, pointers *ir.Value) ref {
	addresses := e.temporary(spv.OpConvertPtrToU, e.w.module.Types.Like(t, e.w.module.SizeType()), e.value(pointers))
	e.body.begin(spv.OpConvertUToPtr).ids(e.typeID(t), id, addresses).end()
	return id
}

func (e *encoder) gather(v *ir.Value) {
	align, rest := maskedOperands(v, 0)
	pointers := e.pointersTo(v.Type, v.CallArgs()[0])
	e.result(spv.OpMaskedGatherINTEL, v).id(pointers).literal(align)
	e.needs.Add(e.operands(rest...).end())
}

func (e *encoder) scatter(v *ir.Value) {
	align, rest := maskedOperands(v, 1)
	data := v.CallArgs()[0]
	pointers := e.pointersTo(data.Type, v.CallArgs()[1])
	e.body.begin(spv.OpMaskedScatterINTEL).ids(e.value(data), pointers).literal(align)
	e.needs.Add(e.operands(rest...).end())
}
