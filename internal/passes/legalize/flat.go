package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/spaces"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// In SPIR, address space 0 is private memory. C, C++, Rust and Julia use it for all memory. Where a module shows that it
// does, every pointer into that space becomes generic, since any of them may hold the address of a variable or a buffer.

// usesFlatSpace reports whether a private pointer may point to other memory, now that the casts that only serve an access
// are gone.
func (w *worker) usesFlatSpace(m *ir.Module) bool {
	var crosses, leaves, returns bool
	called := map[*ir.Value]bool{}
	note := func(v *ir.Value) *ir.Value {
		if v.Op != ir.OpAddrSpaceCast {
			return v
		}
		from, to := v.Args[0].Type.Scalar().Space, v.Type.Scalar().Space
		root, _ := rootOf(v.Args[0])
		if root.Op == ir.OpFunction || called[v] { // code, as in a vtable, says nothing of where data is
			return v
		}
		crosses = crosses || !isLegalCast(v) && !isNowhere(root) && (from == ir.SpacePrivate || to == ir.SpacePrivate)
		leaves = leaves || to == ir.SpaceGeneric && w.wasIn(ir.SpacePrivate, root.Global())
		returns = returns || from == ir.SpaceGeneric && to == ir.SpacePrivate
		return v
	}
	constants := ir.ConstantMap{Replace: note}
	for _, g := range m.Globals {
		if g.Init != nil && g.Section != metadataSection {
			constants.Of(g.Init)
		}
	}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op == ir.OpCall && v.Args[0].Op == ir.OpAddrSpaceCast {
				called[v.Args[0]] = true
			}
		}
		for v := range f.Instructions() {
			note(v)
		}
	}
	return crosses || leaves && returns || slices.ContainsFunc(m.Functions, takesFlatBuffer)
}

// takesFlatBuffer reports whether f is a kernel with a private pointer that is not byval, for which a host can only give
// a buffer.
func takesFlatBuffer(f *ir.Function) bool {
	return f.Kernel != nil && slices.ContainsFunc(f.Params, func(param *ir.Value) bool {
		return param.Type.IsPointer() && param.Type.Space == ir.SpacePrivate && !isByValue(&f.Value, int(param.Imm))
	})
}

func isByValue(functionOrCall *ir.Value, position int) bool {
	return functionOrCall.Attributes().OfParam(position).Has("byval")
}

// flattener makes every private pointer generic, but for those that cannot be, which it casts.
type flattener struct {
	m                *ir.Module
	private, generic *ir.Type
}

// flatten leaves bodies that need legalizing again.
func flatten(ctx context.Context, m *ir.Module) {
	fl := flattener{m, m.Types.Pointer(ir.SpacePrivate), m.Types.Pointer(ir.SpaceGeneric)}
	functions, variables := make([]ir.Value, len(m.Functions)), make([]ir.Global, len(m.Globals))
	for i, f := range m.Functions {
		functions[i] = f.Value
	}
	for i, g := range m.Globals {
		variables[i] = *g
	}
	fault.Check(m.RemapTypes(ctx, ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		return pick(t == fl.private, fl.generic, nil)
	})))
	for i, f := range m.Functions {
		f.Type = functions[i].Type
		fl.narrowSignature(f, functions[i].Elem)
	}
	for i, g := range m.Globals {
		g.Type = variables[i].Type
	}
	addresses := ir.ConstantMap{Replace: fl.address}
	for i, g := range m.Globals {
		switch {
		case g.Linkage == ir.Appending: // LLVM fixes the types of its lists
			g.Elem, g.Init = variables[i].Elem, variables[i].Init
		case g.Init != nil:
			g.Init = addresses.Of(g.Init)
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(fl.visit)
		spaces.Infer(f)
	}))
}

// address casts a symbol that is still private, such as a function.
func (fl flattener) address(v *ir.Value) *ir.Value {
	if (v.Op == ir.OpFunction || v.Op == ir.OpGlobal) && v.Type == fl.private {
		return ir.Expr(ir.OpAddrSpaceCast, fl.generic, v)
	}
	return v
}

// narrowSignature gives a named space to the parameters that need one.
func (fl flattener) narrowSignature(f *ir.Function, old *ir.Type) {
	var replaced ir.Replacements
	var casts []*ir.Value
	for i, param := range f.Params {
		switch {
		case f.Intrinsic != "":
			param.Type = old.Fields[i]
		case param.Type != fl.generic:
			continue
		case isByValue(&f.Value, i):
			param.Type = fl.private
		case f.Kernel != nil && old.Fields[i] == fl.private:
			param.Type = fl.m.Types.Pointer(ir.SpaceGlobal)
		default:
			continue
		}
		if !f.IsDeclaration() {
			casts = append(casts, f.NewValue(ir.OpAddrSpaceCast, fl.generic, param))
			replaced.Set(param, casts[len(casts)-1])
		}
	}
	f.Elem = fl.m.Types.Func(pick(f.Intrinsic != "", old.Elem, f.Result()), ir.TypesOf(f.Params), old.Variadic)
	if len(casts) > 0 {
		replaced.Apply(f)
		f.Blocks[0].Instrs = slices.Insert(f.Blocks[0].Instrs, 0, casts...)
	}
}

func (fl flattener) visit(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op == ir.OpDebugDeclare && len(v.Args) == 1 && v.Args[0].Op == ir.OpAddrSpaceCast {
		v.Args[0] = v.Args[0].Args[0]
	}
	for i, arg := range v.Args {
		isInvoked := arg.Op == ir.OpFunction && (v.Op == ir.OpCall && i == 0 || v.Op == ir.OpBuiltin)
		if !isInvoked && !v.Op.IsDebug() && v.Op != ir.OpAddrSpaceCast {
			v.Args[i] = fl.address(arg)
		}
	}
	switch callee := v.Callee(); {
	case v.Op == ir.OpAddrSpaceCast && v.Args[0].Type == v.Type:
		return v.Args[0]
	case v.Op == ir.OpAlloca, v.Type == fl.generic && v.Builtin().Op == spirvmodule.OpGenericCastToPtrExplicit:
		return b.Cast(ir.OpAddrSpaceCast, b.Like(v, fl.private, v.Args...), fl.generic)
	case v.Performs() == spirvmodule.OpCopyMemorySized:
		spaces.Redeclare(fl.m, v)
	case callee != nil && callee.Intrinsic != "":
		for i, param := range callee.Params {
			v.Args[1+i] = b.Cast(ir.OpAddrSpaceCast, v.Args[1+i], param.Type)
		}
		call := b.Like(v, callee.Result(), v.Args...)
		call.Elem = callee.Signature()
		return b.Cast(ir.OpAddrSpaceCast, call, v.Type)
	case v.Op == ir.OpCall:
		fl.narrowArguments(builder{b}, v)
	}
	return v
}

func (fl flattener) narrowArguments(b builder, call *ir.Value) {
	args, fields := call.CallArgs(), slices.Clone(call.Elem.Fields)
	for i := range fields {
		stater := call
		if callee := call.Callee(); callee != nil && !isByValue(call, i) {
			stater = &callee.Value
		}
		if fields[i] == fl.generic && isByValue(stater, i) {
			args[i], fields[i] = b.privateCopy(args[i], stater.Attributes().OfParam(i)), fl.private
		}
	}
	call.Elem = b.Types.Func(call.Type, fields, call.Elem.Variadic)
}
