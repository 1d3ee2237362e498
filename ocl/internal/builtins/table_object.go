package builtins

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

const texels = ints32 | floats

var (
	samples = core{spv.OpImageSampleExplicitLod}
	sizes   = anyOf{spv.OpImageQuerySizeLod, spv.OpImageQuerySize}
)

var imageRows = [...]row{
	{"__translate_sampler_initializer", fixed, sig{sampler, s32}, core{spv.OpConstantSampler}, samplerConstant{}},
	{"read_image{texel}", texels, sig{texel, image, sampler, floatCoord}, samples, texelAccess{}},
	{"read_image{texel}", texels, sig{texel, image, sampler, intCoord}, samples, texelAccess{}},
	{"read_image{texel}", texels, sig{texel, image, sampler, floatCoord, float | level}, samples, texelAccess{}},
	{"read_image{texel}", texels, sig{texel, image, sampler, floatCoord, gradient, gradient}, samples, texelAccess{}},
	{"read_image{texel}", texels, sig{texel, image, intCoord}, core{spv.OpImageRead}, texelAccess{}},
	{"read_image{texel}", texels, sig{texel, image, intCoord, s32 | sample}, core{spv.OpImageRead}, texelAccess{}},
	{"write_image{texel}", texels, sig{void, image, intCoord, texel}, core{spv.OpImageWrite}, texelAccess{}},
	{"write_image{texel}", texels, sig{void, image, intCoord, s32 | level, texel}, core{spv.OpImageWrite}, texelAccess{}},

	// These four are in the order of SPIR-V's components.
	{"get_image_width", fixed, sig{s32, image}, sizes, imageSize{part: width}},
	{"get_image_height", fixed, sig{s32, image}, sizes, imageSize{part: height}},
	{"get_image_depth", fixed, sig{s32, image}, sizes, imageSize{part: depth}},
	{"get_image_array_size", fixed, sig{size, image}, sizes, imageSize{part: layers}},
	{"get_image_dim", fixed, sig{intN, image}, sizes, imageSize{part: extent}},
	{"get_image_channel_order", fixed, sig{s32 | channelOrder, image}, core{spv.OpImageQueryOrder}, nil},
	{"get_image_channel_data_type", fixed, sig{s32 | channelType, image}, core{spv.OpImageQueryFormat}, nil},
	{"get_image_num_mip_levels", fixed, sig{s32 | anyWidth, image}, core{spv.OpImageQueryLevels}, nil},
	{"get_image_num_samples", fixed, sig{s32 | anyWidth, image}, core{spv.OpImageQuerySamples}, nil},
}

var byGroup = operands{namedScope, arg0, arg1, arg2, arg3}

// Clang passes a packet's size and alignment last, as SPIR-V does.
var pipeRows = [...]row{
	{"__read_pipe_2", fixed, sig{s32, readPipe, raw, u32, u32}, core{spv.OpReadPipe}, nil},
	{"__read_pipe_4", fixed, sig{s32, readPipe, reserveID, u32, raw, u32, u32}, core{spv.OpReservedReadPipe}, nil},
	{"__reserve_read_pipe", fixed, sig{reserveID, readPipe, u32, u32, u32}, core{spv.OpReserveReadPipePackets}, nil},
	{"__commit_read_pipe", fixed, sig{void, readPipe, reserveID, u32, u32}, core{spv.OpCommitReadPipe}, nil},
	{"__{group}_reserve_read_pipe", fixed, sig{reserveID, readPipe, u32, u32, u32}, core{spv.OpGroupReserveReadPipePackets}, byGroup},
	{"__{group}_commit_read_pipe", fixed, sig{void, readPipe, reserveID, u32, u32}, core{spv.OpGroupCommitReadPipe}, byGroup},
	{"__get_pipe_num_packets_ro", fixed, sig{u32, readPipe, u32, u32}, core{spv.OpGetNumPipePackets}, nil},
	{"__get_pipe_max_packets_ro", fixed, sig{u32, readPipe, u32, u32}, core{spv.OpGetMaxPipePackets}, nil},

	{"__write_pipe_2", fixed, sig{s32, writePipe, raw, u32, u32}, core{spv.OpWritePipe}, nil},
	{"__write_pipe_4", fixed, sig{s32, writePipe, reserveID, u32, raw, u32, u32}, core{spv.OpReservedWritePipe}, nil},
	{"__reserve_write_pipe", fixed, sig{reserveID, writePipe, u32, u32, u32}, core{spv.OpReserveWritePipePackets}, nil},
	{"__commit_write_pipe", fixed, sig{void, writePipe, reserveID, u32, u32}, core{spv.OpCommitWritePipe}, nil},
	{"__{group}_reserve_write_pipe", fixed, sig{reserveID, writePipe, u32, u32, u32}, core{spv.OpGroupReserveWritePipePackets}, byGroup},
	{"__{group}_commit_write_pipe", fixed, sig{void, writePipe, reserveID, u32, u32}, core{spv.OpGroupCommitWritePipe}, byGroup},
	{"__get_pipe_num_packets_wo", fixed, sig{u32, writePipe, u32, u32}, core{spv.OpGetNumPipePackets}, nil},
	{"__get_pipe_max_packets_wo", fixed, sig{u32, writePipe, u32, u32}, core{spv.OpGetMaxPipePackets}, nil},

	{"is_valid_reserve_id", fixed, sig{boolean, reserveID}, core{spv.OpIsValidReserveId}, nil},
}

const (
	rangeAt    = ndrange | pointer
	sizesAt    = sizeT | pointer | isConst
	eventsAt   = clkEvent | pointer | inGeneric
	localSizes = sizeT | pointer
)

var enqueueRows = [...]row{
	{"__enqueue_kernel_basic", fixed, sig{s32, queue, s32, rangeAt, raw, raw}, core{spv.OpEnqueueKernel}, enqueue{}},
	{"__enqueue_kernel_varargs", fixed, sig{s32, queue, s32, rangeAt, raw, raw, u32, localSizes}, core{spv.OpEnqueueKernel}, enqueue{}},
	{"__enqueue_kernel_basic_events", fixed, sig{s32, queue, s32, rangeAt, u32, eventsAt, eventsAt, raw, raw},
		core{spv.OpEnqueueKernel}, enqueue{}},
	{"__enqueue_kernel_events_varargs", fixed, sig{s32, queue, s32, rangeAt, u32, eventsAt, eventsAt, raw, raw, u32, localSizes},
		core{spv.OpEnqueueKernel}, enqueue{}},
	{"__get_kernel_work_group_size_impl", fixed, sig{u32, raw, raw}, core{spv.OpGetKernelWorkGroupSize}, blockQuery{}},
	{"__get_kernel_preferred_work_group_size_multiple_impl", fixed, sig{u32, raw, raw},
		core{spv.OpGetKernelPreferredWorkGroupSizeMultiple}, blockQuery{}},
	{"__get_kernel_max_sub_group_size_for_ndrange_impl", fixed, sig{u32, rangeAt, raw, raw},
		core{spv.OpGetKernelNDrangeMaxSubGroupSize}, blockQuery{}},
	{"__get_kernel_sub_group_count_for_ndrange_impl", fixed, sig{u32, rangeAt, raw, raw},
		core{spv.OpGetKernelNDrangeSubGroupCount}, blockQuery{}},

	{"ndrange_1D", fixed, sig{void, rangeAt, size, size | optional, size | optional}, core{spv.OpBuildNDRange}, buildRange{dimensions: 1}},
	{"ndrange_2D", fixed, sig{void, rangeAt, sizesAt, sizesAt | optional, sizesAt | optional}, core{spv.OpBuildNDRange}, buildRange{dimensions: 2}},
	{"ndrange_3D", fixed, sig{void, rangeAt, sizesAt, sizesAt | optional, sizesAt | optional}, core{spv.OpBuildNDRange}, buildRange{dimensions: 3}},

	{"get_default_queue", fixed, sig{queue}, core{spv.OpGetDefaultQueue}, nil},
	{"enqueue_marker", fixed, sig{s32, queue, u32, eventsAt | isConst, eventsAt}, core{spv.OpEnqueueMarker}, nil},
	{"create_user_event", fixed, sig{clkEvent}, core{spv.OpCreateUserEvent}, nil},
	{"retain_event", fixed, sig{void, clkEvent}, core{spv.OpRetainEvent}, nil},
	{"release_event", fixed, sig{void, clkEvent}, core{spv.OpReleaseEvent}, nil},
	{"is_valid_event", fixed, sig{boolean, clkEvent}, core{spv.OpIsValidEvent}, nil},
	{"set_user_event_status", fixed, sig{void, clkEvent, s32}, core{spv.OpSetUserEventStatus}, nil},
	{"capture_event_profiling_info", fixed, sig{void, clkEvent, s32, void | pointer | inGlobal}, core{spv.OpCaptureEventProfilingInfo}, nil},
}
