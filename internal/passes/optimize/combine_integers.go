package optimize

import (
	"math/bits"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const wrapFlags = ir.FlagNSW | ir.FlagNUW

func (c *combiner) arithmetic(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	if known := c.known.of(v); known.one == known.greatest() {
		return ir.FromBits(v.Type, known.one)
	}
	switch {
	case x == y && (v.Op == ir.OpSub || v.Op == ir.OpXor):
		return ir.Null(v.Type)
	case x == y && (v.Op == ir.OpAnd || v.Op == ir.OpOr):
		return x
	case v.Op == ir.OpSub && x.Op == ir.OpAdd && x.Args[0] == y:
		return x.Args[1]
	case v.Op == ir.OpSub && x.Op == ir.OpAdd && x.Args[1] == y:
		return x.Args[0]
	case v.Op == ir.OpSDiv && c.known.isNonNegative(x) && c.known.isNonNegative(y):
		return c.binary(ir.OpUDiv, 0, x, y)
	case v.Op == ir.OpSRem && c.known.isNonNegative(x) && c.known.isNonNegative(y):
		return c.binary(ir.OpURem, 0, x, y)
	}
	constant, isConstant := integer(y)
	switch {
	case !isConstant || x.IsConstant():
		return nil
	case v.Op.IsShift():
		return c.shift(v, constant)
	case v.Op.IsBitwise():
		return c.bitwise(v, constant)
	case v.Op.IsDivision():
		return c.division(v, constant)
	case v.Op == ir.OpMul:
		return c.product(v, constant)
	}
	return c.sum(v, constant)
}

// constantOperand returns the right operand of v, if v is this operation with a constant.
func constantOperand(v *ir.Value, op ir.Op) (constant uint64, matches bool) {
	if v.Op != op {
		return 0, false
	}
	return integer(v.Args[1])
}

func signBit(v *ir.Value) uint64 { return 1 << (widthOf(v) - 1) }

func (c *combiner) sum(v *ir.Value, constant uint64) *ir.Value {
	x := v.Args[0]
	switch {
	case constant == 0:
		return x
	case v.Op == ir.OpSub && constant == signBit(v):
		return c.withConstant(ir.OpAdd, 0, x, constant)
	case v.Op == ir.OpSub:
		return c.withConstant(ir.OpAdd, v.Flags&ir.FlagNSW, x, -constant)
	}
	inner, matches := constantOperand(x, ir.OpAdd)
	if !matches {
		return nil
	}
	total, flags := inner+constant, v.Flags&x.Flags&wrapFlags
	if (inner^total)&(constant^total)&signBit(v) != 0 { // the sum of the constants overflows
		flags &^= ir.FlagNSW
	}
	return c.withConstant(ir.OpAdd, flags, x.Args[0], total)
}

func (c *combiner) product(v *ir.Value, constant uint64) *ir.Value {
	x := v.Args[0]
	if bits.OnesCount64(constant) == 1 && constant != signBit(v) {
		return c.withConstant(ir.OpShl, v.Flags&wrapFlags, x, uint64(bits.TrailingZeros64(constant)))
	}
	if inner, matches := constantOperand(x, ir.OpMul); matches && v.Flags&wrapFlags == 0 {
		return c.withConstant(ir.OpMul, 0, x.Args[0], inner*constant)
	}
	return nil
}

func (c *combiner) division(v *ir.Value, divisor uint64) *ir.Value {
	x, shift := v.Args[0], uint64(bits.TrailingZeros64(divisor))
	switch {
	case v.Op == ir.OpURem && c.known.of(x).greatest() < divisor:
		return x
	case bits.OnesCount64(divisor) != 1:
		return nil
	case v.Op == ir.OpUDiv:
		return c.withConstant(ir.OpLShr, 0, x, shift)
	case v.Op == ir.OpURem:
		return c.withConstant(ir.OpAnd, 0, x, divisor-1)
	case v.Op == ir.OpSDiv && divisor != signBit(v) && (v.Has(ir.FlagExact) || divisor == 1):
		return c.withConstant(ir.OpAShr, 0, x, shift)
	}
	return nil
}

func (c *combiner) bitwise(v *ir.Value, constant uint64) *ir.Value {
	x := v.Args[0]
	known := c.known.of(x)
	switch {
	case v.Op == ir.OpAnd && known.greatest()&^constant == 0, v.Op == ir.OpOr && constant&^known.one == 0, v.Op == ir.OpXor && constant == 0:
		return x
	case v.Op == ir.OpXor && x.Op == ir.OpICmp:
		return c.Compare(negated[x.Predicate()], x.Args[0], x.Args[1])
	case v.Op == x.Op && x.Args[1].IsConstant() && isOrdinary(x.Args[1]):
		return c.binary(v.Op, 0, x.Args[0], c.binary(v.Op, 0, x.Args[1], v.Args[1]))
	}
	return nil
}

func (c *combiner) shift(v *ir.Value, amount uint64) *ir.Value {
	x, width := v.Args[0], uint64(widthOf(v))
	if amount == 0 {
		return x
	}
	if inner, matches := constantOperand(x, v.Op); matches && inner < width && amount < width-inner {
		return c.withConstant(v.Op, v.Flags&x.Flags&wrapFlags, x.Args[0], inner+amount)
	}
	// This is how LLVM says that an int is an index, for which GPUs have a wide multiplication.
	if inner, matches := constantOperand(x, ir.OpShl); matches && v.Op == ir.OpAShr && width == 64 && inner == 32 && amount <= 32 {
		narrow := c.cast(ir.OpTrunc, x.Args[0], c.Types.Like(v.Type, c.Types.I32))
		return c.withConstant(ir.OpShl, ir.FlagNSW, c.cast(ir.OpSExt, narrow, v.Type), 32-amount)
	}
	return nil
}
