package eval

import (
	"math"
	"math/big"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Wrap returns a number modulo 2 to the power of width.
func Wrap(x *big.Int, width uint32) *big.Int { return new(big.Int).Mod(x, power(width)) }

// Signed reads bits as a number in two's complement.
func Signed(bits *big.Int, width uint32) *big.Int {
	if bits.Bit(int(width)-1) == 0 {
		return bits
	}
	return new(big.Int).Sub(bits, power(width))
}

// Bounds returns the least and the greatest number of a width.
func Bounds(width uint32, signed bool) (least, greatest *big.Int) {
	least = new(big.Int)
	if signed {
		least.Neg(power(width - 1))
	}
	greatest = new(big.Int).Add(least, power(width))
	return least, greatest.Sub(greatest, big.NewInt(1))
}

// Clamp returns the number of a width that is nearest to x.
func Clamp(x *big.Int, width uint32, signed bool) *big.Int {
	least, greatest := Bounds(width, signed)
	return slices.SortedFunc(slices.Values([]*big.Int{least, x, greatest}), (*big.Int).Cmp)[1]
}

func power(exponent uint32) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func boolean(holds bool) *big.Int {
	if holds {
		return big.NewInt(1)
	}
	return new(big.Int)
}

func toFloat(t *ir.Type, bits *big.Int) float64 { return ir.FromBits(t, bits.Uint64()).Float64() }

func fromFloat(t *ir.Type, x float64) *big.Int { return Uint(ir.Float(t, x).Imm).Bits }

// scalar computes one lane of v.
func (mc *Machine) scalar(v *ir.Value, args []Value) Value {
	switch {
	case v.Op == ir.OpSelect && args[0].Bits == nil:
		return poison(v.Type.Scalar())
	case v.Op == ir.OpSelect:
		return args[2-args[0].Bits.Uint64()]
	case v.Op == ir.OpFreeze && args[0].Bits == nil && args[0].Members == nil:
		return Uint(0)
	case v.Op == ir.OpFreeze:
		return args[0]
	case ir.OpUDiv <= v.Op && v.Op <= ir.OpSRem && defined(args[1]).Sign() == 0:
		fault.Reject("a division by zero")
	}
	numbers := make([]*big.Int, len(args))
	for i, arg := range args {
		if numbers[i] = arg.Bits; arg.Bits == nil {
			return Value{}
		}
	}
	result := mc.number(v, numbers)
	if result == nil {
		return Value{}
	}
	return Value{Bits: Wrap(result, uint32(mc.module.Layout.Bits(v.Type.Scalar())))}
}

// number computes one lane from operands that are not poison. The result need not be wrapped, and is nil for poison.
func (mc *Machine) number(v *ir.Value, args []*big.Int) *big.Int {
	if len(args) == 0 {
		fault.Refuse("%s cannot be evaluated", v.Op)
	}
	from, to := v.Args[0].Type.Scalar(), v.Type.Scalar()
	switch {
	case v.Op == ir.OpBuiltin:
		return builtin(v.Builtin(), from, to, args)
	case v.Op.IsBinary() && to.IsInt():
		return arithmetic(v.Op, to.Bits, args[0], args[1])
	case v.Op.IsBinary():
		x, y := toFloat(to, args[0]), toFloat(to, args[1])
		return fromFloat(to, [...]float64{x + y, x - y, x * y, x / y, math.Mod(x, y)}[v.Op-ir.OpFAdd])
	case v.Op.IsCast():
		return cast(v.Op, from, to, args[0])
	case v.Op == ir.OpFNeg:
		return new(big.Int).Xor(args[0], power(to.Bits-1))
	case v.Op == ir.OpICmp:
		return boolean(compare(v.Predicate(), from.Bits, args[0], args[1]))
	case v.Op == ir.OpFCmp:
		x, y := toFloat(from, args[0]), toFloat(from, args[1])
		return boolean(v.Predicate()>>slices.Index([]bool{x == y, x > y, x < y, true}, true)&1 != 0)
	case v.Op == ir.OpGEP:
		return mc.address(v, args)
	}
	fault.Refuse("%s cannot be evaluated", v.Op)
	return nil
}

func (mc *Machine) address(gep *ir.Value, args []*big.Int) *big.Int {
	layout, address, t := mc.module.Layout, new(big.Int).Set(args[0]), gep.Elem
	for i := 1; i < len(args); i++ {
		if i > 1 && t.Kind == ir.KindStruct {
			address.Add(address, Uint(layout.Offset(t, args[i].Uint64())).Bits)
			t = t.Fields[args[i].Uint64()]
			continue
		} else if i > 1 {
			t = t.Elem
		}
		address.Add(address, new(big.Int).Mul(Signed(args[i], gep.Args[i].Type.Scalar().Bits), Uint(layout.Size(t)).Bits))
	}
	return address
}

func arithmetic(op ir.Op, width uint32, x, y *big.Int) *big.Int {
	if op == ir.OpSDiv || op == ir.OpSRem {
		x, y = Signed(x, width), Signed(y, width)
	} else if ir.OpShl <= op && op <= ir.OpAShr && y.Cmp(big.NewInt(int64(width))) >= 0 {
		return nil
	}
	z := new(big.Int)
	switch op {
	case ir.OpAdd:
		return z.Add(x, y)
	case ir.OpSub:
		return z.Sub(x, y)
	case ir.OpMul:
		return z.Mul(x, y)
	case ir.OpUDiv, ir.OpSDiv:
		return z.Quo(x, y)
	case ir.OpURem, ir.OpSRem:
		return z.Rem(x, y)
	case ir.OpShl:
		return z.Lsh(x, uint(y.Uint64()))
	case ir.OpLShr:
		return z.Rsh(x, uint(y.Uint64()))
	case ir.OpAShr:
		return z.Rsh(Signed(x, width), uint(y.Uint64()))
	case ir.OpAnd:
		return z.And(x, y)
	case ir.OpOr:
		return z.Or(x, y)
	}
	return z.Xor(x, y)
}

func compare(p ir.Predicate, width uint32, x, y *big.Int) bool {
	if p.IsSigned() {
		x, y, p = Signed(x, width), Signed(y, width), p-ir.IntSGT+ir.IntUGT
	}
	order := x.Cmp(y)
	return [...]bool{order == 0, order != 0, order > 0, order >= 0, order < 0, order <= 0}[p-ir.IntEQ]
}

func cast(op ir.Op, from, to *ir.Type, x *big.Int) *big.Int {
	if op == ir.OpSExt || op == ir.OpSIToFP {
		x = Signed(x, from.Bits)
	}
	switch op {
	case ir.OpFPToUI, ir.OpFPToSI:
		whole := Truncate(toFloat(from, x))
		if whole == nil || Clamp(whole, to.Bits, op == ir.OpFPToSI).Cmp(whole) != 0 {
			return nil
		}
		return whole
	case ir.OpUIToFP, ir.OpSIToFP:
		precision := map[uint32]uint{16: 11, 32: 24, 64: 53}[to.Bits]
		rounded, _ := new(big.Float).SetPrec(precision).SetInt(x).Float64()
		return fromFloat(to, rounded)
	case ir.OpFPTrunc, ir.OpFPExt:
		return fromFloat(to, toFloat(from, x))
	}
	return x
}

// Truncate returns the whole part of x: nil for NaN, and for infinity a number beyond any width.
func Truncate(x float64) *big.Int {
	if math.IsNaN(x) {
		return nil
	} else if math.IsInf(x, 0) {
		return new(big.Int).Lsh(big.NewInt(int64(math.Copysign(1, x))), 1<<16)
	}
	whole, _ := big.NewFloat(x).Int(nil)
	return whole
}
