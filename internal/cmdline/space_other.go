//go:build !linux

package cmdline

import "os"

func reserveSpace(*os.File, int) {}
