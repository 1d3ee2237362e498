package host

import (
	"context"
	"strings"

	"github.com/spirvbridge/spirvbridge/translator"
)

// amdTarget takes the architecture from a device name as ROCm gives it, such as "gfx90a:sramecc+:xnack-". A code
// object that leaves those features open runs with either setting.
func amdTarget(deviceName string) string {
	if target, _, _ := strings.Cut(deviceName, ":"); strings.HasPrefix(target, "gfx") {
		return target
	}
	return ""
}

// prepareAMDGPU lowers a module to a code object for d.Target.
func prepareAMDGPU(ctx context.Context, d *Device, module *translator.Module, tuning translator.Tuning) (*Code, error) {
	code, err := module.ToAMDGPU(ctx, translator.AMDGPUOptions{Target: d.Target, Tuning: tuning})
	return &Code{Form: FormBinary, Bytes: code}, err
}
