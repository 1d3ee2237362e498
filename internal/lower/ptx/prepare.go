package ptx

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
	"github.com/spirvbridge/spirvbridge/internal/lower/expand"
	"github.com/spirvbridge/spirvbridge/internal/passes/mem2reg"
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
	case !slices.Contains([]string{"llvm.memcpy", "llvm.trap", "llvm.lifetime.start", "llvm.lifetime.end"}, callee.Intrinsic):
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

// byValue returns the aggregate in which the bytes of a byval parameter travel, padding included, and its alignment.
func byValue(f *ir.Function, index int) (t *ir.Type, align uint64) {
	m, attributes := f.Module, f.Attributes().OfParam(index)
	if !attributes.Has("byval") {
		return nil, 0
	}
	const manyPieces = 512
	held := attributes.Pointee()
	size, align := m.Layout.Size(held), cmp.Or(attributes.Int("align"), m.Layout.Align(held))
	if size > manyPieces {
		width := ir.AlignAt(min(align, 8), size)
		return m.Types.Array(m.Types.Int(8*uint32(width)), size/width), align
	}
	var fields []*ir.Type
	for _, piece := range mem2reg.Pieces(m, held, 0, size) {
		fields = append(fields, m.Types.Array(piece.Type.Scalar(), uint64(piece.Type.Lanes())))
	}
	return m.Types.Struct(true, fields...), align
}

// passByValue makes byval arguments values, which the caller loads and the callee stores in a variable of its own.
// Signatures stay as they were: from here on, the types of parameters and arguments count.
func passByValue(f *ir.Function) {
	variables := map[*ir.Value]*ir.Value{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if b.Block == f.Blocks[0] && len(b.Block.Instrs) == 0 {
			for i, param := range f.Params {
				if t, align := byValue(f, i); t != nil {
					variable := b.Alloca(f.Attributes().OfParam(i).Pointee())
					f.Params[i] = f.NewValue(ir.OpParam, t)
					b.Store(f.Params[i], variable.SetAlign(max(variable.Align(), align)), variable.Align())
					variables[param] = b.Cast(ir.OpAddrSpaceCast, variable, param.Type)
				}
			}
		}
		for i, arg := range v.Args {
			if arg.Op == ir.OpParam {
				v.Args[i] = cmp.Or(variables[arg], arg)
			}
		}
		if callee := v.Callee(); callee != nil {
			for i, arg := range v.CallArgs() {
				if t, align := byValue(callee, i); t != nil {
					v.Args[1+i] = b.Load(t, arg, align)
				}
			}
		}
		return v
	})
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
