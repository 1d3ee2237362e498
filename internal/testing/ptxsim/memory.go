package ptxsim

import "encoding/binary"

type space uint8

const (
	genericSpace space = iota
	globalSpace
	constSpace
	sharedSpace
	localSpace
	paramSpace
	registerSpace
)

var spaceNames = [...]string{"generic", "global", "const", "shared", "local", "param", "reg"}

func (s space) String() string { return spaceNames[s] }

func spaceNamed(name string) (space, bool) {
	for s := globalSpace; s <= registerSpace; s++ {
		if name == spaceNames[s] {
			return s, true
		}
	}
	return genericSpace, false
}

// No address is valid in two spaces, so a missing or wrong cvta always shows. All but global ones fit 32 bits.
const (
	constBase       = 0x1000_0000
	sharedBase      = 0x2000_0000
	dynamicBase     = 0x3000_0000
	stackBase       = 0x4000_0000
	constBufferBase = 0x8000_0000 // each .ptr .const argument has 2^constBufferBits bytes from here on
	constBufferBits = 24
	functionBase    = 0x1000_0000_0000
	imageBase       = 0x1100_0000_0000
	samplerBase     = 0x1200_0000_0000
	windowBase      = 0x2000_0000_0000
	globalBase      = 0x4000_0000_0000 // each allocation has 2^32 bytes from here on

	maxBuffer = 1 << 30
	maxWindow = 1 << 22
	maxStack  = 512 << 10
	redZone   = 32 // as wide as the widest access, which so cannot span two variables
)

// genericBase is what cvta adds to an address in the space.
func (s space) genericBase() uint64 {
	if s <= globalSpace {
		return 0
	}
	return windowBase + uint64(s)<<32
}

// resolve finds the space that a generic address points into, and the address there.
func resolve(address uint64) (space, uint64) {
	if s := (address - windowBase) >> 32; s >= uint64(constSpace) && s <= uint64(paramSpace) {
		return space(s), uint64(uint32(address))
	}
	return globalSpace, address
}

// Rights of a byte in a window.
const (
	readable byte = 1 << iota
	writable
	paramReadable
	paramWritable
)

// A window is memory that holds several variables, with gaps that nothing may touch between them.
type window struct {
	data, rights []byte
}

// add places a variable, with no more alignment than it asks for, and returns its offset.
func (w *window) add(size, align int, rights byte) int {
	offset := alignUp(len(w.data)+redZone, align) | align
	if offset+size > maxWindow {
		fail("variables take over %d bytes of one state space", maxWindow)
	}
	w.resize(offset + size)
	for i := range size {
		w.rights[offset+i] = rights
	}
	return offset
}

func (w *window) resize(size int) {
	if grow := size - len(w.data); grow > 0 {
		w.data, w.rights = append(w.data, make([]byte, grow)...), append(w.rights, make([]byte, grow)...)
	}
	w.data, w.rights = w.data[:size], w.rights[:size]
}

func (w *window) at(offset uint64, size int, need byte) []byte {
	end := offset + uint64(size)
	if offset >= end || end > uint64(len(w.data)) || w.rights[offset]&w.rights[end-1]&need == 0 {
		return nil
	}
	return w.data[offset:end]
}

func alignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// garbage is what uninitialized storage holds: a large number as an integer or a float, and no valid address.
const garbage uint64 = 0xdbd7d3cf_e5e9edf1

func scramble(data []byte) {
	var seed [8]byte
	store(seed[:], garbage)
	for n := copy(data, seed[:]); n < len(data); n *= 2 {
		copy(data[n:], data[:n])
	}
}

// access returns the bytes that one instruction reads or writes.
func (t *thread) access(in space, address uint64, size int, need byte) []byte {
	inner := address
	actual := in
	if in == genericSpace {
		actual, inner = resolve(address)
	}
	memory := t.find(actual, inner, size, need)
	if len(memory) < size {
		verb := "read"
		if need == writable {
			verb = "write"
		}
		fail("%s %s of %d bytes at %#x %s", in, verb, size, address, t.diagnose(actual, inner, size))
	}
	if address&uint64(size-1) != 0 {
		fail("%s access of %d bytes at %#x is misaligned", in, size, address)
	}
	return memory[:size]
}

func (t *thread) find(in space, address uint64, size int, need byte) []byte {
	b := t.block
	switch in {
	case globalSpace:
		return b.device.global(address)
	case sharedSpace:
		if address >= dynamicBase {
			return b.dynamic.at(address-dynamicBase, size, need)
		}
		return b.shared.at(address-sharedBase, size, need)
	case localSpace:
		return t.stack.at(address-stackBase, size, need)
	case paramSpace:
		return t.stack.at(address-stackBase, size, need*paramReadable)
	}
	index, offset := (address-constBufferBase)>>constBufferBits, int(address&(1<<constBufferBits-1))
	if need == readable && index < uint64(len(b.constBuffers)) && offset < len(b.constBuffers[index]) {
		return b.constBuffers[index][offset:]
	}
	return b.device.constant.at(address-constBase, size, need)
}

func (t *thread) diagnose(in space, address uint64, size int) string {
	if len(t.find(in, address, size, readable)) >= size {
		return "is to read-only memory"
	}
	if other, _ := resolve(address); other != globalSpace {
		return "is in the wrong space: that is a generic address of " + other.String() + " memory"
	}
	for other := globalSpace; other <= paramSpace; other++ {
		if other != in && len(t.find(other, address, size, readable)) >= size {
			return "is in the wrong space: that is a " + other.String() + " address"
		}
	}
	return "is out of bounds"
}

// load reads a little-endian number of 1, 2, 4 or 8 bytes.
func load(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

func store(b []byte, v uint64) {
	switch len(b) {
	case 1:
		b[0] = byte(v)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(v))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(v))
	default:
		binary.LittleEndian.PutUint64(b, v)
	}
}
