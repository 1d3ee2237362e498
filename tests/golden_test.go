package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

// TestGoldens keeps, for each input, its SPIR-V and what comes back. After a wanted change, run it with -update and
// read the difference.
func TestGoldens(t *testing.T) {
	inputs, err := filepath.Glob(filepath.Join("testdata", "*.ll"))
	if err != nil || len(inputs) == 0 {
		t.Fatalf("no inputs: %v", err)
	}
	golden := goldie.New(t, goldie.WithFixtureDir(filepath.Join("testdata", "golden")), goldie.WithNameSuffix(""))
	for _, input := range inputs {
		name := strings.TrimSuffix(filepath.Base(input), ".ll")
		t.Run(name, func(t *testing.T) {
			source, err := os.ReadFile(input)
			if err != nil {
				t.Fatal(err)
			}
			module := toSPIRV(t, source, translator.SPIRVOptions{})
			back := toLLVM(t, module, translator.LLVMOptions{Text: true})
			golden.Assert(t, name+".spvasm", []byte(disassemble(t, module)))
			golden.Assert(t, name+".back.ll", back)

			testtool.Validate(t, module)
			for version, opt := range map[int]string{14: "opt-14", 15: "opt-15", 0: "opt-22"} {
				bitcode := toLLVM(t, module, translator.LLVMOptions{LLVMVersion: version})
				testtool.Judge(t, bitcode, opt, "-passes=verify", "-disable-output")
				testtool.Validate(t, toSPIRV(t, bitcode, translator.SPIRVOptions{}))
			}
		})
	}
}
