package ir

// This file holds the builder's arithmetic. It folds what constants decide, so that an expansion can be written once for
// its general case.

// Arithmetic is [Builder.Binary], but adds nothing where constant integers give the answer.
func (b *Builder) Arithmetic(op Op, x, y *Value) *Value {
	if x.Op == OpConstInt && y.Op == OpConstInt {
		return Fold(Expr(op, x.Type, x, y))
	}
	absorbs := op == OpAnd || op == OpMul
	neutral := op == OpAdd || op == OpOr || op == OpXor
	switch {
	case y.IsInt(0) && absorbs, x.IsInt(0) && neutral:
		return y
	case y.IsInt(0) && (neutral || op.IsShift() || op == OpSub), x.IsInt(0) && (absorbs || op.IsShift()), y.IsInt(1) && op == OpMul:
		return x
	}
	return b.Binary(op, x, y)
}

func (b *Builder) byKind(integer, float Op, x, y *Value) *Value {
	if Floats.Holds(x.Type) {
		return b.Binary(float, x, y)
	}
	return b.Arithmetic(integer, x, y)
}

// Add adds integers or floats.
func (b *Builder) Add(x, y *Value) *Value { return b.byKind(OpAdd, OpFAdd, x, y) }

// Sub subtracts integers or floats.
func (b *Builder) Sub(x, y *Value) *Value { return b.byKind(OpSub, OpFSub, x, y) }

// Mul multiplies integers or floats.
func (b *Builder) Mul(x, y *Value) *Value { return b.byKind(OpMul, OpFMul, x, y) }

// Div divides unsigned integers or floats.
func (b *Builder) Div(x, y *Value) *Value { return b.byKind(OpUDiv, OpFDiv, x, y) }

// And keeps the bits that both have.
func (b *Builder) And(x, y *Value) *Value { return b.Arithmetic(OpAnd, x, y) }

// Or keeps the bits that either has.
func (b *Builder) Or(x, y *Value) *Value { return b.Arithmetic(OpOr, x, y) }

// Xor keeps the bits in which the two differ.
func (b *Builder) Xor(x, y *Value) *Value { return b.Arithmetic(OpXor, x, y) }

// Blend takes the bits of y where the mask is set, and those of x elsewhere.
func (b *Builder) Blend(x, y, mask *Value) *Value { return b.Xor(x, b.And(b.Xor(x, y), mask)) }

// Mask keeps some bits of x.
func (b *Builder) Mask(x *Value, bits uint64) *Value { return b.And(x, FromBits(x.Type, bits)) }

// Shift moves x by a constant number of bits.
func (b *Builder) Shift(op Op, x *Value, bits uint32) *Value {
	if bits == 0 {
		return x
	}
	return b.Arithmetic(op, x, FromBits(x.Type, uint64(bits)))
}

// Negate subtracts an integer from zero.
func (b *Builder) Negate(x *Value) *Value { return b.Sub(Null(x.Type), x) }

// IsNegative tests the top bit of an integer.
func (b *Builder) IsNegative(x *Value) *Value { return b.CompareInt(IntSLT, x, 0) }

// Choose is [Builder.Select], but adds nothing where the choice is known or does not matter.
func (b *Builder) Choose(condition, ifTrue, ifFalse *Value) *Value {
	switch {
	case condition.IsInt(1), ifTrue == ifFalse, ifTrue.IsInt(0) && ifFalse.IsInt(0):
		return ifTrue
	case condition.IsInt(0):
		return ifFalse
	}
	return b.Select(condition, ifTrue, ifFalse)
}

// ResizeLanes gives the integers of x another width.
func (b *Builder) ResizeLanes(x *Value, bits uint32, signed bool) *Value {
	return b.Resize(x, b.Types.Like(x.Type, b.Types.Int(bits)), signed)
}

// ResizeFloat converts to another floating-point type.
func (b *Builder) ResizeFloat(x *Value, t *Type) *Value {
	if x.Type != t && x.Type.Scalar().Bits == t.Scalar().Bits { // half and bfloat meet in float
		x = b.Cast(OpFPExt, x, b.Types.Like(t, b.Types.Float))
	}
	if x.Type.Scalar().Bits < t.Scalar().Bits {
		return b.Cast(OpFPExt, x, t)
	}
	return b.Cast(OpFPTrunc, x, t)
}

// BitsOf returns numbers or pointers as integers of the same width.
func (b *Builder) BitsOf(x *Value) *Value {
	return b.Reinterpret(x, b.integersFor(x.Type))
}

func (b *Builder) integersFor(t *Type) *Type {
	return b.Types.Like(t, b.Types.Int(uint32(b.Func.Module.Layout.Bits(t.Scalar()))))
}

// Reinterpret gives the bits of numbers or pointers another such type of the same size.
func (b *Builder) Reinterpret(x *Value, t *Type) *Value {
	switch from, to := Pointers.Holds(x.Type), Pointers.Holds(t); {
	case x.Type == t:
		return x
	case x.Op == OpConstFloat && t.IsInt():
		return FromBits(t, x.Imm)
	case from && to:
		return b.Cast(OpAddrSpaceCast, x, t)
	case from:
		x = b.Cast(OpPtrToInt, x, b.integersFor(x.Type))
	case to:
		return b.Cast(OpIntToPtr, b.Cast(OpBitcast, x, b.integersFor(t)), t)
	}
	return b.Cast(OpBitcast, x, t)
}

// Lanes returns the lanes of some vectors and scalars, end to end.
func (b *Builder) Lanes(values ...*Value) (lanes []*Value) {
	for _, x := range values {
		for i := range x.Type.Lanes() {
			lanes = append(lanes, b.Lane(x, i))
		}
	}
	return lanes
}

// Lane returns one lane of a vector, and a scalar as it is.
func (b *Builder) Lane(x *Value, index int) *Value {
	if x.Type.IsVector() {
		return b.Extract(x, index)
	}
	return x
}
