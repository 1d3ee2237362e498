package ptx

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// bankReserve is the part of the constant bank that is left to [LaunchSymbol], and to what the driver keeps there.
const bankReserve = 1 << 10

// placeTables moves constant variables into the constant bank, for as long as it has room. Under CUDA's convention a
// pointer to constant memory is a global one, so this is only for the variables that are just indexed and loaded from.
func (l *lowering) placeTables(m *ir.Module) {
	if l.OpenCL {
		return
	}
	tableOf, stays := findTables(m)
	bank, used := m.Types.Pointer(spaceBank), uint64(bankReserve)
	for _, g := range m.Globals {
		size := ir.AlignUp(m.Layout.Size(g.Elem), 16) + max(g.Align(), m.Layout.Align(g.Elem)) // with the most padding that it may need
		if g.Type.Space == ir.SpaceConstant && !stays[&g.Value] && size <= maxConstant-used {
			g.Type, used = bank, used+size
		}
	}
	for address, table := range tableOf {
		address.Type = table.Type
	}
}

// findTables returns the variable in constant memory from which each address is computed, and the set of those whose
// addresses go anywhere but into loads.
func findTables(m *ir.Module) (tableOf map[*ir.Value]*ir.Value, stays map[*ir.Value]bool) {
	tableOf, stays = map[*ir.Value]*ir.Value{}, map[*ir.Value]bool{}
	searched, keep := map[*ir.Value]bool{}, func(symbol *ir.Value) { stays[symbol] = true }
	for _, g := range m.Globals {
		if g.Init != nil {
			g.Init.References(searched, keep)
		}
		if g.Type.Space == ir.SpaceConstant {
			tableOf[&g.Value] = &g.Value
		}
	}
	if len(tableOf) == 0 {
		return nil, nil
	}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op == ir.OpGEP && v.Type.Space == ir.SpaceConstant && tableOf[v.Args[0]] != nil {
				tableOf[v] = tableOf[v.Args[0]]
			}
		}
		for v := range f.Instructions() {
			for _, arg := range v.Args {
				switch {
				case arg.Type.Space == ir.SpaceConstant && tableOf[arg] != nil:
					stays[tableOf[arg]] = stays[tableOf[arg]] || v.Op != ir.OpLoad && v.Op != ir.OpGEP
				case arg.IsConstant() && len(arg.Args) > 0:
					arg.References(searched, keep)
				}
			}
		}
	}
	return tableOf, stays
}
