package writer

import spv "github.com/spirvbridge/spirvbridge/spirvmodule"

// optNone returns the function control for optnone. It is a hint, left out unless its extension is allowed.
func (e *encoder) optNone() spv.FunctionControl {
	if e.w.target.Allows("SPV_EXT_optnone") || e.w.target.Allows("SPV_INTEL_optnone") {
		return spv.FunctionControlOptNoneEXT
	}
	return 0
}
