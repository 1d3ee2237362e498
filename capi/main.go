//go:build linux

// Capi is libspirvbridge.so: the C API of spirvbridge.h, and an OpenCL layer. Build it with -buildmode=c-shared.
package main

// #cgo CFLAGS: -Wall -Wextra -Wno-unused-parameter
// #cgo LDFLAGS: -ldl
// #include <stdlib.h>
// #include "spirvbridge.h"
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/version"
	"github.com/spirvbridge/spirvbridge/translator"
)

func main() {}

var versionText = sync.OnceValue(func() *C.char { return C.CString(version.String()) })

//export spirvbridgeGoVersion
func spirvbridgeGoVersion() *C.char { return versionText() }

var statuses = map[translator.ErrorKind]C.spirvbridge_status{
	translator.Invalid:     C.SPIRVBRIDGE_INVALID,
	translator.Unsupported: C.SPIRVBRIDGE_UNSUPPORTED,
	translator.TooLarge:    C.SPIRVBRIDGE_TOO_LARGE,
	translator.Internal:    C.SPIRVBRIDGE_INTERNAL,
	translator.BadOption:   C.SPIRVBRIDGE_BAD_ARGUMENT,
	translator.MissingTool: C.SPIRVBRIDGE_MISSING_TOOL,
}

func badArgument(message string) error {
	return &translator.Error{Kind: translator.BadOption, Message: message}
}

// deliver stores the result of a call, or reports its error. A panic must not end the host.
func deliver[T any](result *T, report **C.spirvbridge_error, call func() (T, error)) (status C.spirvbridge_status) {
	defer func() {
		if cause := recover(); cause != nil {
			status = fail(report, fmt.Errorf("internal error: %v", cause))
		}
	}()
	if result == nil {
		return fail(report, badArgument("the pointer for the result is null"))
	}
	made, err := call()
	if err != nil {
		return fail(report, err)
	}
	*result = made
	return C.SPIRVBRIDGE_OK
}

func fail(report **C.spirvbridge_error, err error) C.spirvbridge_status {
	known, ok := errors.AsType[*translator.Error](err)
	if !ok {
		known = &translator.Error{Kind: translator.Internal}
	}
	if report != nil {
		*report = copyToC(C.spirvbridge_error{
			kind: statuses[known.Kind], message: C.CString(err.Error()),
			missing_extension: C.CString(known.Missing.Extension), missing_version: C.uint32_t(known.Missing.Version),
		})
	}
	return statuses[known.Kind]
}

// copyToC returns items in memory from malloc, with a zero one after them.
func copyToC[T any](items ...T) *T {
	size := uintptr(len(items)+1) * unsafe.Sizeof(*new(T))
	memory := C.malloc(C.size_t(size))
	clear(unsafe.Slice((*byte)(memory), size))
	copy(unsafe.Slice((*T)(memory), len(items)), items)
	return (*T)(memory)
}

// list views the caller's array.
func list[T any](first *T, count C.size_t) ([]T, error) {
	if first == nil && count > 0 {
		return nil, badArgument("a pointer is null, and its size is not 0")
	}
	if count > translator.MaxInputSize {
		return nil, &translator.Error{Kind: translator.TooLarge, Message: fmt.Sprintf("a size of %d is past the limit of %d", count, translator.MaxInputSize)}
	}
	return unsafe.Slice(first, count), nil
}
