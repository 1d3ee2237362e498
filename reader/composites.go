package reader

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// composite returns nil if op does not build a composite or take one apart.
func (d *decoder) composite(op spv.Op, t *ir.Type, operands []uint32) *ir.Value {
	switch op {
	case spv.OpCompositeExtract:
		v := d.value(operands[0])
		for _, index := range operands[1:] {
			v = d.extract(v, index)
		}
		d.needResult(t, v.Type)
		return v
	case spv.OpCompositeInsert:
		return d.insert(d.typedValue(operands[1], t), operands[0], operands[2:])
	case spv.OpCompositeConstructReplicateEXT:
		return d.construct(t, d.replicated(t, operands[0]))
	case spv.OpVectorExtractDynamic:
		vector := d.vector(operands[0])
		d.needResult(t, vector.Type.Elem)
		return d.b.Emit(ir.OpExtractElement, t, vector, d.scalar(operands[1], ir.KindInt))
	case spv.OpVectorInsertDynamic:
		vector := d.vector(operands[0])
		d.needResult(t, vector.Type)
		return d.b.Emit(ir.OpInsertElement, t, vector, d.typedValue(operands[1], t.Elem), d.scalar(operands[2], ir.KindInt))
	case spv.OpVectorShuffle:
		return d.shuffle(t, d.vector(operands[0]), d.vector(operands[1]), operands[2:])
	case spv.OpCopyLogical:
		return d.copyLogical(d.value(operands[0]), t)
	}
	return nil
}

func (d *decoder) vector(id uint32) *ir.Value {
	v := d.value(id)
	if !v.Type.IsVector() {
		d.reject("%%%d has type %s, but a vector is needed", id, v.Type)
	}
	return v
}

func (d *decoder) needMember(t *ir.Type, index uint32) {
	if !isComposite(t) || uint64(index) >= t.Count() {
		d.reject("%s has no member %d", t, index)
	}
}

func (d *decoder) extract(whole *ir.Value, index uint32) *ir.Value {
	if d.needMember(whole.Type, index); whole.Type.IsVector() && !whole.HasMembers() {
		return d.b.Emit(ir.OpExtractElement, whole.Type.Elem, whole, d.i32(index))
	}
	return d.b.Extract(whole, int(index))
}

func (d *decoder) insert(whole *ir.Value, object uint32, path []uint32) *ir.Value {
	if len(path) == 0 {
		return d.typedValue(object, whole.Type)
	}
	if len(path) > 1 {
		return d.b.Insert(whole, d.insert(d.extract(whole, path[0]), object, path[1:]), int(path[0]))
	}
	d.needMember(whole.Type, path[0])
	return d.b.Insert(whole, d.typedValue(object, whole.Type.Member(uint64(path[0]))), int(path[0]))
}

// construct builds a composite. A vector may be built from shorter vectors.
func (d *decoder) construct(t *ir.Type, ids []uint32) *ir.Value {
	switch {
	case t.Is(ir.CooperativeMatrixType):
		return d.b.Builtin(ir.Core(spv.OpCompositeConstruct), t, d.matrixFill(t, ids))
	case !t.IsVector():
		return d.b.Compose(t, d.memberValues(t, ids)...)
	}
	var lanes []*ir.Value
	for _, id := range ids {
		v := d.value(id)
		if v.Type.Scalar() != t.Elem || len(lanes)+v.Type.Lanes() > t.Lanes() {
			d.reject("%%%d, of type %s, does not fit into %s", id, v.Type, t)
		}
		if !v.Type.IsVector() {
			lanes = append(lanes, v)
			continue
		}
		for lane := range uint32(v.Type.Len) {
			lanes = append(lanes, d.extract(v, lane))
		}
	}
	if len(lanes) != t.Lanes() {
		d.reject("%d components do not make %s", len(lanes), t)
	}
	return d.b.Compose(t, lanes...)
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
