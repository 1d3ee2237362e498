package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Simplify simplifies f, whose blocks are sorted and stay so, and removes the instructions that nothing needs.
func Simplify(f *ir.Function) {
	for round, again := 0, true; again && round < 4; round++ {
		again = false
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if taken := decided(v, b.Block); taken != nil {
				again = true
				b.Jump(taken)
				return nil
			}
			return fold(v)
		})
		if again {
			dropLostEdges(f)
			f.SortBlocks()
		}
	}
	f.RemoveDead(isRemovable)
}

func isRemovable(v *ir.Value) bool {
	if v.Op == ir.OpCall && v.Args[0].Op == ir.OpInlineAsm {
		return !v.Args[0].InlineAsm().SideEffects
	}
	return v.Effects()&^ir.Reads == 0
}

// decided returns where a branch on a constant leads, and nil for any other instruction.
func decided(v *ir.Value, block *ir.Block) *ir.Block {
	switch {
	case v.Op != ir.OpBr && v.Op != ir.OpSwitch || len(v.Args) == 0 || !isNumber(v.Args[0]):
		return nil
	case v.Op == ir.OpBr:
		return block.Succs[1-v.Args[0].Imm]
	}
	return block.Succs[1+slices.IndexFunc(v.Args[1:], func(c *ir.Value) bool { return c.Imm == v.Args[0].Imm })]
}

func dropLostEdges(f *ir.Function) {
	preds, leadsTo := f.Predecessors(), make([]*ir.Block, f.BlockCount())
	for _, block := range f.Blocks {
		for _, pred := range preds[block.ID] {
			leadsTo[pred.ID] = block
		}
		for _, phi := range block.Phis() {
			phi.KeepIncoming(func(from *ir.Block) bool { return leadsTo[from.ID] == block })
		}
	}
}

func isNumber(v *ir.Value) bool { return v.Op == ir.OpConstInt && v.Type.Bits <= 64 }

// fold returns a simpler value that equals v, or v.
func fold(v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpPhi:
		return onlyValue(v)
	case !v.Op.IsPure():
	case v.Op == ir.OpBitcast && v.Type == v.Args[0].Type:
		return v.Args[0]
	case v.Op == ir.OpExtractElement && isNumber(v.Args[1]) && v.Args[1].Imm < v.Args[0].Type.Len:
		return laneOf(v)
	case v.Op == ir.OpSelect && isNumber(v.Args[0]):
		return v.Args[2-v.Args[0].Imm]
	case v.Args[0].Op == ir.OpConstInt && v.Type.IsInt():
		return ir.Fold(v)
	}
	return v
}

func onlyValue(phi *ir.Value) *ir.Value {
	only := phi
	for _, arg := range phi.Args {
		if only == phi {
			only = arg
		} else if arg != phi && arg != only {
			return phi
		}
	}
	return only
}

func laneOf(v *ir.Value) *ir.Value {
	vector, lane := v.Args[0], v.Args[1].Imm
	for steps := 0; steps < 16 && vector.Op == ir.OpInsertElement && isNumber(vector.Args[2]); steps++ {
		if vector.Args[2].Imm == lane {
			return vector.Args[1]
		}
		vector = vector.Args[0]
	}
	if vector.HasMembers() {
		return vector.Member(lane)
	}
	return v
}
