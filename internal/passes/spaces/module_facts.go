package spaces

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A span is the offsets from first to last.
type span struct{ first, last int64 }

const far = 1 << 60

var anywhere = span{-far, far}

func bytesOf(size uint64) span { return span{0, int64(min(size, far)) - 1} }

func exactly(offset uint64) span {
	if at := int64(offset); -far < at && at < far {
		return span{at, at}
	}
	return anywhere
}

func (s span) isEmpty() bool { return s.first > s.last }

func (s span) plus(by span) span {
	if s == anywhere || by == anywhere {
		return anywhere
	}
	return span{s.first + by.first, s.last + by.last}.within(anywhere)
}

func (s span) negated() span { return span{-s.last, -s.first} }

func (s span) within(bounds span) span {
	return span{max(s.first, bounds.first), min(s.last, bounds.last)}
}

// A fact says that some bytes of a value or of memory may hold an address, or a part of one.
type fact struct {
	held  span // which bytes
	space ir.Space
	// target is the memory that the address lies in, at one of these offsets; nil if the fact is only of the space.
	target  *holder
	offsets span
	// fromHost says that this is only what any data from the host may be.
	fromHost bool
	widened  uint8
}

// A holder is a value, a function's result, or a piece of memory.
type holder struct {
	facts   []fact
	readers []*ir.Value
	// flat says that its bytes are not told apart.
	flat bool
	// writer is a function that writes to this memory, or nil.
	writer *ir.Function
}

// The limits that make the analysis end soon. Past them it knows less.
const (
	maxWidenings = 3
	maxFacts     = 256
)

// learn adds a fact, and reports whether that told anything new.
func (h *holder) learn(news fact) bool {
	if h.flat {
		news.held = anywhere
	}
	for i := range h.facts {
		known := &h.facts[i]
		if known.held != news.held || known.space != news.space || known.target != news.target || known.fromHost != news.fromHost {
			continue
		}
		both := span{min(known.offsets.first, news.offsets.first), max(known.offsets.last, news.offsets.last)}
		if both == known.offsets {
			return false
		}
		known.offsets, known.widened = both, known.widened+1
		if known.widened > maxWidenings {
			known.offsets = anywhere
		}
		return true
	}
	news.widened = 0
	h.facts = append(h.facts, news)
	if len(h.facts) > maxFacts && !h.flat {
		before := h.facts
		h.facts, h.flat = nil, true
		for _, each := range before {
			h.learn(each)
		}
	}
	return true
}

// isMixed reports whether h's addresses are in several spaces.
func (h *holder) isMixed() bool {
	return slices.ContainsFunc(h.facts, func(each fact) bool { return each.space != h.facts[0].space })
}

// part returns the facts of size bytes at one of these offsets, counted from there.
func part(facts []fact, offsets span, size uint64) (found []fact) {
	for _, each := range facts {
		if each.held = each.held.plus(offsets.negated()).within(bytesOf(size)); !each.held.isEmpty() {
			found = append(found, each)
		}
	}
	return found
}

// placed returns the facts of a value of this size that lies at one of these offsets.
func placed(facts []fact, offsets span, size uint64) []fact {
	moved := part(facts, exactly(0), size)
	for i := range moved {
		moved[i].held = moved[i].held.plus(offsets)
	}
	return moved
}

// stepped returns addresses that lie some bytes on.
func stepped(facts []fact, by span) []fact {
	moved := slices.Clone(facts)
	for i := range moved {
		moved[i].offsets = moved[i].offsets.plus(by)
	}
	return moved
}
