// Package target describes the SPIR-V that a caller asks for, to the passes and the writer alike.
package target

import (
	"github.com/spirvbridge/spirvbridge/internal/extension"
	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// MaxParameters is the most that a function of any module may have.
const MaxParameters = 255

// SPIRV is what a module may use, and what it should carry beyond its code.
type SPIRV struct {
	MaxVersion spv.Version
	// Extensions holds those that are allowed and that we write, by the names of package extension.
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
func (t *SPIRV) Allows(name string) bool { return t.Extensions[name] }

// Meets reports whether the module may use all of these.
func (t *SPIRV) Meets(needs *spv.Requirements) bool {
	_, err := needs.Resolve(t.MaxVersion, t.Allows)
	return err == nil
}

// Refusal returns the fault for an unmet requirement, with what would meet it.
func Refusal(unmet *spv.RequirementError) *fault.Error {
	refusal := fault.New(fault.Unsupported, "%v", unmet)
	if unmet.Version != spv.VersionNone {
		refusal.Missing.Version = unmet.Version
	}
	switch {
	case extension.IsWritten(unmet.Extension):
		refusal.Missing.Extension = unmet.Extension
	case unmet.Extension != "":
		refusal.Message += ", which is not supported"
	}
	return refusal
}

// Require raises a refusal unless the extension that something needs is allowed.
func (t *SPIRV) Require(what, name string) {
	if !t.Allows(name) {
		panic(Refusal(&spv.RequirementError{What: what, Version: spv.VersionNone, Extension: name}))
	}
}
