package irtest

import (
	"context"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Verifying returns the test's context, under which a translation verifies the module after every pass. A benchmark
// gets it as users have it.
func Verifying(t testing.TB) context.Context {
	_, isBenchmark := t.(*testing.B)
	return ir.WithScrutiny(t.Context(), ir.Scrutiny{Verify: !isBenchmark})
}
