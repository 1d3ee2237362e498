package optimize

import (
	"encoding/binary"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// shareCommon replaces each pure instruction with an equal one that dominates it, and a condition with its value where a
// branch on it has decided that.
func (o *optimizer) shareCommon() {
	s := &sharer{
		dominators: o.f.Dominators(), expressions: make(map[expression]available, size(o.f)/2), conditions: map[*ir.Value]available{},
		constants: map[constantKey]int32{}, tuples: map[[3]int32]int32{},
	}
	preds := o.f.Predecessors()
	for _, block := range preorder(o.f, s.dominators) {
		if len(preds[block.ID]) == 1 {
			s.noteEdge(preds[block.ID][0], block)
		}
		s.visit(block)
	}
	s.replaced.Apply(o.f)
}

// An expression is all that decides the result of a pure instruction.
type expression struct {
	op        ir.Op
	liberties ir.Flags
	operands  [3]int32
	t, elem   *ir.Type
	imm       uint64
	ulps      float64
}

// What is available in a block is so in all that it dominates. In preorder, a block that does not dominate the present
// one dominates no later one either, so one entry for each key is enough.
type available struct {
	value *ir.Value
	in    *ir.Block
}

type constantKey struct {
	op    ir.Op
	t     *ir.Type
	bits  uint64
	lanes string
	other *ir.Value
}

type sharer struct {
	dominators  *ir.Dominators
	expressions map[expression]available
	conditions  map[*ir.Value]available
	constants   map[constantKey]int32
	tuples      map[[3]int32]int32
	replaced    ir.Replacements
}

func (s *sharer) noteEdge(from, to *ir.Block) {
	if end := from.Terminator(); end.Op == ir.OpBr && len(end.Args) == 1 && !end.Args[0].IsConstant() {
		outcome := ir.Null(end.Args[0].Type)
		if from.Succs[0] == to {
			outcome.Imm = 1
		}
		s.conditions[end.Args[0]] = available{outcome, to}
	}
}

func (s *sharer) holdsIn(block *ir.Block, a available) bool {
	return a.value != nil && s.dominators.Dominates(a.in, block)
}

func (s *sharer) visit(block *ir.Block) {
	kept := block.Instrs[:0]
	for _, v := range block.Instrs {
		resolveArgs(&s.replaced, v)
		for i, arg := range v.Args {
			if arg.Type.IsBool() && v.Op != ir.OpPhi && s.holdsIn(block, s.conditions[arg]) {
				v.Args[i] = s.conditions[arg].value
			}
		}
		if !isPure(v) {
			kept = append(kept, v)
			continue
		}
		key := s.expressionOf(v)
		if earlier := s.expressions[key]; s.holdsIn(block, earlier) {
			earlier.value.Flags &= v.Flags // it may promise only what both did
			s.replaced.Set(v, earlier.value)
		} else {
			s.expressions[key], kept = available{v, block}, append(kept, v)
		}
	}
	block.Instrs = kept
}

func (s *sharer) expressionOf(v *ir.Value) expression {
	key := expression{op: v.Op, liberties: v.Flags & ir.FlagsFast, t: v.Type, elem: v.Elem, imm: v.Imm, ulps: v.AllowedError()}
	used := 0
	for _, arg := range v.Args {
		if used == len(key.operands) {
			key.operands, used = [3]int32{intern(s, s.tuples, key.operands)}, 1
		}
		key.operands[used] = s.number(arg)
		used++
	}
	if commutes(v) && key.operands[0] > key.operands[1] {
		key.operands[0], key.operands[1] = key.operands[1], key.operands[0]
	}
	return key
}

// number is positive for an instruction or a parameter, and negative for a constant.
func (s *sharer) number(v *ir.Value) int32 {
	if !v.IsConstant() {
		return 1 + v.ID
	}
	key := constantKey{op: v.Op, t: v.Type}
	switch {
	case v.IsNumber() || v.IsUndef() || v.Op == ir.OpConstNull:
		key.bits, key.lanes = v.Imm, string(v.Data())
	case v.Type.IsVector() && v.HasMembers():
		var lanes []byte
		for i := range v.Type.Len {
			lanes = binary.AppendVarint(lanes, int64(s.number(v.Member(i))))
		}
		key.lanes = string(lanes)
	default:
		key.other = v
	}
	return intern(s, s.constants, key)
}

func intern[Key comparable](s *sharer, numbers map[Key]int32, key Key) int32 {
	if numbers[key] == 0 {
		numbers[key] = -1 - int32(len(s.constants)+len(s.tuples))
	}
	return numbers[key]
}
