package spirvmodule

import "strings"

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
	for ; len(s) >= 4; s = s[4:] {
		words = append(words, uint32(s[0])|uint32(s[1])<<8|uint32(s[2])<<16|uint32(s[3])<<24)
	}
	var last uint32
	for i := range len(s) {
		last |= uint32(s[i]) << (8 * i)
	}
	return append(words, last)
}

// DecodeString reads the literal string at the start of words, and returns the
// words after it. A string that lacks its NUL takes all the words.
func DecodeString(words []uint32) (s string, rest []uint32) {
	n := stringWords(words)
	if n == 0 {
		n = len(words)
	}
	var text strings.Builder
	text.Grow(4 * n)
	for _, w := range words[:n] {
		for ; byte(w) != 0; w >>= 8 {
			text.WriteByte(byte(w))
		}
	}
	return text.String(), words[n:]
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
