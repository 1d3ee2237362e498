package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// chainForm tells the eight access chain instructions apart.
type chainForm struct {
	element  bool // the first index steps over whole pointees
	inBounds bool
	untyped  bool // the type to index is an operand
}

func chainFormOf(op spv.Op) (chainForm, bool) {
	switch op {
	case spv.OpAccessChain, spv.OpInBoundsAccessChain:
		return chainForm{inBounds: op == spv.OpInBoundsAccessChain}, true
	case spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain:
		return chainForm{element: true, inBounds: op == spv.OpInBoundsPtrAccessChain}, true
	case spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR:
		return chainForm{inBounds: op == spv.OpUntypedInBoundsAccessChainKHR, untyped: true}, true
	case spv.OpUntypedPtrAccessChainKHR, spv.OpUntypedInBoundsPtrAccessChainKHR:
		return chainForm{element: true, inBounds: op == spv.OpUntypedInBoundsPtrAccessChainKHR, untyped: true}, true
	}
	return chainForm{}, false
}

func (d *decoder) accessChain(form chainForm, t *ir.Type, result uint32, operands []uint32) *ir.Value {
	var elem *ir.Type
	if form.untyped {
		elem, operands = d.typeOf(operands[0]), operands[1:]
	}
	base, declared := d.valueOfKind(operands[0], ir.KindPointer), d.declaredType(operands[0])
	if !form.untyped {
		elem = d.pointee(declared)
	}
	d.sized(elem)
	d.inherit(result, operands[0])

	count := len(operands)
	if !form.element {
		count++
	}
	args := d.b.Func.NewArgs(count)[:0]
	if args = append(args, base); !form.element {
		args = append(args, d.small[0])
	}
	// The result follows the base, not t: the copy of a built-in variable is private, whatever the module declares.
	inside, address := elem, base.Type
	var notes []decoration
	for i, id := range operands[1:] {
		index := d.valueOfKind(id, ir.KindInt)
		if len(args) > 1 && inside.Component() != nil && i == len(operands)-2 {
			return d.matrixComponent(t, elem, inside, args, index)
		} else if len(args) > 1 {
			index, inside, notes = d.stepInto(inside, index, result)
		}
		if index.Type.IsVector() {
			d.needShape(t, index.Type)
			address = d.types.Like(t, address.Scalar())
		}
		args = append(args, index)
	}
	if d.needShape(t, address); t.Scalar() != declared.ir.Scalar() || base.Type.IsVector() && base.Type != address {
		d.reject("the result type is %s, but the base has type %s", t, declared.ir)
	}
	v := d.b.Emit(ir.OpGEP, address)
	if v.Args, v.Elem = args, elem; form.inBounds {
		v.Flags |= ir.FlagInBounds
	}
	d.attachDecorations(v, notes)
	return v
}

// inherit passes on to a derived pointer how accesses through it must be made.
func (d *decoder) inherit(derived, pointer uint32) {
	d.ids[derived].flags |= d.ids[pointer].flags & (isVolatile | isPacked)
}

// stepInto returns an index as LLVM takes it, the type that it selects, and the annotations on a struct's member.
func (d *decoder) stepInto(t *ir.Type, index *ir.Value, result uint32) (*ir.Value, *ir.Type, []decoration) {
	if t.IsVector() || t.Kind == ir.KindArray {
		return index, t.Elem, nil
	}
	field := d.relyOn(index, "the index of a struct's member", true).Uniform()
	if t.Kind != ir.KindStruct || field == nil || field.Imm >= t.Count() {
		d.reject("an index selects no member of %s", t)
	}
	if t.Packed {
		d.ids[result].flags |= isPacked
	}
	var notes []decoration
	for _, c := range d.members[member{d.structIDs[t], uint32(field.Imm)}] {
		switch d.spend(1); c.kind() {
		case spv.DecorationVolatile:
			d.ids[result].flags |= isVolatile
		case spv.DecorationUserSemantic:
			notes = append(notes, c)
		}
	}
	return d.i32(uint32(field.Imm)), t.Fields[field.Imm], notes
}

// sizeOf takes a pointer type as well as a pointer: the specification can be read either way.
func (d *decoder) sizeOf(t *ir.Type, operand uint32) *ir.Value {
	var pointer typeInfo
	if d.instruction(d.definition(operand).offset).TypeID() == 0 {
		pointer = d.typeInfo(operand)
	} else {
		pointer = d.declaredType(operand)
	}
	if pointer.pointee == 0 {
		d.reject("it needs a typed pointer")
	}
	return d.operate(ir.Core(spv.OpSizeOf), t, d.inMemory(d.sized(d.pointee(pointer))), ir.Undef(pointer.ir))
}
