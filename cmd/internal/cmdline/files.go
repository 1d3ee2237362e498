package cmdline

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Standard is the file name of the standard input or output.
const Standard = "-"

// ReadInput reads a file or the standard input, and refuses one of more than limit bytes without reading it all. It tells
// expect the size as soon as that is known.
func ReadInput(path string, stdin io.Reader, limit int64, expect func(size int)) ([]byte, error) {
	tooLarge := func() error { return fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20) }
	var data bytes.Buffer
	isRegular := false
	if path != Standard {
		file, err := openFile(path, os.O_RDONLY, 0)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		if info.Size() > limit {
			return nil, tooLarge()
		}
		stdin, isRegular = file, info.Mode().IsRegular()
		if isRegular {
			expect(int(info.Size()))
			data.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	size, err := data.ReadFrom(io.LimitReader(stdin, limit+1))
	if size > limit {
		return nil, tooLarge()
	}
	if !isRegular {
		expect(int(size))
	}
	return data.Bytes(), err
}

// Extension returns the ending of a file's name, with its dot, in small letters.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
