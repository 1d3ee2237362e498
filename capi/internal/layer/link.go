package layer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/opencl"
	"github.com/spirvbridge/spirvbridge/translator"
)

// Compile is clCompileProgram. It only sets the constants: the driver gets the module after the link.
func (l *Layer) Compile(handle Handle, devices []Handle, options string) opencl.Status {
	return l.with(handle, func(p *program) opencl.Status {
		chosen, status := l.chooseForChange(p, devices)
		switch {
		case status != opencl.Success:
			return status
		case p.il == nil:
			return opencl.InvalidOperation
		case options != "" && l.driverRejects(p.context, devices, options):
			return opencl.InvalidCompilerOptions
		}
		module, err := p.specialized()
		if err != nil {
			return l.settle(p, failAll(chosen, options, err), opencl.CompileProgramFailure)
		}
		for _, t := range chosen {
			t.options = options
			t.succeed(&object{kind: compiledObject, module: module, options: options}, "")
		}
		return l.settle(p, nil, opencl.CompileProgramFailure)
	})
}

// driverRejects tries options on an empty program, since each driver has its own.
func (l *Layer) driverRejects(clContext Handle, devices []Handle, options string) bool {
	empty, status := l.cl.emptyProgram(clContext)
	if status != opencl.Success {
		return false
	}
	defer l.cl.releaseProgram(empty)
	status = l.cl.compileProgram(empty, uint32(len(devices)), devices, options, 0, 0, 0, 0, 0)
	return status == opencl.InvalidCompilerOptions || status == opencl.InvalidBuildOptions
}

// linkOptions reads the options of clLinkProgram. It returns the kind of binary to make, and the options for its build.
func linkOptions(options string) (kind binaryType, build []string, valid bool) {
	kind, enabled := executableBinary, false
	for word := range strings.FieldsSeq(options) {
		switch word {
		case "-create-library":
			kind = libraryBinary
		case "-enable-link-options":
			enabled = true
		case "-cl-no-signed-zeroes", "-cl-no-signed-zeros":
			build = append(build, "-cl-no-signed-zeros")
		case "-cl-denorms-are-zero", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math":
			build = append(build, word)
		case "-cl-no-subgroup-ifp", "-cl-kernel-arg-info", "-g": // a promise that we need not use, and what is kept anyway
		default:
			return 0, nil, false
		}
	}
	return kind, build, kind == libraryBinary || !enabled
}

// Link is clLinkProgram for inputs of which some are ours. After a failure of the link itself, the program has the log.
func (l *Layer) Link(clContext Handle, devices []Handle, options string, inputs []Handle) (Handle, opencl.Status) {
	all := l.cl.devicesOf(clContext)
	if len(all) == 0 {
		return 0, opencl.InvalidContext
	}
	p := newProgram(clContext, all)
	var status opencl.Status
	if p.targets, status = p.choose(devices); status != opencl.Success {
		return 0, status
	}
	kind, build, valid := linkOptions(options)
	if !valid {
		return 0, opencl.InvalidLinkerOptions
	}
	foreign := slices.DeleteFunc(slices.Clone(inputs), func(input Handle) bool { return l.find(input) != nil })
	if len(foreign) > 0 {
		kind = compiledObject
	}
	var previous []*object
	var joined *object
	var err, failures error
	for _, t := range p.targets {
		objects, status := l.objectsFor(clContext, t.device, inputs)
		switch {
		case status != opencl.Success:
			return 0, status
		case len(objects) == 0:
			continue
		case len(objects) != len(inputs)-len(foreign):
			return 0, opencl.InvalidOperation
		case !slices.EqualFunc(objects, previous, func(a, b *object) bool { return *a == *b }):
			previous = objects
			joined, err = linkObjects(objects, kind, build)
		}
		if t.options = options; err != nil {
			t.fail(err)
			failures = err
		} else {
			t.succeed(joined, "")
		}
	}
	if previous == nil {
		return 0, opencl.InvalidOperation
	}
	if len(foreign) > 0 && failures == nil {
		ours, err := l.compileByDriver(clContext, p.targets)
		if err == nil {
			defer l.cl.releaseProgram(ours)
			whole := l.cl.linkProgram(clContext, uint32(len(devices)), devices, options, uint32(len(foreign)+1), append(foreign, ours), 0, 0, &status)
			return whole, status
		}
		failures = failAll(p.targets, options, err)
	}
	p.linked = true
	outcome := l.settle(p, failures, opencl.LinkProgramFailure)
	handle, status := l.register(p)
	if status != opencl.Success {
		l.discardExecutable(p)
		return 0, status
	}
	return handle, outcome
}

// objectsFor returns what our programs among the inputs have to link for a device.
func (l *Layer) objectsFor(clContext, device Handle, inputs []Handle) (objects []*object, status opencl.Status) {
	for _, input := range inputs {
		if p := l.find(input); p == nil {
			continue
		} else if p.context != clContext {
			return nil, opencl.InvalidProgram
		}
		l.with(input, func(p *program) opencl.Status {
			if t := p.target(device); t != nil && t.object != nil && t.object.kind != executableBinary {
				objects = append(objects, t.object)
			}
			return opencl.Success
		})
	}
	return objects, opencl.Success
}

// linkObjects keeps only the options that all the objects were compiled with: those of one must not loosen another's math.
func linkObjects(objects []*object, kind binaryType, build []string) (*object, error) {
	var modules []*translator.Module
	shared := slices.DeleteFunc(strings.Fields(objects[0].options), func(word string) bool { return !strings.HasPrefix(word, "-cl-") })
	for _, o := range objects {
		modules = append(modules, o.module)
		shared = slices.DeleteFunc(shared, func(word string) bool { return !slices.Contains(strings.Fields(o.options), word) })
	}
	module, err := translator.Link(context.Background(), modules, translator.LinkOptions{})
	return &object{kind: kind, module: module, options: strings.Join(append(shared, build...), " ")}, err
}

// compileByDriver makes an object of the driver's, to be linked with programs that we never saw.
func (l *Layer) compileByDriver(clContext Handle, targets []*target) (program Handle, err error) {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return t.object == nil })
	if len(l.groups(targets)) > 1 {
		return 0, errors.New("SPIR-V and the driver's own programs can be linked for only one kind of device at a time")
	}
	from, devices := targets[0].object, devicesOf(targets)
	_, structors, err := from.module.WithPlainStructors(context.Background())
	if err != nil {
		return 0, err
	} else if len(structors.Initializers)+len(structors.Finalizers) > 0 {
		return 0, errors.New("a module with constructors or destructors cannot be linked with the driver's own programs")
	}
	_, err = l.cl.describe(devices[0]).OfferObject(context.Background(), from.module, l.loadOptions(from), func(code *host.Code) (err error) {
		for _, k := range from.module.Kernels() {
			if code.KernelName(k.Name) != k.Name {
				return errors.New("kernel " + k.Name + " has a name that the driver's linker does not take")
			}
		}
		program, err = l.give(clContext, targets, code, func(program Handle) error {
			return l.cl.compileProgram(program, uint32(len(devices)), devices, code.Options, 0, 0, 0, 0, 0).Check("clCompileProgram")
		})
		return err
	})
	return program, err
}
