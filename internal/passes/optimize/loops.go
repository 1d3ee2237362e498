package optimize

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A loop is a natural one. Its preheader only jumps to its header, and its latch is the one block that leads back there.
type loop struct {
	header, preheader, latch *ir.Block
	blocks                   []*ir.Block // in the function's order, with those of inner loops
	parent                   *loop
	height                   int // 0 if it holds no other loop
	forest                   *forest
}

// A forest is the loops of a function.
type forest struct {
	loops      []*loop // each before those around it
	innermost  []*loop // by block ID
	dominators *ir.Dominators
}

// maxNesting bounds the loops around a block. The outer ones of a deeper nest are not found.
const maxNesting = 16

// findLoops gives each loop of f, whose blocks are in reverse postorder and stay so, a preheader and one latch.
func findLoops(f *ir.Function) *forest {
	if !hasCycle(f) {
		return &forest{}
	}
	found := &forest{dominators: f.Dominators()}
	if shapeLoops(f, found.dominators) {
		reorder(f)
		found.dominators = f.Dominators()
	}
	found.innermost = make([]*loop, f.BlockCount())
	preds, at, seen := f.Predecessors(), positions(f), make([]*loop, f.BlockCount())
	budget := 2 * maxNesting * len(f.Blocks)
	for _, header := range slices.Backward(f.Blocks) {
		entries, latches := dividePredecessors(header, preds[header.ID], found.dominators)
		if len(latches) == 0 || budget < 0 {
			continue
		}
		l := &loop{header: header, preheader: entries[0], latch: latches[0], blocks: []*ir.Block{header}, forest: found}
		seen[header.ID] = l
		for work := latches; len(work) > 0; {
			block := work[len(work)-1]
			work = work[:len(work)-1]
			if seen[block.ID] != l {
				seen[block.ID], l.blocks, work = l, append(l.blocks, block), append(work, preds[block.ID]...)
			}
		}
		slices.SortFunc(l.blocks, func(a, b *ir.Block) int { return cmp.Compare(at[a.ID], at[b.ID]) })
		found.adopt(l)
		budget -= len(l.blocks)
	}
	return found
}

func (found *forest) adopt(l *loop) {
	for _, block := range l.blocks {
		if inner := found.innermost[block.ID]; inner != nil {
			l.height = max(l.height, inner.height+1)
		}
	}
	if l.height >= maxNesting {
		return
	}
	for _, block := range l.blocks {
		switch inner := found.innermost[block.ID]; {
		case inner == nil:
			found.innermost[block.ID] = l
		case inner.parent == nil:
			inner.parent = l
		}
	}
	found.loops = append(found.loops, l)
}

func hasCycle(f *ir.Function) bool {
	passed := make([]bool, f.BlockCount())
	for _, block := range f.Blocks {
		passed[block.ID] = true
		if slices.ContainsFunc(block.Succs, func(succ *ir.Block) bool { return passed[succ.ID] }) {
			return true
		}
	}
	return false
}

func dividePredecessors(block *ir.Block, preds []*ir.Block, dominators *ir.Dominators) (entries, latches []*ir.Block) {
	for _, pred := range preds {
		if dominators.Dominates(block, pred) {
			latches = append(latches, pred)
		} else {
			entries = append(entries, pred)
		}
	}
	return entries, latches
}

func shapeLoops(f *ir.Function, dominators *ir.Dominators) (changed bool) {
	preds, blocks := f.Predecessors(), f.Blocks
	for _, header := range blocks {
		entries, latches := dividePredecessors(header, preds[header.ID], dominators)
		if len(latches) > 0 && (len(entries) > 1 || len(entries[0].Succs) > 1) {
			funnel(f, header, entries)
		}
		if len(latches) > 1 {
			latch := funnel(f, header, latches)
			for _, old := range latches {
				moveHints(old, latch)
			}
		}
	}
	return len(f.Blocks) > len(blocks)
}

// moveHints gives the hints for a loop to its new latch.
func moveHints(from, to *ir.Block) {
	if hints := from.Terminator().Attached(ir.AttachLoop); hints != nil {
		from.Terminator().Attach(ir.AttachLoop, nil)
		to.Terminator().Attach(ir.AttachLoop, hints)
	}
}

// contains takes nil, and a block that is newer than the loop, to lie outside.
func (l *loop) contains(block *ir.Block) bool {
	if block == nil || int(block.ID) >= len(l.forest.innermost) {
		return false
	}
	around := l.forest.innermost[block.ID]
	for around != nil && around != l {
		around = around.parent
	}
	return around == l
}

// leavesFrom reports whether one of l's blocks has an edge out of it.
func (l *loop) leavesFrom(block *ir.Block) bool {
	return slices.ContainsFunc(block.Succs, func(succ *ir.Block) bool { return !l.contains(succ) })
}

// leavesOnlyAtEnd reports whether the one way out of l is a conditional branch in its latch.
func (l *loop) leavesOnlyAtEnd() bool {
	leavesEarly := func(block *ir.Block) bool { return block != l.latch && l.leavesFrom(block) }
	return l.latch.Terminator().Op == ir.OpBr && l.leavesFrom(l.latch) && !slices.ContainsFunc(l.blocks, leavesEarly)
}

// exit returns where a loop that is left only at its end leads.
func (l *loop) exit() *ir.Block { return l.latch.Succs[1-slices.Index(l.latch.Succs, l.header)] }

// lastCertain returns the last block that runs whenever l is entered, before it is left or repeated.
func (l *loop) lastCertain() *ir.Block {
	last, dominators := l.latch, l.forest.dominators
	for _, block := range l.blocks {
		for l.leavesFrom(block) && !dominators.Dominates(last, block) {
			last = dominators.Parent(last)
		}
	}
	return last
}

func (l *loop) size() (count int) {
	for _, block := range l.blocks {
		count += len(block.Instrs)
	}
	return count
}

// hint returns the hint of this name after "llvm.loop.", or nil.
func (l *loop) hint(name string) *ir.Metadata {
	for _, hint := range l.latch.Terminator().Attached(ir.AttachLoop).Elements() {
		if hint.Op(0).AsString() == "llvm.loop."+name {
			return hint
		}
	}
	return nil
}
