package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A Route is a way of getting a SPIR-V module into a driver.
type Route string

// The routes.
const (
	RouteIL     Route = "il"     // clCreateProgramWithIL, after rewriting the module if the driver needs that
	RouteSource Route = "source" // written as OpenCL C, for the driver's own compiler
	RouteSPIR   Route = "spir"   // translated to LLVM bitcode, for cl_khr_spir
	RoutePTX    Route = "ptx"    // lowered to PTX, for NVIDIA's OpenCL
	RouteCUDA   Route = "cuda"   // lowered to PTX, for the CUDA driver
	RouteAMDGPU Route = "amdgpu" // lowered to a code object, for AMD's OpenCL
)

// Code is a module in a form that a driver reads.
type Code struct {
	Route Route
	Form  CodeForm
	Bytes []byte
	// Options are for clBuildProgram: those that the route needs, and those of the caller's that are left to the driver.
	Options string

	renamed map[string]string
}

// A CodeForm says which of OpenCL's calls makes a program of some code.
type CodeForm uint8

// The forms.
const (
	FormSource CodeForm = iota
	FormIL
	FormBinary
)

// KernelName returns the name under which the driver knows one of the module's kernels.
func (c *Code) KernelName(kernel string) string {
	if name, renamed := c.renamed[kernel]; renamed {
		return name
	}
	return c.Route.entryName(kernel)
}

// openCLRoutes goes by what the device reports. Trying is no test: a driver may take SPIR-V and then offer no kernel.
func openCLRoutes(d *Device) (routes []Route) {
	if d.SPIRVVersion != 0 {
		routes = append(routes, RouteIL)
	}
	if len(d.languages()) > 0 {
		routes = append(routes, RouteSource)
	}
	switch {
	case d.Target == "":
	case d.has("cl_nv_device_attribute_query"):
		routes = append(routes, RoutePTX)
	default:
		routes = append(routes, RouteAMDGPU)
	}
	if d.has("cl_khr_spir") {
		routes = append(routes, RouteSPIR)
	}
	return routes
}

// routesFor checks the caller's choice. If there is none, it returns all the routes.
func (d *Device) routesFor(wanted Route, addressBits int) ([]Route, error) {
	switch {
	case addressBits != d.AddressBits:
		return nil, fmt.Errorf("the module has %d-bit addresses, and %s has %d-bit ones", addressBits, d, d.AddressBits)
	case len(d.Routes) == 0:
		return nil, fmt.Errorf("%s takes no SPIR-V, SPIR or OpenCL C 1.2, and is no GPU that we have a target for", d)
	case wanted == "":
		return d.Routes, nil
	case !slices.Contains(d.Routes, wanted):
		return nil, fmt.Errorf("%s has no route %q, only %v", d, wanted, d.Routes)
	}
	return []Route{wanted}, nil
}

// Offer makes code of a module for the device by each route in turn, until build takes one, and returns that. If the
// options name a route, only that is tried. The error then joins those of all the routes.
//
// Offer uses only the device's description. With [DescribeOpenCL], it serves a caller that has its own OpenCL context.
func (d *Device) Offer(ctx context.Context, module *translator.Module, options LoadOptions, build func(*Code) error) (*Code, error) {
	routes, err := d.routesFor(options.Route, module.AddressBits())
	if err != nil {
		return nil, err
	}
	module, err = options.complete(ctx, module)
	if err != nil {
		return nil, err
	}
	return d.offerBy(ctx, routes, module, options.Tuning, build)
}

// OfferObject is [Device.Offer] for clCompileProgram, so that the driver can link the module with programs of its own. The
// module keeps its imports and exports.
func (d *Device) OfferObject(ctx context.Context, module *translator.Module, options LoadOptions, compile func(*Code) error) (*Code, error) {
	routes, err := d.routesFor(options.Route, module.AddressBits())
	if err != nil {
		return nil, err
	}
	routes = slices.DeleteFunc(slices.Clone(routes), func(r Route) bool { return r != RouteIL && r != RouteSource })
	if len(routes) == 0 {
		return nil, errors.New("only the routes il and source give a driver something to link")
	}
	module, err = module.Specialize(ctx, options.SpecConstants...)
	if err != nil {
		return nil, err
	}
	return d.offerBy(ctx, routes, module, options.Tuning, compile)
}

func (d *Device) offerBy(ctx context.Context, routes []Route, module *translator.Module, tuning translator.Tuning, build func(*Code) error) (*Code, error) {
	var failures error
	for _, route := range routes {
		code, err := route.prepare(ctx, d, module, tuning)
		if err == nil {
			code.Route = route
			err = build(code)
		}
		switch {
		case err == nil:
			return code, nil
		case len(routes) == 1 || ctx.Err() != nil:
			return nil, err
		}
		failures = errors.Join(failures, fmt.Errorf("by the %s route: %w", route, err))
	}
	return nil, failures
}

// complete returns the module with its constants fixed, and checks that nothing is left to link.
func (o *LoadOptions) complete(ctx context.Context, module *translator.Module) (*translator.Module, error) {
	module, err := module.Specialize(ctx, o.SpecConstants...)
	if err != nil {
		return nil, err
	}
	return module.Executable(ctx, translator.ExecutableOptions{DriverDefines: DriverMayDefine})
}

// DriverMayDefine reports whether an import has a name that is reserved for implementations, or is a vendor's builtin. Such
// a one is left for the driver to judge.
func DriverMayDefine(s translator.Symbol) bool {
	name := s.Name
	if base, isMangled := mangling.BaseName(name); isMangled {
		name = base
	}
	prefix, _, found := strings.Cut(name, "_")
	return strings.HasPrefix(name, "__") || found && slices.Contains([]string{"amd", "arm", "img", "intel", "qcom"}, prefix)
}

// prepare turns a module into what the route hands to the driver.
func (r Route) prepare(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (*Code, error) {
	switch r {
	case RouteIL:
		return prepareIL(ctx, d, module, tuning)
	case RouteSource:
		return prepareSource(ctx, d, module, tuning)
	case RouteSPIR:
		return prepareSPIR(ctx, d, module, tuning)
	case RoutePTX, RouteCUDA:
		return preparePTX(ctx, d, module, r, tuning)
	case RouteAMDGPU:
		return prepareAMDGPU(ctx, d, module, tuning)
	}
	return nil, fmt.Errorf("unknown route %q", r)
}

// driverOptions adds the caller's build options to those of a route. It leaves out the ones about source code: the module
// has been compiled, and they must not change the source that we write.
func driverOptions(tuning translator.Tuning, own ...string) string {
	options, skipsValue, inQuotes := own, false, false
	words := strings.FieldsFunc(tuning.BuildOptions, func(r rune) bool {
		inQuotes = inQuotes != (r == '"')
		return !inQuotes && r <= ' '
	})
	for _, word := range words {
		switch {
		case skipsValue:
			skipsValue = false
		case word == "-D" || word == "-I" || word == "-U":
			skipsValue = true
		case strings.HasPrefix(word, "-D"), strings.HasPrefix(word, "-I"), strings.HasPrefix(word, "-U"), strings.HasPrefix(word, "-cl-std="):
		case word == "-O0": // which drivers do not know
			options = append(options, "-cl-opt-disable")
		case word != "-Werror" && word != "-cl-single-precision-constant":
			options = append(options, word)
		}
	}
	if tuning.NoOptimize {
		options = append(options, "-cl-opt-disable")
	}
	return strings.Join(options, " ")
}
