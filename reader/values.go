package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// value returns the operand that an id names, having checked that it is a value that can be used here.
func (d *decoder) value(id uint32) *ir.Value {
	if ids := d.ids; uint(id) < uint(len(ids)) { // most are plain constants, or were made in the entry or this block
		def := &ids[id]
		if (def.global || d.isOwn(def) && (def.index == 0 || int32(def.index) == d.b.Block.ID)) && def.value != nil && def.flags&isDeferred == 0 {
			return def.value
		}
	}
	v := d.unexpanded(id)
	if d.ids[id].flags&isDeferred != 0 && d.function != nil && !d.deferring {
		return d.expand(v)
	}
	return v
}

// unexpanded is like value, but leaves a deferred constant as it is.
func (d *decoder) unexpanded(id uint32) *ir.Value {
	def := d.definition(id)
	switch {
	case def.global:
		if def.value == nil {
			d.build(def)
		}
		if def.value == nil {
			d.reject("%%%d is not a value", id)
		}
	case !d.isOwn(def):
		d.reject("%%%d belongs to another function", id)
	case def.value == nil:
		d.reject("%%%d is not a value that is defined before this use", id)
	case def.index != 0 && int32(def.index) != d.b.Block.ID && !d.dominators().Dominates(d.blocks[def.index].Block, d.b.Block):
		d.reject("%%%d is not defined on every path to this use", id)
	}
	return def.value
}

func (d *decoder) isOwn(def *definition) bool {
	return def.offset-d.firstOffset < d.offsets
}

// typedValue returns an operand that must have type t.
func (d *decoder) typedValue(id uint32, t *ir.Type) *ir.Value {
	v := d.value(id)
	if v.Type != t {
		d.reject("%%%d has type %s, but %s is needed", id, v.Type, t)
	}
	return v
}

// valueOfKind returns a scalar or vector operand whose elements must be of this kind.
func (d *decoder) valueOfKind(id uint32, kind ir.Kind) *ir.Value {
	v := d.value(id)
	if v.Type.Kind != kind {
		d.needKind(v.Type, kind)
	}
	return v
}

func (d *decoder) needKind(t *ir.Type, kind ir.Kind) {
	if t.Scalar().Kind != kind {
		names := [...]string{ir.KindInt: "an integer", ir.KindFloat: "a floating-point", ir.KindPointer: "a pointer"}
		d.reject("%s type is needed, not %s", names[kind], t)
	}
}

// scalar returns an operand that must be a scalar of this kind.
func (d *decoder) scalar(id uint32, kind ir.Kind) *ir.Value {
	v := d.value(id)
	if v.Type.Kind != kind {
		d.needKind(v.Type, kind)
		d.reject("%%%d must be a scalar, not %s", id, v.Type)
	}
	return v
}

func (d *decoder) pointer(id uint32) *ir.Value { return d.scalar(id, ir.KindPointer) }

// needShape checks that both types are scalars, or vectors of one length.
func (d *decoder) needShape(a, b *ir.Type) {
	if a != b && (a.IsVector() != b.IsVector() || a.Lanes() != b.Lanes()) {
		d.reject("%s and %s differ in length", a, b)
	}
}

func (d *decoder) needResult(t, computed *ir.Type) {
	if t != computed {
		d.reject("the result type is %s, but the operands give %s", t, computed)
	}
}

// expand turns a deferred constant into instructions at the start of the function, once. Deferred constants are
// samplers, built-in variables, and the operations on addresses for which LLVM has no constant expression.
func (d *decoder) expand(c *ir.Value) *ir.Value {
	if !isCompound(c) {
		return c
	} else if m, global := d.compounds[c]; global && !m.deferred {
		return c
	} else if v := d.expanded[c]; v != nil {
		return v
	}
	args := make([]*ir.Value, len(c.Args))
	for i, arg := range c.Args {
		args[i] = d.expand(arg)
	}
	var v *ir.Value
	d.inPrologue(func() {
		switch c.Op {
		case ir.OpConstAggregate:
			v = d.b.Compose(c.Type, args...)
		case ir.OpAlloca:
			v = d.alloca(c.Elem)
			d.b.Store(args[0], v, 0)
		default:
			v = d.b.Append(d.b.Func.Copy(c))
			copy(v.Args, args)
		}
	})
	if d.expanded == nil {
		d.expanded = map[*ir.Value]*ir.Value{}
	}
	d.expanded[c] = v
	return v
}
