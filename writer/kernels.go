package writer

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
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
func (w *writer) declareKernels() (kernels []entryPoint) {
	reachedBy := make([]*ir.Function, w.firstFunction+ref(len(w.module.Functions)))
	for _, f := range w.module.Functions {
		if !isEntryPoint(f) {
			continue
		}
		kernel := entryPoint{f, w.reach(f, reachedBy)}
		fault.Check(fault.InFunction(fault.Catch(func() { w.declareModes(&kernel) }), f.Name))
		if w.target.KernelArgTypes {
			w.recordArgTypes(f)
		}
		kernels = append(kernels, kernel)
	}
	return kernels
}

// reach sums the traits of a kernel's call tree. reachedBy, by id, holds the latest kernel that reached each symbol.
func (w *writer) reach(kernel *ir.Function, reachedBy []*ir.Function) traits {
	all := traits{symbols: []*ir.Value{&kernel.Value}}
	for i := 0; i < len(all.symbols); i++ {
		var own traits
		if symbol := all.symbols[i]; symbol.Op == ir.OpGlobal {
			own.symbols = w.mentions[symbol.ID]
		} else {
			own = w.units[symbol.ID].traits
		}
		for _, symbol := range own.symbols {
			if id := w.symbol(symbol); reachedBy[id] != kernel {
				reachedBy[id], all.symbols = kernel, append(all.symbols, symbol)
			}
		}
		for _, variable := range own.variables {
			if !slices.Contains(all.variables, variable) {
				all.variables = append(all.variables, variable)
			}
		}
		all.adds, all.strictAdds = all.adds || own.adds, all.strictAdds || own.strictAdds
		all.strictProducts, all.unknownCode = all.strictProducts || own.strictProducts, all.unknownCode || own.unknownCode
	}
	all.symbols = slices.DeleteFunc(all.symbols, func(symbol *ir.Value) bool { return symbol.Op != ir.OpGlobal })
	return all
}

func (w *writer) declareModes(kernel *entryPoint) {
	id := w.symbol(&kernel.function.Value)
	for _, mode := range kernel.function.Kernel.Modes {
		if mode.Mode == spv.ExecutionModeContractionOff {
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
	if w.forbidsContraction(kernel) {
		w.modes.begin(spv.OpExecutionMode).id(id).literal(uint32(spv.ExecutionModeContractionOff)).end()
	}
}

// isModeHint reports whether a kernel computes the same without an execution mode.
func isModeHint(mode spv.ExecutionMode) bool {
	switch mode {
	case spv.ExecutionModeMaxWorkgroupSizeINTEL, spv.ExecutionModeMaxWorkDimINTEL, spv.ExecutionModeNoGlobalOffsetINTEL,
		spv.ExecutionModeNumSIMDWorkitemsINTEL, spv.ExecutionModeSchedulerTargetFmaxMhzINTEL, spv.ExecutionModeMaximumRegistersINTEL,
		spv.ExecutionModeNamedMaximumRegistersINTEL:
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
	var c code
	for _, kernel := range kernels {
		c.begin(spv.OpEntryPoint).literal(uint32(spv.ExecutionModelKernel)).id(w.symbol(&kernel.function.Value)).text(kernel.function.Name)
		for _, variable := range kernel.variables {
			c.id(w.variables[variable])
		}
		for _, symbol := range kernel.symbols {
			if version >= spv.Version14 || symbol.Type.Space == ir.SpaceInput {
				c.id(w.symbol(symbol))
			}
		}
		c.end()
	}
	return c.words
}
