// Package bitstream reads and writes LLVM's container format: nested blocks of records, each a code and a list of
// numbers, packed by abbreviations that the stream itself defines. It knows nothing of what the records mean.
//
// A damaged stream raises a fault (see package fault).
package bitstream

// The abbreviation IDs that every block has.
const (
	idEndBlock = iota
	idEnterBlock
	idDefineAbbrev
	idUnabbreviated
	firstAbbrevID
)

// InfoBlockID is the block that defines abbreviations for other blocks.
const InfoBlockID = 0

// codeSetBlockID, in the info block, names the block that the next abbreviations are for.
const codeSetBlockID = 1

// topWidth is the width of abbreviation IDs outside any block.
const topWidth = 2

type encoding uint8

// The encodings, numbered as in the stream.
const (
	encodingLiteral encoding = iota
	encodingFixed
	encodingVBR
	encodingArray
	encodingChar6
	encodingBlob
)

// Operand is how an abbreviation stores one part of a record.
type Operand struct {
	encoding   encoding
	value      uint64 // of a literal; else the width
	plainBelow uint64 // numbers below this are stored as they are, in that width
}

// Abbrev is the layout of a record: its code, then its operands.
type Abbrev []Operand

// Literal is a number that takes no bits.
func Literal(value uint64) Operand { return Operand{encodingLiteral, value, 0} }

// Fixed is a number of 1 to 32 bits.
func Fixed(width int) Operand { return Operand{encodingFixed, uint64(width), 1 << width} }

// VBR is a number of any size, in chunks of 2 to 32 bits.
func VBR(width int) Operand { return Operand{encodingVBR, uint64(width), 1 << width >> 1} }

func (o Operand) isVBR6() bool { return o.plainBelow == 32 && o.value == 6 }

// Char6 is a letter, a digit, a full stop or an underscore.
func Char6() Operand { return Operand{encodingChar6, 6, 0} }

// Array is all the remaining numbers, each stored as the next operand, the last, says.
func Array() Operand { return Operand{encoding: encodingArray} }

// Blob is bytes, aligned to 32 bits. It comes last.
func Blob() Operand { return Operand{encoding: encodingBlob} }

const char6Alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

// Info holds, by block ID, the abbreviations with which every such block starts.
type Info map[uint32][]Abbrev
