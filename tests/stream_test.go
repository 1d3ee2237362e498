package tests

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/translator"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// spelled returns what bitcode says, apart from the order of its tables.
func spelled(t *testing.T, encoded []byte) []byte {
	t.Helper()
	m, err := bitcode.Read(t.Context(), encoded)
	succeed(t, err)
	slices.SortFunc(m.Functions, func(a, b *ir.Function) int { return strings.Compare(a.Name, b.Name) })
	m.Renumber()
	printed, err := text.Print(t.Context(), m, text.Options{})
	succeed(t, err)
	return printed
}

// samples returns IR of many shapes, as text.
func samples(t *testing.T) map[string][]byte {
	sources := map[string][]byte{"many functions": manyFunctions()}
	paths, _ := filepath.Glob("testdata/*.ll")
	for _, path := range append(paths, "../examples/saxpy.ll") {
		source, err := os.ReadFile(path)
		succeed(t, err)
		sources[path] = source
	}
	return sources
}

// To verify a module between passes, a translation must read it whole.
func TestParallelStreamingGivesTheSameModule(t *testing.T) {
	for name, source := range samples(t) {
		spirv := toSPIRV(t, source, translator.SPIRVOptions{})
		for _, options := range []translator.LLVMOptions{{}, {TargetEnv: translator.CL20, LLVMVersion: 15}, {TargetEnv: translator.SPVIR, LLVMVersion: 22}} {
			streamed, err := translator.ToLLVM(t.Context(), spirv, options)
			succeed(t, err)
			if !bytes.Equal(spelled(t, streamed), spelled(t, toLLVM(t, spirv, options))) {
				t.Errorf("%s, with %+v: the two differ", name, options)
			}
		}
	}
}

func TestShortPathsChangeNoByte(t *testing.T) {
	// trip goes from text to SPIR-V, to bitcode, and to SPIR-V again.
	trip := func(ctx context.Context, source []byte) [3][]byte {
		first, err := translator.ToSPIRV(ctx, source, translator.SPIRVOptions{})
		succeed(t, err)
		back, err := translator.ToLLVM(ctx, first, translator.LLVMOptions{})
		succeed(t, err)
		second, err := translator.ToSPIRV(ctx, back, translator.SPIRVOptions{})
		succeed(t, err)
		return [...][]byte{first, back, second}
	}
	for name, source := range samples(t) {
		short, long := trip(t.Context(), source), trip(ir.WithScrutiny(t.Context(), ir.Scrutiny{NoShortPaths: true}), source)
		for step := range short {
			if !bytes.Equal(short[step], long[step]) {
				t.Errorf("%s: step %d differs without the short paths", name, step+1)
			}
		}
	}
}
