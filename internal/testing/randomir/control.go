package randomir

import (
	"fmt"
	"slices"
	"strings"
)

// Bounds on the time that a program takes.
const (
	maxDepth  = 3
	maxRounds = 64   // of one block in one call
	maxCost   = 4000 // in instructions, of one call in all of its rounds
)

func (g *generator) statements(count int) {
	for range count {
		g.statement()
	}
}

func (g *generator) statement() {
	var choices []func()
	offer := func(weight int, allowed bool, statements ...func()) {
		if allowed {
			choices = append(choices, slices.Repeat(statements, weight)...)
		}
	}
	offer(8, true, g.arithmetic, g.access)
	offer(4, true, g.escape, g.call)
	offer(2, true, g.promise, g.floating, g.declare, g.bulk)
	offer(1, true, g.atomic, g.distance, g.walk, g.leave)
	offer(2, g.depth < maxDepth, g.conditional, g.loop)
	offer(1, g.depth < maxDepth, g.multiway, g.tangle)
	offer(5, g.has(Poison), g.poison)
	offer(3, g.has(Traps), g.trap)
	offer(1, g.has(AliasScopes), g.shiftUp)
	offer(1, g.has(LibraryNames), g.callNamesake)
	offer(1, g.has(GrowingStack), g.chain, g.variableArray)
	pick(g, choices...)()
}

// scope ends the life of the values and the memory that inner makes.
func (g *generator) scope(inner func()) {
	values, places, releases := len(g.values), len(g.places), len(g.releases)
	g.depth++
	inner()
	for _, release := range slices.Backward(g.releases[releases:]) {
		release()
	}
	g.depth--
	g.values, g.places, g.releases = g.values[:values], g.places[:places], g.releases[:releases]
}

func (g *generator) label() string {
	g.names++
	return fmt.Sprint("b", g.names)
}

func (g *generator) start(label string) {
	g.block = label
	fmt.Fprintf(&g.code, "%s:\n", label)
}

func (g *generator) jump(label string) { g.do("br label %%%s", label) }

func (g *generator) enter(label string) {
	g.jump(label)
	g.start(label)
}

func (g *generator) branch(condition value, yes, no string) {
	g.do("br %s, label %%%s, label %%%s", condition, yes, no)
}

// arms writes blocks that each compute a value, and the block where they join.
func (g *generator) arms(labels ...string) {
	t, join := pick(g, g.integers(), pick(g, g.palette...)), g.label()
	var incoming []string
	for _, label := range labels {
		g.start(label)
		g.scope(func() {
			g.statements(g.IntN(3))
			result := g.operand(t)
			incoming = append(incoming, fmt.Sprintf("[%s, %%%s]", result.name, g.block))
		})
		g.jump(join)
	}
	g.start(join)
	g.keep(g.let(t, "phi %s %s", t, strings.Join(incoming, ", ")))
}

func (g *generator) conditional() {
	yes, no := g.label(), g.label()
	g.branch(g.condition(), yes, no)
	g.arms(yes, no)
}

func (g *generator) multiway() {
	t, labels := g.intType(), []string{g.label(), g.label(), g.label()}
	count, step := 1<<min(t.bits, 2), int64(1+2*g.IntN(1000)) // odd, so that the cases differ
	selector := g.binary("mul", g.resize("zext", g.below(count+1), t.bits), number(t, step))
	cases := make([]string, count)
	for i := range cases {
		cases[i] = fmt.Sprintf("%s, label %%%s", number(t, int64(i)*step), labels[(i+1)%len(labels)])
	}
	g.do("switch %s, label %%%s [%s]", selector, labels[0], strings.Join(cases, " "))
	g.arms(labels...)
}

// repeat runs inner count times, which is at least once and at most as often as stated.
func (g *generator) repeat(count value, most int, inner func(round value)) {
	before, head, latch, after, next := g.block, g.label(), g.label(), g.label(), g.local(i32)
	g.enter(head)
	round := g.let(i32, "phi i32 [0, %%%s], [%s, %%%s]", before, next.name, latch)
	g.rounds *= most
	g.scope(func() { inner(round) })
	g.rounds /= most
	g.enter(latch)
	g.do("%s = add nuw nsw %s, 1", next.name, round)
	g.branch(g.compare("ult", next, count), head, after)
	g.start(after)
}

// loop carries two values that trade places in each round, and may leave early.
func (g *generator) loop() {
	const most = 4
	t := g.integers()
	count, x, y := g.resize("zext", g.below(most), 32), g.operand(t), g.operand(t)
	before, head, latch, after := g.block, g.label(), g.label(), g.label()
	next, first, second, sum := g.local(i32), g.local(t), g.local(t), g.local(t)
	g.enter(head)
	round := g.let(i32, "phi i32 [0, %%%s], [%s, %%%s]", before, next.name, latch)
	g.do("%s = phi %s [%s, %%%s], [%s, %%%s]", first.name, t, x.name, before, second.name, latch)
	g.do("%s = phi %s [%s, %%%s], [%s, %%%s]", second.name, t, y.name, before, pick(g, first, sum).name, latch)
	var goesOn value
	g.rounds *= most
	g.scope(func() {
		g.values = append(g.values, round, first, second)
		g.statements(1 + g.IntN(4))
		g.do("%s = add %s, %s", sum.name, first, g.operand(t).name)
		goesOn = g.binary("or", g.condition(), g.condition())
	})
	g.rounds /= most
	g.branch(goesOn, latch, after)
	g.start(latch)
	g.do("%s = add nsw %s, 1", next.name, round)
	g.branch(g.compare("ult", round, count), head, after)
	g.start(after)
	g.keep(pick(g, first, sum))
}

// tangle is a loop with two ways in.
func (g *generator) tangle() {
	const steps = 3
	ways, left, after := [2]string{g.label(), g.label()}, g.alloca(i32), g.label()
	g.store(number(i32, steps), left)
	g.branch(g.condition(), ways[0], ways[1])
	for i, label := range ways {
		g.start(label)
		g.rounds *= 2
		g.scope(g.statement)
		g.rounds /= 2
		rest := g.with("sub", g.load(left), 1)
		g.store(rest, left)
		g.branch(g.compare("ne", rest, number(i32, 0)), ways[1-i], after)
	}
	g.start(after)
}

// rarely writes a block that seldom runs, and that end has to leave the function from.
func (g *generator) rarely(end func()) {
	exit, rest := g.label(), g.label()
	scrambled := g.with("mul", g.with("add", g.operand(i32), g.IntN(1<<20)), 0x3C6EF35F)
	g.branch(g.compare("ult", scrambled, number(i32, 1<<30)), exit, rest)
	g.start(exit)
	end()
	g.start(rest)
}

func (g *generator) leave() { g.rarely(g.finish) }

func (g *generator) trap() {
	g.rarely(func() {
		g.record(one)
		switch g.IntN(3) {
		case 0:
			g.intrinsic(nil, "trap")
		case 1:
			g.intrinsic(nil, "ubsantrap", number(i8, 3))
		default:
			g.share("declare void @llvm.trap()")
			g.share("define internal spir_func void @fail() noinline noreturn {\n  call void @llvm.trap()\n  unreachable\n}")
			g.do("call spir_func void @fail()")
		}
		g.do("unreachable")
	})
}
