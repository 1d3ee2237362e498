package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxWorkgroup is the most work-items that either vendor allows in a group.
const maxWorkgroup = 1024

// ExecutionScope returns the scope of a barrier or a collective: Workgroup or Subgroup. It refuses any other.
func ExecutionScope(v *ir.Value) spv.Scope {
	scope := spv.Scope(v.Args[0].Imm)
	if v.Args[0].Op != ir.OpConstInt || scope != spv.ScopeWorkgroup && scope != spv.ScopeSubgroup {
		fault.Refuse("the execution scope of %s must be the constant Workgroup or Subgroup", v.Builtin())
	}
	return scope
}

// group expands the collectives in which all the work-items of a work-group or sub-group take part.
func (e *Expander) group(v *ir.Value) *ir.Value {
	switch op, a := v.Builtin().Op, v.Args; op {
	case spv.OpGroupAsyncCopy:
		return e.asyncCopy(v)
	case spv.OpGroupWaitEvents:
		return e.barrier(ExecutionScope(v))
	case spv.OpGroupAll, spv.OpGroupAny:
		if ExecutionScope(v) == spv.ScopeSubgroup {
			return e.Core(pick(op == spv.OpGroupAll, spv.OpGroupNonUniformAll, spv.OpGroupNonUniformAny), v.Type, a...)
		}
		return e.workgroupScan(pick(op == spv.OpGroupAll, ir.ByAnd, ir.ByOr), spv.GroupOperationReduce, a[1])
	case spv.OpGroupBroadcast:
		if ExecutionScope(v) == spv.ScopeSubgroup {
			return e.readLane(a[1], e.Lane(a[2], 0))
		}
		return e.workgroupBroadcast(a[1], a[2])
	default:
		o := v.Operation().Combines
		if o == ir.NoCombiner || !v.Operation().Has(ir.WholeGroup) {
			return e.subgroup(v)
		}
		switch how := spv.GroupOperation(a[1].Imm); {
		case how > spv.GroupOperationExclusiveScan:
			return nil
		case ExecutionScope(v) == spv.ScopeSubgroup:
			return e.finishScan(o, how, e.inclusiveScan(o, a[2]))
		default:
			return e.workgroupScan(o, how, a[2])
		}
	}
}

func (e *Expander) barrier(scope spv.Scope) *ir.Value {
	const semantics = spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsCrossWorkgroupMemory
	return e.Core(spv.OpControlBarrier, e.Types.Void, e.I32(int64(scope)), e.I32(int64(scope)), e.I32(int64(semantics)))
}

// inclusiveScan combines the values of a sub-group's lanes up to this one.
func (e *Expander) inclusiveScan(o ir.Combiner, x *ir.Value) *ir.Value {
	lane := e.Variable(spv.BuiltInSubgroupLocalInvocationId)
	for distance := int64(1); distance < int64(e.target.SubgroupSize); distance *= 2 {
		earlier := e.readLane(x, e.BinaryInt(ir.OpSub, lane, distance))
		x = e.Select(e.CompareInt(ir.IntUGE, lane, distance), e.Combine(o, earlier, x), x)
	}
	return x
}

// finishScan derives any collective of a sub-group from its inclusive scan.
func (e *Expander) finishScan(o ir.Combiner, how spv.GroupOperation, inclusive *ir.Value) *ir.Value {
	switch how {
	case spv.GroupOperationReduce:
		return e.readLane(inclusive, e.BinaryInt(ir.OpSub, e.Variable(spv.BuiltInSubgroupSize), 1))
	case spv.GroupOperationExclusiveScan:
		lane := e.Variable(spv.BuiltInSubgroupLocalInvocationId)
		return e.Select(e.CompareInt(ir.IntEQ, lane, 0), o.Identity(inclusive.Type), e.readLane(inclusive, e.BinaryInt(ir.OpSub, lane, 1)))
	}
	return inclusive
}

// scratch returns local memory with eight bytes for each sub-group. Whoever uses it ends with a barrier.
func (e *Expander) scratch() *ir.Value {
	t := e.Types.Array(e.Types.I64, maxWorkgroup/32)
	return &e.Func.Module.DeclareGlobal("spirvbridge.collective", t, ir.SpaceLocal, func(g *ir.Global) {
		g.Linkage, g.Init = ir.Internal, ir.Undef(t)
		g.SetAlign(128) // for a broadcast of the longest vector
	}).Value
}

// inMemory gives booleans a size.
func (e *Expander) inMemory(x *ir.Value) *ir.Value {
	if x.Type.Scalar().IsBool() {
		return e.Resize(x, e.Types.Like(x.Type, e.Types.I32), false)
	}
	return x
}

func (e *Expander) workgroupScan(o ir.Combiner, how spv.GroupOperation, given *ir.Value) *ir.Value {
	x, own := e.inMemory(given), e.Variable(spv.BuiltInSubgroupId)
	inclusive := e.inclusiveScan(o, x)
	last := e.BinaryInt(ir.OpSub, e.Variable(spv.BuiltInSubgroupSize), 1)
	e.If(e.Compare(ir.IntEQ, e.Variable(spv.BuiltInSubgroupLocalInvocationId), last), func() {
		e.Store(inclusive, e.GEP(x.Type, e.scratch(), own), 0)
	})
	e.barrier(spv.ScopeWorkgroup)
	result := e.accumulate(e.Variable(spv.BuiltInNumSubgroups), o.Identity(x.Type), func(index, total *ir.Value) *ir.Value {
		next := e.Combine(o, total, e.Load(x.Type, e.GEP(x.Type, e.scratch(), index), 0))
		if how == spv.GroupOperationReduce {
			return next
		}
		return e.Select(e.less(false, index, own), next, total)
	})
	e.barrier(spv.ScopeWorkgroup)
	if how != spv.GroupOperationReduce {
		result = e.Combine(o, result, e.finishScan(o, how, inclusive))
	}
	return e.Cast(ir.OpTrunc, result, given.Type)
}

func (e *Expander) workgroupBroadcast(given, id *ir.Value) *ir.Value {
	x := e.inMemory(given)
	sender := e.localIndex(func(d int) *ir.Value {
		if d >= id.Type.Lanes() {
			return e.I32(0)
		}
		return e.Lane(id, d)
	})
	e.If(e.Compare(ir.IntEQ, e.Variable(spv.BuiltInLocalInvocationIndex), sender), func() { e.Store(x, e.scratch(), 0) })
	e.barrier(spv.ScopeWorkgroup)
	result := e.Load(x.Type, e.scratch(), 0)
	e.barrier(spv.ScopeWorkgroup)
	return e.Cast(ir.OpTrunc, result, given.Type)
}

// asyncCopy copies at once, with the elements dealt out to the work-items. Waiting is then a barrier.
func (e *Expander) asyncCopy(v *ir.Value) *ir.Value {
	size, t := e.Func.Module.SizeType(), v.Elem
	if t == nil {
		fault.Refuse("the type of the elements that %s copies is not known", v.Builtin())
	} else if t.Lanes() == 3 {
		t = e.Types.Vector(t.Elem, 4)
	}
	target, source, count, stride := v.Args[1], v.Args[2], e.Resize(v.Args[3], size, false), e.Resize(v.Args[4], size, false)
	first, step := e.Variable(spv.BuiltInLocalInvocationIndex), e.volume(spv.BuiltInWorkgroupSize)
	if ExecutionScope(v) == spv.ScopeSubgroup {
		first, step = e.Variable(spv.BuiltInSubgroupLocalInvocationId), e.Variable(spv.BuiltInSubgroupSize)
	}
	first, step = e.Resize(first, size, false), e.Resize(step, size, false)
	rounds := e.Div(e.Sub(e.Add(count, step), e.BinaryInt(ir.OpAdd, first, 1)), step)
	e.Repeat(rounds, func(round *ir.Value) {
		index := e.Add(e.Mul(round, step), first)
		spread, gathers := e.Mul(index, stride), target.Type.Space == ir.SpaceLocal
		e.Store(e.Load(t, e.GEP(t, source, pick(gathers, spread, index)), 0), e.GEP(t, target, pick(gathers, index, spread)), 0)
	})
	return v.Args[5]
}
