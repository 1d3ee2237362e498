package ptx

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An order is what memory semantics ask for.
type order struct{ acquire, release, sequential bool }

// orderOf joins some semantics. One that is not constant may be the strongest.
func orderOf(semantics ...*ir.Value) (o order) {
	for _, each := range semantics {
		has := func(bits spv.MemorySemantics) bool { return each.Op != ir.OpConstInt || each.Imm&uint64(bits) != 0 }
		const both = spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsSequentiallyConsistent
		o = order{o.acquire || has(spv.MemorySemanticsAcquire|both), o.release || has(spv.MemorySemanticsRelease|both),
			o.sequential || has(spv.MemorySemanticsSequentiallyConsistent)}
	}
	return o
}

func (o order) modifier() string {
	switch {
	case o.acquire && o.release:
		return ".acq_rel"
	case o.acquire:
		return ".acquire"
	case o.release:
		return ".release"
	}
	return ".relaxed"
}

const (
	scopeBlock  = ".cta"
	scopeDevice = ".gpu"
	scopeSystem = ".sys"
)

func scopeOf(scope *ir.Value) string {
	switch {
	case scope.Op != ir.OpConstInt || scope.IsInt(uint64(spv.ScopeCrossDevice)):
		return scopeSystem
	case slices.Contains([]spv.Scope{spv.ScopeWorkgroup, spv.ScopeSubgroup, spv.ScopeInvocation}, spv.Scope(scope.Imm)):
		return scopeBlock
	}
	return scopeDevice
}

func (s *selector) fence(scope string, sequential bool) {
	text := "membar" + pick(scope == scopeDevice, ".gl", scope)
	if s.Target.hasMemoryModel() {
		text = "fence" + pick(sequential, ".sc", ".acq_rel") + scope
	}
	effect(s.Builder, text+";", s.Types.Void)
}

func (s *selector) barrier(v *ir.Value) *ir.Value {
	switch a := v.Args; v.Builtin().Op {
	case spv.OpMemoryBarrier:
		// A fence with no order is what some producers make of OpenCL 1.2's mem_fence, so it counts too.
		s.fence(scopeOf(a[0]), orderOf(a[1]).sequential)
		return ir.Undef(v.Type)
	case spv.OpControlBarrier:
		// A barrier orders memory among those that meet at it. A wider scope needs fences.
		meeting, scope := expand.ExecutionScope(v), scopeOf(a[1])
		wider := !a[2].IsZero() && (scope != scopeBlock || meeting == spv.ScopeSubgroup && a[1].IsInt(uint64(spv.ScopeWorkgroup)))
		if wider {
			s.fence(scope, orderOf(a[2]).sequential)
		}
		effect(s.Builder, pick(meeting == spv.ScopeSubgroup, "bar.warp.sync 0xffffffff;", "bar.sync 0;"), v.Type)
		if wider {
			s.fence(scope, false)
		}
		return ir.Undef(v.Type)
	}
	return nil
}

// atomOperation returns the operation and type of the atom instruction for v, or "".
func (s *selector) atomOperation(op spv.Op, t *ir.Type) string {
	switch op {
	case spv.OpAtomicExchange:
		return ".exch" + suffix('b', t)
	case spv.OpAtomicCompareExchange:
		return ".cas" + suffix('b', t)
	case spv.OpAtomicIAdd:
		return ".add" + suffix('u', t)
	case spv.OpAtomicSMin, spv.OpAtomicUMin:
		return ".min" + suffix(signClass(op == spv.OpAtomicSMin), t)
	case spv.OpAtomicSMax, spv.OpAtomicUMax:
		return ".max" + suffix(signClass(op == spv.OpAtomicSMax), t)
	case spv.OpAtomicAnd:
		return ".and" + suffix('b', t)
	case spv.OpAtomicOr:
		return ".or" + suffix('b', t)
	case spv.OpAtomicXor:
		return ".xor" + suffix('b', t)
	case spv.OpAtomicFAddEXT:
		if t.Bits == 32 || s.Target.hasAtomScopes() {
			return ".add" + suffix('f', t)
		}
	}
	return ""
}

// atomic adds a float in global memory by the hardware, which flushes subnormals, only if the addend is so large that this
// cannot change the sum.
func (s *selector) atomic(v *ir.Value) *ir.Value {
	space := v.Args[0].Type.Space
	if v.Builtin().Op != spv.OpAtomicFAddEXT || v.Type != s.Types.Float || space == ir.SpaceLocal || space == ir.SpacePrivate {
		return s.nativeAtomic(v)
	}
	const leastSafe = 0x1p-100
	addend := v.Args[3]
	isLarge := s.Compare(ir.FloatUGE, s.Std(spv.OpenCLStdFabs, addend), ir.Float(v.Type, leastSafe))
	if addend.Op == ir.OpConstFloat {
		isLarge = s.Bool(math.Abs(addend.Float64()) >= leastSafe)
	}
	return s.Either(isLarge, func() *ir.Value { return s.nativeAtomic(v) }, func() *ir.Value { return s.Expand(v) })
}

func (s *selector) nativeAtomic(v *ir.Value) *ir.Value {
	op, address, t, o, operands := v.Builtin().Op, v.Args[0], v.Type, orderOf(v.Args[2]), v.Args[3:]
	switch op {
	case spv.OpAtomicStore:
		t, o.acquire = operands[0].Type, false
	case spv.OpAtomicLoad:
		o.release = false
	case spv.OpAtomicCompareExchange:
		o, operands = orderOf(v.Args[2:4]...), []*ir.Value{v.Args[5], v.Args[4]}
	}
	operation, isAccess := s.atomOperation(op, t), op == spv.OpAtomicLoad || op == spv.OpAtomicStore
	if address.Type.Space == ir.SpacePrivate || t.IsVector() || bitsOf(t) < 32 || operation == "" && !isAccess {
		return nil
	}
	// OpenCL 1.2's atomics arrive with work-group scope, though they hold across the device.
	ordering := scopeOf(v.Args[1])
	scope := pick(address.Type.Space == ir.SpaceLocal, scopeBlock, pick(ordering == scopeSystem, scopeSystem, scopeDevice))
	modifiers := o.modifier() + scope
	if !s.Target.hasMemoryModel() {
		modifiers = pick(isAccess, ".volatile", pick(s.Target.hasAtomScopes(), scope, ""))
	}
	if o.sequential || o.release && !s.Target.hasMemoryModel() {
		s.fence(ordering, true)
	}
	modifiers += s.space(address.Type.Space)
	text := "atom" + modifiers + operation + " $0, [$1], " + placeholders(2, len(operands)) + ";"
	if isAccess {
		text = pick(op == spv.OpAtomicLoad, "ld"+modifiers+suffix('b', t)+" $0, [$1];", "st"+modifiers+suffix('b', t)+" [$0], $1;")
	}
	result := effect(s.Builder, text, v.Type, append([]*ir.Value{address}, operands...)...)
	if o.acquire && !s.Target.hasMemoryModel() {
		s.fence(ordering, false)
	}
	return result
}
