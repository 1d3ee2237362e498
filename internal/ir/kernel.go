package ir

import "github.com/spirvbridge/spirvbridge/spirvmodule"

// Kernel is what makes a function an entry point.
type Kernel struct {
	// Modes are its execution modes: LocalSize, LocalSizeHint, VecTypeHint, SubgroupSize, ContractionOff and the rest.
	// One that takes ids (LocalSizeId) is held as its literal twin, and FPFastMathDefault as the width of its type and its mask.
	Modes []Mode
	// MayContract says that the input allowed any multiplication and addition in this kernel, or in what it calls, to be
	// fused, as SPIR-V does without ContractionOff. Otherwise only [FlagContract] and llvm.fmuladd allow it.
	MayContract bool
	// Args has one entry for each parameter, or none. A parameter's name is its LocalName.
	Args []KernelArg
}

// Mode is an execution mode with SPIR-V's literal operands.
type Mode struct {
	Mode     spirvmodule.ExecutionMode
	Operands []uint32
	// Open, unless nil, has the operands as constants, of which some are open. OpenAs is then the mode that takes ids.
	Open   []*Value
	OpenAs spirvmodule.ExecutionMode
}

// KernelArg is what clGetKernelArgInfo tells of a parameter beyond its type. What is not known is empty.
type KernelArg struct {
	TypeName, BaseType string // as in OpenCL C: "uint*"
	Qualifiers         string // of const, restrict, volatile and pipe, with spaces between
}

// Mode returns the operands of an execution mode, and whether k, which may be nil, has it.
func (k *Kernel) Mode(mode spirvmodule.ExecutionMode) ([]uint32, bool) {
	if k != nil {
		for _, each := range k.Modes {
			if each.Mode == mode {
				return each.Operands, true
			}
		}
	}
	return nil, false
}

// Source is the language that a module was written in.
type Source struct {
	Language   spirvmodule.SourceLanguage
	Version    uint32   // as in OpSource: 102000 is OpenCL C 1.2
	Extensions []string // as in OpSourceExtension
}
