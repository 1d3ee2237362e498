package bitcode

import (
	"fmt"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

func damaged(format string, args ...any) {
	fault.Reject("damaged bitcode: %s", fmt.Sprintf(format, args...))
}

// unsupported refuses a part of LLVM that our IR cannot hold.
func unsupported(what string) {
	fault.Refuse("%s cannot be translated: OpenCL devices have nothing like it, so remove it from the source", what)
}

// unknown refuses a code that no LLVM up to 23 writes.
func unknown(what string, code uint64) {
	fault.Refuse("unknown %s %d: the bitcode is damaged, or from an LLVM that we do not know (try its text form)", what, code)
}

// operands is what is left to read of a record.
type operands []uint64

// next takes an operand that must be there.
func (o *operands) next() uint64 {
	if len(*o) == 0 {
		panic(errShortRecord())
	}
	value := (*o)[0]
	*o = (*o)[1:]
	return value
}

// errShortRecord is a literal so that its callers can be inlined.
func errShortRecord() *fault.Error {
	return &fault.Error{Kind: fault.Invalid, Message: "damaged bitcode: a record has too few operands"}
}

// optional takes an operand that older versions leave out, and is then zero.
func (o *operands) optional() uint64 {
	if len(*o) == 0 {
		return 0
	}
	return o.next()
}

// take takes count operands.
func (o *operands) take(count uint64) operands {
	if count > uint64(len(*o)) {
		panic(errShortRecord())
	}
	taken := (*o)[:count]
	*o = (*o)[count:]
	return taken
}

// skipRange passes over a range of integers of this width.
func (o *operands) skipRange(width uint64) {
	if width <= 64 {
		o.take(2)
		return
	}
	words := o.next()
	o.take(words>>32 + words&(1<<32-1))
}

// at returns an operand that older versions leave out, and is then zero.
func (o operands) at(index int) uint64 {
	if index >= len(o) {
		return 0
	}
	return o[index]
}

// text returns the operands as the bytes of a string.
func (o operands) text() string {
	var text strings.Builder
	text.Grow(len(o))
	for _, char := range o {
		text.WriteByte(byte(char))
	}
	return text.String()
}

// savedRecords keeps records that can be understood only when later ones are known.
type savedRecords struct {
	// A chunk has each record's code, place, length and operands. One slice that grew would leave four times its size as garbage.
	full [][]uint64
	flat []uint64
}

func (s *savedRecords) add(code uint64, place int, ops []uint64) {
	const chunk = 4 << 10
	if len(s.flat) >= chunk/2 && len(s.flat)+3+len(ops) > cap(s.flat) {
		s.full, s.flat = append(s.full, s.flat), make([]uint64, 0, chunk)
	}
	s.flat = append(append(s.flat, code, uint64(place), uint64(len(ops))), ops...)
}

// drain visits the records in order, and forgets them.
func (s *savedRecords) drain(visit func(code uint64, place int, ops operands)) {
	each := func(rest operands) {
		for len(rest) > 0 {
			head := rest.take(3)
			visit(head[0], int(head[1]), rest.take(head[2]))
		}
	}
	for _, chunk := range s.full {
		each(chunk)
	}
	each(s.flat)
	s.full, s.flat = nil, s.flat[:0]
}

// entry returns an entry of a table, by a number from the file.
func entry[T any](table []T, index uint64, what string) T {
	if index >= uint64(len(table)) {
		panic(errNoEntry(what, index))
	}
	return table[index]
}

//go:noinline
func errNoEntry(what string, index uint64) *fault.Error {
	return fault.New(fault.Invalid, "damaged bitcode: there is no %s %d", what, index)
}

// decodeAlign turns a logarithm plus one into bytes.
func decodeAlign(coded uint64) uint64 {
	if coded > maxAlignLog+1 {
		damaged("an alignment is too large")
	}
	return 1 << coded >> 1
}

// budget bounds what a few bits can make us allocate: the lanes of splats, the parameters of declarations.
type budget int

// budgetFor returns a budget, in words of memory, that is far above what real input of this size needs.
func budgetFor(bytes int) budget { return budget(1<<18 + 64*bytes) }

func (b *budget) spend(words uint64) {
	if words > uint64(*b) {
		fault.Exceed("the bitcode stands for far more data than its size allows")
	}
	*b -= budget(words)
}
