package ir

import (
	"math"
	"math/big"
	"slices"
)

// maxFoldedMembers keeps a few words of input from asking for a huge constant.
const maxFoldedMembers = 1 << 16

// Fold returns the value of an instruction or a constant expression whose operands are constants. It returns v itself
// if that depends on an address, on a value that is not constant, or on an operation that it does not know. A result
// that the operation leaves undefined is undef.
func Fold(v *Value) *Value {
	var folded *Value
	switch {
	case !v.Op.IsPure() || v.Op == OpPhi || v.Op == OpGEP || v.Type.Count() > maxFoldedMembers:
	case slices.ContainsFunc(v.Args, func(arg *Value) bool { return !arg.IsConstant() }):
	case v.Op == OpExtractElement || v.Op == OpExtractValue:
		folded = foldExtract(v.Args[0], v.Args[1:])
	case v.Op == OpInsertElement || v.Op == OpInsertValue:
		folded = foldInsert(v.Args[0], v.Args[1], v.Args[2:])
	case v.Op == OpShuffle:
		folded = foldShuffle(v)
	case v.Op == OpSelect && v.Args[0].Op == OpConstInt:
		folded = v.Args[2-v.Args[0].Imm]
	case v.Op == OpBitcast:
		folded = foldBitcast(v.Args[0], v.Type)
	case v.Type.IsVector():
		folded = foldLanes(v)
	case !slices.ContainsFunc(v.Args, func(arg *Value) bool { return !arg.IsNumber() }):
		folded = foldScalar(v)
	}
	if folded == nil {
		return v
	}
	return folded
}

// generate returns the constant of a composite type with these members.
func generate(t *Type, member func(index uint64) *Value) *Value {
	members := make([]*Value, t.Count())
	for i := range members {
		members[i] = member(uint64(i))
	}
	return Aggregate(t, members...)
}

func hasMember(whole, index *Value) bool {
	return whole.HasMembers() && index.Op == OpConstInt && index.IsInt(index.Imm) && index.Imm < whole.Type.Count()
}

func foldExtract(whole *Value, path []*Value) *Value {
	for _, index := range path {
		if !hasMember(whole, index) {
			return nil
		}
		whole = whole.Member(index.Imm)
	}
	return whole
}

func foldInsert(whole, part *Value, path []*Value) *Value {
	if len(path) == 0 {
		return part
	}
	index := path[0]
	if !hasMember(whole, index) || whole.Type.Count() > maxFoldedMembers {
		return nil
	}
	if part = foldInsert(whole.Member(index.Imm), part, path[1:]); part == nil {
		return nil
	}
	return generate(whole.Type, func(i uint64) *Value {
		if i == index.Imm {
			return part
		}
		return whole.Member(i)
	})
}

func foldShuffle(v *Value) *Value {
	if !v.Args[0].HasMembers() || !v.Args[1].HasMembers() {
		return nil
	}
	mask, lanes := v.Mask(), v.Args[0].Type.Lanes()
	return generate(v.Type, func(i uint64) *Value {
		if mask[i] < 0 {
			return Undef(v.Type.Elem)
		}
		return v.Args[mask[i]/lanes].Member(uint64(mask[i] % lanes))
	})
}

func foldLanes(v *Value) *Value {
	if slices.ContainsFunc(v.Args, func(arg *Value) bool { return !arg.Type.IsVector() || !arg.HasMembers() }) {
		return nil
	}
	folded := generate(v.Type, func(i uint64) *Value {
		lane := Expr(v.Op, v.Type.Elem)
		lane.Imm = v.Imm
		for _, arg := range v.Args {
			lane.Args = append(lane.Args, arg.Member(i))
		}
		return Fold(lane)
	})
	if !v.IsConstant() && slices.ContainsFunc(folded.Args, func(lane *Value) bool { return lane.Has(FlagConstant) }) {
		return nil // an instruction is better than constant expressions
	}
	return folded
}

func foldBitcast(x *Value, t *Type) *Value {
	all := new(big.Int)
	if !BitsOrFloats.Holds(t) || uint64(t.Lanes())*uint64(t.Scalar().Bits) > 1024 {
		return nil
	}
	for i := x.Type.Lanes() - 1; i >= 0; i-- {
		lane := x
		if x.Type.IsVector() {
			lane = x.Member(uint64(i))
		}
		if lane == nil || !lane.IsNumber() {
			return nil
		}
		all.Or(all.Lsh(all, uint(lane.Type.Bits)), lane.Big())
	}
	if !t.IsVector() {
		return BigInt(t, all)
	}
	return generate(t, func(i uint64) *Value { return BigInt(t.Elem, new(big.Int).Rsh(all, uint(i)*uint(t.Elem.Bits))) })
}

func signedBig(v *Value) *big.Int {
	n := v.Big()
	if n.Bit(int(v.Type.Bits-1)) != 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(v.Type.Bits)))
	}
	return n
}

// foldScalar computes an operation on numbers. It returns nil for one that it does not know.
func foldScalar(v *Value) *Value {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case OpFreeze:
		return x
	case OpTrunc, OpZExt:
		return BigInt(t, x.Big())
	case OpSExt:
		return BigInt(t, signedBig(x))
	case OpFPToUI, OpFPToSI:
		if math.IsNaN(x.Float64()) || math.IsInf(x.Float64(), 0) {
			return Undef(t)
		}
		whole, _ := big.NewFloat(x.Float64()).Int(nil)
		return BigInt(t, whole)
	case OpUIToFP:
		return nearestFloat(t, x.Big())
	case OpSIToFP:
		return nearestFloat(t, signedBig(x))
	case OpFPTrunc, OpFPExt:
		return Float(t, x.Float64())
	case OpFNeg:
		return FromBits(t, x.Imm^1<<(t.Bits-1))
	case OpICmp:
		return FromBits(t, boolBit(compareInts(v.Predicate(), x, v.Args[1])))
	case OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem:
		return Float(t, floatArithmetic(v.Op, x.Float64(), v.Args[1].Float64()))
	case OpFCmp:
		return FromBits(t, boolBit(compareFloats(v.Predicate(), x.Float64(), v.Args[1].Float64())))
	}
	if !v.Op.IsBinary() {
		return nil
	}
	if n := intArithmetic(v.Op, x, v.Args[1]); n != nil {
		return BigInt(t, n)
	}
	return Undef(t)
}

// nearestFloat rounds once: going through a double would round twice.
func nearestFloat(t *Type, n *big.Int) *Value {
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
	return Float(t, value)
}

// floatArithmetic is exact for narrower types too, as a double has over twice their precision.
func floatArithmetic(op Op, x, y float64) float64 {
	switch op {
	case OpFAdd:
		return x + y
	case OpFSub:
		return x - y
	case OpFMul:
		return x * y
	case OpFDiv:
		return x / y
	}
	return math.Mod(x, y)
}

// intArithmetic returns nil where the result is undefined.
func intArithmetic(op Op, left, right *Value) *big.Int {
	x, y := left.Big(), right.Big()
	switch op {
	case OpSDiv, OpSRem:
		x, y = signedBig(left), signedBig(right)
	case OpAShr:
		x = signedBig(left)
	}
	switch op {
	case OpAdd:
		return x.Add(x, y)
	case OpSub:
		return x.Sub(x, y)
	case OpMul:
		return x.Mul(x, y)
	case OpAnd:
		return x.And(x, y)
	case OpOr:
		return x.Or(x, y)
	case OpXor:
		return x.Xor(x, y)
	case OpShl, OpLShr, OpAShr:
		if !y.IsUint64() || y.Uint64() >= uint64(left.Type.Bits) {
			return nil
		} else if op == OpShl {
			return x.Lsh(x, uint(y.Uint64()))
		}
		return x.Rsh(x, uint(y.Uint64()))
	}
	if y.Sign() == 0 {
		return nil
	} else if op == OpUDiv || op == OpSDiv {
		return x.Quo(x, y)
	}
	return x.Rem(x, y)
}

func compareInts(p Predicate, x, y *Value) bool {
	order := x.Big().Cmp(y.Big())
	if p.IsSigned() {
		order = signedBig(x).Cmp(signedBig(y))
	}
	switch p {
	case IntEQ:
		return order == 0
	case IntNE:
		return order != 0
	case IntUGT, IntSGT:
		return order > 0
	case IntUGE, IntSGE:
		return order >= 0
	case IntULT, IntSLT:
		return order < 0
	}
	return order <= 0
}

func compareFloats(p Predicate, x, y float64) bool {
	switch {
	case x == y:
		return p&FloatOEQ != 0
	case x > y:
		return p&FloatOGT != 0
	case x < y:
		return p&FloatOLT != 0
	}
	return p&FloatUNO != 0
}
