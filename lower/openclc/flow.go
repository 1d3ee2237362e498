package openclc

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A loop is a natural one. Nil stands for the function around all loops.
type loop struct {
	header *ir.Block
	outer  *loop
	depth  int
	hints  *ir.Metadata
	// exits are the blocks that one of its own dominates, and that lie outside it but inside the outer loop.
	exits []*ir.Block
}

// holds reports whether inner is l, or lies in it.
func (l *loop) holds(inner *loop) bool {
	for l != nil && inner != nil && inner.depth > l.depth {
		inner = inner.outer
	}
	return l == nil || inner == l
}

// A flow is the shape of a function's control flow. Its slices are by block ID.
//
// Each block is written once, inside the text of its dominator or after the loop that it leaves. So no code is copied,
// and the conditions under which a barrier is reached stay as they were.
type flow struct {
	dominators *ir.Dominators
	loopOf     []*loop
	// entries counts the predecessors, but for those that close a natural loop.
	entries []int
	// children are the blocks that a block dominates directly, and that stay in its loops.
	children [][]*ir.Block
}

func newFlow(f *ir.Function) *flow {
	count, order, preds := f.BlockCount(), f.ReversePostorder(), f.Predecessors()
	w := &flow{dominators: f.Dominators(), loopOf: make([]*loop, count), entries: make([]int, count), children: make([][]*ir.Block, count)}
	for _, block := range slices.Backward(order) {
		latches := slices.DeleteFunc(slices.Clone(preds[block.ID]), func(pred *ir.Block) bool { return !w.dominators.Dominates(block, pred) })
		w.entries[block.ID] = len(preds[block.ID]) - len(latches)
		if len(latches) > 0 {
			w.gatherLoop(block, latches, preds)
		}
	}
	for _, block := range order {
		own := w.loopOf[block.ID]
		if own != nil && own.header == block && own.outer != nil {
			own.depth = own.outer.depth + 1
		}
		if block != f.Blocks[0] {
			w.place(block)
		}
	}
	return w
}

// gatherLoop walks back from the latches. Inner loops have been gathered, and are passed in one step.
func (w *flow) gatherLoop(header *ir.Block, work []*ir.Block, preds [][]*ir.Block) {
	l := &loop{header: header, hints: work[0].Terminator().Attached(ir.AttachLoop)}
	w.loopOf[header.ID] = l
	for len(work) > 0 {
		block := work[len(work)-1]
		work = work[:len(work)-1]
		inner := w.loopOf[block.ID]
		if inner == nil {
			w.loopOf[block.ID], work = l, append(work, preds[block.ID]...)
			continue
		}
		for inner.outer != nil {
			inner = inner.outer
		}
		if inner != l {
			inner.outer, work = l, append(work, preds[inner.header.ID]...)
		}
	}
}

func (w *flow) place(block *ir.Block) {
	parent := w.dominators.Parent(block)
	var left *loop
	for l := w.loopOf[parent.ID]; !l.holds(w.loopOf[block.ID]); l = l.outer {
		left = l
	}
	if left != nil {
		left.exits = append(left.exits, block)
	} else {
		w.children[parent.ID] = append(w.children[parent.ID], block)
	}
}
