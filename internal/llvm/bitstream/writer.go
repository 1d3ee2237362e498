package bitstream

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/slab"
)

// AbbrevID names an abbreviation within a block.
type AbbrevID uint64

// NthAbbrev returns the ID of a block's abbreviation by its position, counting from those of the [Info].
func NthAbbrev(position int) AbbrevID { return AbbrevID(firstAbbrevID + position) }

// Writer writes a stream.
type Writer struct {
	data []byte // all of its length is room
	cursor
	level
	outer []level
	info  Info

	gapMark uint64 // 0 unless it writes drafts
	gaps    []gap
	// These hold the drafts.
	draftBytes slab.Slab[byte]
	draftGaps  slab.Slab[gap]
}

// cursor is where the next bit goes. Loops keep a copy in registers.
type cursor struct {
	at      uint64 // in bits
	pending uint64 // the bits that do not fill a byte yet
}

// put writes a value that fits in width, at most 56. Data must have room for eight bytes.
func (c cursor) put(data []byte, value, width uint64) cursor {
	word, index := c.pending|value<<(c.at&7), c.at>>3
	binary.LittleEndian.PutUint64(data[index:index+8], word)
	return cursor{c.at + width, word >> ((c.at&7 + width) & 56)}
}

// level is the state of an open block.
type level struct {
	width   uint64
	abbrevs []Abbrev
	start   int // of its content, in bytes
}

// NewWriter starts a stream with the four bytes of a magic number, and room for size.
func NewWriter(magic string, size int) *Writer {
	w := &Writer{level: level{width: topWidth}}
	w.Grow(size)
	w.append([]byte(magic))
	return w
}

// Bytes returns the stream, all of whose blocks have been left.
func (w *Writer) Bytes() []byte { return w.data[:w.size()] }

// size counts whole bytes.
func (w *Writer) size() int { return int(w.at >> 3) }

// Grow makes room for this many more bytes.
func (w *Writer) Grow(bytes int) {
	if w.size()+bytes+8 > len(w.data) {
		w.enlarge(bytes)
	}
}

func (w *Writer) enlarge(bytes int) {
	larger := make([]byte, max(w.size()+bytes+8, 2*len(w.data)))
	copy(larger, w.Bytes())
	w.data = larger
}

// append writes whole bytes at the start of one.
func (w *Writer) append(bytes []byte) {
	w.Grow(len(bytes))
	w.at += 8 * uint64(copy(w.data[w.size():], bytes))
}

// fixed writes a value that fits in width, at most 56.
func (w *Writer) fixed(value, width uint64) {
	w.Grow(0)
	w.cursor = w.put(w.data, value, width)
}

func (w *Writer) vbr(value, width uint64) {
	more := uint64(1) << ((width - 1) & 63)
	for ; value >= more; value >>= (width - 1) & 63 {
		w.fixed(value&(more-1)|more, width)
	}
	w.fixed(value, width)
}

const shortVBR6Limit = 1 << 25

// asVBR6 returns a number below shortVBR6Limit in chunks of six bits, and their width, with no branch.
func asVBR6(value uint64) (chunks, width uint64) {
	const marks = 0b100000_100000_100000_100000
	width = uint64(vbr6Widths[bits.Len32(uint32(value))&31])
	return value&31 | value&(31<<5)<<1 | value&(31<<10)<<2 | value&(31<<15)<<3 | value&(31<<20)<<4 | marks&(1<<((width-6)&63)-1), width
}

// vbr6Widths is indexed by the bits in a number.
var vbr6Widths = [32]uint8{6, 6, 6, 6, 6, 6, 12, 12, 12, 12, 12, 18, 18, 18, 18, 18, 24, 24, 24, 24, 24, 30, 30, 30, 30, 30}

func (w *Writer) align() { w.fixed(0, -w.at&31) }

func (w *Writer) header(id uint32, width int) {
	w.fixed(idEnterBlock, w.width)
	w.vbr(uint64(id), 8)
	w.vbr(uint64(width), 4)
}

// startContent ends a block's header, and returns where its content starts.
func (w *Writer) startContent(words int) int {
	w.align()
	w.fixed(uint64(words), 32)
	return w.size()
}

// setLength completes the header of the block that has just ended.
func (w *Writer) setLength(start int) {
	binary.LittleEndian.PutUint32(w.data[start-4:], uint32((w.size()-start)/4))
}

func (w *Writer) open(id uint32, width int) {
	w.outer = append(w.outer, w.level)
	w.level = level{width: uint64(width), abbrevs: slices.Clip(w.info[id]), start: w.size()}
}

// Enter opens a block whose abbreviation IDs have this many bits.
func (w *Writer) Enter(id uint32, width int) {
	if w.header(id, width); w.gapMark != 0 {
		w.leaveGap(blockStart)
	} else {
		w.startContent(0)
	}
	w.open(id, width)
}

// Leave ends the open block.
func (w *Writer) Leave() {
	if w.fixed(idEndBlock, w.width); w.gapMark != 0 {
		w.leaveGap(blockEnd)
	} else {
		w.align()
		w.setLength(w.start)
	}
	w.level, w.outer = w.outer[len(w.outer)-1], w.outer[:len(w.outer)-1]
}

// Fork returns a writer for records that are to go on in the open block. See [Writer.Join].
func (w *Writer) Fork() *Writer { return &Writer{level: level{width: w.width}} }

// Join adds the records of a fork.
func (w *Writer) Join(fork *Writer) {
	w.Grow(fork.size() + 8)
	w.cursor = w.copyBits(w.data, fork.data, 0, fork.at)
}

// copyBits writes the bits between two positions of source. Data must have room for them and eight bytes.
func (c cursor) copyBits(data, source []byte, from, to uint64) cursor {
	for from < to {
		width := min(to-from, 56)
		c, from = c.put(data, window(source, from)&(1<<(width&63)-1), width), from+width
	}
	return c
}

// SetInfo writes the block that gives abbreviations to all later blocks.
func (w *Writer) SetInfo(info Info) {
	w.Enter(InfoBlockID, topWidth)
	for _, id := range slices.Sorted(maps.Keys(info)) {
		w.Record(codeSetBlockID, uint64(id))
		for _, abbrev := range info[id] {
			w.definition(abbrev)
		}
	}
	w.Leave()
	w.info = info
}

// Define adds an abbreviation to the open block.
func (w *Writer) Define(abbrev ...Operand) AbbrevID {
	w.definition(abbrev)
	w.abbrevs = append(w.abbrevs, abbrev)
	return NthAbbrev(len(w.abbrevs) - 1)
}

func (w *Writer) definition(abbrev Abbrev) {
	w.fixed(idDefineAbbrev, w.width)
	w.vbr(uint64(len(abbrev)), 5)
	for _, operand := range abbrev {
		if operand.encoding == encodingLiteral {
			w.fixed(1, 1)
			w.vbr(operand.value, 8)
			continue
		}
		if w.fixed(uint64(operand.encoding)<<1, 4); operand.encoding == encodingFixed || operand.encoding == encodingVBR {
			w.vbr(operand.value, 5)
		}
	}
}

// Record writes a record with no abbreviation.
func (w *Writer) Record(code uint64, ops ...uint64) { w.record(code, ops, w.gapMark) }

// Numbers is [Writer.Record] for operands that may take all 64 bits, and so cannot be gaps.
func (w *Writer) Numbers(code uint64, ops ...uint64) { w.record(code, ops, 0) }

func (w *Writer) record(code uint64, ops []uint64, gapMark uint64) {
	if count := uint64(len(ops)); code|count < 32 {
		w.fixed(idUnabbreviated|(code|count<<6)<<(w.width&63), w.width+12)
	} else {
		w.fixed(idUnabbreviated, w.width)
		w.vbr(code, 6)
		w.vbr(count, 6)
	}
	w.list(ops, gapMark)
}

// list writes numbers as VBR(6).
func (w *Writer) list(ops []uint64, gapMark uint64) {
	var word, width uint64 // not written yet
	for _, op := range ops {
		chunks, size := op, uint64(6)
		if op >= shortVBR6Limit {
			w.fixed(word, width)
			if word, width = 0, 0; op&gapMark != 0 {
				w.leaveGap(uint32(op))
			} else {
				w.vbr(op, 6)
			}
			continue
		} else if op >= 32 {
			chunks, size = asVBR6(op)
		}
		if width+size > 56 {
			w.fixed(word, width)
			word, width = 0, 0
		}
		word, width = word|chunks<<(width&63), width+size
	}
	w.fixed(word, width)
}

// Abbreviated writes a record by an abbreviation whose first operand is the literal code, or with none if it does not
// fit.
func (w *Writer) Abbreviated(id AbbrevID, ops ...uint64) {
	abbrev := w.abbrevs[id-firstAbbrevID]
	word, width, packed := pack(uint64(id), w.width, abbrev[1:], ops)
	start, gaps := w.cursor, len(w.gaps)
	if w.fixed(word, width); packed == len(ops) && packed == len(abbrev)-1 {
		return
	} else if !w.operands(abbrev[1+packed:], ops[packed:]) {
		w.cursor, w.gaps = start, w.gaps[:gaps]
		w.Record(abbrev[0].value, ops...)
	}
}

// pack adds to a word as many of the first operands as are easy and fit in 56 bits: for most records, all.
func pack(word, width uint64, layout Abbrev, ops []uint64) (_, _ uint64, packed int) {
	for ; packed < len(layout) && packed < len(ops); packed++ {
		operand, op := layout[packed], ops[packed]
		size := operand.value
		if op >= operand.plainBelow {
			if op >= shortVBR6Limit || !operand.isVBR6() {
				break
			}
			op, size = asVBR6(op)
		}
		if width+size > 56 {
			break
		}
		word, width = word|op<<(width&63), width+size
	}
	return word, width, packed
}

func (w *Writer) operands(layout Abbrev, ops []uint64) (fit bool) {
	for i, operand := range layout {
		switch {
		case operand.encoding == encodingArray:
			return w.array(layout[i+1], ops[i:])
		case i == len(ops):
			return false
		case operand.isVBR6():
			w.list(ops[i:i+1], w.gapMark)
		case !w.scalar(operand, ops[i]):
			return false
		}
	}
	return len(ops) == len(layout)
}

func (w *Writer) array(element Operand, ops []uint64) (fit bool) {
	if w.vbr(uint64(len(ops)), 6); element.isVBR6() {
		w.list(ops, w.gapMark)
		return true
	}
	return !slices.ContainsFunc(ops, func(op uint64) bool { return !w.scalar(element, op) })
}

func (w *Writer) scalar(operand Operand, value uint64) (fits bool) {
	switch operand.encoding {
	case encodingFixed:
		w.fixed(uint64(uint32(value)), operand.value)
		return value>>operand.value == 0
	case encodingVBR:
		w.vbr(value, operand.value)
		return value&w.gapMark == 0
	case encodingChar6:
		index := strings.IndexByte(char6Alphabet, byte(value))
		w.fixed(uint64(index)&63, 6)
		return index >= 0 && value < 256
	}
	return value == operand.value
}

// Blob writes a record by an abbreviation that starts with the literal code and ends in [Blob]. The blob is head and
// then the texts.
func (w *Writer) Blob(id AbbrevID, ops []uint64, head []byte, texts ...string) {
	abbrev := w.abbrevs[id-firstAbbrevID]
	if w.fixed(uint64(id), w.width); !w.operands(abbrev[1:len(abbrev)-1], ops) {
		panic(fault.New(fault.Internal, "internal error: a record does not fit its abbreviation; please report it"))
	}
	size := len(head)
	for _, text := range texts {
		size += len(text)
	}
	w.vbr(uint64(size), 6)
	w.align()
	w.Grow(size)
	w.append(head)
	for _, text := range texts {
		w.at += 8 * uint64(copy(w.data[w.size():], text))
	}
	w.align()
}

// PackNumbers returns what [Numbers] reads, in whole words.
func PackNumbers(numbers []uint64) []byte {
	var w Writer
	w.list(numbers, 0)
	w.align()
	return w.Bytes()
}
