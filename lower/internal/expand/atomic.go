package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *Expander) atomicOp(op spv.Op, result, cell *ir.Type, args ...*ir.Value) *ir.Value {
	v := e.newBuiltin(ir.Core(op), result, args)
	v.Elem = cell
	return e.lower(v)
}

func (e *Expander) atomic(v *ir.Value) *ir.Value {
	op, a, t, i32 := v.Builtin().Op, v.Args, v.Type, e.Types.I32
	if op.Info().Class != spv.ClassAtomic {
		return nil
	}
	address, scope, semantics := a[0], a[1], a[2]
	switch op {
	case spv.OpAtomicIIncrement, spv.OpAtomicIDecrement:
		return e.atomicOp(spv.OpAtomicIAdd, t, t, address, scope, semantics, ir.Int(t, pick[int64](op == spv.OpAtomicIIncrement, 1, -1)))
	case spv.OpAtomicISub:
		return e.atomicOp(spv.OpAtomicIAdd, t, t, address, scope, semantics, e.sub(ir.Null(t), a[3]))
	case spv.OpAtomicCompareExchangeWeak:
		return e.atomicOp(spv.OpAtomicCompareExchange, t, t, a...)
	case spv.OpAtomicFlagTestAndSet:
		return e.CompareInt(ir.IntNE, e.atomicOp(spv.OpAtomicExchange, i32, i32, address, scope, semantics, e.I32(1)), 0)
	case spv.OpAtomicFlagClear:
		return e.atomicOp(spv.OpAtomicStore, t, i32, address, scope, semantics, e.I32(0))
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
	return e.exchangeLoop(v, t, uint32(bits))
}

// updated returns what an atomic leaves in a cell that held old.
func (e *Expander) updated(v, old *ir.Value) *ir.Value {
	switch op := v.Builtin().Op; op {
	case spv.OpAtomicStore, spv.OpAtomicExchange:
		return v.Args[3]
	case spv.OpAtomicCompareExchange:
		return e.Select(e.Compare(ir.IntEQ, e.bitsOf(old), e.bitsOf(v.Args[5])), v.Args[4], old)
	default:
		return e.apply(operatorOf(op), old, v.Args[3])
	}
}

// exchangeLoop does an atomic by compare-and-swap, on the word around the cell if that is narrower.
func (e *Expander) exchangeLoop(v *ir.Value, t *ir.Type, bits uint32) *ir.Value {
	address, scope, semantics, relaxed := v.Args[0], v.Args[1], v.Args[2], e.I32(int64(spv.MemorySemanticsRelaxed))
	cell, word := e.Types.Int(bits), e.Types.Int(max(bits, 32))
	shift := ir.Null(word)
	if cell != word {
		within := e.BinaryInt(ir.OpAnd, e.Cast(ir.OpPtrToInt, address, word), 3)
		address, shift = e.GEP(e.Types.I8, address, e.sub(shift, within)), e.BinaryInt(ir.OpShl, within, 3)
	}
	extract := func(whole *ir.Value) *ir.Value {
		return e.Cast(ir.OpBitcast, e.Resize(e.Binary(ir.OpLShr, whole, shift), cell, false), t)
	}
	if v.Builtin().Op == spv.OpAtomicLoad {
		return extract(e.atomicOp(spv.OpAtomicLoad, word, word, address, scope, semantics))
	}
	initial := e.atomicOp(spv.OpAtomicLoad, word, word, address, scope, relaxed)
	before, retry, done := e.Block, e.Func.NewBlock(), e.Func.NewBlock()
	e.Jump(retry)
	e.Start(retry)
	expected := e.Phi(word)
	old := extract(expected)
	desired := e.Cast(ir.OpBitcast, e.updated(v, old), cell)
	if cell != word {
		mask := e.Binary(ir.OpShl, ir.FromBits(word, ir.LowBits(bits)), shift)
		desired = e.blend(expected, e.Binary(ir.OpShl, e.Resize(desired, word, false), shift), mask)
	}
	seen := e.atomicOp(spv.OpAtomicCompareExchange, word, word, address, scope, semantics, relaxed, desired, expected)
	expected.AddIncoming(initial, before)
	expected.AddIncoming(seen, e.Block)
	e.Branch(e.Compare(ir.IntEQ, seen, expected), done, retry)
	e.Start(done)
	return old
}
