package reader

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// expression reads an operation that a constant may be made of too, and returns nil for any other. Both function bodies
// and OpSpecConstantOp come here. The operands have the shape that the grammar asks for.
func (d *decoder) expression(op spv.Op, t *ir.Type, result uint32, operands []uint32) *ir.Value {
	if form, ok := chainFormOf(op); ok {
		return d.accessChain(form, t, result, operands)
	}
	switch op {
	case spv.OpVectorShuffle:
		return d.shuffle(t, d.vector(operands[0]), d.vector(operands[1]), operands[2:])
	case spv.OpCopyLogical:
		return d.copyLogical(d.value(operands[0]), t)
	case spv.OpCompositeConstructReplicateEXT:
		return d.construct(t, d.replicated(t, operands[0]))
	case spv.OpSizeOf:
		return d.sizeOf(t, operands[0])
	case spv.OpPtrDiff: // an untyped pointer counts in bytes
		return d.operate(ir.Core(op), t, d.sized(cmp.Or(d.pointee(d.declaredType(operands[0])), d.types.I8)), d.value(operands[0]), d.value(operands[1]))
	}
	if row := ir.Core(op).Operation(); row == nil || len(operands) == 0 || row.Is == ir.OpInvalid && !row.Has(ir.Normalized|ir.Derived) {
		return nil
	}
	if d.hasFloat8 {
		if v := d.convertFloat8(op, t, result, operands); v != nil {
			return v
		}
	}
	if t.Scalar().IsPointer() {
		pointer := d.value(operands[0])
		d.inherit(result, operands[0])
		if op == spv.OpBitcast && t == d.declaredType(operands[0]).ir {
			return pointer // the copy of a built-in variable is private, whatever the module declares
		}
	}
	var room [4]*ir.Value
	args, grammar := room[:0], op.Info().Operands
	for i, word := range operands {
		if grammar[min(i, len(grammar)-1)].Kind == spv.KindIdRef {
			args = append(args, d.value(word))
		} else {
			args = append(args, d.i32(word))
		}
	}
	return d.operate(d.modifiers(op, result), t, nil, args...)
}

// operate is [ir.Builder.Operate] with the fault placed at the instruction.
func (d *decoder) operate(builtin ir.Builtin, t, pointee *ir.Type, args ...*ir.Value) *ir.Value {
	v, problem := d.b.Operate(builtin, t, pointee, args...)
	if problem != nil && slices.ContainsFunc(args, d.isOpen) { // it may need to know them
		for i, arg := range args {
			args[i] = d.relyOn(arg, "an operand of "+builtin.String(), true)
		}
		v, problem = d.b.Operate(builtin, t, pointee, args...)
	}
	if problem != nil {
		d.raise(problem.Kind, "%s", problem.Message)
	}
	return v
}

// modifiers returns the builtin for an operation, with the rounding and saturation that a conversion is decorated with.
func (d *decoder) modifiers(op spv.Op, result uint32) ir.Builtin {
	builtin := ir.Core(op)
	if op.Info().Class != spv.ClassConversion {
		return builtin
	}
	for c := range d.decorations(result) {
		switch c.kind() {
		case spv.DecorationFPRoundingMode:
			builtin.Rounding = ir.RoundingOf(spv.FPRoundingMode(c[1]))
		case spv.DecorationSaturatedConversion:
			builtin.Saturated = true
		}
	}
	return builtin
}
