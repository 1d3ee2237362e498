package openclc

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const (
	relaxed = spv.MemorySemanticsRelaxed
	acquire = spv.MemorySemanticsAcquire
	release = spv.MemorySemanticsRelease
	acqRel  = spv.MemorySemanticsAcquireRelease
	seqCst  = spv.MemorySemanticsSequentiallyConsistent
	buffers = spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsCrossWorkgroupMemory
)

// orderOf returns the one order that memory semantics ask for, which is the strongest if they are not constant.
func orderOf(semantics *ir.Value) spv.MemorySemantics {
	switch bits := spv.MemorySemantics(semantics.Imm); {
	case semantics.Op != ir.OpConstInt || bits&seqCst != 0:
		return seqCst
	case bits&acqRel != 0 || bits&(acquire|release) == acquire|release:
		return acqRel
	default:
		return bits & (acquire | release)
	}
}

// memoryOf returns the kinds of memory that semantics order.
func (l *lowering) memoryOf(semantics *ir.Value) spv.MemorySemantics {
	kinds := buffers
	if l.has(readWriteImages) {
		kinds |= spv.MemorySemanticsImageMemory
	}
	if semantics.Op != ir.OpConstInt {
		return buffers
	}
	return spv.MemorySemantics(semantics.Imm) & kinds
}

// without returns what is left of an order for an access that cannot acquire, or cannot release.
func without(order, half spv.MemorySemantics) spv.MemorySemantics {
	if order == acqRel {
		order = acquire | release
	}
	return order &^ half
}

// scopeOf returns a constant scope that the dialect has, and that holds the one that was asked for as far as it can.
func (l *lowering) scopeOf(scope *ir.Value) spv.Scope {
	switch asked := spv.Scope(scope.Imm); {
	case !l.modern, scope.Op == ir.OpConstInt && asked >= spv.ScopeWorkgroup && asked <= spv.ScopeInvocation:
		return spv.ScopeWorkgroup
	case (scope.Op != ir.OpConstInt || asked == spv.ScopeCrossDevice) && l.has(systemScope):
		return spv.ScopeCrossDevice
	}
	l.need(deviceScope, "the scope of the device")
	return spv.ScopeDevice
}

func (l *lowering) needOrder(order spv.MemorySemantics) {
	switch order {
	case relaxed:
	case seqCst:
		l.need(sequential, "sequential consistency")
	default:
		l.need(acquireRelease, "acquiring or releasing")
	}
}

func (l *lowering) barrier(e *expand.Expander, v *ir.Value) *ir.Value {
	last := len(v.Args) - 1
	order, memory := orderOf(v.Args[last]), l.memoryOf(v.Args[last])
	if v.Builtin().Op == spv.OpControlBarrier && v.Args[0].IsInt(uint64(spv.ScopeInvocation)) {
		return e.Core(spv.OpMemoryBarrier, v.Type, v.Args[1:]...)
	}
	scope := l.scopeOf(v.Args[last-1])
	switch {
	case v.Builtin().Op == spv.OpControlBarrier:
		if expand.ExecutionScope(v) == spv.ScopeSubgroup && (!l.modern || v.Args[1].IsInt(uint64(spv.ScopeSubgroup))) {
			scope = spv.ScopeSubgroup
		}
	case order == relaxed || memory == 0:
		return ir.Undef(v.Type)
	case l.modern:
		l.needOrder(order)
	case l.scopedFences:
		order, scope = acqRel, spv.ScopeDevice
	default:
		order = acqRel
	}
	v.Args[last-1], v.Args[last] = e.I32(int64(scope)), e.I32(int64(order|memory))
	return v
}

// atomic leaves operations on integers of 32 or 64 bits, with a constant order and scope.
func (l *lowering) atomic(e *expand.Expander, v *ir.Value) *ir.Value {
	op, t := v.Builtin().Op, v.Type
	if op == spv.OpAtomicStore {
		t = v.Args[3].Type
	}
	bits, isCopy := e.Func.Module.Layout.Bits(t), v.Operation().Combines == ir.NoCombiner
	isExtended := !isCopy && op != spv.OpAtomicIAdd && op != spv.OpAtomicISub && op != spv.OpAtomicIIncrement && op != spv.OpAtomicIDecrement
	switch space := v.Args[0].Type.Space; {
	case space == ir.SpaceConstant && op == spv.OpAtomicLoad:
		return e.Load(t, v.Args[0], 0)
	case space == ir.SpacePrivate, bits != 32 && bits != 64, op == spv.OpAtomicCompareExchangeWeak, !t.IsInt() && !isCopy:
		return nil
	case !t.IsInt():
		return onBits(e, v, t)
	case bits == 64 && isExtended && !l.mayUse(moreLongAtomics):
		return nil
	case bits == 64:
		l.need(longAtomics, "an atomic of 64 bits")
		if isExtended || l.modern {
			l.need(moreLongAtomics, "an atomic of 64 bits")
		}
	}
	if l.modern {
		return l.modernAtomic(e, v)
	}
	return legacyAtomic(e, v, t)
}

// onBits does an atomic that only moves values of type t on integers.
func onBits(e *expand.Expander, v *ir.Value, t *ir.Type) *ir.Value {
	args, result := slices.Clone(v.Args), v.Type
	for i := 3; i < len(args); i++ {
		args[i] = e.BitsOf(args[i])
	}
	if !result.IsVoid() {
		result = e.Types.Int(uint32(e.Func.Module.Layout.Bits(t)))
	}
	return e.Reinterpret(e.Builtin(v.Builtin(), result, args...), v.Type)
}

func (l *lowering) modernAtomic(e *expand.Expander, v *ir.Value) *ir.Value {
	order := orderOf(v.Args[2])
	switch v.Builtin().Op {
	case spv.OpAtomicLoad:
		order = without(order, release)
	case spv.OpAtomicStore:
		order = without(order, acquire)
	case spv.OpAtomicCompareExchange: // C wants no stronger order for a failure than for a success
		failure := without(orderOf(v.Args[3]), release)
		order = orderOf(e.I32(int64(order | failure)))
		v.Args[3] = e.I32(int64(failure))
	}
	l.needOrder(order)
	v.Args[1], v.Args[2] = e.I32(int64(l.scopeOf(v.Args[1]))), e.I32(int64(order))
	return v
}

// legacyAtomic has only relaxed exchanges to work with, and fences to put around them.
func legacyAtomic(e *expand.Expander, v *ir.Value, t *ir.Type) *ir.Value {
	op, args, order := v.Builtin().Op, slices.Clone(v.Args), orderOf(v.Args[2])
	args[1], args[2] = e.I32(int64(spv.ScopeDevice)), e.I32(int64(relaxed))
	switch op {
	case spv.OpAtomicLoad:
		op, args = spv.OpAtomicIAdd, append(args, ir.Null(t))
	case spv.OpAtomicStore:
		op = spv.OpAtomicExchange
	case spv.OpAtomicCompareExchange:
		order, args[3] = order|orderOf(args[3]), args[2]
	}
	if op == v.Builtin().Op && order == relaxed {
		v.Args = args
		return v
	}
	fence := func(unless spv.MemorySemantics) {
		if order&^unless != relaxed {
			e.Core(spv.OpMemoryBarrier, e.Types.Void, args[1], e.I32(int64(acqRel|buffers)))
		}
	}
	fence(acquire)
	result := e.Core(op, t, args...)
	fence(release)
	if v.Type.IsVoid() {
		return ir.Undef(v.Type)
	}
	return result
}
