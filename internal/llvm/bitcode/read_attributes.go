package bitcode

import (
	"math/bits"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

type slotAttributes struct {
	slot uint64
	set  ir.AttributeSet
}

func (r *moduleReader) readAttributes() {
	groups := map[uint64]slotAttributes{}
	var scratch ir.AttributeSet
	r.eachRecordOf(blockAttributeGroups, func(code uint64, ops operands) {
		if code != attributeGroup {
			return
		}
		id, slot := ops.next(), ops.next()
		for scratch = scratch[:0]; len(ops) > 0; {
			scratch = r.appendAttribute(scratch, &ops)
		}
		groups[id] = slotAttributes{slot, slices.Clip(slices.Clone(scratch))}
	})
	r.attributes = make([]ir.Value, 1, 16) // list 0 is empty
	r.eachRecordOf(blockAttributeLists, func(code uint64, ops operands) {
		if code != attributeList {
			unknown("attribute record", code)
		}
		var carrier ir.Value
		carrier.SetAttributes(r.joinGroups(groups, ops))
		r.attributes = append(r.attributes, carrier)
	})
}

func (r *moduleReader) joinGroups(groups map[uint64]slotAttributes, ids operands) *ir.Attributes {
	var list ir.Attributes
	for _, id := range ids {
		switch group, found := groups[id]; {
		case !found:
			panic(errNoEntry("attribute group", id))
		case len(group.set) == 0:
		case group.slot == functionSlot:
			list.Func = group.set
		case group.slot == 0:
			list.Result = group.set
		default:
			if have := uint64(len(list.Params)); group.slot > have {
				r.root.budget.spend(group.slot - have)
				list.Params = append(list.Params, make([]ir.AttributeSet, group.slot-have)...)
			}
			list.Params[group.slot-1] = group.set
		}
	}
	if list.Func == nil && list.Result == nil && list.Params == nil {
		return nil
	}
	return &list
}

func (r *moduleReader) appendAttribute(set ir.AttributeSet, ops *operands) ir.AttributeSet {
	form := ops.next()
	if form == formString || form == formStringValue {
		a := ir.Attribute{Name: takeCString(ops), Quoted: true}
		if form == formStringValue {
			a.Text = takeCString(ops)
		}
		return append(set, a)
	}
	code, a := ops.next(), ir.Attribute{}
	switch form {
	case formFlag, formNoType:
	case formInt:
		a.Int = ops.next()
	case formType:
		a.Type = expectKind(r.typeAt(ops.next()), isPointee)
	case formRange:
		ops.skipRange(ops.next())
	case formRangeList:
		for count, width := ops.next(), ops.next(); count > 0; count-- {
			ops.skipRange(width)
		}
	default:
		unknown("attribute form", form)
	}
	switch {
	case code == attrMemory:
		return appendMemory(set, a.Int)
	case code == attrDenormals:
		return appendDenormals(set, a.Int)
	case code == attrCaptures && a.Int == 0:
		code = attrNoCapture
	case code >= uint64(len(attributeNames)) || attributeNames[code] == "":
		return set // a promise to the optimizer
	case a.Int == 0 && takesInt(code), a.Type != nil && !takesType(code):
		damaged("the attribute %s has the wrong kind of value", attributeNames[code])
	case (code == attrAlign || code == attrAlignStack) && (bits.OnesCount64(a.Int) != 1 || a.Int > 1<<maxAlignLog):
		damaged("%d is no alignment", a.Int)
	case takesType(code) && a.Type == nil:
		unsupported("the attribute " + attributeNames[code] + " with no type, from before LLVM 12,")
	case !takesInt(code):
		a.Int = 0
	}
	a.Name = attributeNames[code]
	return append(set, a)
}

func takeCString(ops *operands) string {
	text := ops.take(uint64(slices.Index(*ops, 0))).text()
	ops.next()
	return text
}

// appendDenormals spells LLVM 23's denormal_fpenv as the quoted attributes that it replaced. It has two bits each for
// results and operands, and then the same for float alone.
func appendDenormals(set ir.AttributeSet, modes uint64) ir.AttributeSet {
	names := [...]string{"ieee", "preserve-sign", "positive-zero", "dynamic"}
	add := func(name string, mode uint64) {
		set = append(set, ir.Attribute{Name: name, Quoted: true, Text: names[mode&3] + "," + names[mode>>2&3]})
	}
	general, float := modes&15, modes>>4&15
	if general != 0 {
		add("denormal-fp-math", general)
	}
	if float != general {
		add("denormal-fp-math-f32", float)
	}
	return set
}

// appendMemory spells the memory attribute as older LLVMs do. It has two bits, read and write, for each kind of place:
// arguments, inaccessible memory, then the rest. Its top byte is a version.
func appendMemory(set ir.AttributeSet, effects uint64) ir.AttributeSet {
	const reads = 0x5555_5555_5555_5555
	effects &= 1<<56 - 1
	add := func(code int) { set = append(set, ir.Attribute{Name: attributeNames[code]}) }
	switch {
	case effects == 0:
	case effects&^0b0011 == 0:
		add(attrArgMemOnly)
	case effects&^0b1100 == 0:
		add(attrInaccessibleOnly)
	case effects&^0b1111 == 0:
		add(attrInaccessibleOrArgOnly)
	}
	switch {
	case effects == 0:
		add(attrReadNone)
	case effects&^reads == 0:
		add(attrReadOnly)
	case effects&reads == 0:
		add(attrWriteOnly)
	}
	return set
}
