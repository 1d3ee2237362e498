package ocl

import (
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
)

// typeOfKeyword returns the type that OpenCL C calls "void", "uint" or "float4", or nil.
func typeOfKeyword(types *ir.Types, name string) *ir.Type {
	if name == "bfloat16" {
		return types.BFloat()
	}
	keyword := strings.TrimRight(name, "0123456789")
	for kind := mangling.Void; kind <= mangling.Double; kind++ {
		if kind.String() != keyword {
			continue
		}
		lanes, _ := strconv.ParseUint(name[len(keyword):], 10, 8)
		return typeOfMangled(types, mangling.Type{Kind: kind, Lanes: int(lanes)})
	}
	return nil
}

// typeOfMangled returns the void, number or vector that t is or points to, or nil.
func typeOfMangled(types *ir.Types, t mangling.Type) *ir.Type {
	var scalar *ir.Type
	switch {
	case t.Kind == mangling.Void:
		return types.Void
	case t.Kind == mangling.Bool:
		scalar = types.I8
	case t.Kind == mangling.BFloat:
		scalar = types.BFloat()
	case t.Kind.IsFloat():
		scalar = types.FloatOf(t.Kind.Bits())
	case t.Kind.Bits() != 0:
		scalar = types.Int(t.Kind.Bits())
	default:
		return nil
	}
	if t.Lanes > 1 {
		return types.Vector(scalar, t.Lanes)
	}
	return scalar
}

// mangledNumber describes a number or a vector of them. Of any other type the kind is Other.
func mangledNumber(t *ir.Type, unsigned bool) mangling.Type {
	mangled := mangling.Type{Kind: mangling.Other}
	switch scalar := t.Scalar(); {
	case scalar.IsBool():
		mangled.Kind = mangling.Bool
	case scalar.IsInt():
		mangled.Kind = mangling.Integer(scalar.Bits, !unsigned)
	case !scalar.IsFloat():
	case scalar.Brain:
		mangled.Kind = mangling.BFloat
	case scalar.Bits == 16:
		mangled.Kind = mangling.Half
	case scalar.Bits == 32:
		mangled.Kind = mangling.Float
	default:
		mangled.Kind = mangling.Double
	}
	if t.IsVector() {
		mangled.Lanes = t.Lanes()
	}
	return mangled
}

// keywordOfType names a type as OpenCL C does, or if it cannot, in a way that tells it from others.
func keywordOfType(t *ir.Type, unsigned bool) string {
	number := mangledNumber(t, unsigned)
	switch {
	case t.IsVector():
		return keywordOfType(t.Elem, unsigned) + strconv.Itoa(t.Lanes())
	case t.Brain:
		return "bfloat16"
	case number.Kind != mangling.Other:
		return number.Kind.String()
	case t.IsPointer():
		return "void*"
	case t.Kind == ir.KindArray:
		var lengths []byte
		for ; t.Kind == ir.KindArray; t = t.Elem {
			lengths = append(strconv.AppendUint(append(lengths, '['), t.Len, 10), ']')
		}
		return keywordOfType(t, unsigned) + string(lengths)
	case isHandle(t) && handles.Shape(t) != "":
		return handles.Shape(t) + "_t"
	case isHandle(t):
		return t.Name
	case t.Kind != ir.KindStruct:
		return t.String()
	}
	for _, tag := range [...]string{"struct", "union", "class"} {
		if name, ok := strings.CutPrefix(t.Name, tag+"."); ok {
			return tag + " " + name
		}
	}
	if t.Name == "" {
		return "struct anonymous"
	}
	return "struct " + t.Name
}

// typeOfSpelling reads a number or vector type as kernel_arg_base_type spells it, or returns nil.
func typeOfSpelling(types *ir.Types, spelling string) *ir.Type {
	return typeOfKeyword(types, numberSpelling(spelling))
}

// numberSpelling turns clang's spelling of a number or vector type into OpenCL C's keyword.
func numberSpelling(spelling string) string {
	if inner, ok := strings.CutPrefix(spelling, "_Atomic("); ok {
		spelling = strings.TrimSuffix(inner, ")")
	}
	if scalar, lanes, ok := strings.Cut(spelling, " __attribute__((ext_vector_type("); ok {
		spelling = scalar + strings.TrimSuffix(lanes, ")))")
	}
	if rest, ok := strings.CutPrefix(spelling, "unsigned "); ok {
		return "u" + rest
	}
	return strings.TrimPrefix(spelling, "signed ")
}
