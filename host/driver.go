package host

import "time"

// A handle names an object inside a driver.
type handle uint64

// A driver is an open device, behind OpenCL or CUDA. Arguments are checked before they get here.
type driver interface {
	build(code *Code) (program handle, log string, err error)
	launch(program handle, kernel string, work Range, args []Arg) (time.Duration, error)
	releaseProgram(program handle) error

	newBuffer(size int) (handle, error)
	// transfer copies the start of a buffer, or a whole image, to or from data.
	transfer(memory *Memory, data []byte, toDevice bool) error
	releaseMemory(memory handle) error

	close() error
}
