package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *Expander) atomic(v *ir.Value) *ir.Value {
	op, a, t, i32 := v.Builtin().Op, v.Args, v.Type, e.Types.I32
	if op.Info().Class != spv.ClassAtomic {
		return nil
	}
	address, cell := a[0], ir.Cell{Address: a[0], Scope: a[1], Semantics: a[2], Flags: v.Flags}
	switch op {
	case spv.OpAtomicIIncrement, spv.OpAtomicIDecrement:
		return e.Atomically(spv.OpAtomicIAdd, cell, t, ir.Int(t, pick[int64](op == spv.OpAtomicIIncrement, 1, -1)))
	case spv.OpAtomicISub:
		return e.Atomically(spv.OpAtomicIAdd, cell, t, e.Sub(ir.Null(t), a[3]))
	case spv.OpAtomicCompareExchangeWeak:
		return e.Atomically(spv.OpAtomicCompareExchange, cell, t, a[3:]...)
	case spv.OpAtomicFlagTestAndSet:
		return e.CompareInt(ir.IntNE, e.Atomically(spv.OpAtomicExchange, cell, i32, e.I32(1)), 0)
	case spv.OpAtomicFlagClear:
		return e.Atomically(spv.OpAtomicStore, cell, t, e.I32(0))
	case spv.OpAtomicStore:
		t = a[3].Type
	}
	bits := e.Func.Module.Layout.Bits(t)
	switch {
	case address.Type.Space == ir.SpacePrivate: // which no other work-item can see
		old := e.Load(t, address, 0)
		if op != spv.OpAtomicLoad {
			e.Store(e.updated(v, old), address, 0)
		}
		return old
	case t.Scalar().IsPointer() || bits > 64 || bits >= 32 && t.IsInt() && (op == spv.OpAtomicLoad || op == spv.OpAtomicCompareExchange):
		return nil
	}
	if op == spv.OpAtomicLoad {
		return e.LoadByWord(cell, t)
	}
	return e.ExchangeLoop(cell, t, func(old *ir.Value) *ir.Value { return e.updated(v, old) })
}

// updated returns what an atomic leaves in a cell that held old.
func (e *Expander) updated(v, old *ir.Value) *ir.Value {
	switch op := v.Builtin().Op; op {
	case spv.OpAtomicStore, spv.OpAtomicExchange:
		return v.Args[3]
	case spv.OpAtomicCompareExchange:
		return e.Select(e.Compare(ir.IntEQ, e.BitsOf(old), e.BitsOf(v.Args[5])), v.Args[4], old)
	default:
		return e.Combine(v.Operation().Combines, old, v.Args[3])
	}
}
