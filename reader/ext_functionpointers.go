package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_function_pointers: the addresses of functions, and calls through them.

func (d *decoder) functionPointer(t *ir.Type, id uint32) *ir.Value {
	d.functionOf(id).addressTaken = true
	address := d.value(id)
	if !t.IsPointer() {
		d.reject("it cannot give %s", t)
	}
	if t != address.Type {
		return ir.Expr(ir.OpAddrSpaceCast, t, address)
	}
	return address
}

func (d *decoder) readIndirectCall(in spv.Instruction, t *ir.Type) *ir.Value {
	if len(in) < 4 {
		d.reject("too few operands")
	}
	// LLVM calls only through pointers into the space that holds functions.
	callee := d.b.Cast(ir.OpAddrSpaceCast, d.pointer(in[3]), d.types.Pointer(ir.SpacePrivate))
	params := make([]*ir.Type, len(in)-4)
	for i, id := range in[4:] {
		params[i] = d.value(id).Type
	}
	v := d.call(callee, d.types.Func(t, params, false), t, in[4:])
	attributes := &ir.Attributes{Params: make([]ir.AttributeSet, len(params))}
	for c := range d.decorations(in[2]) {
		if c.kind() != spv.DecorationArgumentAttributeINTEL {
			continue
		}
		index, attribute := c[1], decoration{uint32(spv.DecorationFuncParamAttr), c[2]}
		if index >= uint32(len(params)) {
			d.reject("ArgumentAttributeINTEL names argument %d of %d", index, len(params))
		}
		attributes.Params[index], _ = d.addAttribute(attributes.Params[index], attribute, params[index], d.pointee(d.declaredType(in[4+index])))
		v.SetAttributes(attributes)
	}
	return v
}
