package ir

import (
	"fmt"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SpecConstant is a specialization constant that a module declares, whether or not it uses it.
type SpecConstant struct {
	Value *Value // as [NewSpecConstant] makes it
	// Shapes names what the reader made by the constant's default, such as "the length of an array", or is empty. For
	// another value, the module must be read again.
	Shapes string
	// Rigid says that the module keeps no trace of that dependence, so that the constant cannot be left open in SPIR-V.
	Rigid bool
}

// NewSpecConstant returns an open specialization constant: a constant expression that stands for a number.
func NewSpecConstant(types *Types, id uint32, initial *Value) *Value {
	return Expr(OpBuiltin, initial.Type, FromBits(types.I32, uint64(id)), initial).SetBuiltin(Core(spv.OpSpecConstant))
}

// AsSpecConstant returns the SpecId and the default of an open constant, or of the instruction that says the same. For any
// other value the default is nil.
func (v *Value) AsSpecConstant() (id uint32, initial *Value) {
	if v.Op != OpBuiltin || v.Builtin().Op != spv.OpSpecConstant {
		return 0, nil
	}
	return uint32(v.Args[0].Imm), v.Args[1]
}

// OpenArray returns the type of an array whose length is an open constant, which now has the value count. It is only ever
// the type of a variable, or of what a pointer points to.
func (ts *Types) OpenArray(elem *Type, count uint64, length *Value) *Type {
	return ts.intern(typeKey{kind: KindArray, size: count, elem: elem, rest: fmt.Sprintf("%p", length)},
		Type{Kind: KindArray, Elem: elem, Len: count, Length: length})
}

// ArrayLike returns an array as long as another, whose length may be open.
func (ts *Types) ArrayLike(array, elem *Type) *Type {
	if array.Length != nil {
		return ts.OpenArray(elem, array.Len, array.Length)
	}
	return ts.Array(elem, array.Len)
}
