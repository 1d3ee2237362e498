package text

import (
	"math"
	"math/big"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// appendType spells a type whose parts have spellings.
func (x *index) appendType(out []byte, t *ir.Type) []byte {
	switch t.Kind {
	case ir.KindInt:
		return strconv.AppendUint(append(out, 'i'), uint64(t.Bits), 10)
	case ir.KindPointer:
		return x.appendPointer(out, t)
	case ir.KindVector, ir.KindArray:
		brackets := "[]"
		if t.IsVector() {
			brackets = "<>"
		}
		out = append(strconv.AppendUint(append(out, brackets[0]), t.Len, 10), " x "...)
		return append(append(out, x.spellings[t.Elem.ID]...), brackets[1])
	case ir.KindStruct:
		return x.appendFields(out, t)
	case ir.KindFunc:
		out = x.appendTypes(append(append(out, x.spellings[t.Elem.ID]...), " ("...), t.Fields, "")
		if t.Variadic && len(t.Fields) > 0 {
			out = append(out, ", "...)
		}
		if t.Variadic {
			out = append(out, "..."...)
		}
		return append(out, ')')
	case ir.KindTarget:
		if x.oldest < 16 {
			fault.Refuse("the type %s needs LLVM 16 or later", t)
		}
		out = x.appendTypes(appendQuoted(append(out, "target("...), t.Name), t.Fields, ", ")
		for _, value := range t.Ints {
			out = strconv.AppendUint(append(out, ", "...), uint64(value), 10)
		}
		return append(out, ')')
	}
	return append(out, t.Keyword()...)
}

func (x *index) appendPointer(out []byte, t *ir.Type) []byte {
	if t.Elem != nil {
		out = append(out, x.spellings[t.Elem.ID]...)
	} else if out = append(out, "ptr"...); x.oldest < 15 {
		fault.Refuse("opaque pointers need LLVM 15 or later")
	}
	if t.Space != 0 {
		out = appendSpace(out, t.Space)
	}
	if t.Elem != nil {
		out = append(out, '*')
	}
	return out
}

func appendSpace(out []byte, space ir.Space) []byte {
	return append(strconv.AppendUint(append(out, " addrspace("...), uint64(space), 10), ')')
}

// appendTypes puts separator before the first type, and commas between them.
func (x *index) appendTypes(out []byte, types []*ir.Type, separator string) []byte {
	for _, t := range types {
		out, separator = append(append(out, separator...), x.spellings[t.ID]...), ", "
		limitText(len(out))
	}
	return out
}

func (x *index) appendFields(out []byte, t *ir.Type) []byte {
	open, end := structBrackets(t)
	return append(x.appendTypes(append(out, open...), t.Fields, ""), end...)
}

func structBrackets(t *ir.Type) (open, end string) {
	switch {
	case len(t.Fields) == 0 && t.Packed:
		return "<{", "}>"
	case len(t.Fields) == 0:
		return "{", "}"
	case t.Packed:
		return "<{ ", " }>"
	}
	return "{ ", " }"
}

// appendAttributes puts a space before each attribute that the readers know.
func (x *index) appendAttributes(out []byte, set ir.AttributeSet, inGroup bool) []byte {
	for i := range set {
		a := &set[i]
		if a.Quoted {
			if out = appendQuoted(append(out, ' '), a.Name); a.Text != "" {
				out = appendQuoted(append(out, '='), a.Text)
			}
			continue
		} else if since := attributeSince(a.Name); since == 0 || since > x.oldest {
			continue
		}
		out = append(append(out, ' '), a.Name...)
		switch {
		case a.Type != nil:
			out = append(append(append(out, '('), x.spellings[a.Type.ID]...), ')')
		case a.Int == 0:
		case inGroup && (a.Name == "align" || a.Name == "alignstack"):
			out = strconv.AppendUint(append(out, '='), a.Int, 10)
		case a.Name == "align":
			out = strconv.AppendUint(append(out, ' '), a.Int, 10)
		case a.Name != "uwtable":
			out = append(strconv.AppendUint(append(out, '('), a.Int, 10), ')')
		}
	}
	return out
}

func (p *printer) writeType(t *ir.Type) {
	p.out = append(p.out, p.spellings[t.ID]...)
	limitText(len(p.out))
}

func (p *printer) typedValue(v *ir.Value) {
	p.writeType(v.Type)
	p.out = append(p.out, ' ')
	p.value(v)
}

func (p *printer) typedValues(values []*ir.Value) {
	for i, v := range values {
		p.separate(i)
		p.typedValue(v)
	}
}

func (p *printer) value(v *ir.Value) {
	if !v.IsConstant() {
		p.out = p.values[v.ID].appendTo(append(p.out, '%'))
		return
	} else if len(v.Args) > 0 && p.constants[v].lacking {
		name := p.hoist(v)
		p.out = name.appendTo(append(p.out, '%'))
		return
	}
	switch v.Op {
	case ir.OpConstInt, ir.OpConstFloat:
		p.scalar(v)
	case ir.OpConstNull:
		p.write(nullWord(v.Type))
	case ir.OpUndef, ir.OpPoison:
		p.write(v.Op.String())
	case ir.OpConstAggregate, ir.OpConstData:
		p.aggregate(v)
	case ir.OpGlobal, ir.OpFunction:
		name, listed := p.symbolNames[v]
		if !listed {
			panic(fault.New(fault.Internal, "a symbol of the type %s is used, but is not in the module", v.Elem))
		}
		p.write(name)
	case ir.OpInlineAsm:
		p.write("asm ")
		p.writeIf(v.InlineAsm().SideEffects, "sideeffect ")
		p.quoted(v.InlineAsm().Text)
		p.write(", ")
		p.quoted(v.InlineAsm().Constraints)
	case ir.OpMetadata:
		p.metadata(v.Metadata())
	default:
		p.operationPrefix(v)
		p.write("(")
		p.operation(v, true)
		p.write(")")
	}
}

func nullWord(t *ir.Type) string {
	switch t.Kind {
	case ir.KindPointer:
		return "null"
	case ir.KindToken:
		return "none"
	}
	return "zeroinitializer"
}

func (p *printer) scalar(v *ir.Value) {
	switch bits := v.Type.Bits; {
	case v.Op == ir.OpConstFloat:
		p.out = appendFloat(p.out, v)
	case bits == 1:
		p.out = strconv.AppendBool(p.out, v.Imm != 0)
	case bits <= 64:
		p.out = strconv.AppendInt(p.out, v.Signed(), 10)
	default:
		value := v.Big()
		if value.BitLen() == int(bits) {
			value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
		}
		p.out = value.Append(p.out, 10)
	}
}

func (p *printer) aggregate(v *ir.Value) {
	t, open, end := v.Type, "[", "]"
	switch {
	case p.constants[v].zero || len(v.Args) == 0 && v.IsZero():
		p.write("zeroinitializer")
		return
	case t.Kind == ir.KindStruct:
		open, end = structBrackets(t)
	case t.IsVector():
		open, end = "<", ">"
	case t.Elem.Bits == 8:
		data := v.Data()
		if v.Op == ir.OpConstAggregate {
			data = packNumbers(t, v.Args)
		}
		if data != nil {
			p.out = appendQuoted(append(p.out, 'c'), data)
			return
		}
	}
	p.write(open)
	if v.Op == ir.OpConstAggregate {
		p.typedValues(v.Args)
	} else {
		element := ir.Null(t.Elem)
		for i := range t.Len {
			element.Imm = v.DataBits(i)
			p.writeIf(i > 0, ", ")
			p.typedValue(element)
		}
	}
	p.write(end)
}

// expressionRemoved returns the first LLVM in which an operation is no longer a constant expression.
func expressionRemoved(op ir.Op) int {
	switch op {
	case ir.OpFreeze:
		return oldestLLVM
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpExtractValue,
		ir.OpInsertValue:
		return 15
	case ir.OpFNeg:
		return 16
	case ir.OpSelect:
		return 17
	case ir.OpAnd, ir.OpOr, ir.OpLShr, ir.OpAShr, ir.OpZExt, ir.OpSExt, ir.OpFPTrunc, ir.OpFPExt, ir.OpFPToUI, ir.OpFPToSI, ir.OpUIToFP,
		ir.OpSIToFP:
		return 18
	case ir.OpICmp, ir.OpFCmp, ir.OpShl:
		return 19
	case ir.OpMul:
		return 21
	}
	return math.MaxInt
}

// hoist computes, at the start of the function, a constant that the readers cannot spell, and returns its name.
func (p *printer) hoist(v *ir.Value) name {
	if known, ok := p.hoistedNames[v]; ok {
		return known
	}
	if p.function == nil {
		for v.Op == ir.OpConstAggregate || p.newest < expressionRemoved(v.Op) {
			v = p.firstLacking(v.Args)
		}
		fault.Refuse("a constant outside a function uses %s, which LLVM %d and later do not allow there: ask for an older LLVM",
			v.Op, expressionRemoved(v.Op))
	}
	outer := p.out
	p.out = nil
	var result name
	start := func() {
		result = p.locals.take("constant")
		p.out = append(result.appendTo(append(p.out, "\n  %"...)), " = "...)
	}
	if v.Op != ir.OpConstAggregate {
		start()
		p.operationPrefix(v)
		p.operation(v, false)
	} else {
		for i, member := range v.Args {
			previous := result
			start()
			p.insertion(v.Type, previous, member, i)
		}
	}
	if p.hoistedNames == nil {
		p.hoistedNames = map[*ir.Value]name{}
	}
	p.hoisted, p.out, p.hoistedNames[v] = append(p.hoisted, p.out...), outer, result
	return result
}

func (p *printer) firstLacking(constants []*ir.Value) *ir.Value {
	for _, v := range constants {
		if p.constants[v].lacking {
			return v
		}
	}
	return nil
}

// insertion writes the instruction that adds one member to an aggregate that is being built.
func (p *printer) insertion(t *ir.Type, whole name, member *ir.Value, index int) {
	p.writeIf(t.IsVector(), "insertelement ")
	p.writeIf(!t.IsVector(), "insertvalue ")
	if p.writeType(t); index == 0 {
		p.write(" undef")
	} else {
		p.out = whole.appendTo(append(p.out, " %"...))
	}
	p.write(", ")
	p.typedValue(member)
	p.write(", ")
	p.writeIf(t.IsVector(), "i32 ")
	p.number(uint64(index))
}
