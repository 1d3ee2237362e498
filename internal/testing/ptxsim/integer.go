package ptxsim

import (
	"math"
	"math/bits"
	"slices"
)

func (d *decoder) decodeArithmetic() action {
	if slices.ContainsFunc(d.modifiers, func(m string) bool { t, _ := scalarNamed(m); return t.isFloat() }) {
		return d.decodeFloat()
	}
	switch d.opcode {
	case "add", "sub", "addc", "subc":
		return d.decodeAdd()
	case "mul", "mad", "madc", "mul24", "mad24":
		return d.decodeMultiply()
	case "div", "rem":
		t, remainder := d.typ(integerTypes), d.opcode == "rem"
		return d.binary(t, t, t, func(a, b uint64) uint64 { return divide(t, a, b, remainder) })
	case "min", "max":
		t := d.typ(integerTypes)
		return d.binary(t, t, t, combiner(d.opcode, t))
	case "abs", "neg":
		t, always := d.typ("s16 s32 s64"), d.opcode == "neg"
		return d.unary(t, t, func(a uint64) uint64 { return pick(always || a&t.sign() != 0, -a, a) })
	case "sad":
		t := d.typ(integerTypes)
		return d.ternary(t, t, t, t, func(a, b, c uint64) uint64 { return c + pick(t.less(a, b), b-a, a-b) })
	case "dp4a", "dp2a":
		return d.decodeDotProduct()
	}
	return nil
}

func pick(condition bool, a, b uint64) uint64 {
	if condition {
		return a
	}
	return b
}

// combiner returns an integer operation by its name in an instruction, atom or redux.
func combiner(name string, t scalar) func(a, b uint64) uint64 {
	switch name {
	case "and":
		return func(a, b uint64) uint64 { return a & b }
	case "or":
		return func(a, b uint64) uint64 { return a | b }
	case "xor":
		return func(a, b uint64) uint64 { return a ^ b }
	case "min":
		return func(a, b uint64) uint64 { return pick(t.less(a, b), a, b) }
	case "max":
		return func(a, b uint64) uint64 { return pick(t.less(a, b), b, a) }
	case "inc":
		return func(a, b uint64) uint64 { return pick(a >= b, 0, a+1) }
	case "dec":
		return func(a, b uint64) uint64 { return pick(a == 0 || a > b, b, a-1) }
	case "exch", "cas":
		return func(_, b uint64) uint64 { return b }
	}
	return func(a, b uint64) uint64 { return (a + b) & t.mask() }
}

func divide(t scalar, a, b uint64, remainder bool) uint64 {
	switch x, y := int64(t.extend(a)), int64(t.extend(b)); {
	case b == 0:
		return garbage // unspecified, but no fault
	case t.class == signed:
		return pick(remainder, uint64(x%y), uint64(x/y))
	}
	return pick(remainder, a%b, a/b)
}

func saturate32(v uint64) uint64 {
	return uint64(min(max(int64(v), math.MinInt32), math.MaxInt32))
}

func (d *decoder) decodeAdd() action {
	subtract, carryIn, carryOut := d.opcode[0] == 's', len(d.opcode) == 4, d.has("cc")
	if carryIn || carryOut {
		t := d.typ(wordTypes)
		to, a, b := d.destination(t), d.source(t), d.source(t)
		chain := carryChain(t, subtract, carryIn, carryOut)
		return func(t *thread, r []uint64) { r[to] = chain(t, r[a], r[b]) }
	}
	t := d.typ(integerTypes)
	if t == s32 && d.has("sat") {
		return d.binary(t, t, t, func(a, b uint64) uint64 {
			return saturate32(t.extend(a) + pick(subtract, -t.extend(b), t.extend(b)))
		})
	}
	to, a, b, mask := d.destination(t), d.source(t), d.source(t), t.mask()
	if subtract {
		return func(_ *thread, r []uint64) { r[to] = (r[a] - r[b]) & mask }
	}
	return func(_ *thread, r []uint64) { r[to] = (r[a] + r[b]) & mask }
}

func carryChain(typ scalar, subtract, carryIn, carryOut bool) func(t *thread, a, b uint64) uint64 {
	operation := bits.Add64
	if subtract {
		operation = bits.Sub64
	}
	return func(t *thread, a, b uint64) uint64 {
		result, carry := operation(a, b, t.carry&bit(carryIn))
		if carryOut {
			t.carry = pick(typ.bits == 32, result>>32&1, carry)
		}
		return result & typ.mask()
	}
}

func (d *decoder) decodeMultiply() action {
	half, is24 := d.require("lo", "hi", "wide"), len(d.opcode) == 5
	t := d.typ(integerTypes)
	if is24 && (t.bits != 32 || half == "wide") || half == "wide" && t.bits == 64 {
		return nil
	}
	result, product := t, multiplier(t, half, is24)
	if half == "wide" {
		result.bits *= 2
	}
	if d.opcode[:3] == "mul" {
		return d.binary(result, t, t, product)
	}
	if carryIn, carryOut := d.opcode == "madc", !is24 && d.has("cc"); carryIn || carryOut {
		to, a, b, c := d.destination(t), d.source(t), d.source(t), d.source(t)
		chain, mask := carryChain(t, false, carryIn, carryOut), t.mask()
		return func(t *thread, r []uint64) { r[to] = chain(t, product(r[a], r[b])&mask, r[c]) }
	}
	if t == s32 && half == "hi" && d.has("sat") {
		return d.ternary(t, t, t, t, func(a, b, c uint64) uint64 { return saturate32(t.extend(product(a, b)) + t.extend(c)) })
	}
	return d.ternary(result, t, t, result, func(a, b, c uint64) uint64 { return product(a, b) + c })
}

func multiplier(t scalar, half string, is24 bool) func(a, b uint64) uint64 {
	shift := pick(half == "hi", uint64(t.bits), 0)
	switch {
	case is24:
		t.bits, shift = 24, shift/2
	case half == "lo":
		return func(a, b uint64) uint64 { return a * b }
	case t.bits == 64:
		return func(a, b uint64) uint64 {
			high, _ := bits.Mul64(a, b)
			return high - pick(t.class == signed, a>>63*b+b>>63*a, 0)
		}
	}
	return func(a, b uint64) uint64 { return t.extend(a) * t.extend(b) >> shift }
}

func (d *decoder) decodeDotProduct() action {
	width, skip := uint8(8), 0
	if d.opcode == "dp2a" {
		width = 16
		if d.require("lo", "hi") == "hi" {
			skip = 16
		}
	}
	ta, tb := d.typ("u32 s32"), d.typ("u32 s32")
	laneA, laneB := scalar{ta.class, width}, scalar{tb.class, 8}
	return d.ternary(u32, ta, tb, u32, func(a, b, sum uint64) uint64 {
		b >>= skip
		for range 32 / width {
			sum += laneA.extend(a) * laneB.extend(b)
			a, b = a>>width, b>>8
		}
		return sum
	})
}
