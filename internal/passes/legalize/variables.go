package legalize

import (
	"context"
	"math/big"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Constant memory is scarce. Moved variables may take this much of it, beside small ones such as printf's formats.
const (
	constantShare = 32 << 10
	smallConstant = 256
)

// moveVariables takes variables out of the private and generic spaces, where a module can have none, and constants out
// of the local space, where nothing has an initializer. Each use becomes a cast to the old space, which
// [worker.bypassCasts] folds away. In LLVM a variable is one object whatever its space, so it goes to global memory,
// unless it is a constant that no other module can name.
func (l *legalizer) moveVariables(ctx context.Context, m *ir.Module) {
	casts, share := map[*ir.Value]*ir.Value{}, uint64(constantShare)
	for _, g := range m.Globals {
		old := g.Type.Space
		localTable := old == ir.SpaceLocal && isFixed(g) && !g.Init.IsUndef() && !g.Init.IsZero()
		if old != ir.SpacePrivate && old != ir.SpaceGeneric && !localTable || g.IsPerThread() {
			continue
		}
		casts[&g.Value], l.moved[g] = ir.Expr(ir.OpAddrSpaceCast, g.Type, &g.Value), old
		g.Type = m.Types.Pointer(ir.SpaceGlobal)
		if old == ir.SpaceGeneric || !isFixed(g) || !g.Linkage.IsLocal() {
			continue
		}
		if size := m.Layout.Size(g.Elem); size <= max(share, smallConstant) {
			g.Type, share = m.Types.Pointer(ir.SpaceConstant), share-min(size, share)
		}
	}
	if len(casts) > 0 {
		fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value { return pick(casts[c] != nil, casts[c], c) }))
	}
}

// wasIn reports whether g, which may be nil, has been moved out of a space.
func (l *legalizer) wasIn(space ir.Space, g *ir.Global) bool {
	old, moved := l.moved[g]
	return moved && old == space
}

// isFixed reports whether a variable holds its initializer for good.
func isFixed(g *ir.Global) bool {
	return g.Init != nil && !g.ExternallyInitialized && (g.Constant || g.Type.Space == ir.SpaceConstant)
}

// legalizeInitializers gives variables legal types, and initializers legal expressions.
func (w *worker) legalizeInitializers(m *ir.Module) {
	laidOut := map[*ir.Value]*ir.Value{}
	var current *ir.Global
	expressions := ir.ConstantMap{Replace: func(c *ir.Value) *ir.Value { return w.legalExpression(current, c) }}
	for _, current = range m.Globals {
		if current.Init != nil && current.Section != metadataSection {
			current.Init = expressions.Of(current.Init)
		}
		if t := current.Elem; w.changesInMemory(t) {
			current.SetAlign(alignOf(m.Layout, &current.Value, t)).Elem = w.inMemoryOf(t)
			if current.Init != nil {
				current.Init = w.layOut(current, current.Init, laidOut)
			}
			if t.Kind == ir.KindArray && t.Len == 0 { // its length is settled elsewhere, but its elements are worth knowing
				current.Elem = m.Types.Array(w.inMemoryOf(t.Elem), 1)
				current.Init = pick(current.Init != nil, ir.Undef(current.Elem), nil)
			}
		}
	}
}

// legalExpression rewrites one constant of g's initializer, whose operands are done.
func (w *worker) legalExpression(g *ir.Global, c *ir.Value) *ir.Value {
	if !c.Has(ir.FlagConstant) {
		return c
	}
	odd := func(v *ir.Value) bool { return w.valueNeeds(v.Type) != 0 }
	switch {
	case c.Op == ir.OpAddrSpaceCast && c.Type.IsPointer():
		folded := foldConstantCast(c)
		w.initializersCast = w.initializersCast || isIllegalCast(c) || isIllegalCast(folded)
		return folded
	case c.Op == ir.OpGEP && c.Type.IsPointer() && (w.changesInMemory(c.Elem) || slices.ContainsFunc(c.Args, odd)) &&
		!slices.ContainsFunc(c.Args[1:], func(index *ir.Value) bool { return !isWord(index) }):
		folder := builder{&ir.Builder{Func: &ir.Function{Module: w.m}, Types: w.m.Types}}
		gep := ir.Expr(ir.OpGEP, c.Type, c.Args[0], folder.byteOffset(c)).With(c.Flags)
		gep.Elem = w.m.Types.I8
		return gep
	case odd(c) || slices.ContainsFunc(c.Args, odd) || w.changesInMemory(c.Elem):
		refuseExpression(g, c)
	}
	return c
}

func refuseExpression(g *ir.Global, c *ir.Value) {
	fault.Refuse("the initializer of %q computes %s with a %s on types that SPIR-V lacks: set it in a kernel", g.Name, c.Type, c.Op)
}

// layOut returns the constant that has the bytes of c, in the twin of its type.
func (w *worker) layOut(g *ir.Global, c *ir.Value, known map[*ir.Value]*ir.Value) *ir.Value {
	if !w.changesInMemory(c.Type) {
		return c
	} else if known[c] != nil {
		return known[c]
	}
	t, layout := w.inMemoryOf(c.Type), w.m.Layout
	switch {
	case c.IsUndef():
		return ir.Undef(t)
	case c.Op == ir.OpConstNull || layout.Size(t) == 0:
		return ir.Null(t)
	case c.Has(ir.FlagConstant):
		refuseExpression(g, c)
	case w.isBitString(c.Type):
		return bitString(g, c, t)
	}
	members := make([]*ir.Value, t.Count())
	for i := range c.Type.Count() {
		if member := c.Member(i); t.Kind != ir.KindStruct {
			members[i] = w.layOut(g, member, known)
		} else if layout.Size(member.Type) > 0 {
			members[layout.FieldAt(t, layout.Offset(c.Type, i))] = w.layOut(g, member, known)
		}
	}
	for i, member := range members {
		if member == nil {
			members[i] = ir.Null(t.Member(uint64(i)))
		}
	}
	known[c] = ir.Aggregate(t, members...)
	return known[c]
}

// bitString packs an integer, or the lanes of a vector, into t: an integer or an array of i64.
func bitString(g *ir.Global, c *ir.Value, t *ir.Type) *ir.Value {
	bits := joinLanes(g, c, 0, c.Type.Lanes())
	if t.IsInt() {
		return ir.BigInt(t, bits)
	}
	data := bits.FillBytes(make([]byte, 8*t.Len))
	slices.Reverse(data)
	return ir.Data(t, data)
}

// joinLanes returns the bits of some lanes. It goes by halves, as shifting in one at a time is quadratic.
func joinLanes(g *ir.Global, c *ir.Value, first, count int) *big.Int {
	if count > 1 {
		lower := count / 2
		bits := new(big.Int).Lsh(joinLanes(g, c, first+lower, count-lower), uint(lower)*uint(widthOf(c)))
		return bits.Or(bits, joinLanes(g, c, first, lower))
	}
	lane := c
	if c.Type.IsVector() {
		lane = c.Member(uint64(first))
	}
	if lane.IsUndef() {
		return new(big.Int)
	}
	if lane.Op != ir.OpConstInt {
		refuseExpression(g, lane)
	}
	return lane.Big()
}
