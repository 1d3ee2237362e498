package host

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func mockCUDA(t *testing.T, flags ...string) (library string) {
	t.Helper()
	library = filepath.Join(t.TempDir(), "libcuda.so")
	testtool.Run(t, nil, "clang-22", append(flags, "-shared", "-fPIC", "-o", library, "testdata/mock_cuda.c")...)
	return library
}

// openMockGPU opens the one device of a mock CUDA driver, and checks at the end that all was released.
func openMockGPU(t *testing.T) *Context {
	t.Helper()
	library := mockCUDA(t)
	device := must(listDevices("no-such-loader", library))(t)[0]
	var leaks func() int32
	bind(newBinder(library), &leaks, "mockLeaks")
	c := must(device.Open())(t)
	t.Cleanup(func() {
		if err := c.Close(); err != nil || leaks() != 0 {
			t.Errorf("Close: %v, with %d objects left", err, leaks())
		}
	})
	return c
}

func buildPTX(c *Context, text string) (*Program, error) {
	return c.build(&Code{Form: FormBinary, Bytes: []byte(text)}, false)
}

func TestCUDALaunch(t *testing.T) {
	c := openMockGPU(t)
	if d := c.device; d.String() != "Mock GPU 7 (CUDA)" || d.Target != "sm_86" || d.Driver != "12.8" || d.MaxWorkGroupSize != 1024 ||
		!slices.Equal(d.Routes, []Route{RouteCUDA}) {
		t.Errorf("device = %+v", *d)
	}
	for _, launch := range []struct {
		ptx  string
		work Range
		want []uint64 // the grid, the block, shared bytes, three parameters, the offset and the dimensions
	}{
		{"// __spirvbridge_launch", Range{[]int{8, 6}, []int{4, 2}, []int{5, 9}}, []uint64{2, 3, 1, 4, 2, 1, 60128, 0, 42, 128, 5, 9, 0, 2}},
		{"// plain", Range{Global: []int{1000}}, []uint64{8, 1, 1, 125, 1, 1, 60128, 0, 42, 128, 0, 0, 0, 0}},
		{"// plain", Range{Global: []int{1024, 1 << 19}}, []uint64{128, 1 << 15, 1, 8, 16, 1, 60128, 0, 42, 128, 0, 0, 0, 0}},
		{"// plain", Range{Global: []int{131, 1, 256}}, []uint64{131, 1, 4, 1, 1, 64, 60128, 0, 42, 128, 0, 0, 0, 0}},
	} {
		seen := make([]uint64, len(launch.want))
		out := must(c.NewBuffer(Bytes(seen...)))(t)
		elapsed := must(must(buildPTX(c, launch.ptx))(t).Launch("record", launch.work, out, Local(3), Value{42}, Local(60000)))(t)
		if err := out.Read(Bytes(seen...)); err != nil || !slices.Equal(seen, launch.want) || elapsed != 250*time.Microsecond {
			t.Errorf("%v: the driver saw %v in %v, %v; want %v", launch.work, seen, elapsed, err, launch.want)
		}
	}
}

func TestCUDAErrors(t *testing.T) {
	c := openMockGPU(t)
	var refused *BuildError
	if _, err := buildPTX(c, "junk"); !errors.As(err, &refused) || refused.Log != "ptxas fatal: cannot parse 'junk'" ||
		!strings.Contains(err.Error(), "CUDA_ERROR_INVALID_PTX") {
		t.Errorf("bad PTX: %v", err)
	}
	program, one := must(buildPTX(c, "//"))(t), Range{Global: []int{1}}
	wantErrors(t, map[string]error{
		"cuMemAlloc: CUDA error 2":                   errorOf(c.NewBuffer(make([]byte, 1<<17))),
		"cuModuleGetFunction: CUDA_ERROR_NOT_FOUND":  errorOf(program.Launch("other", one)),
		"CUDA cannot pass a sampler":                 errorOf(program.Launch("record", one, Sampler{})),
		"divide a global size of 5 into groups of 2": errorOf(program.Launch("record", Range{Global: []int{5}, Local: []int{2}})),
		"at most 65535 groups in dimension 1":        errorOf(program.Launch("record", Range{Global: []int{1, 65537}})),
		"no groups of [16 16]":                       errorOf(program.Launch("record", Range{Global: []int{16, 16}, Local: []int{16, 16}})),
		"has no images":                              errorOf(c.NewImage(Image{Width: 1}, nil)),
		"has no OpenCL C compiler":                   errorOf(c.Compile("", "")),
	})
}

func TestAFaultEndsTheCUDAContext(t *testing.T) {
	c := openMockGPU(t)
	program := must(buildPTX(c, "//"))(t)
	wantErrors(t, map[string]error{"the kernel's fault has ended": errorOf(program.Launch("record", Range{Global: []int{1}}, nil))})
	wantErrors(t, map[string]error{"an earlier kernel's fault has ended": errorOf(c.NewBuffer([]byte{1}))})
}

func TestAFailedCUDADriverIsReportedBesideOtherDevices(t *testing.T) {
	library := mockCUDA(t, "-DSTALE_DRIVER")
	testtool.UseOpenCL(t)
	devices, err := listDevices(openCLLibrary(), library)
	if len(devices) == 0 || err == nil || !strings.Contains(err.Error(), "cuInit: CUDA error 803") {
		t.Errorf("got %d devices and %v", len(devices), err)
	}
}
