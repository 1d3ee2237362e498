package ocl

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const floatControlAttribute = "VCFloatControl"

// floatControl is the value of that attribute: the control register of Intel's GPUs. SPIR-V has three settings for each
// width of float instead, which are execution modes of a kernel and decorations of any other function.
type floatControl uint32

// The register's fields.
const (
	alternativeMode  floatControl = 1 << 0
	roundingShift                 = 4
	keepsDenormals64 floatControl = 1 << 6
	keepsDenormals32 floatControl = 1 << 7
	keepsDenormals16 floatControl = 1 << 10

	floatControlFields = alternativeMode | 3<<roundingShift | keepsDenormals64 | keepsDenormals32 | keepsDenormals16
)

// floatSetting is one setting in both of its forms.
type floatSetting struct {
	mode       spv.ExecutionMode
	decoration spv.Decoration
	value      uint32 // the decoration's
	width      uint32
}

func (c floatControl) settings() (settings []floatSetting) {
	rounding := [...]floatSetting{
		{mode: spv.ExecutionModeRoundingModeRTE, value: uint32(spv.FPRoundingModeRTE)},
		{mode: spv.ExecutionModeRoundingModeRTPINTEL, value: uint32(spv.FPRoundingModeRTP)},
		{mode: spv.ExecutionModeRoundingModeRTNINTEL, value: uint32(spv.FPRoundingModeRTN)},
		{mode: spv.ExecutionModeRoundingModeRTZ, value: uint32(spv.FPRoundingModeRTZ)},
	}[c>>roundingShift&3]
	operation := floatSetting{mode: spv.ExecutionModeFloatingPointModeIEEEINTEL, value: uint32(spv.FPOperationModeIEEE)}
	if c&alternativeMode != 0 {
		operation = floatSetting{mode: spv.ExecutionModeFloatingPointModeALTINTEL, value: uint32(spv.FPOperationModeALT)}
	}
	for i, keeps := range [...]floatControl{keepsDenormals16, keepsDenormals32, keepsDenormals64} {
		denormals := floatSetting{mode: spv.ExecutionModeDenormFlushToZero, value: uint32(spv.FPDenormModeFlushToZero)}
		if c&keeps != 0 {
			denormals = floatSetting{mode: spv.ExecutionModeDenormPreserve, value: uint32(spv.FPDenormModePreserve)}
		}
		width := uint32(16) << i
		settings = append(settings,
			floatSetting{rounding.mode, spv.DecorationFunctionRoundingModeINTEL, rounding.value, width},
			floatSetting{operation.mode, spv.DecorationFunctionFloatingPointModeINTEL, operation.value, width},
			floatSetting{denormals.mode, spv.DecorationFunctionDenormModeINTEL, denormals.value, width})
	}
	return settings
}

func (c floatControl) applyTo(f *ir.Function) {
	for _, s := range c.settings() {
		if f.Kernel != nil {
			setMode(f.Kernel, s.mode, []uint32{s.width})
		} else {
			f.Decorate(ir.NewDecoration(f.Module.Types, s.decoration, s.width, s.value))
		}
	}
}

func (s floatSetting) isMode(mode ir.Mode) bool {
	return mode.Mode == s.mode && slices.Equal(mode.Operands, []uint32{s.width})
}

func (s floatSetting) isDecoration(d ir.Decoration) bool {
	return d.Kind() == s.decoration && d.Number(0) == s.width && d.Number(1) == s.value
}

// takeFloatControl removes f's settings, if they are all those of one value of the register, and returns that.
func takeFloatControl(f *ir.Function) (control floatControl, found bool) {
	var modes []ir.Mode
	if f.Kernel != nil {
		modes = f.Kernel.Modes
	}
	decorations := f.Decorations()
	lacks := func(s floatSetting) bool {
		return !slices.ContainsFunc(modes, s.isMode) && !slices.ContainsFunc(decorations, s.isDecoration)
	}
	for control = floatControlFields; slices.ContainsFunc(control.settings(), lacks); control = (control - 1) & floatControlFields {
		if control == 0 {
			return 0, false
		}
	}
	for _, s := range control.settings() {
		takeDecorations(&f.Value, s.isDecoration)
		if f.Kernel != nil {
			f.Kernel.Modes = slices.DeleteFunc(f.Kernel.Modes, s.isMode)
		}
	}
	return control, true
}
