package ptxsim

import (
	"slices"
	"strings"
)

// An action executes one instruction on a thread, whose current registers are r.
type action func(t *thread, r []uint64)

type instruction struct {
	run    action
	guard  int
	skipOn uint64
	line   int
	text   string
}

// A decoder turns one instruction into an action. It takes the modifiers and operands that it understands,
// and any that are left over are an error.
type decoder struct {
	*parser
	opcode, text string
	modifiers    []string
	operands     []operand
}

func (d *decoder) decode() action {
	defer catch(func(f fault) { fail("%s: %s", d.text, f) })
	run := d.dispatch()
	switch {
	case run == nil:
		fail("unsupported instruction")
	case len(d.modifiers) > 0:
		fail("unsupported modifier .%s", d.modifiers[0])
	case len(d.operands) > 0:
		fail("too many operands")
	}
	return run
}

func (d *decoder) dispatch() action {
	for _, family := range [...]func(*decoder) action{
		(*decoder).decodeAccess, (*decoder).decodeSelection, (*decoder).decodeControl, (*decoder).decodeCollective,
		(*decoder).decodeImage, (*decoder).decodeBits, (*decoder).decodeArithmetic,
	} {
		if run := family(d); run != nil {
			return run
		}
	}
	return nil
}

// choose takes the first modifier that is among the choices, or returns "".
func (d *decoder) choose(choices ...string) string {
	for i, m := range d.modifiers {
		if slices.Contains(choices, m) {
			d.modifiers = slices.Delete(d.modifiers, i, i+1)
			return m
		}
	}
	return ""
}

func (d *decoder) has(modifier string) bool { return d.choose(modifier) != "" }

func (d *decoder) require(choices ...string) string {
	m := d.choose(choices...)
	if m == "" {
		fail("needs one of .%s", strings.Join(choices, " ."))
	}
	return m
}

// Sets of types.
const (
	bitTypes     = "b16 b32 b64 "
	integerTypes = "u16 u32 u64 s16 s32 s64 "
	wordTypes    = "u32 u64 s32 s64 "
	valueTypes   = bitTypes + integerTypes + "f32 f64 "
	halfTypes    = "f16 f16x2 "
)

// typ takes the first type, which must be among those allowed.
func (d *decoder) typ(allowed string) scalar {
	for _, m := range d.modifiers {
		if t, ok := scalarNamed(m); ok && strings.Contains(allowed+" ", m+" ") {
			d.choose(m)
			return t
		} else if ok {
			break
		}
	}
	fail("needs one of the types %s", strings.TrimSpace(allowed))
	return scalar{}
}

func (d *decoder) operand() operand {
	if len(d.operands) == 0 {
		fail("too few operands")
	}
	o := d.operands[0]
	d.operands = d.operands[1:]
	return o
}

func (d *decoder) source(t scalar) int { return d.read(d.operand(), t, false) }

func (d *decoder) destination(t scalar) int {
	slot, _ := d.write(d.operand(), t, false)
	return slot
}

// destinations takes "d" or "d|p".
func (d *decoder) destinations(t scalar) (value, flag int) {
	if len(d.operands) > 0 && d.operands[0].kind == pairOperand {
		d.operands = slices.Concat(d.operands[0].items, d.operands[1:])
		return d.destination(t), d.destination(pred)
	}
	return d.destination(t), sinkSlot
}

// vector takes an operand of so many lanes.
func (d *decoder) vector(lanes int) []operand {
	items := lanesOf(d.operand())
	if len(items) != lanes {
		fail("expected %d lanes, found %d", lanes, len(items))
	}
	return items
}

func lanesOf(o operand) []operand {
	if o.kind == vectorOperand {
		return o.items
	}
	return []operand{o}
}

func (d *decoder) lanes() int {
	if v := d.choose("v2", "v4"); v != "" {
		return int(v[1] - '0')
	}
	return 1
}

func (d *decoder) unary(result, ta scalar, f func(a uint64) uint64) action {
	to, a, mask := d.destination(result), d.source(ta), result.mask()
	return func(_ *thread, r []uint64) { r[to] = f(r[a]) & mask }
}

func (d *decoder) binary(result, ta, tb scalar, f func(a, b uint64) uint64) action {
	to, a, b, mask := d.destination(result), d.source(ta), d.source(tb), result.mask()
	return func(_ *thread, r []uint64) { r[to] = f(r[a], r[b]) & mask }
}

func (d *decoder) ternary(result, ta, tb, tc scalar, f func(a, b, c uint64) uint64) action {
	to, a, b, c, mask := d.destination(result), d.source(ta), d.source(tb), d.source(tc), result.mask()
	return func(_ *thread, r []uint64) { r[to] = f(r[a], r[b], r[c]) & mask }
}
