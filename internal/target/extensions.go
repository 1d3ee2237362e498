package target

import (
	"slices"
	"strings"
)

// vendorExtensions are those of one vendor that we write.
var vendorExtensions = [...]string{
	"SPV_INTEL_arbitrary_precision_integers", "SPV_INTEL_bfloat16_conversion", "SPV_INTEL_fp_fast_math_mode",
	"SPV_INTEL_function_pointers", "SPV_INTEL_inline_assembly", "SPV_INTEL_long_composites", "SPV_INTEL_masked_gather_scatter",
	"SPV_INTEL_memory_access_aliasing", "SPV_INTEL_optnone", "SPV_INTEL_split_barrier", "SPV_INTEL_subgroups",
	"SPV_INTEL_unstructured_loop_controls", "SPV_INTEL_usm_storage_classes", "SPV_INTEL_variable_length_array",
}

// CanWrite reports whether a module of ours may ever use an extension.
func CanWrite(extension string) bool {
	return strings.HasPrefix(extension, "SPV_KHR_") || strings.HasPrefix(extension, "SPV_EXT_") || slices.Contains(vendorExtensions[:], extension)
}
