package builtins

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

const (
	halves     = half | pointer
	toLocal    = gen | pointer | inLocal
	toGlobal   = gen | pointer | inGlobal
	fromLocal  = toLocal | isConst
	fromGlobal = toGlobal | isConst
)

var (
	loadsHalf    = sig{float, size, halves | isConst}
	loadsHalves  = sig{float | xN, size, halves | isConst}
	storesHalf   = sig{void, elem, size, halves}
	storesHalves = sig{void, gen, size, halves}

	withLanes    = operands{arg0, arg1, namedLanes}
	withRounding = operands{arg0, arg1, arg2, rounding}
	denseCopy    = operands{workgroup, arg0, arg1, arg2, unitStride, arg3}
	stridedCopy  = operands{workgroup, arg0, arg1, arg2, arg3, arg4}
)

var memoryRows = [...]row{
	{"vload{n}", numbers, sig{gen, size, elem | pointer | isConst}, std{spv.OpenCLStdVloadn}, withLanes},
	{"vstore{n}", numbers, sig{void, gen, size, elem | pointer}, std{spv.OpenCLStdVstoren}, nil},
	{"vload_half", fixed, loadsHalf, std{spv.OpenCLStdVloadHalf}, nil},
	{"vload_half{n}", fixed, loadsHalves, std{spv.OpenCLStdVloadHalfn}, withLanes},
	{"vloada_half{n}", fixed, loadsHalves, std{spv.OpenCLStdVloadaHalfn}, withLanes},
	{"vstore_half", wordFloats, storesHalf, std{spv.OpenCLStdVstoreHalf}, nil},
	{"vstore_half{_rounding}", wordFloats, storesHalf, std{spv.OpenCLStdVstoreHalfR}, withRounding},
	{"vstore_half{n}", wordFloats, storesHalves, std{spv.OpenCLStdVstoreHalfn}, nil},
	{"vstore_half{n}{_rounding}", wordFloats, storesHalves, std{spv.OpenCLStdVstoreHalfnR}, withRounding},
	{"vstorea_half{n}", wordFloats, storesHalves, std{spv.OpenCLStdVstoreaHalfn}, nil},
	{"vstorea_half{n}{_rounding}", wordFloats, storesHalves, std{spv.OpenCLStdVstoreaHalfnR}, withRounding},
	// Older headers have the aligned forms for one element too, and other producers have instructions for that.
	{"vloada_half", fixed, loadsHalf, std{spv.OpenCLStdVloadHalf}, nil},
	{"vstorea_half", wordFloats, storesHalf, std{spv.OpenCLStdVstoreHalf}, nil},
	{"vstorea_half{_rounding}", wordFloats, storesHalf, std{spv.OpenCLStdVstoreHalfR}, withRounding},
	{"vload_half", fixed, loadsHalf, std{spv.OpenCLStdVloadaHalfn}, operands{arg0, arg1, literal | 1}},
	{"vstore_half", wordFloats, storesHalf, std{spv.OpenCLStdVstoreaHalfn}, nil},
	{"vstore_half{_rounding}", wordFloats, storesHalf, std{spv.OpenCLStdVstoreaHalfnR}, withRounding},

	{"prefetch", numbers, sig{void, fromGlobal, size}, std{spv.OpenCLStdPrefetch}, nil},
	{"async_work_group_copy", numbers, sig{event, toLocal, fromGlobal, size, event}, core{spv.OpGroupAsyncCopy}, denseCopy},
	{"async_work_group_copy", numbers, sig{event, toGlobal, fromLocal, size, event}, core{spv.OpGroupAsyncCopy}, denseCopy},
	{"async_work_group_strided_copy", numbers, sig{event, toLocal, fromGlobal, size, size, event}, core{spv.OpGroupAsyncCopy}, stridedCopy},
	{"async_work_group_strided_copy", numbers, sig{event, toGlobal, fromLocal, size, size, event}, core{spv.OpGroupAsyncCopy}, stridedCopy},
	{"wait_group_events", fixed, sig{void, s32, event | pointer | genericIn20}, core{spv.OpGroupWaitEvents}, operands{workgroup, arg0, arg1}},

	{"__to_global", fixed, sig{void | pointer | inGlobal, raw}, core{spv.OpGenericCastToPtrExplicit},
		operands{arg0, literal | operand(spv.StorageClassCrossWorkgroup)}},
	{"__to_local", fixed, sig{void | pointer | inLocal, raw}, core{spv.OpGenericCastToPtrExplicit},
		operands{arg0, literal | operand(spv.StorageClassWorkgroup)}},
	{"__to_private", fixed, sig{void | pointer | inPrivate, raw}, core{spv.OpGenericCastToPtrExplicit},
		operands{arg0, literal | operand(spv.StorageClassFunction)}},
	{"get_fence", fixed, sig{fenceFlags, raw}, core{spv.OpGenericPtrMemSemantics}, nil},
}

const (
	orDevice    = memoryScope | operand(spv.ScopeDevice)
	orWorkgroup = memoryScope | operand(spv.ScopeWorkgroup)
	orSubgroup  = memoryScope | operand(spv.ScopeSubgroup)
)

var (
	fences       = sig{void, fenceFlags}
	fencesScoped = sig{void, fenceFlags, scope | optional}
)

var barrierRows = [...]row{
	{"barrier", before20, fences, core{spv.OpControlBarrier}, operands{workgroup, orWorkgroup, barrierSemantics | seqCst}},
	{"work_group_barrier", fixed, fencesScoped, core{spv.OpControlBarrier}, operands{workgroup, orWorkgroup, barrierSemantics | seqCst}},
	{"sub_group_barrier", fixed, fencesScoped, core{spv.OpControlBarrier}, operands{subgroup, orSubgroup, barrierSemantics | seqCst}},
	{"intel_work_group_barrier_arrive", fixed, fencesScoped, core{spv.OpControlBarrierArriveINTEL},
		operands{workgroup, orWorkgroup, barrierSemantics | release}},
	{"intel_work_group_barrier_wait", fixed, fencesScoped, core{spv.OpControlBarrierWaitINTEL},
		operands{workgroup, orWorkgroup, barrierSemantics | acquire}},
	{"mem_fence", before20, fences, core{spv.OpMemoryBarrier}, operands{orWorkgroup, semantics | acqRel}},
	{"read_mem_fence", before20, fences, core{spv.OpMemoryBarrier}, operands{orWorkgroup, semantics | acquire}},
	{"write_mem_fence", before20, fences, core{spv.OpMemoryBarrier}, operands{orWorkgroup, semantics | release}},
	{"atomic_work_item_fence", fixed, sig{void, fenceFlags, order, scope}, core{spv.OpMemoryBarrier}, operands{memoryScope, semantics}},
}

const (
	legacyInts = wordInts | before20
	legacyCell = elem | pointer | isVolatile

	atomicFlags = pointer | isVolatile | isAtomic | genericIn20
	cell        = elem | atomicFlags
	orderArg    = order | optional
	scopeArg    = scope | optional
	orSeqCst    = semantics | seqCst
)

var (
	legacyUpdate   = sig{elem, legacyCell, elem}
	legacyOperands = operands{arg0, legacyScope, semantics | relaxed, arg1}
	legacyUnary    = operands{arg0, legacyScope, semantics | relaxed}

	// The operand of an atomic_uintptr_t is a ptrdiff_t.
	update         = sig{elem, cell, elem | anySign, orderArg, scopeArg}
	updateOperands = operands{arg0, orDevice, orSeqCst, arg1}
	cellOperands   = operands{arg0, orDevice, orSeqCst}
	byOne          = sig{elem, cell, elem | alwaysOne, order, scope}

	exchanges        = sig{boolean, cell, elem | pointer, elem, orderArg, orderArg, scopeArg}
	exchangeOperands = compareExchange{operands{arg0, orDevice, orSeqCst, failureSemantics | seqCst, arg2, arg2}}
)

var atomicRows = [...]row{
	{"atom{ic}_add", legacyInts, legacyUpdate, core{spv.OpAtomicIAdd}, legacyOperands},
	{"atom{ic}_sub", legacyInts, legacyUpdate, core{spv.OpAtomicISub}, legacyOperands},
	{"atom{ic}_min", legacyInts, legacyUpdate, core{spv.OpAtomicSMin, spv.OpAtomicUMin}, legacyOperands},
	{"atom{ic}_max", legacyInts, legacyUpdate, core{spv.OpAtomicSMax, spv.OpAtomicUMax}, legacyOperands},
	{"atom{ic}_and", legacyInts, legacyUpdate, core{spv.OpAtomicAnd}, legacyOperands},
	{"atom{ic}_or", legacyInts, legacyUpdate, core{spv.OpAtomicOr}, legacyOperands},
	{"atom{ic}_xor", legacyInts, legacyUpdate, core{spv.OpAtomicXor}, legacyOperands},
	{"atom{ic}_xchg", legacyInts | floats32, legacyUpdate, core{spv.OpAtomicExchange}, legacyOperands},
	{"atom{ic}_inc", legacyInts, sig{elem, legacyCell}, core{spv.OpAtomicIIncrement}, legacyUnary},
	{"atom{ic}_dec", legacyInts, sig{elem, legacyCell}, core{spv.OpAtomicIDecrement}, legacyUnary},
	{"atom{ic}_cmpxchg", legacyInts, sig{elem, legacyCell, elem, elem}, core{spv.OpAtomicCompareExchange},
		operands{arg0, legacyScope, semantics | relaxed, semantics | relaxed, arg2, arg1}},

	{"atomic_init", wordInts | floats, sig{void, void | atomicFlags, elem | anySign}, nil, plainStore{}},
	{"atomic_load{_explicit}", wordInts | floats, sig{elem, cell, orderArg, scopeArg}, core{spv.OpAtomicLoad}, cellOperands},
	{"atomic_store{_explicit}", wordInts | floats, sig{void, cell, elem, orderArg, scopeArg}, core{spv.OpAtomicStore}, updateOperands},
	{"atomic_exchange{_explicit}", wordInts | floats, update, core{spv.OpAtomicExchange}, updateOperands},
	{"atomic_fetch_add{_explicit}", wordInts | floats, update, core{spv.OpAtomicIAdd, spv.OpAtomicIAdd, spv.OpAtomicFAddEXT}, updateOperands},
	{"atomic_fetch_sub{_explicit}", wordInts, update, core{spv.OpAtomicISub}, updateOperands},
	{"atomic_fetch_min{_explicit}", wordInts | floats, update, core{spv.OpAtomicSMin, spv.OpAtomicUMin, spv.OpAtomicFMinEXT}, updateOperands},
	{"atomic_fetch_max{_explicit}", wordInts | floats, update, core{spv.OpAtomicSMax, spv.OpAtomicUMax, spv.OpAtomicFMaxEXT}, updateOperands},
	{"atomic_fetch_and{_explicit}", wordInts, update, core{spv.OpAtomicAnd}, updateOperands},
	{"atomic_fetch_or{_explicit}", wordInts, update, core{spv.OpAtomicOr}, updateOperands},
	{"atomic_fetch_xor{_explicit}", wordInts, update, core{spv.OpAtomicXor}, updateOperands},
	{"atomic_fetch_sub{_explicit}", floats, sig{elem, cell, elem | negated, orderArg, scopeArg}, core{spv.OpAtomicFAddEXT}, updateOperands},
	{"atomic_fetch_add_explicit", wordInts, byOne, core{spv.OpAtomicIIncrement}, cellOperands},
	{"atomic_fetch_sub_explicit", wordInts, byOne, core{spv.OpAtomicIDecrement}, cellOperands},
	// SPIR-V's weak exchange never fails for no reason, so it is a strong one, and has been withdrawn.
	{"atomic_compare_exchange_strong{_explicit}", wordInts | floats, exchanges, core{spv.OpAtomicCompareExchange}, exchangeOperands},
	{"atomic_compare_exchange_strong{_explicit}", wordInts, exchanges, core{spv.OpAtomicCompareExchangeWeak}, exchangeOperands},
	{"atomic_compare_exchange_weak{_explicit}", wordInts | floats, exchanges, core{spv.OpAtomicCompareExchange}, exchangeOperands},
	{"atomic_flag_test_and_set{_explicit}", fixed, sig{boolean, s32 | atomicFlags, orderArg, scopeArg},
		core{spv.OpAtomicFlagTestAndSet}, cellOperands},
	{"atomic_flag_clear{_explicit}", fixed, sig{void, s32 | atomicFlags, orderArg, scopeArg}, core{spv.OpAtomicFlagClear}, cellOperands},
}
