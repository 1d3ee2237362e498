//go:build unix

package cmdline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// keepOwner gives a file the group and the owner of the one that it replaces, as far as the user may.
func keepOwner(file *os.File, old fs.FileInfo) {
	ids := old.Sys().(*syscall.Stat_t)
	if file.Chown(int(ids.Uid), int(ids.Gid)) != nil {
		_ = file.Chown(-1, int(ids.Gid))
	}
}

// writeDescriptor writes to one of the process's own descriptors itself, so that the shell's next command goes on where
// this one ends. Linux would open the file anew, at its start.
func writeDescriptor(path string, data pieces) error {
	var named, own syscall.Stat_t
	number, err := strconv.Atoi(filepath.Base(path))
	if err != nil || syscall.Stat(path, &named) != nil || syscall.Fstat(number, &own) != nil || named.Dev != own.Dev || named.Ino != own.Ino {
		return appendTo(path, data)
	}
	copied, err := syscall.Dup(number)
	if err != nil {
		return err
	}
	return writeAndClose(os.NewFile(uintptr(copied), path), data)
}

// openFile is [os.OpenFile] without its attempt to poll the file, which takes a twentieth of a small translation.
func openFile(path string, flags int, mode fs.FileMode) (*os.File, error) {
	for {
		descriptor, err := syscall.Open(path, flags|syscall.O_CLOEXEC, uint32(mode.Perm()))
		if err == nil {
			return os.NewFile(uintptr(descriptor), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}
