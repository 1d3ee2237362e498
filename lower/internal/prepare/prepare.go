// Package prepare is the start of every lowering. It leaves legal bodies in SSA form, with no debug information, in
// which every call is direct and every floating-point instruction says what liberties may be taken with it. Builtins stay.
package prepare

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/abi"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/locals"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/lower"
)

// A Target is what the preparation needs to know of one.
type Target struct {
	// Name is for messages: "PTX".
	Name string
	// Takes32Bits says that it takes modules with 32-bit addresses too.
	Takes32Bits bool
	// HasDeviceFeatures says that builtins for pipes, device-side enqueue and 8-bit floats are left to Admit.
	HasDeviceFeatures bool
	// HasDynamicLocals says that a launch can size local variables. Otherwise they become a parameter: see [locals.DynamicToParameter].
	HasDynamicLocals bool
	// Legal says what it has. Derive, FunctionPointers and KeepIntrinsic are set here.
	Legal legalize.Options
	// Intrinsics are those that it takes beside the ones of legal IR: "llvm.trap".
	Intrinsics []string
	// Provides, unless nil, reports whether something else defines a function or a variable that the module only declares.
	Provides func(*ir.Symbol) bool
	// CallsAnything says that it has indirect calls and inline assembly.
	CallsAnything bool
	// Admit, unless nil, refuses what else the target has no answer to. It gets each body before anything is inlined into
	// it, so that the message names the right function. It runs in parallel.
	Admit func(*ir.Function)
	// Optimizer directs the optimizer. Its Effort is lowered under [lower.Options.NoOptimize].
	Optimizer optimize.Options
}

func (t *Target) legal() legalize.Options {
	legal := t.Legal
	// What these two let through is refused later, only if a kernel needs it, and in words that name no extension of SPIR-V.
	legal.FunctionPointers, legal.KeepIntrinsic = true, func(name string) bool {
		// A target that has no trap gets what legalization makes of one.
		return name != "llvm.trap" && name != "llvm.ubsantrap" || slices.Contains(t.Intrinsics, "llvm.trap")
	}
	legal.Derive = true
	return legal
}

// Pipeline returns the passes, which start from canonical form.
func (t *Target) Pipeline(options lower.Options) passes.Pipeline {
	optimizer := t.Optimizer
	if options.NoOptimize {
		optimizer.Effort = optimize.Required
	}
	return passes.Pipeline{
		{Name: "admit the module", Run: t.admitModule},
		{Name: "make indirect calls direct", Run: t.dispatch},
		legalize.Pass(t.legal()),
		Prune(),
		{Name: "initialize local variables", Run: passes.OnTables(locals.Initialize)},
		{Name: "pass dynamic local memory", Run: t.passDynamicLocals},
		{Name: "admit the imports", Run: passes.OnTables(t.admitImports)},
		{Name: "drop debug information and lifetimes", Run: passes.OnBodies(dropMarkers)},
		{Name: "admit the bodies", Run: passes.OnBodies(t.admitBody)},
		{Name: "settle floating-point liberties", Run: func(ctx context.Context, m *ir.Module) { settleLiberties(ctx, m, options) }},
		optimize.Pass(optimizer),
		Prune(),
	}
}

// OpenPipeline is [Target.Pipeline] for a module that will still be linked and optimized: it keeps its symbols, the
// shape of its code and its debug information.
func (t *Target) OpenPipeline() passes.Pipeline {
	return passes.Pipeline{
		{Name: "admit the module", Run: t.admitModule},
		legalize.Pass(t.legal()),
		{Name: "initialize local variables", Run: passes.OnTables(locals.Initialize)},
		{Name: "admit the bodies", Run: passes.OnBodies(t.admitBody)},
		{Name: "settle floating-point liberties", Run: func(ctx context.Context, m *ir.Module) { settleLiberties(ctx, m, lower.Options{}) }},
	}
}

func (t *Target) dispatch(ctx context.Context, m *ir.Module) {
	if !t.CallsAnything {
		abi.Dispatch(ctx, m)
	}
}

func (t *Target) passDynamicLocals(ctx context.Context, m *ir.Module) {
	if !t.HasDynamicLocals {
		locals.DynamicToParameter(ctx, m)
	}
}

// Prune returns the pass that leaves what a driver can ask for, and what that needs.
func Prune() passes.Pass {
	return passes.Pass{Name: "prune", Run: passes.OnTables(func(m *ir.Module) { link.Prune(m, link.Exports(m)) })}
}
