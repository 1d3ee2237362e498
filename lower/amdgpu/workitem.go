package amdgpu

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A hiddenArgument is one that the driver puts after a kernel's own. Those with dimensions are three in a row.
type hiddenArgument struct {
	offset uint64
	bits   uint32
}

// The hidden arguments of code object version 5.
var (
	wholeGroups    = hiddenArgument{0, 32} // without the partial one at the end
	groupSize      = hiddenArgument{12, 16}
	partialGroup   = hiddenArgument{18, 16} // its size, or 0 if there is none
	globalOffset   = hiddenArgument{40, 64}
	gridDimensions = hiddenArgument{64, 16}
)

// read returns the argument as an i64.
func (h hiddenArgument) read(b *ir.Builder, dimension uint64) *ir.Value {
	const hiddenAlign = 8
	start, offset := call(b, "llvm.amdgcn.implicitarg.ptr", b.Types.Pointer(ir.SpaceConstant)), h.offset+dimension*uint64(h.bits/8)
	return b.Resize(b.Load(b.Types.Int(h.bits), b.Offset(start, offset), ir.AlignAt(hiddenAlign, offset)), b.Types.I64, false)
}

func (l *lowerer) variable(e *expand.Expander, v *ir.Value) *ir.Value {
	var value *ir.Value
	switch builtin, b := v.Builtin(), e.Builder; {
	case builtin.Op != spv.OpLoad:
	case builtin.Variable == spv.BuiltInWorkDim:
		value = gridDimensions.read(b, 0)
	case builtin.Variable == spv.BuiltInSubgroupLocalInvocationId:
		if value = call(b, "llvm.amdgcn.mbcnt.lo", b.Types.I32, b.I32(-1), b.I32(0)); l.Target.wavefront == 64 {
			value = call(b, "llvm.amdgcn.mbcnt.hi", b.Types.I32, b.I32(-1), value)
		}
	case ir.HasDimensions(builtin.Variable) && v.Args[0].Op == ir.OpConstInt && v.Args[0].Imm <= 2:
		value = dimensionOf(b, builtin.Variable, v.Args[0].Imm)
	}
	if value == nil {
		return nil
	}
	return e.Resize(value, v.Type, false)
}

// dimensionOf allows for a smaller group at the end of each dimension.
func dimensionOf(b *ir.Builder, variable spv.BuiltIn, d uint64) *ir.Value {
	id := func(of string) *ir.Value {
		return b.Resize(call(b, "llvm.amdgcn."+of+".id."+"xyz"[d:d+1], b.Types.I32), b.Types.I64, false)
	}
	switch variable {
	case spv.BuiltInLocalInvocationId:
		return id("workitem")
	case spv.BuiltInWorkgroupId:
		return id("workgroup")
	case spv.BuiltInGlobalOffset:
		return globalOffset.read(b, d)
	case spv.BuiltInEnqueuedWorkgroupSize:
		return groupSize.read(b, d)
	case spv.BuiltInWorkgroupSize:
		return b.Select(b.Compare(ir.IntULT, id("workgroup"), wholeGroups.read(b, d)), groupSize.read(b, d), partialGroup.read(b, d))
	case spv.BuiltInNumWorkgroups:
		return b.Binary(ir.OpAdd, wholeGroups.read(b, d), b.Resize(b.CompareInt(ir.IntNE, partialGroup.read(b, d), 0), b.Types.I64, false))
	case spv.BuiltInGlobalSize:
		return b.Binary(ir.OpAdd, b.Binary(ir.OpMul, wholeGroups.read(b, d), groupSize.read(b, d)), partialGroup.read(b, d))
	}
	return nil
}

// wavefront lowers the two operations from which those of sub-groups are built.
func (l *lowerer) wavefront(e *expand.Expander, v *ir.Value) *ir.Value {
	i32, a := e.Types.I32, v.Args
	switch op := v.Builtin().Op; {
	case op != spv.OpGroupNonUniformBallot && op != spv.OpGroupNonUniformShuffle || !a[0].IsInt(uint64(spv.ScopeSubgroup)):
		return nil
	case op == spv.OpGroupNonUniformBallot:
		lanes := e.Types.Int(uint32(l.Target.wavefront))
		mask := e.Resize(e.Intrinsic("llvm.amdgcn.ballot", []*ir.Type{lanes}, lanes, a[1]), e.Types.I64, false)
		return e.Cast(ir.OpBitcast, e.Compose(e.Types.Vector(mask.Type, 2), mask, ir.Null(mask.Type)), v.Type)
	case a[1].Type != i32 || a[2].Type != i32:
		return nil
	case l.Target.permutesWholeWavefront():
		return call(e.Builder, "llvm.amdgcn.ds.bpermute", i32, e.BinaryInt(ir.OpShl, a[2], 2), a[1])
	}
	// Each lane in turn offers its value to all.
	result := e.Alloca(i32)
	e.Store(e.I32(0), result, 0)
	e.Repeat(e.I32(int64(l.Target.wavefront)), func(lane *ir.Value) {
		offered := call(e.Builder, "llvm.amdgcn.readlane", i32, a[1], lane)
		e.Store(e.Select(e.Compare(ir.IntEQ, lane, a[2]), offered, e.Load(i32, result, 0)), result, 0)
	})
	return e.Load(i32, result, 0)
}

// genericCast gives null for a pointer into another space.
func genericCast(e *expand.Expander, v *ir.Value) *ir.Value {
	if v.Builtin().Op != spv.OpGenericCastToPtrExplicit {
		return nil
	}
	is := func(space string) *ir.Value { return call(e.Builder, "llvm.amdgcn.is."+space, e.Types.I1, v.Args[0]) }
	var inside *ir.Value
	switch v.Type.Space {
	case ir.SpaceLocal:
		inside = is("shared")
	case ir.SpacePrivate:
		inside = is("private")
	default:
		inside = e.Not(e.Binary(ir.OpOr, is("shared"), is("private")))
	}
	return e.Select(inside, e.Cast(ir.OpAddrSpaceCast, v.Args[0], v.Type), ir.Null(v.Type))
}
