package cltype

import (
	"iter"
	"strconv"
	"strings"
)

// A Kind tells types apart by their shape.
type Kind uint8

// The kinds of type.
const (
	KindOpaque Kind = iota // it has no layout that a host could know: void, an incomplete struct
	KindScalar
	KindVector
	KindArray
	KindStruct
)

// A Type is the layout of a value in device memory.
type Type struct {
	Kind   Kind
	Name   string  // as written in OpenCL C
	Scalar Scalar  // of a scalar or vector
	Count  int     // lanes of a vector, elements of an array
	Elem   *Type   // of a vector or array
	Fields []Field // of a struct
	Size   int     // in bytes, with padding
	Align  int
	// Numbers counts the scalars in a value, without the padding lane of a three-lane vector.
	Numbers int
}

// A Field is a member of a struct.
type Field struct {
	Offset int
	Type   *Type
}

// ScalarOf returns the type of a single number.
func ScalarOf(s Scalar) *Type {
	return &Type{Kind: KindScalar, Name: s.String(), Scalar: s, Size: s.Size(), Align: s.Size(), Numbers: 1}
}

// VectorOf returns a vector type. Three lanes take the room of four.
func VectorOf(s Scalar, lanes int) *Type {
	size := s.Size() * lanes
	if lanes == 3 {
		size += s.Size()
	}
	return &Type{
		Kind: KindVector, Name: s.String() + strconv.Itoa(lanes), Scalar: s, Count: lanes, Elem: ScalarOf(s),
		Size: size, Align: size, Numbers: lanes,
	}
}

// ArrayOf returns an array type.
func ArrayOf(elem *Type, count int) *Type {
	return &Type{
		Kind: KindArray, Name: elem.Name + "[" + strconv.Itoa(count) + "]", Count: count, Elem: elem,
		Size: elem.Size * count, Align: elem.Align, Numbers: elem.Numbers * count,
	}
}

// StructOf lays out a struct as C does.
func StructOf(name string, members []*Type, packed bool) *Type {
	t := &Type{Kind: KindStruct, Name: name, Align: 1}
	for _, member := range members {
		if !packed {
			t.Size = RoundUp(t.Size, member.Align)
			t.Align = max(t.Align, member.Align)
		}
		t.Fields = append(t.Fields, Field{t.Size, member})
		t.Size += member.Size
		t.Numbers += member.Numbers
	}
	t.Size = RoundUp(t.Size, t.Align)
	return t
}

// RoundUp returns the first multiple of align that is at least n.
func RoundUp(n, align int) int { return (n + align - 1) / align * align }

// Named returns the scalar or vector type with a name such as "uint" or "float4", or nil.
func Named(name string) *Type {
	base := strings.TrimRight(name, "0123456789")
	for s := range scalars {
		if scalars[s].name != base {
			continue
		}
		switch lanes := name[len(base):]; lanes {
		case "":
			return ScalarOf(Scalar(s))
		case "2", "3", "4", "8", "16":
			count, _ := strconv.Atoi(lanes) // one of the five above
			return VectorOf(Scalar(s), count)
		}
	}
	return nil
}

// Scalars yields the offset and type of each number in count consecutive values, in order.
func (t *Type) Scalars(count int) iter.Seq2[int, Scalar] {
	return func(yield func(int, Scalar) bool) { t.walk(0, count, yield) }
}

func (t *Type) walk(offset, count int, yield func(int, Scalar) bool) bool {
	if t.Numbers == 0 {
		return true
	}
	for ; count > 0; count, offset = count-1, offset+t.Size {
		if t.Kind == KindScalar && !yield(offset, t.Scalar) || t.Elem != nil && !t.Elem.walk(offset, t.Count, yield) {
			return false
		}
		for _, field := range t.Fields {
			if !field.Type.walk(offset+field.Offset, 1, yield) {
				return false
			}
		}
	}
	return true
}

// Format writes the value at the start of data: a number, or a bracketed list for anything larger.
func (t *Type) Format(data []byte) string {
	var parts []string
	switch t.Kind {
	case KindScalar:
		return t.Scalar.Format(t.Scalar.Load(data))
	case KindStruct:
		for _, field := range t.Fields {
			parts = append(parts, field.Type.Format(data[field.Offset:]))
		}
	default:
		for i := range t.Count {
			parts = append(parts, t.Elem.Format(data[i*t.Elem.Size:]))
		}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
