package spaces

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// typeOf returns what takes the place of type t. A pointer that points nowhere is given the global space.
func (w *flow) typeOf(t *ir.Type, h *holder) *ir.Type {
	if !isOpen(t) {
		return t
	}
	if len(h.facts) > 0 {
		return w.m.Types.Pointer(h.facts[0].space)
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
