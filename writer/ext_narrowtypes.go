package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file holds what bfloat, 4-bit integers and 16-bit atomics need, which depends on types and so is in no grammar.

// narrowAtomicNeeds records what an atomic on a cell of 16 bits needs, and reports whether that is all.
func (e *encoder) narrowAtomicNeeds(op spv.Op, cell *ir.Type) bool {
	moves := op == spv.OpAtomicLoad || op == spv.OpAtomicStore || op == spv.OpAtomicExchange
	switch {
	case cell.Brain && op == spv.OpAtomicFAddEXT:
		e.needs.AddCapability(spv.CapabilityAtomicBFloat16AddINTEL)
		e.needs.AddCapability(spv.CapabilityAtomicFloat32AddEXT) // the grammar has the instruction only under these
	case cell.Brain && !moves:
		e.needs.AddCapability(spv.CapabilityAtomicBFloat16MinMaxINTEL)
		e.needs.AddCapability(spv.CapabilityAtomicFloat32MinMaxEXT)
	case cell.Brain:
		e.needs.AddCapability(spv.CapabilityAtomicBFloat16LoadStoreINTEL)
	case !cell.IsInt() || cell.Bits != 16 || !e.w.target.Allows("SPV_INTEL_16bit_atomics"):
		return false
	case moves || op == spv.OpAtomicCompareExchange || op == spv.OpAtomicCompareExchangeWeak:
		e.needs.AddCapability(spv.CapabilityAtomicInt16CompareExchangeINTEL)
	default:
		e.needs.AddCapability(spv.CapabilityInt16AtomicsINTEL)
	}
	return true
}

// matrixConversionNeeds records what Intel's conversions need to work on whole matrices.
func (e *encoder) matrixConversionNeeds(op spv.Op) {
	switch op {
	case spv.OpConvertFToBF16INTEL, spv.OpConvertBF16ToFINTEL:
		e.needs.AddCapability(spv.CapabilityCooperativeMatrixBFloat16ComponentTypeINTEL)
	case spv.OpRoundFToTF32INTEL:
		e.needs.AddCapability(spv.CapabilityCooperativeMatrixTF32ComponentTypeINTEL)
	}
}

// bfloatNeeds records whether the module computes with bfloat. Legalization leaves that only where it is allowed.
func (w *writer) bfloatNeeds() {
	if !w.module.Types.HasBFloat() {
		return
	}
	for _, f := range w.module.Functions {
		for v := range f.Instructions() {
			if !v.Op.IsDebug() && v.ComputesWithBFloat() {
				w.needs.AddCapability(spv.CapabilityBFloat16ArithmeticINTEL)
				return
			}
		}
	}
}
