// Package target describes the SPIR-V that a caller asks for, to the passes and the writer alike.
package target

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPIRV is what a module may use, and what it should carry beyond its code.
type SPIRV struct {
	MaxVersion spv.Version
	// Extensions holds the present names of those that are allowed.
	Extensions  map[string]bool
	Contraction Contraction
	// KernelArgTypes keeps the source's type names of kernel arguments, in strings.
	KernelArgTypes bool
	// AuxData keeps functions' and variables' attributes and metadata.
	AuxData bool
	// CodeSection puts pointers to functions in the CodeSectionINTEL storage class.
	CodeSection bool
	// DebugSet names the instruction set for debug information. Empty is OpenCL.DebugInfo.100.
	DebugSet string
	// ExtraExpressions allows the operations on variables' locations that only the Khronos translator defines.
	ExtraExpressions bool
	// Warn, if set, is told of the debug information that is left out.
	Warn func(message string)
}

// Contraction says when a kernel gets the ContractionOff execution mode.
type Contraction uint8

// The choices.
const (
	ContractAsInput Contraction = iota
	ContractNever
	ContractAlways
)

// Allows reports whether the module may use an extension.
func (t *SPIRV) Allows(extension string) bool { return t.Extensions[extension] }

// Meets reports whether the module may use all of these.
func (t *SPIRV) Meets(needs *spv.Requirements) bool {
	_, err := needs.Resolve(t.MaxVersion, t.Allows)
	return err == nil
}

// Explain words an unmet requirement with the flag that would meet it.
func Explain(unmet *spv.RequirementError) string {
	version, extension := "--spirv-max-version="+unmet.Version.String(), "--spirv-ext=+"+unmet.Extension
	switch {
	case unmet.Version == spv.VersionNone && unmet.Extension != "" && !CanWrite(unmet.Extension):
		return unmet.Error() + ", which is not supported"
	case unmet.Version != spv.VersionNone && CanWrite(unmet.Extension):
		return unmet.Error() + ": use " + version + " or " + extension
	case unmet.Version != spv.VersionNone:
		return unmet.Error() + ": use " + version
	case unmet.Extension != "":
		return unmet.Error() + ": allow it with " + extension
	}
	return unmet.Error()
}

// Require raises a refusal unless the extension that something needs is allowed.
func (t *SPIRV) Require(what, extension string) {
	if !t.Allows(extension) {
		fault.Refuse("%s", Explain(&spv.RequirementError{What: what, Version: spv.VersionNone, Extension: extension}))
	}
}
