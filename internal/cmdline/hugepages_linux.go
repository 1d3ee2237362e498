package cmdline

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// useHugePages asks for huge pages under the next bytes of heap. A translation touches most of its memory only once,
// so faults on small pages would take a third of its time. Go has no setting for this, but it reuses what is freed:
// so allocate the range without touching it, give the advice, and free it.
func useHugePages(bytes, input, surelyUsed int) {
	const populateWrite = 23 // MADV_POPULATE_WRITE, which changes no contents
	heap := make([]byte, bytes)
	start := uintptr(unsafe.Pointer(&heap[0]))
	_ = syscall.Madvise(heap, syscall.MADV_HUGEPAGE) // only advice: a kernel may have no huge pages
	runtime.GC()
	// While one core reads the input into the start, another can have the kernel clear the pages that come next.
	ahead := min(input+1<<20, surelyUsed, bytes) &^ (os.Getpagesize() - 1)
	go func() {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start+uintptr(ahead), uintptr(min(surelyUsed, bytes)-ahead), populateWrite)
	}()
}
