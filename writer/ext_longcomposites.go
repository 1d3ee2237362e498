package writer

import (
	"fmt"
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const (
	longComposites = "SPV_INTEL_long_composites"
	// maxMembers is what one declaration can list beside its first word, its type and its id.
	maxMembers = spv.MaxInstructionWords - 3
)

func continuationOf(op spv.Op) spv.Op {
	switch op {
	case spv.OpTypeStruct:
		return spv.OpTypeStructContinuedINTEL
	case spv.OpConstantComposite:
		return spv.OpConstantCompositeContinuedINTEL
	case spv.OpSpecConstantComposite:
		return spv.OpSpecConstantCompositeContinuedINTEL
	}
	return spv.OpNop
}

// splitLong parts the members of a declaration into those that it holds, and those for continueLong.
func (w *writer) splitLong(op spv.Op, members []uint32) (first, rest []uint32) {
	if len(members) <= maxMembers || continuationOf(op) == spv.OpNop {
		return members, nil
	}
	w.target.Require(fmt.Sprintf("a composite of more than %d members", maxMembers), longComposites)
	return members[:maxMembers], members[maxMembers:]
}

func (w *writer) continueLong(op spv.Op, members []uint32) {
	for part := range slices.Chunk(members, maxMembers) {
		w.needs.Add(w.declarations.begin(continuationOf(op)).literal(part...).end())
	}
}
