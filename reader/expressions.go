package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// binaryOps and predicates are indexed by opcode. A zero entry means that the opcode is not of that kind.
var binaryOps = [...]ir.Op{
	spv.OpIAdd: ir.OpAdd, spv.OpISub: ir.OpSub, spv.OpIMul: ir.OpMul,
	spv.OpUDiv: ir.OpUDiv, spv.OpSDiv: ir.OpSDiv, spv.OpUMod: ir.OpURem, spv.OpSRem: ir.OpSRem,
	spv.OpFAdd: ir.OpFAdd, spv.OpFSub: ir.OpFSub, spv.OpFMul: ir.OpFMul, spv.OpFDiv: ir.OpFDiv, spv.OpFRem: ir.OpFRem,
	spv.OpBitwiseAnd: ir.OpAnd, spv.OpBitwiseOr: ir.OpOr, spv.OpBitwiseXor: ir.OpXor,
	spv.OpLogicalAnd: ir.OpAnd, spv.OpLogicalOr: ir.OpOr,
	spv.OpShiftLeftLogical: ir.OpShl, spv.OpShiftRightLogical: ir.OpLShr, spv.OpShiftRightArithmetic: ir.OpAShr,
}

var predicates = [...]ir.Predicate{
	spv.OpIEqual: ir.IntEQ, spv.OpINotEqual: ir.IntNE, spv.OpLogicalEqual: ir.IntEQ, spv.OpLogicalNotEqual: ir.IntNE,
	spv.OpPtrEqual: ir.IntEQ, spv.OpPtrNotEqual: ir.IntNE,
	spv.OpUGreaterThan: ir.IntUGT, spv.OpUGreaterThanEqual: ir.IntUGE, spv.OpULessThan: ir.IntULT, spv.OpULessThanEqual: ir.IntULE,
	spv.OpSGreaterThan: ir.IntSGT, spv.OpSGreaterThanEqual: ir.IntSGE, spv.OpSLessThan: ir.IntSLT, spv.OpSLessThanEqual: ir.IntSLE,
	spv.OpFOrdEqual: ir.FloatOEQ, spv.OpFOrdNotEqual: ir.FloatONE, spv.OpLessOrGreater: ir.FloatONE, spv.OpOrdered: ir.FloatORD,
	spv.OpFOrdGreaterThan: ir.FloatOGT, spv.OpFOrdGreaterThanEqual: ir.FloatOGE,
	spv.OpFOrdLessThan: ir.FloatOLT, spv.OpFOrdLessThanEqual: ir.FloatOLE,
	spv.OpFUnordEqual: ir.FloatUEQ, spv.OpFUnordNotEqual: ir.FloatUNE, spv.OpUnordered: ir.FloatUNO,
	spv.OpFUnordGreaterThan: ir.FloatUGT, spv.OpFUnordGreaterThanEqual: ir.FloatUGE,
	spv.OpFUnordLessThan: ir.FloatULT, spv.OpFUnordLessThanEqual: ir.FloatULE,
}

// expression reads an operation that LLVM's own pure instructions can compute, and returns nil for any other. Both
// function bodies and OpSpecConstantOp come here. The operands have the shape that the grammar asks for.
func (d *decoder) expression(op spv.Op, t *ir.Type, result uint32, operands []uint32) *ir.Value {
	if form, ok := chainFormOf(op); ok {
		return d.accessChain(form, t, result, operands)
	}
	switch {
	case d.isMatrixOperation(op, t, operands):
		return nil
	case int(op) < len(binaryOps) && binaryOps[op] != ir.OpInvalid:
		return d.binary(binaryOps[op], t, operands[0], operands[1])
	case int(op) < len(predicates) && predicates[op] != ir.FloatFalse:
		return d.compare(predicates[op], t, operands[0], operands[1])
	}
	switch op {
	case spv.OpCopyObject:
		v := d.typedValue(operands[0], t)
		d.inherit(result, operands[0])
		return v
	case spv.OpFreezeKHR:
		return d.b.Emit(ir.OpFreeze, t, d.typedValue(operands[0], t))
	case spv.OpSelect:
		return d.selection(t, operands)
	case spv.OpPtrDiff:
		return d.pointerDifference(t, operands[0], operands[1])
	case spv.OpSizeOf:
		return d.sizeOf(t, operands[0])
	}
	if v := d.composite(op, t, operands); v != nil {
		return v
	} else if v := d.conversion(op, t, result, operands); v != nil {
		return v
	}
	return d.arithmetic(op, t, operands)
}

// operand returns a value of type t, which must be a number or a vector of this kind.
func (d *decoder) operand(id uint32, t *ir.Type, kind ir.Kind) *ir.Value {
	d.needKind(t, kind)
	return d.typedValue(id, t)
}

func (d *decoder) binary(op ir.Op, t *ir.Type, left, right uint32) *ir.Value {
	kind := ir.KindInt
	if op >= ir.OpFAdd {
		kind = ir.KindFloat
	}
	x := d.operand(left, t, kind)
	if op != ir.OpShl && op != ir.OpLShr && op != ir.OpAShr {
		return d.b.Binary(op, x, d.typedValue(right, t))
	}
	amount := d.valueOfKind(right, ir.KindInt)
	if amount.Type != t {
		d.needShape(t, amount.Type)
		amount = d.b.Resize(amount, t, false)
	}
	return d.b.Binary(op, x, amount)
}

func (d *decoder) compare(p ir.Predicate, t *ir.Type, left, right uint32) *ir.Value {
	x, op := d.value(left), ir.OpICmp
	if p < ir.IntEQ {
		op = ir.OpFCmp
		d.needKind(x.Type, ir.KindFloat)
	} else if !x.Type.Scalar().IsPointer() {
		d.needKind(x.Type, ir.KindInt)
	}
	if d.needShape(t, x.Type); !t.Scalar().IsBool() {
		d.reject("a comparison cannot give %s", t)
	}
	v := d.b.Emit(op, t, x, d.typedValue(right, x.Type))
	v.Imm = uint64(p)
	return v
}

func (d *decoder) selection(t *ir.Type, operands []uint32) *ir.Value {
	condition := d.value(operands[0])
	if !condition.Type.Scalar().IsBool() {
		d.reject("the condition has type %s", condition.Type)
	}
	if condition.Type.IsVector() {
		d.needShape(t, condition.Type)
	}
	return d.b.Select(condition, d.typedValue(operands[1], t), d.typedValue(operands[2], t))
}

// arithmetic reads the operations that are not one instruction of the same operands in LLVM.
func (d *decoder) arithmetic(op spv.Op, t *ir.Type, operands []uint32) *ir.Value {
	b := d.b
	switch op {
	case spv.OpSNegate:
		x := d.operand(operands[0], t, ir.KindInt)
		return b.Binary(ir.OpSub, ir.Null(t), x)
	case spv.OpNot, spv.OpLogicalNot:
		return b.Not(d.operand(operands[0], t, ir.KindInt))
	case spv.OpFNegate:
		return b.Emit(ir.OpFNeg, t, d.operand(operands[0], t, ir.KindFloat))
	case spv.OpVectorTimesScalar:
		x := d.operand(operands[0], t, ir.KindFloat)
		return b.Binary(ir.OpFMul, x, b.Widen(d.typedValue(operands[1], t.Scalar()), t))
	case spv.OpFmaKHR:
		return b.Std(spv.OpenCLStdFma, d.operand(operands[0], t, ir.KindFloat), d.typedValue(operands[1], t), d.typedValue(operands[2], t))
	case spv.OpSMod:
		return d.modulo(d.binary(ir.OpSRem, t, operands[0], operands[1]), ir.IntSLT, ir.IntSGT, ir.OpAdd)
	case spv.OpFMod:
		return d.modulo(d.binary(ir.OpFRem, t, operands[0], operands[1]), ir.FloatOLT, ir.FloatOGT, ir.OpFAdd)
	case spv.OpIAddCarry, spv.OpISubBorrow, spv.OpUMulExtended, spv.OpSMulExtended:
		return d.extended(op, t, operands[0], operands[1])
	}
	return nil
}

// modulo gives a remainder the sign of its divisor.
func (d *decoder) modulo(remainder *ir.Value, less, greater ir.Predicate, add ir.Op) *ir.Value {
	b, divisor, zero := d.b, remainder.Args[1], ir.Null(remainder.Type)
	opposed := b.Select(b.Compare(less, divisor, zero), b.Compare(greater, remainder, zero), b.Compare(less, remainder, zero))
	return b.Select(opposed, b.Binary(add, remainder, divisor), remainder)
}

// extended reads arithmetic that gives a low and a high part.
func (d *decoder) extended(op spv.Op, t *ir.Type, left, right uint32) *ir.Value {
	if t.Kind != ir.KindStruct || len(t.Fields) != 2 || t.Fields[0] != t.Fields[1] {
		d.reject("it cannot give %s", t)
	}
	return d.b.InTwoParts(op, t, d.operand(left, t.Fields[0], ir.KindInt), d.typedValue(right, t.Fields[0]))
}
