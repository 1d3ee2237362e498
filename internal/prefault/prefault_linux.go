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
	go func() {
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(frontier)), touched, populateWrite) // only advice
	}()
}
