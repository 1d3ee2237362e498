package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestLowerToAMDGPU(t *testing.T) {
	t.Setenv("ROCM_PATH", testtool.CUDA.Path(t))
	source := write(t, "wave.cl", []byte("kernel void wave(global float *x) { *x = exp(*x); }"))
	if runtime.GOOS != "windows" { // a temporary file could outlast a signal
		t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	}
	output := func(name string) string { return filepath.Join(filepath.Dir(source), name) }
	for name, want := range map[string][]string{
		"wave.hsaco": {"\x7fELF", "wave.kd", "amdhsa--gfx1100"},
		"wave.ll":    {"amdgpu_kernel void @wave", "+wavefrontsize64", "preserve-sign"},
		"wave.bc":    {"BC\xc0\xde"},
		"wave.s":     {".amdhsa_kernel wave", "v_exp_f32", ".amdhsa_wavefront_size32 0"},
	} {
		args := []string{source}
		if name != "wave.hsaco" { // which is the default
			args = append(args, "-o", output(name))
		}
		succeed(t, "lower --target gfx1100 --wavefront-size 64 --flush-denormals", args...)
		written, err := os.ReadFile(output(name))
		if err != nil {
			t.Fatal(err)
		}
		wantIn(t, string(written), want...)
	}

	_, err := spirvbridge(t, "lower --target gfx90a", "--rocm-path", t.TempDir(), "-o", output("failed.hsaco"), source)
	if _, absent := os.Stat(output("failed.hsaco")); err == nil || absent == nil {
		t.Fatalf("without the libraries: %v, and the output: %v", err, absent)
	}
	wantIn(t, err.Error(), "rocm-device-libs")
}
