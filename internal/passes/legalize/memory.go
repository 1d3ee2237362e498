package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// memoryType gives a type a legal twin of the same size, whose members lie where t's did. The twin may need less
// alignment, so whoever allocates one states t's.
func (l *legalizer) memoryType(t *ir.Type, inner func(*ir.Type) *ir.Type) *ir.Type {
	types, layout := l.m.Types, l.m.Layout
	switch {
	case t.Kind == ir.KindStruct:
		return l.memoryStruct(t, inner)
	case t.Kind == ir.KindArray && t.Len == 0:
		return types.Struct(false)
	case t.Kind == ir.KindArray:
		return nil
	case l.isBitString(t) && layout.Size(t) <= 8:
		return types.Int(uint32(layout.Size(t) * 8))
	case l.isBitString(t):
		return types.Array(types.I64, layout.Size(t)/8)
	case l.isOddVector(t):
		return types.Array(t.Elem, layout.Size(t)/layout.Size(t.Elem))
	}
	return t
}

// isBitString reports whether t is an illegal scalar or vector that memory holds as bits, not as legal elements.
func (l *legalizer) isBitString(t *ir.Type) bool {
	return isBools(t) || l.isOddInteger(t) || l.isOddVector(t) && t.Elem.IsInt() && !isNative(t)
}

// memoryStruct leaves out the fields that take no room, and spells out the padding if it would otherwise differ.
func (l *legalizer) memoryStruct(t *ir.Type, inner func(*ir.Type) *ir.Type) *ir.Type {
	if !slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return inner(field) != field }) && !l.isDisplaced(t) {
		return t
	}
	types, layout := l.m.Types, l.m.Layout
	var plain, padded []*ir.Type
	end, align, natural := uint64(0), uint64(1), !t.Packed && l.targetLayout == nil
	padTo := func(offset, align uint64) {
		natural = natural && ir.AlignUp(end, align) == offset
		if offset > end {
			padded = append(padded, types.Array(types.I8, offset-end))
		}
	}
	for i, field := range t.Fields {
		if size := layout.Size(field); size > 0 {
			twin, offset := inner(field), layout.Offset(t, uint64(i))
			padTo(offset, layout.Align(twin))
			plain, padded = append(plain, twin), append(padded, twin)
			end, align = offset+size, max(align, layout.Align(twin))
		}
	}
	padTo(layout.Size(t), align)
	fields := pick(natural, plain, padded)
	if t.Identified {
		return types.NewStruct(t.Name).SetBody(!natural, fields...)
	}
	return types.Struct(!natural, fields...)
}

// inMemoryOf returns the twin of t, which may be nil.
func (w *worker) inMemoryOf(t *ir.Type) *ir.Type {
	if !w.changesInMemory(t) {
		return t
	}
	return w.inMemory.Of(t)
}

// retypeMemory gives allocas and attributes legal types, turns GEPs over illegal ones into byte offsets, and loads and
// stores illegal aggregates member by member.
func (w *worker) retypeMemory(f *ir.Function) {
	w.rewrite(f, needMemory, func(b builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.OpGEP:
			v.Args, v.Elem = []*ir.Value{v.Args[0], b.byteOffset(v)}, b.Types.I8
		case ir.OpLoad:
			return w.loadMembers(b, v, v.Type, 0)
		case ir.OpStore:
			w.storeMembers(b, v, v.Args[0], 0)
			return nil
		case ir.OpCall:
			v.SetAttributes(w.memoryAttributes(v.Attributes()))
		case ir.OpAlloca:
			v.SetAlign(b.alignOf(v, v.Elem)).Elem = w.inMemoryOf(v.Elem)
		default:
			v.Elem = w.inMemoryOf(v.Elem)
		}
		return v
	})
}

// byteOffset computes what a GEP adds. If its indices are constant integers, the result is one and nothing is emitted.
func (b builder) byteOffset(gep *ir.Value) *ir.Value {
	bits := uint32(b.layout().Bits(gep.Type.Scalar()))
	offset, t := ir.Null(b.integers(gep.Type, bits)), gep.Elem
	for i, index := range gep.Args[1:] {
		if i > 0 && t.Kind == ir.KindStruct {
			field := index.Uniform().Imm
			offset, t = b.Arithmetic(ir.OpAdd, offset, ir.FromBits(offset.Type, b.layout().Offset(t, field))), t.Fields[field]
			continue
		} else if i > 0 {
			t = t.Elem
		}
		count := b.Widen(b.ResizeLanes(index, bits, true), offset.Type)
		offset = b.Arithmetic(ir.OpAdd, offset, b.Arithmetic(ir.OpMul, count, ir.FromBits(offset.Type, b.layout().Size(t))))
	}
	return offset
}

func (w *worker) loadMembers(b builder, load *ir.Value, t *ir.Type, offset uint64) *ir.Value {
	w.checkGrowth(b.Func)
	switch {
	case b.layout().Size(t) == 0:
		return ir.Null(t)
	case !t.IsAggregate() || !w.changesInMemory(t):
		return b.loadPart(load, t, offset)
	}
	whole := ir.Undef(t)
	for i := range t.Count() {
		whole = b.Insert(whole, w.loadMembers(b, load, t.Member(i), offset+b.layout().Offset(t, i)), int(i))
	}
	return whole
}

func (w *worker) storeMembers(b builder, store, value *ir.Value, offset uint64) {
	w.checkGrowth(b.Func)
	switch t := value.Type; {
	case b.layout().Size(t) == 0:
	case !t.IsAggregate() || !w.changesInMemory(t):
		b.storePart(store, value, offset)
	default:
		for i := range t.Count() {
			w.storeMembers(b, store, b.Extract(value, int(i)), offset+b.layout().Offset(t, i))
		}
	}
}

func (w *worker) attributesChange(attributes *ir.Attributes) bool {
	return attributes != nil &&
		slices.ContainsFunc(attributes.Params, func(set ir.AttributeSet) bool { return w.changesInMemory(set.Pointee()) })
}

// memoryAttributes gives byval and its like legal types, and states the alignment that the old ones implied.
func (w *worker) memoryAttributes(attributes *ir.Attributes) *ir.Attributes {
	if !w.attributesChange(attributes) {
		return attributes
	}
	mapped := w.inMemory.Attributes(attributes)
	for i, set := range attributes.Params {
		if w.changesInMemory(set.Pointee()) && !set.Has("align") {
			mapped.Params[i] = mapped.Params[i].With(ir.Attribute{Name: "align", Int: w.m.Layout.Align(set.Pointee())})
		}
	}
	return mapped
}

// accessWidths covers the bytes that hold a bit string with native integers, and returns their widths.
func (b builder) accessWidths(t *ir.Type) []uint32 {
	return nativeRuns(8*uint32(b.layout().StoreSize(t)), 64)
}

// loadBits does a load of a bit string in native integers, lowest first.
func (b builder) loadBits(load *ir.Value) (pieces []*ir.Value) {
	var offset uint64
	for _, width := range b.accessWidths(load.Type) {
		pieces = append(pieces, b.loadPart(load, b.Types.Int(width), offset))
		offset += uint64(width / 8)
	}
	return pieces
}

// storeBits does a store of a bit string that is given as integers, lowest first.
func (b builder) storeBits(store *ir.Value, pieces []*ir.Value) {
	var offset uint64
	for _, piece := range b.regroup(pieces, b.accessWidths(store.Args[0].Type)) {
		b.storePart(store, piece, offset)
		offset += uint64(widthOf(piece) / 8)
	}
}
