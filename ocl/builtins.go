package ocl

import (
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
	"github.com/spirvbridge/spirvbridge/ocl/internal/builtins"
)

// A raiser emits the canonical IR for a call, and returns what stands for the call: nil if it is void.
type raiser func(b *ir.Builder, call *ir.Value) *ir.Value

// recognize returns the raiser for a declaration of one of OpenCL C's builtins, and nil for any other function.
func recognize(f *ir.Function) raiser { return raiser(builtins.Recognize(f)) }

// A lowerer turns instructions into calls of OpenCL C's builtins, for one worker.
type lowerer struct{ table *builtins.Lowerer }

// newLowerer must be called before any body of m is rewritten.
func newLowerer(m *ir.Module, options ExpandOptions) *lowerer {
	return &lowerer{builtins.NewLowerer(m, options.Env != CL12)}
}

// lower emits nothing and returns false if OpenCL C has no form for v.
func (l *lowerer) lower(b *ir.Builder, v *ir.Value) (result *ir.Value, ok bool) {
	return l.table.Lower(b, v)
}
