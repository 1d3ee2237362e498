package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// attachLoopControls puts each loop's controls on the branches back to its header. The Khronos translator writes some
// controls in the block that branches back, so those stay where they are.
func (d *decoder) attachLoopControls() {
	if !d.hasLoops {
		return
	}
	d.attachIndexGroups()
	var latches []*ir.Block
	isHeader := make([]bool, len(d.blocks))
	for _, from := range d.b.Func.Blocks {
		for _, to := range from.Succs {
			if !d.dominators().Dominates(to, from) {
				continue
			}
			isHeader[to.ID], latches = true, append(latches, from)
			if loop := d.blocks[to.ID].loop; loop != nil {
				from.Terminator().Attach(ir.AttachLoop, loop)
			}
		}
	}
	for _, latch := range latches {
		if loop := d.blocks[latch.ID].loop; loop != nil && !isHeader[latch.ID] {
			latch.Terminator().Attach(ir.AttachLoop, loop)
		}
	}
}
