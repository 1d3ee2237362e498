package writer

import (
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
	merge, latch ref // with no merge, the hint is that of SPV_INTEL_unstructured_loop_controls
	controls     *loopControls
}

func (e *encoder) planLoops(f *ir.Function) *loopPlan {
	var (
		plan       loopPlan
		dominators *ir.Dominators
		merges     map[*ir.Block]bool
	)
	for _, latch := range f.Blocks {
		controls := e.loopControlsOf(latch.Terminator().Attached(ir.AttachLoop))
		if controls == nil {
			continue
		} else if dominators == nil {
			dominators, plan.headers, merges = f.Dominators(), map[*ir.Block]loop{}, map[*ir.Block]bool{}
		}
		for _, header := range latch.Succs {
			if _, taken := plan.headers[header]; taken || !dominators.Dominates(header, latch) || header.Terminator().Op != ir.OpBr {
				continue
			}
			hinted := loop{latch: e.label(latch), controls: controls}
			exit, unstructured := exitOf(header, latch, dominators), e.w.target.Allows("SPV_INTEL_unstructured_loop_controls")
			switch {
			case unstructured && controls.mask&ir.IrregularLoopControls != 0:
			case exit != nil && !merges[exit]:
				merges[exit], hinted.merge = true, e.label(exit)
			case !unstructured:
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

// loopHint writes a block's hint, if it has one, right before its branch.
func (e *encoder) loopHint(plan *loopPlan, block *ir.Block) {
	hinted, ok := plan.headers[block]
	if !ok {
		return
	}
	if hinted.merge == 0 {
		e.body.begin(spv.OpLoopControlINTEL)
	} else {
		e.body.begin(spv.OpLoopMerge).ids(hinted.merge, hinted.latch)
	}
	e.endLoopHint(hinted.controls)
}
