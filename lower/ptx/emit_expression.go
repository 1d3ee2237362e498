package ptx

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// expression writes a pure instruction or a constant expression. Since no register is written twice, moving leaves
// about costs nothing.
func (e *emitter) expression(v *ir.Value) []string {
	switch {
	case v.Op == ir.OpGEP:
		return []string{e.offset(v)}
	case v.Op == ir.OpBitcast:
		return e.bitcast(v.Args[0], v.Type)
	case v.Op == ir.OpFreeze:
		return e.operands(v.Args[0])
	case v.Op == ir.OpExtractElement, v.Op == ir.OpInsertElement, v.Op == ir.OpShuffle, v.Op == ir.OpExtractValue, v.Op == ir.OpInsertValue:
		return e.members(v)
	case !v.Op.IsPure():
		fault.Refuse("the instruction %s is not supported for PTX", v.Op)
	}
	var args [3][]string
	for i, arg := range v.Args {
		args[i] = e.operands(arg)
	}
	from := v.Args[0].Type.Scalar()
	return e.each(v.Type, func(i int, t *ir.Type) string {
		switch {
		case v.Op == ir.OpSelect:
			return e.choose(args[0][i%len(args[0])], args[1][i], args[2][i], t)
		case v.Op == ir.OpAddrSpaceCast:
			return e.spaceCast(v, args[0][i])
		case v.Op.IsCast():
			return e.cast(v.Op, args[0][i], from, t)
		case v.Op == ir.OpFNeg && t.Bits == 16:
			return e.compute(16, "xor.b16", args[0][i], "0x8000")
		case v.Op == ir.OpFNeg:
			return e.compute(t.Bits, "neg"+suffix('f', t), args[0][i])
		case v.Op == ir.OpICmp:
			return e.compareIntegers(v.Predicate(), args[0][i], args[1][i], from)
		case from.IsFloat():
			return e.floating(v, args[0][i], args[1][i], from)
		}
		return e.arithmetic(v.Op, args[0][i], args[1][i], t)
	})
}

func (e *emitter) choose(condition, x, y string, t *ir.Type) string {
	if !t.IsBool() {
		return e.compute(bitsOf(t), "selp"+plain(t), x, y, condition)
	}
	return e.compute(1, "or.pred", e.compute(1, "and.pred", condition, x), e.compute(1, "and.pred", e.compute(1, "not.pred", condition), y))
}

// resize extends or truncates an integer.
func (e *emitter) resize(x string, from, to uint32, signed bool) string {
	class := signClass(signed)
	switch {
	case from == to || from == 16 && to == 8:
		return x
	case from == 1:
		return e.compute(to, "selp"+suffixOf('b', max(16, to)), pick(signed, "-1", "1"), "0", x)
	case to == 1:
		held := suffixOf('b', max(16, from))
		return e.compute(1, "setp.ne"+held, e.compute(from, "and"+held, x, "1"), "0")
	case !isRegister(x):
		value, _ := strconv.ParseInt(x, 10, 64) // as [emitter.immediate] wrote it
		spare := 64 - min(from, to)
		if !signed && to > from {
			return strconv.FormatUint(uint64(value)<<spare>>spare, 10)
		}
		return strconv.FormatInt(value<<spare>>spare, 10)
	}
	return e.compute(to, "cvt"+suffixOf(class, max(16, to))+suffixOf(class, from), x)
}

// filled gives an i8 a defined upper half.
func (e *emitter) filled(x string, t *ir.Type, signed bool) string {
	return e.resize(x, bitsOf(t), max(16, bitsOf(t)), signed)
}

func (e *emitter) cast(op ir.Op, x string, from, to *ir.Type) string {
	var opcode string
	switch op {
	case ir.OpFPToSI, ir.OpFPToUI:
		opcode = "cvt.rzi" + heldAs(signClass(op == ir.OpFPToSI), to) + suffix('f', from)
	case ir.OpSIToFP, ir.OpUIToFP:
		opcode = "cvt.rn" + suffix('f', to) + suffix(signClass(op == ir.OpSIToFP), from)
	case ir.OpFPTrunc, ir.OpFPExt:
		opcode = pick(op == ir.OpFPTrunc, "cvt.rn", "cvt") + suffix('f', to) + suffix('f', from)
	default:
		return e.resize(x, bitsOf(from), bitsOf(to), op == ir.OpSExt)
	}
	return e.compute(to.Bits, opcode, e.register(x, from))
}

func (e *emitter) arithmetic(op ir.Op, x, y string, t *ir.Type) string {
	signed := op == ir.OpSDiv || op == ir.OpSRem || op == ir.OpAShr
	switch op {
	case ir.OpAdd, ir.OpSub:
		return e.compute(t.Bits, op.String()+heldAs('s', t), x, y)
	case ir.OpMul:
		return e.compute(t.Bits, "mul.lo"+heldAs('s', t), x, y)
	case ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem:
		return e.compute(t.Bits, op.String()[1:]+heldAs(signClass(signed), t), e.filled(x, t, signed), e.filled(y, t, signed))
	case ir.OpShl:
		return e.compute(t.Bits, "shl"+heldAs('b', t), x, e.resize(y, t.Bits, 32, false))
	case ir.OpLShr, ir.OpAShr:
		return e.compute(t.Bits, "shr"+heldAs(signClass(signed), t), e.filled(x, t, signed), e.resize(y, t.Bits, 32, false))
	}
	return e.compute(t.Bits, op.String()+heldAs('b', t), x, y)
}

func (e *emitter) compareIntegers(p ir.Predicate, x, y string, t *ir.Type) string {
	name := p.String()
	return e.compute(1, "setp."+name[len(name)-2:]+suffixOf(signClass(p.IsSigned()), max(16, bitsOf(t))),
		e.filled(x, t, p.IsSigned()), e.filled(y, t, p.IsSigned()))
}

var floatTests = [...]string{ir.FloatOEQ: "eq", "gt", "ge", "lt", "le", "ne", "num", "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"}

// floating writes arithmetic or a comparison. Without a rounding mode, ptxas may fuse an instruction.
func (e *emitter) floating(v *ir.Value, x, y string, t *ir.Type) string {
	if float := e.module.Types.Float; t.Bits == 16 && (v.Op == ir.OpFDiv || !e.Target.hasHalf()) {
		exact := &ir.Value{Op: v.Op, Imm: v.Imm} // rounding to float and then to half is the same as rounding once
		result := e.floating(exact, e.cast(ir.OpFPExt, x, t, float), e.cast(ir.OpFPExt, y, t, float), float)
		if v.Op == ir.OpFCmp {
			return result
		}
		return e.cast(ir.OpFPTrunc, result, float, t)
	}
	rounding := ".rn"
	switch {
	case v.Op == ir.OpFCmp:
		return e.compute(1, "setp."+floatTests[v.Predicate()]+suffix('f', t), x, y)
	case v.Op == ir.OpFDiv && t.Bits == 32 && v.Has(ir.FlagApproximate):
		rounding = ".full"
	case v.Op != ir.OpFDiv && v.Has(ir.FlagContract):
		rounding = ""
	}
	return e.compute(t.Bits, v.Op.String()[1:]+rounding+suffix('f', t), x, y)
}

// bitcast halves or joins leaves until they have the width wanted.
func (e *emitter) bitcast(v *ir.Value, t *ir.Type) []string {
	source := e.operands(v)
	parts := e.each(v.Type, func(i int, t *ir.Type) string { return e.register(source[i], t) })
	bits, wanted := bitsOf(v.Type.Scalar()), bitsOf(t.Scalar())
	for ; bits > wanted; bits /= 2 {
		var halves []string
		for _, part := range parts {
			if bits == 16 {
				halves = append(halves, part, e.compute(8, "shr.u16", part, "8"))
			} else {
				halves = append(halves, e.fresh(bits/2), e.fresh(bits/2))
				e.line("mov"+suffixOf('b', bits), braces(halves[len(halves)-2:]), part)
			}
		}
		parts = halves
	}
	for ; bits < wanted; bits *= 2 {
		var joined []string
		for pair := range slices.Chunk(parts, 2) {
			if bits == 8 {
				joined = append(joined, e.compute(16, "or.b16", e.resize(pair[0], 8, 16, false), e.compute(16, "shl.b16", pair[1], "8")))
			} else {
				joined = append(joined, e.compute(2*bits, "mov"+suffixOf('b', 2*bits), braces(pair)))
			}
		}
		parts = joined
	}
	return parts
}

// members writes the instructions that take vectors and aggregates apart, and put them together.
func (e *emitter) members(v *ir.Value) []string {
	whole, last := e.operands(v.Args[0]), v.Args[len(v.Args)-1]
	switch v.Op {
	case ir.OpShuffle:
		both, mask := slices.Concat(whole, e.operands(v.Args[1])), v.Mask()
		return e.each(v.Type, func(i int, _ *ir.Type) string { return both[max(mask[i], 0)] })
	case ir.OpExtractValue:
		first := e.firstLeaf(v.Args[0].Type, v.Args[1:])
		return whole[first : first+len(e.leavesOf(v.Type))]
	case ir.OpInsertValue:
		result := e.each(v.Type, func(i int, _ *ir.Type) string { return whole[i] })
		copy(result[e.firstLeaf(v.Type, v.Args[2:]):], e.operands(v.Args[1]))
		return result
	case ir.OpExtractElement:
		if last.Op == ir.OpConstInt {
			return whole[last.Imm%uint64(len(whole)):][:1]
		}
		index, result := e.scalar(last), whole[0]
		for i := 1; i < len(whole); i++ {
			result = e.choose(e.compareIntegers(ir.IntEQ, index, strconv.Itoa(i), last.Type), whole[i], result, v.Type)
		}
		return []string{result}
	}
	element, index := e.scalar(v.Args[1]), e.scalar(last)
	return e.each(v.Type, func(i int, t *ir.Type) string {
		if last.Op == ir.OpConstInt {
			return pick(last.Imm == uint64(i), element, whole[i])
		}
		return e.choose(e.compareIntegers(ir.IntEQ, index, strconv.Itoa(i), last.Type), element, whole[i], t)
	})
}

// firstLeaf returns where among an aggregate's leaves those of a member start.
func (e *emitter) firstLeaf(whole *ir.Type, path []*ir.Value) int {
	offset, t := uint64(0), e.stored.Of(whole)
	for _, index := range path {
		offset, t = offset+e.layout.Offset(t, index.Imm), t.Member(index.Imm)
	}
	first, _ := slices.BinarySearchFunc(e.leavesOf(whole), offset, func(l leaf, offset uint64) int { return cmp.Compare(l.offset, offset) })
	return first
}
