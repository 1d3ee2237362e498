package cltype

import (
	"iter"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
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

	depth int // of the arrays and structs in it
}

// A Field is a member of a struct.
type Field struct {
	Offset int
	Type   *Type
}

// Opaque returns a type that has only a name.
func Opaque(name string) *Type { return &Type{Name: name, Align: 1} }

// ScalarOf returns the type of a single number.
func ScalarOf(s Scalar) *Type {
	return &Type{Kind: KindScalar, Name: s.String(), Scalar: s, Size: s.Size(), Align: s.Size(), Numbers: 1}
}

// VectorOf returns a vector type. Three lanes take the room of four.
func VectorOf(s Scalar, lanes int) *Type {
	size := int(new(ir.Layout).Size(&ir.Type{Kind: ir.KindVector, Len: uint64(lanes), Elem: &ir.Type{Bits: uint32(8 * s.Size())}}))
	return &Type{
		Kind: KindVector, Name: s.String() + strconv.Itoa(lanes), Scalar: s, Count: lanes, Elem: ScalarOf(s),
		Size: size, Align: size, Numbers: lanes,
	}
}

// ArrayOf returns an array type.
func ArrayOf(elem *Type, count int) *Type {
	return &Type{
		Kind: KindArray, Name: elem.Name + "[" + strconv.Itoa(count) + "]", Count: count, Elem: elem,
		Size: elem.Size * count, Align: elem.Align, Numbers: elem.Numbers * count, depth: elem.depth + 1,
	}
}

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
