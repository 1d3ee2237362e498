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
			return fold(b, v)
		})
		if again {
			dropLostEdges(f)
			f.SortBlocks()
		}
	}
	f.RemoveDead(isRemovable)
}

func isRemovable(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad:
		return !v.Has(ir.FlagVolatile) && v.Atomic().Ordering == ir.NotAtomic
	case ir.OpCall:
		return v.Args[0].Op == ir.OpInlineAsm && !v.Args[0].InlineAsm().SideEffects
	}
	return v.Op.IsPure() || v.Op == ir.OpAlloca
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
func fold(b *ir.Builder, v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpPhi:
		return onlyValue(v)
	case !v.Op.IsPure():
	case v.Op == ir.OpBitcast && v.Type == v.Args[0].Type:
		return v.Args[0]
	case v.Op == ir.OpExtractElement && isNumber(v.Args[1]) && v.Args[1].Imm < v.Args[0].Type.Len:
		return laneOf(v)
	case !isNumber(v.Args[0]):
	case v.Op == ir.OpSelect:
		return v.Args[2-v.Args[0].Imm]
	case v.Op == ir.OpTrunc || v.Op == ir.OpZExt || v.Op == ir.OpSExt:
		return b.Resize(v.Args[0], v.Type, v.Op == ir.OpSExt)
	case len(v.Args) != 2 || !isNumber(v.Args[1]):
	case v.Op == ir.OpICmp:
		return b.Bool(holds(v.Predicate(), v.Args[0], v.Args[1]))
	default:
		return arithmetic(v)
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

func holds(p ir.Predicate, x, y *ir.Value) bool {
	less := x.Imm < y.Imm
	if p.IsSigned() {
		less = x.Signed() < y.Signed()
	}
	switch equal := x.Imm == y.Imm; p {
	case ir.IntEQ:
		return equal
	case ir.IntNE:
		return !equal
	case ir.IntULT, ir.IntSLT:
		return less
	case ir.IntULE, ir.IntSLE:
		return less || equal
	case ir.IntUGT, ir.IntSGT:
		return !less && !equal
	}
	return !less
}

func arithmetic(v *ir.Value) *ir.Value {
	switch x, y := v.Args[0].Imm, v.Args[1].Imm; v.Op {
	case ir.OpAdd:
		return ir.FromBits(v.Type, x+y)
	case ir.OpSub:
		return ir.FromBits(v.Type, x-y)
	case ir.OpMul:
		return ir.FromBits(v.Type, x*y)
	case ir.OpAnd:
		return ir.FromBits(v.Type, x&y)
	case ir.OpOr:
		return ir.FromBits(v.Type, x|y)
	case ir.OpXor:
		return ir.FromBits(v.Type, x^y)
	case ir.OpShl:
		return ir.FromBits(v.Type, x<<y)
	case ir.OpLShr:
		return ir.FromBits(v.Type, x>>y)
	case ir.OpAShr:
		return ir.Int(v.Type, v.Args[0].Signed()>>y)
	}
	return v
}
