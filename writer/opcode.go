package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// directOps are the operations whose operands carry over as they are.
var directOps = [ir.OpCount]spv.Op{
	ir.OpAdd: spv.OpIAdd, ir.OpSub: spv.OpISub, ir.OpMul: spv.OpIMul, ir.OpUDiv: spv.OpUDiv, ir.OpSDiv: spv.OpSDiv,
	ir.OpURem: spv.OpUMod, ir.OpSRem: spv.OpSRem,
	ir.OpShl: spv.OpShiftLeftLogical, ir.OpLShr: spv.OpShiftRightLogical, ir.OpAShr: spv.OpShiftRightArithmetic,
	ir.OpAnd: spv.OpBitwiseAnd, ir.OpOr: spv.OpBitwiseOr, ir.OpXor: spv.OpBitwiseXor,
	ir.OpFAdd: spv.OpFAdd, ir.OpFSub: spv.OpFSub, ir.OpFMul: spv.OpFMul, ir.OpFDiv: spv.OpFDiv, ir.OpFRem: spv.OpFRem,
	ir.OpFNeg:  spv.OpFNegate,
	ir.OpTrunc: spv.OpUConvert, ir.OpZExt: spv.OpUConvert, ir.OpSExt: spv.OpSConvert,
	ir.OpFPToUI: spv.OpConvertFToU, ir.OpFPToSI: spv.OpConvertFToS, ir.OpUIToFP: spv.OpConvertUToF, ir.OpSIToFP: spv.OpConvertSToF,
	ir.OpFPTrunc: spv.OpFConvert, ir.OpFPExt: spv.OpFConvert,
	ir.OpPtrToInt: spv.OpConvertPtrToU, ir.OpIntToPtr: spv.OpConvertUToPtr, ir.OpBitcast: spv.OpBitcast,
	ir.OpSelect: spv.OpSelect,
}

var comparisonOps = [...]spv.Op{
	ir.FloatOEQ: spv.OpFOrdEqual, ir.FloatOGT: spv.OpFOrdGreaterThan, ir.FloatOGE: spv.OpFOrdGreaterThanEqual,
	ir.FloatOLT: spv.OpFOrdLessThan, ir.FloatOLE: spv.OpFOrdLessThanEqual, ir.FloatONE: spv.OpFOrdNotEqual,
	ir.FloatORD: spv.OpOrdered, ir.FloatUNO: spv.OpUnordered,
	ir.FloatUEQ: spv.OpFUnordEqual, ir.FloatUGT: spv.OpFUnordGreaterThan, ir.FloatUGE: spv.OpFUnordGreaterThanEqual,
	ir.FloatULT: spv.OpFUnordLessThan, ir.FloatULE: spv.OpFUnordLessThanEqual, ir.FloatUNE: spv.OpFUnordNotEqual,
	ir.IntEQ: spv.OpIEqual, ir.IntNE: spv.OpINotEqual,
	ir.IntUGT: spv.OpUGreaterThan, ir.IntUGE: spv.OpUGreaterThanEqual, ir.IntULT: spv.OpULessThan, ir.IntULE: spv.OpULessThanEqual,
	ir.IntSGT: spv.OpSGreaterThan, ir.IntSGE: spv.OpSGreaterThanEqual, ir.IntSLT: spv.OpSLessThan, ir.IntSLE: spv.OpSLessThanEqual,
}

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
	case v.Op == ir.OpSelect:
		return spv.OpSelect
	case operand.IsBool():
		return logicalOp(v)
	case v.Op == ir.OpICmp && operand.IsPointer(), v.Op.IsCast() && v.Type.Scalar().IsBool():
		return spv.OpNop
	case v.Op == ir.OpICmp || v.Op == ir.OpFCmp:
		return comparisonOps[v.Predicate()]
	}
	return directOps[v.Op]
}

func logicalOp(v *ir.Value) spv.Op {
	switch {
	case v.Op == ir.OpAnd:
		return spv.OpLogicalAnd
	case v.Op == ir.OpOr:
		return spv.OpLogicalOr
	case v.Op == ir.OpXor, v.Op == ir.OpICmp && v.Predicate() == ir.IntNE:
		return spv.OpLogicalNotEqual
	case v.Op == ir.OpICmp && v.Predicate() == ir.IntEQ:
		return spv.OpLogicalEqual
	}
	return spv.OpNop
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
	isUSM := func(class spv.StorageClass) bool {
		return class == spv.StorageClassDeviceOnlyINTEL || class == spv.StorageClassHostOnlyINTEL
	}
	switch from, to := w.storageClass(source), w.storageClass(result); {
	case from == to:
		return spv.OpCopyObject
	case to == spv.StorageClassGeneric && from != spv.StorageClassUniformConstant && from != spv.StorageClassInput:
		return spv.OpPtrCastToGeneric
	case from == spv.StorageClassGeneric && to != spv.StorageClassUniformConstant && to != spv.StorageClassInput:
		return spv.OpGenericCastToPtr
	case isUSM(from) && to == spv.StorageClassCrossWorkgroup:
		return spv.OpPtrCastToCrossWorkgroupINTEL
	case isUSM(to) && from == spv.StorageClassCrossWorkgroup:
		return spv.OpCrossWorkgroupCastToPtrINTEL
	default:
		fault.Refuse("SPIR-V cannot cast a pointer from %s to %s", from, to)
		return spv.OpNop
	}
}
