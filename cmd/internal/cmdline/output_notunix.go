//go:build !unix

package cmdline

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}

func writeDescriptor(path string, data pieces) error { return appendTo(path, data) }

var openFile = os.OpenFile
