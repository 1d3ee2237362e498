package ptxsim

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// printCall is a call of vprintf, which returns the number of arguments that it read.
func printCall(arguments []argument, result argument) action {
	return func(t *thread, _ []uint64) {
		p := printer{thread: t, format: t.text(t.place(arguments[0]).value()), next: t.place(arguments[1]).value()}
		for p.format != "" {
			plain, rest, found := strings.Cut(p.format, "%")
			t.block.device.output.WriteString(plain)
			if p.format = rest; found {
				t.block.device.output.WriteString(p.conversion())
			}
		}
		t.place(result).assign(place{register: &p.count})
	}
}

func (t *thread) text(address uint64) string {
	var text []byte
	for ; ; address++ {
		c := t.access(genericSpace, address, 1, readable)[0]
		if c == 0 {
			return string(text)
		}
		text = append(text, c)
	}
}

type printer struct {
	thread      *thread
	format      string
	next, count uint64

	flags            string
	width, precision int // the precision is negative if there is none
}

func (p *printer) argument(size int) uint64 {
	address := uint64(alignUp(int(p.next), size))
	p.next, p.count = address+uint64(size), p.count+1
	return load(p.thread.access(genericSpace, address, size, readable))
}

func (p *printer) span(set string) string {
	before := p.format
	p.format = strings.TrimLeft(before, set)
	return before[:len(before)-len(p.format)]
}

func (p *printer) number() int {
	n, _ := strconv.Atoi(p.span("0123456789")) // no digits mean zero
	if p.span("*") != "" {
		n = int(int32(p.argument(4)))
	}
	if n > 1<<16 || n < -1<<16 {
		fail("vprintf: a width or precision of %d is out of range", n)
	}
	return n
}

func (p *printer) flag(f string) bool { return strings.Contains(p.flags, f) }

func (p *printer) conversion() string {
	p.flags, p.width, p.precision = p.span("-+ #0"), p.number(), -1
	if p.width < 0 {
		p.flags, p.width = p.flags+"-", -p.width
	}
	if p.span(".") != "" {
		p.precision = p.number()
	}
	length := p.span("hl")
	if p.format == "" {
		fail("vprintf: the format ends inside a conversion")
	}
	verb := p.format[0]
	p.format = p.format[1:]
	switch verb {
	case '%':
		return "%"
	case 'c':
		return p.pad("", string([]byte{byte(p.argument(4))}), false)
	case 's':
		text := "(null)"
		if address := p.argument(8); address != 0 {
			text = p.thread.text(address)
		}
		if p.precision >= 0 {
			text = text[:min(len(text), p.precision)]
		}
		return p.pad("", text, false)
	case 'p':
		return p.pad("0x", strconv.FormatUint(p.argument(8), 16), false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		return p.integer(verb, length)
	case 'f', 'e', 'g', 'a':
		return p.float(verb)
	case 'F', 'E', 'G', 'A':
		return strings.ToUpper(p.float(verb | 0x20))
	}
	fail("vprintf: unsupported conversion %q", verb)
	return ""
}

func (p *printer) pad(prefix, body string, zeros bool) string {
	n := max(p.width-len(prefix)-len(body), 0)
	switch {
	case p.flag("-"):
		return prefix + body + strings.Repeat(" ", n)
	case zeros && p.flag("0"):
		return prefix + strings.Repeat("0", n) + body
	}
	return strings.Repeat(" ", n) + prefix + body
}

func (p *printer) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case p.flag("+"):
		return "+"
	case p.flag(" "):
		return " "
	}
	return ""
}

func (p *printer) integer(verb byte, length string) string {
	t := u32
	switch length {
	case "":
	case "h", "hh":
		t.bits >>= len(length)
	case "l", "ll":
		t = u64
	default:
		fail("vprintf: unsupported length %q", length)
	}
	v, prefix := t.extend(p.argument(max(t.size(), 4))), ""
	switch verb {
	case 'd', 'i':
		negative := v&t.sign() != 0
		verb, v, prefix = 'd', pick(negative, -v&t.mask(), v), p.sign(negative)
	case 'u':
		verb = 'd'
	}
	precision := p.precision
	if precision < 0 {
		precision = 1
	}
	digits := fmt.Sprintf("%.*"+string(verb), precision, v)
	switch {
	case p.flag("#") && verb == 'o' && !strings.HasPrefix(digits, "0"):
		prefix = "0"
	case p.flag("#") && verb|0x20 == 'x' && v != 0:
		prefix = "0" + string(verb)
	}
	return p.pad(prefix, digits, p.precision < 0)
}

func (p *printer) float(verb byte) string {
	x := math.Float64frombits(p.argument(8))
	sign, x := p.sign(math.Signbit(x)), math.Abs(x)
	switch {
	case math.IsNaN(x):
		return p.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return p.pad(sign, "inf", false)
	case verb == 'a':
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', p.precision, 64)[2:], "p")
		return p.pad(sign+"0x", digits+"p"+exponent[:1]+strings.TrimPrefix(exponent[1:], "0"), true)
	case p.precision < 0:
		p.precision = 6
	}
	layout := "%.*"
	if p.flag("#") {
		layout = "%#.*"
	}
	return p.pad(sign, fmt.Sprintf(layout+string(verb), p.precision, x), true)
}
