package bitstream

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// maxAbbrevOperands keeps a record of a few bits from standing for very many literals.
const maxAbbrevOperands = 128

// Block is a block that has been found but not read. Blocks can be read in any order, and at the same time.
type Block struct {
	ID         uint32
	width      uint64
	data       []byte // the whole stream
	start, end uint64 // in bits
}

// Top returns the outermost level of a stream, which starts after the four bytes of its magic number.
func Top(data []byte) Block {
	return Block{ID: ^uint32(0), width: topWidth, data: padded(data), start: 32, end: uint64(len(data)) * 8}
}

// Size returns the length of b in bytes.
func (b Block) Size() int { return int((b.end - b.start) / 8) }

// Entry says what [Reader.Next] found.
type Entry uint8

// The entries, with the fields of [Reader] that each sets.
const (
	End      Entry = iota
	Record         // Code, Ops, Blob
	SubBlock       // Sub; the reader has moved past it
)

// Reader reads the entries of one block. It keeps its buffers from block to block.
type Reader struct {
	Code uint64
	Ops  []uint64 // valid until the next entry
	Blob []byte   // part of the stream
	Sub  Block

	block   Block
	at      uint64 // in bits
	abbrevs []Abbrev
}

// Open starts on a block.
func (r *Reader) Open(block Block, info Info) {
	inherited := info[block.ID]
	r.block, r.at, r.abbrevs = block, block.start, inherited[:len(inherited):len(inherited)]
}

// Left returns how many bytes of the block are still to read.
func (r *Reader) Left() int { return int((r.block.end - r.at) / 8) }

func (r *Reader) reject(what string) {
	fault.Reject("damaged bitcode at byte %d: %s", min(r.at, r.block.end)/8, what)
}

// padded makes data long enough for [window].
func padded(data []byte) []byte {
	if len(data) < 8 {
		return append(slices.Clip(data), make([]byte, 8)...)
	}
	return data
}

// window returns at least 57 bits from a position, with zeros past the end of data.
func window(data []byte, at uint64) uint64 {
	index := min(at>>3, uint64(len(data)-8))
	return binary.LittleEndian.Uint64(data[index:index+8]) >> (at - 8*index)
}

func (r *Reader) fixed(width uint64) uint64 {
	value := window(r.block.data, r.at) & (1<<(width&63) - 1)
	r.at += width
	return value
}

func (r *Reader) vbr(width uint64) uint64 {
	more := uint64(1) << ((width - 1) & 63)
	var value uint64
	for shift := uint64(0); shift < 64; shift += width - 1 {
		chunk := r.fixed(width)
		if value |= chunk & (more - 1) << shift; chunk < more {
			return value
		}
	}
	r.reject("a number has more than 64 bits")
	return 0
}

// Most of a module is numbers in a few chunks of six bits. These decode up to four without a branch on their length.
const (
	vbr6Marks   = 0b100000_100000_100000_100000
	vbr6TooLong = 24

	windowChunks = 9
	windowMarks  = 0x20820820820820
)

// shortVBR6 returns the number at the start of a window, and its size in bits, which is past vbr6TooLong on failure.
func shortVBR6(word uint64) (value, size uint64) {
	ends := ^word & vbr6Marks
	return joinVBR6(word & ((ends - 1) ^ ends)), uint64(bits.TrailingZeros64(ends)) + 1
}

func joinVBR6(chunks uint64) uint64 {
	return chunks&31 | chunks>>1&(31<<5) | chunks>>2&(31<<10) | chunks>>3&(31<<15)
}

func (r *Reader) align() { r.at = (r.at + 31) &^ 31 }

// need checks that count items of this many bits fit in the rest of the block.
func (r *Reader) need(count, width uint64) {
	if r.at > r.block.end || count > r.block.end || count*width > r.block.end-r.at {
		r.reject("a record or block runs past its end; the file may be cut short")
	}
}

// Next reads up to the next record, sub-block or end.
func (r *Reader) Next() Entry {
	for !r.commonRecord() {
		entry, defined := r.step()
		if defined == nil {
			return entry
		}
		r.abbrevs = append(r.abbrevs, defined)
	}
	return Record
}

// NextRecord is [Reader.Next] for blocks whose sub-blocks mean nothing. It reports whether it found a record.
func (r *Reader) NextRecord() bool {
	for {
		if entry := r.Next(); entry != SubBlock {
			return entry == Record
		}
	}
}

func (r *Reader) step() (Entry, Abbrev) {
	r.Ops, r.Blob = slices.Grow(r.Ops[:0], mostCommonOperands), nil
	switch id := r.fixed(r.block.width); {
	case id >= firstAbbrevID:
		if id-firstAbbrevID >= uint64(len(r.abbrevs)) {
			r.reject("a record uses an abbreviation that is not defined")
		}
		r.abbreviated(r.abbrevs[id-firstAbbrevID])
	case id == idUnabbreviated:
		r.Code = r.vbr(6)
		r.array(VBR(6))
	case id == idEnterBlock:
		r.skipBlock()
		return SubBlock, nil
	case id == idDefineAbbrev:
		return Record, r.definition()
	default:
		if r.align(); r.at != r.block.end {
			r.reject("a block does not end where its length says")
		}
		return End, nil
	}
	if r.at > r.block.end {
		r.need(1, 1)
	}
	return Record, nil
}

func (r *Reader) skipBlock() {
	id, width := r.vbr(8), r.vbr(4)
	r.align()
	words := r.fixed(32)
	r.need(words, 32)
	if width < topWidth || width > 32 || id >= 1<<31 {
		r.reject("a block's header is wrong")
	}
	r.Sub = Block{ID: uint32(id), width: width, data: r.block.data, start: r.at, end: r.at + 32*words}
	r.at = r.Sub.end
}

func (r *Reader) definition() Abbrev {
	count := r.vbr(5)
	if count == 0 || count > maxAbbrevOperands {
		r.reject("an abbreviation has a wrong length")
	}
	abbrev := make(Abbrev, count)
	for i := range abbrev {
		if r.fixed(1) == 1 {
			abbrev[i] = Literal(r.vbr(8))
			continue
		}
		operand := Operand{encoding: encoding(r.fixed(3))}
		left, valid := len(abbrev)-1-i, true
		switch operand.encoding {
		case encodingFixed, encodingVBR:
			switch width := int(min(r.vbr(5), 33)); {
			case width == 0:
				operand = Literal(0)
			case operand.encoding == encodingFixed:
				operand, valid = Fixed(width), width <= 32
			default:
				operand, valid = VBR(width), width <= 32 && width > 1
			}
		case encodingChar6:
			operand.value = 6
		case encodingArray:
			valid = i > 0 && left == 1
		case encodingBlob:
			valid = i > 0 && left == 0
		default:
			valid = false
		}
		if abbrev[i] = operand; !valid {
			r.reject("an abbreviation has a wrong operand")
		}
	}
	if last := abbrev[count-1].encoding; count > 1 && abbrev[count-2] == Array() && (last == encodingLiteral || last == encodingBlob) {
		r.reject("an abbreviation has a wrong array")
	}
	r.need(0, 0)
	return abbrev
}

func (r *Reader) scalar(operand Operand) uint64 {
	switch operand.encoding {
	case encodingLiteral:
		return operand.value
	case encodingFixed:
		return r.fixed(operand.value)
	case encodingVBR:
		return r.vbr(operand.value)
	}
	return uint64(char6Alphabet[r.fixed(6)])
}

func (r *Reader) abbreviated(abbrev Abbrev) {
	r.Code = r.scalar(abbrev[0])
	for i, operand := range abbrev[1:] {
		switch operand.encoding {
		case encodingArray:
			r.array(abbrev[i+2])
			return
		case encodingBlob:
			r.blob()
		default:
			r.Ops = append(r.Ops, r.scalar(operand))
		}
	}
}

// array appends a counted list of numbers to Ops.
func (r *Reader) array(element Operand) {
	count := r.vbr(6)
	r.need(count, element.value)
	first := len(r.Ops)
	r.Ops = slices.Grow(r.Ops, int(count))[:first+int(count)]
	ops := r.Ops[first:]
	if !element.isVBR6() {
		for i := range ops {
			ops[i] = r.scalar(element)
		}
		return
	}
	r.at = r.listVBR6(ops, r.at)
}

// listVBR6 fills ops from a position, and returns where they end. It finds where all of a window's numbers end at once,
// so that none waits for the length of the one before it.
func (r *Reader) listVBR6(ops []uint64, at uint64) uint64 {
	for i := 0; i < len(ops); {
		word, start := window(r.block.data, at), uint64(0)
		for ends := ^word & windowMarks; ends != 0 && i < len(ops); ends &= ends - 1 {
			end := uint64(bits.TrailingZeros64(ends)) + 1
			if end-start > vbr6TooLong {
				break
			}
			ops[i] = joinVBR6(word & (ends ^ (ends - 1)) >> (start & 63))
			i, start = i+1, end
		}
		if at += start; start == 0 {
			ops[i], at = r.longVBR6(at)
			i++
		}
	}
	return at
}

func (r *Reader) longVBR6(at uint64) (value, end uint64) {
	from := r.at
	r.at = at
	value = r.vbr(6)
	end, r.at = r.at, from
	return value, end
}

func (r *Reader) blob() {
	size := r.vbr(6)
	r.align()
	r.need(size, 8)
	r.Blob = r.block.data[r.at/8:][:size:size]
	r.at += 8 * size
	r.align()
}

// ReadInfo reads a block whose ID is [InfoBlockID].
func ReadInfo(block Block) Info {
	var r Reader
	r.Open(block, nil)
	info, target := Info{}, uint32(InfoBlockID)
	for {
		switch entry, defined := r.step(); {
		case defined != nil:
			info[target] = append(info[target], defined)
		case entry == End:
			return info
		case entry == Record && r.Code == codeSetBlockID && len(r.Ops) > 0:
			target = uint32(r.Ops[0])
		}
	}
}

// Numbers reads count numbers that data holds in chunks of six bits, as some blobs do.
func Numbers(data []byte, count uint64) []uint64 {
	r := Reader{block: Block{data: padded(data), end: 8 * uint64(len(data))}}
	r.need(count, 6)
	numbers := make([]uint64, count)
	r.at = r.listVBR6(numbers, 0)
	r.need(0, 0)
	return numbers
}
