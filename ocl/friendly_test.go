package ocl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
)

// callerOf returns a module in which @f passes its parameters, %a, %b and so on, to a declared function.
func callerOf(result, name string, params ...string) string {
	var args []string
	for i, param := range params {
		if strings.Contains(param, " = ") { // a constant
			args = append(args, strings.Replace(param, " = ", " ", 1))
			params[i], _, _ = strings.Cut(param, " = ")
		} else {
			args = append(args, fmt.Sprintf("%s %%%c", param, 'a'+i))
		}
	}
	own := make([]string, len(params))
	for i, param := range params {
		own[i] = fmt.Sprintf("%s %%%c", param, 'a'+i)
	}
	body := fmt.Sprintf("%%r = call %s @%s(%s)\nret %[1]s %%r", result, name, strings.Join(args, ", "))
	if result == "void" {
		body = fmt.Sprintf("call void @%s(%s)\nret void", name, strings.Join(args, ", "))
	}
	return fmt.Sprintf("declare %s @%s(%s)\ndefine %[1]s @f(%[4]s) {\n%s\n}", result, name, strings.Join(params, ", "), strings.Join(own, ", "), body)
}

// The names are those that the Khronos translator writes.
func TestFriendlyNamesRoundTrip(t *testing.T) {
	const event, global = `target("spirv.Event")`, "ptr addrspace(1)"
	for _, c := range []struct {
		result, name string
		params       []string
		canonical    string
	}{
		{"<4 x i32>", "_Z34__spirv_ConvertFToU_Ruint4_sat_rteDv4_f", []string{"<4 x float>"}, "OpConvertFToU rte sat("},
		{"<4 x i8>", "_Z13__spirv_IsNanDv4_f", []string{"<4 x float>"}, "builtin <4 x i1> OpIsNan"},
		{"i1", "_Z11__spirv_AnyDv4_c", []string{"<4 x i8>"}, "OpAny(<4 x i1>"},
		{"<4 x i32>", "_Z17__spirv_ocl_u_maxDv4_jS_", []string{"<4 x i32>", "<4 x i32>"}, "std u_max("},
		{"float", "_Z17__spirv_ocl_frexpfPU3AS1i", []string{"float", global}, "std frexp elem(i32)"},
		{"<2 x float>", "_Z31__spirv_ocl_vload_halfn_Rfloat2lPU3AS1Dhi", []string{"i64", global, "i32 = 2"}, "std vload_halfn elem(half)"},
		{"i64", "_Z18__spirv_AtomicIAddPU3AS1liil", []string{global, "i32", "i32", "i64"}, "OpAtomicIAdd elem(i64)"},
		{"i32", "_Z17__spirv_GroupUMaxiij", []string{"i32", "i32 = 0", "i32"}, "OpGroupUMax(i32 %a, i32 0, i32 %c)"},
		{event, "_Z22__spirv_GroupAsyncCopyiPU3AS3Dv2_fPU3AS1S_llP13__spirv_Event", []string{"i32", "ptr addrspace(3)", global, "i64", "i64", event},
			"OpGroupAsyncCopy elem(<2 x float>)"},
		{"void", "_Z23__spirv_GroupWaitEventsiiPU3AS4P13__spirv_Event", []string{"i32", "i32", "ptr addrspace(4)"}, "OpGroupWaitEvents("},
		{"<4 x i32>", "_Z24__spirv_ImageRead_Ruint4PU3AS133__spirv_Image__void_1_0_0_0_0_0_0Dv2_ii", []string{readImage2D, "<2 x i32>", "i32 = 8192"}, "i32 8192)"},
		{"<4 x half>", "_Z36__builtin_spirv_ConvertE5M2ToFP16EXTDv4_c", []string{"<4 x i8>"}, "builtin <4 x half> OpFConvert"},
		{"i8", "_Z43__builtin_spirv_ClampConvertBF16ToE4M3INTELDF16b", []string{"bfloat"}, "builtin i8 OpFConvert"},
		{"i32", "_Z21__spirv_EnqueueMarkerP13__spirv_QueuejPU3AS4P19__spirv_DeviceEventS4_", []string{"ptr", "i32", "ptr addrspace(4)", "ptr addrspace(4)"},
			`(target("spirv.Queue") %a, i32 %b, ptr addrspace(4) %c, ptr addrspace(4) %d)`},
		{"i64", "_Z33__spirv_BuiltInGlobalInvocationIdi", []string{"i32 = 1"}, "variable GlobalInvocationId(i32 1)"},
		{"i32", "_Z22__spirv_BuiltInWorkDimv", nil, "variable WorkDim()"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := canonicalModule(t, callerOf(c.result, c.name, c.params...))
			wantText(t, m, c.canonical, "NOT __spirv_")
			mustPass(t, m, Expand(t.Context(), m, ExpandOptions{Env: SPVIR}))
			wantText(t, m, "declare spir_func "+c.result+" @"+c.name+"(")
		})
	}
}

func TestFriendlyCalls(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{callerOf("i1", "__spirv_FUnordLessThan", "float", "float"), "fcmp ult float %a, %b"},
		{callerOf("i8", "_Z22__spirv_SConvert_Rchari", "i32"), "trunc i32 %a to i8"},
		{callerOf("i64", "__spirv_ShiftRightArithmetic", "i64", "i32"), "ashr i64 %a"},
		{callerOf("i32", "__spirv_Load", "ptr", "i32 = 3", "i32 = 16"), "load volatile i32, ptr %a, align 16"},
		{callerOf("i32", "__spirv_IsInf", "float"), "zext i1"},
		{callerOf("i1", "_Z20__spirv_SpecConstantia", "i32 = 7", "i8 = 1"), "OpSpecConstant(i32 7, i1 true)"},
		{callerOf("<4 x i32>", "__spirv_ImageRead_Rint4", readImage2D, "<2 x i32>"), "<2 x i32> %b, i32 4096)"},
		{callerOf("<3 x i16>", "__spirv_ocl_vloadn_Rshort3", "i64", "ptr"), "elem(i16)(i64 %a, ptr %b, i32 3)"},
		{callerOf("void", "__spirv_GroupNonUniformShuffle", "ptr sret({ half })", "i32", "ptr byval({ half })", "i32"), "builtin half OpGroupNonUniformShuffle"},
		{callerOf("i64", "__spirv_BuiltInGlobalSize", "i32"), "icmp ult i32 %a, 3"},
		{callerOf("i32", "__spirv_NoSuchThing"), "call i32 @__spirv_NoSuchThing()"},
		{"define i32 @__spirv_Not(i32 %a) {\n%r = call i32 @__spirv_Not(i32 %a)\nret i32 %r\n}", "call i32 @__spirv_Not"},
		{callerOf("i32", "__spirv_Not", "i32") + "\n@address = global ptr @__spirv_Not", "define internal i32 @address.__spirv_Not"},
	} {
		t.Run(c.want, func(t *testing.T) { wantText(t, canonicalModule(t, c.source), c.want) })
	}
}

func TestFriendlyCallsThatDoNotFit(t *testing.T) {
	wantCanonicalError(t, callerOf("void", "__spirv_ControlBarrier", "i32"), `in function "f": OpControlBarrier has too few operands`)
	wantCanonicalError(t, callerOf("float", "__spirv_ocl_sin", "float", "float"), "too many operands")
	wantCanonicalError(t, callerOf("i32", "__spirv_GroupIAdd", "i32", "i32", "i32"), "operand 2 of OpGroupIAdd must be a constant")
	wantCanonicalError(t, callerOf("i32", "__spirv_IAdd", "i32", "float"), "an invalid OpIAdd")
	wantCanonicalError(t, callerOf("void", "__spirv_AtomicLoad", "ptr", "i32", "i32"), "does not give void")
	wantCanonicalError(t, callerOf("ptr", "__spirv_GroupAsyncCopy", "i32", "ptr addrspace(3)", "ptr addrspace(1)", "i64", "i64", "ptr"), "mangle it with the pointee")
}

func TestVariablesAsGlobals(t *testing.T) {
	reading := func(body string) string {
		return "@__spirv_BuiltInWorkgroupId = external addrspace(1) constant <3 x i64>\ndefine i64 @f(i64 %i) {\n" +
			strings.ReplaceAll(body, "@id", "@__spirv_BuiltInWorkgroupId") + "\nret i64 %r\n}"
	}
	for _, body := range []string{
		"%all = load <3 x i64>, ptr addrspace(4) addrspacecast (ptr addrspace(1) @id to ptr addrspace(4))\n%r = extractelement <3 x i64> %all, i32 2",
		"%r = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @id, i64 16)",
		"%p = addrspacecast ptr addrspace(1) @id to ptr addrspace(4)\n%z = getelementptr <3 x i64>, ptr addrspace(4) %p, i64 0, i64 2\n%r = load i64, ptr addrspace(4) %z",
	} {
		m := canonicalModule(t, reading(body))
		wantText(t, m, "WorkgroupId(i32 2)", "NOT WorkgroupId(i32 0)", "NOT __spirv_")
		mustPass(t, m, Expand(t.Context(), m, ExpandOptions{Env: SPVIR, BuiltinGlobals: true}))
		wantText(t, m, "@__spirv_BuiltInWorkgroupId = external addrspace(7) constant <3 x i64>", ", i32 2")
	}
	wantText(t, canonicalModule(t, reading("%p = getelementptr i64, ptr addrspace(1) @id, i64 %i\n%r = load i64, ptr addrspace(1) %p")),
		"alloca <3 x i64>", "WorkgroupId(i32 0)", "WorkgroupId(i32 2)", "NOT __spirv_")
	wantCanonicalError(t, reading("%r = ptrtoint ptr addrspace(1) @id to i64"), "used for more than loading")
}

func TestOperationsThatOpenCLLacksBecomeArithmetic(t *testing.T) {
	m := checkedModule(t, `
define { i32, i32 } @f(i32 %a) {
  %b = builtin i32 OpSpecConstant(i32 1, i32 42)
  %carry = builtin { i32, i32 } OpIAddCarry(i32 %a, i32 %b)
  %wide = builtin { i32, i32 } OpUMulExtended(i32 %a, i32 %b)
  ret { i32, i32 } %wide
}`)
	mustPass(t, m, Expand(t.Context(), m, ExpandOptions{}))
	wantText(t, m, "add i32 %a, 42", "icmp ult", "mul i32 %a, 42", "@_Z6mul_hijj(i32 %a, i32 42)", "NOT __spirv_")
}

func TestResolveImports(t *testing.T) {
	m := checkedModule(t, callerOf("float", "_Z3sinf", "float"))
	mustPass(t, m, ResolveImports(irtest.Verifying(t), m.Stream()))
	wantText(t, m, "builtin float std sin(float %a)", "NOT declare")
}

func TestUnsupportedExtensionsAreNamed(t *testing.T) {
	wantCanonicalError(t, callerOf("i8", "__builtin_spirv_ConvertFP16ToInt4INTEL", "<4 x half>"), "no conversion of SPV_INTEL_int4")
	wantCanonicalError(t, callerOf("i8", "__builtin_spirv_ConvertFP16ToE4M3EXT", "float"), "no conversion of SPV_EXT_float8")
	wantCanonicalError(t, "@end = addrspace(1) global i32 0, !io_pipe_id !0\n!0 = !{i32 1}", "SPV_INTEL_io_pipes")
}
