package reader

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (d *decoder) vector(id uint32) *ir.Value {
	v := d.value(id)
	if !v.Type.IsVector() {
		d.reject("%%%d has type %s, but a vector is needed", id, v.Type)
	}
	return v
}

// construct builds a composite of the values with these ids.
func (d *decoder) construct(t *ir.Type, ids []uint32) *ir.Value {
	members := make([]*ir.Value, len(ids))
	for i, id := range ids {
		members[i] = d.value(id)
	}
	return d.operate(ir.Core(spv.OpCompositeConstruct), t, nil, members...)
}

// shuffle picks lanes from two vectors, whose lengths may differ in SPIR-V but not in LLVM.
func (d *decoder) shuffle(t *ir.Type, x, y *ir.Value, components []uint32) *ir.Value {
	if !t.IsVector() || t.Lanes() != len(components) || x.Type.Elem != t.Elem || y.Type.Elem != t.Elem {
		d.reject("%d components of %s and %s do not make %s", len(components), x.Type, y.Type, t)
	}
	first, second := uint32(x.Type.Len), uint32(y.Type.Len)
	width := int(max(first, second))
	return d.b.Emit(ir.OpShuffle, t, d.lengthen(x, width), d.lengthen(y, width), d.knownMask(first, second, components))
}

// maskKey is the lengths of a shuffle's two vectors, the count of its components, and those.
type maskKey [3 + 16]uint32

// knownMask shares the few masks that a module uses again and again.
func (d *decoder) knownMask(first, second uint32, components []uint32) *ir.Value {
	key := maskKey{first, second, uint32(len(components))}
	if copy(key[3:], components) < len(components) {
		return d.mask(first, second, components)
	}
	mask := d.masks[key]
	if mask == nil {
		if mask = d.mask(first, second, components); d.masks == nil {
			d.masks = map[maskKey]*ir.Value{}
		}
		d.masks[key] = mask
	}
	return mask
}

// mask counts the second vector's lanes from the length of the longer, as LLVM needs the two to be alike.
func (d *decoder) mask(first, second uint32, components []uint32) *ir.Value {
	lanes := make([]*ir.Value, len(components))
	for i, component := range components {
		switch {
		case component == math.MaxUint32:
			lanes[i] = d.undefinedLane
		case component < first:
			lanes[i] = d.i32(component)
		case component < first+second:
			lanes[i] = d.i32(component - first + max(first, second))
		default:
			d.reject("the vectors have no component %d", component)
		}
	}
	return ir.Aggregate(d.types.Vector(d.types.I32, len(lanes)), lanes...)
}

// lengthen pads a vector with undefined lanes.
func (d *decoder) lengthen(v *ir.Value, lanes int) *ir.Value {
	if v.Type.Lanes() == lanes {
		return v
	}
	mask := make([]int, lanes)
	for i := range mask {
		if mask[i] = i; i >= v.Type.Lanes() {
			mask[i] = -1
		}
	}
	return d.b.Shuffle(v, ir.Undef(v.Type), mask)
}

// copyLogical rebuilds an aggregate as another type of the same structure.
func (d *decoder) copyLogical(v *ir.Value, t *ir.Type) *ir.Value {
	if v.Type == t {
		return v
	}
	if !t.IsAggregate() || t.Kind != v.Type.Kind || t.Count() != v.Type.Count() {
		d.reject("%s and %s do not match", v.Type, t)
	}
	d.spend(t.Count())
	members := make([]*ir.Value, t.Count())
	for i := range members {
		members[i] = d.copyLogical(d.b.Extract(v, i), t.Member(uint64(i)))
	}
	return d.b.Compose(t, members...)
}
