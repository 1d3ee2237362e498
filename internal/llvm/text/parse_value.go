package text

import (
	"encoding/binary"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func (p *parser) typedValue() *ir.Value { return p.value(p.dataType()) }

// nextTypedValue reads a comma and a typed value.
func (p *parser) nextTypedValue() *ir.Value {
	p.expect(',')
	return p.typedValue()
}

// valueOfType reads a type, which must be t, and a value.
func (p *parser) valueOfType(t *ir.Type) *ir.Value {
	if start, stated := p.here(), p.anyType(); stated != t {
		p.rejectAt(start, "expected the type %s, found %s", t, stated)
	}
	return p.value(t)
}

// value reads a value of type t.
func (p *parser) value(t *ir.Type) (v *ir.Value) {
	first := p.token
	switch p.kind {
	case tokenLocal:
		v = p.local(t)
	case tokenGlobal:
		if v = p.symbols.use(&p.lexer, p.token); v.Type == nil {
			p.refuse("an alias of an expression on a later alias")
		}
		p.next()
	case tokenNumber:
		return p.number(t)
	case tokenWord:
		v = p.wordValue(t)
	case '[', '{', '<':
		return p.aggregate(t)
	default:
		p.unexpected("a value")
	}
	if v.Type != t {
		what := "this constant"
		if first.kind != tokenWord {
			what = first.spelling()
		}
		p.rejectAt(first.start, "%s has the type %s, not %s", what, v.Type, t)
	}
	return v
}

// scalar returns a number of at most 64 bits. Most are small and come again and again, so recent ones are shared.
func (p *parser) scalar(t *ir.Type, bits uint64) *ir.Value {
	bits &= ir.LowBits(t.Bits)
	slot := &p.numbers[(bits+uint64(t.Bits)<<32)*0x9e3779b97f4a7c15>>56]
	if *slot == nil || (*slot).Imm != bits || (*slot).Type != t {
		*slot = ir.FromBits(t, bits)
	}
	return *slot
}

func (p *parser) number(t *ir.Type) *ir.Value {
	if t.IsFloat() {
		return p.scalar(t, p.floatLiteral(t))
	} else if !t.IsInt() {
		p.unexpected("a value of the type " + t.String())
	}
	if t.Bits <= 64 {
		if value, err := strconv.ParseInt(p.text, 10, 64); err == nil {
			p.next()
			return p.scalar(t, uint64(value))
		}
	}
	return ir.BigInt(t, p.bigInteger())
}

func (p *parser) bigInteger() *big.Int {
	digits, base := p.text, 10
	if len(digits) > maxIntBits/3 {
		p.exceed("an integer may have at most %d bits", maxIntBits)
	} else if p.kind == tokenWord {
		digits, base = digits[len("u0x"):], 16
	}
	value, ok := new(big.Int).SetString(digits, base)
	if !ok {
		p.unexpected("an integer")
	}
	if p.text[0] == 's' && value.Sign() > 0 { // LLVM takes the highest bit that is set for the sign
		value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(value.BitLen())))
	}
	p.next()
	return value
}

func (p *parser) wordValue(t *ir.Type) (v *ir.Value) {
	switch word := p.text; {
	case word == "true":
		v = p.scalar(p.types.I1, 1)
	case word == "false":
		v = p.scalar(p.types.I1, 0)
	case word == "undef":
		v = ir.Undef(t)
	case word == "poison":
		v = ir.Poison(t)
	case word == "zeroinitializer", word == "null" && t.IsPointer(), word == "none" && t.Kind == ir.KindToken:
		v = ir.Null(t)
	case word == "c":
		p.next()
		data := []byte(p.quoted())
		return ir.Data(p.types.Array(p.types.I8, uint64(len(data))), data)
	case word == "splat" && t.IsVector():
		if p.splatLanes.Add(int64(t.Len)) > int64(freeSplatLanes+len(p.source)) {
			p.exceed("the splats have far more lanes than the text has bytes")
		}
		p.next()
		p.expect('(')
		p.enter()
		v = ir.Splat(t, p.valueOfType(t.Elem))
		p.leave()
		p.expect(')')
		return v
	case strings.HasPrefix(word, "f0x") && t.IsFloat(), (strings.HasPrefix(word, "u0x") || strings.HasPrefix(word, "s0x")) && t.IsInt():
		return p.number(t)
	case word == "blockaddress", word == "dso_local_equivalent", word == "no_cfi", word == "ptrauth":
		p.refuse(word)
	case opcode(word).IsPure():
		return p.expression()
	default:
		p.unexpected("a value of the type " + t.String())
	}
	p.next()
	return v
}

func (p *parser) aggregate(t *ir.Type) *ir.Value {
	start, kind, end := p.start, ir.KindStruct, tokenKind('}')
	packed := p.accept('<')
	switch {
	case p.kind == '{' && (!packed || t.Kind == ir.KindStruct):
		p.next()
	case packed:
		kind, end, packed = ir.KindVector, '>', false
	default:
		kind, end = ir.KindArray, ']'
		p.next()
	}
	if t.Kind != kind || t.Packed != packed || t.Opaque {
		p.rejectAt(start, "this constant does not have the type %s", t)
	}
	p.enter()
	base := len(p.valueStack)
	for i := 0; p.more(i, end); i++ {
		if uint64(i) == t.Count() {
			p.rejectAt(p.start, "%s has only %d members", t, i)
		}
		member := p.valueOfType(t.Member(uint64(i)))
		p.valueStack = append(p.valueStack, member)
	}
	p.leave()
	if packed {
		p.expect('>')
	}
	members := pop(&p.valueStack, base)
	if uint64(len(members)) != t.Count() {
		p.rejectAt(start, "%s has %d members, not %d", t, t.Count(), len(members))
	}
	if data := packNumbers(t, members); data != nil {
		return ir.Data(t, data)
	}
	return ir.Aggregate(t, slices.Clone(members)...)
}

// packNumbers returns the bytes of an array of plain numbers, or nil for any other aggregate.
func packNumbers(t *ir.Type, members []*ir.Value) []byte {
	if t.Kind != ir.KindArray || len(members) == 0 || !slices.Contains([]uint32{8, 16, 32, 64}, t.Elem.Bits) {
		return nil
	}
	size := int(t.Elem.Bits / 8)
	data := make([]byte, 0, len(members)*size+8)
	for _, member := range members {
		if member.Op != ir.OpConstInt && member.Op != ir.OpConstFloat {
			return nil
		}
		data = binary.LittleEndian.AppendUint64(data, member.Imm)[:len(data)+size]
	}
	return data
}

// expression reads a constant expression.
func (p *parser) expression() *ir.Value {
	v, base := &ir.Value{Op: opcode(p.text), Flags: ir.FlagConstant}, len(p.valueStack)
	start := p.start
	p.enter()
	p.next()
	p.operationPrefix(v)
	p.expect('(')
	if v.Op == ir.OpPhi || v.Op == ir.OpFreeze {
		p.rejectAt(start, "%s is not a constant", v.Op)
	}
	p.operation(v, start)
	p.expect(')')
	p.leave()
	v.Args = slices.Clone(pop(&p.valueStack, base))
	return v
}
