package ptxsim

import (
	"cmp"
	"math"
	"math/big"
)

type rounding uint8

const (
	nearestEven rounding = iota
	towardZero
	downward
	upward
)

// roundingNamed reads "rn", "rzi" and the like. No name means nearest.
func roundingNamed(name string) rounding {
	switch name {
	case "rz", "rzi":
		return towardZero
	case "rm", "rmi":
		return downward
	case "rp", "rpi":
		return upward
	}
	return nearestEven
}

func (m rounding) integer(x float64) float64 {
	switch m {
	case towardZero:
		return math.Trunc(x)
	case downward:
		return math.Floor(x)
	case upward:
		return math.Ceil(x)
	}
	return math.RoundToEven(x)
}

// A format is a float type with an instruction's modifiers. Values travel as float64, which holds every type exactly.
type format struct {
	scalar
	mode            rounding
	flush, saturate bool
}

func (f format) fractionBits() uint8 {
	switch f.bits {
	case 16:
		return 10
	case 32:
		return 23
	}
	return 52
}

func (f format) exponentMask() uint64 { return f.sign() - 1<<f.fractionBits() }

func (f format) flushed(v uint64) uint64 {
	if f.flush && v&f.exponentMask() == 0 {
		return v & f.sign()
	}
	return v
}

func (f format) decode(v uint64) float64 {
	v = f.flushed(v)
	switch f.bits {
	case 32:
		return float64(math.Float32frombits(uint32(v)))
	case 64:
		return math.Float64frombits(v)
	}
	exponent, fraction := int(v>>10&31), float64(v&0x3ff)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		x = math.Inf(1)
	case exponent == 31:
		x = math.NaN()
	}
	return math.Copysign(x, float64(int16(v)))
}

// encode rounds x to the format.
func (f format) encode(x float64) uint64 {
	switch {
	case f.saturate && x > 1:
		x = 1
	case f.saturate && (x <= 0 || math.IsNaN(x)):
		x = 0
	}
	switch {
	case f.bits == 64:
		return f.flushed(math.Float64bits(x))
	case math.IsNaN(x):
		return f.sign() - 1
	case f.bits == 32 && f.mode == nearestEven:
		return f.flushed(uint64(math.Float32bits(float32(x))))
	}
	return f.flushed(f.narrow(x) | bit(math.Signbit(x))*f.sign())
}

// narrow returns the magnitude's bits for an f16 or f32.
func (f format) narrow(x float64) uint64 {
	infinity, fraction := f.exponentMask(), int(f.fractionBits())
	if math.IsInf(x, 0) || x == 0 {
		return pick(x == 0, 0, infinity)
	}
	least := 1 - int(infinity>>fraction)/2
	exponent := max(math.Ilogb(x), least)
	// A significand that rounds up to the next power of two carries into the exponent by itself.
	v := uint64(exponent-least)<<fraction + uint64(math.Abs(f.mode.integer(math.Ldexp(x, fraction-exponent))))
	outward := f.mode == nearestEven || f.mode == upward && x > 0 || f.mode == downward && x < 0
	return min(v, pick(outward, infinity, infinity-1))
}

// finish encodes an exact result, given as the float64 nearest to it and the side of that on which it lies.
func (f format) finish(nearest float64, side int) uint64 {
	var move bool
	switch {
	case side == 0:
	case f.bits < 64: // rounding to odd first makes the second rounding exact
		move = math.Float64bits(nearest)&1 == 0
	case f.mode == towardZero:
		move = nearest != 0 && nearest > 0 != (side > 0)
	default:
		move = f.mode == upward && side > 0 || f.mode == downward && side < 0
	}
	if move {
		nearest = math.Nextafter(nearest, math.Inf(side))
	}
	return f.encode(nearest)
}

func finite(x float64) bool { return !math.IsNaN(x - x) }

// excess is the sign of x*y + z - r in exact arithmetic. None may be a NaN, and only r or x an infinity.
func excess(x, y, z, r float64) int {
	const exact = 4400 // bits from the greatest product down to the least
	sum := new(big.Float).SetPrec(exact).Mul(big.NewFloat(x), big.NewFloat(y))
	return sum.Add(sum, big.NewFloat(z)).Cmp(big.NewFloat(r))
}

func (f format) fma(x, y, z float64) uint64 {
	r, side := math.FMA(x, y, z), 0
	switch {
	case f.bits == 64 && f.mode == nearestEven, !finite(x) || !finite(y) || !finite(z):
	case f.bits == 64:
		side = excess(x, y, z, r)
	default: // the product is exact, and Knuth's two-sum finds the error of the sum
		product := x * y
		part := r - product
		side = cmp.Compare(product-(r-part)+(z-part), 0)
	}
	if r == 0 && side == 0 && f.mode == downward {
		r = -math.FMA(-x, y, -z) // terms that cancel give -0
	}
	return f.finish(r, side)
}

// For the four basic operations and the root, rounding to nearest twice does no harm: float64 has over twice the digits.

func (f format) add(x, y float64) uint64 {
	if f.mode == nearestEven {
		return f.encode(x + y)
	}
	return f.fma(x, 1, y)
}

func (f format) multiply(x, y float64) uint64 {
	if f.mode == nearestEven {
		return f.encode(x * y)
	}
	return f.fma(x, y, math.Copysign(0, x*y))
}

func (f format) divide(x, y float64) uint64 {
	if f.mode == nearestEven || !finite(x) || !finite(y) || y == 0 {
		return f.encode(x / y)
	}
	return f.finish(x/y, excess(x/y, y, 0, x)*cmp.Compare(0, y))
}

func (f format) sqrt(x float64) uint64 {
	r := math.Sqrt(x)
	if f.mode == nearestEven || !finite(r) {
		return f.encode(r)
	}
	return f.finish(r, -excess(r, r, 0, x))
}

// fromInteger takes a value that is extended to 64 bits.
func (f format) fromInteger(v uint64, isSigned bool) uint64 {
	negative := isSigned && int64(v) < 0
	v = pick(negative, -v, v)
	x, side := float64(v), -1
	if x < 1<<64 {
		side = cmp.Compare(v, uint64(x))
	}
	if negative {
		x, side = -x, -side
	}
	return f.finish(x, side)
}
