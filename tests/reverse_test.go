package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// kernelModule assembles a valid module whose entry point is %k.
func kernelModule(t *testing.T, annotations, rest string) []byte {
	t.Helper()
	module := irtest.Assemble(t, spirvmodule.Version14, `OpCapability Addresses
		OpCapability Kernel
		OpCapability Linkage
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k"
		`+annotations+`
		%void = OpTypeVoid
		%bool = OpTypeBool
		%int = OpTypeInt 32 0
		%0 = OpConstant %int 0
		%1 = OpConstant %int 1
		%2 = OpConstant %int 2
		%buffer = OpTypePointer CrossWorkgroup %int
		%kernel = OpTypeFunction %void %buffer
		`+rest)
	testtool.Validate(t, module)
	return module
}

// optimizedForHost is what a CPU's driver makes of a module.
func optimizedForHost(t *testing.T, spirv []byte) string {
	t.Helper()
	return string(testtool.Run(t, toLLVM(t, spirv, translator.LLVMOptions{}), "opt-22", "-mtriple=x86_64-linux-gnu", "-O2", "-S"))
}

func TestALaneOfBoolsHasAnAddress(t *testing.T) {
	module := kernelModule(t, "", `%no = OpConstantFalse %bool
		%yes = OpConstantTrue %bool
		%lanes = OpTypeVector %bool 4
		%ints = OpTypeVector %int 4
		%record = OpTypeStruct %bool %lanes
		%toRecord = OpTypePointer Function %record
		%toBool = OpTypePointer Function %bool
		%setter = OpTypeFunction %void %toBool
		%4 = OpConstant %int 4
		%8 = OpConstant %int 8
		%weights = OpConstantComposite %ints %1 %2 %4 %8
		%zeros = OpConstantNull %ints
		%first = OpConstantComposite %lanes %yes %no %no %no
		%start = OpConstantComposite %record %no %first
		%set = OpFunction %void None %setter
		%flag = OpFunctionParameter %toBool
		%setEntry = OpLabel
		OpStore %flag %yes
		OpReturn
		OpFunctionEnd
		%k = OpFunction %void None %kernel
		%out = OpFunctionParameter %buffer
		%entry = OpLabel
		%original = OpVariable %toRecord Function %start
		%copy = OpVariable %toRecord Function
		%lane = OpAccessChain %toBool %original %1 %2
		%call = OpFunctionCall %void %set %lane
		OpCopyMemory %copy %original
		%whole = OpLoad %record %copy
		%after = OpCompositeExtract %lanes %whole 1
		%bits = OpSelect %ints %after %weights %zeros
		%a = OpCompositeExtract %int %bits 0
		%b = OpCompositeExtract %int %bits 1
		%c = OpCompositeExtract %int %bits 2
		%ab = OpIAdd %int %a %b
		%sum = OpIAdd %int %ab %c
		OpStore %out %sum
		OpReturn
		OpFunctionEnd`)
	mustHold(t, optimizedForHost(t, module), "store i32 5,")
	testtool.Judge(t, toLLVM(t, module, translator.LLVMOptions{LLVMVersion: 14}), "opt-14", "-verify", "-disable-output")
	testtool.Validate(t, toSPIRV(t, toLLVM(t, module, translator.LLVMOptions{}), translator.SPIRVOptions{}))
}

func TestTheModulesFunctionsAreNotTheLibrarys(t *testing.T) {
	for _, name := range []string{"abs", "ffs", "toascii", "isdigit"} {
		for _, function := range []string{"define internal", "define", "declare"} {
			body, want := "noinline {\n%r = add i32 %x, 100\nret i32 %r\n}", "@"+name
			if function == "declare" {
				body = ""
			}
			module := toSPIRV(t, fmt.Appendf(nil, triple+`%s spir_func i32 @%s(i32 %%x) %s
				define spir_kernel void @k(ptr addrspace(1) %%out, i32 %%n) {
				  %%v = call spir_func i32 @%[2]s(i32 %%n)
				  store i32 %%v, ptr addrspace(1) %%out
				  ret void
				}`, function, name, body), translator.SPIRVOptions{})
			_, kernel, _ := strings.Cut(optimizedForHost(t, module), "void @k(")
			mustHold(t, kernel, want)
		}
	}
}

func TestALoopDoesNotBecomeACallOfTheModulesMemset(t *testing.T) {
	const source = triple + `define %s spir_func void @memset(ptr addrspace(1) %%p) noinline {
		  store i8 7, ptr addrspace(1) %%p
		  ret void
		}
		define spir_kernel void @k(ptr addrspace(1) %%out, i64 %%n) {
		entry:
		  br label %%loop
		loop:
		  %%i = phi i64 [0, %%entry], [%%next, %%loop]
		  %%p = getelementptr inbounds i8, ptr addrspace(1) %%out, i64 %%i
		  store i8 0, ptr addrspace(1) %%p
		  %%next = add nuw i64 %%i, 1
		  %%more = icmp ult i64 %%next, %%n
		  br i1 %%more, label %%loop, label %%end
		end:
		  call spir_func void @memset(ptr addrspace(1) %%out)
		  ret void
		}`
	optimized := func(linkage string) string {
		return optimizedForHost(t, toSPIRV(t, fmt.Appendf(nil, source, linkage), translator.SPIRVOptions{}))
	}
	mustHold(t, optimized(""), "@memset(", "not @llvm.memset")
	mustHold(t, optimized("internal"), "not @memset(")
}

func TestFencesComeBackAsTheirLanguageHasThem(t *testing.T) {
	const memFence, strongest = "@_Z9mem_fencej(i32 2)", "atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 1)"
	for _, each := range []struct {
		version, semantics int
		want               string
	}{{102000, 0x210, memFence}, {102000, 0x200, memFence}, {200000, 0x200, memFence}, {200000, 0x210, strongest}} {
		module := kernelModule(t, fmt.Sprint("OpSource OpenCL_C ", each.version), "%order = OpConstant %int "+fmt.Sprint(each.semantics)+`
			%k = OpFunction %void None %kernel
			%out = OpFunctionParameter %buffer
			%entry = OpLabel
			OpMemoryBarrier %2 %order
			OpReturn
			OpFunctionEnd`)
		mustHold(t, string(toLLVM(t, module, translator.LLVMOptions{Text: true})), each.want)
	}
}

func TestAKernelKeepsWhatItsWrapperSays(t *testing.T) {
	module := kernelModule(t, `OpName %outer "samples"
		OpDecorate %body LinkageAttributes "k" Export
		OpDecorate %outer Volatile
		OpDecorate %outer FuncParamAttr NoAlias`, `%body = OpFunction %void None %kernel
		%inner = OpFunctionParameter %buffer
		%bodyEntry = OpLabel
		OpStore %inner %1
		OpReturn
		OpFunctionEnd
		%k = OpFunction %void None %kernel
		%outer = OpFunctionParameter %buffer
		%entry = OpLabel
		%call = OpFunctionCall %void %body %outer
		OpReturn
		OpFunctionEnd`)
	mustHold(t, string(toLLVM(t, module, translator.LLVMOptions{Text: true})), `!{!"samples"}`, `!{!"restrict volatile"}`, "not call ")
}

func TestListsAndLinkageSuitEveryLLVM(t *testing.T) {
	options := translator.SPIRVOptions{Extensions: []string{"+SPV_INTEL_function_pointers", "+SPV_KHR_linkonce_odr"}}
	module := toSPIRV(t, []byte(triple+`@shared = weak_odr addrspace(1) global i32 3
		@llvm.global_dtors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @finish, ptr null }]
		define internal spir_func void @finish() {
		  ret void
		}
		define weak_odr spir_func void @instance() {
		  ret void
		}`), options)
	for _, version := range []int{14, 15, 22} {
		back := toLLVM(t, module, translator.LLVMOptions{LLVMVersion: version})
		kept := testtool.Run(t, back, fmt.Sprint("opt-", version), "-passes=globaldce", "-S")
		mustHold(t, string(kept), "@llvm.global_dtors = appending", "@finish()", "@instance()", "@shared =")
		toSPIRV(t, back, options)
	}
}

func TestPromisesOnAVariableTranslateForwardAgain(t *testing.T) {
	module := kernelModule(t, "OpDecorate %cell NonWritable", `%private = OpTypePointer Function %int
		%k = OpFunction %void None %kernel
		%out = OpFunctionParameter %buffer
		%entry = OpLabel
		%cell = OpVariable %private Function %2
		OpCopyMemory %out %cell
		OpReturn
		OpFunctionEnd`)
	testtool.Validate(t, toSPIRV(t, toLLVM(t, module, translator.LLVMOptions{}), translator.SPIRVOptions{}))
}

// Producers write this one, though spirv-val wants it on variables alone.
func TestConstantOnAParameterTranslatesForwardAgain(t *testing.T) {
	testtool.Validate(t, toSPIRV(t, []byte(triple+`define spir_kernel void @k(ptr addrspace(1) %in) !spirv.ParameterDecorations !0 {
		  ret void
		}
		!0 = !{!{!{i32 22}}}`), translator.SPIRVOptions{}))
}
