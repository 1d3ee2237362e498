package optimize

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// reuseLoads replaces a load with the value that an earlier load or store had, if nothing on any path between the two may
// write there.
func (o *optimizer) reuseLoads() {
	r := &reuser{
		optimizer: o, dominators: o.f.Dominators(), preds: o.f.Predecessors(), contents: map[location]content{},
		heights: make([]int, o.f.BlockCount()), searched: make([]*ir.Block, o.f.BlockCount()), ownWrites: make([][]touch, o.f.BlockCount()),
	}
	for _, block := range o.f.Blocks {
		for _, v := range block.Instrs {
			if v.Effects()&ir.Writes != 0 {
				r.ownWrites[block.ID] = append(r.ownWrites[block.ID], o.touchOf(v))
			}
		}
	}
	for _, block := range preorder(o.f, r.dominators) {
		if parent := r.dominators.Parent(block); parent != nil {
			r.writes = r.writes[:r.heights[parent.ID]]
			r.addWritesBetween(parent, block)
		}
		r.visit(block)
		r.heights[block.ID] = len(r.writes)
	}
	r.replaced.Apply(o.f)
}

// content is what a location held after so many writes.
type content struct {
	available
	height int
}

type reuser struct {
	*optimizer
	dominators *ir.Dominators
	preds      [][]*ir.Block
	contents   map[location]content
	writes     []touch     // on all paths from the entry to here
	heights    []int       // by block ID, the number of writes at its end
	searched   []*ir.Block // by block ID, the last block whose search came there
	ownWrites  [][]touch   // by block ID
	replaced   ir.Replacements
}

// addWritesBetween adds those on the paths to a block from its immediate dominator.
func (r *reuser) addWritesBetween(parent, block *ir.Block) {
	const maxEdges = 64
	height, work := len(r.writes), []*ir.Block{block}
	for edges, i := 0, 0; i < len(work); i++ {
		for _, pred := range r.preds[work[i].ID] {
			edges++
			if pred == parent || r.searched[pred.ID] == block {
				continue
			}
			if edges > maxEdges || len(r.writes)-height+len(r.ownWrites[pred.ID]) > maxTouches {
				r.writes = append(r.writes[:height], anyWrite)
				return
			}
			r.searched[pred.ID], work, r.writes = block, append(work, pred), append(r.writes, r.ownWrites[pred.ID]...)
		}
	}
}

func (r *reuser) visit(block *ir.Block) {
	kept := block.Instrs[:0]
	for _, v := range block.Instrs {
		resolveArgs(&r.replaced, v)
		t := r.touchOf(v)
		if v.Effects()&ir.Writes != 0 {
			r.writes = append(r.writes, t)
		}
		switch {
		case !t.isPlain:
		case v.Op == ir.OpStore:
			r.contents[t.location] = content{available{v.Args[0], block}, len(r.writes)}
		case r.stillHolds(t.location, block):
			r.replaced.Set(v, r.contents[t.location].value)
			continue
		default:
			r.contents[t.location] = content{available{v, block}, len(r.writes)}
		}
		kept = append(kept, v)
	}
	block.Instrs = kept
}

func (r *reuser) stillHolds(at location, block *ir.Block) bool {
	known := r.contents[at]
	return known.value != nil && r.dominators.Dominates(known.in, block) && !r.mayChange(r.writes[known.height:], at)
}
