package host

import (
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/opencl"
)

// openCLAPI holds the loader's functions, each under its C name without "cl".
type openCLAPI struct {
	getPlatformIDs  func(count uint32, platforms *uintptr, found *uint32) opencl.Status
	getDeviceIDs    func(platform uintptr, kind uint64, count uint32, devices *uintptr, found *uint32) opencl.Status
	getPlatformInfo opencl.InfoFunc
	getDeviceInfo   opencl.InfoFunc

	createContext      func(properties *uintptr, count uint32, devices *uintptr, notify, data uintptr, status *opencl.Status) uintptr
	createCommandQueue func(context, device uintptr, properties uint64, status *opencl.Status) uintptr
	finish             func(queue uintptr) opencl.Status

	createProgramWithSource func(context uintptr, count uint32, texts **byte, sizes *uintptr, status *opencl.Status) uintptr
	createProgramWithBinary func(context uintptr, count uint32, devices, sizes *uintptr, binaries **byte, statuses, status *opencl.Status) uintptr
	buildProgram            func(program uintptr, count uint32, devices *uintptr, options string, notify, data uintptr) opencl.Status
	getProgramBuildInfo     opencl.BuildInfoFunc

	createKernel          func(program uintptr, name string, status *opencl.Status) uintptr
	setKernelArg          func(kernel uintptr, index uint32, size uintptr, value unsafe.Pointer) opencl.Status
	enqueueNDRangeKernel  func(queue, kernel uintptr, dimensions uint32, offset, global, local []uintptr, waits uint32, waitFor, event *uintptr) opencl.Status
	waitForEvents         func(count uint32, events *uintptr) opencl.Status
	getEventProfilingInfo opencl.InfoFunc

	createBuffer       func(context uintptr, flags uint64, size, host uintptr, status *opencl.Status) uintptr
	createImage        func(context uintptr, flags uint64, format *[2]uint32, desc *clImageDesc, host uintptr, status *opencl.Status) uintptr
	createSampler      func(context uintptr, normalized, addressing, filter uint32, status *opencl.Status) uintptr
	getImageInfo       opencl.InfoFunc
	enqueueReadBuffer  bufferCopyFunc
	enqueueWriteBuffer bufferCopyFunc
	enqueueReadImage   imageCopyFunc
	enqueueWriteImage  imageCopyFunc

	releaseContext, releaseCommandQueue, releaseProgram, releaseKernel releaseFunc
	releaseEvent, releaseMemObject, releaseSampler                     releaseFunc

	// These came after OpenCL 1.2, and are nil with a loader that stops there, such as Apple's.
	createProgramWithIL              opencl.ILFunc
	createPipe                       func(context uintptr, flags uint64, packetSize, packets uint32, properties uintptr, status *opencl.Status) uintptr
	createCommandQueueWithProperties func(context, device uintptr, properties []uint64, status *opencl.Status) uintptr

	getExtensionFunctionAddressForPlatform func(platform uintptr, name string) uintptr

	flush func()
}

type (
	releaseFunc    func(object uintptr) opencl.Status
	bufferCopyFunc func(queue, buffer uintptr, blocking uint32, offset, size uintptr, data []byte, waits uint32, waitFor, event *uintptr) opencl.Status
	imageCopyFunc  func(queue, image uintptr, blocking uint32, origin, region *[3]uintptr, rowPitch, slicePitch uintptr, data []byte, waits uint32, waitFor, event *uintptr) opencl.Status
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
