package reader

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// indexGroup is the group, for one loop, of the addresses in an array.
type indexGroup struct {
	array uint32 // an id, which may be defined later
	node  *ir.Metadata
}

// readLoopControl notes the mask and parameters of the loop that the current block heads.
func (d *decoder) readLoopControl(words []uint32) {
	take := func(count uint64) []uint32 {
		if count > uint64(len(words)) {
			d.reject("too few operands")
		}
		taken := words[:count]
		words = words[count:]
		return taken
	}
	mask := spv.LoopControl(take(1)[0])
	if mask&spv.LoopControlPartialCount != 0 {
		mask &^= spv.LoopControlUnroll // the count says it
	}
	loop := ir.NewSelfTuple()
	add := func(name string, operands ...*ir.Metadata) {
		loop.Append(ir.NewTuple(append([]*ir.Metadata{ir.NewString(name)}, operands...)...))
	}
	for _, hint := range &ir.LoopHints {
		switch {
		case mask&hint.Control == 0:
		case hint.Control == spv.LoopControlDependencyArrayINTEL:
			for range take(1)[0] {
				add(ir.LoopIndependentArrays, d.independentArray(take(2))...)
			}
		case hint.Control == spv.LoopControlLoopCountINTEL:
			for _, name := range &ir.LoopCountHints {
				if halves := take(2); halves[1] <= math.MaxInt32 {
					add(name, ir.NewConstant(ir.FromBits(d.types.I64, uint64(halves[1])<<32|uint64(halves[0]))))
				}
			}
		case !hint.IsCounted():
			add(hint.Name)
		case hint.Control == spv.LoopControlLoopCoalesceINTEL && len(words) > 0 && words[0] == 0:
			take(1)
			add(ir.LoopCoalesceAll)
		default:
			add(hint.Name, ir.NewConstant(d.i32(take(1)[0])))
		}
	}
	if len(loop.Elements()) > 1 {
		d.blocks[d.b.Block.ID].loop, d.hasLoops = loop, true
	}
}

// independentArray takes an array's id and a number of iterations, and returns the operands of their hint.
func (d *decoder) independentArray(pair []uint32) []*ir.Metadata {
	d.definition(pair[0])
	group := ir.NewTuple().AsDistinct()
	d.indexGroups = append(d.indexGroups, indexGroup{pair[0], group})
	if pair[1] == 0 {
		return []*ir.Metadata{group}
	}
	return []*ir.Metadata{group, ir.NewConstant(d.i32(pair[1]))}
}

// attachIndexGroups puts the addresses in each array into its groups. A group means nothing outside its loop.
func (d *decoder) attachIndexGroups() {
	if len(d.indexGroups) == 0 {
		return
	}
	groups := map[*ir.Value][]*ir.Metadata{}
	for _, group := range d.indexGroups {
		if def := &d.ids[group.array]; def.global || d.isOwn(def) {
			groups[def.value] = append(groups[def.value], group.node)
		}
	}
	for v := range d.b.Func.Instructions() {
		if v.Op != ir.OpGEP {
			continue
		}
		switch own := groups[v.IndexedArray()]; {
		case len(own) == 1:
			v.Attach(ir.AttachIndexGroup, own[0])
		case len(own) > 1:
			v.Attach(ir.AttachIndexGroup, ir.NewTuple(own...))
		}
	}
}
