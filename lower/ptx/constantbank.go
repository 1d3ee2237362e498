package ptx

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Before sm_90, once a kernel takes a pointer to .const, ptxas puts a bank number in the constant addresses of code, but
// not in those of initializers. So the variables whose addresses initializers hold move into one pool. Everywhere, a
// pointer into it is then its offset plus poolMark, and a load turns that into an address.

const poolMark = 1 << 62

func (l *lowering) poolConstants(ctx context.Context, m *ir.Module) {
	if !l.Target.hasConstantBanks() || !l.takesConstantPointers() {
		return
	}
	held := heldConstants(m)
	if len(held) == 0 {
		return
	}
	pool, offsets := newPool(m, held)
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value {
		if offset, pooled := offsets[c]; pooled {
			return ir.Expr(ir.OpIntToPtr, c.Type, ir.FromBits(m.Types.I64, poolMark+offset))
		}
		return c
	}))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.OpLoad && v.Args[0].Type.Space == ir.SpaceConstant && mayBePooled(f, v.Args[0]) {
				bits := b.BitsOf(v.Args[0])
				inPool := b.GEP(b.Types.I8, &pool.Value, b.BinaryInt(ir.OpSub, bits, poolMark))
				v.Args[0] = b.Select(b.CompareInt(ir.IntUGE, bits, poolMark), inPool, v.Args[0])
			}
			return v
		})
	}))
}

// takesConstantPointers reports whether some kernel has a parameter that points to .const.
func (l *lowering) takesConstantPointers() bool {
	isConstant := func(param *ir.Value) bool { return param.Type.IsPointer() && param.Type.Space == ir.SpaceConstant }
	return l.OpenCL && slices.ContainsFunc(l.module.Functions, func(f *ir.Function) bool {
		return f.Kernel != nil && slices.ContainsFunc(f.Params, isConstant)
	})
}

func heldConstants(m *ir.Module) []*ir.Global {
	held, seen := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	for _, g := range m.Globals {
		if g.Init != nil {
			g.Init.References(seen, func(symbol *ir.Value) { held[symbol] = symbol.Type.Space == ir.SpaceConstant })
		}
	}
	return slices.DeleteFunc(slices.Clone(m.Globals), func(g *ir.Global) bool { return !held[&g.Value] })
}

func newPool(m *ir.Module, variables []*ir.Global) (pool *ir.Global, offsets map[*ir.Value]uint64) {
	var (
		members     []*ir.Value
		size, align uint64
	)
	offsets = map[*ir.Value]uint64{}
	for _, g := range variables {
		own := variableAlign(m.Layout, &g.Value)
		if gap := ir.AlignUp(size, own) - size; gap > 0 {
			members, size = append(members, ir.Null(m.Types.Array(m.Types.I8, gap))), size+gap
		}
		offsets[&g.Value] = size
		members, size, align = append(members, g.Init), size+m.Layout.Size(g.Elem), max(align, own)
	}
	pool = m.AddGlobal(m.UnusedName("constants"), m.Types.Struct(true, ir.TypesOf(members)...), ir.SpaceConstant)
	pool.Linkage, pool.Constant, pool.Init = ir.Internal, true, ir.Aggregate(pool.Elem, members...)
	pool.SetAlign(align)
	return pool, offsets
}

func mayBePooled(f *ir.Function, address *ir.Value) bool {
	for steps := 0; steps < 16 && address.Op == ir.OpGEP; steps++ {
		address = address.Args[0]
	}
	return address.Op != ir.OpGlobal && (address.Op != ir.OpParam || f.Kernel == nil)
}
