//go:build linux

package main

// #include <stdlib.h>
// #include "layer.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/capi/internal/layer"
	"github.com/spirvbridge/spirvbridge/internal/opencl"
	"github.com/spirvbridge/spirvbridge/translator"
)

var (
	attach   sync.Once
	theLayer *layer.Layer
)

// inLayer runs a call that layer.c brings to Go. A panic must not end the application.
func inLayer(front *C.layer_front, call func(*layer.Layer) opencl.Status) (status int32) {
	defer func() {
		if recover() != nil {
			status = int32(opencl.OutOfResources)
		}
	}()
	attach.Do(func() {
		theLayer = layer.New(layer.Front{
			Entry:   func(name string) uintptr { return uintptr(C.front_entry(front, temporary(name))) },
			Track:   func(object layer.Handle, as layer.Kind) { C.front_track(front, C.handle(object), C.kind(as)) },
			Setting: func(name string) string { return C.GoString(C.getenv(temporary(name))) },
		})
	})
	return int32(call(theLayer))
}

// temporary returns a string for one call of C.
func temporary(text string) *C.char {
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text + "\x00")))
}

// making stores the object that a call made.
func making(front *C.layer_front, made *uintptr, call func(*layer.Layer) (layer.Handle, opencl.Status)) int32 {
	return inLayer(front, func(l *layer.Layer) (status opencl.Status) {
		*made, status = call(l)
		return status
	})
}

// bytesOf gives nothing for a null pointer, or a size that is far past every limit.
func bytesOf(start *byte, size uintptr) []byte {
	if start == nil || size > 4*translator.MaxInputSize {
		return nil
	}
	return unsafe.Slice(start, size)
}

//export spirvbridgeGoCreateWithIL
func spirvbridgeGoCreateWithIL(front *C.layer_front, context uintptr, il *byte, size uintptr, made *uintptr) int32 {
	return making(front, made, func(l *layer.Layer) (layer.Handle, opencl.Status) { return l.CreateWithIL(context, bytesOf(il, size)) })
}

//export spirvbridgeGoCreateWithBinaries
func spirvbridgeGoCreateWithBinaries(front *C.layer_front, context uintptr, count uint32, devices, sizes *uintptr, starts **byte, statuses *int32, made *uintptr) int32 {
	return making(front, made, func(l *layer.Layer) (layer.Handle, opencl.Status) {
		var binaries [][]byte
		for i, start := range unsafe.Slice(starts, count) {
			binaries = append(binaries, bytesOf(start, unsafe.Slice(sizes, count)[i]))
		}
		return l.CreateWithBinaries(context, unsafe.Slice(devices, count), binaries, optional((*opencl.Status)(statuses), count))
	})
}

// optional views an array that the application may leave out.
func optional[T any](first *T, count uint32) []T {
	if first == nil {
		return nil
	}
	return unsafe.Slice(first, count)
}

//export spirvbridgeGoCountProgram
func spirvbridgeGoCountProgram(front *C.layer_front, program uintptr, change int) int32 {
	return inLayer(front, func(l *layer.Layer) opencl.Status { return l.CountProgram(program, change) })
}

//export spirvbridgeGoSetConstant
func spirvbridgeGoSetConstant(front *C.layer_front, program uintptr, id uint32, value *byte, size uintptr) int32 {
	return inLayer(front, func(l *layer.Layer) opencl.Status { return l.SetConstant(program, id, bytesOf(value, size)) })
}

//export spirvbridgeGoBuild
func spirvbridgeGoBuild(front *C.layer_front, program uintptr, count uint32, devices *uintptr, options *C.char) int32 {
	return inLayer(front, func(l *layer.Layer) opencl.Status {
		return l.Build(program, optional(devices, count), C.GoString(options))
	})
}

//export spirvbridgeGoCompile
func spirvbridgeGoCompile(front *C.layer_front, program uintptr, count uint32, devices *uintptr, options *C.char) int32 {
	return inLayer(front, func(l *layer.Layer) opencl.Status {
		return l.Compile(program, optional(devices, count), C.GoString(options))
	})
}

//export spirvbridgeGoLinkPrograms
func spirvbridgeGoLinkPrograms(front *C.layer_front, context uintptr, count uint32, devices *uintptr, options *C.char, inputCount uint32, inputs, made *uintptr) int32 {
	return making(front, made, func(l *layer.Layer) (layer.Handle, opencl.Status) {
		return l.Link(context, optional(devices, count), C.GoString(options), unsafe.Slice(inputs, inputCount))
	})
}

//export spirvbridgeGoProgramInfo
func spirvbridgeGoProgramInfo(front *C.layer_front, program uintptr, name uint32, size uintptr, value *byte, needed *uintptr) int32 {
	q := layer.Query{Name: name, Size: size, Value: value, Needed: needed}
	return inLayer(front, func(l *layer.Layer) opencl.Status { return l.ProgramInfo(program, q) })
}

//export spirvbridgeGoBuildInfo
func spirvbridgeGoBuildInfo(front *C.layer_front, program, device uintptr, name uint32, size uintptr, value *byte, needed *uintptr) int32 {
	q := layer.Query{Name: name, Size: size, Value: value, Needed: needed}
	return inLayer(front, func(l *layer.Layer) opencl.Status { return l.BuildInfo(program, device, q) })
}

//export spirvbridgeGoKernelInfo
func spirvbridgeGoKernelInfo(front *C.layer_front, kernel uintptr, name uint32, size uintptr, value *byte, needed *uintptr) int32 {
	q := layer.Query{Name: name, Size: size, Value: value, Needed: needed}
	return inLayer(front, func(l *layer.Layer) opencl.Status { return l.KernelInfo(kernel, q) })
}

//export spirvbridgeGoArgInfo
func spirvbridgeGoArgInfo(front *C.layer_front, kernel uintptr, index, name uint32, size uintptr, value *byte, needed *uintptr) int32 {
	q := layer.Query{Name: name, Size: size, Value: value, Needed: needed}
	return inLayer(front, func(l *layer.Layer) opencl.Status { return l.ArgInfo(kernel, index, q) })
}

//export spirvbridgeGoCreateKernel
func spirvbridgeGoCreateKernel(front *C.layer_front, program uintptr, name *C.char, made *uintptr) int32 {
	return making(front, made, func(l *layer.Layer) (layer.Handle, opencl.Status) { return l.CreateKernel(program, C.GoString(name)) })
}

//export spirvbridgeGoCreateKernels
func spirvbridgeGoCreateKernels(front *C.layer_front, program uintptr, room uint32, kernels *uintptr, count *uint32) int32 {
	return inLayer(front, func(l *layer.Layer) opencl.Status {
		found, status := l.CreateKernels(program, optional(kernels, room))
		if count != nil && status == opencl.Success {
			*count = uint32(found)
		}
		return status
	})
}

//export spirvbridgeGoCloneKernel
func spirvbridgeGoCloneKernel(front *C.layer_front, kernel uintptr, made *uintptr) int32 {
	return making(front, made, func(l *layer.Layer) (layer.Handle, opencl.Status) { return l.CloneKernel(kernel) })
}

//export spirvbridgeGoCountKernel
func spirvbridgeGoCountKernel(front *C.layer_front, kernel uintptr, change int) int32 {
	return inLayer(front, func(l *layer.Layer) opencl.Status { return l.CountKernel(kernel, change) })
}

//export spirvbridgeGoLaunched
func spirvbridgeGoLaunched(front *C.layer_front, kernel, event uintptr) int32 {
	return inLayer(front, func(l *layer.Layer) opencl.Status {
		l.Launched(kernel, event)
		return opencl.Success
	})
}
