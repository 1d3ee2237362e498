package writer

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// loopPlan says where a function's loop hints go. LLVM has one on the branch back, and SPIR-V in the loop's header.
type loopPlan struct {
	headers map[*ir.Block]loop
	// spareMerges are unreachable blocks, for loops that have no exit of their own to name.
	spareMerges []ref
}

type loop struct {
	merge, latch ref      // with no merge, the hint is that of SPV_INTEL_unstructured_loop_controls
	control      []uint32 // the mask and its parameters
}

func (e *encoder) planLoops(f *ir.Function) *loopPlan {
	var (
		plan       loopPlan
		dominators *ir.Dominators
		merges     map[*ir.Block]bool
	)
	for _, latch := range f.Blocks {
		control := e.loopControl(latch.Terminator().Attached(ir.AttachLoop))
		if control == nil {
			continue
		} else if dominators == nil {
			dominators, plan.headers, merges = f.Dominators(), map[*ir.Block]loop{}, map[*ir.Block]bool{}
		}
		for _, header := range latch.Succs {
			if _, taken := plan.headers[header]; taken || !dominators.Dominates(header, latch) || header.Terminator().Op != ir.OpBr {
				continue
			}
			hinted := loop{latch: e.label(latch), control: control}
			if exit := exitOf(header, latch, dominators); exit != nil && !merges[exit] {
				merges[exit], hinted.merge = true, e.label(exit)
			} else if !e.w.target.Allows("SPV_INTEL_unstructured_loop_controls") {
				hinted.merge = e.newID()
				plan.spareMerges = append(plan.spareMerges, hinted.merge)
			}
			plan.headers[header] = hinted
			break
		}
	}
	return &plan
}

// exitOf returns the block to which a loop's own test leaves, or nil.
func exitOf(header, latch *ir.Block, dominators *ir.Dominators) *ir.Block {
	for _, test := range [...]*ir.Block{latch, header} {
		if len(test.Succs) != 2 {
			continue
		}
		for i, exit := range test.Succs {
			if dominators.Dominates(test.Succs[1-i], latch) && !dominators.Dominates(exit, latch) {
				return exit
			}
		}
	}
	return nil
}

// loopControl returns the operands for the hints in an !llvm.loop that the target can say, or nil if there are none.
func (e *encoder) loopControl(hints *ir.Metadata) []uint32 {
	var (
		mask              spv.LoopControl
		distance, partial uint64
	)
	for _, hint := range hints.Elements() {
		value, _ := hint.Op(1).AsInt()
		switch hint.Op(0).AsString() {
		case "llvm.loop.unroll.disable":
			mask |= spv.LoopControlDontUnroll
		case "llvm.loop.unroll.enable", "llvm.loop.unroll.full":
			mask |= spv.LoopControlUnroll
		case "llvm.loop.unroll.count":
			if partial = value; value == 1 {
				mask |= spv.LoopControlDontUnroll
			}
		case "llvm.loop.ivdep.enable":
			mask |= spv.LoopControlDependencyInfinite
		case "llvm.loop.ivdep.safelen":
			distance = value
		}
	}
	if mask&spv.LoopControlDontUnroll != 0 {
		mask, partial = mask&^spv.LoopControlUnroll, 0
	}
	operands := []uint32{0}
	if limit := e.w.target.MaxVersion; limit < spv.Version11 {
		mask &^= spv.LoopControlDependencyInfinite
	} else if distance != 0 && mask&spv.LoopControlDependencyInfinite == 0 {
		mask, operands = mask|spv.LoopControlDependencyLength, append(operands, uint32(min(distance, math.MaxUint32)))
	}
	if partial > 1 && e.w.target.MaxVersion >= spv.Version14 {
		mask, operands = mask|spv.LoopControlPartialCount, append(operands, uint32(min(partial, math.MaxUint32)))
	}
	if operands[0] = uint32(mask); mask == 0 {
		return nil
	}
	return operands
}

// loopHint writes a block's hint, if it has one, right before its branch.
func (e *encoder) loopHint(plan *loopPlan, block *ir.Block) {
	if hinted, ok := plan.headers[block]; ok && hinted.merge == 0 {
		e.needs.Add(e.body.begin(spv.OpLoopControlINTEL).literal(hinted.control...).end())
		e.needs.AddEnumerant(spv.KindLoopControl, hinted.control[0]) // the grammar has plain literals here
	} else if ok {
		e.needs.Add(e.body.begin(spv.OpLoopMerge).ids(hinted.merge, hinted.latch).literal(hinted.control...).end())
	}
}
