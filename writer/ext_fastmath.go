package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

var fastMathBits = [...]struct {
	flags ir.Flags
	bit   spv.FPFastMathMode
}{
	{ir.FlagNoNaNs, spv.FPFastMathModeNotNaN}, {ir.FlagNoInfs, spv.FPFastMathModeNotInf},
	{ir.FlagNoSignedZeros, spv.FPFastMathModeNSZ}, {ir.FlagReciprocal, spv.FPFastMathModeAllowRecip},
	{ir.FlagsFast, spv.FPFastMathModeFast},
	{ir.FlagContract, spv.FPFastMathModeAllowContract}, {ir.FlagReassociate, spv.FPFastMathModeAllowReassoc},
}

// fastMath passes on the liberties of a floating-point operation. Two of them need SPV_KHR_float_controls2
// or SPV_INTEL_fp_fast_math_mode.
func (e *encoder) fastMath(v *ir.Value) {
	var mode spv.FPFastMathMode
	for _, each := range fastMathBits {
		if v.Has(each.flags) {
			mode |= each.bit
		}
	}
	const extended = spv.FPFastMathModeAllowContract | spv.FPFastMathModeAllowReassoc
	if e.w.hasFloatControls2() {
		mode = e.inFloatControls2(mode)
	} else if mode&spv.FPFastMathModeFast != 0 || !e.w.target.Allows("SPV_INTEL_fp_fast_math_mode") {
		mode &^= extended
	} else if mode&extended != 0 {
		e.needs.AddCapability(spv.CapabilityFPFastMathModeINTEL)
	}
	if mode != 0 {
		e.write(decorations, e.value(v), spv.DecorationFPFastMathMode, uint32(mode))
	}
}
