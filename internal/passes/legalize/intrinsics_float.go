package legalize

import (
	"math"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// mathIntrinsics are those that are one instruction of OpenCL.std.
var mathIntrinsics = [...]struct {
	name     string
	std      spirvmodule.OpenCLStd
	operands int
}{
	{"fmuladd", spirvmodule.OpenCLStdMad, 3}, {"fma", spirvmodule.OpenCLStdFma, 3},
	{"fabs", spirvmodule.OpenCLStdFabs, 1}, {"copysign", spirvmodule.OpenCLStdCopysign, 2},
	{"minnum", spirvmodule.OpenCLStdFmin, 2}, {"maxnum", spirvmodule.OpenCLStdFmax, 2},
	{"floor", spirvmodule.OpenCLStdFloor, 1}, {"ceil", spirvmodule.OpenCLStdCeil, 1}, {"trunc", spirvmodule.OpenCLStdTrunc, 1},
	{"round", spirvmodule.OpenCLStdRound, 1}, {"roundeven", spirvmodule.OpenCLStdRint, 1},
	{"rint", spirvmodule.OpenCLStdRint, 1}, {"nearbyint", spirvmodule.OpenCLStdRint, 1},
	{"sqrt", spirvmodule.OpenCLStdSqrt, 1}, {"pow", spirvmodule.OpenCLStdPow, 2},
	{"exp", spirvmodule.OpenCLStdExp, 1}, {"exp2", spirvmodule.OpenCLStdExp2, 1}, {"exp10", spirvmodule.OpenCLStdExp10, 1},
	{"log", spirvmodule.OpenCLStdLog, 1}, {"log2", spirvmodule.OpenCLStdLog2, 1}, {"log10", spirvmodule.OpenCLStdLog10, 1},
	{"sin", spirvmodule.OpenCLStdSin, 1}, {"cos", spirvmodule.OpenCLStdCos, 1}, {"tan", spirvmodule.OpenCLStdTan, 1},
	{"asin", spirvmodule.OpenCLStdAsin, 1}, {"acos", spirvmodule.OpenCLStdAcos, 1}, {"atan", spirvmodule.OpenCLStdAtan, 1},
	{"sinh", spirvmodule.OpenCLStdSinh, 1}, {"cosh", spirvmodule.OpenCLStdCosh, 1}, {"tanh", spirvmodule.OpenCLStdTanh, 1},
	{"atan2", spirvmodule.OpenCLStdAtan2, 2},
}

func mathIntrinsic(name string) (std spirvmodule.OpenCLStd, operands int) {
	for _, each := range &mathIntrinsics {
		if each.name == name {
			return each.std, each.operands
		}
	}
	return 0, 0
}

const constrainedPrefix = "experimental.constrained."

// floatIntrinsic knows the intrinsics on floating point.
func floatIntrinsic(name string) (shape, expansion) {
	if _, operands := mathIntrinsic(name); operands > 0 {
		return [...]shape{oneFloat, twoFloats, threeFloats}[operands-1], func(in *intrinsic) *ir.Value {
			std, _ := mathIntrinsic(in.name)
			return in.inherit(in.Std(std, in.args...))
		}
	}
	if strings.HasPrefix(name, constrainedPrefix) {
		return openShape(ir.Anything, ir.AnyValue, ir.AnyValue), (*intrinsic).constrained
	}
	switch name {
	case "minimum", "maximum", "minimumnum", "maximumnum":
		return twoFloats, func(in *intrinsic) *ir.Value {
			return in.floatExtreme(in.args[0], in.args[1], in.name[:3] == "max", !strings.HasSuffix(in.name, "num"))
		}
	case "powi":
		return closedShape(ir.Floats, ir.TheType, ir.TheType, ir.AnIndex), func(in *intrinsic) *ir.Value { return in.withExponent(spirvmodule.OpenCLStdPown) }
	case "ldexp":
		return closedShape(ir.Floats, ir.TheType, ir.TheType, ir.BitLanes), func(in *intrinsic) *ir.Value { return in.withExponent(spirvmodule.OpenCLStdLdexp) }
	case "frexp":
		return floatInParts, (*intrinsic).frexp
	case "modf":
		return floatInParts, (*intrinsic).modf
	case "sincos", "sincospi":
		return floatInParts, func(in *intrinsic) *ir.Value {
			pi := in.name == "sincospi"
			return in.results(in.Std(pick(pi, spirvmodule.OpenCLStdSinpi, spirvmodule.OpenCLStdSin), in.args[0]),
				in.Std(pick(pi, spirvmodule.OpenCLStdCospi, spirvmodule.OpenCLStdCos), in.args[0]))
		}
	case "lround", "llround", "lrint", "llrint":
		return floatToInteger, func(in *intrinsic) *ir.Value {
			std := pick(strings.HasSuffix(in.name, "round"), spirvmodule.OpenCLStdRound, spirvmodule.OpenCLStdRint)
			return in.Cast(ir.OpFPToSI, in.Std(std, in.args[0]), in.call.Type)
		}
	case "fptosi.sat", "fptoui.sat":
		return floatToInteger, (*intrinsic).saturatingConversion
	case "fptrunc.round":
		return closedShape(ir.Floats, ir.FloatLanes, ir.TheType, ir.AMetadata), func(in *intrinsic) *ir.Value { return in.convert(ir.OpFPTrunc, in.roundingIn(in.args[1])) }
	case "convert.to.fp16":
		return floatToInteger, func(in *intrinsic) *ir.Value {
			in.require(in.call.Type == in.Types.I16)
			return in.BitsOf(in.Cast(ir.OpFPTrunc, in.args[0], in.Types.Half))
		}
	case "convert.from.fp16":
		return integerToFloat, func(in *intrinsic) *ir.Value {
			in.require(in.args[0].Type == in.Types.I16)
			return in.Cast(ir.OpFPExt, in.Reinterpret(in.args[0], in.Types.Half), in.call.Type)
		}
	case "is.fpclass":
		return closedShape(ir.Floats, ir.BoolLanes, ir.TheType, ir.AConstant), (*intrinsic).classify
	case "canonicalize":
		return oneFloat, (*intrinsic).canonicalize
	case "arithmetic.fence":
		return oneFloat, (*intrinsic).arithmeticFence
	case "get.rounding", "flt.rounds": // always to nearest
		return closedShape(ir.Anything, ir.AnIndex), func(in *intrinsic) *ir.Value { return ir.Int(in.call.Type, 1) }
	}
	return shape{}, nil
}

// floatExtreme is fmax or fmin, but with -0 below +0. If spreadsNaN, one NaN operand makes the result NaN.
func (b builder) floatExtreme(x, y *ir.Value, greater, spreadsNaN bool) *ir.Value {
	result := b.Std(pick(greater, spirvmodule.OpenCLStdFmax, spirvmodule.OpenCLStdFmin), x, y)
	ifEqual := b.Reinterpret(b.Binary(pick(greater, ir.OpAnd, ir.OpOr), b.BitsOf(x), b.BitsOf(y)), x.Type)
	result = b.Select(b.Compare(ir.FloatOEQ, x, y), ifEqual, result)
	if spreadsNaN {
		return b.Select(b.Compare(ir.FloatUNO, x, y), ir.Float(x.Type, math.NaN()), result)
	}
	return result
}

func (in *intrinsic) withExponent(std spirvmodule.OpenCLStd) *ir.Value {
	exponent := in.args[1]
	if widthOf(exponent) > 32 {
		near := in.narrowSaturating(exponent, 32, true)
		if std == spirvmodule.OpenCLStdPown { // the sign of a power depends on the lowest bit
			near = in.Or(in.BinaryInt(ir.OpAnd, near, -2), in.Mask(in.ResizeLanes(exponent, 32, false), 1))
		}
		exponent = near
	}
	return in.inherit(in.Std(std, in.args[0], in.Widen(in.ResizeLanes(exponent, 32, true), in.call.Type)))
}

// frexp goes lane by lane where the vector is illegal, as the builtin writes its second result to memory.
func (in *intrinsic) frexp() *ir.Value {
	x, t := in.args[0], in.call.Type
	in.require(t.Kind == ir.KindStruct && len(t.Fields) == 2 && t.Fields[1].Scalar().IsInt())
	pieces := []*ir.Value{x}
	if in.isOddVector(x.Type) {
		pieces = in.Lanes(x)
	}
	cell := in.Alloca(in.integers(pieces[0].Type, 32))
	fractions, exponents := make([]*ir.Value, len(pieces)), make([]*ir.Value, len(pieces))
	for i, piece := range pieces {
		wide := in.Cast(ir.OpFPExt, piece, pick(x.Type.Scalar().Brain, in.Types.Like(piece.Type, in.Types.Float), piece.Type))
		fraction := in.Std(spirvmodule.OpenCLStdFrexp, wide, cell)
		fraction.Elem = cell.Elem
		fractions[i], exponents[i] = in.Cast(ir.OpFPTrunc, fraction, piece.Type), in.Load(cell.Elem, cell, 0)
	}
	fraction, exponent := fractions[0], exponents[0]
	if in.isOddVector(x.Type) {
		fraction, exponent = in.Compose(x.Type, fractions...), in.Compose(in.integers(x.Type, 32), exponents...)
	}
	return in.results(fraction, in.ResizeLanes(exponent, t.Fields[1].Scalar().Bits, true))
}

func (in *intrinsic) modf() *ir.Value {
	x := in.args[0]
	whole := in.Std(spirvmodule.OpenCLStdTrunc, x)
	fraction := in.Select(in.Compare(ir.FloatOEQ, x, whole), ir.Null(x.Type), in.Binary(ir.OpFSub, x, whole)) // 0 for infinity too
	return in.results(in.Std(spirvmodule.OpenCLStdCopysign, fraction, x), whole)
}

func (in *intrinsic) saturatingConversion() *ir.Value {
	x, t, signed := in.args[0], in.call.Type, in.name == "fptosi.sat"
	width := t.Scalar().Bits
	if width <= 64 {
		convert := ir.Builtin{Op: pick(signed, spirvmodule.OpConvertFToS, spirvmodule.OpConvertFToU), Saturated: true}
		return in.narrowSaturating(in.Builtin(convert, in.integers(t, wordBits(width)), x), width, signed)
	}
	bound := math.Ldexp(1, int(pick(signed, width-1, width))) // or infinity, which does as well
	result := in.Cast(pick(signed, ir.OpFPToSI, ir.OpFPToUI), x, t)
	result = in.Select(in.Compare(ir.FloatOGE, x, ir.Float(x.Type, bound)), ir.Greatest(t, signed), result)
	result = in.Select(in.Compare(ir.FloatOLE, x, ir.Float(x.Type, pick(signed, -bound, 0))), ir.Least(t, signed), result)
	return in.Select(in.Compare(ir.FloatUNO, x, x), ir.Null(t), result)
}

// classify tests bits, which is exact where a device flushes subnormals. Each class is a range of them.
func (in *intrinsic) classify() *ir.Value {
	bits, classes, fraction := in.BitsOf(in.args[0]), in.args[1].Imm, fractionBits(in.args[0].Type)
	sign := uint64(1) << (widthOf(bits) - 1)
	normal := uint64(1) << fraction
	infinity := sign - normal
	quiet := infinity + normal/2
	magnitude, result := in.Mask(bits, sign-1), ir.Null(in.call.Type)
	for _, class := range [...]struct{ negative, positive, first, last uint64 }{
		{1 << 0, 1 << 0, infinity + 1, quiet - 1}, {1 << 1, 1 << 1, quiet, sign - 1}, {1 << 2, 1 << 9, infinity, infinity},
		{1 << 3, 1 << 8, normal, infinity - 1}, {1 << 4, 1 << 7, 1, normal - 1}, {1 << 5, 1 << 6, 0, 0},
	} {
		negative, positive := classes&class.negative != 0, classes&class.positive != 0
		if negative || positive {
			first := ir.FromBits(bits.Type, class.first|pick(positive, 0, sign))
			above := in.Arithmetic(ir.OpSub, pick(negative && positive, magnitude, bits), first)
			result = in.Or(result, in.Compare(ir.IntULE, above, ir.FromBits(bits.Type, class.last-class.first)))
		}
	}
	return result
}

func (in *intrinsic) arithmeticFence() *ir.Value {
	x := in.args[0]
	if in.ArithmeticFence {
		return in.Builtin(ir.Core(spirvmodule.OpArithmeticFenceEXT), x.Type, x)
	}
	return in.opaque(in.builder, x)
}

// canonicalize multiplies by a 1 that no optimizer can remove, which quiets a NaN and flushes what the device flushes.
func (in *intrinsic) canonicalize() *ir.Value {
	t := in.call.Type
	return in.Binary(ir.OpFMul, in.args[0], in.Widen(in.opaque(in.builder, ir.Float(t.Scalar(), 1)), t))
}

func (in *intrinsic) roundingIn(operand *ir.Value) ir.Rounding {
	switch mode := operand.Metadata().AsString(); mode {
	case "round.tonearest":
		return ir.RoundToEven
	case "round.towardzero":
		return ir.RoundToZero
	case "round.upward":
		return ir.RoundUp
	case "round.downward":
		return ir.RoundDown
	case "round.tonearestaway":
		fault.Refuse("%q rounds ties away from zero, which SPIR-V cannot: use round.tonearest", in.call.Callee().Name)
	}
	return ir.RoundDefault
}

// convert emits a cast of the first operand to the result's type.
func (in *intrinsic) convert(op ir.Op, rounding ir.Rounding) *ir.Value {
	x, t := in.args[0], in.call.Type
	if rounding == ir.RoundDefault || op == ir.OpFPToSI || op == ir.OpFPToUI || op == ir.OpFPExt {
		return in.Cast(op, x, t)
	}
	convert := ir.Builtin{Op: spirvmodule.OpFConvert, Rounding: rounding}
	if op != ir.OpFPTrunc {
		if widthOf(x) > 64 && rounding == ir.RoundToEven {
			return in.Cast(op, x, t)
		}
		convert.Op = pick(op == ir.OpSIToFP, spirvmodule.OpConvertSToF, spirvmodule.OpConvertUToF)
		x = in.ResizeLanes(x, max(widthOf(x), wordBits(widthOf(x))), op == ir.OpSIToFP)
	}
	return in.Builtin(convert, t, x)
}

var constrainedOperations = [...]struct {
	op    ir.Op
	shape *shape
}{
	{ir.OpFAdd, &twoFloats}, {ir.OpFSub, &twoFloats}, {ir.OpFMul, &twoFloats}, {ir.OpFDiv, &twoFloats}, {ir.OpFRem, &twoFloats},
	{ir.OpFPToSI, &floatToInteger}, {ir.OpFPToUI, &floatToInteger}, {ir.OpSIToFP, &integerToFloat}, {ir.OpUIToFP, &integerToFloat},
	{ir.OpFPTrunc, &floatToFloat}, {ir.OpFPExt, &floatToFloat}, {ir.OpFCmp, &floatTest},
}

// constrained expands the operation that follows the prefix. Kernels have no floating-point exceptions, and round to
// nearest but in conversions.
func (in *intrinsic) constrained() *ir.Value {
	first := slices.IndexFunc(in.args, func(arg *ir.Value) bool { return arg.Op == ir.OpMetadata })
	in.require(first > 0)
	note := in.args[first]
	rounding := in.roundingIn(note)
	in.name, in.args = strings.TrimPrefix(in.name, constrainedPrefix), in.args[:first]
	op := ir.OpInvalid
	for _, each := range &constrainedOperations {
		if each.op.String() == pick(in.name == "fcmps", "fcmp", in.name) {
			in.require(in.hasShape(*each.shape))
			op = each.op
		}
	}
	switch {
	case op.IsCast():
		return in.convert(op, rounding)
	case rounding > ir.RoundToEven:
		fault.Refuse("%q has %s, but SPIR-V kernels choose the rounding only of conversions: use round.tonearest",
			in.call.Callee().Name, note.Metadata().AsString())
	case op.IsBinary():
		return in.inherit(in.Binary(op, in.args[0], in.args[1]))
	case op == ir.OpFCmp:
		for p := ir.FloatFalse; p <= ir.FloatTrue; p++ {
			if p.String() == note.Metadata().AsString() {
				return in.Compare(p, in.args[0], in.args[1])
			}
		}
		in.reject()
	}
	return in.expand()
}
