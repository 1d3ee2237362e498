package ptx_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/lower/ptx"
	"github.com/spirvbridge/spirvbridge/translator"
)

func local(size int) conformance.Arg { return conformance.Arg{Kind: conformance.LocalArg, Size: size} }

func TestCalls(t *testing.T) {
	const source = `#define CALLED __attribute__((noinline))
	typedef struct { char c; float3 v; short s[3]; } Nested;
	typedef union { struct { char a; int b; }; ushort words[4]; } Padded;
	typedef struct __attribute__((packed)) { char c; long l; } Packed;
	typedef struct { int many[200]; } Large;
	CALLED Nested bump(Nested n, int at) { n.c++; n.v *= 2; n.s[at] = -7; return n; }
	CALLED int second(Padded p) { return p.words[1]; }
	CALLED long unpack(Packed p) { return p.l; }
	CALLED int at(Large l, int i) { return l.many[i]++; }
	CALLED char3 narrow(char c, bool negate, ushort2 u, half h) { return (char3)(negate ? -c : c, u.y, h); }
	CALLED int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
	kernel void k(global long *out, Nested n, Padded p, Large l, char c, float3 v) {
		Nested m = bump(n, c);
		Packed packed = {1, 0x0102030405060708 + c};
		char3 three = narrow(c, c > 0, (ushort2)(1, 9), v.z);
		long all[] = {m.c, m.v.z, m.s[2], n.s[2], second(p), unpack(packed), at(l, 100 + c), at(l, 100 + c), three.x, three.y, three.z, fibonacci(5 * c)};
		for (int i = 0; i < 12; i++) out[i] = all[i];
	}`
	large := make([]int32, 200)
	large[102] = 44
	for _, level := range []string{"-O0", "-O2"} {
		text, out := lower(t, compile(t, source, level), cuda), make([]int64, 12)
		load(t, text).run("k", []int{1}, buffer(out), value[uint32](5, 0, 0, 0, 0, 0, 0x40400000, 0, 0, 30, 0, 0),
			value[uint16](1, 2, 3, 4), value(large...), value[uint8](2), value[float32](0, 0, 11, 0))
		expect(t, level, out, 6, 6, -7, 30, 2, 0x010203040506070a, 44, 44, -2, 9, 11, 55)
		mentions(t, string(text), ".param .align 16 .b8 k_param_1[48]", ".param .u8 k_param_4", ".param .align 16 .b8 k_param_5[16]")
		assemble(t, text)
	}
}

func TestStructsThatAreOnlyReadAreNotCopied(t *testing.T) {
	text := lower(t, compile(t, `typedef struct { char c; float weights[3]; } Filter;
	kernel void k(global float *out, Filter f) { out[get_local_id(0)] = f.c * f.weights[get_local_id(0)]; }`), cuda)
	out := make([]float32, 3)
	load(t, text).run("k", []int{3}, buffer(out), value[uint32](2, 0x3f800000, 0x40000000, 0x40400000))
	expect(t, "products", out, 2, 4, 6)
	mentions(t, string(text), "!.local")
	assemble(t, text)
}

// Shared memory starts at address 0, which must not look like the null pointer.
func TestAddressSpaces(t *testing.T) {
	input := compile(t, `
	__attribute__((noinline)) int kind(int *p) { return !p + 2 * !!to_local(p) + 4 * !!to_global(p) + 8 * !!to_private(p) + (p ? 16 * *p : 0); }
	kernel void k(global int *out, local int *given, int no) {
		local int own[2];
		int mine = 3;
		*given = 1, own[1] = 2, *out = 4;
		local int *none = no ? given : 0;
		int kinds[] = {kind(given), kind(own + 1), kind(&mine), kind(out), kind(none), given != 0, get_fence((int *)given)};
		for (int i = 0; i < 7; i++) out[i] = kinds[i];
	}`, "-O0")
	for _, options := range []translator.PTXOptions{cuda, openCL} {
		text, out := lower(t, input, options), make([]int32, 7)
		load(t, text).run("k", []int{1}, buffer(out), local(4), value[int32](0))
		expect(t, "kinds", out, 18, 34, 56, 68, 1, 1, 1)
		assemble(t, text)
	}
}

func TestArraysOfScalarsCanBeReadAsVectors(t *testing.T) {
	text := lower(t, compile(t, `kernel void k(global float2 *out) {
		volatile local ushort shared[2];
		volatile ushort own[2];
		own[0] = shared[1] = 0x3c00, own[1] = shared[0] = 0x4000;
		out[0] = vloada_half2(0, (private half *)own), out[1] = vloada_half2(0, (local half *)shared);
	}`), cuda)
	out := make([]float32, 4)
	load(t, text).run("k", []int{1}, buffer(out))
	expect(t, "halves", out, 1, 2, 2, 1)
}

func TestInitializers(t *testing.T) {
	input := compile(t, `
	extern global int later[3];
	global struct { char c; int *generic_one; global int *global_one; } aligned = {7, later + 1, later + 2};
	global struct __attribute__((packed)) { char c; global int *p; short s; } packed = {1, later, -2};
	global int later[3] = {10, 20, 30};
	constant float3 table[1000] = {(float3)(1, 2, 3), (float3)(4, 5, 6)};
	constant char *constant words[] = {"one", "two"};
	kernel void k(global int *out, int one) {
		int all[] = {aligned.c, *aligned.generic_one, *aligned.global_one, *packed.p, packed.s, table[one].z, table[999 * one].x, words[one][1]};
		for (int i = 0; i < 8; i++) out[i] = all[i];
	}`, "-O0")
	for _, options := range []translator.PTXOptions{oldest, openCL} {
		text, out := lower(t, input, options), make([]int32, 8)
		load(t, text).run("k", []int{1}, buffer(out), value[int32](1))
		expect(t, options.Target, out, 7, 20, 30, 10, -2, 6, 0, 'w')
		assemble(t, text)
	}
}

func TestPhisThatSwap(t *testing.T) {
	text := lower(t, module(`define spir_kernel void @k(ptr addrspace(1) %out) {
	entry:
	  br label %loop
	loop:
	  %a = phi <2 x i8> [ <i8 1, i8 2>, %entry ], [ %b, %loop ]
	  %b = phi <2 x i8> [ <i8 3, i8 4>, %entry ], [ %a, %loop ]
	  %i = phi i8 [ 254, %entry ], [ %next, %loop ]
	  %next = add i8 %i, 1
	  switch i8 %next, label %loop [ i8 2, label %done ]
	done:
	  %all = shufflevector <2 x i8> %a, <2 x i8> %b, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
	  %word = bitcast <4 x i8> %all to i32
	  store i32 %word, ptr addrspace(1) %out, align 1
	  ret void
	}`), cuda)
	out := make([]uint8, 4)
	load(t, text).run("k", []int{1}, buffer(out))
	expect(t, "lanes", out, 3, 4, 1, 2)
}

func TestPrintf(t *testing.T) {
	text := lower(t, compile(t, `kernel void k(constant int *n) {
		printf("%s %v2hhd|%#v2lx|%.1v2hlf 100%%\n", *n ? "yes" : "no", (char2)(-1, 2), (ulong2)(1UL << 40, 3), (float2)(0.5f, 2));
		printf("%v16d %v16d %d\n", (int16)(1), (int16)(2), *n);
	}`), openCL)
	p := load(t, text)
	p.run("k", []int{1}, buffer([]int32{3}))
	want := "yes -1,2|0x10000000000,0x3|0.5,2.0 100%\n" + strings.Repeat("1,", 15) + "1 " + strings.Repeat("2,", 15) + "2 3\n"
	if p.printed.String() != want {
		t.Errorf("printed %q, want %q", &p.printed, want)
	}
	assemble(t, text)
}

func TestImagesAssemble(t *testing.T) {
	source := "constant sampler_t fixed = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;\n"
	for kind, lanes := range map[string]string{"1d": "", "1d_array": "2", "2d": "2", "2d_array": "4", "3d": "4"} {
		source += fmt.Sprintf(`
		float4 helper%[1]s(read_only image%[1]s_t in, sampler_t s, float%[2]s at) { return read_imagef(in, s, at); }
		kernel void k%[1]s(read_only image%[1]s_t in, write_only image%[1]s_t out, sampler_t s, float%[2]s at, int%[2]s to) {
			write_imagef(out, to, helper%[1]s(in, s, at) + read_imagef(in, fixed, at) + get_image_width(in));
			write_imageui(out, to, read_imageui(in, to) + (uint)get_image_channel_order(out));
		}`, kind, lanes)
	}
	text := lower(t, compile(t, source, "-O0"), openCL)
	mentions(t, string(text), "addr_mode_0 = mirror", "filter_mode = linear, force_unnormalized_coords = 0", "tex.a2d.v4.f32.f32", "tex.3d.v4.u32.s32")
	assemble(t, text)
}

func TestWhatPtxasCannotRecover(t *testing.T) {
	input := compile(t, `
	float4 scale(const float4 *p, float by) { float4 copy[1] = {*p}; return copy[0] * by; }
	__attribute__((reqd_work_group_size(64, 2, 1)))
	kernel void k(global float4 *restrict y, global const float4 *restrict x, float a) {
		size_t i = get_global_id(0);
		y[i] += scale(x + i, a) + a / x[0].x;
	}`, "-O1", "-Xclang", "-disable-llvm-passes", "-ffp-contract=fast")
	mentions(t, string(lower(t, input, cuda)), ".reqntid 64, 2, 1", "ld.global.v4.b32", "st.global.v4.b32", "fma.rn.f32", "div.full.f32",
		"!.local", "!cvta", "!call", "!%ntid")
}

func TestLoopsThatMustStayRolled(t *testing.T) {
	text := lower(t, compile(t, `kernel void k(global int *p, int n) {
		#pragma nounroll
		for (int i = 0; i < n; i++) p[i] += i;
		for (int i = 0; i * i <= n; i++) p[i] *= p[i + 1];
	}`, "-O0"), cuda)
	numbers := []int32{2, 3, 4}
	load(t, text).run("k", []int{1}, buffer(numbers), value[int32](2))
	expect(t, "numbers", numbers, 8, 16, 4)
	expect(t, "pragmas", []int{bytes.Count(text, []byte(":\n\t.pragma \"nounroll\";"))}, 1)
	assemble(t, text)
}

func TestEveryTargetAssembles(t *testing.T) {
	input, folder := compile(t, atomics), t.TempDir()
	for name := range strings.SplitSeq(ptx.TargetNames(), ", ") {
		path, gpu := filepath.Join(folder, name+".ptx"), "sm_121"
		if strings.HasSuffix(name, "a") {
			gpu = name
		}
		must(0, os.WriteFile(path, lower(t, input, translator.PTXOptions{Target: name}), 0o600))
		testtool.Judge(t, nil, "ptxas", "-arch="+gpu, "-O0", path, "-o", path+".cubin")
	}
}

func TestFloatingPointLiberties(t *testing.T) {
	const source = "kernel void k(global float *restrict y, global const float *restrict x) { *y = x[0] * x[1] + x[2] / x[3]; }"
	strict := compile(t, source, "-ffp-contract=off", "-cl-fp32-correctly-rounded-divide-sqrt")
	mentions(t, string(lower(t, strict, cuda)), "mul.rn.f32", "add.rn.f32", "div.rn.f32", "ld.global.nc.b32", "!fma")
	spirv := must(translator.ToSPIRV(irtest.Verifying(t), strict, translator.SPIRVOptions{}))
	mentions(t, string(lower(t, spirv, cuda)), "mul.rn.f32", "div.rn.f32")
	with := func(input []byte, correctlyRounded bool, tuning translator.Tuning) string {
		return string(lower(t, input, translator.PTXOptions{Target: "sm_90", CorrectlyRounded: correctlyRounded, Tuning: tuning}))
	}
	mentions(t, with(spirv, false, translator.Tuning{RelaxedDivideSqrt: true}), "mul.rn.f32", "div.full.f32")
	mentions(t, with(spirv, false, translator.Tuning{BuildOptions: "-DN=1 -cl-fast-relaxed-math"}), "fma.rn.f32", "div.full.f32")
	mentions(t, with(spirv, true, translator.Tuning{RelaxedDivideSqrt: true}), "div.rn.f32")
	lax := compile(t, source) // whose division has !fpmath
	mentions(t, with(lax, false, translator.Tuning{}), "div.full.f32")
	mentions(t, with(lax, false, translator.Tuning{BuildOptions: "-cl-fp32-correctly-rounded-divide-sqrt"}), "div.rn.f32")
}

func TestNames(t *testing.T) {
	names := map[string]string{"plain_1": "plain_1", "add": "add", "a$b": "a$b", "$L1": "$L1", "_": "$$_", "1st": "$$1st", "WARP_SZ": "$$WARP_SZ",
		"a.b\n;é\xff": "$$a$2Eb$0A$3B$C3$A9$FF", "%r1": "$$$25r1", "vprintf": "$$vprintf", "add_param_0": "add_param_0"}
	source := `@"\22 }" = internal addrspace(1) global i32 5
	@"$L2" = addrspace(1) global i32 2
	define internal i32 @"%rd0"() noinline { %v = load i32, ptr addrspace(1) @"\22 }"
	  br label %a
	a: br label %b
	b: %w = load i32, ptr addrspace(1) @"$L2"
	  %sum = add i32 %v, %w
	  ret i32 %sum }
	`
	for name := range names {
		source += fmt.Sprintf(`define spir_kernel void @"\%s"(ptr addrspace(1) %%p) { %%v = call i32 @"%%rd0"()
		store i32 %%v, ptr addrspace(1) %%p
		ret void }
		`, strings.ReplaceAll(fmt.Sprintf("% X", name), " ", `\`))
	}
	text := lower(t, module(source), cuda)
	p := load(t, text)
	for name, want := range names {
		out := []int32{0}
		p.run(name, []int{1}, buffer(out))
		expect(t, name, out, 7)
		mentions(t, string(text), ".entry "+want+"(")
	}
	assemble(t, text)
}

func TestRefusals(t *testing.T) {
	kernel := func(params, body string) []byte {
		return module("define spir_kernel void @k(" + params + ") {\n" + body + "\nret void }\n" +
			"declare void @missing()\ndeclare float @_Z3sinf(float)\ndeclare target(\"spirv.Queue\") @_Z17get_default_queuev()")
	}
	for _, c := range []struct {
		input   []byte
		options translator.PTXOptions
		want    string
	}{
		{kernel(`target("spirv.Pipe", 0) %p`, ""), cuda, `in function "k": PTX has no pipes`},
		{kernel("", `call target("spirv.Queue") @_Z17get_default_queuev()`), cuda, `in function "k": PTX has no device-side enqueue, which OpGetDefaultQueue needs`},
		{kernel(`target("spirv.Sampler") %s`, ""), cuda, "need OpenCL's calling convention"},
		{kernel("", "call void @missing()"), cuda, `"missing" is not defined`},
		{kernel("", `call void asm "nop", ""()`), cuda, "inline assembly"},
		{kernel("ptr %f", "call void %f()"), cuda, "function pointers"},
		{kernel("i32 %n", "%a = alloca i8, i32 %n"), cuda, "variable length"},
		{kernel("ptr byval([5000 x i8]) %p", ""), cuda, "parameters take 5000 bytes"},
		{kernel("float %x, ptr addrspace(1) %p", "%y = call float @_Z3sinf(float %x)\nstore float %y, ptr addrspace(1) %p"), translator.PTXOptions{Target: "sm_90", Libdevice: "nowhere.bc"},
			"sinf needs NVIDIA's libdevice, which is not at nowhere.bc: install the CUDA toolkit or conda-forge's cuda-nvvm-tools"},
		{module("@a = addrspace(1) global ptr addrspace(1) @a"), cuda, `"a" leads to a cycle`},
		{module("@big = addrspace(3) global [50000 x i8] undef\ndefine spir_kernel void @k() { store i8 1, ptr addrspace(3) @big\nret void }"), cuda, `"k" take 50000 bytes`},
		{module("@far = addrspace(1) global {[9999999999 x i8], i8} {[9999999999 x i8] zeroinitializer, i8 1}"), cuda, "past the limit of 256 MiB"},
		{module(`declare half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8)
			define half @f(i8 %x) { %h = call half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8 %x)  ret half %h }`), cuda, "8-bit floats"},
		{[]byte(`target triple = "spir"`), cuda, "-target spir64"},
		{kernel("", ""), translator.PTXOptions{Target: "sm_35"}, `unknown target "sm_35": those for PTX are sm_50, `},
	} {
		_, err := translator.ToPTX(irtest.Verifying(t), c.input, c.options)
		if known, ok := errors.AsType[*translator.Error](err); !ok || known.Kind == translator.Internal || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestNewestFor(t *testing.T) {
	expect(t, "targets", []string{ptx.NewestFor(3, 5), ptx.NewestFor(9, 0), ptx.NewestFor(8, 5), ptx.NewestFor(99, 0)}, "", "sm_90", "sm_80", "sm_121")
}

func TestOutputDoesNotDependOnScheduling(t *testing.T) {
	var source strings.Builder
	for i := range 100 {
		fmt.Fprintf(&source, `kernel void k%d(global float4 *p) { printf("%[1]d %%d", work_group_reduce_add(%[1]d)); for (int i = 0; i < %[1]d; i++) p[i] = clamp(p[i + 1] * p[i + 2], p[3], p[4]); }`+"\n", i)
	}
	input := compile(t, source.String(), "-O0")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	serial := lower(t, input, cuda)
	if runtime.GOMAXPROCS(8); !bytes.Equal(serial, lower(t, input, cuda)) {
		t.Error("one thread and eight write different PTX")
	}
}

func TestBenchmarkKernelsAssemble(t *testing.T) {
	options := openCL
	options.Libdevice = libdevice(t)
	text := lower(t, compile(t, string(must(os.ReadFile("../../tests/gpu/testdata/kernels.cl"))), "-cl-std=CL1.2"), options)
	mentions(t, string(text), "!.local", "!call")
	assemble(t, text)
}

func BenchmarkLower(b *testing.B) {
	input, options := compile(b, string(must(os.ReadFile("../../tests/gpu/testdata/kernels.cl")))), cuda
	options.Libdevice = libdevice(b)
	for b.Loop() {
		lower(b, input, options)
	}
}
