package link

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// typeCopier gives the types of any modules their equals in one table. Its pointers are opaque, so no type holds itself.
type typeCopier struct {
	to *ir.Types
	// spaces gives another address space for each that has an entry.
	spaces map[ir.Space]ir.Space
	// isNameless says which structs lose their identity, and so become one with all that have the same members.
	isNameless func(*ir.Type) bool
	// constant gives the image of an open length.
	constant func(*ir.Value) *ir.Value
	known    map[*ir.Type]*ir.Type
	structs  map[structKey]*ir.Type
}

// structKey makes one struct of those that several units have from one header.
type structKey struct {
	name    string
	members *ir.Type // a literal struct, or nil for an opaque one
}

func newTypeCopier(to *ir.Types, isNameless func(*ir.Type) bool) *typeCopier {
	return &typeCopier{to: to, isNameless: isNameless, known: map[*ir.Type]*ir.Type{}, structs: map[structKey]*ir.Type{}}
}

func always(*ir.Type) bool { return true }

// of returns the image of t, and nil for nil.
func (c *typeCopier) of(t *ir.Type) *ir.Type {
	image := c.known[t]
	if image == nil && t != nil {
		image = c.rebuild(t)
		c.known[t] = image
	}
	return image
}

func (c *typeCopier) rebuild(t *ir.Type) *ir.Type {
	if t.IsPointer() {
		if space, differs := c.spaces[t.Space]; differs {
			return c.to.Pointer(space)
		}
		return c.to.Pointer(t.Space)
	}
	fields := make([]*ir.Type, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = c.of(field)
	}
	switch t.Kind {
	case ir.KindInt:
		return c.to.Int(t.Bits)
	case ir.KindFloat:
		if t.Brain {
			return c.to.BFloat()
		}
		return c.to.FloatOf(t.Bits)
	case ir.KindVector:
		return c.to.Vector(c.of(t.Elem), t.Lanes())
	case ir.KindArray:
		if t.Length != nil && c.constant != nil {
			return c.to.OpenArray(c.of(t.Elem), t.Len, c.constant(t.Length))
		}
		return c.to.Array(c.of(t.Elem), t.Len)
	case ir.KindStruct:
		return c.structOf(t, fields)
	case ir.KindFunc:
		return c.to.Func(c.of(t.Elem), fields, t.Variadic)
	case ir.KindTarget:
		return c.to.Target(t.Name, fields, t.Ints)
	case ir.KindLabel:
		return c.to.Label
	case ir.KindMetadata:
		return c.to.Metadata
	case ir.KindToken:
		return c.to.Token
	}
	return c.to.Void
}

func (c *typeCopier) structOf(t *ir.Type, fields []*ir.Type) *ir.Type {
	if t.Opaque {
		return c.to.NamedOpaque(t.Name)
	}
	key := structKey{t.Name, c.to.Struct(t.Packed, fields...)}
	if !t.Identified || c.isNameless(t) {
		return key.members
	}
	if c.structs[key] == nil {
		c.structs[key] = c.to.NewStruct(t.Name).SetBody(t.Packed, fields...)
	}
	return c.structs[key]
}

// TypeIn returns the equal of a type of any module in m.
func TypeIn(m *ir.Module, t *ir.Type) *ir.Type { return newTypeCopier(m.Types, always).of(t) }
