package abi

import (
	"cmp"
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SettleStructors leaves kernels as the only code that runs when a program is loaded and released.
func SettleStructors(ctx context.Context, m *ir.Module, options Options) {
	dropExitHandlers(ctx, m)
	addStructorKernels(m, options)
}

// addStructorKernels turns LLVM's lists of constructors and destructors into an Initializer and a Finalizer kernel.
// SPIR-V gives several such kernels no order, so there is one of each, which calls the others.
func addStructorKernels(m *ir.Module, options Options) {
	for _, kind := range ir.Structors {
		at := slices.IndexFunc(m.Globals, func(g *ir.Global) bool { return g.Name == kind.List })
		if at < 0 {
			continue
		}
		listed := structors(m.Globals[at])
		hasKernels := slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return f.Kernel != nil })
		if len(listed) > 0 && options.FunctionPointers && !hasKernels { // a library, whose list joins others in a link
			continue
		}
		m.Globals = slices.Delete(m.Globals, at, at+1)
		m.Renumber()
		if kind.Mode == spv.ExecutionModeFinalizer {
			slices.Reverse(listed)
		}
		if len(listed) > 1 || len(listed) == 1 && !hasMode(listed[0], kind.Mode) {
			addCallingKernel(m, kind.Mode, listed)
		}
	}
}

func hasMode(f *ir.Function, mode spv.ExecutionMode) bool {
	_, has := f.Kernel.Mode(mode)
	return has
}

// structors returns the functions in a list, by rising priority.
func structors(list *ir.Global) (functions []*ir.Function) {
	if list.Init == nil || list.Init.Op != ir.OpConstAggregate {
		return nil
	}
	entries := slices.DeleteFunc(slices.Clone(list.Init.Args), func(entry *ir.Value) bool { return len(entry.Args) < 2 || entry.Args[1].IsZero() })
	slices.SortStableFunc(entries, func(a, b *ir.Value) int { return cmp.Compare(a.Args[0].Imm, b.Args[0].Imm) })
	for _, entry := range entries {
		f := stripCasts(entry.Args[1]).Function()
		if f == nil || len(f.Params) > 0 || f.Signature().Variadic {
			fault.Refuse("%s lists something other than a function with no parameters", list.Name)
		}
		functions = append(functions, f)
	}
	return functions
}

// addCallingKernel names the kernel after the last function, which clang names after the file: so modules can be linked.
func addCallingKernel(m *ir.Module, mode spv.ExecutionMode, functions []*ir.Function) {
	kernel := m.AddFunction(m.UnusedName(mode.String()+"_"+functions[len(functions)-1].Name), m.Types.Func(m.Types.Void, nil, false))
	kernel.CallConv, kernel.Kernel = ir.CallSPIRKernel, &ir.Kernel{Modes: []ir.Mode{{Mode: mode}}}
	b := ir.NewBuilder(kernel)
	for _, f := range functions {
		if f.Kernel != nil && (hasMode(f, mode) || f.Linkage.IsLocal()) { // clang makes kernels of them
			f.Kernel, f.CallConv = nil, ir.CallSPIRFunc
		}
		b.Call(f)
	}
	b.Return()
}
