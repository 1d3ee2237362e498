package randomir

import "fmt"

func (g *generator) toGeneric(p place) place {
	p.space = generic
	if p.address.name[0] != '%' && p.address.text != pointerIn(generic).text {
		return p.at(value{pointerIn(generic), fmt.Sprintf("addrspacecast (%s to %s)", p.address, pointerIn(generic))})
	}
	return p.at(g.cast("addrspacecast", p.address, pointerIn(generic)))
}

// either returns what is known of an address that is one of two.
func either(p, q place, address value) place {
	p.align, p.readOnly = min(p.align, q.align), p.readOnly || q.readOnly
	if p.origin != q.origin {
		p.origin = generic
	}
	return p.at(address)
}

// peer returns a place of p's type and space, which may be p itself.
func (g *generator) peer(p place) place {
	return g.placeLike(place{holds: p.holds, space: p.space, readOnly: true})
}

// escape sends an address on a way where it is hard to follow, and uses what comes back.
func (g *generator) escape() {
	p := g.somewhere()
	t := p.address.typ
	switch g.IntN(8) {
	case 0:
		p = p.at(g.cast("inttoptr", g.cast("ptrtoint", p.address, i64), t))
	case 1:
		p = g.changeSpace(p)
	case 2:
		q := g.peer(p)
		p = either(p, q, g.choose(g.condition(), p.address, q.address))
	case 3:
		p = g.throughMemory(p)
	case 4:
		p = g.throughVariable(p)
	case 5:
		p = g.fromTable()
	case 6:
		q := g.peer(p)
		g.keep(g.compare(pick(g, "eq", "ne"), p.address, pick(g, q.address, q.address, value{t, "null"})))
	default:
		name := g.symbol("same")
		g.top("define internal spir_func %s @%s(%[1]s %%p) noinline {\n  ret %[1]s %%p\n}", t, name)
		p = p.at(g.let(t, "call spir_func %s @%s(%s)", t, name, p.address))
	}
	g.places = append(g.places, p)
	if p.holds.size <= 64 {
		g.keep(g.load(p))
	}
}

func (g *generator) changeSpace(p place) place {
	switch {
	case p.space == constant:
		return p
	case p.space != generic:
		return g.toGeneric(p)
	}
	p.space = p.origin
	return p.at(g.cast("addrspacecast", p.address, pointerIn(p.space)))
}

// throughMemory stores two addresses in an array, inside a record that is copied, and loads one of them.
func (g *generator) throughMemory(p place) place {
	q, pair := g.peer(p), arrayOf(p.address.typ, 2)
	holder := recordOf(false, i8, pair)
	first, second := g.alloca(holder), g.alloca(holder)
	whole := g.let(holder, "insertvalue %s zeroinitializer, %s, 1, 0", holder, p.address)
	g.store(g.let(holder, "insertvalue %s, %s, 1, 1", whole, q.address), first)
	g.copyBytes("memcpy", second, first, number(i64, int64(holder.size)))
	second.holds = pair
	return either(p, q, g.load(g.member(g.offset(second, holder.offsets[1]))))
}

// throughVariable has one function leave an address in a variable, where another finds it.
func (g *generator) throughVariable(p place) place {
	t, name := p.address.typ, g.symbol("cell")
	g.top(`@%[1]s = internal addrspace(1) global %[2]s null
define internal spir_func void @%[1]s.put(%[2]s %%p) noinline {
  store %[2]s %%p, ptr addrspace(1) @%[1]s
  ret void
}`, name, t)
	g.do("call spir_func void @%s.put(%s)", name, p.address)
	return p.at(g.let(t, "load %s, ptr addrspace(1) @%s", t, name))
}

// fromTable loads an address from a variable whose initializer holds some.
func (g *generator) fromTable() place {
	t, s := pick(g, g.palette...), pick(g, private, global, constant)
	pair := g.variable(arrayOf(t, 2), s)
	pair.holds = t
	p, q := g.variable(t, s), g.offset(pair, t.size)
	if p.space != constant && g.oneIn(3) {
		p, q = g.toGeneric(p), g.toGeneric(q)
	}
	table := place{holds: arrayOf(p.address.typ, 2), space: pick(g, global, constant), align: 8, readOnly: true}
	if g.has(FlatGlobals) && g.oneIn(2) {
		table.space = private
	}
	table.address = value{pointerIn(table.space), "@" + g.symbol("table")}
	g.top("%s = internal%s constant %s [%s, %s]", table.address.name, table.space, table.holds, p.address, q.address)
	return either(p, q, g.load(g.member(table)))
}

// distance has another function say how far into a variable an address lies, which it can only if the variable is one object.
func (g *generator) distance() {
	whole, name := pick(g, g.variables...), g.symbol("distance")
	part := whole
	for part.holds.isAggregate() {
		part = g.member(part)
	}
	g.top(`define internal spir_func i64 @%s(%s %%p) noinline {
  %%number = ptrtoint %[2]s %%p to i64
  %%bytes = sub i64 %%number, ptrtoint (%[3]s to i64)
  ret i64 %%bytes
}`, name, whole.address.typ, whole.address)
	g.keep(g.let(i64, "call spir_func i64 @%s(%s)", name, part.address))
}

// walk steps an address through an array until it meets the end.
func (g *generator) walk() {
	p := pick(g, g.places...)
	t := p.holds
	if t.kind != array || t.members[0].size > 64 || g.rounds*len(t.members) > maxRounds {
		return
	}
	end, next := g.offset(p, t.size).address, g.local(p.address.typ)
	before, head, after := g.block, g.label(), g.label()
	g.enter(head)
	p.holds, p.align = t.members[0], alignAt(p.align, t.members[0].size)
	p.address = g.let(next.typ, "phi %s [%s, %%%s], [%s, %%%s]", next.typ, p.address.name, before, next.name, head)
	g.scope(func() { g.keep(g.load(p)) })
	g.do("%s = getelementptr inbounds %s, %s, i64 1", next.name, p.holds, p.address)
	g.branch(g.compare(pick(g, "ne", "ult"), next, end), head, after)
	g.start(after)
}

// chain allocates a node in each round of a loop, has a function link it to the earlier ones, and then reads the last but one.
func (g *generator) chain() {
	ptr := pointerIn(private)
	node, name := recordOf(false, ptr, i32), g.symbol("link")
	g.top(`define internal spir_func void @%s(ptr %%head, ptr %%node) noinline {
  %%old = load ptr, ptr %%head
  store ptr %%old, ptr %%node
  store ptr %%node, ptr %%head
  ret void
}`, name)
	head := g.alloca(ptr)
	g.store(value{ptr, "null"}, head)
	number := func(address value) place { return g.offset(place{address: address, holds: i32, align: 8}, 8) }
	g.repeat(g.with("add", one, 2), 3, func(round value) {
		fresh := g.let(ptr, "alloca %s", node)
		g.store(round, number(fresh))
		g.do("call spir_func void @%s(%s, %s)", name, head.address, fresh)
	})
	g.record(g.load(number(g.load(head.at(g.load(head))))))
}

// variableArray allocates an array whose length only the running program knows.
func (g *generator) variableArray() {
	const least = 2
	length := g.with("add", g.resize("zext", g.below(5), 64), least)
	p := place{address: g.let(pointerIn(private), "alloca i32, %s, align 4", length), holds: arrayOf(i32, least), align: 4}
	g.fill(p, g.operand(i8), g.with("mul", length, 4))
	g.places = append(g.places, p)
}

// shiftUp adds to each word of the output's second half and stores it in the next, as a restrict function that was inlined
// in a loop would: the two never alias in one round, and always from one round to the next.
func (g *generator) shiftUp() {
	if g.rounds > 1 {
		return
	}
	domain, scope, scopes := g.nodes, g.nodes+1, g.nodes+2
	g.nodes += 3
	g.top("!%d = distinct !{!%[1]d}\n!%[2]d = distinct !{!%[2]d, !%[1]d}\n!%[3]d = !{!%[2]d}", domain, scope, scopes)
	g.share("declare void @llvm.experimental.noalias.scope.decl(metadata)")
	const count = OutputSize/2/4 - 1
	words, step := g.scratch().address, g.operand(i32)
	g.repeat(g.with("mul", one, count), count, func(round value) {
		from := g.let(out.typ, "getelementptr inbounds i32, %s, %s", words, round)
		to := g.let(out.typ, "getelementptr inbounds i32, %s, %s", from, one)
		g.do("call void @llvm.experimental.noalias.scope.decl(metadata !%d)", scopes)
		sum := g.binary("add", g.let(i32, "load i32, %s, !noalias !%d", from, scopes), step)
		g.do("store %s, %s, !alias.scope !%d", sum, to, scopes)
	})
}

// scratch is the second half of the output, which programs use as any other memory.
func (g *generator) scratch() place {
	return g.offset(place{address: out, holds: arrayOf(i32, OutputSize/2/4), space: global, origin: global, align: 16}, OutputSize/2)
}
