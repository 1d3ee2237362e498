package tests

import (
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

const triple = "target triple = \"spir64-unknown-unknown\"\n"

func toSPIRV(t testing.TB, input []byte, options translator.SPIRVOptions) []byte {
	t.Helper()
	output, err := translator.ToSPIRV(irtest.Verifying(t), input, options)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func toLLVM(t testing.TB, spirv []byte, options translator.LLVMOptions) []byte {
	t.Helper()
	output, err := translator.ToLLVM(irtest.Verifying(t), spirv, options)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func disassemble(t testing.TB, spirv []byte) string {
	t.Helper()
	module, err := spirvmodule.Decode(spirv)
	if err != nil {
		t.Fatal(err)
	}
	text, err := module.Disassemble()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// mustHold fails unless text has each of the parts, and lacks each that starts with "not ".
func mustHold(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if rest, absent := strings.CutPrefix(part, "not "); strings.Contains(text, rest) == absent {
			t.Errorf("want %q in:\n%s", part, text[:min(len(text), 6000)])
		}
	}
}
