package ir

import (
	"fmt"
	"strconv"
	"strings"
)

// Kind is the class of a [Type].
type Kind uint8

// The kinds of type, with the fields that each uses.
const (
	KindVoid    Kind = iota
	KindInt          // Bits
	KindFloat        // Bits (16, 32 or 64), Brain
	KindPointer      // Space; Elem is the pointee, or nil when opaque
	KindVector       // Elem, Len
	KindArray        // Elem, Len
	KindStruct       // Fields, Packed; a named one has Identified, Name and perhaps Opaque
	KindFunc         // Elem is the result, Fields the parameters; Variadic
	KindTarget       // Name, Fields, Ints: target("name", fields..., ints...)
	KindLabel
	KindMetadata
	KindToken
)

// Space is an address space.
type Space uint32

// SPIR's address spaces.
const (
	SpacePrivate  Space = 0
	SpaceGlobal   Space = 1
	SpaceConstant Space = 2
	SpaceLocal    Space = 3
	SpaceGeneric  Space = 4
	SpaceDevice   Space = 5 // SPV_INTEL_usm_storage_classes
	SpaceHost     Space = 6 // SPV_INTEL_usm_storage_classes
	SpaceInput    Space = 7
	SpaceOutput   Space = 8
	SpaceCode     Space = 9 // SPV_INTEL_function_pointers
)

// IsGlobal reports whether s is the global space, or one of the two parts of it that USM tells apart.
func (s Space) IsGlobal() bool { return s == SpaceGlobal || s == SpaceDevice || s == SpaceHost }

// Type is a type. Types are interned by [Types], so equal types are equal pointers.
type Type struct {
	Kind       Kind
	Brain      bool // bfloat, not half
	Packed     bool
	Variadic   bool
	Identified bool // a struct that is equal only to itself; its Name may be empty, or another's too
	Opaque     bool // an identified struct with no body
	Bits       uint32
	Space      Space
	// ID is dense within a module, for side tables. It depends on scheduling: never order output by it.
	ID     int32
	Len    uint64
	Elem   *Type
	Fields []*Type
	Name   string
	Ints   []uint32
	// Length is nil but for an array whose length is open: see [Types.OpenArray].
	Length *Value
}

// IsVoid reports whether t is void.
func (t *Type) IsVoid() bool { return t.Kind == KindVoid }

// IsInt reports whether t is a scalar integer, i1 included.
func (t *Type) IsInt() bool { return t.Kind == KindInt }

// IsBool reports whether t is i1.
func (t *Type) IsBool() bool { return t.Kind == KindInt && t.Bits == 1 }

// IsFloat reports whether t is a scalar of floating point.
func (t *Type) IsFloat() bool { return t.Kind == KindFloat }

// IsPointer reports whether t is a scalar pointer.
func (t *Type) IsPointer() bool { return t.Kind == KindPointer }

// IsVector reports whether t is a vector.
func (t *Type) IsVector() bool { return t.Kind == KindVector }

// IsAggregate reports whether t is an array or a struct.
func (t *Type) IsAggregate() bool { return t.Kind == KindArray || t.Kind == KindStruct }

// Scalar returns the element of a vector, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == KindVector {
		return t.Elem
	}
	return t
}

// Lanes returns the length of a vector, and 1 for any other type.
func (t *Type) Lanes() int {
	if t.Kind == KindVector {
		return int(t.Len)
	}
	return 1
}

// Count returns how many members a vector, an array or a struct has.
func (t *Type) Count() uint64 {
	if t.Kind == KindStruct {
		return uint64(len(t.Fields))
	}
	return t.Len
}

// Member returns the type of a member of a vector, an array or a struct, or nil if there is no such field.
func (t *Type) Member(index uint64) *Type {
	switch {
	case t.Kind == KindVector || t.Kind == KindArray:
		return t.Elem
	case t.Kind == KindStruct && index < uint64(len(t.Fields)):
		return t.Fields[index]
	}
	return nil
}

// String spells t much as LLVM does, for messages. A long type is cut short.
func (t *Type) String() string {
	var text strings.Builder
	t.spell(&text)
	return text.String()
}

func (t *Type) spell(text *strings.Builder) {
	list := func(open, end string) {
		text.WriteString(open)
		for i, field := range t.Fields {
			if text.Len() > 200 {
				break
			} else if i > 0 {
				text.WriteString(", ")
			}
			field.spell(text)
		}
		for _, value := range t.Ints {
			fmt.Fprintf(text, ", %d", value)
		}
		text.WriteString(end)
	}
	switch {
	case t == nil:
		text.WriteString("no type")
	case text.Len() > 200:
		text.WriteString("...")
	case t.Kind == KindInt:
		fmt.Fprintf(text, "i%d", t.Bits)
	case t.Kind == KindPointer:
		t.spellPointer(text)
	case t.Kind == KindVector:
		fmt.Fprintf(text, "<%d x ", t.Len)
		t.Elem.spell(text)
		text.WriteByte('>')
	case t.Kind == KindArray:
		fmt.Fprintf(text, "[%d x ", t.Len)
		t.Elem.spell(text)
		text.WriteByte(']')
	case t.Identified:
		text.WriteString("%" + strings.Trim(strconv.Quote(t.Name), `"`))
	case t.Kind == KindStruct && t.Packed:
		list("<{ ", " }>")
	case t.Kind == KindStruct:
		list("{ ", " }")
	case t.Kind == KindFunc:
		t.Elem.spell(text)
		list(" (", ")")
	case t.Kind == KindTarget && len(t.Fields) > 0:
		list(fmt.Sprintf("target(%q, ", t.Name), ")")
	case t.Kind == KindTarget:
		list(fmt.Sprintf("target(%q", t.Name), ")")
	default:
		text.WriteString(t.Keyword())
	}
}

func (t *Type) spellPointer(text *strings.Builder) {
	if t.Elem == nil {
		text.WriteString("ptr")
	} else {
		t.Elem.spell(text)
	}
	if t.Space != 0 {
		fmt.Fprintf(text, " addrspace(%d)", t.Space)
	}
	if t.Elem != nil {
		text.WriteByte('*')
	}
}

// Keyword returns LLVM's word for a type that is one word (void, float, label), and "" for any other.
func (t *Type) Keyword() string {
	switch {
	case t.Kind == KindVoid:
		return "void"
	case t.Kind == KindLabel:
		return "label"
	case t.Kind == KindMetadata:
		return "metadata"
	case t.Kind == KindToken:
		return "token"
	case t.Kind != KindFloat:
		return ""
	case t.Brain:
		return "bfloat"
	case t.Bits == 16:
		return "half"
	case t.Bits == 32:
		return "float"
	}
	return "double"
}
