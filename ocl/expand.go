package ocl

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
	"github.com/spirvbridge/spirvbridge/ocl/internal/builtins"
	"github.com/spirvbridge/spirvbridge/ocl/internal/handles"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Expand turns a canonical module into source form. For LLVM 14 it gives pointees only to the pointers that stand for
// handles, and leaves hints for the rest.
func Expand(ctx context.Context, m *ir.Module, options ExpandOptions) (err error) {
	defer fault.Recover(&err)
	freeBuiltinNames(m)
	lowerers := []*builtins.Lowerer{builtins.NewLowerer(m, options.Env != CL12)}
	for range m.Workers() - 1 {
		lowerers = append(lowerers, lowerers[0].Fork())
	}
	fault.Check(m.ForEachBody(ctx, func(worker int, f *ir.Function) { expandBuiltins(f, lowerers[worker], options) }))
	markConvergent(m)
	writeKernels(m, options)
	writeSource(m, options.Env)
	spellHandles(ctx, m, options)
	return nil
}

func isBuiltinInstruction(v *ir.Value) bool { return v.Op == ir.OpBuiltin }

func isSampledImage(v *ir.Value) bool { return v.Builtin().Op == spv.OpSampledImage }

func expandBuiltins(f *ir.Function, table *builtins.Lowerer, options ExpandOptions) {
	sweep := func(replace func(b *ir.Builder, v *ir.Value) *ir.Value) {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op != ir.OpBuiltin {
				return v
			}
			return replace(b, v)
		})
	}
	var again bool // arithmetic may be made of other builtins
	inOpenCL := func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch op := v.Builtin().Op; {
		case op == spv.OpSpecConstant: // IR has no such thing: it keeps the value that it has now
			return v.Args[1]
		case op == spv.OpSpecConstantComposite:
			return b.Compose(v.Type, v.Args...)
		case v.Builtin().Float8 != ir.NoFloat8:
			return lowerFloat8(b, v)
		case options.Env == SPVIR && !keepsOpenCLName(op):
			return v
		}
		if result, ok := table.Lower(b, v); ok {
			return result
		} else if result = asArithmetic(b, v); result != nil {
			again = true
			return result
		}
		return v
	}
	for again = true; again && hasInstruction(f, isBuiltinInstruction); {
		again = false
		sweep(inOpenCL)
	}
	if options.Env != SPVIR && hasInstruction(f, isSampledImage) { // OpenCL C's reads take the image and the sampler apart
		f.RemoveDead(isSampledImage)
	}
	if !hasInstruction(f, isBuiltinInstruction) {
		return
	}
	sweep(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Builtin().Op == spv.OpLoad {
			return lowerVariable(b, v, options.BuiltinGlobals && options.Env == SPVIR)
		}
		return lowerFriendly(b, v)
	})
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
	if hasTargetTypes && options.Env == SPVIR || !m.Types.HasTargets() {
		return
	}
	fault.Check(m.RemapTypes(ctx, ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		switch {
		case !isHandle(t), hasTargetTypes && handles.Shape(t) == "":
			return nil
		case !hasTargetTypes && options.LLVMVersion <= lastTyped:
			return m.Types.PointerTo(m.Types.NamedOpaque(structOfHandle(t, options.Env)), spaceOfHandle(t))
		}
		return m.Types.Pointer(spaceOfHandle(t))
	})))
}
