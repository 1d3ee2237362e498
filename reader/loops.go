package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// loopHints are the portable loop controls, lowest bit first. The higher bits are hints for FPGAs.
var loopHints = [...]struct {
	control spv.LoopControl
	name    string
	counted bool
}{
	{spv.LoopControlUnroll, "llvm.loop.unroll.enable", false},
	{spv.LoopControlDontUnroll, "llvm.loop.unroll.disable", false},
	{spv.LoopControlDependencyInfinite, "llvm.loop.ivdep.enable", false},
	{spv.LoopControlDependencyLength, "llvm.loop.ivdep.safelen", true},
	{spv.LoopControlMinIterations, "llvm.loop.iterations.min", true},
	{spv.LoopControlMaxIterations, "llvm.loop.iterations.max", true},
	{spv.LoopControlIterationMultiple, "llvm.loop.iterations.multiple", true},
	{spv.LoopControlPeelCount, "llvm.loop.peel.count", true},
	{spv.LoopControlPartialCount, "llvm.loop.unroll.count", true},
}

// readLoopControl notes the mask and parameters of the loop that the current block heads.
func (d *decoder) readLoopControl(words []uint32) {
	if len(words) == 0 {
		d.reject("too few operands")
	}
	mask, parameters := spv.LoopControl(words[0]), words[1:]
	if mask&spv.LoopControlPartialCount != 0 {
		mask &^= spv.LoopControlUnroll // the count says it
	}
	loop := &ir.Metadata{Kind: ir.MDTuple, Distinct: true}
	loop.Ops = []*ir.Metadata{loop}
	for _, hint := range &loopHints {
		if mask&hint.control == 0 {
			continue
		}
		node := ir.NewTuple(ir.NewString(hint.name))
		if hint.counted {
			if len(parameters) == 0 {
				d.reject("%s has no count", hint.control)
			}
			node.Ops, parameters = append(node.Ops, ir.NewConstant(d.i32(parameters[0]))), parameters[1:]
		}
		loop.Ops = append(loop.Ops, node)
	}
	if len(loop.Ops) > 1 {
		d.blocks[d.b.Block.ID].loop, d.hasLoops = loop, true
	}
}

// attachLoopControls puts each loop's controls on the branches back to its header. The Khronos translator writes some
// controls in the block that branches back, so those stay where they are.
func (d *decoder) attachLoopControls() {
	if !d.hasLoops {
		return
	}
	var latches []*ir.Block
	isHeader := make([]bool, len(d.blocks))
	for _, from := range d.b.Func.Blocks {
		for _, to := range from.Succs {
			if !d.dominators().Dominates(to, from) {
				continue
			}
			isHeader[to.ID], latches = true, append(latches, from)
			if loop := d.blocks[to.ID].loop; loop != nil {
				from.Terminator().Attach(ir.AttachLoop, loop)
			}
		}
	}
	for _, latch := range latches {
		if loop := d.blocks[latch.ID].loop; loop != nil && !isHeader[latch.ID] {
			latch.Terminator().Attach(ir.AttachLoop, loop)
		}
	}
}
