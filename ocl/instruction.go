package ocl

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// asInstruction emits the LLVM instruction that does what a SPIR-V operation does, or returns nil if there is none. The
// operands are as many as the grammar asks for.
func asInstruction(b *ir.Builder, builtin ir.Builtin, result *ir.Type, args []*ir.Value) *ir.Value {
	switch builtin.Op {
	case spv.OpLoad, spv.OpStore:
		return asAccess(b, builtin.Op, result, args)
	case spv.OpCopyObject:
		return checkedTypes(builtin, args[0].Type == result, args[0])
	case spv.OpUndef:
		return ir.Undef(result)
	}
	if builtin != ir.Core(builtin.Op) || isHandle(result) || slices.ContainsFunc(args, func(arg *ir.Value) bool { return isHandle(arg.Type) }) {
		return nil // rounding, saturation and cooperative matrices have no instruction
	}
	if op, class := binaryOfOp(builtin.Op); op != ir.OpInvalid {
		fits := args[0].Type == result && result.Scalar().Kind == class && args[1].Type.Lanes() == result.Lanes()
		if fits && op >= ir.OpShl && op <= ir.OpAShr && args[1].Type.Scalar().IsInt() {
			args[1] = b.Resize(args[1], result, false)
		}
		return checkedTypes(builtin, fits && args[1].Type == result, b.Binary(op, args[0], args[1]))
	} else if predicate, ok := predicateOfOp(builtin.Op); ok {
		fits := args[0].Type == args[1].Type && args[0].Type.Scalar().IsFloat() == (predicate < ir.IntEQ) && !args[0].Type.IsAggregate()
		v := b.Compare(predicate, args[0], args[1])
		return checkedTypes(builtin, fits && v.Type == result, v)
	} else if op, from, to := castOfOp(builtin.Op); op != ir.OpInvalid {
		x := args[0]
		checkedTypes(builtin, x.Type.Scalar().Kind == from && result.Scalar().Kind == to && x.Type.Lanes() == result.Lanes(), x)
		switch narrows := result.Scalar().Bits < x.Type.Scalar().Bits; {
		case op == ir.OpFPExt && result.Scalar().Bits == x.Type.Scalar().Bits && result != x.Type:
			return nil // between half and bfloat
		case op == ir.OpFPExt && narrows:
			op = ir.OpFPTrunc
		case from == ir.KindInt && to == ir.KindInt && narrows:
			op = ir.OpTrunc
		}
		return b.Cast(op, x, result)
	}
	return asOtherInstruction(b, builtin, result, args)
}

func checkedTypes(builtin ir.Builtin, fit bool, v *ir.Value) *ir.Value {
	if !fit {
		fault.Reject("the types of the operands and the result of %s do not fit it", builtin.Op)
	}
	return v
}

func asAccess(b *ir.Builder, op spv.Op, result *ir.Type, args []*ir.Value) *ir.Value {
	const understood = spv.MemoryAccessVolatile | spv.MemoryAccessAligned | spv.MemoryAccessNontemporal
	checkedTypes(ir.Core(op), args[0].Type.IsPointer(), nil)
	options := args[1:]
	if op == spv.OpStore {
		options = args[2:]
	}
	var mask spv.MemoryAccess
	var align uint64
	if len(options) > 0 {
		mask = spv.MemoryAccess(options[0].Imm)
	}
	if mask&spv.MemoryAccessAligned != 0 {
		align = options[1].Imm
	}
	if mask&^understood != 0 || align&(align-1) != 0 {
		fault.Refuse("%s with the memory operands %s has no translation", op, mask)
	}
	var v *ir.Value
	if op == spv.OpStore {
		v = b.Store(args[1], args[0], align)
	} else {
		v = b.Load(result, args[0], align)
	}
	if mask&spv.MemoryAccessVolatile != 0 {
		v.Flags |= ir.FlagVolatile
	}
	return v
}

func asOtherInstruction(b *ir.Builder, builtin ir.Builtin, result *ir.Type, args []*ir.Value) *ir.Value {
	layout := b.Func.Module.Layout
	switch builtin.Op {
	case spv.OpSelect:
		shaped := !args[0].Type.IsVector() || args[0].Type.Lanes() == result.Lanes()
		fits := shaped && args[0].Type.Scalar().IsBool() && args[1].Type == result && args[2].Type == result
		return checkedTypes(builtin, fits, b.Select(args[0], args[1], args[2]))
	case spv.OpFNegate:
		return checkedTypes(builtin, args[0].Type == result && result.Scalar().IsFloat(), b.Emit(ir.OpFNeg, result, args[0]))
	case spv.OpSNegate, spv.OpNot, spv.OpLogicalNot:
		if checkedTypes(builtin, args[0].Type == result && result.Scalar().IsInt(), nil); builtin.Op == spv.OpSNegate {
			return b.Binary(ir.OpSub, ir.Null(result), args[0])
		}
		return b.Not(args[0])
	case spv.OpBitcast:
		if x := args[0]; x.Type == result || !x.Type.Scalar().IsPointer() && !result.Scalar().IsPointer() {
			return checkedTypes(builtin, layout.Bits(x.Type) == layout.Bits(result) && layout.Bits(result) > 0, b.Cast(ir.OpBitcast, x, result))
		}
	case spv.OpCompositeConstruct:
		fits := uint64(len(args)) == result.Count() && len(args) > 0
		for i := 0; fits && i < len(args); i++ {
			fits = args[i].Type == result.Member(uint64(i))
		}
		if fits {
			return b.Compose(result, args...)
		}
	}
	return nil
}

// binaryOfOp returns LLVM's binary operation for SPIR-V's, and the kind of its operands.
func binaryOfOp(op spv.Op) (ir.Op, ir.Kind) {
	for _, each := range [...]struct {
		spirv spv.Op
		llvm  ir.Op
	}{
		{spv.OpIAdd, ir.OpAdd}, {spv.OpISub, ir.OpSub}, {spv.OpIMul, ir.OpMul}, {spv.OpUDiv, ir.OpUDiv}, {spv.OpSDiv, ir.OpSDiv},
		{spv.OpUMod, ir.OpURem}, {spv.OpSRem, ir.OpSRem}, {spv.OpShiftLeftLogical, ir.OpShl}, {spv.OpShiftRightLogical, ir.OpLShr},
		{spv.OpShiftRightArithmetic, ir.OpAShr}, {spv.OpBitwiseAnd, ir.OpAnd}, {spv.OpBitwiseOr, ir.OpOr}, {spv.OpBitwiseXor, ir.OpXor},
		{spv.OpLogicalAnd, ir.OpAnd}, {spv.OpLogicalOr, ir.OpOr}, {spv.OpLogicalNotEqual, ir.OpXor},
		{spv.OpFAdd, ir.OpFAdd}, {spv.OpFSub, ir.OpFSub}, {spv.OpFMul, ir.OpFMul}, {spv.OpFDiv, ir.OpFDiv}, {spv.OpFRem, ir.OpFRem},
	} {
		if each.spirv == op && each.llvm >= ir.OpFAdd {
			return each.llvm, ir.KindFloat
		} else if each.spirv == op {
			return each.llvm, ir.KindInt
		}
	}
	return ir.OpInvalid, ir.KindVoid
}

func predicateOfOp(op spv.Op) (ir.Predicate, bool) {
	// SPIR-V numbers these in a row, from OpIEqual on.
	comparisons := [...]ir.Predicate{ir.IntEQ, ir.IntNE, ir.IntUGT, ir.IntSGT, ir.IntUGE, ir.IntSGE, ir.IntULT, ir.IntSLT, ir.IntULE, ir.IntSLE,
		ir.FloatOEQ, ir.FloatUEQ, ir.FloatONE, ir.FloatUNE, ir.FloatOLT, ir.FloatULT, ir.FloatOGT, ir.FloatUGT, ir.FloatOLE, ir.FloatULE,
		ir.FloatOGE, ir.FloatUGE}
	switch {
	case spv.OpIEqual <= op && op <= spv.OpFUnordGreaterThanEqual:
		return comparisons[op-spv.OpIEqual], true
	case op == spv.OpLogicalEqual || op == spv.OpPtrEqual:
		return ir.IntEQ, true
	case op == spv.OpPtrNotEqual:
		return ir.IntNE, true
	}
	return ir.FloatONE, op == spv.OpLessOrGreater
}

// castOfOp returns LLVM's cast for a conversion, the widening one if there are two, and the kinds that it converts between.
func castOfOp(op spv.Op) (cast ir.Op, from, to ir.Kind) {
	switch op {
	case spv.OpConvertFToU:
		return ir.OpFPToUI, ir.KindFloat, ir.KindInt
	case spv.OpConvertFToS:
		return ir.OpFPToSI, ir.KindFloat, ir.KindInt
	case spv.OpConvertUToF:
		return ir.OpUIToFP, ir.KindInt, ir.KindFloat
	case spv.OpConvertSToF:
		return ir.OpSIToFP, ir.KindInt, ir.KindFloat
	case spv.OpUConvert:
		return ir.OpZExt, ir.KindInt, ir.KindInt
	case spv.OpSConvert:
		return ir.OpSExt, ir.KindInt, ir.KindInt
	case spv.OpFConvert:
		return ir.OpFPExt, ir.KindFloat, ir.KindFloat
	case spv.OpConvertPtrToU:
		return ir.OpPtrToInt, ir.KindPointer, ir.KindInt
	case spv.OpConvertUToPtr:
		return ir.OpIntToPtr, ir.KindInt, ir.KindPointer
	case spv.OpPtrCastToGeneric, spv.OpGenericCastToPtr, spv.OpPtrCastToCrossWorkgroupINTEL, spv.OpCrossWorkgroupCastToPtrINTEL:
		return ir.OpAddrSpaceCast, ir.KindPointer, ir.KindPointer
	}
	return ir.OpInvalid, ir.KindVoid, ir.KindVoid
}

// asArithmetic computes in LLVM's own terms a pure operation that OpenCL C has no function for, or returns nil.
func asArithmetic(b *ir.Builder, v *ir.Value) *ir.Value {
	switch op := v.Builtin().Op; op {
	case spv.OpBitReverse:
		return b.Intrinsic("llvm.bitreverse", []*ir.Type{v.Type}, v.Type, v.Args[0])
	case spv.OpBitCount:
		return b.Resize(b.Intrinsic("llvm.ctpop", []*ir.Type{v.Args[0].Type}, v.Args[0].Type, v.Args[0]), v.Type, false)
	case spv.OpIAddCarry, spv.OpISubBorrow, spv.OpUMulExtended, spv.OpSMulExtended:
		return b.InTwoParts(op, v.Type, v.Args[0], v.Args[1])
	case spv.OpExtInst, spv.OpLoad:
		return nil
	}
	return asInstruction(b, v.Builtin(), v.Type, v.Args)
}
