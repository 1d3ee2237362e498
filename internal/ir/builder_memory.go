package ir

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

// CopyMemory adds a call of llvm.memcpy. An alignment of 0 is not known.
func (b *Builder) CopyMemory(to *Value, toAlign uint64, from *Value, fromAlign uint64, size *Value, volatile bool) *Value {
	if size.Type != b.Types.I32 && size.Type != b.Types.I64 {
		size = b.Resize(size, b.Func.Module.SizeType(), false)
	}
	call := b.Intrinsic(coreOperations[spv.OpCopyMemorySized].Intrinsic, []*Type{to.Type, from.Type, size.Type}, b.Types.Void, to, from, size, b.Bool(volatile))
	params := make([]AttributeSet, 2)
	for i, align := range [...]uint64{toAlign, fromAlign} {
		if align != 0 {
			params[i] = AttributeSet{{Name: "align", Int: align}}
		}
	}
	call.SetAttributes(&Attributes{Params: params})
	return call
}

// A Cell is memory that is accessed atomically, with the scope and the memory semantics of the access.
type Cell struct {
	Address, Scope, Semantics *Value
	Flags                     Flags
}

// Atomically adds an atomic builtin on a cell. The operands are those that follow the semantics.
func (b *Builder) Atomically(op spv.Op, cell Cell, result *Type, operands ...*Value) *Value {
	args := append([]*Value{cell.Address, cell.Scope, cell.Semantics}, operands...)
	return b.AddBuiltin(b.NewBuiltin(Core(op), result, args...).With(cell.Flags))
}

// wordAround returns the integer through which a value of type t is accessed atomically, its cell, and the bit of it at
// which the value starts. A value of under 32 bits lies in an aligned word.
func (b *Builder) wordAround(cell Cell, t *Type) (word *Type, around Cell, position *Value) {
	if bits := uint32(b.Func.Module.Layout.Bits(t)); bits >= 32 {
		return b.Types.Int(bits), cell, Null(b.Types.Int(bits))
	}
	offset := b.Mask(b.BitsOf(cell.Address), 3)
	cell.Address = b.GEP(b.Types.I8, cell.Address, b.Negate(offset))
	return b.Types.I32, cell, b.Shift(OpShl, b.Resize(offset, b.Types.I32, false), 3)
}

func (b *Builder) partOf(word, position *Value, t *Type) *Value {
	bits := b.Types.Int(uint32(b.Func.Module.Layout.Bits(t)))
	return b.Reinterpret(b.Resize(b.Arithmetic(OpLShr, word, position), bits, false), t)
}

// LoadByWord reads a cell of any type by an atomic load of an integer of at least 32 bits.
func (b *Builder) LoadByWord(cell Cell, t *Type) *Value {
	word, cell, position := b.wordAround(cell, t)
	return b.partOf(b.Atomically(spv.OpAtomicLoad, cell, word), position, t)
}

// ExchangeLoop replaces a cell's value with what update makes of it, and returns the old one. It compares bits, so a NaN
// ends it too.
func (b *Builder) ExchangeLoop(cell Cell, t *Type, update func(old *Value) *Value) *Value {
	word, cell, position := b.wordAround(cell, t)
	relaxed, bits := cell, b.Types.Int(uint32(b.Func.Module.Layout.Bits(t)))
	relaxed.Semantics = b.I32(int64(spv.MemorySemanticsRelaxed))
	first := b.Atomically(spv.OpAtomicLoad, relaxed, word)
	before, retry, done := b.Block, b.Func.NewBlock(), b.Func.NewBlock()
	b.Jump(retry)
	b.Start(retry)
	expected := b.Phi(word)
	old := b.partOf(expected, position, t)
	desired := b.Reinterpret(update(old), bits)
	if bits != word {
		mask := b.Binary(OpShl, FromBits(word, LowBits(bits.Bits)), position)
		desired = b.Blend(expected, b.Binary(OpShl, b.Resize(desired, word, false), position), mask)
	}
	found := b.Atomically(spv.OpAtomicCompareExchange, cell, word, relaxed.Semantics, desired, expected)
	expected.AddIncoming(first, before)
	expected.AddIncoming(found, b.Block)
	b.Branch(b.Compare(IntEQ, found, expected), done, retry)
	b.Start(done)
	return old
}
