package differential

import (
	"fmt"
	"strconv"
)

// A number is an integer type, or a vector of them.
type number struct {
	bits, lanes int
	signed      bool
	precise     bool // a _BitInt, which no vector or builtin takes
}

var (
	uintType  = number{bits: 32, lanes: 1}
	ulongType = number{bits: 64, lanes: 1}
)

func (n number) String() string {
	if n.precise && n.signed {
		return fmt.Sprintf("_BitInt(%d)", n.bits)
	}
	if n.precise {
		return fmt.Sprintf("unsigned _BitInt(%d)", n.bits)
	}
	name := map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}[n.bits] + n.suffix()
	if n.signed {
		return name
	}
	return "u" + name
}

func (n number) suffix() string {
	if n.lanes == 1 {
		return ""
	}
	return strconv.Itoa(n.lanes)
}

func (n number) withSign(signed bool) number { n.signed = signed; return n }
func (n number) withLanes(lanes int) number  { n.lanes = lanes; return n }
func (n number) withBits(bits int) number    { n.bits = bits; return n }

// wrapping is the type in which arithmetic on n cannot overflow: C would promote a ushort to a signed int.
func (n number) wrapping() number {
	if n.lanes == 1 && n.bits < 32 && !n.precise {
		return uintType
	}
	return n.withSign(false)
}

// size is also the alignment. It is not for a _BitInt, whose layout differs between clangs.
func (n number) size() int {
	if n.lanes == 3 {
		return n.bits / 2
	}
	return n.bits / 8 * n.lanes
}

// A record is a struct, or a union whose members all have one size and no padding.
type record struct {
	name   string
	union  bool
	fields []object
}

// An object is a variable or a field: a number or a record, or an array of either.
type object struct {
	name     string // an expression, for a variable
	number   number
	record   *record
	length   int // zero if it is no array
	readOnly bool
}

func (o object) typeName() string {
	if o.record != nil {
		return o.record.name
	}
	return o.number.String()
}

func (o object) declaration() string {
	if o.length > 0 {
		return fmt.Sprintf("%s %s[%d]", o.typeName(), o.name, o.length)
	}
	return o.typeName() + " " + o.name
}

func (o object) element(index string) object {
	o.name, o.length = o.name+"["+index+"]", 0
	return o
}

func (o object) field(f object) object {
	f.name, f.readOnly = o.name+"."+f.name, o.readOnly
	return f
}

func (g *generator) scalarType() number {
	return number{bits: pick(g, 8, 16, 32, 32, 64), lanes: 1, signed: g.oneIn(2)}
}

// vectorType keeps to 32 bytes, as wider vectors cost drivers much time.
func (g *generator) vectorType() number {
	for {
		if n := g.scalarType().withLanes(pick(g, 2, 2, 3, 4, 4, 8, 16)); n.size() <= 32 {
			return n
		}
	}
}

func (g *generator) storableType() number {
	if g.oneIn(3) {
		return g.vectorType()
	}
	return g.scalarType()
}

func (g *generator) anyType() number {
	if g.precise && g.oneIn(3) {
		bits := pick(g, 3, 4, 7, 12, 17, 24, 31, 33, 40, 48, 63, 65, 96, 127, 128, 128)
		return number{bits: bits, lanes: 1, signed: g.oneIn(2), precise: true}
	}
	return g.storableType()
}

func (g *generator) newStruct(inner *record) *record {
	r := &record{name: g.symbol("Struct")}
	for i := range 2 + g.IntN(2) {
		r.fields = append(r.fields, object{name: fmt.Sprint("f", i), number: g.storableType(), length: pick(g, 0, 0, 0, 0, 2, 3)})
	}
	if inner != nil {
		r.fields[g.IntN(len(r.fields))] = object{name: "inner", record: inner}
	}
	g.defineRecord(r, "struct"+pick(g, "", "", "", " __attribute__((packed))", " __attribute__((aligned(64)))"))
	return r
}

func (g *generator) newUnion() *record {
	r, size := &record{name: g.symbol("Union"), union: true}, pick(g, 8, 16)
	for i := range 3 {
		member := object{name: fmt.Sprint("m", i), number: g.scalarType()}
		if count := size / member.number.size(); g.oneIn(2) {
			member.length = count
		} else {
			member.number.lanes = count
		}
		r.fields = append(r.fields, member)
	}
	g.defineRecord(r, "union")
	return r
}

func (g *generator) defineRecord(r *record, keyword string) {
	members := ""
	for _, f := range r.fields {
		members += f.declaration() + "; "
	}
	g.line("typedef %s { %s} %s;", keyword, members, r.name)
}
