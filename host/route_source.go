package host

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/translator"
)

// languages returns the versions of OpenCL C that we write and the device takes, best first. Version 3.0 may lack any
// feature of 2.0. Where it has none that would make better code, the better trodden 1.2 comes first.
func (d *Device) languages() []string {
	order := []string{"2.0", "1.2", "3.0"}
	if slices.ContainsFunc(append(coreInOpenCL2(), featureSubgroups), d.has) {
		order = []string{"2.0", "3.0", "1.2"}
	}
	return slices.DeleteFunc(order, func(version string) bool { return !slices.Contains(d.OpenCLC, version) })
}

func prepareSource(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (*Code, error) {
	write := func(version string) (*translator.OpenCLC, error) {
		return module.ToOpenCLC(ctx, translator.OpenCLCOptions{
			Target: "cl" + version, Features: d.Extensions, OnlyFeatures: true, RenameKernels: true, Tuning: tuning,
		})
	}
	versions := d.languages()
	version := versions[0]
	source, err := write(version)
	if isRefusal(err) && version == "1.2" && len(versions) > 1 {
		version = versions[1]
		source, err = write(version)
	}
	if err != nil {
		return nil, err
	}
	own := []string{"-w"} // a warning would be about our text, and some drivers print their count
	if version != "1.2" { // the default; told so, PoCL hides its image functions
		own = append(own, "-cl-std=CL"+version)
	}
	if d.dividesExactly && !(lower.Options{RelaxedDivideSqrt: tuning.RelaxedDivideSqrt}).With(tuning.BuildOptions).RelaxedDivideSqrt {
		own = append(own, "-cl-fp32-correctly-rounded-divide-sqrt")
	}
	return &Code{Form: FormSource, Bytes: source.Text, Options: driverOptions(tuning, own...), renamed: source.Renamed}, nil
}

func prepareSPIR(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (*Code, error) {
	bitcode, err := module.ToSPIR(ctx, d.Extensions)
	return &Code{Form: FormBinary, Bytes: bitcode, Options: driverOptions(tuning, "-x spir -spir-std=1.2")}, err
}
