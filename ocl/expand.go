package ocl

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl/internal/builtins"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The last LLVMs that have typed pointers, and that lack target extension types.
const lastTyped, lastWithoutTargetTypes = 14, 15

// Expand turns a canonical module into source form. For LLVM 14 it gives pointees only to the pointers that stand for
// handles, and leaves hints for the rest.
func Expand(ctx context.Context, m *ir.Module, options ExpandOptions) error {
	stream := m.Stream()
	if err := ExpandStream(stream, options); err != nil {
		return err
	}
	_, err := stream.Read(ctx)
	return err
}

// ExpandStream is [Expand] as steps of a stream.
func ExpandStream(stream *ir.Stream, options ExpandOptions) (err error) {
	defer fault.Recover(&err)
	m := stream.Tables()
	disownLibraryNames(m)
	freeBuiltinNames(m)
	keepDefinitions(m)
	if options.ListStructors {
		listStructors(m)
	}
	if options.LLVMVersion == lastTyped {
		typeConstructorLists(m)
	}
	before20 := isBefore20(m.Source)
	table := builtins.NewLowerer(m, options.Env != CL12)
	stream.ThenEachBody(func() ir.Step {
		return (&expander{ExpandOptions: options, before20: before20, table: table.Fork(), friendly: map[friendlyKey]*ir.Function{}}).expand
	})
	stream.Then(func() { removeAborts(m) })
	stream.Then(func() { markConvergent(m) })
	writeTuning(m)
	writeKernels(m, options)
	writeSource(m, options.Env)
	spellHandles(stream, options)
	return nil
}

// expander turns builtins into calls, on one goroutine.
type expander struct {
	ExpandOptions
	before20 bool // see isBefore20
	table    *builtins.Lowerer
	friendly map[friendlyKey]*ir.Function // see lowerFriendlyAgain
	found    []*ir.Value                  // the builtins of the function in hand
	again    bool                         // the last sweep made arithmetic, which may be made of other builtins
}

func isSampledImage(v *ir.Value) bool { return v.Builtin().Op == spv.OpSampledImage }

func (e *expander) expand(f *ir.Function) {
	for e.again = true; e.findBuiltins(f); {
		if !e.again {
			// OpenCL C's reads take the image and the sampler apart.
			if e.Env != SPVIR && slices.ContainsFunc(e.found, isSampledImage) {
				f.RemoveDead(isSampledImage)
				e.findBuiltins(f)
			}
			e.replaceFound(f, e.inFriendlyIR)
			return
		}
		e.again = false
		e.replaceFound(f, e.inOpenCL)
	}
}

func (e *expander) findBuiltins(f *ir.Function) bool {
	found := e.found[:0]
	for v := range f.Instructions() {
		if v.Op == ir.OpBuiltin || v.Op == ir.OpCall && isAbort(v.Callee()) {
			found = append(found, v)
		}
	}
	e.found = found
	return len(found) > 0
}

func (e *expander) replaceFound(f *ir.Function, replace func(b *ir.Builder, v *ir.Value) *ir.Value) {
	f.RewriteOnly(e.found, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpCall {
			return lowerAbort(b, v, e.Env)
		}
		return b.InPlaceOf(v, func() *ir.Value { return replace(b, v) })
	})
}

func (e *expander) inOpenCL(b *ir.Builder, v *ir.Value) *ir.Value {
	switch op := v.Builtin().Op; {
	case op == spv.OpSpecConstant && e.Env == SPVIR && e.BuiltinGlobals:
	case op == spv.OpSpecConstant: // a driver's IR has no such thing: it keeps the value that it has now
		return v.Args[1]
	case op == spv.OpSpecConstantComposite:
		return b.Compose(v.Type, v.Args...)
	case v.Operation().Has(ir.Derived):
		e.again = true
		return b.Derive(v)
	case v.Builtin().Float8 != ir.NoFloat8:
		return lowerFloat8(b, v)
	case e.Env != SPVIR || keepsOpenCLName(op):
		if op == spv.OpMemoryBarrier {
			e.orderAsMemFence(b, v)
		}
		if result, ok := e.table.Lower(b, v); ok {
			return result
		}
		return asIntrinsic(b, v)
	}
	return v
}

// asIntrinsic computes in LLVM's own terms what OpenCL C has no function for, or returns v.
func asIntrinsic(b *ir.Builder, v *ir.Value) *ir.Value {
	switch v.Builtin().Op {
	case spv.OpBitReverse:
		return b.Intrinsic("llvm.bitreverse", []*ir.Type{v.Type}, v.Type, v.Args[0])
	case spv.OpBitCount:
		return b.Resize(b.Intrinsic("llvm.ctpop", []*ir.Type{v.Args[0].Type}, v.Args[0].Type, v.Args[0]), v.Type, false)
	}
	return v
}

func (e *expander) inFriendlyIR(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Builtin().Op == spv.OpLoad {
		return lowerVariable(b, v, e.BuiltinGlobals && e.Env == SPVIR)
	}
	return e.lowerFriendlyAgain(b, v)
}

// keepsOpenCLName reports whether SPIR-V friendly IR, as consumers know it, calls an operation as clang does: those
// that make a sampler or take a block.
func keepsOpenCLName(op spv.Op) bool {
	return op == spv.OpConstantSampler || slices.Contains(ir.Core(op).Operation().Types.Takes, ir.ABlockLiteral)
}

// markConvergent keeps optimizers from moving the call of a function that may reach a barrier, as clang does.
func markConvergent(m *ir.Module) {
	needed := false
	for _, f := range m.Functions {
		needed = needed || f.Attributes().OfFunc().Has("convergent")
	}
	if needed {
		addAttribute(slices.DeleteFunc(slices.Clone(m.Functions), (*ir.Function).IsDeclaration), ir.Attribute{Name: "convergent"})
	}
}

// spellHandles turns handles into the pointers that the reader of the module expects. OpenCL drivers define their
// builtins on pointers whatever their LLVM, so OpenCL C's handles stay target types only in SPIR-V friendly IR.
func spellHandles(stream *ir.Stream, options ExpandOptions) {
	m := stream.Tables()
	hasTargetTypes := options.LLVMVersion == 0 || options.LLVMVersion > lastWithoutTargetTypes
	if hasTargetTypes && options.Env == SPVIR {
		return
	}
	spelled := ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		switch {
		case !isHandle(t), hasTargetTypes && handles.Shape(t) == "":
			return nil
		case !hasTargetTypes && options.LLVMVersion <= lastTyped:
			return m.Types.PointerTo(m.Types.NamedOpaque(structOfHandle(t, options.Env)), spaceOfHandle(t))
		}
		return m.Types.Pointer(spaceOfHandle(t))
	})
	stream.ThenEachBody(func() ir.Step {
		respell := spelled.BodyStep()
		return func(f *ir.Function) {
			if m.Types.HasTargets() { // a postponed body may be what makes the first
				respell(f)
			}
		}
	})
	stream.Then(func() {
		if m.Types.HasTargets() {
			m.RemapSymbols(spelled)
		}
	})
}
