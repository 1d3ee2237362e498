package optimize

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// loadBeforeChoosing makes a load from one of two addresses a choice of two loads, if one is that of a variable and both
// may be read. C++'s min and max return such a reference, which would keep the variable in memory.
func (o *optimizer) loadBeforeChoosing() (changed bool) {
	var chosen []*ir.Value
	for _, block := range o.f.Blocks {
		if !slices.ContainsFunc(block.Instrs, func(v *ir.Value) bool { return v.Op == ir.OpLoad && v.Args[0].Op == ir.OpSelect }) {
			continue
		}
		loaded := map[*ir.Value]*ir.Value{} // by address
		for _, v := range block.Instrs {
			if address, _ := access(v); address != 0 || !fitsInVariable(v.Type) || v.Type.IsVector() {
				continue
			}
			inVariable := func(address *ir.Value) bool { return o.liesInVariable(address, v) }
			mayFault := func(address *ir.Value) bool {
				earlier := loaded[address]
				return !inVariable(address) && (earlier == nil || earlier.Type != v.Type || earlier.Align() != v.Align())
			}
			address := v.Args[0]
			if address.Op == ir.OpSelect && slices.ContainsFunc(address.Args[1:], inVariable) && !slices.ContainsFunc(address.Args[1:], mayFault) {
				chosen = append(chosen, v)
			}
			loaded[address] = v
		}
	}
	o.f.RewriteOnly(chosen, func(b *ir.Builder, v *ir.Value) *ir.Value {
		choice := v.Args[0].Args
		return b.Select(choice[0], b.Like(v, v.Type, choice[1]), b.Like(v, v.Type, choice[2]))
	})
	if len(chosen) > 0 {
		removeDead(o.f) // the selects would still count as uses of the variables
	}
	return len(chosen) > 0
}

// liesInVariable reports whether a load would be in bounds and aligned at an address in a private variable.
func (o *optimizer) liesInVariable(address, load *ir.Value) bool {
	base, offset := o.layout.Base(address)
	if base.Op != ir.OpAlloca {
		return false
	}
	size := o.layout.Size(base.Elem)
	return offset <= size && o.layout.StoreSize(load.Type) <= size-offset &&
		ir.AlignAt(cmp.Or(base.Align(), o.layout.Align(base.Elem)), offset) >= cmp.Or(load.Align(), o.layout.Align(load.Type))
}
