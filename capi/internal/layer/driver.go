package layer

import (
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/opencl"
)

// A driver holds the functions below the layer, each under its C name without "cl".
type driver struct {
	getPlatformInfo, getDeviceInfo, getContextInfo, getProgramInfo, getKernelInfo, getEventInfo opencl.InfoFunc

	getProgramBuildInfo                    opencl.BuildInfoFunc
	getExtensionFunctionAddressForPlatform func(platform Handle, name string) uintptr

	createProgramWithSource func(context Handle, count uint32, texts **byte, sizes *uintptr, status *opencl.Status) Handle
	createProgramWithBinary func(context Handle, count uint32, devices []Handle, sizes []uintptr, binaries []*byte, statuses, status *opencl.Status) Handle
	createProgramWithIL     opencl.ILFunc
	buildProgram            func(program Handle, count uint32, devices []Handle, options string, notify, data uintptr) opencl.Status
	compileProgram          func(program Handle, count uint32, devices []Handle, options string, headerCount uint32, headers, names, notify, data uintptr) opencl.Status
	linkProgram             func(context Handle, count uint32, devices []Handle, options string, inputCount uint32, inputs []Handle, notify, data uintptr, status *opencl.Status) Handle

	createKernel         func(program Handle, name string, status *opencl.Status) Handle
	cloneKernel          func(kernel Handle, status *opencl.Status) Handle
	createCommandQueue   func(context, device Handle, properties uint64, status *opencl.Status) Handle
	enqueueNDRangeKernel func(queue, kernel Handle, dimensions uint32, offset, global, local []uintptr, waits uint32, waitFor []Handle, event *Handle) opencl.Status

	releaseProgram, retainKernel, releaseKernel, retainEvent, releaseEvent, releaseCommandQueue, finish func(Handle) opencl.Status
}

func bindDriver(entry func(name string) uintptr) *driver {
	cl := new(driver)
	bind(&cl.getPlatformInfo, entry("clGetPlatformInfo"))
	bind(&cl.getDeviceInfo, entry("clGetDeviceInfo"))
	bind(&cl.getContextInfo, entry("clGetContextInfo"))
	bind(&cl.getProgramInfo, entry("clGetProgramInfo"))
	bind(&cl.getKernelInfo, entry("clGetKernelInfo"))
	bind(&cl.getEventInfo, entry("clGetEventInfo"))
	bind(&cl.getProgramBuildInfo, entry("clGetProgramBuildInfo"))
	bind(&cl.getExtensionFunctionAddressForPlatform, entry("clGetExtensionFunctionAddressForPlatform"))
	bind(&cl.createProgramWithSource, entry("clCreateProgramWithSource"))
	bind(&cl.createProgramWithBinary, entry("clCreateProgramWithBinary"))
	bind(&cl.createProgramWithIL, entry("clCreateProgramWithIL"))
	bind(&cl.buildProgram, entry("clBuildProgram"))
	bind(&cl.compileProgram, entry("clCompileProgram"))
	bind(&cl.linkProgram, entry("clLinkProgram"))
	bind(&cl.createKernel, entry("clCreateKernel"))
	bind(&cl.cloneKernel, entry("clCloneKernel"))
	bind(&cl.createCommandQueue, entry("clCreateCommandQueue"))
	bind(&cl.enqueueNDRangeKernel, entry("clEnqueueNDRangeKernel"))
	bind(&cl.releaseProgram, entry("clReleaseProgram"))
	bind(&cl.retainKernel, entry("clRetainKernel"))
	bind(&cl.releaseKernel, entry("clReleaseKernel"))
	bind(&cl.retainEvent, entry("clRetainEvent"))
	bind(&cl.releaseEvent, entry("clReleaseEvent"))
	bind(&cl.releaseCommandQueue, entry("clReleaseCommandQueue"))
	bind(&cl.finish, entry("clFinish"))
	return cl
}

func bind[Func any](function *Func, address uintptr) {
	if address != 0 {
		purego.RegisterFunc(function, address)
	}
}

// Queries that we put to the driver, from cl.h.
const (
	platformName   = 0x0902
	deviceVersion  = 0x102F
	devicePlatform = 0x1031
	contextDevices = 0x1081
	eventStatus    = 0x11D3
)

// memoryOf returns the bytes of numbers or pointers, without copying them.
func memoryOf[T any](items ...T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), uintptr(len(items))*unsafe.Sizeof(*new(T)))
}

// words reads an answer that is a list of handles or sizes.
func words(answer []byte) []uintptr {
	list := make([]uintptr, uintptr(len(answer))/unsafe.Sizeof(uintptr(0)))
	copy(memoryOf(list...), answer)
	return list
}

func (cl *driver) devicesOf(context Handle) []Handle {
	return words(cl.getContextInfo.About(context)(contextDevices))
}

func (cl *driver) platformOf(device Handle) Handle {
	return Handle(cl.getDeviceInfo.About(device).Number(devicePlatform))
}

func (cl *driver) describe(device Handle) *host.Device {
	return host.DescribeOpenCL(cl.getPlatformInfo.About(cl.platformOf(device)).Text(platformName), cl.getDeviceInfo.About(device))
}

func (cl *driver) emptyProgram(context Handle) (Handle, opencl.Status) {
	return cl.create(context, nil, &host.Code{Form: host.FormSource, Bytes: []byte("\n")})
}

// create makes a program of code that all these devices read.
func (cl *driver) create(context Handle, devices []Handle, code *host.Code) (program Handle, status opencl.Status) {
	size, start := uintptr(len(code.Bytes)), unsafe.SliceData(code.Bytes)
	switch code.Form {
	case host.FormSource:
		program = cl.createProgramWithSource(context, 1, &start, &size, &status)
	case host.FormBinary:
		return cl.fromBinaries(context, devices, slices.Repeat([][]byte{code.Bytes}, len(devices)))
	case host.FormIL:
		create := cl.createProgramWithIL
		if cl.getDeviceInfo.About(devices[0]).Text(deviceVersion) < "OpenCL 2.1" { // its table has no such entry
			create = nil
			bind(&create, cl.getExtensionFunctionAddressForPlatform(cl.platformOf(devices[0]), "clCreateProgramWithILKHR"))
		}
		if create == nil {
			return 0, opencl.InvalidOperation
		}
		program = create(context, code.Bytes, size, &status)
	}
	return program, status
}

func (cl *driver) fromBinaries(context Handle, devices []Handle, binaries [][]byte) (program Handle, status opencl.Status) {
	sizes, starts := make([]uintptr, len(binaries)), make([]*byte, len(binaries))
	for i, binary := range binaries {
		sizes[i], starts[i] = uintptr(len(binary)), unsafe.SliceData(binary)
	}
	program = cl.createProgramWithBinary(context, uint32(len(devices)), devices, sizes, starts, nil, &status)
	return program, status
}

// binaryOf returns what the driver made for one of the devices that a program was built for, or nothing. Drivers differ in
// whether their list has gaps for the other devices.
func (cl *driver) binaryOf(program Handle, built []Handle, device Handle) []byte {
	ask := cl.getProgramInfo.About(program)
	listed, sizes := words(ask(programDevices)), words(ask(programBinarySizes))
	index := slices.Index(slices.DeleteFunc(listed, func(d Handle) bool { return !slices.Contains(built, d) }), device)
	if index < 0 || len(sizes) == 0 {
		return nil
	}
	binaries, starts := make([][]byte, len(sizes)), make([]*byte, len(sizes))
	for i, size := range sizes {
		binaries[i] = make([]byte, size, size+1)
		starts[i] = unsafe.SliceData(binaries[i]) // not every driver skips a null pointer
	}
	list := memoryOf(starts...)
	status := cl.getProgramInfo(program, programBinaries, uintptr(len(list)), &list[0], nil)
	binaries = slices.DeleteFunc(binaries, func(binary []byte) bool { return len(binary) == 0 })
	if status != opencl.Success || len(binaries) != len(built) {
		return nil
	}
	return binaries[index]
}
