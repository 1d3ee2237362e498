package ocl

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Canonicalize turns a module in source form, which has passed [ir.Module.Check], into canonical form.
func Canonicalize(ctx context.Context, m *ir.Module) (err error) {
	defer fault.Recover(&err)
	m.Renumber()
	refuseUnsupported(m)
	readSource(m)
	findKernels(m)
	refuseStoredDescriptors(m)
	if m.TypedPointers {
		erasePointees(ctx, m)
	}
	separateHandles(ctx, m)
	recoverHandles(ctx, m)
	readKernels(ctx, m)
	raiseVariables(ctx, m)
	raiseCalls(ctx, m)
	clearBlockAddresses(ctx, m)
	return nil
}

// ResolveImports raises the builtins that the producer of a canonical module left as imported functions. If
// there are none, postponed bodies stay so.
func ResolveImports(ctx context.Context, m *ir.Module) (err error) {
	defer fault.Recover(&err)
	m.Renumber()
	recoverHandles(ctx, m)
	raiseVariables(ctx, m)
	raiseCalls(ctx, m)
	return nil
}

// raiseCalls replaces the calls of builtins, and removes their declarations.
func raiseCalls(ctx context.Context, m *ir.Module) {
	raisers, found := make([]raiser, len(m.Functions)), false
	for _, f := range m.Functions {
		if f.IsDeclaration() && f.Intrinsic == "" {
			raisers[f.ID] = recognizeAny(f)
			found = found || raisers[f.ID] != nil
		}
	}
	if !found {
		return
	}
	isBuiltin := func(f *ir.Function) bool { return f != nil && uint(f.ID) < uint(len(raisers)) && raisers[f.ID] != nil }
	addressed := make([]atomic.Bool, len(raisers)) // a builtin whose address is taken stays an import
	keep := func(symbol *ir.Value) {
		if isBuiltin(symbol.Function()) {
			addressed[symbol.ID].Store(true)
		}
	}
	initializerReferences(m, keep)
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		var calls []*ir.Value
		seen := map[*ir.Value]bool{}
		for v := range f.Instructions() {
			operands := v.Args
			if v.Op == ir.OpCall {
				if isBuiltin(v.Callee()) {
					calls = append(calls, v)
				}
				if operands[0].Op == ir.OpFunction {
					operands = operands[1:]
				}
			}
			for _, operand := range operands {
				if mayHoldSymbols(operand) {
					operand.References(seen, keep)
				}
			}
		}
		f.RewriteOnly(calls, func(b *ir.Builder, v *ir.Value) *ir.Value {
			callee := v.Callee()
			if v.Elem != callee.Signature() {
				fault.Reject("the builtin %q is declared as %s, but called as %s", callee.Name, callee.Signature(), v.Elem)
			}
			return raisers[callee.ID](b, v)
		})
	}))
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool { return isBuiltin(f) && !addressed[f.ID].Load() })
	m.Renumber()
}

func recognizeAny(f *ir.Function) raiser {
	for _, family := range [...]func(*ir.Function) raiser{recognizeFriendly, recognizeFloat8, recognize} {
		if raise := family(f); raise != nil {
			return raise
		}
	}
	return nil
}

// initializerReferences calls visit for each symbol that an initializer mentions.
func initializerReferences(m *ir.Module, visit func(symbol *ir.Value)) {
	seen := map[*ir.Value]bool{}
	for _, g := range m.Globals {
		if g.Init != nil {
			g.Init.References(seen, visit)
		}
	}
}

// operandReferences calls visit for each symbol that an instruction's operands mention.
func operandReferences(operands []*ir.Value, seen map[*ir.Value]bool, visit func(symbol *ir.Value)) {
	for _, operand := range operands {
		if mayHoldSymbols(operand) {
			operand.References(seen, visit)
		}
	}
}

func mayHoldSymbols(v *ir.Value) bool { return v.Op >= ir.OpConstAggregate && v.IsConstant() }

// hasInstruction reports whether test holds for an instruction of f.
func hasInstruction(f *ir.Function, test func(*ir.Value) bool) bool {
	return slices.ContainsFunc(f.Blocks, func(block *ir.Block) bool { return slices.ContainsFunc(block.Instrs, test) })
}
