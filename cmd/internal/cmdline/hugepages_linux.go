package cmdline

import (
	"runtime"
	"syscall"
)

// useHugePages asks for huge pages under the next bytes of heap. A translation touches most of its memory only once,
// so faults on small pages would take a third of its time. Go has no setting for this, but it reuses what is freed:
// so allocate the range without touching it, give the advice, and free it.
func useHugePages(bytes int) {
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // only advice: a kernel may have no huge pages
	runtime.GC()
}
