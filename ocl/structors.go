package ocl

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// listStructors adds the lists in which LLVM's consumers look for the kernels that construct and destroy variables.
func listStructors(m *ir.Module) {
	const defaultPriority = 65535
	for _, kind := range ir.Structors {
		var entries []*ir.Value
		for _, f := range m.Functions {
			if _, has := f.Kernel.Mode(kind.Mode); has {
				entry := m.Types.Struct(false, m.Types.I32, f.Type, f.Type)
				entries = append(entries, ir.Aggregate(entry, ir.Int(m.Types.I32, defaultPriority), &f.Value, ir.Null(f.Type)))
			}
		}
		if len(entries) > 0 && m.Lookup(kind.List) == nil {
			list := m.AddGlobal(kind.List, m.Types.Array(entries[0].Type, uint64(len(entries))), ir.SpacePrivate)
			list.Linkage, list.Init = ir.Appending, ir.Aggregate(list.Elem, entries...)
		}
	}
}

// typeConstructorLists gives those lists the one type that LLVM 14 allows.
func typeConstructorLists(m *ir.Module) {
	for _, g := range m.Globals {
		if g.IsStructor() && g.Linkage == ir.Appending {
			code := m.Types.PointerTo(m.Types.Func(m.Types.Void, nil, false), ir.SpacePrivate)
			retypeStructorList(m.Types, g, code, func(address *ir.Value, t *ir.Type) *ir.Value { return ir.Expr(ir.OpBitcast, t, address) })
		}
	}
}

// retypeStructorList makes a list hold the addresses of its functions as another type.
func retypeStructorList(types *ir.Types, list *ir.Global, code *ir.Type, cast func(*ir.Value, *ir.Type) *ir.Value) {
	fields := slices.Clone(list.Elem.Elem.Fields)
	fields[1] = code
	entry, entries := types.Struct(false, fields...), make([]*ir.Value, list.Elem.Len)
	for i := range entries {
		old := list.Init.Member(uint64(i))
		entries[i] = ir.Aggregate(entry, old.Member(0), cast(old.Member(1), code), old.Member(2))
	}
	list.Elem = types.Array(entry, list.Elem.Len)
	list.Init = ir.Aggregate(list.Elem, entries...)
}
