package ocl

import (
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
