package openclc

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Without cl_khr_fp16, a half is kept as a ushort. It is converted by vload_half and vstore_half, which every device has,
// and computed on as a float, which is wide enough for the second rounding to change nothing.

func isHalf(t *ir.Type) bool {
	return t.Scalar().IsFloat() && t.Scalar().Bits == 16 && !t.Scalar().Brain
}

func hasHalves(v *ir.Value) bool {
	return isHalf(v.Type) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isHalf(arg.Type) })
}

func widened(b *ir.Builder, x *ir.Value) *ir.Value {
	if !isHalf(x.Type) {
		return x
	}
	return b.Cast(ir.OpFPExt, x, b.Types.Like(x.Type, b.Types.Float))
}

// withoutHalves is an [expand.Target.Lower] for a builtin on halves.
func withoutHalves(e *expand.Expander, v *ir.Value) *ir.Value {
	switch builtin := v.Builtin(); {
	case builtin.Op == spv.OpFConvert && isHalf(v.Type):
		return narrowed(e.Builder, v.Args[0], builtin.Rounding)
	case builtin.IsStd(spv.OpenCLStdVloadn):
		return e.Reinterpret(e.Builtin(builtin, e.Types.Like(v.Type, e.Types.I16), v.Args...), v.Type)
	case builtin.IsStd(spv.OpenCLStdVstoren):
		return e.Builtin(builtin, v.Type, e.BitsOf(v.Args[0]), v.Args[1], v.Args[2])
	case builtin.Op.Info().Class == spv.ClassImage:
		return throughFloat(e, v)
	}
	return nil
}

func narrowed(b *ir.Builder, x *ir.Value, rounding ir.Rounding) *ir.Value {
	bits := b.Types.Like(x.Type, b.Types.I16)
	cell := b.Alloca(bits)
	store := spv.OpenCLStdVstoreHalfR
	if x.Type.IsVector() {
		store = spv.OpenCLStdVstoreHalfnR
	}
	mode := b.I32(int64(max(rounding, ir.RoundToEven).Mode()))
	b.Builtin(ir.Std(store), b.Types.Void, x, ir.Null(b.Func.Module.SizeType()), cell, mode)
	return b.Cast(ir.OpBitcast, b.Load(bits, cell, 0), b.Types.Like(x.Type, b.Types.Half))
}

// toFloat is [widened] with no instruction on halves.
func toFloat(b *ir.Builder, x *ir.Value) *ir.Value {
	t, zero := b.Types.Like(x.Type, b.Types.Float), ir.Null(b.Func.Module.SizeType())
	switch {
	case !isHalf(x.Type):
		return x
	case x.IsConstant() && x.Uniform() != nil:
		return ir.Float(t, x.Uniform().Float64())
	}
	cell := b.Alloca(b.Types.Like(x.Type, b.Types.I16))
	b.Store(b.BitsOf(x), cell, 0)
	if t.IsVector() {
		return b.Builtin(ir.Std(spv.OpenCLStdVloadHalfn), t, zero, cell, b.I32(int64(t.Len)))
	}
	return b.Builtin(ir.Std(spv.OpenCLStdVloadHalf), t, zero, cell)
}

// softenHalves leaves no arithmetic on halves, and no conversion of them, unless the dialect has those.
func (l *lowering) softenHalves(f *ir.Function) {
	if l.has(halves) {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case !v.Op.IsOnFloats() && (!v.Op.IsCast() || v.Op == ir.OpBitcast) || !hasHalves(v):
			return v
		case v.Op == ir.OpFNeg:
			return b.Reinterpret(b.BinaryInt(ir.OpXor, b.BitsOf(v.Args[0]), 1<<15), v.Type)
		case v.Op == ir.OpFPTrunc:
			return narrowed(b, v.Args[0], ir.RoundToEven)
		case v.Op == ir.OpFPExt:
			return b.Cast(ir.OpFPExt, toFloat(b, v.Args[0]), v.Type)
		}
		for i, arg := range v.Args {
			v.Args[i] = toFloat(b, arg)
		}
		if !isHalf(v.Type) {
			return v
		}
		return narrowed(b, b.Like(v, b.Types.Like(v.Type, b.Types.Float), v.Args...), ir.RoundToEven)
	})
}

// throughFloat does a builtin on floats in the place of halves.
func throughFloat(e *expand.Expander, v *ir.Value) *ir.Value {
	args, result := slices.Clone(v.Args), v.Type
	for i, arg := range args {
		args[i] = widened(e.Builder, arg)
	}
	if isHalf(result) {
		result = e.Types.Like(result, e.Types.Float)
	}
	return e.Cast(ir.OpFPTrunc, e.Builtin(v.Builtin(), result, args...), v.Type)
}
