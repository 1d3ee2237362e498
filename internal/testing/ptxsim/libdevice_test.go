package ptxsim

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// TestLibdevice runs NVIDIA's math library, as LLVM compiles it, against Go's.
func TestLibdevice(t *testing.T) {
	functions := []struct {
		call string
		want func(float64) float64
	}{
		{"sin@(x)", math.Sin}, {"tan@(x)", math.Tan}, {"atan@(x)", math.Atan}, {"exp@(x)", math.Exp}, {"log@(x)", math.Log},
		{"erf@(x)", math.Erf}, {"cbrt@(x)", math.Cbrt}, {"tanh@(x)", math.Tanh}, {"round@(x)", math.Round},
		{"pow@(x, 2.5)", func(x float64) float64 { return math.Pow(x, 2.5) }},
		{"fmod@(x, 0.75)", func(x float64) float64 { return math.Mod(x, 0.75) }},
		{"lgamma@(x)", func(x float64) float64 { y, _ := math.Lgamma(x); return y }},
	}
	var source strings.Builder
	for _, typ := range [][2]string{{"float", "f"}, {"double", ""}} {
		for i, f := range functions {
			call := "__nv_" + strings.Replace(f.call, "@", typ[1], 1)
			name, _, _ := strings.Cut(call, "(")
			fmt.Fprintf(&source, "%[1]s %[2]s(%[1]s%[3]s); __attribute__((nvptx_kernel)) void k%[4]s%[5]d(%[1]s *p) { %[1]s x = *p; *p = %[6]s; }\n",
				typ[0], name, strings.Repeat(", "+typ[0], strings.Count(call, ",")), typ[1], i, call)
		}
	}
	ptx := testtool.Run(t, []byte(source.String()), "clang-22", "-target", "nvptx64-nvidia-cuda", "-march=sm_90", "--cuda-feature=+ptx80",
		"-O1", "-S", "-o", "-",
		"-Xclang", "-mlink-builtin-bitcode", "-Xclang", testtool.CUDA.Path(t, "nvvm/libdevice/libdevice.10.bc"), "-x", "c", "-")
	d := &Device{}
	module, buffer := must(d.Load(ptx)), must(d.Alloc(8))
	for suffix, typ := range map[string]format{"f": {scalar: f32}, "": {scalar: f64}} {
		memory := d.global(buffer)[:typ.size()]
		for i, f := range functions {
			for _, x := range []float64{0x1p-20, 0.375, -0.875, 3.25, -7.5, 41.125, 0x1p40, 0x1p100, math.NaN()} {
				store(memory, typ.encode(x))
				if err := module.Run(t.Context(), fmt.Sprint("k", suffix, i), Launch{Args: []Arg{Uint64(buffer)}}); err != nil {
					t.Fatal(err)
				}
				got, want := load(memory), typ.encode(f.want(x))
				if ulps := max(got, want) - min(got, want); ulps > 6 && (!math.IsNaN(typ.decode(got)) || !math.IsNaN(typ.decode(want))) {
					t.Errorf("%s in %s of %v = %v, want %v", f.call, typ.scalar, x, typ.decode(got), typ.decode(want))
				}
			}
		}
	}
}
