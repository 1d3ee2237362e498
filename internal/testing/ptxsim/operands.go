package ptxsim

import (
	"strconv"
	"strings"
)

type operandKind uint8

const (
	nameOperand    operandKind = iota // a register, variable, function or label
	literalOperand                    // 1
	vectorOperand                     // {a, b}
	addressOperand                    // [a+4] or [texture, sampler, {x, y}]
	listOperand                       // (a, b)
	pairOperand                       // a|b
)

type operand struct {
	kind    operandKind
	name    string
	symbol  *symbol // nil if the name is not declared
	negated bool
	offset  uint64
	literal literal
	items   []operand
}

// Every register file starts with a true predicate and a place for results that are thrown away.
const (
	alwaysSlot = iota
	sinkSlot
)

func (p *parser) parseOperand(depth int) operand {
	group := func(kind operandKind, closing string) operand {
		if depth > 1 {
			fail("operands nest too deeply")
		}
		o := operand{kind: kind}
		p.list(closing, func() { o.items = append(o.items, p.parseOperand(depth+1)) })
		return o
	}
	var o operand
	switch negated := p.accept("!"); {
	case negated || p.atName():
		o = p.parseName()
		o.negated = negated
	case p.accept("{"):
		o = group(vectorOperand, "}")
	case p.accept("["):
		return group(addressOperand, "]")
	case p.accept("("):
		return group(listOperand, ")")
	default:
		v := p.literal()
		v.bits += p.offset()
		return operand{kind: literalOperand, literal: v}
	}
	if p.accept("|") {
		return operand{kind: pairOperand, items: []operand{o, p.parseName()}}
	}
	return o
}

func (p *parser) parseName() operand {
	o := operand{name: p.name()}
	o.symbol = p.lookup(o.name)
	if o.symbol != nil && o.symbol.lanes != nil {
		for _, lane := range o.symbol.lanes {
			o.items = append(o.items, operand{name: o.name, symbol: lane})
		}
		if !p.atDirective() {
			return operand{kind: vectorOperand, items: o.items}
		}
		lane := strings.Index(".x.y.z.w.r.g.b.a", p.token) / 2 % 4
		if !strings.Contains("xyzwrgba", p.token[1:]) || len(p.next()) != 2 || lane >= len(o.items) {
			fail("%s has no such lane", o.name)
		}
		return o.items[lane]
	}
	if o.symbol == nil && p.atDirective() {
		o.name += p.next()
	}
	if p.token == "+" || p.token == "-" {
		o.offset = p.offset()
	}
	return o
}

func (p *parser) symbol(o operand) *symbol {
	switch {
	case o.kind != nameOperand:
		fail("an operand has the wrong form: expected a register or a name")
	case o.symbol == nil:
		fail("%s is not declared", o.name)
	case o.symbol.undefined:
		fail("%s is external, and not defined before its use", o.name)
	}
	return o.symbol
}

func (p *parser) register(o operand, t scalar, wider bool) int {
	sym := p.symbol(o)
	if sym.space != registerSpace || o.offset != 0 || o.negated {
		fail("expected a plain register, found %s", o.name)
	}
	if !t.accepts(sym.typ, wider) {
		fail("%s is a .%s register, where a .%s is due", o.name, sym.typ, t)
	}
	return sym.slot
}

// read returns the slot of a source operand.
func (p *parser) read(o operand, t scalar, wider bool) int {
	switch {
	case o.kind == listOperand && len(o.items) == 1 && o.items[0].kind == literalOperand:
		return p.read(o.items[0], t, wider)
	case o.kind == literalOperand:
		return p.constant(o.literal.as(t))
	case o.negated && t == pred:
		o.negated = false
		from, to := p.register(o, t, false), p.newSlot(0)
		p.emit("!", func(_ *thread, r []uint64) { r[to] = r[from] ^ 1 })
		return to
	}
	return p.register(o, t, wider)
}

// write returns the slot of a destination operand, and the mask of its register's width.
func (p *parser) write(o operand, t scalar, wider bool) (slot int, mask uint64) {
	if o.name == "_" {
		return sinkSlot, 0
	}
	return p.register(o, t, wider), o.symbol.typ.mask()
}

// addressOf returns a slot that holds the address of a variable or function, in the variable's own space.
func (p *parser) addressOf(o operand) int {
	sym := p.symbol(o)
	if sym.staged {
		fail("the address of the call parameter %s cannot be taken", o.name)
	}
	if sym.space != localSpace && sym.space != paramSpace {
		return p.constant(sym.address + o.offset)
	}
	slot := p.newSlot(sym.address + o.offset)
	p.function.frameSlots = append(p.function.frameSlots, slot)
	return slot
}

// readSpecial is read for mov and cvt, which alone may name a special register.
func (p *parser) readSpecial(o operand, t scalar, wider bool) int {
	if o.kind != nameOperand || o.symbol != nil {
		return p.read(o, t, wider)
	}
	get, typ := special(o.name)
	if get == nil || !t.accepts(typ, true) {
		fail("%s is not declared, nor a supported special register of type .%s", o.name, t)
	}
	slot, mask := p.newSlot(0), t.mask()
	p.emit(o.name, func(t *thread, r []uint64) { r[slot] = get(t) & mask })
	return slot
}

func special(name string) (func(*thread) uint64, scalar) {
	base, lane, _ := strings.Cut(name, ".")
	if i := strings.Index("xyz", lane); len(lane) == 1 && i >= 0 {
		switch base {
		case "%tid":
			return func(t *thread) uint64 { return uint64(t.id[i]) }, u32
		case "%ntid":
			return func(t *thread) uint64 { return uint64(t.block.Block[i]) }, u32
		case "%ctaid":
			return func(t *thread) uint64 { return uint64(t.block.id[i]) }, u32
		case "%nctaid":
			return func(t *thread) uint64 { return uint64(t.block.Grid[i]) }, u32
		}
	}
	if number, ok := strings.CutPrefix(name, "%envreg"); ok {
		if i, err := strconv.ParseUint(number, 10, 5); err == nil {
			return func(t *thread) uint64 { return uint64(t.block.Env[i]) }, b32
		}
	}
	clock := func(t *thread) uint64 { t.block.clock++; return uint64(t.block.steps) + t.block.clock }
	switch name {
	case "%laneid":
		return func(t *thread) uint64 { return uint64(t.lane) }, u32
	case "%warpid":
		return func(t *thread) uint64 { return uint64(t.index / warpSize) }, u32
	case "%nwarpid":
		return func(*thread) uint64 { return 64 }, u32
	case "%smid":
		return func(*thread) uint64 { return 0 }, u32
	case "%nsmid":
		return func(*thread) uint64 { return 1 }, u32
	case "%lanemask_eq":
		return func(t *thread) uint64 { return 1 << t.lane }, u32
	case "%lanemask_lt":
		return func(t *thread) uint64 { return 1<<t.lane - 1 }, u32
	case "%lanemask_le":
		return func(t *thread) uint64 { return 2<<t.lane - 1 }, u32
	case "%lanemask_gt":
		return func(t *thread) uint64 { return ^(2<<t.lane - 1) }, u32
	case "%lanemask_ge":
		return func(t *thread) uint64 { return ^(1<<t.lane - 1) }, u32
	case "%dynamic_smem_size":
		return func(t *thread) uint64 { return uint64(t.block.SharedBytes) }, u32
	case "%clock", "%globaltimer_lo":
		return clock, u32
	case "%clock_hi", "%globaltimer_hi":
		return func(t *thread) uint64 { return clock(t) >> 32 }, u32
	case "%clock64", "%globaltimer":
		return clock, u64
	}
	return nil, scalar{}
}
