package ocl

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// recognizeBackEnd knows the intrinsics of LLVM's own SPIR-V back end that clang makes of its __builtin_spirv_* functions,
// and so of gpuintrin.h and OpenMP's device library.
func recognizeBackEnd(f *ir.Function) raiser {
	name, found := strings.CutPrefix(f.Intrinsic, "llvm.spv.")
	if !found {
		return nil
	}
	if variable, known := backEndVariable(name); known {
		return func(b *ir.Builder, call *ir.Value) *ir.Value { return raiseVariableCall(b, variable, call) }
	}
	const groupMemory = spv.MemorySemanticsSequentiallyConsistent | spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsCrossWorkgroupMemory
	switch name {
	case "group.memory.barrier.with.group.sync": // gpuintrin.h's __syncthreads, which orders global memory too
		return operateWith(spv.OpControlBarrier, 0, uint32(spv.ScopeWorkgroup), uint32(spv.ScopeWorkgroup), uint32(groupMemory))
	case "wave.ballot", "subgroup.ballot":
		return operateWith(spv.OpGroupNonUniformBallot, 1, uint32(spv.ScopeSubgroup))
	case "wave.readlane":
		return operateWith(spv.OpGroupNonUniformShuffle, 2, uint32(spv.ScopeSubgroup))
	case "generic.cast.to.ptr.explicit":
		return operateWith(spv.OpGenericCastToPtrExplicit, 1)
	}
	return nil
}

func backEndVariable(name string) (spv.BuiltIn, bool) {
	for _, each := range [...]struct {
		name     string
		variable spv.BuiltIn
	}{
		{"thread.id", spv.BuiltInGlobalInvocationId}, {"thread.id.in.group", spv.BuiltInLocalInvocationId}, {"group.id", spv.BuiltInWorkgroupId},
		{"global.size", spv.BuiltInGlobalSize}, {"global.offset", spv.BuiltInGlobalOffset}, {"workgroup.size", spv.BuiltInWorkgroupSize},
		{"num.workgroups", spv.BuiltInNumWorkgroups}, {"num.subgroups", spv.BuiltInNumSubgroups}, {"subgroup.id", spv.BuiltInSubgroupId},
		{"subgroup.size", spv.BuiltInSubgroupSize}, {"subgroup.max.size", spv.BuiltInSubgroupMaxSize},
		{"subgroup.local.invocation.id", spv.BuiltInSubgroupLocalInvocationId},
	} {
		if each.name == name {
			return each.variable, true
		}
	}
	return 0, false
}

// operateWith raises a call with this many arguments to an operation that takes some constants before them.
func operateWith(op spv.Op, count int, constants ...uint32) raiser {
	return func(b *ir.Builder, call *ir.Value) *ir.Value {
		if len(call.CallArgs()) != count {
			fault.Reject("the intrinsic %q takes %d operands", call.Callee().Name, count)
		}
		var args []*ir.Value
		for _, constant := range constants {
			args = append(args, b.I32(int64(constant)))
		}
		result, problem := b.Operate(ir.Core(op), call.Type, nil, append(args, call.CallArgs()...)...)
		if problem != nil {
			panic(problem)
		}
		return result
	}
}
