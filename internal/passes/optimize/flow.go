package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// This file holds what the passes share for looking at control flow and editing it.

// reorder removes unreachable blocks, and leaves the rest in reverse postorder: only the edges that close a cycle lead back.
func reorder(f *ir.Function) {
	f.SortBlocks()
	f.Blocks = f.ReversePostorder()
}

// positions returns each block's place in the function, by its ID.
func positions(f *ir.Function) []int {
	at := make([]int, f.BlockCount())
	for i, block := range f.Blocks {
		at[block.ID] = i
	}
	return at
}

// homes holds the block of each instruction, by its ID.
type homes []*ir.Block

func findHomes(f *ir.Function) homes {
	all := make(homes, f.ValueCount())
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			all[v.ID] = block
		}
	}
	return all
}

// of returns nil for a constant, a parameter, and an instruction that is newer than the table.
func (h homes) of(v *ir.Value) *ir.Block {
	if v.IsConstant() || int(v.ID) >= len(h) {
		return nil
	}
	return h[v.ID]
}

// preorder lists the blocks so that those which one dominates follow it without a gap.
func preorder(f *ir.Function, dominators *ir.Dominators) []*ir.Block {
	children := make([][]*ir.Block, f.BlockCount())
	for _, block := range slices.Backward(f.Blocks[1:]) {
		parent := dominators.Parent(block)
		children[parent.ID] = append(children[parent.ID], block)
	}
	order := make([]*ir.Block, 0, len(f.Blocks))
	for stack := []*ir.Block{f.Blocks[0]}; len(stack) > 0; {
		block := stack[len(stack)-1]
		order, stack = append(order, block), append(stack[:len(stack)-1], children[block.ID]...)
	}
	return order
}

// retarget makes the edges from block to old lead to another block. It leaves the phis to its caller.
func retarget(block, old, to *ir.Block) {
	for i, succ := range block.Succs {
		if succ == old {
			block.Succs[i] = to
		}
	}
}

// incomingFrom returns what a phi takes from one of its block's predecessors.
func incomingFrom(phi *ir.Value, pred *ir.Block) *ir.Value {
	return phi.Args[slices.Index(phi.Incoming(), pred)]
}

// builderAt returns a builder that appends to a block.
func builderAt(f *ir.Function, block *ir.Block) *ir.Builder {
	return &ir.Builder{Func: f, Types: f.Module.Types, Block: block}
}

// beforeEnd lets add append instructions to a complete block, in front of its terminator.
func beforeEnd(f *ir.Function, block *ir.Block, add func(*ir.Builder)) {
	end := block.Terminator()
	block.Instrs = block.Instrs[:len(block.Instrs)-1]
	add(builderAt(f, block))
	block.Instrs = append(block.Instrs, end)
}

// jumpInstead replaces a block's terminator with a jump, which keeps its hints for a loop. It leaves the phis to its caller.
func jumpInstead(block, to *ir.Block) {
	end := block.Terminator()
	hints := end.Attached(ir.AttachLoop)
	end.Op, end.Args, block.Succs = ir.OpBr, nil, []*ir.Block{to}
	end.SetAttachments(nil)
	if hints != nil {
		end.Attach(ir.AttachLoop, hints)
	}
}

// funnel leads some of a block's predecessors to it through a new block, which it appends to f and returns.
func funnel(f *ir.Function, block *ir.Block, preds []*ir.Block) *ir.Block {
	through := f.AddBlock()
	diverted := make(map[*ir.Block]bool, len(preds))
	for _, pred := range preds {
		diverted[pred] = true
		retarget(pred, block, through)
	}
	b := builderAt(f, through)
	for _, phi := range block.Phis() {
		joined := b.Append(f.Copy(phi))
		joined.KeepIncoming(func(from *ir.Block) bool { return diverted[from] })
		phi.KeepIncoming(func(from *ir.Block) bool { return !diverted[from] })
		if len(preds) == 1 {
			joined, through.Instrs = joined.Args[0], nil
		}
		phi.AddIncoming(joined, through)
	}
	b.Jump(block)
	return through
}

func resolveArgs(replaced *ir.Replacements, v *ir.Value) {
	for i, arg := range v.Args {
		v.Args[i] = replaced.Resolve(arg)
	}
}

func size(f *ir.Function) (count int) {
	for _, block := range f.Blocks {
		count += len(block.Instrs)
	}
	return count
}

// same reports whether two operands are one value. Constants are not interned.
func same(x, y *ir.Value) bool {
	if x == y || x.Type != y.Type || !x.IsConstant() || !y.IsConstant() {
		return x == y
	}
	p, q := x.Uniform(), y.Uniform()
	return p != nil && q != nil && p.Type.Bits <= 64 && p.Imm == q.Imm || x.Op == ir.OpConstNull && y.Op == ir.OpConstNull
}

// integer returns the bits of a constant integer of at most 64 bits, or of a vector with one in every lane.
func integer(v *ir.Value) (bits uint64, isConstant bool) {
	if !v.IsConstant() {
		return 0, false
	}
	if number := v.Uniform(); number != nil && isNumber(number) {
		return number.Imm, true
	}
	return 0, false
}

func isNumber(v *ir.Value) bool { return v.Op == ir.OpConstInt && v.Type.Bits <= 64 }

func widthOf(v *ir.Value) uint32 { return v.Type.Scalar().Bits }

// signed reads the low bits of a word as a number in two's complement.
func signed(bits uint64, width uint32) int64 { return int64(bits<<(64-width)) >> (64 - width) }

// isPure reports whether v only computes its result from its operands.
func isPure(v *ir.Value) bool {
	return v.Op.IsPure() && v.Op != ir.OpPhi || v.Op == ir.OpBuiltin && v.Effects() == 0
}

// maySpeculate reports whether v is pure, and harmless whatever its operands are.
func maySpeculate(v *ir.Value) bool {
	switch {
	case v.Op.IsDivision():
		divisor, isConstant := integer(v.Args[1])
		return isConstant && divisor != 0 && signed(divisor, widthOf(v)) != -1
	case v.Op == ir.OpBuiltin:
		return v.Effects() == 0 && (v.Operation().Has(ir.Lanewise) || readsVariable(v))
	}
	return isPure(v)
}

func readsVariable(v *ir.Value) bool { return v.Builtin() == ir.Variable(v.Builtin().Variable) }
