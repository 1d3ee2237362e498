package parallel

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

func TestParallelVisitsEachIndexOnce(t *testing.T) {
	visits := make([]atomic.Int32, 1000)
	if err := For(t.Context(), len(visits), 7, func(_, index int) error { visits[index].Add(1); return nil }); err != nil {
		t.Fatal(err)
	}
	for i := range visits {
		if count := visits[i].Load(); count != 1 {
			t.Fatalf("index %d was visited %d times", i, count)
		}
	}
}

func TestParallelReportsTheLowestFailure(t *testing.T) {
	for range 50 {
		err := For(t.Context(), 400, 8, func(_, index int) error {
			if index%50 == 37 {
				fault.Refuse("piece %d", index)
			}
			return nil
		})
		if fmt.Sprint(err) != "piece 37" {
			t.Fatalf("got %v", err)
		}
	}
}

func TestPanicBecomesAnInternalFault(t *testing.T) {
	var none []int
	err := For(t.Context(), 4, 2, func(_, index int) error { return fmt.Errorf("%d", none[index]) })
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok || failure.Kind != fault.Internal || !strings.Contains(failure.Message, "parallel_test.go") {
		t.Fatalf("got %v", err)
	}
}

func TestCancellationStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := 0
	err := For(ctx, 100, 1, func(_, index int) error {
		if done++; index == 9 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || done != 10 {
		t.Fatalf("got %v after %d pieces", err, done)
	}
}

func TestParallelPairReportsTheFirstFailure(t *testing.T) {
	for workers := 1; workers <= 2; workers++ {
		for want, first := range map[string]func(){"first": func() { fault.Refuse("first") }, "second": func() {}} {
			err := fault.Catch(func() { Both(workers, first, func() { fault.Refuse("second") }) })
			if err == nil || err.Error() != want {
				t.Errorf("%d workers: got %v, want %s", workers, err, want)
			}
		}
	}
}
