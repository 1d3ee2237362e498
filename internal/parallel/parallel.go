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
	drain := func(worker int) {
		for index := int(next.Add(1) - 1); index < count; index = int(next.Add(1) - 1) {
			if err := attempt(worker, index); err != nil {
				next.Store(int64(count)) // every lower index has started already
				mutex.Lock()
				if index < lowest {
					first, lowest = err, index
				}
				mutex.Unlock()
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
