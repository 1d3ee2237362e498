package ir

import (
	"iter"
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Function is a function or its declaration.
type Function struct {
	Symbol
	Module   *Module
	CallConv CallConv
	// Intrinsic is the name of an LLVM intrinsic without its type suffixes ("llvm.memcpy"), and "" for anything else.
	Intrinsic string
	// Operation is the one whose row names this intrinsic, or OpNop.
	Operation spv.Op
	Params    []*Value
	Blocks    []*Block // the first is the entry
	// ResultPointee may hint at what a returned pointer points to.
	ResultPointee *Type
	Kernel        *Kernel

	values                 []Value
	operands               []*Value
	blocks                 []Block
	recycled               *Value
	arena                  *arena // nil unless the body is short-lived
	valueCount, blockCount int32
	defined                bool // it has a body, which may be postponed or consumed
}

// Block is a basic block.
type Block struct {
	ID     int32 // dense within its function
	Name   string
	Instrs []*Value // phis first, the terminator last
	Succs  []*Block // where the terminator leads
}

// SetName renames f, and keeps Intrinsic in step.
func (f *Function) SetName(name string) {
	f.Name, f.Intrinsic = name, intrinsicOf(name)
	f.Operation = operationOfIntrinsic(f.Intrinsic)
}

// Signature returns the type of f.
func (f *Function) Signature() *Type { return f.Elem }

// Result returns the type that f returns.
func (f *Function) Result() *Type { return f.Elem.Elem }

// IsDeclaration reports whether f has no body. It may be asked while another goroutine rewrites f.
func (f *Function) IsDeclaration() bool { return !f.defined }

// DropBody makes f a declaration.
func (f *Function) DropBody() { f.Blocks, f.defined = nil, false }

// ValueCount bounds the IDs of f's parameters and instructions.
func (f *Function) ValueCount() int { return int(f.valueCount) }

// BlockCount bounds the IDs of f's blocks.
func (f *Function) BlockCount() int { return int(f.blockCount) }

// Reserve makes room for this many more values and operands in one piece each. It only saves time and memory.
func (f *Function) Reserve(values, operands int) {
	if values > len(f.values) {
		f.values = f.makeValues(values)
	}
	if operands > len(f.operands) {
		f.operands = f.makeOperands(operands)
	}
}

// ReserveBlocks is [Function.Reserve] for blocks.
func (f *Function) ReserveBlocks(count int) {
	f.blocks, f.Blocks = f.makeBlocks(count), slices.Grow(f.Blocks, count)
}

// largestSlab values fill the largest of the allocator's size classes.
const largestSlab = 454

func (f *Function) slabSize() int { return min(max(int(f.valueCount)/8, 8), largestSlab) }

// NewValue returns an instruction of f that is in no block yet. It copies args.
func (f *Function) NewValue(op Op, t *Type, args ...*Value) *Value {
	v := f.recycled
	if f.recycled = nil; v == nil {
		if len(f.values) == 0 {
			f.values = f.makeValues(f.slabSize())
		}
		v, f.values = &f.values[0], f.values[1:]
		v.ID = f.valueCount
		f.valueCount++
	}
	v.Op, v.Type = op, t
	if len(args) > 0 {
		own := f.NewArgs(len(args))
		for i, arg := range args { //nolint:staticcheck // too few for a call of copy to pay
			own[i] = arg
		}
		v.Args = own
	}
	return v
}

// Adopt makes a zero value an instruction of f, for a caller that has slabs of its own.
func (f *Function) Adopt(v *Value) *Value {
	v.ID = f.valueCount
	f.valueCount++
	return v
}

// NewArgs returns room for the operands of one instruction.
func (f *Function) NewArgs(count int) []*Value {
	if count > len(f.operands) {
		f.operands = f.makeOperands(max(count, 2*f.slabSize()))
	}
	args := f.operands[:count:count]
	f.operands = f.operands[count:]
	return args
}

// Copy returns a new instruction of f, in no block, that is like v: an instruction of any function, or a constant
// expression.
func (f *Function) Copy(v *Value) *Value {
	c := f.NewValue(v.Op, v.Type, v.Args...)
	c.alignLog, c.Flags, c.Elem, c.Imm, c.Loc, c.rare = v.alignLog, v.Flags&^FlagConstant, v.Elem, v.Imm, v.Loc, v.rare
	if v.Op == OpPhi {
		c.SetIncoming(append([]*Block(nil), v.Incoming()...))
	}
	return c
}

// NewBlock returns a block of f that is not in Blocks yet. The first makes f a definition.
func (f *Function) NewBlock() *Block {
	if !f.defined {
		f.defined = true
	}
	if len(f.blocks) == 0 {
		f.blocks = f.makeBlocks(1)
	}
	block := &f.blocks[0]
	block.ID, f.blocks = f.blockCount, f.blocks[1:]
	f.blockCount++
	return block
}

// AddBlock appends a new block.
func (f *Function) AddBlock() *Block {
	block := f.NewBlock()
	f.Blocks = append(f.Blocks, block)
	return block
}

// TakeBody moves the parameters and body of from, which has the same type, to f. It leaves from a declaration with new
// parameters of the same names.
func (f *Function) TakeBody(from *Function) {
	f.Params, from.Params = from.Params, f.Params
	f.Blocks, from.Blocks, from.recycled = from.Blocks, nil, nil
	f.defined, from.defined = true, false
	f.valueCount, from.valueCount = from.valueCount, f.valueCount
	f.blockCount, from.blockCount = from.blockCount, 0
	for i, param := range from.Params {
		param.Elem, param.rare = f.Params[i].Elem, f.Params[i].rare
	}
}

// Instructions yields every instruction, in the order of the blocks.
func (f *Function) Instructions() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, block := range f.body() {
			for _, v := range block.Instrs {
				if !yield(v) {
					return
				}
			}
		}
	}
}

//go:noinline
func (f *Function) body() []*Block {
	if f.defined && len(f.Blocks) == 0 {
		panic(errPostponed())
	}
	return f.Blocks
}

// Terminator returns the last instruction of a complete block.
func (b *Block) Terminator() *Value { return b.Instrs[len(b.Instrs)-1] }

// Phis returns the phis at the start of b.
func (b *Block) Phis() []*Value {
	count := 0
	for count < len(b.Instrs) && b.Instrs[count].Op == OpPhi {
		count++
	}
	return b.Instrs[:count]
}
