package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// instruction encodes anything but a terminator.
func (e *encoder) instruction(v *ir.Value) {
	if v.Op.IsDebug() || e.values[v.ID] >= sharedRef {
		return
	}
	if e.focus(); len(v.Args) > maxIndices {
		checkIndices(v)
	}
	switch v.Op {
	case ir.OpAlloca:
		e.variable(v)
	case ir.OpLoad:
		e.result(spv.OpLoad, v).id(e.value(v.Args[0]))
		e.memoryOperands(v, v.Align(), v.Has(ir.FlagVolatile))
	case ir.OpStore:
		checkWritable(v.Args[1].Type)
		e.body.begin(spv.OpStore).id(e.value(v.Args[1])).id(e.value(v.Args[0]))
		e.memoryOperands(v, v.Align(), v.Has(ir.FlagVolatile))
	case ir.OpCall:
		e.call(v)
	case ir.OpBuiltin:
		e.builtin(v)
	case ir.OpPhi:
		e.result(spv.OpPhi, v)
		for i, from := range v.Incoming() {
			e.body.id(e.value(v.Args[i])).id(e.label(from))
		}
		e.body.end()
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpExtractValue, ir.OpInsertValue, ir.OpShuffle:
		e.member(v)
	default:
		e.computation(v)
	}
	if id := e.values[v.ID]; id != 0 {
		e.name(id, v.LocalName())
		if len(v.Attachments()) > 0 {
			e.decorateAttached(id, v)
		}
	}
}

func (e *encoder) computation(v *ir.Value) {
	switch op := e.w.opcode(v); {
	case op == spv.OpLogicalNotEqual && v.Op == ir.OpXor && v.Args[1].Uniform() != nil && !v.Args[1].IsZero():
		e.result(spv.OpLogicalNot, v).id(e.value(v.Args[0])).end()
	case op == spv.OpBitcast && v.Type.IsVector() && v.Type.Elem.IsPointer():
		e.castPointers(e.value(v), v.Type, v.Args[0])
	case op != spv.OpNop:
		if e.result(op, v); v.Op == ir.OpGEP && op != spv.OpCopyObject && v.Type.Scalar().Elem == nil {
			e.body.id(e.typeID(e.w.baseType(v)))
		}
		e.operands(v.Args...).end()
		e.needs.AddOp(op)
		if v.Op.IsBinary() {
			e.arithmeticFlags(v)
		}
	case v.Op == ir.OpZExt:
		e.result(spv.OpSelect, v)
		e.operands(v.Args[0], ir.Int(v.Type, 1), ir.Null(v.Type)).end()
	case v.Op == ir.OpSExt:
		e.result(spv.OpSelect, v)
		e.operands(v.Args[0], ir.Int(v.Type, -1), ir.Null(v.Type)).end()
	default:
		panic(fault.New(fault.Internal, "internal error: %s giving %s was not legalized; please report it", v.Op, v.Type))
	}
}

func (e *encoder) arithmeticFlags(v *ir.Value) {
	switch strict := !v.Has(ir.FlagContract); v.Op {
	case ir.OpFAdd, ir.OpFSub:
		e.adds, e.strictAdds = true, e.strictAdds || strict
	case ir.OpFMul:
		e.strictProducts = e.strictProducts || strict
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		if v.Has(ir.FlagNSW) {
			e.write(wrapHints, e.value(v), spv.DecorationNoSignedWrap)
		}
		if v.Has(ir.FlagNUW) {
			e.write(wrapHints, e.value(v), spv.DecorationNoUnsignedWrap)
		}
	}
	if v.Op.IsOnFloats() && v.Flags&ir.FlagsFast != 0 {
		e.fastMath(v)
	}
}

func (e *encoder) member(v *ir.Value) {
	whole, indices := v.Args[0], v.Args[1:]
	switch last := v.Args[len(v.Args)-1]; {
	case v.Op == ir.OpShuffle:
		e.result(spv.OpVectorShuffle, v)
		e.operands(v.Args[:2]...)
		for _, lane := range v.Mask() {
			e.body.literal(uint32(lane)) // -1 is undefined here too
		}
		indices = nil
	case last.Op != ir.OpConstInt && v.Op == ir.OpExtractElement:
		e.result(spv.OpVectorExtractDynamic, v)
		e.operands(v.Args...)
		indices = nil
	case last.Op != ir.OpConstInt:
		e.result(spv.OpVectorInsertDynamic, v)
		e.operands(v.Args...)
		indices = nil
	case v.Op == ir.OpExtractElement || v.Op == ir.OpExtractValue:
		e.result(spv.OpCompositeExtract, v).id(e.value(whole))
	default:
		e.result(spv.OpCompositeInsert, v)
		e.operands(v.Args[1], whole)
		indices = indices[1:]
	}
	for _, index := range indices {
		e.body.literal(uint32(index.Imm))
	}
	e.body.end()
}
