package writer_test

import (
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

type options = translator.SPIRVOptions

func allowing(extensions ...string) options { return options{Extensions: extensions} }

func translate(t *testing.T, source string, o options) ([]byte, error) {
	return translator.ToSPIRV(irtest.Verifying(t), []byte("target triple = \"spir64\"\n"+source), o)
}

// write returns a module that the reader takes back.
func write(t *testing.T, source string, o options) []byte {
	t.Helper()
	binary, err := translate(t, source, o)
	if err == nil {
		_, err = translator.Load(irtest.Verifying(t), binary, translator.LoadOptions{})
	}
	if err != nil {
		t.Fatalf("%v in\n%.3000s", err, source)
	}
	return binary
}

// writeValid returns the assembly of a module that the validator takes too.
func writeValid(t *testing.T, source string, o options) string {
	t.Helper()
	binary := write(t, source, o)
	testtool.Validate(t, binary)
	return disassemble(t, binary)
}

func disassemble(t *testing.T, binary []byte) string {
	t.Helper()
	module, err := spv.Decode(binary)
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
func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if rest, absent := strings.CutPrefix(part, "not "); strings.Contains(text, rest) == absent {
			t.Errorf("want %q in:\n%.6000s", part, text)
		}
	}
}

func mustRefuse(t *testing.T, source string, o options, want string) {
	t.Helper()
	if _, err := translate(t, source, o); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q for\n%.1000s", err, want, source)
	}
}
