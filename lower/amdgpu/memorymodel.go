package amdgpu

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const (
	localMemory  = spv.MemorySemanticsWorkgroupMemory
	globalMemory = spv.MemorySemanticsCrossWorkgroupMemory
	anyMemory    = localMemory | globalMemory | spv.MemorySemanticsImageMemory | spv.MemorySemanticsSubgroupMemory | spv.MemorySemanticsUniformMemory
)

// semanticsOf takes the strongest for semantics that are not constant, which is never wrong.
func semanticsOf(v *ir.Value) spv.MemorySemantics {
	if v.Op != ir.OpConstInt {
		return spv.MemorySemanticsSequentiallyConsistent | anyMemory
	}
	return spv.MemorySemantics(v.Imm)
}

// syncScope takes the widest for a scope that is not constant, likewise.
func syncScope(scope *ir.Value) string {
	if scope.Op == ir.OpConstInt {
		switch spv.Scope(scope.Imm) {
		case spv.ScopeInvocation:
			return "singlethread"
		case spv.ScopeSubgroup:
			return "wavefront"
		case spv.ScopeWorkgroup:
			return "workgroup"
		case spv.ScopeDevice:
			return "agent"
		}
	}
	return ""
}

// orderingOf leaves out the half of an ordering that an access which only reads, or only writes, cannot have.
func orderingOf(semantics spv.MemorySemantics, reads, writes bool) ir.Ordering {
	acquires := reads && semantics&(spv.MemorySemanticsAcquire|spv.MemorySemanticsAcquireRelease) != 0
	releases := writes && semantics&(spv.MemorySemanticsRelease|spv.MemorySemanticsAcquireRelease) != 0
	switch {
	case semantics&spv.MemorySemanticsSequentiallyConsistent != 0:
		return ir.SeqCst
	case acquires && releases:
		return ir.AcqRel
	case acquires:
		return ir.Acquire
	case releases:
		return ir.Release
	}
	return ir.Monotonic
}

// qualifiersOf returns the ordering and scope of an atomic. A scope that ends in "one-as" orders only the cell's own
// address space, which is all that OpenCL asks of any but a sequentially consistent atomic.
func qualifiersOf(v *ir.Value, reads, writes bool) ir.Atomic {
	semantics, space := semanticsOf(v.Args[2]), v.Args[0].Type.Space
	q := ir.Atomic{Ordering: orderingOf(semantics, reads, writes), Scope: syncScope(v.Args[1])}
	own := globalMemory
	if space == ir.SpaceLocal {
		own = localMemory
	}
	// Other translators give OpenCL C 1.x's atomics, which hold across the device, the scope of a work-group.
	if reads && writes && q.Ordering == ir.Monotonic && q.Scope == "workgroup" && space != ir.SpaceLocal {
		q.Scope = "agent"
	}
	if q.Ordering == ir.Monotonic || q.Ordering != ir.SeqCst && semantics&anyMemory&^own == 0 {
		q.Scope = strings.TrimPrefix(q.Scope+"-one-as", "-")
	}
	return q
}

// atomic leaves to the expander the private cells and those that the hardware has no atomics for.
func atomic(e *expand.Expander, v *ir.Value) *ir.Value {
	op, a, cell := v.Builtin().Op, v.Args, v.Elem
	if op.Info().Class != spv.ClassAtomic || cell != v.Type && op != spv.OpAtomicStore { // the expander has the flags
		return nil
	}
	bits := e.Func.Module.Layout.Bits(cell)
	if a[0].Type.Space == ir.SpacePrivate || cell.IsVector() || bits != 32 && bits != 64 {
		return nil
	}
	access := func(op ir.Op, result *ir.Type, q ir.Atomic, args ...*ir.Value) *ir.Value {
		access := e.Emit(op, result, args...).SetAtomic(q).SetAlign(bits / 8).With(v.Flags & ir.FlagVolatile)
		if op == ir.OpAtomicRMW && cell.IsInt() && syncScope(a[1]) != "" {
			// With no host among those that share the cell, it needs no atomics on the bus. LLVM makes a loop unless it is told so.
			access.Attach("amdgpu.no.fine.grained.memory", ir.NewTuple())
			access.Attach("amdgpu.no.remote.memory", ir.NewTuple())
		}
		return access
	}
	q := qualifiersOf(v, op != spv.OpAtomicStore, op != spv.OpAtomicLoad)
	switch op {
	case spv.OpAtomicLoad:
		return access(ir.OpLoad, cell, q, a[0])
	case spv.OpAtomicStore:
		return access(ir.OpStore, v.Type, q, a[3], a[0])
	case spv.OpAtomicCompareExchange:
		if cell.IsFloat() {
			return nil
		}
		q.Failure = orderingOf(semanticsOf(a[3]), true, false)
		return e.Extract(access(ir.OpCmpXchg, e.Types.Struct(false, cell, e.Types.I1), q, a[0], a[5], a[4]), 0)
	case spv.OpAtomicIDecrement:
		q.RMW = ir.RMWSub
		return access(ir.OpAtomicRMW, cell, q, a[0], ir.Int(cell, 1))
	}
	var found bool
	if q.RMW, found = modificationOf(op); !found {
		return nil
	}
	return access(ir.OpAtomicRMW, cell, q, a[0], a[3])
}

func modificationOf(op spv.Op) (ir.RMW, bool) {
	for rmw, each := range [...]spv.Op{
		ir.RMWXchg: spv.OpAtomicExchange, ir.RMWAdd: spv.OpAtomicIAdd, ir.RMWSub: spv.OpAtomicISub,
		ir.RMWAnd: spv.OpAtomicAnd, ir.RMWOr: spv.OpAtomicOr, ir.RMWXor: spv.OpAtomicXor,
		ir.RMWMax: spv.OpAtomicSMax, ir.RMWMin: spv.OpAtomicSMin, ir.RMWUMax: spv.OpAtomicUMax, ir.RMWUMin: spv.OpAtomicUMin,
		ir.RMWFAdd: spv.OpAtomicFAddEXT, ir.RMWFMax: spv.OpAtomicFMaxEXT, ir.RMWFMin: spv.OpAtomicFMinEXT,
	} {
		if each == op {
			return ir.RMW(rmw), true
		}
	}
	return 0, false
}

func barrier(e *expand.Expander, v *ir.Value) *ir.Value {
	fence := func(ordering ir.Ordering, scope *ir.Value) {
		if ordering != ir.Monotonic {
			e.Emit(ir.OpFence, e.Types.Void).SetAtomic(ir.Atomic{Ordering: ordering, Scope: syncScope(scope)})
		}
	}
	switch a := v.Args; v.Builtin().Op {
	case spv.OpMemoryBarrier:
		semantics := semanticsOf(a[1])
		ordering := orderingOf(semantics, true, true)
		if ordering == ir.Monotonic && semantics&anyMemory != 0 { // what old translators make of mem_fence
			ordering = ir.AcqRel
		}
		fence(ordering, a[0])
	case spv.OpControlBarrier:
		wait := "llvm.amdgcn.s.barrier"
		if expand.ExecutionScope(v) == spv.ScopeSubgroup {
			wait = "llvm.amdgcn.wave.barrier"
		}
		before, after := barrierOrderings(semanticsOf(a[2]))
		fence(before, a[1])
		call(e.Builder, wait, e.Types.Void)
		fence(after, a[1])
	default:
		return nil
	}
	return ir.Undef(v.Type)
}

// barrierOrderings goes by the memory that is named, as OpenCL's barriers do: producers differ in the order that they add.
func barrierOrderings(semantics spv.MemorySemantics) (before, after ir.Ordering) {
	const strongest = spv.MemorySemanticsSequentiallyConsistent | localMemory | globalMemory
	switch {
	case semantics&anyMemory == 0:
		return ir.Monotonic, ir.Monotonic
	case semantics&strongest == strongest:
		return ir.SeqCst, ir.SeqCst
	}
	return ir.Release, ir.Acquire
}
