package ocl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// writeKernels turns the kernels' fields into metadata, as clang writes it. It needs handles to have their own types.
func writeKernels(m *ir.Module, options ExpandOptions) {
	var modes []*ir.Metadata
	kernels, mayContract := 0, true
	for _, f := range m.Functions {
		if f.Kernel == nil {
			continue
		}
		f.CallConv = ir.CallSPIRKernel
		writeKernelArgs(f, options)
		for _, mode := range f.Kernel.Modes {
			if !attachMode(f, mode) {
				modes = append(modes, modeNode(f, mode))
			}
		}
		kernels, mayContract = kernels+1, mayContract && f.Kernel.MayContract
		f.Kernel = nil
	}
	m.SetNamed(namedModes, modes...)
	if m.SetNamed(namedContract); kernels > 0 && mayContract {
		m.Named = append(m.Named, ir.NamedMetadata{Name: namedContract})
	}
}

func numbersNode(types *ir.Types, numbers ...uint32) *ir.Metadata {
	nodes := make([]*ir.Metadata, len(numbers))
	for i, number := range numbers {
		nodes[i] = ir.NewConstant(ir.FromBits(types.I32, uint64(number)))
	}
	return ir.NewTuple(nodes...)
}

// attachMode attaches a mode that OpenCL C has an attribute for, and reports whether it did.
func attachMode(f *ir.Function, mode ir.Mode) bool {
	types := f.Module.Types
	for _, each := range sizeModes {
		if each.mode == mode.Mode {
			f.Attach(each.attachment, numbersNode(types, mode.Operands...))
			return true
		}
	}
	if mode.Mode != spv.ExecutionModeVecTypeHint {
		return false
	}
	t := hintedType(types, mode.Operands)
	if t == nil {
		return false
	}
	signed := ir.Null(types.I32)
	if t.Scalar().IsInt() {
		signed = ir.Int(types.I32, 1)
	}
	f.Attach(vectorHint, ir.NewTuple(ir.NewConstant(ir.Undef(t)), ir.NewConstant(signed)))
	return true
}

// hintedType returns the type that the operands of VecTypeHint name, or nil.
func hintedType(types *ir.Types, operands []uint32) *ir.Type {
	scalars := hintScalars(types)
	if len(operands) != 1 || int(operands[0]&0xffff) >= len(scalars) {
		return nil
	}
	t := scalars[operands[0]&0xffff]
	if lanes := int(operands[0] >> 16); lanes > 1 {
		return types.Vector(t, lanes)
	}
	return t
}

func writeKernelArgs(f *ir.Function, options ExpandOptions) {
	list := func(kind string, of func(param *ir.Value, known ir.KernelArg) string) {
		nodes := make([]*ir.Metadata, len(f.Params))
		for i, param := range f.Params {
			var known ir.KernelArg
			if i < len(f.Kernel.Args) {
				known = f.Kernel.Args[i]
			}
			nodes[i] = ir.NewString(of(param, known))
		}
		f.Attach(kind, ir.NewTuple(nodes...))
	}
	spaces := make([]uint32, len(f.Params))
	for i, param := range f.Params {
		if _, isMemory := accessOfHandle(param.Type); isMemory {
			spaces[i] = uint32(ir.SpaceGlobal)
		} else if param.Type.IsPointer() {
			spaces[i] = uint32(param.Type.Space)
		}
	}
	f.Attach(argSpace, numbersNode(f.Module.Types, spaces...))
	list(argAccess, func(param *ir.Value, _ ir.KernelArg) string {
		if access, ok := accessOfHandle(param.Type); ok {
			return handles.Access[access].Keyword
		}
		return "none"
	})
	list(argType, func(param *ir.Value, known ir.KernelArg) string {
		return cmp.Or(known.TypeName, known.BaseType, paramTypeName(f, param))
	})
	list(argBaseType, func(param *ir.Value, known ir.KernelArg) string {
		if named := strings.TrimSuffix(known.TypeName, "*"); typeOfKeyword(f.Module.Types, named) != nil {
			return cmp.Or(known.BaseType, known.TypeName) // no typedef, and it tells signed from unsigned
		}
		return cmp.Or(known.BaseType, paramTypeName(f, param))
	})
	list(argQualifiers, func(param *ir.Value, known ir.KernelArg) string { return paramQualifiers(f, param, known) })
	if options.KernelArgNames || len(f.Params) > 0 && !slices.ContainsFunc(f.Params, func(param *ir.Value) bool { return param.LocalName() == "" }) {
		list(argName, func(param *ir.Value, _ ir.KernelArg) string { return param.LocalName() })
	}
}

// paramTypeName derives the OpenCL C type of a kernel's parameter.
func paramTypeName(f *ir.Function, param *ir.Value) string {
	attributes := f.Attributes().OfParam(int(param.Imm))
	switch {
	case param.Type.Is(ir.PipeType):
		return "pipe"
	case attributes.Has("byval") && attributes.Pointee() != nil:
		return keywordOfType(attributes.Pointee(), false)
	case param.Type.IsPointer() && param.Elem != nil:
		return keywordOfType(param.Elem, false) + "*"
	}
	return keywordOfType(param.Type, attributes.Has("zeroext"))
}

// paramQualifiers returns the qualifiers that are known of a kernel's parameter, or follow from its type.
func paramQualifiers(f *ir.Function, param *ir.Value, known ir.KernelArg) string {
	attributes := f.Attributes().OfParam(int(param.Imm))
	isBuffer := param.Type.IsPointer() && !attributes.Has("byval")
	var words []string
	for _, each := range [...]struct {
		word    string
		implied bool
	}{
		{"restrict", isBuffer && attributes.Has("noalias")},
		{"const", isBuffer && param.Type.Space == ir.SpaceConstant},
		{"volatile", false},
		{"pipe", param.Type.Is(ir.PipeType)},
	} {
		if each.implied || strings.Contains(known.Qualifiers, each.word) {
			words = append(words, each.word)
		}
	}
	return strings.Join(words, " ")
}
