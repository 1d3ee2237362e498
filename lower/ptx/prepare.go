package ptx

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// admit refuses what PTX has no answer to, drops debug instructions, and puts on each floating-point instruction the
// liberties that the module allows it. Later, the function's own code cannot be told from what was inlined or expanded.
func (l *lowering) admit(f *ir.Function, mayContract bool) {
	if f.Kernel != nil {
		l.admitKernel(f)
	} else if f.Signature().Variadic {
		fault.Refuse("functions with a variable number of arguments are not supported for PTX")
	}
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return v.Op.IsDebug() })
	}
	for v := range f.Instructions() {
		switch {
		case v.Op == ir.OpFAdd || v.Op == ir.OpFSub || v.Op == ir.OpFMul:
			if mayContract {
				v.Flags |= ir.FlagContract
			}
		case v.Op == ir.OpFDiv || v.Builtin().IsStd(spv.OpenCLStdSqrt):
			if !l.CorrectlyRounded || v.Attached("fpmath") != nil {
				v.Flags |= ir.FlagApproximate
			}
		case v.Op == ir.OpCall:
			admitCall(v)
		case v.Op == ir.OpAlloca && len(v.Args) > 0:
			fault.Refuse("arrays of variable length are not supported for PTX")
		case v.Op == ir.OpBuiltin:
			expand.RefuseDeviceFeatures("PTX", v.Builtin())
		}
		if v.Type.Scalar().Brain || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.Scalar().Brain }) {
			fault.Refuse("bfloat is not supported for PTX")
		}
	}
}

func admitCall(v *ir.Value) {
	switch callee := v.Callee(); {
	case v.Args[0].Op == ir.OpInlineAsm:
		fault.Refuse("inline assembly is not supported for PTX")
	case callee == nil || v.Elem != callee.Signature():
		fault.Refuse("function pointers are not supported for PTX, and it calls through one")
	case !callee.IsDeclaration():
	case callee.Intrinsic == "":
		fault.Refuse("%q is called, but it is no builtin and the module does not define it: link it in first", callee.Name)
	case v.Operation() == nil && callee.Intrinsic != "llvm.trap":
		fault.Refuse("the intrinsic %q is not supported for PTX", callee.Name)
	}
}

func (l *lowering) admitKernel(f *ir.Function) {
	for _, param := range f.Params {
		switch t := param.Type; {
		case isReference(t) && !l.OpenCL:
			fault.Refuse("images and samplers need --abi opencl")
		case t.Is(ir.PipeType):
			fault.Refuse("PTX has no pipes, and parameter %d is one", param.Imm)
		case t.Is(ir.QueueType):
			fault.Refuse("PTX has no device-side enqueue, and parameter %d is a queue", param.Imm)
		}
	}
	for _, mode := range f.Kernel.Modes {
		switch mode.Mode {
		case spv.ExecutionModeSubgroupSize:
			if mode.Operands[0] != warpSize {
				fault.Refuse("it requires sub-groups of %d, but a warp has %d threads", mode.Operands[0], warpSize)
			}
		case spv.ExecutionModeDenormFlushToZero, spv.ExecutionModeRoundingModeRTZ, spv.ExecutionModeRoundingModeRTPINTEL,
			spv.ExecutionModeRoundingModeRTNINTEL, spv.ExecutionModeInitializer, spv.ExecutionModeFinalizer:
			fault.Refuse("the execution mode %s is not supported for PTX", mode.Mode)
		}
	}
}

// isReference reports whether t is an image or a sampler, which no register or memory can hold.
func isReference(t *ir.Type) bool {
	return t.Is(ir.ImageType) || t.Is(ir.SamplerType) || t.Is(ir.SampledImageType)
}

// fuse makes an fma of each sum that may be contracted with a product that nothing else uses.
func fuse(f *ir.Function) {
	uses := make([]int32, f.ValueCount())
	for v := range f.Instructions() {
		for _, arg := range v.Args {
			if arg.Op == ir.OpFMul {
				uses[arg.ID]++
			}
		}
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpFAdd && v.Op != ir.OpFSub || !v.Has(ir.FlagContract) {
			return v
		}
		at := slices.IndexFunc(v.Args, func(x *ir.Value) bool { return x.Op == ir.OpFMul && x.Has(ir.FlagContract) && uses[x.ID] == 1 })
		if at < 0 {
			return v
		}
		x, y, addend := v.Args[at].Args[0], v.Args[at].Args[1], v.Args[1-at]
		if v.Op == ir.OpFSub && at == 0 {
			addend = b.Emit(ir.OpFNeg, v.Type, addend)
		} else if v.Op == ir.OpFSub {
			x = b.Emit(ir.OpFNeg, v.Type, x)
		}
		return b.Std(spv.OpenCLStdMad, x, y, addend)
	})
}
