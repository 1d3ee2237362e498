package ocl

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Parameter is a kernel's parameter as OpenCL C would declare it.
type Parameter struct {
	// TypeName, Access and Qualifiers are what clGetKernelArgInfo tells. Only images and pipes have an Access.
	TypeName, Access, Qualifiers string
	// Spelling names the value, or what the pointer points to, with no typedef where that is known: "uint", "image2d_t".
	Spelling string
	// Data is the type that Spelling names, or nil if the module does not hold it.
	Data *ir.Type
}

// Describer tells of the kernels of a canonical module, with which nothing else may work meanwhile.
type Describer struct{ structs func() map[string]*ir.Type }

// NewDescriber returns the describer of m.
func NewDescriber(ctx context.Context, m *ir.Module) Describer {
	return Describer{sync.OnceValue(func() map[string]*ir.Type { return usedStructs(ctx, m) })}
}

// Parameter describes a parameter of a kernel.
func (d Describer) Parameter(kernel *ir.Function, index int) Parameter {
	param, attributes := kernel.Params[index], kernel.Attributes().OfParam(index)
	var known ir.KernelArg
	if index < len(kernel.Kernel.Args) {
		known = kernel.Kernel.Args[index]
	}
	p := Parameter{
		TypeName:   cmp.Or(known.TypeName, known.BaseType, paramTypeName(kernel, param)),
		Qualifiers: paramQualifiers(kernel, param, known), Data: param.Type,
	}
	if access, ok := accessOfHandle(param.Type); ok {
		p.Access = handles.Access[access].Keyword
	}
	spelling, isPointer := strings.CutSuffix(cmp.Or(known.BaseType, known.TypeName), "*")
	spelling = strings.TrimSpace(spelling)
	named, types := numberSpelling(spelling), kernel.Module.Types
	switch {
	case param.Type.Is(ir.PipeType):
		p.Spelling = "pipe"
	case param.Type.IsPointer() && param.Type.Space == ir.SpacePrivate:
		p.Data = cmp.Or(attributes.Pointee(), param.Elem)
	case param.Type.IsPointer() && isPointer:
		if p.Data = typeOfKeyword(types, named); p.Data != nil {
			p.Spelling = named
		} else if p.Data = d.pointee(spelling, param.Elem); p.Data == nil {
			p.Spelling = spelling
		}
	case param.Type.IsPointer():
		p.Data = param.Elem
	case !isHandle(param.Type):
		if t := typeOfKeyword(types, named); t != nil && kernel.Module.Layout.Size(t) == kernel.Module.Layout.Size(param.Type) {
			p.Data, p.Spelling = t, named
		}
	}
	if p.Spelling == "" {
		p.Spelling = keywordOfType(cmp.Or(p.Data, types.Void), attributes.Has("zeroext"))
	}
	return p
}

// pointee reconciles the source's name for a pointee with the module's type. LLVM's pointers have none, so that type may
// be a translator's guess: bytes, or a struct's first member. Sizing a buffer by it would send the kernel out of bounds.
func (d Describer) pointee(name string, guess *ir.Type) *ir.Type {
	if guess != nil && guess.Kind == ir.KindStruct {
		return guess
	}
	tag := strings.TrimPrefix(strings.TrimPrefix(name, "struct "), "union ")
	if t := d.structs()[tag]; t != nil {
		return t
	}
	if tag != name || guess == nil || guess.IsInt() && guess.Bits <= 8 {
		return nil
	}
	return guess
}

// VectorHint returns the type that a kernel's vec_type_hint names, or "".
func VectorHint(kernel *ir.Function) string {
	operands, _ := kernel.Kernel.Mode(spv.ExecutionModeVecTypeHint)
	if t := hintedType(kernel.Module.Types, operands); t != nil {
		return keywordOfType(t, false)
	}
	return ""
}
