package translator

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// unpublished are names that callers of the Khronos translator list, but that the SPIR-V registry does not have.
// Allowing one allows nothing.
var unpublished = [...]string{
	"SPV_INTEL_bfloat16_arithmetic", "SPV_INTEL_complex_float_mul_div", "SPV_INTEL_fast_composite",
	"SPV_INTEL_global_variable_decorations", "SPV_INTEL_hw_thread_queries", "SPV_INTEL_joint_matrix",
	"SPV_INTEL_optimization_hints", "SPV_INTEL_predicated_io", "SPV_INTEL_shader_atomic_bfloat16",
	"SPV_INTEL_subgroup_requirements", "SPV_INTEL_tensor_float32_rounding", "SPV_INTEL_token_type",
	"SPV_INTEL_non_constant_addrspace_printf", "SPV_INTEL_float4", "SPV_INTEL_fp_conversions", "SPV_INTEL_sigmoid",
	"SPV_INTEL_16bit_atomics",
}

// untypedPointers changes every pointer of a module and few drivers take it, so only its name turns it on.
const untypedPointers = "SPV_KHR_untyped_pointers"

// allowedExtensions applies a list of the form of [SPIRVOptions.Extensions] to none allowed, or to all.
func allowedExtensions(list []string, fromAll bool) map[string]bool {
	allowed := map[string]bool{}
	if fromAll {
		list = slices.Concat([]string{"+all", untypedPointers}, list)
	}
	for _, entry := range list {
		name, forbidden := strings.CutPrefix(strings.TrimPrefix(entry, "+"), "-")
		present, known := spirvmodule.ExtensionByName(name)
		switch {
		case name == "all" && forbidden:
			clear(allowed)
		case name == "all":
			for _, each := range spirvmodule.Extensions() {
				allowed[each] = allowed[each] || each != untypedPointers
			}
		case known:
			allowed[present] = !forbidden
		case !slices.Contains(unpublished[:], name):
			badOption("unknown extension %q: write +SPV_KHR_linkonce_odr, say, or +all", name)
		}
	}
	return allowed
}
