package ptx_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/lower/ptx"
	"github.com/spirvbridge/spirvbridge/ocl"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

var (
	cuda   = translator.PTXOptions{Target: "sm_90"}
	oldest = translator.PTXOptions{Target: "sm_50"}
	openCL = translator.PTXOptions{Target: "sm_90", ABI: translator.OpenCLABI}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compile(t testing.TB, source string, flags ...string) []byte {
	t.Helper()
	return testtool.Compile(t, "clang-22", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"+source, flags...)
}

// module completes LLVM's text.
func module(body string) []byte { return []byte("target triple = \"spir64\"\n" + body) }

func libdevice(t testing.TB) string { return testtool.CUDA.Path(t, "nvvm/libdevice/libdevice.10.bc") }

func lower(t testing.TB, input []byte, options translator.PTXOptions) []byte {
	t.Helper()
	text, err := translator.ToPTX(irtest.Verifying(t), input, options)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// lowerExpanded uses no instruction of PTX for which there is an expansion.
func lowerExpanded(t *testing.T, input []byte) []byte {
	t.Helper()
	m := must(bitcode.Read(t.Context(), input))
	if err := ocl.Canonicalize(irtest.Verifying(t), m); err != nil {
		t.Fatal(err)
	}
	target, _ := ptx.FindTarget("sm_90")
	return must(ptx.LowerDeclining(t.Context(), m, ptx.Options{Target: target}, func(v *ir.Value) bool {
		builtin := v.Builtin()
		return builtin.Op.Info().Class == spv.ClassConversion || builtin.Op == spv.OpExtInst && v.Type.IsInt() && builtin.Std != spv.OpenCLStdPopcount
	}))
}

func assemble(t *testing.T, text []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "module.ptx")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	testtool.Judge(t, nil, "ptxas", "-arch=sm_90", "-O0", path, "-o", path+".cubin")
}

// A program is PTX in the interpreter.
type program struct {
	t       *testing.T
	launch  conformance.Launcher
	printed bytes.Buffer
}

func load(t *testing.T, text []byte) *program {
	t.Helper()
	abi, p := translator.CUDAABI, &program{t: t}
	if bytes.Contains(text, []byte("texmode_independent")) {
		abi = translator.OpenCLABI
	}
	var err error
	if p.launch, err = conformance.Interpret(t.Context(), text, abi, &p.printed); err != nil {
		t.Fatal(err)
	}
	return p
}

// run launches one work-group of this shape.
func (p *program) run(kernel string, shape []int, args ...conformance.Arg) {
	p.t.Helper()
	if err := p.launch(kernel, host.Range{Global: shape, Local: shape}, args); err != nil {
		p.t.Fatalf("%s: %v", kernel, err)
	}
}

type number interface {
	~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// buffer shares the memory of the numbers.
func buffer[T number](numbers []T) conformance.Arg {
	return conformance.Arg{Kind: conformance.BufferArg, Data: host.Bytes(numbers...)}
}

func value[T number](numbers ...T) conformance.Arg {
	return conformance.Arg{Data: host.Bytes(numbers...)}
}

func expect[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// mentions checks for each text in PTX or a message; one that starts with "!" must be absent.
func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, each := range wanted {
		if part, absent := strings.CutPrefix(each, "!"); strings.Contains(text, part) == absent {
			t.Errorf("want %q in:\n%.3000s", each, text)
		}
	}
}
