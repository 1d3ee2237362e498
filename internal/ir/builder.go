package ir

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Builder appends instructions to a block.
type Builder struct {
	Func  *Function
	Types *Types
	Block *Block
	// Loc is given to each new instruction.
	Loc *Metadata
	// Lower, if set, gets each new builtin in place of the block. It adds what stands for it, and returns the result.
	Lower func(builtin *Value) *Value

	rewriting  bool
	rebuilding *Block    // the block being rewritten
	scratch    *[]*Value // holds it once it has outgrown its place
	allocas    []*Value  // for the entry block, while rewriting
}

// NewBuilder returns a builder at the end of f, to which it gives an entry block if it has none.
func NewBuilder(f *Function) *Builder {
	if len(f.Blocks) == 0 {
		f.AddBlock()
	}
	return &Builder{Func: f, Types: f.Module.Types, Block: f.Blocks[len(f.Blocks)-1]}
}

// Start appends a block from [Function.NewBlock] to the function, and goes on in it.
func (b *Builder) Start(block *Block) {
	b.Func.Blocks = append(b.Func.Blocks, block)
	b.Block = block
}

// Append adds an instruction that is in no block.
func (b *Builder) Append(v *Value) *Value {
	if block := b.Block; block == b.rebuilding && len(block.Instrs) == cap(block.Instrs) {
		b.overflow(1)
	}
	b.Block.Instrs = append(b.Block.Instrs, v)
	return v
}

// Emit adds a new instruction.
func (b *Builder) Emit(op Op, t *Type, args ...*Value) *Value {
	v := b.Func.NewValue(op, t, args...)
	v.Loc = b.Loc
	return b.Append(v)
}

// I32 returns a constant.
func (b *Builder) I32(value int64) *Value { return Int(b.Types.I32, value) }

// Bool returns a constant.
func (b *Builder) Bool(value bool) *Value { return FromBits(b.Types.I1, boolBit(value)) }

// Binary adds arithmetic or a bitwise operation.
func (b *Builder) Binary(op Op, x, y *Value) *Value { return b.Emit(op, x.Type, x, y) }

// BinaryInt is [Builder.Binary] with a constant on the right.
func (b *Builder) BinaryInt(op Op, x *Value, y int64) *Value { return b.Binary(op, x, Int(x.Type, y)) }

// Not inverts every bit.
func (b *Builder) Not(x *Value) *Value { return b.BinaryInt(OpXor, x, -1) }

// Compare adds an icmp or an fcmp.
func (b *Builder) Compare(p Predicate, x, y *Value) *Value {
	v := b.Emit(OpICmp, b.Types.Like(x.Type, b.Types.I1), x, y)
	if v.Imm = uint64(p); p < IntEQ {
		v.Op = OpFCmp
	}
	return v
}

// CompareInt is [Builder.Compare] with a constant on the right.
func (b *Builder) CompareInt(p Predicate, x *Value, y int64) *Value {
	return b.Compare(p, x, Int(x.Type, y))
}

// Select adds a select.
func (b *Builder) Select(condition, ifTrue, ifFalse *Value) *Value {
	return b.Emit(OpSelect, ifTrue.Type, condition, ifTrue, ifFalse)
}

// Cast converts x, unless it has type t already.
func (b *Builder) Cast(op Op, x *Value, t *Type) *Value {
	if x.Type == t {
		return x
	}
	return b.Emit(op, t, x)
}

// Resize truncates or extends an integer, or a vector of them. A constant scalar stays constant.
func (b *Builder) Resize(x *Value, t *Type, signed bool) *Value {
	switch {
	case x.Type == t:
		return x
	case x.Op == OpConstInt && x.Type.Bits <= 64 && signed:
		return Int(t, x.Signed())
	case x.Op == OpConstInt && x.Type.Bits <= 64:
		return FromBits(t, x.Imm)
	case t.Scalar().Bits < x.Type.Scalar().Bits:
		return b.Cast(OpTrunc, x, t)
	case signed:
		return b.Cast(OpSExt, x, t)
	}
	return b.Cast(OpZExt, x, t)
}

// Extract returns a member of a vector or an aggregate. That of a constant is constant.
func (b *Builder) Extract(x *Value, index int) *Value {
	switch {
	case x.HasMembers():
		return x.Member(uint64(index))
	case x.Type.IsVector():
		return b.Emit(OpExtractElement, x.Type.Elem, x, b.I32(int64(index)))
	}
	return b.Emit(OpExtractValue, x.Type.Member(uint64(index)), x, b.I32(int64(index)))
}

// Insert returns a vector or an aggregate with one member replaced.
func (b *Builder) Insert(x, member *Value, index int) *Value {
	if x.Type.IsVector() {
		return b.Emit(OpInsertElement, x.Type, x, member, b.I32(int64(index)))
	}
	return b.Emit(OpInsertValue, x.Type, x, member, b.I32(int64(index)))
}

// Compose returns the vector or aggregate that has these members.
func (b *Builder) Compose(t *Type, members ...*Value) *Value {
	if !slices.ContainsFunc(members, func(member *Value) bool { return !member.IsConstant() }) {
		return Aggregate(t, slices.Clone(members)...)
	}
	whole := Undef(t)
	for i, member := range members {
		whole = b.Insert(whole, member, i)
	}
	return whole
}

// Shuffle picks lanes from two vectors of one type; -1 leaves a lane undefined.
func (b *Builder) Shuffle(x, y *Value, mask []int) *Value {
	lanes := make([]*Value, len(mask))
	for i, lane := range mask {
		if lanes[i] = Undef(b.Types.I32); lane >= 0 {
			lanes[i] = b.I32(int64(lane))
		}
	}
	return b.Emit(OpShuffle, b.Types.Vector(x.Type.Elem, len(mask)), x, y, Aggregate(b.Types.Vector(b.Types.I32, len(mask)), lanes...))
}

// Widen repeats a scalar to as many lanes as shape has. It returns x itself if x is a vector or shape is none.
func (b *Builder) Widen(x *Value, shape *Type) *Value {
	if x.Type.IsVector() || !shape.IsVector() {
		return x
	}
	t := b.Types.Like(shape, x.Type)
	if x.IsConstant() {
		return Splat(t, x)
	}
	return b.Emit(OpShuffle, t, b.Insert(Undef(t), x, 0), Undef(t), Null(b.Types.Like(shape, b.Types.I32)))
}

// Alloca adds a private variable to the entry block.
func (b *Builder) Alloca(t *Type) *Value {
	m := b.Func.Module
	v := b.Func.NewValue(OpAlloca, m.addressOf(t, SpacePrivate)).SetAlign(m.Layout.Align(t))
	v.Elem = t
	if entry := b.Func.Blocks[0]; b.rewriting {
		b.allocas = append(b.allocas, v)
	} else {
		entry.Instrs = slices.Insert(entry.Instrs, 0, v)
	}
	return v
}

// Load adds a load. An align of 0 stands for the natural one.
func (b *Builder) Load(t *Type, address *Value, align uint64) *Value {
	return b.Emit(OpLoad, t, address).SetAlign(b.alignOr(align, t))
}

// Store adds a store. An align of 0 stands for the natural one.
func (b *Builder) Store(value, address *Value, align uint64) *Value {
	return b.Emit(OpStore, b.Types.Void, value, address).SetAlign(b.alignOr(align, value.Type))
}

func (b *Builder) alignOr(align uint64, t *Type) uint64 {
	if align == 0 {
		return b.Func.Module.Layout.Align(t)
	}
	return align
}

// GEP adds an address computation on an opaque pointer, with scalar indices.
func (b *Builder) GEP(elem *Type, base *Value, indices ...*Value) *Value {
	v := b.Emit(OpGEP, base.Type)
	v.Elem, v.Args = elem, b.prepend(base, indices)
	return v
}

// Offset returns the address this many bytes after base.
func (b *Builder) Offset(base *Value, bytes uint64) *Value {
	if bytes == 0 {
		return base
	}
	return b.GEP(b.Types.I8, base, FromBits(b.Func.Module.SizeType(), bytes))
}

func (b *Builder) prepend(first *Value, rest []*Value) []*Value {
	args := b.Func.NewArgs(1 + len(rest))
	args[0] = first
	copy(args[1:], rest)
	return args
}

// Call adds a direct call, with the callee's convention.
func (b *Builder) Call(callee *Function, args ...*Value) *Value {
	v := b.Emit(OpCall, callee.Result())
	v.Elem, v.Imm, v.Args = callee.Signature(), uint64(callee.CallConv), b.prepend(&callee.Value, args)
	return v
}

// Intrinsic calls an LLVM intrinsic, and declares it if need be. See [IntrinsicName].
func (b *Builder) Intrinsic(base string, overloads []*Type, result *Type, args ...*Value) *Value {
	signature := b.Types.Func(result, TypesOf(args), false)
	return b.Call(b.Func.Module.Declare(IntrinsicName(base, overloads...), signature, nil), args...)
}

// TypesOf returns the type of each value.
func TypesOf(values []*Value) []*Type {
	types := make([]*Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}

// Builtin adds a builtin whose types are known to fit. Front ends use [Builder.Operate].
func (b *Builder) Builtin(builtin Builtin, result *Type, args ...*Value) *Value {
	return b.AddBuiltin(b.NewBuiltin(builtin, result, args...))
}

// NewBuiltin returns a builtin that is in no block yet. It has its Elem if its types imply that.
func (b *Builder) NewBuiltin(builtin Builtin, result *Type, args ...*Value) *Value {
	v := b.Func.NewValue(OpBuiltin, result, args...).SetBuiltin(builtin)
	v.Loc, v.Elem = b.Loc, builtin.Operation().impliedPointee(b.Types, result, args)
	return v
}

// AddBuiltin adds a builtin that is in no block, by way of Lower if that is set, and returns its result.
func (b *Builder) AddBuiltin(v *Value) *Value {
	if b.Lower != nil {
		return b.Lower(v)
	}
	return b.Append(v)
}

// Core adds an instruction of SPIR-V itself.
func (b *Builder) Core(op spirvmodule.Op, result *Type, args ...*Value) *Value {
	return b.Builtin(Core(op), result, args...)
}

// Std adds an instruction of OpenCL.std whose result has the type of its first operand.
func (b *Builder) Std(std spirvmodule.OpenCLStd, args ...*Value) *Value {
	return b.Builtin(Std(std), args[0].Type, args...)
}

// Like adds an instruction with the operation, flags and attachments of model.
func (b *Builder) Like(model *Value, t *Type, args ...*Value) *Value {
	v := b.Emit(model.Op, t, args...).With(model.Flags).SetAlign(model.Align())
	v.Elem, v.Imm = model.Elem, model.Imm
	v.ShareRare(model)
	return v
}

// Phi adds a phi with no edges yet.
func (b *Builder) Phi(t *Type) *Value { return b.Emit(OpPhi, t) }

// Jump ends the block with a branch.
func (b *Builder) Jump(to *Block) *Value {
	b.Block.Succs = []*Block{to}
	return b.Emit(OpBr, b.Types.Void)
}

// Branch ends the block with a conditional branch.
func (b *Builder) Branch(condition *Value, ifTrue, ifFalse *Block) *Value {
	b.Block.Succs = []*Block{ifTrue, ifFalse}
	return b.Emit(OpBr, b.Types.Void, condition)
}

// Return ends the block; result is one value or none.
func (b *Builder) Return(result ...*Value) *Value {
	b.Block.Succs = nil
	return b.Emit(OpRet, b.Types.Void, result...)
}

// If adds code that runs only when condition holds.
func (b *Builder) If(condition *Value, then func()) {
	body, after := b.Func.NewBlock(), b.Func.NewBlock()
	b.Branch(condition, body, after)
	b.Start(body)
	then()
	b.Jump(after)
	b.Start(after)
}

// Either adds code for both outcomes of a condition, and returns the value of the one that ran. A constant picks one.
func (b *Builder) Either(condition *Value, ifTrue, ifFalse func() *Value) *Value {
	if condition.Op == OpConstInt {
		return [...]func() *Value{ifFalse, ifTrue}[condition.Imm]()
	}
	arms, after := [...]*Block{b.Func.NewBlock(), b.Func.NewBlock()}, b.Func.NewBlock()
	b.Branch(condition, arms[0], arms[1])
	var values [2]*Value
	for i, arm := range [...]func() *Value{ifTrue, ifFalse} {
		b.Start(arms[i])
		values[i] = arm()
		arms[i] = b.Block
		b.Jump(after)
	}
	b.Start(after)
	phi := b.Phi(values[0].Type)
	phi.AddIncoming(values[0], arms[0])
	phi.AddIncoming(values[1], arms[1])
	return phi
}

// Repeat adds a loop that runs body for each index from 0 up to count, an unsigned integer.
func (b *Builder) Repeat(count *Value, body func(index *Value)) {
	before, head, work, after := b.Block, b.Func.NewBlock(), b.Func.NewBlock(), b.Func.NewBlock()
	b.Jump(head)
	b.Start(head)
	index := b.Phi(count.Type)
	index.AddIncoming(Null(count.Type), before)
	b.Branch(b.Compare(IntULT, index, count), work, after)
	b.Start(work)
	body(index)
	index.AddIncoming(b.BinaryInt(OpAdd, index, 1), b.Block)
	b.Jump(head)
	b.Start(after)
}
