package ptx

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// approximateULPs bounds the errors of div.full.f32 and sqrt.approx.f32.
const approximateULPs = 2

// admit refuses what PTX has no answer to.
func (l *lowering) admit(f *ir.Function) {
	if f.Kernel != nil {
		l.admitKernel(f)
	}
	for v := range f.Instructions() {
		if v.Op == ir.OpAlloca && len(v.Args) > 0 {
			fault.Refuse("arrays of variable length are not supported for PTX")
		}
	}
}

// markApproximate flags the divisions and square roots whose allowed error the approximate instructions stay within.
func markApproximate(f *ir.Function) {
	for v := range f.Instructions() {
		if v.AllowedError() >= approximateULPs {
			v.With(ir.FlagApproximate)
		}
	}
}

func (l *lowering) admitKernel(f *ir.Function) {
	for _, param := range f.Params {
		switch t := param.Type; {
		case isReference(t) && !l.OpenCL:
			fault.NeedSetting(fault.Unsupported, fault.OpenCLABI, "images and samplers need OpenCL's calling convention")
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
			spv.ExecutionModeRoundingModeRTNINTEL:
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
