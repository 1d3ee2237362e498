package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// maxHoistedLoads keeps a loop from needing more registers than a GPU has.
const maxHoistedLoads = 32

// hoistInvariants moves what is the same in every iteration to the loop's preheader. A load or a division moves only if
// the loop would certainly have run it.
func (o *optimizer) hoistInvariants() {
	loops := findLoops(o.f).loops
	if len(loops) == 0 {
		return
	}
	home := findHomes(o.f)
	for _, l := range loops {
		h := &hoister{optimizer: o, loopMemory: o.surveyMemory(l), home: home, invariant: map[*ir.Value]bool{}}
		beforeEnd(o.f, l.preheader, func(*ir.Builder) {
			for _, block := range l.blocks {
				h.visit(block)
			}
		})
		for _, block := range l.blocks {
			block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return home[v.ID] != block })
		}
	}
}

// loopMemory is what a loop does to memory.
type loopMemory struct {
	*loop
	reads, writes []touch
	certain       *ir.Block // see [loop.lastCertain]; nil if the loop calls what may not return
}

func (o *optimizer) surveyMemory(l *loop) *loopMemory {
	m := &loopMemory{loop: l, certain: l.lastCertain()}
	for _, block := range l.blocks {
		for _, v := range block.Instrs {
			if effects := v.Effects(); effects&ir.Writes != 0 {
				m.writes = append(m.writes, o.touchOf(v))
			} else if effects&ir.Reads != 0 {
				m.reads = append(m.reads, o.touchOf(v))
			}
			if v.Op == ir.OpCall && v.Operation() == nil {
				m.certain = nil
			}
		}
	}
	return m
}

func (m *loopMemory) certainlyRuns(block *ir.Block) bool {
	return m.certain != nil && m.forest.dominators.Dominates(block, m.certain)
}

type hoister struct {
	*optimizer
	*loopMemory
	home      homes
	invariant map[*ir.Value]bool // of the instructions that are still in the loop
	loads     int
}

func (h *hoister) visit(block *ir.Block) {
	varies := func(arg *ir.Value) bool { return h.contains(h.home.of(arg)) && !h.invariant[arg] }
	for _, v := range block.Instrs {
		if slices.ContainsFunc(v.Args, varies) || !h.mayMove(v, block) {
			continue
		}
		h.invariant[v] = true
		if _, fixed := h.layout.FixedOffset(v); !fixed || v.Op != ir.OpGEP { // an access adds such an offset for nothing
			h.move(v)
		}
	}
}

func (h *hoister) mayMove(v *ir.Value, block *ir.Block) bool {
	switch {
	case maySpeculate(v):
		return true
	case v.Op.IsDivision():
		return h.certainlyRuns(block)
	case v.Op != ir.OpLoad || h.loads == maxHoistedLoads || !h.certainlyRuns(block):
		return false
	}
	at, isPlain := h.locate(v)
	if !isPlain || h.mayChange(h.writes, at) {
		return false
	}
	h.loads++
	return true
}

func (h *hoister) move(v *ir.Value) {
	for _, arg := range v.Args {
		if h.invariant[arg] {
			h.move(arg)
		}
	}
	delete(h.invariant, v)
	h.home[v.ID], h.preheader.Instrs = h.preheader, append(h.preheader.Instrs, v)
}
