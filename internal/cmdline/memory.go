package cmdline

import (
	"os"
	"runtime"
	"runtime/debug"
)

// uncollected is how much a command may allocate before the first collection. Nearly all that a translation allocates
// lives until its end, so collecting earlier takes time and frees little.
const uncollected = 256 << 20

// DeferCollection puts off garbage collection until the heap is large, unless the user has tuned it.
func DeferCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const firstHeapAt100 = 4 << 20 // the runtime's first goal, which scales with the percentage
	usual := debug.SetGCPercent(100 * uncollected / firstHeapAt100)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
