package legalize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// settleVectorCompute applies [Options.VectorCompute] only to a module that needs it, since DPC++ allows the extension for
// every module, and not every driver takes it. Without the option, it refuses what would change its meaning.
func (l *legalizer) settleVectorCompute(m *ir.Module) {
	const extension = "SPV_INTEL_vector_compute"
	isVectorVariable := func(g *ir.Global) bool { return g.IsDecorated(spv.DecorationVectorComputeVariableINTEL) }
	if l.VectorCompute {
		l.VectorCompute = slices.ContainsFunc(m.Functions, (*ir.Function).IsVectorCompute) || slices.ContainsFunc(m.Globals, isVectorVariable) ||
			!l.LongVectors && slices.ContainsFunc(m.Functions, l.handsOverOddVectors)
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

// handsOverOddVectors reports whether f exchanges a vector of an odd length with what cannot take it in parts: the
// driver's functions, assembly, or an operation such as a matrix product. Triton does.
func (l *legalizer) handsOverOddVectors(f *ir.Function) bool {
	isOdd := func(v *ir.Value) bool {
		return v.Type.IsVector() && !slices.Contains([]uint64{2, 3, 4, 8, 16}, v.Type.Len)
	}
	for v := range f.Instructions() {
		if v.Op != ir.OpCall && v.Op != ir.OpBuiltin || !isOdd(v) && !slices.ContainsFunc(v.Args, isOdd) {
			continue
		}
		switch callee := v.Callee(); {
		case v.Op == ir.OpBuiltin && v.Effects() != 0 && !v.Operation().Has(ir.Lanewise),
			v.Op == ir.OpCall && v.Args[0].Op == ir.OpInlineAsm,
			callee != nil && strings.HasPrefix(callee.Name, "llvm.genx."),
			callee != nil && callee.IsDeclaration() && callee.Intrinsic == "":
			return true
		}
	}
	return false
}

func refuseWithout(what, extension string) {
	refusal := fault.New(fault.Unsupported, "%s needs the extension %s", what, extension)
	refusal.Missing.Extension = extension
	panic(refusal)
}
