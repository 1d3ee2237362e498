package abi

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// dropExitHandlers removes the calls by which C++ registers the destructors of static objects, unless the module defines
// what they call. They cannot be run, since clang does not pass the object in C++ for OpenCL. So one whose work would outlast
// the program is refused.
func dropExitHandlers(ctx context.Context, m *ir.Module) {
	at := slices.IndexFunc(m.Functions, func(f *ir.Function) bool { return f.Name == "__cxa_atexit" && f.IsDeclaration() && f.Result().IsInt() })
	if at < 0 {
		return
	}
	register := m.Functions[at]
	admitExitHandlers(m, register)
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
			if v.Callee() == register && v.Type.IsInt() {
				return ir.Null(v.Type)
			}
			return v
		})
	}))
	// A driver would look for these two in vain.
	used := map[*ir.Symbol]bool{}
	for _, each := range link.Undefined(m) {
		used[each.Symbol] = true
	}
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool { return f == register && !used[&f.Symbol] })
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ir.Global) bool { return g.Name == "__dso_handle" && g.Init == nil && !used[&g.Symbol] })
	m.Renumber()
}

// admitExitHandlers refuses the destructors whose loss could be seen: by the host, or by a finalizer, which runs after them.
func admitExitHandlers(m *ir.Module, register *ir.Function) {
	const advice = "compile with -fno-c++-static-destructors to do without it, or use __attribute__((destructor))"
	hasFinalizer := slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Name == "llvm.global_dtors" }) ||
		slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return hasMode(f, spv.ExecutionModeFinalizer) })
	searched := map[*ir.Function]bool{}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Callee() != register || len(v.CallArgs()) < 2 {
				continue
			}
			destructor := stripCasts(v.CallArgs()[0]).Function()
			if destructor == nil {
				fault.Refuse("the function %q gives __cxa_atexit a destructor, which would never run: %s", f.Name, advice)
			}
			if object := stripCasts(v.CallArgs()[1]); hasFinalizer || !object.IsConstant() || mayReachOutside(destructor, searched) {
				fault.Refuse("the destructor %q is given to __cxa_atexit, so it would never run, and its work may be missed: %s", destructor.Name, advice)
			}
		}
	}
}

// mayReachOutside reports whether a function may change more than the module's variables. It passes over the functions
// that have been searched, which did not.
func mayReachOutside(root *ir.Function, searched map[*ir.Function]bool) bool {
	for work := []*ir.Function{root}; len(work) > 0; {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		if searched[f] {
			continue
		}
		searched[f] = true
		if f.IsDeclaration() {
			return true
		}
		for v := range f.Instructions() {
			if callee := v.Callee(); callee != nil && callee.Intrinsic == "" {
				work = append(work, callee)
			} else if leadsOutside(v) {
				return true
			}
		}
	}
	return false
}

// leadsOutside reports whether an instruction may print, call what is not known, or come by the address of a buffer.
// Unoptimized code keeps its own pointers in allocas.
func leadsOutside(v *ir.Value) bool {
	switch {
	case v.Op == ir.OpIntToPtr:
		return true
	case v.Op == ir.OpLoad && stripCasts(v.Args[0]).Op == ir.OpAlloca && stripCasts(v.Args[0]).Elem == v.Type:
		return false
	case v.Op == ir.OpLoad, v.Op == ir.OpAtomicRMW, v.Op == ir.OpCmpXchg, v.Performs().Info().Class == spv.ClassAtomic:
		return !v.Type.IsVoid() && !ir.BitsOrFloats.Holds(v.Type)
	case v.Op == ir.OpCall || v.Op == ir.OpBuiltin:
		fills := v.Callee() != nil && v.Callee().Intrinsic == "llvm.memset"
		return v.Effects()&ir.Writes != 0 && !fills && !v.Operation().Has(ir.MarksLifetime) && !isArithmetic(v.Callee())
	}
	return false
}

// isArithmetic reports whether f, which may be nil, is an intrinsic that gives a number and takes no pointer.
func isArithmetic(f *ir.Function) bool {
	return f != nil && !f.Result().IsVoid() && !slices.ContainsFunc(f.Params, func(p *ir.Value) bool { return p.Type.Scalar().IsPointer() })
}
