package ocl

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/ocl/internal/builtins"
)

// A raiser emits the canonical IR for a call, and returns what stands for the call: nil if it is void.
type raiser func(b *ir.Builder, call *ir.Value) *ir.Value

// recognize returns the raiser for a declaration of one of OpenCL C's builtins, and nil for any other function.
func recognize(f *ir.Function) raiser { return raiser(builtins.Recognize(f)) }

// freeBuiltinNames renames the module's local functions that have the name and type of a builtin, so that the builtin
// can be called. One that is exported keeps its name, and the builtin gets its __spirv_ name.
func freeBuiltinNames(m *ir.Module) {
	for _, f := range m.Functions {
		if f.Linkage.IsLocal() && f.Kernel == nil && recognize(f) != nil {
			f.SetName(m.UnusedName(f.Name + ".local"))
		}
	}
	m.Renumber()
}
