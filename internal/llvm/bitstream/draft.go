package bitstream

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// A Draft is a whole block, written apart from any stream, in which some numbers are still missing.
type Draft struct {
	id    uint32
	width int
	bits  []byte // padded for [window]
	gaps  []gap  // the last one ends the block
}

type gap struct {
	at  uint32 // in bits
	key uint32
}

// The starts and ends of blocks are gaps too, as their alignment depends on all that comes before.
const (
	blockStart = math.MaxUint32 - iota
	blockEnd
)

const gapMark = 1 << 63

// Gap returns an operand that stands for a number which [Draft.Fill] will ask for. In an abbreviation it fits only VBR(6).
// The two highest keys are not to be used. In a draft, a number with its top bit set needs [Writer.Numbers].
func Gap(key uint32) uint64 { return gapMark | uint64(key) }

// NewDrafter returns a writer for [Writer.Draft], whose blocks start with these abbreviations.
func NewDrafter(info Info) *Writer {
	return &Writer{data: make([]byte, 1024), info: info, gapMark: gapMark}
}

// Draft returns the block that write fills.
func (w *Writer) Draft(id uint32, width int, write func()) Draft {
	const largest = 1 << 29 // bytes, whose bits a gap can count
	w.cursor, w.gaps, w.outer = cursor{}, w.gaps[:0], w.outer[:0]
	w.open(id, width)
	write()
	if w.Leave(); w.size() >= largest {
		fault.Exceed("one block of bitcode would be larger than the limit of %d MiB", largest>>20)
	}
	w.Grow(0)
	return Draft{id, width, w.draftBytes.Clone(w.data[:w.size()+8]), w.draftGaps.Clone(w.gaps)}
}

func (w *Writer) leaveGap(key uint32) { w.gaps = append(w.gaps, gap{uint32(w.at), key}) }

// Piece is a whole block that is not part of a stream yet.
type Piece struct {
	id      uint32
	width   int
	content []byte
}

// Size returns about how many bytes p adds to a stream.
func (p Piece) Size() int { return len(p.content) + 12 }

// Size returns about how many bytes d has once it is filled.
func (d *Draft) Size() int { return len(d.bits) + 2*len(d.gaps) + 16 }

// Fill returns the block with the number for each gap's key in its place.
func (d *Draft) Fill(number func(key uint32) uint64) Piece {
	var w Writer
	w.Grow(d.Size())
	starts, at := make([]int, 0, 2), uint64(0)
	for _, g := range d.gaps {
		end := uint64(g.at)
		w.Grow(int((end-at)/8) + 8) // with a short number
		c := w.copyBits(w.data, d.bits, at, end)
		w.cursor, at = c, end
		switch g.key {
		case blockStart:
			starts = append(starts, w.startContent(0))
		case blockEnd:
			if w.align(); len(starts) > 0 {
				w.setLength(starts[len(starts)-1])
				starts = starts[:len(starts)-1]
			}
		default:
			if value := number(g.key); value < shortVBR6Limit {
				chunks, width := asVBR6(value)
				w.cursor = c.put(w.data, chunks, width)
			} else {
				w.vbr(value, 6)
			}
		}
	}
	return Piece{d.id, d.width, w.Bytes()}
}

// Add puts a block into the open one.
func (w *Writer) Add(p Piece) {
	w.header(p.id, p.width)
	w.startContent(len(p.content) / 4)
	w.append(p.content)
}
