package text

import (
	"math/bits"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// isPrinted leaves out the links of assignment tracking: the IR keeps the values that they led to as plain ones.
func isPrinted(attachment ir.Attachment) bool { return attachment.Kind != ir.DIAssignID.String() }

func (p *printer) attachments(v *ir.Value, separator string) {
	for _, each := range v.Attachments() {
		if isPrinted(each) {
			p.write(separator)
			p.metadataName(each.Kind)
			p.write(" ")
			p.metadata(each.Node)
		}
	}
}

func (p *printer) metadataName(name string) {
	p.write("!")
	for i := range len(name) {
		if c := name[i]; isNameByte(c) && (i > 0 || !isDigit(c)) {
			p.out = append(p.out, c)
		} else {
			p.out = appendHex(append(p.out, '\\'), uint64(c), 2)
		}
	}
}

// metadata writes a use of a node.
func (p *printer) metadata(n *ir.Metadata) {
	switch {
	case n == nil:
		p.write("null")
	case n.Kind == ir.MDString:
		p.write("!")
		p.quoted(n.AsString())
		limitText(len(p.out))
	case n.Kind == ir.MDValue:
		p.typedValue(n.AsValue())
	case n.Kind == ir.DIExpression:
		p.debugExpression(n.Steps())
		limitText(len(p.out))
	default:
		p.write("!")
		p.number(uint64(*p.numbers.Of(n)))
	}
}

func (p *printer) debugExpression(ints []uint64) {
	p.write("!DIExpression(")
	operands := 0
	for i, value := range ints {
		if p.separate(i); operands == 0 {
			p.debugConstant(&operationFamily, value)
			operands = operandCount(value)
		} else {
			p.number(value)
			operands--
		}
	}
	p.write(")")
}

func (p *printer) nodeDefinition(number int) {
	n := p.nodes[number]
	p.metadata(n)
	p.write(" = ")
	p.writeIf(n.Distinct || n.Kind == ir.DICompileUnit || n.Kind == ir.DIAssignID ||
		n.Kind == ir.DISubprogram && n.Int(ir.FieldSPFlags)&subprogramDefinition != 0, "distinct ")
	if n.Kind == ir.MDTuple {
		p.write("!{")
		for i, op := range n.Elements() {
			p.separate(i)
			p.metadata(op)
		}
		p.write("}\n")
		return
	}
	p.write("!", n.Kind.String(), "(")
	count := 0
	for _, spec := range nodeSpecs[n.Kind] {
		if field, present := p.fieldOf(n, spec); spec.since <= p.oldest && (spec.required || spec.isStated(field, present)) {
			p.separate(count)
			p.write(spec.name.String(), ": ")
			p.field(n, spec, field)
			count++
		}
	}
	p.write(")\n")
}

// isStated reports whether a field says more than its absence would.
func (spec *fieldSpec) isStated(field ir.Field, present bool) bool {
	switch spec.form {
	case formNode:
		return field.Node != nil
	case formString:
		return field.Node.AsString() != ""
	case formBound, formPresent:
		return present
	case formBool:
		return field.Int != spec.unstated
	}
	return field.Int != 0 && field.Int != spec.unstated
}

func (p *printer) field(n *ir.Metadata, spec *fieldSpec, field ir.Field) {
	switch {
	case spec.form == formString:
		p.quoted(field.Node.AsString())
		limitText(len(p.out))
	case spec.form == formNode || spec.form == formBound && field.Node != nil:
		p.metadata(field.Node)
	case spec.form == formBool:
		p.out = strconv.AppendBool(p.out, field.Int != 0)
	case spec.form == formBound || spec.form == formSigned && n.Int(ir.FieldIsUnsigned) == 0:
		p.out = strconv.AppendInt(p.out, int64(field.Int), 10)
	case spec.family == nil || spec.family.flags && field.Int == 0:
		p.number(field.Int)
	case spec.family.flags:
		p.debugFlags(spec.family, field.Int)
	case spec.family == &nameTableFamily: // LLVM checks the number too, so the later kinds become the default
		p.debugConstant(spec.family, field.Int%(nameTableFamily.portable+1))
	default:
		p.debugConstant(spec.family, field.Int)
	}
}

func (p *printer) debugConstant(family *debugFamily, value uint64) {
	if value <= family.portable {
		for _, each := range family.constants {
			if each.value == value {
				p.write(family.prefix, each.name)
				return
			}
		}
	}
	p.number(value)
}

func (p *printer) debugFlags(family *debugFamily, flags uint64) {
	const access, inheritance = 3, 3 << 16 // each of these pairs of bits is one number
	for first := true; flags != 0; first = false {
		flag := uint64(1) << bits.TrailingZeros64(flags)
		if flag&access != 0 {
			flag = flags & access
		} else if flag&inheritance != 0 {
			flag = flags & inheritance
		}
		p.writeIf(!first, " | ")
		p.debugConstant(family, flag)
		flags &^= flag
	}
}
