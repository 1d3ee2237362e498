package expand

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A format describes half, float or double.
type format struct{ fraction, bias int64 }

func formatOf(t *ir.Type) format {
	switch t.Scalar().Bits {
	case 16:
		return format{10, 15}
	case 32:
		return format{23, 127}
	}
	return format{52, 1023}
}

func (f format) leastNormal() float64 { return math.Ldexp(1, int(1-f.bias)) }

func (e *Expander) abs(x *ir.Value) *ir.Value     { return e.Std(spv.OpenCLStdFabs, x) }
func (e *Expander) isNaN(x *ir.Value) *ir.Value   { return e.Compare(ir.FloatUNO, x, x) }
func (e *Expander) isInf(x *ir.Value) *ir.Value   { return e.is(e.abs(x), ir.FloatOEQ, math.Inf(1)) }
func (e *Expander) signBit(x *ir.Value) *ir.Value { return e.CompareInt(ir.IntSLT, e.BitsOf(x), 0) }

func (e *Expander) isFinite(x *ir.Value) *ir.Value { return e.is(e.abs(x), ir.FloatOLT, math.Inf(1)) }

// isOrdinary tests for a number that is finite and not zero.
func (e *Expander) isOrdinary(x *ir.Value) *ir.Value {
	return e.And(e.isFinite(x), e.is(x, ir.FloatONE, 0))
}

func (e *Expander) withSign(magnitude, sign *ir.Value) *ir.Value {
	return e.Std(spv.OpenCLStdCopysign, magnitude, sign)
}

func (e *Expander) relational(v *ir.Value) *ir.Value {
	switch v.Builtin().Op {
	case spv.OpIsNan:
		return e.isNaN(v.Args[0])
	case spv.OpIsInf:
		return e.isInf(v.Args[0])
	case spv.OpIsFinite:
		return e.isFinite(v.Args[0])
	case spv.OpIsNormal:
		return e.And(e.isFinite(v.Args[0]), e.is(e.abs(v.Args[0]), ir.FloatOGE, formatOf(v.Args[0].Type).leastNormal()))
	case spv.OpSignBitSet:
		return e.signBit(v.Args[0])
	case spv.OpAny:
		return e.reduce(v.Args[0], e.Or)
	case spv.OpAll:
		return e.reduce(v.Args[0], e.And)
	}
	return nil
}

// floatBits expands the functions that depend on the format, and so cannot be done in a wider one.
func (e *Expander) floatBits(v *ir.Value) *ir.Value {
	a, t := v.Args, v.Type
	switch v.Builtin().Std {
	case spv.OpenCLStdFabs:
		most := ir.Greatest(e.Types.Int(t.Bits), true)
		return e.Cast(ir.OpBitcast, e.And(e.BitsOf(a[0]), most), t)
	case spv.OpenCLStdCopysign:
		sign := ir.Least(e.Types.Int(t.Bits), true)
		return e.Cast(ir.OpBitcast, e.Blend(e.BitsOf(a[0]), e.BitsOf(a[1]), sign), t)
	case spv.OpenCLStdNan:
		integer := e.Types.Int(t.Bits)
		payload := e.BinaryInt(ir.OpAnd, e.Resize(a[0], integer, false), 1<<formatOf(t).fraction-1)
		return e.Cast(ir.OpBitcast, e.Or(payload, ir.FromBits(integer, ir.Float(t, math.NaN()).Imm&^1)), t)
	case spv.OpenCLStdNextafter:
		x, y := a[0], a[1]
		next := e.nudge(x, e.Xor(e.Compare(ir.FloatOLT, x, y), e.signBit(x)))
		next = e.Select(e.is(x, ir.FloatOEQ, 0), e.withSign(ir.FromBits(t, 1), y), next)
		return e.Select(e.Compare(ir.FloatUNO, x, y), e.Add(x, y), e.Select(e.Compare(ir.FloatOEQ, x, y), y, next))
	case spv.OpenCLStdIlogb:
		_, exponent := e.frexp(a[0])
		least, most := ir.Least(t, true), ir.Greatest(t, true)
		special := e.Select(e.is(a[0], ir.FloatOEQ, 0), least, most)
		return e.Select(e.isOrdinary(a[0]), e.Resize(e.BinaryInt(ir.OpSub, exponent, 1), t, true), special)
	}
	return nil
}

// nudge returns the neighbour of x that is further from zero, or else nearer.
func (e *Expander) nudge(x, outwards *ir.Value) *ir.Value {
	bits := e.BitsOf(x)
	return e.Cast(ir.OpBitcast, e.Add(bits, e.Select(outwards, ir.Int(bits.Type, 1), ir.Int(bits.Type, -1))), x.Type)
}

func (e *Expander) frexp(x *ir.Value) (fraction, exponent *ir.Value) {
	f := formatOf(x.Type)
	subnormal := e.is(e.abs(x), ir.FloatOLT, f.leastNormal())
	bits := e.BitsOf(e.Select(subnormal, e.Mul(x, like(x, math.Ldexp(1, int(f.fraction)))), x))
	mask := ir.Int(bits.Type, (2*f.bias+1)<<f.fraction)
	field := e.Resize(e.BinaryInt(ir.OpLShr, e.And(bits, mask), f.fraction), e.Types.I32, false)
	exponent = e.Sub(field, e.Select(subnormal, e.I32(f.bias-1+f.fraction), e.I32(f.bias-1)))
	fraction = e.Cast(ir.OpBitcast, e.Blend(bits, ir.Int(bits.Type, (f.bias-1)<<f.fraction), mask), x.Type)
	ordinary := e.isOrdinary(x)
	return e.Select(ordinary, fraction, x), e.Select(ordinary, exponent, e.I32(0))
}

// twoResults expands the functions that store a second result through their last operand.
func (e *Expander) twoResults(v *ir.Value) *ir.Value {
	var first, second *ir.Value
	switch x := v.Args[0]; v.Builtin().Std {
	case spv.OpenCLStdSincos:
		first, second = e.Std(spv.OpenCLStdSin, x), e.Std(spv.OpenCLStdCos, x)
	case spv.OpenCLStdFrexp:
		first, second = e.frexp(x)
	case spv.OpenCLStdModf:
		second = e.Std(spv.OpenCLStdTrunc, x)
		first = e.withSign(e.Select(e.isInf(x), like(x, 0), e.Sub(x, second)), x)
	case spv.OpenCLStdFract:
		second = e.Std(spv.OpenCLStdFloor, x)
		first = e.Std(spv.OpenCLStdFmin, e.Sub(x, second), ir.FromBits(x.Type, like(x, 1).Imm-1))
		first = e.Select(e.isOrdinary(x), first, e.Select(e.isInf(x), e.withSign(like(x, 0), x), x))
	case spv.OpenCLStdRemquo:
		first = e.Std(spv.OpenCLStdRemainder, x, v.Args[1])
		second = e.lowQuotient(x, v.Args[1], first)
	case spv.OpenCLStdLgammaR:
		// Gamma is negative between an odd negative integer and the next, and has no sign at its poles.
		whole := e.Std(spv.OpenCLStdFloor, x)
		half := e.Mul(whole, like(x, 0.5))
		negative := e.And(e.is(x, ir.FloatOLT, 0), e.Compare(ir.FloatONE, half, e.Std(spv.OpenCLStdFloor, half)))
		pole := e.And(e.is(x, ir.FloatOLE, 0), e.Compare(ir.FloatOEQ, x, whole))
		first, second = e.Std(spv.OpenCLStdLgamma, x), e.Select(pole, e.I32(0), e.Select(negative, e.I32(-1), e.I32(1)))
	default:
		return nil
	}
	e.Store(second, v.Args[len(v.Args)-1], 0)
	return first
}

// lowQuotient returns the sign and the seven low bits of the quotient that leaves this remainder. C libraries give three.
func (e *Expander) lowQuotient(x, y, remainder *ir.Value) *ir.Value {
	divisor := e.abs(y)
	reduced := e.Std(spv.OpenCLStdFmod, x, e.Mul(divisor, like(x, 128)))
	quotient := e.abs(e.Std(spv.OpenCLStdRint, e.Sub(e.Div(reduced, divisor), e.Div(remainder, divisor))))
	low := e.BinaryInt(ir.OpAnd, e.Cast(ir.OpFPToSI, e.Select(e.isNaN(quotient), like(x, 0), quotient), e.Types.I32), 127)
	return e.Select(e.Xor(e.signBit(x), e.signBit(y)), e.Sub(e.I32(0), low), low)
}

// throughFloat computes a function of half in float; fma in double, where it is rounded only once in effect.
func (e *Expander) throughFloat(v *ir.Value) *ir.Value {
	if v.Type.Scalar() != e.Types.Half || v.Operation().Types.Over != ir.Floats {
		return nil
	}
	return e.through(pick(v.Builtin().IsStd(spv.OpenCLStdFma), e.Types.Double, e.Types.Float), v)
}

// through computes v in a wider format.
func (e *Expander) through(wide *ir.Type, v *ir.Value) *ir.Value {
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		if args[i] = arg; arg.Type.Scalar().IsFloat() {
			args[i] = e.Cast(ir.OpFPExt, arg, e.Types.Like(arg.Type, wide))
		}
	}
	return e.Cast(ir.OpFPTrunc, e.again(v, e.Types.Like(v.Type, wide), args...), v.Type)
}
