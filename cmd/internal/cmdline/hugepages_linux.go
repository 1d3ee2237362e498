package cmdline

import (
	"syscall"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/prefault"
)

// advised is how much of the heap gets huge pages. It is a power of two, as stacks are, and well below [uncollected],
// which counts it as taken.
const advised = 128 << 20

// useHugePages asks for huge pages under the next part of the heap. A translation touches most of its memory only once,
// so faults on small pages would take a third of its time. Go has no setting for this, but it reuses what is freed:
// so take the range without touching it, give the advice, and free it. The range is a goroutine's stack, since only that
// is freed without a collection, which would take a millisecond.
//
// Another core, which has nothing to do while the input is read, then has the kernel clear the first bytes.
func useHugePages(first int) {
	done := make(chan uintptr, 1)
	go func() { done <- adviseOwnStack(false) }()
	go prefault.Range(<-done, min(first, advised))
}

// adviseOwnStack has a frame that needs a stack of the advised size. Its argument lies near the top of that.
//
//go:noinline
func adviseOwnStack(call bool) (bottom uintptr) {
	if call {
		_ = halfOfAdvised()
	}
	bottom = (uintptr(unsafe.Pointer(&call)) - advised) | uintptr(syscall.Getpagesize()-1) + 1
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, bottom, advised, syscall.MADV_HUGEPAGE) // only advice: a kernel may have no huge pages
	return bottom
}

//go:noinline
func halfOfAdvised() (result [advised / 2]byte) { return result }
