package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPIR-V can take the address of one lane of a vector of bools, which LLVM packs into bits. The address may go anywhere,
// so a module that takes one keeps all of its bools in memory as bytes. SPIR-V gives them no layout to contradict.

// chooseBoolLayout turns to bytes if some access chain ends at a lane of bools.
func (d *decoder) chooseBoolLayout() {
	if !d.mayAddressBoolLanes() {
		return
	}
	for i := range d.functions {
		f := &d.functions[i]
		for offset, in := range spv.Instructions(d.span(f.start, f.end), int(f.start)) {
			form, isChain := chainFormOf(in.Op())
			if !isChain {
				continue
			}
			d.at = uint32(offset)
			d.walkShape(in)
			if d.endsAtBoolLane(form, in[3:]) {
				d.storeSymbolsAsBytes()
				return
			}
		}
	}
}

// mayAddressBoolLanes spares nearly every module the search, by its types alone.
func (d *decoder) mayAddressBoolLanes() bool {
	var hasVector, hasPointer bool
	for _, info := range d.typeInfos {
		hasVector = hasVector || info.ir.IsVector() && info.ir.Elem.IsBool()
	}
	for i := 0; hasVector && !hasPointer && i < len(d.typeInfos); i++ {
		info := d.typeInfos[i]
		hasPointer = info.ir.IsPointer() && (info.pointee == 0 || d.pointee(info).IsBool())
	}
	return hasPointer
}

func (d *decoder) endsAtBoolLane(form chainForm, operands []uint32) bool {
	var t *ir.Type
	if form.untyped {
		t, operands = d.typeOf(operands[0]), operands[1:]
	} else {
		t = d.pointee(d.declaredType(operands[0]))
	}
	indices := operands[1:]
	if form.element {
		indices = indices[1:]
	}
	for _, id := range indices {
		switch {
		case t == nil:
			return false
		case t.IsVector():
			return t.Elem.IsBool()
		case t.Kind != ir.KindStruct:
			t = t.Elem
		case d.constantInt(id) < t.Count():
			t = t.Fields[d.constantInt(id)]
		}
	}
	return false
}

// inMemory returns the type of what memory holds for a value of type t.
func (d *decoder) inMemory(t *ir.Type) *ir.Type {
	if d.boolBytes == nil {
		return t
	}
	return d.boolBytes.Of(t)
}

// storeSymbolsAsBytes gives variables, and what parameters point to, their types in memory.
func (d *decoder) storeSymbolsAsBytes() {
	d.boolBytes = ir.NewTypeMap(d.types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		if t.IsBool() {
			return d.types.I8
		}
		return nil
	})
	constants := ir.ConstantMap{Replace: d.addressInMemory}
	for _, g := range d.module.Globals {
		g.Elem = d.inMemory(g.Elem)
		if g.Init != nil {
			g.Init = d.constantInMemory(constants.Of(g.Init))
		}
	}
	for i := range d.functions {
		f := &d.functions[i]
		f.call.SetAttributes(d.boolBytes.Attributes(f.call.Attributes()))
	}
	for _, f := range d.module.Functions {
		f.SetAttributes(d.boolBytes.Attributes(f.Attributes()))
		f.ResultPointee = d.inMemory(f.ResultPointee)
		for _, param := range f.Params {
			param.Elem = d.inMemory(param.Elem)
		}
	}
}

// addressInMemory makes a constant address index the type that memory holds.
func (d *decoder) addressInMemory(c *ir.Value) *ir.Value {
	if c.Op == ir.OpGEP {
		return c.Retyped(c.Type, d.inMemory(c.Elem))
	}
	return c
}

func (d *decoder) constantInMemory(c *ir.Value) *ir.Value {
	t := d.inMemory(c.Type)
	switch {
	case t == c.Type:
		return c
	case c.IsZero():
		return ir.Null(t)
	case c.IsUndef():
		return ir.Undef(t)
	case c.IsNumber():
		return ir.FromBits(t, c.Imm)
	case !c.HasMembers():
		d.refuse("a bool in an initializer depends on an address")
	}
	d.spend(t.Count())
	members := make([]*ir.Value, t.Count())
	for i := range members {
		members[i] = d.constantInMemory(c.Member(uint64(i)))
	}
	return ir.Aggregate(t, members...)
}

// accessBoolsAsBytes converts what a function loads and stores.
func (d *decoder) accessBoolsAsBytes(f *ir.Function) {
	constants := ir.ConstantMap{Replace: d.addressInMemory}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		for i, arg := range v.Args {
			if arg.IsConstant() {
				v.Args[i] = constants.Of(arg)
			}
		}
		switch {
		case v.Op == ir.OpGEP:
			v.Elem = d.inMemory(v.Elem)
		case v.Op == ir.OpStore:
			v.Args[0] = d.convertBools(b, v.Args[0], d.inMemory(v.Args[0].Type))
		case v.Op == ir.OpLoad && d.inMemory(v.Type) != v.Type:
			bytes := b.Func.Copy(v)
			bytes.Type = d.inMemory(v.Type)
			return d.convertBools(b, b.Append(bytes), v.Type)
		}
		return v
	})
}

// convertBools turns each bool in x into a byte, or the reverse, to give it the type t.
func (d *decoder) convertBools(b *ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case x.Type == t:
		return x
	case x.IsZero():
		return ir.Null(t)
	case !t.IsAggregate():
		return b.Resize(x, t, false)
	}
	d.spend(t.Count())
	members := make([]*ir.Value, t.Count())
	for i := range members {
		members[i] = d.convertBools(b, b.Extract(x, i), t.Member(uint64(i)))
	}
	return b.Compose(t, members...)
}
