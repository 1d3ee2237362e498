package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// conversion returns nil if op is no conversion that LLVM has a cast for.
func (d *decoder) conversion(op spv.Op, t *ir.Type, result uint32, operands []uint32) *ir.Value {
	if d.hasFloat8 {
		if v := d.convertFloat8(op, t, result, operands); v != nil {
			return v
		}
	}
	switch op {
	case spv.OpBitcast:
		x := d.value(operands[0])
		if d.inherit(result, operands[0]); t.IsPointer() && t == d.declaredType(operands[0]).ir {
			return x
		}
		return d.bitcast(x, t)
	case spv.OpConvertPtrToU:
		return d.cast(op, ir.OpPtrToInt, operands[0], ir.KindPointer, t, ir.KindInt)
	case spv.OpConvertUToPtr:
		return d.cast(op, ir.OpIntToPtr, operands[0], ir.KindInt, t, ir.KindPointer)
	case spv.OpPtrCastToGeneric, spv.OpGenericCastToPtr, spv.OpPtrCastToCrossWorkgroupINTEL, spv.OpCrossWorkgroupCastToPtrINTEL:
		v := d.cast(op, ir.OpAddrSpaceCast, operands[0], ir.KindPointer, t, ir.KindPointer)
		d.inherit(result, operands[0])
		return v
	case spv.OpConvertFToU, spv.OpConvertFToS:
		return d.convertNumber(op, result, operands[0], ir.KindFloat, t, ir.KindInt)
	case spv.OpConvertUToF, spv.OpConvertSToF:
		return d.convertNumber(op, result, operands[0], ir.KindInt, t, ir.KindFloat)
	case spv.OpUConvert, spv.OpSConvert, spv.OpSatConvertSToU, spv.OpSatConvertUToS:
		return d.convertNumber(op, result, operands[0], ir.KindInt, t, ir.KindInt)
	case spv.OpFConvert:
		return d.convertNumber(op, result, operands[0], ir.KindFloat, t, ir.KindFloat)
	}
	return nil
}

func (d *decoder) convertible(id uint32, from ir.Kind, t *ir.Type, to ir.Kind) *ir.Value {
	x := d.valueOfKind(id, from)
	d.needKind(t, to)
	d.needShape(t, x.Type)
	return x
}

func (d *decoder) cast(op spv.Op, cast ir.Op, id uint32, from ir.Kind, t *ir.Type, to ir.Kind) *ir.Value {
	if x := d.value(id); x.Type.Kind == ir.KindTarget || t.Kind == ir.KindTarget {
		return d.b.Builtin(ir.Core(op), d.sized(t), x) // producers treat handles as the pointers that they once were
	}
	return d.b.Cast(cast, d.convertible(id, from, t, to), t)
}

// modifiers returns the builtin for a conversion, with the rounding and saturation that its result is decorated with.
func (d *decoder) modifiers(op spv.Op, result uint32) ir.Builtin {
	builtin := ir.Core(op)
	for c := range d.decorations(result) {
		switch c.kind() {
		case spv.DecorationFPRoundingMode:
			builtin.Rounding = ir.RoundingOf(spv.FPRoundingMode(c[1]))
		case spv.DecorationSaturatedConversion:
			builtin.Saturated = true
		}
	}
	return builtin
}

func (d *decoder) convertNumber(op spv.Op, result, id uint32, from ir.Kind, t *ir.Type, to ir.Kind) *ir.Value {
	x, builtin := d.convertible(id, from, t, to), d.modifiers(op, result)
	if from == ir.KindInt && to == ir.KindInt {
		builtin.Rounding = ir.RoundDefault // the Khronos translator writes one, though there is nothing to round
	} else if to == ir.KindFloat {
		builtin.Saturated = false
	}
	switch {
	case op == spv.OpSatConvertSToU || op == spv.OpSatConvertUToS:
		return d.b.Builtin(ir.Core(op), t, x)
	case x.Type == t:
		return x
	case builtin != ir.Core(op):
		return d.b.Builtin(builtin, t, x)
	}
	switch op {
	case spv.OpConvertFToU:
		return d.b.Cast(ir.OpFPToUI, x, t)
	case spv.OpConvertFToS:
		return d.b.Cast(ir.OpFPToSI, x, t)
	case spv.OpConvertUToF:
		return d.b.Cast(ir.OpUIToFP, x, t)
	case spv.OpConvertSToF:
		return d.b.Cast(ir.OpSIToFP, x, t)
	case spv.OpUConvert, spv.OpSConvert:
		return d.b.Resize(x, t, op == spv.OpSConvert)
	}
	if x.Type.Scalar().Bits == t.Scalar().Bits { // half and bfloat meet in float
		x = d.b.Cast(ir.OpFPExt, x, d.types.Like(t, d.types.Float))
	}
	if x.Type.Scalar().Bits < t.Scalar().Bits {
		return d.b.Cast(ir.OpFPExt, x, t)
	}
	return d.b.Cast(ir.OpFPTrunc, x, t)
}

// bitcast also goes between pointers and numbers, which LLVM's does not.
func (d *decoder) bitcast(x *ir.Value, t *ir.Type) *ir.Value {
	from, layout := x.Type, d.module.Layout
	switch {
	case from == t:
		return x
	case from.Kind == ir.KindTarget || t.Kind == ir.KindTarget:
		return d.b.Builtin(ir.Core(spv.OpBitcast), d.sized(t), x)
	case from.IsAggregate() || t.IsAggregate() || layout.Bits(from) != layout.Bits(t):
		d.reject("%s cannot be reinterpreted as %s", from, t)
	case from.Scalar().IsPointer() && t.Scalar().IsPointer():
		d.needShape(from, t)
		return d.b.Cast(ir.OpAddrSpaceCast, x, t)
	case from.Scalar().IsPointer():
		x = d.b.Cast(ir.OpPtrToInt, x, d.types.Like(from, d.module.SizeType()))
	case t.Scalar().IsPointer():
		return d.b.Cast(ir.OpIntToPtr, d.b.Cast(ir.OpBitcast, x, d.types.Like(t, d.module.SizeType())), t)
	}
	return d.b.Cast(ir.OpBitcast, x, t)
}
