package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// isComputed reports whether a constant is an expression, or an aggregate that holds one or a symbol's address.
func (w *worker) isComputed(c *ir.Value) bool {
	if c.Op != ir.OpConstAggregate {
		return c.Has(ir.FlagConstant)
	} else if c.Type.IsVector() {
		return slices.ContainsFunc(c.Args, w.isComputedMember)
	}
	computed, known := w.computed[c]
	if !known {
		computed = slices.ContainsFunc(c.Args, w.isComputedMember)
		if w.computed == nil {
			w.computed = map[*ir.Value]bool{}
		}
		w.computed[c] = computed
	}
	return computed
}

func (w *worker) isComputedMember(c *ir.Value) bool {
	return c.Op == ir.OpGlobal || c.Op == ir.OpFunction || w.isComputed(c)
}

// expandConstants turns computed constants into instructions: before their user, or for a phi at the end of the
// predecessor.
func (w *worker) expandConstants(f *ir.Function) {
	onEdges := make([][]**ir.Value, f.BlockCount())
	for _, block := range f.Blocks {
		for _, phi := range block.Phis() {
			for i, from := range phi.Incoming() {
				if w.isComputed(phi.Args[i]) {
					onEdges[from.ID] = append(onEdges[from.ID], &phi.Args[i])
				}
			}
		}
	}
	var made map[*ir.Value]*ir.Value // in the current block
	expand := func(b *ir.Builder, operand **ir.Value) {
		if made == nil {
			made = map[*ir.Value]*ir.Value{}
		}
		w.checkGrowth(f)
		*operand = w.materialize(b, *operand, made)
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op.IsDebug() && slices.ContainsFunc(v.Args, w.isComputed) {
			v.Args = nil
		}
		for i, arg := range v.Args {
			if v.Op != ir.OpPhi && w.isComputed(arg) {
				expand(b, &v.Args[i])
			}
		}
		if v.Op.IsTerminator() {
			for _, operand := range onEdges[b.Block.ID] {
				expand(b, operand)
			}
			made = nil
		}
		return v
	})
}

func (w *worker) materialize(b *ir.Builder, c *ir.Value, made map[*ir.Value]*ir.Value) *ir.Value {
	if !w.isComputed(c) {
		return c
	} else if v := made[c]; v != nil {
		return v
	}
	var v *ir.Value
	if c.Op == ir.OpConstAggregate {
		v = ir.Aggregate(c.Type, collect(len(c.Args), func(i int) *ir.Value {
			return pick(w.isComputedMember(c.Args[i]), ir.Undef(c.Args[i].Type), c.Args[i])
		})...)
		for i, member := range c.Args {
			if w.isComputedMember(member) {
				v = b.Insert(v, w.materialize(b, member, made), i)
			}
		}
	} else {
		v = b.Func.Copy(c)
		for i, arg := range v.Args {
			v.Args[i] = w.materialize(b, arg, made)
		}
		v.Loc = b.Loc
		b.Append(v)
	}
	made[c] = v
	return v
}
