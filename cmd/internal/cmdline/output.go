package cmdline

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// The sizes from which a write takes long enough to be prepared, and to be worth interrupting.
const (
	largeOutput = 256 << 10
	hugeOutput  = 16 << 20
)

// pieces are the bytes of an output, one after another.
type pieces [][]byte

func (p pieces) size() (bytes int) {
	for _, piece := range p {
		bytes += len(piece)
	}
	return bytes
}

func (p pieces) writeTo(to io.Writer) error {
	const mostBuffered = 128 << 10
	buffer := bufio.NewWriterSize(to, min(p.size(), mostBuffered))
	for _, piece := range p {
		_, _ = buffer.Write(piece) // Flush tells
	}
	return buffer.Flush()
}

// WriteOutput writes to the standard output, or makes or replaces a file in one step, so that a failure or a signal
// leaves no part of it and keeps what was there. Links are followed. Devices, pipes and open descriptors are written to.
func WriteOutput(path string, stdout io.Writer, data ...[]byte) error {
	if path == Standard {
		return pieces(data).writeTo(stdout)
	}
	err := writeNamed(path, data)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err)) // the cause, without a temporary name
	}
	return nil
}

func writeNamed(path string, data pieces) error {
	const maxLinks = 40
	for range maxLinks {
		old, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return replaceFile(path, nil, data)
		case err != nil:
			return err
		case isDescriptor(path, old):
			return writeDescriptor(path, data)
		case old.Mode().IsRegular():
			return replaceFile(path, old, data)
		case old.Mode()&fs.ModeSymlink == 0:
			return appendTo(path, data)
		}
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(target) {
			target = beside(path, target)
		}
		path = target
	}
	return errors.New("too many levels of symbolic links")
}

// beside returns a name in the folder of path. It does not tidy away "..", which may follow a link.
func beside(path, name string) string {
	folder, _ := filepath.Split(path)
	return folder + name
}

func appendTo(path string, data pieces) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return writeAndClose(file, data)
}

func writeAndClose(file *os.File, data pieces) error {
	return cmp.Or(data.writeTo(file), file.Close())
}

// replaceFile puts a new file in the place of old, which may be nil.
func replaceFile(path string, old fs.FileInfo, data pieces) error {
	guard := Interruptibly
	if data.size() < hugeOutput {
		guard = briefly
	}
	return guard(context.Background(), func(ctx context.Context) error {
		temporary := beside(path, ".spirvbridge-"+strconv.FormatUint(rand.Uint64(), 36))
		err := cmp.Or(create(temporary, old, data), ctx.Err())
		if err == nil {
			err = replace(temporary, path)
		}
		if err != nil {
			_ = os.Remove(temporary) // it may not have been made
		}
		return err
	})
}

// create makes a file with the owner and the mode of old, if there is one.
func create(path string, old fs.FileInfo, data pieces) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	file, err := openFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if old != nil {
		keepOwner(file, old)
		_ = file.Chmod(old.Mode()) // undoes the umask; some file systems have no modes
	}
	if data.size() >= largeOutput {
		reserveSpace(file, data.size())
	}
	return writeAndClose(file, data)
}
