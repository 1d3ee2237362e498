package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// builtinVariable returns the address of a built-in variable that holds a t. It is a deferred constant: an alloca whose
// operand is the contents. A function that only loads the variable never makes that alloca.
func (d *decoder) builtinVariable(variable spv.BuiltIn, t *ir.Type) *ir.Value {
	read := func(t *ir.Type, args ...*ir.Value) *ir.Value {
		return ir.Expr(ir.OpBuiltin, t, args...).SetBuiltin(ir.Variable(variable))
	}
	if !t.Scalar().IsInt() || ir.HasDimensions(variable) && t.Lanes() != 3 {
		d.reject("the built-in variable %s cannot have type %s", variable, t)
	}
	contents := read(t)
	if ir.HasDimensions(variable) {
		size := d.module.SizeType()
		contents = d.generate(t, func(dimension uint64) *ir.Value {
			component := read(size, d.small[dimension])
			switch {
			case t.Elem.Bits < size.Bits:
				return ir.Expr(ir.OpTrunc, t.Elem, component)
			case t.Elem.Bits > size.Bits:
				return ir.Expr(ir.OpZExt, t.Elem, component)
			}
			return component
		})
	}
	address := ir.Expr(ir.OpAlloca, d.types.Pointer(ir.SpacePrivate), contents)
	address.Elem = t
	return address
}

// builtinContents returns the part of a built-in variable that a load of a t from this pointer gives, as a deferred
// constant. It returns nil if the pointer leads elsewhere, or not to a known part.
func (d *decoder) builtinContents(pointer uint32, t *ir.Type) *ir.Value {
	address := d.unexpanded(pointer)
	if d.ids[pointer].flags&isDeferred == 0 {
		return nil
	}
	offset := uint64(0)
	for ; address.Op == ir.OpGEP || address.Op == ir.OpAddrSpaceCast; address = address.Args[0] {
		if address.Op == ir.OpGEP {
			step, ok := d.constantOffset(address)
			if offset += step; !ok {
				return nil
			}
		}
	}
	if address.Op != ir.OpAlloca {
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

// readBuiltinUse reads an instruction that takes a built-in variable apart without making the parts that it does not
// need, and reports whether the instruction is one.
func (d *decoder) readBuiltinUse(in spv.Instruction, t *ir.Type) bool {
	if len(in) < 4 {
		return false
	}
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
