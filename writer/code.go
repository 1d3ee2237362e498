package writer

import (
	"cmp"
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
	// large lists, in order, the few runs of words that may be at least localRef and yet are no placeholders.
	large []span
	start int
}

type span struct{ from, to uint32 }

func oneWord(at int) span { return span{uint32(at), uint32(at) + 1} }

func (c *code) findLarge(at int) (place int, found bool) {
	return slices.BinarySearchFunc(c.large, uint32(at), func(s span, at uint32) int { return cmp.Compare(s.from, at) })
}

// reserve doubles a full buffer. Append would grow a long one by quarters, and leave five times its size in garbage.
func (c *code) reserve(words int) {
	if len(c.words)+words > cap(c.words) {
		c.words = slices.Grow(c.words, len(c.words)+words)
	}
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
	all := c.words
	for _, word := range words {
		if ref(word) >= localRef {
			c.large = append(c.large, oneWord(len(all)))
		}
		all = append(all, word)
	}
	c.words = all
	return c
}

func (c *code) text(s string) *code {
	if strings.IndexByte(s, 0) >= 0 {
		fault.Refuse("SPIR-V cannot hold the NUL in %.80q", s)
	}
	first := len(c.words)
	c.reserve(len(s)/4 + 1)
	c.words = spv.AppendString(c.words, s)
	c.large = append(c.large, span{uint32(first), uint32(len(c.words))})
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
	place, _ := c.findLarge(c.start)
	c.large = slices.Insert(c.large, place, oneWord(c.start))
}

// patch puts an id in the place of a literal of the last instruction.
func (c *code) patch(position int, id ref) {
	c.words[c.start+position] = uint32(id)
	if place, found := c.findLarge(c.start + position); found {
		c.large = slices.Delete(c.large, place, place+1)
	}
}

// extend appends other, and empties it.
func (c *code) extend(other *code) {
	shift := uint32(len(c.words))
	for _, each := range other.large {
		c.large = append(c.large, span{shift + each.from, shift + each.to})
	}
	c.words = append(c.words, other.words...)
	other.words, other.large = other.words[:0], other.large[:0]
}
