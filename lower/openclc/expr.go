package openclc

import "github.com/spirvbridge/spirvbridge/internal/ir"

// precedence says how tightly an expression's outermost operator binds.
type precedence uint8

const (
	postfix precedence = iota
	unary
	multiplicative
	additive
	shift
	relational
	bitwise // &, ^ and |, which are never mixed without parentheses
	conditional
)

// An expr is C for a value. Its C type is exactly that of the value, as the fields refine it: integers are unsigned, so
// that they wrap, and narrow ones are cast back after C has promoted them. Only a scalar boolean may be an int or a bool.
type expr struct {
	text string
	prec precedence
	// bare is a number with no suffix or cast, for where C converts it to the right type by itself.
	bare string
	// opposite is the negation of a comparison.
	opposite string
	// signed says that the integers, or those that a pointer points to, have the signed type.
	signed bool
	// small says that an integer's top bit is clear.
	small bool
	// mask is the width of the signed lanes of a vector of booleans, in which true is -1.
	mask uint32

	// addressOf says that text is the object that a pointer points to.
	addressOf bool
	// claimed, unless 0, is the alignment that a compiler would deduce from the way that text reaches the object.
	claimed uint64
	// rooted says that this way starts at a variable, so that the deduction is true.
	rooted bool
	// readOnly says that a pointer's pointee is const.
	readOnly bool
}

func primary(text string) expr { return expr{text: text} }

// within returns the text of e as an operand that must bind at least so tightly.
func (e expr) within(loosest precedence) string {
	if e.prec > loosest {
		return "(" + e.text + ")"
	}
	return e.text
}

// loosely returns the text of e for where C converts it to its type: in an assignment, or beside a typed operand.
func (e expr) loosely() expr {
	if e.bare == "" {
		return e
	}
	if e.text, e.prec = e.bare, postfix; e.bare[0] == '-' {
		e.prec = unary
	}
	return e
}

func cast(typeName string, e expr) expr {
	return expr{text: "(" + typeName + ")" + e.within(unary), prec: unary}
}

func prefix(operator string, e expr) expr {
	return expr{text: operator + e.within(postfix), prec: unary}
}

func call(name string, args ...expr) expr { return primary(name + "(" + list(args) + ")") }

func list(items []expr) string {
	var text []byte
	for i, item := range items {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = append(text, item.text...)
	}
	return string(text)
}

// infix joins two operands. Only arithmetic goes without parentheses, since few readers know the rest of C's order.
func infix(x expr, operator string, y expr, prec precedence) expr {
	left, right := unary, unary
	switch prec {
	case multiplicative, additive:
		left, right = prec, prec-1
	case relational:
		left, right = additive, additive
	}
	return expr{text: x.within(left) + " " + operator + " " + y.within(right), prec: prec}
}

func not(condition expr) expr {
	if condition.opposite != "" {
		return expr{text: condition.opposite, opposite: condition.text, prec: relational}
	}
	negation := prefix("!", condition)
	negation.opposite = condition.within(relational)
	return negation
}

func (e expr) withSign(signed bool) expr {
	e.signed = signed
	return e
}

// pointer returns a pointer as a value.
func (e expr) pointer() expr {
	if e.addressOf {
		e.text, e.prec, e.addressOf = "&"+e.within(unary), unary, false
	}
	return e
}

// object returns what a pointer points to.
func (e expr) object() expr {
	if !e.addressOf {
		e.text, e.prec = "*"+e.within(unary), unary
	}
	e.addressOf = false
	return e
}

// plain returns v with the type that [unit.valueName] gives it, unsigned.
func (p *printer) plain(v *ir.Value) expr { return p.as(v, false) }

// as returns v with its integers signed or not.
func (p *printer) as(v *ir.Value, signed bool) expr {
	if v.IsConstant() && hasSign(v.Type) && (v.IsNumber() || v.HasMembers()) {
		return p.number(v, signed)
	}
	return p.convert(p.value(v), v.Type, signed)
}

// convert gives e, of type t, the C type that t has with this sign.
func (u *unit) convert(e expr, t *ir.Type, signed bool) expr {
	var converted expr
	switch {
	case t.IsPointer() && (e.readOnly || e.signed != signed):
		converted = cast(u.typeName(t, signed), e.pointer())
	case t.IsPointer():
		return e.pointer()
	case t.IsVector() && t.Elem.IsBool():
		return masked(e, t, maskBits)
	case !hasSign(t) || e.signed == signed:
		return e
	case !t.IsVector() && (!signed || e.small):
		converted = cast(u.typeName(t, signed), e)
	default: // C leaves it to each compiler what a cast to a signed type does
		converted = call("as_"+u.typeName(t, signed), e)
	}
	converted.signed, converted.small = signed, e.small
	return converted
}

// masked gives a vector of booleans lanes of this width.
func masked(e expr, t *ir.Type, bits uint32) expr {
	if e.mask != bits {
		e = call("convert_"+integerName(bits, true, t), e)
		e.mask = bits
	}
	return e
}
