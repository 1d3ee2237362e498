package writer

import (
	"slices"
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
	// large lists, in order, the few words that may be at least localRef and yet are no placeholders.
	large []uint32
	start int
}

func (c *code) begin(op spv.Op) *code {
	c.start = len(c.words)
	c.words = append(c.words, uint32(op))
	return c
}

func (c *code) id(r ref) *code {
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
	for _, word := range words {
		if ref(word) >= localRef {
			c.large = append(c.large, uint32(len(c.words)))
		}
		c.words = append(c.words, word)
	}
	return c
}

func (c *code) text(s string) *code {
	if strings.IndexByte(s, 0) >= 0 {
		fault.Refuse("SPIR-V cannot hold the NUL in %.80q", s)
	}
	first := len(c.words)
	if size := len(s)/4 + 4; first+size > cap(c.words) { // debug strings come to megabytes, where append grows by only a quarter
		c.words, c.large = slices.Grow(c.words, first+size), slices.Grow(c.large, len(c.large)+size)
	}
	c.words = spv.AppendString(c.words, s)
	for at := first; at < len(c.words); at++ {
		c.large = append(c.large, uint32(at))
	}
	return c
}

func (c *code) end() spv.Instruction {
	in := spv.Instruction(c.words[c.start:])
	if in[0] = spv.FirstWord(in.Op(), len(in)); len(in) >= int(localRef>>16) {
		c.endLong(in)
	}
	return in
}

func (c *code) endLong(in spv.Instruction) {
	if len(in) > spv.MaxInstructionWords {
		fault.Exceed("an %s would have %d words, and SPIR-V's limit is %d", in.Op(), len(in), spv.MaxInstructionWords)
	}
	place, _ := slices.BinarySearch(c.large, uint32(c.start))
	c.large = slices.Insert(c.large, place, uint32(c.start))
}

// patch puts an id in the place of a literal of the last instruction.
func (c *code) patch(position int, id ref) {
	c.words[c.start+position] = uint32(id)
	if place, found := slices.BinarySearch(c.large, uint32(c.start+position)); found {
		c.large = slices.Delete(c.large, place, place+1)
	}
}

// extend appends other, and empties it.
func (c *code) extend(other *code) {
	for _, at := range other.large {
		c.large = append(c.large, uint32(len(c.words))+at)
	}
	c.words = append(c.words, other.words...)
	other.words, other.large = other.words[:0], other.large[:0]
}
