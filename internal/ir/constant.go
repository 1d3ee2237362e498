package ir

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
)

// Int returns an integer constant, cut or sign-extended to t's width. For a vector type it fills every lane.
func Int(t *Type, value int64) *Value {
	if t.Scalar().Bits > 64 {
		return BigInt(t, big.NewInt(value))
	}
	return FromBits(t, uint64(value))
}

// FromBits returns the integer or floating-point constant with these low bits, in every lane of a vector type.
func FromBits(t *Type, bits uint64) *Value {
	switch {
	case t.IsVector():
		return Splat(t, FromBits(t.Elem, bits))
	case t.Bits > 64:
		return BigInt(t, new(big.Int).SetUint64(bits))
	}
	return new(Number(t, bits))
}

// Number is [FromBits] for a scalar of at most 64 bits, and for a caller that has room for it.
func Number(t *Type, bits uint64) Value {
	if t.IsFloat() {
		return Value{Op: OpConstFloat, Type: t, Imm: bits & LowBits(t.Bits)}
	}
	return Value{Op: OpConstInt, Type: t, Imm: bits & LowBits(t.Bits)}
}

// LowBits returns a mask of the lowest count bits, or of all 64.
func LowBits(count uint32) uint64 { return 1<<count - 1 }

// BigInt returns value modulo 2 to the width of t, in every lane of a vector type.
func BigInt(t *Type, value *big.Int) *Value {
	if t.IsVector() {
		return Splat(t, BigInt(t.Elem, value))
	}
	wrapped := new(big.Int).Mod(value, new(big.Int).Lsh(big.NewInt(1), uint(t.Bits)))
	if t.Bits <= 64 {
		return FromBits(t, wrapped.Uint64())
	}
	data := wrapped.FillBytes(make([]byte, (t.Bits+7)/8))
	slices.Reverse(data)
	v := &Value{Op: OpConstInt, Type: t, Imm: binary.LittleEndian.Uint64(data)}
	v.ownPayload().data = data
	return v
}

// Float returns the constant of t nearest to value, in every lane of a vector type.
func Float(t *Type, value float64) *Value {
	switch scalar := t.Scalar(); scalar.Bits {
	case 64:
		return FromBits(t, math.Float64bits(value))
	case 32:
		return FromBits(t, uint64(math.Float32bits(float32(value))))
	default:
		return FromBits(t, narrowFloatBits(value, fractionBits(scalar)))
	}
}

func fractionBits(t *Type) int {
	if t.Brain {
		return 7
	}
	return 10
}

// narrowFloatBits rounds to a 16-bit format.
func narrowFloatBits(value float64, fraction int) uint64 {
	sign := math.Float64bits(value) >> 63 << 15
	infinity := LowBits(uint32(15-fraction)) << fraction
	switch {
	case math.IsNaN(value):
		return sign | infinity | 1<<(fraction-1)
	case math.IsInf(value, 0):
		return sign | infinity
	case value == 0:
		return sign
	}
	bias := 1<<(14-fraction) - 1
	exponent := max(math.Ilogb(value), 1-bias)
	significand := uint64(math.RoundToEven(math.Ldexp(math.Abs(value), fraction-exponent)))
	return sign | min(uint64(exponent+bias-1)<<fraction+significand, infinity) // a carry moves into the exponent
}

// Null returns the zero of any type.
func Null(t *Type) *Value {
	if t.IsInt() || t.IsFloat() {
		return FromBits(t, 0)
	}
	return &Value{Op: OpConstNull, Type: t}
}

// Undef returns undef.
func Undef(t *Type) *Value { return &Value{Op: OpUndef, Type: t} }

// Poison returns poison.
func Poison(t *Type) *Value { return &Value{Op: OpPoison, Type: t} }

// Aggregate returns a constant struct, array or vector, and keeps the slice.
func Aggregate(t *Type, members ...*Value) *Value {
	return &Value{Op: OpConstAggregate, Type: t, Args: members}
}

// Splat returns a constant vector or array with element in every place.
func Splat(t *Type, element *Value) *Value {
	return Aggregate(t, slices.Repeat([]*Value{element}, int(t.Len))...)
}

// Data returns an [OpConstData], and keeps the slice.
func Data(t *Type, data []byte) *Value {
	v := &Value{Op: OpConstData, Type: t}
	v.ownPayload().data = data
	return v
}

// Expr returns a constant expression, and keeps the slice. The caller sets Elem, Imm and further flags as op needs.
func Expr(op Op, t *Type, args ...*Value) *Value {
	return &Value{Op: op, Flags: FlagConstant, Type: t, Args: args}
}

// Signed returns an [OpConstInt] of at most 64 bits, sign-extended; of a wider one, the low 64 bits.
func (v *Value) Signed() int64 {
	spare := 64 - min(v.Type.Bits, 64)
	return int64(v.Imm<<spare) >> spare
}

// Big returns an [OpConstInt] of any width, as an unsigned number.
func (v *Value) Big() *big.Int {
	if v.Type.Bits <= 64 {
		return new(big.Int).SetUint64(v.Imm)
	}
	data := slices.Clone(v.Data())
	slices.Reverse(data)
	return new(big.Int).SetBytes(data)
}

// Float64 returns the value of an [OpConstFloat]. It does not keep a NaN's payload.
func (v *Value) Float64() float64 {
	switch {
	case v.Type.Bits == 64:
		return math.Float64frombits(v.Imm)
	case v.Type.Bits == 32:
		return float64(math.Float32frombits(uint32(v.Imm)))
	case v.Type.Brain:
		return float64(math.Float32frombits(uint32(v.Imm) << 16))
	}
	exponent, fraction := int(v.Imm>>10&31), float64(v.Imm&1023)
	magnitude := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		magnitude = math.Inf(1)
	case exponent == 31:
		magnitude = math.NaN()
	}
	return math.Copysign(magnitude, 1-2*float64(v.Imm>>15))
}

// Least returns the least number of an integer type, in every lane of a vector type.
func Least(t *Type, signed bool) *Value {
	if !signed {
		return Null(t)
	}
	return BigInt(t, new(big.Int).Lsh(big.NewInt(1), uint(t.Scalar().Bits-1)))
}

// Greatest is the counterpart of [Least].
func Greatest(t *Type, signed bool) *Value {
	return BigInt(t, new(big.Int).Sub(Least(t, signed).Uniform().Big(), big.NewInt(1)))
}

// IsNumber reports whether v is a scalar constant of an integer or a floating-point type.
func (v *Value) IsNumber() bool { return v.Op == OpConstInt || v.Op == OpConstFloat }

// IsInt reports whether v is the scalar integer constant value.
func (v *Value) IsInt(value uint64) bool {
	return v.Op == OpConstInt && v.Imm == value && (v.Type.Bits <= 64 || v.Big().IsUint64())
}

// IsZero reports whether v is a constant whose bits are all zero.
func (v *Value) IsZero() bool {
	switch v.Op {
	case OpConstNull:
		return true
	case OpConstInt, OpConstFloat, OpConstData:
		return v.Imm == 0 && !slices.ContainsFunc(v.Data(), func(b byte) bool { return b != 0 })
	case OpConstAggregate:
		return !slices.ContainsFunc(v.Args, func(member *Value) bool { return !member.IsZero() })
	}
	return false
}

// HasMembers reports whether [Value.Member] can take v, a vector or an aggregate, apart.
func (v *Value) HasMembers() bool { return v.Op.is(withMembers) }

// Member returns a member of a constant vector, array or struct, or nil unless [Value.HasMembers].
func (v *Value) Member(index uint64) *Value {
	t := v.Type.Member(index)
	switch v.Op {
	case OpConstAggregate:
		return v.Args[index]
	case OpConstData:
		return FromBits(t, v.DataBits(index))
	case OpConstNull:
		return Null(t)
	case OpUndef, OpPoison:
		return &Value{Op: v.Op, Type: t}
	}
	return nil
}

// DataBits returns the bits of one element of an [OpConstData].
func (v *Value) DataBits(index uint64) uint64 {
	size := uint64(v.Type.Elem.Bits / 8)
	var word [8]byte
	copy(word[:], v.Data()[index*size:][:size])
	return binary.LittleEndian.Uint64(word[:])
}

// Uniform returns the number that a constant scalar is, or that a constant vector has in every lane; else nil.
func (v *Value) Uniform() *Value {
	if v.Op == OpConstInt || v.Op == OpConstFloat {
		return v
	} else if !v.Type.IsVector() || !v.HasMembers() {
		return nil
	}
	first := v.Member(0).Uniform()
	for i := uint64(1); i < v.Type.Len && first != nil; i++ {
		if lane := v.Member(i); lane.Op != first.Op || lane.Imm != first.Imm || !slices.Equal(lane.Data(), first.Data()) {
			return nil
		}
	}
	return first
}
