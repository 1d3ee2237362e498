package host

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

var errNoLibrary = errors.New("cannot load the library")

func openCLLibrary() string {
	switch runtime.GOOS {
	case "windows":
		return "OpenCL.dll"
	case "darwin":
		return "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	}
	return "libOpenCL.so.1"
}

func cudaLibrary() string {
	if runtime.GOOS == "windows" {
		return "nvcuda.dll"
	}
	return "libcuda.so.1"
}

// A binder points Go function variables at a shared library's functions. Libraries are never unloaded, as drivers
// leave threads behind.
type binder struct {
	library uintptr
	name    string
	err     error // the first failure
}

func newBinder(name string) *binder {
	library, err := openLibrary(name)
	if err != nil {
		err = fmt.Errorf("%w: %w", errNoLibrary, err)
	}
	return &binder{library, name, err}
}

func bind[F any](b *binder, function *F, symbol string) {
	if !bindIfPresent(b, function, symbol) && b.err == nil {
		b.err = fmt.Errorf("%s is too old: it has no %s", b.name, symbol)
	}
}

// bindIfPresent leaves the variable nil if the library lacks the function.
func bindIfPresent[F any](b *binder, function *F, symbol string) bool {
	if b.err != nil {
		return false
	}
	address, err := findSymbol(b.library, symbol)
	if err == nil {
		purego.RegisterFunc(function, address)
	}
	return err == nil
}

// streamFlusher returns a call of fflush(NULL) in the C library that a driver uses. What kernels print may sit in C's
// buffers, which nothing else in a Go program would flush. Windows does not show a library's imports; there it does nothing.
func (b *binder) streamFlusher() func() {
	var fflush func(stream uintptr) int32
	if !bindIfPresent(b, &fflush, "fflush") {
		return func() {}
	}
	return func() { fflush(0) }
}

// driverString copies a C string that a driver owns.
func driverString(start *byte) string {
	length := 0
	for start != nil && *(*byte)(unsafe.Add(unsafe.Pointer(start), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(start, length))
}
