package host

import (
	"context"
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A Route is a way of getting a SPIR-V module into a driver.
type Route string

// The routes.
const (
	RouteIL     Route = "il"     // clCreateProgramWithIL, after rewriting the module if the driver needs that
	RouteSPIR   Route = "spir"   // translated to LLVM bitcode, for cl_khr_spir
	RoutePTX    Route = "ptx"    // lowered to PTX, for NVIDIA's OpenCL
	RouteCUDA   Route = "cuda"   // lowered to PTX, for the CUDA driver
	RouteAMDGPU Route = "amdgpu" // lowered to a code object, for AMD's OpenCL
)

// openCLRoutes goes by what the device reports. Trying is no test: a driver may take SPIR-V and then offer no kernel.
func openCLRoutes(d *Device) (routes []Route) {
	if d.SPIRVVersion != 0 {
		routes = append(routes, RouteIL)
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

// chooseRoute checks the caller's choice, or takes the best route if there is none.
func (d *Device) chooseRoute(route Route) (Route, error) {
	switch {
	case len(d.Routes) == 0:
		return "", fmt.Errorf("%s takes neither SPIR-V nor SPIR, and is no GPU that we have a target for", d)
	case route == "":
		return d.Routes[0], nil
	case !slices.Contains(d.Routes, route):
		return "", fmt.Errorf("%s has no route %q, only %v", d, route, d.Routes)
	}
	return route, nil
}

// prepare turns a module into what the route hands to the driver.
func (r Route) prepare(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (deviceCode, error) {
	switch r {
	case RouteIL:
		return prepareIL(ctx, d, module)
	case RouteSPIR:
		return prepareSPIR(ctx, module)
	case RoutePTX, RouteCUDA:
		return preparePTX(ctx, d, module, r, tuning)
	case RouteAMDGPU:
		return prepareAMDGPU(ctx, d, module, tuning)
	}
	return deviceCode{}, fmt.Errorf("unknown route %q", r)
}

// Reads reports whether the driver itself takes SPIR-V of this version, with these extensions.
func (d *Device) Reads(needs *translator.Requirements) bool {
	unknown := func(extension string) bool { return !slices.Contains(d.SPIRVExtensions, extension) }
	return needs.Version <= d.SPIRVVersion && !slices.ContainsFunc(needs.Extensions, unknown)
}

// prepareIL passes on the SPIR-V that was loaded, if the driver reads it.
func prepareIL(ctx context.Context, d *Device, module *translator.Module) (deviceCode, error) {
	spirv := module.Binary()
	needs, err := translator.DeclaredRequirements(spirv)
	if err == nil && d.Reads(needs) {
		return ilCode(d, spirv, needs), nil
	}
	spirv, err = module.ToSPIRV(ctx, translator.SPIRVOptions{MaxVersion: d.SPIRVVersion, Extensions: d.SPIRVExtensions, KernelArgTypes: true})
	if err != nil {
		return deviceCode{}, fmt.Errorf("rewriting the module for the driver's SPIR-V %s and extensions: %w", d.SPIRVVersion, err)
	}
	needs, err = translator.DeclaredRequirements(spirv)
	if err != nil {
		return deviceCode{}, err
	}
	return ilCode(d, spirv, needs), nil
}

// ilCode tells a driver when a module is beyond OpenCL C 1.2. Without that, Intel's CPU runtime looks for the atomics of
// 1.2, which take no generic pointers.
func ilCode(d *Device, spirv []byte, needs *translator.Requirements) deviceCode {
	code := deviceCode{form: formIL, bytes: spirv}
	if slices.Contains(needs.Capabilities, spirvmodule.CapabilityGenericPointer) && slices.Contains(d.OpenCLC, "2.0") {
		code.options = "-cl-std=CL2.0"
	}
	return code
}

func prepareSPIR(ctx context.Context, module *translator.Module) (deviceCode, error) {
	// SPIR has typed pointers, and LLVM 14 is the last release that writes them.
	bitcode, err := module.ToLLVM(ctx, translator.LLVMOptions{LLVMVersion: 14})
	return deviceCode{form: formBinary, bytes: bitcode, options: "-x spir -spir-std=1.2"}, err
}
