package tests

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

// These are what languages other than OpenCL C send. The programs in tests/hip also run.

const (
	constructors = `@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 9, ptr @late, ptr null},
			{i32, ptr, ptr} {i32 1, ptr @early, ptr null}]
		@llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @early, ptr null},
			{i32, ptr, ptr} {i32 9, ptr @late, ptr null}]
		define internal spir_kernel void @late() { ret void }
		define internal spir_func void @early() { ret void }
		`
	emptyKernel = "define spir_kernel void @k() { ret void }\n"
	aborting    = `define spir_func void @check(i32 %n) {
			%bad = icmp eq i32 %n, 0
			br i1 %bad, label %fail, label %done
		fail:
			call spir_func void @_Z16__spirv_AbortKHRj(i32 %n)
			br label %done
		done:
			%code = phi i32 [1, %0], [2, %fail]
			call void @llvm.trap()
			ret void
		}
		declare spir_func void @_Z16__spirv_AbortKHRj(i32)
		declare void @llvm.trap()
		define spir_kernel void @k(i32 %n) { call spir_func void @check(i32 %n)  ret void }`
	fusedAndNot = `define spir_kernel void @k(ptr addrspace(1) %p, float %x) {
			%product = fmul contract float %x, %x
			%sum = fadd float %product, %x
			%loose = fadd fast float %sum, %x
			store float %loose, ptr addrspace(1) %p
			ret void
		}
		`
	rustsCleanup = `define spir_kernel void @k() personality ptr @unwind {
			ret void
		cleanup:
			%exception = insertvalue {ptr, i32} poison, i32 0, 1
			resume {ptr, i32} %exception
		}
		declare i32 @unwind(...)`
	fastByDefault = "!spirv.ExecutionMode = !{!0}\n!0 = !{ptr @k, i32 6028, float poison, i32 65537}"
)

func TestWhatOtherLanguagesSend(t *testing.T) {
	for _, c := range []struct {
		name, source, extension string
		env                     translator.TargetEnv
		spirv, back             []string
	}{
		{name: "a personality", source: rustsCleanup, spirv: []string{"OpEntryPoint", "not OpUnreachable"}},
		{name: "constructors", source: constructors + emptyKernel,
			spirv: []string{`"Initializer_late"`, `"Finalizer_early"`, " Initializer\n", " Finalizer\n", "not FunctionPointers"},
			back: []string{"@early()\n  call spir_func void @late()\n  ret", "@late()\n  call spir_func void @early()\n  ret",
				"@llvm.global_ctors = appending", "ptr @Initializer_late, ptr null"}},
		{name: "a program's constructors beside function pointers", source: constructors + emptyKernel, extension: "+all",
			spirv: []string{" Initializer\n", "not global_ctors"}},
		{name: "a constant that the host writes", source: "@c = addrspace(1) externally_initialized constant i32 1", back: []string{"global i32 1"}},
		{name: "a vtable among generic functions", extension: "+all", source: `target datalayout = "P4"
			@vtable = addrspace(1) constant ptr addrspace(1) addrspacecast (ptr addrspace(4) @method to ptr addrspace(1))
			define spir_func void @method(ptr %own) addrspace(4) { ret void }
			define spir_func void @caller(ptr %own) addrspace(4) {
				%code = load ptr addrspace(1), ptr addrspace(1) @vtable
				call spir_func addrspace(1) void %code(ptr %own)
				ret void
			}`, back: []string{"@method(ptr %own)"}},
		{name: "a parameter that HIP makes generic by its bits", source: `define spir_kernel void @k(ptr addrspace(1) %p) {
				%bits = ptrtoint ptr addrspace(1) %p to i64
				%generic = inttoptr i64 %bits to ptr addrspace(4)
				store float 1.0, ptr addrspace(4) %generic
				ret void
			}`, spirv: []string{"not OpConvert"}, back: []string{`"float*"`}},
		{name: "byref", source: `define spir_kernel void @k(ptr addrspace(2) byref({i8, i64}) align 8 %s, ptr addrspace(1) %p) {
				%generic = addrspacecast ptr addrspace(2) %s to ptr addrspace(4)
				store ptr addrspace(4) %generic, ptr addrspace(1) %p
				ret void
			}`, back: []string{"ptr byval("}},
		{name: "a struct among variable arguments", source: `define internal i32 @f(...) {
				%list = alloca ptr
				call void @llvm.va_start.p0(ptr %list)
				%copy = va_arg ptr %list, ptr
				store i32 7, ptr %copy
				ret i32 0
			}
			define spir_func i32 @g(ptr %own) { %r = call i32 (...) @f(ptr byval([3 x i32]) %own)  ret i32 %r }`,
			spirv: []string{"OpCopyMemorySized"}, back: []string{"i64 12", "not ..."}},
		{name: "a literal that printf takes as an address", source: `@format = addrspace(1) constant [9 x i8] c"%p %s%zu\00"
			@text = addrspace(1) constant [2 x i8] c"a\00"
			declare i32 @printf(ptr addrspace(1), ...)
			define spir_kernel void @k() {
				call i32 (ptr addrspace(1), ...) @printf(ptr addrspace(1) @format, ptr addrspace(1) @text, ptr addrspace(1) @text, i64 1)
				ret void
			}`, spirv: []string{"not relaxed_printf"}, back: []string{`c"%p %s%lu\00"`, "ptr addrspace(1) @text, ptr addrspace(2) @"}},
		{name: "the intrinsics of LLVM's back end", source: `define spir_kernel void @k(ptr addrspace(1) %p) {
				%id = call i64 @llvm.spv.thread.id.in.group.i64(i32 1)
				call void @llvm.spv.group.memory.barrier.with.group.sync()
				%other = call i64 @llvm.spv.wave.readlane.i64(i64 %id, i32 2)
				store i64 %other, ptr addrspace(1) %p
				ret void
			}`, back: []string{"@_Z12get_local_idj(i32 1)", "@_Z7barrierj(i32 3)", "sub_group_shuffle"}},
		{name: "an abort", source: aborting, extension: "SPV_KHR_abort", spirv: []string{"OpAbortKHR", "not llvm.trap"},
			back: []string{"@llvm.trap()\n  unreachable", "not bort"}},
		{name: "an abort's message", source: aborting, extension: "SPV_KHR_abort", env: translator.SPVIR,
			back: []string{"@_Z16__spirv_AbortKHRj(i32 %n)\n  unreachable", "not llvm.spv"}},
		{name: "an abort with no extension", source: aborting, extension: "+all", spirv: []string{"not Abort", "not llvm."}},
		{name: "contraction by the operation", source: fusedAndNot, extension: "SPV_KHR_float_controls2",
			spirv: []string{"FPFastMathDefault", "FPFastMathMode AllowContract\n", "AllowTransform", "not ContractionOff", "not |Fast"},
			back:  []string{"fmul contract float", "fadd float", "i32 6028, float poison, i32 0}"}},
		{name: "a default that an operation narrows", source: fusedAndNot + fastByDefault, extension: "SPV_KHR_float_controls2",
			spirv: []string{" 65537\n"}, back: []string{"i32 6028, float poison, i32 65536}"}},
		{name: "a default with no extension", source: fusedAndNot + fastByDefault, extension: "+all", spirv: []string{"ContractionOff", "not FloatControls2"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			module := toSPIRV(t, []byte(triple+c.source), translator.SPIRVOptions{Extensions: strings.Fields(c.extension)})
			testtool.Validate(t, module)
			mustHold(t, disassemble(t, module), c.spirv...)
			back := toLLVM(t, module, translator.LLVMOptions{Text: true, TargetEnv: c.env})
			mustHold(t, string(back), c.back...)
			testtool.Validate(t, toSPIRV(t, back, translator.SPIRVOptions{Extensions: strings.Fields(c.extension)}))
			streamed, err := translator.ToLLVM(t.Context(), module, translator.LLVMOptions{TargetEnv: c.env})
			if err != nil {
				t.Fatal(err)
			}
			verifyQuietly(t, 22, streamed)
		})
	}
}

func TestBitcodeHasTheSameMeaning(t *testing.T) {
	const variadic = "define i64 @next(ptr addrspace(4) %list) { %x = va_arg ptr addrspace(4) %list, i64  ret i64 %x }\n"
	source := []byte(triple + variadic + rustsCleanup)
	fromText, fromBitcode := toSPIRV(t, source, translator.SPIRVOptions{}), toSPIRV(t, testtool.Run(t, source, "llvm-as-19"), translator.SPIRVOptions{})
	if !bytes.Equal(fromText, fromBitcode) {
		t.Errorf("text gives\n%s\nand bitcode\n%s", disassemble(t, fromText), disassemble(t, fromBitcode))
	}
}

func TestTheBareTripleIsAKernelsOrAShaders(t *testing.T) {
	module := toSPIRV(t, []byte(`target triple = "spirv-unknown-unknown"`+"\n"+emptyKernel), translator.SPIRVOptions{})
	mustHold(t, disassemble(t, module), "Physical64 OpenCL")
	_, err := translator.ToSPIRV(t.Context(), []byte(`target triple = "spirv1.5-unknown-vulkan1.2-compute"`+"\ndefine void @main() { ret void }"), translator.SPIRVOptions{})
	if err == nil || !strings.Contains(err.Error(), "is a shader") {
		t.Errorf("got %v", err)
	}
}

func TestConstructorsOutliveACut(t *testing.T) {
	ctx := irtest.Verifying(t)
	module, err := translator.Load(ctx, []byte(triple+constructors+emptyKernel), translator.LoadOptions{})
	if err == nil {
		module, err = module.Keep(ctx, "k")
	}
	if err == nil {
		module, err = module.Executable(ctx, translator.ExecutableOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := module.Kernel(""); err != nil {
		t.Errorf("a constructor counts as a kernel: %v", err)
	}
	plain, structors, err := module.WithPlainStructors(ctx)
	if err != nil || len(structors.Initializers) != 1 || len(structors.Finalizers) != 1 {
		t.Fatalf("got %v, %v", structors, err)
	}
	text, err := plain.ToPTX(ctx, translator.PTXOptions{Target: "sm_80"})
	if err != nil {
		t.Fatal(err)
	}
	mustHold(t, string(text), ".entry "+structors.Initializers[0], ".entry "+structors.Finalizers[0])
}

func TestAddressSpacesTakeAConsumersNumbers(t *testing.T) {
	module := toSPIRV(t, []byte(triple+constructors+`@table = addrspace(2) constant [2 x float] [float 1.0, float 2.0]
		define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(2) %c, i32 %n) {
			%own = alloca [2 x float]
			call void @llvm.lifetime.start.p0(i64 8, ptr %own)
			call void @llvm.memcpy.p0.p2.i64(ptr %own, ptr addrspace(2) @table, i64 8, i1 false)
			%generic = addrspacecast ptr %own to ptr addrspace(4)
			%x = call spir_func float @_Z5fractfPU3AS4f(float 1.5, ptr addrspace(4) %generic)
			%y = call spir_func float @_Z5fractfPf(float %x, ptr %own)
			call spir_func void @_Z4minePf(ptr %own)
			store ptr @early, ptr addrspace(1) %p
			%code = load volatile ptr, ptr addrspace(1) %p
			call spir_func void %code()
			ret void
		}
		declare spir_func void @_Z4minePf(ptr)
		declare spir_func float @_Z5fractfPU3AS4f(float, ptr addrspace(4))
		declare spir_func float @_Z5fractfPf(float, ptr)`), translator.SPIRVOptions{Extensions: []string{"+all"}})
	for _, c := range []struct {
		options translator.LLVMOptions
		want    []string
	}{
		{translator.LLVMOptions{AddressSpaces: map[uint32]uint32{0: 5, 2: 4, 4: 0}, FunctionAddressSpace: new(uint32(0))}, []string{
			"align 4, addrspace(5)", "@llvm.memcpy.p5.p4.i64(", "@_Z5fractfPf(float, ptr)", "@_Z5fractfPU3AS5f(float, ptr addrspace(5))",
			"@_Z4minePf(ptr addrspace(5))", "!{i32 1, i32 4, i32 0}", `-A5"`, "addrspacecast (ptr @early to ptr addrspace(5))"}},
		{translator.LLVMOptions{AddressSpaces: map[uint32]uint32{0: 5}}, []string{`-A5-P5"`, "@early() addrspace(5)"}},
		{translator.LLVMOptions{AddressSpaces: map[uint32]uint32{4: 0}}, []string{"not addrspacecast", "not _Z5fractfPU"}},
		{translator.LLVMOptions{FunctionAddressSpace: new(uint32(9))}, []string{`-P9"`, "@early() addrspace(9)"}},
	} {
		verifyQuietly(t, 22, toLLVM(t, module, c.options))
		c.options.Text = true
		back := toLLVM(t, module, c.options)
		verifyQuietly(t, 19, back)
		mustHold(t, string(back), c.want...)
	}
}

func TestAnExitHandlerIsDroppedOnlyIfItCannotBeMissed(t *testing.T) {
	const program = `@object = internal addrspace(1) global {i32, ptr addrspace(1)} zeroinitializer
		@format = internal addrspace(2) constant [2 x i8] c"!\00"
		declare i32 @__cxa_atexit(ptr, ptr addrspace(1), ptr addrspace(1))
		declare i32 @printf(ptr addrspace(2), ...)
		declare spir_func void @imported()
		define internal spir_func void @work(ptr addrspace(1) %this) {
			BODY
			ret void }
		define internal spir_func void @destroy(ptr addrspace(1) %this) { call spir_func void @work(ptr addrspace(1) %this)  ret void }
		define spir_kernel void @k() { call i32 @__cxa_atexit(ptr @destroy, ptr addrspace(1) @object, ptr addrspace(1) null)  ret void }
		`
	const clearsItself = `%slot = alloca ptr addrspace(1)
		store ptr addrspace(1) %this, ptr %slot
		%own = load ptr addrspace(1), ptr %slot
		store i32 0, ptr addrspace(1) %own`
	with := func(body string) string { return strings.Replace(program, "BODY", body, 1) }
	mustHold(t, disassemble(t, toSPIRV(t, []byte(triple+with(clearsItself)), translator.SPIRVOptions{})), "not __cxa_atexit")
	for name, source := range map[string]string{
		"prints":              with("call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format)"),
		"calls an import":     with("call spir_func void @imported()"),
		"writes to a buffer":  with("%buffer = load ptr addrspace(1), ptr addrspace(1) %this\nstore i32 1, ptr addrspace(1) %buffer"),
		"precedes finalizers": with(clearsItself) + constructors,
	} {
		_, err := translator.ToSPIRV(irtest.Verifying(t), []byte(triple+source), translator.SPIRVOptions{})
		if err == nil || !strings.Contains(err.Error(), `the destructor "destroy"`) {
			t.Errorf("one that %s gives %v", name, err)
		}
	}
}

func TestAnAliasThatALinkCouldGetWrongIsRefused(t *testing.T) {
	const (
		ofVariable = "@v = addrspace(1) global i8 0\n@w = alias i8, ptr addrspace(1) @v\n" + emptyKernel
		weak       = "@w = weak alias void (), ptr @f\ndefine spir_func void @f() { ret void }"
		ofWeak     = "@w = alias void (), ptr @f\ndefine weak spir_func void @f() { ret void }"
	)
	ctx := irtest.Verifying(t)
	for _, source := range []string{ofVariable, weak, ofWeak} {
		_, err := translator.ToSPIRV(ctx, []byte(triple+source), allowing("SPV_AMD_weak_linkage"))
		if err == nil || !strings.Contains(err.Error(), `the alias "w"`) {
			t.Errorf("got %v for:\n%s", err, source)
		}
	}
	mustHold(t, disassemble(t, toSPIRV(t, []byte(triple+weak), translator.SPIRVOptions{})), `"w" Export`)

	// Nothing is linked to a whole program.
	m, err := translator.Load(ctx, []byte(triple+ofVariable), translator.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if m, err = m.Executable(ctx, translator.ExecutableOptions{}); err != nil {
		t.Fatal(err)
	}
	if _, err := m.ToSPIRV(ctx, translator.SPIRVOptions{}); err != nil {
		t.Error(err)
	}
}
