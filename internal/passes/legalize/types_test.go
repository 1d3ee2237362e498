package legalize_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
)

// step applies one random operation to x.
func (p *program) step(t *rapid.T, s shape, x string) (shape, string) {
	switch op := oneOf(t, "add", "mul", "shl", "resize", "bitcast", "sub", "lshr", "ashr", "icmp", "udiv", "sdiv", "urem", "srem", "and",
		"or", "xor", "float", "call", "phi", "member", "lanes", "shuffle", "freeze"); op {
	case "shl", "lshr", "ashr":
		return s, p.emit("%s %s %s, %s", op, s, x, p.below(t, s, int(s.width)))
	case "udiv", "sdiv", "urem", "srem":
		divisor := p.operand(t, s, drawLanesOf(s, func() *big.Int {
			if number := drawNumber(t, s); number.Sign() != 0 {
				return number
			}
			return big.NewInt(1)
		}))
		return s, p.emit("%s %s %s, %s", op, s, x, divisor)
	case "resize":
		return p.resize(s, x, drawWidth(t), oneOf(t, "zext", "sext"))
	case "bitcast":
		return p.bitcast(t, s, x)
	case "icmp":
		y := oneOf(t, p.draw(t, s), p.emit("xor %s %s, %s", s, x, p.below(t, s, 2)))
		test := p.emit("icmp %s %s %s, %s", oneOf(t, "slt", "ult", "eq", "ne", "ugt", "uge", "ule", "sgt", "sge", "sle"), s, x, y)
		p.output(s.integers(1), test)
		return s, p.emit("select %s %s, %s %s, %s %s", s.integers(1), test, s, x, s, p.draw(t, s))
	case "float":
		float := shape{oneOf[uint32](t, 32, 64, 16), s.lanes, true}
		p.output(float, p.emit("%s %s %s to %s", oneOf(t, "uitofp", "sitofp"), s, x, float))
		return s, x
	case "call", "phi", "member", "freeze":
		return s, p.move(t, op, s, x)
	case "lanes", "shuffle":
		return p.rearrange(t, op, s, x)
	default:
		return s, p.emit("%s %s %s, %s", op, s, x, p.draw(t, s))
	}
}

func (p *program) resize(s shape, x string, width uint32, op string) (shape, string) {
	if width == s.width {
		return s, x
	} else if width < s.width {
		op = "trunc"
	}
	return s.integers(width), p.emit("%s %s %s to %s", op, s, x, s.integers(width))
}

func (p *program) bitcast(t *rapid.T, s shape, x string) (shape, string) {
	total := int(s.width) * s.count()
	choices := []shape{{uint32(total), 0, false}}
	for lanes := 1; lanes <= min(total, 130); lanes++ {
		if total%lanes == 0 {
			choices = append(choices, shape{uint32(total / lanes), lanes, false})
		}
	}
	to := oneOf(t, choices...)
	if to.width == 16 || to.width == 32 || to.width == 64 {
		float := shape{to.width, to.lanes, true}
		s, x = float, p.emit("bitcast %s %s to %s", s, x, float)
	}
	return p.resize(to, p.emit("bitcast %s %s to %s", s, x, to), min(to.width, 400), "")
}

// move passes x through a call, a loop or an aggregate.
func (p *program) move(t *rapid.T, how string, s shape, x string) string {
	other, n := p.draw(t, s), p.names
	p.names++
	switch how {
	case "freeze":
		return p.emit("freeze %s %s", s, x)
	case "call":
		fmt.Fprintf(&p.top, "define %[1]s @g%[2]d(%[1]s %%x, %[1]s %%y) {\n%%r = sub %[1]s %%x, %%y\nret %[1]s %%r\n}\n", s, n)
		return p.emit("call %[1]s @g%[2]d(%[1]s %[3]s, %[1]s %[4]s)", s, n, x, other)
	case "phi":
		fmt.Fprintf(&p.body, `br label %%pre%[2]d
pre%[2]d: br label %%loop%[2]d
loop%[2]d:
%%a%[2]d = phi %[1]s [%[3]s, %%pre%[2]d], [%%sum%[2]d, %%loop%[2]d]
%%b%[2]d = phi %[1]s [%[4]s, %%pre%[2]d], [%%a%[2]d, %%loop%[2]d]
%%i%[2]d = phi i3 [0, %%pre%[2]d], [%%next%[2]d, %%loop%[2]d]
%%sum%[2]d = add %[1]s %%a%[2]d, %%b%[2]d
%%next%[2]d = add i3 %%i%[2]d, 2
switch i3 %%next%[2]d, label %%loop%[2]d [i3 -2, label %%done%[2]d i3 1, label %%loop%[2]d]
done%[2]d:
`, s, n, x, other)
		return fmt.Sprintf("%%sum%d", n)
	}
	record := fmt.Sprintf("{ i1, [0 x i64], [2 x %s], i8 }", s)
	slot := p.emit("alloca %s", record)
	whole := p.emit("insertvalue %s zeroinitializer, %s %s, 2, 1", record, s, x)
	whole = p.emit("select i1 %s, %[2]s %s, %[2]s { i1 true, [0 x i64] undef, [2 x %[4]s] zeroinitializer, i8 3 }", p.draw(t, shape{width: 1}), record, whole, s)
	fmt.Fprintf(&p.body, "store %s %s, ptr %s\n", record, whole, slot)
	if oneOf(t, true, false) {
		return p.emit("load %s, ptr %s", s, p.emit("getelementptr %s, ptr %s, i1 false, i32 2, i5 1", record, slot))
	}
	return p.emit("extractvalue %s %s, 2, 1", record, p.emit("load %s, ptr %s", record, slot))
}

func (p *program) rearrange(t *rapid.T, how string, s shape, x string) (shape, string) {
	if s.lanes == 0 {
		return s, x
	}
	if how == "lanes" {
		index := shape{width: drawWidth(t)}
		lane := p.emit("extractelement %s %s, %s %s", s, x, index, p.below(t, index, s.lanes))
		return s, p.emit("insertelement %s %s, %s %s, %s %s", s, x, s.scalar(), lane, index, p.below(t, index, s.lanes))
	}
	mask := make([]string, max(drawLanes(t), 1))
	for i := range mask {
		mask[i] = fmt.Sprint("i32 ", rapid.IntRange(0, 2*s.lanes-1).Draw(t, "lane"))
	}
	return shape{s.width, len(mask), false},
		p.emit("shufflevector %[1]s %s, %[1]s %[3]s, <%d x i32> <%s>", s, x, p.draw(t, s), len(mask), strings.Join(mask, ", "))
}

func TestOperationsKeepTheirValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, s := &program{}, drawIntegers(t)
		x := p.draw(t, s)
		for range rapid.IntRange(1, 4).Draw(t, "steps") {
			s, x = p.step(t, s, x)
			p.output(p.resize(s, x, s.width+9, "zext")) // shows any spare bit that is set
		}
		p.output(s, x)
		expectSame(t, p.source(), p.data)
	})
}

func TestFloatsConvertToAnyWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, from := &program{}, drawFloats(t).scalar()
		to := from.integers(drawWidth(t))
		p.output(p.resize(to, p.emit("%s %s %s to %s", oneOf(t, "fptosi", "fptoui"), from, p.draw(t, from), to), to.width+9, "zext"))
		expectSame(t, p.source(), p.data)
	})
}

// Halfway between two floats the even one wins, and the lowest bit of all is enough to tip it.
func TestWideIntegersRoundOnce(t *testing.T) {
	for constant, lowest := range map[string]int{"u0x100000100000000000000000000000": 0, "u0x100000100000000000000000000001": 1} {
		source := inFunction("gptr %p", "%r = uitofp i128 "+constant+" to float; store float %r, gptr %p")
		expectMemory(t, source, counting(4), []int{lowest, 0, 0x80, 0x79})
	}
}

func TestSwitchOnAnyWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, s := &program{}, drawIntegers(t).scalar()
		first := drawNumber(t, s)
		second := new(big.Int).SetBit(first, int(s.width-1), 1-first.Bit(int(s.width-1)))
		selector := p.operand(t, s, []*big.Int{oneOf(t, first, second, drawNumber(t, s))})
		fmt.Fprintf(&p.body, "switch %[1]s %s, label %%join [%[1]s %[3]s, label %%a %[1]s %[4]s, label %%b]\n", s, selector,
			eval.Signed(first, s.width), eval.Signed(second, s.width))
		p.body.WriteString("a: br label %join\nb: br label %join\njoin:\n")
		p.output(shape{width: 8}, p.emit("phi i8 [1, %%entry], [2, %%a], [3, %%b]"))
		expectSame(t, p.source(), p.data)
	})
}

// drawRecord returns a random type, a constant of it, and the indices and type of one scalar or vector in it.
func drawRecord(t *rapid.T, depth int) (typeText, constant, path string, leaf shape) {
	if depth == 0 || oneOf(t, false, false, true) {
		leaf = drawIntegers(t)
		lanes := make([]string, leaf.count())
		for i := range lanes {
			lanes[i] = fmt.Sprint(leaf.scalar(), " ", eval.Signed(drawNumber(t, leaf), leaf.width))
		}
		if leaf.lanes == 0 {
			return leaf.String(), lanes[0], "", leaf
		}
		return leaf.String(), fmt.Sprintf("%s <%s>", leaf, strings.Join(lanes, ", ")), "", leaf
	}
	typeText, constant, path, leaf = drawRecord(t, depth-1)
	if oneOf(t, false, true) {
		typeText = fmt.Sprintf("[2 x %s]", typeText)
		return typeText, fmt.Sprintf("%s [%s, %[2]s]", typeText, constant), ", i32 1" + path, leaf
	}
	firstType, first, _, _ := drawRecord(t, depth-1)
	empty, braces := oneOf(t, "[0 x i64]", "[0 x <6 x i16>]", "{}", "i8", "[3 x [0 x i16]]"), oneOf(t, "{ %s, %s, %s }", "<{ %s, %s, %s }>")
	typeText = fmt.Sprintf(braces, firstType, empty, typeText)
	return typeText, typeText + " " + fmt.Sprintf(braces, first, empty+" zeroinitializer", constant), ", i32 2" + path, leaf
}

func TestVariablesKeepTheirLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := &program{}
		record, constant, path, leaf := drawRecord(t, 3)
		fmt.Fprintf(&p.top, "@g = addrspace(1) global %s\n@at = addrspace(1) global gptr getelementptr (%s, gptr @g, i32 0%s)\n", constant, record, path)
		m := parse(t, p.source())
		size := m.Layout.Size(m.Globals[0].Elem)
		bytes := shape{8, int(size), false}
		if size > 4096 {
			return
		}
		to, _ := p.place(make([]byte, size), 1)
		fmt.Fprintf(&p.body, "store [%d x i8] %s, gptr %s, align 1\n", size, p.emit("load [%d x i8], gptr @g", bytes.lanes), to)
		to, _ = p.place(make([]byte, size), 1)
		fmt.Fprintf(&p.body, "store %s %s, gptr %s, align 1\n", record, p.emit("load %s, gptr @g", record), to)
		p.output(leaf, p.emit("load %s, gptr %s, align 1", leaf, p.emit("load gptr, gptr @at")))
		expectSame(t, p.source(), p.data)
		after := legalized(t, p.source())
		if got := after.Layout.Size(after.Globals[0].Elem); got != size {
			t.Fatalf("%s takes %d bytes, not %d", record, got, size)
		}
	})
}

func TestLongVector(t *testing.T) {
	data := make([]byte, 2048)
	for i := range data {
		data[i] = byte(i * i >> 3)
	}
	expectSame(t, `define void @f(gptr %p) {
  %bytes = load <1024 x i8>, gptr %p
  %odd = trunc <1024 x i8> %bytes to <1024 x i1>
  %mask = bitcast <1024 x i1> %odd to i1024
  %moved = lshr i1024 %mask, 77
  %flags = bitcast i1024 %moved to <1024 x i1>
  %kept = select <1024 x i1> %flags, <1024 x i8> %bytes, <1024 x i8> zeroinitializer
  %to = getelementptr <1024 x i8>, gptr %p, i64 1
  store <1024 x i8> %kept, gptr %to
  ret void
}`, data)
}
