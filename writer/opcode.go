package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// opcode returns the one instruction that does what v does with the same operands, or OpNop if there is none.
func (w *writer) opcode(v *ir.Value) spv.Op {
	if len(v.Args) == 0 {
		return spv.OpNop
	}
	operand := v.Args[0].Type.Scalar()
	switch {
	case v.Op == ir.OpGEP:
		return accessChain(v)
	case v.Op == ir.OpAddrSpaceCast:
		return w.spaceCast(operand, v.Type.Scalar())
	case v.Op == ir.OpBitcast && v.Type == v.Args[0].Type:
		return spv.OpCopyObject
	case v.Op == ir.OpXor && operand.IsBool():
		return spv.OpLogicalNotEqual
	case v.Op == ir.OpICmp && operand.IsPointer(), v.Op.IsCast() && v.Type.Scalar().IsBool():
		return spv.OpNop
	}
	return v.SPIRVOp()
}

func accessChain(v *ir.Value) spv.Op {
	untyped, inBounds := v.Type.Scalar().Elem == nil, v.Has(ir.FlagInBounds)
	switch {
	case len(v.Args) == 1:
		return spv.OpCopyObject
	case untyped && inBounds:
		return spv.OpUntypedInBoundsPtrAccessChainKHR
	case untyped:
		return spv.OpUntypedPtrAccessChainKHR
	case inBounds:
		return spv.OpInBoundsPtrAccessChain
	}
	return spv.OpPtrAccessChain
}

func (w *writer) spaceCast(source, result *ir.Type) spv.Op {
	switch from, to := w.storageClass(source), w.storageClass(result); {
	case from == to:
		return spv.OpCopyObject
	case to == spv.StorageClassGeneric && from != spv.StorageClassUniformConstant && from != spv.StorageClassInput:
		return spv.OpPtrCastToGeneric
	case from == spv.StorageClassGeneric && to != spv.StorageClassUniformConstant && to != spv.StorageClassInput:
		return spv.OpGenericCastToPtr
	case isUSM(from) && isUSM(to): // only in a constant: see [writer.usmCast]
		return spv.OpConvertUToPtr
	case isUSM(from) && to == spv.StorageClassCrossWorkgroup:
		return spv.OpPtrCastToCrossWorkgroupINTEL
	case isUSM(to) && from == spv.StorageClassCrossWorkgroup:
		return spv.OpCrossWorkgroupCastToPtrINTEL
	default:
		fault.Refuse("SPIR-V cannot cast a pointer from %s to %s", from, to)
		return spv.OpNop
	}
}
