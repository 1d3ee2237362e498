//go:build linux

package main

// #include <stdlib.h>
// #include "spirvbridge.h"
import "C"

import (
	"strings"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/translator"
)

// A description is a module's spirvbridge_description, with all the C memory that it is made of.
type description struct {
	root   *C.spirvbridge_description
	blocks []unsafe.Pointer
}

//export spirvbridgeGoDescribe
func spirvbridgeGoDescribe(handle C.uintptr_t, result **C.spirvbridge_description, report **C.spirvbridge_error) C.spirvbridge_status {
	return deliver(result, report, func() (*C.spirvbridge_description, error) {
		handles.Lock()
		defer handles.Unlock()
		entry := handles.modules[uintptr(handle)]
		if entry == nil {
			return nil, errNoModule
		}
		if entry.description == nil {
			entry.description = describe(entry.module)
		}
		return entry.description.root, nil
	})
}

func describe(module *translator.Module) *description {
	d := new(description)
	var kernels []*C.spirvbridge_kernel
	for _, k := range module.Kernels() {
		kernels = append(kernels, d.kernel(k))
	}
	var constants []C.spirvbridge_constant
	for _, c := range module.SpecConstants() {
		constants = append(constants, C.spirvbridge_constant{id: C.uint32_t(c.ID), size: C.uint32_t(c.Size), bits: C.uint64_t(c.Bits)})
	}
	d.root = own(d, C.spirvbridge_description{
		address_bits: C.uint32_t(module.AddressBits()),
		kernel_count: C.size_t(len(kernels)), kernels: own(d, kernels...),
		constant_count: C.size_t(len(constants)), constants: own(d, constants...),
		imports: d.names(module.Imports()), exports: d.names(module.Exports()),
	})
	return d
}

func (d *description) kernel(k translator.Kernel) *C.spirvbridge_kernel {
	var params []*C.spirvbridge_param
	for _, p := range k.Params {
		params = append(params, own(d, C.spirvbridge_param{
			name: d.text(p.Name), kind: d.text(string(p.Kind)), type_name: d.text(p.TypeName), access: d.text(p.Access),
			qualifiers: d.text(strings.Join(p.Qualifiers, " ")), type_size: C.size_t(p.Type.Size),
		}))
	}
	kernel := C.spirvbridge_kernel{name: d.text(k.Name), param_count: C.size_t(len(params)), params: own(d, params...), subgroup_size: C.size_t(k.SubgroupSize)}
	for i, size := range k.LocalSize {
		kernel.local_size[i] = C.size_t(size)
	}
	return own(d, kernel)
}

func (d *description) names(symbols []translator.Symbol) **C.char {
	var names []*C.char
	for _, symbol := range symbols {
		names = append(names, d.text(symbol.Name))
	}
	return own(d, names...)
}

func (d *description) text(text string) *C.char {
	return (*C.char)(unsafe.Pointer(own(d, []byte(text)...)))
}

func own[T any](d *description, items ...T) *T {
	block := copyToC(items...)
	d.blocks = append(d.blocks, unsafe.Pointer(block))
	return block
}

func (d *description) free() {
	for _, block := range d.blocks {
		C.free(block)
	}
}
