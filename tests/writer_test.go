package tests

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A feature is some IR, what its SPIR-V must hold, and what must come back from that.
type feature struct {
	name, source string
	options      translator.SPIRVOptions
	spirv, back  []string
	// unknownToValidator marks an extension that spirv-val has no rules for, and so rejects.
	unknownToValidator bool
}

func (f *feature) run(t *testing.T) {
	module := toSPIRV(t, []byte(triple+f.source), f.options)
	mustHold(t, disassemble(t, module), f.spirv...)
	back := toLLVM(t, module, translator.LLVMOptions{Text: true, PreserveAuxData: f.options.PreserveAuxData})
	mustHold(t, string(back), f.back...)
	again := toSPIRV(t, back, f.options)
	if !f.unknownToValidator {
		testtool.Validate(t, module)
		testtool.Validate(t, again)
	}
	testtool.Judge(t, back, "opt-22", "-passes=verify", "-disable-output")
}

const (
	productAndSum = `
		define internal spir_func float @product(float %%x) {
		  %%y = fmul %s float %%x, %%x
		  ret float %%y }
		define spir_kernel void @k(ptr addrspace(1) %%p, float %%x) {
		  %%y = call spir_func float @product(float %%x)
		  %%z = fadd contract float %%y, %%x
		  store float %%z, ptr addrspace(1) %%p
		  ret void }`
	countedLoop = `
		define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
		entry:
		  br label %loop
		loop:
		  %i = phi i32 [0, %entry], [%next, %loop]
		  store volatile i32 %i, ptr addrspace(1) %p, !nontemporal !2
		  %next = add nsw i32 %i, 1
		  %more = icmp slt i32 %next, %n
		  br i1 %more, label %loop, label %exit, !llvm.loop !0
		exit:
		  ret void }
		!0 = distinct !{!0, !1}
		!1 = !{!"llvm.loop.unroll.count", i32 4}
		!2 = !{i32 1}`
	endlessLoop = `
		define spir_func void @spin(ptr addrspace(1) %p) {
		entry:
		  br label %loop
		loop:
		  store volatile i32 0, ptr addrspace(1) %p
		  br label %loop, !llvm.loop !0 }
		!0 = distinct !{!0, !1}
		!1 = !{!"llvm.loop.unroll.disable"}`
)

func TestCoreFeatures(t *testing.T) {
	for _, f := range []feature{
		{name: "a product in a callee forbids contraction", source: fmt.Sprintf(productAndSum, ""), spirv: []string{"ContractionOff"}},
		{name: "contract everywhere allows it", source: fmt.Sprintf(productAndSum, "contract"), spirv: []string{"not ContractionOff"}},
		{name: "contraction on request", source: fmt.Sprintf(productAndSum, ""),
			options: translator.SPIRVOptions{Contraction: translator.ContractAlways}, spirv: []string{"not ContractionOff"}},
		{name: "an unroll count raises the version", source: countedLoop,
			spirv: []string{"Version: 1.4", "PartialCount 4", "NoSignedWrap", "Volatile|Aligned|Nontemporal 4"},
			back:  []string{`"llvm.loop.unroll.count", i32 4`, "add nsw", "store volatile", "!nontemporal"}},
		{name: "hints yield to the version", source: countedLoop, options: translator.SPIRVOptions{MaxVersion: spv.Version13},
			spirv: []string{"Version: 1.0", "not OpLoopMerge", "not NoSignedWrap"}},
		{name: "a loop with no exit", source: endlessLoop, spirv: []string{"DontUnroll", "OpUnreachable"}, back: []string{"unroll.disable"}},
		{name: "variables that point to later ones", source: `
			@first = addrspace(1) global {ptr addrspace(1), i32} {ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @later, i64 4), i32 1}
			@later = internal addrspace(1) global [2 x i32] [i32 5, i32 6]
			@theirs = external addrspace(2) constant i64`,
			spirv: []string{"OpSpecConstantComposite", `"first" Export`, `"theirs" Import`, `not "later" Export`},
			back:  []string{"@later", "@theirs = external"}},
		{name: "parameter attributes", source: `
			declare spir_func void @g(ptr sret({i32}))
			declare spir_func signext i8 @f(ptr byval([2 x i64]) align 8, i16 zeroext, ptr addrspace(1) noalias readonly)`,
			spirv: []string{"Sext", "Sret", "ByVal", "Zext", "NoAlias", "NoWrite", "Alignment 8"},
			back:  []string{"signext i8 @f", "sret(", "byval([2 x i64])", "i16 zeroext", "noalias"}},
		{name: "argument type names", options: translator.SPIRVOptions{KernelArgTypes: true}, source: `
			define spir_kernel void @k(ptr addrspace(1) %p) !kernel_arg_type !0 !kernel_arg_type_qual !1 { ret void }
			!0 = !{!"my_uint*"}
			!1 = !{!"const"}`, spirv: []string{`"kernel_arg_type.k.my_uint*,"`}, back: []string{`!"my_uint*"`, `!"const"`}},
		{name: "an array of specialized length", source: `
			declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
			define spir_kernel void @k() {
			  %n = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 3, i32 6)
			  %a = alloca float, i32 %n
			  store volatile float 0.0, ptr %a
			  ret void }`, spirv: []string{"SpecId 3", "OpTypeArray"}, back: []string{"[6 x float]"}},
		{name: "names stay text", source: "define spir_kernel void @\"a \\22b\\22\\0Ac\\5C\"(i32 %\"x\\FFy\") { ret void }",
			back: []string{`@"a \22b\22\0Ac`}},
	} {
		t.Run(f.name, f.run)
	}
}

func TestExtensions(t *testing.T) {
	members := strings.Repeat("i8 1, ", 69999) + "i8 2"
	for _, f := range []feature{
		{name: "SPV_KHR_no_integer_wrap_decoration", source: "define spir_func i32 @f(i32 %x) {\n%y = mul nuw i32 %x, 3\nret i32 %y }",
			spirv: []string{"Version: 1.0", "NoUnsignedWrap"}, back: []string{"mul nuw"}},
		{name: "SPV_KHR_linkonce_odr", source: "define linkonce_odr spir_func void @f() { ret void }",
			spirv: []string{"LinkOnceODR"}, back: []string{"weak_odr"}},
		{name: "SPV_KHR_expect_assume", source: "define spir_func void @f(i1 %c) {\ncall void @llvm.assume(i1 %c)\nret void }",
			spirv: []string{"OpAssumeTrueKHR"}, back: []string{"llvm.assume"}},
		{name: "SPV_KHR_fma", source: "define spir_func half @f(half %x) {\n%y = call half @llvm.fma.f16(half %x, half %x, half %x)\nret half %y }",
			spirv: []string{"OpFmaKHR"}, back: []string{"@_Z3fmaDhDhDh"}},
		{name: "SPV_KHR_bfloat16", source: "define spir_func float @f(bfloat %x) {\n%y = fpext bfloat %x to float\nret float %y }",
			spirv: []string{"BFloat16KHR"}, back: []string{"fpext bfloat"}},
		{name: "SPV_KHR_untyped_pointers", source: `
			define spir_func i32 @second(ptr byval([2 x i32]) %pair) {
			  %at = getelementptr inbounds [2 x i32], ptr %pair, i64 0, i64 1
			  %x = load i32, ptr %at
			  ret i32 %x }
			define spir_func i32 @f() {
			  %pair = alloca [2 x i32]
			  %x = call spir_func i32 @second(ptr byval([2 x i32]) %pair)
			  ret i32 %x }`, spirv: []string{"OpUntypedVariableKHR", "OpUntypedInBoundsPtrAccessChainKHR"}, back: []string{"byval([2 x i32])"}},
		{name: "SPV_EXT_long_vector", source: "define spir_func <5 x i32> @f(<5 x i32> %x) {\n%y = add <5 x i32> %x, %x\nret <5 x i32> %y }",
			spirv: []string{"LongVectorEXT"}, back: []string{"add <5 x i32>"}},
		{name: "SPV_EXT_float8", source: `
			declare spir_func i8 @_Z36__builtin_spirv_ConvertFP16ToE4M3EXTDh(half)
			define spir_func i8 @f(half %x) {
			  %y = call spir_func i8 @_Z36__builtin_spirv_ConvertFP16ToE4M3EXTDh(half %x)
			  ret i8 %y }`, spirv: []string{"Float8E4M3EXT", "OpFConvert"}, back: []string{"ConvertFP16ToE4M3EXT"}},
		{name: "SPV_EXT_shader_atomic_float_add", source: `
			define spir_func double @f(ptr addrspace(1) %p) {
			  %old = atomicrmw fadd ptr addrspace(1) %p, double 1.0 monotonic
			  ret double %old }`, spirv: []string{"AtomicFloat64AddEXT"}, back: []string{"atomic_fetch_add_explicit"}},
		{name: "SPV_INTEL_optnone", source: "define spir_func void @f() noinline optnone { ret void }", spirv: []string{"OptNone"}, back: []string{"optnone"}},
		{name: "SPV_INTEL_arbitrary_precision_integers", source: "define spir_func i13 @f(i13 %x) {\n%y = add i13 %x, -2\nret i13 %y }",
			spirv: []string{"OpTypeInt 13 0"}, back: []string{"add i13 %x, -2"}},
		{name: "SPV_INTEL_fp_fast_math_mode", source: "define spir_func float @f(float %x) {\n%y = fadd reassoc nnan float %x, %x\nret float %y }",
			spirv: []string{"NotNaN|AllowReassoc"}, back: []string{"reassoc"}},
		{name: "SPV_INTEL_unstructured_loop_controls", source: endlessLoop, spirv: []string{"OpLoopControlINTEL"}, back: []string{"unroll.disable"}},
		{name: "SPV_INTEL_function_pointers", source: `
			@table = addrspace(1) global [1 x ptr] [ptr @one]
			define internal spir_func i32 @one() { ret i32 1 }
			define spir_func i32 @f() {
			  %callee = load ptr, ptr addrspace(1) @table
			  %x = call spir_func i32 %callee()
			  ret i32 %x }`, spirv: []string{"OpConstantFunctionPointerINTEL", "OpFunctionPointerCallINTEL"}, back: []string{"[ptr @one]"}},
		{name: "SPV_INTEL_inline_assembly", source: "define spir_func i32 @f() {\n%x = call i32 asm sideeffect \"mov $0, 1\", \"=r\"()\nret i32 %x }",
			spirv: []string{"OpAsmCallINTEL", "SideEffectsINTEL"}, back: []string{`asm sideeffect "mov $0, 1", "=r"`}},
		{name: "SPV_INTEL_variable_length_array", source: `
			define spir_func void @f(i64 %n) {
			  %top = call ptr @llvm.stacksave.p0()
			  %a = alloca i32, i64 %n
			  store volatile i32 0, ptr %a
			  call void @llvm.stackrestore.p0(ptr %top)
			  ret void }`, spirv: []string{"OpSaveMemoryINTEL", "OpVariableLengthArrayINTEL"}, back: []string{"alloca i32, i64 %n", "stackrestore"}},
		{name: "SPV_INTEL_usm_storage_classes", source: `
			define spir_func ptr addrspace(1) @f(ptr addrspace(5) %p) {
			  %q = addrspacecast ptr addrspace(5) %p to ptr addrspace(1)
			  ret ptr addrspace(1) %q }`, spirv: []string{"OpPtrCastToCrossWorkgroup"}, back: []string{"addrspace(5)"}},
		{name: "SPV_INTEL_memory_access_aliasing", source: `
			define spir_func void @f(ptr %p, ptr %q) {
			  %x = load i32, ptr %p, !alias.scope !0
			  store i32 %x, ptr %q, !noalias !0
			  ret void }
			!0 = !{!1}
			!1 = distinct !{!1, !2}
			!2 = distinct !{!2}`, spirv: []string{"AliasScopeINTELMask", "NoAliasINTELMask"}, back: []string{"!alias.scope", "!noalias"}},
		{name: "SPV_INTEL_masked_gather_scatter", source: `
			define spir_func <2 x float> @f(<2 x ptr addrspace(1)> %p, <2 x i1> %m) {
			  %x = call <2 x float> @llvm.masked.gather.v2f32.v2p1(<2 x ptr addrspace(1)> %p, i32 4, <2 x i1> %m, <2 x float> zeroinitializer)
			  ret <2 x float> %x }`, spirv: []string{"OpMaskedGatherINTEL"}, back: []string{"llvm.masked.gather"}},
		{name: "SPV_INTEL_long_composites", unknownToValidator: true, source: "@big = addrspace(2) constant [70000 x i8] [" + members + "]",
			spirv: []string{"OpConstantCompositeContinuedINTEL"}, back: []string{`\01\02"`}},
		{name: "SPV_KHR_non_semantic_info", options: translator.SPIRVOptions{MaxVersion: spv.Version15, PreserveAuxData: true},
			source: "define spir_func void @f() \"colour\"=\"blue\" !weight !0 { ret void }\n!0 = !{i32 7}",
			spirv:  []string{"NonSemantic.AuxData"}, back: []string{`"colour"="blue"`, "!weight"}},
	} {
		f.options.Extensions = []string{f.name}
		f.spirv = append(f.spirv, `OpExtension "`+f.name+`"`)
		t.Run(f.name, f.run)
	}
}

func TestNoTripleGoesByTheDataLayout(t *testing.T) {
	const kernel = "define spir_kernel void @k() { ret void }"
	for source, want := range map[string]string{kernel: "Physical64", `target datalayout = "e-p:32:32"` + "\n" + kernel: "Physical32"} {
		mustHold(t, disassemble(t, toSPIRV(t, []byte(source), translator.SPIRVOptions{})), want)
	}
	if _, err := translator.ToSPIRV(irtest.Verifying(t), []byte("; only a comment"), translator.SPIRVOptions{}); err == nil {
		t.Error("a file with no IR was translated")
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		source, want string
		kind         translator.ErrorKind
	}{
		{"@ring = addrspace(1) global ptr addrspace(1) @ring", `"ring" needs its own address`, translator.Unsupported},
		{"define spir_func void @f(ptr addrspace(77) %p) { ret void }", "address space 77", translator.Unsupported},
		{`define spir_func void @f(target("dx.Texture") %t) { ret void }`, "dx.Texture", translator.Unsupported},
		{"declare spir_func i32 @_Z20__spirv_FPGARegINTELi(i32)\ndefine spir_func i32 @f() {\n" +
			"%x = call spir_func i32 @_Z20__spirv_FPGARegINTELi(i32 1)\nret i32 %x }", "needs the extension SPV_INTEL_fpga_reg", translator.Unsupported},
		{"define spir_kernel void @k(" + strings.Repeat("i32, ", 255) + "i32) { ret void }", "256 parameters", translator.TooLarge},
		{"define spir_func i32 @f() { ret void }", "ret", translator.Invalid},
	} {
		_, err := translator.ToSPIRV(irtest.Verifying(t), []byte(triple+c.source), translator.SPIRVOptions{})
		if failure, ok := errors.AsType[*translator.Error](err); !ok || failure.Kind != c.kind || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: got %v, want %q", c.source, err, c.want)
		}
	}
}
