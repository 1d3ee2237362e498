package reader

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// builtinVariable returns the address of a built-in variable that holds a t. It is a deferred constant: an alloca whose
// operand is the contents. A function that only loads the variable never makes that alloca.
func (d *decoder) builtinVariable(variable spv.BuiltIn, t *ir.Type) *ir.Value {
	read := func(t *ir.Type, args ...*ir.Value) *ir.Value {
		return ir.Expr(ir.OpBuiltin, t, args...).SetBuiltin(ir.Variable(variable))
	}
	lanes := d.module.VariableType(variable, t).Lanes()
	if ir.HasDimensions(variable) {
		lanes = 3
	}
	if !ir.Integers.Holds(t) || t.Lanes() != lanes {
		d.reject("the built-in variable %s cannot have type %s", variable, t)
	}
	contents := read(t)
	if ir.HasDimensions(variable) {
		size := d.module.SizeType()
		component := func(dimension int) *ir.Value {
			component := read(size, d.small[dimension])
			switch {
			case t.Elem.Bits < size.Bits:
				return ir.Expr(ir.OpTrunc, t.Elem, component)
			case t.Elem.Bits > size.Bits:
				return ir.Expr(ir.OpZExt, t.Elem, component)
			}
			return component
		}
		contents = ir.Aggregate(t, component(0), component(1), component(2))
	}
	address := ir.Expr(ir.OpAlloca, d.types.Pointer(ir.SpacePrivate), contents)
	address.Elem = t
	return address
}

// builtinPlace returns the built-in variable that a pointer leads into, and the offset in it. The variable is nil if the
// pointer leads elsewhere, or not to a known place.
func (d *decoder) builtinPlace(pointer uint32) (variable *ir.Value, offset uint64) {
	const maxSteps = 8
	address := d.unexpanded(pointer)
	if d.ids[pointer].flags&isDeferred == 0 {
		return nil, 0
	}
	for range maxSteps {
		switch address.Op {
		case ir.OpAlloca:
			return address, offset
		case ir.OpGEP:
			step, known := d.constantOffset(address)
			if offset += step; !known {
				return nil, 0
			}
		case ir.OpAddrSpaceCast:
		default:
			return nil, 0
		}
		address = address.Args[0]
	}
	return nil, 0
}

// builtinAddress returns, as a deferred constant, an address that an instruction computes from a built-in variable and
// constants. It returns nil for any other instruction.
func (d *decoder) builtinAddress(in spv.Instruction, t *ir.Type) *ir.Value {
	operands := in[3:]
	if form, isChain := chainFormOf(in.Op()); form.untyped {
		operands = operands[1:]
	} else if !isChain && in.Op() != spv.OpBitcast && in.Op() != spv.OpPtrCastToGeneric {
		return nil
	}
	if variable, _ := d.builtinPlace(operands[0]); variable == nil {
		return nil
	}
	if slices.ContainsFunc(operands[1:], func(index uint32) bool { return d.unexpanded(index).Op != ir.OpConstInt }) {
		return nil
	}
	base, block := d.unexpanded(operands[0]), d.b.Block
	aside := &ir.Block{ID: block.ID}
	d.b.Block, d.deferring = aside, true
	v := d.expression(in.Op(), t, in[2], in[3:])
	d.b.Block, d.deferring = block, false
	if v == base {
		return v
	} else if len(aside.Instrs) != 1 || v.Op != ir.OpGEP && v.Op != ir.OpAddrSpaceCast {
		return nil
	}
	return v.With(ir.FlagConstant)
}

// builtinContents returns the part of a built-in variable that a load of a t from this pointer gives, as a deferred
// constant, or nil.
func (d *decoder) builtinContents(pointer uint32, t *ir.Type) *ir.Value {
	address, offset := d.builtinPlace(pointer)
	if address == nil {
		return nil
	}
	contents, size := address.Args[0], d.module.Layout.Size(t)
	switch {
	case contents.Type == t && offset == 0:
		return contents
	case contents.HasMembers() && contents.Type.Elem == t && offset%size == 0 && offset/size < contents.Type.Len:
		return contents.Member(offset / size)
	}
	return nil
}

func (d *decoder) constantOffset(gep *ir.Value) (offset uint64, ok bool) {
	t := gep.Elem
	for i, index := range gep.Args[1:] {
		if index.Op != ir.OpConstInt {
			return 0, false
		} else if i == 0 {
			offset = uint64(index.Signed()) * d.module.Layout.Size(t)
		} else {
			offset, t = offset+d.module.Layout.Offset(t, uint64(index.Signed())), t.Member(index.Imm)
		}
	}
	return offset, true
}

// mayUseBuiltin reports whether an instruction with a result has a deferred constant where a base can be.
func (d *decoder) mayUseBuiltin(in spv.Instruction) bool {
	place := 3
	if form, _ := chainFormOf(in.Op()); form.untyped {
		place++
	}
	if place >= len(in) || in[place] >= uint32(len(d.ids)) {
		return false
	}
	def := &d.ids[in[place]]
	return (def.global || d.isOwn(def)) && def.flags&isDeferred != 0
}

// readBuiltinUse reads an instruction that takes a built-in variable apart without making the parts that it does not
// need, and reports whether the instruction is one.
func (d *decoder) readBuiltinUse(in spv.Instruction, t *ir.Type) bool {
	var part *ir.Value
	switch in.Op() {
	case spv.OpLoad:
		part = d.builtinContents(in[3], t)
	case spv.OpCompositeExtract:
		whole := d.unexpanded(in[3])
		if d.ids[in[3]].flags&isDeferred != 0 && len(in) == 5 && whole.Op == ir.OpConstAggregate &&
			uint64(in[4]) < whole.Type.Count() && whole.Args[in[4]].Type == t {
			part = whole.Args[in[4]]
		}
	default:
		if t.IsPointer() {
			part = d.builtinAddress(in, t)
		}
	}
	switch {
	case part == nil:
		return false
	case part.Builtin().Op == spv.OpLoad:
		d.define(in[2], d.b.Emit(ir.OpBuiltin, t, part.Args...).SetBuiltin(part.Builtin()), 0)
	default:
		d.define(in[2], part, 0)
		d.ids[in[2]].flags |= isDeferred
	}
	return true
}
