package legalize

import (
	"math/big"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// builder adds to [ir.Builder] the idioms that the passes share, and folds the constants that splitting makes.
type builder struct{ *ir.Builder }

func (b builder) layout() *ir.Layout { return b.Func.Module.Layout }

func isWord(v *ir.Value) bool { return v.Op == ir.OpConstInt && v.Type.Bits <= 64 }

// fold is [ir.Builder.Binary], but emits nothing where a constant operand gives the answer.
func (b builder) fold(op ir.Op, x, y *ir.Value) *ir.Value {
	if isWord(x) && isWord(y) {
		if bits, ok := foldWords(op, x, y); ok {
			return ir.FromBits(x.Type, bits)
		}
	}
	absorbs := op == ir.OpAnd || op == ir.OpMul
	shifts := op == ir.OpShl || op == ir.OpLShr || op == ir.OpAShr
	neutral := op == ir.OpAdd || op == ir.OpOr || op == ir.OpXor
	switch {
	case y.IsInt(0) && absorbs, x.IsInt(0) && neutral:
		return y
	case y.IsInt(0) && (neutral || shifts || op == ir.OpSub), x.IsInt(0) && (absorbs || shifts), y.IsInt(1) && op == ir.OpMul:
		return x
	}
	return b.Binary(op, x, y)
}

func foldWords(op ir.Op, x, y *ir.Value) (bits uint64, ok bool) {
	switch op {
	case ir.OpAdd:
		return x.Imm + y.Imm, true
	case ir.OpSub:
		return x.Imm - y.Imm, true
	case ir.OpMul:
		return x.Imm * y.Imm, true
	case ir.OpAnd:
		return x.Imm & y.Imm, true
	case ir.OpOr:
		return x.Imm | y.Imm, true
	case ir.OpXor:
		return x.Imm ^ y.Imm, true
	case ir.OpShl:
		return x.Imm << y.Imm, true
	case ir.OpLShr:
		return x.Imm >> y.Imm, true
	case ir.OpAShr:
		return uint64(x.Signed() >> y.Imm), true
	}
	return 0, false
}

// shift moves x by a constant number of bits.
func (b builder) shift(op ir.Op, x *ir.Value, bits uint32) *ir.Value {
	if bits == 0 {
		return x
	}
	return b.fold(op, x, ir.FromBits(x.Type, uint64(bits)))
}

func (b builder) or(x, y *ir.Value) *ir.Value { return b.fold(ir.OpOr, x, y) }

func (b builder) mask(x *ir.Value, bits uint64) *ir.Value {
	return b.fold(ir.OpAnd, x, ir.FromBits(x.Type, bits))
}

func (b builder) negate(x *ir.Value) *ir.Value { return b.fold(ir.OpSub, ir.Null(x.Type), x) }

func (b builder) isNegative(x *ir.Value) *ir.Value { return b.CompareInt(ir.IntSLT, x, 0) }

// choose is [ir.Builder.Select], but emits nothing where the choice is known or does not matter.
func (b builder) choose(condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	switch {
	case condition.IsInt(1), ifTrue == ifFalse, ifTrue.IsInt(0) && ifFalse.IsInt(0):
		return ifTrue
	case condition.IsInt(0):
		return ifFalse
	}
	return b.Select(condition, ifTrue, ifFalse)
}

// integers returns the type that has t's lanes, each an integer of this width.
func (b builder) integers(t *ir.Type, bits uint32) *ir.Type {
	return b.Types.Like(t, b.Types.Int(bits))
}

// resize gives the lanes of x another width.
func (b builder) resize(x *ir.Value, bits uint32, signed bool) *ir.Value {
	return b.Resize(x, b.integers(x.Type, bits), signed)
}

// bitsOf returns numbers or pointers as integers of the same width.
func (b builder) bitsOf(x *ir.Value) *ir.Value {
	t := b.integers(x.Type, uint32(b.layout().Bits(x.Type.Scalar())))
	switch {
	case x.Op == ir.OpConstFloat:
		return ir.FromBits(t, x.Imm)
	case x.Type.Scalar().IsPointer():
		return b.Cast(ir.OpPtrToInt, x, t)
	}
	return b.Cast(ir.OpBitcast, x, t)
}

// fromBits is the inverse of bitsOf.
func (b builder) fromBits(x *ir.Value, t *ir.Type) *ir.Value {
	if t.Scalar().IsPointer() {
		return b.Cast(ir.OpIntToPtr, x, t)
	}
	return b.Cast(ir.OpBitcast, x, t)
}

// lanes returns the lanes of a vector, or a scalar alone.
func (b builder) lanes(x *ir.Value) []*ir.Value {
	if !x.Type.IsVector() {
		return []*ir.Value{x}
	}
	return collect(x.Type.Lanes(), func(i int) *ir.Value { return b.Extract(x, i) })
}

// like emits an instruction with the operation, flags and attachments of model.
func (b builder) like(model *ir.Value, t *ir.Type, args ...*ir.Value) *ir.Value {
	v := b.Emit(model.Op, t, args...).With(model.Flags).SetAlign(model.Align())
	v.Elem, v.Imm = model.Elem, model.Imm
	v.ShareRare(model)
	return v
}

// loadPart emits the share of a load that lies at an offset.
func (b builder) loadPart(load *ir.Value, t *ir.Type, offset uint64) *ir.Value {
	part := b.like(load, t, b.Offset(load.Args[0], offset))
	return part.SetAlign(ir.AlignAt(b.alignOf(load, load.Type), offset))
}

// storePart emits the share of a store that lies at an offset.
func (b builder) storePart(store, value *ir.Value, offset uint64) {
	part := b.like(store, store.Type, value, b.Offset(store.Args[1], offset))
	part.SetAlign(ir.AlignAt(b.alignOf(store, store.Args[0].Type), offset))
}

func (b builder) alignOf(v *ir.Value, t *ir.Type) uint64 { return alignOf(b.layout(), v, t) }

// alignOf returns the alignment that v states, or else the natural one of t.
func alignOf(layout *ir.Layout, v *ir.Value, t *ir.Type) uint64 {
	if v.Align() != 0 {
		return v.Align()
	}
	return layout.Align(t)
}

// math emits an instruction of OpenCL.std. That set has no bfloat, so bfloat is computed in float.
func (b builder) math(std spirvmodule.OpenCLStd, args ...*ir.Value) *ir.Value {
	t := args[0].Type
	if !t.Scalar().Brain {
		return b.Std(std, args...)
	}
	widened := collect(len(args), func(i int) *ir.Value {
		if args[i].Type != t {
			return args[i]
		}
		return b.Cast(ir.OpFPExt, args[i], b.Types.Like(t, b.Types.Float))
	})
	return b.Cast(ir.OpFPTrunc, b.Std(std, widened...), t)
}

func collect(count int, each func(i int) *ir.Value) []*ir.Value {
	values := make([]*ir.Value, count)
	for i := range values {
		values[i] = each(i)
	}
	return values
}

func widthOf(x *ir.Value) uint32 { return x.Type.Scalar().Bits }

// wordBits returns the narrowest native width that holds this many bits, or 64 if none does.
func wordBits(bits uint32) uint32 {
	width := uint32(8)
	for width < bits && width < 64 {
		width *= 2
	}
	return width
}

// limit returns the greatest or least number of an integer type.
func limit(t *ir.Type, signed, greatest bool) *ir.Value {
	switch {
	case !signed && greatest:
		return ir.Int(t, -1)
	case !signed:
		return ir.Null(t)
	}
	value := new(big.Int).Lsh(big.NewInt(1), uint(t.Scalar().Bits-1))
	if greatest {
		value.Sub(value, big.NewInt(1))
	}
	return ir.BigInt(t, value)
}

func pick[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// stripCasts returns the pointer that v is under casts and GEPs that add nothing.
func stripCasts(v *ir.Value) *ir.Value {
	for v.Op == ir.OpBitcast || v.Op == ir.OpAddrSpaceCast || v.Op == ir.OpGEP && allZero(v.Args[1:]) {
		v = v.Args[0]
	}
	return v
}

func allZero(values []*ir.Value) bool {
	for _, v := range values {
		if !v.IsZero() {
			return false
		}
	}
	return true
}
