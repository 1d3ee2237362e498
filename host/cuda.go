package host

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/ptx"

	"github.com/spirvbridge/spirvbridge/internal/opencl"
)

func cudaDevices(library string) ([]*Device, error) {
	cu, err := loadCUDA(library)
	if err != nil {
		return nil, err
	}
	result := cu.init(0)
	if result == cuErrorNoDevice {
		return nil, nil
	}
	if err := cu.check("cuInit", result); err != nil {
		return nil, err
	}
	var count int32
	if err := cu.check("cuDeviceGetCount", cu.deviceGetCount(&count)); err != nil {
		return nil, err
	}
	var devices []*Device
	for ordinal := range count {
		device, err := cu.describe(ordinal)
		if err != nil {
			return devices, err
		}
		devices = append(devices, device)
	}
	return devices, nil
}

func (cu *cudaAPI) describe(ordinal int32) (*Device, error) {
	var id, version, major, minor, threads int32
	if err := cu.check("cuDeviceGet", cu.deviceGet(&id, ordinal)); err != nil {
		return nil, err
	}
	name := make([]byte, 256)
	if err := cmp.Or(
		cu.check("cuDriverGetVersion", cu.driverGetVersion(&version)),
		cu.check("cuDeviceGetName", cu.deviceGetName(name, int32(len(name)), id)),
		cu.check("cuDeviceGetAttribute", cmp.Or(
			cu.deviceGetAttribute(&major, cuDeviceComputeMajor, id),
			cu.deviceGetAttribute(&minor, cuDeviceComputeMinor, id),
			cu.deviceGetAttribute(&threads, cuDeviceMaxThreadsPerBlock, id))),
	); err != nil {
		return nil, err
	}
	d := &Device{
		Name:             opencl.Text(name),
		Platform:         "CUDA",
		Driver:           fmt.Sprintf("%d.%d", version/1000, version%1000/10),
		Routes:           []Route{RouteCUDA},
		Target:           nvidiaTarget(int(major), int(minor)),
		Extensions:       ptx.Extensions(),
		AddressBits:      64,
		MaxWorkGroupSize: int(threads),
		open: func() (driver, error) {
			opened := &cudaDriver{cu: cu, device: id}
			return opened, cu.check("cuDevicePrimaryCtxRetain", cu.devicePrimaryCtxRetain(&opened.context, id))
		},
	}
	d.Capabilities, d.SPIRVExtensions = promisedSPIRV(d)
	return d, nil
}

// A cudaDriver is a device's primary context, which it shares with any CUDA runtime in the process.
type cudaDriver struct {
	cu      *cudaAPI
	device  int32
	context uintptr
	// ended is the fault of a kernel after which the driver refuses all work in the context, for as long as the process lives.
	ended error
}

// within runs work with the context current. That is a property of the thread, so the goroutine must stay on it.
func (d *cudaDriver) within(work func() error) error {
	if d.ended != nil {
		return fmt.Errorf("an earlier kernel's fault has ended the CUDA context: %w", d.ended)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.cu.check("cuCtxPushCurrent", d.cu.ctxPushCurrent(d.context)); err != nil {
		return err
	}
	defer d.cu.ctxPopCurrent(new(uintptr))
	return work()
}

func (d *cudaDriver) call(name string, call func() cuResult) error {
	return d.within(func() error { return d.cu.check(name, call()) })
}

// release has nothing to do once the context has ended.
func (d *cudaDriver) release(name string, call func() cuResult) error {
	if d.ended != nil {
		return nil
	}
	return d.call(name, call)
}

func (d *cudaDriver) close() error {
	return d.cu.check("cuDevicePrimaryCtxRelease", d.cu.devicePrimaryCtxRelease(d.device))
}

func (d *cudaDriver) build(code *Code) (handle, string, error) {
	const logSize = 16 << 10
	errorLog, infoLog := make([]byte, logSize), make([]byte, logSize)
	options := [...]int32{cuJITErrorLog, cuJITErrorLogSize, cuJITInfoLog, cuJITInfoLogSize}
	values := jitValues{{&errorLog[0], logSize}, {&infoLog[0], logSize}}
	var module uintptr
	err := d.call("cuModuleLoadDataEx", func() cuResult {
		return d.cu.moduleLoadDataEx(&module, slices.Concat(code.Bytes, []byte{0}), uint32(len(options)), &options[0], &values)
	})
	return handle(module), strings.TrimSpace(opencl.Text(errorLog) + "\n" + opencl.Text(infoLog)), err
}

func (d *cudaDriver) releaseProgram(program handle) error {
	return d.release("cuModuleUnload", func() cuResult { return d.cu.moduleUnload(uintptr(program)) })
}

func (d *cudaDriver) newBuffer(size int) (address handle, err error) {
	err = d.call("cuMemAlloc", func() cuResult { return d.cu.memAlloc(&address, uintptr(size)) })
	return address, err
}

func (d *cudaDriver) transfer(m *Memory, data []byte, toDevice bool) error {
	if toDevice {
		return d.call("cuMemcpyHtoD", func() cuResult { return d.cu.memcpyHtoD(m.resource.handle, data, uintptr(len(data))) })
	}
	return d.call("cuMemcpyDtoH", func() cuResult { return d.cu.memcpyDtoH(data, m.resource.handle, uintptr(len(data))) })
}

func (d *cudaDriver) releaseMemory(memory handle) error {
	return d.release("cuMemFree", func() cuResult { return d.cu.memFree(memory) })
}

func (d *cudaDriver) launch(program handle, name string, work Range, args []Arg) (elapsed time.Duration, err error) {
	parameters, sharedBytes, err := cudaParameters(args)
	if err != nil {
		return 0, err
	}
	cu := d.cu
	err = d.within(func() error {
		var function uintptr
		if err := cu.check("cuModuleGetFunction", cu.moduleGetFunction(&function, uintptr(program), name)); err != nil {
			return err
		}
		var maxThreads int32
		if err := cmp.Or(
			cu.check("cuFuncGetAttribute", cu.funcGetAttribute(&maxThreads, cuFuncMaxThreadsPerBlock, function)),
			// Without this, a launch gets at most 48 KiB.
			cu.check("cuFuncSetAttribute", cu.funcSetAttribute(function, cuFuncMaxDynamicSharedBytes, int32(sharedBytes))),
			d.publishRange(program, work),
		); err != nil {
			return err
		}
		grid, block, err := cudaShape(work, int(maxThreads))
		if err != nil {
			return err
		}
		elapsed, err = d.timed(func() cuResult {
			return cu.launchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2], uint32(sharedBytes), 0, parameters, 0)
		})
		return err
	})
	return elapsed, err
}

// cudaRangeSymbol is the variable through which a module learns what CUDA has no register for: the global offset in
// three dimensions and the number of dimensions, as four 64-bit words. A module that asks for neither lacks it.
const cudaRangeSymbol = ptx.LaunchSymbol

func (d *cudaDriver) publishRange(program handle, work Range) error {
	var address handle
	result := d.cu.moduleGetGlobal(&address, new(uintptr), uintptr(program), cudaRangeSymbol)
	if result == cuErrorNotFound {
		return nil
	}
	if err := d.cu.check("cuModuleGetGlobal", result); err != nil {
		return err
	}
	words := []uint64{3: uint64(len(work.Global))}
	for i, offset := range work.Offset {
		words[i] = uint64(offset)
	}
	data := Bytes(words...)
	return d.cu.check("cuMemcpyHtoD", d.cu.memcpyHtoD(address, data, uintptr(len(data))))
}

// timed launches between two events, and waits.
func (d *cudaDriver) timed(launch func() cuResult) (time.Duration, error) {
	cu := d.cu
	var events [2]uintptr
	for i := range events {
		if err := cu.check("cuEventCreate", cu.eventCreate(&events[i], 0)); err != nil {
			return 0, err
		}
		defer cu.eventDestroy(events[i])
	}
	var milliseconds float32
	started := cmp.Or(
		cu.check("cuEventRecord", cu.eventRecord(events[0], 0)),
		cu.check("cuLaunchKernel", launch()),
		cu.check("cuEventRecord", cu.eventRecord(events[1], 0)),
	)
	err := cmp.Or(
		d.wait(),
		started,
		cu.check("cuEventElapsedTime", cu.eventElapsedTime(&milliseconds, events[0], events[1])),
	)
	cu.flush()
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

// wait also flushes printf.
func (d *cudaDriver) wait() error {
	result := d.cu.ctxSynchronize()
	err := d.cu.check("cuCtxSynchronize", result)
	if result.endsContext() {
		d.ended = err
		return fmt.Errorf("%w: the kernel's fault has ended the CUDA context, and only a new process gets another", err)
	}
	return err
}

// cudaParameters returns a pointer to each parameter's bytes. Local arguments share one block of dynamic shared
// memory, and each is passed as a 32-bit offset into it.
func cudaParameters(args []Arg) (parameters []unsafe.Pointer, sharedBytes int, err error) {
	const localAlignment = 128 // of long16, the widest type
	for i, arg := range args {
		value := Bytes(uint64(0))
		switch arg := arg.(type) {
		case nil:
		case Value:
			value = arg
		case *Memory:
			value = Bytes(arg.resource.handle)
		case Local:
			offset := ir.AlignUp(sharedBytes, localAlignment)
			if int(arg) > math.MaxInt32-offset {
				return nil, 0, fmt.Errorf("argument %d: %d bytes is too much local memory", i, arg)
			}
			value, sharedBytes = Bytes(uint32(offset)), offset+int(arg)
		default:
			return nil, 0, fmt.Errorf("argument %d: CUDA cannot pass %s: %w", i, arg.describe(), errors.ErrUnsupported)
		}
		parameters = append(parameters, unsafe.Pointer(unsafe.SliceData(value)))
	}
	return parameters, sharedBytes, nil
}

// The most threads of a block, and the most blocks of a grid, along each dimension.
var (
	cudaMaxBlock = [3]int{1024, 1024, 64}
	cudaMaxGrid  = [3]int{math.MaxInt32, 65535, 65535}
)

// cudaShape divides a range into blocks. Given no local size, it takes in each dimension the least that keeps the grid
// within its limits, and then the largest divisor that still fits.
func cudaShape(work Range, maxThreads int) (grid, block [3]uint32, err error) {
	local := work.Local
	if len(local) == 0 {
		local = cudaBlock(work.Global, maxThreads)
	}
	grid, block = [3]uint32{1, 1, 1}, [3]uint32{1, 1, 1}
	threads := 1
	for i, global := range work.Global {
		threads *= min(local[i], maxThreads+1)
		switch {
		case global%local[i] != 0:
			return grid, block, fmt.Errorf("CUDA cannot divide a global size of %d into groups of %d", global, local[i])
		case local[i] > cudaMaxBlock[i] || threads > maxThreads:
			return grid, block, fmt.Errorf("CUDA has no groups of %v for this kernel: at most %d work-items, within %v", local, maxThreads, cudaMaxBlock)
		case global/local[i] > cudaMaxGrid[i]:
			return grid, block, fmt.Errorf("CUDA has at most %d groups in dimension %d, and %d work-items in groups of %d make more", cudaMaxGrid[i], i, global, local[i])
		}
		grid[i], block[i] = uint32(global/local[i]), uint32(local[i])
	}
	return grid, block, nil
}

func cudaBlock(global []int, maxThreads int) []int {
	const usualThreads = 256
	local, threads := make([]int, len(global)), 1
	for i, size := range global {
		local[i] = 1
		for side := (size-1)/cudaMaxGrid[i] + 1; side <= cudaMaxBlock[i]; side++ {
			if size%side == 0 {
				local[i] = side
				break
			}
		}
		threads *= local[i]
	}
	for i, size := range global {
		others := threads / local[i]
		for side := min(min(maxThreads, usualThreads)/others, cudaMaxBlock[i], size); side > local[i]; side-- {
			if size%side == 0 {
				local[i] = side
			}
		}
		threads = others * local[i]
	}
	return local
}
