package layer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/opencl"
	"github.com/spirvbridge/spirvbridge/translator"
)

// An executable is a program of the driver's, from which kernels are made.
type executable struct {
	handle    Handle
	targets   []*target
	kernels   []translator.Kernel
	names     map[string]string // of the kernels that the driver knows under another
	structors translator.Structors
	launches  []Handle // events that the destructors wait for; under Layer.handles
}

func (e *executable) driverName(kernel string) string {
	if name, renamed := e.names[kernel]; renamed {
		return name
	}
	return kernel
}

// Build is clBuildProgram.
func (l *Layer) Build(handle Handle, devices []Handle, options string) opencl.Status {
	return l.with(handle, func(p *program) opencl.Status {
		chosen, status := l.chooseForChange(p, devices)
		if status != opencl.Success {
			return status
		}
		var module *translator.Module
		if p.il != nil {
			var err error
			if module, err = p.specialized(); err != nil {
				return l.settle(p, failAll(chosen, options, err), opencl.BuildProgramFailure)
			}
		}
		for _, t := range chosen {
			made := object{kind: executableBinary, module: module, options: options}
			if p.il == nil {
				made.module = t.object.module
				if options == "" || options == t.object.options {
					made.options, made.native = t.object.options, t.object.native
				}
			}
			t.options = options
			t.succeed(&made, "")
		}
		return l.settle(p, nil, opencl.BuildProgramFailure)
	})
}

// chooseForChange returns the targets of a build or a compilation, if the program can have one now.
func (l *Layer) chooseForChange(p *program, devices []Handle) ([]*target, opencl.Status) {
	l.handles.Lock()
	defer l.handles.Unlock()
	if p.linked || p.kernels > 0 {
		return nil, opencl.InvalidOperation
	}
	return p.choose(devices)
}

func failAll(targets []*target, options string, err error) error {
	for _, t := range targets {
		t.options = options
		t.fail(err)
	}
	return err
}

// settle makes the executable agree with the targets, and gives the status of a call in which err may have come up.
func (l *Layer) settle(p *program, err error, failure opencl.Status) opencl.Status {
	l.discardExecutable(p)
	err = errors.Join(err, l.makeExecutable(p))
	for _, t := range p.targets {
		if t.status == buildError && (p.il != nil || p.linked) {
			t.object = nil
		}
	}
	if err == nil {
		return opencl.Success
	}
	for _, passed := range []opencl.Status{opencl.InvalidBuildOptions, opencl.OutOfHostMemory} {
		if errors.Is(err, opencl.Failure(passed)) && failure == opencl.BuildProgramFailure {
			return passed
		}
	}
	return failure
}

// makeExecutable builds once for each group of like devices. A kernel needs one program for all, so several are joined.
func (l *Layer) makeExecutable(p *program) (failures error) {
	var parts []*executable
	for _, group := range l.groups(slices.DeleteFunc(slices.Clone(p.targets), func(t *target) bool { return !t.isBuilt() })) {
		part, err := l.buildGroup(p.context, group)
		if err != nil {
			failures = errors.Join(failures, failAll(group, group[0].options, err))
			continue
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return failures
	}
	whole, err := l.join(p.context, parts)
	if err == nil {
		if err = l.construct(p.context, whole); err != nil {
			l.cl.releaseProgram(whole.handle)
		}
	}
	if err != nil {
		for _, t := range whole.targets {
			t.fail(err)
		}
		return errors.Join(failures, err)
	}
	p.executable = whole
	return failures
}

// groups puts together the targets that get the same code.
func (l *Layer) groups(targets []*target) (groups [][]*target) {
	for _, t := range targets {
		index := slices.IndexFunc(groups, func(group []*target) bool {
			return *group[0].object == *t.object && reflect.DeepEqual(l.cl.describe(group[0].device), l.cl.describe(t.device))
		})
		if index < 0 {
			index, groups = len(groups), append(groups, nil)
		}
		groups[index] = append(groups[index], t)
	}
	return groups
}

func (l *Layer) buildGroup(clContext Handle, group []*target) (*executable, error) {
	from, devices := group[0].object, devicesOf(group)
	plain, structors, err := from.module.WithPlainStructors(context.Background())
	if err != nil {
		return nil, err
	}
	made := &executable{targets: group, kernels: from.module.Kernels(), names: map[string]string{}, structors: structors}
	build := func(code *host.Code) (err error) {
		made.handle, err = l.give(clContext, group, code, func(program Handle) error {
			return l.cl.buildProgram(program, uint32(len(devices)), devices, code.Options, 0, 0).Check("clBuildProgram")
		})
		return err
	}
	// What another driver made, or another version of this one, is translated again.
	d := l.cl.describe(devices[0])
	if from.native != nil && from.native.Device == identity(d) && build(&host.Code{Form: host.FormBinary, Bytes: from.native.Binary}) == nil {
		made.names = from.native.Names
		return made, nil
	}
	code, err := d.Offer(context.Background(), plain, l.loadOptions(from), build)
	if err != nil {
		return nil, err
	}
	for _, k := range plain.Kernels() {
		if name := code.KernelName(k.Name); name != k.Name {
			made.names[k.Name] = name
		}
	}
	return made, nil
}

func (l *Layer) loadOptions(from *object) host.LoadOptions {
	return host.LoadOptions{Route: l.forcedRoute(), Tuning: translator.Tuning{BuildOptions: from.options}}
}

// give makes a program of the driver's, has it built or compiled, and keeps the logs.
func (l *Layer) give(clContext Handle, group []*target, code *host.Code, process func(program Handle) error) (Handle, error) {
	if err := l.dump(code); err != nil {
		return 0, fmt.Errorf("SPIRVBRIDGE_DUMP: %w", err)
	}
	program, status := l.cl.create(clContext, devicesOf(group), code)
	if err := status.Check("creating the program"); err != nil {
		return 0, err
	}
	err := process(program)
	var logs []string
	for _, t := range group {
		t.log = l.cl.getProgramBuildInfo.About(program, t.device).Text(programBuildLog)
		logs = append(logs, t.log)
	}
	if err != nil {
		l.cl.releaseProgram(program)
		return 0, &host.BuildError{Err: err, Log: strings.Join(slices.Compact(logs), "\n")}
	}
	return program, nil
}

// dump names a file by its content, so that processes can share a folder.
func (l *Layer) dump(code *host.Code) error {
	folder := l.Setting("SPIRVBRIDGE_DUMP")
	if folder == "" {
		return nil
	}
	ending := map[host.Route]string{
		host.RouteIL: ".spv", host.RouteSource: ".cl", host.RouteSPIR: ".bc", host.RoutePTX: ".ptx", host.RouteAMDGPU: ".hsaco", "": ".bin",
	}[code.Route]
	hash := sha256.Sum256(append([]byte(code.Options), code.Bytes...))
	stem := filepath.Join(folder, fmt.Sprintf("%x", hash[:8]))
	return errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(stem+ending, code.Bytes, 0o666), os.WriteFile(stem+".options", []byte(code.Options+"\n"), 0o666))
}

// join makes one program of the binaries of several, and releases those. Its result has the targets even after an error.
func (l *Layer) join(clContext Handle, parts []*executable) (*executable, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	whole := &executable{kernels: parts[0].kernels, names: parts[0].names, structors: parts[0].structors}
	var binaries [][]byte
	agree := true
	for _, part := range parts {
		for _, t := range part.targets {
			whole.targets, binaries = append(whole.targets, t), append(binaries, l.cl.binaryOf(part.handle, devicesOf(part.targets), t.device))
		}
		agree = agree && maps.Equal(part.names, whole.names) && reflect.DeepEqual(part.structors, whole.structors) &&
			slices.EqualFunc(part.kernels, whole.kernels, func(a, b translator.Kernel) bool { return a.String() == b.String() })
		l.cl.releaseProgram(part.handle)
	}
	if !agree {
		return whole, errors.New("the devices' kernels differ in their names or parameters: use a program for each device")
	}
	devices := devicesOf(whole.targets)
	var status opencl.Status
	if whole.handle, status = l.cl.fromBinaries(clContext, devices, binaries); status == opencl.Success {
		if status = l.cl.buildProgram(whole.handle, uint32(len(devices)), devices, "", 0, 0); status != opencl.Success {
			l.cl.releaseProgram(whole.handle)
		}
	}
	return whole, status.Check("joining the devices' binaries")
}

func (l *Layer) discardExecutable(p *program) {
	if p.executable != nil {
		l.destruct(p.context, p.executable)
		l.cl.releaseProgram(p.executable.handle)
		p.executable = nil
	}
}
