package ocl

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The attachments that describe a kernel.
const (
	argSpace      = "kernel_arg_addr_space"
	argAccess     = "kernel_arg_access_qual"
	argType       = "kernel_arg_type"
	argBaseType   = "kernel_arg_base_type"
	argQualifiers = "kernel_arg_type_qual"
	argName       = "kernel_arg_name"
	vectorHint    = "vec_type_hint"
)

const namedModes = "spirv.ExecutionMode"

// sizeModes are the execution modes that clang attaches to a kernel as lists of numbers.
var sizeModes = [...]struct {
	attachment string
	mode       spv.ExecutionMode
	count      int
}{
	{"reqd_work_group_size", spv.ExecutionModeLocalSize, 3},
	{"work_group_size_hint", spv.ExecutionModeLocalSizeHint, 3},
	{"intel_reqd_sub_group_size", spv.ExecutionModeSubgroupSize, 1},
}

// hintScalars returns the types by their numbers in VecTypeHint.
func hintScalars(types *ir.Types) []*ir.Type {
	return []*ir.Type{types.I8, types.I16, types.I32, types.I64, types.Half, types.Float, types.Double}
}

// describedFunction returns the function that the first operand of a node names, or nil.
func describedFunction(node *ir.Metadata) *ir.Function {
	v := node.Op(0).AsValue()
	if v == nil {
		return nil
	}
	for v.Op.IsCast() {
		v = v.Args[0]
	}
	return v.Function()
}

// findKernels marks the kernels, and moves what SPIR 1.2's list says of each to its attachments.
func findKernels(m *ir.Module) {
	for _, node := range m.NamedNodes("opencl.kernels") {
		if f := describedFunction(node); f != nil {
			f.CallConv = ir.CallSPIRKernel
			for _, property := range node.Elements()[1:] {
				if name := property.Op(0).AsString(); name != "" && f.Attached(name) == nil {
					f.Attach(name, ir.NewTuple(property.Elements()[1:]...))
				}
			}
		}
	}
	m.SetNamed("opencl.kernels")
	// Compilers write FP_CONTRACT whatever the source's pragmas say, and mark what may be fused. Only in IR that came
	// from SPIR-V does it stand for the lack of ContractionOff.
	mayContract := hasNamed(m, namedContract) && hasNamed(m, namedMemoryModel)
	for _, f := range m.Functions {
		if f.CallConv == ir.CallSPIRKernel && !f.IsDeclaration() {
			f.Kernel = &ir.Kernel{MayContract: mayContract}
		}
	}
	m.SetNamed(namedContract)
	m.SetNamed(namedMemoryModel)
}

// readKernels turns the kernels' metadata into their fields, and into hints on their parameters.
func readKernels(ctx context.Context, m *ir.Module) {
	structs := sync.OnceValue(func() map[string]*ir.Type { return usedStructs(ctx, m) })
	for _, f := range m.Functions {
		hintPointees(f, structs)
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		if len(f.Attachments()) == 0 {
			return
		}
		if f.Kernel != nil {
			readKernelArgs(f)
			readKernelModes(f)
		}
		f.SetAttachments(slices.DeleteFunc(slices.Clone(f.Attachments()), func(each ir.Attachment) bool {
			return slices.Contains([]string{argSpace, argAccess, argType, argBaseType, argQualifiers, argName}, each.Kind)
		}))
	}))
	for _, node := range m.NamedNodes(namedModes) {
		readNamedMode(node)
	}
	m.SetNamed(namedModes)
}

func readKernelArgs(f *ir.Function) {
	for i, param := range f.Params {
		if name := f.Attached(argName).Op(i).AsString(); name != "" {
			param.SetLocalName(name)
		}
	}
	if f.Attached(argType) == nil && f.Attached(argQualifiers) == nil {
		return
	}
	f.Kernel.Args = make([]ir.KernelArg, len(f.Params))
	for i := range f.Params {
		f.Kernel.Args[i] = ir.KernelArg{TypeName: f.Attached(argType).Op(i).AsString(),
			BaseType: f.Attached(argBaseType).Op(i).AsString(), Qualifiers: f.Attached(argQualifiers).Op(i).AsString()}
	}
}

func readKernelModes(f *ir.Function) {
	for _, each := range sizeModes {
		if node := f.Attached(each.attachment); node != nil {
			sizes := literalsOfNodes(each.attachment, node.Elements())
			if len(sizes) == 0 || len(sizes) > each.count {
				fault.Reject("!%s has %d operands", each.attachment, len(sizes))
			}
			setMode(f.Kernel, each.mode, append(sizes, slices.Repeat([]uint32{1}, each.count-len(sizes))...))
			f.Attach(each.attachment, nil)
		}
	}
	if hint := f.Attached(vectorHint).Op(0); hint.Is(ir.MDValue) {
		t := hint.AsValue().Type
		if code := slices.Index(hintScalars(f.Module.Types), t.Scalar()); code >= 0 {
			setMode(f.Kernel, spv.ExecutionModeVecTypeHint, []uint32{uint32(t.Len)<<16 | uint32(code)})
		}
		f.Attach(vectorHint, nil)
	}
}

func readNamedMode(node *ir.Metadata) {
	f := describedFunction(node)
	if f == nil || f.Kernel == nil {
		return // an optimizer removed the kernel
	}
	if mode, _ := node.Op(1).AsInt(); mode == uint64(spv.ExecutionModeFPFastMathDefault) {
		readFastMathDefault(f, node.Elements()[2:])
		return
	}
	words := literalsOfNodes(namedModes, node.Elements()[1:])
	if len(words) == 0 {
		fault.Reject("!%s names no mode for the kernel %q", namedModes, f.Name)
	}
	mode, info := spv.ExecutionMode(words[0]), spv.KindExecutionMode.Enumerant(words[0])
	switch {
	case info == nil:
		fault.Refuse("the kernel %q has the unknown execution mode %d", f.Name, words[0])
	case len(info.Parameters) != len(words)-1:
		fault.Reject("the execution mode %s of the kernel %q has %d operands, not %d", mode, f.Name, len(words)-1, len(info.Parameters))
	case mode == spv.ExecutionModeContractionOff:
		f.Kernel.MayContract = false
	}
	if twin, ok := spv.KindExecutionMode.EnumerantByName(strings.Replace(info.Name, "Id", "", 1)); ok {
		mode = spv.ExecutionMode(twin)
	}
	setMode(f.Kernel, mode, words[1:])
}

// setMode adds a mode, unless the kernel has it. Those of float controls may occur once for each width.
func setMode(kernel *ir.Kernel, mode spv.ExecutionMode, operands []uint32) {
	parameters := spv.KindExecutionMode.Enumerant(uint32(mode)).Parameters
	perWidth := len(parameters) > 0 && parameters[0].Name == "Target Width"
	if !slices.ContainsFunc(kernel.Modes, func(each ir.Mode) bool {
		return each.Mode == mode && (!perWidth || each.Operands[0] == operands[0])
	}) {
		kernel.Modes = append(kernel.Modes, ir.Mode{Mode: mode, Operands: operands})
	}
}

func literalsOfNodes(owner string, nodes []*ir.Metadata) []uint32 {
	words := make([]uint32, len(nodes))
	for i, node := range nodes {
		value, ok := node.AsInt()
		if !ok || value>>32 != 0 {
			fault.Refuse("!%s has an operand that is no 32-bit integer", owner)
		}
		words[i] = uint32(value)
	}
	return words
}

// hintPointees gives the pointer parameters of f the pointees that their OpenCL C types name.
func hintPointees(f *ir.Function, structs func() map[string]*ir.Type) {
	for i, param := range f.Params {
		spelling, isPointer := strings.CutSuffix(f.Attached(argBaseType).Op(i).AsString(), "*")
		if !isPointer || !param.Type.IsPointer() || param.Elem != nil {
			continue
		}
		spelling = strings.TrimSpace(spelling)
		if t := typeOfSpelling(f.Module.Types, spelling); t != nil {
			if !t.IsVoid() && slices.Contains([]int{1, 2, 3, 4, 8, 16}, t.Lanes()) {
				param.Elem = t
			}
			continue
		}
		param.Elem = structs()[spelling[strings.IndexByte(spelling, ' ')+1:]]
	}
}

// usedStructs returns the structs that a module uses, by their names without "struct." or "union.".
func usedStructs(ctx context.Context, m *ir.Module) map[string]*ir.Type {
	inBody, lastUser := make([][]*ir.Type, len(m.Functions)), make([][]*ir.Function, m.Workers())
	fault.Check(m.ForEachBody(ctx, func(worker int, f *ir.Function) {
		if lastUser[worker] == nil {
			lastUser[worker] = make([]*ir.Function, m.Types.Count())
		}
		users := lastUser[worker]
		use := func(t *ir.Type) {
			if t.IsAggregate() && users[t.ID] != f {
				users[t.ID], inBody[f.ID] = f, append(inBody[f.ID], t)
			}
		}
		for _, block := range f.Blocks {
			for _, v := range block.Instrs {
				if v.Elem != nil {
					use(v.Elem)
				}
				use(v.Type)
			}
		}
	}))
	structs, seen := map[string]*ir.Type{}, make([]bool, m.Types.Count())
	var note func(t *ir.Type)
	note = func(t *ir.Type) {
		if t == nil || !t.IsAggregate() || seen[t.ID] {
			return
		}
		seen[t.ID] = true
		if _, name, ok := strings.Cut(t.Name, "."); ok && !t.Opaque && structs[name] == nil {
			structs[name] = t
		}
		note(t.Elem)
		for _, field := range t.Fields {
			note(field)
		}
	}
	for _, g := range m.Globals {
		note(g.Elem)
	}
	for _, f := range m.Functions {
		for i := range f.Params {
			note(f.Attributes().OfParam(i).Pointee())
		}
		for _, t := range inBody[f.ID] {
			note(t)
		}
	}
	return structs
}
