package reader

import (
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
	if ir.Core(op).Operation() == nil {
		d.refuse("%s", ir.NoOperation(ir.Core(op)).Message)
	}
	builtin := ir.Core(op)
	if info.HasResult {
		builtin = d.modifiers(op, in[2])
	}
	return d.emitBuiltin(builtin, t, in, spv.WalkContext{}, len(in)-len(in.Operands()))
}

func (d *decoder) readExtInst(in spv.Instruction, t *ir.Type) *ir.Value {
	d.defining(in[3], spv.OpExtInstImport)
	std := spv.OpenCLStd(in[4])
	if d.setOf(in) != standardSet {
		d.refuse("the extended instruction set %q is not supported", d.sets[in[3]])
	} else if std.Info() == nil {
		d.reject("OpenCL.std has no instruction %d", in[4])
	}
	return d.emitBuiltin(ir.Std(std), t, in, spv.WalkContext{ExtInstSet: spv.OpenCLStdSet}, 5)
}

// emitBuiltin makes the operands from word first onwards those of an operation.
func (d *decoder) emitBuiltin(builtin ir.Builtin, t *ir.Type, in spv.Instruction, ctx spv.WalkContext, first int) *ir.Value {
	var (
		room    [8]*ir.Value
		pointee *ir.Type // of the first data pointer
	)
	args, place := room[:0], 1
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
	return d.operate(builtin, t, pointee, args...)
}

func (d *decoder) builtinArgument(builtin ir.Builtin, kind spv.OperandKind, word uint32) *ir.Value {
	switch {
	case kind == spv.KindLiteralString:
		d.refuse("%s is not supported", builtin)
	case kind == spv.KindIdScope || kind == spv.KindIdMemorySemantics:
		return d.b.Resize(d.scalar(word, ir.KindInt), d.types.I32, false)
	case kind.Category() != spv.CategoryId:
		return d.i32(word)
	case builtin.Op == spv.OpCooperativeMatrixLengthKHR && d.instruction(d.definition(word).offset).TypeID() == 0: // DPC++ passes a value
		return ir.Undef(d.sized(d.typeOf(word))) // a value stands for its type
	}
	return d.value(word)
}
