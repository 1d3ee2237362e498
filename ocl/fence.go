package ocl

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const orderBits = spv.MemorySemanticsAcquire | spv.MemorySemanticsRelease | spv.MemorySemanticsAcquireRelease |
	spv.MemorySemanticsSequentiallyConsistent

// isBefore20 reports whether a module was written in an OpenCL C that has no memory orders.
func isBefore20(source ir.Source) bool {
	return source.Language == spv.SourceLanguageOpenCLC && source.Version < 2*versionMajor
}

// orderAsMemFence gives an OpMemoryBarrier the order of mem_fence where that is what its producer meant. Old translators
// write mem_fence with no order, and OpenCL 1.2's environment wants it sequentially consistent.
func (e *expander) orderAsMemFence(b *ir.Builder, v *ir.Value) {
	if v.Args[1].Op != ir.OpConstInt {
		return
	}
	semantics := spv.MemorySemantics(v.Args[1].Imm)
	order, memory := semantics&orderBits, semantics&^orderBits
	isStrongest := e.before20 && order == spv.MemorySemanticsSequentiallyConsistent && v.Args[0].IsInt(uint64(spv.ScopeWorkgroup))
	if isStrongest || order == 0 && memory != 0 {
		v.Args[1] = b.I32(int64(memory | spv.MemorySemanticsAcquireRelease))
	}
}
