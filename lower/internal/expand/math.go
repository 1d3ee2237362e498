package expand

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *Expander) common(v *ir.Value) *ir.Value {
	a, x := v.Args, v.Args[0]
	switch std := v.Builtin().Std; std {
	case spv.OpenCLStdFmax, spv.OpenCLStdFmin:
		return e.Select(e.Or(e.isNaN(x), e.Compare(pick(std == spv.OpenCLStdFmax, ir.FloatOLT, ir.FloatOGT), x, a[1])), a[1], x)
	case spv.OpenCLStdFmaxCommon:
		return e.Std(spv.OpenCLStdFmax, a...)
	case spv.OpenCLStdFminCommon:
		return e.Std(spv.OpenCLStdFmin, a...)
	case spv.OpenCLStdFclamp:
		return e.Std(spv.OpenCLStdFmin, e.Std(spv.OpenCLStdFmax, x, a[1]), a[2])
	case spv.OpenCLStdMaxmag, spv.OpenCLStdMinmag:
		wins, tie := ir.FloatOGT, spv.OpenCLStdFmax
		if std == spv.OpenCLStdMinmag {
			wins, tie = ir.FloatOLT, spv.OpenCLStdFmin
		}
		first, second := e.abs(x), e.abs(a[1])
		return e.Select(e.Compare(wins, first, second), x, e.Select(e.Compare(wins, second, first), a[1], e.Std(tie, a...)))
	case spv.OpenCLStdFdim:
		return e.Select(e.Compare(ir.FloatOLE, x, a[1]), like(x, 0), e.Sub(x, a[1]))
	case spv.OpenCLStdMad:
		return e.Std(spv.OpenCLStdFma, a...)
	case spv.OpenCLStdMix:
		return e.Std(spv.OpenCLStdMad, e.Sub(a[1], x), a[2], x)
	case spv.OpenCLStdDegrees:
		return e.Mul(x, like(x, 180/math.Pi))
	case spv.OpenCLStdRadians:
		return e.Mul(x, like(x, math.Pi/180))
	case spv.OpenCLStdStep:
		return e.Select(e.Compare(ir.FloatOLT, a[1], x), like(x, 0), like(x, 1))
	case spv.OpenCLStdSmoothstep:
		t := e.Std(spv.OpenCLStdFclamp, e.Div(e.Sub(a[2], x), e.Sub(a[1], x)), like(x, 0), like(x, 1))
		return e.Mul(e.Mul(t, t), e.Std(spv.OpenCLStdMad, t, like(x, -2), like(x, 3)))
	case spv.OpenCLStdSign:
		return e.Select(e.is(x, ir.FloatONE, 0), e.withSign(like(x, 1), x), e.Select(e.isNaN(x), like(x, 0), x))
	case spv.OpenCLStdRound:
		whole := e.Std(spv.OpenCLStdTrunc, x)
		return e.Select(e.is(e.abs(e.Sub(x, whole)), ir.FloatOGE, 0.5), e.Add(whole, e.withSign(like(x, 1), x)), whole)
	}
	return nil
}

func (e *Expander) math(v *ir.Value) *ir.Value {
	a, x := v.Args, v.Args[0]
	switch std := v.Builtin().Std; std {
	case spv.OpenCLStdAcospi:
		return e.overPi(spv.OpenCLStdAcos, a)
	case spv.OpenCLStdAsinpi:
		return e.overPi(spv.OpenCLStdAsin, a)
	case spv.OpenCLStdAtanpi:
		return e.overPi(spv.OpenCLStdAtan, a)
	case spv.OpenCLStdAtan2pi:
		return e.overPi(spv.OpenCLStdAtan2, a)
	case spv.OpenCLStdTanpi:
		// Adding zero clears the sign of a zero cosine, which would turn the poles round.
		return e.Div(e.Std(spv.OpenCLStdSinpi, x), e.Add(e.Std(spv.OpenCLStdCospi, x), like(x, 0)))
	case spv.OpenCLStdRsqrt:
		return e.Div(like(x, 1), e.Std(spv.OpenCLStdSqrt, x))
	case spv.OpenCLStdLogb:
		exponent := e.Cast(ir.OpSIToFP, e.Builtin(ir.Std(spv.OpenCLStdIlogb), e.Types.I32, x), x.Type)
		return e.Select(e.isOrdinary(x), exponent, e.Select(e.is(x, ir.FloatOEQ, 0), like(x, math.Inf(-1)), e.abs(x)))
	case spv.OpenCLStdPowr:
		return e.powr(x, a[1])
	case spv.OpenCLStdPown, spv.OpenCLStdRootn:
		if x.Type != e.Types.Double {
			return e.through(e.Types.Double, v) // float holds neither every n nor its reciprocal well enough
		} else if std == spv.OpenCLStdRootn {
			return e.rootn(x, a[1])
		}
		return e.Std(spv.OpenCLStdPow, x, e.Cast(ir.OpSIToFP, a[1], x.Type))
	case spv.OpenCLStdHalfDivide, spv.OpenCLStdNativeDivide:
		return e.Div(x, a[1]).With(ir.FlagApproximate)
	case spv.OpenCLStdHalfRecip, spv.OpenCLStdNativeRecip:
		return e.Div(like(x, 1), x).With(ir.FlagApproximate)
	default:
		if row := v.Operation(); row.Has(ir.Approximate) {
			return e.Std(row.Exact, a...)
		}
	}
	return nil
}

// overPi divides, since a product with the reciprocal would miss the exact halves and quarters.
func (e *Expander) overPi(std spv.OpenCLStd, args []*ir.Value) *ir.Value {
	return e.Div(e.Std(std, args...), like(args[0], math.Pi))
}

// powr is exp(y log x): unlike pow, it is NaN for a negative x, and wherever that product is.
func (e *Expander) powr(x, y *ir.Value) *ir.Value {
	logIsInf := e.Or(e.is(x, ir.FloatOEQ, 0), e.isInf(x))
	indefinite := e.Or(e.And(logIsInf, e.is(y, ir.FloatOEQ, 0)), e.And(e.is(x, ir.FloatOEQ, 1), e.isInf(y)))
	invalid := e.Or(e.Or(e.is(x, ir.FloatULT, 0), e.isNaN(y)), indefinite)
	return e.Select(invalid, like(x, math.NaN()), e.Std(spv.OpenCLStdPow, e.abs(x), y))
}

func (e *Expander) rootn(x, n *ir.Value) *ir.Value {
	degree, magnitude := e.Cast(ir.OpSIToFP, n, x.Type), e.abs(x)
	exponent := e.Div(like(x, 1), degree)
	root := e.Std(spv.OpenCLStdPow, magnitude, exponent)
	// The exponent's rounding error is magnified by log x, so put it back.
	lost := e.Mul(e.Std(spv.OpenCLStdFma, e.Emit(ir.OpFNeg, x.Type, exponent), degree, like(x, 1)), exponent)
	corrected := e.Std(spv.OpenCLStdFma, root, e.Mul(lost, e.Std(spv.OpenCLStdLog, magnitude)), root)
	root = e.Select(e.isOrdinary(root), corrected, root)
	odd := e.CompareInt(ir.IntNE, e.BinaryInt(ir.OpAnd, n, 1), 0)
	invalid := e.Or(e.CompareInt(ir.IntEQ, n, 0), e.is(x, ir.FloatOLT, 0))
	return e.Select(odd, e.withSign(root, x), e.Select(invalid, like(x, math.NaN()), root))
}

func (e *Expander) geometric(v *ir.Value) *ir.Value {
	a, x := v.Args, v.Args[0]
	switch v.Builtin().Std {
	case spv.OpenCLStdCross:
		return e.eachLane(v.Type, func(i int) *ir.Value {
			if i == 3 {
				return ir.Null(v.Type.Elem)
			}
			j, k := (i+1)%3, (i+2)%3
			return e.Sub(e.Mul(e.Lane(x, j), e.Lane(a[1], k)), e.Mul(e.Lane(x, k), e.Lane(a[1], j)))
		})
	case spv.OpenCLStdDistance:
		return e.Builtin(ir.Std(spv.OpenCLStdLength), v.Type, e.Sub(x, a[1]))
	case spv.OpenCLStdFastDistance:
		return e.Builtin(ir.Std(spv.OpenCLStdFastLength), v.Type, e.Sub(x, a[1]))
	case spv.OpenCLStdFastLength:
		return e.Std(spv.OpenCLStdHalfSqrt, e.dot(x, x))
	case spv.OpenCLStdFastNormalize:
		return e.unit(x, spv.OpenCLStdHalfRsqrt)
	case spv.OpenCLStdLength:
		if !x.Type.IsVector() {
			return e.abs(x)
		}
		scaled, inverse := e.rescale(x)
		return e.Mul(e.Std(spv.OpenCLStdSqrt, e.dot(scaled, scaled)), inverse)
	case spv.OpenCLStdNormalize:
		// Beside an infinite lane, the finite ones count for nothing.
		infinite := e.isInf(x)
		limit := e.Select(infinite, e.withSign(like(x, 1), x), e.Mul(x, like(x, 0)))
		scaled, _ := e.rescale(e.Select(e.reduce(infinite, e.Or), limit, x))
		return e.unit(scaled, spv.OpenCLStdRsqrt)
	}
	return nil
}

func (e *Expander) dot(x, y *ir.Value) *ir.Value {
	sum := e.Mul(e.Lane(x, 0), e.Lane(y, 0))
	for i := 1; i < x.Type.Lanes(); i++ {
		sum = e.Std(spv.OpenCLStdMad, e.Lane(x, i), e.Lane(y, i), sum)
	}
	return sum
}

func (e *Expander) unit(x *ir.Value, rsqrt spv.OpenCLStd) *ir.Value {
	square := e.dot(x, x)
	return e.Select(e.is(square, ir.FloatOEQ, 0), x, e.Mul(x, e.Widen(e.Std(rsqrt, square), x.Type)))
}

// rescale multiplies x by a power of two so that the sum of its squares neither overflows nor loses bits.
func (e *Expander) rescale(x *ir.Value) (scaled, inverse *ir.Value) {
	largest := e.reduce(e.abs(x), func(a, b *ir.Value) *ir.Value { return e.Std(spv.OpenCLStdFmax, a, b) })
	bias := int(formatOf(x.Type).bias)
	large, small := e.is(largest, ir.FloatOGT, math.Ldexp(1, bias/3)), e.is(largest, ir.FloatOLT, math.Ldexp(1, -bias/3))
	factor := func(exponent int) *ir.Value {
		return e.Select(large, like(largest, math.Ldexp(1, -exponent)), e.Select(small, like(largest, math.Ldexp(1, exponent)), like(largest, 1)))
	}
	return e.Mul(x, e.Widen(factor(bias*3/4), x.Type)), factor(-(bias * 3 / 4))
}
