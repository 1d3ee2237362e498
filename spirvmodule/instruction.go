package spirvmodule

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// Instruction is the words of one instruction. The first holds the word count and the opcode.
type Instruction []uint32

// FirstWord returns the first word of an instruction that has count words in all.
func FirstWord(op Op, count int) uint32 { return uint32(count)<<16 | uint32(op) }

// AppendInstruction appends an instruction, whose operands include its result
// type and id. They must number less than MaxInstructionWords.
func AppendInstruction(words []uint32, op Op, operands ...uint32) []uint32 {
	return append(append(words, FirstWord(op, 1+len(operands))), operands...)
}

// Op returns the opcode.
func (in Instruction) Op() Op { return Op(in[0]) }

// TypeID returns the id of the result type, or 0.
func (in Instruction) TypeID() uint32 {
	if info := in.Op().Info(); info != nil && info.HasType && len(in) > 1 {
		return in[1]
	}
	return 0
}

// ResultID returns the id that the instruction defines, or 0.
func (in Instruction) ResultID() uint32 {
	if info := in.Op().Info(); info != nil && info.HasResult && len(in) >= info.firstOperand() {
		return in[info.firstOperand()-1]
	}
	return 0
}

// Operands returns the words after the result type and id.
func (in Instruction) Operands() []uint32 {
	if info := in.Op().Info(); info != nil {
		return in[min(info.firstOperand(), len(in)):]
	}
	return in[1:]
}

func (info *InstructionInfo) firstOperand() int {
	n := 1
	if info.HasType {
		n++
	}
	if info.HasResult {
		n++
	}
	return n
}

// AppendString appends s as a literal string. A reader stops at the first NUL,
// so s must hold none.
func AppendString(words []uint32, s string) []uint32 {
	first := len(words)
	words = append(words, make([]uint32, len(s)/4+1)...)
	copy(bytesOf(words[first:]), s)
	swapOnBigEndian(words[first:])
	return words
}

func isBigEndian() bool { return binary.NativeEndian.Uint16([]byte{0, 1}) == 1 }

func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

// swapOnBigEndian turns words into little-endian bytes, or back.
func swapOnBigEndian(words []uint32) {
	if isBigEndian() {
		for i, word := range words {
			words[i] = bits.ReverseBytes32(word)
		}
	}
}

// DecodeString reads the literal string at the start of words, and returns the
// words after it. A string that lacks its NUL takes all the words.
func DecodeString(words []uint32) (s string, rest []uint32) {
	own := words
	if isBigEndian() {
		own = slices.Clone(words[:cmp.Or(stringWords(words), len(words))])
		swapOnBigEndian(own)
	}
	text, _, _ := bytes.Cut(bytesOf(own), []byte{0})
	return string(text), words[min(len(text)/4+1, len(words)):]
}

// stringWords returns the length of the literal string at the start of words, or 0 if it has no end.
func stringWords(words []uint32) int {
	for i, w := range words {
		if hasZeroByte := (w-0x01010101)&^w&0x80808080 != 0; hasZeroByte {
			return i + 1
		}
	}
	return 0
}
