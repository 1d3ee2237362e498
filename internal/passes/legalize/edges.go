package legalize

import "github.com/spirvbridge/spirvbridge/internal/ir"

// mergeEdges gives each phi one entry for each predecessor, and each conditional branch two different targets.
func (w *worker) mergeEdges(f *ir.Function) {
	lastPhi := make([]*ir.Value, f.BlockCount()) // by block, the last phi that listed it
	for _, block := range f.Blocks {
		if end := block.Terminator(); end.Op == ir.OpBr && len(block.Succs) == 2 && block.Succs[0] == block.Succs[1] {
			end.Args, block.Succs = nil, block.Succs[:1]
			end.Attach("prof", nil)
		}
		for _, phi := range block.Phis() {
			phi.KeepIncoming(func(from *ir.Block) bool {
				first := lastPhi[from.ID] != phi
				lastPhi[from.ID] = phi
				return first
			})
		}
	}
}
