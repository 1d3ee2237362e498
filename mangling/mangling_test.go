package mangling_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/mangling"
)

var exact = []struct{ mangled, signature string }{
	{"_Z12get_work_dimv", "get_work_dim()"},
	{"_Z5clampDv4_fS_S_", "clamp(float4, float4, float4)"},
	{"_Z5fractDv2_DhPU3AS1S_", "fract(half2, __global half2*)"},
	{"_Z10ndrange_2DPKmS0_", "ndrange_2D(const ulong*, const ulong*)"},
	{"_Z6printfPU3AS2Kcz", "printf(const __constant char*, ...)"},
	{"_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_fS1_S1_", "read_imagef(ocl_image2d_ro, ocl_sampler, float2, float2, float2)"},
	{"_Z3casPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_12memory_scope",
		"cas(volatile __generic atomic_int*, __generic int*, int, memory_order, memory_order, memory_scope)"},
	{"_Z1fPi4PipeS1_S0_", "f(int*, Pipe, Pipe, int*)"},
	{"_Z4markPU3AS4K12ocl_clkeventPU3AS4S_", "mark(const __generic ocl_clkevent*, __generic ocl_clkevent*)"},
	{"_Z6U3AS1KPU4AS12VKi", "U3AS1K(const volatile addrspace(12) int*)"},
}

func TestBothDirections(t *testing.T) {
	for _, each := range exact {
		signature, ok := mangling.Demangle(each.mangled)
		if !ok || signature.String() != each.signature || signature.Mangle() != each.mangled {
			t.Errorf("%s: got %v, %v and back %s; want %s", each.mangled, signature, ok, signature.Mangle(), each.signature)
		}
	}
}

func TestCPlusPlus(t *testing.T) {
	for mangled, want := range map[string]string{
		"_Z9broadcastIjET_N5__spv5Scope4FlagES0_y": "broadcast(Flag, uint, ulong)",
		"_Z1fRU3AS4KaPPiDF16_":                     "f(const __generic char*, ?*, half)",
		"_Z1fPfS_":                                 "f(float*, float*)",
		"_Z1fIJifEEvDpT_":                          "f(int, float)",
	} {
		if got, ok := mangling.Demangle(mangled); !ok || got.String() != want {
			t.Errorf("%s: got %v, %v; want %s", mangled, got, ok, want)
		}
	}
}

func TestOtherNames(t *testing.T) {
	for _, name := range []string{"", "sin", "_Z", "_Z3sin", "_Z9sinf", "_Z3sinS_", "_ZN1a3sinEf", "_Z3sinf.1", "_Z1f" + strings.Repeat("P", 1e6) + "i"} {
		if got, ok := mangling.Demangle(name); ok {
			t.Errorf("%.20s: got %v", name, got)
		}
	}
}

func TestEveryOverloadOfClang(t *testing.T) {
	for _, std := range []string{"CL1.2", "CL3.0"} {
		dump := testtool.Run(t, nil, "clang-22", "-target", "spir64", "-cl-std="+std, "-cl-no-stdinc", "-include", "opencl-c.h",
			"-fsyntax-only", "-Xclang", "-ast-dump=json", "-x", "cl", "-")
		names := regexp.MustCompile(`"mangledName": "(_Z\w+)"`).FindAllSubmatch(dump, -1)
		if len(names) < 10000 {
			t.Fatalf("%s: found only %d overloads", std, len(names))
		}
		for _, match := range names {
			name := string(match[1])
			if signature, ok := mangling.Demangle(name); !ok || signature.Mangle() != name {
				t.Errorf("%s: read as %v, written as %s", name, signature, signature.Mangle())
			}
		}
	}
}

func FuzzDemangle(f *testing.F) {
	for _, each := range exact {
		f.Add(each.mangled)
	}
	f.Fuzz(func(t *testing.T, name string) {
		signature, ok := mangling.Demangle(name)
		if base, _ := mangling.BaseName(name); ok && base != signature.Name {
			t.Errorf("the base name is %q, the signature's %q", base, signature.Name)
		}
	})
}

func ExampleDemangle() {
	signature, _ := mangling.Demangle("_Z5fractfPU3AS1f")
	fmt.Println(signature)
	signature.Params[1].Space = 3
	fmt.Println(signature.Mangle())
	// Output:
	// fract(float, __global float*)
	// _Z5fractfPU3AS3f
}
