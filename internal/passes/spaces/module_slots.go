package spaces

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// StoreAsIntegers leaves no pointer in memory or in an aggregate of m, which is legal: each is kept as an integer of
// its size. The layout then holds whatever space a pointer turns out to be in, and however wide a device makes it.
func StoreAsIntegers(ctx context.Context, m *ir.Module) {
	s := slots{m: m, stored: ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		if t.IsPointer() {
			return m.SizeType()
		}
		return nil
	})}
	for _, g := range m.Globals {
		if g.Elem = s.stored.Of(g.Elem); g.Init != nil {
			g.Init = s.constant(g.Init)
		}
	}
	for _, f := range m.Functions {
		for _, param := range f.Params {
			param.Type, param.Elem = s.value(param.Type), s.stored.Of(param.Elem)
		}
		f.Elem, f.ResultPointee = m.Types.Func(s.value(f.Result()), ir.TypesOf(f.Params), f.Signature().Variadic), s.stored.Of(f.ResultPointee)
		f.SetAttributes(s.stored.Attributes(f.Attributes()))
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { f.Rewrite(s.visit) }))
}

type slots struct {
	m      *ir.Module
	stored *ir.TypeMap
}

// value returns the type of a value that is not in memory.
func (s slots) value(t *ir.Type) *ir.Type {
	if t.IsAggregate() {
		return s.stored.Of(t)
	}
	return t
}

// constant returns a constant as memory holds it.
func (s slots) constant(c *ir.Value) *ir.Value {
	switch t := s.stored.Of(c.Type); {
	case t == c.Type:
		return c
	case c.Op == ir.OpConstNull:
		return ir.Null(t)
	case c.IsUndef():
		return ir.Undef(t)
	case c.Type.IsPointer():
		return ir.Expr(ir.OpPtrToInt, t, c)
	default:
		members := make([]*ir.Value, len(c.Args))
		for i, member := range c.Args {
			members[i] = s.constant(member)
		}
		return ir.Aggregate(t, members...)
	}
}

func (s slots) bitsOf(b *ir.Builder, x *ir.Value) *ir.Value {
	switch {
	case !x.Type.IsPointer():
		return x
	case x.Op == ir.OpConstNull || x.IsUndef():
		return s.constant(x)
	}
	return b.BitsOf(x)
}

func (s slots) visit(b *ir.Builder, v *ir.Value) *ir.Value {
	for i, arg := range v.Args {
		if arg.IsConstant() && arg.Type.IsAggregate() {
			v.Args[i] = s.constant(arg)
		}
	}
	v.Type = s.value(v.Type)
	switch v.Op {
	case ir.OpLoad, ir.OpExtractValue:
		if v.Type.IsPointer() {
			return b.Reinterpret(b.Like(v, s.m.SizeType(), v.Args...), v.Type)
		}
	case ir.OpStore:
		v.Args[0] = s.bitsOf(b, v.Args[0])
	case ir.OpInsertValue:
		v.Args[1] = s.bitsOf(b, v.Args[1])
	case ir.OpAlloca, ir.OpGEP:
		v.Elem = s.stored.Of(v.Elem)
	case ir.OpCall:
		v.Elem = v.Callee().Signature()
		v.SetAttributes(s.stored.Attributes(v.Attributes()))
	}
	return v
}
