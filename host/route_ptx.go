package host

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spirvbridge/spirvbridge/lower/ptx"
	"github.com/spirvbridge/spirvbridge/translator"
)

// nvidiaTarget names the newest target that a GPU runs, or the GPU's own if it is too old for all.
func nvidiaTarget(major, minor int) string {
	return cmp.Or(ptx.NewestFor(major, minor), fmt.Sprintf("sm_%d%d", major, minor))
}

// entryName returns the name under which the driver knows a kernel.
func (r Route) entryName(kernel string) string {
	if r == RoutePTX || r == RouteCUDA {
		return ptx.ExportName(kernel)
	}
	return kernel
}

// preparePTX lowers a module for d.Target, with the calling convention of the route's driver.
func preparePTX(ctx context.Context, d *Device, module *translator.Module, route Route, tuning translator.Tuning) (*Code, error) {
	options := translator.PTXOptions{Target: d.Target, Tuning: tuning}
	if route == RoutePTX {
		options.ABI = translator.OpenCLABI
	}
	text, err := module.ToPTX(ctx, options)
	if route == RoutePTX {
		text = append(text, 0) // as in the binaries that the driver gives out
	}
	return &Code{Form: FormBinary, Bytes: text}, err
}
