package host

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"
)

// openCLAPI holds the loader's functions, each under its C name without "cl".
type openCLAPI struct {
	getPlatformIDs  func(count uint32, platforms *uintptr, found *uint32) clStatus
	getDeviceIDs    func(platform uintptr, kind uint64, count uint32, devices *uintptr, found *uint32) clStatus
	getPlatformInfo infoFunc
	getDeviceInfo   infoFunc

	createContext      func(properties *uintptr, count uint32, devices *uintptr, notify, data uintptr, status *clStatus) uintptr
	createCommandQueue func(context, device uintptr, properties uint64, status *clStatus) uintptr
	finish             func(queue uintptr) clStatus

	createProgramWithSource func(context uintptr, count uint32, texts **byte, sizes *uintptr, status *clStatus) uintptr
	createProgramWithBinary func(context uintptr, count uint32, devices, sizes *uintptr, binaries **byte, statuses, status *clStatus) uintptr
	buildProgram            func(program uintptr, count uint32, devices *uintptr, options string, notify, data uintptr) clStatus
	getProgramBuildInfo     func(program, device uintptr, name uint32, size uintptr, value *byte, needed *uintptr) clStatus

	createKernel          func(program uintptr, name string, status *clStatus) uintptr
	setKernelArg          func(kernel uintptr, index uint32, size uintptr, value unsafe.Pointer) clStatus
	enqueueNDRangeKernel  func(queue, kernel uintptr, dimensions uint32, offset, global, local []uintptr, waits uint32, waitFor, event *uintptr) clStatus
	waitForEvents         func(count uint32, events *uintptr) clStatus
	getEventProfilingInfo infoFunc

	createBuffer       func(context uintptr, flags uint64, size, host uintptr, status *clStatus) uintptr
	createImage        func(context uintptr, flags uint64, format *[2]uint32, desc *clImageDesc, host uintptr, status *clStatus) uintptr
	createSampler      func(context uintptr, normalized, addressing, filter uint32, status *clStatus) uintptr
	getImageInfo       infoFunc
	enqueueReadBuffer  bufferCopyFunc
	enqueueWriteBuffer bufferCopyFunc
	enqueueReadImage   imageCopyFunc
	enqueueWriteImage  imageCopyFunc

	releaseContext, releaseCommandQueue, releaseProgram, releaseKernel releaseFunc
	releaseEvent, releaseMemObject, releaseSampler                     releaseFunc

	// These came after OpenCL 1.2, and are nil with a loader that stops there, such as Apple's.
	createProgramWithIL              ilFunc
	createPipe                       func(context uintptr, flags uint64, packetSize, packets uint32, properties uintptr, status *clStatus) uintptr
	createCommandQueueWithProperties func(context, device uintptr, properties []uint64, status *clStatus) uintptr

	getExtensionFunctionAddressForPlatform func(platform uintptr, name string) uintptr

	flush func()
}

type (
	infoFunc       func(object uintptr, name uint32, size uintptr, value *byte, needed *uintptr) clStatus
	ilFunc         func(context uintptr, il []byte, size uintptr, status *clStatus) uintptr
	releaseFunc    func(object uintptr) clStatus
	bufferCopyFunc func(queue, buffer uintptr, blocking uint32, offset, size uintptr, data []byte, waits uint32, waitFor, event *uintptr) clStatus
	imageCopyFunc  func(queue, image uintptr, blocking uint32, origin, region *[3]uintptr, rowPitch, slicePitch uintptr, data []byte, waits uint32, waitFor, event *uintptr) clStatus
)

// clImageDesc is cl_image_desc.
type clImageDesc struct {
	kind                         uint32
	width, height, depth, layers uintptr
	_                            [2]uintptr // pitches
	_                            [2]uint32  // mip levels and samples
	_                            uintptr    // buffer
}

func loadOpenCL(library string) (*openCLAPI, error) {
	cl, b := new(openCLAPI), newBinder(library)
	bind(b, &cl.getPlatformIDs, "clGetPlatformIDs")
	bind(b, &cl.getDeviceIDs, "clGetDeviceIDs")
	bind(b, &cl.getPlatformInfo, "clGetPlatformInfo")
	bind(b, &cl.getDeviceInfo, "clGetDeviceInfo")
	bind(b, &cl.createContext, "clCreateContext")
	bind(b, &cl.createCommandQueue, "clCreateCommandQueue")
	bind(b, &cl.finish, "clFinish")
	bind(b, &cl.createProgramWithSource, "clCreateProgramWithSource")
	bind(b, &cl.createProgramWithBinary, "clCreateProgramWithBinary")
	bind(b, &cl.buildProgram, "clBuildProgram")
	bind(b, &cl.getProgramBuildInfo, "clGetProgramBuildInfo")
	bind(b, &cl.createKernel, "clCreateKernel")
	bind(b, &cl.setKernelArg, "clSetKernelArg")
	bind(b, &cl.enqueueNDRangeKernel, "clEnqueueNDRangeKernel")
	bind(b, &cl.waitForEvents, "clWaitForEvents")
	bind(b, &cl.getEventProfilingInfo, "clGetEventProfilingInfo")
	bind(b, &cl.createBuffer, "clCreateBuffer")
	bind(b, &cl.createImage, "clCreateImage")
	bind(b, &cl.createSampler, "clCreateSampler")
	bind(b, &cl.getImageInfo, "clGetImageInfo")
	bind(b, &cl.enqueueReadBuffer, "clEnqueueReadBuffer")
	bind(b, &cl.enqueueWriteBuffer, "clEnqueueWriteBuffer")
	bind(b, &cl.enqueueReadImage, "clEnqueueReadImage")
	bind(b, &cl.enqueueWriteImage, "clEnqueueWriteImage")
	bind(b, &cl.releaseContext, "clReleaseContext")
	bind(b, &cl.releaseCommandQueue, "clReleaseCommandQueue")
	bind(b, &cl.releaseProgram, "clReleaseProgram")
	bind(b, &cl.releaseKernel, "clReleaseKernel")
	bind(b, &cl.releaseEvent, "clReleaseEvent")
	bind(b, &cl.releaseMemObject, "clReleaseMemObject")
	bind(b, &cl.releaseSampler, "clReleaseSampler")
	bindIfPresent(b, &cl.createProgramWithIL, "clCreateProgramWithIL")
	bindIfPresent(b, &cl.createPipe, "clCreatePipe")
	bindIfPresent(b, &cl.createCommandQueueWithProperties, "clCreateCommandQueueWithProperties")
	bindIfPresent(b, &cl.getExtensionFunctionAddressForPlatform, "clGetExtensionFunctionAddressForPlatform")
	cl.flush = b.streamFlusher()
	return cl, b.err
}

// answers gives what an object says to each query, and nothing if the driver does not know the query: most are optional.
type answers func(name uint32) []byte

func (get infoFunc) about(object uintptr) answers {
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

func (ask answers) text(name uint32) string { return cString(ask(name)) }

func (ask answers) number(name uint32) uint64 {
	var word [8]byte
	copy(word[:], ask(name))
	return binary.LittleEndian.Uint64(word[:])
}

func cString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(text))
}

// A clStatus is an OpenCL error code.
type clStatus int32

// check returns nil if the call succeeded.
func (s clStatus) check(call string) error {
	switch {
	case s == 0:
		return nil
	case s < 0 && s > -clStatus(len(clErrorNames)) && clErrorNames[-s] != "":
		return fmt.Errorf("%s: CL_%s", call, clErrorNames[-s])
	}
	return fmt.Errorf("%s: OpenCL error %d", call, s)
}

// clErrorNames is indexed by the negated code.
var clErrorNames = [...]string{
	1: "DEVICE_NOT_FOUND", 2: "DEVICE_NOT_AVAILABLE", 3: "COMPILER_NOT_AVAILABLE",
	4: "MEM_OBJECT_ALLOCATION_FAILURE", 5: "OUT_OF_RESOURCES", 6: "OUT_OF_HOST_MEMORY",
	7: "PROFILING_INFO_NOT_AVAILABLE", 8: "MEM_COPY_OVERLAP", 9: "IMAGE_FORMAT_MISMATCH",
	10: "IMAGE_FORMAT_NOT_SUPPORTED", 11: "BUILD_PROGRAM_FAILURE", 12: "MAP_FAILURE",
	13: "MISALIGNED_SUB_BUFFER_OFFSET", 14: "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", 15: "COMPILE_PROGRAM_FAILURE",
	16: "LINKER_NOT_AVAILABLE", 17: "LINK_PROGRAM_FAILURE", 18: "DEVICE_PARTITION_FAILED",
	19: "KERNEL_ARG_INFO_NOT_AVAILABLE", 30: "INVALID_VALUE", 31: "INVALID_DEVICE_TYPE",
	32: "INVALID_PLATFORM", 33: "INVALID_DEVICE", 34: "INVALID_CONTEXT",
	35: "INVALID_QUEUE_PROPERTIES", 36: "INVALID_COMMAND_QUEUE", 37: "INVALID_HOST_PTR",
	38: "INVALID_MEM_OBJECT", 39: "INVALID_IMAGE_FORMAT_DESCRIPTOR", 40: "INVALID_IMAGE_SIZE",
	41: "INVALID_SAMPLER", 42: "INVALID_BINARY", 43: "INVALID_BUILD_OPTIONS",
	44: "INVALID_PROGRAM", 45: "INVALID_PROGRAM_EXECUTABLE", 46: "INVALID_KERNEL_NAME",
	47: "INVALID_KERNEL_DEFINITION", 48: "INVALID_KERNEL", 49: "INVALID_ARG_INDEX",
	50: "INVALID_ARG_VALUE", 51: "INVALID_ARG_SIZE", 52: "INVALID_KERNEL_ARGS",
	53: "INVALID_WORK_DIMENSION", 54: "INVALID_WORK_GROUP_SIZE", 55: "INVALID_WORK_ITEM_SIZE",
	56: "INVALID_GLOBAL_OFFSET", 57: "INVALID_EVENT_WAIT_LIST", 58: "INVALID_EVENT",
	59: "INVALID_OPERATION", 60: "INVALID_GL_OBJECT", 61: "INVALID_BUFFER_SIZE",
	62: "INVALID_MIP_LEVEL", 63: "INVALID_GLOBAL_WORK_SIZE", 64: "INVALID_PROPERTY",
	65: "INVALID_IMAGE_DESCRIPTOR", 66: "INVALID_COMPILER_OPTIONS", 67: "INVALID_LINKER_OPTIONS",
	68: "INVALID_DEVICE_PARTITION_COUNT", 69: "INVALID_PIPE_SIZE", 70: "INVALID_DEVICE_QUEUE",
	71: "INVALID_SPEC_ID", 72: "MAX_SIZE_RESTRICTION_EXCEEDED",
}
