package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

func nvidiaTarget(major, minor int) string { return fmt.Sprintf("sm_%d%d", major, minor) }

// ptxExtensions lists what a CUDA device offers by way of our PTX, as OpenCL would name it.
func ptxExtensions() []string {
	names := append(coreInOpenCL2(), featureInt64, featureSubgroups, "__opencl_c_fp64",
		"cl_khr_byte_addressable_store", "cl_khr_fp16", "cl_khr_fp64", "cl_khr_subgroups",
		"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
		"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
		"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics")
	slices.Sort(names)
	return names
}

// preparePTX lowers a module for d.Target, with the calling convention of the route's driver.
func preparePTX(_ context.Context, d *Device, _ []byte, route Route) (deviceCode, error) {
	return deviceCode{form: formBinary}, fmt.Errorf("the %s route needs a lowering to %s: %w", route, d.Target, errors.ErrUnsupported)
}
