package host

import (
	"cmp"
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/opencl"
)

// Constants from cl.h.
const (
	clTrue            = 1
	clContextPlatform = 0x1084
	clQueueProperties = 0x1093
	clQueueOutOfOrder = 1 << 0
	clQueueProfiling  = 1 << 1
	clQueueOnDevice   = 1 << 2
	clQueueDefault    = 1 << 3
	clMemReadWrite    = 1 << 0
	clAccesses        = "read_write write_only read_only" // by the bits of cl_mem_flags

	clImage2D      = 0x10F1
	clImage3D      = 0x10F2
	clImage2DArray = 0x10F3
	clImage1D      = 0x10F4
	clImage1DArray = 0x10F5

	clImageElementSize = 0x1111
	clFilterNearest    = 0x1140
	clFilterLinear     = 0x1141
	clProgramBuildLog  = 0x1183
	clProfilingStart   = 0x1282
	clProfilingEnd     = 0x1283

	clFirstChannelOrder = 0x10B0
	clChannelOrders     = "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA sBGRA ABGR"
	clFirstChannelType  = 0x10D0
	clChannelTypes      = "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 " +
		"SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT UNORM_INT24 UNORM_INT_101010_2"
	clFirstAddressing = 0x1130
	clAddressingModes = "NONE CLAMP_TO_EDGE CLAMP REPEAT MIRRORED_REPEAT"
)

// An openCLDriver is an OpenCL context with one device.
type openCLDriver struct {
	cl                                  *openCLAPI
	device, context, queue, deviceQueue uintptr
	createWithIL                        opencl.ILFunc
	samplers                            map[Sampler]uintptr
}

func (cl *openCLAPI) open(platform, device uintptr, createWithIL opencl.ILFunc) (driver, error) {
	d := &openCLDriver{cl: cl, device: device, createWithIL: createWithIL, samplers: map[Sampler]uintptr{}}
	var status opencl.Status
	properties := [...]uintptr{clContextPlatform, platform, 0}
	d.context = cl.createContext(&properties[0], 1, &device, 0, 0, &status)
	if err := status.Check("clCreateContext"); err != nil {
		return nil, err
	}
	d.queue = cl.createCommandQueue(d.context, device, clQueueProfiling, &status)
	if err := status.Check("clCreateCommandQueue"); err != nil {
		cl.releaseContext(d.context)
		return nil, err
	}
	return d, nil
}

func (d *openCLDriver) close() error {
	for _, sampler := range d.samplers {
		d.cl.releaseSampler(sampler)
	}
	if d.deviceQueue != 0 {
		d.cl.releaseCommandQueue(d.deviceQueue)
	}
	d.cl.releaseCommandQueue(d.queue)
	return d.cl.releaseContext(d.context).Check("clReleaseContext")
}

func (d *openCLDriver) defaultQueue() (Arg, error) {
	if d.cl.createCommandQueueWithProperties == nil {
		return nil, errors.New("the OpenCL loader is too old for device-side enqueue")
	}
	if d.deviceQueue == 0 {
		var status opencl.Status
		properties := []uint64{clQueueProperties, clQueueOutOfOrder | clQueueProfiling | clQueueOnDevice | clQueueDefault, 0}
		d.deviceQueue = d.cl.createCommandQueueWithProperties(d.context, d.device, properties, &status)
		if err := status.Check("clCreateCommandQueueWithProperties"); err != nil {
			return nil, err
		}
	}
	return deviceQueue(d.deviceQueue), nil
}

func (d *openCLDriver) build(code *Code) (handle, string, error) {
	var (
		program uintptr
		status  opencl.Status
		call    string
	)
	size, start := uintptr(len(code.Bytes)), unsafe.SliceData(code.Bytes)
	switch code.Form {
	case FormSource:
		call, program = "clCreateProgramWithSource", d.cl.createProgramWithSource(d.context, 1, &start, &size, &status)
	case FormIL:
		call, program = "clCreateProgramWithIL", d.createWithIL(d.context, code.Bytes, size, &status)
	case FormBinary:
		call, program = "clCreateProgramWithBinary", d.cl.createProgramWithBinary(d.context, 1, &d.device, &size, &start, nil, &status)
	}
	if err := status.Check(call); err != nil {
		return 0, "", err
	}
	err := d.cl.buildProgram(program, 1, &d.device, code.Options, 0, 0).Check("clBuildProgram")
	log := d.cl.getProgramBuildInfo.About(program, d.device).Text(clProgramBuildLog)
	if err != nil {
		d.cl.releaseProgram(program)
		return 0, log, err
	}
	return handle(program), log, nil
}

func (d *openCLDriver) releaseProgram(program handle) error {
	return d.cl.releaseProgram(uintptr(program)).Check("clReleaseProgram")
}

func (d *openCLDriver) launch(program handle, name string, work Range, args []Arg) (time.Duration, error) {
	var status opencl.Status
	kernel := d.cl.createKernel(uintptr(program), name, &status)
	if err := status.Check("clCreateKernel"); err != nil {
		return 0, err
	}
	defer d.cl.releaseKernel(kernel)
	for i, arg := range args {
		if err := d.setArg(kernel, uint32(i), arg); err != nil {
			return 0, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	var event uintptr
	status = d.cl.enqueueNDRangeKernel(d.queue, kernel, uint32(len(work.Global)), sizes(work.Offset), sizes(work.Global), sizes(work.Local), 0, nil, &event)
	if err := status.Check("clEnqueueNDRangeKernel"); err != nil {
		return 0, err
	}
	defer d.cl.releaseEvent(event)
	// Only the wait reports a kernel that failed, and only clFinish is sure to flush printf.
	if err := cmp.Or(d.cl.waitForEvents(1, &event).Check("clWaitForEvents"), d.cl.finish(d.queue).Check("clFinish")); err != nil {
		return 0, err
	}
	d.cl.flush()
	profile := d.cl.getEventProfilingInfo.About(event)
	return time.Duration(profile.Number(clProfilingEnd) - profile.Number(clProfilingStart)), nil
}

// sizes converts to size_t, and an empty list to a null pointer.
func sizes(list []int) (converted []uintptr) {
	for _, n := range list {
		converted = append(converted, uintptr(n))
	}
	return converted
}

func (d *openCLDriver) setArg(kernel uintptr, index uint32, arg Arg) (err error) {
	object := new(uintptr)
	size, value := unsafe.Sizeof(*object), unsafe.Pointer(object)
	switch arg := arg.(type) {
	case Value:
		size, value = uintptr(len(arg)), unsafe.Pointer(unsafe.SliceData(arg))
	case Local:
		size, value = uintptr(arg), nil
	case *Memory:
		*object = uintptr(arg.resource.handle)
	case deviceQueue:
		*object = uintptr(arg)
	case Sampler:
		if *object, err = d.sampler(arg); err != nil {
			return err
		}
	}
	return d.cl.setKernelArg(kernel, index, size, value).Check("clSetKernelArg")
}

func (d *openCLDriver) sampler(s Sampler) (uintptr, error) {
	if sampler, ok := d.samplers[s]; ok {
		return sampler, nil
	}
	addressing, err := enumerant("addressing mode", cmp.Or(s.Addressing, "NONE"), clFirstAddressing, clAddressingModes)
	if err != nil {
		return 0, err
	}
	var normalized, filter uint32 = 0, clFilterNearest
	if s.Normalized {
		normalized = clTrue
	}
	if s.Linear {
		filter = clFilterLinear
	}
	var status opencl.Status
	sampler := d.cl.createSampler(d.context, normalized, addressing, filter, &status)
	if err := status.Check("clCreateSampler"); err != nil {
		return 0, err
	}
	d.samplers[s] = sampler
	return sampler, nil
}

func (d *openCLDriver) newBuffer(size int) (handle, error) {
	var status opencl.Status
	buffer := d.cl.createBuffer(d.context, clMemReadWrite, uintptr(size), 0, &status)
	return handle(buffer), status.Check("clCreateBuffer")
}

func (d *openCLDriver) newImage(image Image) (h handle, pixelSize int, err error) {
	order, orderErr := enumerant("channel order", image.Order, clFirstChannelOrder, clChannelOrders)
	channel, channelErr := enumerant("channel type", image.Type, clFirstChannelType, clChannelTypes)
	access, accessErr := enumerant("access", cmp.Or(image.Access, "read_write"), 0, clAccesses)
	if err := cmp.Or(orderErr, channelErr, accessErr); err != nil {
		return 0, 0, err
	}
	desc := clImageDesc{kind: clImage1D, width: uintptr(image.Width), height: uintptr(image.Height), depth: uintptr(image.Depth), layers: uintptr(image.Layers)}
	switch {
	case image.Depth > 0:
		desc.kind = clImage3D
	case image.Height > 0 && image.Layers > 0:
		desc.kind = clImage2DArray
	case image.Height > 0:
		desc.kind = clImage2D
	case image.Layers > 0:
		desc.kind = clImage1DArray
	}
	var status opencl.Status
	memory := d.cl.createImage(d.context, 1<<access, &[2]uint32{order, channel}, &desc, 0, &status)
	if err := status.Check("clCreateImage"); err != nil {
		return 0, 0, err
	}
	return handle(memory), int(d.cl.getImageInfo.About(memory).Number(clImageElementSize)), nil
}

func (d *openCLDriver) newPipe(packetSize, packets int) (handle, error) {
	if d.cl.createPipe == nil {
		return 0, errors.New("the OpenCL loader is too old for pipes")
	}
	var status opencl.Status
	pipe := d.cl.createPipe(d.context, 0, uint32(packetSize), uint32(packets), 0, &status)
	return handle(pipe), status.Check("clCreatePipe")
}

func (d *openCLDriver) transfer(m *Memory, data []byte, toDevice bool) error {
	call, copyBuffer, copyImage := "clEnqueueRead", d.cl.enqueueReadBuffer, d.cl.enqueueReadImage
	if toDevice {
		call, copyBuffer, copyImage = "clEnqueueWrite", d.cl.enqueueWriteBuffer, d.cl.enqueueWriteImage
	}
	memory := uintptr(m.resource.handle)
	if m.kind == memoryImage {
		extent := m.image.extent()
		return copyImage(d.queue, memory, clTrue, new([3]uintptr), &extent, 0, 0, data, 0, nil, nil).Check(call + "Image")
	}
	return copyBuffer(d.queue, memory, clTrue, 0, uintptr(len(data)), data, 0, nil, nil).Check(call + "Buffer")
}

func (d *openCLDriver) releaseMemory(memory handle) error {
	return d.cl.releaseMemObject(uintptr(memory)).Check("clReleaseMemObject")
}
