package spaces

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// ResolveOptions direct [Resolve].
type ResolveOptions struct {
	// Roots are the functions that are called from outside the module.
	Roots []*ir.Value
	// MoveVariables asks that the variables in global memory go to the constant space, and their addresses with them.
	MoveVariables bool
	// Inline inlines the calls of the chosen functions, promotes variables, and removes what the roots no longer reach.
	Inline func(chosen func(*ir.Function) bool)
}

// An Obstacle is why [Resolve] could not give every pointer one space.
type Obstacle struct {
	Function *ir.Function
	// Written is a variable that cannot move, because Function writes to it. If it is nil, Function has a pointer whose
	// space is known only at run time.
	Written *ir.Global
}

// Resolve leaves m, which is legal and has only direct calls, with no generic pointer, and as [StoreAsIntegers] does. A
// function whose callers disagree about a space is inlined. If there is an obstacle, m still means what it did.
func Resolve(ctx context.Context, m *ir.Module, options ResolveOptions) *Obstacle {
	if !options.hasWork(m) {
		StoreAsIntegers(ctx, m)
		return nil
	}
	found := follow(ctx, m, options)
	if confused := found.confused(); len(confused) > 0 {
		options.Inline(func(f *ir.Function) bool { return confused[f] })
		found = follow(ctx, m, options)
	}
	if found.obstacle() != nil { // a function may also mix up what it only copies
		options.Inline(func(f *ir.Function) bool {
			return f.Result().IsPointer() || slices.ContainsFunc(f.Params, mayHoldAddress)
		})
		found = follow(ctx, m, options)
	}
	if obstacle := found.obstacle(); obstacle != nil {
		return obstacle
	}
	StoreAsIntegers(ctx, m)
	found = follow(ctx, m, options)
	if obstacle := found.obstacle(); obstacle != nil {
		return obstacle
	}
	found.apply()
	return nil
}

func mayHoldAddress(v *ir.Value) bool { return v.Type.IsPointer() || v.Type.IsAggregate() }

// isOpen reports whether the space of a pointer of this type is for the flow to find.
func isOpen(t *ir.Type) bool {
	return t.IsPointer() && (t.Space == ir.SpaceGeneric || t.Space.IsGlobal())
}

func (o ResolveOptions) hasWork(m *ir.Module) bool {
	isVague := func(v *ir.Value) bool { return isOpen(v.Type) && v.Type.Space != ir.SpaceGlobal }
	for _, f := range m.Functions {
		if slices.ContainsFunc(f.Params, isVague) {
			return true
		}
		for v := range f.Instructions() {
			if isVague(v) || slices.ContainsFunc(v.Args, isVague) {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return o.MoveVariables && g.Type.Space.IsGlobal() || g.Init != nil && len(g.Init.Args) > 0
	})
}

// confused returns the functions that have a pointer into several spaces.
func (w *flow) confused() map[*ir.Function]bool {
	confused := map[*ir.Function]bool{}
	for _, b := range w.bodies {
		if b == nil {
			continue
		}
		check := func(t *ir.Type, h *holder) {
			if space, _ := h.space(); isOpen(t) && space == ir.SpaceGeneric {
				confused[b.f] = true
			}
		}
		check(b.f.Result(), &b.result)
		for _, param := range b.f.Params {
			check(param.Type, &b.values[param.ID])
		}
		for v := range b.f.Instructions() {
			check(v.Type, &b.values[v.ID])
		}
	}
	return confused
}

func (w *flow) obstacle() *Obstacle {
	if w.lost != nil {
		return &Obstacle{Function: w.lost}
	}
	for _, g := range w.m.Globals {
		if writer := w.memoryOf(&g.Value).writer; w.moves(g) && !g.Constant && writer != nil {
			return &Obstacle{Function: writer, Written: g}
		}
	}
	confused := w.confused()
	if at := slices.IndexFunc(w.m.Functions, func(f *ir.Function) bool { return confused[f] }); at >= 0 {
		return &Obstacle{Function: w.m.Functions[at]}
	}
	return nil
}

// typeOf returns what takes the place of type t. A pointer that points nowhere is given the global space.
func (w *flow) typeOf(t *ir.Type, h *holder) *ir.Type {
	if !isOpen(t) {
		return t
	}
	if space, known := h.space(); known {
		return w.m.Types.Pointer(space)
	}
	return w.m.Types.Pointer(ir.SpaceGlobal)
}

// apply changes every type first, and then mends the instructions whose operands no longer fit.
func (w *flow) apply() {
	for _, g := range w.m.Globals {
		address := w.addressOf(g)
		g.Type, g.Constant = w.m.Types.Pointer(address.space), g.Constant || w.moves(g)
	}
	initializers := ir.ConstantMap{Replace: withoutCasts}
	for _, g := range w.m.Globals {
		if g.Init != nil {
			g.Init = initializers.Of(g.Init)
		}
	}
	bodies := slices.DeleteFunc(slices.Clone(w.bodies), func(b *body) bool { return b == nil })
	for _, b := range bodies {
		for _, param := range b.f.Params {
			param.Type = w.typeOf(param.Type, &b.values[param.ID])
		}
		b.f.Elem = w.m.Types.Func(w.typeOf(b.f.Result(), &b.result), ir.TypesOf(b.f.Params), false)
		for v := range b.f.Instructions() {
			v.Type = w.typeOf(v.Type, &b.values[v.ID])
		}
	}
	for _, b := range bodies {
		b.f.Rewrite(func(builder *ir.Builder, v *ir.Value) *ir.Value { return w.mend(b, builder, v) })
		mendPhis(b.f)
	}
}

func withoutCasts(c *ir.Value) *ir.Value {
	switch {
	case c.Op == ir.OpAddrSpaceCast:
		return c.Args[0]
	case c.Op == ir.OpGEP || c.Op == ir.OpBitcast && c.Type.IsPointer():
		return c.Retyped(c.Args[0].Type, c.Elem)
	}
	return c
}

// moved gives another type to a pointer that points to no memory: it is null, or some other fixed number.
func moved(b *ir.Builder, pointer *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case pointer.Type == t:
		return pointer
	case pointer.Op == ir.OpConstNull || pointer.IsUndef():
		return pointer.Retyped(t, nil)
	}
	return b.Reinterpret(b.BitsOf(pointer), t)
}

func (w *flow) mend(of *body, b *ir.Builder, v *ir.Value) *ir.Value {
	for i, arg := range v.Args {
		if arg.IsConstant() && arg.Global() == nil && isOpen(arg.Type) {
			v.Args[i] = arg.Retyped(b.Types.Pointer(ir.SpaceGlobal), nil)
		}
	}
	switch op := v.Builtin().Op; {
	case v.Op == ir.OpAddrSpaceCast || op == spv.OpGenericCastToPtrExplicit:
		from := v.Args[0]
		if from.Type != v.Type && (from.IsConstant() || int(from.ID) < len(of.values) && len(of.values[from.ID].facts) > 0) {
			return ir.Null(v.Type)
		}
		return moved(b, from, v.Type)
	case op == spv.OpGenericPtrMemSemantics && v.Args[0].Type.Space == ir.SpaceLocal:
		return ir.Int(v.Type, int64(spv.MemorySemanticsWorkgroupMemory))
	case op == spv.OpGenericPtrMemSemantics:
		return ir.Int(v.Type, int64(spv.MemorySemanticsCrossWorkgroupMemory))
	case v.Op == ir.OpICmp:
		return compareAcrossSpaces(b, v)
	case v.Op == ir.OpRet && len(v.Args) > 0:
		v.Args[0] = moved(b, v.Args[0], b.Func.Result())
	case v.Op == ir.OpCall && v.Callee().IsDeclaration():
		Redeclare(w.m, v)
	case v.Op == ir.OpCall:
		v.Elem = v.Callee().Signature()
		for i, arg := range v.CallArgs() {
			v.Args[1+i] = moved(b, arg, v.Elem.Fields[i])
		}
	case v.Op != ir.OpPhi:
		sources := Sources(v)
		for i, source := range sources {
			sources[i] = moved(b, source, v.Type)
		}
	}
	return v
}

// compareAcrossSpaces keeps two pointers unequal that were so as generic ones, although their numbers may now agree.
func compareAcrossSpaces(b *ir.Builder, v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	isEquality := v.Predicate() == ir.IntEQ || v.Predicate() == ir.IntNE
	if !isEquality || x.Op != ir.OpPtrToInt || y.Op != ir.OpPtrToInt || x.Args[0].Type == y.Args[0].Type {
		return v
	}
	return b.CompareInt(v.Predicate(), b.Binary(ir.OpOr, x, y), 0)
}

func mendPhis(f *ir.Function) {
	b := &ir.Builder{Func: f, Types: f.Module.Types}
	for _, block := range f.Blocks {
		for _, phi := range block.Phis() {
			for i, arg := range phi.Args {
				if arg.Type == phi.Type {
					continue
				}
				b.Block = phi.Incoming()[i]
				last := b.Block.Terminator()
				b.Block.Instrs = b.Block.Instrs[:len(b.Block.Instrs)-1]
				phi.Args[i] = moved(b, arg, phi.Type)
				b.Append(last)
			}
		}
	}
}
