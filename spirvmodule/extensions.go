package spirvmodule

import "slices"

// otherExtensions are those that no instruction or enumerant of the grammar names.
var otherExtensions = [...]string{
	"SPV_EXT_image_raw10_raw12",
	"SPV_EXT_relaxed_printf_string_address_space",
	"SPV_KHR_non_semantic_info",
}

// renamedExtensions pairs an earlier name, which the grammar has dropped, with the present one.
var renamedExtensions = [...]struct{ old, present string }{
	{"SPV_INTEL_arithmetic_fence", "SPV_EXT_arithmetic_fence"},
	{"SPV_INTEL_long_constant_composite", "SPV_INTEL_long_composites"},
}

// ExtensionByName returns the present name of a known extension.
func ExtensionByName(name string) (present string, ok bool) {
	for _, r := range renamedExtensions {
		if r.old == name {
			return r.present, true
		}
	}
	if _, ok := slices.BinarySearch(grammarExtensions[:], name); ok || slices.Contains(otherExtensions[:], name) {
		return name, true
	}
	return "", false
}

// Extensions returns the sorted names of the known extensions in a new slice.
func Extensions() []string {
	names := slices.Concat(grammarExtensions[:], otherExtensions[:])
	slices.Sort(names)
	return names
}
