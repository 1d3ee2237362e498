package ptxsim

import "strings"

// decodeSelection covers moves, conversions and comparisons.
func (d *decoder) decodeSelection() action {
	switch d.opcode {
	case "mov":
		return d.decodeMove()
	case "cvt":
		return d.decodeConvert()
	case "set", "setp":
		return d.decodeSet()
	case "selp":
		t := d.typ(valueTypes)
		to, a, b, c := d.destination(t), d.source(t), d.source(t), d.source(pred)
		return func(_ *thread, r []uint64) { r[to] = pick(r[c] != 0, r[a], r[b]) }
	case "slct":
		t, selector := d.typ(valueTypes), d.typ("s32 f32")
		atLeast := comparison("ge", format{scalar: selector, flush: selector == f32 && d.has("ftz")})
		return d.ternary(t, t, t, selector, func(a, b, c uint64) uint64 { return pick(atLeast(c, 0), a, b) })
	}
	return nil
}

func (d *decoder) decodeMove() action {
	t, lanes := d.typ(valueTypes+"pred"), d.lanes()
	targets, sources := lanesOf(d.operand()), lanesOf(d.operand())
	// part is the type of each of n operands that together make the value.
	part := func(n int) scalar {
		if n != lanes && (lanes > 1 || t.class != untyped || n != 2 && n != 4 || int(t.bits)/n < 8 || min(len(targets), len(sources)) != 1) {
			fail("cannot split a .%s into %d lanes", t, n)
		}
		return scalar{t.class, uint8(int(t.bits) * lanes / n)}
	}
	in, out := part(len(sources)), part(len(targets))
	var from, to []int
	for _, o := range sources {
		from = append(from, d.movedValue(o, in))
	}
	for _, o := range targets {
		slot, _ := d.write(o, out, false)
		to = append(to, slot)
	}
	a, b, mask := from[0], to[0], out.mask()
	switch {
	case lanes > 1:
		return func(_ *thread, r []uint64) {
			var values [4]uint64
			for i, slot := range from {
				values[i] = r[slot]
			}
			for i, slot := range to {
				r[slot] = values[i]
			}
		}
	case in == out:
		return func(_ *thread, r []uint64) { r[b] = r[a] & mask }
	}
	return func(_ *thread, r []uint64) {
		var whole uint64
		for i, slot := range from {
			whole |= r[slot] << (i * int(in.bits))
		}
		for i, slot := range to {
			r[slot] = whole >> (i * int(out.bits)) & mask
		}
	}
}

func (d *decoder) movedValue(o operand, t scalar) int {
	switch {
	case o.symbol == nil || o.symbol.space == registerSpace:
		return d.readSpecial(o, t, false)
	case t.isFloat() || t.bits < 32:
		fail("the address of %s does not fit a .%s", o.name, t)
	case o.symbol.opaque != "":
		return d.handle(o)
	}
	return d.addressOf(o)
}

func (d *decoder) comparison(t scalar) func(a, b uint64) bool {
	names := []string{"eq", "ne"}
	switch {
	case t.isFloat():
		names = append(names, "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan")
	case t.class == signed:
		names = append(names, "lt", "le", "gt", "ge")
	case t.class == unsigned:
		names = append(names, "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs")
	}
	return comparison(d.require(names...), format{scalar: t, flush: t.isFloat() && t != f64 && d.has("ftz")})
}

func comparison(name string, f format) func(a, b uint64) bool {
	var less, equal, greater bool
	switch strings.TrimSuffix(name, "u") {
	case "eq":
		equal = true
	case "ne":
		less, greater = true, true
	case "lt", "lo":
		less = true
	case "le", "ls":
		less, equal = true, true
	case "gt", "hi":
		greater = true
	case "ge", "hs":
		greater, equal = true, true
	case "num":
		less, equal, greater = true, true, true
	}
	if !f.isFloat() {
		flip := pick(f.class == signed, f.sign(), 0)
		return func(a, b uint64) bool {
			return less && a^flip < b^flip || equal && a == b || greater && a^flip > b^flip
		}
	}
	unordered := name == "nan" || strings.HasSuffix(name, "u")
	return func(a, b uint64) bool {
		switch x, y := f.decode(a), f.decode(b); {
		case x < y:
			return less
		case x > y:
			return greater
		case x == y:
			return equal
		}
		return unordered
	}
}

func (d *decoder) decodeSet() action {
	result := pred
	if d.opcode == "set" {
		result = d.typ("u16 s16 u32 s32 f32 " + halfTypes)
	}
	t := d.typ(valueTypes + halfTypes)
	lane, paired := t, t == f16x2
	if paired {
		lane = f16
	}
	compare, logic := d.comparison(lane), d.choose("and", "or", "xor")
	first, second := d.destinations(result)
	a, b, c, combine := d.source(t), d.source(t), alwaysSlot, combiner("and", pred)
	if logic != "" {
		c, combine = d.source(pred), combiner(logic, pred)
	} else if result == pred && second == sinkSlot && !paired {
		return func(_ *thread, r []uint64) { r[first] = bit(compare(r[a], r[b])) }
	}
	truth := result.mask() >> pick(paired && result != pred, 16, 0)
	if result.isFloat() {
		truth = pick(result == f32, 0x3f800000, 0x3c00)
	}
	return func(_ *thread, r []uint64) {
		low := compare(r[a], r[b])
		high := !low
		if paired {
			high = compare(r[a]>>16, r[b]>>16)
		}
		p, q := combine(bit(low), r[c]), combine(bit(high), r[c])
		r[first], r[second] = truth*(p|pick(paired && result != pred, q<<16, 0)), q
	}
}
