package writer_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// These are the rules of OpenCL's environment for SPIR-V that spirv-val does not check.

func roundTrip(t *testing.T, source string, o options) string {
	t.Helper()
	back, err := translator.ToLLVM(irtest.Verifying(t), write(t, source, o), translator.LLVMOptions{Text: true})
	if err != nil {
		t.Fatal(err)
	}
	return string(back)
}

func TestKernelParametersAreTheHosts(t *testing.T) {
	const source = `define spir_kernel void @k(i1 zeroext %on, [3 x i32] %list, ptr addrspace(4) %out) {
		%x = extractvalue [3 x i32] %list, 1
		%y = select i1 %on, i32 %x, i32 0
		store i32 %y, ptr addrspace(4) %out
		ret void }
		define spir_func void @caller(ptr addrspace(4) %private) {
		call spir_kernel void @k(i1 true, [3 x i32] zeroinitializer, ptr addrspace(4) %private)
		ret void }`
	writeValid(t, source, options{})
	back := roundTrip(t, source, options{})
	if !regexp.MustCompile(`spir_kernel void @k\(i8 zeroext %on, ptr byval\(.*\) %list, ptr addrspace\(1\) %out\)`).MatchString(back) {
		t.Errorf("the kernel's parameters are wrong in\n%s", back)
	}
	mustHold(t, back, "icmp ne i8 %on, 0", "{ [3 x i32] }", "(i1 zeroext true, [3 x i32] zeroinitializer, ptr addrspace(4) %private)")
	const composites = "define spir_kernel void @k({i1, i32} %s, <4 x i1> %m) { ret void }"
	writeValid(t, composites, options{})
	if back := roundTrip(t, composites, options{}); !regexp.MustCompile(`spir_kernel void @k\(ptr byval\(.*\).* %s, ptr byval\(i8\).* %m\)`).MatchString(back) {
		t.Errorf("booleans are not passed as memory in\n%s", back)
	}
	mustRefuse(t, `define spir_kernel void @k(i32 %n, target("spirv.Event") %e) { ret void }`, options{}, "parameter 2 of the kernel")
}

func TestImageTypes(t *testing.T) {
	taking := func(parameters string) string {
		return `define spir_kernel void @k(target("spirv.Image", ` + parameters + `) %i) { ret void }`
	}
	mustHold(t, writeValid(t, taking("float, 1, 1, 1, 0, 0, 0, 0"), options{}), "2D 1 1 0 0 Unknown ReadOnly", "not OpTypeFloat")
	for _, parameters := range []string{"void, 2, 0, 1, 0, 0, 0, 0", "void, 0, 1, 0, 0, 0, 0, 0", "void, 1, 0, 0, 0, 0, 4, 0", "void, 1, 0, 0, 0, 0, 0"} {
		mustRefuse(t, taking(parameters), options{}, "OpenCL has no image")
	}
}

func TestScopes(t *testing.T) {
	const atomic = `define spir_func void @f(ptr addrspace(3) %p) {
		atomicrmw add ptr addrspace(3) %p, i32 7 syncscope("singlethread") monotonic
		ret void }`
	text := writeValid(t, atomic, options{})
	scope := regexp.MustCompile(`OpAtomicIAdd \S+ \S+ (\S+)`).FindStringSubmatch(text)[1]
	if !regexp.MustCompile(fmt.Sprintf(`%s = OpConstant \S+ %d\n`, scope, spv.ScopeWorkgroup)).MatchString(text) {
		t.Errorf("the scope is not a work-group's in\n%s", text)
	}
	for _, call := range []string{"void @__spirv_ControlBarrier(i32 4, i32 2, i32 0)", "i32 @__spirv_GroupIAdd(i32 1, i32 0, i32 0)"} {
		declaration := regexp.MustCompile(`i32 \d`).ReplaceAllString(call, "i32")
		mustRefuse(t, "declare "+declaration+"\ndefine spir_func void @f() { call "+call+"\nret void }", options{}, "needs the scope of")
	}
}

func TestBroadcastByAVariable(t *testing.T) {
	const source = `declare spir_func <2 x float> @_Z31sub_group_non_uniform_broadcastDv2_fj(<2 x float>, i32)
		define spir_func <2 x float> @f(<2 x float> %x, i32 %id) {
		%y = call spir_func <2 x float> @_Z31sub_group_non_uniform_broadcastDv2_fj(<2 x float> %x, i32 %id)
		ret <2 x float> %y }`
	mustHold(t, writeValid(t, source, options{}), "Version: 1.5", "OpGroupNonUniformBroadcast")
	older := options{MaxVersion: spv.Version14}
	mustHold(t, writeValid(t, source, older), "Version: 1.3", "not Broadcast")
	if back := roundTrip(t, source, older); len(regexp.MustCompile(`call .*@_Z17sub_group_shufflefj\(float %\w+, i32 %id\)`).FindAllString(back, -1)) != 2 {
		t.Errorf("each lane is not shuffled in\n%s", back)
	}
}

func TestLongParameterLists(t *testing.T) {
	var parameters, arguments []string
	for i := range 300 {
		parameters, arguments = append(parameters, fmt.Sprintf("i32 %%p%d", i)), append(arguments, fmt.Sprint("i32 ", 1000+i))
	}
	source := strings.NewReplacer("PARAMETERS", strings.Join(parameters, ", "), "ARGUMENTS", strings.Join(arguments, ", "), "IMAGE", `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`).Replace(`
		declare spir_func void @import(PARAMETERS)
		define spir_func i32 @f(PARAMETERS, i1 zeroext %b, ptr byval(i32) %own, IMAGE %image) {
		  store i32 %p253, ptr %own
		  %r = sub i32 %p299, %p252
		  ret i32 %r }
		define spir_kernel void @k(IMAGE %image, ptr addrspace(1) %table) {
		  %mine = alloca i32
		  call spir_func i32 @f(ARGUMENTS, i1 zeroext true, ptr byval(i32) %mine, IMAGE %image)
		  %callee = load ptr, ptr addrspace(1) %table
		  call spir_func void %callee(ARGUMENTS)
		  ret void }`)
	writeValid(t, source, allowing("SPV_INTEL_function_pointers"))
	back := roundTrip(t, source, allowing("SPV_INTEL_function_pointers"))
	// The image stays, so 253 numbers do, and the struct holds the other 47, the boolean and the pointer.
	last := regexp.MustCompile(`(%\w+) = extractvalue \S+ %\w+, 46\n`).FindStringSubmatch(back)
	if last == nil {
		t.Fatalf("the last number is not unpacked in\n%s", back)
	}
	mustHold(t, back, "sub i32 "+last[1]+", %p252", "i32 1252, ptr addrspace(1) %image, ", "llvm.memcpy", "not byval")
}

func TestLinkage(t *testing.T) {
	const definitions = `@common = common addrspace(1) global i32 0
		@theirs = available_externally addrspace(1) global i32 1
		define weak spir_func void @hook() { ret void }
		define linkonce_odr spir_func void @instance() { ret void }`
	mustHold(t, writeValid(t, definitions, allowing("+all")), `"hook" Export`, `"common" Export`, `"theirs" Import`, `"instance" LinkOnceODR`)
	mustHold(t, roundTrip(t, definitions, allowing("+all", "SPV_AMD_weak_linkage")),
		"weak spir_func void @hook", "@common = weak", "weak_odr spir_func void @instance")

	using := func(body string) string {
		return `@v = extern_weak addrspace(1) global [2 x i32]
			declare extern_weak spir_func void @g()
			declare extern_weak spir_func void @unused()
			define spir_func void @f(ptr %p, i64 %n) {` + body + "\nret void }"
	}
	mustHold(t, writeValid(t, using("call spir_func void @g()\n%e = getelementptr i32, ptr addrspace(1) @v, i64 %n\nstore i32 1, ptr addrspace(1) %e"), options{}),
		`"g" Import`, `"v" Import`, "not unused")
	for _, body := range []string{
		"%c = icmp eq ptr @g, null",
		"store ptr addrspace(1) @v, ptr %p",
		"store i64 ptrtoint (ptr addrspace(1) @v to i64), ptr %p",
		"%e = addrspacecast ptr addrspace(1) @v to ptr addrspace(4)\n%c = icmp eq ptr addrspace(4) %e, null",
	} {
		mustRefuse(t, using(body), allowing("+all"), "the address of the weak import")
	}
	mustRefuse(t, using("")+"\n@table = addrspace(1) global ptr @g", allowing("+all"), `weak import "g"`)
}

func TestNoInstructionStaysAnImport(t *testing.T) {
	calling := func(name string) string {
		return fmt.Sprintf("declare spir_func i32 @%s(i32)\ndefine spir_func i32 @f(i32 %%x) {\n%%y = call spir_func i32 @%[1]s(i32 %%x)\nret i32 %%y }", name)
	}
	for _, name := range []string{"_Z16__spirv_BitCount", "_ZL16__spirv_BitCounti", "_Z16__spirv_BitCountPU3AS", "_Z16__spirv_BitCounti.3", `"\01_Z16__spirv_BitCounti"`} {
		mustHold(t, writeValid(t, calling(name), options{}), "OpBitCount", "not Import")
	}
	for name, want := range map[string]string{
		"_Z15__spirv_BitCounti":       "mangling is damaged",
		"_Z30__spirv_BitCounti":       "mangling is damaged",
		"_Z14__spirv_ocl_clzi":        "mangling is damaged",
		"__spirv_OpBitCount":          "has an Op",
		"__spirv_ReturnValue":         "no call can stand for",
		"__spirv_ocl_nothing":         "no instruction of OpenCL.std",
		"_Z19__spirv_FutureINTELi":    "not supported",
		"_Z23__builtin_spirv_unknown": "__builtin_spirv_unknown",
	} {
		mustRefuse(t, calling(name), options{}, want)
	}
	mustHold(t, writeValid(t, calling("_Z21__spirv_NotOursAtAll_i"), options{}), "Import")
	mustHold(t, writeValid(t, calling("__spirv_BitCount")+"\n@table = addrspace(1) global ptr @__spirv_BitCount", allowing("+all")), "not Import")
}
