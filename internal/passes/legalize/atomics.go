package legalize

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// expandAtomics turns LLVM's atomic instructions into builtins, with a compare-exchange loop where SPIR-V has no such
// operation or no cell of that size.
func (w *worker) expandAtomics(f *ir.Function) {
	w.rewrite(f, needAtomics, func(b builder, v *ir.Value) *ir.Value {
		qualifiers := v.Atomic()
		a := atomic{builder: b, has16Bits: w.Atomics16, ordering: qualifiers.Ordering, scope: b.I32(int64(scopeOf(qualifiers.Scope))), flags: v.Flags & ir.FlagVolatile}
		if v.Op == ir.OpFence {
			return b.Builtin(ir.Core(spirvmodule.OpMemoryBarrier), v.Type, a.scope, a.semantics(a.ordering))
		}
		switch a.address = v.Args[pick(v.Op == ir.OpStore, 1, 0)]; v.Op {
		case ir.OpLoad:
			if a.address.Type.Space == ir.SpaceConstant { // nothing writes it
				return v.SetAtomic(ir.Atomic{})
			}
			return a.load(v.Type)
		case ir.OpStore:
			a.store(v.Args[0])
			return nil
		case ir.OpCmpXchg:
			return a.compareExchange(v)
		}
		return a.modify(qualifiers.RMW, v.Args[1], &w.Options)
	})
}

// scopeOf reads the names that clang and the GPU back ends use. Any other gets the widest scope, which is never wrong.
func scopeOf(name string) spirvmodule.Scope {
	switch name {
	case "singlethread", "work_item":
		return spirvmodule.ScopeInvocation
	case "subgroup", "sub_group", "wavefront":
		return spirvmodule.ScopeSubgroup
	case "workgroup", "work_group", "block":
		return spirvmodule.ScopeWorkgroup
	case "device", "agent":
		return spirvmodule.ScopeDevice
	}
	return spirvmodule.ScopeCrossDevice
}

// atomic emits one atomic access.
type atomic struct {
	builder
	address, scope *ir.Value
	ordering       ir.Ordering
	flags          ir.Flags
	has16Bits      bool // the target has cells of 16 bits
}

// semantics names both kinds of shared memory, as LLVM's orderings hold for all memory, wherever the cell is.
func (a atomic) semantics(ordering ir.Ordering) *ir.Value {
	semantics := spirvmodule.MemorySemanticsWorkgroupMemory | spirvmodule.MemorySemanticsCrossWorkgroupMemory
	switch ordering {
	case ir.Acquire:
		semantics |= spirvmodule.MemorySemanticsAcquire
	case ir.Release:
		semantics |= spirvmodule.MemorySemanticsRelease
	case ir.AcqRel:
		semantics |= spirvmodule.MemorySemanticsAcquireRelease
	case ir.SeqCst:
		semantics |= spirvmodule.MemorySemanticsSequentiallyConsistent
	default:
		semantics = spirvmodule.MemorySemanticsRelaxed
	}
	return a.I32(int64(semantics))
}

func (a atomic) cell() ir.Cell {
	return ir.Cell{Address: a.address, Scope: a.scope, Semantics: a.semantics(a.ordering), Flags: a.flags}
}

func (a atomic) emit(op spirvmodule.Op, result *ir.Type, operands ...*ir.Value) *ir.Value {
	return a.Atomically(op, a.cell(), result, operands...)
}

func (a atomic) loop(t *ir.Type, update func(old *ir.Value) *ir.Value) *ir.Value {
	a.integerFor(t)
	return a.ExchangeLoop(a.cell(), t, update)
}

// integerFor returns the integer that is as wide as a value of type t.
func (a atomic) integerFor(t *ir.Type) *ir.Type {
	integer := a.Types.Int(uint32(a.layout().Bits(t)))
	if !isNative(integer) || t.IsVector() && t.Elem.IsPointer() || t.Kind == ir.KindTarget {
		fault.Refuse("an atomic operation works on %s: only numbers and pointers of 8, 16, 32 and 64 bits can be atomic", t)
	}
	return integer
}

func (a atomic) isNarrow(t *ir.Type) bool {
	return a.integerFor(t).Bits < pick[uint32](a.has16Bits, 16, 32)
}

func isWideFloat(t *ir.Type) bool { return t.IsFloat() && t.Bits >= 32 }

func (a atomic) toInteger(x *ir.Value) *ir.Value {
	return a.Cast(pick(x.Type.IsPointer(), ir.OpPtrToInt, ir.OpBitcast), x, a.integerFor(x.Type))
}

// toCell converts a value to what SPIR-V can load, store and exchange.
func (a atomic) toCell(x *ir.Value) *ir.Value {
	if isWideFloat(x.Type) {
		return x
	}
	return a.toInteger(x)
}

func (a atomic) load(t *ir.Type) *ir.Value {
	if a.isNarrow(t) {
		return a.LoadByWord(a.cell(), t)
	}
	return a.Reinterpret(a.emit(spirvmodule.OpAtomicLoad, pick(isWideFloat(t), t, a.integerFor(t))), t)
}

func (a atomic) store(value *ir.Value) {
	if a.isNarrow(value.Type) {
		a.loop(value.Type, func(*ir.Value) *ir.Value { return value })
		return
	}
	value = a.toCell(value)
	a.emit(spirvmodule.OpAtomicStore, a.Types.Void, value)
}

func (a atomic) compareExchange(v *ir.Value) *ir.Value {
	failure := v.Atomic().Failure
	switch { // in SPIR-V, failure must not order more than success
	case failure == ir.Acquire && a.ordering == ir.Release:
		a.ordering = ir.AcqRel
	case failure > a.ordering:
		a.ordering = failure
	}
	expected, desired := a.toInteger(v.Args[1]), a.toInteger(v.Args[2])
	var old *ir.Value
	if a.isNarrow(expected.Type) {
		old = a.loop(expected.Type, func(old *ir.Value) *ir.Value { return a.Select(a.Compare(ir.IntEQ, old, expected), desired, old) })
	} else {
		old = a.emit(spirvmodule.OpAtomicCompareExchange, expected.Type, a.semantics(failure), desired, expected)
	}
	return a.Compose(v.Type, a.Reinterpret(old, v.Args[1].Type), a.Compare(ir.IntEQ, old, expected))
}

var integerAtomics = [ir.RMWCount]spirvmodule.Op{
	ir.RMWXchg: spirvmodule.OpAtomicExchange, ir.RMWAdd: spirvmodule.OpAtomicIAdd, ir.RMWSub: spirvmodule.OpAtomicISub,
	ir.RMWAnd: spirvmodule.OpAtomicAnd, ir.RMWOr: spirvmodule.OpAtomicOr, ir.RMWXor: spirvmodule.OpAtomicXor,
	ir.RMWMax: spirvmodule.OpAtomicSMax, ir.RMWMin: spirvmodule.OpAtomicSMin,
	ir.RMWUMax: spirvmodule.OpAtomicUMax, ir.RMWUMin: spirvmodule.OpAtomicUMin,
}

func (a atomic) modify(op ir.RMW, value *ir.Value, options *Options) *ir.Value {
	switch t := value.Type; {
	case op == ir.RMWFAdd && options.FloatAtomicAdd.has(t):
		return a.emit(spirvmodule.OpAtomicFAddEXT, t, value)
	case op == ir.RMWFSub && options.FloatAtomicAdd.has(t):
		return a.emit(spirvmodule.OpAtomicFAddEXT, t, a.Emit(ir.OpFNeg, t, value))
	case (op == ir.RMWFMin || op == ir.RMWFMax) && options.FloatAtomicMinMax.has(t):
		return a.emit(pick(op == ir.RMWFMin, spirvmodule.OpAtomicFMinEXT, spirvmodule.OpAtomicFMaxEXT), t, value)
	case integerAtomics[op] != 0 && !a.isNarrow(t) && (op == ir.RMWXchg || t.IsInt()):
		cell := a.toCell(value)
		return a.Reinterpret(a.emit(integerAtomics[op], cell.Type, cell), t)
	}
	return a.loop(value.Type, func(old *ir.Value) *ir.Value { return a.modified(op, old, value) })
}

var arithmeticOf = [ir.RMWCount]ir.Op{ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr,
	ir.RMWXor: ir.OpXor, ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub}

// modified returns what an atomicrmw stores.
func (b builder) modified(op ir.RMW, old, value *ir.Value) *ir.Value {
	switch op {
	case ir.RMWXchg:
		return value
	case ir.RMWNand:
		return b.Not(b.Binary(ir.OpAnd, old, value))
	case ir.RMWMax, ir.RMWMin, ir.RMWUMax, ir.RMWUMin:
		return b.extreme(old, value, op == ir.RMWMax || op == ir.RMWMin, op == ir.RMWMax || op == ir.RMWUMax)
	case ir.RMWFMax, ir.RMWFMin:
		return b.Std(pick(op == ir.RMWFMax, spirvmodule.OpenCLStdFmax, spirvmodule.OpenCLStdFmin), old, value)
	case ir.RMWFMaximum, ir.RMWFMinimum:
		return b.floatExtreme(old, value, op == ir.RMWFMaximum, true)
	case ir.RMWFMaximumNum, ir.RMWFMinimumNum:
		return b.floatExtreme(old, value, op == ir.RMWFMaximumNum, false)
	case ir.RMWUIncWrap:
		return b.Select(b.Compare(ir.IntUGE, old, value), ir.Null(old.Type), b.BinaryInt(ir.OpAdd, old, 1))
	case ir.RMWUDecWrap:
		wraps := b.Or(b.CompareInt(ir.IntEQ, old, 0), b.Compare(ir.IntUGT, old, value))
		return b.Select(wraps, value, b.BinaryInt(ir.OpSub, old, 1))
	case ir.RMWUSubCond, ir.RMWUSubSat:
		return b.Select(b.Compare(ir.IntUGE, old, value), b.Binary(ir.OpSub, old, value), pick(op == ir.RMWUSubCond, old, ir.Null(old.Type)))
	}
	return b.Binary(arithmeticOf[op], old, value)
}
