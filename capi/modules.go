//go:build linux

package main

// #include "spirvbridge.h"
import "C"

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/translator"
)

// A loaded module is what a handle stands for.
type loaded struct {
	module      *translator.Module
	description *description // made when first asked for
}

// Handles are numbers that are never used again, from a start that a forked child does not share. So a wrong one is noticed.
var handles = struct {
	sync.Mutex
	last    uintptr
	modules map[uintptr]*loaded
}{last: uintptr(rand.Uint64() >> 17), modules: map[uintptr]*loaded{}}

var errNoModule = badArgument("the module is null, has been freed, or was made before a fork")

func handleOf(module *translator.Module, err error) (C.uintptr_t, error) {
	if err != nil {
		return 0, err
	}
	handles.Lock()
	defer handles.Unlock()
	handles.last++
	handles.modules[handles.last] = &loaded{module: module}
	return C.uintptr_t(handles.last), nil
}

func moduleOf(handle C.uintptr_t) (*translator.Module, error) {
	handles.Lock()
	defer handles.Unlock()
	if entry := handles.modules[uintptr(handle)]; entry != nil {
		return entry.module, nil
	}
	return nil, errNoModule
}

func modulesOf(first *C.uintptr_t, count C.size_t) (modules []*translator.Module, err error) {
	given, err := list(first, count)
	for _, handle := range given {
		module, err := moduleOf(handle)
		if err != nil {
			return nil, err
		}
		modules = append(modules, module)
	}
	return modules, err
}

// derive makes one module of another.
func derive(handle C.uintptr_t, result *C.uintptr_t, report **C.spirvbridge_error, change func(*translator.Module) (*translator.Module, error)) C.spirvbridge_status {
	return deliver(result, report, func() (C.uintptr_t, error) {
		module, err := moduleOf(handle)
		if err != nil {
			return 0, err
		}
		return handleOf(change(module))
	})
}

//export spirvbridgeGoLoad
func spirvbridgeGoLoad(input *byte, size C.size_t, name *C.char, result *C.uintptr_t, report **C.spirvbridge_error) C.spirvbridge_status {
	return deliver(result, report, func() (C.uintptr_t, error) {
		bytes, err := list(input, size)
		if err != nil {
			return 0, err
		}
		return handleOf(translator.Load(context.Background(), bytes, translator.LoadOptions{Name: C.GoString(name)}))
	})
}

//export spirvbridgeGoFree
func spirvbridgeGoFree(handle C.uintptr_t) {
	handles.Lock()
	defer handles.Unlock()
	if entry := handles.modules[uintptr(handle)]; entry != nil && entry.description != nil {
		entry.description.free()
	}
	delete(handles.modules, uintptr(handle))
}

//export spirvbridgeGoSpecialize
func spirvbridgeGoSpecialize(handle C.uintptr_t, first *C.spirvbridge_constant, count C.size_t, result *C.uintptr_t, report **C.spirvbridge_error) C.spirvbridge_status {
	return derive(handle, result, report, func(module *translator.Module) (*translator.Module, error) {
		given, err := list(first, count)
		if err != nil {
			return nil, err
		}
		var constants []translator.SpecConstant
		for _, c := range given {
			constants = append(constants, translator.SpecConstant{ID: uint32(c.id), Size: int(c.size), Bits: uint64(c.bits)})
		}
		return module.Specialize(context.Background(), constants...)
	})
}

//export spirvbridgeGoKeep
func spirvbridgeGoKeep(handle C.uintptr_t, kernels **C.char, result *C.uintptr_t, report **C.spirvbridge_error) C.spirvbridge_status {
	return derive(handle, result, report, func(module *translator.Module) (*translator.Module, error) {
		if kernels == nil {
			return nil, badArgument("the list of kernels is null")
		}
		var names []string
		for name := kernels; *name != nil; name = (**C.char)(unsafe.Add(unsafe.Pointer(name), unsafe.Sizeof(*name))) {
			names = append(names, C.GoString(*name))
		}
		return module.Keep(context.Background(), names...)
	})
}

//export spirvbridgeGoExecutable
func spirvbridgeGoExecutable(handle C.uintptr_t, result *C.uintptr_t, report **C.spirvbridge_error) C.spirvbridge_status {
	return derive(handle, result, report, func(module *translator.Module) (*translator.Module, error) {
		return module.Executable(context.Background(), translator.ExecutableOptions{})
	})
}

//export spirvbridgeGoLink
func spirvbridgeGoLink(first *C.uintptr_t, count C.size_t, firstLibrary *C.uintptr_t, libraryCount C.size_t, result *C.uintptr_t, report **C.spirvbridge_error) C.spirvbridge_status {
	return deliver(result, report, func() (C.uintptr_t, error) {
		modules, modulesErr := modulesOf(first, count)
		libraries, librariesErr := modulesOf(firstLibrary, libraryCount)
		if err := errors.Join(modulesErr, librariesErr); err != nil {
			return 0, err
		}
		return handleOf(translator.Link(context.Background(), modules, translator.LinkOptions{Libraries: libraries}))
	})
}
