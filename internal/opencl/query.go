// Package opencl holds what all callers of an OpenCL driver share: its error codes, and its way of answering queries.
package opencl

import (
	"bytes"
	"encoding/binary"
)

// An InfoFunc is clGetDeviceInfo or one of its like.
type InfoFunc func(object uintptr, name uint32, size uintptr, value *byte, needed *uintptr) Status

// An ILFunc is clCreateProgramWithIL, or the same of cl_khr_il_program.
type ILFunc func(context uintptr, il []byte, size uintptr, status *Status) uintptr

// Answers gives what an object says to each query, and nothing if the driver does not know the query: most are optional.
type Answers func(name uint32) []byte

// About returns the answers of one object.
func (get InfoFunc) About(object uintptr) Answers {
	return func(name uint32) []byte {
		var size uintptr
		if get(object, name, 0, nil, &size) != 0 || size == 0 {
			return nil
		}
		value := make([]byte, size)
		if get(object, name, size, &value[0], nil) != 0 {
			return nil
		}
		return value
	}
}

// Text returns an answer that is a string.
func (ask Answers) Text(name uint32) string { return Text(ask(name)) }

// Number returns an answer that is an integer of any width, or zero.
func (ask Answers) Number(name uint32) uint64 {
	var word [8]byte
	copy(word[:], ask(name))
	return binary.LittleEndian.Uint64(word[:])
}

// Text returns the string that ends at the first NUL, without spaces around it.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(text))
}

// A BuildInfoFunc is clGetProgramBuildInfo.
type BuildInfoFunc func(program, device uintptr, name uint32, size uintptr, value *byte, needed *uintptr) Status

// About returns the answers of a program for one device.
func (get BuildInfoFunc) About(program, device uintptr) Answers {
	return InfoFunc(func(program uintptr, name uint32, size uintptr, value *byte, needed *uintptr) Status {
		return get(program, device, name, size, value, needed)
	}).About(program)
}
