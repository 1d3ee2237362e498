// Package conformance runs programs in piglit's format on devices: from source, through the translator, and after a
// round trip. Each run is a child process, so a driver that crashes or hangs fails one program.
package conformance

import (
	"context"

	"github.com/spirvbridge/spirvbridge/host"
)

// A Route is the way in which a program's source reaches a device.
type Route string

// The routes.
const (
	Source    Route = "source"    // the driver's own compiler
	Forward   Route = "forward"   // clang, then SPIR-V
	RoundTrip Route = "roundtrip" // clang, SPIR-V, LLVM IR, and SPIR-V again
	OpenCLC   Route = "opencl-c"  // as Forward, but loaded as the OpenCL C that we write
	SPIR      Route = "spir"      // as Forward, but loaded as LLVM bitcode through cl_khr_spir
)

// A Device runs programs. [HostDevices] gives the real ones; a simulator implements this itself.
type Device interface {
	// Describe returns the device's routes, and a description that tells the runner what to skip (Name, Platform,
	// OpenCLC, Extensions, MaxWorkGroupSize) and what to emit (SPIRVVersion and SPIRVExtensions; zero for no limit).
	Describe() (description *host.Device, routes []Route)
	// Build is called once in a process. The code is OpenCL C for [Source], and a SPIR-V module for other routes.
	Build(ctx context.Context, route Route, code []byte, options string) (Launcher, error)
}

// A Launcher runs one kernel of a built program to its end. It leaves in the Data of each buffer and image what the
// kernel left there, and writes what the kernel prints to [os.Stdout]. An error that wraps [errors.ErrUnsupported],
// from here or from Build, skips the program.
type Launcher func(kernel string, work host.Range, args []Arg) error

// An ArgKind tells the kinds of argument apart.
type ArgKind uint8

// The kinds of argument.
const (
	ValueArg ArgKind = iota
	BufferArg
	LocalArg
	ImageArg
	SamplerArg
	PipeArg
	QueueArg
)

// An Arg is one argument of a launch.
type Arg struct {
	Kind    ArgKind
	Data    []byte // of a value, buffer or image
	Size    int    // bytes of local memory, or of one packet of a pipe
	Image   host.Image
	Sampler host.Sampler
	Packets int    // the capacity of a pipe
	Pipe    string // launches that give the same name share one pipe
}
