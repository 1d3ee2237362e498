// Package locals gives variables in local memory what no GPU has for them: initial values, and under OpenCL a size that is
// chosen at the launch.
package locals

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
)

// IsDynamic reports whether g is sized at the launch, as HIP's extern __shared__ is. All such variables share one address.
func IsDynamic(g *ir.Global) bool { return g.Type.Space == ir.SpaceLocal && g.Init == nil }

// eachKernelUsing calls visit for each kernel that reaches some of the variables, with those.
func eachKernelUsing(m *ir.Module, variables []*ir.Global, visit func(kernel *ir.Function, used []*ir.Global)) {
	hasKernels := false
	for _, f := range slices.Clone(m.Functions) {
		if f.Kernel == nil || f.IsDeclaration() {
			continue
		}
		hasKernels = true
		reached := link.Reach(&f.Value)
		used := slices.DeleteFunc(slices.Clone(variables), func(g *ir.Global) bool { return !reached[&g.Value] })
		if len(used) > 0 {
			visit(f, used)
		}
	}
	if !hasKernels {
		fault.Refuse("only a kernel can set up the local variable %q, and the module has none", variables[0].Name)
	}
}

func chosen(m *ir.Module, test func(*ir.Global) bool) []*ir.Global {
	return slices.DeleteFunc(slices.Clone(m.Globals), func(g *ir.Global) bool { return !test(g) })
}

// atStart adds code to a function, after its leading allocas.
func atStart(f *ir.Function, emit func(b *ir.Builder)) {
	entry := f.Blocks[0].Instrs
	first := entry[slices.IndexFunc(entry, func(v *ir.Value) bool { return v.Op != ir.OpAlloca })]
	f.RewriteOnly([]*ir.Value{first}, func(b *ir.Builder, v *ir.Value) *ir.Value {
		succs := b.Block.Succs
		emit(b)
		if v.Op.IsTerminator() {
			b.Block.Succs = succs
		}
		return v
	})
}
