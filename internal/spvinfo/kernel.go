package spvinfo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spirvbridge/spirvbridge/internal/cltype"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A Kernel is an entry point.
type Kernel struct {
	Name      string
	Params    []Param
	LocalSize []int // from reqd_work_group_size, or nil

	function *function
}

// A ParamKind says what the host passes for a parameter.
type ParamKind string

// The kinds of parameter.
const (
	Value    ParamKind = "value"
	Global   ParamKind = "global"
	Constant ParamKind = "constant"
	Local    ParamKind = "local"
	Image    ParamKind = "image"
	Sampler  ParamKind = "sampler"
	Pipe     ParamKind = "pipe"
	Queue    ParamKind = "queue"
)

// A Param is a parameter of a kernel.
type Param struct {
	Name string // empty if the module has none
	Kind ParamKind
	// Type is the value's, or the one pointed to. For other kinds it is opaque, and has only a name.
	Type *cltype.Type
	// ReadOnly reports that the kernel is known not to write through the parameter.
	ReadOnly bool
}

// String returns a declaration in OpenCL C.
func (p Param) String() string {
	declaration := Printable(p.Type.Name) + " "
	if p.Kind == Global && p.ReadOnly {
		declaration = "const " + declaration
	}
	if p.Kind == Global || p.Kind == Constant || p.Kind == Local {
		declaration = string(p.Kind) + " " + declaration + "*"
	}
	return strings.TrimSpace(declaration + Printable(p.Name))
}

// String returns the signature in OpenCL C.
func (k *Kernel) String() string {
	params := make([]string, len(k.Params))
	for i, p := range k.Params {
		params[i] = p.String()
	}
	return fmt.Sprintf("kernel void %s(%s)", Printable(k.Name), strings.Join(params, ", "))
}

// Printable quotes a name from a module if it holds what a terminal would act on.
func Printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

// Kernel finds a kernel by name. The empty name stands for the module's only kernel.
func (m *Module) Kernel(name string) (*Kernel, error) {
	var names []string
	for _, k := range m.Kernels {
		if k.Name == name || name == "" && len(m.Kernels) == 1 {
			return k, nil
		}
		names = append(names, Printable(k.Name))
	}
	switch {
	case names == nil:
		return nil, fmt.Errorf("the module has no kernels")
	case name == "":
		return nil, fmt.Errorf("name one of the module's kernels: %s", strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("no kernel %q: the module has %s", name, strings.Join(names, ", "))
}

func (m *Module) readKernels() error {
	functions := map[uint32]*function{}
	for _, f := range m.functions {
		functions[f.id] = f
	}
	notes := m.sourceNotes()
	for _, in := range m.globals {
		if in.Op() != spv.OpEntryPoint || spv.ExecutionModel(in[1]) != spv.ExecutionModelKernel {
			continue
		}
		k := &Kernel{Name: text(in[3:]), function: functions[in[2]]}
		if k.function == nil {
			return fmt.Errorf("the entry point %q is not a function", k.Name)
		}
		for _, param := range k.function.parameters() {
			k.Params = append(k.Params, m.param(param))
		}
		m.applySource(k, notes["kernel_arg_type."+k.Name], notes["kernel_arg_type_qual."+k.Name])
		for _, mode := range m.annotations[in[2]] {
			if mode.Op() == spv.OpExecutionMode && spv.ExecutionMode(mode[2]) == spv.ExecutionModeLocalSize {
				k.LocalSize = []int{int(mode[3]), int(mode[4]), int(mode[5])}
			}
		}
		m.Kernels = append(m.Kernels, k)
	}
	return nil
}

func (f *function) parameters() []spv.Instruction {
	return slices.DeleteFunc(slices.Clone(f.body), func(in spv.Instruction) bool { return in.Op() != spv.OpFunctionParameter })
}

// sourceNotes collects the strings in which translators keep what SPIR-V's types lose, such as
// "kernel_arg_type.saxpy.float,uint*,". The keys end at the kernel's name.
func (m *Module) sourceNotes() map[string][]string {
	notes := map[string][]string{}
	for _, in := range m.globals {
		if in.Op() != spv.OpString {
			continue
		}
		note := text(in[2:])
		if end := strings.LastIndexByte(note, '.'); end > 0 && strings.HasPrefix(note, "kernel_arg_type") {
			notes[note[:end]] = strings.Split(strings.TrimSuffix(note[end+1:], ","), ",")
		}
	}
	return notes
}

// applySource restores signs, pointee types and const from the source's types and qualifiers.
func (m *Module) applySource(k *Kernel, types, qualifiers []string) {
	for i := range k.Params {
		p := &k.Params[i]
		if len(qualifiers) == len(k.Params) && strings.Contains(qualifiers[i], "const") {
			p.ReadOnly = true
		}
		if len(types) != len(k.Params) {
			continue
		}
		name, isPointer := strings.CutSuffix(strings.Replace(types[i], "unsigned ", "u", 1), "*")
		if t := cltype.Named(name); p.Kind == Value && !isPointer && t != nil && t.Size == p.Type.Size {
			p.Type = t
		} else if p.Kind != Value && isPointer {
			p.Type = m.pointee(name, p.Type)
		}
	}
}

// pointee reconciles the source's name for a pointee with the module's type. LLVM's pointers have none, so that type may
// be a translator's guess: bytes, or a struct's first member. Sizing a buffer by it would send the kernel out of bounds.
func (m *Module) pointee(name string, guess *cltype.Type) *cltype.Type {
	if t := cltype.Named(name); t != nil {
		return t
	}
	if guess.Kind == cltype.KindStruct {
		return guess
	}
	tag := strings.TrimPrefix(strings.TrimPrefix(name, "struct "), "union ")
	if t := m.structs[tag]; t != nil {
		return t
	}
	if tag != name || guess.Size <= 1 {
		return opaque(name)
	}
	return guess
}

func (m *Module) hasAttribute(id uint32, attribute spv.FunctionParameterAttribute) bool {
	return slices.ContainsFunc(m.annotations[id], func(in spv.Instruction) bool {
		return in.Op() == spv.OpDecorate && spv.Decoration(in[2]) == spv.DecorationFuncParamAttr && in[3] == uint32(attribute)
	})
}

func (m *Module) param(in spv.Instruction) Param {
	id := in.ResultID()
	p := Param{Name: m.names[id], Kind: Value, Type: m.layout(in.TypeID())}
	if p.Type.Kind == cltype.KindScalar && m.hasAttribute(id, spv.FunctionParameterAttributeZext) {
		p.Type = cltype.ScalarOf(p.Type.Scalar.Unsigned())
	}
	t := m.definitions[in.TypeID()]
	if t == nil {
		return p
	}
	switch t.Op() {
	case spv.OpTypePointer, spv.OpTypeUntypedPointerKHR:
		p.Type = opaque("void")
		if t.Op() == spv.OpTypePointer {
			p.Type = m.layout(t[3])
		}
		switch spv.StorageClass(t[2]) {
		case spv.StorageClassFunction: // a struct by value
		case spv.StorageClassUniformConstant:
			p.Kind, p.ReadOnly = Constant, true
		case spv.StorageClassWorkgroup:
			p.Kind = Local
		default:
			p.Kind = Global
			p.ReadOnly = m.hasAttribute(id, spv.FunctionParameterAttributeNoWrite) || m.hasAttribute(id, spv.FunctionParameterAttributeNoReadWrite)
		}
	case spv.OpTypeImage:
		p.Kind, p.Type = Image, opaque(imageName(t))
		p.ReadOnly = len(t) < 10 || spv.AccessQualifier(t[9]) == spv.AccessQualifierReadOnly
	case spv.OpTypeSampler:
		p.Kind, p.Type = Sampler, opaque("sampler_t")
	case spv.OpTypePipe:
		p.Kind, p.Type = Pipe, opaque(accessName(t[2])+" pipe")
	case spv.OpTypeQueue:
		p.Kind, p.Type = Queue, opaque("queue_t")
	}
	return p
}

func accessName(access uint32) string {
	return [...]string{"read_only", "write_only", "read_write"}[min(access, 2)]
}

func imageName(t spv.Instruction) string {
	name := "image" + strings.ToLower(spv.Dim(t[3]).String())
	if spv.Dim(t[3]) == spv.DimBuffer {
		name = "image1d_buffer"
	}
	for _, trait := range [...]struct {
		word   int
		suffix string
	}{{5, "_array"}, {6, "_msaa"}, {4, "_depth"}} {
		if t[trait.word] == 1 {
			name += trait.suffix
		}
	}
	if len(t) > 9 {
		name = accessName(t[9]) + " " + name
	}
	return name + "_t"
}
