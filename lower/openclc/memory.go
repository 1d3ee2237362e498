package openclc

import (
	"cmp"
	"fmt"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// index returns an integer that is added to a pointer. C would not wrap an unsigned one around to a step backwards.
func (p *printer) index(v *ir.Value) expr {
	if v.IsNumber() {
		return p.number(v, true).loosely()
	}
	signed := true
	if p.isFolded(v) && (v.Op == ir.OpSExt || v.Op == ir.OpZExt) && hasSign(v.Args[0].Type) { // C widens it by itself
		v, signed = v.Args[0], v.Op == ir.OpSExt
	}
	e := p.value(v)
	if e.small {
		return e
	}
	return p.convert(e, v.Type, signed)
}

// address writes a getelementptr as C's own path to the object, where there is one.
func (p *printer) address(v *ir.Value) expr {
	if !p.hasPath(v) || p.strays[v] {
		return p.addressByBytes(v)
	}
	e, t := p.value(v.Args[0]), v.Elem
	if first := v.Args[1]; !first.IsZero() {
		e = e.pointer()
		e.text, e.prec, e.addressOf = e.within(postfix)+"["+p.index(first).text+"]", postfix, true
		if e.claimed != 0 {
			e.claimed = ir.AlignAt(e.claimed, p.layout.Size(t))
		}
	}
	for _, index := range v.Args[2:] {
		claimed, offset := cmp.Or(e.claimed, p.layout.Align(t)), p.layout.Offset(t, index.Imm)
		switch {
		case t.Kind == ir.KindArray:
			e.text = e.object().within(postfix) + "[" + p.index(index).text + "]"
			if !index.IsNumber() {
				offset = p.layout.Size(t.Elem)
			}
		case e.addressOf:
			e.text = e.within(postfix) + "." + fieldName(int(index.Imm))
		default:
			e.text = e.within(postfix) + "->" + fieldName(int(index.Imm))
		}
		e.prec, e.addressOf, e.claimed = postfix, true, ir.AlignAt(claimed, offset)
		t = t.Member(index.Imm)
	}
	e.bare = ""
	return e
}

// hasPath reports whether each step of a getelementptr is to a member that C has, and can take the address of.
func (p *printer) hasPath(gep *ir.Value) bool {
	t := gep.Elem
	for _, index := range gep.Args[2:] {
		if !t.IsAggregate() || !p.isAddressable(t) || t.Kind == ir.KindStruct && isBarredFromStructs(t.Member(index.Imm)) {
			return false
		}
		t = t.Member(index.Imm)
	}
	return p.isAddressable(t) && gep.Args[0].Type.Elem == gep.Elem && gep.Type.Elem == t
}

// addressByBytes adds up the offset. An address that may leave its object is computed on integers, where C allows that.
func (p *printer) addressByBytes(v *ir.Value) expr {
	size := p.module.SizeType()
	var terms []expr
	fixed := p.layout.Steps(v, func(index *ir.Value, stride uint64) {
		term := cast(p.typeName(size, false), p.index(index))
		if stride != 1 {
			term = infix(term, "*", p.number(ir.FromBits(size, stride), false).loosely(), multiplicative)
		}
		terms = append(terms, term)
	})
	if fixed != 0 || len(terms) == 0 {
		terms = append(terms, p.number(ir.FromBits(size, fixed), false))
	}
	offset, base := terms[0], p.value(v.Args[0]).pointer()
	for _, term := range terms[1:] {
		offset = infix(offset, "+", term, additive)
	}
	if p.strays[v] {
		return cast(p.typeName(v.Type, false), infix(cast("size_t", base), "+", offset, additive))
	}
	bytes := cast(p.pointerTo("uchar", v.Type.Space), base)
	return cast(p.typeName(v.Type, false), infix(bytes, "+", p.convert(offset, size, true), additive))
}

// numberBehind returns the constant that a pointer was made of, as the address of a function is, or nil.
func numberBehind(pointer *ir.Value) *ir.Value {
	for pointer.IsConstant() && pointer.Op == ir.OpBitcast {
		pointer = pointer.Args[0]
	}
	if pointer.Op == ir.OpIntToPtr && pointer.Args[0].Op == ir.OpConstInt {
		return pointer.Args[0]
	}
	return nil
}

func (p *printer) pointerConversion(v *ir.Value) expr {
	if number := numberBehind(v.Args[0]); number != nil && number.Type == v.Type && v.Type.Bits == p.layout.PointerBits {
		return p.plain(number) // an initializer can call no helper
	}
	x, from, to := p.value(v.Args[0]), v.Args[0].Type, v.Type
	switch {
	case from.Kind == ir.KindTarget || to.Kind == ir.KindTarget:
		fault.Refuse("OpenCL C cannot convert between a pointer and a handle, as from %s to %s", from, to)
	case !to.IsPointer():
		p.convertsPointers = true
		return cast(p.typeName(to, false), p.bitsOf(x.pointer(), from.Space))
	case !from.IsPointer():
		p.convertsPointers = true
		return p.pointerAt(p.convert(x, from, false), to)
	}
	if decays(v) && p.isAddressable(from.Elem) {
		return x.object()
	}
	e := cast(p.typeName(to, false), x.pointer())
	e.claimed = x.claimed // which a compiler carries through the cast
	return e
}

// hasOwnNull reports whether, on GPUs, 0 is an address like any other in a space, whose null pointer then has other bits.
func hasOwnNull(space ir.Space) bool { return space == ir.SpaceLocal || space == ir.SpacePrivate }

// bitsOf returns a pointer as an integer, which is 0 only for null: a module takes that for granted.
func (p *printer) bitsOf(pointer expr, space ir.Space) expr {
	if !hasOwnNull(space) {
		return cast("size_t", pointer)
	}
	return call(p.helper(addressHelpers(p.spaceName(space))[0]), pointer)
}

// pointerAt is the inverse of [printer.bitsOf].
func (p *printer) pointerAt(bits expr, t *ir.Type) expr {
	if !hasOwnNull(t.Space) {
		return cast(p.typeName(t, false), cast("size_t", bits))
	}
	return cast(p.typeName(t, false), call(p.helper(addressHelpers(p.spaceName(t.Space))[1]), bits))
}

// addressHelpers convert a pointer to an integer and back. They move every address but null up by a bias, which a size_t
// of 32 bits loses again.
func addressHelpers(space string) [2]helper {
	const bias = "(size_t)0x100000000ul"
	return [2]helper{
		{space + "_to_bits", "static size_t %s(const volatile " + space + " void* p)\n{\n\treturn p ? (size_t)p + " + bias + " : 0;\n}\n"},
		{"bits_to_" + space, "static " + space + " void* %s(size_t bits)\n{\n\treturn bits ? (" + space + " void*)(bits - " + bias + ") : 0;\n}\n"},
	}
}

// accessed returns the object that a load or a store of type t reaches, and whether its integers are signed.
func (p *printer) accessed(access, address *ir.Value, t *ir.Type) expr {
	if address.Op == ir.OpBitcast && !decays(address) && (address.IsConstant() || p.values[address.ID].text == "") {
		address = address.Args[0] // one cast will do
	}
	e, space := p.value(address), address.Type.Space
	natural := p.layout.Align(t)
	align := min(cmp.Or(access.Align(), natural), natural)
	if e.claimed != 0 && !e.rooted && (e.claimed > cmp.Or(access.Align(), natural) || e.claimed < align) {
		e = p.temporary(e, address.Type) // which hides the path from the compiler
	}
	var name string
	switch {
	case isReference(t):
		fault.Refuse("OpenCL C cannot keep %s in memory", p.handleName(t))
	case align < natural:
		name = p.misalignedName(t, align)
	case p.punned.has(space) && !isByte(t) && t.Kind != ir.KindTarget || t.Kind == ir.KindArray:
		name = p.aliasingName(t)
	case access.Has(ir.FlagVolatile) || e.readOnly && access.Op == ir.OpStore || address.Type.Elem != t:
		name = p.typeName(t, false)
	default:
		object := e.object()
		return expr{text: object.text, prec: object.prec, signed: e.signed && hasSign(t)}
	}
	if access.Has(ir.FlagVolatile) {
		name = qualified("volatile", name)
	}
	pointer := cast(p.pointerTo(name, space), e.pointer())
	if align < natural {
		return pointer.arrow("v")
	}
	return pointer.object()
}

func isByte(t *ir.Type) bool { return t.IsInt() && t.Bits == 8 }

func (p *printer) load(v *ir.Value) expr {
	if p.isEmpty(v.Type) {
		return p.constant(ir.Null(v.Type))
	}
	return p.accessed(v, v.Args[0], v.Type)
}

func (p *printer) store(v *ir.Value) {
	value, address := v.Args[0], v.Args[1]
	switch {
	case p.isEmpty(value.Type):
	case address.Type.Space == ir.SpaceConstant:
		fault.Refuse("a constant variable is written to")
	default:
		object := p.accessed(v, address, value.Type)
		p.say(object.text + " = " + p.as(value, object.signed).loosely().text + ";")
	}
}

// declareVariable declares a private or a local variable at the start of the function, and returns its address.
func (p *printer) declareVariable(v *ir.Value, wanted string) expr {
	if isReference(v.Elem) {
		fault.Refuse("OpenCL C cannot keep %s in a variable whose address is taken", p.handleName(v.Elem))
	}
	name := p.locals.claim(wanted, "var")
	p.declarations = append(p.declarations, p.variableDeclaration(v, name)+";")
	return expr{text: name, addressOf: true, rooted: true}
}

// variableDeclaration declares an alloca or a variable of the module.
func (u *unit) variableDeclaration(v *ir.Value, name string) string {
	t := v.Elem
	if !u.isAddressable(t) {
		t = u.module.Types.I8
	}
	element, lengths := u.declarator(t)
	if v.Type.Space != ir.SpacePrivate {
		element = qualified(u.spaceName(v.Type.Space), element)
	}
	if v.Align() > u.layout.Align(t) {
		lengths += alignedTo(v.Align())
	}
	return element + " " + name + lengths
}

func alignedTo(bytes uint64) string { return fmt.Sprintf(" __attribute__((aligned(%d)))", bytes) }
