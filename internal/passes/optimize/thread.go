package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// threadJumps gives a predecessor its own copy of a small block whose branch it decides. Compilers leave such blocks for
// && and ||, and for every way out of a scope; they hide a loop's real test. The headers of loops are left alone.
func (o *optimizer) threadJumps() (changed bool) {
	const maxInstructions, maxEdges = 4, 16
	if dependsOnActiveLanes(o.f) {
		return false
	}
	var (
		regions  []region
		deciders [][]*ir.Block
	)
	preds, at := o.f.Predecessors(), positions(o.f)
	for _, block := range o.f.Blocks {
		phis, from := block.Phis(), preds[block.ID]
		if len(phis) == 0 || len(block.Succs) < 2 || len(block.Instrs)-len(phis) > maxInstructions || len(from)+len(block.Succs) > maxEdges {
			continue
		}
		joinsMany := func(succ *ir.Block) bool { return len(preds[succ.ID]) > maxEdges }
		if at[from[len(from)-1].ID] >= at[block.ID] || slices.ContainsFunc(block.Succs, joinsMany) || !isHarmlessToCopy(block) {
			continue
		}
		deciding := slices.DeleteFunc(slices.Clone(from), func(pred *ir.Block) bool { return !o.decides(pred, block) })
		if len(deciding) > 0 && len(from) > 1 {
			regions, deciders = append(regions, region{block}), append(deciders, deciding[:min(len(deciding), len(from)-1)])
		}
	}
	if len(regions) == 0 {
		return false
	}
	for i, isolated := range isolate(o.f, regions) {
		for _, pred := range deciders[i] {
			if isolated {
				copyOntoEdge(o.f, pred, regions[i][0])
				changed = true
			}
		}
	}
	reorder(o.f)
	return changed
}

// dependsOnActiveLanes reports whether f may show where work-items that took different ways come together again.
func dependsOnActiveLanes(f *ir.Function) bool {
	for v := range f.Instructions() {
		if v.Effects()&ir.Convergent != 0 && !v.Operation().Has(ir.WholeGroup) && v.Performs() != spv.OpControlBarrier {
			return true
		}
	}
	return false
}

func isHarmlessToCopy(block *ir.Block) bool {
	return !slices.ContainsFunc(block.Instrs, func(v *ir.Value) bool { return v.Effects()&ir.Convergent != 0 })
}

func (o *optimizer) decides(pred, block *ir.Block) bool {
	t := newTrial(o.layout)
	for _, phi := range block.Phis() {
		t.values[phi] = incomingFrom(phi, pred)
	}
	for _, v := range block.Instrs[len(block.Phis()) : len(block.Instrs)-1] {
		t.run(v)
	}
	return t.taken(block) != nil
}
