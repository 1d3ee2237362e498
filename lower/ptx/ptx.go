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
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Options say what PTX to write.
type Options struct {
	Target Target
	// OpenCL asks for the calling convention of NVIDIA's OpenCL driver, in place of CUDA's.
	OpenCL bool
	// CorrectlyRounded makes division and square root of float exact, but for those with !fpmath or the afn flag.
	CorrectlyRounded bool
	// Libdevice is the path of libdevice.10.bc, or empty to search for it. It is read only if it is needed.
	Libdevice string
}

const warpSize = 32

// lowering is the state of one run.
type lowering struct {
	Options
	module     *ir.Module
	exports    []*ir.Value
	vprintf    *ir.Function
	usesLaunch atomic.Bool // some function reads LaunchSymbol
}

// Lower returns the PTX for a module in canonical form, which it consumes.
func Lower(ctx context.Context, m *ir.Module, options Options) (text []byte, err error) {
	defer fault.Recover(&err)
	l := &lowering{Options: options, module: m}
	l.prepare(ctx)
	l.selectInstructions(ctx, nil)
	return l.write(ctx), nil
}

// prepare leaves legal bodies in SSA form, with their helpers inlined.
func (l *lowering) prepare(ctx context.Context) {
	m, floats := l.module, legalize.FloatWidths{Half: true, Float: true, Double: true}
	if m.Layout.PointerBits != 64 {
		fault.Refuse("NVIDIA's drivers take no 32-bit pointers: compile with -target spir64")
	}
	fault.Check(legalize.Run(ctx, m, legalize.Options{
		Derive: true, LongComposites: true, BitInstructions: true, FillWithStores: true, FloatAtomicAdd: floats, FloatAtomicMinMax: floats,
		// These are refused later, in words that suit PTX, and only if a kernel needs them.
		FunctionPointers: true, VariableLengthArrays: true, KeepIntrinsic: func(string) bool { return true },
	}))
	for _, name := range []string{"llvm.global_ctors", "llvm.global_dtors"} {
		if m.Lookup(name) != nil {
			fault.Refuse("%s lists functions to run, which NVIDIA's drivers do not do: call them from a kernel", name)
		}
	}
	l.exports = link.Exports(m)
	link.Prune(m, l.exports)
	fuses := expand.MayContract(m)
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { l.admit(f, fuses[&f.Value]) }))
	fault.Check(optimize.Inline(ctx, m, optimize.InlineOptions{Choose: chooseInlining, Clean: clean}))
	link.Prune(m, l.exports)
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		expand.InferSpaces(f)
		optimize.Simplify(f)
		passByValue(f)
	}))
}

func clean(f *ir.Function) {
	optimize.Promote(f)
	optimize.Simplify(f)
}

func chooseInlining(f *ir.Function) optimize.Choice {
	switch attributes := f.Attributes().OfFunc(); {
	case isReference(f.Result()) || slices.ContainsFunc(f.Signature().Fields, isReference):
		return optimize.Always // PTX knows images and samplers only by name
	case attributes.Has("noinline"):
		return optimize.Never
	case attributes.Has("alwaysinline"):
		return optimize.IfAllowed
	}
	return optimize.IfItPays
}

// selectInstructions leaves only what the emitter knows. Tests decline builtins, to run the expansions that PTX never needs.
func (l *lowering) selectInstructions(ctx context.Context, decline func(*ir.Value) bool) {
	m, generic := l.module, l.module.Types.Pointer(ir.SpaceGeneric)
	l.vprintf = m.AddFunction(m.UnusedName("vprintf"), m.Types.Func(m.Types.I32, []*ir.Type{generic, generic}, false))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		fuse(f)
		s := &selector{lowering: l}
		expand.Builtins(f, expand.Target{Name: "PTX", SubgroupSize: warpSize, Lower: func(e *expand.Expander, v *ir.Value) *ir.Value {
			if s.Expander = e; decline != nil && decline(v) {
				return nil
			}
			return s.lower(v)
		}})
		finish(f)
	}))
	l.linkLibdevice(ctx)
	link.Prune(m, l.exports)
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
