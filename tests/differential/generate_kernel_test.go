package differential

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Every kernel has these parameters, and runs as one work-item. What it leaves in out is its result. Records go in
// scratch, since a copy may change their padding.
const (
	parameters = "global uchar *out, global const uchar *in, global uchar *scratch, local uint *shared, Arguments arguments"

	bufferSize    = 4096
	argumentsSize = 48
	arrayLength   = 8
)

// preamble starts every program. Intel's runtime cannot divide in more than 64 bits, so it is given a loop for that.
const preamble = `#pragma OPENCL FP_CONTRACT OFF
typedef struct { char c; int4 v; ushort s[3]; long l; } Arguments;
#define MIX(x) { ulong mixed = (x); hash = hash * 0x9e3779b97f4a7c15UL + mixed; }
#if __OPENCL_C_VERSION__ >= 200
#define IF_GENERIC(x) x
#else
#define IF_GENERIC(x)
#endif
#ifdef FROM_SOURCE
typedef unsigned _BitInt(128) Wide;
static __attribute__((noinline)) Wide divide(Wide a, Wide b, bool aNegative, bool bNegative) {
  Wide quotient = 0;
  if (aNegative) a = -a;
  if (bNegative) b = -b;
  for (int i = 127; i >= 0; i--)
    if (a >> i >= b) { a -= b << i; quotient |= (Wide)1 << i; }
  return aNegative != bNegative ? -quotient : quotient;
}
#define QUOTIENT(a, b) divide(a, b, (a) < 0, (b) < 0)
#define REMAINDER(a, b) ((Wide)(a) - QUOTIENT(a, b) * (Wide)(b))
#else
#define QUOTIENT(a, b) ((a) / (b))
#define REMAINDER(a, b) ((a) % (b))
#endif
`

var argumentsRecord = &record{name: "Arguments", fields: []object{
	{name: "c", number: number{bits: 8, lanes: 1, signed: true}},
	{name: "v", number: number{bits: 32, lanes: 4, signed: true}},
	{name: "s", number: number{bits: 16, lanes: 1}, length: 3},
	{name: "l", number: ulongType.withSign(true)},
}}

// An array has a cursor, a pointer that is always at one of its elements. A kernel's arrays have one element type.
type array struct {
	object
	space, cursor string
}

func (a array) pointer(index string) string { return "&" + a.element(index).name }

type helper struct {
	name       string
	array      array // it is passed a pointer into this
	parameters []object
	result     object
}

// A generator writes one kernel, with its types, tables and helpers.
type generator struct {
	*rand.Rand
	seed    uint64
	precise bool // whether to use _BitInt
	text    strings.Builder
	indent  int
	symbols int
	written int // bytes of out
	helpers []helper

	// What the function at hand can use.
	variables []object
	arrays    []array
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.text, strings.Repeat("  ", g.indent)+format+"\n", args...)
}

// symbol returns a name that no other kernel has.
func (g *generator) symbol(prefix string) string {
	g.symbols++
	return fmt.Sprintf("%s%d_%d", prefix, g.seed, g.symbols)
}

func kernelName(seed uint64) string { return fmt.Sprint("kernel", seed) }

// generate returns a program with one kernel for each seed. A kernel depends on its own seed alone.
func generate(seeds []uint64) string {
	text := preamble
	for _, seed := range seeds {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed}
		g.precise = g.oneIn(2)
		g.kernel()
		text += "\n" + g.text.String()
	}
	return text
}

// input returns bytes for a kernel's arguments, rich in the values at which arithmetic has its edges.
func input(seed uint64, launch int) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(1+launch)))}
	data := make([]byte, bufferSize+8)
	for at := 0; at < bufferSize; {
		size := pick(g, 1, 2, 4, 8)
		at &^= size - 1
		top := uint64(1) << (8*size - 1)
		binary.LittleEndian.PutUint64(data[at:], pick(g, 0, ^uint64(0), top, top-1, g.Uint64N(40), g.Uint64(), g.Uint64(), g.Uint64()))
		at += size
	}
	return data[:bufferSize]
}

func (g *generator) kernel() {
	var inner *record
	if g.oneIn(2) {
		inner = g.newUnion()
	} else if g.oneIn(3) {
		inner = g.newStruct(nil)
	}
	r := inner
	if inner == nil || g.oneIn(2) {
		r = g.newStruct(inner)
	}
	element := g.scalarType()
	arrays := []array{g.newArray("private", element), g.newArray(pick(g, "global", "local", "constant"), element)}
	second := object{name: g.symbol("record"), record: r, length: pick(g, 0, 0, 2), readOnly: g.oneIn(3)}
	if second.readOnly {
		g.line("constant %s = %s;", second.declaration(), g.initializer(second, g.constant))
	}
	for range g.IntN(3) {
		g.helper(pick(g, arrays...), r)
	}

	g.line("kernel void %s(%s) {", kernelName(g.seed), parameters)
	g.indent++
	g.line("ulong hash = *(global const ulong *)in;")
	g.line("*shared = in[9];")
	g.written = 4 // for atomics
	g.begin(object{name: "arguments", record: argumentsRecord}, object{name: "(*shared)", number: uintType})
	results := []object{g.declare(object{name: "r", record: r})}
	switch {
	case second.readOnly:
		g.variables = append(g.variables, second)
	case g.oneIn(2):
		g.line("global %s *%s = (global %[1]s *)scratch;", r.name, second.name)
		second.length = 2
		g.variables = append(g.variables, second)
		results = append(results, second.element("in[3] % 2"))
	default:
		results = append(results, g.declare(second))
	}
	for i := range 3 {
		results = append(results, g.declare(object{name: fmt.Sprint("v", i), number: g.anyType(), length: pick(g, 0, 0, 0, 0, 0, 2)}))
	}
	results = append(results, g.declareArrays(arrays)...)
	g.statements(5+g.IntN(3), position{})
	g.line("done: MIX(*shared);")
	for _, o := range append(results, object{name: "hash", number: ulongType}) {
		g.output(o)
	}
	g.indent--
	g.line("}")
}

// begin starts the scope of a function, which has hash and in.
func (g *generator) begin(variables ...object) {
	g.line("uint i0 = 0, i1 = 0, fuel = 0, zero = 0;")
	g.variables = append(variables, object{name: "hash", number: ulongType, readOnly: true})
}

func (g *generator) newArray(space string, element number) array {
	a := array{object{name: g.symbol("array"), number: element, length: arrayLength, readOnly: space == "constant"}, space, space + "Cursor"}
	if a.readOnly {
		g.line("constant %s = %s;", a.declaration(), g.initializer(a.object, g.constant))
	}
	return a
}

// declareArrays returns those whose contents must be copied to out. The first array is private.
func (g *generator) declareArrays(arrays []array) (results []object) {
	for _, a := range arrays {
		switch a.space {
		case "global":
			g.line("global %s *%s = (global %[1]s *)(out + %[3]d);", a.number, a.name, g.reserve(a.number, a.length))
		case "private", "local":
			g.line("%s %s;", a.space, a.declaration())
			g.line("for (int j = 0; j < %d; j++) %s[j] = (%s)[j];", a.length, a.name, g.inputPointer(a.object))
			results = append(results, a.object)
		}
		g.line("%s %s *%s = %s;", a.space, a.number, a.cursor, a.pointer(g.index(a.length)))
		g.variables = append(g.variables, a.object, object{name: "(*" + a.cursor + ")", number: a.number, readOnly: a.readOnly})
	}
	g.line("%s *anywhere = %s;", arrays[0].number, arrays[0].name)
	g.arrays = arrays
	return results
}

func (g *generator) inputPointer(o object) string {
	return fmt.Sprintf("(global const %s *)(in + %d)", o.typeName(), 64*g.IntN(32))
}

func (g *generator) declare(o object) object {
	var value string
	switch {
	case o.length > 0 && g.oneIn(2):
		value = g.initializer(o, g.constant)
	case o.length > 0 || o.number.precise || g.oneIn(6):
		value = g.initializer(o, g.leaf)
	default:
		value = "*" + g.inputPointer(o)
	}
	g.line("%s = %s;", o.declaration(), value)
	g.variables = append(g.variables, o)
	return o
}

func (g *generator) initializer(o object, value func(number) string) string {
	var parts []string
	switch {
	case o.length > 0:
		for range pick(g, o.length, o.length, 1+g.IntN(o.length)) {
			parts = append(parts, g.initializer(o.element(""), value))
		}
	case o.record == nil:
		return value(o.number)
	case o.record.union:
		member := pick(g, o.record.fields...)
		parts = append(parts, "."+member.name+" = "+g.initializer(member, value))
	default:
		for _, f := range o.record.fields {
			parts = append(parts, g.initializer(f, value))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (g *generator) helper(a array, r *record) {
	h := helper{name: g.symbol("helper"), array: a, parameters: []object{{name: "x", number: g.anyType()}, {name: "y", number: g.anyType()}}}
	if g.oneIn(2) {
		h.parameters[1] = object{name: "y", record: r}
	}
	h.result = pick(g, h.parameters...)
	specifiers := pick(g, "static", "static __attribute__((noinline))", "__attribute__((noinline))")
	g.line("%s %s %s(global const uchar *in, ulong hash, %s %s *p, %s, %s) {", specifiers,
		h.result.typeName(), h.name, a.space, a.number, h.parameters[0].declaration(), h.parameters[1].declaration())
	g.indent++
	g.begin(h.parameters[0], h.parameters[1], object{name: "(*p)", number: a.number, readOnly: a.readOnly})
	others := g.helpers
	g.helpers = nil // it may lack what they must be passed
	if specifiers != "static" && g.oneIn(4) {
		g.tangle(position{nesting: maxNesting})
	} else {
		g.statements(1+g.IntN(2), position{nesting: 1})
	}
	g.helpers = append(others, h)
	result := h.result
	for result.record != nil || result.length > 0 {
		if result.length > 0 {
			result = result.element("0")
		} else {
			result = result.field(pick(g, result.record.fields...))
		}
	}
	g.line("done: %s ^= %s;", result.name, g.convert("hash", ulongType, result.number))
	g.line("return %s;", h.result.name)
	g.indent--
	g.line("}")
}

// reserve returns the offset of new room in out.
func (g *generator) reserve(n number, count int) int {
	offset := (g.written + n.size() - 1) / n.size() * n.size()
	g.written = offset + count*n.size()
	return offset
}

// output stores all of an object but its padding.
func (g *generator) output(o object) {
	switch n := o.number; {
	case o.length > 3:
		g.line("for (int j = 0; j < %d; j++) ((global %s *)(out + %d))[j] = %s[j];", o.length, n, g.reserve(n, o.length), o.name)
	case o.length > 0:
		for i := range o.length {
			g.output(o.element(fmt.Sprint(i)))
		}
	case o.record != nil && o.record.union:
		g.output(o.field(pick(g, o.record.fields...)))
	case o.record != nil:
		for _, f := range o.record.fields {
			g.output(o.field(f))
		}
	case n.precise:
		if g.output(object{name: o.name, number: ulongType}); n.bits > 64 {
			g.output(object{name: o.name + " >> 64", number: ulongType})
		}
	case n.lanes == 3:
		g.line("vstore3(%s, 0, (global %s *)(out + %d));", o.name, n.withLanes(1), g.reserve(n, 1))
	default:
		g.line("*(global %s *)(out + %d) = %s;", n, g.reserve(n, 1), o.name)
	}
}
