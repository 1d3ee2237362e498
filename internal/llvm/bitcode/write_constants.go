package bitcode

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// writeConstants writes the records of the pool's constants.
func (w *drafter) writeConstants() {
	var current *ir.Type
	for _, each := range w.pool.list {
		v := each.value
		if v.Type != current {
			current = v.Type
			w.out.Abbreviated(bitstream.NthAbbrev(abbrevSetType), w.typeOf(current))
		}
		switch {
		case v.Op == ir.OpConstNull || v.Op == ir.OpConstData && v.Type.Len == 0 || v.Op == ir.OpConstAggregate && len(v.Args) == 0:
			w.out.Abbreviated(bitstream.NthAbbrev(abbrevNull))
		case v.Op == ir.OpConstInt && v.Type.Bits <= 64 && encodeSigned(uint64(v.Signed())) <= math.MaxInt64:
			w.out.Abbreviated(bitstream.NthAbbrev(abbrevInteger), encodeSigned(uint64(v.Signed())))
		case v.Op == ir.OpConstInt && v.Type.Bits <= 64:
			w.out.Numbers(constInteger, encodeSigned(uint64(v.Signed())))
		case v.Op == ir.OpConstData:
			w.data(v)
		case v.Op == ir.OpConstInt:
			w.wideInteger(v)
		case v.Op == ir.OpConstFloat:
			w.out.Numbers(constFloat, v.Imm)
		default:
			w.ops = w.ops[:0]
			code := w.encode(v, w.pool.argsOf(each))
			w.out.Record(code, w.ops...)
		}
	}
}

func (w *drafter) wideInteger(v *ir.Value) {
	w.ops = w.ops[:0]
	for chunk := range slices.Chunk(v.Data(), 8) {
		var word [8]byte
		copy(word[:], chunk)
		w.push(encodeSigned(binary.LittleEndian.Uint64(word[:])))
	}
	w.out.Numbers(constWideInteger, w.ops...)
}

func (w *drafter) data(v *ir.Value) {
	w.ops = slices.Grow(w.ops[:0], int(v.Type.Len))
	for i := range v.Type.Len {
		w.ops = append(w.ops, v.DataBits(i))
	}
	if v.Type.Kind == ir.KindArray && v.Type.Elem.Bits == 8 {
		w.out.Abbreviated(bitstream.NthAbbrev(abbrevString), w.ops...)
	} else {
		w.out.Numbers(constData, w.ops...)
	}
}

// encode fills ops, and returns the record's code.
func (w *drafter) encode(v *ir.Value, args []reference) uint64 {
	switch v.Op {
	case ir.OpUndef:
		return constUndef
	case ir.OpPoison:
		return constPoison
	case ir.OpConstAggregate:
		for _, arg := range args {
			w.push(arg.gap())
		}
		return constAggregate
	case ir.OpInlineAsm:
		asm := v.InlineAsm()
		w.ops = appendText(append(w.ops, w.typeOf(v.Elem), bit(asm.SideEffects), uint64(len(asm.Text))), asm.Text)
		w.ops = appendText(append(w.ops, uint64(len(asm.Constraints))), asm.Constraints)
		return constAsm
	}
	return w.expression(v, func(i int) uint64 { return args[i].gap() })
}

// expression encodes a constant expression. An LLVM that has dropped its kind turns it into instructions as it reads.
func (w *drafter) expression(v *ir.Value, arg func(int) uint64) uint64 {
	typeOf := func(i int) uint64 { return w.typeOf(v.Args[i].Type) }
	switch op := v.Op; {
	case op.IsBinary():
		if w.push(binaryCode(op), arg(0), arg(1)); !op.IsOnFloats() && encodeBinaryFlags(v) != 0 {
			w.push(encodeBinaryFlags(v))
		}
		return constBinary
	case op.IsCast():
		w.push(uint64(op-ir.OpTrunc), typeOf(0), arg(0))
		return constCast
	case op == ir.OpGEP:
		w.push(w.typeOf(v.Elem))
		for i := range v.Args {
			w.push(typeOf(i), arg(i))
		}
		if v.Has(ir.FlagInBounds) {
			return constGEPInBounds
		}
		return constGEPOld
	case op == ir.OpFNeg:
		w.push(0, arg(0))
		return constUnary
	case op == ir.OpICmp || op == ir.OpFCmp:
		w.push(typeOf(0), arg(0), arg(1), v.Imm)
		return constCompare
	case op == ir.OpSelect:
		w.push(arg(0), arg(1), arg(2))
		return constSelect
	case op == ir.OpExtractElement:
		w.push(typeOf(0), arg(0), typeOf(1), arg(1))
		return constExtractElement
	case op == ir.OpInsertElement:
		w.push(arg(0), arg(1), typeOf(2), arg(2))
		return constInsertElement
	case op == ir.OpShuffle:
		w.push(typeOf(0), arg(0), arg(1), arg(2))
		return constShuffleResized
	}
	fault.Refuse("LLVM has no constant %s: compute it in a function", v.Op)
	return 0
}

func binaryCode(op ir.Op) uint64 {
	if op.IsOnFloats() {
		return uint64(slices.Index(floatOps[:], op))
	}
	return uint64(slices.Index(integerOps[:], op))
}

func encodeBinaryFlags(v *ir.Value) uint64 {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return uint64(v.Flags & (ir.FlagNUW | ir.FlagNSW))
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return bit(v.Has(ir.FlagExact))
	}
	return fastMathOf(v, v.Type)
}

// fastMathOf returns v's fast-math operand, which LLVM allows only if t is of floating point.
func fastMathOf(v *ir.Value, t *ir.Type) uint64 {
	if v.Flags&ir.FlagsFast == 0 || !t.Scalar().IsFloat() {
		return 0
	}
	return encodeFastMath(v.Flags)
}
