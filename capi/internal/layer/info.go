package layer

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/spirvbridge/spirvbridge/internal/opencl"
	"github.com/spirvbridge/spirvbridge/translator"
)

// The queries that we answer, from cl.h.
const (
	programReferenceCount = 0x1160
	programContext        = 0x1161
	programNumDevices     = 0x1162
	programDevices        = 0x1163
	programSource         = 0x1164
	programBinarySizes    = 0x1165
	programBinaries       = 0x1166
	programNumKernels     = 0x1167
	programKernelNames    = 0x1168
	programIL             = 0x1169
	programHasCtors       = 0x116A
	programHasDtors       = 0x116B

	programBuildStatus  = 0x1181
	programBuildOptions = 0x1182
	programBuildLog     = 0x1183
	programBinaryType   = 0x1184

	kernelFunctionName = 0x1190
	kernelProgram      = 0x1194

	argAddressQualifier = 0x1196
	argAccessQualifier  = 0x1197
	argTypeName         = 0x1198
	argTypeQualifier    = 0x1199
	argName             = 0x119A
)

// A Query is the last four parameters of clGetProgramInfo and its like.
type Query struct {
	Name   uint32
	Size   uintptr
	Value  *byte
	Needed *uintptr
}

func (q Query) answer(value []byte) opencl.Status {
	if q.Value != nil {
		if q.Size < uintptr(len(value)) {
			return opencl.InvalidValue
		}
		copy(unsafe.Slice(q.Value, len(value)), value)
	}
	if q.Needed != nil {
		*q.Needed = uintptr(len(value))
	}
	return opencl.Success
}

func (q Query) text(value string) opencl.Status { return q.answer([]byte(value + "\x00")) }

// driverProgram is the one to ask what we do not know.
func (p *program) driverProgram() Handle {
	if p.executable != nil {
		return p.executable.handle
	}
	return p.handle
}

// ProgramInfo is clGetProgramInfo.
func (l *Layer) ProgramInfo(handle Handle, q Query) opencl.Status {
	return l.with(handle, func(p *program) opencl.Status {
		switch q.Name {
		case programReferenceCount:
			l.handles.Lock()
			defer l.handles.Unlock()
			return q.answer(memoryOf(uint32(p.references + p.kernels)))
		case programContext:
			return q.answer(memoryOf(p.context))
		case programNumDevices:
			return q.answer(memoryOf(uint32(len(p.targets))))
		case programDevices:
			return q.answer(memoryOf(devicesOf(p.targets)...))
		case programSource:
			return q.text("")
		case programIL:
			return q.answer(p.il)
		case programBinarySizes, programBinaries:
			return l.binaryInfo(p, q)
		case programNumKernels, programKernelNames, programHasCtors, programHasDtors:
			return executableInfo(p.executable, q)
		}
		return l.cl.getProgramInfo(p.driverProgram(), q.Name, q.Size, q.Value, q.Needed)
	})
}

func (l *Layer) binaryInfo(p *program, q Query) opencl.Status {
	sizes := make([]uintptr, len(p.targets))
	for i, t := range p.targets {
		encoded, err := l.binaryFor(p, t)
		if err != nil {
			return opencl.OutOfResources
		}
		sizes[i] = uintptr(len(encoded))
	}
	if q.Name == programBinarySizes || q.Value == nil || q.Size < uintptr(len(memoryOf(sizes...))) {
		return q.answer(memoryOf(sizes...)) // as long as the list of pointers
	}
	for i, destination := range unsafe.Slice((**byte)(unsafe.Pointer(q.Value)), len(sizes)) {
		if destination != nil {
			copy(unsafe.Slice(destination, sizes[i]), p.targets[i].encoded)
		}
	}
	q.Value = nil
	return q.answer(memoryOf(sizes...))
}

func executableInfo(e *executable, q Query) opencl.Status {
	switch {
	case e == nil:
		return opencl.InvalidProgramExecutable
	case q.Name == programNumKernels:
		return q.answer(memoryOf(uintptr(len(e.kernels))))
	case q.Name == programHasCtors:
		return q.answer(memoryOf(uint32(min(len(e.structors.Initializers), 1))))
	case q.Name == programHasDtors:
		return q.answer(memoryOf(uint32(min(len(e.structors.Finalizers), 1))))
	}
	var names []string
	for _, k := range e.kernels {
		names = append(names, k.Name)
	}
	return q.text(strings.Join(names, ";"))
}

// BuildInfo is clGetProgramBuildInfo.
func (l *Layer) BuildInfo(handle, device Handle, q Query) opencl.Status {
	return l.with(handle, func(p *program) opencl.Status {
		t := p.target(device)
		switch {
		case t == nil:
			return opencl.InvalidDevice
		case q.Name == programBuildStatus:
			return q.answer(memoryOf(t.status))
		case q.Name == programBuildOptions:
			return q.text(t.options)
		case q.Name == programBuildLog:
			return q.text(t.log)
		case q.Name == programBinaryType && t.object == nil:
			return q.answer(memoryOf(binaryType(0)))
		case q.Name == programBinaryType:
			return q.answer(memoryOf(t.object.kind))
		}
		return l.cl.getProgramBuildInfo(p.driverProgram(), device, q.Name, q.Size, q.Value, q.Needed)
	})
}

// KernelInfo is clGetKernelInfo.
func (l *Layer) KernelInfo(handle Handle, q Query) opencl.Status {
	switch k := l.findKernel(handle); {
	case k == nil:
		return opencl.InvalidKernel
	case q.Name == kernelFunctionName:
		return q.text(k.Name)
	case q.Name == kernelProgram:
		return q.answer(memoryOf(k.program.handle))
	}
	return l.cl.getKernelInfo(handle, q.Name, q.Size, q.Value, q.Needed)
}

// ArgInfo is clGetKernelArgInfo. It tells of the module, and not of the code that the driver got.
func (l *Layer) ArgInfo(handle Handle, index uint32, q Query) opencl.Status {
	k := l.findKernel(handle)
	if k == nil {
		return opencl.InvalidKernel
	} else if int(index) >= len(k.Params) {
		return opencl.InvalidArgIndex
	}
	param := k.Params[index]
	switch q.Name {
	case argName:
		return q.text(param.Name)
	case argTypeName:
		return q.text(param.TypeName)
	case argAddressQualifier:
		return q.answer(memoryOf(addressQualifier(param.Kind)))
	case argAccessQualifier:
		const readOnly = 0x11A0 // the others follow
		return q.answer(memoryOf(uint32(readOnly + slices.Index([]string{"read_only", "write_only", "read_write", ""}, param.Access))))
	case argTypeQualifier:
		var bits uint64
		for bit, qualifier := range []string{"const", "restrict", "volatile", "pipe"} {
			if slices.Contains(param.Qualifiers, qualifier) {
				bits |= 1 << bit
			}
		}
		return q.answer(memoryOf(bits))
	}
	return opencl.InvalidValue
}

func addressQualifier(kind translator.ParamKind) uint32 {
	switch kind {
	case translator.ParamGlobal, translator.ParamImage, translator.ParamPipe:
		return 0x119B
	case translator.ParamLocal:
		return 0x119C
	case translator.ParamConstant:
		return 0x119D
	}
	return 0x119E
}
