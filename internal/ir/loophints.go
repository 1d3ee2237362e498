package ir

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

// LoopHint pairs a loop control with the entry of [AttachLoop] that says the same. The entry's number is the control's
// parameter, if it has one.
type LoopHint struct {
	Control spv.LoopControl
	Name    string
}

// The entries of [AttachLoop] that are not one control each.
const (
	LoopUnrollFully = "llvm.loop.unroll.full"
	// LoopCoalesceAll is the control LoopCoalesce with a depth of 0.
	LoopCoalesceAll = "llvm.loop.coalesce.enable"
	// LoopIndependentArrays lists index groups, and then perhaps a number of iterations within which the accesses of
	// those groups do not depend on each other. An address is put in groups by [AttachIndexGroup].
	LoopIndependentArrays = "llvm.loop.parallel_access_indices"
	// AttachIndexGroup, on a GEP, is a group or a tuple of them. A group is a distinct empty tuple.
	AttachIndexGroup = "llvm.index.group"
)

// IrregularLoopControls have more parameters than the grammar says, so spirv-val takes them only in OpLoopControlINTEL.
const IrregularLoopControls = spv.LoopControlDependencyArrayINTEL | spv.LoopControlLoopCountINTEL

// LoopCountHints are the least, the greatest and the average number of iterations, which share the control LoopCount.
var LoopCountHints = [...]string{"llvm.loop.intel.loopcount_min", "llvm.loop.intel.loopcount_max", "llvm.loop.intel.loopcount_avg"}

// LoopHints has every loop control, lowest bit first. Those that have no name here are described above.
var LoopHints = [...]LoopHint{
	{spv.LoopControlUnroll, "llvm.loop.unroll.enable"},
	{spv.LoopControlDontUnroll, "llvm.loop.unroll.disable"},
	{spv.LoopControlDependencyInfinite, "llvm.loop.ivdep.enable"},
	{spv.LoopControlDependencyLength, "llvm.loop.ivdep.safelen"},
	{spv.LoopControlMinIterations, "llvm.loop.iterations.min"},
	{spv.LoopControlMaxIterations, "llvm.loop.iterations.max"},
	{spv.LoopControlIterationMultiple, "llvm.loop.iterations.multiple"},
	{spv.LoopControlPeelCount, "llvm.loop.peel.count"},
	{spv.LoopControlPartialCount, "llvm.loop.unroll.count"},
	{spv.LoopControlInitiationIntervalINTEL, "llvm.loop.ii.count"},
	{spv.LoopControlMaxConcurrencyINTEL, "llvm.loop.max_concurrency.count"},
	{Control: spv.LoopControlDependencyArrayINTEL},
	{spv.LoopControlPipelineEnableINTEL, "llvm.loop.intel.pipelining.enable"},
	{spv.LoopControlLoopCoalesceINTEL, "llvm.loop.coalesce.count"},
	{spv.LoopControlMaxInterleavingINTEL, "llvm.loop.max_interleaving.count"},
	{spv.LoopControlSpeculatedIterationsINTEL, "llvm.loop.intel.speculated.iterations.count"},
	{spv.LoopControlNoFusionINTEL, "llvm.loop.fusion.disable"},
	{Control: spv.LoopControlLoopCountINTEL},
	{spv.LoopControlMaxReinvocationDelayINTEL, "llvm.loop.intel.max_reinvocation_delay.count"},
}

// IsCounted reports whether the hint has a number.
func (h LoopHint) IsCounted() bool {
	return len(spv.KindLoopControl.Enumerant(uint32(h.Control)).Parameters) > 0
}

// IndexedArray returns what [LoopIndependentArrays] takes for the array of a GEP: its base, or the variable from which
// unoptimized code loads that.
func (v *Value) IndexedArray() *Value {
	base := v.Args[0]
	for base.Op == OpBitcast {
		base = base.Args[0]
	}
	if base.Op == OpLoad {
		return base.Args[0]
	}
	return base
}
