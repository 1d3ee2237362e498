package expand

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *Expander) conversion(v *ir.Value) *ir.Value {
	switch builtin := v.Builtin(); builtin.Op {
	case spv.OpSConvert, spv.OpUConvert:
		signed := builtin.Op == spv.OpSConvert
		if !builtin.Saturated {
			return e.Resize(v.Args[0], v.Type, signed)
		}
		return e.saturate(v.Args[0], v.Type, signed, signed)
	case spv.OpSatConvertSToU, spv.OpSatConvertUToS:
		return e.saturate(v.Args[0], v.Type, builtin.Op == spv.OpSatConvertSToU, builtin.Op == spv.OpSatConvertUToS)
	case spv.OpConvertFToS, spv.OpConvertFToU:
		return e.toInteger(v.Args[0], v.Type, builtin.Op == spv.OpConvertFToS, builtin)
	case spv.OpConvertSToF, spv.OpConvertUToF:
		return e.fromInteger(v.Args[0], v.Type, builtin.Op == spv.OpConvertSToF, builtin.Rounding)
	case spv.OpFConvert:
		x := v.Args[0]
		if v.Type.Bits >= x.Type.Bits {
			return e.Cast(ir.OpFPExt, x, v.Type)
		}
		nearest := e.Cast(ir.OpFPTrunc, x, v.Type)
		back := e.Cast(ir.OpFPExt, nearest, x.Type)
		return e.direct(nearest, e.Compare(ir.FloatOGT, back, x), e.Compare(ir.FloatOLT, back, x), builtin.Rounding)
	}
	return nil
}

func (e *Expander) saturate(x *ir.Value, t *ir.Type, fromSigned, toSigned bool) *ir.Value {
	least, most := ir.Least(t, toSigned), ir.Greatest(t, toSigned)
	if fromSigned && (!toSigned || t.Bits < x.Type.Bits) {
		x = e.Std(spv.OpenCLStdSMax, x, e.Resize(least, x.Type, true))
	}
	if sourceMost := ir.Greatest(x.Type, fromSigned); most.Imm < sourceMost.Imm {
		x = e.Std(pick(fromSigned, spv.OpenCLStdSMin, spv.OpenCLStdUMin), x, ir.FromBits(x.Type, most.Imm))
	}
	return e.Resize(x, t, fromSigned)
}

func (e *Expander) toInteger(x *ir.Value, t *ir.Type, signed bool, how ir.Builtin) *ir.Value {
	if x.Type == e.Types.Half {
		x = e.Cast(ir.OpFPExt, x, e.Types.Float) // which holds the limits
	}
	switch how.Rounding {
	case ir.RoundToEven:
		x = e.Std(spv.OpenCLStdRint, x)
	case ir.RoundUp:
		x = e.Std(spv.OpenCLStdCeil, x)
	case ir.RoundDown:
		x = e.Std(spv.OpenCLStdFloor, x)
	}
	result := e.Cast(pick(signed, ir.OpFPToSI, ir.OpFPToUI), x, t)
	if !how.Saturated {
		return result
	}
	least, most := ir.Least(t, signed), ir.Greatest(t, signed)
	result = e.Select(e.is(x, ir.FloatOGE, beyond(t, signed)), most, result)
	result = e.Select(e.is(x, ir.FloatOLE, float64(least.Signed())), least, result)
	return e.Select(e.isNaN(x), ir.Null(t), result)
}

// beyond is the power of two that follows the greatest integer of a type.
func beyond(t *ir.Type, signed bool) float64 { return math.Ldexp(1, int(t.Bits)-pick(signed, 1, 0)) }

func (e *Expander) fromInteger(x *ir.Value, t *ir.Type, signed bool, rounding ir.Rounding) *ir.Value {
	if rounding <= ir.RoundToEven {
		return e.Cast(pick(signed, ir.OpSIToFP, ir.OpUIToFP), x, t)
	} else if t == e.Types.Half {
		// Rounding twice in one direction is the same as once.
		return e.Builtin(ir.Builtin{Op: spv.OpFConvert, Rounding: rounding}, t, e.fromInteger(x, e.Types.Float, signed, rounding))
	}
	nearest := e.Cast(pick(signed, ir.OpSIToFP, ir.OpUIToFP), x, t)
	overflows := e.is(nearest, ir.FloatOGE, beyond(x.Type, signed))
	back := e.Select(overflows, x, e.Cast(pick(signed, ir.OpFPToSI, ir.OpFPToUI), nearest, x.Type))
	return e.direct(nearest, e.Or(overflows, e.less(signed, x, back)), e.less(signed, back, x), rounding)
}

// direct corrects a result that was rounded to nearest, and came out too high, too low or exact.
func (e *Expander) direct(nearest, tooHigh, tooLow *ir.Value, rounding ir.Rounding) *ir.Value {
	switch negative := e.signBit(nearest); rounding {
	case ir.RoundUp:
		return e.Select(tooLow, e.nudge(nearest, e.Not(negative)), nearest)
	case ir.RoundDown:
		return e.Select(tooHigh, e.nudge(nearest, negative), nearest)
	case ir.RoundToZero:
		return e.Select(e.Select(negative, tooLow, tooHigh), e.nudge(nearest, e.Bool(false)), nearest)
	}
	return nearest
}
