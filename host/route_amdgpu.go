package host

import (
	"context"
	"errors"
	"fmt"
	"strings"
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
func prepareAMDGPU(_ context.Context, d *Device, _ []byte) (deviceCode, error) {
	return deviceCode{form: formBinary}, fmt.Errorf("the amdgpu route needs a lowering to %s: %w", d.Target, errors.ErrUnsupported)
}
