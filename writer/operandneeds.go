package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// operandNeeds records what a builtin requires because of its operands' types and values, which the grammar cannot say.
func (e *encoder) operandNeeds(v *ir.Value, b ir.Builtin, args []*ir.Value) {
	switch op := b.Op; {
	case op.Info().Class == spv.ClassAtomic:
		e.atomicNeeds(v, op)
	case v.Type.Component() != nil:
		e.matrixConversionNeeds(op)
	case b.Operation().Has(ir.DotProduct):
		e.needs.AddCapability(dotProductInput(args[0].Type))
	case op == spv.OpDot && args[0].Type.Scalar().Brain:
		e.needs.AddCapability(spv.CapabilityBFloat16DotProductKHR)
	case b.IsStd(spv.OpenCLStdPrintf) && args[0].Type.Space != ir.SpaceConstant:
		const extension = "SPV_EXT_relaxed_printf_string_address_space"
		e.w.target.Require("a printf format outside the constant address space", extension)
		e.needs.AddExtension(extension)
	case op == spv.OpControlBarrier && args[0].IsInt(uint64(spv.ScopeDevice)) && e.w.target.Allows("SPV_INTEL_device_barrier"):
		e.needs.AddCapability(spv.CapabilityDeviceBarrierINTEL)
	case usesLevels(op, args):
		e.needs.AddCapability(spv.CapabilityImageMipmap)
	case op == spv.OpGroupNonUniformBroadcast && !args[2].IsConstant():
		e.needs.AddVersion(spv.Version15)
	case op.Info().Class == spv.ClassNonUniform:
		e.groupOperationNeeds(op, args)
	}
}

func (e *encoder) atomicNeeds(v *ir.Value, op spv.Op) {
	cell := v.Elem
	byWidth := func(half, single, double spv.Capability) {
		e.needs.AddCapability([...]spv.Capability{half, single, double}[cell.Scalar().Bits/32])
	}
	if e.narrowAtomicNeeds(op, cell) {
		return
	}
	switch {
	case op == spv.OpAtomicFAddEXT:
		byWidth(spv.CapabilityAtomicFloat16AddEXT, spv.CapabilityAtomicFloat32AddEXT, spv.CapabilityAtomicFloat64AddEXT)
		e.w.target.Require(op.String(), "SPV_EXT_shader_atomic_float_add")
		e.needs.AddExtension("SPV_EXT_shader_atomic_float_add") // the one for halves builds on it
	case op == spv.OpAtomicFMinEXT || op == spv.OpAtomicFMaxEXT:
		byWidth(spv.CapabilityAtomicFloat16MinMaxEXT, spv.CapabilityAtomicFloat32MinMaxEXT, spv.CapabilityAtomicFloat64MinMaxEXT)
	case cell.IsInt() && cell.Bits == 64:
		e.needs.AddCapability(spv.CapabilityInt64Atomics)
	}
}

func dotProductInput(t *ir.Type) spv.Capability {
	switch {
	case !t.IsVector():
		return spv.CapabilityDotProductInput4x8BitPacked
	case t.Len == 4 && t.Elem.Bits == 8:
		return spv.CapabilityDotProductInput4x8Bit
	}
	return spv.CapabilityDotProductInputAll
}

// usesLevels reports whether an image instruction may reach past the first level of detail.
func usesLevels(op spv.Op, args []*ir.Value) bool {
	at := imageMaskAt(op)
	if at == 0 || at+1 >= len(args) {
		return op == spv.OpImageQueryLevels
	}
	mask := spv.ImageOperands(args[at].Imm)
	return mask&spv.ImageOperandsGrad != 0 || mask&spv.ImageOperandsLod != 0 && !args[at+1].IsZero()
}

// groupOperationNeeds picks, among the capabilities that enable a reduction, the one that drivers look for.
func (e *encoder) groupOperationNeeds(op spv.Op, args []*ir.Value) {
	if ir.Core(op).Operation().Combines == ir.NoCombiner {
		return
	}
	if spv.GroupOperation(args[1].Imm) == spv.GroupOperationClusteredReduce {
		e.needs.AddCapability(spv.CapabilityGroupNonUniformClustered)
	} else {
		e.needs.AddCapability(spv.CapabilityGroupNonUniformArithmetic)
	}
}
