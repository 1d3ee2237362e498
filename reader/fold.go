package reader

import (
	"math"
	"math/big"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// fold returns the value of a constant expression, or the expression itself if that depends on an address.
func (d *decoder) fold(v *ir.Value) *ir.Value {
	var folded *ir.Value
	switch {
	case v.Op == ir.OpExtractElement || v.Op == ir.OpExtractValue:
		if whole, index := v.Args[0], v.Args[1]; index.Op == ir.OpConstInt && index.Imm < whole.Type.Count() {
			folded = whole.Member(index.Imm)
		}
	case v.Op == ir.OpInsertElement || v.Op == ir.OpInsertValue:
		folded = d.foldInsert(v.Args[0], v.Args[1], v.Args[2])
	case v.Op == ir.OpShuffle:
		folded = d.foldShuffle(v)
	case v.Op == ir.OpSelect && v.Args[0].Op == ir.OpConstInt:
		folded = v.Args[2-v.Args[0].Imm]
	case v.Op == ir.OpBitcast:
		folded = d.foldBitcast(v.Args[0], v.Type)
	case v.Op == ir.OpGEP || v.Op == ir.OpBuiltin:
	case v.Type.IsVector():
		folded = d.foldLanes(v)
	case !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isNumber(arg) }):
		folded = foldScalar(v)
	}
	if folded == nil {
		return v
	}
	return folded
}

// generate returns the constant of a composite type with these members.
func (d *decoder) generate(t *ir.Type, member func(index uint64) *ir.Value) *ir.Value {
	d.spend(t.Count())
	members := make([]*ir.Value, t.Count())
	for i := range members {
		members[i] = member(uint64(i))
	}
	return ir.Aggregate(t, members...)
}

func (d *decoder) foldInsert(whole, part, index *ir.Value) *ir.Value {
	if !whole.HasMembers() || index.Op != ir.OpConstInt {
		return nil
	}
	return d.generate(whole.Type, func(i uint64) *ir.Value {
		if i == index.Imm {
			return part
		}
		return whole.Member(i)
	})
}

func (d *decoder) foldShuffle(v *ir.Value) *ir.Value {
	if !v.Args[0].HasMembers() || !v.Args[1].HasMembers() {
		return nil
	}
	mask, lanes := v.Mask(), v.Args[0].Type.Lanes()
	return d.generate(v.Type, func(i uint64) *ir.Value {
		if mask[i] < 0 {
			return ir.Undef(v.Type.Elem)
		}
		return v.Args[mask[i]/lanes].Member(uint64(mask[i] % lanes))
	})
}

func (d *decoder) foldLanes(v *ir.Value) *ir.Value {
	if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !arg.Type.IsVector() || !arg.HasMembers() }) {
		return nil
	}
	return d.generate(v.Type, func(i uint64) *ir.Value {
		lane := ir.Expr(v.Op, v.Type.Elem)
		lane.Imm = v.Imm
		for _, arg := range v.Args {
			lane.Args = append(lane.Args, arg.Member(i))
		}
		return d.fold(lane)
	})
}

func (d *decoder) foldBitcast(x *ir.Value, t *ir.Type) *ir.Value {
	all := new(big.Int)
	if d.module.Layout.Bits(t) > 1024 {
		return nil
	}
	for i := x.Type.Lanes() - 1; i >= 0; i-- {
		lane := x
		if x.Type.IsVector() {
			lane = x.Member(uint64(i))
		}
		if lane == nil || !isNumber(lane) {
			return nil
		}
		all.Or(all.Lsh(all, uint(lane.Type.Bits)), lane.Big())
	}
	if !t.IsVector() {
		return ir.BigInt(t, all)
	}
	return d.generate(t, func(i uint64) *ir.Value { return ir.BigInt(t.Elem, new(big.Int).Rsh(all, uint(i)*uint(t.Elem.Bits))) })
}

func signedBig(v *ir.Value) *big.Int {
	n := v.Big()
	if n.Bit(int(v.Type.Bits-1)) != 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(v.Type.Bits)))
	}
	return n
}

// foldScalar computes an operation on numbers. It returns nil for one that it does not know.
func foldScalar(v *ir.Value) *ir.Value {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.OpTrunc, ir.OpZExt:
		return ir.BigInt(t, x.Big())
	case ir.OpSExt:
		return ir.BigInt(t, signedBig(x))
	case ir.OpFPToUI, ir.OpFPToSI:
		if math.IsNaN(x.Float64()) || math.IsInf(x.Float64(), 0) {
			return ir.Undef(t)
		}
		whole, _ := big.NewFloat(x.Float64()).Int(nil)
		return ir.BigInt(t, whole)
	case ir.OpUIToFP:
		return nearestFloat(t, x.Big())
	case ir.OpSIToFP:
		return nearestFloat(t, signedBig(x))
	case ir.OpFPTrunc, ir.OpFPExt:
		return ir.Float(t, x.Float64())
	case ir.OpFNeg:
		return ir.FromBits(t, x.Imm^1<<(t.Bits-1))
	case ir.OpICmp:
		return boolean(t, compareInts(v.Predicate(), x, v.Args[1]))
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem:
		return ir.Float(t, floatArithmetic(v.Op, x.Float64(), v.Args[1].Float64()))
	case ir.OpFCmp:
		return boolean(t, compareFloats(v.Predicate(), x.Float64(), v.Args[1].Float64()))
	}
	if !v.Op.IsBinary() {
		return nil
	}
	if n := intArithmetic(v.Op, x, v.Args[1]); n != nil {
		return ir.BigInt(t, n)
	}
	return ir.Undef(t)
}

// nearestFloat rounds once: going through a double would round twice.
func nearestFloat(t *ir.Type, n *big.Int) *ir.Value {
	precision := uint(11)
	switch {
	case t.Bits == 64:
		precision = 53
	case t.Bits == 32:
		precision = 24
	case t.Brain:
		precision = 8
	}
	value, _ := new(big.Float).SetPrec(precision).SetInt(n).Float64()
	return ir.Float(t, value)
}

// floatArithmetic is exact for narrower types too, as a double has over twice their precision.
func floatArithmetic(op ir.Op, x, y float64) float64 {
	switch op {
	case ir.OpFAdd:
		return x + y
	case ir.OpFSub:
		return x - y
	case ir.OpFMul:
		return x * y
	case ir.OpFDiv:
		return x / y
	}
	return math.Mod(x, y)
}

// intArithmetic returns nil where the result is undefined.
func intArithmetic(op ir.Op, left, right *ir.Value) *big.Int {
	x, y := left.Big(), right.Big()
	switch op {
	case ir.OpSDiv, ir.OpSRem:
		x, y = signedBig(left), signedBig(right)
	case ir.OpAShr:
		x = signedBig(left)
	}
	switch op {
	case ir.OpAdd:
		return x.Add(x, y)
	case ir.OpSub:
		return x.Sub(x, y)
	case ir.OpMul:
		return x.Mul(x, y)
	case ir.OpAnd:
		return x.And(x, y)
	case ir.OpOr:
		return x.Or(x, y)
	case ir.OpXor:
		return x.Xor(x, y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if !y.IsUint64() || y.Uint64() >= uint64(left.Type.Bits) {
			return nil
		} else if op == ir.OpShl {
			return x.Lsh(x, uint(y.Uint64()))
		}
		return x.Rsh(x, uint(y.Uint64()))
	}
	if y.Sign() == 0 {
		return nil
	} else if op == ir.OpUDiv || op == ir.OpSDiv {
		return x.Quo(x, y)
	}
	return x.Rem(x, y)
}

func compareInts(p ir.Predicate, x, y *ir.Value) bool {
	order := x.Big().Cmp(y.Big())
	if p.IsSigned() {
		order = signedBig(x).Cmp(signedBig(y))
	}
	switch p {
	case ir.IntEQ:
		return order == 0
	case ir.IntNE:
		return order != 0
	case ir.IntUGT, ir.IntSGT:
		return order > 0
	case ir.IntUGE, ir.IntSGE:
		return order >= 0
	case ir.IntULT, ir.IntSLT:
		return order < 0
	}
	return order <= 0
}

func compareFloats(p ir.Predicate, x, y float64) bool {
	switch {
	case x == y:
		return p&ir.FloatOEQ != 0
	case x > y:
		return p&ir.FloatOGT != 0
	case x < y:
		return p&ir.FloatOLT != 0
	}
	return p&ir.FloatUNO != 0
}
