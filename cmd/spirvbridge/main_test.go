package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

const saxpySignature = "kernel void saxpy(float a, global const float *x, global float *y)"

// spirvbridge runs a command line that is split at spaces, and then has more arguments.
func spirvbridge(t *testing.T, line string, more ...string) (string, error) {
	t.Helper()
	t.Setenv("SPIRVBRIDGE_CLANG", testtool.Program(t, "clang-22"))
	var out bytes.Buffer
	err := execute(t.Context(), append(strings.Fields("spirvbridge "+line), more...), &out, &out)
	return out.String(), err
}

func succeed(t *testing.T, line string, more ...string) string {
	t.Helper()
	out, err := spirvbridge(t, line, more...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return out
}

// on returns the flag that picks a runtime's device.
func on(t *testing.T, platform string) string {
	t.Helper()
	testtool.UseOpenCL(t)
	devices, err := host.Devices()
	if err != nil {
		t.Fatal(err)
	}
	return "--device=" + strconv.Itoa(slices.IndexFunc(devices, func(d *host.Device) bool { return d.Platform == platform }))
}

func write(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func TestRunSaxpy(t *testing.T) {
	const line = "run testdata/saxpy.cl --global 4 --arg 2 --arg [1,2,3,4] --arg [10,20,30,40]"
	for _, platform := range []string{testtool.PoCLPlatform, testtool.IntelPlatform} {
		if got := succeed(t, line, on(t, platform)); got != "y = [12, 24, 36, 48]\n" {
			t.Errorf("%s printed %q", platform, got)
		}
	}
	wantIn(t, succeed(t, line+" --route spir --time", on(t, testtool.IntelPlatform)), "y = [12, 24, 36, 48]\ntime: ", "by the spir route")
}

func TestRunKindsOfArgument(t *testing.T) {
	device := on(t, testtool.IntelPlatform)
	got := succeed(t, "run testdata/kinds.cl --kernel move --global 1 --arg [[1,[1,2,3]]] --arg [-3,[0.5,0,-1]] --arg zeros:2 --arg [4] --arg local:8", device)
	if want := "particles = [[-2, [3, 2, -1]]]\ncount = [4294967295, 0]\n"; got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
	pixels := write(t, "in.npy", npyFile("<f4", "1, 2, 4", host.Bytes[float32](1, 2, 3, 4, 3, 4, 5, 6)))
	got = succeed(t, "run testdata/kinds.cl --kernel shrink --global 1", device, "--arg", pixels, "--arg=sampler:linear,normalized,clamp_to_edge", "--arg=zeros:1x1")
	if want := "out = [[2, 3, 4, 5]]\n"; got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

func TestSavedBuffersAreArguments(t *testing.T) {
	device, folder := on(t, testtool.IntelPlatform), filepath.Join(t.TempDir(), "new")
	succeed(t, "run testdata/saxpy.cl --global 2 --arg -3 --arg [1,2] --arg zeros:2", device, "--save", folder)
	saved := filepath.Join(folder, "y.npy")
	wantIn(t, succeed(t, "run testdata/saxpy.cl --global 2 --arg 10", device, "--arg", saved, "--arg", saved), "y = [-33, -66]")
}

func TestCompile(t *testing.T) {
	header := write(t, "type.h", []byte("typedef ELEMENT element;"))
	source := write(t, "K.CL", []byte("#include <type.h>\nkernel void k(global element *p) { *p = __OPENCL_C_VERSION__; }"))
	succeed(t, "compile -D ELEMENT=double -O0 -cl-std=CL2.0 --spirv-max-version 1.0", source, "-I"+filepath.Dir(header))
	compiled := strings.TrimSuffix(source, ".CL") + ".spv"
	binary, err := os.ReadFile(compiled)
	if err != nil {
		t.Fatal(err)
	}
	testtool.Validate(t, binary)
	wantIn(t, string(testtool.Run(t, binary, "spirv-dis", "-")), "Version: 1.0", "OpConstant %double 200")
	testtool.Validate(t, []byte(succeed(t, "compile -o -", compiled)))
	if _, err := spirvbridge(t, "compile", compiled); err == nil {
		t.Error("compile wrote over its input")
	}
}

func TestInspect(t *testing.T) {
	bitcode := write(t, "k.bc", testtool.Compile(t, "clang-22", `
		__attribute__((noinline)) void send(write_only pipe int p) { int x = 1; write_pipe(p, &x); }
		kernel void plain(global int *out) { *out = 1; }`, "-O2"))
	wantIn(t, succeed(t, "inspect", bitcode, on(t, testtool.PoCLPlatform)), "lacks:\n   capability Pipes, needed by send\n")
	wantIn(t, succeed(t, "inspect", bitcode, on(t, testtool.IntelPlatform)), "has all that the module needs")
	wantIn(t, succeed(t, "inspect testdata/kinds.cl"), "struct particle has 32 bytes: char at 0, float3 at 16")

	var report inspection
	if err := json.Unmarshal([]byte(succeed(t, "inspect --json testdata/saxpy.cl")), &report); err != nil {
		t.Fatal(err)
	}
	kernel := report.Kernels[0]
	if x := kernel.Arguments[1]; kernel.Signature != saxpySignature || x.Name != "x" || x.Kind != "global" || x.Size != 4 || !x.ReadOnly {
		t.Errorf("report = %+v", report)
	}
}

func TestDevices(t *testing.T) {
	testtool.UseOpenCL(t)
	wantIn(t, succeed(t, "devices -v"), testtool.PoCLPlatform, "routes: il, source, spir", "SPIR-V: up to 1.", "DeviceEnqueue")
}

func TestRoundTrip(t *testing.T) {
	if got := succeed(t, "roundtrip testdata/saxpy.cl testdata/kinds.cl"); strings.Count(got, ": same meaning\n") != 2 {
		t.Errorf("printed %q", got)
	}
	got := succeed(t, "roundtrip testdata/saxpy.cl --global 2 --arg 2 --arg [1,2] --arg [3,4]", on(t, testtool.IntelPlatform))
	wantIn(t, got, "same meaning", "same results")

	got, err := spirvbridge(t, "roundtrip missing.spv testdata/saxpy.cl")
	wantIn(t, got+fmt.Sprint(err), "missing.spv: no such file", "saxpy.cl: same meaning", "1 of 2 files")
}

func TestErrors(t *testing.T) {
	const run = "run testdata/saxpy.cl --global 1 "
	testtool.UseOpenCL(t)
	for line, want := range map[string]string{
		run + "--arg 1":                               "got 1 --arg for the 3 parameters of\n  " + saxpySignature,
		run + "--arg x --arg [1] --arg [1]":           "argument 0 (float a): \"x\" is not a number of type float\n  " + saxpySignature,
		run + "--kernel k":                            `no kernel "k": the module has saxpy`,
		run + "--device 99":                           "no device 99",
		run + "--local 1x1":                           "--local takes X[,Y,Z]",
		run + "--frob":                                "-frob; see spirvbridge run --help",
		"run testdata/saxpy.cl":                       "--global",
		"inspect testdata/saxpy.cl -Dkernel=oops":     "unknown type name 'oops'",
		"inspect":                                     "takes one file or more",
		"compile testdata/saxpy.cl --spirv-ext SPV_X": "SPV_X",
		"frob": `unknown command "frob"`,
	} {
		_, err := spirvbridge(t, line)
		wantIn(t, fmt.Sprint(err), want)
	}
}

func TestNamesStayTextInJSON(t *testing.T) {
	source := write(t, "k.ll", []byte(`target triple = "spir64"
		define spir_kernel void @"a\22,\0A\1B\FF"() { ret void }`))
	var report inspection
	if err := json.Unmarshal([]byte(succeed(t, "inspect --json", source)), &report); err != nil {
		t.Fatal(err)
	} else if name := report.Kernels[0].Name; name != "a\",\n\x1b\uFFFD" {
		t.Errorf("name = %q", name)
	}
	if text := succeed(t, "inspect", source); strings.Contains(text, "\x1b") {
		t.Errorf("a name can steer the terminal: %q", text)
	}
}
