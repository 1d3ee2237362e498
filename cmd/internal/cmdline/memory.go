package cmdline

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// uncollected is how much a command may allocate before it first collects. Nearly all that a translation allocates
	// lives until its end, so collecting earlier takes time and frees little.
	uncollected = 384 << 20
	// smallInput is the size below which a translation fits the runtime's first heap, and tuning costs more than it saves.
	smallInput = 48 << 10
	// A translation allocates at least about leastGrowth times its input. The first earlyBytes go before both cores are busy.
	leastGrowth = 5
	earlyBytes  = 12 << 20
)

// TuneHeap prepares the heap of a process that will translate one input of this size, unless the user has tuned it.
func TuneHeap(inputSize int) {
	if inputSize < smallInput || os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	usual := debug.SetGCPercent(-1)
	noLimit := debug.SetMemoryLimit(uncollected)
	useHugePages(min(leastGrowth*inputSize, earlyBytes))
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		debug.SetGCPercent(usual)
		debug.SetMemoryLimit(noLimit)
	}, struct{}{})
}
