package legalize

import (
	"context"
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// BFloatSupport says how much of bfloat a target has. Each level includes those before it.
type BFloatSupport uint8

// The levels.
const (
	NoBFloat         BFloatSupport = iota // it is computed in float, and held as an i16
	BFloatType                            // it is held and converted, and computed in float
	BFloatArithmetic                      // it is computed too
)

// bfloats emits what a target can do of operations on bfloat.
type bfloats struct {
	builder
	*Options
}

// computeBFloatInFloat leaves only the operations on bfloat that the target has. A float has more than twice the digits,
// so rounding a sum, a product, a quotient or a root first to float and then to bfloat is the same as rounding it once.
func (w *worker) computeBFloatInFloat(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.HasBFloat() || v.Op.IsDebug() {
			return v
		}
		w.checkGrowth(f)
		return bfloats{builder{b}, &w.Options}.legalize(v)
	})
}

func (b bfloats) legalize(v *ir.Value) *ir.Value {
	op, row := v.Performs(), v.Operation()
	switch {
	case v.ComputesWithBFloat() && b.BFloat < BFloatArithmetic, op == spv.OpDot && b.BFloat == NoBFloat:
		return b.compute(v)
	case v.ComputesWithBFloat():
		return v
	case v.Op.IsCast() && v.Op != ir.OpBitcast, v.Op == ir.OpBuiltin && op.Info().Class == spv.ClassConversion && op != spv.OpBitcast:
		return b.convert(v)
	case v.Op != ir.OpBuiltin:
		if b.BFloat == NoBFloat {
			v.Flags &^= ir.FlagsFast // which an integer cannot have
		}
		return v
	case op.Info().Class == spv.ClassAtomic && row.Types.Over == ir.Floats:
		return b.atomic(v)
	case row.Types.Over == ir.Anything || row.Types.Over == ir.Floats || op == spv.OpSpecConstant || v.Type.Component() != nil:
		return v
	}
	return b.move(v)
}

func (b bfloats) floats(t *ir.Type) *ir.Type {
	if t != nil && t.Scalar().Brain {
		return b.Types.Like(t, b.Types.Float)
	}
	return t
}

func (b bfloats) widenAll(args []*ir.Value) []*ir.Value {
	return collect(len(args), func(i int) *ir.Value { return b.widen(args[i]) })
}

// move emits on their bits an operation that only moves numbers, such as a shuffle.
func (b bfloats) move(v *ir.Value) *ir.Value {
	bits := func(t *ir.Type) *ir.Type {
		if t != nil && t.Scalar().Brain {
			return b.integers(t, 16)
		}
		return t
	}
	moved := b.Like(v, bits(v.Type), collect(len(v.Args), func(i int) *ir.Value { return b.Reinterpret(v.Args[i], bits(v.Args[i].Type)) })...)
	moved.Elem, moved.Flags = bits(v.Elem), v.Flags&^ir.FlagsFast
	return b.Reinterpret(moved, v.Type)
}

func (b bfloats) compute(v *ir.Value) *ir.Value {
	const sign = 1 << 15
	builtin, x := v.Builtin(), v.Args[0]
	switch {
	case v.Op == ir.OpFNeg: // these three change one bit, even of a NaN
		return b.Reinterpret(b.BinaryInt(ir.OpXor, b.BitsOf(x), sign), v.Type)
	case builtin.IsStd(spv.OpenCLStdFabs):
		return b.Reinterpret(b.Mask(b.BitsOf(x), sign-1), v.Type)
	case builtin.IsStd(spv.OpenCLStdCopysign):
		return b.Reinterpret(b.Or(b.Mask(b.BitsOf(x), sign-1), b.Mask(b.BitsOf(v.Args[1]), sign)), v.Type)
	case builtin.IsStd(spv.OpenCLStdNan):
		return ir.Float(v.Type, math.NaN())
	}
	args := b.widenAll(v.Args)
	whole := slices.IndexFunc(args, func(arg *ir.Value) bool { return arg.Type.IsPointer() && b.floats(v.Elem) != v.Elem })
	if whole >= 0 { // a second result
		args[whole] = b.Alloca(b.floats(v.Elem))
	}
	wide := b.Like(v, b.floats(v.Type), args...)
	if whole >= 0 {
		wide.Elem = b.floats(v.Elem)
		b.Store(b.narrow(b.Load(wide.Elem, args[whole], 0), ir.RoundDefault), v.Args[whole], 0)
	}
	switch {
	case wide.Type == v.Type:
		return wide
	case builtin.IsStd(spv.OpenCLStdFma):
		return b.narrow(b.fusedToOdd(wide), ir.RoundDefault)
	case builtin.IsStd(spv.OpenCLStdFract): // which stays below 1
		return b.narrow(wide, ir.RoundToZero)
	case builtin.IsStd(spv.OpenCLStdNextafter):
		return b.Select(b.Compare(ir.FloatOGT, args[1], args[0]), b.narrow(wide, ir.RoundUp), b.narrow(wide, ir.RoundDown))
	}
	return b.narrow(wide, ir.RoundDefault)
}

// convert goes through float where the target cannot convert, or has no such integer.
func (b bfloats) convert(v *ir.Value) *ir.Value {
	x, builtin := v.Args[0], v.Builtin()
	if b.BFloat != NoBFloat && widthOf(x) <= 64 && widthOf(v) <= 64 {
		return v
	}
	signed := v.Op == ir.OpSIToFP || builtin.Op == spv.OpConvertSToF
	switch floats := b.floats(v.Type); {
	case x.Type.Scalar().Brain && v.Type.Scalar().IsFloat() && widthOf(v) >= 32:
		return b.ResizeFloat(b.widen(x), v.Type)
	case x.Type.Scalar().Brain:
		return b.Like(v, v.Type, b.widen(x))
	case builtin.Float8 != ir.NoFloat8:
		return b.narrow(b.Like(v, floats, x), ir.RoundToZero) // every such number is a bfloat
	case x.Type.Scalar().IsInt():
		return b.narrow(b.Cast(pick(signed, ir.OpSIToFP, ir.OpUIToFP), b.integerToOdd(x, signed), floats), builtin.Rounding)
	case widthOf(x) == 64:
		return b.narrow(b.doubleToOdd(x), builtin.Rounding)
	default:
		return b.narrow(b.ResizeFloat(x, floats), builtin.Rounding)
	}
}

// atomic exchanges in a loop where the target has no such sum, least or greatest.
func (b bfloats) atomic(v *ir.Value) *ir.Value {
	op := v.Builtin().Op
	if pick(op == spv.OpAtomicFAddEXT, b.FloatAtomicAdd, b.FloatAtomicMinMax).BFloat {
		return v
	}
	cell, operand := ir.Cell{Address: v.Args[0], Scope: v.Args[1], Semantics: v.Args[2], Flags: v.Flags & ir.FlagVolatile}, b.widen(v.Args[3])
	return b.ExchangeLoop(cell, v.Type, func(old *ir.Value) *ir.Value {
		if op == spv.OpAtomicFAddEXT {
			return b.narrow(b.Add(b.widen(old), operand), ir.RoundDefault)
		}
		return b.narrow(b.Std(pick(op == spv.OpAtomicFMinEXT, spv.OpenCLStdFmin, spv.OpenCLStdFmax), b.widen(old), operand), ir.RoundDefault)
	})
}

// holdBFloatAsBits makes every bfloat an i16, once nothing computes with one.
func (l *legalizer) holdBFloatAsBits(ctx context.Context, m *ir.Module) {
	types := m.Types
	if l.BFloat != NoBFloat || !types.HasBFloat() {
		return
	}
	fault.Check(m.RemapTypes(ctx, ir.NewTypeMap(types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		if component := t.Component(); component != nil && component.Brain {
			refuseWithout("a matrix of bfloat", "SPV_KHR_bfloat16")
		}
		return pick(t.Brain, types.I16, nil)
	})))
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value {
		if c.Op == ir.OpConstFloat && c.Type.IsInt() {
			return ir.FromBits(c.Type, c.Imm)
		}
		return c
	}))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.OpBitcast && v.Args[0].Type == v.Type {
				return v.Args[0]
			}
			return v
		})
	}))
}
