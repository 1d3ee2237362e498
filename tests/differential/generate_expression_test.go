package differential

import (
	"fmt"
	"strconv"
	"strings"
)

// A form is a pattern for an expression with no side effect and no undefined case. Many are the idioms of which
// optimizers make intrinsics. In a pattern, @(a b) is one of its words, and:
//
//	$T $U $W $E  the type; its unsigned and wrapping counterparts; its element
//	$N $B $F     its vector suffix; its width; the floating type of its size
//	$e $u $s     a new expression of the type; of its unsigned and signed counterparts
//	$o $h $l     one with as many lanes: of any element; of half the width; of half the width and unsigned
//	$v $m $z     one of the same size; of the same element, with 2 to 16 lanes; of any type
//	$f $p $n     a floating expression; a condition; a shift count
//	$a $b $i $r  the same throughout the pattern: two values of the type, a uint, and a constant from 1 to $B-1
type form struct {
	fits     func(number) bool
	unsigned bool // computed in the unsigned counterpart
	patterns []string
}

func always(number) bool        { return true }
func isScalar(n number) bool    { return n.lanes == 1 }
func isVector(n number) bool    { return n.lanes > 1 }
func isStandard(n number) bool  { return !n.precise }
func isPlain(n number) bool     { return n.lanes == 1 && !n.precise }
func fitsInWord(n number) bool  { return n.bits <= 64 }
func hasHalfType(n number) bool { return !n.precise && n.bits > 8 }

const (
	relation = "@(< <= > >= == !=)"
	rounding = "@(_rte _rtz _rtp _rtn)"
	divisor  = "($T)(($e | ($T)1) & ~($T)2)" // neither 0 nor -1
)

var forms = []form{
	{always, true, []string{
		"($W)$e + $e", "($W)$e - $e", "($W)$e * $e", "-($W)$e", "($W)$e << $n", "($W)$a << $r | $b >> ($B - $r)",
		"($T)($a + $b) < $a ? ($T)-1 : ($T)($a + $b)", "$a > $b ? ($T)($a - $b) : ($T)0", "$a & ($T)($a - ($T)1)",
	}},
	{always, false, []string{
		"$e @(& | ^) $e", "$e ^ $e", "~$e", "$e >> $n", "$e >> $r", "$a " + relation + " $b ? $a : $b", "$p ? $e : $e",
		"$z", "$z", "$z",
	}},
	{fitsInWord, false, []string{"$e @(/ %) " + divisor, "$e @(/ %) ($T)$r"}},
	{func(n number) bool { return n.bits > 64 }, false, []string{"@(QUOTIENT REMAINDER)($e, " + divisor + ")"}},
	{isScalar, false, []string{"$p", "($a > $b) - ($a < $b)", "$p ? -1 : 0"}},
	{isScalar, true, []string{"($W)$a << ($i % $B + zero) | $a >> (($B - $i % $B) % $B + zero)"}},
	{isPlain, true, []string{
		"$a != 0 && ($T)(($W)$a * $b) / $a != $b", "__builtin_rotate@(left right)$B($e, $e)", "__builtin_bitreverse$B($e)",
		"$i % $B ? ($W)$a << ($i % $B) | $b >> ($B - $i % $B) : $a", "$a ? __builtin_@(ctzl clzl)($a) : 64",
	}},
	{isPlain, false, []string{"__builtin_reduce_@(min max and or xor)($m)", "$m[$i % 2]"}},
	{func(n number) bool { return isPlain(n) && n.bits > 8 }, true, []string{"__builtin_bswap$B($e)"}},
	{func(n number) bool { return isPlain(n) && n.bits < 64 && n.signed }, false, []string{
		"clamp((long)$e @(+ - *) $e, -(1L << ($B - 1)), (1L << ($B - 1)) - 1)", "$a < 0 ? -(long)$a : $a",
	}},
	{isVector, false, []string{
		"as_$T($e " + relation + " $e)", "as_$T(($e < $e) @(& | ^ && ||) ($a " + relation + " $b))", "as_$T(!$e)",
		"$s ? $e : $e", "vload$N($i % 8, (global const $E *)in + $r)", "__builtin_elementwise_@(min max)(($T)$e, ($T)$e)",
	}},
	{func(n number) bool { return n.lanes > 1 && n.lanes != 3 }, false, []string{"shuffle($m, $u)", "shuffle2($a, $b, $u)"}},
	{func(n number) bool { return !n.precise && n.lanes != 3 }, false, []string{"as_$T($v)"}},
	{isStandard, false, []string{
		"@(min max add_sat sub_sat)($e, $e)", "@(hadd rhadd mul_hi rotate)($e, $e)", "@(clz popcount)($e)",
		"bitselect($e, $e, $e)", "clamp($e, min($a, $b), max($a, $b))", "select($e, $e, @($s $u))",
		"as_$T(@(abs($e) abs_diff($e,$e)))", "convert_$T_sat($o)", "convert_$T_sat" + rounding + "($f)",
		"convert_$T(@(isless isgreaterequal isequal isnotequal)(convert_float$N($o), convert_float$N($o)))",
	}},
	// Intel's mad_sat is wrong for vectors of 32 bits: mad_sat(INT_MAX, 0, -1) gives INT_MAX.
	{func(n number) bool { return !n.precise && (n.lanes == 1 || n.bits != 32) }, false, []string{"mad_sat($e, $e, $e)"}},
	{isStandard, true, []string{"mad_hi($e, $e, $e)"}},
	{hasHalfType, false, []string{"upsample($h, $l)"}},
	{func(n number) bool { return !n.precise && n.bits >= 32 }, false, []string{"as_$T(convert_$F" + rounding + "($o))"}},
	{func(n number) bool { return !n.precise && n.bits == 32 }, false, []string{"mul24($e >> 17, $e >> 17)", "mad24($e >> 18, $e >> 18, $e >> 2)"}},
}

// expression returns a primary expression of exactly the type n.
func (g *generator) expression(n number, depth int) string {
	if depth <= 0 || g.oneIn(6) {
		return g.leaf(n)
	}
	var fitting []form
	for _, f := range forms {
		for _, pattern := range f.patterns {
			if f.fits(n) {
				fitting = append(fitting, form{unsigned: f.unsigned, patterns: []string{pattern}})
			}
		}
	}
	f := pick(g, fitting...)
	inner := n.withSign(n.signed && !f.unsigned)
	return g.convert(fmt.Sprintf("((%s)(%s))", inner, g.expand(f.patterns[0], inner, depth-1)), inner, n)
}

// expand fills in a pattern, as described at [form].
func (g *generator) expand(pattern string, n number, depth int) string {
	for {
		before, rest, found := strings.Cut(pattern, "@(")
		if !found {
			break
		}
		end := closingParenthesis(rest)
		pattern = before + pick(g, strings.Fields(rest[:end])...) + rest[end+1:]
	}
	pieces, fixed := strings.Split(pattern, "$"), map[byte]string{}
	for i, piece := range pieces[1:] {
		text := fixed[piece[0]]
		if text == "" {
			text = g.placeholder(piece[0], n, depth)
		}
		if strings.Contains("abir", piece[:1]) {
			fixed[piece[0]] = text
		}
		pieces[i+1] = text + piece[1:]
	}
	return strings.Join(pieces, "")
}

func closingParenthesis(text string) int {
	open := 1
	return strings.IndexFunc(text, func(r rune) bool {
		open += map[rune]int{'(': 1, ')': -1}[r]
		return open == 0
	})
}

func (g *generator) placeholder(letter byte, n number, depth int) string {
	switch letter {
	case 'T':
		return n.String()
	case 'U':
		return n.withSign(false).String()
	case 'W':
		return n.wrapping().String()
	case 'E':
		return n.withLanes(1).String()
	case 'N':
		return n.suffix()
	case 'B':
		return strconv.Itoa(n.bits)
	case 'F':
		return map[int]string{32: "float", 64: "double"}[n.bits] + n.suffix()
	case 'r':
		return hideCount(strconv.Itoa(1+g.IntN(n.bits-1)), n)
	case 'a', 'b':
		return g.leaf(n)
	case 'i':
		return g.leaf(uintType)
	case 'p':
		return g.condition(depth)
	case 'f':
		return g.floating(n.lanes, depth)
	case 'z':
		other := g.anyType()
		return g.convert(g.expression(other, depth), other, n)
	case 'n':
		if n.lanes == 1 {
			return hideCount(fmt.Sprintf("(%s %% %d)", g.expression(uintType, depth), n.bits), n)
		}
	}
	return g.expression(g.operandType(letter, n), depth)
}

// hideCount leaves a shift of a _BitInt to the optimizer. Clang's front end folds one wrongly, as it masks the count with
// the width less one, and releases differ in what they fold.
func hideCount(count string, n number) string {
	if n.precise {
		return "(" + count + " + zero)"
	}
	return count
}

func (g *generator) operandType(letter byte, n number) number {
	switch letter {
	case 'e':
		return n
	case 'u', 'n': // OpenCL C takes a shift count modulo the width
		return n.withSign(false)
	case 's':
		return n.withSign(true)
	case 'o':
		return g.scalarType().withLanes(n.lanes)
	case 'h':
		return n.withBits(n.bits / 2)
	case 'l':
		return n.withBits(n.bits / 2).withSign(false)
	case 'm':
		return n.withLanes(pick(g, 2, 4, min(16, 256/n.bits)))
	case 'v':
		for {
			if other := g.scalarType(); n.size() >= other.size() && n.size() <= 16*other.size() {
				return other.withLanes(n.size() / other.size())
			}
		}
	}
	panic("no placeholder $" + string(letter))
}

// floating returns a float or double that every device computes exactly, and that is no NaN.
func (g *generator) floating(lanes, depth int) string {
	pattern := pick(g, "convert_$F($o) * 0.125f", "convert_$F($o) @(+ - *) convert_$F($o)",
		"@(floor ceil trunc rint round fabs)(convert_$F($o) * 0.25f)", "@(fmin fmax copysign)(convert_$F($o), convert_$F($o))")
	return g.expand(pattern, number{bits: pick(g, 32, 32, 64), lanes: lanes}, depth)
}

func (g *generator) condition(depth int) string {
	n := g.anyType()
	pattern := pick(g, "($e "+relation+" $e)", "($e < $e)", "(($e >> $r & 1) != 0)", "($a < $b @(&& || & | ^ ==) $i % 3 == 1)",
		"($i % 8 == 1 || $i % 8 == 4 || $i % 8 == 6)")
	if n.lanes > 1 {
		pattern = pick(g, "@(any all)($e "+relation+" $e)", "@(any all)($s)", "(__builtin_reduce_@(or and)($e < $e) != 0)")
	}
	return g.expand(pattern, n, depth-1)
}

func (g *generator) leaf(n number) string {
	if g.oneIn(6) {
		return g.constant(n)
	}
	// A few tries for a like type keep conversions from crowding out all else.
	p := g.place(false)
	for try := 0; try < 4 && (p.number.lanes > 1) != (n.lanes > 1); try++ {
		p = g.place(false)
	}
	if n.bits > 64 && p.number.bits <= 64 {
		return fmt.Sprintf("((%s)((%s)hash << %d ^ %s))", n, n.withSign(false), n.bits-64, g.convert(p.name, p.number, n.withSign(false)))
	}
	return g.convert(p.name, p.number, n)
}

func (g *generator) constant(n number) string {
	if n.lanes > 1 {
		lanes := make([]string, pick(g, 1, n.lanes))
		for i := range lanes {
			lanes[i] = g.constant(n.withLanes(1))
		}
		return fmt.Sprintf("((%s)(%s))", n, strings.Join(lanes, ", "))
	}
	top := uint64(1) << (min(n.bits, 64) - 1)
	value := pick(g, g.Uint64N(4), g.Uint64N(70), top, top-1, top|(top-1), 1<<g.IntN(64), g.Uint64(), g.Uint64()) & (top | (top - 1))
	if n.bits > 64 && g.oneIn(2) {
		return fmt.Sprintf("((%s)((%s)%#xUL << %d))", n, n.withSign(false), value, g.IntN(n.bits))
	}
	return fmt.Sprintf("((%s)%#xUL)", n, value)
}

// convert takes a primary expression from one type to any other.
func (g *generator) convert(text string, from, to number) string {
	if from.lanes > 1 && from.lanes != to.lanes {
		text += ".s"
		for range to.lanes {
			text += strconv.FormatInt(g.Int64N(int64(from.lanes)), 16)
		}
		from.lanes = to.lanes
	}
	switch {
	case from == to:
		return text
	case from.lanes > 1:
		return fmt.Sprintf("convert_%s(%s)", to, text)
	case to.lanes > 1:
		return fmt.Sprintf("((%s)((%s)%s))", to, to.withLanes(1), text)
	}
	return fmt.Sprintf("((%s)%s)", to, text)
}

// place returns a number somewhere inside a variable.
func (g *generator) place(toWrite bool) object {
	o := pick(g, g.variables...)
	for toWrite && o.readOnly {
		o = pick(g, g.variables...)
	}
	for {
		switch {
		case o.length > 0:
			o = o.element(g.index(o.length))
		case o.record != nil:
			o = o.field(pick(g, o.record.fields...))
		default:
			return o
		}
	}
}

// index returns an expression below length.
func (g *generator) index(length int) string {
	if g.oneIn(2) {
		return strconv.Itoa(g.IntN(length))
	}
	return fmt.Sprintf("%s %% %d", pick(g, "(uint)(hash >> 7)", "(uchar)hash", "i0", "i1", "in[i0 + 5]"), length)
}
