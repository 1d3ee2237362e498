package ocl

import (
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
)

// checkedModule parses source form or canonical form for spir64.
func checkedModule(t *testing.T, source string) *ir.Module {
	t.Helper()
	m, err := text.ParseCanonical(t.Context(), []byte("target triple = \"spir64\"\n"+source))
	if err != nil {
		t.Fatal(err)
	}
	mustPass(t, m, nil)
	return m
}

// mustPass fails unless a pass succeeded and left a sound module.
func mustPass(t *testing.T, m *ir.Module, err error) {
	t.Helper()
	if err == nil {
		err = m.Check(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func canonicalModule(t *testing.T, source string) *ir.Module {
	t.Helper()
	m := checkedModule(t, source)
	mustPass(t, m, Canonicalize(irtest.Verifying(t), m))
	return m
}

// wantText fails unless the printed module holds each fragment, and none of those that are written after "NOT ".
func wantText(t *testing.T, m *ir.Module, fragments ...string) {
	t.Helper()
	printed, err := text.Print(t.Context(), m, text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, fragment := range fragments {
		if bare, absent := strings.CutPrefix(fragment, "NOT "); strings.Contains(string(printed), bare) == absent {
			t.Errorf("want %s", fragment)
		}
	}
	if t.Failed() {
		t.Logf("in\n%s", printed)
	}
}

func wantCanonicalError(t *testing.T, source, message string) {
	t.Helper()
	err := Canonicalize(irtest.Verifying(t), checkedModule(t, source))
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want an error with %q", err, message)
	}
}
