package ptx

import (
	"fmt"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// LaunchSymbol holds what CUDA has no register for: the three global offsets and work_dim. The host writes it.
const LaunchSymbol = "__spirvbridge_launch"

// Where NVIDIA's OpenCL driver puts what it knows of a launch, which it may have split.
const (
	envFirstGroup = 0
	envFirstID    = 3
	envGroups     = 6
	envDimensions = 9
)

func (s *selector) special(name string) *ir.Value {
	return assembly(s.Builder, "mov.b32 $0, %"+name+";", s.Types.I32)
}

func (s *selector) env(index int) *ir.Value { return s.special("envreg" + strconv.Itoa(index)) }

func (s *selector) launchWord(index int) *ir.Value {
	s.usesLaunch.Store(true)
	return assembly(s.Builder, fmt.Sprintf("ld.const.u64 $0, [%s+%d];", LaunchSymbol, 8*index), s.Types.I64)
}

func (s *selector) workItem(v *ir.Value) *ir.Value {
	var value *ir.Value
	switch variable := v.Builtin().Variable; {
	case variable == spv.BuiltInSubgroupLocalInvocationId:
		value = s.special("laneid")
	case variable == spv.BuiltInWorkDim && s.OpenCL:
		value = s.env(envDimensions)
	case variable == spv.BuiltInWorkDim:
		value = s.launchWord(3)
	case ir.HasDimensions(variable) && v.Args[0].Op == ir.OpConstInt && v.Args[0].Imm <= 2:
		value = s.dimension(variable, int(v.Args[0].Imm))
	}
	if value == nil {
		return nil
	}
	return s.Resize(value, v.Type, false)
}

func (s *selector) dimension(variable spv.BuiltIn, d int) *ir.Value {
	along := func(name string) *ir.Value { return s.special(name + "." + "xyz"[d:d+1]) }
	wide := func(x *ir.Value) *ir.Value { return s.Resize(x, s.Types.I64, false) }
	size := func() *ir.Value {
		if required, ok := s.Func.Kernel.Mode(spv.ExecutionModeLocalSize); ok {
			return s.I32(int64(required[d]))
		}
		return along("ntid")
	}
	switch {
	case variable == spv.BuiltInLocalInvocationId:
		return along("tid")
	case variable == spv.BuiltInWorkgroupSize:
		return size()
	case variable == spv.BuiltInGlobalInvocationId:
		id := instruction(s.Builder, "mad.wide.u32", s.Types.I64, along("ctaid"), size(), wide(along("tid")))
		if s.OpenCL {
			return s.Binary(ir.OpAdd, id, wide(s.env(envFirstID+d)))
		}
		return s.Binary(ir.OpAdd, id, s.launchWord(d))
	case variable == spv.BuiltInWorkgroupId && s.OpenCL:
		return s.Binary(ir.OpAdd, s.env(envFirstGroup+d), along("ctaid"))
	case variable == spv.BuiltInWorkgroupId:
		return along("ctaid")
	case variable == spv.BuiltInNumWorkgroups && s.OpenCL:
		return s.env(envGroups + d)
	case variable == spv.BuiltInNumWorkgroups:
		return along("nctaid")
	case variable == spv.BuiltInGlobalOffset && s.OpenCL:
		return s.Binary(ir.OpSub, s.env(envFirstID+d), s.Binary(ir.OpMul, s.env(envFirstGroup+d), size()))
	case variable == spv.BuiltInGlobalOffset:
		return s.launchWord(d)
	}
	return nil
}

// members returns the lanes that take part in the present collective: all, or those that reach its start. See [reconverge].
func (s *selector) members() *ir.Value {
	if s.Origin.Operation().Has(ir.WholeGroup) {
		return s.I32(-1)
	} else if s.activeAt != s.Origin {
		s.activeAt, s.active = s.Origin, effect(s.Builder, readActiveMask, s.Types.I32)
	}
	return s.active
}

func (s *selector) warp(v *ir.Value) *ir.Value {
	a, i32, reduction := v.Args, s.Types.I32, ""
	switch v.Builtin().Op {
	case spv.OpGroupNonUniformShuffle:
		if v.Type == i32 && a[2].Type == i32 {
			return effect(s.Builder, "shfl.sync.idx.b32 $0, $1, $2, 31, $3;", i32, a[1], a[2], s.members())
		}
	case spv.OpGroupNonUniformBallot:
		zero := s.I32(0)
		return s.Compose(v.Type, effect(s.Builder, "vote.sync.ballot.b32 $0, $1, $2;", i32, a[1], s.members()), zero, zero, zero)
	case spv.OpGroupAll, spv.OpGroupAny:
		if expand.ExecutionScope(v) == spv.ScopeWorkgroup {
			return effect(s.Builder, "bar.red"+pick(v.Builtin().Op == spv.OpGroupAll, ".and", ".or")+".pred $0, 0, $1;", v.Type, a[1])
		}
	case spv.OpGroupIAdd, spv.OpGroupNonUniformIAdd:
		reduction = "add.u32"
	case spv.OpGroupSMin, spv.OpGroupNonUniformSMin:
		reduction = "min.s32"
	case spv.OpGroupUMin, spv.OpGroupNonUniformUMin:
		reduction = "min.u32"
	case spv.OpGroupSMax, spv.OpGroupNonUniformSMax:
		reduction = "max.s32"
	case spv.OpGroupUMax, spv.OpGroupNonUniformUMax:
		reduction = "max.u32"
	}
	if reduction != "" && s.Target.hasRedux() && v.Type == i32 && expand.ExecutionScope(v) == spv.ScopeSubgroup && a[1].IsInt(uint64(spv.GroupOperationReduce)) {
		return effect(s.Builder, "redux.sync."+reduction+" $0, $1, $2;", i32, a[2], s.members())
	}
	return nil
}
