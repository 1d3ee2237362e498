package builtins

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

var (
	unary   = sig{gen, gen}
	binary  = sig{gen, gen, gen}
	ternary = sig{gen, gen, gen, gen}
)

var mathRows = [...]row{
	{"acos", floats, unary, std{spv.OpenCLStdAcos}, nil},
	{"acosh", floats, unary, std{spv.OpenCLStdAcosh}, nil},
	{"acospi", floats, unary, std{spv.OpenCLStdAcospi}, nil},
	{"asin", floats, unary, std{spv.OpenCLStdAsin}, nil},
	{"asinh", floats, unary, std{spv.OpenCLStdAsinh}, nil},
	{"asinpi", floats, unary, std{spv.OpenCLStdAsinpi}, nil},
	{"atan", floats, unary, std{spv.OpenCLStdAtan}, nil},
	{"atanh", floats, unary, std{spv.OpenCLStdAtanh}, nil},
	{"atanpi", floats, unary, std{spv.OpenCLStdAtanpi}, nil},
	{"cbrt", floats, unary, std{spv.OpenCLStdCbrt}, nil},
	{"ceil", floats, unary, std{spv.OpenCLStdCeil}, nil},
	{"cos", floats, unary, std{spv.OpenCLStdCos}, nil},
	{"cosh", floats, unary, std{spv.OpenCLStdCosh}, nil},
	{"cospi", floats, unary, std{spv.OpenCLStdCospi}, nil},
	{"erf", floats, unary, std{spv.OpenCLStdErf}, nil},
	{"erfc", floats, unary, std{spv.OpenCLStdErfc}, nil},
	{"exp", floats, unary, std{spv.OpenCLStdExp}, nil},
	{"exp2", floats, unary, std{spv.OpenCLStdExp2}, nil},
	{"exp10", floats, unary, std{spv.OpenCLStdExp10}, nil},
	{"expm1", floats, unary, std{spv.OpenCLStdExpm1}, nil},
	{"fabs", floats, unary, std{spv.OpenCLStdFabs}, nil},
	{"floor", floats, unary, std{spv.OpenCLStdFloor}, nil},
	{"lgamma", floats, unary, std{spv.OpenCLStdLgamma}, nil},
	{"log", floats, unary, std{spv.OpenCLStdLog}, nil},
	{"log2", floats, unary, std{spv.OpenCLStdLog2}, nil},
	{"log10", floats, unary, std{spv.OpenCLStdLog10}, nil},
	{"log1p", floats, unary, std{spv.OpenCLStdLog1p}, nil},
	{"logb", floats, unary, std{spv.OpenCLStdLogb}, nil},
	{"rint", floats, unary, std{spv.OpenCLStdRint}, nil},
	{"round", floats, unary, std{spv.OpenCLStdRound}, nil},
	{"rsqrt", floats, unary, std{spv.OpenCLStdRsqrt}, nil},
	{"sin", floats, unary, std{spv.OpenCLStdSin}, nil},
	{"sinh", floats, unary, std{spv.OpenCLStdSinh}, nil},
	{"sinpi", floats, unary, std{spv.OpenCLStdSinpi}, nil},
	{"sqrt", floats, unary, std{spv.OpenCLStdSqrt}, nil},
	{"tan", floats, unary, std{spv.OpenCLStdTan}, nil},
	{"tanh", floats, unary, std{spv.OpenCLStdTanh}, nil},
	{"tanpi", floats, unary, std{spv.OpenCLStdTanpi}, nil},
	{"tgamma", floats, unary, std{spv.OpenCLStdTgamma}, nil},
	{"trunc", floats, unary, std{spv.OpenCLStdTrunc}, nil},

	{"atan2", floats, binary, std{spv.OpenCLStdAtan2}, nil},
	{"atan2pi", floats, binary, std{spv.OpenCLStdAtan2pi}, nil},
	{"copysign", floats, binary, std{spv.OpenCLStdCopysign}, nil},
	{"fdim", floats, binary, std{spv.OpenCLStdFdim}, nil},
	{"fmod", floats, binary, std{spv.OpenCLStdFmod}, nil},
	{"hypot", floats, binary, std{spv.OpenCLStdHypot}, nil},
	{"maxmag", floats, binary, std{spv.OpenCLStdMaxmag}, nil},
	{"minmag", floats, binary, std{spv.OpenCLStdMinmag}, nil},
	{"nextafter", floats, binary, std{spv.OpenCLStdNextafter}, nil},
	{"pow", floats, binary, std{spv.OpenCLStdPow}, nil},
	{"powr", floats, binary, std{spv.OpenCLStdPowr}, nil},
	{"remainder", floats, binary, std{spv.OpenCLStdRemainder}, nil},
	{"fmax", floats, sig{gen, gen, gen | widened}, std{spv.OpenCLStdFmax}, nil},
	{"fmin", floats, sig{gen, gen, gen | widened}, std{spv.OpenCLStdFmin}, nil},
	{"fma", floats, ternary, std{spv.OpenCLStdFma}, nil},
	{"fma", floats, ternary, core{spv.OpFmaKHR}, nil},
	{"mad", floats, ternary, std{spv.OpenCLStdMad}, nil},
	{"ldexp", floats, sig{gen, gen, intN | widened}, std{spv.OpenCLStdLdexp}, nil},
	{"pown", floats, sig{gen, gen, intN | widened}, std{spv.OpenCLStdPown}, nil},
	{"rootn", floats, sig{gen, gen, intN | widened}, std{spv.OpenCLStdRootn}, nil},
	{"ilogb", floats, sig{intN, gen}, std{spv.OpenCLStdIlogb}, nil},
	{"nan", floats, sig{gen, ugen}, std{spv.OpenCLStdNan}, nil},
	{"fract", floats, sig{gen, gen, gen | pointer}, std{spv.OpenCLStdFract}, nil},
	{"modf", floats, sig{gen, gen, gen | pointer}, std{spv.OpenCLStdModf}, nil},
	{"sincos", floats, sig{gen, gen, gen | pointer}, std{spv.OpenCLStdSincos}, nil},
	{"frexp", floats, sig{gen, gen, intN | pointer}, std{spv.OpenCLStdFrexp}, nil},
	{"lgamma_r", floats, sig{gen, gen, intN | pointer}, std{spv.OpenCLStdLgammaR}, nil},
	{"remquo", floats, sig{gen, gen, gen, intN | pointer}, std{spv.OpenCLStdRemquo}, nil},

	{"half_cos", floats32, unary, std{spv.OpenCLStdHalfCos}, nil},
	{"half_exp", floats32, unary, std{spv.OpenCLStdHalfExp}, nil},
	{"half_exp2", floats32, unary, std{spv.OpenCLStdHalfExp2}, nil},
	{"half_exp10", floats32, unary, std{spv.OpenCLStdHalfExp10}, nil},
	{"half_log", floats32, unary, std{spv.OpenCLStdHalfLog}, nil},
	{"half_log2", floats32, unary, std{spv.OpenCLStdHalfLog2}, nil},
	{"half_log10", floats32, unary, std{spv.OpenCLStdHalfLog10}, nil},
	{"half_recip", floats32, unary, std{spv.OpenCLStdHalfRecip}, nil},
	{"half_rsqrt", floats32, unary, std{spv.OpenCLStdHalfRsqrt}, nil},
	{"half_sin", floats32, unary, std{spv.OpenCLStdHalfSin}, nil},
	{"half_sqrt", floats32, unary, std{spv.OpenCLStdHalfSqrt}, nil},
	{"half_tan", floats32, unary, std{spv.OpenCLStdHalfTan}, nil},
	{"half_divide", floats32, binary, std{spv.OpenCLStdHalfDivide}, nil},
	{"half_powr", floats32, binary, std{spv.OpenCLStdHalfPowr}, nil},

	{"native_cos", floats, unary, std{spv.OpenCLStdNativeCos}, nil},
	{"native_exp", floats, unary, std{spv.OpenCLStdNativeExp}, nil},
	{"native_exp2", floats, unary, std{spv.OpenCLStdNativeExp2}, nil},
	{"native_exp10", floats, unary, std{spv.OpenCLStdNativeExp10}, nil},
	{"native_log", floats, unary, std{spv.OpenCLStdNativeLog}, nil},
	{"native_log2", floats, unary, std{spv.OpenCLStdNativeLog2}, nil},
	{"native_log10", floats, unary, std{spv.OpenCLStdNativeLog10}, nil},
	{"native_recip", floats, unary, std{spv.OpenCLStdNativeRecip}, nil},
	{"native_rsqrt", floats, unary, std{spv.OpenCLStdNativeRsqrt}, nil},
	{"native_sin", floats, unary, std{spv.OpenCLStdNativeSin}, nil},
	{"native_sqrt", floats, unary, std{spv.OpenCLStdNativeSqrt}, nil},
	{"native_tan", floats, unary, std{spv.OpenCLStdNativeTan}, nil},
	{"native_divide", floats, binary, std{spv.OpenCLStdNativeDivide}, nil},
	{"native_powr", floats, binary, std{spv.OpenCLStdNativePowr}, nil},
}

const (
	char4   = s8 | x4 | exactSign
	uchar4  = u8 | x4 | exactSign
	short2  = s16 | x2 | exactSign
	ushort2 = u16 | x2 | exactSign
	packed  = literal | operand(spv.PackedVectorFormatPackedVectorFormat4x8Bit)
)

var integerRows = [...]row{
	{"abs", ints, sig{ugen, gen}, std{spv.OpenCLStdSAbs, spv.OpenCLStdUAbs}, nil},
	{"abs_diff", ints, sig{ugen, gen, gen}, std{spv.OpenCLStdSAbsDiff, spv.OpenCLStdUAbsDiff}, nil},
	{"add_sat", ints, binary, std{spv.OpenCLStdSAddSat, spv.OpenCLStdUAddSat}, nil},
	{"sub_sat", ints, binary, std{spv.OpenCLStdSSubSat, spv.OpenCLStdUSubSat}, nil},
	{"hadd", ints, binary, std{spv.OpenCLStdSHadd, spv.OpenCLStdUHadd}, nil},
	{"rhadd", ints, binary, std{spv.OpenCLStdSRhadd, spv.OpenCLStdURhadd}, nil},
	{"mul_hi", ints, binary, std{spv.OpenCLStdSMulHi, spv.OpenCLStdUMulHi}, nil},
	{"mad_hi", ints, ternary, std{spv.OpenCLStdSMadHi, spv.OpenCLStdUMadHi}, nil},
	{"mad_sat", ints, ternary, std{spv.OpenCLStdSMadSat, spv.OpenCLStdUMadSat}, nil},
	{"mul24", ints32, binary, std{spv.OpenCLStdSMul24, spv.OpenCLStdUMul24}, nil},
	{"mad24", ints32, ternary, std{spv.OpenCLStdSMad24, spv.OpenCLStdUMad24}, nil},
	{"clz", ints, unary, std{spv.OpenCLStdClz}, nil},
	{"ctz", ints, unary, std{spv.OpenCLStdCtz}, nil},
	{"rotate", ints, binary, std{spv.OpenCLStdRotate}, nil},
	{"popcount", ints, unary, core{spv.OpBitCount}, nil},
	{"popcount", ints, unary, std{spv.OpenCLStdPopcount}, nil},
	// The result has the same bits whatever the sign.
	{"upsample", unsignedInts, sig{wideElem | xN, gen, ugen}, std{spv.OpenCLStdUUpsample}, nil},
	{"upsample", signedInts, sig{wideElem | xN, gen, ugen}, std{spv.OpenCLStdUUpsample}, nil},
	{"upsample", signedInts, sig{wideElem | xN, gen, ugen}, std{spv.OpenCLStdSUpsample}, nil},

	{"bit_reverse", ints, unary, core{spv.OpBitReverse}, nil},
	{"bitfield_insert", ints, sig{gen, gen, gen, index, index}, core{spv.OpBitFieldInsert}, nil},
	{"bitfield_extract_signed", ints, sig{sgen, gen, index, index}, core{spv.OpBitFieldSExtract}, nil},
	{"bitfield_extract_unsigned", ints, sig{ugen, gen, index, index}, core{spv.OpBitFieldUExtract}, nil},

	{"dot", fixed, sig{u32, uchar4, uchar4}, core{spv.OpUDot}, nil},
	{"dot", fixed, sig{s32, char4, char4}, core{spv.OpSDot}, nil},
	{"dot", fixed, sig{s32, char4, uchar4}, core{spv.OpSUDot}, nil},
	{"dot", fixed, sig{s32, uchar4, char4}, core{spv.OpSUDot}, operands{arg1, arg0}},
	{"dot_acc_sat", fixed, sig{u32, uchar4, uchar4, u32}, core{spv.OpUDotAccSat}, nil},
	{"dot_acc_sat", fixed, sig{s32, char4, char4, s32}, core{spv.OpSDotAccSat}, nil},
	{"dot_acc_sat", fixed, sig{s32, char4, uchar4, s32}, core{spv.OpSUDotAccSat}, nil},
	{"dot_acc_sat", fixed, sig{s32, uchar4, char4, s32}, core{spv.OpSUDotAccSat}, operands{arg1, arg0, arg2}},
	{"dot", fixed, sig{u32, ushort2, ushort2}, core{spv.OpUDot}, nil},
	{"dot", fixed, sig{s32, short2, short2}, core{spv.OpSDot}, nil},
	{"dot", fixed, sig{s32, short2, ushort2}, core{spv.OpSUDot}, nil},
	{"dot", fixed, sig{s32, ushort2, short2}, core{spv.OpSUDot}, operands{arg1, arg0}},
	{"dot_acc_sat", fixed, sig{u32, ushort2, ushort2, u32}, core{spv.OpUDotAccSat}, nil},
	{"dot_acc_sat", fixed, sig{s32, short2, short2, s32}, core{spv.OpSDotAccSat}, nil},
	{"dot_acc_sat", fixed, sig{s32, short2, ushort2, s32}, core{spv.OpSUDotAccSat}, nil},
	{"dot_acc_sat", fixed, sig{s32, ushort2, short2, s32}, core{spv.OpSUDotAccSat}, operands{arg1, arg0, arg2}},
	{"dot_4x8packed_uu_uint", fixed, sig{u32, u32, u32}, core{spv.OpUDot}, operands{arg0, arg1, packed}},
	{"dot_4x8packed_ss_int", fixed, sig{s32, u32, u32}, core{spv.OpSDot}, operands{arg0, arg1, packed}},
	{"dot_4x8packed_su_int", fixed, sig{s32, u32, u32}, core{spv.OpSUDot}, operands{arg0, arg1, packed}},
	{"dot_4x8packed_us_int", fixed, sig{s32, u32, u32}, core{spv.OpSUDot}, operands{arg1, arg0, packed}},
	{"dot_acc_sat_4x8packed_uu_uint", fixed, sig{u32, u32, u32, u32}, core{spv.OpUDotAccSat}, operands{arg0, arg1, arg2, packed}},
	{"dot_acc_sat_4x8packed_ss_int", fixed, sig{s32, u32, u32, s32}, core{spv.OpSDotAccSat}, operands{arg0, arg1, arg2, packed}},
	{"dot_acc_sat_4x8packed_su_int", fixed, sig{s32, u32, u32, s32}, core{spv.OpSUDotAccSat}, operands{arg0, arg1, arg2, packed}},
	{"dot_acc_sat_4x8packed_us_int", fixed, sig{s32, u32, u32, s32}, core{spv.OpSUDotAccSat}, operands{arg1, arg0, arg2, packed}},
}

var commonRows = [...]row{
	{"max", numbers, sig{gen, gen, gen | widened}, std{spv.OpenCLStdSMax, spv.OpenCLStdUMax, spv.OpenCLStdFmax}, nil},
	{"max", floats, binary, std{spv.OpenCLStdFmaxCommon}, nil},
	{"min", numbers, sig{gen, gen, gen | widened}, std{spv.OpenCLStdSMin, spv.OpenCLStdUMin, spv.OpenCLStdFmin}, nil},
	{"min", floats, binary, std{spv.OpenCLStdFminCommon}, nil},
	{"clamp", numbers, sig{gen, gen, gen | widened, gen | widened}, std{spv.OpenCLStdSClamp, spv.OpenCLStdUClamp, spv.OpenCLStdFclamp}, nil},
	{"degrees", floats, unary, std{spv.OpenCLStdDegrees}, nil},
	{"radians", floats, unary, std{spv.OpenCLStdRadians}, nil},
	{"sign", floats, unary, std{spv.OpenCLStdSign}, nil},
	{"mix", floats, sig{gen, gen, gen, gen | widened}, std{spv.OpenCLStdMix}, nil},
	{"step", floats, sig{gen, gen | widened, gen}, std{spv.OpenCLStdStep}, nil},
	{"smoothstep", floats, sig{gen, gen | widened, gen | widened, gen}, std{spv.OpenCLStdSmoothstep}, nil},

	{"dot", floats | noScalar | upToFour, sig{elem, gen, gen}, core{spv.OpDot}, nil},
	{"dot", floats, sig{elem, elem, elem}, nil, product{}},
	{"cross", floats, sig{elem | x3, elem | x3, elem | x3}, std{spv.OpenCLStdCross}, nil},
	{"cross", floats, sig{elem | x4, elem | x4, elem | x4}, std{spv.OpenCLStdCross}, nil},
	{"length", floats | upToFour, sig{elem, gen}, std{spv.OpenCLStdLength}, nil},
	{"distance", floats | upToFour, sig{elem, gen, gen}, std{spv.OpenCLStdDistance}, nil},
	{"normalize", floats | upToFour, unary, std{spv.OpenCLStdNormalize}, nil},
	{"fast_length", floats32 | upToFour, sig{elem, gen}, std{spv.OpenCLStdFastLength}, nil},
	{"fast_distance", floats32 | upToFour, sig{elem, gen, gen}, std{spv.OpenCLStdFastDistance}, nil},
	{"fast_normalize", floats32 | upToFour, unary, std{spv.OpenCLStdFastNormalize}, nil},
}

var (
	classifies = sig{relation | xN | truth, gen}
	compares   = sig{relation | xN | truth, gen, gen}
)

var relationRows = [...]row{
	{"isequal", floats, compares, nil, comparison{predicate: ir.FloatOEQ}},
	{"isnotequal", floats, compares, nil, comparison{predicate: ir.FloatUNE}},
	{"isgreater", floats, compares, nil, comparison{predicate: ir.FloatOGT}},
	{"isgreaterequal", floats, compares, nil, comparison{predicate: ir.FloatOGE}},
	{"isless", floats, compares, nil, comparison{predicate: ir.FloatOLT}},
	{"islessequal", floats, compares, nil, comparison{predicate: ir.FloatOLE}},
	{"islessgreater", floats, compares, nil, comparison{predicate: ir.FloatONE}},
	{"isordered", floats, compares, nil, comparison{predicate: ir.FloatORD}},
	{"isunordered", floats, compares, nil, comparison{predicate: ir.FloatUNO}},
	{"isfinite", floats, classifies, core{spv.OpIsFinite}, nil},
	{"isinf", floats, classifies, core{spv.OpIsInf}, nil},
	{"isnan", floats, classifies, core{spv.OpIsNan}, nil},
	{"isnormal", floats, classifies, core{spv.OpIsNormal}, nil},
	{"signbit", floats, classifies, core{spv.OpSignBitSet}, nil},
	{"any", signedInts | noScalar, sig{test, gen | signBit}, core{spv.OpAny}, nil},
	{"any", signedInts, sig{test, elem | signBit}, nil, identity{}},
	{"all", signedInts | noScalar, sig{test, gen | signBit}, core{spv.OpAll}, nil},
	{"all", signedInts, sig{test, elem | signBit}, nil, identity{}},
	{"bitselect", numbers, ternary, std{spv.OpenCLStdBitselect}, nil},
	{"select", numbers, sig{gen, gen, gen, sgen}, std{spv.OpenCLStdSelect}, nil},
	{"shuffle", numbers | noScalar | noThree, sig{gen, elem | xM, ugen}, std{spv.OpenCLStdShuffle}, nil},
	{"shuffle2", numbers | noScalar | noThree, sig{gen, elem | xM, elem | xM, ugen}, std{spv.OpenCLStdShuffle2}, nil},
}

var conversionRows = [...]row{
	{"convert_{type}{n?}{_sat?}{_rounding?}", numbers, sig{target | xN, gen}, anyOf{spv.OpSConvert, spv.OpUConvert,
		spv.OpSatConvertSToU, spv.OpSatConvertUToS, spv.OpConvertFToS, spv.OpConvertFToU, spv.OpConvertSToF, spv.OpConvertUToF,
		spv.OpFConvert}, conversion{}},
	{"intel_convert_bfloat16{n?}_as_ushort{n?}", fixed, sig{u16 | xN, float | xN}, core{spv.OpConvertFToBF16INTEL}, nil},
	{"intel_convert_as_bfloat16{n?}_float{n?}", fixed, sig{float | xN, u16 | xN}, core{spv.OpConvertBF16ToFINTEL}, nil},
}
