package ptxsim

import "math/bits"

func (d *decoder) decodeBits() action {
	switch d.opcode {
	case "and", "or", "xor":
		t := d.typ(bitTypes + "pred")
		return d.binary(t, t, t, combiner(d.opcode, t))
	case "not":
		t := d.typ(bitTypes + "pred")
		return d.unary(t, t, func(a uint64) uint64 { return ^a })
	case "cnot":
		t := d.typ(bitTypes)
		return d.unary(t, t, func(a uint64) uint64 { return bit(a == 0) })
	case "shl":
		t := d.typ(bitTypes)
		return d.binary(t, t, u32, func(a, n uint64) uint64 { return a << n })
	case "shr":
		t := d.typ(bitTypes + integerTypes)
		if t.class == signed {
			return d.binary(t, t, u32, func(a, n uint64) uint64 { return uint64(int64(t.extend(a)) >> n) })
		}
		return d.binary(t, t, u32, func(a, n uint64) uint64 { return a >> n })
	case "shf":
		left, clamp, t := d.require("l", "r") == "l", d.require("clamp", "wrap") == "clamp", d.typ("b32")
		return d.ternary(t, t, t, u32, func(low, high, n uint64) uint64 {
			n = pick(clamp, min(n, 32), n&31)
			return (high<<32 | low) >> pick(left, 32-n, n)
		})
	case "popc":
		return d.unary(u32, d.typ("b32 b64"), func(a uint64) uint64 { return uint64(bits.OnesCount64(a)) })
	case "clz":
		t := d.typ("b32 b64")
		return d.unary(u32, t, func(a uint64) uint64 { return uint64(int(t.bits) - bits.Len64(a)) })
	case "brev":
		t := d.typ("b32 b64")
		return d.unary(t, t, func(a uint64) uint64 { return bits.Reverse64(a) >> (64 - t.bits) })
	case "bfind":
		t, asShift := d.typ(wordTypes), d.has("shiftamt")
		return d.unary(u32, t, func(a uint64) uint64 {
			length := uint64(bits.Len64(pick(t.less(a, 0), a^t.mask(), a)))
			return pick(asShift && length > 0, uint64(t.bits)-length, length-1)
		})
	case "bfe":
		t := d.typ(wordTypes)
		return d.ternary(t, t, u32, u32, func(a, start, length uint64) uint64 { return extractField(t, a, start&0xff, length&0xff) })
	case "bfi":
		t := d.typ("b32 b64")
		to, field, base, start, length := d.destination(t), d.source(t), d.source(t), d.source(u32), d.source(u32)
		return func(_ *thread, r []uint64) {
			mask := (uint64(1)<<uint8(r[length]) - 1) << uint8(r[start]) & t.mask()
			r[to] = r[base]&^mask | r[field]<<uint8(r[start])&mask
		}
	case "prmt":
		return d.decodePermute()
	case "lop3":
		t := d.typ("b32")
		to, a, b, c, table := d.destination(t), d.source(t), d.source(t), d.source(t), d.source(t)
		return func(_ *thread, r []uint64) { r[to] = lookUpBits(r[a], r[b], r[c], r[table]) }
	}
	return nil
}

func extractField(t scalar, a, start, length uint64) uint64 {
	if length == 0 {
		return 0
	}
	shifted := pick(t.class == signed, uint64(int64(t.extend(a))>>start), a>>start)
	return scalar{t.class, uint8(min(length, 64))}.extend(shifted)
}

func lookUpBits(a, b, c, table uint64) (result uint64) {
	for row := range 8 {
		if table>>row&1 != 0 {
			result |= pick(row&4 != 0, a, ^a) & pick(row&2 != 0, b, ^b) & pick(row&1 != 0, c, ^c)
		}
	}
	return result & b32.mask()
}

func (d *decoder) decodePermute() action {
	var selectors uint64 // a mode is four fixed selectors
	switch d.choose("f4e", "b4e", "rc8", "ecl", "ecr", "rc16") {
	case "f4e":
		selectors = 0x6543_5432_4321_3210
	case "b4e":
		selectors = 0x0123_7012_6701_5670
	case "rc8":
		selectors = 0x3333_2222_1111_0000
	case "ecl":
		selectors = 0x3333_3222_3211_3210
	case "ecr":
		selectors = 0x3210_2210_1110_0000
	case "rc16":
		selectors = 0x3232_1010_3232_1010
	}
	t := d.typ("b32")
	return d.ternary(t, t, t, t, func(a, b, selector uint64) (result uint64) {
		selector = pick(selectors != 0, selectors>>(selector&3*16), selector)
		for i := range 4 {
			nibble := selector >> (4 * i)
			chosen := (b<<32 | a) >> (nibble & 7 * 8) & 0xff
			result |= pick(nibble&8 != 0, chosen>>7*0xff, chosen) << (8 * i)
		}
		return result
	})
}
