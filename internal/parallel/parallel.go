// Package parallel spreads independent pieces of work over the cores, with an outcome that scheduling cannot change.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// smallWork is the number of instructions below which starting threads costs more than it saves.
const smallWork = 4000

// Workers returns how many goroutines suit count pieces that hold about this many instructions in all.
func Workers(count, instructions int) int {
	if instructions < smallWork {
		return 1
	}
	return max(1, min(count, runtime.GOMAXPROCS(0)))
}

// Apart returns a zero state for each worker. No two share a line of the cache, which their cores would fight over.
func Apart[T any](workers int) []*T {
	padded, states := make([]struct {
		state T
		_     [128]byte
	}, workers), make([]*T, workers)
	for i := range states {
		states[i] = &padded[i].state
	}
	return states
}

// For calls work for each index below count. Calls with the same worker number, which is below workers, never overlap,
// so it can index scratch state. For returns the error, returned or raised, of the lowest index that had one.
func For(ctx context.Context, count, workers int, work func(worker, index int) error) error {
	var (
		next   atomic.Int64
		mutex  sync.Mutex
		first  error
		lowest = count
	)
	attempt := func(worker, index int) (err error) {
		defer fault.Recover(&err)
		if err := ctx.Err(); err != nil {
			return err
		}
		return work(worker, index)
	}
	batch := 1 + count/(128*workers) // neighbours share memory, and small pieces are not worth a trip to the counter
	drain := func(worker int) {
		for end := int(next.Add(int64(batch))); end-batch < count; end = int(next.Add(int64(batch))) {
			for index := end - batch; index < min(end, count); index++ {
				if err := attempt(worker, index); err != nil {
					next.Store(int64(count)) // every lower index is in some worker's hands already
					mutex.Lock()
					if index < lowest {
						first, lowest = err, index
					}
					mutex.Unlock()
					return
				}
			}
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { drain(worker) })
	}
	drain(0)
	group.Wait()
	return first
}
