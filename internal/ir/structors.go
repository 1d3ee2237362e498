package ir

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Structors are the two kinds of function that run with no launch: constructors and destructors of variables. LLVM
// lists them in a variable, and SPIR-V gives their kernels an execution mode. Canonical form may have either.
var Structors = [...]struct {
	List string
	Mode spirvmodule.ExecutionMode
}{
	{"llvm.global_ctors", spirvmodule.ExecutionModeInitializer},
	{"llvm.global_dtors", spirvmodule.ExecutionModeFinalizer},
}

// IsStructor reports whether a symbol is one of those lists, or such a kernel.
func (s *Symbol) IsStructor() bool {
	for _, kind := range &Structors {
		if s.Op == OpGlobal && s.Name == kind.List {
			return true
		}
		if f := s.Function(); f != nil && f.Kernel != nil && slices.ContainsFunc(f.Kernel.Modes, func(each Mode) bool { return each.Mode == kind.Mode }) {
			return true
		}
	}
	return false
}
