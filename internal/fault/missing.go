package fault

import (
	"strings"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Missing is what would let the work go on. Any one of its parts is enough, and a part that would not help is zero.
// No message names a flag: each command words its own from this.
type Missing struct {
	Extension string
	Version   spv.Version
	Tool      Tool
	Setting   Setting
}

// Tool is an outside program or library.
type Tool string

// The tools.
const (
	Clang     Tool = "clang"
	LLD       Tool = "lld"
	Libdevice Tool = "libdevice"
	ROCm      Tool = "ROCm"
)

// Setting is a choice of the caller's, other than a version or an extension.
type Setting string

// The settings.
const (
	FromSPIRV         Setting = "from SPIR-V"
	FromLLVM          Setting = "from LLVM IR"
	UnknownIntrinsics Setting = "unknown intrinsics"
	OpenCLABI         Setting = "OpenCL ABI"
	CUDAABI           Setting = "CUDA ABI"
	WavefrontSize     Setting = "wavefront size"
	SpecConstantValue Setting = "specialization constant value"
	SpecConstantID    Setting = "specialization constant ID"
)

// Lacking notes what is missing, and returns e. The message gets the name of an extension that it does not mention.
func (e *Error) Lacking(missing Missing) *Error {
	e.Missing = missing
	if !strings.Contains(e.Message, missing.Extension) {
		e.Message += " (" + missing.Extension + ")"
	}
	return e
}

// NeedExtension raises an [Unsupported] fault that allowing the extension would avoid.
func NeedExtension(extension, format string, args ...any) {
	panic(New(Unsupported, format, args...).Lacking(Missing{Extension: extension}))
}

// NeedSetting raises a fault that another setting would avoid.
func NeedSetting(kind Kind, setting Setting, format string, args ...any) {
	panic(New(kind, format, args...).Lacking(Missing{Setting: setting}))
}

// NoTool returns the fault for a tool that is absent, or of no use as it is.
func NoTool(tool Tool, format string, args ...any) *Error {
	return New(Unavailable, format, args...).Lacking(Missing{Tool: tool})
}
