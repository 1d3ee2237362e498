package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// What a branch is worth.
const (
	maxSpeculated = 4 // instructions on either side
	maxSelects    = 4
)

// speculate replaces a branch around a few cheap instructions with selects.
func (o *optimizer) speculate() (changed bool) {
	const maxJoined = 8
	preds, at := o.f.Predecessors(), positions(o.f)
	for _, block := range slices.Backward(o.f.Blocks) {
		if block.Terminator().Op != ir.OpBr || len(block.Succs) != 2 {
			continue
		}
		last, next := [2]*ir.Block{block, block}, [2]*ir.Block(block.Succs) // on each side, the edge that leads to the join
		for side, arm := range block.Succs {
			if len(preds[arm.ID]) == 1 && isCheapArm(arm) {
				last[side], next[side] = arm, arm.Succs[0]
			}
		}
		if join := next[0]; join == next[1] && at[join.ID] > at[block.ID] && len(preds[join.ID]) <= maxJoined && maySelect(join, last) {
			o.flatten(block, join, last)
			changed = true
		}
	}
	if changed {
		reorder(o.f)
	}
	return changed
}

func isCheapArm(arm *ir.Block) bool {
	isCostly := func(v *ir.Value) bool {
		return !maySpeculate(v) || v.Op.IsDivision() || v.Op == ir.OpFDiv || v.Op == ir.OpFRem || v.Op == ir.OpBuiltin || v.Type.IsVector()
	}
	return len(arm.Succs) == 1 && len(arm.Instrs) <= maxSpeculated+1 && !slices.ContainsFunc(arm.Instrs[:len(arm.Instrs)-1], isCostly)
}

func maySelect(join *ir.Block, last [2]*ir.Block) bool {
	selects := 0
	for _, phi := range join.Phis() {
		if !same(incomingFrom(phi, last[0]), incomingFrom(phi, last[1])) {
			selects++
			if selects > maxSelects || phi.Type.IsVector() || !fitsInVariable(phi.Type) {
				return false
			}
		}
	}
	return true
}

func (o *optimizer) flatten(block, join *ir.Block, last [2]*ir.Block) {
	condition := block.Terminator().Args[0]
	beforeEnd(o.f, block, func(b *ir.Builder) {
		for _, arm := range last {
			if arm != block {
				block.Instrs = append(block.Instrs, arm.Instrs[:len(arm.Instrs)-1]...)
				arm.Instrs = arm.Instrs[len(arm.Instrs)-1:]
			}
		}
		for _, phi := range join.Phis() {
			chosen := b.Choose(condition, incomingFrom(phi, last[0]), incomingFrom(phi, last[1]))
			phi.KeepIncoming(func(from *ir.Block) bool { return from != last[0] && from != last[1] })
			phi.AddIncoming(chosen, block)
		}
	})
	jumpInstead(block, join)
}
