package prefault

import (
	"syscall"
	"unsafe"
)

const (
	populateWrite = 23        // MADV_POPULATE_WRITE, from Linux 5.14; it changes no contents
	touched       = 576 << 10 // about what a small translation uses
)

// frontier is a whole page, so it lies where the heap has grown to so far.
var frontier *[8192]byte

func init() {
	frontier = new([8192]byte)
	go Range(uintptr(unsafe.Pointer(frontier)), touched)
}

// Range has the kernel map a part of the heap, whether or not anything is allocated there.
func Range(start uintptr, bytes int) {
	const step = 2 << 20 // the process can map nothing else during a call
	for done := 0; done < bytes; done += step {
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start+uintptr(done), uintptr(min(step, bytes-done)), populateWrite) // only advice
	}
}
