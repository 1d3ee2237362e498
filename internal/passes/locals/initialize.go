package locals

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Initialize makes each kernel of a canonical module store the initializers of its local variables, which then have none.
// The work-items of a group share that work, and meet at a barrier.
func Initialize(m *ir.Module) {
	variables := chosen(m, func(g *ir.Global) bool { return g.Type.Space == ir.SpaceLocal && g.Init != nil && !g.Init.IsUndef() })
	if len(variables) == 0 {
		return
	}
	models := map[*ir.Global]*ir.Value{} // none for zeros
	for _, g := range variables {
		if !g.Init.IsZero() {
			model := m.AddGlobal(m.UnusedName(g.Name+".initial"), g.Elem, ir.SpaceConstant)
			model.Linkage, model.Constant, model.Init = ir.Internal, true, g.Init
			models[g] = model.SetAlign(g.Align())
		}
		g.Init, g.Constant = ir.Undef(g.Elem), false
	}
	eachKernelUsing(m, variables, func(kernel *ir.Function, used []*ir.Global) {
		atStart(kernel, func(b *ir.Builder) {
			for _, g := range used {
				fill(b, g, models[g])
			}
			group := b.I32(int64(spv.ScopeWorkgroup))
			b.Core(spv.OpControlBarrier, b.Types.Void, group, group, b.I32(int64(spv.MemorySemanticsAcquireRelease|spv.MemorySemanticsWorkgroupMemory)))
		})
	})
}

// fill deals out the words of a variable to the work-items.
func fill(b *ir.Builder, g *ir.Global, model *ir.Value) {
	m, size := b.Func.Module, b.Func.Module.SizeType()
	align := g.Align()
	if align == 0 {
		align = m.Layout.Align(g.Elem)
	}
	wordSize := ir.AlignAt(min(align, 4), m.Layout.Size(g.Elem))
	word := b.Types.Int(8 * uint32(wordSize))
	own, items := ir.Null(size), ir.Int(size, 1)
	for dimension := range int64(3) {
		own = b.Add(own, b.Mul(b.Builtin(ir.Variable(spv.BuiltInLocalInvocationId), size, b.I32(dimension)), items))
		items = b.Mul(b.Builtin(ir.Variable(spv.BuiltInWorkgroupSize), size, b.I32(dimension)), items)
	}
	words := m.Layout.Size(g.Elem) / wordSize
	rounds := b.Div(b.Sub(b.Add(ir.FromBits(size, words-1), items), own), items)
	b.Repeat(rounds, func(round *ir.Value) {
		index, value := b.Add(b.Mul(round, items), own), ir.Null(word)
		if model != nil {
			value = b.Load(word, b.GEP(word, model, index), 0)
		}
		b.Store(value, b.GEP(word, &g.Value, index), 0)
	})
}
