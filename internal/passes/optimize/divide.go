package optimize

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// reduceDivisions divides by constants with multiplications and shifts, as Granlund and Montgomery describe, and takes a
// remainder from its quotient where that is cheap or needed anyway. No GPU has an instruction that divides integers.
func (o *optimizer) reduceDivisions() (changed bool) {
	type quotient struct {
		op   ir.Op
		x, y *ir.Value
	}
	var divisions []*ir.Value
	needed := map[quotient]bool{}
	for v := range o.f.Instructions() {
		if v.Op.IsDivision() {
			divisions, needed[quotient{v.Op, v.Args[0], v.Args[1]}] = append(divisions, v), true
		}
	}
	known := o.newBitFinder()
	o.f.RewriteOnly(divisions, func(b *ir.Builder, v *ir.Value) *ir.Value {
		x, y, op := v.Args[0], v.Args[1], ir.OpUDiv
		if isSignedDivision(v) {
			op = ir.OpSDiv
		}
		var q *ir.Value
		switch divisor, isConstant := integer(y); {
		case isConstant && divisor != 0 && op == ir.OpSDiv:
			q = divideSigned(b, x, signed(divisor, widthOf(v)))
		case isConstant && divisor != 0:
			q = divideUnsigned(b, x, divisor, known.of(x).greatest())
		case v.Op != op && needed[quotient{op, x, y}]:
			q = b.Binary(op, x, y)
		default:
			return v
		}
		if v.Op == op {
			return q
		}
		return b.Sub(x, b.Mul(q, y))
	})
	return len(divisions) > 0
}

func isSignedDivision(v *ir.Value) bool { return v.Op == ir.OpSDiv || v.Op == ir.OpSRem }

// reciprocal returns the least shift at which 2^(width+shift) / divisor, rounded up, fits the width and gives the right
// quotient of every number up to greatest. The divisor is no power of two.
func reciprocal(divisor, greatest uint64, width uint32) (multiplier uint64, shift uint32, found bool) {
	d := new(big.Int).SetUint64(divisor)
	for ; ; shift++ {
		scale := new(big.Int).Lsh(big.NewInt(1), uint(width+shift))
		m, rest := new(big.Int).QuoRem(scale, d, new(big.Int))
		if m.Add(m, big.NewInt(1)).BitLen() > int(width) {
			return 0, 0, false
		}
		excess := rest.Sub(d, rest)
		if excess.Mul(excess, new(big.Int).SetUint64(greatest)).Cmp(scale) < 0 {
			return m.Uint64(), shift, true
		}
	}
}

func divideUnsigned(b *ir.Builder, x *ir.Value, divisor, greatest uint64) *ir.Value {
	width, zeros := widthOf(x), uint32(bits.TrailingZeros64(divisor))
	if divisor>>zeros == 1 {
		return b.Shift(ir.OpLShr, x, zeros)
	}
	if multiplier, shift, found := reciprocal(divisor, greatest, width); found {
		return b.Shift(ir.OpLShr, b.Std(spv.OpenCLStdUMulHi, x, ir.FromBits(x.Type, multiplier)), shift)
	}
	if zeros > 0 {
		return divideUnsigned(b, b.Shift(ir.OpLShr, x, zeros), divisor>>zeros, greatest>>zeros)
	}
	// The multiplier needs one more bit. Adding x makes up for it, by halves so that the sum fits.
	length := uint32(bits.Len64(divisor))
	multiplier := new(big.Int).Lsh(big.NewInt(1), uint(width+length))
	multiplier.Add(multiplier.Quo(multiplier, new(big.Int).SetUint64(divisor)), big.NewInt(1))
	high := b.Std(spv.OpenCLStdUMulHi, x, ir.BigInt(x.Type, multiplier))
	return b.Shift(ir.OpLShr, b.Add(high, b.Shift(ir.OpLShr, b.Sub(x, high), 1)), length-1)
}

func divideSigned(b *ir.Builder, x *ir.Value, divisor int64) *ir.Value {
	q := divideByMagnitude(b, x, uint64(max(divisor, -divisor)))
	if divisor < 0 {
		return b.Negate(q)
	}
	return q
}

func divideByMagnitude(b *ir.Builder, x *ir.Value, divisor uint64) *ir.Value {
	width, zeros := widthOf(x), uint32(bits.TrailingZeros64(divisor))
	switch {
	case divisor == 1:
		return x
	case divisor>>zeros == 1: // a negative number is first raised by the divisor less one, so that it rounds towards zero
		bias := b.Shift(ir.OpLShr, b.Shift(ir.OpAShr, x, width-1), width-zeros)
		return b.Shift(ir.OpAShr, b.Add(x, bias), zeros)
	}
	multiplier, shift, _ := reciprocal(divisor, signBit(x), width) // for half the range there always is one
	high := b.Std(spv.OpenCLStdSMulHi, x, ir.FromBits(x.Type, multiplier))
	if multiplier >= signBit(x) { // and so was read as negative
		high = b.Add(high, x)
	}
	return b.Add(b.Shift(ir.OpAShr, high, shift), b.Shift(ir.OpLShr, x, width-1))
}

// narrowDivisions divides 64-bit integers in 32 bits when both fit, as sizes and ids nearly always do.
func (o *optimizer) narrowDivisions() (changed bool) {
	var divisions []*ir.Value
	for v := range o.f.Instructions() {
		if v.Op.IsDivision() && v.Type == o.f.Module.Types.I64 {
			divisions = append(divisions, v)
		}
	}
	known := o.newBitFinder()
	o.f.RewriteOnly(divisions, func(b *ir.Builder, v *ir.Value) *ir.Value {
		x, y, op := v.Args[0], v.Args[1], ir.OpUDiv
		if v.Op == ir.OpURem || v.Op == ir.OpSRem {
			op = ir.OpURem
		}
		narrow := func() *ir.Value {
			return b.Resize(b.Binary(op, b.Resize(x, b.Types.I32, false), b.Resize(y, b.Types.I32, false)), v.Type, false)
		}
		if known.of(x).greatest()|known.of(y).greatest() <= math.MaxUint32 {
			return narrow()
		}
		fast, slow, join := o.f.NewBlock(), o.f.NewBlock(), o.f.NewBlock()
		b.Branch(b.CompareInt(ir.IntEQ, b.Shift(ir.OpLShr, b.Or(x, y), 32), 0), fast, slow)
		b.Start(fast)
		short := narrow()
		b.Jump(join)
		b.Start(slow)
		long := b.Like(v, v.Type, x, y)
		b.Jump(join)
		b.Start(join)
		result := b.Phi(v.Type)
		result.AddIncoming(short, fast)
		result.AddIncoming(long, slow)
		return result
	})
	return len(divisions) > 0
}
