package ir

import (
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// HasBFloat reports whether v's result or one of its operands is a bfloat or a vector of them.
func (v *Value) HasBFloat() bool {
	isBFloat := func(v *Value) bool { return v.Type.Scalar().Brain }
	return isBFloat(v) || slices.ContainsFunc(v.Args, isBFloat)
}

// ComputesWithBFloat reports whether v does more with a bfloat than SPV_KHR_bfloat16 can: which is to hold it, to convert
// it, and to take dot and matrix products. Atomics are a matter of their own.
func (v *Value) ComputesWithBFloat() bool {
	if !v.HasBFloat() {
		return false
	}
	if v.Op != OpBuiltin {
		return v.Op.IsBinary() || v.Op == OpFNeg || v.Op == OpFCmp
	}
	switch op := v.Builtin().Op; op {
	case spv.OpDot, spv.OpFDot2MixAcc16VALVE, spv.OpFDot2MixAcc32VALVE:
		return false
	case spv.OpGroupNonUniformAllEqual, spv.OpSubgroupAllEqualKHR:
		return true
	default:
		return v.Operation().Types.Over == Floats && op.Info().Class != spv.ClassConversion && op.Info().Class != spv.ClassAtomic
	}
}
