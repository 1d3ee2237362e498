package openclc

import (
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const laneDigits = "0123456789abcdef"

func swizzle(vector expr, lanes ...int) expr {
	text := []byte(vector.within(postfix) + ".s")
	for _, lane := range lanes {
		text = append(text, laneDigits[lane])
	}
	return expr{text: string(text), signed: vector.signed, mask: vector.mask}
}

func (p *printer) lane(vector *ir.Value, index int) expr {
	if vector.HasMembers() {
		return p.constant(vector.Member(uint64(index)))
	}
	e := swizzle(p.value(vector), index)
	if e.mask != 0 {
		return infix(e, "!=", primary("0"), relational)
	}
	return e
}

// asLane returns a scalar as a vector's lane holds it.
func (p *printer) asLane(e expr, t *ir.Type) expr {
	if t.IsBool() {
		return prefix("-", e)
	}
	return p.convert(e, t, false)
}

func (p *printer) vectorOf(t *ir.Type, lanes []expr) expr {
	e := vectorLiteral(p.typeName(t, false), lanes)
	if t.Elem.IsBool() {
		e.mask = maskBits
	}
	return e
}

// readsOneVector reports whether a shuffle needs only its first operand.
func readsOneVector(shuffle *ir.Value) bool {
	return slices.Max(shuffle.Mask()) < shuffle.Args[0].Type.Lanes()
}

func (p *printer) shuffle(v *ir.Value) expr {
	mask, count := v.Mask(), v.Args[0].Type.Lanes()
	for i := range mask {
		mask[i] = max(mask[i], 0)
	}
	if first := v.Args[0]; slices.Max(mask) == 0 && first.Op == ir.OpInsertElement && p.isFolded(first) && first.Args[2].Imm == 0 {
		return p.vectorOf(v.Type, []expr{p.asLane(p.value(first.Args[1]), v.Type.Elem)})
	}
	if readsOneVector(v) {
		return swizzle(p.value(v.Args[0]), mask...)
	}
	lanes := make([]expr, len(mask))
	for i, picked := range mask {
		lanes[i] = p.asLane(p.lane(v.Args[picked/count], picked%count), v.Type.Elem)
	}
	return p.vectorOf(v.Type, lanes)
}

// composed writes a run of insertelement as one literal.
func (p *printer) composed(v *ir.Value) expr {
	t, lanes, rest := v.Type, make([]expr, v.Type.Len), v
	for ; rest == v || rest.Op == ir.OpInsertElement && p.isFolded(rest); rest = rest.Args[0] {
		if at := rest.Args[2].Imm; lanes[at].text == "" {
			lanes[at] = p.asLane(p.value(rest.Args[1]), t.Elem)
		}
	}
	for i := range lanes {
		switch {
		case lanes[i].text != "":
		case rest.IsUndef() && v.Args[0] == rest: // any lane will do, and this makes a splat
			lanes[i] = lanes[v.Args[2].Imm]
		default:
			lanes[i] = p.asLane(p.lane(rest, i), t.Elem)
		}
	}
	return p.vectorOf(t, lanes)
}

// member returns the part of a variable that the indices lead to, and its type.
func member(variable expr, t *ir.Type, indices []*ir.Value) (string, *ir.Type) {
	text := variable.within(postfix)
	if t.Kind == ir.KindArray {
		text += ".e"
	}
	for _, index := range indices {
		if t.Kind == ir.KindStruct {
			text += "." + fieldName(int(index.Imm))
		} else {
			text += "[" + strconv.FormatUint(index.Imm, 10) + "]"
		}
		t = t.Member(index.Imm)
	}
	return text, t
}

// memberValue is [member] as something that can be assigned, which an array cannot.
func (p *printer) memberValue(variable expr, t *ir.Type, indices []*ir.Value) expr {
	text, t := member(variable, t, indices)
	e := primary(text)
	switch {
	case isBarredFromStructs(t):
		fault.Refuse("OpenCL C cannot keep %s in a struct that is passed as a value", t)
	case t.Kind == ir.KindArray:
		return cast(p.pointerTo(p.misalignedName(t, 1), ir.SpacePrivate), e).arrow("v")
	case t.IsVector() && t.Elem.IsBool():
		e.mask = maskBits
	}
	return e
}

func (e expr) arrow(field string) expr { return primary(e.within(postfix) + "->" + field) }

func (p *printer) extracted(v *ir.Value) expr {
	if p.isEmpty(v.Type) {
		return p.constant(ir.Null(v.Type))
	}
	return p.memberValue(p.value(v.Args[0]), v.Args[0].Type, v.Args[1:])
}

// insertMember changes a copy of an aggregate, or the aggregate's own variable if nothing else reads that.
func (p *printer) insertMember(v *ir.Value) {
	whole := v.Args[0]
	switch {
	case whole.IsUndef() || whole.Op == ir.OpConstNull:
		p.assign(v, p.zeroFor(v))
	case whole.Op == ir.OpInsertValue && p.uses[whole.ID].count == 1 && p.home[whole.ID] == p.home[v.ID] && !p.uses[v.ID].leavesLoop:
		p.values[v.ID] = p.values[whole.ID]
	default:
		p.assign(v, p.value(whole))
	}
	if !p.isEmpty(v.Args[1].Type) {
		p.say(p.memberValue(p.values[v.ID], v.Type, v.Args[2:]).text + " = " + p.plain(v.Args[1]).loosely().text + ";")
	}
}

// zeroFor returns the zero with which to define an aggregate's variable. Braces serve only in a declaration.
func (p *printer) zeroFor(v *ir.Value) expr {
	if p.uses[v.ID].leavesLoop {
		return p.constant(ir.Null(v.Type))
	}
	return primary("{0}")
}
