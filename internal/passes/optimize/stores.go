package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// removeDeadStores removes a store that a later one in its block overwrites before anything can read it.
func (o *optimizer) removeDeadStores() {
	const maxOverwritten = 32
	for _, block := range o.f.Blocks {
		var overwritten []location
		for i, v := range slices.Backward(block.Instrs) {
			if v.Effects() == 0 {
				continue
			}
			switch t := o.touchOf(v); {
			case !t.isPlain || v.Op == ir.OpLoad:
				overwritten = slices.DeleteFunc(overwritten, func(at location) bool { return o.mayReach(t, at) })
			case slices.Contains(overwritten, t.location):
				block.Instrs[i] = nil
			default:
				overwritten = append(overwritten[max(0, len(overwritten)-maxOverwritten):], t.location)
			}
		}
		block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return v == nil })
	}
}
