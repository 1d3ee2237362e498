package openclc

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// Version is a version of OpenCL C, numbered as __OPENCL_C_VERSION__ does.
type Version int

// The versions.
const (
	CL12 Version = 120
	CL20 Version = 200
	CL30 Version = 300
)

// FindVersion returns the version that a target's name stands for: "cl1.2", "cl2.0" or "cl3.0".
func FindVersion(target string) (Version, bool) {
	for _, version := range [...]Version{CL12, CL20, CL30} {
		if target == "cl"+version.String() {
			return version, true
		}
	}
	return 0, false
}

// String returns the version as in "1.2".
func (v Version) String() string { return string([]byte{'0' + byte(v/100), '.', '0' + byte(v/10%10)}) }

// A feature is an extension, or an optional feature of OpenCL C 3.0, by the name of its macro.
type feature string

const (
	halves          feature = "cl_khr_fp16"
	doubles         feature = "cl_khr_fp64"
	longAtomics     feature = "cl_khr_int64_base_atomics"
	moreLongAtomics feature = "cl_khr_int64_extended_atomics"
	subgroups       feature = "cl_khr_subgroups"
	intelSubgroups  feature = "cl_intel_subgroups"
	subgroupSizes   feature = "cl_intel_required_subgroup_size"
	ballots         feature = "cl_khr_subgroup_ballot"
	bitOperations   feature = "cl_khr_extended_bit_ops"
	depthImages     feature = "cl_khr_depth_images"
	multisampling   feature = "cl_khr_gl_msaa_sharing"
	volumeWrites    feature = "cl_khr_3d_image_writes"
	mipmaps         feature = "cl_khr_mipmap_image"
	mipmapWrites    feature = "cl_khr_mipmap_image_writes"

	// OpenCL C 2.0 has all of these, and 1.2 none.
	genericSpace    feature = "__opencl_c_generic_address_space"
	globalVariables feature = "__opencl_c_program_scope_global_variables"
	pipes           feature = "__opencl_c_pipes"
	deviceEnqueue   feature = "__opencl_c_device_enqueue"
	collectives     feature = "__opencl_c_work_group_collective_functions"
	readWriteImages feature = "__opencl_c_read_write_images"
	acquireRelease  feature = "__opencl_c_atomic_order_acq_rel"
	sequential      feature = "__opencl_c_atomic_order_seq_cst"
	deviceScope     feature = "__opencl_c_atomic_scope_device"
	systemScope     feature = "__opencl_c_atomic_scope_all_devices"
)

func (f feature) isExtension() bool { return strings.HasPrefix(string(f), "cl_") }

// synonym returns OpenCL C 3.0's name for an extension that it has made a feature.
func (f feature) synonym() feature {
	switch f {
	case doubles:
		return "__opencl_c_fp64"
	case subgroups:
		return "__opencl_c_subgroups"
	case volumeWrites:
		return "__opencl_c_3d_image_writes"
	}
	return f
}

// A dialect is the language that may be written, and records what of it was.
type dialect struct {
	version Version
	listed  []string
	// complete says that what is not listed is missing. Otherwise it is used where there is no other way.
	complete bool
	used     []feature
}

// has reports whether a feature is known to be there.
func (d *dialect) has(f feature) bool {
	switch {
	case !f.isExtension() && d.version != CL30:
		return d.version == CL20
	case f == depthImages && d.version == CL20:
		return true
	}
	return slices.Contains(d.listed, string(f)) || d.version == CL30 && slices.Contains(d.listed, string(f.synonym()))
}

// mayUse reports whether [dialect.need] would grant a feature.
func (d *dialect) mayUse(f feature) bool {
	return d.has(f) || !d.complete && (f.isExtension() || d.version == CL30)
}

// need notes that the source uses a feature, or refuses what asks for it.
func (d *dialect) need(f feature, asker string) {
	switch {
	case slices.Contains(d.used, f):
	case d.mayUse(f):
		d.used = append(d.used, f)
	case f.isExtension() || d.version == CL30:
		fault.Refuse("%s needs %s, which the device lacks", asker, f)
	default:
		fault.Refuse("OpenCL C 1.2 cannot say %s: cl2.0 can, and cl3.0 with %s", asker, f)
	}
}

// runTimeSpace is what needs the generic address space.
const runTimeSpace = "a pointer whose address space is known only at run time"
