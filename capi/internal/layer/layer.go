// Package layer is the OpenCL layer's work: programs and kernels that the application made of SPIR-V, on drivers that cannot
// read it. The C front decides which calls come here.
//
// The handle of such a program is that of an empty program of the driver's, so it is sound in calls that we do not know.
// Constants and options arrive later, so the driver's real program is made at the build. Kernels are the driver's own.
package layer

import (
	"sync"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/opencl"
)

// A Handle is one of OpenCL's objects.
type Handle = uintptr

// A Kind says which calls on a handle the front must bring to us.
type Kind int

// The kinds, as in the front's layer.h.
const (
	Untracked Kind = iota
	Program
	Kernel
	// WatchedKernel belongs to a program with destructors, which must wait for its launches.
	WatchedKernel
)

// Front is what the layer needs of the C code around it.
type Front struct {
	// Entry returns the address of one of OpenCL's functions in the next layer, or in the loader.
	Entry func(name string) uintptr
	Track func(Handle, Kind)
	// Setting reads a variable of the environment as it is now. Go's own copy is the one from the start of the process.
	Setting func(name string) string
}

// A Layer is safe for concurrent use.
type Layer struct {
	Front
	cl *driver

	handles  sync.Mutex // guards the maps and all reference counts, and is never held during a build
	programs map[Handle]*program
	kernels  map[Handle]*kernel
}

// New returns the layer of a process.
func New(front Front) *Layer {
	return &Layer{Front: front, cl: bindDriver(front.Entry), programs: map[Handle]*program{}, kernels: map[Handle]*kernel{}}
}

func (l *Layer) forcedRoute() host.Route { return host.Route(l.Setting("SPIRVBRIDGE_ROUTE")) }

func (l *Layer) find(handle Handle) *program {
	l.handles.Lock()
	defer l.handles.Unlock()
	return l.programs[handle]
}

// with runs a call on a program, after any that is under way.
func (l *Layer) with(handle Handle, call func(*program) opencl.Status) opencl.Status {
	p := l.find(handle)
	if p == nil {
		return opencl.InvalidProgram
	}
	p.state.Lock()
	defer p.state.Unlock()
	return call(p)
}

// register gives a new program its handle, and its first reference.
func (l *Layer) register(p *program) (Handle, opencl.Status) {
	var status opencl.Status
	if p.handle, status = l.cl.emptyProgram(p.context); status != opencl.Success {
		return 0, status
	}
	l.handles.Lock()
	defer l.handles.Unlock()
	p.references, l.programs[p.handle] = 1, p
	l.Track(p.handle, Program)
	return p.handle, opencl.Success
}

// CountProgram is clRetainProgram for a change of 1, and clReleaseProgram for -1.
func (l *Layer) CountProgram(handle Handle, change int) opencl.Status {
	l.handles.Lock()
	p := l.programs[handle]
	if p == nil || p.references+change < 0 {
		l.handles.Unlock()
		return opencl.InvalidProgram
	}
	p.references += change
	unused := l.forgetIfUnused(p)
	l.handles.Unlock()
	if unused {
		l.destroy(p)
	}
	return opencl.Success
}

// forgetIfUnused comes before the driver frees the handle, which it may then give to another thread.
func (l *Layer) forgetIfUnused(p *program) bool {
	if p.references > 0 || p.kernels > 0 {
		return false
	}
	delete(l.programs, p.handle)
	l.Track(p.handle, Untracked)
	return true
}

func (l *Layer) destroy(p *program) {
	l.discardExecutable(p)
	l.cl.releaseProgram(p.handle)
}
