package main

import (
	"os"
	"strings"
	"testing"
)

func TestLowerToPTX(t *testing.T) {
	source := write(t, "k.cl", []byte("kernel void k(constant float *c, global float *y) { y[get_global_id(0)] = *c; }"))
	wantIn(t, succeed(t, "lower --target sm_90 --abi opencl -o -", source), ".target sm_90, texmode_independent\n", ".ptr .const", "%envreg3")
	succeed(t, "lower --target sm_50", source)
	written, err := os.ReadFile(strings.TrimSuffix(source, ".cl") + ".ptx")
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, string(written), ".target sm_50\n", ".entry k(", "ld.global.nc", "__spirvbridge_launch")
	for flags, want := range map[string]string{
		"":                           "lower needs a --target: sm_50 and later",
		"--target x86":               `unknown target "x86": use sm_50 and later`,
		"--target sm_91":             "sm_89, sm_90, ",
		"--target sm_90 --abi metal": `unknown --abi "metal"`,
	} {
		if _, err := spirvbridge(t, "lower "+flags, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", flags, err, want)
		}
	}
}

func TestLowerToOpenCLC(t *testing.T) {
	source := write(t, "k.cl", []byte("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half *h, global double *d) { h[0] += h[1]; *d = 1; }"))
	wantIn(t, succeed(t, "lower --target cl1.2 -o -", source), "kernel void k(global half* h", "vstore_half_rte(", "cl_khr_fp64 : enable")
	wantIn(t, succeed(t, "lower --target cl2.0 --feature cl_khr_fp16 -o -", source), "-cl-std=CL2.0", "cl_khr_fp16 : enable")
	for flags, want := range map[string]string{
		"--target cl1.2":                          "the output would replace",
		"--target cl1.1 -o -":                     "cl1.2, cl2.0 and cl3.0",
		"--target cl1.2 --only-features -o -":     "needs cl_khr_fp64",
		"--target cl1.2 --correctly-rounded -o -": "-cl-fp32-correctly-rounded-divide-sqrt",
		"--target sm_90 --feature cl_khr_fp16":    "--feature does not apply to sm_90",
	} {
		if _, err := spirvbridge(t, "lower "+flags, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", flags, err, want)
		}
	}
}

func TestLowerSparesTheOriginalSource(t *testing.T) {
	source := write(t, "k.cl", []byte("kernel void k() {}"))
	module := strings.TrimSuffix(source, ".cl") + ".spv"
	succeed(t, "compile", source)
	if _, err := spirvbridge(t, "lower --target cl1.2", module); err == nil || !strings.Contains(err.Error(), "did not write") {
		t.Errorf("got %v", err)
	}
	succeed(t, "lower --target cl1.2", module, "-o", source)
	succeed(t, "lower --target cl2.0", module) // over our own
}

func TestBuildOptionsReachTheTarget(t *testing.T) {
	source := write(t, "k.cl", []byte("kernel void k(global float *y, global uint *n) { y[0] /= y[1]; *n /= 7; }"))
	module := strings.TrimSuffix(source, ".cl") + ".spv"
	succeed(t, "compile", source, "-o", module)
	for flags, want := range map[string][]string{
		"":                      {"div.rn.f32", "mul.hi.u32"},
		"-O0":                   {"div.rn.f32", "div.u32"},
		"--relaxed-divide-sqrt": {"div.full.f32"},
		"-cl-fast-relaxed-math": {"div.full.f32"},
		"-cl-fast-relaxed-math -cl-fp32-correctly-rounded-divide-sqrt": {"div.rn.f32"},
	} {
		wantIn(t, succeed(t, "lower --target sm_90 -o - "+flags, module), want...)
	}
}
