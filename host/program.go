package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// A Program is a module that a driver has built.
type Program struct {
	Route Route  // the one taken; empty for a program of [Context.Compile]
	Log   string // from the driver's compiler

	resource *resource
	code     Code               // with no bytes, which the driver has
	module   *translator.Module // nil if the kernels' parameters are not known
}

// A BuildError reports that a driver refused a program.
type BuildError struct {
	Err error  // the call that failed, and its code
	Log string // from the driver's compiler
}

func (e *BuildError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the driver could not build the program (%v)\n%s", e.Err, e.Log))
}

func (e *BuildError) Unwrap() error { return e.Err }

// LoadOptions control [Context.Load]. The zero value suits most callers.
type LoadOptions struct {
	Route Route // one of the device's Routes; empty for the first that can take the module
	// Tuning holds on every route. Its BuildOptions go to the driver's compiler, or to ours where we lower the module.
	translator.Tuning
	// SpecConstants are values for specialization constants. The others take their defaults.
	SpecConstants []translator.SpecConstant
}

// Load is [Context.LoadModule] for a SPIR-V module as bytes. One that uses what the translator cannot read is offered to
// the driver as it is.
func (c *Context) Load(ctx context.Context, spirv []byte, options LoadOptions) (*Program, error) {
	if c.driver == nil {
		return nil, errClosed
	}
	needs, err := translator.DeclaredRequirements(spirv)
	if err != nil {
		return nil, err
	}
	routes, err := c.device.routesFor(options.Route, needs.AddressBits)
	if err != nil {
		return nil, err
	}
	module, unread := translator.Load(ctx, spirv, translator.LoadOptions{})
	if unread == nil {
		return c.LoadModule(ctx, module, options)
	}
	if !isRefusal(unread) || routes[0] != RouteIL || len(options.SpecConstants) > 0 {
		return nil, unread
	}
	code, err := ilCode(c.device, spirv, options.Tuning)
	if err != nil {
		return nil, err
	}
	program, err := c.build(code, slices.Contains(needs.Capabilities, spirvmodule.CapabilityDeviceEnqueue))
	if err != nil {
		return nil, errors.Join(unread, err)
	}
	return program, nil
}

// LoadModule builds a module for the device, by the routes that [Device.Offer] tries. ctx can cancel a translation, but
// not the driver's compiler. If the driver refuses the module, the error holds a [*BuildError]. The constructors of the
// module's variables have run when it returns.
func (c *Context) LoadModule(ctx context.Context, module *translator.Module, options LoadOptions) (*Program, error) {
	if c.driver == nil {
		return nil, errClosed
	}
	module, err := module.Specialize(ctx, options.SpecConstants...) // so that the kernels' signatures are what the driver gets
	if err != nil {
		return nil, err
	}
	options.SpecConstants = nil
	module, err = module.WithLocalParameter(ctx)
	if err != nil {
		return nil, err
	}
	plain, structors, err := module.WithPlainStructors(ctx)
	if err != nil {
		return nil, err
	}
	var program *Program
	_, err = c.device.Offer(ctx, plain, options, func(code *Code) (err error) {
		program, err = c.build(code, module.Enqueues())
		return err
	})
	if err != nil {
		return nil, err
	}
	program.module = module
	if err := program.construct(structors); err != nil {
		return nil, err
	}
	return program, nil
}

// Compile builds OpenCL C with the driver's own compiler, given options as for clBuildProgram. CUDA has none.
func (c *Context) Compile(source, options string) (*Program, error) {
	switch {
	case c.driver == nil:
		return nil, errClosed
	case len(c.device.OpenCLC) == 0:
		return nil, fmt.Errorf("%s has no OpenCL C compiler: %w", c.device, errors.ErrUnsupported)
	}
	// To OpenCL, a length of zero means that the text ends at a NUL.
	return c.build(&Code{Form: FormSource, Bytes: []byte(source + "\n"), Options: options}, false)
}

func (c *Context) build(code *Code, enqueues bool) (*Program, error) {
	if enqueues {
		if _, err := c.DefaultQueue(); err != nil {
			return nil, err
		}
	}
	h, log, err := c.driver.build(code)
	if err != nil {
		return nil, &BuildError{err, log}
	}
	return &Program{Route: code.Route, Log: log, resource: c.own(h, c.driver.releaseProgram), code: Code{Route: code.Route, renamed: code.renamed}}, nil
}

// Close runs the destructors of the program's variables, and releases it.
func (p *Program) Close() error { return p.resource.close() }

// A Range is the work-items of a launch.
type Range struct {
	Global []int // how many there are, in each of one to three dimensions
	Local  []int // how many make a work-group; if empty, the kernel's required size or else the driver's choice
	Offset []int // the first global id; may be empty
}

func (r Range) check() error {
	dimensions := len(r.Global)
	switch {
	case dimensions < 1 || dimensions > 3 || slices.Min(r.Global) < 1:
		return fmt.Errorf("the global size %v must be one to three positive numbers", r.Global)
	case len(r.Local) > 0 && (len(r.Local) != dimensions || slices.Min(r.Local) < 1):
		return fmt.Errorf("the local size %v must have a positive number for each of the %d dimensions", r.Local, dimensions)
	case len(r.Offset) > 0 && (len(r.Offset) != dimensions || slices.Min(r.Offset) < 0):
		return fmt.Errorf("the offset %v must have a number from 0 up for each of the %d dimensions", r.Offset, dimensions)
	}
	return nil
}

// Launch runs a kernel and waits for it. It returns the time that the kernel took by the device's clock. What the kernel
// prints goes to the process's standard output.
func (p *Program) Launch(kernel string, work Range, args ...Arg) (time.Duration, error) {
	if p.resource.closed() {
		return 0, errClosed
	}
	if err := work.check(); err != nil {
		return 0, err
	}
	owner := p.resource.context
	for i, arg := range args {
		if err := owner.checkArg(arg); err != nil {
			return 0, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	if p.module != nil {
		signature, err := p.module.Kernel(kernel)
		if err != nil {
			return 0, err
		}
		if err := checkSignature(signature, args); err != nil {
			return 0, fmt.Errorf("%w: %s", err, signature)
		}
		kernel = signature.Name
		if len(work.Local) == 0 && signature.LocalSize != nil {
			work.Local = signature.LocalSize[:len(work.Global)]
		}
	}
	elapsed, err := owner.driver.launch(p.resource.handle, p.code.KernelName(kernel), work, args)
	if err != nil {
		return 0, fmt.Errorf("kernel %s: %w", fault.Printable(kernel), err)
	}
	return elapsed, nil
}

func (c *Context) checkArg(arg Arg) error {
	switch arg := arg.(type) {
	case *Memory:
		if arg == nil || arg.resource.closed() || arg.resource.context != c {
			return errors.New("the memory is closed, or belongs to another context")
		}
	case Local:
		if arg < 1 {
			return fmt.Errorf("local memory cannot have %d bytes", arg)
		}
	}
	return nil
}

// checkSignature catches what would crash a driver: few can tell a number from a buffer of the same size.
func checkSignature(kernel translator.Kernel, args []Arg) error {
	if len(args) != len(kernel.Params) {
		return fmt.Errorf("got %d arguments for %d parameters", len(args), len(kernel.Params))
	}
	for i, arg := range args {
		if arg == nil && !isBuffer(kernel.Params[i]) {
			return fmt.Errorf("argument %d cannot be nil", i)
		}
		if arg != nil && !fits(arg, kernel.Params[i]) {
			return fmt.Errorf("argument %d cannot be %s", i, arg.describe())
		}
	}
	return nil
}

func isBuffer(p translator.Param) bool {
	return p.Kind == translator.ParamGlobal || p.Kind == translator.ParamConstant
}

func fits(arg Arg, p translator.Param) bool {
	switch arg := arg.(type) {
	case Value:
		return p.Kind == translator.ParamValue && (len(arg) == p.Type.Size || p.Type.Kind == cltype.KindOpaque)
	case Local:
		return p.Kind == translator.ParamLocal
	case Sampler:
		return p.Kind == translator.ParamSampler
	case *Memory:
		if arg.kind == memoryImage {
			return p.Kind == translator.ParamImage && (arg.image.Access == "" || arg.image.Access == "read_write" || arg.image.Access == p.Access)
		}
		return arg.kind == memoryBuffer && isBuffer(p) || arg.kind == memoryPipe && p.Kind == translator.ParamPipe
	}
	return p.Kind == translator.ParamQueue
}
