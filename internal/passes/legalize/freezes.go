package legalize

import "github.com/spirvbridge/spirvbridge/internal/ir"

const poisonFlags = ir.FlagNUW | ir.FlagNSW | ir.FlagExact | ir.FlagNoNaNs | ir.FlagNoInfs

// removeFreezes replaces each freeze with its operand. So that all its uses still see one value, whatever computes that
// operand loses the undefined constants and the flags that would let a driver's optimizer pick several.
func (w *worker) removeFreezes(f *ir.Function) {
	defined := ir.ConstantMap{Replace: func(c *ir.Value) *ir.Value {
		if c.IsUndef() && c.Type.Kind != ir.KindTarget {
			return ir.Null(c.Type)
		}
		return c
	}}
	var work []*ir.Value
	for v := range f.Instructions() {
		if v.Op == ir.OpFreeze {
			work = append(work, v)
		}
	}
	seen := make([]bool, f.ValueCount())
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		v.Flags &^= poisonFlags
		for i, arg := range v.Args {
			if arg.IsConstant() {
				v.Args[i] = defined.Of(arg)
			} else if arg.Op.IsPure() && !seen[arg.ID] {
				seen[arg.ID] = true
				work = append(work, arg)
			}
		}
	}
	w.rewrite(f, needFreezes, func(_ builder, freeze *ir.Value) *ir.Value { return freeze.Args[0] })
}
