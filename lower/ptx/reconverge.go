package ptx

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// From sm_70 on, the lanes of a warp may drift apart at any branch and stay so. activemask then names only those that
// happen to be together, while a collective must see all that reach it. So a collective takes the mask from the earliest
// block that the same lanes pass, and waits for them. At a kernel's entry that is the whole warp.

const readActiveMask = "activemask.b32 $0;"

func isActiveMask(v *ir.Value) bool {
	return v.Op == ir.OpCall && v.Args[0].Op == ir.OpInlineAsm && v.Args[0].InlineAsm().Text == readActiveMask
}

// reconverge replaces the masks that instruction selection has read in place.
func reconverge(ctx context.Context, m *ir.Module) {
	asks := askingForMasks(m)
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		if asks[f] {
			newWarpMasks(f).rewrite(asks)
		}
	}))
}

// askingForMasks returns the functions that read the mask, or call one that does.
func askingForMasks(m *ir.Module) map[*ir.Function]bool {
	asks, callers := map[*ir.Function]bool{}, map[*ir.Function][]*ir.Function{}
	var work []*ir.Function
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if isActiveMask(v) {
				work = append(work, f)
			} else if callee := v.Callee(); callee != nil {
				callers[callee] = append(callers[callee], f)
			}
		}
	}
	for len(work) > 0 {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		if !asks[f] {
			asks[f], work = true, append(work, callers[f]...)
		}
	}
	return asks
}

// warpMasks finds where one function reads masks. Its slices are indexed by block ID.
type warpMasks struct {
	f       *ir.Function
	tree    *ir.Dominators
	leaders []*ir.Block // the first block that the same lanes pass, for those that need a mask
	waits   []bool      // the lanes meet at its end, so that those which take one edge are together
	visited []int
	search  int
}

func newWarpMasks(f *ir.Function) *warpMasks {
	f.SortBlocks()
	count := f.BlockCount()
	return &warpMasks{f: f, tree: f.Dominators(), leaders: make([]*ir.Block, count), waits: make([]bool, count), visited: make([]int, count)}
}

func (w *warpMasks) rewrite(asks map[*ir.Function]bool) {
	needsMask := func(v *ir.Value) bool { return isActiveMask(v) || asks[v.Callee()] }
	w.findLeaders(slices.DeleteFunc(slices.Clone(w.f.Blocks), func(block *ir.Block) bool { return !slices.ContainsFunc(block.Instrs, needsMask) }))
	masks := make([]*ir.Value, len(w.leaders))
	w.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		block := b.Block
		leader := w.leaders[block.ID]
		switch {
		case leader == nil || v.Op == ir.OpPhi || v.Op == ir.OpAlloca:
			return v
		case masks[leader.ID] != nil:
		case block == w.f.Blocks[0] && w.f.Kernel != nil:
			masks[leader.ID] = b.I32(-1)
		default:
			masks[leader.ID] = effect(b, readActiveMask, b.Types.I32)
		}
		if isActiveMask(v) {
			return masks[leader.ID]
		}
		if asks[v.Callee()] || v.Op.IsTerminator() && w.waits[block.ID] {
			effect(b, "bar.warp.sync $0;", b.Types.Void, masks[leader.ID])
		}
		return v
	})
}

func (w *warpMasks) findLeaders(work []*ir.Block) {
	preds := w.f.Predecessors()
	for len(work) > 0 {
		block := work[len(work)-1]
		work = work[:len(work)-1]
		if w.leaders[block.ID] != nil {
			continue
		}
		if earlier := w.earlierTwin(block); earlier != nil {
			w.leaders[block.ID], work = earlier, append(work, earlier)
			continue
		}
		w.leaders[block.ID], work = block, append(work, preds[block.ID]...)
		for _, pred := range preds[block.ID] {
			w.waits[pred.ID] = true
		}
	}
	for _, block := range w.f.Blocks { // dominators come first
		if twin := w.leaders[block.ID]; twin != nil {
			w.leaders[block.ID] = w.leaders[twin.ID]
		}
	}
}

// earlierTwin returns the nearest dominator that each lane passes as often as it does block, or nil.
func (w *warpMasks) earlierTwin(block *ir.Block) *ir.Block {
	for earlier := w.tree.Parent(block); earlier != nil; earlier = w.tree.Parent(earlier) {
		earlierRepeats, skips := w.avoiding(earlier, block)
		if blockRepeats, _ := w.avoiding(block, earlier); skips || blockRepeats {
			return nil
		}
		if !earlierRepeats {
			return earlier
		}
	}
	return nil
}

// avoiding reports whether a lane can leave start and, without passing other, come back to it, or return.
func (w *warpMasks) avoiding(start, other *ir.Block) (repeats, returns bool) {
	w.search++
	for work := slices.Clone(start.Succs); len(work) > 0; {
		block := work[len(work)-1]
		work = work[:len(work)-1]
		if block == other || w.visited[block.ID] == w.search {
			continue
		}
		w.visited[block.ID], work = w.search, append(work, block.Succs...)
		repeats, returns = repeats || block == start, returns || block.Terminator().Op == ir.OpRet
	}
	return repeats, returns
}
