package translator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator/cltype"
)

// Kernel is an entry point. What it refers to is shared, and must not be changed.
type Kernel struct {
	Name   string
	Params []Param
	// LocalSize and LocalSizeHint are reqd_work_group_size and work_group_size_hint: three numbers, or nil.
	LocalSize, LocalSizeHint []int
	// SubgroupSize is the one that the kernel requires, or 0.
	SubgroupSize int
	// VectorHint is the type in vec_type_hint, or empty.
	VectorHint string
}

// ParamKind says what the host passes for a parameter.
type ParamKind string

// The kinds of parameter.
const (
	ParamValue    ParamKind = "value"
	ParamGlobal   ParamKind = "global"
	ParamConstant ParamKind = "constant"
	ParamLocal    ParamKind = "local"
	ParamImage    ParamKind = "image"
	ParamSampler  ParamKind = "sampler"
	ParamPipe     ParamKind = "pipe"
	ParamQueue    ParamKind = "queue"
)

// Param is a parameter of a kernel.
type Param struct {
	Name string // empty if the module has none
	Kind ParamKind
	// Type is the layout of the value, or of what the pointer points to. Where there is none, it is opaque and has only a
	// name.
	Type *cltype.Type
	// TypeName, Access and Qualifiers are what clGetKernelArgInfo tells: a name such as "uint*"; for an image or a pipe
	// read_only, write_only or read_write; and some of const, restrict, volatile and pipe.
	TypeName, Access string
	Qualifiers       []string
	// ReadOnly reports that the kernel is known not to write through the parameter.
	ReadOnly bool
}

// String returns a declaration in OpenCL C.
func (p Param) String() string {
	declaration := p.Access + " " + fault.Printable(p.Type.Name) + " "
	if p.Kind == ParamGlobal && p.ReadOnly {
		declaration = " const" + declaration
	}
	if p.Kind == ParamGlobal || p.Kind == ParamConstant || p.Kind == ParamLocal {
		declaration = string(p.Kind) + declaration + "*"
	}
	return strings.TrimSpace(declaration + fault.Printable(p.Name))
}

// String returns the signature in OpenCL C.
func (k Kernel) String() string {
	params := make([]string, len(k.Params))
	for i, p := range k.Params {
		params[i] = p.String()
	}
	return fmt.Sprintf("kernel void %s(%s)", fault.Printable(k.Name), strings.Join(params, ", "))
}

// Kernels lists the module's kernels, but for those that construct or destroy its variables.
func (m *Module) Kernels() []Kernel { return slices.Clone(m.kernels) }

// Kernel finds a kernel by name. The empty name stands for the module's only kernel.
func (m *Module) Kernel(name string) (Kernel, error) {
	return attempt(func() Kernel {
		at := slices.IndexFunc(m.kernels, func(k Kernel) bool { return k.Name == name || name == "" && len(m.kernels) == 1 })
		if at < 0 {
			m.lacksKernel(name)
		}
		return m.kernels[at]
	})
}

func (m *Module) lacksKernel(name string) {
	var names []string
	for _, k := range m.kernels {
		names = append(names, k.Name)
	}
	switch {
	case names == nil:
		badOption("the module has no kernels")
	case name == "":
		badOption("name one of the module's kernels: %s", strings.Join(names, ", "))
	}
	badOption("no kernel %q: the module has %s", name, strings.Join(names, ", "))
}

func describeKernels(ctx context.Context, m *ir.Module) (kernels []Kernel) {
	describer, layouts := ocl.NewDescriber(ctx, m), cltype.NewLayouts(m.StatedLayout())
	for _, f := range m.Functions {
		if f.Kernel == nil || f.IsDeclaration() || f.IsStructor() || f.Linkage.IsLocal() && hasStructors(m) {
			continue
		}
		k := Kernel{
			Name: f.Name, VectorHint: ocl.VectorHint(f),
			LocalSize: modeSizes(f, spirvmodule.ExecutionModeLocalSize), LocalSizeHint: modeSizes(f, spirvmodule.ExecutionModeLocalSizeHint),
		}
		if size := modeSizes(f, spirvmodule.ExecutionModeSubgroupSize); size != nil {
			k.SubgroupSize = size[0]
		}
		for i := range f.Params {
			k.Params = append(k.Params, describeParam(f, i, describer.Parameter(f, i), layouts))
		}
		kernels = append(kernels, k)
	}
	return kernels
}

func modeSizes(kernel *ir.Function, mode spirvmodule.ExecutionMode) (sizes []int) {
	operands, _ := kernel.Kernel.Mode(mode)
	for _, operand := range operands {
		sizes = append(sizes, int(operand))
	}
	return sizes
}

func describeParam(kernel *ir.Function, index int, source ocl.Parameter, layouts *cltype.Layouts) Param {
	param, attributes := kernel.Params[index], kernel.Attributes().OfParam(index)
	p := Param{
		Name: param.LocalName(), Kind: kindOfParam(param.Type), Type: cltype.Named(source.Spelling),
		TypeName: source.TypeName, Access: source.Access, Qualifiers: strings.Fields(source.Qualifiers),
	}
	if attributes.Has("byref") {
		p.Kind = ParamValue
	}
	if p.Type == nil && source.Data != nil && layouts.Of(source.Data).Kind != cltype.KindOpaque {
		p.Type = layouts.Of(source.Data)
	}
	if p.Type == nil {
		p.Type = cltype.Opaque(source.Spelling)
	}
	switch p.Kind {
	case ParamGlobal, ParamConstant:
		p.ReadOnly = slices.Contains(p.Qualifiers, "const") || attributes.Has("readonly") || attributes.Has("readnone")
	case ParamImage:
		p.ReadOnly = p.Access == "read_only"
	}
	return p
}

func kindOfParam(t *ir.Type) ParamKind {
	switch {
	case t.Is(ir.ImageType):
		return ParamImage
	case t.Is(ir.SamplerType):
		return ParamSampler
	case t.Is(ir.PipeType):
		return ParamPipe
	case t.Is(ir.QueueType):
		return ParamQueue
	case !t.IsPointer() || t.Space == ir.SpacePrivate: // the latter is a struct by value
		return ParamValue
	case t.Space == ir.SpaceConstant:
		return ParamConstant
	case t.Space == ir.SpaceLocal:
		return ParamLocal
	}
	return ParamGlobal
}
