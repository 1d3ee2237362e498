package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// normalizeForms rewrites the forms of ordinary instructions that SPIR-V 1.0 lacks.
func (w *worker) normalizeForms(f *ir.Function) {
	w.rewrite(f, needForms, func(b builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.OpICmp:
			v.Args[0], v.Args[1] = b.BitsOf(v.Args[0]), b.BitsOf(v.Args[1])
			return v
		case ir.OpFCmp:
			return ir.Int(v.Type, pick[int64](v.Predicate() == ir.FloatTrue, 1, 0))
		case ir.OpExtractElement, ir.OpInsertElement:
			return ir.Undef(v.Type)
		case ir.OpSelect:
			if !v.Type.IsVector() {
				return b.selectWhole(v.Args[0], v.Args[1], v.Args[2])
			}
			v.Args[0] = b.Widen(v.Args[0], v.Type)
			return v
		}
		return v.Args[0] // a cast or a GEP that changes nothing
	})
}

// missesLanes reports whether an index is a constant that names no lane of a vector.
func missesLanes(index *ir.Value, vector *ir.Type) bool {
	return index.IsUndef() || index.Op == ir.OpConstInt && (index.Imm >= vector.Len || !index.IsInt(index.Imm))
}

// selectWhole chooses between aggregates or handles: member by member for a small flat struct, else with a branch.
func (b builder) selectWhole(condition, ifTrue, ifFalse *ir.Value) *ir.Value {
	t := ifTrue.Type
	compound := func(t *ir.Type) bool { return t.IsAggregate() || t.Kind == ir.KindTarget }
	if t.Kind == ir.KindStruct && len(t.Fields) <= 8 && !slices.ContainsFunc(t.Fields, compound) {
		return b.Compose(t, collect(len(t.Fields), func(i int) *ir.Value {
			return b.Select(b.Widen(condition, t.Fields[i]), b.Extract(ifTrue, i), b.Extract(ifFalse, i))
		})...)
	}
	var taken *ir.Block
	skipped := b.Block
	b.If(condition, func() { taken = b.Block })
	phi := b.Phi(t)
	phi.AddIncoming(ifFalse, skipped)
	phi.AddIncoming(ifTrue, taken)
	return phi
}
