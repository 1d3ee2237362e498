//go:build !linux

package cmdline

import "os"

func reserveSpace(*os.File, int) {}

func replace(temporary, path string) error { return os.Rename(temporary, path) }
