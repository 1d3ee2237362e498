package writer

import (
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// preserveAuxData records the attributes and metadata of symbols, which SPIR-V itself has no place for.
func (w *writer) preserveAuxData() {
	if !w.target.AuxData {
		return
	}
	w.needs.AddExtension("SPV_KHR_non_semantic_info") // in place of SPIR-V 1.6
	for _, g := range w.module.Globals {
		w.auxData(&g.Symbol, target.VariableAttribute, target.VariableMetadata)
	}
	for _, f := range w.module.Functions {
		if !w.isInstruction(f) {
			w.auxData(&f.Symbol, target.FunctionAttribute, target.FunctionMetadata)
		}
	}
}

func (w *writer) auxData(s *ir.Symbol, forAttribute, forMetadata target.AuxData) {
	record := func(kind target.AuxData, operands ...ref) {
		void, set := w.typeID(w.module.Types.Void), w.set(target.AuxDataSet)
		subject := w.stringID(s.Name)
		w.declarations.begin(spv.OpExtInst).ids(void, w.newID(), set).literal(uint32(kind)).id(subject).ids(operands...).end()
	}
	for _, attribute := range s.Attributes().OfFunc() {
		switch {
		case attribute.Text != "":
			record(forAttribute, w.stringID(attribute.Name), w.stringID(attribute.Text))
		case attribute.Int != 0:
			record(forAttribute, w.stringID(attribute.Name+"("+strconv.FormatUint(attribute.Int, 10)+")"))
		default:
			record(forAttribute, w.stringID(attribute.Name))
		}
	}
	for _, attached := range s.Attachments() {
		if operands, ok := w.auxOperands(attached); ok {
			record(forMetadata, operands...)
		}
	}
}

// auxOperands returns the name and elements of an attachment, if it is a flat list of strings and numbers.
func (w *writer) auxOperands(attached ir.Attachment) ([]ref, bool) {
	isFlat := func(n *ir.Metadata) bool {
		return n.Is(ir.MDString) || n.Is(ir.MDValue) && n.AsValue().IsNumber()
	}
	if !attached.Node.Is(ir.MDTuple) || attached.Kind == ir.AttachDecorations ||
		slices.ContainsFunc(attached.Node.Elements(), func(n *ir.Metadata) bool { return !isFlat(n) }) {
		return nil, false
	}
	operands := []ref{w.stringID(attached.Kind)}
	for _, n := range attached.Node.Elements() {
		if n.Is(ir.MDString) {
			operands = append(operands, w.stringID(n.AsString()))
		} else {
			operands = append(operands, w.constant(n.AsValue()))
		}
	}
	return operands, true
}
