package cmdline

import (
	"os"
	"syscall"
)

// reserveSpace allocates a large file's blocks in one step, which on ext4 halves the time to write and rename it.
func reserveSpace(file *os.File, bytes int) {
	const large = 256 << 10
	if bytes >= large {
		_ = syscall.Fallocate(int(file.Fd()), 0, 0, int64(bytes)) // not every file system can; a full one fails the write too
	}
}
