package amdgpu_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// These tests compare what we make of OpenCL C, by way of SPIR-V, with what clang makes of it directly.

func matches(pattern, text string) (lines []string) {
	for _, groups := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		lines = append(lines, strings.Join(strings.Fields(strings.Join(groups[1:], " ")), " "))
	}
	return lines
}

func wantSame(t *testing.T, ours, clangs []string, atLeast int) {
	t.Helper()
	if !slices.Equal(ours, clangs) || len(ours) < atLeast {
		t.Errorf("ours:\n%s\nclang's, of which there must be %d or more:\n%s", strings.Join(ours, "\n"), atLeast, strings.Join(clangs, "\n"))
	}
}

const everyArgument = `
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { char c; long l; float3 v; } Mixed;
typedef struct __attribute__((packed)) { char c; int i; } Packed;
typedef struct __attribute__((aligned(64))) { int i; } Aligned;
typedef union { short s; char bytes[5]; } Union;
kernel void numbers(char a, short b, uchar c, int d, half e, long f, float g, double h) {}
kernel void vectors(char a, char2 b, char3 c, short3 d, float3 e, int4 f, half8 g, uchar16 h, double16 i, char j) {}
kernel void records(char a, Mixed b, char c, Packed d, Aligned e, Union f, char g) {}
kernel void pointers(global float *a, local char *b, local double4 *c, char d, constant int *e, global const int *restrict f) {}
kernel void images(image1d_t a, write_only image2d_t b, read_write image3d_t c, image1d_array_t d, image2d_array_t e,
    image1d_buffer_t f, image2d_depth_t g, image2d_array_depth_t h, char i, sampler_t j) {}
kernel void objects(char a, read_only pipe int b, write_only pipe float4 c, queue_t d) {}
kernel __attribute__((reqd_work_group_size(16, 8, 4))) void hidden(char a, global size_t *out) {
	out[get_global_id(1)] = get_num_groups(0) + get_work_dim();
}`

func TestArgumentsAreAsClangs(t *testing.T) {
	describe := func(codeObject []byte) []string {
		notes := string(testtool.Run(t, codeObject, "llvm-readelf-22", "--notes", "-"))
		return matches(`\.(offset|size|value_kind|address_space|access|pointee_align|is_pipe|is_restrict|symbol|kernarg_segment_size|`+
			`kernarg_segment_align|max_flat_workgroup_size|wavefront_size|reqd_workgroup_size|language):( .*|(?:\n +- \d+)+)`, notes)
	}
	want := describe(byClang(t, everyArgument))
	for name, input := range map[string][]byte{"SPIR-V": spirv(t, everyArgument), "LLVM": testtool.Compile(t, "clang-19", everyArgument, "-O0")} {
		t.Run(name, func(t *testing.T) {
			wantSame(t, describe(lower(t, input, withTools(t, options{Target: "gfx90a"}))), want, 3*41)
		})
	}
}

// synchronization lists the atomics, fences and barriers of a kernel, without their operands.
func synchronization(t *testing.T, text string) []string {
	operations := regexp.MustCompile(`atomicrmw \w+|cmpxchg|(load|store) atomic|fence|amdgcn\.\w+\.barrier`)
	qualifiers := regexp.MustCompile(`(syncscope\("[a-z-]+"\) )?((?:monotonic|acquire|release|acq_rel|seq_cst)\b ?)+`)
	var lines []string
	for line := range strings.Lines(body(t, text, "k")) {
		if operation := operations.FindString(strings.Replace(line, " volatile", "", 1)); operation != "" {
			if !strings.HasSuffix(qualifiers.FindString(line), ") monotonic") {
				// Our SPIR-V orders local and global memory together, where clang orders only the cell's own.
				line = strings.NewReplacer(`syncscope("one-as") `, "", "-one-as", "").Replace(line)
			}
			lines = append(lines, operation+" "+qualifiers.FindString(line))
		}
	}
	return lines
}

func compareSynchronization(t *testing.T, statements []string, atLeast int) {
	source := "kernel void k(global int *out, global atomic_int *i, global atomic_uint *u, global atomic_long *wide, global atomic_float *f, " +
		"local atomic_int *shared, global int *old) {\nint expected = *out;\n" + strings.Join(statements, ";\n") + ";\n}"
	// These functions of ROCm's stay calls, so clang gets the builtins that they are made of.
	direct := regexp.MustCompile(`atomic_(\w+)_explicit`).ReplaceAllString(source, "__opencl_atomic_$1")
	wantSame(t, synchronization(t, optimized(t, spirv(t, source))), synchronization(t, string(byClang(t, direct, "-S", "-emit-llvm"))), atLeast)
}

func TestAtomicsAreAsClangs(t *testing.T) {
	var statements []string
	add := func(format string, args ...any) { statements = append(statements, fmt.Sprintf(format, args...)) }
	for _, scope := range []string{"sub_group", "work_group", "device", "all_svm_devices"} {
		for _, order := range []string{"relaxed", "acquire", "release", "acq_rel", "seq_cst"} {
			how := fmt.Sprintf("memory_order_%s, memory_scope_%s", order, scope)
			if scope == "work_group" && order == "relaxed" {
				continue // see TestRelaxedAtomicsHoldAcrossTheDevice
			}
			add("*out++ = atomic_fetch_add_explicit(i, 2, %s)", how)
			if order != "release" && order != "acq_rel" {
				add("*out++ = atomic_load_explicit(shared, %s)", how)
				add("*out++ = atomic_compare_exchange_strong_explicit(i, &expected, 3, memory_order_%s, %s)", order, how)
			}
			if order != "acquire" && order != "acq_rel" {
				add("atomic_store_explicit(wide++, 4, %s)", how)
			}
		}
	}
	for _, operation := range strings.Fields("fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_min fetch_max exchange") {
		for _, cell := range []string{"i", "u", "wide", "shared"} {
			add("*out++ = atomic_%s_explicit(%s, 5, memory_order_seq_cst, memory_scope_device)", operation, cell)
		}
	}
	add("*out++ = atomic_exchange_explicit(f, 1.5f, memory_order_relaxed, memory_scope_device)")
	add("*out++ = atomic_compare_exchange_strong_explicit(i, &expected, 3, memory_order_acq_rel, memory_order_relaxed, memory_scope_device)")
	add("*out++ = atomic_inc(old) + atomic_dec(old) + atomic_max(old, 4) + atomic_cmpxchg(old, 1, 2)")
	compareSynchronization(t, statements, len(statements))
}

func TestBarriersAndFencesAreAsClangs(t *testing.T) {
	var statements []string
	for _, statement := range []string{
		"barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)", "barrier(0)",
		"work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device)", "mem_fence(CLK_GLOBAL_MEM_FENCE)",
		"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device)",
		"atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_sub_group)",
		"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_all_svm_devices)",
	} {
		statements = append(statements, statement, "*out++ += 1") // or LLVM would merge the fences
	}
	compareSynchronization(t, statements, 17)
}

// The kernels must make the same calls, and reach local memory in the callee with the same instructions.
func TestCallsAreAsClangs(t *testing.T) {
	const source = `
typedef struct { char c; long l[9]; float3 v; } Big;
__attribute__((noinline)) Big grow(Big b, char c, float3 v) { b.l[c] += 1; b.v += v; return b; }
__attribute__((noinline)) int4 gather(local int *p, short at) { barrier(CLK_LOCAL_MEM_FENCE); return (int4)(p[at], 0, 1, 2); }
kernel void k(global Big *all, global int4 *out, local int *p, char c) {
	all[0] = grow(all[1], c, all[2].v);
	*out = gather(p, c);
}`
	ours, clangs := assembly(t, spirv(t, source), options{Target: "gfx90a"}), string(byClang(t, source, "-S"))
	for function, atLeast := range map[string]int{"k": 4, "gather": 2} {
		of := func(text string) []string {
			code := regexp.MustCompile(`(?ms)^` + function + `:.*?^\.Lfunc_end`).FindString(text)
			return matches(`(s_swappc_b64|s_barrier|ds_\w+|flat_\w+_dword|\w+@rel32@lo)`, code)
		}
		got, want := of(ours), of(clangs)
		slices.Sort(got)
		slices.Sort(want)
		wantSame(t, got, want, atLeast)
	}
}

func TestPrintfFormatsAreAsClangs(t *testing.T) {
	const source = `kernel void k(int i, long l, double d) { printf("a: %d\t%lx %5.2f\n", i, l, d); printf("%s|\a\r", "seven77"); printf("plain"); }`
	formats := func(text string) []string { // without their numbers, which clang gives out backwards
		return slices.Sorted(slices.Values(matches(`!\{!"\d+:(\d+:.*)"\}`, text)))
	}
	wantSame(t, formats(lowerToText(t, spirv(t, source), options{Target: "gfx90a"})), formats(string(byClang(t, source, "-S", "-emit-llvm"))), 3)
}

// For each access, both must come down to the same image instruction, of the same dimensions.
func TestImagesAreAsClangs(t *testing.T) {
	var source strings.Builder
	source.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable\n")
	for i, access := range []struct{ image, statement string }{
		{"image1d_t", "*out = read_imagef(im, s, at.x)"},
		{"image1d_buffer_t", "*out = read_imagef(im, n.x)"},
		{"image1d_array_t", "*out = as_float4(read_imagei(im, s, n.xy))"},
		{"image2d_t", "*out = read_imagef(im, fixed, at.xy)"},
		{"image2d_t", "*out = read_imagef(im, s, at.xy, at.z)"},
		{"image2d_t", "*out = convert_float4(read_imageh(im, n.xy))"},
		{"image2d_depth_t", "*out = read_imagef(im, s, at.xy)"},
		{"image2d_array_t", "*out = as_float4(read_imageui(im, n))"},
		{"image3d_t", "*out = read_imagef(im, s, at, at, at * 2)"},
		{"write_only image2d_t", "write_imageui(im, n.xy, as_uint4(at))"},
		{"write_only image2d_array_depth_t", "write_imagef(im, n, at.x)"},
		{"write_only image3d_t", "write_imageh(im, n, convert_half4(at))"},
	} {
		fmt.Fprintf(&source, "kernel void k%d(%s im, sampler_t s, global float4 *out, float4 at, int4 n) {\n"+
			"const sampler_t fixed = CLK_FILTER_LINEAR | CLK_ADDRESS_REPEAT | CLK_NORMALIZED_COORDS_TRUE;\n%s; }\n", i, access.image, access.statement)
	}
	accesses := func(text string) (lines []string) {
		for _, kernel := range regexp.MustCompile(`(?ms)^k\d+:.*?^\.Lfunc_end`).FindAllString(text, -1) {
			lines = append(lines, matches(`(?m)^\t(image_\w+|buffer_load_format\w+) .*?(dmask:.*)?$`, kernel)...)
		}
		return lines
	}
	ours := assembly(t, spirv(t, source.String()), options{Target: "gfx1030"})
	wantSame(t, accesses(ours), accesses(string(byClang(t, source.String(), "-mcpu=gfx1030", "-Xclang", "-cl-ext=+cl_khr_depth_images", "-S"))), 12)
}
