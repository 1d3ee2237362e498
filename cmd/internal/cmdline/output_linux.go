package cmdline

import (
	"context"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// reserveSpace allocates a file's blocks in one step, which on ext4 halves the time to write a large one.
func reserveSpace(file *os.File, bytes int) {
	_ = unix.Fallocate(int(file.Fd()), 0, 0, int64(bytes)) // not every file system can; a full one fails the write too
}

// replace is a rename. Renaming over a file makes ext4 go to the disk at once, which is a sixth of a small translation;
// swapping the two, in one step as well, does not.
func replace(temporary, path string) error {
	if unix.Renameat2(unix.AT_FDCWD, temporary, unix.AT_FDCWD, path, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(temporary, path)
	}
	return os.Remove(temporary)
}

// isDescriptor reports whether path is one of the links under /proc that stand for open files, as /dev/stdout leads to.
func isDescriptor(path string, info fs.FileInfo) bool {
	var system unix.Statfs_t
	return info.Mode()&fs.ModeSymlink != 0 && unix.Statfs(beside(path, "."), &system) == nil && system.Type == unix.PROC_SUPER_MAGIC
}

// briefly runs the last few system calls of a command with the signals that would end it ignored: it is about to end
// anyway. Catching them, as [Interruptibly] does, starts two threads, and os/signal cannot undo ignoring them.
func briefly(ctx context.Context, work func(context.Context) error) error {
	type action [4]uint64 // the kernel's struct sigaction, which starts with the handler
	const ignore, maskBytes = 1, 8
	exchange := func(number unix.Signal, next, previous *action) bool {
		_, _, failure := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(number),
			uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(previous)), maskBytes, 0, 0)
		return failure == 0
	}
	var usual [len(stops)]action
	for i, each := range stops {
		if exchange(each, &action{ignore}, &usual[i]) {
			defer exchange(each, &usual[i], nil)
		}
	}
	return work(ctx)
}
