package legalize

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// expandWideMath rewrites the division of integers above 64 bits, and their conversion to and from floating point, in
// terms of shifts, additions and comparisons of the same width.
func (w *worker) expandWideMath(f *ir.Function) {
	w.rewrite(f, needWideMath, func(b builder, v *ir.Value) *ir.Value {
		x := v.Args[0]
		switch v.Op {
		case ir.OpFPToUI, ir.OpFPToSI:
			return b.floatToWide(x, v.Type)
		case ir.OpUIToFP:
			return b.wideToFloat(x, v.Type)
		case ir.OpSIToFP:
			magnitude := b.wideToFloat(b.abs(x), v.Type)
			return b.Select(b.IsNegative(x), b.Emit(ir.OpFNeg, v.Type, magnitude), magnitude)
		case ir.OpUDiv, ir.OpURem:
			quotient, remainder := b.divide(x, v.Args[1])
			return pick(v.Op == ir.OpUDiv, quotient, remainder)
		}
		quotient, remainder := b.divide(b.abs(x), b.abs(v.Args[1]))
		if v.Op == ir.OpSRem {
			return b.negateIf(b.IsNegative(x), remainder)
		}
		return b.negateIf(b.IsNegative(b.Binary(ir.OpXor, x, v.Args[1])), quotient)
	})
}

func (b builder) negateIf(condition, x *ir.Value) *ir.Value {
	return b.Select(condition, b.Negate(x), x)
}

// divide emits long division: a loop in which the quotient's bits enter as the dividend's leave.
func (b builder) divide(dividend, divisor *ir.Value) (quotient, remainder *ir.Value) {
	t, before, loop, after := dividend.Type, b.Block, b.Func.NewBlock(), b.Func.NewBlock()
	b.Jump(loop)
	b.Start(loop)
	bits, rest, left := b.Phi(t), b.Phi(t), b.Phi(b.Types.I32)
	trial := b.Or(b.Shift(ir.OpShl, rest, 1), b.Shift(ir.OpLShr, bits, t.Bits-1))
	fits := b.Compare(ir.IntUGE, trial, divisor)
	remainder = b.Select(fits, b.Binary(ir.OpSub, trial, divisor), trial)
	quotient = b.Or(b.Shift(ir.OpShl, bits, 1), b.Resize(fits, t, false))
	fewer := b.BinaryInt(ir.OpSub, left, 1)
	for _, edges := range [][3]*ir.Value{{bits, dividend, quotient}, {rest, ir.Null(t), remainder}, {left, b.I32(int64(t.Bits)), fewer}} {
		edges[0].AddIncoming(edges[1], before)
		edges[0].AddIncoming(edges[2], loop)
	}
	b.Branch(b.CompareInt(ir.IntNE, fewer, 0), loop, after)
	b.Start(after)
	return quotient, remainder
}

// wideToFloat converts the highest 64 bits, with any lower one that is set folded into the last, so it rounds only once.
func (b builder) wideToFloat(x *ir.Value, t *ir.Type) *ir.Value {
	excess := b.Binary(ir.OpSub, b.I32(int64(widthOf(x))-64), b.ResizeLanes(b.leadingZeros(x), 32, false))
	exponent := b.Std(spirvmodule.OpenCLStdSMax, excess, b.I32(0))
	amount := b.Resize(exponent, x.Type, false)
	high := b.Binary(ir.OpLShr, x, amount)
	inexact := b.Compare(ir.IntNE, b.Binary(ir.OpShl, high, amount), x)
	significand := b.Or(b.ResizeLanes(high, 64, false), b.ResizeLanes(inexact, 64, false))
	return b.Std(spirvmodule.OpenCLStdLdexp, b.Cast(ir.OpUIToFP, significand, t), exponent)
}

// floatToWide converts through i64 where that holds the number. A greater one is its significand, shifted left.
func (b builder) floatToWide(x *ir.Value, t *ir.Type) *ir.Value {
	fraction := fractionBits(x.Type)
	exponentBits := x.Type.Bits - 1 - fraction
	bits := b.BitsOf(x)
	biased := b.Mask(b.Shift(ir.OpLShr, bits, fraction), ir.LowBits(exponentBits))
	exponent := b.BinaryInt(ir.OpSub, biased, int64(ir.LowBits(exponentBits-1)))
	significand := b.Or(b.Mask(bits, ir.LowBits(fraction)), ir.FromBits(bits.Type, 1<<fraction))
	amount := b.Resize(b.BinaryInt(ir.OpSub, exponent, int64(fraction)), t, false)
	large := b.negateIf(b.IsNegative(bits), b.Binary(ir.OpShl, b.Resize(significand, t, false), amount))
	small := b.Resize(b.Cast(ir.OpFPToSI, x, b.Types.I64), t, true)
	return b.Select(b.CompareInt(ir.IntSLT, exponent, 63), small, large)
}

func fractionBits(t *ir.Type) uint32 {
	switch t = t.Scalar(); {
	case t.Brain:
		return 7
	case t.Bits == 16:
		return 10
	case t.Bits == 32:
		return 23
	}
	return 52
}
