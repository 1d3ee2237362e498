package legalize

import (
	"math/big"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A bfloat is the upper half of a float. What does not fit a float gets there rounded to odd: towards zero, with the
// last bit set if anything was lost. Rounding that again, in any mode, is the same as rounding the exact number.

// widen returns a bfloat as a float, and any other value as it is.
func (b bfloats) widen(x *ir.Value) *ir.Value {
	switch floats := b.floats(x.Type); {
	case floats == x.Type:
		return x
	case b.BFloat != NoBFloat:
		return b.Cast(ir.OpFPExt, x, floats)
	default:
		return b.Reinterpret(b.Shift(ir.OpShl, b.ResizeLanes(b.BitsOf(x), 32, false), 16), floats)
	}
}

// narrow rounds a float to a bfloat.
func (b bfloats) narrow(x *ir.Value, rounding ir.Rounding) *ir.Value {
	const lost, quiet = 1<<16 - 1, 1 << 22
	t := b.Types.Like(x.Type, b.Types.BFloat())
	if b.BFloat != NoBFloat && rounding == ir.RoundDefault {
		return b.Cast(ir.OpFPTrunc, x, t)
	}
	bits := b.BitsOf(x)
	none, all := ir.Null(bits.Type), ir.Int(bits.Type, lost)
	var carry *ir.Value // added to the magnitude before it is cut
	switch rounding {
	case ir.RoundToZero:
		carry = none
	case ir.RoundUp:
		carry = b.Select(b.IsNegative(bits), none, all)
	case ir.RoundDown:
		carry = b.Select(b.IsNegative(bits), all, none)
	default:
		carry = b.BinaryInt(ir.OpAdd, b.Mask(b.Shift(ir.OpLShr, bits, 16), 1), lost/2)
	}
	isNaN := b.CompareInt(ir.IntUGT, b.Mask(bits, 1<<31-1), 0x7f800000)
	rounded := b.Select(isNaN, b.BinaryInt(ir.OpOr, bits, quiet), b.Add(bits, carry))
	return b.Reinterpret(b.ResizeLanes(b.Shift(ir.OpLShr, rounded, 16), 16, false), t)
}

// toOdd mends a float that was rounded to nearest, given whether that changed it, and whether away from zero.
func (b bfloats) toOdd(nearest, isInexact, grew *ir.Value) *ir.Value {
	bits := b.BitsOf(nearest)
	odd := b.BinaryInt(ir.OpOr, b.Sub(bits, b.Resize(grew, bits.Type, false)), 1)
	return b.Reinterpret(b.Select(isInexact, odd, bits), nearest.Type)
}

func (b bfloats) doubleToOdd(x *ir.Value) *ir.Value {
	nearest := b.Cast(ir.OpFPTrunc, x, b.Types.Like(x.Type, b.Types.Float))
	back := b.Cast(ir.OpFPExt, nearest, x.Type)
	grew := b.Compare(ir.FloatOGT, b.Std(spv.OpenCLStdFabs, back), b.Std(spv.OpenCLStdFabs, x))
	return b.toOdd(nearest, b.Compare(ir.FloatONE, back, x), grew)
}

// fusedToOdd takes an fma of widened bfloats. Their product is exact, so Knuth's two-sum finds what the sum lost.
func (b bfloats) fusedToOdd(sum *ir.Value) *ir.Value {
	product, addend := b.Mul(sum.Args[0], sum.Args[1]), sum.Args[2]
	fromAddend := b.Sub(sum, product)
	lost := b.Add(b.Sub(product, b.Sub(sum, fromAddend)), b.Sub(addend, fromAddend))
	grew := b.IsNegative(b.Xor(b.BitsOf(lost), b.BitsOf(sum)))
	return b.toOdd(sum, b.Compare(ir.FloatONE, lost, ir.Null(lost.Type)), grew) // beside an infinity, lost is a NaN
}

// integerToOdd rounds an integer to one that a float holds exactly, and that has at least eleven digits if x had.
func (b bfloats) integerToOdd(x *ir.Value, signed bool) *ir.Value {
	const floatDigits, kept, greatestExponent = 24, 10, 128
	magnitude := x
	if signed && widthOf(x) > floatDigits {
		magnitude = b.Select(b.IsNegative(x), b.Negate(x), x)
	}
	for digits := uint32(floatDigits); digits < min(widthOf(x), greatestExponent); digits += floatDigits - kept {
		unit := new(big.Int).Lsh(big.NewInt(1), uint(digits-kept))
		low := ir.BigInt(x.Type.Scalar(), unit.Sub(unit, big.NewInt(1)))
		if x.Type.IsVector() {
			low = ir.Splat(x.Type, low)
		}
		odd := b.And(b.Or(x, b.Add(b.And(x, low), low)), b.Not(low))
		x = b.Select(b.CompareInt(ir.IntNE, b.Shift(ir.OpLShr, magnitude, digits), 0), odd, x)
	}
	return x
}
