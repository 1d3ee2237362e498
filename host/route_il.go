package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// Reads reports whether the driver itself takes SPIR-V of this version, with these extensions.
func (d *Device) Reads(needs *translator.Requirements) bool {
	unknown := func(extension string) bool { return !slices.Contains(d.SPIRVExtensions, extension) }
	return needs.Version <= d.SPIRVVersion && !slices.ContainsFunc(needs.Extensions, unknown)
}

// prepareIL passes on the SPIR-V that was loaded, if the driver reads it, and else rewrites it. What needs an extension
// that the driver does not list is offered all the same, since drivers take more than they list.
func prepareIL(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (*Code, error) {
	original := module.Binary()
	needs, err := translator.DeclaredRequirements(original)
	if err == nil && d.Reads(needs) {
		return ilCode(d, original, tuning)
	}
	options := translator.SPIRVOptions{MaxVersion: d.SPIRVVersion, Extensions: d.SPIRVExtensions, KernelArgTypes: true}
	spirv, err := module.ToSPIRV(ctx, options)
	if isRefusal(err) && needs != nil && needs.Version <= d.SPIRVVersion {
		return ilCode(d, original, tuning)
	}
	// One that has been specialized, or that is too new, keeps the extensions that it cannot do without.
	for module.Format() == translator.FormatSPIRV && isRefusal(err) {
		missing, _ := errors.AsType[*translator.Error](err)
		if missing.Missing.Extension == "" || slices.Contains(options.Extensions, missing.Missing.Extension) {
			break
		}
		options.Extensions = append(slices.Clip(options.Extensions), missing.Missing.Extension)
		spirv, err = module.ToSPIRV(ctx, options)
	}
	if err != nil {
		return nil, fmt.Errorf("rewriting the module for the driver's SPIR-V %s and extensions: %w", d.SPIRVVersion, err)
	}
	return ilCode(d, spirv, tuning)
}

func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*translator.Error](err)
	return ok && refusal.Kind == translator.Unsupported
}

// ilCode tells a driver when a module is beyond OpenCL C 1.2. Without that, Intel's CPU runtime looks for the atomics of
// 1.2, which take no generic pointers.
func ilCode(d *Device, spirv []byte, tuning translator.Tuning) (*Code, error) {
	needs, err := translator.DeclaredRequirements(spirv)
	if err != nil {
		return nil, err
	}
	var own []string
	if slices.Contains(needs.Capabilities, spirvmodule.CapabilityGenericPointer) && slices.Contains(d.OpenCLC, "2.0") {
		own = append(own, "-cl-std=CL2.0")
	}
	return &Code{Route: RouteIL, Form: FormIL, Bytes: spirv, Options: driverOptions(tuning, own...)}, nil
}
