package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// These are the forms in which DPC++ and Triton ask for Intel's extensions.

func allowing(names string) translator.SPIRVOptions {
	options := translator.SPIRVOptions{UnknownIntrinsics: []string{"llvm.genx."}}
	for name := range strings.FieldsSeq(names) {
		if !strings.HasPrefix(name, "SPV_") {
			name = "SPV_INTEL_" + name
		}
		options.Extensions = append(options.Extensions, name)
	}
	return options
}

func runFeatures(t *testing.T, features []feature) {
	for _, f := range features {
		f.source = strings.ReplaceAll(f.source, "gptr", "ptr addrspace(1)")
		t.Run(f.name, f.run)
	}
}

func TestAccuracy(t *testing.T) {
	const source = `
		declare float @llvm.fpbuiltin.fdiv.f32(float, float)
		declare float @llvm.fpbuiltin.ldexp.f32.i32(float, i32)
		declare void @llvm.fpbuiltin.sincos.f32(float, gptr, gptr)
		define spir_kernel void @k(gptr %sine, gptr %cosine, float %x) {
		  %q = call nsz float @llvm.fpbuiltin.fdiv.f32(float 1.0, float %x) "fpbuiltin-max-error"="2.5"
		  %s = call float @llvm.fpbuiltin.ldexp.f32.i32(float %q, i32 3)
		  call void @llvm.fpbuiltin.sincos.f32(float %s, gptr %sine, gptr %cosine) "fpbuiltin-max-error"="4.0f"
		  ret void }`
	runFeatures(t, []feature{
		{name: "plain", source: source, spirv: []string{"OpFDiv", "ldexp", "sincos", "not FPMaxError", "not fpbuiltin"}, back: []string{"fdiv nsz"}},
		{name: "kept", source: source, options: allowing("fp_max_error"), spirv: []string{"FPMaxErrorDecorationINTEL 2.5", "FPMaxErrorDecorationINTEL 4"},
			back: []string{"%x, !fpmath", "!{float 2.5"}},
	})
}

func TestCacheControls(t *testing.T) {
	const (
		annotated = `
			@hint = private addrspace(1) constant [%d x i8] c"%s\00", section "llvm.metadata"
			declare gptr @llvm.ptr.annotation.p1.p1(gptr, gptr, gptr, i32, gptr)
			define spir_kernel void @k(gptr %%p) {
			  %%hinted = call gptr @llvm.ptr.annotation.p1.p1(gptr %%p, gptr @hint, gptr null, i32 0, gptr null)
			  %%x = load float, gptr %%hinted
			  store float %%x, gptr %%p
			  ret void }`
		onAccess = `
			define spir_kernel void @k(gptr %p) {
			  %x = load i32, gptr %p, !spirv.DecorationCacheControlINTEL !{!{i32 6442, i32 0, i32 2, i32 0}, !{i32 6442, i32 0, i32 1, i32 0}}
			  store i32 %x, gptr %p, !spirv.DecorationCacheControlINTEL !{!{i32 6443, i32 1, i32 2, i32 1}}
			  store i32 0, gptr %p, !spirv.Decorations !{!{i32 6443, i32 0, i32 0}}
			  ret void }`
	)
	annotation := func(text string) string {
		return fmt.Sprintf(annotated, len(text)+1, strings.ReplaceAll(text, `"`, `\22`))
	}
	allowed := allowing("cache_controls")
	runFeatures(t, []feature{
		{name: "annotation", source: annotation(`{6442:"0,1"}{6442:"1,0"}{44:"16"}`), options: allowed, unknownToValidator: true, // which takes only one level
			spirv: []string{"LoadINTEL 0 CachedINTEL", "LoadINTEL 1 UncachedINTEL", "Alignment 16", "not UserSemantic"},
			back:  []string{"!{i32 6442, i32 0, i32 1}", "store float %x, ptr addrspace(1) %p"}},
		{name: "annotation, not allowed", source: annotation(`{6442:"0,1"}`), spirv: []string{"not CacheControl", "not UserSemantic"}},
		{name: "annotation that is only text", source: annotation(`{6442:"0,99"}`), options: allowed, spirv: []string{"not CacheControl", "UserSemantic"}},
		{name: "on the access", source: onAccess, options: allowed,
			spirv: []string{"LoadINTEL 0 StreamingINTEL", "not LoadINTEL 0 CachedINTEL", "StoreINTEL 1 WriteBackINTEL", "StoreINTEL 0 UncachedINTEL"},
			back:  []string{"!{i32 6442, i32 0, i32 2}", "!{i32 6443, i32 1, i32 2}"}},
	})
}

// Drivers look only at the operand of the access, which here must be cast.
func TestCacheControlIsOnTheOperand(t *testing.T) {
	text := disassemble(t, toSPIRV(t, []byte(triple+`
		define spir_kernel void @k(ptr addrspace(1) %p) {
		  %q = getelementptr i8, ptr addrspace(1) %p, i64 0, !spirv.Decorations !{!{i32 6443, i32 0, i32 0}}
		  store i32 1, ptr addrspace(1) %q
		  store float 1.0, ptr addrspace(1) %q
		  ret void }`), allowing("cache_controls")))
	stores := strings.Split(text, "OpStore ")[1:]
	if len(stores) != 2 {
		t.Fatalf("want two stores in:\n%s", text)
	}
	for _, store := range stores {
		mustHold(t, text, "OpDecorate "+strings.Fields(store)[0]+" CacheControlStoreINTEL")
	}
}

func TestKernelTuning(t *testing.T) {
	kernel := func(attachments string) string {
		return "define spir_kernel void @k(gptr %p) " + attachments + " { ret void }"
	}
	runFeatures(t, []feature{
		{name: "limits", source: kernel("!max_work_group_size !{i32 64, i32 2} !no_global_work_offset !{}"), options: allowing("kernel_attributes"),
			spirv: []string{"MaxWorkgroupSizeINTEL 64 2 1", "NoGlobalOffsetINTEL"}, back: []string{"!max_work_group_size", "!{i32 64, i32 2, i32 1}"}},
		{name: "limits, not allowed", source: kernel("!max_work_group_size !{i32 64}"), spirv: []string{"not INTEL"}},
		{name: "register file", source: kernel("!RegisterAllocMode !{i32 2}"), spirv: []string{`"num-thread-per-eu 4"`, "not INTEL"}, back: []string{"!RegisterAllocMode"}},
		{name: "register file as a mode", source: kernel("!RegisterAllocMode !{i32 1}"), options: allowing("maximum_registers"), spirv: []string{"MaximumRegistersINTEL 128"}},
		{name: "named registers", source: kernel(`!MaximumRegisters !{!"AutoINTEL"}`), options: allowing("maximum_registers"),
			spirv: []string{"NamedMaximumRegistersINTEL AutoINTEL"}, back: []string{`!{!"AutoINTEL"}`}},
		{name: "primary sub-group size", source: kernel("!intel_reqd_sub_group_size !{i32 -1}"), options: allowing("subgroup_requirements"), unknownToValidator: true,
			spirv: []string{"NamedSubgroupSizeINTEL 0"}, back: []string{"!intel_reqd_sub_group_size", "!{i32 -1}"}},
		{name: "FPGA", source: kernel(`!ip_interface !{!"csr", !"wait_for_done_write"} !stall_enable !{i32 1} !prefer_dsp !{i32 1} !kernel_arg_buffer_location !{i32 3}`),
			options: allowing("kernel_attributes fpga_cluster_attributes fpga_dsp_control fpga_buffer_location"),
			spirv:   []string{"RegisterMapInterfaceINTEL 1", "StallEnable", "MathOpDSPModeALTERA 1 0", "BufferLocationALTERA 3"}, back: []string{"wait_for_done_write", "!{i32 5921, i32 3}"}},
	})
}

func TestDeviceGlobalTakesTheAllowedNumbering(t *testing.T) {
	variable := func(decoration string) string {
		return "@g = addrspace(1) global i32 0, !spirv.Decorations !{!{" + decoration + `, !"id"}}`
	}
	oldRead, presentNone := variable("i32 6147, i32 0"), variable("i32 6188, i32 0")
	runFeatures(t, []feature{
		{name: "old", source: oldRead, options: allowing("global_variable_decorations global_variable_host_access"), unknownToValidator: true,
			back: []string{`!{i32 6147, i32 0, !"id"}`}},
		{name: "old to present", source: oldRead, options: allowing("global_variable_host_access"), spirv: []string{`HostAccessINTEL ReadINTEL "id"`}},
		{name: "present to old", source: presentNone, options: allowing("global_variable_decorations"), unknownToValidator: true, back: []string{`!{i32 6147, i32 3, !"id"}`}},
	})
}

func TestLoopHintsOfIntel(t *testing.T) {
	loop := func(hints string) string {
		return `
			define spir_kernel void @k(gptr %p) {
			entry:
			  br label %loop
			loop:
			  %i = phi i32 [0, %entry], [%next, %loop]
			  %at = getelementptr i32, gptr %p, i32 %i, !llvm.index.group !1
			  store i32 %i, gptr %at
			  %next = add i32 %i, 1
			  %again = icmp ult i32 %next, 9
			  br i1 %again, label %loop, label %end, !llvm.loop !0
			end:
			  ret void }
			!1 = distinct !{}
			!0 = distinct !{!0, ` + hints + "}"
	}
	const ofArray = `!{!"llvm.loop.parallel_access_indices", !1, i32 5}, !{!"llvm.loop.intel.loopcount_max", i64 9}, !{!"llvm.loop.intel.max_reinvocation_delay.count", i32 7}`
	back := []string{"!llvm.index.group", "parallel_access_indices", ", i32 5}", `loopcount_max", i64 9}`, "not loopcount_min", `delay.count", i32 7}`}
	allowed := allowing("fpga_loop_controls unstructured_loop_controls")
	runFeatures(t, []feature{
		{name: "ivdep", source: loop(`!{!"llvm.loop.parallel_access_indices", !1}, !{!"llvm.loop.ivdep.enable"}`), options: allowed,
			spirv: []string{"DependencyInfinite", "not fpga"}, back: []string{"ivdep.enable"}},
		{name: "ivdep of an array", source: loop(ofArray), options: allowed, spirv: []string{"OpLoopControlINTEL", "fpga_loop_controls"}, back: back},
		{name: "not allowed", source: loop(ofArray + `, !{!"llvm.loop.ivdep.safelen", i32 5}`), spirv: []string{"DependencyLength 5", "not fpga"}},
		{name: "pipelining", source: loop(`!{!"llvm.loop.ii.count", i32 2}, !{!"llvm.loop.coalesce.enable"}, !{!"llvm.loop.fusion.disable"}, !{!"llvm.loop.peel.count", i32 3}`),
			options: allowed, spirv: []string{"OpLoopMerge", "NoFusionALTERA 3 2 0"}, back: []string{`ii.count", i32 2}`, "coalesce.enable", "fusion.disable", `peel.count", i32 3}`}},
	})
	t.Run("ivdep of an array in OpLoopMerge", func(t *testing.T) {
		source := strings.ReplaceAll(triple+loop(ofArray), "gptr", "ptr addrspace(1)")
		mustHold(t, string(toLLVM(t, toSPIRV(t, []byte(source), allowing("fpga_loop_controls")), translator.LLVMOptions{Text: true})), back...)
	})
}

func TestInstructionsOfIntel(t *testing.T) {
	const matrix = `target("spirv.CooperativeMatrixKHR", %s, 3, 8, 8, 2)`
	call := func(result, name, parameters, literals string) string {
		var declared, passed []string
		for i, t := range strings.Split(parameters, "; ") {
			declared, passed = append(declared, t), append(passed, fmt.Sprintf("%s %%a%d", t, i))
		}
		own := strings.Join(passed, ", ")
		for literal := range strings.FieldsSeq(literals) {
			declared, passed = append(declared, "i32"), append(passed, "i32 "+literal)
		}
		return fmt.Sprintf("declare %s @%s(%s)\ndefine %[1]s @f(%[4]s) {\n  %%r = call %[1]s @%[2]s(%[5]s)\n  ret %[1]s %%r }", result, name, strings.Join(declared, ", "), own, strings.Join(passed, ", "))
	}
	floats, shorts, nibbles := fmt.Sprintf(matrix, "float"), fmt.Sprintf(matrix, "i16"), fmt.Sprintf(matrix, "i4")
	factors := matrixOf("i16, 3, 8, 8, 0") + "; " + matrixOf("i16, 3, 8, 8, 1")
	const joint = `target("spirv.JointMatrixINTEL", float, 8, 8, 3, 3, 2)`
	runFeatures(t, []feature{
		{name: "predicated load", source: call("<2 x i32>", "__spirv_PredicatedLoadINTEL", "gptr; i8; <2 x i32>", "2 8"), options: allowing("predicated_io"), unknownToValidator: true,
			spirv: []string{"OpPredicatedLoadINTEL", "Aligned 8"}, back: []string{"__spirv_PredicatedLoadINTELPU3AS1Dv2_ibS_ii"}},
		{name: "sigmoid", source: call("half", "__spirv_FSigmoidINTEL", "half", ""), options: allowing("sigmoid"), unknownToValidator: true,
			spirv: []string{"OpCapability SigmoidINTEL", "OpFSigmoidINTEL"}, back: []string{"__spirv_FSigmoidINTELDh"}},
		{name: "8-bit floats in a product", source: call("float", "__spirv_SubgroupMatrixMultiplyAccumulateINTEL", "i32; i16; <8 x i32>; float", "49152"),
			options: allowing("subgroup_matrix_multiply_accumulate subgroup_matrix_multiply_accumulate_float8"), unknownToValidator: true, spirv: []string{`accumulate_float8"`}},
		{name: "product of bfloat as bits", source: call(floats, "__spirv_CooperativeMatrixMulAddKHR", factors+"; "+floats, "64"),
			options: allowing("joint_matrix SPV_KHR_cooperative_matrix"), unknownToValidator: true, spirv: []string{"MatrixAAndBBFloat16ComponentsINTEL", "SPV_INTEL_joint_matrix"}},
		{name: "a layout that is computed", source: call(floats, "__spirv_CooperativeMatrixLoadKHR", "gptr; i32; i64", ""),
			options: allowing("joint_matrix SPV_KHR_cooperative_matrix"), unknownToValidator: true, spirv: []string{"OpCooperativeMatrixLoadKHR"}},
		{name: "a matrix's length as a size_t", source: call("i64", "__spirv_CooperativeMatrixLengthKHR", floats, ""),
			options: allowing("joint_matrix SPV_KHR_cooperative_matrix"), unknownToValidator: true, spirv: []string{"not OpUConvert"}},
		{name: "tf32", source: call(floats, "__spirv_RoundFToTF32INTEL", floats, ""), options: allowing("joint_matrix tensor_float32_rounding SPV_KHR_cooperative_matrix"),
			unknownToValidator: true, spirv: []string{"CooperativeMatrixTF32ComponentTypeINTEL"}},
		{name: "matrix of int4", source: call(nibbles, "__spirv_CompositeConstruct", "i4", ""), options: allowing("int4 SPV_KHR_cooperative_matrix"),
			spirv: []string{"OpTypeInt 4 0", "Int4CooperativeMatrixINTEL"}},
		{name: "matrix filled with a class", source: call(shorts, "_Z26__spirv_CompositeConstruct", "{ i16 }", ""), options: allowing("SPV_KHR_cooperative_matrix"),
			spirv: []string{"OpCompositeExtract", "OpCompositeConstruct", "not Import"}},
		{name: "joint matrix", source: call(joint, "__spirv_JointMatrixLoadINTEL", "gptr; i64", "0 3 0"), options: allowing("joint_matrix"), unknownToValidator: true,
			spirv: []string{"OpTypeJointMatrixINTEL", "OpJointMatrixLoadINTEL"}, back: []string{joint}},
		{name: "int4 without its extension", source: call("<8 x half>", "__builtin_spirv_ConvertInt4ToFP16INTEL", "i32", ""), spirv: []string{"OpConvertSToF", "not OpTypeInt 4"}},
		{name: "bindless image", source: call(`target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`, "__spirv_ConvertHandleToImageINTEL", "i64", ""),
			options: allowing("bindless_images"), spirv: []string{"OpConvertHandleToImageINTEL"}},
		{name: "hardware thread", source: "declare i32 @__spirv_BuiltInGlobalHWThreadIDINTEL()\ndefine i32 @f() { %id = call i32 @__spirv_BuiltInGlobalHWThreadIDINTEL()\n ret i32 %id }",
			options: allowing("hw_thread_queries"), unknownToValidator: true, spirv: []string{"BuiltIn GlobalHWThreadIDINTEL"}, back: []string{"GlobalHWThreadIDINTEL"}},
	})
}

func TestVectorCompute(t *testing.T) {
	const esimd = `
		@own = global <32 x i32> zeroinitializer #0
		declare <1 x i32> @llvm.genx.lane(<32 x i32>) "VCFunction"
		define spir_func void @helper() "VCFunction" "VCStackCall" "VCFloatControl"="1200" { ret void }
		define spir_kernel void @k(gptr "VCArgumentIOKind"="0" %p) "VCFunction" "VCSLMSize"="64" "VCFloatControl"="145" {
		  %all = load <32 x i32>, ptr @own
		  %one = call <1 x i32> @llvm.genx.lane(<32 x i32> %all)
		  store <1 x i32> %one, gptr %p
		  ret void }
		attributes #0 = { "VCGlobalVariable" "VCVolatile" "VCByteOffset"="192" }`
	allowed := allowing("vector_compute float_controls2")
	runFeatures(t, []feature{
		{name: "ESIMD", source: esimd, options: allowed, unknownToValidator: true,
			spirv: []string{"OpTypePointer Private", "GlobalVariableOffsetINTEL 192", "SharedLocalMemorySizeINTEL 64", "RoundingModeRTPINTEL 64", "FloatingPointModeALTINTEL 16",
				"DenormPreserve 32", "DenormFlushToZero 64", "FunctionRoundingModeINTEL 32 RTZ", "FunctionDenormModeINTEL 16 Preserve", "FunctionDenormModeINTEL 64 FlushToZero"},
			back: []string{"@own = global <32 x i32>", "<1 x i32> @llvm.genx.lane", `"VCByteOffset"="192"`, `"VCVolatile"`, `"VCStackCall"`, `"VCSLMSize"="64"`,
				`"VCArgumentIOKind"="0"`, `"VCFloatControl"="145"`, `"VCFloatControl"="1200"`}},
		{name: "a long vector for the driver", source: "declare <32 x i16> @tile()\ndefine <32 x i16> @f() { %t = call <32 x i16> @tile()\n ret <32 x i16> %t }",
			options: allowed, unknownToValidator: true, spirv: []string{"VectorAnyINTEL", "not VectorComputeINTEL"}, back: []string{"<32 x i16> @tile"}},
		{name: "other code", source: "define <32 x i32> @f(<32 x i32> %x) { ret <32 x i32> %x }", options: allowed, spirv: []string{"not INTEL"}},
	})
	t.Run("not allowed", func(t *testing.T) {
		_, err := translator.ToSPIRV(t.Context(), []byte(triple+strings.ReplaceAll(esimd, "gptr", "ptr addrspace(1)")), translator.SPIRVOptions{})
		mustHold(t, fmt.Sprint(err), "SPV_INTEL_vector_compute")
	})
}

func TestNarrowAtomics(t *testing.T) {
	atomic := func(operation, t string) string {
		return fmt.Sprintf("define %s @f(gptr %%p, %[1]s %%x) {\n  %%old = atomicrmw %s gptr %%p, %[1]s %%x monotonic\n  ret %[1]s %%old }", t, operation)
	}
	allowed := allowing("16bit_atomics SPV_KHR_bfloat16 SPV_EXT_shader_atomic_float_add")
	runFeatures(t, []feature{
		{name: "sum", source: atomic("add", "i16"), options: allowed, unknownToValidator: true, spirv: []string{"OpCapability Int16AtomicsINTEL", "OpAtomicIAdd"}},
		{name: "exchange", source: atomic("xchg", "half"), options: allowed, unknownToValidator: true, spirv: []string{"AtomicInt16CompareExchangeINTEL", "OpAtomicExchange"}},
		{name: "sum of bfloat", source: atomic("fadd", "bfloat"), options: allowed, unknownToValidator: true, spirv: []string{"AtomicBFloat16AddINTEL", "OpAtomicFAddEXT"}},
		{name: "greatest bfloat", source: atomic("fmax", "bfloat"), options: allowed, spirv: []string{"OpAtomicCompareExchange", "not INTEL"}},
	})
}

func TestBFloatAtEachLevel(t *testing.T) {
	const source = `
		@half = addrspace(2) constant { bfloat, [2 x bfloat] } { bfloat 0xR3F00, [2 x bfloat] [bfloat 0xR3F80, bfloat 0xR4000] }
		declare bfloat @__spirv_GroupNonUniformShuffle(i32, bfloat, i32)
		declare bfloat @_Z4fmaxDF16bDF16b(bfloat, bfloat)
		define spir_kernel void @k(gptr %p, bfloat %x) {
		  %h = load bfloat, ptr addrspace(2) @half
		  %y = fmul bfloat %x, %h
		  %z = call bfloat @__spirv_GroupNonUniformShuffle(i32 3, bfloat %y, i32 1)
		  %m = call bfloat @_Z4fmaxDF16bDF16b(bfloat %z, bfloat 0xR0000)
		  %less = fcmp olt bfloat %m, %x
		  %r = select fast i1 %less, bfloat %m, bfloat %x
		  store bfloat %r, gptr %p
		  ret void }`
	runFeatures(t, []feature{
		{name: "none", source: source, spirv: []string{"not BFloat16", "not OpExtension", "not Import\n"}, back: []string{"fmul float", "i16 16128", "i16 %x"}},
		{name: "the type", source: source, options: allowing("SPV_KHR_bfloat16"), spirv: []string{"BFloat16KHR", "OpFConvert"}, back: []string{"fmul float", "bfloat %x"}},
		{name: "arithmetic", source: source, options: allowing("bfloat16_arithmetic"), unknownToValidator: true,
			spirv: []string{"BFloat16ArithmeticINTEL", "not OpFConvert"}, back: []string{"fmul bfloat"}},
	})
}

func TestFeaturesOfFPGAsAreRefusedByName(t *testing.T) {
	for extension, each := range map[string]struct{ capability, source string }{
		"SPV_INTEL_blocking_pipes": {"BlockingPipesINTEL", `declare i32 @__spirv_ReadPipeBlockingINTEL(i32, i32)
			define void @f() { call i32 @__spirv_ReadPipeBlockingINTEL(i32 4, i32 4)
			  ret void }`},
		"SPV_INTEL_io_pipes":      {"IOPipesINTEL", "@end = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 5944, i32 1}}"},
		"SPV_INTEL_task_sequence": {"TaskSequenceINTEL", `declare void @f(target("spirv.TaskSequenceINTEL"))`},
		"SPV_INTEL_arbitrary_precision_floating_point": {"ArbitraryPrecisionFloatingPointINTEL", `declare i32 @__spirv_ArbitraryFloatSqrtINTEL(i32, i32, i32, i32, i32, i32)
			define void @f() { call i32 @__spirv_ArbitraryFloatSqrtINTEL(i32 0, i32 8, i32 8, i32 0, i32 0, i32 0)
			  ret void }`},
		"SPV_INTEL_device_side_avc_motion_estimation": {"SubgroupAvcMotionEstimationINTEL", `declare i8 @_Z59intel_sub_group_avc_mce_get_default_inter_direction_penaltyh(i8)
			define void @f() { call i8 @_Z59intel_sub_group_avc_mce_get_default_inter_direction_penaltyh(i8 0)
			  ret void }`},
	} {
		t.Run(extension, func(t *testing.T) {
			_, err := translator.ToSPIRV(t.Context(), []byte(triple+each.source), translator.SPIRVOptions{Extensions: []string{"+all", extension}})
			mustHold(t, fmt.Sprint(err), extension, "is not supported")

			capability, _ := spv.KindCapability.EnumerantByName(each.capability)
			module, err := spv.Decode(toSPIRV(t, []byte(triple+"define spir_kernel void @k() { ret void }"), translator.SPIRVOptions{}))
			if err != nil {
				t.Fatal(err)
			}
			module.Words = append(spv.AppendInstruction(nil, spv.OpCapability, capability), module.Words...)
			_, err = translator.ToLLVM(t.Context(), module.Encode(), translator.LLVMOptions{})
			mustHold(t, fmt.Sprint(err), extension, "is not supported")
		})
	}
}

// DPC++ takes SPIR-V back to this form to link it, and its runtime sets the constants after it is translated again.
func TestConstantsStayOpenForATranslator(t *testing.T) {
	module := toSPIRV(t, []byte(triple+`
		declare i32 @_Z20__spirv_SpecConstantii(i32, i32)
		declare i1 @_Z20__spirv_SpecConstantib(i32, i1)
		declare { i32, i32 } @_Z29__spirv_SpecConstantCompositeii(i32, i32)
		define spir_kernel void @k(ptr addrspace(1) %p) {
		  %open = call i32 @_Z20__spirv_SpecConstantii(i32 1, i32 11)
		  %given = call i32 @_Z20__spirv_SpecConstantii(i32 2, i32 22)
		  %flag = call i1 @_Z20__spirv_SpecConstantib(i32 3, i1 true)
		  %both = call { i32, i32 } @_Z29__spirv_SpecConstantCompositeii(i32 %open, i32 %given)
		  %to = select i1 %flag, ptr addrspace(1) %p, ptr addrspace(1) null
		  store { i32, i32 } %both, ptr addrspace(1) %to
		  ret void }`), translator.SPIRVOptions{})
	options := translator.LLVMOptions{Text: true, TargetEnv: translator.SPVIR, SpecConstants: []translator.SpecConstant{{ID: 2, Size: 4, Bits: 33}}}
	mustHold(t, string(toLLVM(t, module, options)), "{ i32 11, i32 33 }", "not SpecConstant")

	options.BuiltinGlobals = true
	back := toLLVM(t, module, options)
	mustHold(t, string(back), "SpecConstantii(i32 1, i32 11)", "SpecConstantib(i32 3, i1 true)", "i32 33", "not i32 22")
	testtool.Judge(t, back, "opt-22", "-passes=verify", "-disable-output")
	mustHold(t, disassemble(t, toSPIRV(t, back, translator.SPIRVOptions{})), "SpecId 1", "not SpecId 2", "SpecId 3")
}
