package bitstream

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// AbbrevID names an abbreviation within a block.
type AbbrevID uint64

// NthAbbrev returns the ID of a block's abbreviation by its position, counting from those of the [Info].
func NthAbbrev(position int) AbbrevID { return AbbrevID(firstAbbrevID + position) }

// Writer writes a stream.
type Writer struct {
	data    []byte
	pending uint64 // the bits that do not fill a word yet
	count   uint64 // how many those are
	level
	outer []level
	info  Info
}

// level is the state of an open block.
type level struct {
	width   uint64
	abbrevs []Abbrev
	start   int // of its content, in bytes
}

// NewWriter starts a stream with the four bytes of a magic number, and room for size.
func NewWriter(magic string, size int) *Writer {
	return &Writer{data: append(make([]byte, 0, size), magic...), level: level{width: topWidth}}
}

// Bytes returns the stream, all of whose blocks have been left.
func (w *Writer) Bytes() []byte { return w.data }

// Grow makes room for this many more bytes.
func (w *Writer) Grow(bytes int) { w.data = slices.Grow(w.data, bytes) }

// fixed writes a value that fits in width, at most 32.
func (w *Writer) fixed(value, width uint64) {
	w.pending |= value << (w.count & 63)
	if w.count += width; w.count >= 32 {
		w.data = binary.LittleEndian.AppendUint32(w.data, uint32(w.pending))
		w.pending, w.count = w.pending>>32, w.count-32
	}
}

func (w *Writer) vbr(value, width uint64) {
	more := uint64(1) << ((width - 1) & 63)
	for ; value >= more; value >>= (width - 1) & 63 {
		w.fixed(value&(more-1)|more, width)
	}
	w.fixed(value, width)
}

func (w *Writer) align() { w.fixed(0, -w.count&31) }

func (w *Writer) header(id uint32, width int, words int) {
	w.fixed(idEnterBlock, w.width)
	w.vbr(uint64(id), 8)
	w.vbr(uint64(width), 4)
	w.align()
	w.fixed(uint64(words), 32)
}

func (w *Writer) open(id uint32, width int) {
	w.outer = append(w.outer, w.level)
	w.level = level{width: uint64(width), abbrevs: slices.Clip(w.info[id]), start: len(w.data)}
}

// Enter opens a block whose abbreviation IDs have this many bits.
func (w *Writer) Enter(id uint32, width int) {
	w.header(id, width, 0)
	w.open(id, width)
}

// close ends the open block, and returns where its content starts.
func (w *Writer) close() int {
	w.fixed(idEndBlock, w.width)
	w.align()
	start := w.start
	w.level, w.outer = w.outer[len(w.outer)-1], w.outer[:len(w.outer)-1]
	return start
}

// Leave ends the open block.
func (w *Writer) Leave() {
	start := w.close()
	binary.LittleEndian.PutUint32(w.data[start-4:], uint32((len(w.data)-start)/4))
}

// Fork returns a writer for blocks that are written apart from w, perhaps at the same time, with its [Info].
func (w *Writer) Fork() *Writer { return &Writer{info: w.info} }

// Piece is a whole block that is not part of a stream yet.
type Piece struct {
	id      uint32
	width   int
	content []byte
}

// Size returns about how many bytes p adds to a stream.
func (p Piece) Size() int { return len(p.content) + 12 }

// Apart returns the block that write fills. The writer comes from [Writer.Fork].
func (w *Writer) Apart(id uint32, width int, write func()) Piece {
	w.data, w.outer, w.pending, w.count = w.data[:0], w.outer[:0], 0, 0
	w.open(id, width)
	write()
	w.close()
	return Piece{id, width, slices.Clone(w.data)}
}

// Add puts a block into the open one.
func (w *Writer) Add(p Piece) {
	w.header(p.id, p.width, len(p.content)/4)
	w.data = append(w.data, p.content...)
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
func (w *Writer) Record(code uint64, ops ...uint64) {
	w.fixed(idUnabbreviated, w.width)
	w.vbr(code, 6)
	w.vbr(uint64(len(ops)), 6)
	for _, op := range ops {
		if op < 32 {
			w.fixed(op, 6)
		} else {
			w.vbr(op, 6)
		}
	}
}

// Abbreviated writes a record by an abbreviation whose first operand is the literal code, or with none if it does not
// fit.
func (w *Writer) Abbreviated(id AbbrevID, ops ...uint64) {
	abbrev := w.abbrevs[id-firstAbbrevID]
	size, pending, count := len(w.data), w.pending, w.count
	if w.fixed(uint64(id), w.width); !w.operands(abbrev[1:], ops) {
		w.data, w.pending, w.count = w.data[:size], pending, count
		w.Record(abbrev[0].value, ops...)
	}
}

func (w *Writer) operands(layout Abbrev, ops []uint64) (fit bool) {
	for i, operand := range layout {
		if operand.encoding == encodingArray {
			w.vbr(uint64(len(ops)-i), 6)
			return !slices.ContainsFunc(ops[i:], func(op uint64) bool { return !w.scalar(layout[i+1], op) })
		} else if i == len(ops) || !w.scalar(operand, ops[i]) {
			return false
		}
	}
	return len(ops) == len(layout)
}

func (w *Writer) scalar(operand Operand, value uint64) (fits bool) {
	switch operand.encoding {
	case encodingFixed:
		w.fixed(value, operand.value)
		return value>>operand.value == 0
	case encodingVBR:
		w.vbr(value, operand.value)
		return true
	case encodingChar6:
		index := strings.IndexByte(char6Alphabet, byte(value))
		w.fixed(uint64(index)&63, 6)
		return index >= 0 && value < 256
	}
	return value == operand.value
}

// Blob writes a record by an abbreviation that starts with the literal code and ends in [Blob].
func (w *Writer) Blob(id AbbrevID, blob []byte, ops ...uint64) {
	abbrev := w.abbrevs[id-firstAbbrevID]
	if w.fixed(uint64(id), w.width); !w.operands(abbrev[1:len(abbrev)-1], ops) {
		panic(fault.New(fault.Internal, "internal error: a record does not fit its abbreviation; please report it"))
	}
	w.vbr(uint64(len(blob)), 6)
	w.align()
	w.data = append(append(w.data, blob...), make([]byte, -len(blob)&3)...)
}

// PackNumbers returns what [Numbers] reads, in whole words.
func PackNumbers(numbers []uint64) []byte {
	var w Writer
	for _, number := range numbers {
		w.vbr(number, 6)
	}
	w.align()
	return w.data
}
