package reader

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// readBuiltin reads, by the grammar alone, an instruction that LLVM has none for.
func (d *decoder) readBuiltin(in spv.Instruction, t *ir.Type) *ir.Value {
	op, info := in.Op(), in.Op().Info()
	switch info.Class {
	case spv.ClassDebug, spv.ClassAnnotation, spv.ClassExtension, spv.ClassModeSetting, spv.ClassTypeDeclaration,
		spv.ClassConstantCreation, spv.ClassFunction:
		d.reject("it cannot be inside a block")
	}
	if d.refuseShaderOnly(op); info.HasResult && !info.HasType || isTerminator(op) {
		d.refuse("%s is not supported inside a function", op)
	}
	builtin := ir.Core(op)
	if info.Class == spv.ClassConversion {
		builtin = d.modifiers(op, in[2])
	}
	v, pointee := d.emitBuiltin(builtin, t, in, spv.WalkContext{}, len(in)-len(in.Operands()))
	switch info.Class {
	case spv.ClassDeviceSideEnqueue, spv.ClassConversion:
	case spv.ClassAtomic:
		v.Elem = atomicCell(v)
	default:
		v.Elem = pointee
	}
	return v
}

func (d *decoder) refuseShaderOnly(op spv.Op) {
	enabling := op.Info().Capabilities
	forKernels := func(c spv.Capability) bool { return !c.Implies(spv.CapabilityMatrix) } // which Shader implies
	if len(enabling) > 0 && !slices.ContainsFunc(enabling, forKernels) {
		d.refuse("%s is for shaders: %s", op, shaderAdvice)
	}
}

func (d *decoder) readExtInst(in spv.Instruction, t *ir.Type) *ir.Value {
	d.defining(in[3], spv.OpExtInstImport)
	std := spv.OpenCLStd(in[4])
	if set := d.sets[in[3]]; set != spv.OpenCLStdSet {
		d.refuse("the extended instruction set %q is not supported", set)
	} else if std.Info() == nil {
		d.reject("OpenCL.std has no instruction %d", in[4])
	}
	v, pointee := d.emitBuiltin(ir.Std(std), t, in, spv.WalkContext{ExtInstSet: spv.OpenCLStdSet}, 5)
	if v.Elem = d.stdPointee(v, std); std == spv.OpenCLStdPrefetch && pointee != nil {
		v.Elem = pointee
	}
	return v
}

// emitBuiltin makes the operands from word first onwards the arguments of a builtin. It also returns what the first
// data pointer among them points to, or nil.
func (d *decoder) emitBuiltin(builtin ir.Builtin, t *ir.Type, in spv.Instruction, ctx spv.WalkContext, first int) (v *ir.Value, pointee *ir.Type) {
	args, place := d.b.Func.NewArgs(len(in) - first)[:0], 1
	err := in.Walk(ctx, func(kind spv.OperandKind, words []uint32) {
		if place += len(words); place <= first {
			return
		}
		arg := d.builtinArgument(builtin, kind, words[0])
		if args = append(args, arg); pointee == nil && arg.Type.IsPointer() && arg.Op != ir.OpFunction {
			if to := d.pointee(d.declaredType(words[0])); isSized(to) && to.Kind != ir.KindTarget {
				pointee = to
			}
		}
	})
	if err != nil {
		d.raise(fault.Invalid, "%v", err)
	}
	d.b.FitOperands(builtin, t, args)
	v = d.b.Builtin(builtin, t)
	v.Args = args
	if problem := d.b.Func.Module.CheckBuiltin(v); problem != nil {
		d.raise(problem.Kind, "%s", problem.Message)
	}
	return v, pointee
}

func (d *decoder) builtinArgument(builtin ir.Builtin, kind spv.OperandKind, word uint32) *ir.Value {
	switch {
	case kind == spv.KindLiteralString:
		d.refuse("%s is not supported", builtin)
	case kind == spv.KindIdScope || kind == spv.KindIdMemorySemantics:
		return d.b.Resize(d.scalar(word, ir.KindInt), d.types.I32, false)
	case kind.Category() != spv.CategoryId:
		return d.i32(word)
	case builtin.Op == spv.OpCooperativeMatrixLengthKHR:
		return ir.Undef(d.sized(d.typeOf(word))) // a value stands for its type
	}
	return d.value(word)
}

// atomicCell returns the type that an atomic works on.
func atomicCell(v *ir.Value) *ir.Type {
	switch v.Builtin().Op {
	case spv.OpAtomicFlagTestAndSet, spv.OpAtomicFlagClear:
		return v.Args[1].Type // an i32, like the scope
	case spv.OpAtomicStore:
		return v.Args[3].Type
	}
	return v.Type
}

// stdPointee returns the type that an instruction of OpenCL.std reaches through its pointer.
func (d *decoder) stdPointee(v *ir.Value, std spv.OpenCLStd) *ir.Type {
	switch std {
	case spv.OpenCLStdFract, spv.OpenCLStdModf, spv.OpenCLStdSincos:
		return v.Type
	case spv.OpenCLStdFrexp, spv.OpenCLStdRemquo, spv.OpenCLStdLgammaR:
		return d.types.Like(v.Type, d.types.I32)
	case spv.OpenCLStdVloadn:
		return v.Type.Scalar()
	case spv.OpenCLStdVstoren:
		return v.Args[0].Type.Scalar()
	case spv.OpenCLStdPrefetch:
		return d.types.I8
	}
	if spv.OpenCLStdVloadHalf <= std && std <= spv.OpenCLStdVstoreaHalfnR {
		return d.types.Half
	}
	return nil
}
