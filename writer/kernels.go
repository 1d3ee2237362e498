package writer

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// entryPoint is a kernel, with the traits of all that it may reach.
type entryPoint struct {
	function *ir.Function
	traits
}

func isEntryPoint(f *ir.Function) bool { return f.Kernel != nil && !f.IsDeclaration() }

// declareKernels writes the execution modes, and returns the entry points, whose form depends on the final version.
func (w *writer) declareKernels(ctx context.Context) (kernels []entryPoint) {
	reached := w.treeTraits()
	for _, f := range w.module.Functions {
		if !isEntryPoint(f) {
			continue
		}
		fault.Check(ctx.Err())
		kernel := entryPoint{f, reached[w.symbol(&f.Value)]}
		fault.Check(fault.InFunction(fault.Catch(func() { w.declareModes(&kernel) }), f.Name))
		if w.target.KernelArgTypes {
			w.recordArgTypes(f)
		}
		kernels = append(kernels, kernel)
	}
	return kernels
}

func (w *writer) declareModes(kernel *entryPoint) {
	checkKernel(kernel.function)
	id := w.entryID(kernel.function)
	for _, mode := range kernel.function.Kernel.Modes {
		if mode.Mode == spv.ExecutionModeContractionOff || w.isReplacedByDefaults(mode.Mode) {
			continue
		}
		if mode.Open != nil {
			w.declareOpenMode(id, mode)
			continue
		}
		in := spv.Instruction(spv.AppendInstruction(nil, spv.OpExecutionMode, append([]uint32{uint32(id), uint32(mode.Mode)}, mode.Operands...)...))
		err := in.Walk(spv.WalkContext{}, func(kind spv.OperandKind, words []uint32) {
			if kind.Category() == spv.CategoryId && &words[0] != &in[1] {
				fault.Refuse("the execution mode %s is not supported", mode.Mode)
			}
		})
		if err != nil {
			fault.Reject("an invalid execution mode: %v", err)
		}
		var needs spv.Requirements
		if needs.Add(in); !isModeHint(mode.Mode) || w.target.Meets(&needs) {
			w.needs.Merge(&needs)
			w.modes.literal(in...)
		}
	}
	if w.hasFloatControls2() {
		w.declareFastMathDefaults(kernel)
	} else if w.forbidsContraction(kernel) {
		w.modes.begin(spv.OpExecutionMode).id(id).literal(uint32(spv.ExecutionModeContractionOff)).end()
	}
}

// isModeHint reports whether a kernel computes the same without an execution mode.
func isModeHint(mode spv.ExecutionMode) bool {
	switch mode {
	case spv.ExecutionModeMaxWorkgroupSizeINTEL, spv.ExecutionModeMaxWorkDimINTEL, spv.ExecutionModeNoGlobalOffsetINTEL,
		spv.ExecutionModeNumSIMDWorkitemsINTEL, spv.ExecutionModeSchedulerTargetFmaxMhzINTEL, spv.ExecutionModeMaximumRegistersINTEL,
		spv.ExecutionModeNamedMaximumRegistersINTEL, spv.ExecutionModeNamedSubgroupSizeINTEL:
		return true
	}
	return false
}

// forbidsContraction decides for a whole kernel what LLVM says of each operation. A product and a sum that may not be
// fused can meet after inlining, wherever they are now; and an import may hold either.
func (w *writer) forbidsContraction(kernel *entryPoint) bool {
	if w.target.Contraction != target.ContractAsInput {
		return w.target.Contraction == target.ContractNever
	}
	_, stated := kernel.function.Kernel.Mode(spv.ExecutionModeContractionOff)
	return stated || !kernel.function.Kernel.MayContract && (kernel.strictAdds || kernel.strictProducts && kernel.adds || kernel.unknownCode)
}

// recordArgTypes writes the strings in which the Khronos translator keeps what clGetKernelArgInfo tells.
func (w *writer) recordArgTypes(f *ir.Function) {
	var types, qualifiers strings.Builder
	for _, arg := range f.Kernel.Args {
		types.WriteString(arg.TypeName + ",")
		qualifiers.WriteString(arg.Qualifiers + ",")
	}
	if len(f.Kernel.Args) > 0 {
		w.stringID("kernel_arg_type." + f.Name + "." + types.String())
		w.stringID("kernel_arg_type_qual." + f.Name + "." + qualifiers.String())
	}
}

// entryPoints writes each kernel with its interface: the built-in variables, and from SPIR-V 1.4 on all others too.
func (w *writer) entryPoints(kernels []entryPoint, version spv.Version) []uint32 {
	isListed := func(g *ir.Global) bool { return version >= spv.Version14 || g.Type.Space == ir.SpaceInput }
	reach := func(*ir.Value) []*ir.Value { return nil }
	if slices.ContainsFunc(w.module.Globals, isListed) {
		reach = w.newReacher().reach
	}
	var c code
	for _, kernel := range kernels {
		c.begin(spv.OpEntryPoint).literal(uint32(spv.ExecutionModelKernel)).id(w.entryID(kernel.function)).text(kernel.function.Name)
		for _, variable := range kernel.variables {
			c.id(w.variables[variable])
		}
		for _, symbol := range reach(&kernel.function.Value) {
			if isListed(symbol.Global()) {
				c.id(w.symbol(symbol))
			}
		}
		c.end()
	}
	return c.words
}
