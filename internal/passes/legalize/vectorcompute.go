package legalize

import (
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// settleVectorCompute applies [Options.VectorCompute] only to ESIMD, since DPC++ allows the extension for every module
// and only the compiler of ESIMD takes any vector. Without the option, it refuses what would change its meaning.
func (l *legalizer) settleVectorCompute(m *ir.Module) {
	const extension = "SPV_INTEL_vector_compute"
	isVectorVariable := func(g *ir.Global) bool { return g.IsDecorated(spv.DecorationVectorComputeVariableINTEL) }
	if l.VectorCompute {
		l.VectorCompute = slices.ContainsFunc(m.Functions, (*ir.Function).IsVectorCompute) || slices.ContainsFunc(m.Globals, isVectorVariable)
		return
	}
	if at := slices.IndexFunc(m.Globals, (*ir.Global).IsPerThread); at >= 0 {
		refuseWithout(fmt.Sprintf("%q, a variable of which each ESIMD thread has its own,", m.Globals[at].Name), extension)
	}
	for _, f := range m.Functions {
		if _, sizesMemory := f.Kernel.Mode(spv.ExecutionModeSharedLocalMemorySizeINTEL); sizesMemory {
			refuseWithout(fmt.Sprintf("the ESIMD kernel %q", f.Name), extension)
		}
	}
}

func refuseWithout(what, extension string) {
	refusal := fault.New(fault.Unsupported, "%s needs the extension %s", what, extension)
	refusal.Missing.Extension = extension
	panic(refusal)
}
