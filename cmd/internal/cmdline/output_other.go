//go:build !linux

package cmdline

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

func reserveSpace(*os.File, int) {}

func replace(temporary, path string) error { return os.Rename(temporary, path) }

// isDescriptor reports whether path stands for an open file. The BSDs' /dev/stdout is a link to fd/1.
func isDescriptor(path string, _ fs.FileInfo) bool { return filepath.Dir(path) == "/dev/fd" }

func briefly(ctx context.Context, work func(context.Context) error) error {
	return Interruptibly(ctx, work)
}
