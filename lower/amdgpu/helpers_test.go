package amdgpu_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

type options = translator.AMDGPUOptions

// withTools completes options with the programs and libraries of the tests.
func withTools(t *testing.T, o options) options {
	t.Helper()
	testtool.Program(t, "ld.lld-22")
	o.Clang, o.ROCmPath = testtool.Program(t, "clang-22"), testtool.CUDA.Path(t)
	return o
}

func lower(t *testing.T, input []byte, o options) []byte {
	t.Helper()
	output, err := translator.ToAMDGPU(irtest.Verifying(t), input, o)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// lowerToText returns IR that LLVM has verified, if it is installed.
func lowerToText(t *testing.T, input []byte, o options) string {
	t.Helper()
	if !testtool.Has(t, "opt-22") {
		o.Format = translator.AMDGPUText
		return string(lower(t, input, o))
	}
	o.Format = translator.AMDGPUBitcode
	return string(testtool.Run(t, lower(t, input, o), "opt-22", "-passes=verify", "-S"))
}

func assembly(t *testing.T, input []byte, o options) string {
	t.Helper()
	o.Format = translator.AMDGPUAssembly
	return string(lower(t, input, withTools(t, o)))
}

// spirv compiles OpenCL C.
func spirv(t *testing.T, source string, flags ...string) []byte {
	t.Helper()
	bitcode := testtool.Compile(t, "clang-22", source, append([]string{"-O2"}, flags...)...)
	module, err := translator.ToSPIRV(irtest.Verifying(t), bitcode, translator.SPIRVOptions{Extensions: []string{"+all"}, KernelArgTypes: true})
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func llvm(text string) []byte { return []byte("target triple = \"spir64\"\n" + text) }

// byClang compiles OpenCL C straight for gfx90a, with ROCm's libraries.
func byClang(t *testing.T, source string, flags ...string) []byte {
	t.Helper()
	args := []string{"-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-mcode-object-version=5", "-cl-std=CL2.0", "-O2", "-w",
		"--rocm-device-lib-path=" + testtool.CUDA.Path(t, "lib", "amdgcn", "bitcode"), "-x", "cl", "-", "-o", "-"}
	return testtool.Run(t, []byte(source), "clang-22", append(args, flags...)...)
}

// optimized returns our IR as clang leaves it, but for the libraries.
func optimized(t *testing.T, input []byte) string {
	t.Helper()
	bitcode := lower(t, input, options{Target: "gfx90a", Format: translator.AMDGPUBitcode})
	return string(testtool.Run(t, bitcode, "opt-22", "-O2", "-S"))
}

// body returns the definition of a function in LLVM's text.
func body(t *testing.T, text, name string) string {
	t.Helper()
	found := regexp.MustCompile(`(?m)^define .*@` + name + `\((?s:.*?)^}`).FindString(text)
	if found == "" {
		t.Fatalf("no function %s in:\n%s", name, text)
	}
	return found
}

// wantText checks that text holds each piece, and none that starts with a minus.
func wantText(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if bare, unwanted := strings.CutPrefix(piece, "-"); strings.Contains(text, bare) == unwanted {
			t.Errorf("want %q in:\n%s", piece, text[:min(len(text), 5000)])
		}
	}
}
