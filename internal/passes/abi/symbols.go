package abi

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// moveFunctions takes functions out of a program address space, such as the generic one of amdgcnspirv. SPIR-V has
// their addresses only in the private space and the one for code.
func moveFunctions(ctx context.Context, m *ir.Module) {
	private := m.Types.Pointer(ir.SpacePrivate)
	var casts map[*ir.Value]*ir.Value
	for _, f := range m.Functions {
		if f.Type == private || f.Type.Space == ir.SpaceCode {
			continue
		}
		if casts == nil {
			casts = map[*ir.Value]*ir.Value{}
		}
		casts[&f.Value] = ir.Expr(ir.OpAddrSpaceCast, f.Type, &f.Value)
		f.Type = private
	}
	if casts == nil {
		return
	}
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value {
		if cast := casts[c]; cast != nil {
			return cast
		}
		if c.Op == ir.OpAddrSpaceCast && c.Type == private && stripCasts(c).Op == ir.OpFunction && stripCasts(c).Type == private {
			return stripCasts(c)
		}
		return c
	}))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		for v := range f.Instructions() {
			if v.Op == ir.OpCall && stripCasts(v.Args[0]).Op == ir.OpFunction {
				v.Args[0] = stripCasts(v.Args[0])
			}
		}
	}))
}

// replaceByRef removes byref. A kernel's such parameter is the address of the bytes that the host passed, as with byval.
// Any other is a plain pointer.
func replaceByRef(m *ir.Module) {
	hasByRef := func(set ir.AttributeSet) bool { return set.Has("byref") }
	for _, f := range m.Functions {
		if f.Attributes() == nil || !slices.ContainsFunc(f.Attributes().Params, hasByRef) {
			continue
		}
		attributes := f.Attributes().Clone(len(f.Params))
		for i, set := range attributes.Params {
			attributes.Params[i] = set.Without("byref")
			if hasByRef(set) && f.Kernel != nil {
				attributes.Params[i] = attributes.Params[i].With(ir.Attribute{Name: "byval", Type: set.Pointee()})
				makePrivate(f, f.Params[i])
			}
		}
		f.SetAttributes(attributes)
	}
}

// makePrivate moves a pointer parameter to the private space. Legalization folds away the cast that its users get.
func makePrivate(f *ir.Function, param *ir.Value) {
	types := f.Module.Types
	if !param.Type.IsPointer() {
		fault.Reject("the kernel %q takes a %s byref", f.Name, param.Type)
	}
	if param.Type.Space == ir.SpacePrivate {
		return
	}
	cast := f.NewValue(ir.OpAddrSpaceCast, param.Type, param)
	var replaced ir.Replacements
	replaced.Set(param, cast)
	replaced.Apply(f)
	f.Blocks[0].Instrs = slices.Insert(f.Blocks[0].Instrs, 0, cast)
	param.Type = types.Pointer(ir.SpacePrivate)
	f.Elem = types.Func(f.Result(), ir.TypesOf(f.Params), f.Signature().Variadic)
}

// exposeVariables makes a variable of each constant that the host may write, such as HIP's __constant__. SPIR-V cannot
// say externally_initialized, and a driver would fold the loads of a constant.
func exposeVariables(m *ir.Module) {
	for _, g := range m.Globals {
		if g.ExternallyInitialized && g.Type.Space != ir.SpaceConstant {
			g.Constant = false
		}
	}
}
