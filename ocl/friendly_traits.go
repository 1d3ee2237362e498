package ocl

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file holds what SPIR-V friendly IR needs to know of an operation beyond what the grammar says.

func grammarOf(builtin ir.Builtin) *spv.InstructionInfo {
	if builtin.Op == spv.OpExtInst {
		return builtin.Std.Info()
	}
	return builtin.Op.Info()
}

// isCallable reports whether a call can stand for an instruction.
func isCallable(op spv.Op) bool {
	switch op.Info().Class {
	case spv.ClassAnnotation, spv.ClassControlFlow, spv.ClassDebug, spv.ClassExtension, spv.ClassFunction, spv.ClassModeSetting, spv.ClassTypeDeclaration:
		return false
	case spv.ClassConstantCreation:
		return op == spv.OpConstantSampler || op == spv.OpSpecConstant || op == spv.OpSpecConstantComposite
	}
	return op != spv.OpVariable && op != spv.OpUntypedVariableKHR
}

// operandGrammar returns the grammar's description of each operand. It rejects too many or too few, and a literal that
// is not constant.
func operandGrammar(builtin ir.Builtin, args []*ir.Value) []spv.Operand {
	described := make([]spv.Operand, 0, len(args))
	var walk func(operands []spv.Operand)
	take := func(operand spv.Operand) {
		if len(described) == len(args) {
			fault.Reject("%s has too few operands", builtin)
		}
		arg := args[len(described)]
		described = append(described, operand)
		switch category := operand.Kind.Category(); {
		case category == spv.CategoryId:
		case category == spv.CategoryComposite || category == spv.CategoryLiteral && operand.Kind != spv.KindLiteralInteger:
			fault.Refuse("%s has an operand of the kind %s, which a call cannot give", builtin, operand.Kind)
		case arg.Op != ir.OpConstInt:
			fault.Reject("operand %d of %s must be a constant integer", len(described), builtin)
		case category != spv.CategoryLiteral:
			for _, value := range enumerantsIn(operand.Kind, uint32(arg.Imm)) {
				enumerant := operand.Kind.Enumerant(value)
				if enumerant == nil {
					fault.Reject("%s has the unknown %s %d", builtin, operand.Kind, value)
				}
				walk(enumerant.Parameters)
			}
		}
	}
	walk = func(operands []spv.Operand) {
		for _, operand := range operands {
			if operand.Quantifier == spv.QuantifierOne || len(described) < len(args) {
				take(operand)
			}
			for operand.Quantifier == spv.QuantifierVariadic && len(described) < len(args) {
				take(operand)
			}
		}
	}
	if walk(grammarOf(builtin).Operands); len(described) < len(args) {
		fault.Reject("%s has too many operands", builtin)
	}
	return described
}

// enumerantsIn returns a value of an enumeration, or each bit of a mask.
func enumerantsIn(kind spv.OperandKind, value uint32) []uint32 {
	if kind.Category() != spv.CategoryBitEnum {
		return []uint32{value}
	}
	var bits []uint32
	for ; value != 0; value &= value - 1 {
		bits = append(bits, value&-value)
	}
	return bits
}

// nameHas reports whether the name of an operation holds any of these parts.
func nameHas(builtin ir.Builtin, parts ...string) bool {
	name := grammarOf(builtin).Name
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// isCollective reports whether work-items must reach an operation together.
func isCollective(builtin ir.Builtin) bool {
	class := builtin.Op.Info().Class
	return class == spv.ClassGroup || class == spv.ClassNonUniform || class == spv.ClassBarrier ||
		builtin.Op != spv.OpExtInst && nameHas(builtin, "OpGroup", "OpSubgroup", "CooperativeMatrix")
}

func givesBool(builtin ir.Builtin) bool {
	switch builtin.Op {
	case spv.OpSelect, spv.OpExtInst:
		return false
	case spv.OpGroupNonUniformElect, spv.OpGroupNonUniformInverseBallot, spv.OpGroupNonUniformBallotBitExtract, spv.OpIsValidEvent,
		spv.OpIsValidReserveId, spv.OpAtomicFlagTestAndSet, spv.OpPtrEqual, spv.OpPtrNotEqual:
		return true
	}
	return builtin.Op.Info().Class == spv.ClassRelationalAndLogical || isCollective(builtin) && nameHas(builtin, "All", "Any", "Logical")
}

// takesBool reports whether an operand is a boolean or a vector of them.
func takesBool(builtin ir.Builtin, operand spv.Operand) bool {
	switch builtin.Op {
	case spv.OpAny, spv.OpAll:
		return true
	case spv.OpSubgroupAllEqualKHR, spv.OpExtInst:
		return false
	}
	return operand.Name == "Predicate" || operand.Name == "Condition" ||
		operand.Kind == spv.KindIdRef && operand.Name != "ClusterSize" && nameHas(builtin, "Logical") && builtin.Op != spv.OpCopyLogical
}

// namesResult reports whether an instruction's name must hold the type of its result, as its operands do not tell it.
func namesResult(v *ir.Value) bool {
	switch builtin := v.Builtin(); builtin.Op {
	case spv.OpExtInst:
		return nameHas(builtin, "vload")
	case spv.OpConvertFToU, spv.OpConvertFToS, spv.OpConvertSToF, spv.OpConvertUToF, spv.OpUConvert, spv.OpSConvert, spv.OpFConvert,
		spv.OpSatConvertSToU, spv.OpSatConvertUToS, spv.OpBitcast, spv.OpImageRead, spv.OpImageSampleExplicitLod, spv.OpImageQuerySize,
		spv.OpImageQuerySizeLod, spv.OpReadClockKHR, spv.OpCompositeConstruct, spv.OpCooperativeMatrixLoadKHR, spv.OpSDot, spv.OpUDot,
		spv.OpSUDot, spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		return true
	default:
		return !v.Type.IsVoid() && nameHas(builtin, "BlockRead", "MatrixLoad")
	}
}

func hasUnsignedResult(v *ir.Value) bool {
	switch v.Builtin().Op {
	case spv.OpConvertFToU, spv.OpUConvert, spv.OpSatConvertSToU, spv.OpUDot, spv.OpUDotAccSat, spv.OpReadClockKHR:
		return true
	case spv.OpImageRead, spv.OpImageSampleExplicitLod:
		return len(v.Args) > 2 && spv.ImageOperands(v.Args[2].Imm)&spv.ImageOperandsZeroExtend != 0
	}
	return false
}

// hasUnsignedOperand reports whether a mangled name calls an integer operand, or what it points to, unsigned.
func hasUnsignedOperand(v *ir.Value, position int) bool {
	builtin := v.Builtin()
	name, last := grammarOf(builtin).Name, position == len(v.Args)-1
	switch builtin.Op {
	case spv.OpExtInst:
		return strings.HasPrefix(name, "u_") || last && name == "s_upsample"
	case spv.OpBitFieldSExtract, spv.OpBitFieldInsert:
		return position >= len(v.Args)-2
	case spv.OpUDot, spv.OpUDotAccSat, spv.OpBitFieldUExtract:
		return true
	case spv.OpSUDot, spv.OpSUDotAccSat, spv.OpEnqueueMarker:
		return position == 1
	case spv.OpConvertUToF, spv.OpUConvert, spv.OpSatConvertUToS, spv.OpSubgroupBlockReadINTEL, spv.OpSubgroupBlockWriteINTEL:
		return true
	case spv.OpAtomicUMin, spv.OpAtomicUMax:
		return position == 0 || last
	case spv.OpGroupUMin, spv.OpGroupUMax, spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformShuffle, spv.OpGroupNonUniformShuffleXor,
		spv.OpGroupNonUniformShuffleUp, spv.OpGroupNonUniformShuffleDown, spv.OpGroupNonUniformBallotBitCount:
		return position == 2
	case spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformUMax:
		return position >= 2
	case spv.OpGroupNonUniformInverseBallot, spv.OpGroupNonUniformBallotFindLSB, spv.OpGroupNonUniformBallotFindMSB, spv.OpGroupNonUniformBallotBitExtract:
		return position >= 1
	case spv.OpSubgroupShuffleINTEL, spv.OpSubgroupShuffleXorINTEL, spv.OpSubgroupShuffleUpINTEL, spv.OpSubgroupShuffleDownINTEL,
		spv.OpSubgroupImageBlockWriteINTEL:
		return last
	case spv.OpImageWrite:
		return position == 2 && len(v.Args) > 3 && spv.ImageOperands(v.Args[3].Imm)&spv.ImageOperandsZeroExtend != 0
	}
	return nameHas(builtin, "NonUniform") && position == 3 // a cluster's size
}

// impliedPointee returns what the data pointers of an operation point to, if its other operands or its result tell.
func impliedPointee(types *ir.Types, builtin ir.Builtin, result *ir.Type, args []*ir.Value) *ir.Type {
	switch {
	case builtin.Op == spv.OpAtomicFlagTestAndSet, builtin.Op == spv.OpAtomicFlagClear:
		return types.I32
	case builtin.Op == spv.OpAtomicStore:
		return args[3].Type
	case builtin.Op.Info().Class == spv.ClassAtomic:
		return result
	case builtin.Op == spv.OpSubgroupBlockReadINTEL, builtin.IsStd(spv.OpenCLStdVloadn):
		return result.Scalar()
	case builtin.Op == spv.OpSubgroupBlockWriteINTEL:
		return args[1].Type.Scalar()
	case builtin.Op != spv.OpExtInst:
		return nil
	}
	switch builtin.Std {
	case spv.OpenCLStdVstoren:
		return args[0].Type.Scalar()
	case spv.OpenCLStdFract, spv.OpenCLStdModf, spv.OpenCLStdSincos:
		return result
	case spv.OpenCLStdFrexp, spv.OpenCLStdRemquo, spv.OpenCLStdLgammaR:
		return types.Like(result, types.I32)
	}
	if nameHas(builtin, "_half") {
		return types.Half
	}
	return nil
}

// eventsBehind returns the name of the type of events that an operand points to, or "".
func eventsBehind(operand spv.Operand) string {
	switch operand.Name {
	case "Events List":
		return ir.EventType
	case "Wait Events", "Ret Event":
		return ir.DeviceEventType
	}
	return ""
}

// countsElements reports whether an operation measures in units of what its first pointer points to.
func countsElements(builtin ir.Builtin) bool {
	switch builtin.Op {
	case spv.OpGroupAsyncCopy, spv.OpPtrDiff, spv.OpCopyMemory, spv.OpCooperativeMatrixLoadKHR, spv.OpCooperativeMatrixStoreKHR:
		return true
	}
	return builtin.IsStd(spv.OpenCLStdPrefetch)
}
