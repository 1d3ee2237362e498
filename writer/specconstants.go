package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// specKey is a specialization constant's SpecId and default.
type specKey struct {
	id      uint32
	initial number
}

// declareSpecConstants declares all that the module lists, since the host may set one that nothing uses.
func (w *writer) declareSpecConstants() {
	for _, each := range w.module.SpecConstants {
		if id, _ := each.Value.AsSpecConstant(); each.Rigid {
			fault.NeedSetting(fault.Unsupported, fault.SpecConstantValue, "specialization constant %d is %s, and cannot stay open", id, each.Shapes)
		}
		w.constant(each.Value)
	}
}

func (w *writer) specConstant(v *ir.Value) ref {
	specID, initial := v.AsSpecConstant()
	key := specKey{specID, number{v.Type, initial.Imm}}
	if id := w.specConstants[key]; id != 0 {
		return id
	}
	op, words := spv.OpSpecConstant, numberWords(initial)
	if v.Type.IsBool() {
		op, words = [...]spv.Op{spv.OpSpecConstantFalse, spv.OpSpecConstantTrue}[initial.Imm&1], nil
	}
	needArithmetic(&w.needs, v.Type)
	id := w.declareNew(op, w.typeID(v.Type), words...)
	w.decorate(id, spv.DecorationSpecId, specID)
	if v.IsConstant() {
		w.name(id, v.LocalName())
	}
	w.specConstants[key] = id
	return id
}

// isHoisted reports whether an instruction is a declaration in SPIR-V, given that those before it have been asked about.
func (e *encoder) isHoisted(v *ir.Value) bool {
	switch op := v.Builtin().Op; {
	case op == spv.OpConstantSampler, op == spv.OpConstantPipeStorage, op == spv.OpSpecConstant:
		return true
	case op == spv.OpSpecConstantComposite, v.Has(ir.FlagSpecialized) && e.w.constantOpcode(v) != spv.OpNop:
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !arg.IsConstant() && e.values[arg.ID] < sharedRef })
	}
	return false
}

// constantOpcode returns the operation of the OpSpecConstantOp that computes v, or OpNop if there is none.
func (w *writer) constantOpcode(v *ir.Value) spv.Op {
	switch v.Op {
	case ir.OpShuffle:
		return spv.OpVectorShuffle
	case ir.OpExtractValue, ir.OpExtractElement, ir.OpInsertValue, ir.OpInsertElement:
		if v.Args[len(v.Args)-1].Op != ir.OpConstInt {
			return spv.OpNop
		}
		if v.Op == ir.OpExtractValue || v.Op == ir.OpExtractElement {
			return spv.OpCompositeExtract
		}
		return spv.OpCompositeInsert
	case ir.OpFCmp, ir.OpBuiltin:
		return spv.OpNop
	}
	return w.opcode(v)
}

// constantOperands returns the operands of that operation.
func (w *writer) constantOperands(op spv.Op, v *ir.Value) []uint32 {
	withLiterals := func(ids []uint32, indices []*ir.Value) []uint32 {
		for _, index := range indices {
			ids = append(ids, uint32(index.Imm))
		}
		return ids
	}
	switch op {
	case spv.OpVectorShuffle:
		operands := w.constantIDs(v.Args[:2])
		for _, lane := range v.Mask() {
			operands = append(operands, uint32(max(lane, 0)))
		}
		return operands
	case spv.OpCompositeExtract:
		return withLiterals(w.constantIDs(v.Args[:1]), v.Args[1:])
	case spv.OpCompositeInsert:
		return withLiterals(w.constantIDs([]*ir.Value{v.Args[1], v.Args[0]}), v.Args[2:])
	}
	return w.constantIDs(v.Args)
}

// declareOpenMode writes an execution mode whose operands are specialization constants.
func (w *writer) declareOpenMode(kernel ref, mode ir.Mode) {
	operands := w.constantIDs(mode.Open)
	w.needs.Add(w.modes.begin(spv.OpExecutionModeId).id(kernel).literal(uint32(mode.OpenAs)).literal(operands...).end())
}
