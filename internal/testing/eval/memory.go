package eval

import (
	"math/big"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// An address holds the number of an object above these bits, and below them an offset from the object's alignment: so it
// is aligned no better than was asked.
const offsetBits = 20

type object struct {
	span
	start uint64
	space ir.Space
}

// span is bytes, each of which may be poison.
type span struct {
	bytes    []byte
	poisoned []bool
}

func (s span) cut(offset, size uint64) span {
	return span{s.bytes[offset:][:size], s.poisoned[offset:][:size]}
}

func (mc *Machine) allocate(size, align uint64, space ir.Space) Value {
	start := uint64(len(mc.objects)+1)<<offsetBits + align
	mc.objects = append(mc.objects, &object{span{make([]byte, size), slices.Repeat([]bool{true}, int(size))}, start, space})
	return Uint(start)
}

// Buffer returns the address of global memory, aligned to 4096 bytes, that is data itself.
func (mc *Machine) Buffer(data []byte) Value { return mc.BufferIn(ir.SpaceGlobal, data) }

// BufferIn is [Machine.Buffer] for memory of any space.
func (mc *Machine) BufferIn(space ir.Space, data []byte) Value {
	address := mc.allocate(0, 4096, space)
	mc.objects[len(mc.objects)-1].span = span{data, make([]bool, len(data))}
	return address
}

// Poisoned says which bytes of a buffer are poison.
func (mc *Machine) Poisoned(buffer Value) []bool { return mc.objectAt(buffer.Bits.Uint64()).poisoned }

func (mc *Machine) alignOf(v *ir.Value, t *ir.Type) uint64 {
	if v.Align() != 0 {
		return v.Align()
	}
	return mc.module.Layout.Align(t)
}

func (mc *Machine) addressOf(g *ir.Global) Value {
	if _, known := mc.globals[g]; !known {
		mc.globals[g] = mc.allocate(mc.module.Layout.Size(g.Elem), mc.alignOf(&g.Value, g.Elem), g.Type.Space)
		if memory := mc.objects[len(mc.objects)-1].span; g.Init != nil {
			mc.encode(g.Elem, mc.operand(nil, g.Init), memory)
		}
	}
	return mc.globals[g]
}

func (mc *Machine) objectAt(address uint64) *object {
	number := address>>offsetBits - 1
	if number >= uint64(len(mc.objects)) {
		fault.Reject("%#x is the address of nothing", address)
	}
	return mc.objects[number]
}

// access returns the memory that is reached through a pointer operand.
func (mc *Machine) access(pointer *ir.Value, address Value, size, align uint64) span {
	at, space := defined(address).Uint64(), pointer.Type.Space
	o := mc.objectAt(at)
	switch {
	case at < o.start || at-o.start+size > uint64(len(o.bytes)):
		fault.Reject("%d bytes at offset %d lie outside an object of %d", size, int64(at-o.start), len(o.bytes))
	case at%align != 0:
		fault.Reject("the address %#x is not aligned to %d", at, align)
	case space != o.space && space != ir.SpaceGeneric && o.space != ir.SpaceGeneric:
		fault.Reject("a pointer into address space %d reaches an object in %d", space, o.space)
	}
	return o.cut(at-o.start, size)
}

// encode writes a value. The lanes of a vector lie bit against bit, and padding keeps what it held.
func (mc *Machine) encode(t *ir.Type, v Value, to span) {
	layout := mc.module.Layout
	if t.IsAggregate() {
		for i, member := range v.Members {
			memberType := t.Member(uint64(i))
			mc.encode(memberType, member, to.cut(layout.Offset(t, uint64(i)), layout.StoreSize(memberType)))
		}
		return
	}
	lanes, width := v.Members, int(layout.Bits(t.Scalar()))
	if !t.IsVector() {
		lanes = []Value{v}
	}
	clear(to.bytes[:layout.StoreSize(t)])
	clear(to.poisoned[:layout.StoreSize(t)])
	for bit := range width * len(lanes) {
		if lane := lanes[bit/width]; lane.Bits == nil {
			to.poisoned[bit/8] = true
		} else {
			to.bytes[bit/8] |= byte(lane.Bits.Bit(bit%width)) << (bit % 8)
		}
	}
}

func (mc *Machine) decode(t *ir.Type, from span) Value {
	layout := mc.module.Layout
	if t.IsAggregate() {
		return generate(int(t.Count()), func(i int) Value {
			member := t.Member(uint64(i))
			return mc.decode(member, from.cut(layout.Offset(t, uint64(i)), layout.StoreSize(member)))
		})
	}
	width := int(layout.Bits(t.Scalar()))
	lanes := generate(t.Lanes(), func(lane int) Value {
		bits := new(big.Int)
		for i := range width {
			bit := lane*width + i
			if from.poisoned[bit/8] {
				return Value{}
			}
			bits.SetBit(bits, i, uint(from.bytes[bit/8]>>(bit%8)&1))
		}
		return Value{Bits: bits}
	})
	if t.IsVector() {
		return lanes
	}
	return lanes.Members[0]
}

// checkCopy holds a call of llvm.memcpy to the alignments and spaces that it states.
func (mc *Machine) checkCopy(call *ir.Value, args []Value) {
	if call.Callee().Intrinsic != "llvm.memcpy" {
		return
	}
	for i, pointer := range call.CallArgs()[:2] {
		mc.access(pointer, args[i], defined(args[2]).Uint64(), max(call.Attributes().OfParam(i).Int("align"), 1))
	}
}

func (mc *Machine) intrinsic(f *ir.Function, args []Value) Value {
	switch f.Intrinsic {
	case "llvm.lifetime.start", "llvm.lifetime.end":
	case "llvm.memcpy":
		size := args[2].Bits.Uint64()
		if distance := new(big.Int).Sub(args[0].Bits, args[1].Bits); distance.Sign() != 0 && distance.CmpAbs(args[2].Bits) < 0 {
			fault.Reject("a copy overlaps its source")
		}
		to, from := mc.access(f.Params[0], args[0], size, 1), mc.access(f.Params[1], args[1], size, 1)
		copy(to.bytes, from.bytes)
		copy(to.poisoned, from.poisoned)
	default:
		fault.Refuse("%q has no body", f.Name)
	}
	return Value{}
}
