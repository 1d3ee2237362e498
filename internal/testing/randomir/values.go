package randomir

import (
	"fmt"
	"slices"
	"strings"
)

// A value is an operand. It prints with its type.
type value struct {
	*typ
	name string
}

func (v value) String() string { return v.text + " " + v.name }

// body is the state of writing one function.
type body struct {
	function      *function
	allocas, code strings.Builder
	block         string  // the label of the current one
	values        []value // that dominate it. None is poison or an aggregate
	places        []place // likewise, each of which holds a value
	releases      []func()
	depth         int // of statements
	rounds        int // the most times that the current block runs in one call
}

// The values that every function has.
var (
	out = value{pointerIn(global), "%out"}
	one = value{i32, "%one"}
)

func (g *generator) do(format string, args ...any) {
	g.function.cost += g.rounds
	fmt.Fprintf(&g.code, "  "+format+"\n", args...)
}

func (g *generator) local(t *typ) value {
	g.names++
	return value{t, fmt.Sprintf("%%v%d", g.names)}
}

// let writes an instruction that has a result.
func (g *generator) let(t *typ, format string, args ...any) value {
	v := g.local(t)
	g.do("%s = %s", v.name, fmt.Sprintf(format, args...))
	return v
}

func (g *generator) binary(op string, x, y value) value {
	return g.let(x.typ, "%s %s, %s", op, x, y.name)
}

func (g *generator) with(op string, x value, n int) value {
	return g.binary(op, x, number(x.typ, int64(n)))
}

func (g *generator) compare(predicate string, x, y value) value {
	return g.let(x.like(i1), "icmp %s %s, %s", predicate, x, y.name)
}

func (g *generator) choose(condition, x, y value) value {
	return g.let(x.typ, "select %s, %s, %s", condition, x, y)
}

func (g *generator) cast(op string, x value, t *typ) value {
	if x.text == t.text {
		return x
	}
	return g.let(t, "%s %s to %s", op, x, t)
}

// resize changes the width of integers, by the given extension if they grow.
func (g *generator) resize(extension string, x value, width int) value {
	if width < x.bits {
		extension = "trunc"
	}
	return g.cast(extension, x, x.like(intOf(width)))
}

// intrinsic calls one, by its whole name after "llvm.". A nil result is void.
func (g *generator) intrinsic(result *typ, name string, args ...value) value {
	params := make([]*typ, len(args))
	for i, arg := range args {
		params[i] = arg.typ
	}
	if result == nil {
		g.share("declare void @llvm.%s(%s)", name, list(params))
		g.do("call void @llvm.%s(%s)", name, list(args))
		return value{}
	}
	g.share("declare %s @llvm.%s(%s)", result, name, list(params))
	return g.let(result, "call %s @llvm.%s(%s)", result, name, list(args))
}

// apply calls an intrinsic that is overloaded on its first operand, and returns that type.
func (g *generator) apply(name string, args ...value) value {
	return g.intrinsic(args[0].typ, name+"."+args[0].suffix(), args...)
}

func (g *generator) reduce(op string, x value) value {
	return g.intrinsic(x.scalar(), "vector.reduce."+op+"."+x.suffix(), x)
}

// operand returns a value of any type but a pointer's, mostly one that depends on the input.
func (g *generator) operand(t *typ) value {
	if g.oneIn(6) {
		return g.literal(t)
	}
	if t.isAggregate() {
		whole := g.literal(t)
		for range min(len(t.members), 2) {
			i := g.IntN(len(t.members))
			whole = g.let(t, "insertvalue %s, %s, %d", whole, g.operand(t.members[i]), i)
		}
		return whole
	}
	alike := slices.DeleteFunc(slices.Clone(g.values), func(v value) bool { return v.text != t.text })
	if len(alike) > 0 && !g.oneIn(3) {
		return pick(g, alike...)
	}
	bits := g.reshape(g.bitsOf(pick(g, g.values...)), t.lanes())
	return g.cast("bitcast", g.resize(pick(g, "zext", "sext"), bits, t.bits), t)
}

func (g *generator) bitsOf(x value) value { return g.cast("bitcast", x, x.like(intOf(x.bits))) }

// reshape makes integers into a vector of this many lanes, or with 0 into a scalar.
func (g *generator) reshape(x value, lanes int) value {
	switch {
	case x.lanes() == lanes:
		return x
	case lanes == 0:
		return g.let(x.scalar(), "extractelement %s, %s", x, g.below(x.lanes()))
	case x.kind != vector:
		x = g.resize("zext", x, min(x.bits, 64))
		t := vectorOf(x.typ, lanes)
		return g.let(t, "insertelement %s, %s, %s", g.literal(t), x, g.below(lanes))
	}
	mask := make([]value, lanes)
	for i := range mask {
		mask[i] = number(i32, g.Int64N(int64(2*x.lanes())))
	}
	return g.let(vectorOf(x.scalar(), lanes), "shufflevector %s, %s, <%d x i32> <%s>", x, g.literal(x.typ), lanes, list(mask))
}

// below returns an index that is less than count.
func (g *generator) below(count int) value {
	t := pick(g, i32, i64)
	scalars := slices.DeleteFunc(slices.Clone(g.values), func(v value) bool { return v.kind != integer })
	if g.oneIn(2) {
		return number(t, g.Int64N(int64(count)))
	}
	return g.with("urem", g.resize("zext", pick(g, scalars...), t.bits), count)
}

// condition returns one that holds about half of the time.
func (g *generator) condition() value { return g.comparison(g.intType()) }

func (g *generator) comparison(t *typ) value {
	return g.compare(pick(g, "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"), g.operand(t), g.operand(t))
}

// keep offers a result to later statements, and often records it.
func (g *generator) keep(v value) {
	if v.isAggregate() {
		for range min(len(v.members), 2) {
			i := g.IntN(len(v.members))
			g.keep(g.let(v.members[i], "extractvalue %s, %d", v, i))
		}
		return
	}
	g.values = append(g.values, v)
	if !g.oneIn(3) {
		g.record(v)
	}
}

// record folds every bit of v into one of the words in the first half of the output.
func (g *generator) record(v value) {
	v = g.bitsOf(v)
	if v.bits > 64 {
		v = g.binary("xor", v, g.with("lshr", v, 64))
	}
	v = g.resize("zext", v, 64)
	if v.kind == vector {
		weights := make([]value, v.lanes())
		for i := range weights {
			weights[i] = number(i64, int64(2*i+1))
		}
		v = g.reduce("add", g.binary("mul", v, value{v.typ, v.enclose(list(weights))}))
	}
	g.share(`define internal spir_func void @record(ptr addrspace(1) %%out, i32 %%slot, i64 %%value) noinline {
  %%word = getelementptr inbounds i64, ptr addrspace(1) %%out, i32 %%slot
  %%old = load i64, ptr addrspace(1) %%word
  %%scaled = mul i64 %%old, 31
  %%new = add i64 %%scaled, %%value
  store i64 %%new, ptr addrspace(1) %%word
  ret void
}`)
	g.do("call spir_func void @record(%s, i32 %d, %s)", out, g.IntN(OutputSize/2/8), v)
}
