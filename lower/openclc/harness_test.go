package openclc_test

import (
	"errors"
	"strings"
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

// llvm completes a module in which G, C, L and ANY are pointers to the global, constant, local and generic spaces,
// and IMAGE is a read-only image2d_t.
func llvm(text string) []byte {
	pointers := strings.NewReplacer("ANY", "ptr addrspace(4)", "IMAGE", `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`,
		" G ", " ptr addrspace(1) ", "(G ", "(ptr addrspace(1) ",
		" C ", " ptr addrspace(2) ", " L ", " ptr addrspace(3) ", "(C ", "(ptr addrspace(2) ", "(L ", "(ptr addrspace(3) ")
	return []byte("target triple = \"spir64-unknown-unknown\"\n" + pointers.Replace(text))
}

func lower(t *testing.T, input []byte, options translator.OpenCLCOptions) (string, error) {
	t.Helper()
	source, err := translator.ToOpenCLC(irtest.Verifying(t), input, options)
	if err != nil {
		return "", err
	}
	return string(source.Text), nil
}

// written returns a module's source, which clang must accept with no conversion that C does not allow.
func written(t *testing.T, input []byte, version string, features ...string) string {
	t.Helper()
	source, err := lower(t, input, translator.OpenCLCOptions{Target: "cl" + version, Features: features})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%.6000s", source)
		}
	})
	testtool.Judge(t, []byte(source), "clang-22", "-target", "spir64", "-cl-std=CL"+version, "-fsyntax-only", "-Werror=incompatible-pointer-types",
		"-Werror=int-conversion", "-Werror=unsequenced", "-x", "cl", "-")
	return source
}

func wantIn(t *testing.T, source string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(source, part) {
			t.Errorf("the source lacks %q", part)
		}
	}
}

func wantRefusal(t *testing.T, err error, function string, parts ...string) {
	t.Helper()
	refusal, _ := errors.AsType[*translator.Error](err)
	if refusal == nil || refusal.Kind != translator.Unsupported || refusal.Function != function {
		t.Fatalf("got %#v, want a refusal in %q", err, function)
	}
	wantIn(t, refusal.Message, parts...)
}

// A device is PoCL 3, which optimizes with all that C allows it to assume.
type device struct {
	*host.Context
	program *host.Program
}

func build(t *testing.T, input []byte) device {
	t.Helper()
	source := written(t, input, "1.2")
	t.Setenv("OCL_ICD_VENDORS", testtool.PoCL3.Path(t))
	c := must(must(host.Devices())[0].Open())
	t.Cleanup(func() { must(0, c.Close()) })
	program, err := c.Compile(source, "-w")
	if err != nil {
		t.Fatal(err)
	}
	return device{c, program}
}

// run passes the words as one buffer, as many times as is asked, and returns what the kernel left in it.
func (d device) run(kernel string, items, times int, words ...uint32) []uint32 {
	buffer := must(d.NewBuffer(host.Bytes(words...)))
	args := make([]host.Arg, times)
	for i := range args {
		args[i] = buffer
	}
	must(d.program.Launch(kernel, host.Range{Global: []int{items}, Local: []int{items}}, args...))
	after := make([]uint32, len(words))
	must(0, buffer.Read(host.Bytes(after...)))
	return after
}
