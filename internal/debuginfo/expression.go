package debuginfo

import (
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Some of the operations of a DIExpression.
const (
	Deref      = 0x06
	Constu     = 0x10
	Swap       = 0x16
	StackValue = 0x9f
	Fragment   = 0x1000
	Argument   = 0x1005
)

// Operation is one that both a DIExpression and a DebugOperation can hold.
type Operation struct {
	DWARF    uint64
	SPIRV    uint32
	Operands int
}

// IsExtra reports whether the operation is one of the Khronos translator's own, which no specification has.
func (o Operation) IsExtra() bool { return o.SPIRV > uint32(spv.DebugOperationFragment) }

// operations leaves out those that the verifier of some LLVM rejects, and those that name a machine's registers.
var operations = [...]Operation{
	{Deref, 0, 0}, {0x22, 1, 0}, {0x1c, 2, 0}, {0x23, 3, 1}, // plus, minus, plus_uconst
	{Swap, 5, 0}, {0x18, 6, 0}, {StackValue, 7, 0}, {Constu, 8, 1}, // xderef
	{Fragment, 9, 2}, {Fragment, 4, 2}, // BitPiece says the same
	{0x1001, 10, 2}, {0x11, 20, 1}, {0x12, 21, 0}, {0x14, 23, 0}, // convert, consts, dup, over
	{0x1a, 27, 0}, {0x1b, 28, 0}, {0x1d, 29, 0}, {0x1e, 30, 0}, {0x20, 32, 0}, // and, div, mod, mul, not
	{0x21, 33, 0}, {0x24, 34, 0}, {0x25, 35, 0}, {0x26, 36, 0}, {0x27, 37, 0}, // or, shl, shr, shra, xor
	{0x30, 46, 0}, {0x94, 146, 1}, {0x97, 149, 0}, {Argument, 165, 1}, // lit0, deref_size, push_object_address
}

// OperationOfDWARF looks an operation up by LLVM's number.
func OperationOfDWARF(code uint64) (Operation, bool) {
	return findOperation(func(o Operation) bool { return o.DWARF == code })
}

// OperationOfSPIRV looks an operation up by SPIR-V's number.
func OperationOfSPIRV(code uint32) (Operation, bool) {
	return findOperation(func(o Operation) bool { return o.SPIRV == code })
}

func findOperation(is func(Operation) bool) (Operation, bool) {
	if at := slices.IndexFunc(operations[:], is); at >= 0 {
		return operations[at], true
	}
	return Operation{}, false
}

// Expression is a DIExpression of one value, in its two parts.
type Expression struct {
	// Steps compute the variable from the value: operations, each followed by its operands.
	Steps []uint64
	// Offset and Size, in bits, say which part of the variable that is. A Size of 0 is all of it.
	Offset, Size uint64
}

// ParseExpression splits a DIExpression, and reports whether both sides can hold its steps. If not, it has none.
func ParseExpression(ints []uint64) (e Expression, ok bool) {
	if at := len(ints) - 3; at >= 0 && ints[at] == Fragment && !takesOperand(ints[:at]) {
		ints, e.Offset, e.Size = ints[:at], ints[at+1], ints[at+2]
	}
	if len(ints) >= 2 && ints[0] == Argument && ints[1] == 0 {
		ints = ints[2:]
	}
	for at := 0; at < len(ints); {
		o, known := OperationOfDWARF(ints[at])
		if at += 1 + o.Operands; !known || at > len(ints) || o.DWARF == Fragment || o.DWARF == Argument ||
			o.DWARF == StackValue && at < len(ints) || o.DWARF == Swap && len(ints) == 1 {
			return e, false
		}
	}
	e.Steps = ints
	return e, true
}

// takesOperand reports whether the number after ints would be an operand, as in "constu 4096, plus, stack_value".
func takesOperand(ints []uint64) bool {
	at := 0
	for at < len(ints) {
		o, _ := OperationOfDWARF(ints[at])
		at += 1 + o.Operands
	}
	return at > len(ints)
}

// Ints returns the numbers of a DIExpression.
func (e Expression) Ints() []uint64 {
	if e.Size == 0 {
		return e.Steps
	}
	return append(slices.Clip(e.Steps), Fragment, e.Offset, e.Size)
}
