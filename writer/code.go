package writer

import (
	"math/bits"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// ref is an id, or in a function that is not merged yet, a placeholder for one. Zero is none.
type ref uint32

// The two kinds of placeholder. The bits below the mark number the function's own ids, or index its encoder's wishes.
const (
	localRef  ref = 1 << 30
	sharedRef ref = 1 << 31
)

// code is a growing run of instructions. Write one as begin, its operands, end.
type code struct {
	words []uint32
	holes bitset // where the placeholders are
	start int
}

func (c *code) begin(op spv.Op) *code {
	c.start = len(c.words)
	c.words = append(c.words, uint32(op))
	return c
}

func (c *code) id(r ref) *code {
	if r >= localRef {
		c.holes.set(len(c.words))
	}
	c.words = append(c.words, uint32(r))
	return c
}

func (c *code) ids(refs ...ref) *code {
	for _, r := range refs {
		c.id(r)
	}
	return c
}

func (c *code) literal(words ...uint32) *code {
	c.words = append(c.words, words...)
	return c
}

func (c *code) text(s string) *code {
	if strings.IndexByte(s, 0) >= 0 {
		fault.Refuse("SPIR-V cannot hold the NUL in %.80q", s)
	}
	c.words = spv.AppendString(c.words, s)
	return c
}

func (c *code) end() spv.Instruction {
	in := spv.Instruction(c.words[c.start:])
	if len(in) > spv.MaxInstructionWords {
		fault.Exceed("an %s would have %d words, and SPIR-V's limit is %d", in.Op(), len(in), spv.MaxInstructionWords)
	}
	in[0] = spv.FirstWord(in.Op(), len(in))
	return in
}

// extend appends other, and empties it.
func (c *code) extend(other *code) {
	for hole := range other.holes.all {
		c.holes.set(len(c.words) + hole)
	}
	c.words = append(c.words, other.words...)
	other.words, other.holes = other.words[:0], other.holes[:0]
}

type bitset []uint64

func (s *bitset) set(index int) {
	for index>>6 >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[index>>6] |= 1 << (index & 63)
}

func (s bitset) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i<<6 + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
