package text

import "github.com/spirvbridge/spirvbridge/internal/ir"

// opcode returns the instruction that a keyword starts, or OpInvalid.
func opcode(word string) ir.Op {
	switch word {
	case "load":
		return ir.OpLoad
	case "store":
		return ir.OpStore
	case "getelementptr":
		return ir.OpGEP
	case "call", "tail", "musttail", "notail":
		return ir.OpCall
	case "br":
		return ir.OpBr
	case "ptrtoaddr": // the same where an address is the whole pointer
		return ir.OpPtrToInt
	}
	for op := ir.OpAdd; op < ir.OpCount; op++ {
		if op.String() == word && !op.IsDebug() {
			return op
		}
	}
	return ir.OpInvalid
}

// flagWords lists the flags in the order in which LLVM writes them.
var flagWords = [...]struct {
	word string
	flag ir.Flags
}{
	{"nuw", ir.FlagNUW}, {"nsw", ir.FlagNSW}, {"exact", ir.FlagExact}, {"inbounds", ir.FlagInBounds}, {"weak", ir.FlagWeak},
	{"volatile", ir.FlagVolatile}, {"fast", ir.FlagsFast}, {"reassoc", ir.FlagReassociate}, {"nnan", ir.FlagNoNaNs},
	{"ninf", ir.FlagNoInfs}, {"nsz", ir.FlagNoSignedZeros}, {"arcp", ir.FlagReciprocal}, {"contract", ir.FlagContract},
	{"afn", ir.FlagApproximate},
}

// flagsOf returns the flags that an operation has in every LLVM.
func flagsOf(op ir.Op) ir.Flags {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return ir.FlagNUW | ir.FlagNSW
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return ir.FlagExact
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFNeg, ir.OpFCmp, ir.OpSelect, ir.OpPhi, ir.OpCall, ir.OpBuiltin:
		return ir.FlagsFast
	case ir.OpGEP:
		return ir.FlagInBounds
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW:
		return ir.FlagVolatile
	case ir.OpCmpXchg:
		return ir.FlagVolatile | ir.FlagWeak
	}
	return 0
}

// flags reads the flags of v, and leaves out those that only promise more.
func (p *parser) flags(v *ir.Value) {
next:
	for p.kind == tokenWord && p.text != "i32" {
		for i := range flagWords {
			if each := &flagWords[i]; p.acceptWord(each.word) {
				v.Flags |= each.flag & flagsOf(v.Op)
				continue next
			}
		}
		switch p.text {
		case "disjoint", "nneg", "samesign", "nusw":
			p.next()
		case "inrange":
			p.next()
			p.skipParentheses()
		default:
			return
		}
	}
}

// operationPrefix reads what comes between an operation's keyword and its operands.
func (p *parser) operationPrefix(v *ir.Value) {
	p.flags(v)
	first, last := ir.IntEQ, ir.IntSLE
	if v.Op == ir.OpFCmp {
		first, last = ir.FloatFalse, ir.FloatTrue
	} else if v.Op != ir.OpICmp {
		return
	}
	predicate, ok := acceptKeyword(&p.lexer, first, last)
	if v.Imm = uint64(predicate); !ok {
		p.unexpected("a predicate of " + v.Op.String())
	}
}

// push adds an operand to the operation that is being read.
func (p *parser) push(operand *ir.Value) *ir.Value {
	p.valueStack = append(p.valueStack, operand)
	return operand
}

// operation pushes the operands of a pure operation, which is an instruction or a constant, and sets its type.
func (p *parser) operation(v *ir.Value, start int) {
	if v.Op == ir.OpGEP {
		p.elementPointer(v, start)
		return
	}
	t := p.push(p.typedValue()).Type
	v.Type = t
	switch op := v.Op; {
	case op.IsBinary() || op == ir.OpICmp || op == ir.OpFCmp:
		if p.expect(','); v.Has(ir.FlagConstant) {
			p.push(p.valueOfType(t))
		} else {
			p.push(p.value(t))
		}
		if !op.IsBinary() {
			v.Type = p.types.Like(t, p.types.I1)
		}
	case op.IsCast():
		p.expectWord("to")
		v.Type = p.dataType()
	case op == ir.OpSelect:
		v.Type = p.push(p.nextTypedValue()).Type
		p.expect(',')
		p.push(p.valueOfType(v.Type))
	case op == ir.OpExtractValue:
		v.Type = p.memberIndices(t)
	case op == ir.OpInsertValue:
		if member, wanted := p.push(p.nextTypedValue()), p.memberIndices(t); member.Type != wanted {
			p.rejectAt(start, "this member has the type %s, not %s", wanted, member.Type)
		}
	case op == ir.OpExtractElement || op == ir.OpInsertElement || op == ir.OpShuffle:
		p.laneOperation(v, start)
	}
}

// laneOperation reads on from the first operand, whose type v has so far.
func (p *parser) laneOperation(v *ir.Value, start int) {
	t := v.Type
	if !t.IsVector() {
		p.rejectAt(start, "%s needs a vector, not %s", v.Op, t)
	}
	switch v.Op {
	case ir.OpExtractElement:
		v.Type = t.Elem
	case ir.OpInsertElement:
		p.expect(',')
		p.push(p.valueOfType(t.Elem))
	default:
		p.expect(',')
		p.push(p.valueOfType(t))
		p.expect(',')
		start, mask := p.here(), p.push(p.typedValue())
		if !isMask(mask, 2*t.Len) {
			p.rejectAt(start, "a shuffle's mask must be a constant vector of i32, with lanes below %d", 2*t.Len)
		}
		v.Type = p.types.Vector(t.Elem, mask.Type.Lanes())
		return
	}
	if index := p.push(p.nextTypedValue()); !index.Type.IsInt() {
		p.rejectAt(start, "an index must be an integer, not %s", index.Type)
	}
}

func isMask(mask *ir.Value, bound uint64) bool {
	if t := mask.Type; !t.IsVector() || !t.Elem.IsInt() || t.Elem.Bits != 32 || !mask.HasMembers() {
		return false
	}
	for _, lane := range mask.Args {
		if !lane.IsUndef() && (lane.Op != ir.OpConstInt || lane.Imm >= bound) {
			return false
		}
	}
	return true
}

// acceptOperandComma consumes a comma, unless attachments follow it.
func (p *parser) acceptOperandComma() bool {
	return p.kind == ',' && p.at(p.skipSpace(p.end)) != '!' && p.accept(',')
}

// memberIndices pushes the indices of an extractvalue or an insertvalue, and returns the type that they lead to.
func (p *parser) memberIndices(t *ir.Type) *ir.Type {
	p.expect(',')
	for more := true; more; more = p.acceptOperandComma() {
		start, index := p.here(), p.unsigned(32)
		if !t.IsAggregate() || index >= t.Count() {
			p.rejectAt(start, "%s has no member %d", t, index)
		}
		t = t.Member(index)
		p.push(p.scalar(p.types.I32, index))
	}
	return t
}

func (p *parser) elementPointer(v *ir.Value, start int) {
	v.Elem = p.dataType()
	shape := p.push(p.nextTypedValue()).Type
	pointer, t := shape.Scalar(), v.Elem
	p.checkPointer(pointer, t, start)
	for first := true; p.acceptOperandComma(); first = false {
		p.acceptWord("inrange")
		start, index := p.here(), p.push(p.typedValue())
		if !index.Type.Scalar().IsInt() {
			p.rejectAt(start, "an index must be an integer, not %s", index.Type)
		} else if index.Type.IsVector() {
			shape = index.Type
		}
		if first {
			continue
		}
		field := uint64(0)
		if t.Kind == ir.KindStruct {
			constant := index.Uniform()
			if constant == nil {
				p.rejectAt(start, "an index into %s must be a constant", t)
			}
			field = constant.Imm
		}
		if t.Member(field) == nil {
			p.rejectAt(start, "%s has no such member", t)
		}
		t = t.Member(field)
	}
	v.Type = p.types.Like(shape, p.pointerTo(t, pointer.Space))
}

// checkPointer rejects an address that is no pointer, or a typed one to something other than pointee.
func (p *parser) checkPointer(address, pointee *ir.Type, offset int) {
	if !address.IsPointer() || address.Elem != nil && address.Elem != pointee {
		p.rejectAt(offset, "expected a pointer to %s, found %s", pointee, address)
	}
}
