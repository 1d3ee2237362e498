package ocl

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file holds what the names of SPIR-V friendly IR say of an operation beyond what its row does.

// isCallable reports whether a call can stand for an instruction.
func isCallable(op spv.Op) bool {
	if ir.Core(op).Operation() != nil {
		return true
	}
	switch op.Info().Class {
	case spv.ClassAnnotation, spv.ClassControlFlow, spv.ClassDebug, spv.ClassExtension, spv.ClassFunction, spv.ClassModeSetting, spv.ClassTypeDeclaration,
		spv.ClassConstantCreation:
		return false
	}
	return op != spv.OpVariable && op != spv.OpUntypedVariableKHR
}

func isCollective(builtin ir.Builtin) bool {
	row := builtin.Operation()
	return row != nil && row.Effects&ir.Convergent != 0
}

func givesBool(builtin ir.Builtin) bool {
	row := builtin.Operation()
	return row != nil && row.Types.IsBoolean(row.Types.Gives)
}

func takesBool(builtin ir.Builtin, position int) bool {
	row := builtin.Operation()
	return row != nil && row.Types.IsBoolean(row.Types.Operand(position))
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
func hasUnsignedOperand(v *ir.Value, position int, operand spv.Operand) bool {
	builtin, last := v.Builtin(), position == len(v.Args)-1
	switch builtin.Op {
	case spv.OpExtInst:
		return v.Operation().Has(ir.Unsigned) || last && builtin.Std == spv.OpenCLStdSUpsample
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
	return operand.Name == "ClusterSize"
}
