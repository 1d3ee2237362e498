package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxCases is SPIR-V's universal limit on the cases of one switch.
const maxCases = 16383

func (e *encoder) terminator(block *ir.Block, loops *loopPlan) {
	v := block.Terminator()
	switch {
	case v.Op == ir.OpBr && len(v.Args) == 0:
		e.loopHint(loops, block)
		e.body.begin(spv.OpBranch).id(e.label(block.Succs[0]))
	case v.Op == ir.OpBr:
		e.loopHint(loops, block)
		e.body.begin(spv.OpBranchConditional).ids(e.value(v.Args[0]), e.label(block.Succs[0]), e.label(block.Succs[1]))
		e.body.literal(branchWeights(v.Attached("prof"))...)
	case v.Op == ir.OpSwitch:
		if len(v.Args)-1 > maxCases {
			fault.Exceed("a switch has %d cases, and SPIR-V's limit is %d", len(v.Args)-1, maxCases)
		}
		e.body.begin(spv.OpSwitch).ids(e.value(v.Args[0]), e.label(block.Succs[0]))
		for i, each := range v.Args[1:] {
			e.body.literal(numberWords(each)...).id(e.label(block.Succs[1+i]))
		}
	case v.Op == ir.OpUnreachable && block.FinalTrap() != nil && e.w.aborts(block.FinalTrap().Callee()):
		e.abort(block.FinalTrap())
	case v.Op == ir.OpUnreachable:
		e.body.begin(spv.OpUnreachable)
	case len(v.Args) == 0:
		e.body.begin(spv.OpReturn)
	default:
		e.body.begin(spv.OpReturnValue).id(e.value(v.Args[0]))
	}
	e.body.end()
}

// branchWeights returns the two weights in a !prof, if SPIR-V allows them: their sum must fit a word and not be 0.
func branchWeights(profile *ir.Metadata) []uint32 {
	ops := profile.Elements()
	if len(ops) < 3 || ops[0].AsString() != "branch_weights" {
		return nil
	}
	taken, _ := ops[len(ops)-2].AsInt()
	other, _ := ops[len(ops)-1].AsInt()
	if sum := taken + other; sum == 0 || (sum|taken|other)>>32 != 0 {
		return nil
	}
	return []uint32{uint32(taken), uint32(other)}
}
