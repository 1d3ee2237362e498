package optimize_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes random programs as a compiler does without optimizing. They have defined behaviour for any input,
// if their buffers hold bufferWords words.
type generator struct {
	*rand.Rand
	code     strings.Builder
	serial   int
	counters []string // the variables of the loops around here, which stay within 0 to 31
	loops    []loopExits
	callee   string
	hints    strings.Builder
}

type loopExits struct{ next, done string }

const (
	bufferWords = 256
	variables   = 4
)

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.code, format+"\n", args...) }

func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprintf("%s%d", prefix, g.serial)
}

func (g *generator) emit(format string, args ...any) string {
	result := g.name("%v")
	g.line("%s = %s", result, fmt.Sprintf(format, args...))
	return result
}

func (g *generator) start(label string) { g.line("br label %%%s\n%[1]s:", label) }

// program returns a module whose function f takes two buffers and a number. With restrict, the buffers must differ.
func program(seed uint64, restrict bool) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.line(`@table = internal addrspace(2) constant {[4 x i32], [6 x i16], i32} {[4 x i32] [i32 3, i32 -1, i32 70000, i32 0], ` +
		`[6 x i16] [i16 1, i16 2, i16 -3, i16 4, i16 5, i16 6], i32 9}
		@shared = internal addrspace(1) global [8 x i32] zeroinitializer`)
	g.function("internal", "g", "", oneOf(g, "", "", "noinline"))
	g.callee = "g"
	g.function("", "f", map[bool]string{true: "noalias"}[restrict], "")
	return g.code.String() + g.hints.String()
}

func (g *generator) function(linkage, name, promise, attribute string) {
	g.line("define %s i32 @%s(ptr addrspace(1) %s %%p, ptr addrspace(1) %[3]s %%q, i32 %%x) %s {", linkage, name, promise, attribute)
	g.line("%%array = alloca [8 x i32]\nstore [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8], ptr %%array")
	for i := range variables {
		g.line("%%a%d = alloca i32\nstore i32 %s, ptr %%a%[1]d", i, oneOf(g, "%x", "%x", "0", "5"))
	}
	for depth := range 3 {
		g.line("%%i%d = alloca i32", depth)
	}
	g.statements(3)
	sum := "0"
	for i := range variables {
		sum = g.emit("add i32 %s, %s", g.emit("mul i32 %s, 31", sum), g.emit("load i32, ptr %%a%d", i))
	}
	g.line("ret i32 %s\n}", g.emit("xor i32 %s, %s", sum, g.emit("load i32, %s", g.address(true))))
}

func (g *generator) constant() string {
	return fmt.Sprint(oneOf(g, 0, 1, -1, 2, 3, 7, 8, 16, 255, -16, 1000, 1<<31-1, -1<<31, int(g.Int32())))
}

// small returns a number from 0 to 31.
func (g *generator) small() string {
	switch choice := g.IntN(5); {
	case choice < 3 && len(g.counters) > 0:
		return g.emit("load i32, ptr %s", oneOf(g, g.counters...))
	case choice == 3:
		return fmt.Sprint(g.IntN(32))
	}
	return g.emit("and i32 %s, 31", g.expression(0))
}

// index returns one from 0 to 127, perhaps by way of a sum that wraps around.
func (g *generator) index() string {
	switch flags := oneOf(g, "", "nsw", "nuw nsw"); g.IntN(5) {
	case 0:
		return g.emit("add %s i32 %s, %d", flags, g.emit("add %s i32 %s, %s", flags, g.small(), g.small()), g.IntN(64))
	case 1:
		return g.emit("%s i32 %s, %d", oneOf(g, "or", "add "+flags), g.emit("shl %s i32 %s, 2", flags, g.small()), g.IntN(4))
	case 2:
		return g.emit("add i32 %s, -2147483647", g.emit("add i32 %s, 2147483647", g.small()))
	case 3:
		return g.emit("sub %s i32 64, %s", flags, g.emit("mul %s i32 %s, 2", flags, g.small()))
	}
	return g.small()
}

// address returns a pointer to a word, with its type.
func (g *generator) address(mayBeConstant bool) string {
	element := func(pointer, base, index string) string {
		if g.IntN(3) > 0 {
			return pointer + " " + g.emit("getelementptr i32, %s %s, i64 %s", pointer, base, g.emit("%s i32 %s to i64", oneOf(g, "sext", "zext"), index))
		}
		return pointer + " " + g.emit("getelementptr i32, %s %s, i32 %s", pointer, base, index)
	}
	const global, generic = "ptr addrspace(1)", "ptr addrspace(4)"
	switch choice := g.IntN(9); {
	case choice < 2:
		return element("ptr", "%array", g.emit("and i32 %s, 7", g.small()))
	case choice == 2 && mayBeConstant:
		return element("ptr addrspace(2)", "@table", g.emit("and i32 %s, 7", g.small()))
	case choice == 3:
		return element(global, "@shared", fmt.Sprint(g.IntN(2)))
	case choice == 4:
		return element(global, g.emit("select i1 %s, %s %%p, %[2]s %%q", g.condition(0), global), fmt.Sprint(g.IntN(3)))
	case choice == 5:
		named := g.address(false)
		if strings.HasPrefix(named, generic) {
			return named
		}
		return generic + " " + g.emit("addrspacecast %s to %s", named, generic)
	case choice == 6 && g.IntN(2) == 0:
		return "ptr " + g.emit("select i1 %s, ptr %%a%d, %s", g.condition(0), g.IntN(variables), element("ptr", "%array", fmt.Sprint(g.IntN(8))))
	case choice == 6:
		return element(global, oneOf(g, "%p", "%q"), fmt.Sprint(g.IntN(3)))
	}
	return element(global, oneOf(g, "%p", "%q"), g.index())
}

func (g *generator) expression(depth int) string {
	if depth == 0 {
		if g.IntN(5) == 0 {
			return g.constant()
		}
		return g.emit("load i32, ptr %%a%d", g.IntN(variables))
	}
	x := g.expression(depth - 1)
	switch g.IntN(12) {
	case 0:
		return g.emit("%s i32 %s, %d", oneOf(g, "udiv", "sdiv", "urem", "srem"), x, oneOf(g, 1, 2, 3, 7, 10, 16, -5, -8, 1<<31-1))
	case 1:
		return g.emit("%s i32 %s, %s", oneOf(g, "shl", "lshr", "ashr"), x, g.small())
	case 2:
		return g.rotation(x)
	case 3:
		narrow := oneOf(g, "i8", "i16")
		return g.emit("%s %s %s to i32", oneOf(g, "sext", "zext"), narrow, g.emit("trunc i32 %s to %s", x, narrow))
	case 4:
		y := g.expression(0)
		return g.emit("select i1 %s, i32 %s, i32 %s", g.emit("icmp %s i32 %s, %s", g.predicate(), x, y), oneOf(g, x, y, "1"), oneOf(g, x, y, "0"))
	case 5:
		return g.wide(x)
	case 6, 7:
		return g.emit("add i32 %s, %s", x, g.emit("load i32, %s", g.address(true)))
	case 8:
		return g.emit("%s i1 %s to i32", oneOf(g, "sext", "zext"), g.condition(1))
	}
	return g.emit("%s i32 %s, %s", oneOf(g, "add", "sub", "mul", "and", "or", "xor"), x, oneOf(g, x, g.constant(), g.expression(depth-1), g.small()))
}

func (g *generator) rotation(x string) string {
	up := g.small()
	down := g.emit("and i32 %s, 31", g.emit("sub i32 %d, %s", oneOf(g, 32, 32, 0, 31), up))
	return g.emit("%s i32 %s, %s", oneOf(g, "or", "xor", "add"), g.emit("shl i32 %s, %s", x, up), g.emit("lshr i32 %s, %s", x, down))
}

func (g *generator) wide(x string) string {
	long := g.emit("%s i32 %s to i64", oneOf(g, "sext", "zext"), x)
	switch g.IntN(3) {
	case 0:
		long = g.emit("ashr i64 %s, %d", g.emit("shl i64 %s, 32", long), 28+g.IntN(8))
	case 1:
		long = g.emit("mul i64 %s, 4294967311", long)
	}
	divisor := oneOf(g, "1000", "-7", g.emit("zext i32 %s to i64", g.emit("or i32 %s, 2", g.expression(0))))
	return g.emit("trunc i64 %s to i32", g.emit("%s i64 %s, %s", oneOf(g, "udiv", "sdiv", "urem", "srem"), long, divisor))
}

func (g *generator) predicate() string {
	return oneOf(g, "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
}

func (g *generator) condition(depth int) string {
	switch choice := g.IntN(6); {
	case choice == 0 && depth > 0: // && or ||
		first, before, second, after := g.condition(depth-1), g.name("b"), g.name("b"), g.name("b")
		isOr := g.IntN(2) == 0
		g.start(before)
		g.line("br i1 %s, label %%%s, label %%%s\n%[3]s:", g.emit("xor i1 %s, %t", first, !isOr), after, second)
		other, last := g.condition(depth-1), g.name("b")
		g.start(last)
		g.start(after)
		return g.emit("phi i1 [%t, %%%s], [%s, %%%s]", isOr, before, other, last)
	case choice < 3:
		return g.emit("icmp %s i32 %s, %s", g.predicate(), g.small(), g.small())
	}
	return g.emit("icmp %s i32 %s, %s", g.predicate(), g.expression(depth), g.expression(0))
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(3) {
		g.statement(depth)
	}
}

func (g *generator) statement(depth int) {
	switch choice := g.IntN(14); {
	case choice < 4 && depth > 0:
		g.loop(depth - 1)
	case choice == 4 && depth > 0:
		g.branch(depth - 1)
	case choice == 5 && len(g.loops) > 0: // break, continue, or a goto out of several loops
		exits, rest := oneOf(g, g.loops...), g.name("b")
		g.line("br i1 %s, label %%%s, label %%%s\n%[3]s:", g.condition(1), oneOf(g, exits.next, exits.done), rest)
	case choice == 6 && g.callee != "" && len(g.loops) < 2:
		result := g.emit("call i32 @%s(ptr addrspace(1) %s, ptr addrspace(1) %%q, i32 %s)", g.callee, oneOf(g, "%p", "%q"), g.expression(1))
		g.line("store i32 %s, ptr %%a%d", result, g.IntN(variables))
	case choice == 7:
		g.line("store i8 %s, %s", g.emit("trunc i32 %s to i8", g.expression(1)), g.address(false))
	case choice == 8:
		cell := g.address(false)
		g.line("store i32 %s, %s", g.emit("add i32 %s, %s", g.emit("load i32, %s", cell), g.expression(1)), cell)
	case choice == 9:
		g.line("store i32 %s, %s", g.expression(1), g.address(false))
	case choice == 10 && g.IntN(3) == 0:
		g.emit("atomicrmw add ptr addrspace(1) %s, i32 %s monotonic", oneOf(g, "%p", "%q", "@shared"), g.expression(0))
	default:
		g.line("store i32 %s, ptr %%a%d", g.expression(2), g.IntN(variables))
	}
}

func (g *generator) branch(depth int) {
	arms, after := []string{g.name("b"), g.name("b")}, g.name("b")
	if g.IntN(3) == 0 {
		g.line("switch i32 %s, label %%%s [i32 0, label %%%s i32 1, label %%%s i32 2, label %%%[3]s]", g.emit("and i32 %s, 3", g.small()), after, arms[0], arms[1])
	} else {
		g.line("br i1 %s, label %%%s, label %%%s", g.condition(1), arms[0], arms[1])
	}
	for _, arm := range arms {
		g.line("%s:", arm)
		if g.IntN(3) > 0 {
			g.statements(depth)
		}
		g.line("br label %%%s", after)
	}
	g.line("%s:", after)
}

// loop counts up or down between two small numbers, and tests at its top or at its bottom.
func (g *generator) loop(depth int) {
	counter, top, body, exits := fmt.Sprintf("%%i%d", len(g.counters)), g.name("b"), g.name("b"), loopExits{g.name("b"), g.name("b")}
	first, last := g.emit("and i32 %s, 3", g.small()), g.emit("add i32 %s, 4", g.emit("and i32 %s, %d", g.small(), oneOf(g, 3, 7)))
	test, step := oneOf(g, "slt", "sle", "ult", "ule", "ne"), oneOf(g, 1, 1, 2, 3)
	if test == "ne" {
		step = 1
	}
	if g.IntN(4) == 0 {
		first, last, step = g.emit("add i32 %s, 4", last), g.emit("add i32 %s, 4", first), -step
		test = strings.Replace(test, "l", "g", 1)
	}
	goesOn := func() string { return g.emit("icmp %s i32 %s, %s", test, g.emit("load i32, ptr %s", counter), last) }
	testsFirst := g.IntN(4) > 0
	g.line("store i32 %s, ptr %s", first, counter)
	g.start(top)
	if testsFirst {
		g.line("br i1 %s, label %%%s, label %%%s\n%[2]s:", goesOn(), body, exits.done)
	}
	g.counters, g.loops = append(g.counters, counter), append(g.loops, exits)
	g.statements(depth)
	g.counters, g.loops = g.counters[:len(g.counters)-1], g.loops[:len(g.loops)-1]
	g.start(exits.next)
	g.line("store i32 %s, ptr %s", g.emit("add %s i32 %s, %d", oneOf(g, "", "nsw"), g.emit("load i32, ptr %s", counter), step), counter)
	if testsFirst {
		g.line("br label %%%s%s\n%s:", top, g.hint(), exits.done)
	} else {
		g.line("br i1 %s, label %%%s, label %%%s%s\n%[3]s:", goesOn(), top, exits.done, g.hint())
	}
}

func (g *generator) hint() string {
	hint := oneOf(g, "", "", "", `enable"`, `disable"`, `count", i32 2`, `count", i32 3`)
	if hint == "" {
		return ""
	}
	node := g.name("!")
	fmt.Fprintf(&g.hints, "%s = distinct !{%[1]s, !{!\"llvm.loop.unroll.%s}}\n", node, hint)
	return ", !llvm.loop " + node
}
