package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_KHR_float_controls2 says of each operation whether it may be fused, as LLVM does. A kernel's default for the
// operations that say nothing takes the place of ContractionOff and SignedZeroInfNanPreserve.

const (
	reordering = spv.FPFastMathModeAllowContract | spv.FPFastMathModeAllowReassoc
	fusing     = spv.FPFastMathModeAllowContract | spv.FPFastMathModeAllowTransform
)

// hasFloatControls2 asks for the version too, which OpExecutionModeId needs.
func (w *writer) hasFloatControls2() bool {
	return w.target.Allows("SPV_KHR_float_controls2") && w.target.MaxVersion >= spv.Version12
}

// inFloatControls2 respells an operation's liberties. The extension deprecates Fast.
func (e *encoder) inFloatControls2(mode spv.FPFastMathMode) spv.FPFastMathMode {
	mode &^= spv.FPFastMathModeFast
	if mode&reordering == reordering { // LLVM's reassoc also lets products distribute
		mode |= spv.FPFastMathModeAllowTransform
	}
	switch e.w.target.Contraction {
	case target.ContractNever:
		mode &^= fusing
	case target.ContractAlways:
		mode |= spv.FPFastMathModeAllowContract
	}
	if mode&reordering != 0 {
		e.needs.AddCapability(spv.CapabilityFloatControls2)
	}
	return mode
}

// isReplacedByDefaults reports whether a mode is left to [writer.declareFastMathDefaults].
func (w *writer) isReplacedByDefaults(mode spv.ExecutionMode) bool {
	return mode == spv.ExecutionModeFPFastMathDefault || mode == spv.ExecutionModeSignedZeroInfNanPreserve && w.hasFloatControls2()
}

// declareFastMathDefaults gives a kernel a default for each floating-point type of the module, if it needs any.
func (w *writer) declareFastMathDefaults(kernel *entryPoint) {
	modes, strict := kernel.function.Kernel.Modes, w.forbidsContraction(kernel)
	if !strict && !slices.ContainsFunc(modes, func(each ir.Mode) bool { return w.isReplacedByDefaults(each.Mode) }) {
		return
	}
	types := w.module.Types
	for _, t := range [...]*ir.Type{types.Half, types.BFloat(), types.Float, types.Double} {
		if int(t.ID) >= len(w.types) || w.types[t.ID] == 0 {
			continue
		}
		var liberties spv.FPFastMathMode
		at := slices.IndexFunc(modes, func(each ir.Mode) bool {
			return each.Mode == spv.ExecutionModeFPFastMathDefault && each.Operands[0] == t.Bits && !t.Brain
		})
		switch {
		case at >= 0 && w.target.Contraction == target.ContractNever:
			liberties = spv.FPFastMathMode(modes[at].Operands[1]) &^ fusing
		case at >= 0:
			liberties = spv.FPFastMathMode(modes[at].Operands[1])
		case !strict:
			liberties = spv.FPFastMathModeAllowContract
		}
		mask := w.number(types.I32, uint64(liberties))
		w.needs.AddCapability(spv.CapabilityFloatControls2)
		w.needs.AddVersion(spv.Version12)
		w.modes.begin(spv.OpExecutionModeId).id(w.entryID(kernel.function)).literal(uint32(spv.ExecutionModeFPFastMathDefault)).
			ids(w.typeID(t), mask).end()
	}
}
