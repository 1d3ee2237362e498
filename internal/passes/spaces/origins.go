// Package spaces finds the address space that a pointer comes from, and makes accesses use that space.
//
// Legalization uses it to get rid of casts that SPIR-V lacks, and the targets to get rid of generic accesses.
package spaces

import "github.com/spirvbridge/spirvbridge/internal/ir"

// A Rule says which casts hide where a pointer comes from.
type Rule struct {
	// Hides is asked about each addrspacecast of one pointer.
	Hides func(cast *ir.Value) bool
	// Interchangeable says that the spaces on both sides of such a cast have the same null pointer, and that a further
	// cast may start from either.
	Interchangeable bool
}

// Generic is the rule that sees through casts to the generic space. On GPUs, null differs between it and the others.
func Generic() Rule {
	return Rule{Hides: func(cast *ir.Value) bool { return cast.Type.Space == ir.SpaceGeneric }}
}

// Sources returns the operands of which the pointer v is one, or lies at an offset from one. They share v's memory.
func Sources(v *ir.Value) []*ir.Value {
	switch {
	case !v.Type.IsPointer():
		return nil
	case v.Op == ir.OpGEP, v.Op == ir.OpBitcast && v.Args[0].Type.IsPointer():
		return v.Args[:1]
	case v.Op == ir.OpSelect:
		return v.Args[1:]
	case v.Op == ir.OpPhi, v.Op == ir.OpFreeze:
		return v.Args
	}
	return nil
}

// Origins knows, of one function as it was, the pointers that come only from hiding casts out of one space.
type Origins struct {
	rule Rule
	// types has, by ID, nil while nothing is known, then the type before the casts, then the value's own if that is all
	// that can be said.
	types []*ir.Type
}

// Find returns the origins of f's pointers, or nil if none has any.
func Find(f *ir.Function, rule Rule) *Origins {
	o := &Origins{rule: rule}
	if !o.hidesAny(f) {
		return nil
	}
	o.types = make([]*ir.Type, f.ValueCount())
	users := make([][]*ir.Value, f.ValueCount())
	var changed []*ir.Value
	meet := func(v *ir.Value, t *ir.Type) {
		switch known := o.types[v.ID]; known {
		case t, v.Type:
			return
		case nil:
			o.types[v.ID] = t
		default:
			o.types[v.ID] = v.Type
		}
		changed = append(changed, v)
	}
	settle := func() {
		for len(changed) > 0 {
			v := changed[len(changed)-1]
			changed = changed[:len(changed)-1]
			for _, user := range users[v.ID] {
				meet(user, o.types[v.ID])
			}
		}
	}
	for v := range f.Instructions() {
		sources := Sources(v)
		if len(sources) == 0 && v.Type.IsPointer() {
			meet(v, o.uncast(v).Type)
		}
		for _, source := range sources {
			switch {
			case o.isNowhere(source):
			case source.IsConstant(), source.Op == ir.OpParam:
				meet(v, o.uncast(source).Type)
			default:
				users[source.ID] = append(users[source.ID], v)
			}
		}
	}
	settle()
	for v := range f.Instructions() { // what comes from nowhere alone keeps its space
		if v.Type.IsPointer() && o.types[v.ID] == nil {
			meet(v, v.Type)
		}
	}
	settle()
	return o
}

// Of returns the type that a pointer had before the casts, or nil if it has no one such type.
func (o *Origins) Of(pointer *ir.Value) *ir.Type {
	origin := o.uncast(pointer).Type
	if !pointer.IsConstant() && int(pointer.ID) < len(o.types) {
		origin = o.types[pointer.ID]
	}
	if origin == pointer.Type {
		return nil
	}
	return origin
}

func (o *Origins) hides(v *ir.Value) bool {
	return v.Op == ir.OpAddrSpaceCast && v.Type.IsPointer() && v.Args[0].Op != ir.OpFunction && o.rule.Hides(v)
}

func (o *Origins) hidesAny(f *ir.Function) bool {
	for v := range f.Instructions() {
		if o.hides(v) {
			return true
		}
		for _, arg := range v.Args {
			if arg.Has(ir.FlagConstant) && o.hides(arg) {
				return true
			}
		}
	}
	return false
}

// uncast returns the operand of a hiding cast, and any other value as it is.
func (o *Origins) uncast(v *ir.Value) *ir.Value {
	if o.hides(v) {
		return v.Args[0]
	}
	return v
}

// isNowhere reports whether a pointer could as well be in any space.
func (o *Origins) isNowhere(pointer *ir.Value) bool {
	return pointer.IsUndef() || pointer.Op == ir.OpConstNull && o.rule.Interchangeable
}
