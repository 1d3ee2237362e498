package reader

import (
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_INTEL_long_composites: lists that are too long for one instruction go on in the next.

// withContinuations returns the operands of the instruction being read, and of those with this opcode that follow it.
func (d *decoder) withContinuations(in spv.Instruction, continued spv.Op) []uint32 {
	operands := slices.Clip(in.Operands())
	for _, next := range spv.Instructions(d.source.Words[int(d.at)-spv.HeaderWords+len(in):], 0) {
		if next.Op() != continued {
			break
		}
		operands = append(operands, next.Operands()...)
	}
	return operands
}
