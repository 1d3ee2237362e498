package openclc

import (
	"cmp"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// compute returns the expression for an instruction that has a result, or for a constant expression.
func (p *printer) compute(v *ir.Value) expr {
	switch {
	case v.Op.IsBinary():
		return p.binary(v)
	case v.Op.IsCast():
		return p.conversion(v)
	}
	switch v.Op {
	case ir.OpFNeg:
		return prefix("-", p.value(v.Args[0]))
	case ir.OpICmp:
		return p.compareIntegers(v)
	case ir.OpFCmp:
		return p.compareFloats(v)
	case ir.OpSelect:
		return p.choice(v)
	case ir.OpExtractElement:
		return p.lane(v.Args[0], int(v.Args[1].Imm))
	case ir.OpShuffle:
		return p.shuffle(v)
	case ir.OpInsertElement:
		return p.composed(v)
	case ir.OpExtractValue:
		return p.extracted(v)
	case ir.OpGEP:
		return p.address(v)
	case ir.OpLoad:
		return p.load(v)
	case ir.OpCall:
		return p.call(v)
	}
	fault.Refuse("OpenCL C has no form for %s here", v.Op)
	return expr{}
}

var operators = [ir.OpCount]struct {
	symbol string
	prec   precedence
	signed bool
}{
	ir.OpAdd: {"+", additive, false}, ir.OpSub: {"-", additive, false}, ir.OpMul: {"*", multiplicative, false},
	ir.OpUDiv: {"/", multiplicative, false}, ir.OpSDiv: {"/", multiplicative, true},
	ir.OpURem: {"%", multiplicative, false}, ir.OpSRem: {"%", multiplicative, true},
	ir.OpShl: {"<<", shift, false}, ir.OpLShr: {">>", shift, false}, ir.OpAShr: {">>", shift, true},
	ir.OpAnd: {"&", bitwise, false}, ir.OpOr: {"|", bitwise, false}, ir.OpXor: {"^", bitwise, false},
	ir.OpFAdd: {"+", additive, false}, ir.OpFSub: {"-", additive, false}, ir.OpFMul: {"*", multiplicative, false},
	ir.OpFDiv: {"/", multiplicative, false},
}

// isPromoted reports whether C computes on a value of type t as an int.
func isPromoted(t *ir.Type) bool { return t.IsInt() && t.Bits < 32 }

func isAllOnes(v *ir.Value) bool {
	if !v.IsConstant() {
		return false
	}
	lane := v.Uniform()
	return lane != nil && lane.Op == ir.OpConstInt && lane.Signed() == -1
}

func (p *printer) binary(v *ir.Value) expr {
	operator, t, right := operators[v.Op], v.Type, v.Args[1]
	if t.Scalar().IsBool() {
		return p.logic(v)
	}
	if v.Op == ir.OpAdd && right.Op == ir.OpConstInt && right.Signed() < 0 {
		operator, right = operators[ir.OpSub], ir.Int(t, -right.Signed())
	}
	x, y := p.as(v.Args[0], operator.signed), p.as(right, operator.signed).loosely()
	if isPromoted(t) && (v.Op == ir.OpMul || v.Op == ir.OpShl) { // which could overflow an int
		x = cast("uint", x)
	}
	e := infix(x, operator.symbol, y, operator.prec)
	switch {
	case v.Op == ir.OpXor && isAllOnes(right):
		e = prefix("~", x)
	case v.Op == ir.OpSub && v.Args[0].IsInt(0) && y.bare == "":
		e = prefix("-", y)
	}
	if isPromoted(t) {
		e = cast(p.typeName(t, operator.signed), e)
	}
	e.signed = operator.signed
	e.small = v.Op == ir.OpAnd && (x.small || y.small) || v.Op == ir.OpLShr && right.Op == ir.OpConstInt && right.Imm > 0 ||
		v.Op == ir.OpURem && y.small
	return e
}

// logic evaluates both operands, so that a compiler makes no branch of it.
func (p *printer) logic(v *ir.Value) expr {
	x := p.value(v.Args[0])
	var e expr
	switch {
	case v.Op == ir.OpXor && isAllOnes(v.Args[1]) && !v.Type.IsVector():
		return not(x)
	case v.Op == ir.OpXor && isAllOnes(v.Args[1]):
		e = prefix("~", x)
	default:
		e = infix(x, operators[v.Op].symbol, masked(p.value(v.Args[1]), v.Type, x.mask), bitwise)
	}
	e.mask = x.mask
	return e
}

// relations has the operator of each predicate of icmp, and then that of its negation.
var relations = [...][2]string{
	ir.IntEQ: {"==", "!="}, ir.IntNE: {"!=", "=="},
	ir.IntUGT: {">", "<="}, ir.IntUGE: {">=", "<"}, ir.IntULT: {"<", ">="}, ir.IntULE: {"<=", ">"},
	ir.IntSGT: {">", "<="}, ir.IntSGE: {">=", "<"}, ir.IntSLT: {"<", ">="}, ir.IntSLE: {"<=", ">"},
}

func (p *printer) compareIntegers(v *ir.Value) expr {
	predicate, t := v.Predicate(), v.Args[0].Type
	x, y := p.value(v.Args[0]), expr{}
	switch {
	case t.Scalar().IsBool():
		y = masked(p.value(v.Args[1]), t, x.mask)
	case t.IsPointer():
		x, y = p.convert(x, t, false), p.plain(v.Args[1])
		if y.bare == "" && v.Args[1].Type != t {
			y = cast(p.typeName(t, false), y)
		}
	default:
		signed := predicate.IsSigned() || x.signed && (predicate == ir.IntEQ || predicate == ir.IntNE)
		x, y = p.convert(x, t, signed), p.as(v.Args[1], signed)
	}
	e := infix(x, relations[predicate][0], y.loosely(), relational)
	if t.IsVector() {
		e.mask = max(x.mask, t.Elem.Bits)
	} else {
		e.opposite = infix(x, relations[predicate][1], y.loosely(), relational).text
	}
	return e
}

// floatRelations has an operator or a function for some predicates. Each of the others is the negation of one of these.
var floatRelations = [ir.FloatTrue]string{ir.FloatOEQ: "==", ir.FloatOGT: ">", ir.FloatOGE: ">=", ir.FloatOLT: "<", ir.FloatOLE: "<=",
	ir.FloatONE: "islessgreater", ir.FloatORD: "isordered", ir.FloatUNO: "isunordered", ir.FloatUNE: "!="}

// functionFor returns the builtin that stands for one of LLVM's own instructions, or "".
func functionFor(v *ir.Value) string {
	switch {
	case v.Op == ir.OpSelect && v.Type.IsVector():
		return "select"
	case v.Op == ir.OpFCmp:
		if relation := cmp.Or(floatRelations[v.Predicate()], floatRelations[v.Predicate()^ir.FloatTrue]); isIdentifier(relation) {
			return relation
		}
	}
	return ""
}

func (p *printer) compareFloats(v *ir.Value) expr {
	predicate, x, y := v.Predicate(), p.value(v.Args[0]), p.value(v.Args[1])
	negated := floatRelations[predicate] == ""
	if negated {
		predicate ^= ir.FloatTrue
	}
	e := infix(x, floatRelations[predicate], y, relational)
	if name := functionFor(v); name != "" {
		e = call(name, x, y)
	}
	switch {
	case !v.Type.IsVector() && negated:
		return not(e)
	case !v.Type.IsVector():
		return e
	case negated:
		e = prefix("~", e)
	}
	e.mask = v.Args[0].Type.Elem.Bits
	return e
}

func (p *printer) choice(v *ir.Value) expr {
	t, condition, ifTrue, ifFalse := v.Type, p.value(v.Args[0]), p.plain(v.Args[1]), p.plain(v.Args[2])
	if t.IsVector() {
		e := call(functionFor(v), ifFalse, ifTrue, masked(condition, t, p.kindOf(t, false).Bits()))
		e.mask = ifTrue.mask
		return e
	}
	if t.IsInt() && ifTrue.bare == "" {
		ifFalse = ifFalse.loosely()
	}
	e := expr{text: condition.within(bitwise) + " ? " + ifTrue.within(bitwise) + " : " + ifFalse.within(bitwise), prec: conditional}
	if isNumeric(t) && !t.IsBool() && t.Bits < 32 {
		return cast(p.typeName(t, false), e)
	}
	return e
}

func (p *printer) conversion(v *ir.Value) expr {
	x, from, to := v.Args[0], v.Args[0].Type, v.Type
	switch {
	case from.IsPointer() || to.IsPointer():
		return p.pointerConversion(v)
	case from.Kind == ir.KindTarget || to.Kind == ir.KindTarget:
		fault.Refuse("OpenCL C cannot convert %s to %s", from, to)
	case v.Op == ir.OpBitcast:
		return call("as_"+p.typeName(to, false), p.value(x))
	case from.Scalar().IsBool():
		return p.widenedBool(v)
	case to.Scalar().IsBool():
		e := infix(infix(p.plain(x), "&", p.number(ir.Int(from, 1), false), bitwise), "!=", p.number(ir.Null(from), false), relational)
		if to.IsVector() {
			e.mask = from.Elem.Bits
		}
		return e
	}
	signed := v.Op == ir.OpSExt || v.Op == ir.OpFPToSI
	operand, name := p.value(x), p.typeName(to, signed)
	if v.Op != ir.OpTrunc || to.IsVector() {
		operand = p.convert(operand, from, v.Op == ir.OpSExt || v.Op == ir.OpSIToFP)
	}
	e := cast(name, operand)
	if to.IsVector() || v.Op == ir.OpFPToSI || v.Op == ir.OpFPToUI { // a cast of a float that does not fit is undefined
		e = call("convert_"+name, operand)
	}
	e.signed, e.small = signed, v.Op == ir.OpZExt || v.Op == ir.OpSExt && operand.small
	return e
}

func (p *printer) widenedBool(v *ir.Value) expr {
	t, x, signed := v.Type, p.value(v.Args[0]), v.Op == ir.OpSExt
	switch {
	case t.IsVector() && signed:
		x = masked(x, t, t.Elem.Bits)
		x.mask = 0
	case t.IsVector():
		x = call("convert_"+p.typeName(t, false), prefix("-", x))
	case signed:
		x = cast(p.typeName(t, true), prefix("-", x))
	default:
		x = cast(p.typeName(t, false), x)
	}
	x.signed, x.small = signed, !signed
	return x
}
