package writer

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// loopControls are the hints of one loop.
type loopControls struct {
	mask       spv.LoopControl
	parameters map[spv.LoopControl][]uint32
	arrays     []independentArray
}

// independentArray is one whose accesses do not depend on each other within so many iterations; 0 is all.
type independentArray struct {
	address    *ir.Value
	iterations uint32
}

// loopControlsOf returns the hints in an !llvm.loop that the target can say, or nil if there are none.
func (e *encoder) loopControlsOf(hints *ir.Metadata) *loopControls {
	if hints == nil {
		return nil
	}
	c := new(loopControls)
	for _, hint := range hints.Elements() {
		e.addLoopHint(c, hint)
	}
	if slices.Equal(c.parameters[spv.LoopControlPartialCount], []uint32{1}) {
		c.mask |= spv.LoopControlDontUnroll
	}
	if c.mask&spv.LoopControlDontUnroll != 0 {
		c.mask &^= spv.LoopControlUnroll | spv.LoopControlPartialCount | spv.LoopControlPeelCount
	}
	if c.mask&spv.LoopControlDependencyInfinite != 0 { // which says it of all arrays, at any distance
		c.mask &^= spv.LoopControlDependencyLength | spv.LoopControlDependencyArrayINTEL
	}
	for rest := c.mask; rest != 0; rest &= rest - 1 {
		var needs spv.Requirements
		needs.AddEnumerant(spv.KindLoopControl, uint32(rest&-rest))
		if !e.w.target.Meets(&needs) {
			c.mask &^= rest & -rest
		}
	}
	if c.mask == 0 {
		return nil
	}
	return c
}

func (c *loopControls) add(control spv.LoopControl, parameters ...uint32) {
	if c.parameters == nil {
		c.parameters = map[spv.LoopControl][]uint32{}
	}
	c.mask |= control
	c.parameters[control] = parameters
}

func (e *encoder) addLoopHint(c *loopControls, hint *ir.Metadata) {
	name := hint.Op(0).AsString()
	number, _ := hint.Op(1).AsInt()
	switch name {
	case "":
		return
	case ir.LoopUnrollFully:
		c.add(spv.LoopControlUnroll)
	case ir.LoopCoalesceAll:
		c.add(spv.LoopControlLoopCoalesceINTEL, 0)
	case ir.LoopIndependentArrays:
		c.arrays = append(c.arrays, e.independentArrays(hint)...)
		if len(c.arrays) > 0 {
			c.add(spv.LoopControlDependencyArrayINTEL)
		}
	}
	if at := slices.Index(ir.LoopCountHints[:], name); at >= 0 {
		if c.mask&spv.LoopControlLoopCountINTEL == 0 { // three numbers of 64 bits, which are -1 if not known
			c.add(spv.LoopControlLoopCountINTEL, slices.Repeat([]uint32{math.MaxUint32}, 2*len(ir.LoopCountHints))...)
		}
		copy(c.parameters[spv.LoopControlLoopCountINTEL][2*at:], []uint32{uint32(number), uint32(number >> 32)})
	}
	for _, known := range &ir.LoopHints {
		switch {
		case known.Name != name:
		case !known.IsCounted():
			c.add(known.Control)
		case number != 0 || known.Control > spv.LoopControlPartialCount: // 0 means something only to an FPGA
			c.add(known.Control, uint32(min(number, math.MaxUint32)))
		}
	}
}

// independentArrays returns those of an [ir.LoopIndependentArrays].
func (e *encoder) independentArrays(hint *ir.Metadata) (arrays []independentArray) {
	if e.indexGroups == nil {
		e.indexGroups = indexGroups(e.function)
	}
	iterations, _ := hint.Op(len(hint.Elements()) - 1).AsInt()
	for _, group := range hint.Elements()[1:] {
		for _, address := range e.indexGroups[group] {
			arrays = append(arrays, independentArray{address, uint32(min(iterations, math.MaxUint32))})
		}
	}
	return arrays
}

// indexGroups returns the arrays in each index group.
func indexGroups(f *ir.Function) map[*ir.Metadata][]*ir.Value {
	type membership struct {
		group *ir.Metadata
		array *ir.Value
	}
	arrays, seen := map[*ir.Metadata][]*ir.Value{}, map[membership]bool{}
	for v := range f.Instructions() {
		node := v.Attached(ir.AttachIndexGroup)
		if node == nil || v.Op != ir.OpGEP {
			continue
		}
		groups := node.Elements()
		if len(groups) == 0 {
			groups = []*ir.Metadata{node}
		}
		for _, group := range groups {
			if member := (membership{group, v.IndexedArray()}); !seen[member] {
				seen[member], arrays[group] = true, append(arrays[group], member.array)
			}
		}
	}
	return arrays
}

// endLoopHint ends an instruction with the mask and its parameters.
func (e *encoder) endLoopHint(c *loopControls) {
	e.body.literal(uint32(c.mask))
	for rest := c.mask; rest != 0; rest &= rest - 1 {
		e.body.literal(c.parameters[rest&-rest]...)
		if rest&-rest == spv.LoopControlDependencyArrayINTEL {
			e.body.literal(uint32(len(c.arrays)))
			for _, array := range c.arrays {
				e.body.id(e.value(array.address)).literal(array.iterations)
			}
		}
	}
	e.needs.AddOp(e.body.end().Op())
	e.needs.AddEnumerant(spv.KindLoopControl, uint32(c.mask))
}
