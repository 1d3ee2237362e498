package host

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestAMDGPURoute(t *testing.T) {
	library := filepath.Join(t.TempDir(), "libOpenCL.so")
	testtool.Run(t, nil, "clang-22", "-shared", "-fPIC", "-o", library, "testdata/mock_amd.c")
	t.Setenv("SPIRVBRIDGE_CLANG", testtool.Program(t, "clang-22"))
	t.Setenv("ROCM_PATH", testtool.CUDA.Path(t))
	device := must(listDevices(library, "no-such-driver"))(t)[0]
	if device.Target != "gfx90a" || !slices.Equal(device.Routes, []Route{RouteSource, RouteAMDGPU}) {
		t.Fatalf("device = %+v", *device)
	}
	var launches func() int32
	bind(newBinder(library), &launches, "mockLaunches")

	c, module := must(device.Open())(t), compile(t, `kernel void wave(global float *x) { *x = sin(*x); }`)
	// The mock has no compiler, so the second route takes over.
	program := must(c.Load(t.Context(), module, LoadOptions{}))(t)
	if _, err := program.Launch("wave", Range{Global: []int{1}}, nil); err != nil || program.Route != RouteAMDGPU || launches() != 1 {
		t.Errorf("route %q, %d launches, %v", program.Route, launches(), err)
	}

	load := func(target string) error {
		c.device.Target = target
		return errorOf(c.Load(t.Context(), module, LoadOptions{}))
	}
	wantErrors(t, map[string]error{"CL_INVALID_BINARY": load("gfx1100"), `unknown AMDGPU target "gfx803"`: load("gfx803")})
	if err := c.Close(); err != nil {
		t.Error(err)
	}
}
