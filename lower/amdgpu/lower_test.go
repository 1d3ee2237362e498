package amdgpu_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/lower/amdgpu"
	"github.com/spirvbridge/spirvbridge/translator"
)

const nothing = "define spir_kernel void @k() { ret void }\n"

func withModes(modes ...string) []byte {
	text, list := nothing, []string{}
	for i, mode := range modes {
		text, list = text+fmt.Sprintf("!%d = !{ptr @k, %s}\n", i, mode), append(list, fmt.Sprintf("!%d", i))
	}
	return llvm(text + "!spirv.ExecutionMode = !{" + strings.Join(list, ", ") + "}\n")
}

type lowering struct {
	input   []byte
	options options
	want    []string
}

func wantLowerings(t *testing.T, cases map[string]lowering) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { wantText(t, lowerToText(t, c.input, c.options), c.want...) })
	}
}

func TestLoweringOfLLVM(t *testing.T) {
	gfx90a := options{Target: "gfx90a"}
	wantLowerings(t, map[string]lowering{
		"a local buffer of no known alignment": {llvm("define spir_kernel void @k(ptr addrspace(3) %l) { ret void }"), gfx90a, []string{"addrspace(3) align 128"}},
		"denormals kept":                       {llvm(nothing), gfx90a, []string{"-denormal"}},
		"denormals flushed":                    {llvm(nothing), options{Target: "gfx90a", FlushDenormals: true}, []string{`"denormal-fp-math-f32"="preserve-sign,`}},
		"DenormPreserve":                       {withModes("i32 4459, i32 32"), options{Target: "gfx90a", FlushDenormals: true}, []string{"-preserve-sign"}},
		"DenormFlushToZero":                    {withModes("i32 4460, i32 64"), gfx90a, []string{`"denormal-fp-math"="preserve-sign,`, `"denormal-fp-math-f32"="ieee,`}},
		"floating-point atomics": {llvm(`define spir_kernel void @k(ptr addrspace(1) %p) {
				atomicrmw fadd ptr addrspace(1) %p, float 1.0 syncscope("device") release
				atomicrmw fmax ptr addrspace(1) %p, double 1.0 monotonic
				atomicrmw fadd ptr addrspace(1) %p, half 1.0 syncscope("workgroup") seq_cst
				ret void }`), gfx90a,
			[]string{`float 1.000000e+00 syncscope("agent") release`, "atomicrmw fmax", `syncscope("workgroup") seq_cst monotonic`}},
	})
}

func TestLoweringOfOpenCLC(t *testing.T) {
	const (
		arithmetic = `kernel void k(global float *x) { x[0] = x[1] / x[2]; x[3] = sqrt(x[4]); }`
		shuffle    = `kernel void k(global int *x) { x[get_sub_group_local_id()] = sub_group_broadcast(x[get_local_id(0)], x[1]) + sub_group_any(x[2]); }`
	)
	gfx90a := options{Target: "gfx90a"}
	wantLowerings(t, map[string]lowering{
		"OpenCL's accuracy": {spirv(t, arithmetic, "-cl-fp32-correctly-rounded-divide-sqrt"), options{Target: "gfx90a", Tuning: translator.Tuning{RelaxedDivideSqrt: true}}, []string{"!{float 2.5", "!{float 3.0"}},
		"exact by default":  {spirv(t, arithmetic, "-cl-fp32-correctly-rounded-divide-sqrt"), gfx90a, []string{"fdiv", "llvm.sqrt", "-!fpmath"}},
		"correct rounding":  {testtool.Compile(t, "clang-19", arithmetic), options{Target: "gfx90a", CorrectlyRounded: true}, []string{"fdiv", "-!fpmath"}},
		"LLVM's own accuracy": {testtool.Compile(t, "clang-19", arithmetic, "-cl-fp32-correctly-rounded-divide-sqrt"), gfx90a,
			[]string{"fdiv", "-!fpmath"}},
		"contraction": {spirv(t, `kernel void k(global float *x) { x[0] = x[1] * x[2]; }`), gfx90a, []string{"fmul contract"}},
		"no contraction": {spirv(t, "#pragma OPENCL FP_CONTRACT OFF\nkernel void k(global float *x) { x[0] += x[1] * x[2]; }"), gfx90a,
			[]string{"fmul", "-contract", "-fmuladd"}},
		"wave32":           {spirv(t, shuffle), options{Target: "gfx1100"}, []string{"ballot.i32", "ds.bpermute", "-mbcnt.hi", "+wavefrontsize32"}},
		"wave64":           {spirv(t, shuffle), gfx90a, []string{"ballot.i64", "ds.bpermute", "mbcnt.hi"}},
		"wave64 in halves": {spirv(t, shuffle), options{Target: "gfx1030", WavefrontSize: 64}, []string{"ballot.i64", "readlane", "-ds.bpermute"}},
		"an order that is not constant": {spirv(t, `kernel void k(global atomic_int *p, memory_order o, memory_scope s) { atomic_fetch_or_explicit(p, 1, o, s); }`),
			gfx90a, []string{"i32 1 seq_cst"}},
		"printf": {spirv(t, `kernel void k(int2 v) { printf("%v2hld%5.1s", v, ""); }`), gfx90a, []string{`"1:3:4:4:4:%d,%d%5.0s"`, "@__printf_alloc(i32 16)"}},
		"a function with a library's name": {spirv(t, `__attribute__((noinline)) float __ocml_sin_f32(float x) { return x + 1; }
				kernel void k(global float *x) { x[0] = sin(x[1]) + __ocml_sin_f32(x[2]); }`), gfx90a,
			[]string{"declare float @__ocml_sin_f32", "call float @own.__ocml_sin_f32"}},
		"debug information and unrolling": {testtool.Compile(t, "clang-22", "kernel void k(global int *x) {\n#pragma unroll 3\nwhile (*x) *x++ = 0; }", "-g", "-O0"),
			gfx90a, []string{`"llvm.loop.unroll.count", i32 3`, "-!DI", "-optnone"}},
		"variables": {spirv(t, `global int counter = 3; global int *global self = &counter; static constant int table[] = {1, 2, 9};
				kernel void k(global int *x) { local int l[4]; l[*x] = table[*x] + *self; barrier(CLK_LOCAL_MEM_FENCE); *x = l[1]; }`), gfx90a,
			[]string{"@counter = protected addrspace(1) global i32 3", "addrspace(4) constant [3 x i32]", "addrspace(3) global [4 x i32] undef"}},
	})
}

// Other translators write OpenCL C 1.x's atomics with the scope of a work-group.
func TestRelaxedAtomicsHoldAcrossTheDevice(t *testing.T) {
	text := lowerToText(t, llvm(`define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l) {
		atomicrmw add ptr addrspace(1) %g, i32 1 syncscope("workgroup") monotonic
		atomicrmw add ptr addrspace(3) %l, i32 2 syncscope("workgroup") monotonic
		ret void }`), options{Target: "gfx1200"})
	wantText(t, text, `i32 1 syncscope("agent-one-as")`, `i32 2 syncscope("workgroup-one-as")`)
}

func TestFlushingReachesTheHardwareMode(t *testing.T) {
	input := spirv(t, `kernel void k(global float *x) { x[0] = exp(x[1]); }`)
	wantText(t, assembly(t, input, options{Target: "gfx90a"}), ".amdhsa_float_denorm_mode_32 3")
	wantText(t, assembly(t, input, options{Target: "gfx90a", FlushDenormals: true}), ".amdhsa_float_denorm_mode_32 0", "-s_swappc")
}

// A code object has no undefined symbols, so this holds each name that we call to ROCm's libraries.
func TestLibraryFunctionsExist(t *testing.T) {
	source := "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define ALL(T) kernel void all_##T(global T *x, global int *n) { T y = *x;"
	for name := range strings.FieldsSeq("acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erfc erf exp exp2 exp10 " +
		"expm1 lgamma log log2 log10 log1p logb rsqrt sin sinh sinpi tan tanh tanpi tgamma") {
		source += "y = " + name + "(y);"
	}
	for call := range strings.FieldsSeq("atan2(y,*x) atan2pi(y,*x) fmod(y,*x) hypot(y,*x) pow(y,*x) powr(y,*x) remainder(y,*x) ldexp(y,*n) " +
		"pown(y,*n) rootn(y,*n) sincos(y,x) fract(y,x) frexp(y,n) lgamma_r(y,n) remquo(y,*x,n)") {
		source += "y = " + call + ";"
	}
	source += "*x = y; }\nALL(half) ALL(float) ALL(double)\n" + `
	kernel void rest(global float *x, image2d_array_t im) {
		*x = native_cos(native_sin(native_exp(native_exp2(native_exp10(native_log(native_log2(native_log10(native_sqrt(native_rsqrt(*x))))))))));
		printf("%d %d %d %lu", get_image_channel_order(im), get_image_channel_data_type(im), get_image_height(im), get_image_array_size(im));
	}`
	input := spirv(t, source)
	if calls := strings.Count(lowerToText(t, input, options{Target: "gfx1030"}), " @__ocml_"); calls != 2*(3*48+10) {
		t.Errorf("ocml's functions are declared or called %d times", calls)
	}
	codeObject := lower(t, input, withTools(t, options{Target: "gfx1030"}))
	wantText(t, string(testtool.Run(t, codeObject, "llvm-readelf-22", "--notes", "-")), "all_half.kd", "hidden_printf_buffer", "amdhsa.printf")
}

func TestEachGeneration(t *testing.T) {
	for _, processor := range amdgpu.Processors() {
		testtool.CUDA.Path(t, "lib", "amdgcn", "bitcode", "oclc_isa_version_"+processor[3:]+".bc")
	}
	input := spirv(t, `kernel void k(global float *x) { x[get_global_id(0)] = work_group_reduce_add(exp(x[get_local_id(0)])); }`)
	for _, c := range []struct {
		target       string
		asked, lanes int
	}{{"gfx900", 0, 64}, {"gfx950", 0, 64}, {"gfx1010", 64, 64}, {"gfx1151", 0, 32}, {"gfx1201", 0, 32}, {"gfx1201", 64, 64}} {
		codeObject := lower(t, input, withTools(t, options{Target: c.target, WavefrontSize: c.asked}))
		wantText(t, string(testtool.Run(t, codeObject, "llvm-readelf-22", "--notes", "-")), "amdhsa--"+c.target, fmt.Sprint(".wavefront_size: ", c.lanes))
	}
}

func TestOtherClangs(t *testing.T) {
	input := spirv(t, `typedef struct { int i[3]; } S;
		kernel void k(global float *x, S s, image2d_t im) { *x = exp(read_imagef(im, (int2)s.i[1]).x) + sub_group_reduce_max(*x); }`)
	for clang, version := range map[string]string{testtool.Program(t, "clang-19"): "19", testtool.Clang23.Path(t, "bin", "clang-23"): "23"} {
		o := withTools(t, options{Target: "gfx1100", WavefrontSize: 64, FlushDenormals: true})
		o.Clang = clang
		if codeObject := lower(t, input, o); !bytes.Contains(codeObject, []byte("k.kd")) {
			t.Errorf("clang %s made no kernel", version)
		}
	}
}

func TestRefusals(t *testing.T) {
	wantRefusals(t, map[string][]byte{
		"32-bit addresses":                []byte("target triple = \"spir\"\n" + nothing),
		`the function "f" is not defined`: llvm("declare void @f()\ndefine spir_kernel void @k() { call void @f()\nret void }"),
		`the variable "g" is not defined`: llvm("@g = external addrspace(1) global i32\ndefine spir_kernel void @k() { store i32 1, ptr addrspace(1) @g\nret void }"),
		"no function pointers":            llvm("define spir_kernel void @k(ptr %f) { call void %f()\nret void }"),
		"no 8-bit floats": llvm("declare i8 @_Z36__builtin_spirv_ConvertFP16ToE4M3EXTDh(half)\n" +
			"define spir_kernel void @k(half %x, ptr addrspace(1) %p) { %y = call i8 @_Z36__builtin_spirv_ConvertFP16ToE4M3EXTDh(half %x)\n" +
			"store i8 %y, ptr addrspace(1) %p\nret void }"),
		"no inline assembly":        llvm("define spir_kernel void @k() { call void asm sideeffect \"nop\", \"\"()\nret void }"),
		"device libraries use":      llvm("define spir_kernel void @__ocml_k() { ret void }"),
		"sub-group size [16]":       withModes("i32 35, i32 16"),
		"work-group size [64 64 1]": withModes("i32 17, i32 64, i32 64, i32 1"),
		"RoundingModeRTZ":           withModes("i32 4463, i32 32"),
		"one denormal mode":         withModes("i32 4459, i32 16", "i32 4460, i32 64"),
	})
}

func TestRefusalsOfOpenCLC(t *testing.T) {
	wantRefusals(t, map[string][]byte{
		"no pipes, which OpReadPipe":  spirv(t, `kernel void k(read_only pipe int p, global int *x) { read_pipe(p, x); }`),
		"no device-side enqueue":      spirv(t, `kernel void k(global queue_t *q) { *q = get_default_queue(); }`),
		"string literal for printf's": spirv(t, `kernel void k(constant char *s) { printf("%s!", s); }`),
	})
}

func wantRefusals(t *testing.T, inputs map[string][]byte) {
	for want, input := range inputs {
		_, err := translator.ToAMDGPU(irtest.Verifying(t), input, options{Target: "gfx90a", Format: translator.AMDGPUText})
		refusal, ok := errors.AsType[*translator.Error](err)
		ofModule := strings.Contains(want, "32-bit") || strings.Contains(want, "variable") || strings.Contains(want, "not defined") || strings.Contains(want, "libraries")
		if !ok || refusal.Kind != translator.Unsupported || !strings.Contains(refusal.Message, want) || (refusal.Function != "k") != ofModule {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestBadOptionsAndTools(t *testing.T) {
	sine := llvm(`declare float @_Z3sinf(float)
		define spir_kernel void @k(ptr addrspace(1) %p, float %x) { %y = call float @_Z3sinf(float %x)  store float %y, ptr addrspace(1) %p  ret void }`)
	tools, empty := options{Target: "gfx90a"}, t.TempDir()
	check := func(input []byte, change func(*options), want ...string) {
		t.Helper()
		o := tools
		change(&o)
		output, err := translator.ToAMDGPU(irtest.Verifying(t), input, o)
		if err == nil || output != nil {
			t.Errorf("got %d bytes, want an error with %q", len(output), want)
			return
		}
		wantText(t, err.Error(), want...)
	}
	check(sine, func(o *options) { o.Target = "gfx803" }, `"gfx803"`, "gfx900, ", "gfx1201")
	check(sine, func(o *options) { o.WavefrontSize = 32 }, "gfx90a has only wavefronts of 64")
	check(sine, func(o *options) { o.WavefrontSize = 16 }, "32 or 64 lanes, not 16")
	check(sine, func(o *options) { o.Format = 9 }, "format 9")
	check(sine, func(o *options) { o.Clang = "no-such-clang" }, "no-such-clang")
	t.Run("installed tools", func(t *testing.T) {
		installed := withTools(t, tools)
		check(sine, func(o *options) { o.Clang, o.ROCmPath = installed.Clang, empty }, filepath.Join(empty, "amdgcn", "bitcode"), "rocm-device-libs")
		check(sine, func(o *options) { o.Clang = testtool.Program(t, "clang-15") }, "needs clang 18")
		check(spirv(t, `kernel void k(global int *x) { local int big[1 << 15]; big[x[0]] = x[1]; barrier(CLK_LOCAL_MEM_FENCE); x[2] = big[x[3]]; }`),
			func(o *options) { *o = installed }, "clang-22 failed", "local memory (131072) exceeds limit")
	})

	// A clang that has no lld beside it, and does not tell its version by its name.
	alone := filepath.Join(empty, "compiler")
	if err := os.WriteFile(alone, []byte("#!/bin/sh\necho 21.1.0\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", empty)
	t.Setenv("SPIRVBRIDGE_CLANG", "")
	check(sine, func(o *options) { o.Clang = alone }, "no ld.lld in "+empty, "lld-21")
	check(sine, func(o *options) { o.Clang = "" }, "clang-N on the PATH", "clang package")
	wantText(t, string(lower(t, sine, options{Target: "gfx90a", Format: translator.AMDGPUText})), "amdgpu_kernel", "@__ocml_sin_f32")
}
