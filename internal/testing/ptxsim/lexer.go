package ptxsim

import (
	"math"
	"strconv"
	"strings"
)

// A lexer yields names, numbers, strings, single punctuation marks and ".words". The token is "" at the end.
type lexer struct {
	source    string
	position  int
	line      int
	token     string
	tokenLine int
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
func isWordByte(c byte) bool {
	return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$'
}

func (l *lexer) skipSpace() {
	for l.position < len(l.source) {
		rest, n := l.source[l.position:], 1
		switch {
		case rest[0] == '\n':
			l.line++
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r' || rest == "\x00":
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			n = len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				fail("a comment never ends")
			}
			l.line += strings.Count(comment, "\n")
			n = len(comment) + 4
		default:
			return
		}
		l.position += n
	}
}

// next returns the current token and moves on.
func (l *lexer) next() string {
	previous := l.token
	l.skipSpace()
	rest := l.source[l.position:]
	l.token, l.tokenLine = rest[:tokenLength(rest)], l.line
	l.position += len(l.token)
	return previous
}

func tokenLength(s string) int {
	if s == "" {
		return 0
	}
	n := 1
	if s[0] == '"' {
		for ; n < len(s) && s[n] != '"'; n++ {
			if s[n] == '\\' {
				n++
			}
		}
		return min(n+1, len(s))
	}
	if !isWordByte(s[0]) && s[0] != '.' && s[0] != '%' {
		return 1
	}
	decimal := isDigit(s[0]) && (len(s) == 1 || !strings.ContainsRune("xXfFdDbB", rune(s[1])))
	for ; n < len(s); n++ {
		switch c := s[n]; {
		case isWordByte(c), decimal && (c == '.' || (c == '-' || c == '+') && s[n-1]|0x20 == 'e'):
		case s[0] == '.' && strings.HasPrefix(s[n:], "::"):
			n++
		default:
			return n
		}
	}
	return n
}

func (l *lexer) accept(token string) bool {
	if l.token != token {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(token string) {
	if !l.accept(token) {
		fail("expected %q, found %q", token, l.token)
	}
}

func (l *lexer) atDirective() bool { return l.token != "" && l.token[0] == '.' }

func (l *lexer) atName() bool {
	return l.token != "" && l.token != "WARP_SZ" && !isDigit(l.token[0]) && (isWordByte(l.token[0]) || l.token[0] == '%')
}

func (l *lexer) name() string {
	if !l.atName() {
		fail("expected a name, found %q", l.token)
	}
	return l.next()
}

// list parses items with commas between them, up to and including the closing token.
func (l *lexer) list(closing string, item func()) {
	for first := true; !l.accept(closing); first = false {
		if !first {
			l.expect(",")
		}
		item()
	}
}

// A literal is an integer (u64) or the bits of an f32 or f64.
type literal struct {
	typ  scalar
	bits uint64
}

func (l *lexer) literal() literal {
	if l.accept("(") {
		defer l.expect(")")
	}
	negative := l.accept("-")
	inverted := l.accept("~")
	v := parseNumber(l.next())
	switch {
	case inverted && v.typ.isFloat():
		fail("~ needs an integer")
	case inverted:
		v.bits = ^v.bits
	}
	if negative && v.typ.isFloat() {
		v.bits ^= v.typ.sign()
	} else if negative {
		v.bits = -v.bits
	}
	return v
}

func parseNumber(text string) literal {
	var v literal
	var err error
	switch prefix := strings.ToLower(text[:min(2, len(text))]); {
	case text == "WARP_SZ":
		return literal{u64, warpSize}
	case prefix == "0f" && len(text) == 10, prefix == "0d" && len(text) == 18:
		v.typ = scalar{floating, uint8(4 * (len(text) - 2))}
		v.bits, err = strconv.ParseUint(text[2:], 16, 64)
	case prefix != "0x" && strings.ContainsAny(text, ".eE"):
		var x float64
		x, err = strconv.ParseFloat(text, 64)
		v = literal{f64, math.Float64bits(x)}
	default:
		v.typ = u64
		v.bits, err = strconv.ParseUint(strings.TrimSuffix(text, "U"), 0, 64)
	}
	if err != nil {
		fail("expected a number, found %q", text)
	}
	return v
}

// as gives the literal's bits where a value of the type is due.
func (v literal) as(t scalar) uint64 {
	switch {
	case v.typ == u64 && t == pred:
		return bit(v.bits != 0)
	case v.typ == u64 && !t.isFloat(), v.typ == t, t.class == untyped && t.bits == v.typ.bits:
		return v.bits & t.mask()
	case v.typ == u64 || t != f32 && t != f64:
		fail("a literal of type .%s cannot be a .%s", v.typ, t)
	}
	return format{scalar: t}.encode(format{scalar: v.typ}.decode(v.bits))
}

// count parses a size or an index.
func (l *lexer) count() int {
	n := l.literal().as(u64)
	if n > maxBuffer {
		fail("%d is out of range", int64(n))
	}
	return int(n)
}

// offset parses the optional "+4", "+-4" or "-4" after an address.
func (l *lexer) offset() uint64 {
	var sum uint64
	for l.accept("+") || l.token == "-" {
		sum += l.literal().as(u64)
	}
	return sum
}

func (l *lexer) skipLine() {
	for line := l.tokenLine; l.token != "" && l.tokenLine == line; {
		l.next()
	}
}
