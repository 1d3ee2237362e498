package ptx

import (
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func (e *emitter) arrivalsOf(phi *ir.Value) []string {
	if e.arrivals[phi.ID] == nil {
		e.arrivals[phi.ID] = e.freshFor(phi.Type)
	}
	return e.arrivals[phi.ID]
}

// branch first sends values to the phis of every successor. Only a phi reads those registers, at the start of its block,
// so writing them for an edge that is not taken does no harm, and no edge needs a block of its own.
func (e *emitter) branch(v *ir.Value, block, next *ir.Block) {
	for _, sent := range e.departures[block.ID] {
		for i, operand := range e.operands(sent.value) {
			e.line("mov"+plain(e.leavesOf(sent.phi.Type)[i].t), e.arrivalsOf(sent.phi)[i], operand)
		}
	}
	otherwise := block.Succs[0]
	switch {
	case v.Op == ir.OpSwitch:
		t := v.Args[0].Type
		selector := e.filled(e.scalar(v.Args[0]), t, false)
		for i, c := range v.Args[1:] {
			e.line("@"+e.compute(1, "setp.eq"+heldAs('b', t), selector, strconv.FormatUint(c.Imm, 10))+" bra", e.label(block.Succs[1+i]))
		}
	case len(v.Args) == 0:
	case block.Succs[0] == next:
		e.line("@!"+e.scalar(v.Args[0])+" bra", e.label(block.Succs[1]))
	default:
		e.line("@"+e.scalar(v.Args[0])+" bra", e.label(block.Succs[0]))
		otherwise = block.Succs[1]
	}
	if otherwise != next {
		e.line("bra", e.label(otherwise))
	}
}

// A departure is the value that a phi takes from one block.
type departure struct{ phi, value *ir.Value }

func findDepartures(f *ir.Function) [][]departure {
	departures := make([][]departure, f.BlockCount())
	for _, block := range f.Blocks {
		for _, phi := range block.Phis() {
			for i, from := range phi.Incoming() {
				if !phi.Args[i].IsUndef() {
					departures[from.ID] = append(departures[from.ID], departure{phi, phi.Args[i]})
				}
			}
		}
	}
	return departures
}

func findRolledLoops(f *ir.Function) []bool {
	rolled, passed := make([]bool, f.BlockCount()), make([]bool, f.BlockCount())
	for _, block := range f.Blocks {
		passed[block.ID] = true
		hints := block.Terminator().Attached(ir.AttachLoop).Elements()
		if slices.ContainsFunc(hints, func(hint *ir.Metadata) bool { return hint.Op(0).AsString() == "llvm.loop.unroll.disable" }) {
			for _, succ := range block.Succs {
				rolled[succ.ID] = passed[succ.ID]
			}
		}
	}
	return rolled
}
