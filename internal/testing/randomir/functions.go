package randomir

import (
	"fmt"
	"slices"
	"strings"
)

// A function takes out, one, and its parameters. It calls only those that were made before it.
type function struct {
	name     string
	result   *typ // nil if it has none
	inMemory bool // the result is stored through a first parameter, %result
	params   []parameter
	cost     int // the most instructions that a call runs
}

// A parameter is a value, or if it has a type to hold, a place.
type parameter struct {
	place
	attributes string
}

func (f *function) returns() string {
	if f.result == nil || f.inMemory {
		return "void"
	}
	return f.result.text
}

// operands lists what a call passes, or the definition takes.
func (f *function) operands(result value, values []value) string {
	texts := []string{out.String(), one.String()}
	if f.inMemory {
		texts = slices.Insert(texts, 0, fmt.Sprintf("ptr sret(%s) %s", f.result, result.name))
	}
	for i, v := range values {
		texts = append(texts, v.text+f.params[i].attributes+" "+v.name)
	}
	return strings.Join(texts, ", ")
}

func (g *generator) begin(f *function) {
	g.body = &body{function: f, block: "entry", values: []value{one}, places: slices.Clone(g.variables), rounds: 1}
	g.places = append(g.places, g.scratch())
}

func (g *generator) end(header string) {
	g.finish()
	g.top("define %s {\nentry:\n%s%s}", header, &g.allocas, &g.code)
}

// finish returns from the function.
func (g *generator) finish() {
	switch f := g.function; {
	case f.inMemory:
		g.do("store %s, ptr %%result, align %d", g.operand(f.result), f.result.align)
	case f.result != nil:
		g.do("ret %s", g.operand(f.result))
		return
	}
	g.do("ret void")
}

func (g *generator) helper() *function {
	f := &function{name: g.symbol("f"), result: pick(g, nil, g.integers(), g.integers(), pick(g, g.palette...))}
	f.inMemory = f.result != nil && f.result.isAggregate() && g.oneIn(2)
	g.begin(f)
	var values []value
	for range 1 + g.IntN(4) {
		p := g.parameter()
		f.params, values = append(f.params, p), append(values, p.address)
		if p.holds != nil {
			g.places = append(g.places, p.place)
		} else {
			g.keep(p.address)
		}
	}
	g.statements(2 + g.IntN(5))
	g.end(fmt.Sprintf("%s spir_func %s @%s(%s) %s", pick(g, "internal", "internal", "dso_local", "weak_odr"), f.returns(), f.name,
		f.operands(value{name: "%result"}, values), pick(g, "", "noinline", "noinline", "alwaysinline")))
	return f
}

func (g *generator) parameter() (p parameter) {
	t := pick(g, g.palette...)
	switch g.IntN(6) {
	case 0:
		p.address = g.local(t)
	case 1, 2:
		p.address = g.local(g.integers())
		if p.address.kind == integer && p.address.bits < 32 {
			p.attributes = pick(g, "", " signext", " zeroext")
		}
	case 3:
		p.place = place{address: g.local(pointerIn(private)), holds: t, align: t.align}
		p.attributes = fmt.Sprintf(" byval(%s) align %d", t, t.align)
	default:
		s := pick(g, private, private, global, constant, local, generic)
		p.place = place{g.local(pointerIn(s)), t, s, s, pick(g, 1, t.align), s == constant || g.oneIn(4)}
		p.attributes = pick(g, "", " noundef", fmt.Sprintf(" align %d", p.align))
	}
	return p
}

func (g *generator) call() {
	affordable := slices.DeleteFunc(slices.Clone(g.functions), func(f *function) bool { return f.cost*g.rounds > maxCost })
	if len(affordable) > 0 {
		g.callOf(pick(g, affordable...))
	}
}

func (g *generator) callOf(f *function) {
	args := make([]value, len(f.params))
	for i, p := range f.params {
		if p.holds == nil {
			args[i] = g.operand(p.address.typ)
			continue
		}
		p.readOnly = p.readOnly || strings.Contains(p.attributes, "byval") // what the callee writes is its copy
		args[i] = g.placeLike(p.place).address
	}
	var result place
	if f.inMemory {
		result = g.alloca(f.result)
	}
	g.function.cost += f.cost * g.rounds
	instruction := fmt.Sprintf("call spir_func %s @%s(%s)", f.returns(), f.name, f.operands(result.address, args))
	if f.returns() != "void" {
		g.keep(g.let(f.result, "%s", instruction))
		return
	}
	g.do("%s", instruction)
	if f.inMemory {
		g.keep(g.load(result))
	}
}

// callNamesake calls a function that has the name and the type of one of libc's.
func (g *generator) callNamesake() {
	name := pick(g, "abs", "ffs", "isdigit", "toascii")
	g.share("define spir_func i32 @%s(i32 %%x) noinline nobuiltin {\n  %%y = add i32 %%x, 100\n  ret i32 %%y\n}", name)
	g.keep(g.let(i32, "call spir_func i32 @%s(%s) nobuiltin", name, g.operand(i32)))
}

func (g *generator) kernel() {
	g.begin(&function{})
	in := place{value{pointerIn(constant), "%in"}, arrayOf(i64, InputSize/8), constant, constant, 16, true}
	g.do("%s = load i32, %s", one.name, in.address)
	for range 4 {
		g.keep(g.load(g.pun(in)))
	}
	g.places = append(g.places, in)
	g.statements(3 + g.IntN(4))
	for _, f := range g.functions {
		g.callOf(f)
		g.statement()
	}
	g.end(fmt.Sprintf("spir_kernel void @%s(%s, %s)", g.prefix, out, in.address))
}
