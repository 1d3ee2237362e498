package cmdline

import (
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

// Extension returns the ending of a file's name, with its dot, in small letters.
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
