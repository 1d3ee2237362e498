package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func isZeroedLocal(g *ir.Global) bool {
	return g != nil && g.Type.Space == ir.SpaceLocal && g.Init != nil && g.Init.IsZero()
}

// clearLocals makes each kernel clear the local variables with an initializer of zero that it may reach, since no driver does.
func (l *legalizer) clearLocals(ctx context.Context, m *ir.Module) {
	if !slices.ContainsFunc(m.Globals, isZeroedLocal) {
		return
	}
	graph, users := newCallGraph(m), map[*ir.Global][]*ir.Function{}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			for _, arg := range v.Args {
				if g := arg.Global(); isZeroedLocal(g) && !v.Op.IsDebug() {
					users[g] = append(users[g], f)
				}
			}
		}
	}
	cleared := map[*ir.Function][]*ir.Global{}
	for _, g := range m.Globals {
		reached, isExported := graph.callersOf(users[g]), !g.Linkage.IsLocal()
		l.spend(len(reached) / 16)
		for f := range reached {
			if f.Kernel != nil {
				cleared[f] = append(cleared[f], g)
			}
			isExported = isExported || f.Kernel == nil && !f.Linkage.IsLocal()
		}
		if len(reached) > 0 && !isExported { // or else the kernels of other modules need to know
			g.Init = ir.Undef(g.Elem)
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		if len(cleared[f]) > 0 {
			l.spend(16 * len(cleared[f]))
			atStart(f, func(b *ir.Builder) { clearTogether(b, cleared[f]) })
		}
	}))
}

// atStart adds code to a function, just after its variables.
func atStart(f *ir.Function, add func(*ir.Builder)) {
	instrs := f.Blocks[0].Instrs
	first := instrs[slices.IndexFunc(instrs, func(v *ir.Value) bool { return !isVariable(v) })]
	succs := f.Blocks[0].Succs
	f.RewriteOnly([]*ir.Value{first}, func(b *ir.Builder, v *ir.Value) *ir.Value {
		add(b)
		b.Block.Succs = succs
		return v
	})
}

// clearTogether shares the stores among the work-items of the group.
func clearTogether(b *ir.Builder, variables []*ir.Global) {
	m := b.Func.Module
	read := func(variable spv.BuiltIn, dimension int64) *ir.Value {
		return b.Builtin(ir.Builtin{Op: spv.OpLoad, Variable: variable}, m.SizeType(), b.I32(dimension))
	}
	id, items := ir.Null(m.SizeType()), ir.Int(m.SizeType(), 1)
	for dimension := range int64(3) {
		id = b.Add(id, b.Mul(read(spv.BuiltInLocalInvocationId, dimension), items))
		items = b.Mul(read(spv.BuiltInWorkgroupSize, dimension), items)
	}
	for _, g := range variables {
		size := m.Layout.Size(g.Elem)
		unit := min(ir.AlignAt(alignOf(m.Layout, &g.Value, g.Elem), size), wordSize)
		count, zero := ir.FromBits(id.Type, size/unit), ir.Null(b.Types.Int(uint32(8*unit)))
		rounds := b.Div(b.Add(b.Sub(count, id), b.BinaryInt(ir.OpSub, items, 1)), items)
		b.Repeat(rounds, func(round *ir.Value) { b.Store(zero, b.GEP(zero.Type, &g.Value, b.Add(id, b.Mul(round, items))), 0) })
	}
	addBarrier(b)
}
