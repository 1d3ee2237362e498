package ir

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// PhiEdges lists the entries of phis as LLVM wants them: one for each edge, also where two come from one block. It keeps
// its memory from one function to the next.
type PhiEdges struct {
	function *Function
	into     [][]*Block // by ID, where each edge into a block comes from; made on demand
	left     []int32
	entries  []int
}

// Reset starts on a function.
func (e *PhiEdges) Reset(f *Function) { e.function, e.into = f, e.into[:0] }

// Entries returns, for each edge into a phi's block, the position of its value. The next call reuses the slice.
func (e *PhiEdges) Entries(block *Block, phi *Value) []int {
	if len(e.into) == 0 {
		e.findEdges()
	}
	edges := e.into[block.ID]
	for _, from := range edges {
		e.left[from.ID]++
	}
	e.entries = e.entries[:0]
	for _, repeat := range [...]bool{false, true} { // the phi's own order comes first
		for i, from := range phi.Incoming() {
			for more := true; more && e.left[from.ID] > 0; more = repeat {
				e.entries = append(e.entries, i)
				e.left[from.ID]--
			}
		}
	}
	if len(e.entries) != len(edges) {
		fault.Reject("a phi does not have one value for each predecessor")
	}
	return e.entries
}

func (e *PhiEdges) findEdges() {
	count := e.function.BlockCount()
	e.into, e.left = slices.Grow(e.into, count)[:count], append(e.left[:0], make([]int32, count)...)
	for i := range e.into {
		e.into[i] = e.into[i][:0]
	}
	for _, block := range e.function.Blocks {
		for _, succ := range block.Succs {
			if len(succ.Instrs) > 0 && succ.Instrs[0].Op == OpPhi {
				e.into[succ.ID] = append(e.into[succ.ID], block)
			}
		}
	}
}

// PhiValues finds what phis take from their predecessors, in a time that does not grow with their width. The phis must not
// change meanwhile. The zero value is ready to use.
type PhiValues struct{ wide map[*Value]map[*Block]*Value }

// From returns the value of a phi when it is reached from a block.
func (p *PhiValues) From(phi *Value, from *Block) *Value {
	const narrow = 32
	if len(phi.Args) <= narrow {
		return phi.Args[slices.Index(phi.Incoming(), from)]
	}
	if p.wide == nil {
		p.wide = map[*Value]map[*Block]*Value{}
	}
	if p.wide[phi] == nil {
		p.wide[phi] = make(map[*Block]*Value, len(phi.Args))
		for i, block := range phi.Incoming() {
			p.wide[phi][block] = phi.Args[i]
		}
	}
	return p.wide[phi][from]
}
