package amdgpu

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/lower/internal/prepare"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A module of AMD's own flavour (see [ir.AMDTriple]) was written for this target. It calls the intrinsics and the
// device libraries by name, and may have inline assembly and indirect calls.

// Restore turns a canonical module of that flavour into amdgcn IR for no processor in particular. Unlike [Lower] it
// takes a part of a program: imports, exports and debug information stay. After an error, m is of no use.
func Restore(ctx context.Context, m *ir.Module) error {
	l := &lowerer{m: m, isOpen: true}
	target := l.target()
	target.Provides = func(*ir.Symbol) bool { return true }
	target.Admit = refuseSubgroups
	own := passes.Pipeline{{Name: "settle symbols", Run: passes.OnTables(settleOpenSymbols), Leaves: ir.Canonical()}}
	return slices.Concat(target.OpenPipeline(), own, l.lastPasses()).Run(ctx, m, ir.Canonical())
}

// admitFlavour lets through what the flavour may use.
func admitFlavour(target *prepare.Target) {
	target.CallsAnything, target.Legal.VariableLengthArrays = true, true
	target.Legal.LongVectors = true // the intrinsics for matrices take 32 lanes
	target.Intrinsics = append(target.Intrinsics, "llvm.readcyclecounter", "llvm.readsteadycounter", "llvm.stacksave", "llvm.stackrestore")
	target.Provides = func(s *ir.Symbol) bool { return strings.HasPrefix(s.Name, ir.AMDIntrinsics) || isReserved(s.Name) }
}

// refuseSubgroups refuses the builtins whose lowering depends on the width of a wavefront.
func refuseSubgroups(f *ir.Function) {
	variables := [...]spv.BuiltIn{spv.BuiltInSubgroupSize, spv.BuiltInSubgroupMaxSize, spv.BuiltInSubgroupId, spv.BuiltInNumSubgroups,
		spv.BuiltInNumEnqueuedSubgroups, spv.BuiltInSubgroupLocalInvocationId}
	for v := range f.Instructions() {
		if v.Op != ir.OpBuiltin {
			continue
		}
		builtin := v.Builtin()
		class, reads := builtin.Op.Info().Class, builtin.Op == spv.OpLoad
		if class == spv.ClassGroup || class == spv.ClassNonUniform ||
			reads && (ir.IsSubgroupMask(builtin.Variable) || slices.Contains(variables[:], builtin.Variable)) {
			fault.Refuse("%s depends on the processor, which a module for amdgcnspirv leaves open: lower it for one", builtin)
		}
	}
}

// settleOpenSymbols says what HIP's runtime needs of the symbols that it looks up.
func settleOpenSymbols(m *ir.Module) {
	for _, g := range m.Globals {
		placeDynamicLocal(m, g)
		if g.Init != nil && g.Type.Space == ir.SpaceGlobal && !g.Linkage.IsLocal() {
			g.Visibility, g.ExternallyInitialized = ir.Protected, !g.Constant
		}
	}
	for _, f := range m.Functions {
		if f.Kernel != nil {
			f.Visibility = ir.Protected
		}
	}
}

// adaptImports makes the calls of what the flavour's module declares fit the definitions, which have AMDGPU's own address
// spaces. It runs before [moveSpaces], and so names those spaces by what stands for them until then.
func adaptImports(ctx context.Context, m *ir.Module) {
	var old []*ir.Function
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool {
		if isPointerImport(f) {
			old = append(old, f)
		}
		return isPointerImport(f)
	})
	m.Renumber()
	replacements, adapted := map[*ir.Value]*ir.Value{}, map[*ir.Function]bool{}
	for _, f := range old {
		params := slices.Clone(f.Signature().Fields)
		for i, t := range params {
			params[i] = importedType(f, t)
		}
		declared := m.Declare(importedName(f), m.Types.Func(importedType(f, f.Result()), params, false), nil)
		replacements[&f.Value], adapted[declared] = &declared.Value, true
	}
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value { return cmp.Or(replacements[c], c) }))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			callee := v.Callee()
			if !adapted[callee] {
				return v
			}
			args := slices.Clone(v.CallArgs())
			for i, t := range callee.Signature().Fields {
				args[i] = b.Cast(ir.OpAddrSpaceCast, args[i], t)
			}
			return b.Cast(ir.OpAddrSpaceCast, b.Call(callee, args...).With(v.Flags), v.Type)
		})
	}))
}

// isPointerImport reports whether f is an intrinsic or a library's function that deals in pointers.
func isPointerImport(f *ir.Function) bool {
	return f.IsDeclaration() && (strings.HasPrefix(f.Name, ir.AMDIntrinsics) || isReserved(f.Name) || movesStack(f)) && !f.Signature().Variadic &&
		(f.Result().IsPointer() || slices.ContainsFunc(f.Signature().Fields, (*ir.Type).IsPointer))
}

func movesStack(f *ir.Function) bool {
	return f.Intrinsic == "llvm.stacksave" || f.Intrinsic == "llvm.stackrestore"
}

// importedType returns the type that a result or a parameter has in the definition of f.
func importedType(f *ir.Function, t *ir.Type) *ir.Type {
	if !t.IsPointer() {
		return t
	}
	space := t.Space
	switch isIntrinsic := f.Intrinsic != ""; {
	case space == ir.SpaceLocal:
		space = narrowLocal
	case space == spacePrivate, movesStack(f), space == ir.SpacePrivate && !isIntrinsic:
		space = narrowPrivate
	case space == ir.SpacePrivate:
		space = ir.SpaceGeneric
	case space == spaceConstant && isIntrinsic && importedName(f) == f.Name: // LLVM fixes the type of such a one, in AMDGPU's numbers
		space = ir.SpaceConstant
	}
	return f.Module.Types.Pointer(space)
}

// importedName renumbers the address spaces on which an intrinsic is overloaded.
func importedName(f *ir.Function) string {
	switch {
	case f.Intrinsic == "":
		return f.Name
	case movesStack(f):
		return f.Intrinsic + ".p5"
	}
	parts := strings.Split(f.Name, ".")
	for i, part := range parts {
		switch part {
		case "p4":
			parts[i] = "p0"
		case "p2":
			parts[i] = "p4"
		}
	}
	return strings.Join(parts, ".")
}

// tuningAttributes returns those by which the source tunes the back end. SPIR-V has them only as auxiliary data.
func tuningAttributes(own ir.AttributeSet) ir.AttributeSet {
	return slices.DeleteFunc(slices.Clone(own), func(a ir.Attribute) bool {
		return !slices.Contains([]string{"amdgpu-waves-per-eu", "amdgpu-num-sgpr", "amdgpu-num-vgpr", "amdgpu-max-num-workgroups"}, a.Name)
	})
}
