package spirvmodule

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
)

const (
	// Magic is the first word of every module.
	Magic = 0x07230203
	// HeaderWords is the length of the header, and so the offset of the first instruction.
	HeaderWords = 5
	// MaxInstructionWords is the most that an instruction's word count can say.
	MaxInstructionWords = 0xFFFF
)

// Module is a SPIR-V module.
type Module struct {
	Version   Version
	Generator uint32
	Bound     uint32   // every id is less than this
	Words     []uint32 // the instructions, without the header
}

// Error is a fault in a module.
type Error struct {
	Offset  int // in words, from the start of the file
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("word %d: %s", e.Offset, e.Message) }

func errorAt(offset int, format string, args ...any) error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// IsBinary reports whether data starts with the magic number, in either byte order.
func IsBinary(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == Magic || binary.BigEndian.Uint32(data) == Magic)
}

// Decode reads a binary module in either byte order. It checks the header and
// the word counts, and returns an *Error if they are wrong.
func Decode(data []byte) (*Module, error) {
	switch {
	case !IsBinary(data):
		return nil, errorAt(0, "not a SPIR-V module: the magic number is missing")
	case len(data) < 4*HeaderWords:
		return nil, errorAt(len(data)/4, "the file ends inside the header")
	case len(data)%4 != 0:
		return nil, errorAt(len(data)/4, "the file ends inside a word: it has %d bytes", len(data))
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	if words[0] != Magic {
		for i, w := range words {
			words[i] = bits.ReverseBytes32(w)
		}
	}
	return fromWords(words)
}

// fromWords checks the words of a whole file, which include a header.
func fromWords(words []uint32) (*Module, error) {
	m := &Module{Version: Version(words[1]), Generator: words[2], Bound: words[3], Words: words[HeaderWords:]}
	if m.Version < Version10 || m.Version > Version16 || m.Version&0xFF != 0 {
		return nil, errorAt(1, "unknown SPIR-V version %s (%#08x): 1.0 to 1.6 are supported", m.Version, words[1])
	}
	if words[4] != 0 {
		return nil, errorAt(4, "unknown instruction schema %d", words[4])
	}
	if err := m.CheckWordCounts(); err != nil {
		return nil, err
	}
	return m, nil
}

// CheckWordCounts returns an *Error unless Words divides into whole instructions.
func (m *Module) CheckWordCounts() error {
	for i := 0; i < len(m.Words); {
		n, op := int(m.Words[i]>>16), Op(m.Words[i])
		if n == 0 {
			return errorAt(HeaderWords+i, "%s has a word count of 0", op)
		}
		if n > len(m.Words)-i {
			return errorAt(HeaderWords+i, "the file ends inside %s, which has %d words", op, n)
		}
		i += n
	}
	return nil
}

// Encode returns the module in little-endian binary form.
func (m *Module) Encode() []byte {
	data := make([]byte, 4*(HeaderWords+len(m.Words)))
	for i, w := range [...]uint32{Magic, uint32(m.Version), m.Generator, m.Bound} {
		binary.LittleEndian.PutUint32(data[4*i:], w)
	}
	body := data[4*HeaderWords:]
	for i, w := range m.Words {
		binary.LittleEndian.PutUint32(body[4*i:], w)
	}
	return data
}

// Instructions yields each instruction with its offset in words from the start of the file.
func (m *Module) Instructions() iter.Seq2[int, Instruction] {
	return Instructions(m.Words, HeaderWords)
}

// Instructions yields each instruction in words, with its index plus base. It
// stops at a wrong word count.
func Instructions(words []uint32, base int) iter.Seq2[int, Instruction] {
	return func(yield func(int, Instruction) bool) {
		for i := 0; i < len(words); {
			end := i + int(words[i]>>16)
			if end == i || end > len(words) || !yield(base+i, words[i:end:end]) {
				return
			}
			i = end
		}
	}
}
