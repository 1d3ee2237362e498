package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// mergeBlocks skips empty blocks, and joins a block to the only one that leads to it, if that leads nowhere else.
func (o *optimizer) mergeBlocks() {
	if len(o.f.Blocks) == 1 {
		return
	}
	skipEmptyBlocks(o.f)
	preds, joined := o.f.Predecessors(), make([]*ir.Block, o.f.BlockCount()) // by ID, the block that one became part of
	var replaced ir.Replacements
	for _, block := range o.f.Blocks {
		for joined[block.ID] == nil && len(block.Succs) == 1 && len(preds[block.Succs[0].ID]) == 1 {
			next := block.Succs[0]
			phis := next.Phis()
			for _, phi := range phis {
				replaced.Set(phi, phi.Args[0])
			}
			block.Instrs = append(block.Instrs[:len(block.Instrs)-1], next.Instrs[len(phis):]...)
			block.Succs, joined[next.ID] = next.Succs, block
		}
	}
	o.f.Blocks = slices.DeleteFunc(o.f.Blocks, func(block *ir.Block) bool { return joined[block.ID] != nil })
	isJoined := func(from *ir.Block) bool { return joined[from.ID] != nil }
	for _, block := range o.f.Blocks {
		for _, phi := range block.Phis() {
			if !slices.ContainsFunc(phi.Incoming(), isJoined) {
				continue
			}
			incoming := slices.Clone(phi.Incoming()) // phis made from one may share its slice
			for i, from := range incoming {
				if isJoined(from) {
					incoming[i] = joined[from.ID]
				}
			}
			phi.SetIncoming(incoming)
		}
	}
	replaced.Apply(o.f)
	reorder(o.f)
}

// skipEmptyBlocks leaves the ones that carry a value to a phi, or close a loop.
func skipEmptyBlocks(f *ir.Function) {
	at, leadsTo := positions(f), make([]*ir.Block, f.BlockCount())
	for _, block := range slices.Backward(f.Blocks) {
		for i, succ := range block.Succs {
			if at[succ.ID] > at[block.ID] && leadsTo[succ.ID] != nil {
				block.Succs[i] = leadsTo[succ.ID]
			}
		}
		if len(block.Succs) > 0 && !slices.ContainsFunc(block.Succs, func(succ *ir.Block) bool { return succ != block.Succs[0] }) {
			to := block.Succs[0]
			if len(block.Terminator().Args) > 0 {
				jumpInstead(block, to)
			}
			if len(block.Instrs) == 1 && at[to.ID] > at[block.ID] && len(to.Phis()) == 0 {
				leadsTo[block.ID] = to
			}
		}
	}
	f.SortBlocks()
}
