package legalize_test

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
)

// call declares and calls an intrinsic. Each argument is a type and a value.
func (p *program) call(result any, name string, args ...string) string {
	types := make([]string, len(args))
	for i, arg := range args {
		types[i], _, _ = strings.Cut(arg, "\t")
	}
	fmt.Fprintf(&p.top, "declare %s @llvm.%s(%s)\n", result, name, strings.Join(types, ", "))
	if result == "void" {
		fmt.Fprintf(&p.body, "call void @llvm.%s(%s)\n", name, strings.Join(args, ", "))
		return ""
	}
	return p.emit("call %s @llvm.%s(%s)", result, name, strings.Join(args, ", "))
}

func arg(typ, value any) string { return fmt.Sprint(typ, "\t", value) }

func number(n int) *big.Int { return big.NewInt(int64(n)) }

// binaryDigits spells a number's bits, the highest first.
func binaryDigits(x *big.Int, width uint32) string {
	return fmt.Sprintf("%0*b", width, eval.Wrap(x, width))
}

func fromDigits(digits string) *big.Int {
	x, _ := new(big.Int).SetString(digits, 2)
	return x
}

func reversed(digits string, unit int) *big.Int {
	chunks := slices.Collect(slices.Chunk([]byte(digits), unit))
	slices.Reverse(chunks)
	return fromDigits(string(slices.Concat(chunks...)))
}

// definition gives one lane of an intrinsic. The operands are signed if the name starts with s, or is abs.
type definition struct {
	operands int
	compute  func(width uint32, signed bool, x, y, z *big.Int) *big.Int
}

func exactly(op func(z, x, y *big.Int) *big.Int, finish string) definition {
	return definition{2, func(width uint32, signed bool, x, y, _ *big.Int) *big.Int {
		exact := op(new(big.Int), x, y)
		switch near := eval.Clamp(exact, width, signed); finish {
		case "saturate":
			return near
		case "overflow":
			return number(near.Cmp(exact) & 1)
		}
		return exact
	}}
}

func onDigits(compute func(digits string) *big.Int) definition {
	return definition{1, func(width uint32, _ bool, x, _, _ *big.Int) *big.Int { return compute(binaryDigits(x, width)) }}
}

func funnel(left bool) definition {
	return definition{3, func(width uint32, _ bool, x, y, z *big.Int) *big.Int {
		start := int(new(big.Int).Mod(z, number(int(width))).Int64())
		if !left {
			start = int(width) - start
		}
		return fromDigits((binaryDigits(x, width) + binaryDigits(y, width))[start:][:width])
	}}
}

func greater(_, x, y *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) }

func lesser(_, x, y *big.Int) *big.Int { return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp) }

func integerDefinitions() map[string]definition {
	definitions := map[string]definition{
		"abs":        {1, func(_ uint32, _ bool, x, _, _ *big.Int) *big.Int { return new(big.Int).Abs(x) }},
		"ctpop":      onDigits(func(d string) *big.Int { return number(strings.Count(d, "1")) }),
		"ctlz":       onDigits(func(d string) *big.Int { return number(len(d) - len(strings.TrimLeft(d, "0"))) }),
		"cttz":       onDigits(func(d string) *big.Int { return number(len(d) - len(strings.TrimRight(d, "0"))) }),
		"bitreverse": onDigits(func(d string) *big.Int { return reversed(d, 1) }),
		"bswap":      onDigits(func(d string) *big.Int { return reversed(d, 8) }),
		"fshl":       funnel(true),
		"fshr":       funnel(false),
		"clmul": exactly(func(z, x, y *big.Int) *big.Int {
			for i := range y.BitLen() {
				z.Xor(z, new(big.Int).Lsh(new(big.Int).Mul(x, number(int(y.Bit(i)))), uint(i)))
			}
			return z
		}, ""),
	}
	for _, sign := range []string{"s", "u"} {
		for name, op := range map[string]func(z, x, y *big.Int) *big.Int{"add": (*big.Int).Add, "sub": (*big.Int).Sub, "mul": (*big.Int).Mul} {
			definitions[sign+name+".with.overflow"] = exactly(op, "overflow")
			definitions[sign+strings.Replace(name, "mul", "mul.fix", 1)+".sat"] = exactly(op, "saturate")
		}
		definitions[sign+"max"], definitions[sign+"min"] = exactly(greater, ""), exactly(lesser, "")
		definitions[sign+"cmp"] = exactly(func(_, x, y *big.Int) *big.Int { return number(x.Cmp(y)) }, "")
		definitions[sign+"shl.sat"] = exactly(func(z, x, y *big.Int) *big.Int { return z.Lsh(x, uint(y.Uint64())) }, "saturate")
	}
	return definitions
}

func TestIntegerIntrinsics(t *testing.T) {
	definitions := integerDefinitions()
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) { checkIntegerIntrinsic(t, name, definitions[name]) }))
	}
}

func checkIntegerIntrinsic(t *rapid.T, name string, def definition) {
	p, s, signed := &program{}, shape{drawWidth(t), oneOf(t, 0, 0, 2, 0, 1), false}, name[0] == 's' || name == "abs"
	switch name {
	case "bswap":
		s.width = (s.width + 15) &^ 15
	case "clmul":
		s.width = min(s.width, 33)
	}
	var operands [3][]*big.Int
	var args []string
	for i := range operands {
		operands[i] = drawLanesOf(s, func() *big.Int { return drawNumber(t, s) })
		if i == 1 && name[1:] == "shl.sat" {
			operands[i] = drawLanesOf(s, func() *big.Int { return number(rapid.IntRange(0, int(s.width)-1).Draw(t, "amount")) })
		}
		if i == 1 && def.operands == 3 && oneOf(t, false, true) { // a rotation
			operands[1], args = operands[0], append(args, args[0])
		} else if i < def.operands {
			args = append(args, arg(s, p.operand(t, s, operands[i])))
		}
	}
	result, value := s, ""
	switch {
	case strings.HasSuffix(name, "overflow"):
		result = s.integers(1)
		pair := fmt.Sprintf("{ %s, %s }", s, result)
		value = p.emit("extractvalue %s %s, 1", pair, p.call(pair, name, args...))
	case name[1:] == "cmp":
		result = s.integers(oneOf[uint32](t, 2, 8, 32))
		value = p.call(result, name, args...)
	case strings.Contains(name, "fix"):
		value = p.call(s, name, append(args, arg("i32", 0))...)
	default:
		value = p.call(s, name, args...)
	}
	lanes := make([]*big.Int, s.count())
	for i := range lanes {
		x, y := operands[0][i], operands[1][i]
		if signed {
			x, y = eval.Signed(x, s.width), eval.Signed(y, s.width)
		}
		lanes[i] = def.compute(s.width, signed, x, y, operands[2][i])
	}
	p.expect(t, result, value, lanes)
}

// expect holds a value to these lanes.
func (p *program) expect(t tester, s shape, value string, lanes []*big.Int) {
	offset := p.output(s, value)
	want := p.unchanged()
	expectAt(want, offset, s, lanes...)
	expectMemory(t, p.source(), p.data, want)
}

func TestIntegerReductions(t *testing.T) {
	operations := map[string]func(z, x, y *big.Int) *big.Int{"add": (*big.Int).Add, "mul": (*big.Int).Mul, "and": (*big.Int).And,
		"or": (*big.Int).Or, "xor": (*big.Int).Xor, "smax": greater, "umax": greater, "smin": lesser, "umin": lesser}
	rapid.Check(t, func(t *rapid.T) {
		p, s, name := &program{}, shape{drawWidth(t), oneOf(t, 4, 1, 6), false}, oneOf(t, slices.Sorted(maps.Keys(operations))...)
		lanes := drawLanesOf(s, func() *big.Int { return drawNumber(t, s) })
		value := p.call(s.scalar(), "vector.reduce."+name, arg(s, p.operand(t, s, lanes)))
		for i := range lanes {
			if name[0] == 's' {
				lanes[i] = eval.Signed(lanes[i], s.width)
			}
			if i > 0 {
				lanes[0] = operations[name](new(big.Int), lanes[0], lanes[i])
			}
		}
		p.expect(t, s.scalar(), value, lanes[:1])
	})
}

func (s shape) toFloat(bits *big.Int) float64 {
	return ir.FromBits(ir.NewTypes().FloatOf(s.width), bits.Uint64()).Float64()
}

func (s shape) fromFloat(x float64) *big.Int {
	return eval.Uint(ir.Float(ir.NewTypes().FloatOf(s.width), x).Imm).Bits
}

// class returns the bit that llvm.is.fpclass has for a number.
func (s shape) class(bits *big.Int) int {
	x, fraction := s.toFloat(bits), map[uint32]int{16: 10, 32: 23, 64: 52}[s.width]
	if math.IsNaN(x) {
		return int(bits.Bit(fraction - 1))
	}
	size := slices.Index([]bool{x == 0, math.Abs(x) < s.toFloat(number(1<<fraction)), !math.IsInf(x, 0), true}, true)
	if math.Signbit(x) {
		return 5 - size
	}
	return 6 + size
}

// floatLane defines one lane of an intrinsic on floats. It returns nil where several results are right.
func floatLane(name string, s, result shape, xBits, yBits *big.Int, n int64) *big.Int {
	x, y := s.toFloat(xBits), s.toFloat(yBits)
	var r float64
	switch name {
	case "is.fpclass":
		return number(int(n >> s.class(xBits) & 1))
	case "fptosi.sat", "fptoui.sat":
		if math.IsNaN(x) {
			return number(0)
		}
		return eval.Clamp(eval.Truncate(x), result.width, name == "fptosi.sat")
	case "llround", "llrint":
		if !(math.Abs(x) < 1<<63) {
			return nil
		}
		return eval.Truncate(map[string]float64{"llround": math.Round(x), "llrint": math.RoundToEven(x)}[name])
	case "minimumnum", "maximumnum":
		if math.IsNaN(x) {
			x = y
		} else if math.IsNaN(y) {
			y = x
		}
		fallthrough
	case "minimum", "maximum":
		r = map[string]float64{"min": min(x, y), "max": max(x, y)}[name[:3]]
	case "ldexp":
		r = math.Ldexp(x, int(max(min(n, 1e6), -1e6)))
	case "frexp":
		r, _ = math.Frexp(x)
	case "modf":
		if _, r = math.Modf(x); math.IsInf(x, 0) {
			r = math.Copysign(0, x)
		}
	}
	if math.IsNaN(r) {
		r = math.NaN()
		if !strings.HasSuffix(name, "imum") {
			return nil
		}
	}
	return s.fromFloat(r)
}

func TestFloatIntrinsics(t *testing.T) {
	for _, name := range []string{"is.fpclass", "fptosi.sat", "fptoui.sat", "llround", "llrint", "minimum", "maximum", "minimumnum",
		"maximumnum", "ldexp", "frexp", "modf"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) { checkFloatIntrinsic(t, name) }))
	}
}

func checkFloatIntrinsic(t *rapid.T, name string) {
	p, s := &program{}, shape{oneOf[uint32](t, 32, 64, 16), oneOf(t, 0, 2, 1), true}
	xs, ys := drawLanesOf(s, func() *big.Int { return drawNumber(t, s) }), drawLanesOf(s, func() *big.Int { return drawNumber(t, s) })
	x, result, value, n := arg(s, p.operand(t, s, xs)), s, "", oneOf[int64](t, 3, -140, 1<<32+1, -1<<40)
	switch name {
	case "is.fpclass":
		result, n = s.integers(1), rapid.Int64Range(0, 1023).Draw(t, "classes")
		value = p.call(result, name, x, arg("i32", n))
	case "fptosi.sat", "fptoui.sat":
		result = s.integers(drawWidth(t))
		value = p.call(result, name, x)
	case "llround", "llrint":
		result = s.integers(64)
		value = p.call(result, name, x)
	case "ldexp":
		exponents := s.integers(64)
		value = p.call(s, name, x, arg(exponents, p.operand(t, exponents, drawLanesOf(s, func() *big.Int { return eval.Uint(uint64(n)).Bits }))))
	case "frexp", "modf":
		pair := fmt.Sprintf("{ %s, %s }", s, map[string]shape{"frexp": s.integers(16), "modf": s}[name])
		value = p.emit("extractvalue %s %s, 0", pair, p.call(pair, name, x))
	default:
		value = p.call(s, name, x, arg(s, p.operand(t, s, ys)))
	}
	lanes := make([]*big.Int, s.count())
	for i := range lanes {
		if lanes[i] = floatLane(name, s, result, xs[i], ys[i], n); lanes[i] == nil {
			return
		}
	}
	p.expect(t, result, value, lanes)
}

func TestOtherIntrinsics(t *testing.T) {
	const low, high = "<3 x i8> <i8 1, i8 2, i8 3>", "<3 x i8> <i8 4, i8 5, i8 6>"
	const floats = "<3 x half> <half 2048.0, half 1.0, half -0.0>"
	for _, c := range []struct {
		result, name string
		args         []string
		want         []int
	}{
		{"<3 x i8>", "vector.reverse", []string{low}, []int{3, 2, 1}},
		{"<3 x i8>", "experimental.vector.splice", []string{low, high, "i32 -1"}, []int{3, 4, 5}},
		{"<1 x i8>", "vector.extract", []string{high, "i64 2"}, []int{6}},
		{"<3 x i8>", "vector.insert", []string{low, "<1 x i8> <i8 9>", "i64 1"}, []int{1, 9, 3}},
		{"<6 x i8>", "vector.interleave2", []string{low, high}, []int{1, 4, 2, 5, 3, 6}},
		{"{ <2 x i8>, <2 x i8> }", "vector.deinterleave2", []string{"<4 x i8> <i8 1, i8 2, i8 3, i8 4>"}, []int{1, 3, 2, 4}},
		{"<8 x i1>", "get.active.lane.mask", []string{"i8 -4", "i8 -1"}, []int{0b111}},
		{"i8", "experimental.cttz.elts", []string{"<3 x i1> <i1 0, i1 1, i1 1>", "i1 false"}, []int{1}},
		{"i8", "experimental.cttz.elts", []string{"<3 x i8> zeroinitializer", "i1 false"}, []int{3}},
		{"i8", "experimental.vector.extract.last.active", []string{high, "<3 x i1> <i1 1, i1 1, i1 0>", "i8 9"}, []int{5}},
		{"<1 x i8>", "vector.partial.reduce.add", []string{"<1 x i8> <i8 9>", high}, []int{24}},
		{"half", "vector.reduce.fadd", []string{"half 1.0", floats}, []int{0, 0x68}}, // each 1 is lost on its own
		{"half", "vector.reduce.fminimum", []string{floats}, []int{0, 0x80}},
		{"half", "vector.reduce.fmax", []string{floats}, []int{0, 0x68}},
		{"half", "powi", []string{"half -1.0", "i64 1099511627776"}, []int{0, 0x3c}},
		{"{ half, i8 }", "frexp", []string{"half 0.125"}, []int{0, 0x38, 0xfe}},
		{"{ half, half }", "modf", []string{"half -2.5"}, []int{0, 0xb8, 0, 0xc0}},
		{"i16", "convert.to.fp16", []string{"float 1.0"}, []int{0, 0x3c}},
		{"float", "convert.from.fp16", []string{"i16 15360"}, []int{0, 0, 0x80, 0x3f}},
		{"i8", "smul.fix", []string{"i8 -24", "i8 40", "i32 4"}, []int{0x100 - 60}},
		{"i16", "objectsize", []string{"gptr %p", "i1 false", "i1 true", "i1 false"}, []int{0xff, 0xff}},
		{"i16", "objectsize", []string{"gptr %p", "i1 true", "i1 true", "i1 false"}, []int{0, 0}},
		{"i1", "is.constant", []string{"i32 4"}, []int{1}},
		{"i1", "is.constant", []string{"gptr %p"}, []int{0}},
		{"gptr", "ptrmask", []string{"gptr inttoptr(i64 1023 to gptr)", "i64 -16"}, []int{0xf0, 3, 0, 0, 0, 0, 0, 0}},
	} {
		for i, each := range c.args {
			c.args[i] = regexp.MustCompile(`^(<.*?>|\w+) `).ReplaceAllString(each, "$1\t")
		}
		p := &program{}
		fmt.Fprintf(&p.body, "store %s %s, gptr %%p\n", c.result, p.call(c.result, c.name, c.args...))
		expectMemory(t, p.source(), counting(8), c.want)
	}
}

func counting(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i*7 + i>>8)
	}
	return data
}

func TestFillAndMove(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, align := &program{}, oneOf(t, 1, 4, 8, 32, 2)
		base, start := p.place(counting(1200), 32)
		at := func(offset int) string {
			return fmt.Sprintf("gptr\talign %d %s", align, p.emit("getelementptr i8, gptr %s, i64 %d", base, offset))
		}
		to, from := align*rapid.IntRange(0, 12).Draw(t, "to"), align*rapid.IntRange(0, 12).Draw(t, "from")
		size, sizes := oneOf(t, 16, 0, 1, 3, 24, 28, 256, 257, 600), shape{width: oneOf[uint32](t, 64, 32)}
		length, moves := arg(sizes, p.operand(t, sizes, []*big.Int{number(size)})), oneOf(t, true, false)
		fill := oneOf(t, 0, 0xf1)
		if moves {
			p.call("void", "memmove", at(to), at(from), length, arg("i1", false))
		} else {
			p.call("void", "memset", at(to), arg("i8", p.operand(t, shape{width: 8}, []*big.Int{number(fill)})), length, arg("i1", false))
		}
		want := p.unchanged()
		source := slices.Repeat([]int{fill}, size)
		if moves {
			source = want[start+from:][:size]
		}
		copy(want[start+to:], source)
		expectMemory(t, p.source(), p.data, want)
	})
}

func TestMaskedAccess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, s := &program{}, shape{8, oneOf(t, 4, 5), false}
		mask := drawLanesOf(s, func() *big.Int { return number(oneOf(t, 0, 1)) })
		active, other := arg(s.integers(1), p.operand(t, s.integers(1), mask)), arg(s, "splat (i8 99)")
		from, source := p.place(counting(12), 1)
		to, target := p.place(make([]byte, 12), 1)
		stride, kind := 1, oneOf(t, "load", "gather", "expandload")
		switch align := oneOf(t, nil, []string{arg("i32", 1)}); kind {
		case "load":
			value := p.call(s, "masked.load", slices.Concat([]string{arg("gptr", from)}, align, []string{active, other})...)
			p.call("void", "masked.store", slices.Concat([]string{arg(s, value), arg("gptr", to)}, align, []string{active})...)
		case "expandload":
			value := p.call(s, "masked.expandload", arg("gptr", from), active, other)
			p.call("void", "masked.compressstore", arg(s, value), arg("gptr", to), active)
		default:
			steps, pointers := p.call(s, "stepvector"), fmt.Sprintf("<%d x gptr>", s.lanes)
			spread := func(base string) string {
				return arg(pointers, p.emit("getelementptr i16, gptr %s, %s %s", base, s, steps))
			}
			value := p.call(s, "masked.gather", slices.Concat([]string{spread(from)}, align, []string{active, other})...)
			p.call("void", "masked.scatter", slices.Concat([]string{arg(s, value), spread(to)}, align, []string{active})...)
			stride = 2
		}
		want, offset := p.unchanged(), 0
		for _, on := range mask {
			if on.Sign() != 0 {
				want[target+offset] = want[source+offset]
			}
			if on.Sign() != 0 || kind != "expandload" {
				offset += stride
			}
		}
		expectMemory(t, p.source(), p.data, want)
	})
}

// stored defines what an atomicrmw leaves in its cell.
func stored(op string, s shape, old, value *big.Int) *big.Int {
	z, order := new(big.Int), old.Cmp(value)
	if s.float && op != "xchg" {
		x, y := s.toFloat(old), s.toFloat(value)
		return s.fromFloat(map[string]float64{"fadd": x + y, "fsub": x - y, "fmax": max(x, y), "fminimum": min(x, y)}[op])
	}
	switch {
	case op == "xchg", op == "udec_wrap" && (old.Sign() == 0 || order > 0):
		return value
	case op == "uinc_wrap" && order >= 0, op == "usub_sat" && order < 0:
		return z
	case op == "usub_cond" && order < 0:
		return old
	case op == "uinc_wrap", op == "udec_wrap":
		return z.Add(old, number(map[string]int{"uinc_wrap": 1, "udec_wrap": -1}[op]))
	case op == "nand":
		return z.Not(z.And(old, value))
	case op == "max", op == "min":
		old, value, op = eval.Signed(old, s.width), eval.Signed(value, s.width), "u"+op
	}
	return map[string]func(z, x, y *big.Int) *big.Int{"add": (*big.Int).Add, "sub": (*big.Int).Sub, "usub_sat": (*big.Int).Sub,
		"usub_cond": (*big.Int).Sub, "and": (*big.Int).And, "or": (*big.Int).Or, "xor": (*big.Int).Xor, "umax": greater, "umin": lesser}[op](z, old, value)
}

func TestAtomics(t *testing.T) {
	for _, op := range strings.Fields("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat fadd fsub fmax fminimum cmpxchg store") {
		t.Run(op, rapid.MakeCheck(func(t *rapid.T) { checkAtomic(t, op) }))
	}
}

func checkAtomic(t *rapid.T, op string) {
	p, s := &program{}, shape{width: oneOf[uint32](t, 8, 32, 16, 64)}
	old, value := drawNumber(t, s), drawNumber(t, s)
	if op[0] == 'f' || (op == "xchg" || op == "store") && oneOf(t, false, true) {
		s = drawFloats(t).scalar()
		old, value = s.fromFloat(oneOf(t, 1.5, -3, 1024)), s.fromFloat(oneOf(t, 0.25, -7, 1024))
	}
	p.place(make([]byte, oneOf(t, 0, 1, 2, 3)), 1)
	cell, offset := p.place(packed(s, []*big.Int{old}), int(s.width/8))
	operand, final, seen := p.operand(t, s, []*big.Int{value}), value, ""
	switch op {
	case "store":
		seen = p.emit("load atomic %s, gptr %s acquire, align %d", s, cell, s.width/8)
		fmt.Fprintf(&p.body, "store atomic %s %s, gptr %s release, align %d\n", s, operand, cell, s.width/8)
	case "cmpxchg":
		expected := oneOf(t, old, drawNumber(t, s))
		pair := p.emit("cmpxchg gptr %s, %s %s, %[2]s %[4]s release acquire", cell, s, p.operand(t, s, []*big.Int{expected}), operand)
		seen = p.emit("select i1 %s, %[2]s %s, %[2]s %[4]s", p.emit("extractvalue { %s, i1 } %s, 1", s, pair), s,
			eval.Signed(expected, s.width), p.emit("extractvalue { %s, i1 } %s, 0", s, pair))
		if expected.Cmp(old) != 0 {
			final = old
		}
	default:
		seen, final = p.emit("atomicrmw %s gptr %s, %s %s seq_cst", op, cell, s, operand), stored(op, s, old, value)
	}
	seenAt := p.output(s, seen)
	want := p.unchanged()
	expectAt(want, offset, s, final)
	expectAt(want, seenAt, s, old)
	expectMemory(t, p.source(), p.data, want)
}
