package ptxsim

import "strings"

func (d *decoder) decodeAccess() action {
	switch d.opcode {
	case "ld", "ldu", "st":
		return d.decodeTransfer()
	case "atom", "red":
		return d.decodeAtomic()
	case "cvta":
		return d.decodeAddressConversion()
	case "isspacep":
		in := d.space()
		return d.unary(pred, u64, func(a uint64) uint64 {
			actual, _ := resolve(a)
			return bit(actual == in)
		})
	case "membar":
		d.require("cta", "gl", "sys")
		return nothing
	case "fence":
		d.choose("sc", "acq_rel", "acquire", "release")
		d.require("cta", "cluster", "gpu", "sys")
		return nothing
	case "prefetch", "prefetchu":
		d.require("L1", "L2", "L2::evict_last", "L2::evict_normal")
		d.location(d.space(), 1, readable)
		return nothing
	}
	return nil
}

func nothing(*thread, []uint64) {}

func (d *decoder) space() space {
	name, _, _ := strings.Cut(d.choose("global", "const", "shared", "shared::cta", "local", "param", "param::entry", "param::func"), ":")
	in, _ := spaceNamed(name)
	return in
}

func (d *decoder) memoryScope() string { return d.choose("cta", "cluster", "gpu", "sys") }

// location takes an address operand, and returns the function that finds its bytes.
func (d *decoder) location(in space, size int, need byte) func(t *thread, r []uint64) []byte {
	o := d.operand()
	if o.kind != addressOperand || len(o.items) != 1 {
		fail("expected an address in brackets")
	}
	o = o.items[0]
	var base int
	var offset uint64
	switch sym := o.symbol; {
	case sym != nil && sym.staged && in == paramSpace:
		if o.offset > uint64(sym.size) || int(o.offset)+size > sym.size || int(o.offset)%size != 0 {
			fail("%d bytes at %s%+d are out of bounds or misaligned", size, o.name, int64(o.offset))
		}
		start := int(sym.address + o.offset)
		return func(t *thread, _ []uint64) []byte { return t.staging[start : start+size] }
	case sym != nil && sym.space != registerSpace:
		if in != sym.space && in != genericSpace && (in != localSpace || sym.space != paramSpace) {
			fail("%s is in the wrong space: it is a .%s variable", o.name, sym.space)
		}
		base, offset = d.addressOf(o), pick(in == genericSpace, sym.space.genericBase(), 0)
	default:
		offset, o.offset = o.offset, 0
		if in > globalSpace && sym != nil && sym.typ.bits == 32 {
			base = d.read(o, u32, false)
			return func(t *thread, r []uint64) []byte { return t.access(in, uint64(uint32(r[base]+offset)), size, need) }
		}
		base = d.read(o, u64, false)
	}
	return func(t *thread, r []uint64) []byte { return t.access(in, r[base]+offset, size, need) }
}

func (d *decoder) decodeTransfer() action {
	in, lanes, typ := d.space(), d.lanes(), d.typ(valueTypes+"b8 u8 s8")
	size, isStore, ordered := typ.size(), d.opcode == "st", "acquire"
	if isStore {
		ordered = "release"
		d.choose("wb", "cg", "cs", "wt")
	} else {
		d.choose("ca", "cg", "cs", "lu", "cv")
		_ = in == globalSpace && d.has("nc")
	}
	d.choose("L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate")
	d.choose("L2::64B", "L2::128B", "L2::256B")
	if order := d.choose("weak", "volatile", "relaxed", ordered); order == "relaxed" || order == ordered {
		if d.memoryScope() == "" || in == constSpace || in >= localSpace {
			fail(".%s needs a scope, and global or shared memory", order)
		}
	}
	slots, masks := make([]int, lanes), make([]uint64, lanes)
	if isStore {
		find := d.location(in, size*lanes, writable)
		for i, o := range d.vector(lanes) {
			slots[i] = d.read(o, typ, true)
		}
		return func(t *thread, r []uint64) {
			memory := find(t, r)
			for i, slot := range slots {
				store(memory[i*size:][:size], r[slot])
			}
		}
	}
	for i, o := range d.vector(lanes) {
		slots[i], masks[i] = d.write(o, typ, true)
	}
	find := d.location(in, size*lanes, readable)
	return func(t *thread, r []uint64) {
		memory := find(t, r)
		for i, slot := range slots {
			r[slot] = typ.extend(load(memory[i*size:][:size])) & masks[i]
		}
	}
}

func (d *decoder) decodeAddressConversion() action {
	toSpace, in, t := d.has("to"), d.space(), d.typ("u64")
	if in == genericSpace {
		fail("needs a state space")
	}
	to, o := d.destination(t), d.operand()
	if sym := o.symbol; sym != nil && sym.space != registerSpace && (toSpace || sym.space != in && sym.space != paramSpace) {
		fail("%s is in the wrong space: it is a .%s variable", o.name, sym.space)
	}
	from, delta := d.movedValue(o, t), pick(toSpace, -in.genericBase(), in.genericBase())
	return func(_ *thread, r []uint64) { r[to] = r[from] + delta }
}

func atomicTypes(operation string) string {
	switch operation {
	case "add":
		return "u32 s32 u64 f32 f64 " + halfTypes
	case "min", "max":
		return wordTypes
	case "inc", "dec":
		return "u32"
	case "cas":
		return bitTypes
	}
	return "b32 b64"
}

func (d *decoder) decodeAtomic() action {
	in, operation := d.space(), d.require("and", "or", "xor", "cas", "exch", "add", "inc", "dec", "min", "max")
	typ, to := d.typ(atomicTypes(operation)), sinkSlot
	d.memoryScope()
	if d.opcode == "atom" {
		d.choose("relaxed", "acquire", "release", "acq_rel")
		to = d.destination(typ)
	} else if d.choose("relaxed", "release"); operation == "cas" || operation == "exch" {
		return nil
	}
	combine := combiner(operation, typ)
	if typ.isFloat() {
		combine = d.atomicFloatAdd(typ, in)
	}
	if in == constSpace || in >= localSpace {
		fail("atomics need global or shared memory")
	}
	find, expected, always := d.location(in, typ.size(), writable), sinkSlot, operation != "cas"
	if !always {
		expected = d.source(typ)
	}
	value := d.source(typ)
	return func(t *thread, r []uint64) {
		memory := find(t, r)
		if t.owns(memory) {
			fail("atomics need global or shared memory, and this address is local")
		}
		old := load(memory)
		if always || old == r[expected] {
			store(memory, combine(old, r[value]))
		}
		r[to] = old
	}
}

// owns says whether memory is a slice of the thread's stack: two slices of one array end at the same byte.
func (t *thread) owns(memory []byte) bool {
	stack := t.stack.data
	return cap(stack) > 0 && &memory[:cap(memory)][cap(memory)-1] == &stack[:cap(stack)][cap(stack)-1]
}

func (d *decoder) atomicFloatAdd(typ scalar, in space) func(a, b uint64) uint64 {
	f := format{scalar: typ, flush: typ == f32 && in != sharedSpace}
	if typ == f16 || typ == f16x2 {
		d.require("noftz")
		f.scalar = f16
	}
	add := func(a, b uint64) uint64 { return f.add(f.decode(a), f.decode(b)) }
	if typ == f16x2 {
		return func(a, b uint64) uint64 { return add(a>>16, b>>16)<<16 | add(a, b) }
	}
	return add
}
