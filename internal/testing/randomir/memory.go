package randomir

import (
	"fmt"
	"slices"
)

type space int

const (
	private space = iota
	global
	constant
	local
	generic
)

func (s space) String() string {
	if s == private {
		return ""
	}
	return fmt.Sprintf(" addrspace(%d)", int(s))
}

// A place is the address of something that holds a value.
type place struct {
	address  value
	holds    *typ
	space    space
	origin   space // what a generic address may be cast to; generic if that is not known
	align    int
	readOnly bool
}

func (p place) at(address value) place {
	p.address = address
	return p
}

// variable defines one of the module, with a value unless it is local. Without FlatGlobals none is private.
func (g *generator) variable(t *typ, s space) place {
	if s == private && !g.has(FlatGlobals) {
		s = global
	}
	p := place{value{pointerIn(s), "@" + g.symbol("g")}, t, s, s, t.align, s == constant || s != local && g.oneIn(3)}
	linkage, initializer := pick(g, "internal", "private", "internal", "dso_local"), g.literal(t).name
	if s == local {
		linkage, initializer = "internal", "undef"
	}
	g.top("%s = %s%s %s %s %s, align %d", p.address.name, linkage, s, map[bool]string{true: "constant", false: "global"}[p.readOnly], t, initializer, p.align)
	return p
}

// object returns a new place in an address space.
func (g *generator) object(t *typ, s space) place {
	switch {
	case s == generic:
		return g.toGeneric(g.object(t, pick(g, private, private, global, local)))
	case s == private && (!g.has(FlatGlobals) || g.oneIn(2)):
		return g.initialized(g.alloca(t))
	case s == local:
		return g.initialized(g.variable(t, s))
	}
	return g.variable(t, s)
}

func (g *generator) initialized(p place) place {
	if g.oneIn(4) {
		g.fill(p, number(i8, 0), number(i64, int64(p.holds.size)))
	} else {
		g.store(g.operand(p.holds), p)
	}
	return p
}

// alloca returns memory that lasts until the end of the current scope, and holds nothing yet.
func (g *generator) alloca(t *typ) place {
	p := place{address: g.local(pointerIn(private)), holds: t, align: pick(g, t.align, max(t.align, 16))}
	instruction := fmt.Sprintf("%s = alloca %s, align %d", p.address.name, t, p.align)
	switch choice := g.IntN(6); {
	case choice == 0 && g.has(GrowingStack):
		g.do("%s", instruction)
	case choice == 1:
		saved := g.intrinsic(pointerIn(private), "stacksave.p0")
		g.do("%s", instruction)
		g.releases = append(g.releases, func() { g.intrinsic(nil, "stackrestore.p0", saved) })
	case choice == 2:
		fmt.Fprintf(&g.allocas, "  %s\n", instruction)
		g.intrinsic(nil, "lifetime.start.p0", number(i64, -1), p.address)
		g.releases = append(g.releases, func() { g.intrinsic(nil, "lifetime.end.p0", number(i64, -1), p.address) })
	default:
		fmt.Fprintf(&g.allocas, "  %s\n", instruction)
	}
	return p
}

func (g *generator) volatile(p place) string {
	if !p.readOnly && g.oneIn(10) {
		return "volatile "
	}
	return ""
}

func (g *generator) load(p place) value {
	return g.let(p.holds, "load %s%s, %s, align %d", g.volatile(p), p.holds, p.address, p.align)
}

func (g *generator) store(v value, p place) {
	g.do("store %s%s, %s, align %d", g.volatile(p), v, p.address, p.align)
}

func (g *generator) fill(p place, byte, size value) {
	g.intrinsic(nil, fmt.Sprintf("memset.p%d.%s", p.space, size.typ), p.address, byte, size, number(i1, 0))
}

func (g *generator) copyBytes(how string, to, from place, size value) {
	g.intrinsic(nil, fmt.Sprintf("%s.p%d.p%d.%s", how, to.space, from.space, size.typ), to.address, from.address, size, number(i1, 0))
}

// member returns the place of one member of an aggregate.
func (g *generator) member(p place) place {
	t, flags := p.holds, pick(g, "", "inbounds ", "inbounds nuw ")
	i := g.IntN(len(t.members))
	p.holds = t.members[i]
	switch {
	case t.kind == array && g.oneIn(2):
		p.align = alignAt(p.align, p.holds.size)
		return p.at(g.let(p.address.typ, "getelementptr %s%s, %s, %s", flags, p.holds, p.address, g.below(len(t.members))))
	case g.oneIn(3):
		return g.offset(p, t.offsets[i])
	}
	p.align = alignAt(p.align, t.offsets[i])
	return p.at(g.let(p.address.typ, "getelementptr %s%s, %s, i64 0, i32 %d", flags, t, p.address, i))
}

// offset moves a place by some bytes. That of a variable stays a constant.
func (g *generator) offset(p place, bytes int) place {
	p.align = alignAt(p.align, bytes)
	switch {
	case bytes == 0:
		return p
	case p.address.name[0] != '%':
		return p.at(value{p.address.typ, fmt.Sprintf("getelementptr inbounds (i8, %s, i64 %d)", p.address, bytes)})
	}
	return p.at(g.let(p.address.typ, "getelementptr inbounds i8, %s, i64 %d", p.address, bytes))
}

// somewhere returns a visible place, or a part of one.
func (g *generator) somewhere() place {
	p := pick(g, g.places...)
	for p.holds.isAggregate() && (p.holds.size > 64 || !g.oneIn(4)) {
		p = g.member(p)
	}
	return p
}

// placeLike returns a place that can stand for model: it has the same type and space, and allows as much.
func (g *generator) placeLike(model place) place {
	fits := func(p place) bool {
		return p.holds.text == model.holds.text && p.align >= model.align && (model.readOnly || !p.readOnly) &&
			(p.space == model.space || model.space == generic && p.space != constant)
	}
	fitting := slices.DeleteFunc(slices.Clone(g.places), func(p place) bool { return !fits(p) })
	for len(fitting) == 0 || g.oneIn(4) {
		p := g.object(model.holds, model.space)
		if fits(p) {
			fitting, g.places = append(fitting, p), append(g.places, p)
		}
	}
	p := pick(g, fitting...)
	if model.space == generic {
		return g.toGeneric(p)
	}
	return p
}

func (g *generator) declare() {
	g.places = append(g.places, g.object(g.objectType(), pick(g, private, private, private, global, constant, local, generic)))
}

func (g *generator) access() {
	p := g.somewhere()
	if p.holds.dense && g.oneIn(3) {
		p = g.pun(p)
	}
	if p.readOnly || g.oneIn(2) {
		g.keep(g.load(p))
	} else {
		g.store(g.operand(p.holds), p)
	}
}

// pun returns some of the bytes of a dense place as another type, whatever their alignment.
func (g *generator) pun(p place) place {
	t := pick(g, i8, i16, i32, i64, f32, vectorOf(i8, 4), vectorOf(i16, 3), vectorOf(i32, 3))
	if g.has(OddTypes) && g.oneIn(3) {
		t = pick(g, intOf(24), intOf(40), intOf(96), intOf(128), vectorOf(i1, 16), vectorOf(i8, 5))
	}
	room := p.holds.size - t.bits*max(t.lanes(), 1)/8
	if room < 0 {
		return p
	}
	p.holds = t
	return g.offset(p, g.IntN(room+1))
}

// bulk sets or copies many bytes at once.
func (g *generator) bulk() {
	to := pick(g, g.places...)
	t := to.holds
	switch {
	case to.readOnly:
		return
	case t.dense && g.oneIn(3):
		g.fill(to, g.operand(i8), g.below(t.size+1))
	case t.dense && g.oneIn(2):
		shift := g.IntN(t.size)
		ends, i := [2]place{to, g.offset(to, shift)}, g.IntN(2)
		g.copyBytes("memmove", ends[i], ends[1-i], g.below(t.size-shift+1))
	default:
		from := g.placeLike(place{holds: t, space: pick(g, private, global, constant, generic), readOnly: true})
		g.copyBytes(pick(g, "memcpy", "memmove"), to, from, number(i64, int64(t.size)))
	}
	for to.holds.isAggregate() {
		to = g.member(to)
	}
	g.keep(g.load(to))
}

func (g *generator) atomic() {
	t := pick(g, i32, i32, i64)
	p, order := g.placeLike(place{holds: t, space: pick(g, global, local), align: t.size}), pick(g, "monotonic", "seq_cst")
	if g.oneIn(4) {
		expected := pick(g, g.load(p), g.operand(t))
		g.keep(g.let(recordOf(false, t, i1), "cmpxchg %s, %s, %s %s monotonic", p.address, expected, g.operand(t), order))
		return
	}
	op := pick(g, "xchg", "add", "sub", "and", "nand", "or", "xor", "min", "max", "umin", "umax")
	g.keep(g.let(t, "atomicrmw %s %s, %s %s", op, p.address, g.operand(t), order))
}
