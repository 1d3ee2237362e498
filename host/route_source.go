package host

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/translator"
)

// language returns the version of OpenCL C in which the most can be said to the device, or "" if we write none of them.
// Version 3.0 may lack features of 2.0, but not on a device that has both.
func (d *Device) language() string {
	for _, version := range [...]string{"2.0", "3.0", "1.2"} {
		if slices.Contains(d.OpenCLC, version) {
			return version
		}
	}
	return ""
}

func prepareSource(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (*Code, error) {
	source, err := module.ToOpenCLC(ctx, translator.OpenCLCOptions{
		Target: "cl" + d.language(), Features: d.Extensions, OnlyFeatures: true, RenameKernels: true, Tuning: tuning,
	})
	if err != nil {
		return nil, err
	}
	own := []string{"-cl-std=CL" + d.language(), "-w"} // a warning would be about our text, and some drivers print their count
	if d.dividesExactly && !(lower.Options{RelaxedDivideSqrt: tuning.RelaxedDivideSqrt}).With(tuning.BuildOptions).RelaxedDivideSqrt {
		own = append(own, "-cl-fp32-correctly-rounded-divide-sqrt")
	}
	return &Code{Form: FormSource, Bytes: source.Text, Options: driverOptions(tuning, own...), renamed: source.Renamed}, nil
}

// prepareSPIR passes on as it is what OpenCL C 1.2 cannot say, since some drivers take that too.
func prepareSPIR(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (*Code, error) {
	bitcode, err := module.ToSPIR(ctx, d.Extensions)
	if isRefusal(err) && d.has(featureGeneric) {
		bitcode, err = module.ToLLVM(ctx, translator.LLVMOptions{LLVMVersion: 14})
	}
	return &Code{Form: FormBinary, Bytes: bitcode, Options: driverOptions(tuning, "-x spir -spir-std=1.2")}, err
}
