package ptx

import (
	"slices"
	"strings"
)

// A Target is a GPU architecture.
type Target struct {
	Name    string
	sm      int // the compute capability, times ten
	version int // the oldest PTX that has it and all that we write, times ten
}

var targets = [...]Target{
	{"sm_50", 50, 63}, {"sm_52", 52, 63}, {"sm_53", 53, 63}, {"sm_60", 60, 63}, {"sm_61", 61, 63}, {"sm_62", 62, 63},
	{"sm_70", 70, 63}, {"sm_72", 72, 63}, {"sm_75", 75, 63}, {"sm_80", 80, 70}, {"sm_86", 86, 71}, {"sm_87", 87, 74},
	{"sm_88", 88, 90}, {"sm_89", 89, 78}, {"sm_90", 90, 78}, {"sm_90a", 90, 80}, {"sm_100", 100, 86}, {"sm_100a", 100, 86},
	{"sm_101", 101, 86}, {"sm_103", 103, 88}, {"sm_110", 110, 90}, {"sm_120", 120, 87}, {"sm_120a", 120, 87}, {"sm_121", 121, 88},
}

// FindTarget returns the target of a name such as "sm_90".
func FindTarget(name string) (Target, bool) {
	if at := slices.IndexFunc(targets[:], func(t Target) bool { return t.Name == name }); at >= 0 {
		return targets[at], true
	}
	return Target{}, false
}

// TargetNames lists the targets, for messages.
func TargetNames() string {
	var names []string
	for _, t := range targets {
		names = append(names, t.Name)
	}
	return strings.Join(names, ", ")
}

// NewestFor returns the name of the newest target whose PTX a GPU of this compute capability runs, or "".
func NewestFor(major, minor int) (name string) {
	for _, t := range targets {
		if t.sm <= 10*major+minor && !strings.HasSuffix(t.Name, "a") {
			name = t.Name
		}
	}
	return name
}

func (t Target) hasHalf() bool          { return t.sm >= 53 }
func (t Target) hasAtomScopes() bool    { return t.sm >= 60 }
func (t Target) hasMemoryModel() bool   { return t.sm >= 70 }
func (t Target) hasConstantBanks() bool { return t.sm < 90 }
func (t Target) hasRedux() bool         { return t.sm >= 80 }

// Extensions lists, sorted, the OpenCL extensions and OpenCL C features that work under either calling convention.
func Extensions() []string {
	return []string{
		"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_all_devices",
		"__opencl_c_atomic_scope_device", "__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_int64",
		"__opencl_c_program_scope_global_variables", "__opencl_c_subgroups", "__opencl_c_work_group_collective_functions",
		"cl_ext_float_atomics", "cl_khr_byte_addressable_store", "cl_khr_extended_bit_ops", "cl_khr_fp16", "cl_khr_fp64",
		"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
		"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_khr_integer_dot_product", "cl_khr_kernel_clock",
		"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
		"cl_khr_subgroup_ballot", "cl_khr_subgroup_clustered_reduce", "cl_khr_subgroup_extended_types",
		"cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_rotate",
		"cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative", "cl_khr_subgroups",
	}
}
