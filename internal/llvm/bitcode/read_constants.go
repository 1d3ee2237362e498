package bitcode

import (
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// While a module is read, the ID of a constant that has operands is its depth, or one of these.
const (
	depthUnknown  = 0
	depthVisiting = -1
)

// readConstants reads a block of constants. They may refer to later ones, so those with operands are completed last.
func (s *scope) readConstants(block bitstream.Block) {
	in, t, first := &s.in, s.module.Types.I32, len(s.values)
	for in.Open(block, s.info); in.NextRecord(); {
		ops := operands(in.Ops)
		if in.Code == constSetType {
			t = expectKind(s.typeAt(ops.next()), isValue)
			continue
		}
		v := s.leafConstant(in.Code, t, ops)
		if v == nil {
			v = s.newConstant(ir.OpInvalid, t, 0)
			s.saved.add(in.Code, len(s.values), ops)
		}
		s.values = append(s.values, v)
	}
	if len(s.saved.flat) == 0 {
		return
	}
	s.saved.drain(func(code uint64, place int, ops operands) { s.completeConstant(s.values[place], code, ops) })
	for _, v := range s.values[first:] {
		constantDepth(v, 0)
	}
	for _, v := range s.values[first:] {
		if v.Op == ir.OpGEP {
			expectType(v, s.gepType(v.Elem, v.Args))
		}
	}
}

func constantDepth(v *ir.Value, level int) int32 {
	switch {
	case len(v.Args) == 0:
		return 0
	case v.ID == depthVisiting:
		damaged("a constant contains itself")
	case v.ID == depthUnknown:
		checkNesting(level, "a constant")
		v.ID = depthVisiting
		deepest := int32(0)
		for _, arg := range v.Args {
			deepest = max(deepest, constantDepth(arg, level+1))
		}
		checkNesting(int(deepest), "a constant")
		v.ID = deepest + 1
	}
	return v.ID
}

func (s *scope) newConstant(op ir.Op, t *ir.Type, bits uint64) *ir.Value {
	v := &s.constantSlab.Take(1)[0]
	v.Op, v.Type, v.Imm = op, t, bits
	return v
}

// leafConstant returns a constant that refers to no other, and nil for the rest.
func (s *scope) leafConstant(code uint64, t *ir.Type, ops operands) *ir.Value {
	switch code {
	case constNull:
		if t.IsInt() || t.IsFloat() {
			return s.number(t, 0)
		}
		return s.newConstant(ir.OpConstNull, t, 0)
	case constUndef:
		return s.newConstant(ir.OpUndef, t, 0)
	case constPoison:
		return s.newConstant(ir.OpPoison, t, 0)
	case constInteger:
		return s.splat(t, s.number(expectKind(t.Scalar(), (*ir.Type).IsInt), decodeSigned(ops.next())))
	case constFloat:
		return s.splat(t, s.number(expectKind(t.Scalar(), (*ir.Type).IsFloat), ops.next()))
	case constWideInteger:
		return s.splat(t, s.wideInteger(expectKind(t.Scalar(), (*ir.Type).IsInt), ops))
	case constString, constCString, constData:
		return dataConstant(t, ops, int(bit(code == constCString)))
	case constAsm, constAsmOld, constAsmOld2, constAsmOld3:
		if code == constAsm {
			ops.next() // its type, which each call repeats
		}
		flags, text, constraints := ops.next(), ops.take(ops.next()).text(), ops.take(ops.next()).text()
		if flags > 1 {
			unsupported("inline assembly with alignstack, inteldialect or unwind")
		}
		return ir.NewInlineAsm(expectKind(t, (*ir.Type).IsPointer),
			ir.InlineAsm{Text: text, Constraints: constraints, SideEffects: flags&1 != 0})
	}
	return nil
}

func (s *scope) number(t *ir.Type, bits uint64) *ir.Value {
	switch {
	case t.IsFloat():
		return s.newConstant(ir.OpConstFloat, t, bits&ir.LowBits(t.Bits))
	case t.Bits <= 64:
		return s.newConstant(ir.OpConstInt, t, bits&ir.LowBits(t.Bits))
	}
	s.budget.spend(uint64(t.Bits / 64))
	return ir.Int(t, int64(bits))
}

func (s *scope) wideInteger(t *ir.Type, words operands) *ir.Value {
	s.budget.spend(uint64(t.Bits / 64))
	var data []byte
	for _, word := range slices.Backward(words) {
		data = binary.BigEndian.AppendUint64(data, decodeSigned(word))
	}
	return ir.BigInt(t, new(big.Int).SetBytes(data))
}

// splat repeats a number if t is a vector.
func (s *scope) splat(t *ir.Type, number *ir.Value) *ir.Value {
	if !t.IsVector() {
		return number
	}
	s.budget.spend(t.Len)
	return ir.Splat(t, number)
}

// isPlainData reports whether an [ir.OpConstData] can have type t.
func isPlainData(t *ir.Type) bool {
	return (t.Kind == ir.KindArray || t.IsVector()) && (t.Elem.Bits == 8 || t.Elem.Bits == 16 || t.Elem.Bits == 32 || t.Elem.Bits == 64)
}

// dataConstant reads an array or vector of numbers, whose last few are zeros that the record leaves out.
func dataConstant(t *ir.Type, elements operands, zeros int) *ir.Value {
	count := len(elements) + zeros
	if !isPlainData(t) || t.Len != uint64(count) {
		damaged("%d numbers are no constant of type %s", count, t)
	}
	size := int(t.Elem.Bits / 8)
	data := make([]byte, count*size+7) // each write covers eight bytes
	for i, element := range elements {
		binary.LittleEndian.PutUint64(data[i*size:], element)
	}
	clear(data[len(elements)*size:])
	return ir.Data(t, data[:count*size:count*size])
}

// expectConstant checks a part of a constant. One that is not complete yet passes.
func expectConstant(v *ir.Value) *ir.Value {
	if !v.IsConstant() || v.Op == ir.OpInlineAsm {
		damaged("a %s is used as a constant", v.Op)
	}
	return v
}

func (s *scope) constant(id uint64, t *ir.Type) *ir.Value {
	return expectConstant(expectType(s.value(id), t))
}

// typedConstant takes a type and a constant of it.
func (s *scope) typedConstant(ops *operands) *ir.Value {
	t := s.typeAt(ops.next())
	return s.constant(ops.next(), t)
}

func (s *scope) completeConstant(v *ir.Value, code uint64, ops operands) {
	t := v.Type
	if code == constAggregate {
		if !t.IsAggregate() && !t.IsVector() || t.Opaque || t.Count() != uint64(len(ops)) {
			damaged("%d members are no constant of type %s", len(ops), t)
		}
		v.Op, v.Args = ir.OpConstAggregate, make([]*ir.Value, len(ops))
		for i, id := range ops {
			v.Args[i] = s.constant(id, t.Member(uint64(i)))
		}
		return
	}
	v.Flags = ir.FlagConstant
	switch code {
	case constBinary:
		v.Op, v.Args = binaryOp(ops.next(), t), []*ir.Value{s.constant(ops.next(), t), s.constant(ops.next(), t)}
		v.Flags |= decodeBinaryFlags(v.Op, ops.optional())
	case constUnary:
		v.Op, v.Args = unaryOp(ops.next()), []*ir.Value{s.constant(ops.next(), t)}
	case constCast:
		v.Op, v.Args = castOp(ops.next()), []*ir.Value{s.typedConstant(&ops)}
	case constGEPOld, constGEPInBounds, constGEPRangeIndex, constGEPRange, constGEP:
		s.completeGEP(v, code, ops)
	case constSelect:
		v.Op, v.Args = ir.OpSelect, []*ir.Value{expectConstant(s.value(ops.next())), s.constant(ops.next(), t), s.constant(ops.next(), t)}
	case constExtractElement:
		v.Op, v.Args = ir.OpExtractElement, []*ir.Value{s.typedConstant(&ops), s.typedConstant(&ops)}
	case constInsertElement:
		v.Op, v.Args = ir.OpInsertElement, []*ir.Value{s.constant(ops.next(), t), s.constant(ops.next(), t.Scalar()), s.typedConstant(&ops)}
	case constShuffle, constShuffleResized:
		from := t
		if code == constShuffleResized {
			from = s.typeAt(ops.next())
		}
		v.Op, v.Args = ir.OpShuffle, []*ir.Value{s.constant(ops.next(), from), s.constant(ops.next(), from),
			s.constant(ops.next(), s.module.Types.Like(t, s.module.Types.I32))}
	case constCompare:
		left := s.typedConstant(&ops)
		v.Args, v.Imm = []*ir.Value{left, s.constant(ops.next(), left.Type)}, ops.next()
		v.Op = compareOp(v.Imm)
	case constBlockAddress:
		unsupported("blockaddress")
	case constDSOLocal:
		unsupported("dso_local_equivalent")
	case constNoCFI:
		unsupported("no_cfi")
	case constPtrAuth, constPtrAuth2:
		unsupported("ptrauth")
	default:
		unknown("constant record", code)
	}
}

// completeGEP reads [indexed type, flags, range, pairs of type and value]. Each code lacks some of the first three.
func (s *scope) completeGEP(v *ir.Value, code uint64, ops operands) {
	old := code == constGEPOld || code == constGEPInBounds
	if !old || len(ops)%2 == 1 {
		v.Elem = s.dataType(ops.next())
	}
	if code == constGEPInBounds || !old && ops.next()&1 != 0 {
		v.Flags |= ir.FlagInBounds
	}
	if code == constGEPRange {
		ops.skipRange(ops.next())
	}
	v.Op, v.Args = ir.OpGEP, append(make([]*ir.Value, 0, len(ops)/2), s.typedConstant(&ops))
	for len(ops) > 0 {
		v.Args = append(v.Args, s.typedConstant(&ops))
	}
	if v.Elem == nil {
		v.Elem = expectKind(v.Args[0].Type.Scalar().Elem, isData)
	}
}

func binaryOp(code uint64, t *ir.Type) ir.Op {
	op := entry(integerOps[:], code, "binary operation")
	if t.Scalar().IsFloat() {
		if op = floatOps[code]; op == ir.OpInvalid {
			damaged("there is no %s of floating-point numbers", integerOps[code])
		}
	}
	return op
}

func unaryOp(code uint64) ir.Op {
	if code != 0 {
		unknown("unary operation", code)
	}
	return ir.OpFNeg
}

func castOp(code uint64) ir.Op {
	if code == castPtrToAddr { // a pointer is no more than its address here
		return ir.OpPtrToInt
	} else if code > castPtrToAddr {
		unknown("cast", code)
	}
	return ir.OpTrunc + ir.Op(code)
}

func compareOp(predicate uint64) ir.Op {
	if predicate <= uint64(ir.FloatTrue) {
		return ir.OpFCmp
	} else if predicate < uint64(ir.IntEQ) || predicate > uint64(ir.IntSLE) {
		panic(errNoEntry("predicate", predicate))
	}
	return ir.OpICmp
}
