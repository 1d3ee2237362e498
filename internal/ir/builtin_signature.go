package ir

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

// A signature gives the types of a builtin. Its first letter says what the type T may be:
//
//	f floats   i integers   n either   b booleans   a any of those   - anything
//
// After a space comes one letter for the result, and one for each operand. Operands beyond those are free.
//
//	T that type     S its scalar    V it, as a vector      C it, as a scalar      R a pair of it
//	B, F, I         booleans, floats or integers in as many lanes; K is i32 in as many, and U integers of T's width
//	v void          b bool          i any integer          w i32                  z size_t        m <4 x i32>
//	n any numbers   j any integers  p pointer              P one that is not to constant memory   g a generic one
//	M image         L sampled image s sampler              e event                d device event  q queue
//	Q pipe          r reserve id    k function             N named barrier        o pipe storage
//	. anything
type signature string

func stdSignature(std spv.OpenCLStd) signature {
	switch std {
	case spv.OpenCLStdFract, spv.OpenCLStdModf, spv.OpenCLStdSincos, spv.OpenCLStdFrexp, spv.OpenCLStdLgammaR:
		return "f TTP"
	case spv.OpenCLStdRemquo:
		return "f TTTP"
	case spv.OpenCLStdIlogb:
		return "f KT"
	case spv.OpenCLStdLdexp, spv.OpenCLStdPown, spv.OpenCLStdRootn:
		return "f TTK"
	case spv.OpenCLStdNan:
		return "f TU"
	case spv.OpenCLStdDistance, spv.OpenCLStdLength, spv.OpenCLStdFastDistance, spv.OpenCLStdFastLength:
		return "f STT"
	case spv.OpenCLStdUUpsample, spv.OpenCLStdSUpsample:
		return "i ITT"
	case spv.OpenCLStdVloadn:
		return "n Vzp"
	case spv.OpenCLStdVstoren:
		return "n vVzP"
	case spv.OpenCLStdVloadHalf:
		return "f Czp"
	case spv.OpenCLStdVloadHalfn, spv.OpenCLStdVloadaHalfn:
		return "f Vzp"
	case spv.OpenCLStdVstoreHalf, spv.OpenCLStdVstoreHalfR:
		return "f vCzP"
	case spv.OpenCLStdVstoreHalfn, spv.OpenCLStdVstoreHalfnR, spv.OpenCLStdVstoreaHalfn, spv.OpenCLStdVstoreaHalfnR:
		return "f vVzP"
	case spv.OpenCLStdShuffle:
		return "n VnU"
	case spv.OpenCLStdShuffle2:
		return "n VnnU"
	case spv.OpenCLStdPrintf:
		return "- wp"
	case spv.OpenCLStdPrefetch:
		return "- vpz"
	case spv.OpenCLStdBitselect:
		return "n TTTT"
	case spv.OpenCLStdSelect:
		return "n TTTU"
	}
	if std >= spv.OpenCLStdSAbs {
		return "i TTTT"
	}
	return "f TTTT"
}

// coreSignature returns "" for an operation that it does not know.
func coreSignature(op spv.Op) signature {
	switch op.Info().Class {
	case spv.ClassAtomic:
		return atomicSignature(op)
	case spv.ClassImage:
		return imageSignature(op)
	case spv.ClassPipe, spv.ClassDeviceSideEnqueue:
		return objectSignature(op)
	case spv.ClassGroup, spv.ClassNonUniform:
		return groupSignature(op)
	case spv.ClassConversion:
		return conversionSignature(op)
	}
	switch op {
	case spv.OpSMod:
		return "i TTT"
	case spv.OpFMod, spv.OpFmaKHR:
		return "f TTTT"
	case spv.OpVectorTimesScalar:
		return "f VVS"
	case spv.OpDot:
		return "f SVV"
	case spv.OpSDot, spv.OpUDot, spv.OpSUDot:
		return "i iTT"
	case spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		return "i CjjC"
	case spv.OpIAddCarry, spv.OpISubBorrow, spv.OpUMulExtended, spv.OpSMulExtended:
		return "i RTT"
	case spv.OpAny, spv.OpAll:
		return "b bV"
	case spv.OpIsNan, spv.OpIsInf, spv.OpIsFinite, spv.OpIsNormal, spv.OpSignBitSet, spv.OpOrdered, spv.OpUnordered:
		return "f BTT"
	case spv.OpBitFieldInsert:
		return "i TTTii"
	case spv.OpBitFieldSExtract, spv.OpBitFieldUExtract:
		return "i TTii"
	case spv.OpBitReverse:
		return "i TT"
	case spv.OpBitCount:
		return "i IT"
	case spv.OpVectorExtractDynamic:
		return "a SVi"
	case spv.OpVectorInsertDynamic:
		return "a VVSi"
	case spv.OpNop, spv.OpControlBarrier, spv.OpMemoryBarrier:
		return "- v"
	case spv.OpGenericPtrMemSemantics:
		return "- wg"
	case spv.OpCopyMemory:
		return "- vPp"
	case spv.OpCopyMemorySized:
		return "- vPpi"
	case spv.OpPtrDiff:
		return "- ipp"
	case spv.OpSizeOf:
		return "- wp"
	case spv.OpAssumeTrueKHR:
		return "- vb"
	case spv.OpExpectKHR, spv.OpArithmeticFenceEXT:
		return "a TTT"
	case spv.OpConstantSampler:
		return "- s"
	case spv.OpReadClockKHR:
		return "- j"
	case spv.OpAccessChain:
		return "- ppi"
	case spv.OpNamedBarrierInitialize:
		return "- Nw"
	case spv.OpMemoryNamedBarrier:
		return "- vN"
	case spv.OpLoad, spv.OpSpecConstant, spv.OpSpecConstantComposite:
		return "- ."
	}
	return ""
}

func conversionSignature(op spv.Op) signature {
	switch op {
	case spv.OpConvertFToU, spv.OpConvertFToS, spv.OpConvertFToBF16INTEL:
		return "f IT"
	case spv.OpConvertSToF, spv.OpConvertUToF, spv.OpConvertBF16ToFINTEL:
		return "i FT"
	case spv.OpUConvert, spv.OpSConvert, spv.OpSatConvertSToU, spv.OpSatConvertUToS:
		return "i IT"
	case spv.OpFConvert:
		return "f FT"
	case spv.OpQuantizeToF16, spv.OpRoundFToTF32INTEL:
		return "f TT"
	case spv.OpGenericCastToPtrExplicit:
		return "- Pg"
	case spv.OpBitcast:
		return "- ."
	}
	return ""
}

func atomicSignature(op spv.Op) signature {
	switch op {
	case spv.OpAtomicLoad:
		return "n Cp"
	case spv.OpAtomicStore:
		return "n vPwwC"
	case spv.OpAtomicExchange:
		return "n CPwwC"
	case spv.OpAtomicCompareExchange, spv.OpAtomicCompareExchangeWeak:
		return "i CPwwwCC"
	case spv.OpAtomicFAddEXT, spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		return "f CPwwC"
	case spv.OpAtomicFlagTestAndSet:
		return "- bP"
	case spv.OpAtomicFlagClear:
		return "- vP"
	}
	return "i CPwwC"
}

func imageSignature(op spv.Op) signature {
	switch op {
	case spv.OpSampledImage:
		return "- LMs"
	case spv.OpImage:
		return "- ML"
	case spv.OpImageSampleExplicitLod:
		return "- nLnwnn"
	case spv.OpImageRead:
		return "- nMjwi"
	case spv.OpImageWrite:
		return "- vMjnwi"
	case spv.OpImageQueryFormat, spv.OpImageQueryOrder, spv.OpImageQueryLevels, spv.OpImageQuerySamples:
		return "- iM"
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		return "- jMi"
	}
	return ""
}

func groupSignature(op spv.Op) signature {
	switch op {
	case spv.OpGroupAsyncCopy:
		return "- ewPpzze"
	case spv.OpGroupWaitEvents:
		return "- vwwp"
	case spv.OpGroupAll, spv.OpGroupAny, spv.OpGroupNonUniformElect, spv.OpGroupNonUniformAll, spv.OpGroupNonUniformAny:
		return "- bwb"
	case spv.OpGroupNonUniformAllEqual:
		return "a bwT"
	case spv.OpGroupBroadcast:
		return "a TwTj"
	case spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformBroadcastFirst, spv.OpGroupNonUniformShuffle, spv.OpGroupNonUniformShuffleXor,
		spv.OpGroupNonUniformShuffleUp, spv.OpGroupNonUniformShuffleDown, spv.OpGroupNonUniformQuadBroadcast, spv.OpGroupNonUniformQuadSwap,
		spv.OpGroupNonUniformRotateKHR:
		return "a TwTii"
	case spv.OpGroupNonUniformBallot:
		return "- mwb"
	case spv.OpGroupNonUniformInverseBallot, spv.OpGroupNonUniformBallotBitExtract:
		return "- bwmi"
	case spv.OpGroupNonUniformBallotBitCount:
		return "- iwwm"
	case spv.OpGroupNonUniformBallotFindLSB, spv.OpGroupNonUniformBallotFindMSB:
		return "- iwm"
	case spv.OpGroupFAdd, spv.OpGroupFMin, spv.OpGroupFMax, spv.OpGroupFMulKHR, spv.OpGroupNonUniformFAdd, spv.OpGroupNonUniformFMul,
		spv.OpGroupNonUniformFMin, spv.OpGroupNonUniformFMax:
		return "f TwwTi"
	case spv.OpGroupLogicalAndKHR, spv.OpGroupLogicalOrKHR, spv.OpGroupLogicalXorKHR, spv.OpGroupNonUniformLogicalAnd,
		spv.OpGroupNonUniformLogicalOr, spv.OpGroupNonUniformLogicalXor:
		return "b TwwTi"
	case spv.OpSubgroupShuffleINTEL, spv.OpSubgroupShuffleXorINTEL:
		return "n TTi"
	case spv.OpSubgroupShuffleUpINTEL, spv.OpSubgroupShuffleDownINTEL:
		return "n TTTi"
	case spv.OpSubgroupBlockReadINTEL:
		return "n Tp"
	case spv.OpSubgroupBlockWriteINTEL:
		return "n vPT"
	case spv.OpSubgroupImageBlockReadINTEL, spv.OpSubgroupImageMediaBlockReadINTEL:
		return "- nMjii"
	case spv.OpSubgroupImageBlockWriteINTEL:
		return "- vMjn"
	case spv.OpSubgroupImageMediaBlockWriteINTEL:
		return "- vMjiin"
	}
	if spv.OpGroupIAdd <= op && op <= spv.OpGroupSMax || spv.OpGroupNonUniformIAdd <= op && op <= spv.OpGroupNonUniformBitwiseXor ||
		spv.OpGroupIMulKHR <= op && op <= spv.OpGroupBitwiseXorKHR {
		return "i TwwTi"
	}
	return ""
}

// objectSignature knows pipes, queues and their events.
func objectSignature(op spv.Op) signature {
	switch op {
	case spv.OpReadPipe, spv.OpWritePipe:
		return "- wQpww"
	case spv.OpReservedReadPipe, spv.OpReservedWritePipe:
		return "- wQrwpww"
	case spv.OpReserveReadPipePackets, spv.OpReserveWritePipePackets:
		return "- rQwww"
	case spv.OpCommitReadPipe, spv.OpCommitWritePipe:
		return "- vQrww"
	case spv.OpIsValidReserveId:
		return "- br"
	case spv.OpGetNumPipePackets, spv.OpGetMaxPipePackets:
		return "- wQww"
	case spv.OpGroupReserveReadPipePackets, spv.OpGroupReserveWritePipePackets:
		return "- rwQwww"
	case spv.OpGroupCommitReadPipe, spv.OpGroupCommitWritePipe:
		return "- vwQrww"
	case spv.OpCreatePipeFromPipeStorage:
		return "- Qo"
	case spv.OpEnqueueMarker:
		return "- wqwpp"
	case spv.OpEnqueueKernel:
		return "- wqw.wppkpii"
	case spv.OpGetKernelNDrangeSubGroupCount, spv.OpGetKernelNDrangeMaxSubGroupSize, spv.OpGetKernelLocalSizeForSubgroupCount:
		return "- w.kpii"
	case spv.OpGetKernelWorkGroupSize, spv.OpGetKernelPreferredWorkGroupSizeMultiple, spv.OpGetKernelMaxNumSubgroups:
		return "- wkpii"
	case spv.OpRetainEvent, spv.OpReleaseEvent, spv.OpSetUserEventStatus, spv.OpCaptureEventProfilingInfo:
		return "- vdwp"
	case spv.OpCreateUserEvent:
		return "- d"
	case spv.OpIsValidEvent:
		return "- bd"
	case spv.OpGetDefaultQueue:
		return "- q"
	case spv.OpBuildNDRange:
		return "- .TTT"
	case spv.OpConstantPipeStorage:
		return "- o"
	}
	return ""
}
