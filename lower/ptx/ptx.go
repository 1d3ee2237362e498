// Package ptx lowers canonical IR to PTX, the assembly language of NVIDIA's GPUs.
//
// The work is done on the IR for as long as it can be. Builtins become expansions, calls of libdevice, or inline
// assembly, so that the emitter knows only LLVM's own instructions. It keeps every vector and aggregate as its scalars,
// each in a register of its own, and leaves allocation and scheduling to ptxas.
package ptx

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/lower"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	"github.com/spirvbridge/spirvbridge/lower/internal/prepare"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Options say what PTX to write.
type Options struct {
	lower.Options
	Target Target
	// OpenCL asks for the calling convention of NVIDIA's OpenCL driver, in place of CUDA's.
	OpenCL bool
	// Libdevice is the path of libdevice.10.bc, or empty to search for it. It is read only if it is needed.
	Libdevice string
}

const warpSize = 32

// lowering is the state of one run.
type lowering struct {
	Options
	module  *ir.Module
	exports []*ir.Value
	// decline, in tests, picks builtins to expand although PTX has instructions for them.
	decline    func(*ir.Value) bool
	vprintf    *ir.Function
	usesLaunch atomic.Bool // some function reads LaunchSymbol
}

// Lower returns the PTX for a module in canonical form, which it consumes.
func Lower(ctx context.Context, m *ir.Module, options Options) ([]byte, error) {
	return (&lowering{Options: options, module: m}).run(ctx)
}

func (l *lowering) run(ctx context.Context) (text []byte, err error) {
	defer fault.Recover(&err)
	fault.Check(l.pipeline().Run(ctx, l.module, ir.Canonical()))
	l.exports = link.Exports(l.module)
	return l.write(ctx), nil
}

// pipeline leaves only what the emitter knows.
func (l *lowering) pipeline() passes.Pipeline {
	floats := legalize.FloatWidths{Half: true, Float: true, Double: true}
	target := &prepare.Target{
		Name: "PTX", Intrinsics: []string{"llvm.trap"}, Admit: l.admit, HasDynamicLocals: !l.OpenCL,
		Legal: legalize.Options{
			LongComposites: true, BitInstructions: true, Freeze: true, FillWithStores: true, FloatAtomicAdd: floats, FloatAtomicMinMax: floats,
			VariableLengthArrays: true, // so that the refusal is ours
		},
		Optimizer: optimize.Options{Effort: optimize.Full, MustInline: takesReferences, MaxWorkgroup: maxThreads},
	}
	return append(target.Pipeline(l.Options.Options), passes.Pipeline{
		{Name: "pass by value", Run: passByValue, Leaves: &ir.Stage{Name: "PTX"}},
		{Name: "mark what may be approximate", Run: passes.OnBodies(markApproximate)},
		{Name: "fuse", Run: passes.OnBodies(fuse)},
		{Name: "permute bytes", Run: l.optionally(passes.OnBodies(permuteBytes))},
		{Name: "select instructions", Run: l.selectInstructions},
		{Name: "finish", Run: passes.OnBodies(finish)},
		{Name: "link libdevice", Run: l.linkLibdevice},
		{Name: "reconverge warps", Run: reconverge},
		{Name: "pool constants", Run: l.poolConstants},
		prepare.Prune(),
		{Name: "place tables", Run: passes.OnTables(l.placeTables)},
	}...)
}

// optionally returns work that only makes the code faster, or none if the optimizer is off.
func (l *lowering) optionally(work passes.Work) passes.Work {
	return pick(l.NoOptimize, func(context.Context, *ir.Module) {}, work)
}

// takesReferences reports whether f takes or gives images or samplers, which PTX knows only by name.
func takesReferences(f *ir.Function) bool {
	return isReference(f.Result()) || slices.ContainsFunc(f.Signature().Fields, isReference)
}

func (l *lowering) selectInstructions(ctx context.Context, m *ir.Module) {
	generic := m.Types.Pointer(ir.SpaceGeneric)
	l.vprintf = m.AddFunction(m.UnusedName("vprintf"), m.Types.Func(m.Types.I32, []*ir.Type{generic, generic}, false))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		if isReference(f.Result()) { // nothing that calls it is left, or it would have been inlined
			refuseReference()
		}
		s := &selector{lowering: l}
		expand.Builtins(f, expand.Target{Name: "PTX", SubgroupSize: warpSize, Lower: func(e *expand.Expander, v *ir.Value) *ir.Value {
			s.Expander = e
			if l.decline != nil && l.decline(v) {
				return nil
			}
			return s.lower(v)
		}})
	}))
}

// finish promotes what has become promotable, and removes the calls of intrinsics.
func finish(f *ir.Function) {
	optimize.Simplify(f)
	optimize.Promote(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Performs() == spv.OpCopyMemorySized:
			expand.Memcpy(b, v)
		case v.Callee() != nil && v.Callee().Intrinsic == "llvm.trap":
			effect(b, "trap;", v.Type)
		case v.Operation().Has(ir.MarksLifetime):
		default:
			return v
		}
		return nil
	})
	optimize.Simplify(f)
}
