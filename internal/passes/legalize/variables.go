package legalize

import (
	"context"
	"math/big"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// moveVariables takes variables out of the private and generic spaces, where a module can have none, and constants out
// of the local space, where nothing has an initializer. Each use becomes a cast to the old space, which
// [worker.legalizeSpaceCasts] folds away. In LLVM a variable is one object whatever its space, so one that can change
// goes to global memory.
func (l *legalizer) moveVariables(ctx context.Context, m *ir.Module) {
	casts := map[*ir.Value]*ir.Value{}
	for _, g := range m.Globals {
		generic := g.Type.Space == ir.SpaceGeneric
		localTable := g.Type.Space == ir.SpaceLocal && isFixed(g) && !g.Init.IsUndef() && !g.Init.IsZero()
		if g.Type.Space != ir.SpacePrivate && !generic && !localTable || g.IsPerThread() {
			continue
		}
		casts[&g.Value] = ir.Expr(ir.OpAddrSpaceCast, g.Type, &g.Value)
		g.Type = l.m.Types.Pointer(pick(!generic && isFixed(g), ir.SpaceConstant, ir.SpaceGlobal))
		if l.moved == nil {
			l.moved = map[*ir.Global]bool{}
		}
		l.moved[g] = !generic
	}
	if len(casts) > 0 {
		fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value { return pick(casts[c] != nil, casts[c], c) }))
		l.privatePointersStay = !slices.ContainsFunc(l.m.Functions, storesPrivatePointer)
	}
}

// storesPrivatePointer reports whether f may put a private pointer in memory that is not its own.
func storesPrivatePointer(f *ir.Function) bool {
	for v := range f.Instructions() {
		if v.Op == ir.OpStore && holdsPrivatePointer(v.Args[0].Type) {
			if address := v.Args[1]; address.Op != ir.OpAlloca && (address.Op != ir.OpGEP || address.Args[0].Op != ir.OpAlloca) {
				return true
			}
		}
	}
	return false
}

// holdsPrivatePointer errs towards yes for aggregates within aggregates.
func holdsPrivatePointer(t *ir.Type) bool {
	suspect := func(t *ir.Type) bool {
		return t != nil && (t.IsAggregate() || t.Scalar().IsPointer() && t.Scalar().Space == ir.SpacePrivate)
	}
	if !t.IsAggregate() {
		return suspect(t)
	}
	return suspect(t.Elem) || slices.ContainsFunc(t.Fields, suspect)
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
	routed := ir.ConstantMap{Replace: w.routeConstant}
	for i := 0; i < len(m.Globals); i++ { // twins join the list
		current = m.Globals[i]
		if current.Init != nil && current.Section != metadataSection {
			current.Init = routed.Of(expressions.Of(current.Init))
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
		return w.castConstant(c.Args[0], c.Type)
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
	bits := new(big.Int)
	for i := c.Type.Lanes() - 1; i >= 0; i-- {
		lane := c
		if c.Type.IsVector() {
			lane = c.Member(uint64(i))
		}
		if bits.Lsh(bits, uint(lane.Type.Bits)); lane.Op == ir.OpConstInt {
			bits.Or(bits, lane.Big())
		} else if !lane.IsUndef() {
			refuseExpression(g, lane)
		}
	}
	if t.IsInt() {
		return ir.BigInt(t, bits)
	}
	data := bits.FillBytes(make([]byte, 8*t.Len))
	slices.Reverse(data)
	return ir.Data(t, data)
}
