package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *Expander) subgroupScope() *ir.Value { return e.I32(int64(spv.ScopeSubgroup)) }

// readLane returns what x is in another lane, moved in words. A lane that takes no part gives any value.
func (e *Expander) readLane(x, lane *ir.Value) *ir.Value {
	i32, t := e.Types.I32, x.Type
	switch lane = e.Resize(lane, i32, false); {
	case t == i32:
		return e.Core(spv.OpGroupNonUniformShuffle, i32, e.subgroupScope(), x, lane)
	case t.IsVector():
		return e.eachLane(t, func(i int) *ir.Value { return e.readLane(e.Lane(x, i), lane) })
	case t.Bits == 64:
		return e.Cast(ir.OpBitcast, e.readLane(e.Cast(ir.OpBitcast, x, e.Types.Vector(i32, 2)), lane), t)
	case t.IsFloat():
		return e.Cast(ir.OpBitcast, e.readLane(e.BitsOf(x), lane), t)
	case !t.IsInt():
		fault.Refuse("%s cannot move a value of type %s between work-items", e.Origin.Builtin(), t)
	}
	return e.Resize(e.readLane(e.Resize(x, i32, false), lane), t, false)
}

// ballot is an i64 with a bit for each active lane in which the condition holds.
func (e *Expander) ballot(condition *ir.Value) *ir.Value {
	return e.fromBallot(e.Core(spv.OpGroupNonUniformBallot, e.Types.Vector(e.Types.I32, 4), e.subgroupScope(), condition))
}

func (e *Expander) fromBallot(words *ir.Value) *ir.Value {
	return e.Extract(e.Cast(ir.OpBitcast, words, e.Types.Vector(e.Types.I64, 2)), 0)
}

func (e *Expander) toBallot(t *ir.Type, mask *ir.Value) *ir.Value {
	return e.Cast(ir.OpBitcast, e.Compose(e.Types.Vector(e.Types.I64, 2), mask, ir.Null(e.Types.I64)), t)
}

func (e *Expander) firstLane() *ir.Value {
	return e.Resize(e.Std(spv.OpenCLStdCtz, e.ballot(e.Bool(true))), e.Types.I32, false)
}

func (e *Expander) hasBit(mask, index *ir.Value) *ir.Value {
	return e.Cast(ir.OpTrunc, e.Binary(ir.OpLShr, mask, e.Resize(index, mask.Type, false)), e.Types.I1)
}

// subgroup expands the operations of the extensions, most of which concern only the active lanes.
func (e *Expander) subgroup(v *ir.Value) *ir.Value {
	op, a := v.Builtin().Op, v.Args
	if v.Effects()&ir.Convergent != 0 && len(a) > 0 && op.Info().Operands[0].Kind == spv.KindIdScope && op.Info().Class != spv.ClassBarrier {
		a = a[1:]
		if ExecutionScope(v) != spv.ScopeSubgroup {
			fault.Refuse("the execution scope of %s must be Subgroup", op)
		}
	}
	switch op {
	case spv.OpGroupNonUniformElect:
		return e.Compare(ir.IntEQ, e.firstLane(), e.Variable(spv.BuiltInSubgroupLocalInvocationId))
	case spv.OpGroupNonUniformAll, spv.OpSubgroupAllKHR:
		return e.CompareInt(ir.IntEQ, e.ballot(e.Not(a[0])), 0)
	case spv.OpGroupNonUniformAny, spv.OpSubgroupAnyKHR:
		return e.CompareInt(ir.IntNE, e.ballot(a[0]), 0)
	case spv.OpGroupNonUniformAllEqual, spv.OpSubgroupAllEqualKHR:
		differs := e.Compare(pick(a[0].Type.Scalar().IsFloat(), ir.FloatUNE, ir.IntNE), a[0], e.readLane(a[0], e.firstLane()))
		return e.CompareInt(ir.IntEQ, e.ballot(e.reduce(differs, e.Or)), 0)
	case spv.OpSubgroupBallotKHR:
		return e.toBallot(v.Type, e.ballot(a[0]))
	case spv.OpGroupNonUniformBroadcastFirst, spv.OpSubgroupFirstInvocationKHR:
		return e.readLane(a[0], e.firstLane())
	case spv.OpGroupNonUniformInverseBallot:
		return e.hasBit(e.fromBallot(a[0]), e.Variable(spv.BuiltInSubgroupLocalInvocationId))
	case spv.OpGroupNonUniformBallotBitExtract:
		return e.hasBit(e.fromBallot(a[0]), a[1])
	case spv.OpGroupNonUniformBallotBitCount:
		counted := e.allLanes()
		if how := spv.GroupOperation(a[0].Imm); how != spv.GroupOperationReduce {
			counted = e.laneMask(pick(how == spv.GroupOperationInclusiveScan, spv.BuiltInSubgroupLeMask, spv.BuiltInSubgroupLtMask))
		}
		return e.Resize(e.Std(spv.OpenCLStdPopcount, e.And(e.fromBallot(a[1]), counted)), v.Type, false)
	case spv.OpGroupNonUniformBallotFindLSB:
		return e.Resize(e.Std(spv.OpenCLStdCtz, e.fromBallot(a[0])), v.Type, false)
	case spv.OpGroupNonUniformBallotFindMSB:
		return e.Resize(e.BinaryInt(ir.OpXor, e.Std(spv.OpenCLStdClz, e.And(e.fromBallot(a[0]), e.allLanes())), 63), v.Type, false)
	}
	if o := v.Operation().Combines; o != ir.NoCombiner {
		return e.combineActive(o, spv.GroupOperation(a[0].Imm), a[1:])
	}
	return e.exchange(op, a)
}

// exchange expands the shuffles.
func (e *Expander) exchange(op spv.Op, a []*ir.Value) *ir.Value {
	word := func(x *ir.Value) *ir.Value { return e.Resize(x, e.Types.I32, false) }
	own := func() *ir.Value { return e.Variable(spv.BuiltInSubgroupLocalInvocationId) }
	width := e.I32(int64(e.target.SubgroupSize))
	switch op {
	case spv.OpGroupNonUniformShuffle:
		if a[0].Type != e.Types.I32 || a[1].Type != e.Types.I32 {
			return e.readLane(a[0], a[1])
		}
	case spv.OpGroupNonUniformBroadcast, spv.OpSubgroupReadInvocationKHR, spv.OpSubgroupShuffleINTEL:
		return e.readLane(a[0], a[1])
	case spv.OpGroupNonUniformShuffleXor, spv.OpSubgroupShuffleXorINTEL:
		return e.readLane(a[0], e.Xor(own(), word(a[1])))
	case spv.OpGroupNonUniformShuffleUp:
		return e.readLane(a[0], e.Sub(own(), word(a[1])))
	case spv.OpGroupNonUniformShuffleDown:
		return e.readLane(a[0], e.Add(own(), word(a[1])))
	case spv.OpGroupNonUniformRotateKHR:
		if len(a) > 2 {
			width = word(a[2])
		}
		return e.readLane(a[0], e.Blend(own(), e.Add(own(), word(a[1])), e.BinaryInt(ir.OpSub, width, 1)))
	case spv.OpSubgroupShuffleDownINTEL, spv.OpSubgroupShuffleUpINTEL: // both read from two values laid end to end
		index := e.Add(own(), word(a[2]))
		if op == spv.OpSubgroupShuffleUpINTEL {
			index = e.Sub(e.Add(own(), width), word(a[2]))
		}
		lane := e.Binary(ir.OpURem, index, width)
		return e.Select(e.less(false, index, width), e.readLane(a[0], lane), e.readLane(a[1], lane))
	}
	return nil
}

// combineActive visits every lane, since the active ones may be any.
func (e *Expander) combineActive(o ir.Combiner, how spv.GroupOperation, a []*ir.Value) *ir.Value {
	x, members := a[0], e.ballot(e.Bool(true))
	own := e.Variable(spv.BuiltInSubgroupLocalInvocationId)
	if how > spv.GroupOperationClusteredReduce || how == spv.GroupOperationClusteredReduce && len(a) < 2 {
		return nil
	}
	return e.accumulate(e.I32(int64(e.target.SubgroupSize)), o.Identity(x.Type), func(lane, total *ir.Value) *ir.Value {
		counts := e.hasBit(members, lane)
		switch how {
		case spv.GroupOperationInclusiveScan:
			counts = e.And(counts, e.Compare(ir.IntULE, lane, own))
		case spv.GroupOperationExclusiveScan:
			counts = e.And(counts, e.less(false, lane, own))
		case spv.GroupOperationClusteredReduce:
			counts = e.And(counts, e.less(false, e.Xor(lane, own), e.Resize(a[1], e.Types.I32, false)))
		}
		return e.Select(counts, e.Combine(o, total, e.readLane(x, lane)), total)
	})
}
