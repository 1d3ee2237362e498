package amdgpu

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The most work-items in a group: what ROCm's OpenCL assumes of a kernel that does not say, and what the hardware has.
const (
	usualWorkgroup = 256
	maxWorkgroup   = 1024
)

// Values of the attributes for denormals: how results are treated, then operands.
const (
	keepDenormals    = "ieee,ieee"
	flushDenormals   = "preserve-sign,preserve-sign"
	unknownDenormals = "dynamic,dynamic"
)

func quoted(name, text string) ir.Attribute {
	return ir.Attribute{Name: name, Quoted: true, Text: text}
}

func denormalAttributes(float, others string) []ir.Attribute {
	return []ir.Attribute{quoted("denormal-fp-math", others), quoted("denormal-fp-math-f32", float)}
}

// describeFunctions gives each function that has a body the target's attributes in place of its own. It reports whether
// a kernel flushes denormals.
func (l *lowerer) describeFunctions() (flushes bool) {
	var helpers []*ir.Attributes
	for _, f := range l.m.Functions {
		if f.IsDeclaration() {
			continue
		}
		attributes := f.Attributes().Clone(len(f.Params))
		attributes.Func, attributes.Result = l.commonAttributes(attributes.Func), nil
		if f.SetAttributes(attributes); f.Kernel == nil {
			helpers = append(helpers, attributes)
			continue
		}
		fault.Check(fault.InFunction(fault.Catch(func() {
			l.checkKernel(f)
			attributes.Func = append(attributes.Func, quoted("amdgpu-flat-work-group-size", l.workgroupRange(f.Kernel)))
			if float, others := l.denormalModes(f.Kernel); float != keepDenormals || others != keepDenormals {
				attributes.Func, flushes = append(attributes.Func, denormalAttributes(float, others)...), true
			}
		}), f.Name))
	}
	if flushes {
		for _, attributes := range helpers {
			attributes.Func = append(attributes.Func, denormalAttributes(unknownDenormals, unknownDenormals)...)
		}
	}
	return flushes
}

func (l *lowerer) commonAttributes(own ir.AttributeSet) ir.AttributeSet {
	// Without nobuiltin, LLVM takes a function that has the name of one of OpenCL's for that one.
	set := ir.AttributeSet{{Name: "convergent"}, {Name: "nobuiltin"}, {Name: "nounwind"}}
	if own.Has("noinline") {
		set = append(set, ir.Attribute{Name: "noinline"})
	} else if own.Has("alwaysinline") {
		set = append(set, ir.Attribute{Name: "alwaysinline"})
	}
	if l.m.IsForAMD() {
		set = append(set, tuningAttributes(own)...)
	}
	if l.isOpen {
		return set
	}
	return append(set, quoted("target-cpu", l.Target.processor), quoted("target-features", "+wavefrontsize"+strconv.Itoa(l.Target.wavefront)),
		quoted("uniform-work-group-size", "false"))
}

// checkKernel refuses the execution modes that would change what the kernel computes, and that we do not give it.
func (l *lowerer) checkKernel(f *ir.Function) {
	if !f.Result().IsVoid() || f.Signature().Variadic {
		fault.Refuse("a kernel must return void and have a fixed number of parameters")
	}
	for _, mode := range f.Kernel.Modes {
		switch mode.Mode {
		case spv.ExecutionModeSubgroupSize:
			if len(mode.Operands) != 1 || int(mode.Operands[0]) != l.Target.wavefront {
				fault.NeedSetting(fault.Unsupported, fault.WavefrontSize, "the kernel requires the sub-group size %v, and a wavefront has %d lanes",
					mode.Operands, l.Target.wavefront)
			}
		case spv.ExecutionModeRoundingModeRTZ, spv.ExecutionModeRoundingModeRTPINTEL, spv.ExecutionModeRoundingModeRTNINTEL,
			spv.ExecutionModeFloatingPointModeALTINTEL:
			fault.Refuse("%s lacks the execution mode %s", targetName, mode.Mode)
		}
	}
}

func (l *lowerer) workgroupRange(k *ir.Kernel) string {
	sides, required := k.Mode(spv.ExecutionModeLocalSize)
	if !required {
		return "1," + strconv.FormatUint(l.largestWorkgroup(k), 10)
	}
	volume := uint64(1)
	for _, side := range sides {
		if volume *= uint64(side); volume == 0 || volume > maxWorkgroup {
			fault.Refuse("the kernel requires the work-group size %v, and %s takes from 1 to %d work-items", sides, targetName, maxWorkgroup)
		}
	}
	return fmt.Sprintf("%d,%d", volume, volume)
}

// largestWorkgroup goes by HIP's __launch_bounds__, or else by what the language's runtime may launch.
func (l *lowerer) largestWorkgroup(k *ir.Kernel) uint64 {
	sides, bounded := k.Mode(spv.ExecutionModeMaxWorkgroupSizeINTEL)
	if !bounded && !l.m.IsForAMD() {
		return usualWorkgroup
	}
	if !bounded {
		return maxWorkgroup
	}
	volume := uint64(1)
	for _, side := range sides {
		volume = min(volume*max(uint64(side), 1), maxWorkgroup)
	}
	return volume
}

// denormalModes returns the mode of float, and the one that the hardware has for half and double together.
func (l *lowerer) denormalModes(k *ir.Kernel) (float, others string) {
	asks := func(mode spv.ExecutionMode, widths ...uint32) bool {
		return slices.ContainsFunc(k.Modes, func(each ir.Mode) bool {
			return each.Mode == mode && len(each.Operands) == 1 && slices.Contains(widths, each.Operands[0])
		})
	}
	float, others = keepDenormals, keepDenormals
	if asks(spv.ExecutionModeDenormFlushToZero, 32) || l.FlushDenormals && !asks(spv.ExecutionModeDenormPreserve, 32) {
		float = flushDenormals
	}
	if asks(spv.ExecutionModeDenormFlushToZero, 16, 64) {
		if others = flushDenormals; asks(spv.ExecutionModeDenormPreserve, 16, 64) {
			fault.Refuse("%s has one denormal mode for half and double, and the kernel asks for both DenormPreserve and DenormFlushToZero", targetName)
		}
	}
	return float, others
}
