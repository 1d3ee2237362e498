package differential

import (
	"fmt"
	"strings"
)

// maxNesting bounds compound statements. Each level has a loop counter of its own: i0 and i1.
const maxNesting = 2

// A position says what encloses a statement.
type position struct {
	nesting int
	inLoop  bool
}

func (g *generator) statements(count int, at position) {
	for range count {
		if at.nesting < maxNesting && g.oneIn(3+3*at.nesting) {
			pick(g, g.branch, g.loop, g.loop, g.choice, g.jump)(position{at.nesting + 1, at.inLoop})
		} else {
			pick(g, g.assign, g.assign, g.assign, g.observe, g.observe, g.setLanes, g.lookUp, g.overflow, g.reduce,
				g.call, g.call, g.copyRecord, g.moveArray, g.movePointer, g.atomic)()
		}
	}
}

func (g *generator) block(opening string, at position, closing string) {
	g.line("%s {", opening)
	g.indent++
	g.statements(1+g.IntN(2), at)
	if exits := []string{"break", "continue", "break", "goto done"}; at.inLoop && g.oneIn(2) {
		g.line("if (%s) %s;", g.condition(1), pick(g, exits...))
		g.observe()
	}
	g.indent--
	g.line("}%s", closing)
}

func (g *generator) branch(at position) {
	if g.block("if ("+g.condition(2)+")", at, ""); g.oneIn(2) {
		g.block("else", at, "")
	}
}

func (g *generator) loop(at position) {
	at.inLoop = true
	i, bound := fmt.Sprint("i", at.nesting-1), g.expand("@(2 3 $i%6 $i%6)", uintType, 0)
	switch g.IntN(3) {
	case 0:
		g.block(fmt.Sprintf("for (%s = 0; %[1]s < %s; %[1]s++)", i, bound), at, "")
	case 1:
		g.block(fmt.Sprintf("for (%s = %s; %[1]s > 0; %[1]s--)", i, bound), at, "")
	default:
		g.block(i+" = 0; do", at, fmt.Sprintf(" while (++%s < 5 && %s);", i, g.condition(1)))
	}
}

// selector returns an expression with few values, for which optimizers narrow a switch, and some of those values.
func (g *generator) selector() (text string, labels []string) {
	n, count := g.anyType().withLanes(1).withSign(false), pick(g, 4, 4, 8)
	shift := pick(g, 0, 0, g.IntN(n.bits-2))
	for _, value := range g.Perm(count)[:2+g.IntN(3)] {
		labels = append(labels, fmt.Sprintf("case (%s)%d << %d:", n, value, shift))
	}
	return fmt.Sprintf("%s & (%s)%d << %d", g.expression(n, 1), n, count-1, shift), append(labels, "default:")[:len(labels)+g.IntN(2)]
}

func (g *generator) choice(at position) {
	text, labels := g.selector()
	g.line("switch (%s) {", text)
	for _, label := range labels {
		if g.line("%s;", label); !g.oneIn(4) {
			g.indent++
			g.statements(1, position{maxNesting, at.inLoop})
			g.line("%s", pick(g, "break;", "break;", "// falls through"))
			g.indent--
		}
	}
	g.line("}")
}

// lookUp writes a switch of which optimizers make a table or a bit mask.
func (g *generator) lookUp() {
	n := g.anyType()
	text, labels := g.selector()
	g.line("{ %s t = %s; switch (%s) {", n, g.constant(n), text)
	for _, label := range labels {
		g.line("%s t = %s; break;", label, g.constant(n))
	}
	g.line("} MIX(%s); }", g.convert("t", n, ulongType))
}

// jump writes a loop of gotos.
func (g *generator) jump(at position) {
	top := g.symbol("top")
	g.block(top+":", at, "")
	g.line("if (fuel++ < 3 && %s) goto %s;", g.condition(1), top)
}

// tangle writes a loop with two entries. PoCL crashes on one in a kernel, so it is for helpers that are not inlined.
func (g *generator) tangle(at position) {
	top, middle := g.symbol("top"), g.symbol("middle")
	g.line("if (%s) goto %s;", g.condition(1), middle)
	g.block(top+":", at, "")
	g.block(middle+":", at, "")
	g.line("if (fuel++ < 3 && %s) goto %s;", g.condition(1), top)
}

func (g *generator) assign() {
	p := g.place(true)
	g.line("%s %s %s;", p.name, pick(g, "=", "^="), g.expression(p.number, 2))
}

func (g *generator) observe() {
	n := g.anyType()
	g.line("MIX(%s);", g.convert(g.expression(n, 2), n, ulongType))
}

func (g *generator) setLanes() {
	p := g.place(true)
	lanes, part := p.number.lanes, 1
	switch {
	case lanes == 1:
	case g.oneIn(3):
		p.name += "[" + g.index(lanes) + "]"
	case lanes != 3 && g.oneIn(2):
		p.name, part = p.name+pick(g, ".lo", ".hi", ".even", ".odd"), lanes/2
	default:
		p.name, part = p.name+".s", 1+g.IntN(min(lanes, 4))
		for _, lane := range g.Perm(lanes)[:part] {
			p.name += fmt.Sprintf("%x", lane)
		}
	}
	g.line("%s = %s;", p.name, g.expression(p.number.withLanes(part), 2))
}

func (g *generator) overflow() {
	n := g.anyType().withLanes(1)
	call := "@(add sub)_overflow($e, @($e $u $s), &t)" // with mixed signs, clang computes in one more bit
	if n.bits <= 64 && g.oneIn(2) {
		call = "mul_overflow($e, $e, &t)"
	}
	g.line("%s", g.expand("{ $T t; MIX(__builtin_"+call+"); MIX(t); }", n, 1))
}

// reduce writes a loop that vectorizes, or has a closed form in wider integers.
func (g *generator) reduce() {
	const item = "((global const $T *)in)[j]"
	step := pick(g, "t @(^= |= &=) "+item, "t = ($W)t @(+ *) "+item, "t = t @(< >) "+item+" ? t : "+item,
		"t = ($W)t + ("+item+" "+relation+" $b)", "if ("+item+" > $b) t = $r", "t = ($W)t + ($W)j * j", "t = ($W)t + ($W)j * j * j")
	g.line("%s", g.expand("{ $T t = $a; for (uint j = 0, n = @(8 16 $i%24 $i%24); j < n; j++) "+step+"; MIX(t); }", g.scalarType(), 0))
}

func (g *generator) call() {
	if len(g.helpers) == 0 {
		g.assign()
		return
	}
	h := pick(g, g.helpers...)
	arguments := []string{"in", "hash", h.array.pointer(g.index(arrayLength))}
	for _, parameter := range h.parameters {
		if parameter.record != nil {
			arguments = append(arguments, g.recordValue(parameter.record, false))
		} else {
			arguments = append(arguments, g.expression(parameter.number, 1))
		}
	}
	target := ""
	if h.result.record != nil {
		target = g.recordValue(h.result.record, true) + " = t"
	} else {
		p := g.place(true)
		target = p.name + " ^= " + g.convert("t", h.result.number, p.number)
	}
	g.line("{ %s t = %s(%s); %s; }", h.result.typeName(), h.name, strings.Join(arguments, ", "), target)
}

// recordValue returns one of the variables of a type.
func (g *generator) recordValue(r *record, toWrite bool) string {
	for {
		if o := pick(g, g.variables...); o.record == r && (!toWrite || !o.readOnly) {
			if o.length > 0 {
				o = o.element(g.index(o.length))
			}
			return o.name
		}
	}
}

func (g *generator) copyRecord() {
	o := pick(g, g.variables...)
	if o.record == nil {
		g.observe()
		return
	}
	from := g.recordValue(o.record, false)
	switch g.IntN(4) {
	case 0:
		from = "(" + o.record.name + "){0}"
	case 1:
		from = g.condition(1) + " ? " + from + " : " + g.recordValue(o.record, false)
	}
	g.line("%s = %s;", g.recordValue(o.record, true), from)
}

func (g *generator) moveArray() {
	if len(g.arrays) == 0 {
		g.assign()
		return
	}
	const count = "@(3 4 $i%5)" // from an offset of at most 4
	to, from := g.arrays[0], pick(g, g.arrays...)
	if other := pick(g, g.arrays...); !other.readOnly {
		to = other
	}
	pattern := pick(g, "for (uint j = 0, n = "+count+"; j < n; j++) TO[j + 2] = @(0 -1 $r FROM[j] FROM[j+3]);",
		"__builtin_memmove(TO + 1, FROM + @(0 2 4), "+count+" * sizeof($T));", "__builtin_memset(TO + 3, $i, "+count+" * sizeof($T));",
		"((SPACE uchar *)TO)[$i % (8 * sizeof($T))] ^= $r;", "vstoreLANES(vloadLANES(1, FROM) ^ $a, 0, TO + $i % 4);")
	pattern = strings.NewReplacer("TO", to.name, "FROM", from.name, "SPACE", to.space, "LANES", pick(g, "2", "3", "4")).Replace(pattern)
	g.line("%s", g.expand(pattern, to.number, 0))
}

func (g *generator) movePointer() {
	if len(g.arrays) == 0 {
		g.observe()
		return
	}
	a, other := pick(g, g.arrays...), pick(g, g.arrays...)
	if !other.readOnly && g.oneIn(3) {
		g.line("IF_GENERIC(anywhere = %s ? %s : anywhere;)", g.condition(1), other.pointer(g.index(arrayLength)))
		g.line("*anywhere ^= %s;", g.expression(a.number, 1))
		return
	}
	pattern := pick(g, "CURSOR = $p ? CURSOR : ARRAY + $i % 8;", "CURSOR = CURSOR < ARRAY + 7 ? CURSOR + 1 : ARRAY;",
		"for (; CURSOR != ARRAY && *CURSOR & 1; CURSOR--) MIX(*CURSOR);", "MIX(CURSOR - ARRAY);",
		"CURSOR = (SPACE $T *)((size_t)ARRAY + $i % 8 * sizeof($T));",
		"{ SPACE $T *t[3] = {CURSOR, 0, ARRAY + 5}; if (t[$i % 3]) CURSOR = t[$i % 3]; }")
	g.line("%s", g.expand(strings.NewReplacer("CURSOR", a.cursor, "ARRAY", a.name, "SPACE", a.space).Replace(pattern), a.number, 1))
}

func (g *generator) atomic() {
	if len(g.arrays) == 0 {
		g.assign()
		return
	}
	call := pick(g, "@(add sub xchg min max and or xor)(CELL, $e)", "@(inc dec)(CELL)", "cmpxchg(CELL, $p ? *CELL : $a, $e)")
	call = strings.ReplaceAll(call, "CELL", pick(g, "(global $T *)out", "(local $T *)shared"))
	g.line("MIX(atomic_%s);", g.expand(call, uintType.withSign(g.oneIn(2)), 1))
}
