package ocl

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file refuses what would otherwise pass as an ordinary import or variable, and mean nothing to a driver.

// recognizeUnsupported is [recognize] for the builtins that have no translation.
func recognizeUnsupported(f *ir.Function) raiser {
	if strings.Contains(f.Name, motionPrefix) && estimatesMotion(f) {
		return refusing(fault.New(fault.Unsupported, "%q, of the extension SPV_INTEL_device_side_avc_motion_estimation, is not supported", plainName(f)))
	}
	if !strings.Contains(f.Name, friendlyPrefix) {
		return nil
	}
	parsed, isBuiltin := parseFriendlyName(plainName(f))
	if isBuiltin && parsed.builtin.Operation() == nil && parsed.builtin.Op != spv.OpStore {
		return refusing(ir.NoOperation(parsed.builtin))
	}
	return nil
}

const motionPrefix = "intel_sub_group_avc_"

// estimatesMotion reports whether f is named for one of that extension's instructions, or takes one of its types.
func estimatesMotion(f *ir.Function) bool {
	words, isNamed := strings.CutPrefix(plainName(f), motionPrefix)
	name := "OpSubgroupAvc"
	for word := range strings.FieldsFuncSeq(words, func(r rune) bool { return r == '_' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	_, isInstruction := spv.OpByName(name + "INTEL")
	return isNamed && (isInstruction || strings.Count(f.Name, motionPrefix) > 1)
}

func refusing(refusal *fault.Error) raiser {
	return func(*ir.Builder, *ir.Value) *ir.Value { panic(new(*refusal)) } // each function places its own copy
}

// refusePipeStorage refuses the end of an FPGA's pipe to the world outside.
func refusePipeStorage(g *ir.Global) {
	if g.Attached("io_pipe_id") != nil {
		fault.Refuse("%q has !io_pipe_id, which needs the extension SPV_INTEL_io_pipes, which is not supported", g.Name)
	}
}
