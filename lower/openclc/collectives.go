package openclc

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// collective keeps the functions of groups that the dialect has, and makes those of work-groups from barriers.
func (l *lowering) collective(e *expand.Expander, v *ir.Value) *ir.Value {
	op, combiner := v.Builtin().Op, v.Operation().Combines
	switch {
	case op == spv.OpGroupAsyncCopy && v.Elem != nil && v.Elem.Scalar() == e.Types.Half:
		v.Elem = e.Types.Like(v.Elem, e.Types.I16)
		return v
	case op == spv.OpGroupAsyncCopy || op == spv.OpGroupWaitEvents:
		return v
	case v.Type.Scalar() == e.Types.Half && !l.has(halves):
		return throughFloat(e, v)
	case (op == spv.OpSubgroupShuffleINTEL || op == spv.OpSubgroupShuffleXorINTEL) && !l.has(intelSubgroups) && l.has("cl_khr_subgroup_shuffle"):
		return nil
	case nonUniformTwin(op) != op && v.Args[0].IsInt(uint64(spv.ScopeSubgroup)):
		return e.Core(nonUniformTwin(op), v.Type, v.Args...)
	case !v.Operation().Has(ir.WholeGroup) || len(v.Args) < 2 || !v.Args[0].IsInt(uint64(spv.ScopeWorkgroup)):
		return v
	}
	isCore := op <= spv.OpGroupSMax && (v.Type.Scalar().Bits >= 32 || v.Type.IsFloat() || op == spv.OpGroupAll || op == spv.OpGroupAny)
	switch {
	case isCore && l.has(collectives):
		return v
	case op == spv.OpGroupAll:
		return workgroupScan(e, ir.ByAnd, spv.GroupOperationReduce, v.Args[1])
	case op == spv.OpGroupAny:
		return workgroupScan(e, ir.ByOr, spv.GroupOperationReduce, v.Args[1])
	case op == spv.OpGroupBroadcast:
		return nil
	case combiner != ir.NoCombiner && spv.GroupOperation(v.Args[1].Imm) <= spv.GroupOperationExclusiveScan:
		return workgroupScan(e, combiner, spv.GroupOperation(v.Args[1].Imm), v.Args[2])
	}
	return v
}

// nonUniformTwin returns, for a collective that OpenCL C has only for work-groups, the one that it has for sub-groups.
func nonUniformTwin(op spv.Op) spv.Op {
	for _, pair := range [...][2]spv.Op{
		{spv.OpGroupIMulKHR, spv.OpGroupNonUniformIMul}, {spv.OpGroupFMulKHR, spv.OpGroupNonUniformFMul},
		{spv.OpGroupBitwiseAndKHR, spv.OpGroupNonUniformBitwiseAnd}, {spv.OpGroupLogicalAndKHR, spv.OpGroupNonUniformLogicalAnd},
		{spv.OpGroupBitwiseOrKHR, spv.OpGroupNonUniformBitwiseOr}, {spv.OpGroupLogicalOrKHR, spv.OpGroupNonUniformLogicalOr},
		{spv.OpGroupBitwiseXorKHR, spv.OpGroupNonUniformBitwiseXor}, {spv.OpGroupLogicalXorKHR, spv.OpGroupNonUniformLogicalXor},
	} {
		if pair[0] == op {
			return pair[1]
		}
	}
	return op
}

// copyAtOnce makes a copy that no overload can, such as one from constant memory. The event will not wait for this
// copy, so a barrier does.
func copyAtOnce(e *expand.Expander, v *ir.Value) *ir.Value {
	event := e.Expand(v)
	barrier(e, buffers)
	return event
}

func barrier(e *expand.Expander, memory spv.MemorySemantics) {
	workgroup := e.I32(int64(spv.ScopeWorkgroup))
	e.Core(spv.OpControlBarrier, e.Types.Void, workgroup, workgroup, e.I32(int64(acqRel|memory)))
}

// workgroupScan lets the work-items show their values in local memory, a batch at a time, since a group has any size.
func workgroupScan(e *expand.Expander, combiner ir.Combiner, how spv.GroupOperation, given *ir.Value) *ir.Value {
	const batchBytes = 1024
	x, i32, m := given, e.Types.I32, e.Func.Module
	if x.Type.Scalar().IsBool() {
		x = e.ResizeLanes(x, 32, false)
	}
	batch := e.I32(int64(batchBytes / m.Layout.Size(x.Type)))
	cells := e.Types.Array(x.Type, batch.Imm)
	scratch := &m.DeclareGlobal("spirvbridge.scan."+x.Type.String(), cells, ir.SpaceLocal, func(g *ir.Global) {
		g.Linkage, g.Init = ir.Internal, ir.Undef(cells)
	}).Value
	own, size := e.Variable(spv.BuiltInLocalInvocationIndex), e.I32(1)
	for dimension := range 3 {
		size = e.Mul(e.Resize(e.Dimension(spv.BuiltInWorkgroupSize, dimension), i32, false), size)
	}
	end := [...]*ir.Value{spv.GroupOperationReduce: size, spv.GroupOperationInclusiveScan: e.Add(own, e.I32(1)), spv.GroupOperationExclusiveScan: own}[how]
	total := e.Alloca(x.Type)
	e.Store(combiner.Identity(x.Type), total, 0)
	e.Repeat(e.Div(e.Add(size, e.I32(int64(batch.Imm-1))), batch), func(round *ir.Value) {
		first := e.Mul(round, batch)
		place := e.Sub(own, first)
		e.If(e.Compare(ir.IntULT, place, batch), func() { e.Store(x, e.GEP(cells, scratch, e.I32(0), place), 0) })
		barrier(e, spv.MemorySemanticsWorkgroupMemory)
		e.Repeat(e.Std(spv.OpenCLStdUMin, e.Std(spv.OpenCLStdUSubSat, end, first), batch), func(i *ir.Value) {
			e.Store(e.Combine(combiner, e.Load(x.Type, total, 0), e.Load(x.Type, e.GEP(cells, scratch, e.I32(0), i), 0)), total, 0)
		})
		barrier(e, spv.MemorySemanticsWorkgroupMemory)
	})
	return e.Cast(ir.OpTrunc, e.Load(x.Type, total, 0), given.Type)
}
