package layer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/opencl"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A kernel is one of the driver's, made from a program of ours. It keeps that program alive.
type kernel struct {
	translator.Kernel
	program    *program
	references int
}

func (l *Layer) findKernel(handle Handle) *kernel {
	l.handles.Lock()
	defer l.handles.Unlock()
	return l.kernels[handle]
}

func (l *Layer) adopt(handle Handle, p *program, signature translator.Kernel) {
	l.handles.Lock()
	defer l.handles.Unlock()
	l.kernels[handle] = &kernel{signature, p, 1}
	p.kernels++
	if len(p.executable.structors.Finalizers) > 0 {
		l.Track(handle, WatchedKernel)
	} else {
		l.Track(handle, Kernel)
	}
}

func (l *Layer) makeKernel(p *program, signature translator.Kernel) (handle Handle, status opencl.Status) {
	if handle = l.cl.createKernel(p.executable.handle, p.executable.driverName(signature.Name), &status); status == opencl.Success {
		l.adopt(handle, p, signature)
	}
	return handle, status
}

// CreateKernel is clCreateKernel.
func (l *Layer) CreateKernel(handle Handle, name string) (made Handle, status opencl.Status) {
	status = l.with(handle, func(p *program) opencl.Status {
		if p.executable == nil {
			return opencl.InvalidProgramExecutable
		}
		index := slices.IndexFunc(p.executable.kernels, func(k translator.Kernel) bool { return k.Name == name })
		if index < 0 {
			return opencl.InvalidKernelName
		}
		made, status = l.makeKernel(p, p.executable.kernels[index])
		return status
	})
	return made, status
}

// CreateKernels is clCreateKernelsInProgram. With a nil list, it only counts.
func (l *Layer) CreateKernels(handle Handle, list []Handle) (count int, status opencl.Status) {
	made := 0
	status = l.with(handle, func(p *program) opencl.Status {
		if p.executable == nil {
			return opencl.InvalidProgramExecutable
		}
		if count = len(p.executable.kernels); list != nil && len(list) < count {
			return opencl.InvalidValue
		}
		for ; list != nil && made < count; made++ {
			if list[made], status = l.makeKernel(p, p.executable.kernels[made]); status != opencl.Success {
				return status
			}
		}
		return opencl.Success
	})
	if status != opencl.Success {
		for _, k := range list[:made] {
			l.CountKernel(k, -1)
		}
	}
	return count, status
}

// CloneKernel is clCloneKernel.
func (l *Layer) CloneKernel(handle Handle) (clone Handle, status opencl.Status) {
	k := l.findKernel(handle)
	if k == nil {
		return 0, opencl.InvalidKernel
	}
	if clone = l.cl.cloneKernel(handle, &status); status == opencl.Success {
		l.adopt(clone, k.program, k.Kernel)
	}
	return clone, status
}

// CountKernel is clRetainKernel for a change of 1, and clReleaseKernel for -1.
func (l *Layer) CountKernel(handle Handle, change int) opencl.Status {
	l.handles.Lock()
	k, programUnused := l.kernels[handle], false
	if k == nil {
		l.handles.Unlock()
		return opencl.InvalidKernel
	}
	if k.references += change; k.references == 0 {
		delete(l.kernels, handle)
		l.Track(handle, Untracked)
		k.program.kernels--
		programUnused = l.forgetIfUnused(k.program)
	}
	l.handles.Unlock()
	if change > 0 {
		return l.cl.retainKernel(handle)
	}
	if programUnused {
		defer l.destroy(k.program)
	}
	return l.cl.releaseKernel(handle)
}
