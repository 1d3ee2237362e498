package host

import (
	"context"
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/spvinfo"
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
func (r Route) prepare(ctx context.Context, d *Device, module []byte, info *spvinfo.Module, tuning translator.Tuning) (deviceCode, error) {
	switch r {
	case RouteIL:
		return prepareIL(ctx, d, module, info)
	case RouteSPIR:
		return prepareSPIR(ctx, module)
	case RoutePTX, RouteCUDA:
		return preparePTX(ctx, d, module, r, tuning)
	case RouteAMDGPU:
		return prepareAMDGPU(ctx, d, module, tuning)
	}
	return deviceCode{}, fmt.Errorf("unknown route %q", r)
}

func prepareIL(ctx context.Context, d *Device, module []byte, info *spvinfo.Module) (deviceCode, error) {
	unknown := func(extension string) bool { return !slices.Contains(d.SPIRVExtensions, extension) }
	if info.Version > d.SPIRVVersion || slices.ContainsFunc(info.Extensions, unknown) {
		var err error
		module, err = translator.Rewrite(ctx, module, translator.SPIRVOptions{MaxVersion: d.SPIRVVersion, Extensions: d.SPIRVExtensions})
		if err != nil {
			return deviceCode{}, fmt.Errorf("rewriting the module for the driver's SPIR-V %s and extensions: %w", d.SPIRVVersion, err)
		}
	}
	return deviceCode{form: formIL, bytes: module, options: languageOption(d, info)}, nil
}

// languageOption tells a driver that a module is beyond OpenCL C 1.2. Without it, Intel's CPU runtime looks for the
// atomics of 1.2, which take no generic pointers.
func languageOption(d *Device, info *spvinfo.Module) string {
	if slices.Contains(info.Capabilities, spirvmodule.CapabilityGenericPointer) && slices.Contains(d.OpenCLC, "2.0") {
		return "-cl-std=CL2.0"
	}
	return ""
}

func prepareSPIR(ctx context.Context, module []byte) (deviceCode, error) {
	// SPIR has typed pointers, and LLVM 14 is the last release that writes them.
	bitcode, err := translator.ToLLVM(ctx, module, translator.LLVMOptions{LLVMVersion: 14})
	return deviceCode{form: formBinary, bytes: bitcode, options: "-x spir -spir-std=1.2"}, err
}
