package host

import (
	"fmt"
	"slices"
	"unsafe"
)

// cudaAPI holds the CUDA driver's functions, each under its C name without "cu".
type cudaAPI struct {
	init               func(flags uint32) cuResult
	getErrorName       func(result cuResult, name **byte) cuResult
	driverGetVersion   func(version *int32) cuResult
	deviceGetCount     func(count *int32) cuResult
	deviceGet          func(device *int32, ordinal int32) cuResult
	deviceGetName      func(name []byte, size, device int32) cuResult
	deviceGetAttribute func(value *int32, attribute, device int32) cuResult

	devicePrimaryCtxRetain  func(context *uintptr, device int32) cuResult
	devicePrimaryCtxRelease func(device int32) cuResult
	ctxPushCurrent          func(context uintptr) cuResult
	ctxPopCurrent           func(context *uintptr) cuResult
	ctxSynchronize          func() cuResult

	moduleLoadDataEx  func(module *uintptr, image []byte, count uint32, options *int32, values *jitValues) cuResult
	moduleUnload      func(module uintptr) cuResult
	moduleGetFunction func(function *uintptr, module uintptr, name string) cuResult
	moduleGetGlobal   func(address *handle, size *uintptr, module uintptr, name string) cuResult
	funcGetAttribute  func(value *int32, attribute int32, function uintptr) cuResult
	funcSetAttribute  func(function uintptr, attribute, value int32) cuResult
	launchKernel      func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, stream uintptr, parameters []unsafe.Pointer, extra uintptr) cuResult

	memAlloc   func(address *handle, size uintptr) cuResult
	memFree    func(address handle) cuResult
	memcpyHtoD func(to handle, from []byte, size uintptr) cuResult
	memcpyDtoH func(to []byte, from handle, size uintptr) cuResult

	eventCreate      func(event *uintptr, flags uint32) cuResult
	eventRecord      func(event, stream uintptr) cuResult
	eventElapsedTime func(milliseconds *float32, start, end uintptr) cuResult
	eventDestroy     func(event uintptr) cuResult

	flush func()
}

// jitValues is the array of option values for cuModuleLoadDataEx, in which pointers and sizes alternate.
type jitValues [2]struct {
	log  *byte
	size uintptr
}

// A cuResult is a CUDA error code.
type cuResult int32

// Constants from cuda.h.
const (
	cuErrorNoDevice cuResult = 100
	cuErrorNotFound cuResult = 500

	cuDeviceMaxThreadsPerBlock = 1
	cuDeviceComputeMajor       = 75
	cuDeviceComputeMinor       = 76

	cuFuncMaxThreadsPerBlock    = 0
	cuFuncMaxDynamicSharedBytes = 8

	cuJITInfoLog      = 3
	cuJITInfoLogSize  = 4
	cuJITErrorLog     = 5
	cuJITErrorLogSize = 6
)

// endsContext reports whether r is one of the faults of a kernel that cuda.h says leave the process unable to use CUDA: an
// illegal address, a timeout, an assertion, a stack error, an illegal instruction, a misaligned address, an invalid address
// space or program counter, and a trap.
func (r cuResult) endsContext() bool {
	return slices.Contains([]cuResult{700, 702, 710, 714, 715, 716, 717, 718, 719}, r)
}

func loadCUDA(library string) (*cudaAPI, error) {
	cu, b := new(cudaAPI), newBinder(library)
	bind(b, &cu.init, "cuInit")
	bind(b, &cu.getErrorName, "cuGetErrorName")
	bind(b, &cu.driverGetVersion, "cuDriverGetVersion")
	bind(b, &cu.deviceGetCount, "cuDeviceGetCount")
	bind(b, &cu.deviceGet, "cuDeviceGet")
	bind(b, &cu.deviceGetName, "cuDeviceGetName")
	bind(b, &cu.deviceGetAttribute, "cuDeviceGetAttribute")
	bind(b, &cu.devicePrimaryCtxRetain, "cuDevicePrimaryCtxRetain")
	bind(b, &cu.devicePrimaryCtxRelease, "cuDevicePrimaryCtxRelease_v2")
	bind(b, &cu.ctxPushCurrent, "cuCtxPushCurrent_v2")
	bind(b, &cu.ctxPopCurrent, "cuCtxPopCurrent_v2")
	bind(b, &cu.ctxSynchronize, "cuCtxSynchronize")
	bind(b, &cu.moduleLoadDataEx, "cuModuleLoadDataEx")
	bind(b, &cu.moduleUnload, "cuModuleUnload")
	bind(b, &cu.moduleGetFunction, "cuModuleGetFunction")
	bind(b, &cu.moduleGetGlobal, "cuModuleGetGlobal_v2")
	bind(b, &cu.funcGetAttribute, "cuFuncGetAttribute")
	bind(b, &cu.funcSetAttribute, "cuFuncSetAttribute")
	bind(b, &cu.launchKernel, "cuLaunchKernel")
	bind(b, &cu.memAlloc, "cuMemAlloc_v2")
	bind(b, &cu.memFree, "cuMemFree_v2")
	bind(b, &cu.memcpyHtoD, "cuMemcpyHtoD_v2")
	bind(b, &cu.memcpyDtoH, "cuMemcpyDtoH_v2")
	bind(b, &cu.eventCreate, "cuEventCreate")
	bind(b, &cu.eventRecord, "cuEventRecord")
	bind(b, &cu.eventElapsedTime, "cuEventElapsedTime")
	bind(b, &cu.eventDestroy, "cuEventDestroy_v2")
	cu.flush = b.streamFlusher()
	return cu, b.err
}

// check returns nil if the call succeeded.
func (cu *cudaAPI) check(call string, result cuResult) error {
	if result == 0 {
		return nil
	}
	var name *byte
	if cu.getErrorName(result, &name) != 0 {
		return fmt.Errorf("%s: CUDA error %d", call, result)
	}
	return fmt.Errorf("%s: %s", call, driverString(name))
}
