package cltype

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A type that is nested deeper or is larger counts as opaque, so that nothing which follows layouts can overflow.
const (
	maxDepth = 64
	maxSize  = 1<<31 - 1
)

// Layouts describes the types of one module's IR, for the packages that have such a module. It is for one goroutine.
type Layouts struct {
	layout *ir.Layout
	known  map[*ir.Type]*Type
}

// NewLayouts returns the layouts of a module.
func NewLayouts(layout *ir.Layout) *Layouts { return &Layouts{layout, map[*ir.Type]*Type{}} }

// Of describes a type. The IR's integers have no sign, and become signed here. A pointer is an unsigned integer.
func (l *Layouts) Of(t *ir.Type) *Type {
	if l.known[t] == nil {
		described := l.describe(t)
		if described == nil || described.depth > maxDepth || l.layout.Size(t) > maxSize {
			described = Opaque(nameOf(t))
		}
		l.known[t] = described
	}
	return l.known[t]
}

func (l *Layouts) describe(t *ir.Type) *Type {
	switch t.Kind {
	case ir.KindInt:
		if t.IsBool() {
			return ScalarOf(UChar)
		}
		return scalarOfWidth(t.Bits, Char, Short, Int, Long)
	case ir.KindFloat:
		if !t.Brain {
			return scalarOfWidth(t.Bits, Half, Float, Double)
		}
	case ir.KindPointer:
		return scalarOfWidth(l.layout.PointerBits, UInt, ULong)
	case ir.KindVector:
		if lane := l.Of(t.Elem); lane.Kind == KindScalar {
			return VectorOf(lane.Scalar, t.Lanes())
		}
	case ir.KindArray:
		if elem := l.Of(t.Elem); elem.Kind != KindOpaque && t.Len <= maxSize {
			return ArrayOf(elem, int(t.Len))
		}
	case ir.KindStruct:
		if !t.Opaque {
			return l.describeStruct(t)
		}
	}
	return nil
}

func (l *Layouts) describeStruct(t *ir.Type) *Type {
	described := &Type{Kind: KindStruct, Name: nameOf(t), Size: int(l.layout.Size(t)), Align: int(l.layout.Align(t))}
	for i, field := range t.Fields {
		member := l.Of(field)
		if member.Kind == KindOpaque {
			return nil
		}
		described.Fields = append(described.Fields, Field{int(l.layout.Offset(t, uint64(i))), member})
		described.Numbers += member.Numbers
		described.depth = max(described.depth, member.depth+1)
	}
	return described
}

func scalarOfWidth(bits uint32, choices ...Scalar) *Type {
	for _, s := range choices {
		if uint32(8*s.Size()) == bits {
			return ScalarOf(s)
		}
	}
	return nil
}

// nameOf names a struct as its source did, and any other type as LLVM does.
func nameOf(t *ir.Type) string {
	keyword, tag, _ := strings.Cut(t.Name, ".")
	switch {
	case t.Kind != ir.KindStruct:
		return t.String()
	case t.Name == "":
		return "struct anonymous"
	case tag != "" && (keyword == "struct" || keyword == "union" || keyword == "class"):
		return keyword + " " + tag
	}
	return "struct " + t.Name
}
