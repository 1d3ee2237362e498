package ocl

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
)

// Canonicalize turns a module in source form, which has passed [ir.Module.Check], into canonical form.
func Canonicalize(ctx context.Context, m *ir.Module) error {
	m.Renumber()
	return passes.Pipeline{
		{Name: "read the source's language", Run: passes.OnTables(readSource)},
		{Name: "mend the names of builtins", Run: passes.OnTables(mendFriendlyNames)},
		{Name: "find kernels", Run: passes.OnTables(findKernels)},
		{Name: "refuse stored descriptors", Run: passes.OnTables(refuseStoredDescriptors)},
		{Name: "erase pointees, and separate handles from pointers", Run: func(ctx context.Context, m *ir.Module) {
			erasePointees(ctx, m)
			separateHandles(ctx, m)
		}},
		{Name: "recover handles", Run: recoverHandles},
		{Name: "read kernels", Run: readKernels},
		{Name: "read tuning", Run: passes.OnTables(readTuning)},
		{Name: "raise annotations", Run: raiseAnnotations},
		{Name: "raise cache controls", Run: raiseCacheControls},
		{Name: "raise variables", Run: raiseVariables},
		{Name: "raise calls", Run: raiseCalls},
		{Name: "clear block addresses", Run: clearBlockAddresses, Leaves: ir.Canonical()},
	}.Run(ctx, m, ir.SourceForm())
}

// ResolveImports raises the builtins that the producer of a canonical module left as imported functions. If there are
// none, the bodies stay postponed.
func ResolveImports(ctx context.Context, stream *ir.Stream) (err error) {
	defer fault.Recover(&err)
	stream.Tables().Renumber()
	if !importsBuiltins(stream.Tables()) {
		return nil
	}
	m, err := stream.Read(ctx)
	if err != nil {
		return err
	}
	return passes.Pipeline{
		{Name: "recover handles", Run: recoverHandles},
		{Name: "raise variables", Run: raiseVariables},
		{Name: "raise calls", Run: raiseCalls},
	}.Run(ctx, m, ir.Canonical())
}

func importsBuiltins(m *ir.Module) bool {
	return len(handleClaims(m)) > 0 || slices.ContainsFunc(m.Globals, isBuiltinVariable) ||
		slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return recognizeAny(f) != nil })
}

// raiseCalls replaces the calls of builtins, and removes their declarations.
func raiseCalls(ctx context.Context, m *ir.Module) {
	raisers, found := make([]raiser, len(m.Functions)), false
	for _, f := range m.Functions {
		raisers[f.ID] = recognizeAny(f)
		found = found || raisers[f.ID] != nil
	}
	if !found {
		return
	}
	isBuiltin := func(f *ir.Function) bool { return f != nil && uint(f.ID) < uint(len(raisers)) && raisers[f.ID] != nil }
	addressed := make([]atomic.Bool, len(raisers))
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
	for _, f := range m.Functions {
		if isBuiltin(f) && addressed[f.ID].Load() && strings.Contains(f.Name, "_spirv_") { // drivers define OpenCL C's
			defineAsBuiltin(f, raisers[f.ID])
		}
	}
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool { return isBuiltin(f) && !addressed[f.ID].Load() })
	m.Renumber()
}

func recognizeAny(f *ir.Function) raiser {
	if !f.IsDeclaration() {
		return nil
	}
	if f.Intrinsic != "" {
		if raise := recognizeBackEnd(f); raise != nil {
			return raise
		}
		return recognizeFPBuiltin(f)
	}
	for _, family := range [...]func(*ir.Function) raiser{recognizeAbort, recognizeUnsupported, recognizeFriendly, recognizeInt4, recognizeFloat8, recognizeOnBFloat, recognize} {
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

func mayHoldSymbols(v *ir.Value) bool { return v.IsConstant() && !v.IsNumber() }

// hasInstruction reports whether test holds for an instruction of f.
func hasInstruction(f *ir.Function, test func(*ir.Value) bool) bool {
	return slices.ContainsFunc(f.Blocks, func(block *ir.Block) bool { return slices.ContainsFunc(block.Instrs, test) })
}
