package llir

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/spirvbridge/spirvbridge/internal/testing/randomir"
	"github.com/spirvbridge/spirvbridge/translator"
)

// llir's parser shares nothing with ours. If it reads our text as we meant it, what it prints translates as our text does.
func TestLLIRReadsOurTextAsWeDo(t *testing.T) {
	inputs := map[string][]byte{"numbers": []byte(`
		@h = addrspace(1) global [4 x half] [half 0xH0001, half 0xH8000, half 0xH7C00, half 0xH3555]
		@f = addrspace(1) global [4 x float] [float 0x36A0000000000000, float -0.0, float 0x3FB99999A0000000, float 0x7FF8000000000000]
		@d = addrspace(1) global [3 x double] [double 0x1, double 0.1, double 0xFFF0000000000000]
		@"a name\0A" = addrspace(2) constant [3 x i8] c"\22\5C\FF"`)}
	for seed := range uint64(8) {
		inputs[fmt.Sprint("program ", seed)] = randomir.Module(randomir.OddTypes|randomir.Poison|randomir.Traps|randomir.AliasScopes, seed)
	}
	for _, pattern := range []string{"../../tests/testdata/*.ll", "../testdata/*.spvasm"} {
		paths, _ := filepath.Glob(pattern)
		if paths == nil {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			input, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			inputs[filepath.Base(path)] = input
		}
	}
	for name, input := range inputs {
		t.Run(name, func(t *testing.T) {
			if err := judge(t, input); err != nil {
				t.Error(err)
			}
		})
	}
}

func judge(t *testing.T, input []byte) error {
	ctx, options := t.Context(), translator.SPIRVOptions{Extensions: []string{"+all"}}
	m, err := translator.Load(ctx, input, translator.LoadOptions{})
	if err != nil {
		return err
	}
	parsed, err := From(ctx, m, translator.LLVMOptions{})
	if err != nil {
		return err
	}
	back, err := Load(ctx, parsed, translator.LoadOptions{})
	if err != nil {
		return err
	}
	text, textErr := m.ToLLVM(ctx, translator.LLVMOptions{LLVMVersion: llvmVersion, Text: true})
	want, wantErr := translator.ToSPIRV(ctx, text, options)
	got, err := back.ToSPIRV(ctx, options)
	if err == nil && !bytes.Equal(got, want) {
		err = errors.New("by way of llir, it translates to something else")
	}
	return errors.Join(textErr, wantErr, err)
}

func TestBadModulesGiveErrors(t *testing.T) {
	unfinished, foreign := ir.NewModule(), ir.NewModule()
	unfinished.NewFunc("f", types.Void).NewBlock("")
	foreign.TargetTriple = "x86_64-pc-linux-gnu"
	for module, kind := range map[*ir.Module]translator.ErrorKind{unfinished: translator.Invalid, nil: translator.Invalid, foreign: translator.Unsupported} {
		_, err := Load(t.Context(), module, translator.LoadOptions{})
		if failure, ok := errors.AsType[*translator.Error](err); !ok || failure.Kind != kind {
			t.Errorf("got %v, want an error of kind %d", err, kind)
		}
	}
}
