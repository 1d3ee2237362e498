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

// Expand turns a canonical module into source form. For LLVM 14 it gives pointees only to the pointers that stand for
// handles, and leaves hints for the rest. Postponed bodies stay so.
func Expand(ctx context.Context, m *ir.Module, options ExpandOptions) (err error) {
	defer fault.Recover(&err)
	freeBuiltinNames(m)
	table := builtins.NewLowerer(m, options.Env != CL12)
	fault.Check(m.ThenEachBody(ctx, func() ir.Step {
		return (&expander{ExpandOptions: options, table: table.Fork(), friendly: map[friendlyKey]*ir.Function{}}).expand
	}))
	m.Then(func() { markConvergent(m) })
	writeKernels(m, options)
	writeSource(m, options.Env)
	spellHandles(ctx, m, options)
	return nil
}

// expander turns builtins into calls, on one goroutine.
type expander struct {
	ExpandOptions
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
		if v.Op == ir.OpBuiltin {
			found = append(found, v)
		}
	}
	e.found = found
	return len(found) > 0
}

func (e *expander) replaceFound(f *ir.Function, replace func(b *ir.Builder, v *ir.Value) *ir.Value) {
	f.RewriteOnly(e.found, func(b *ir.Builder, v *ir.Value) *ir.Value {
		return b.InPlaceOf(v, func() *ir.Value { return replace(b, v) })
	})
}

func (e *expander) inOpenCL(b *ir.Builder, v *ir.Value) *ir.Value {
	switch op := v.Builtin().Op; {
	case op == spv.OpSpecConstant: // IR has no such thing: it keeps the value that it has now
		return v.Args[1]
	case op == spv.OpSpecConstantComposite:
		return b.Compose(v.Type, v.Args...)
	case v.Builtin().Float8 != ir.NoFloat8:
		return lowerFloat8(b, v)
	case e.Env != SPVIR || keepsOpenCLName(op):
		if result, ok := e.table.Lower(b, v); ok {
			return result
		} else if result = asArithmetic(b, v); result != nil {
			e.again = true
			return result
		}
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
	return op == spv.OpConstantSampler || slices.ContainsFunc(op.Info().Operands, func(operand spv.Operand) bool { return operand.Name == "Invoke" })
}

// markConvergent keeps optimizers from moving the call of a function that may reach a barrier, as clang does.
func markConvergent(m *ir.Module) {
	needed := false
	for _, f := range m.Functions {
		needed = needed || f.Attributes().OfFunc().Has("convergent")
	}
	marked := map[*ir.Attributes]*ir.Attributes{} // most functions share theirs
	for _, f := range m.Functions {
		if before := f.Attributes(); needed && !f.IsDeclaration() {
			if marked[before] == nil {
				marked[before] = &ir.Attributes{Func: before.OfFunc().With(ir.Attribute{Name: "convergent"}), Result: before.OfResult()}
				if before != nil {
					marked[before].Params = before.Params
				}
			}
			f.SetAttributes(marked[before])
		}
	}
}

// spellHandles turns handles into the pointers that the reader of the module expects. OpenCL drivers define their
// builtins on pointers whatever their LLVM, so OpenCL C's handles stay target types only in SPIR-V friendly IR.
func spellHandles(ctx context.Context, m *ir.Module, options ExpandOptions) {
	const lastTyped, lastWithoutTargetTypes = 14, 15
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
	fault.Check(m.ThenEachBody(ctx, func() ir.Step {
		respell := spelled.BodyStep()
		return func(f *ir.Function) {
			if m.Types.HasTargets() { // a postponed body may be what makes the first
				respell(f)
			}
		}
	}))
	m.Then(func() {
		if m.Types.HasTargets() {
			m.RemapSymbols(spelled)
		}
	})
}
