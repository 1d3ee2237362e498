package host

import (
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Features of OpenCL C 3.0.
const (
	featureEnqueue         = "__opencl_c_device_enqueue"
	featureGeneric         = "__opencl_c_generic_address_space"
	featureImages          = "__opencl_c_images"
	featureInt64           = "__opencl_c_int64"
	featurePipes           = "__opencl_c_pipes"
	featureReadWriteImages = "__opencl_c_read_write_images"
	featureSubgroups       = "__opencl_c_subgroups"
	featureWorkGroup       = "__opencl_c_work_group_collective_functions"
)

// coreInOpenCL2 lists the features that every OpenCL 2 device has, and no query reports.
func coreInOpenCL2() []string {
	return []string{
		"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_all_devices",
		"__opencl_c_atomic_scope_device", featureGeneric, "__opencl_c_program_scope_global_variables", featureWorkGroup,
	}
}

type capabilities = []spv.Capability

// promises holds what the OpenCL SPIR-V Environment Specification ties to each extension or feature.
var promises = [...]struct {
	name         string
	extension    string
	capabilities capabilities
}{
	{featureInt64, "", capabilities{spv.CapabilityInt64}},
	{featureEnqueue, "", capabilities{spv.CapabilityDeviceEnqueue}},
	{featureGeneric, "", capabilities{spv.CapabilityGenericPointer}},
	{featurePipes, "", capabilities{spv.CapabilityPipes}},
	{featureSubgroups, "", capabilities{spv.CapabilityGroups, spv.CapabilitySubgroupDispatch}},
	{featureWorkGroup, "", capabilities{spv.CapabilityGroups}},
	{featureImages, "", capabilities{
		spv.CapabilityImageBasic, spv.CapabilityLiteralSampler, spv.CapabilitySampled1D, spv.CapabilityImage1D,
		spv.CapabilitySampledBuffer, spv.CapabilityImageBuffer,
	}},
	{featureReadWriteImages, "", capabilities{spv.CapabilityImageReadWrite}},
	{"cl_khr_fp16", "", capabilities{spv.CapabilityFloat16}},
	{"cl_khr_fp64", "", capabilities{spv.CapabilityFloat64}},
	{"cl_khr_int64_base_atomics", "", capabilities{spv.CapabilityInt64Atomics}},
	{"cl_khr_mipmap_image", "", capabilities{spv.CapabilityImageMipmap}},
	{"cl_khr_subgroup_named_barrier", "", capabilities{spv.CapabilityNamedBarrier}},
	{"cl_khr_subgroup_non_uniform_vote", "", capabilities{spv.CapabilityGroupNonUniform, spv.CapabilityGroupNonUniformVote}},
	{"cl_khr_subgroup_ballot", "", capabilities{spv.CapabilityGroupNonUniform, spv.CapabilityGroupNonUniformBallot}},
	{"cl_khr_subgroup_non_uniform_arithmetic", "", capabilities{spv.CapabilityGroupNonUniform, spv.CapabilityGroupNonUniformArithmetic}},
	{"cl_khr_subgroup_shuffle", "", capabilities{spv.CapabilityGroupNonUniform, spv.CapabilityGroupNonUniformShuffle}},
	{"cl_khr_subgroup_shuffle_relative", "", capabilities{spv.CapabilityGroupNonUniform, spv.CapabilityGroupNonUniformShuffleRelative}},
	{"cl_khr_subgroup_clustered_reduce", "", capabilities{spv.CapabilityGroupNonUniform, spv.CapabilityGroupNonUniformClustered}},
	{"cl_khr_subgroup_rotate", "SPV_KHR_subgroup_rotate", capabilities{spv.CapabilityGroupNonUniformRotateKHR}},
	{"cl_khr_work_group_uniform_arithmetic", "SPV_KHR_uniform_group_instructions", capabilities{spv.CapabilityGroupUniformArithmeticKHR}},
	{"cl_khr_extended_bit_ops", "SPV_KHR_bit_instructions", capabilities{spv.CapabilityBitInstructions}},
	{"cl_khr_integer_dot_product", "SPV_KHR_integer_dot_product", capabilities{spv.CapabilityDotProduct, spv.CapabilityDotProductInput4x8BitPacked}},
	{"__opencl_c_integer_dot_product_input_4x8bit", "", capabilities{spv.CapabilityDotProductInput4x8Bit}},
	{"cl_khr_expect_assume", "SPV_KHR_expect_assume", capabilities{spv.CapabilityExpectAssumeKHR}},
	{"cl_khr_kernel_clock", "SPV_KHR_shader_clock", capabilities{spv.CapabilityShaderClockKHR}},
	{"cl_khr_spirv_linkonce_odr", "SPV_KHR_linkonce_odr", nil},
	{"cl_khr_spirv_no_integer_wrap_decoration", "SPV_KHR_no_integer_wrap_decoration", nil},
	{"cl_ext_float_atomics", "SPV_EXT_shader_atomic_float_add", capabilities{spv.CapabilityAtomicFloat32AddEXT, spv.CapabilityAtomicFloat64AddEXT}},
	{"cl_ext_float_atomics", "SPV_EXT_shader_atomic_float_min_max", capabilities{spv.CapabilityAtomicFloat32MinMaxEXT, spv.CapabilityAtomicFloat64MinMaxEXT}},
	{"cl_intel_spirv_subgroups", "SPV_INTEL_subgroups", capabilities{
		spv.CapabilitySubgroupShuffleINTEL, spv.CapabilitySubgroupBufferBlockIOINTEL, spv.CapabilitySubgroupImageBlockIOINTEL,
	}},
}

// promisedSPIRV returns the capabilities and SPIR-V extensions that follow from a device's extensions, sorted.
func promisedSPIRV(d *Device) (promised capabilities, extensions []string) {
	promised = capabilities{
		spv.CapabilityAddresses, spv.CapabilityFloat16Buffer, spv.CapabilityInt16, spv.CapabilityInt8,
		spv.CapabilityKernel, spv.CapabilityLinkage, spv.CapabilityVector16,
	}
	for _, promise := range &promises {
		if !d.has(promise.name) {
			continue
		}
		promised = append(promised, promise.capabilities...)
		if promise.extension != "" {
			extensions = append(extensions, promise.extension)
		}
	}
	slices.Sort(promised)
	slices.Sort(extensions)
	return slices.Compact(promised), extensions
}
