package builtins

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

var workItemRows = [...]row{
	{"get_global_id", fixed, sig{size, index}, input(spv.BuiltInGlobalInvocationId), dimension{beyond: 0}},
	{"get_local_id", fixed, sig{size, index}, input(spv.BuiltInLocalInvocationId), dimension{beyond: 0}},
	{"get_group_id", fixed, sig{size, index}, input(spv.BuiltInWorkgroupId), dimension{beyond: 0}},
	{"get_global_offset", fixed, sig{size, index}, input(spv.BuiltInGlobalOffset), dimension{beyond: 0}},
	{"get_global_size", fixed, sig{size, index}, input(spv.BuiltInGlobalSize), dimension{beyond: 1}},
	{"get_local_size", fixed, sig{size, index}, input(spv.BuiltInWorkgroupSize), dimension{beyond: 1}},
	{"get_enqueued_local_size", fixed, sig{size, index}, input(spv.BuiltInEnqueuedWorkgroupSize), dimension{beyond: 1}},
	{"get_num_groups", fixed, sig{size, index}, input(spv.BuiltInNumWorkgroups), dimension{beyond: 1}},
	{"get_global_linear_id", fixed, sig{size}, input(spv.BuiltInGlobalLinearId), nil},
	{"get_local_linear_id", fixed, sig{size}, input(spv.BuiltInLocalInvocationIndex), nil},
	{"get_work_dim", fixed, sig{index}, input(spv.BuiltInWorkDim), nil},
}

const (
	ballot      = u32 | x4
	clusterSize = u32 | constantOnly
	blockIn     = elem | pointer | inGlobal | inLocal
)

var (
	combines       = sig{elem, elem}
	votes          = sig{test, test}
	combinesSome   = sig{elem, elem, clusterSize}
	votesSome      = sig{test, test, clusterSize}
	movesByIndex   = sig{elem, elem, index}
	vectorsByIndex = sig{gen, gen, index}

	inSubgroup        = operands{subgroup, arg0}
	inSubgroupAt      = operands{subgroup, arg0, arg1}
	workgroupAt       = operands{workgroup, arg0, localID | 1}
	workgroupScan     = operands{workgroup, namedScan, arg0}
	subgroupScan      = operands{subgroup, namedScan, arg0}
	subgroupClustered = operands{subgroup, literal | operand(spv.GroupOperationClusteredReduce), arg0, arg1}
)

var groupRows = [...]row{
	{"get_sub_group_size", fixed, sig{index}, input(spv.BuiltInSubgroupSize), nil},
	{"get_max_sub_group_size", fixed, sig{index}, input(spv.BuiltInSubgroupMaxSize), nil},
	{"get_num_sub_groups", fixed, sig{index}, input(spv.BuiltInNumSubgroups), nil},
	{"get_enqueued_num_sub_groups", fixed, sig{index}, input(spv.BuiltInNumEnqueuedSubgroups), nil},
	{"get_sub_group_id", fixed, sig{index}, input(spv.BuiltInSubgroupId), nil},
	{"get_sub_group_local_id", fixed, sig{index}, input(spv.BuiltInSubgroupLocalInvocationId), nil},
	{"__hlsl_wave_get_lane_index", fixed, sig{index}, input(spv.BuiltInSubgroupLocalInvocationId), nil},
	{"get_sub_group_eq_mask", fixed, sig{ballot}, input(spv.BuiltInSubgroupEqMask), nil},
	{"get_sub_group_ge_mask", fixed, sig{ballot}, input(spv.BuiltInSubgroupGeMask), nil},
	{"get_sub_group_gt_mask", fixed, sig{ballot}, input(spv.BuiltInSubgroupGtMask), nil},
	{"get_sub_group_le_mask", fixed, sig{ballot}, input(spv.BuiltInSubgroupLeMask), nil},
	{"get_sub_group_lt_mask", fixed, sig{ballot}, input(spv.BuiltInSubgroupLtMask), nil},

	{"{group}_all", fixed, votes, core{spv.OpGroupAll}, operands{namedScope, arg0}},
	{"{group}_any", fixed, votes, core{spv.OpGroupAny}, operands{namedScope, arg0}},
	{"work_group_broadcast", wordInts | floats, sig{elem, elem, size}, core{spv.OpGroupBroadcast}, workgroupAt},
	{"work_group_broadcast", wordInts | floats, sig{elem, elem, size, size}, core{spv.OpGroupBroadcast}, workgroupAt},
	{"work_group_broadcast", wordInts | floats, sig{elem, elem, size, size, size}, core{spv.OpGroupBroadcast}, workgroupAt},
	{"sub_group_broadcast", numbers, vectorsByIndex, core{spv.OpGroupBroadcast}, inSubgroupAt},
	{"work_group_{scan}_add", wordInts | floats, combines, core{spv.OpGroupIAdd, spv.OpGroupIAdd, spv.OpGroupFAdd}, workgroupScan},
	{"work_group_{scan}_min", wordInts | floats, combines, core{spv.OpGroupSMin, spv.OpGroupUMin, spv.OpGroupFMin}, workgroupScan},
	{"work_group_{scan}_max", wordInts | floats, combines, core{spv.OpGroupSMax, spv.OpGroupUMax, spv.OpGroupFMax}, workgroupScan},
	{"sub_group_{scan}_add", numbers, combines, core{spv.OpGroupIAdd, spv.OpGroupIAdd, spv.OpGroupFAdd}, subgroupScan},
	{"sub_group_{scan}_min", numbers, combines, core{spv.OpGroupSMin, spv.OpGroupUMin, spv.OpGroupFMin}, subgroupScan},
	{"sub_group_{scan}_max", numbers, combines, core{spv.OpGroupSMax, spv.OpGroupUMax, spv.OpGroupFMax}, subgroupScan},
	{"work_group_{scan}_mul", wordInts | floats, combines, core{spv.OpGroupIMulKHR, spv.OpGroupIMulKHR, spv.OpGroupFMulKHR}, workgroupScan},
	{"work_group_{scan}_and", wordInts, combines, core{spv.OpGroupBitwiseAndKHR}, workgroupScan},
	{"work_group_{scan}_or", wordInts, combines, core{spv.OpGroupBitwiseOrKHR}, workgroupScan},
	{"work_group_{scan}_xor", wordInts, combines, core{spv.OpGroupBitwiseXorKHR}, workgroupScan},
	{"work_group_{scan}_logical_and", fixed, votes, core{spv.OpGroupLogicalAndKHR}, workgroupScan},
	{"work_group_{scan}_logical_or", fixed, votes, core{spv.OpGroupLogicalOrKHR}, workgroupScan},
	{"work_group_{scan}_logical_xor", fixed, votes, core{spv.OpGroupLogicalXorKHR}, workgroupScan},

	{"sub_group_elect", fixed, sig{test}, core{spv.OpGroupNonUniformElect}, operands{subgroup}},
	{"sub_group_non_uniform_all", fixed, votes, core{spv.OpGroupNonUniformAll}, inSubgroup},
	{"sub_group_non_uniform_any", fixed, votes, core{spv.OpGroupNonUniformAny}, inSubgroup},
	{"sub_group_non_uniform_all_equal", numbers, sig{test, elem}, core{spv.OpGroupNonUniformAllEqual}, inSubgroup},
	{"sub_group_non_uniform_broadcast", numbers, vectorsByIndex, core{spv.OpGroupNonUniformBroadcast}, inSubgroupAt},
	{"sub_group_broadcast_first", numbers, combines, core{spv.OpGroupNonUniformBroadcastFirst}, inSubgroup},
	{"sub_group_ballot", fixed, sig{ballot, test}, core{spv.OpGroupNonUniformBallot}, inSubgroup},
	{"sub_group_inverse_ballot", fixed, sig{test, ballot}, core{spv.OpGroupNonUniformInverseBallot}, inSubgroup},
	{"sub_group_ballot_bit_extract", fixed, sig{test, ballot, index}, core{spv.OpGroupNonUniformBallotBitExtract}, inSubgroupAt},
	{"sub_group_ballot_{count}", fixed, sig{index, ballot}, core{spv.OpGroupNonUniformBallotBitCount}, subgroupScan},
	{"sub_group_ballot_find_lsb", fixed, sig{index, ballot}, core{spv.OpGroupNonUniformBallotFindLSB}, inSubgroup},
	{"sub_group_ballot_find_msb", fixed, sig{index, ballot}, core{spv.OpGroupNonUniformBallotFindMSB}, inSubgroup},
	{"sub_group_shuffle", numbers, movesByIndex, core{spv.OpGroupNonUniformShuffle}, inSubgroupAt},
	{"sub_group_shuffle_xor", numbers, movesByIndex, core{spv.OpGroupNonUniformShuffleXor}, inSubgroupAt},
	{"sub_group_shuffle_up", numbers, movesByIndex, core{spv.OpGroupNonUniformShuffleUp}, inSubgroupAt},
	{"sub_group_shuffle_down", numbers, movesByIndex, core{spv.OpGroupNonUniformShuffleDown}, inSubgroupAt},
	{"sub_group_rotate", numbers, sig{elem, elem, s32}, core{spv.OpGroupNonUniformRotateKHR}, inSubgroupAt},
	{"sub_group_clustered_rotate", numbers, sig{elem, elem, s32, clusterSize}, core{spv.OpGroupNonUniformRotateKHR},
		operands{subgroup, arg0, arg1, arg2}},

	{"sub_group_non_uniform_{scan}_add", numbers, combines,
		core{spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformFAdd}, subgroupScan},
	{"sub_group_non_uniform_{scan}_min", numbers, combines,
		core{spv.OpGroupNonUniformSMin, spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformFMin}, subgroupScan},
	{"sub_group_non_uniform_{scan}_max", numbers, combines,
		core{spv.OpGroupNonUniformSMax, spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformFMax}, subgroupScan},
	{"sub_group_non_uniform_{scan}_mul", numbers, combines,
		core{spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformFMul}, subgroupScan},
	{"sub_group_non_uniform_{scan}_and", ints, combines, core{spv.OpGroupNonUniformBitwiseAnd}, subgroupScan},
	{"sub_group_non_uniform_{scan}_or", ints, combines, core{spv.OpGroupNonUniformBitwiseOr}, subgroupScan},
	{"sub_group_non_uniform_{scan}_xor", ints, combines, core{spv.OpGroupNonUniformBitwiseXor}, subgroupScan},
	{"sub_group_non_uniform_{scan}_logical_and", fixed, votes, core{spv.OpGroupNonUniformLogicalAnd}, subgroupScan},
	{"sub_group_non_uniform_{scan}_logical_or", fixed, votes, core{spv.OpGroupNonUniformLogicalOr}, subgroupScan},
	{"sub_group_non_uniform_{scan}_logical_xor", fixed, votes, core{spv.OpGroupNonUniformLogicalXor}, subgroupScan},

	{"sub_group_clustered_reduce_add", numbers, combinesSome,
		core{spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformIAdd, spv.OpGroupNonUniformFAdd}, subgroupClustered},
	{"sub_group_clustered_reduce_min", numbers, combinesSome,
		core{spv.OpGroupNonUniformSMin, spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformFMin}, subgroupClustered},
	{"sub_group_clustered_reduce_max", numbers, combinesSome,
		core{spv.OpGroupNonUniformSMax, spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformFMax}, subgroupClustered},
	{"sub_group_clustered_reduce_mul", numbers, combinesSome,
		core{spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformIMul, spv.OpGroupNonUniformFMul}, subgroupClustered},
	{"sub_group_clustered_reduce_and", ints, combinesSome, core{spv.OpGroupNonUniformBitwiseAnd}, subgroupClustered},
	{"sub_group_clustered_reduce_or", ints, combinesSome, core{spv.OpGroupNonUniformBitwiseOr}, subgroupClustered},
	{"sub_group_clustered_reduce_xor", ints, combinesSome, core{spv.OpGroupNonUniformBitwiseXor}, subgroupClustered},
	{"sub_group_clustered_reduce_logical_and", fixed, votesSome, core{spv.OpGroupNonUniformLogicalAnd}, subgroupClustered},
	{"sub_group_clustered_reduce_logical_or", fixed, votesSome, core{spv.OpGroupNonUniformLogicalOr}, subgroupClustered},
	{"sub_group_clustered_reduce_logical_xor", fixed, votesSome, core{spv.OpGroupNonUniformLogicalXor}, subgroupClustered},

	{"intel_sub_group_broadcast", ints, vectorsByIndex, core{spv.OpGroupBroadcast}, inSubgroupAt},
	{"intel_sub_group_{scan}_add", ints, combines, core{spv.OpGroupIAdd}, subgroupScan},
	{"intel_sub_group_{scan}_min", ints, combines, core{spv.OpGroupSMin, spv.OpGroupUMin}, subgroupScan},
	{"intel_sub_group_{scan}_max", ints, combines, core{spv.OpGroupSMax, spv.OpGroupUMax}, subgroupScan},
	{"intel_sub_group_shuffle", numbers, vectorsByIndex, core{spv.OpSubgroupShuffleINTEL}, nil},
	{"intel_sub_group_shuffle_xor", numbers, vectorsByIndex, core{spv.OpSubgroupShuffleXorINTEL}, nil},
	{"intel_sub_group_shuffle_up", numbers, sig{gen, gen, gen, index}, core{spv.OpSubgroupShuffleUpINTEL}, nil},
	{"intel_sub_group_shuffle_down", numbers, sig{gen, gen, gen, index}, core{spv.OpSubgroupShuffleDownINTEL}, nil},
	{"intel_sub_group_block_read{_block}{n?}", unsignedInts | noThree, sig{gen, blockIn | isConst}, core{spv.OpSubgroupBlockReadINTEL}, nil},
	{"intel_sub_group_block_read{_block}{n?}", unsignedInts | noThree, sig{gen, image, s32 | x2}, core{spv.OpSubgroupImageBlockReadINTEL}, nil},
	{"intel_sub_group_block_write{_block}{n?}", unsignedInts | noThree, sig{void, blockIn, gen}, core{spv.OpSubgroupBlockWriteINTEL}, nil},
	{"intel_sub_group_block_write{_block}{n?}", unsignedInts | noThree, sig{void, image, s32 | x2, gen},
		core{spv.OpSubgroupImageBlockWriteINTEL}, nil},
	{"intel_sub_group_block_prefetch{_unit}{n?}", unsignedInts, sig{void, elem | pointer | inGlobal | isConst},
		core{spv.OpSubgroupBlockPrefetchINTEL}, operands{arg0, blockBytes}},
}

var systemRows = [...]row{
	{"printf", fixed, sig{s32, s8 | pointer | isConst}, std{spv.OpenCLStdPrintf}, formatted{}},
	{"clock_read_{scope}", fixed, sig{u64}, core{spv.OpReadClockKHR}, operands{namedScope}},
	{"clock_read_hilo_{scope}", fixed, sig{u32 | x2}, core{spv.OpReadClockKHR}, operands{namedScope}},
}
