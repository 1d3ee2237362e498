package optimize_test

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/ocl"
)

var (
	firstSeed    = flag.Uint64("seed", 0, "the seed of the first random program")
	programCount = flag.Uint64("programs", 200, "how many random programs to run")
)

// optimized returns a module that has been verified after every pass, and is legal at the end.
func optimized(t testing.TB, source string, effort optimize.Effort) *ir.Module {
	t.Helper()
	return legalized(t, source, optimize.Pass(optimize.Options{Effort: effort, MaxWorkgroup: 1024}))
}

func legalized(t testing.TB, source string, then ...passes.Pass) *ir.Module {
	t.Helper()
	m := parse(t, source)
	err := ocl.Canonicalize(t.Context(), m)
	if err == nil {
		err = append(passes.Pipeline{legalize.Pass(legalize.Options{})}, then...).Run(irtest.Verifying(t), m, ir.Canonical())
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return m
}

func show(t testing.TB, m *ir.Module) string {
	t.Helper()
	err := ocl.Expand(t.Context(), m, ocl.ExpandOptions{Env: ocl.SPVIR})
	if err != nil {
		t.Fatal(err)
	}
	printed, err := text.Print(t.Context(), m, text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return string(printed)
}

// outcome returns the buffers after a call of f, and then its result.
func outcome(m *ir.Module, input []byte, x uint64, oneBuffer bool) ([]byte, error) {
	machine, first, second := eval.New(m), slices.Clone(input), slices.Clone(input)
	slices.Reverse(second)
	p, q := machine.Buffer(first), machine.Buffer(second)
	if oneBuffer {
		q = p
	}
	result, err := machine.Call("f", p, q, eval.Uint(x))
	return result.Bits.Append(append(first, second...), 16), err
}

func TestOptimizedProgramsComputeTheSame(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*programCount; seed++ {
		random, restrict := rand.New(rand.NewPCG(seed, 2)), seed%2 == 0
		source, effort := program(seed, restrict), []optimize.Effort{optimize.Full, optimize.Tidy, optimize.Required}[max(0, int(seed%11)-8)]
		before, after := legalized(t, source), optimized(t, source, effort)
		input := make([]byte, 4*bufferWords)
		for i := range input {
			input[i] = byte(random.Uint32())
		}
		for i, x := range []uint64{random.Uint64N(32), uint64(random.Uint32()), 1<<32 - 1 - random.Uint64N(32)} {
			oneBuffer := !restrict && i > 0
			want, err := outcome(before, input, x, oneBuffer)
			if err != nil {
				t.Fatalf("seed %d is no valid program: %v\n%s", seed, err, source)
			}
			got, err := outcome(after, input, x, oneBuffer)
			if err != nil || !bytes.Equal(got, want) {
				t.Fatalf("-seed %d -programs 1: for %d it computes something else (%v)\n%s\n%s", seed, x, err, source, show(t, after))
			}
		}
	}
}
