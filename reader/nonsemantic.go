package reader

import (
	"strings"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// mayBeNonSemantic rules out most instructions without a call.
func mayBeNonSemantic(op spv.Op) bool {
	return op <= spv.OpExtInst || op == spv.OpNoLine || op == spv.OpExtInstWithForwardRefsKHR
}

// isNonSemantic reports whether an instruction can be left out with no change to what the module computes. The
// instruction's shape need not have been checked.
func (d *decoder) isNonSemantic(in spv.Instruction) bool {
	switch in.Op() {
	case spv.OpNop, spv.OpLine, spv.OpNoLine:
		return true
	case spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		if len(in) < 5 {
			return false
		}
		set := d.sets[in[3]]
		return set == spv.OpenCLDebugSet || set == "SPIRV.debug" || set == "DebugInfo" || strings.HasPrefix(set, "NonSemantic.")
	}
	return false
}
