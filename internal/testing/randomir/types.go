package randomir

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
)

type kind uint8

const (
	integer kind = iota
	float
	vector
	array
	record
	pointer
)

// A typ is an LLVM type with its layout.
type typ struct {
	text        string
	kind        kind
	bits        int    // of a number, or of a vector's lanes
	members     []*typ // of a vector, an array or a record
	offsets     []int
	packed      bool
	size, align int
	dense       bool // every bit of it in memory has a value, so that it can be read as any other type
}

func (t *typ) String() string    { return t.text }
func (t *typ) isAggregate() bool { return t.kind == array || t.kind == record }
func (t *typ) lanes() int        { return len(t.members) }

func (t *typ) scalar() *typ {
	if t.kind == vector {
		return t.members[0]
	}
	return t
}

// like returns the type of t's shape that has other lanes.
func (t *typ) like(lane *typ) *typ {
	if t.kind == vector {
		return vectorOf(lane, t.lanes())
	}
	return lane
}

// suffix is how the name of an intrinsic spells t.
func (t *typ) suffix() string {
	switch t.kind {
	case vector:
		return fmt.Sprint("v", t.lanes(), t.scalar().suffix())
	case float:
		return fmt.Sprint("f", t.bits)
	}
	return t.text
}

var (
	i1, i8, i16, i32, i64 = intOf(1), intOf(8), intOf(16), intOf(32), intOf(64)

	f32 = &typ{text: "float", kind: float, bits: 32, size: 4, align: 4, dense: true}
	f64 = &typ{text: "double", kind: float, bits: 64, size: 8, align: 8, dense: true}
)

func powerOfTwoAbove(n int) int { return 1 << bits.Len(uint(n-1)) }
func roundUp(n, step int) int   { return (n + step - 1) / step * step }

// alignAt returns the alignment of an address that lies offset bytes after one with this alignment.
func alignAt(align, offset int) int { return (align | offset) & -(align | offset) }

// intOf gives wide integers the host's layout. They are kept out of aggregates unless the module states that layout.
func intOf(width int) *typ {
	size := powerOfTwoAbove((width + 7) / 8)
	return &typ{text: fmt.Sprint("i", width), bits: width, size: size, align: size, dense: 8*size == width}
}

func vectorOf(lane *typ, lanes int) *typ {
	size := powerOfTwoAbove((lane.bits*lanes + 7) / 8)
	return &typ{
		text: fmt.Sprintf("<%d x %s>", lanes, lane), kind: vector, bits: lane.bits, members: slices.Repeat([]*typ{lane}, lanes),
		size: size, align: size, dense: 8*size == lane.bits*lanes,
	}
}

func arrayOf(element *typ, count int) *typ {
	t := recordOf(false, slices.Repeat([]*typ{element}, count)...)
	t.text, t.kind = fmt.Sprintf("[%d x %s]", count, element), array
	return t
}

func recordOf(packed bool, members ...*typ) *typ {
	t := &typ{kind: record, members: members, packed: packed, align: 1, dense: true}
	filled := 0
	for _, member := range members {
		if !packed {
			t.size, t.align = roundUp(t.size, member.align), max(t.align, member.align)
		}
		t.offsets = append(t.offsets, t.size)
		t.size, filled, t.dense = t.size+member.size, filled+member.size, t.dense && member.dense
	}
	t.size = roundUp(t.size, t.align)
	t.text, t.dense = t.enclose(list(members)), t.dense && filled == t.size
	return t
}

func pointerIn(s space) *typ {
	return &typ{text: "ptr" + s.String(), kind: pointer, size: 8, align: 8}
}

// enclose puts the brackets of t's kind around its members.
func (t *typ) enclose(members string) string {
	switch {
	case t.kind == vector:
		return "<" + members + ">"
	case t.kind == array:
		return "[" + members + "]"
	case t.packed:
		return "<{ " + members + " }>"
	}
	return "{ " + members + " }"
}

func list[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

func (g *generator) intType() *typ {
	if g.has(OddTypes) && g.oneIn(4) {
		return intOf(pick(g, 2, 7, 24, 33, 48, 65, 96, 128))
	}
	return pick(g, i1, i8, i16, i32, i32, i64)
}

func (g *generator) vectorType(lane *typ) *typ {
	if g.has(OddTypes) && g.oneIn(4) {
		return vectorOf(lane, pick(g, 1, 5, 6, 20))
	}
	return vectorOf(lane, pick(g, 2, 2, 3, 4, 4, 8))
}

// integers returns a type to compute in.
func (g *generator) integers() *typ {
	t := g.intType()
	if g.oneIn(4) && t.bits <= 64 {
		return g.vectorType(t)
	}
	return t
}

// newType returns a type for memory, made of those in the palette so far.
func (g *generator) newType() *typ {
	member := func() *typ {
		small := slices.DeleteFunc(slices.Clone(g.palette), func(t *typ) bool { return t.size > 32 })
		if len(small) > 0 && g.oneIn(2) {
			return pick(g, small...)
		}
		return g.leafType()
	}
	switch g.IntN(4) {
	case 0:
		return g.leafType()
	case 1:
		return arrayOf(member(), 1+g.IntN(4))
	}
	members := make([]*typ, 1+g.IntN(4))
	for i := range members {
		members[i] = member()
	}
	t := recordOf(g.oneIn(3), members...)
	if g.oneIn(2) {
		name := "%" + g.symbol("t")
		g.top("%s = type %s", name, t)
		t.text = name
	}
	return t
}

func (g *generator) leafType() *typ {
	switch t := g.intType(); {
	case g.has(OddLayout) && g.oneIn(4):
		return intOf(128)
	case g.oneIn(5):
		return g.vectorType(pick(g, i1, i8, i16, i32, i64, f32))
	case g.oneIn(5) || t.bits > 64:
		return pick(g, f32, f64)
	default:
		return t
	}
}

// objectType returns the type of a variable.
func (g *generator) objectType() *typ {
	switch g.IntN(6) {
	case 0:
		return arrayOf(pick(g, i8, i16, i32, i64), 4+g.IntN(12))
	case 1:
		return arrayOf(pick(g, g.palette...), 2+g.IntN(2))
	}
	return pick(g, g.palette...)
}

// number returns an integer constant, in every lane of a vector.
func number(t *typ, n int64) value { return bigNumber(t, big.NewInt(n)) }

func bigNumber(t *typ, n *big.Int) value {
	if t.kind == vector {
		return value{t, t.enclose(list(slices.Repeat([]value{bigNumber(t.scalar(), n)}, t.lanes())))}
	}
	return value{t, new(big.Int).Mod(n, bit(t.bits)).String()}
}

func bit(position int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(position)) }

// literal returns a constant, often one at an edge of its range.
func (g *generator) literal(t *typ) value {
	switch {
	case t.kind == float:
		return value{t, fmt.Sprintf("0x%016X", math.Float64bits(float64(g.IntN(2000)-1000)/8))}
	case t.kind != integer && g.oneIn(6):
		return value{t, "zeroinitializer"}
	case t.kind != integer:
		members := make([]value, len(t.members))
		for i, member := range t.members {
			members[i] = g.literal(member)
		}
		return value{t, t.enclose(list(members))}
	}
	n := big.NewInt(int64(g.IntN(5) - 2))
	if g.oneIn(2) {
		return bigNumber(t, n.Mul(big.NewInt(g.Int64()), big.NewInt(g.Int64())))
	}
	return bigNumber(t, n.Add(n, pick(g, new(big.Int), bit(t.bits-1), bit(g.IntN(t.bits)))))
}
