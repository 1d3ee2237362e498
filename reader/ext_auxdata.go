package reader

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// NonSemantic.AuxData: the attributes and metadata of symbols, for which SPIR-V itself has no place.

// The set does not tell LLVM's own attributes from quoted ones.
var (
	// keywordAttributes are those of LLVM's that any function may have.
	keywordAttributes = [...]string{"cold", "convergent", "inlinehint", "mustprogress", "nobuiltin", "nocallback",
		"noduplicate", "nofree", "noimplicitfloat", "nomerge", "norecurse", "noredzone", "noreturn", "nosync", "nounwind",
		"null_pointer_is_valid", "returns_twice", "speculatable", "ssp", "strictfp", "willreturn"}
	// controlledAttributes follow from the function control, or are hints that could contradict it.
	controlledAttributes = [...]string{"alwaysinline", "argmemonly", "hot", "inaccessiblemem_or_argmemonly", "inaccessiblememonly",
		"minsize", "noinline", "optnone", "optsize", "readnone", "readonly", "uwtable", "writeonly"}
)

// maxAuxData limits the records of one symbol, each of which copies the list that it joins.
const maxAuxData = 256

// readAuxData runs while the symbols have the names that the module gives them.
func (d *decoder) readAuxData() {
	if !d.options.AuxData {
		return
	}
	byName := make(map[string]*ir.Value, len(d.symbols))
	for _, s := range slices.Backward(d.symbols) {
		byName[s.Name] = &s.Value
	}
	for _, d.at = range d.extended {
		in := d.instruction(d.at)
		if d.setOf(in) != auxDataSet || len(in) < 7 {
			continue
		}
		subject := d.definition(in[5]).value
		if name, ok := d.stringOf(in[5]); ok {
			subject = byName[name]
		}
		name, ok := d.stringOf(in[6])
		if !ok || name == "" || subject == nil || subject.Op != ir.OpFunction && subject.Op != ir.OpGlobal {
			continue
		}
		if len(subject.Attachments())+len(subject.Attributes().OfFunc()) > maxAuxData {
			d.refuse("a symbol has more than %d attributes and attachments", maxAuxData)
		}
		switch target.AuxData(in[4]) {
		case target.FunctionAttribute, target.VariableAttribute:
			d.restoreAttribute(subject, name, in[7:])
		case target.FunctionMetadata, target.VariableMetadata:
			d.restoreAttachment(subject, name, in[7:])
		}
	}
}

// stringOf returns the text of an id, and whether it is an OpString.
func (d *decoder) stringOf(id uint32) (string, bool) {
	if def := d.definition(id); def.global && d.instruction(def.offset).Op() == spv.OpString {
		return literalString(d.instruction(def.offset)[2:]), true
	}
	return "", false
}

func (d *decoder) restoreAttribute(subject *ir.Value, name string, operands []uint32) {
	attribute := ir.Attribute{Name: name, Quoted: true}
	switch {
	case len(operands) > 0:
		attribute.Text, _ = d.stringOf(operands[0])
	case subject.Op == ir.OpGlobal:
	case slices.Contains(keywordAttributes[:], name):
		attribute.Quoted = false
	case slices.Contains(controlledAttributes[:], name) || strings.HasSuffix(name, ")"):
		return
	}
	attributes := subject.Attributes().Clone(len(subject.Elem.Fields))
	if subject.Op == ir.OpGlobal {
		attributes.Params = nil
	}
	attributes.Func = attributes.Func.With(attribute)
	subject.SetAttributes(attributes)
}

func (d *decoder) restoreAttachment(subject *ir.Value, kind string, operands []uint32) {
	if kind == ir.AttachDebug || kind == ir.AttachDecorations || kind == ir.AttachParamDecorations {
		return // these come from the module itself
	}
	elements := make([]*ir.Metadata, len(operands))
	for i, id := range operands {
		if text, ok := d.stringOf(id); ok {
			elements[i] = ir.NewString(text)
		} else if v := d.value(id); v.IsNumber() {
			elements[i] = ir.NewConstant(v)
		} else {
			return
		}
	}
	subject.Attach(kind, ir.NewTuple(elements...))
}
