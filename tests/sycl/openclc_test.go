package sycl

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// onPoCL3 has DPC++ compile a program's kernels, and loads their SPIR-V as OpenCL C on a driver with no generic pointers.
func onPoCL3(t *testing.T, name, level string) (*host.Context, *host.Program, *translator.Module) {
	compiler, path := testtool.DPCPP.Path(t, "bin/icpx"), filepath.Join(t.TempDir(), "device.bc")
	environment := []string{"PATH=" + filepath.Dir(compiler) + string(filepath.ListSeparator) + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + testtool.DPCPP.Path(t, "lib")}
	run(t, environment, compiler, level, "-fsycl", "-fsycl-device-only", "-w", "testdata/"+name+".cpp", "-o", path)
	t.Setenv("OCL_ICD_VENDORS", testtool.PoCL3.Path(t))
	ctx, c := irtest.Verifying(t), must(must(host.Devices())[0].Open())
	t.Cleanup(func() { must(0, c.Close()) })
	spirv := must(translator.ToSPIRV(ctx, must(os.ReadFile(path)), translator.SPIRVOptions{Extensions: []string{"+all"}}))
	module := must(translator.Load(ctx, spirv, translator.LoadOptions{}))
	return c, must(c.LoadModule(ctx, module, host.LoadOptions{Route: host.RouteSource})), module
}

func TestKernelsRunAsOpenCLC(t *testing.T) {
	for _, level := range []string{"-O2", "-O0"} {
		t.Run("saxpy"+level, func(t *testing.T) {
			c, program, _ := onPoCL3(t, "saxpy", level)
			x, y := must(c.NewBuffer(host.Bytes[float32](0, 1, 2, 3))), must(c.NewBuffer(host.Bytes[float32](4, 4, 4, 4)))
			must(program.Launch("_ZTS5saxpy", host.Range{Global: []int{4}}, y, host.Value(host.Bytes[float32](6)), x, host.Value(host.Bytes[float32](2))))
			got := make([]float32, 4)
			must(0, y.Read(host.Bytes(got...)))
			if want := []float32{2, 5, 8, 11}; !slices.Equal(got, want) {
				t.Errorf("y = %v, want %v", got, want)
			}
		})
		t.Run("groups"+level, func(t *testing.T) {
			const size, count = 32, 128
			c, program, module := onPoCL3(t, "groups", level)
			got, want, sum := make([]int32, count), make([]int32, count), make([]int32, 1)
			for i := range got {
				got[i], want[i] = int32(i), int32(i^(size-1))
			}
			numbers, total := must(c.NewBuffer(host.Bytes(got...))), must(c.NewBuffer(host.Bytes(sum...)))
			args := []host.Arg{host.Local(4 * size), numbers, total}
			if len(must(module.Kernel("_ZTS6groups")).Params) > len(args) { // the accessor's two ranges and its offset
				args = slices.Insert[[]host.Arg, host.Arg](args, 1, host.Value(host.Bytes[uint64](size)), host.Value(host.Bytes[uint64](size)), host.Value(host.Bytes[uint64](0)))
			}
			must(program.Launch("_ZTS6groups", host.Range{Global: []int{count}, Local: []int{size}}, args...))
			must(0, numbers.Read(host.Bytes(got...)))
			must(0, total.Read(host.Bytes(sum...)))
			if !slices.Equal(got, want) || sum[0] != count*(count-1)/2 {
				t.Errorf("the numbers are %v, and their total %d", got, sum[0])
			}
		})
	}
}
