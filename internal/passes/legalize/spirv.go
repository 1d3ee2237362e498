package legalize

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/target"
)

// ForSPIRV returns [Pass] between the steps that only SPIR-V and OpenCL's environment for it need.
func ForSPIRV(options Options, to *target.SPIRV) passes.Pipeline {
	if to.Allows("SPV_KHR_untyped_pointers") { // a vector cannot hold those
		options.PointerVectors = false
	}
	options.Linkable = true
	return passes.Pipeline{
		{Name: "admit aliases", Run: passes.OnTables(func(m *ir.Module) { admitAliases(m, to) })},
		{Name: "settle linkage", Run: settleLinkage},
		{Name: "shield library names", Run: shieldLibraryNames},
		{Name: "pack long parameter lists", Run: packParameters},
		Pass(options),
		{Name: "fit kernels' parameters", Run: fitKernelParameters},
		{Name: "use core forms", Run: coreForms{options, to}.run},
	}
}
