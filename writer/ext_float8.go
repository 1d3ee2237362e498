package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// convertFloat8 converts to or from a type of SPV_EXT_float8, whose bits the IR holds as i8.
func (e *encoder) convertFloat8(v *ir.Value, b ir.Builtin) {
	e.needs.AddEnumerant(spv.KindFPEncoding, uint32(b.Float8.Encoding()))
	float8 := e.later(func() ref {
		scalar := e.w.declare(spv.OpTypeFloat, 0, 8, uint32(b.Float8.Encoding()))
		if v.Type.IsVector() {
			return e.w.declare(spv.OpTypeVector, 0, uint32(scalar), uint32(v.Type.Len))
		}
		return scalar
	})
	between, converted := e.newID(), e.value(v)
	if narrows := b.Op == spv.OpConvertSToF || b.Op == spv.OpConvertUToF || b.Op == spv.OpFConvert && v.Type.Scalar().IsInt(); narrows {
		converted = between
		e.body.begin(b.Op).ids(float8, between, e.value(v.Args[0])).end()
		e.result(spv.OpBitcast, v).id(between).end()
		if b.Saturated {
			e.decorate(converted, spv.DecorationSaturatedToLargestFloat8NormalConversionEXT)
		}
	} else {
		e.body.begin(spv.OpBitcast).ids(float8, between, e.value(v.Args[0])).end()
		e.result(b.Op, v).id(between).end()
	}
	if b.Rounding != ir.RoundDefault {
		e.decorate(converted, spv.DecorationFPRoundingMode, uint32(b.Rounding.Mode()))
	}
}
