package openclc

import (
	"math"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// constant returns a constant operand. What is undefined is zero, since C has no harmless way to say that.
func (p *printer) constant(c *ir.Value) expr {
	switch t := c.Type; {
	case c.Op == ir.OpGlobal:
		return p.variableAddress(c.Global())
	case c.Op == ir.OpFunction:
		fault.Refuse("OpenCL C has no function pointers, and the address of %q is taken: a driver with SPV_INTEL_function_pointers can run this",
			c.Function().Name)
	case c.Has(ir.FlagConstant):
		return p.compute(c)
	case isNumeric(t):
		return p.number(c, false)
	case t.IsAggregate():
		return p.aggregateConstant(c)
	case t.Is(ir.DeviceEventType):
		return primary("CLK_NULL_EVENT")
	case t.Is(ir.QueueType):
		return primary("CLK_NULL_QUEUE")
	case t.Is(ir.ReserveIDType):
		return primary("CLK_NULL_RESERVE_ID")
	case isReference(t):
		fault.Refuse("OpenCL C has no null or undefined %s", p.handleName(t))
	}
	null := cast(p.typeName(c.Type, false), primary("0"))
	null.bare = "0"
	return null
}

// number returns a constant scalar or vector.
func (u *unit) number(c *ir.Value, signed bool) expr {
	kind := u.kindOf(c.Type, signed)
	if !c.Type.IsVector() {
		return scalarConstant(c, kind)
	}
	lanes := make([]expr, c.Type.Len)
	for i := range lanes {
		lane := c.Member(uint64(i))
		if lane.Type.IsBool() {
			lanes[i] = primary(strconv.Itoa(-int(lane.Imm)))
		} else {
			lanes[i] = scalarConstant(lane, kind)
		}
		if kind.Bits() >= 32 { // narrower lanes need their casts
			lanes[i] = lanes[i].loosely()
		}
	}
	e := vectorLiteral(vectorName(kind, c.Type), lanes)
	if e.signed = signed && hasSign(c.Type); c.Type.Elem.IsBool() {
		e.mask = maskBits
	}
	return e
}

func vectorLiteral(typeName string, lanes []expr) expr {
	same := 1
	for same < len(lanes) && lanes[same].text == lanes[0].text {
		same++
	}
	if same == len(lanes) {
		lanes = lanes[:1]
	}
	return expr{text: "(" + typeName + ")(" + list(lanes) + ")", prec: unary}
}

func scalarConstant(c *ir.Value, kind mangling.Kind) expr {
	switch {
	case kind == mangling.Bool:
		return primary(strconv.FormatBool(c.Imm != 0))
	case kind.IsFloat():
		return floatConstant(c, kind)
	}
	return integerConstant(c.Imm, kind)
}

func integerConstant(bits uint64, kind mangling.Kind) expr {
	width := kind.Bits()
	value := int64(bits<<(64-width)) >> (64 - width)
	e := expr{text: strconv.FormatUint(bits, 10), signed: kind.IsSigned(), small: value >= 0}
	switch {
	case kind.IsSigned() && width == 32 && value == math.MinInt32:
		return expr{text: "INT_MIN", signed: true}
	case kind.IsSigned() && value == math.MinInt64:
		return expr{text: "LONG_MIN", signed: true}
	case kind.IsSigned() && value < 0:
		e.text, e.prec = strconv.FormatInt(value, 10), unary
	case kind.IsUnsigned() && bits > 100_000:
		e.text = "0x" + strconv.FormatUint(bits, 16)
	}
	if width < 32 || value > math.MinInt32 && value <= math.MaxInt32 && (value >= 0 || kind.IsSigned()) {
		e.bare = e.text
	}
	switch kind {
	case mangling.Int:
	case mangling.UInt:
		e.text += "u"
	case mangling.Long:
		e.text += "l"
	case mangling.ULong:
		e.text += "ul"
	default:
		e.text, e.prec = "("+kind.String()+")"+e.text, unary
	}
	return e
}

// floatConstant is exact: C does not say how a compiler rounds decimals, so only those that need no rounding are written.
func floatConstant(c *ir.Value, kind mangling.Kind) expr {
	value := 0.0
	if c.Op == ir.OpConstFloat {
		value = c.Float64()
	}
	if math.IsNaN(value) {
		return call("as_"+kind.String(), integerConstant(c.Imm, mangling.Integer(kind.Bits(), false)))
	}
	magnitude := math.Abs(value)
	text, suffix, comment := strconv.FormatFloat(magnitude, 'x', -1, 64), "f", ""
	switch scaled := magnitude * 256; {
	case math.IsInf(value, 0):
		text = "INFINITY"
	case magnitude < 1<<24 && scaled == math.Trunc(scaled):
		text = strings.TrimRight(strconv.FormatFloat(magnitude, 'f', 8, 64), "0")
		if strings.HasSuffix(text, ".") {
			text += "0"
		}
	default:
		comment = " /* " + strconv.FormatFloat(magnitude, 'g', -1, int(max(kind.Bits(), 32))) + " */"
	}
	if kind == mangling.Double || math.IsInf(value, 0) {
		suffix = ""
	}
	e := primary(text + suffix + comment)
	if math.Signbit(value) {
		e = prefix("-", e)
	}
	if kind == mangling.Half || kind == mangling.Double && math.IsInf(value, 0) {
		return cast(kind.String(), e)
	}
	return e
}

// aggregateConstant puts a constant in a variable, from which it can be copied.
func (p *printer) aggregateConstant(c *ir.Value) expr {
	name, initializer := p.locals.claim("", "c"), p.initializer(c, "")
	if c.Type.Kind == ir.KindArray {
		initializer = "{" + initializer + "}"
	}
	p.say(p.valueName(c.Type, false) + " " + name + " = " + initializer + ";")
	return primary(name)
}

// initializer returns a constant as it follows an equals sign. Long lists are broken into lines, after this indent.
func (p *printer) initializer(c *ir.Value, indent string) string {
	t := c.Type
	switch {
	case !t.IsAggregate():
		return p.plain(c).loosely().text
	case c.IsUndef() || c.Op == ir.OpConstNull || p.isEmpty(t):
		return "{0}"
	case c.Op == ir.OpConstData && t.Elem.Bits == 8 && isText(c.Data()):
		return quote(string(c.Data()[:t.Len-1]))
	}
	const lineLength = 100
	text, lineStart := []byte{'{'}, 0
	for i := range t.Count() {
		if p.isEmpty(t.Member(i)) {
			continue
		}
		member := "{0}"
		if t.Kind != ir.KindStruct || !isBarredFromStructs(t.Member(i)) {
			member = p.initializer(c.Member(i), indent)
		}
		switch {
		case len(text) == 1:
		case indent != "" && len(text)-lineStart+len(member) > lineLength:
			text = append(text, ",\n"+indent...)
			lineStart = len(text)
		default:
			text = append(text, ", "...)
		}
		text = append(text, member...)
	}
	return string(append(text, '}'))
}

// isText reports whether bytes are better written as a string, which every compiler takes at this length.
func isText(data []byte) bool {
	const longest = 4095
	for _, c := range data[:len(data)-1] {
		if c < ' ' && c != '\n' || c > '~' {
			return false
		}
	}
	return len(data) <= longest && data[len(data)-1] == 0
}
