//go:build linux

package main

// #include "spirvbridge.h"
import "C"

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// readOptions copies a struct that starts with its size, and that may be of an earlier or a later version than ours.
func readOptions[Options any](given *Options) (options Options, err error) {
	if given == nil {
		return options, nil
	}
	const mostBytes = 4096
	size := *(*C.size_t)(unsafe.Pointer(given))
	if size == 0 || size%C.sizeof_size_t != 0 || size > mostBytes { // any other could end inside a pointer
		return options, badArgument("struct_size is not the size of the options")
	}
	theirs := unsafe.Slice((*byte)(unsafe.Pointer(given)), size)
	known := copy(unsafe.Slice((*byte)(unsafe.Pointer(&options)), unsafe.Sizeof(options)), theirs)
	if slices.ContainsFunc(theirs[known:], func(b byte) bool { return b != 0 }) {
		return options, badArgument("an option is set that this version of the library does not have")
	}
	return options, nil
}

func write[Options any](handle C.uintptr_t, given *Options, result **C.spirvbridge_output, report **C.spirvbridge_error,
	translate func(*translator.Module, Options) ([]byte, error),
) C.spirvbridge_status {
	return deliver(result, report, func() (*C.spirvbridge_output, error) {
		module, err := moduleOf(handle)
		if err != nil {
			return nil, err
		}
		options, err := readOptions(given)
		if err != nil {
			return nil, err
		}
		output, err := translate(module, options)
		if err != nil {
			return nil, err
		}
		return copyToC(C.spirvbridge_output{data: unsafe.Pointer(copyToC(output...)), size: C.size_t(len(output))}), nil
	})
}

func names(list *C.char) []string {
	return strings.FieldsFunc(C.GoString(list), func(r rune) bool { return r == ',' || r <= ' ' })
}

func tuning(buildOptions *C.char) translator.Tuning {
	return translator.Tuning{BuildOptions: C.GoString(buildOptions)}
}

// choice returns what the value of an enum stands for.
func choice[T any](field string, value C.uint32_t, choices ...T) (chosen T, err error) {
	if int(value) >= len(choices) {
		return chosen, badArgument("the option " + field + " has an unknown value")
	}
	return choices[value], nil
}

//export spirvbridgeGoToSPIRV
func spirvbridgeGoToSPIRV(handle C.uintptr_t, given *C.spirvbridge_spirv_options, result **C.spirvbridge_output, report **C.spirvbridge_error) C.spirvbridge_status {
	return write(handle, given, result, report, func(module *translator.Module, o C.spirvbridge_spirv_options) ([]byte, error) {
		return module.ToSPIRV(context.Background(), translator.SPIRVOptions{
			MaxVersion: spirvmodule.Version(o.max_version), KernelArgTypes: o.kernel_arg_types != 0,
			Extensions: names(o.extensions), UnknownIntrinsics: names(o.unknown_intrinsics),
		})
	})
}

//export spirvbridgeGoToLLVM
func spirvbridgeGoToLLVM(handle C.uintptr_t, given *C.spirvbridge_llvm_options, result **C.spirvbridge_output, report **C.spirvbridge_error) C.spirvbridge_status {
	return write(handle, given, result, report, func(module *translator.Module, o C.spirvbridge_llvm_options) ([]byte, error) {
		builtins, err := choice("builtins", o.builtins, translator.CL12, translator.CL20, translator.SPVIR)
		if err != nil {
			return nil, err
		}
		return module.ToLLVM(context.Background(), translator.LLVMOptions{
			LLVMVersion: int(o.llvm_version), Text: o.text != 0, TargetEnv: builtins, KernelArgNames: o.kernel_arg_names != 0,
		})
	})
}

//export spirvbridgeGoToOpenCLC
func spirvbridgeGoToOpenCLC(handle C.uintptr_t, given *C.spirvbridge_opencl_c_options, result **C.spirvbridge_output, report **C.spirvbridge_error) C.spirvbridge_status {
	return write(handle, given, result, report, func(module *translator.Module, o C.spirvbridge_opencl_c_options) ([]byte, error) {
		source, err := module.ToOpenCLC(context.Background(), translator.OpenCLCOptions{
			Target: cmp.Or(C.GoString(o.target), "cl1.2"), Features: names(o.features), OnlyFeatures: o.features != nil, Tuning: tuning(o.build_options),
		})
		if err != nil {
			return nil, err
		}
		return source.Text, nil
	})
}

//export spirvbridgeGoToPTX
func spirvbridgeGoToPTX(handle C.uintptr_t, given *C.spirvbridge_ptx_options, result **C.spirvbridge_output, report **C.spirvbridge_error) C.spirvbridge_status {
	return write(handle, given, result, report, func(module *translator.Module, o C.spirvbridge_ptx_options) ([]byte, error) {
		options := translator.PTXOptions{Target: C.GoString(o.target), Libdevice: C.GoString(o.libdevice), Tuning: tuning(o.build_options)}
		if o.for_opencl != 0 {
			options.ABI = translator.OpenCLABI
		}
		return module.ToPTX(context.Background(), options)
	})
}

//export spirvbridgeGoToAMDGPU
func spirvbridgeGoToAMDGPU(handle C.uintptr_t, given *C.spirvbridge_amdgpu_options, result **C.spirvbridge_output, report **C.spirvbridge_error) C.spirvbridge_status {
	return write(handle, given, result, report, func(module *translator.Module, o C.spirvbridge_amdgpu_options) ([]byte, error) {
		format, err := choice("format", o.format, translator.AMDGPUCodeObject, translator.AMDGPUAssembly, translator.AMDGPUBitcode, translator.AMDGPUText)
		if err != nil {
			return nil, err
		}
		return module.ToAMDGPU(context.Background(), translator.AMDGPUOptions{
			Target: C.GoString(o.target), Format: format, WavefrontSize: int(o.wavefront_size),
			Clang: C.GoString(o.clang), ROCmPath: C.GoString(o.rocm_path), Tuning: tuning(o.build_options),
		})
	})
}
