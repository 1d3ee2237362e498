// Package mangling reads and writes the names that clang gives to the overloads of an OpenCL builtin.
//
// These follow the Itanium C++ ABI, with address spaces as vendor qualifiers: fract(float, __global float*) is
// _Z5fractfPU3AS1f.
package mangling

import (
	"strconv"
	"strings"
)

// Signature is what a mangled name says: a function's name and its parameters, but not its result.
type Signature struct {
	Name   string
	Params []Type
}

// Kind is the class of a scalar, of a vector's lanes, or of what a pointer points to.
type Kind uint8

// The kinds. C++'s signed char, long long and _Float16 are read as Char, Long and Half.
const (
	Void Kind = iota
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	BFloat
	Ellipsis // the ... of a variadic function
	Named    // an image, a sampler, an enumeration or a struct: see Type.Name
	Other    // what Type cannot describe, such as an array or a second level of pointer; mangled as void
)

var kinds = [...]struct {
	keyword, code string
	bits          uint32
}{
	Void: {"void", "v", 0}, Bool: {"bool", "b", 1}, Char: {"char", "c", 8}, UChar: {"uchar", "h", 8},
	Short: {"short", "s", 16}, UShort: {"ushort", "t", 16}, Int: {"int", "i", 32}, UInt: {"uint", "j", 32},
	Long: {"long", "l", 64}, ULong: {"ulong", "m", 64}, Half: {"half", "Dh", 16}, Float: {"float", "f", 32},
	Double: {"double", "d", 64}, BFloat: {"bfloat", "DF16b", 16}, Ellipsis: {"...", "z", 0}, Named: {"", "", 0},
	Other: {"?", "v", 0},
}

// Integer returns the kind of integer with 8, 16, 32 or 64 bits, and [Other] for any other width.
func Integer(bits uint32, signed bool) Kind {
	for k := Char; k <= ULong; k++ {
		if k.Bits() == bits && k.IsSigned() == signed {
			return k
		}
	}
	return Other
}

// String returns OpenCL C's keyword.
func (k Kind) String() string { return kinds[k].keyword }

// Bits returns the width of a number or a bool, and 0 for any other kind.
func (k Kind) Bits() uint32 { return kinds[k].bits }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return k == Char || k == Short || k == Int || k == Long }

// IsUnsigned reports whether k is an unsigned integer. Bool is none.
func (k Kind) IsUnsigned() bool { return k == UChar || k == UShort || k == UInt || k == ULong }

// IsFloat reports whether k is of floating point.
func (k Kind) IsFloat() bool { return Half <= k && k <= BFloat }

// Type is the type of a parameter. Types can be compared with ==.
type Type struct {
	Kind   Kind
	Name   string // of a Named type, as mangled and without namespaces: "ocl_image2d_ro", "memory_order"
	Lanes  int    // of a vector; 0 for a scalar
	Atomic bool

	// Pointer says that the parameter is a pointer (or a C++ reference) to what all the other fields describe.
	Pointer         bool
	Space           uint32 // SPIR's number for the address space
	Const, Volatile bool
}

// Pointee returns the unqualified type that t points to, or t itself if it is no pointer.
func (t Type) Pointee() Type {
	return Type{Kind: t.Kind, Name: t.Name, Lanes: t.Lanes, Atomic: t.Atomic}
}

// String spells t much as OpenCL C does.
func (t Type) String() string {
	text := t.Kind.String() + t.Name
	if t.Lanes > 0 {
		text += strconv.Itoa(t.Lanes)
	}
	if t.Atomic {
		text = "atomic_" + text
	}
	if !t.Pointer {
		return text
	}
	if spaces := [...]string{"", "__global ", "__constant ", "__local ", "__generic "}; int64(t.Space) < int64(len(spaces)) {
		text = spaces[t.Space] + text
	} else {
		text = "addrspace(" + strconv.FormatUint(uint64(t.Space), 10) + ") " + text
	}
	if t.Volatile {
		text = "volatile " + text
	}
	if t.Const {
		text = "const " + text
	}
	return text + "*"
}

// String spells s much as OpenCL C does: "fract(float, __global float*)".
func (s Signature) String() string {
	params := make([]string, len(s.Params))
	for i, param := range s.Params {
		params[i] = param.String()
	}
	return s.Name + "(" + strings.Join(params, ", ") + ")"
}
