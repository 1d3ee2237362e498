package ocl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// builtinSandbox is a function with a parameter of each type that the cases below need.
const builtinSandbox = `define void @f(i32 %%i, i32 %%j, i64 %%l, i8 %%c, float %%x, float %%y, <2 x float> %%v, <2 x i32> %%w, <4 x i8> %%p, <4 x i8> %%q,
  <4 x i32> %%w4, <4 x float> %%v4, ptr %%private, ptr addrspace(1) %%global, ptr addrspace(3) %%local, ptr addrspace(4) %%generic,
  SAMPLER %%s, IMAGE %%image, ARRAY %%array, DEPTH %%depth, VOLUME %%volume, target("spirv.Queue") %%queue) {
  %s
  ret void
}
define spir_kernel void @block(ptr addrspace(4) %%literal) {
  ret void
}
@literal = addrspace(1) constant { i32, i32, i64 } zeroinitializer, align 8
%s`

var shortTypes = strings.NewReplacer("SAMPLER", `target("spirv.Sampler")`,
	"IMAGE", `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`, "ARRAY", `target("spirv.Image", void, 1, 0, 1, 0, 0, 0, 0)`,
	"DEPTH", `target("spirv.Image", void, 1, 1, 0, 0, 0, 0, 0)`, "VOLUME", `target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0)`,
	"SAMPLED", `target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0)`)

// sourceOfCall puts a call, written as "float @name(float %x)", in the sandbox, and declares its callee.
func sourceOfCall(call string) string {
	head, list, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
	var params []string
	for arg := range strings.SplitSeq(list, ", ") {
		params = append(params, arg[:max(strings.LastIndexByte(arg, ' '), 0)])
	}
	declaration := "declare " + head + "(" + strings.Join(params, ", ") + ")"
	return shortTypes.Replace(fmt.Sprintf(builtinSandbox, "call "+call, declaration))
}

func wantShortText(t *testing.T, m *ir.Module, fragments string) {
	t.Helper()
	wantText(t, m, strings.Split(shortTypes.Replace(fragments), " | ")...)
}

func TestRaisingBuiltins(t *testing.T) {
	for _, each := range []struct{ call, want string }{
		{"i64 @_Z13get_global_idj(i32 2)", "variable GlobalInvocationId(i32 2)"},
		{"i64 @_Z14get_local_sizej(i32 3)", "NOT builtin"},
		{"i64 @_Z14get_local_sizej(i32 %i)", "icmp ult i32 %i, 3 | i32 %i, i32 0 | , i64 1"},
		{"i32 @_Z3maxjj(i32 %i, i32 %j)", "std u_max(i32 %i, i32 %j)"},
		{"<2 x float> @_Z4stepfDv2_f(float 1.0, <2 x float> %v)", "std step(<2 x float> <float 1.0"},
		{"i32 @_Z5isnanf(float %x)", "builtin i1 OpIsNan(float %x) | zext i1"},
		{"<2 x i32> @_Z10isnotequalDv2_fS_(<2 x float> %v, <2 x float> %v)", "fcmp une | sext <2 x i1>"},
		{"i1 @_Z5isinff(float %x)", "builtin i1 OpIsInf(float %x) | NOT zext"},
		{"i32 @_Z3anyc(i8 %c)", "icmp slt i8 %c, 0 | zext i1 | NOT builtin"},
		{"i32 @_Z3dotDv4_hDv4_c(<4 x i8> %p, <4 x i8> %q)", "OpSUDot(<4 x i8> %q, <4 x i8> %p)"},

		{"i64 @_Z17convert_ulong_rtpc(i8 %c)", "sext i8 %c to i64"},
		{"i8 @_Z21convert_uchar_sat_rtzi(i32 %i)", "builtin i8 OpSatConvertSToU(i32 %i)"},
		{"i8 @_Z17convert_uchar_satj(i32 %i)", "builtin i8 OpUConvert sat(i32 %i)"},
		{"i32 @_Z19convert_int_sat_rtnf(float %x)", "OpConvertFToS rtn sat(float %x)"},
		{"void @_Z16vstore_half2_rtpDv2_fmPU3AS1Dh(<2 x float> %v, i64 %l, ptr addrspace(1) %global)",
			"std vstore_halfn_r elem(half)(<2 x float> %v, i64 %l, ptr addrspace(1) %global, i32 2)"},

		{"void @_Z7barrierj(i32 7)", "OpControlBarrier(i32 2, i32 2, i32 2832)"},
		{"void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 3, i32 4)", "OpMemoryBarrier(i32 3, i32 516)"},
		{"i32 @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %global, i32 %i)", "OpAtomicUMin elem(i32)(ptr addrspace(1) %global, i32 1, i32 0, i32 %i)"},
		{"i32 @_Z14atomic_cmpxchgPU3AS3Viii(ptr addrspace(3) %local, i32 %i, i32 %j)", "%local, i32 2, i32 0, i32 0, i32 %j, i32 %i)"},
		{"i32 @_Z11atomic_loadPU3AS4VU7_Atomici(ptr addrspace(4) %generic)", "%generic, i32 1, i32 784)"},
		{"float @_Z16atomic_fetch_subPU3AS1VU7_Atomicff(ptr addrspace(1) %global, float %x)", "fneg float %x | OpAtomicFAddEXT elem(float)"},
		{"void @_Z11atomic_initPU3AS4VU7_Atomicff(ptr addrspace(4) %generic, float %x)", "store float %x | NOT builtin"},
		{"i1 @_Z28atomic_compare_exchange_weakPU3AS1VU7_AtomicfPff(ptr addrspace(1) %global, ptr %private, float %x)",
			"bitcast float %x to i32 | builtin i32 OpAtomicCompareExchange elem(i32) | br i1 | store float"},

		{"SAMPLER @__translate_sampler_initializer(i32 39)", "OpConstantSampler(i32 3, i32 1, i32 1)"},
		{"<4 x i32> @_Z12read_imageui14ocl_image2d_ro11ocl_samplerDv2_i(IMAGE %image, SAMPLER %s, <2 x i32> %w)",
			"OpSampledImage(IMAGE %image, SAMPLER %s) | %w, i32 8194, float 0.0"},
		{"float @_Z11read_imagef20ocl_image2d_depth_ro11ocl_samplerDv2_f(DEPTH %depth, SAMPLER %s, <2 x float> %v)",
			"builtin <4 x float> OpImageSampleExplicitLod | extractelement"},
		{"<4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_fS1_S1_(VOLUME %volume, SAMPLER %s, <4 x float> %v4, <4 x float> %v4, <4 x float> %v4)",
			"%v4, i32 4, <3 x float>"},
		{"<4 x i32> @_Z11read_imagef14ocl_image2d_roDv2_i(IMAGE %image, <2 x i32> %w)", "builtin <4 x i32> OpImageRead("},
		{"i64 @_Z20get_image_array_size20ocl_image2d_array_ro(ARRAY %array)", "builtin <3 x i32> OpImageQuerySizeLod(ARRAY %array, i32 0) | , i32 2\n"},
		{"i32 @_Z23get_image_channel_order14ocl_image2d_ro(IMAGE %image)", "OpImageQueryOrder | , 4272"},

		{"i32 @_Z28sub_group_scan_exclusive_minj(i32 %i)", "OpGroupUMin(i32 3, i32 2, i32 %i)"},
		{"float @_Z20work_group_broadcastfmm(float %x, i64 1, i64 2)", "OpGroupBroadcast(i32 2, float %x, <2 x i64> <i64 1, i64 2>)"},
		{"void @_Z10ndrange_1Dmmm(ptr %private, i64 1, i64 2, i64 3)", "OpBuildNDRange(i64 2, i64 3, i64 1)"},
	} {
		t.Run(each.call, func(t *testing.T) { wantShortText(t, canonicalModule(t, sourceOfCall(each.call)), each.want) })
	}
}

func TestLookalikesStayImports(t *testing.T) {
	for _, call := range []string{
		"float @sin(float %x)",
		"float @_Z4sinef(float %x)",
		"i32 @_Z3sini(i32 %i)",
		"float @_Z3sinff(float %x, float %y)",
		"i32 @_Z3maxij(i32 %i, i32 %j)",
		"float @_Z5fractfPi(float %x, ptr %private)",
		"float @_Z17convert_float_sati(i32 %i)",
		"<2 x i32> @_Z12convert_int4Dv2_f(<2 x float> %v)",
		"i32 @_Z3abs5Color(i32 %i)",
		"void @_Z11atomic_initP4Locki(ptr %private, i32 %i)",
		"i32 @_Z15get_image_depth14ocl_image2d_ro(IMAGE %image)",
	} {
		t.Run(call, func(t *testing.T) { wantShortText(t, canonicalModule(t, sourceOfCall(call)), "NOT builtin | declare") })
	}
}

func TestBuiltinOperandsThatDoNotFit(t *testing.T) {
	wantCanonicalError(t, sourceOfCall("i32 @_Z3sinf(float %x)"), `in function "f": the builtin sin(float) is declared as i32 (float)`)
	wantCanonicalError(t, sourceOfCall("float @_Z3sinf(i32 %i)"), "the builtin sin(float) is declared as float (i32)")
	wantCanonicalError(t, sourceOfCall("i32 @_Z30sub_group_clustered_reduce_addij(i32 %i, i32 %j)"),
		`in function "f": the last argument of sub_group_clustered_reduce_add(int, uint) must be a constant`)
	wantCanonicalError(t, sourceOfCall("SAMPLER @__translate_sampler_initializer(i32 14)"), "no valid addressing mode")
	wantCanonicalError(t, sourceOfCall("i32 @__get_kernel_work_group_size_impl(ptr addrspace(4) %generic, ptr addrspace(4) %generic)"),
		"not known at compile time")
}

func TestLoweringBuiltins(t *testing.T) {
	const add = "builtin i32 OpAtomicIAdd elem(i32)(ptr addrspace(1) %global, "
	const enqueue = `builtin i32 OpEnqueueKernel(target("spirv.Queue") %queue, i32 1, ptr %private, i32 0, ptr addrspace(4) null, `
	for _, each := range []struct {
		env        Env
		body, want string
	}{
		{CL12, "builtin i8 std u_abs(i8 %c)", "declare spir_func zeroext i8 @_Z3absh(i8 zeroext)"},
		{CL12, "builtin float std fmax_common(float %x, float %y)", "@_Z3maxff("},
		{CL12, "%b = fcmp olt <2 x float> %v, %v\nbuiltin i1 OpAll(<2 x i1> %b)", "sext <2 x i1> %b to <2 x i8> | @_Z3allDv2_c( | icmp ne i32"},
		{CL12, "builtin i8 OpSatConvertUToS rte(i32 %i)", "@_Z16convert_char_satj("},
		{CL12, "builtin <2 x i32> std vloadn elem(i32)(i32 %i, ptr addrspace(3) %local, i32 2)", "zext i32 %i to i64 | @_Z6vload2mPU3AS3Ki("},

		{CL12, add + "i32 1, i32 0, i32 %i)", "@_Z10atomic_addPU3AS1Vii("},
		{CL12, "builtin i64 OpAtomicUMax elem(i64)(ptr addrspace(3) %local, i32 2, i32 256, i64 %l)", "@_Z8atom_maxPU3AS3Vmm("},
		{CL12, add + "i32 1, i32 514, i32 %i)", "@_Z25atomic_fetch_add_explicitPU3AS1VU7_Atomicii12memory_order12memory_scope( | %i, i32 2, i32 2)"},
		{CL12, add + "i32 0, i32 0, i32 %i)", "%i, i32 0, i32 3)"},
		{CL20, add + "i32 2, i32 0, i32 %i)", "addrspacecast | _explicitPU3AS4VU7_Atomicii | %i, i32 0, i32 1)"},
		{CL20, "builtin i32 OpAtomicIDecrement elem(i32)(ptr addrspace(4) %generic, i32 1, i32 16)", "fetch_sub_explicit | i32 1, i32 5, i32 2)"},
		{CL20, "builtin i32 OpAtomicCompareExchange elem(i32)(ptr addrspace(4) %generic, i32 1, i32 8, i32 2, i32 %i, i32 %j)",
			"store i32 %j | PU3AS4ii12memory_orderS4_12memory_scope( | i32 %i, i32 4, i32 2, i32 2) | load i32"},
		{CL12, "builtin void OpControlBarrier(i32 2, i32 2, i32 272)", "@_Z7barrierj(i32 1)"},
		{CL12, "builtin void OpControlBarrier(i32 2, i32 1, i32 2576)", "@_Z18work_group_barrierj12memory_scope(i32 6, i32 2)"},
		{CL12, "builtin void OpMemoryBarrier(i32 2, i32 514)", "@_Z14read_mem_fencej(i32 2)"},
		{CL12, "builtin void OpMemoryBarrier(i32 1, i32 520)", "@_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 4, i32 2)"},

		{CL12, "builtin SAMPLER OpConstantSampler(i32 2, i32 0, i32 0)", "@__translate_sampler_initializer(i32 20)"},
		{CL12, "%t = builtin SAMPLED OpSampledImage(IMAGE %image, SAMPLER %s)\n" +
			"builtin <4 x i32> OpImageSampleExplicitLod(SAMPLED %t, <2 x float> %v, i32 8194, float %x)",
			"@_Z12read_imageui14ocl_image2d_ro11ocl_samplerDv2_ff( | %s, <2 x float> %v, float %x) | NOT __spirv"},
		{CL12, "builtin <3 x i32> OpImageQuerySizeLod(ARRAY %array, i32 %i)", "get_image_width | get_image_height | get_image_array_size | lshr | NOT _depth"},
		{CL12, "builtin i32 OpImageQueryFormat(IMAGE %image)", "get_image_channel_data_type | sub i32 | , 4304"},

		{CL20, enqueue + "ptr addrspace(4) null, ptr @block, ptr addrspace(1) @literal, i32 16, i32 8)", "@__enqueue_kernel_basic("},
		{CL20, enqueue + "ptr addrspace(4) %generic, ptr @block, ptr addrspace(1) @literal, i32 16, i32 8, i32 64, i32 32)",
			"@__enqueue_kernel_events_varargs( | store i64 64 | store i64 32 | , i32 2, ptr %"},

		{CL20, "builtin <2 x float> OpGroupFAdd(i32 2, i32 1, <2 x float> %v)",
			"extractelement <2 x float> %v, i32 1 | @_Z29work_group_scan_inclusive_addf( | insertelement | NOT __spirv"},
		{CL20, "builtin i32 OpGroupNonUniformShuffle(i32 2, i32 %i, i32 %j)", "__spirv_GroupNonUniformShuffle"},
	} {
		t.Run(each.body, func(t *testing.T) {
			m := checkedModule(t, shortTypes.Replace(fmt.Sprintf(builtinSandbox, each.body, "")))
			mustPass(t, m, Expand(t.Context(), m, ExpandOptions{Env: each.env}))
			wantShortText(t, m, each.want)
		})
	}
}

func TestDefinitionIsNeverTheBuiltin(t *testing.T) {
	m := checkedModule(t, "define float @_Z3sinf(float %x) {\n%r = builtin float std sin(float %x)\nret float %r\n}")
	mustPass(t, m, Expand(t.Context(), m, ExpandOptions{}))
	wantText(t, m, "NOT call spir_func float @_Z3sinf(", "NOT call float @_Z3sinf(", "__spirv_ocl_sin")

	m = checkedModule(t, "define internal float @_Z3sinf(float %x) {\n%r = builtin float std sin(float %x)\nret float %r\n}")
	mustPass(t, m, Expand(t.Context(), m, ExpandOptions{}))
	wantText(t, m, "define internal float @_Z3sinf.local(", "declare spir_func float @_Z3sinf(")
}

func BenchmarkRecognize(b *testing.B) {
	m := ir.NewModule()
	f := m.AddFunction("_Z20work_group_broadcastfm", m.Types.Func(m.Types.Float, []*ir.Type{m.Types.Float, m.Types.I64}, false))
	for b.Loop() {
		if recognize(f) == nil {
			b.Fatal("not recognized")
		}
	}
}
