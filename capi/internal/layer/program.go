package layer

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/opencl"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A program is what the application holds.
type program struct {
	handle, context     Handle
	references, kernels int // under Layer.handles

	state      sync.Mutex
	il         []byte             // nil for one that was linked, or made of binaries
	module     *translator.Module // of il; nil if we refuse it
	refusal    error
	constants  []translator.SpecConstant
	linked     bool
	targets    []*target
	executable *executable // for all the targets that have been built; nil if there is none
}

// A target is a program's state for one device.
type target struct {
	device       Handle
	status       buildStatus
	options, log string
	object       *object // nil if there is no binary
	encoded      []byte  // kept, since its size and its bytes are asked for apart
}

// An object is a module whose constants have been set.
type object struct {
	kind    binaryType
	module  *translator.Module
	options string
	native  *native // only after clCreateProgramWithBinary
}

type (
	buildStatus int32  // cl_build_status
	binaryType  uint32 // cl_program_binary_type
)

const (
	buildSuccess buildStatus = 0
	buildNone    buildStatus = -1
	buildError   buildStatus = -2

	compiledObject   binaryType = 1
	libraryBinary    binaryType = 2
	executableBinary binaryType = 4
)

func newProgram(context Handle, devices []Handle) *program {
	p := &program{context: context}
	for _, device := range devices {
		p.targets = append(p.targets, &target{device: device, status: buildNone})
	}
	return p
}

func (p *program) target(device Handle) *target {
	for _, t := range p.targets {
		if t.device == device {
			return t
		}
	}
	return nil
}

// choose returns the targets of a list of devices, in which none stands for all.
func (p *program) choose(devices []Handle) ([]*target, opencl.Status) {
	if slices.ContainsFunc(devices, func(device Handle) bool { return p.target(device) == nil }) {
		return nil, opencl.InvalidDevice
	}
	return slices.DeleteFunc(slices.Clone(p.targets), func(t *target) bool {
		return len(devices) > 0 && !slices.Contains(devices, t.device)
	}), opencl.Success
}

func devicesOf(targets []*target) (devices []Handle) {
	for _, t := range targets {
		devices = append(devices, t.device)
	}
	return devices
}

func (t *target) succeed(made *object, log string) {
	t.status, t.object, t.log, t.encoded = buildSuccess, made, log, nil
}

func (t *target) fail(err error) {
	t.status, t.log, t.encoded = buildError, "spirvbridge: "+err.Error()+"\n", nil
}

// isBuilt reports whether kernels can run on the device.
func (t *target) isBuilt() bool { return t.status == buildSuccess && t.object.kind == executableBinary }

// CreateWithIL is clCreateProgramWithIL. A module that every device reads is left to the driver.
func (l *Layer) CreateWithIL(clContext Handle, il []byte) (Handle, opencl.Status) {
	devices := l.cl.devicesOf(clContext)
	if len(devices) == 0 {
		return 0, opencl.InvalidContext
	} else if len(il) == 0 {
		return 0, opencl.InvalidValue
	}
	leave := func() (Handle, opencl.Status) {
		return l.cl.create(clContext, devices, &host.Code{Form: host.FormIL, Bytes: il})
	}
	needs, unreadable := translator.DeclaredRequirements(il)
	allTakeIL, allRead := l.forcedRoute() == "", unreadable == nil
	for _, device := range devices {
		d := l.cl.describe(device)
		allTakeIL, allRead = allTakeIL && d.SPIRVVersion != 0, allRead && d.Reads(needs)
	}
	if allTakeIL && allRead {
		return leave()
	}
	p := newProgram(clContext, devices)
	p.module, p.refusal = translator.Load(context.Background(), il, translator.LoadOptions{})
	refusal, _ := errors.AsType[*translator.Error](p.refusal)
	switch {
	case p.module != nil && p.module.Format() != translator.FormatSPIRV, refusal != nil && refusal.Kind == translator.Invalid:
		return 0, opencl.InvalidValue
	case p.refusal != nil && allTakeIL: // drivers take more than they list
		return leave()
	}
	p.il = bytes.Clone(il)
	return l.register(p)
}

// SetConstant is clSetProgramSpecializationConstant.
func (l *Layer) SetConstant(handle Handle, id uint32, value []byte) opencl.Status {
	return l.with(handle, func(p *program) opencl.Status {
		switch {
		case p.il == nil:
			return opencl.InvalidProgram
		case p.module == nil: // the build will say why
			return opencl.Success
		}
		hasID := func(c translator.SpecConstant) bool { return c.ID == id }
		open := p.module.SpecConstants()
		index := slices.IndexFunc(open, hasID)
		if index < 0 {
			return opencl.InvalidSpecID
		}
		constant := open[index]
		if len(value) != constant.Size {
			return opencl.InvalidValue
		}
		var word [8]byte
		copy(word[:], value)
		if constant.Bits = binary.LittleEndian.Uint64(word[:]); constant.Type == "i1" {
			constant.Bits = min(constant.Bits, 1)
		}
		p.constants = append(slices.DeleteFunc(p.constants, hasID), constant)
		return opencl.Success
	})
}

// specialized returns the program's SPIR-V with the constants as they are set now, and the others at their defaults.
func (p *program) specialized() (*translator.Module, error) {
	if p.refusal != nil {
		return nil, p.refusal
	}
	return p.module.Specialize(context.Background(), slices.Concat(p.module.SpecConstants(), p.constants)...)
}
