package ocl

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl/internal/builtins"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
)

// This file holds what a writer of OpenCL C source needs to know of the language.

// A Caller turns builtins into calls of OpenCL C's functions, one at a time, by the rows that [Expand] uses.
type Caller = builtins.Lowerer

// A Prototype is how OpenCL C declares a function that a [Caller] has called.
type Prototype = builtins.Prototype

// FenceFlags is a [Prototype]'s name for the type of a barrier's flags.
const FenceFlags = builtins.FenceFlags

// NewCaller must be called before any builtin of m is replaced. The environment is [CL12] or [CL20].
func NewCaller(m *ir.Module, env Env) *Caller {
	freeBuiltinNames(m)
	return builtins.NewLowerer(m, env != CL12)
}

// IsBuiltinName reports whether OpenCL C, or one of its extensions, has a function of this name.
func IsBuiltinName(name string) bool { return builtins.IsName(name) }

// HandleKeyword returns the name of a handle's type, "image2d_t" or "pipe", after its access qualifier if it has one. It
// returns "" if OpenCL C has no such type.
func HandleKeyword(t *ir.Type) string {
	keyword := handles.Shape(t)
	if keyword == "" {
		return ""
	}
	if !t.Is(ir.PipeType) {
		keyword += "_t"
	}
	if access, qualified := accessOfHandle(t); qualified {
		return handles.Access[access].Keyword + " " + keyword
	}
	return keyword
}

// TypeOfSpelling returns the number or vector that [ir.KernelArg] spells so, or nil.
func TypeOfSpelling(types *ir.Types, spelling string) *ir.Type {
	return typeOfSpelling(types, spelling)
}

// HintedType returns the type that the operands of VecTypeHint name, or nil.
func HintedType(types *ir.Types, operands []uint32) *ir.Type { return hintedType(types, operands) }
