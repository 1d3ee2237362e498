package reader

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An array whose length is a specialization constant stays open as long as nothing depends on its size: it is the type of
// a variable, and is only indexed. Any other use makes the constant rigid.

const (
	anArray        = "the length of an array"
	aNestedArray   = "the length of an array inside another type"
	aWholeArray    = "the length of an array that is used as a whole"
	anUnusualArray = "the length of an array of booleans or unusual numbers"
)

// readArrayType reads OpTypeArray.
func (d *decoder) readArrayType(elem *ir.Type, lengthID uint32) *ir.Type {
	count, length := d.openInt(lengthID, anArray)
	t := d.arrayType(elem, count)
	switch {
	case length == nil:
		return t
	case count == 0 || d.ids[lengthID].flags&isDeferred != 0 || !isOrdinary(elem, map[*ir.Type]bool{}):
		d.relyOn(length, anUnusualArray, true)
		return t
	}
	d.open.hasTypes = true
	return d.types.OpenArray(elem, count, length)
}

// isOrdinary reports whether every SPIR-V has a type as it is, so that no pass will lay it out anew.
func isOrdinary(t *ir.Type, seen map[*ir.Type]bool) bool {
	if !t.IsAggregate() {
		lane := t.Scalar()
		return t.IsPointer() || !lane.Brain && slices.Contains([]uint32{8, 16, 32, 64}, lane.Bits) &&
			slices.Contains([]uint64{0, 2, 3, 4, 8, 16}, t.Len)
	}
	if seen[t] {
		return true
	}
	seen[t] = true
	return t.Count() > 0 && (t.Elem == nil || isOrdinary(t.Elem, seen)) &&
		!slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return !isOrdinary(field, seen) })
}

// relyOnSize notes that the size of a type, which may be nil, matters.
func (d *decoder) relyOnSize(t *ir.Type, shapes string) {
	if t != nil && t.Length != nil {
		d.relyOn(t.Length, shapes, true)
	}
}

// findWholeArrays looks for the instructions that depend on the size of an open array.
func (d *decoder) findWholeArrays() {
	if d.open == nil || !d.open.hasTypes {
		return
	}
	infoOf := func(id uint32) typeInfo { // the bodies are not checked yet
		if uint(id) < uint(len(d.ids)) && d.ids[id].global && d.ids[id].flags&isType != 0 {
			return d.typeInfos[d.ids[id].index]
		}
		return typeInfo{}
	}
	relyOnPointee := func(id uint32) {
		if uint(id) < uint(len(d.ids)) && d.ids[id].offset != 0 {
			pointer := max(infoOf(id).pointee, infoOf(d.instruction(d.ids[id].offset).TypeID()).pointee)
			d.relyOnSize(infoOf(pointer).ir, aWholeArray)
		}
	}
	for _, in := range d.source.Instructions() {
		switch op := in.Op(); {
		case len(in) < 3, op == spv.OpConstantNull, op == spv.OpUndef:
		case op == spv.OpCopyMemory:
			relyOnPointee(in[1])
			relyOnPointee(in[2])
		case op == spv.OpDecorate && len(in) == 4 && spv.Decoration(in[2]) == spv.DecorationFuncParamAttr && in[3] == uint32(spv.FunctionParameterAttributeByVal):
			relyOnPointee(in[1])
		case (op == spv.OpSizeOf || op == spv.OpPtrDiff) && len(in) > 3:
			relyOnPointee(in[3])
		default:
			d.relyOnSize(infoOf(in.TypeID()).ir, aWholeArray)
		}
	}
}
