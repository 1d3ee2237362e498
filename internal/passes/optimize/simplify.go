package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Simplify folds integers and the branches that they decide, and removes the instructions that nothing needs. It takes
// any canonical function whose blocks are sorted, and they stay so.
func Simplify(f *ir.Function) {
	simplify(f, func(v *ir.Value) *ir.Value {
		if !v.Op.IsPure() || v.Args[0].Op != ir.OpConstInt || !v.Type.IsInt() {
			return nil
		}
		return evaluate(f.Module.Layout, v)
	})
}

// propagateConstants is [Simplify] with floats and constant tables too, which is right only for a whole program that
// rounds to nearest.
func (o *optimizer) propagateConstants() {
	if o.Effort == Required {
		Simplify(o.f)
	} else {
		simplify(o.f, func(v *ir.Value) *ir.Value { return evaluate(o.layout, v) })
	}
	reorder(o.f)
}

func simplify(f *ir.Function, constantOf func(*ir.Value) *ir.Value) {
	// One sweep follows constants along all forward edges. Only what it learns about loops takes another.
	for range 4 {
		s := &simplifier{f: f, constantOf: constantOf, preds: f.Predecessors(), states: make([]blockState, f.BlockCount())}
		if !s.sweep() {
			break
		}
	}
	removeDead(f)
}

func removeDead(f *ir.Function) { f.RemoveDead(isRemovable) }

func isRemovable(v *ir.Value) bool {
	if v.Op == ir.OpCall && v.Args[0].Op == ir.OpInlineAsm {
		return !v.Args[0].InlineAsm().SideEffects
	}
	return v.Effects()&^ir.Reads == 0
}

type blockState uint8

const (
	notVisited blockState = iota
	neverRuns
	mayRun
	nowJumps // it may run, and has lost all successors but one
)

type simplifier struct {
	f          *ir.Function
	constantOf func(*ir.Value) *ir.Value
	preds      [][]*ir.Block
	states     []blockState   // by block ID
	dominators *ir.Dominators // as they were before the first branch was folded; nil until then
	replaced   ir.Replacements
}

// sweep reports whether another may find more.
func (s *simplifier) sweep() (again bool) {
	for _, block := range s.f.Blocks {
		if s.dominators != nil && !s.isEntered(block) {
			s.states[block.ID] = neverRuns
			continue
		}
		s.states[block.ID] = mayRun
		s.visit(block)
	}
	s.replaced.Apply(s.f)
	if s.dominators != nil {
		dropLostEdges(s.f)
		s.f.SortBlocks()
	}
	return slices.ContainsFunc(s.f.Blocks, func(block *ir.Block) bool {
		return slices.ContainsFunc(block.Phis(), func(phi *ir.Value) bool { return s.onlyValue(phi, block) != phi })
	})
}

func (s *simplifier) mayTake(from, to *ir.Block) bool {
	return s.states[from.ID] != neverRuns && (s.states[from.ID] != nowJumps || from.Succs[0] == to)
}

func (s *simplifier) isEntered(block *ir.Block) bool {
	return slices.ContainsFunc(s.preds[block.ID], func(pred *ir.Block) bool {
		return s.mayTake(pred, block) && !s.dominators.Dominates(block, pred)
	})
}

func (s *simplifier) visit(block *ir.Block) {
	kept := block.Instrs[:0]
	for _, v := range block.Instrs {
		resolveArgs(&s.replaced, v)
		if simpler := s.fold(v, block); simpler != v {
			s.replaced.Set(v, simpler)
		} else {
			kept = append(kept, v)
		}
	}
	block.Instrs = kept
	if taken := decided(block.Terminator(), block); taken != nil {
		if s.dominators == nil {
			s.dominators = s.f.Dominators()
		}
		jumpInstead(block, taken)
		s.states[block.ID] = nowJumps
	}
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

// fold returns a simpler value that equals v, or v.
func (s *simplifier) fold(v *ir.Value, block *ir.Block) *ir.Value {
	switch {
	case v.Op == ir.OpPhi:
		return s.onlyValue(v, block)
	case v.Op == ir.OpBitcast && v.Type == v.Args[0].Type:
		return v.Args[0]
	case v.Op == ir.OpExtractElement && isNumber(v.Args[1]):
		return laneOf(v)
	case v.Op == ir.OpInsertElement && isNumber(v.Args[2]) && v.Args[2].Imm >= v.Type.Len:
		return v.Args[0]
	case v.Op == ir.OpSelect && isNumber(v.Args[0]):
		return v.Args[2-v.Args[0].Imm]
	}
	if c := s.constantOf(v); c != nil {
		return c
	}
	return v
}

// onlyValue returns what a phi takes along every edge that may be taken, or else the phi.
func (s *simplifier) onlyValue(phi *ir.Value, block *ir.Block) *ir.Value {
	only := phi
	for i, arg := range phi.Args {
		switch {
		case arg == phi || !s.mayTake(phi.Incoming()[i], block):
		case only == phi:
			only = arg
		case !same(arg, only):
			return phi
		}
	}
	return only
}

// laneOf follows a bounded number of insertions and shuffles to the scalar that an extraction finds, or else returns v.
func laneOf(v *ir.Value) *ir.Value {
	vector, lane := v.Args[0], v.Args[1].Imm
	for range 32 {
		switch {
		case lane >= vector.Type.Len:
			return ir.Undef(v.Type)
		case vector.HasMembers():
			return vector.Member(lane)
		case vector.Op == ir.OpInsertElement && isNumber(vector.Args[2]) && vector.Args[2].Imm == lane:
			return vector.Args[1]
		case vector.Op == ir.OpInsertElement && isNumber(vector.Args[2]):
			vector = vector.Args[0]
		case vector.Op == ir.OpShuffle && isNumber(vector.Args[2].Member(lane)):
			picked, count := vector.Args[2].Member(lane).Imm, vector.Args[0].Type.Len
			vector, lane = vector.Args[picked/count], picked%count
		default:
			return v
		}
	}
	return v
}
