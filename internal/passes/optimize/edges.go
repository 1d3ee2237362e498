package optimize

import "github.com/spirvbridge/spirvbridge/internal/ir"

// separateExits gives a block of its own to each edge that leaves a loop with values for phis. Otherwise a target that
// makes a phi's copies before the branch would make them in every iteration.
func (o *optimizer) separateExits() {
	const maxEdges = 16
	found, blocks := findLoops(o.f), o.f.Blocks
	if len(found.loops) == 0 {
		return
	}
	for _, block := range blocks {
		l := found.innermost[block.ID]
		if l == nil {
			continue
		}
		for _, exit := range block.Succs {
			if first := exit.Instrs[0]; !l.contains(exit) && first.Op == ir.OpPhi && len(first.Args) <= maxEdges {
				funnel(o.f, exit, []*ir.Block{block})
			}
		}
	}
	reorder(o.f)
}
