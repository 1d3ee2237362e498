package ir

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// specConstantGrammar has the operands of the builtin, which takes in the decoration that SPIR-V has apart.
var specConstantGrammar = spv.InstructionInfo{
	Name: "OpSpecConstant", Class: spv.ClassConstantCreation, HasType: true, HasResult: true,
	Operands: []spv.Operand{{Kind: spv.KindLiteralInteger, Name: "SpecId"}, {Kind: spv.KindIdRef, Name: "Default"}},
}

// Grammar returns what Khronos's grammar says of the instruction.
func (b Builtin) Grammar() *spv.InstructionInfo {
	switch b.Op {
	case spv.OpExtInst:
		return b.Std.Info()
	case spv.OpSpecConstant:
		return &specConstantGrammar
	}
	return b.Op.Info()
}

// Operands returns the grammar's description of each operand. It rejects too many or too few, and a literal that
// is not constant.
func (b Builtin) Operands(args []*Value) []spv.Operand {
	described := make([]spv.Operand, 0, len(args))
	var walk func(operands []spv.Operand)
	take := func(operand spv.Operand) {
		if len(described) == len(args) {
			fault.Reject("%s has too few operands", b)
		}
		arg := args[len(described)]
		described = append(described, operand)
		switch category := operand.Kind.Category(); {
		case category == spv.CategoryId:
		case category == spv.CategoryComposite || category == spv.CategoryLiteral && operand.Kind != spv.KindLiteralInteger:
			fault.Refuse("%s has an operand of the kind %s, which a call cannot give", b, operand.Kind)
		case arg.Op != OpConstInt:
			fault.Reject("operand %d of %s must be a constant integer", len(described), b)
		case category != spv.CategoryLiteral:
			for _, value := range enumerantsIn(operand.Kind, uint32(arg.Imm)) {
				enumerant := operand.Kind.Enumerant(value)
				if enumerant == nil {
					fault.Reject("%s has the unknown %s %d", b, operand.Kind, value)
				}
				walk(enumerant.Parameters)
			}
		}
	}
	walk = func(operands []spv.Operand) {
		for _, operand := range operands {
			if operand.Quantifier == spv.QuantifierOne || len(described) < len(args) {
				take(operand)
			}
			for operand.Quantifier == spv.QuantifierVariadic && len(described) < len(args) {
				take(operand)
			}
		}
	}
	walk(b.Grammar().Operands)
	if len(described) < len(args) {
		fault.Reject("%s has too many operands", b)
	}
	return described
}

// enumerantsIn returns a value of an enumeration, or each bit of a mask.
func enumerantsIn(kind spv.OperandKind, value uint32) []uint32 {
	if kind.Category() != spv.CategoryBitEnum {
		return []uint32{value}
	}
	var bits []uint32
	for ; value != 0; value &= value - 1 {
		bits = append(bits, value&-value)
	}
	return bits
}
