package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_EXT_float8: the IR holds these numbers as i8, and only conversions know what the bits mean.

func float8Of(encoding spv.FPEncoding) ir.Float8 {
	switch encoding {
	case spv.FPEncodingFloat8E4M3EXT:
		return ir.E4M3
	case spv.FPEncodingFloat8E5M2EXT:
		return ir.E5M2
	}
	return ir.NoFloat8
}

// convertFloat8 returns nil unless op converts to or from an 8-bit float.
func (d *decoder) convertFloat8(op spv.Op, t *ir.Type, result uint32, operands []uint32) *ir.Value {
	other := ir.KindInt // the kind on the side that is no 8-bit float
	switch op {
	case spv.OpFConvert:
		other = ir.KindFloat
	case spv.OpConvertFToS, spv.OpConvertFToU, spv.OpConvertSToF, spv.OpConvertUToF:
	default:
		return nil
	}
	from, to := d.declaredType(operands[0]).float8, d.declaredType(result).float8
	if from == ir.NoFloat8 && to == ir.NoFloat8 {
		return nil
	}
	x, builtin := d.value(operands[0]), d.modifiers(op, result)
	if d.needShape(t, x.Type); to == ir.NoFloat8 {
		d.needKind(t, other)
		builtin.Float8 = from
		return d.operate(builtin, t, nil, x)
	}
	if from != ir.NoFloat8 { // a float holds every value of both formats
		x = d.operate(ir.Builtin{Op: op, Float8: from}, d.types.Like(t, d.types.Float), nil, x)
	}
	d.needKind(x.Type, other)
	builtin.Float8, builtin.Saturated = to, d.decoration(result, spv.DecorationSaturatedToLargestFloat8NormalConversionEXT) != nil
	return d.operate(builtin, t, nil, x)
}
