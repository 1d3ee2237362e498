package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// Standard is the file name of the standard input or output.
const Standard = "-"

// ReadInput reads a file or the standard input, and refuses one of more than limit bytes without reading it all. It tells
// expect the size as soon as that is known.
func ReadInput(path string, stdin io.Reader, limit int64, expect func(size int)) ([]byte, error) {
	tooLarge := func() error { return fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20) }
	if path != Standard {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		} else if info.Size() > limit {
			return nil, tooLarge()
		} else if info.Mode().IsRegular() {
			expect(int(info.Size()))
			return os.ReadFile(path)
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		stdin = file
	}
	data, err := io.ReadAll(io.LimitReader(stdin, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge()
	}
	expect(len(data))
	return data, err
}

// WriteOutput writes to the standard output, or makes or replaces a file in one step, so that a failure leaves no part
// of it and keeps what was there. Links are followed, and devices and pipes are written to.
func WriteOutput(path string, stdout io.Writer, data []byte) error {
	if path == Standard {
		_, err := stdout.Write(data)
		return err
	}
	mode := fs.FileMode(0o666)
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), ".spirvbridge-"+strconv.FormatUint(rand.Uint64(), 36))
	err := create(temporary, data, mode)
	if err == nil {
		err = replace(temporary, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary)
	return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err)) // the cause, without the temporary name
}

func create(path string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	reserveSpace(file, len(data))
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}
