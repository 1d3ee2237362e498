package ir

import (
	"strings"
	"testing"
)

func TestCheckRejects(t *testing.T) {
	diamond := func(b *Builder) (inLeft *Value, left, right *Block) {
		left, right, join := b.Func.NewBlock(), b.Func.NewBlock(), b.Func.NewBlock()
		b.Branch(b.CompareInt(IntEQ, b.Func.Params[0], 0), left, right)
		b.Start(left)
		inLeft = b.Not(b.Func.Params[0])
		b.Jump(join)
		b.Start(right)
		b.Jump(join)
		b.Start(join)
		return inLeft, left, right
	}
	for want, build := range map[string]func(b *Builder, x *Value){
		"invalid fadd":  func(b *Builder, x *Value) { b.Return(b.Binary(OpFAdd, x, x)) },
		"invalid ret":   func(b *Builder, _ *Value) { b.Return() },
		"invalid trunc": func(b *Builder, x *Value) { b.Cast(OpTrunc, x, b.Types.I64); b.Return(x) },
		"invalid load":  func(b *Builder, x *Value) { b.Return(b.Load(x.Type, x, 4)) },
		"invalid getelementptr": func(b *Builder, x *Value) {
			pair := b.Alloca(b.Types.Struct(false, x.Type, x.Type))
			b.GEP(pair.Elem, pair, b.I32(0), b.I32(2))
			b.Return(x)
		},
		"invalid shufflevector": func(b *Builder, x *Value) {
			pair := b.Widen(x, b.Types.Vector(x.Type, 2))
			b.Shuffle(pair, pair, []int{0, 4})
			b.Return(x)
		},
		"does not end":      func(b *Builder, x *Value) { b.Not(x) },
		"middle of a block": func(b *Builder, x *Value) { b.Return(x); b.Return(x) },
		"entry block":       func(b *Builder, _ *Value) { b.Jump(b.Block) },
		"does not define":   func(b *Builder, x *Value) { b.Return(b.Func.NewValue(OpFreeze, x.Type, x)) },
		"on every path": func(b *Builder, _ *Value) {
			inLeft, _, _ := diamond(b)
			b.Return(inLeft)
		},
		"each predecessor": func(b *Builder, x *Value) {
			_, left, _ := diamond(b)
			phi := b.Phi(x.Type)
			phi.AddIncoming(x, left)
			b.Return(phi)
		},
		"cannot have 1 members": func(b *Builder, x *Value) {
			b.Emit(OpFreeze, b.Types.Array(x.Type, 2), Aggregate(b.Types.Array(x.Type, 2), b.I32(1)))
			b.Return(x)
		},
		"larger than": func(b *Builder, x *Value) { b.Types.Array(b.Types.Array(x.Type, 1<<40), 1<<40); b.Return(x) },
	} {
		m := NewModule()
		f := m.AddFunction("f", m.Types.Func(m.Types.I32, []*Type{m.Types.I32}, false))
		build(NewBuilder(f), f.Params[0])
		if err := m.Check(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
