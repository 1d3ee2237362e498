package openclc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

func TestPeopleCanReadIt(t *testing.T) {
	source := written(t, testtool.Compile(t, "clang-19", `
kernel void k(global const int *in, global int *out, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    if (in[i] > 0) sum += in[i]; else barrier(CLK_LOCAL_MEM_FENCE);
  }
  *out = sum;
}`, "-cl-std=CL1.2", "-O0", "-g"), "1.2")
	wantIn(t, source, "kernel void k(global const int* in, global int* out, int n)", "uint sum = 0;", "while (as_int(i) < n) {",
		"if (in[as_int(i)] > 0) {", "} else {", "#line 5\n", "*out = as_int(sum);")
	if strings.Contains(source, "goto") || strings.Count(source, "barrier(") != 1 {
		t.Error("want no goto, and one barrier")
	}
}

func TestKernelsKeepTheirInterface(t *testing.T) {
	source := written(t, testtool.Compile(t, "clang-22", `
typedef float real;
typedef struct { char c; long l; } pair;
__attribute__((reqd_work_group_size(2, 3, 4))) __attribute__((vec_type_hint(float4))) __attribute__((work_group_size_hint(8, 1, 1)))
kernel void k(global const real *restrict A, constant ushort2 *length, volatile local int *LDA, global void *raw, pair p, uchar u, char s,
              read_only image2d_t from, write_only image3d_t to, sampler_t how, global half *h) {}`, "-cl-kernel-arg-info"), "1.2")
	wantIn(t, source, "reqd_work_group_size(2, 3, 4)", "vec_type_hint(float4)", "work_group_size_hint(8, 1, 1)", "typedef float real;",
		"global const real* restrict A,", "constant ushort2* length,", "local volatile int* LDA,", "#undef LDA\n", "global void* raw,", "pair p,",
		"uchar u,", "char s,", "read_only image2d_t from,", "write_only image3d_t to,", "sampler_t how,", "global half* h)")
}

func TestNoNameChangesTheCode(t *testing.T) {
	names := []string{"int", "float4", "kernel", "sin", "get_global_id", "INT_MIN", "NULL", "M_PI", "as_uint", "convert_int_sat", "__attribute__", "_Bool",
		"size_t", "uint_x2", "any_float", "v1", "1st", "linux", "a b", `a\0AINJECTED`, `\22; INJECTED`, `*/ INJECTED`, `??/`, `\5C`, "é", "%s", "defined"}
	module := `declare spir_func i64 @_Z13get_global_idj(i32)
		declare spir_func float @_Z3sinf(float)
		declare spir_func i32 @printf(C , ...)
		!llvm.dbg.cu = !{!0}
		!llvm.module.flags = !{!{i32 2, !"Debug Info Version", i32 3}}
		!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
		!1 = !DIFile(filename: "\22\0AINJECTED\5C??/", directory: "")
		`
	for i, name := range names {
		module += strings.NewReplacer("NAME", `"`+name+`"`, "TEXT", name, "#", fmt.Sprint(i)).Replace(`
			%NAME = type { [2 x i32] }
			@"TEXT.data" = internal addrspace(2) constant [10 x i8] c"\22\0A??/\5C%d\0A\00"
			define internal spir_func float @NAME(float %NAME) noinline {
			%y = call spir_func float @_Z3sinf(float %NAME)
			ret float %y }
			define spir_kernel void @k#(G %NAME, float %x) !kernel_arg_type !{!NAME, !NAME} !dbg !10# {
			"TEXT.":
			%id = call spir_func i64 @_Z13get_global_idj(i32 0)
			%e = getelementptr %NAME, G %NAME, i64 %id, i32 0, i32 1
			%y = call spir_func float @NAME(float %x), !dbg !DILocation(line: 3, scope: !10#)
			%n = call spir_func i32 (C , ...) @printf(C @"TEXT.data", i32 -2147483648)
			store float %y, G %e
			ret void }
			!10# = distinct !DISubprogram(name: "k", file: !1, unit: !0, spFlags: DISPFlagDefinition, type: !DISubroutineType(types: !{}))`)
	}
	source := written(t, llvm(module), "1.2")
	wantIn(t, source, `printf("\"\n?\?/\\%d\n", INT_MIN)`, `#line 3 "\"\nINJECTED\\?\?`)
	if strings.Contains(source, "\nINJECTED") || strings.Contains(source, " INJECTED;") {
		t.Error("a name has broken out")
	}
}

func TestKernelNamesThatCDoesNotAllow(t *testing.T) {
	named := func(name string) []byte { return llvm(`define spir_kernel void @"` + name + `"() { ret void }`) }
	for _, name := range []string{"a.b", "float", "main"} {
		_, err := lower(t, named(name), translator.OpenCLCOptions{Target: "cl1.2"})
		wantRefusal(t, err, name, "rename it")
		source := must(translator.ToOpenCLC(t.Context(), named(name), translator.OpenCLCOptions{Target: "cl1.2", RenameKernels: true}))
		wantIn(t, string(source.Text), "kernel void "+source.Renamed[name]+"(void)")
	}
	for _, name := range []string{"convert_float8_to_int8", "__omp_offloading_1", "_ZTSZ4mainE3$_0", "select", "SCALE", "test_pipe"} {
		wantIn(t, written(t, named(name), "1.2"), "kernel void "+name+"(void)")
	}
}

func TestWhatAVersionCannotSay(t *testing.T) {
	const call = "define spir_kernel void @k(G %g, L %l, i1 %c) {\ncall spir_func void @f(G %g, L %l, i1 %c)\nret void }\n"
	within := func(before, body string) []byte {
		return llvm(before + "\n" + call + "define internal spir_func void @f(G %g, L %l, i1 %c) noinline {\n" + body + "\nret void }")
	}
	for name, c := range map[string]struct {
		input              []byte
		function, saidBy20 string
		message            []string
	}{
		"a space that is chosen at run time": {within("", `%x = addrspacecast G %g to ANY
			%y = addrspacecast L %l to ANY
			%p = select i1 %c, ANY %x, ANY %y
			store i32 1, ANY %p`), "f", "(uint*)l", []string{"known only at run time", "cl2.0"}},
		"the same, by way of integers in memory": {within("", `%v = alloca [2 x i64]
			%y = addrspacecast L %l to ANY
			store G %g, ptr %v
			%at = zext i1 %c to i64
			%e = getelementptr i64, ptr %v, i64 %at
			%bits = ptrtoint ANY %y to i64
			store i64 %bits, ptr %e
			%p = load ANY, ptr %v
			store i32 1, ANY %p`), "k", "(uint*)(size_t)", []string{"known only at run time"}},
		"a variable that is written": {within("@count = addrspace(1) global i32 0", "store i32 1, G @count"),
			"f", "global uint count = 0;", []string{`"count"`, "cl2.0"}},
		"a pipe": {llvm(`declare spir_func i32 @__write_pipe_2(target("spirv.Pipe", 1), ANY, i32, i32)
			define spir_kernel void @k(target("spirv.Pipe", 1) %pipe, G %g) {
			%p = addrspacecast G %g to ANY
			%n = call spir_func i32 @__write_pipe_2(target("spirv.Pipe", 1) %pipe, ANY %p, i32 8, i32 4)
			ret void }`), "k", "write_pipe(", []string{"a pipe", "cl2.0"}},
		"recursion":          {within("", "call spir_func void @f(G %g, L %l, i1 %c)"), "f", "", []string{"recursion", "NVIDIA"}},
		"a function pointer": {within("", "%p = load ptr, G %g\ncall spir_func void %p()"), "f", "", []string{"function pointers", "SPV_INTEL_function_pointers"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := lower(t, c.input, translator.OpenCLCOptions{Target: "cl1.2"})
			wantRefusal(t, err, c.function, c.message...)
			if c.saidBy20 == "" {
				return
			}
			wantIn(t, written(t, c.input, "2.0"), c.saidBy20)
			wantIn(t, written(t, c.input, "3.0"), c.saidBy20, "#error")
			_, err = lower(t, c.input, translator.OpenCLCOptions{Target: "cl3.0", OnlyFeatures: true})
			wantRefusal(t, err, c.function, "which the device lacks")
		})
	}
}

func TestImagesAndSamplersAreChosenByBranches(t *testing.T) {
	source := written(t, llvm(`declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(IMAGE, target("spirv.Sampler"), <2 x i32>)
		declare spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32)
		define spir_kernel void @k(IMAGE %first, IMAGE %second, target("spirv.Sampler") %given, G %p, i32 %n) {
		%c = icmp eq i32 %n, 0
		%own = call spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32 18)
		%image = select i1 %c, IMAGE %first, IMAGE %second
		%sampler = select i1 %c, target("spirv.Sampler") %own, target("spirv.Sampler") %given
		%texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(IMAGE %image, target("spirv.Sampler") %sampler, <2 x i32> zeroinitializer)
		store <4 x float> %texel, G %p
		ret void }`), "1.2")
	wantIn(t, source, "read_imagef(first, sampler_12,", "read_imagef(second, given,", "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST")
}
