package tests

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitcode"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/ocl"
	"github.com/spirvbridge/spirvbridge/reader"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wholeBitcode is ToLLVM with every body in memory before the first is expanded.
func wholeBitcode(t *testing.T, spirv []byte, options ocl.ExpandOptions) []byte {
	t.Helper()
	module, err := spirvmodule.Decode(spirv)
	succeed(t, err)
	m, err := reader.Read(t.Context(), module, reader.Options{})
	succeed(t, err)
	succeed(t, ocl.ResolveImports(t.Context(), m))
	succeed(t, ocl.Expand(t.Context(), m, options))
	written, err := bitcode.Write(t.Context(), m, bitcode.Options{LLVMVersion: options.LLVMVersion})
	succeed(t, err)
	return written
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

func TestParallelStreamingGivesTheSameModule(t *testing.T) {
	sources := map[string][]byte{"many functions": manyFunctions()}
	paths, _ := filepath.Glob("testdata/*.ll")
	for _, path := range paths {
		source, err := os.ReadFile(path)
		succeed(t, err)
		sources[path] = source
	}
	for name, source := range sources {
		spirv := toSPIRV(t, source, translator.SPIRVOptions{})
		for _, options := range []ocl.ExpandOptions{{}, {Env: ocl.CL20, LLVMVersion: 15}, {Env: ocl.SPVIR, LLVMVersion: 22}} {
			streamed := toLLVM(t, spirv, translator.LLVMOptions{TargetEnv: translator.TargetEnv(options.Env), LLVMVersion: options.LLVMVersion})
			if !bytes.Equal(spelled(t, streamed), spelled(t, wholeBitcode(t, spirv, options))) {
				t.Errorf("%s, with %+v: the two differ", name, options)
			}
		}
	}
}
