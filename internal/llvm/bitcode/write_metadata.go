package bitcode

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// metadataTable numbers all the metadata but for what wraps a function's values: strings, then constants, then nodes.
// A node comes after those that it refers to, unless they lead back to it.
type metadataTable struct {
	version   int
	constants *constantPool
	i64       *ir.Type
	// unknownSignature, unless nil, is the type of a subprogram that has none. LLVM 23 requires one.
	unknownSignature *ir.Metadata

	strings     nameTable
	values      []*ir.Value
	valuePlaces map[reference]uint64
	nodes       []*ir.Metadata
	places      map[*ir.Metadata]uint64 // within the list for its kind
	bounds      map[boundKey]*ir.Metadata
	stack       []metadataVisit
}

type boundKey struct {
	asExpression bool
	value        uint64
}

type metadataVisit struct {
	node     *ir.Metadata
	expanded bool
}

func (t *metadataTable) count() uint64 {
	return uint64(len(t.strings.names) + len(t.values) + len(t.nodes))
}

// id returns the number of a node, once all have been added.
func (t *metadataTable) id(n *ir.Metadata) uint64 {
	switch n.Kind {
	case ir.MDString:
		return t.places[n]
	case ir.MDValue:
		return uint64(len(t.strings.names)) + t.places[n]
	}
	return uint64(len(t.strings.names)+len(t.values)) + t.places[n]
}

func (t *metadataTable) optionalID(n *ir.Metadata) uint64 {
	if n == nil {
		return 0
	}
	return t.id(n) + 1
}

// add does not recurse, since chains of nodes can be very long.
func (t *metadataTable) add(root *ir.Metadata) {
	if t.places == nil {
		t.places, t.valuePlaces, t.bounds = map[*ir.Metadata]uint64{}, map[reference]uint64{}, map[boundKey]*ir.Metadata{}
	}
	for t.stack = append(t.stack, metadataVisit{node: root}); len(t.stack) > 0; {
		visit := t.stack[len(t.stack)-1]
		t.stack = t.stack[:len(t.stack)-1]
		n := visit.node
		if visit.expanded {
			t.places[n], t.nodes = uint64(len(t.nodes)), append(t.nodes, n)
		} else if _, seen := t.places[n]; !seen && n != nil {
			t.expand(n)
		}
	}
}

func (t *metadataTable) expand(n *ir.Metadata) {
	switch n.Kind {
	case ir.MDString:
		t.places[n] = t.strings.add(n.Text)
	case ir.MDValue:
		ref := t.constants.add(n.Value)
		place, known := t.valuePlaces[ref]
		if !known {
			place = uint64(len(t.values))
			t.values, t.valuePlaces[ref] = append(t.values, n.Value), place
		}
		t.places[n] = place
	default:
		t.places[n], t.stack = 0, append(t.stack, metadataVisit{n, true})
		for _, op := range slices.Backward(n.Ops) {
			t.stack = append(t.stack, metadataVisit{node: op})
		}
		if n.Kind == ir.DIEnumerator {
			t.stack = append(t.stack, metadataVisit{node: fieldNode(n, "name")})
		} else if n.Kind != ir.MDTuple && n.Kind != ir.DIExpression {
			for _, layout := range slices.Backward(nodeLayouts[t.codeOf(n.Kind)].fields) {
				t.stack = append(t.stack, metadataVisit{node: t.referent(n, layout)})
			}
		}
	}
}

func (t *metadataTable) codeOf(kind ir.MetadataKind) int {
	for code := range nodeLayouts {
		if nodeLayouts[code].kind == kind && (kind != ir.DIAssignID || t.version >= 16) {
			return code
		}
	}
	fault.Refuse("debug information with a %s cannot be written as bitcode for LLVM %d: write text instead", kind, t.version)
	return 0
}

// fieldNode returns the node in a field. LLVM holds an empty string there as null.
func fieldNode(n *ir.Metadata, name string) *ir.Metadata {
	if node := n.Node(name); !node.Is(ir.MDString) || node.Text != "" {
		return node
	}
	return nil
}

// referent returns the node to which a field's operand refers, if any. A constant bound needs one made.
func (t *metadataTable) referent(n *ir.Metadata, layout fieldLayout) *ir.Metadata {
	if n.Kind == ir.DISubprogram && layout.name == "type" {
		return cmp.Or(n.Node("type"), t.unknownSignature)
	} else if layout.storage == asNode || layout.storage == asScope {
		return fieldNode(n, layout.name)
	} else if layout.storage != asBound {
		return nil
	}
	field, present := n.Field(layout.name)
	if !present || field.Node != nil {
		return field.Node
	}
	key := boundKey{n.Kind == ir.DIGenericSubrange, field.Int}
	if t.bounds[key] == nil {
		if t.bounds[key] = ir.NewConstant(ir.FromBits(t.i64, field.Int)); key.asExpression {
			t.bounds[key] = &ir.Metadata{Kind: ir.DIExpression, Ints: []uint64{dwarfOpConsts, field.Int}}
		}
	}
	return t.bounds[key]
}

func (t *metadataTable) encode(n *ir.Metadata, ops []uint64) (uint64, []uint64) {
	flags := bit(n.Distinct || mustBeDistinct(n))
	switch n.Kind {
	case ir.MDTuple:
		for _, op := range n.Ops {
			ops = append(ops, t.optionalID(op))
		}
		if n.Distinct {
			return mdDistinctTuple, ops
		}
		return mdTuple, ops
	case ir.DIExpression:
		return mdExpression, append(append(ops, flags|expressionVersion), n.Ints...)
	}
	code := t.codeOf(n.Kind)
	layout := &nodeLayouts[code]
	if flags |= layout.version; layout.flagField != "" && layout.portable == 0 {
		flags |= n.Int(layout.flagField) << 1
	}
	if code == mdEnumerator {
		return mdEnumerator, append(ops, flags|enumeratorIsWide, 64, t.optionalID(fieldNode(n, "name")), encodeSigned(n.Int("value")))
	}
	ops = append(ops, flags)
	for _, field := range layout.fields {
		ops = append(ops, t.encodeField(n, field))
	}
	switch {
	case layout.portable > 0:
		ops = ops[:1+layout.portable]
	case layout.preset != 0 && ops[1] == 0:
		ops[1] = layout.preset
	case code == mdFile && ops[len(ops)-1] == 0: // to old versions, a null source is not an absent one
		ops = ops[:len(ops)-1]
	case code == mdCompileUnit && n.Int("sourceLanguageName") != 0:
		if t.version < 22 {
			fault.Refuse("LLVM %d cannot hold a sourceLanguageName: write for LLVM 22, or compile with -gdwarf-5", t.version)
		}
		ops[1], ops = n.Int("sourceLanguageName")|versionedLanguage, append(ops, n.Int("sourceLanguageVersion"))
	}
	return uint64(code), ops
}

func mustBeDistinct(n *ir.Metadata) bool {
	return n.Kind == ir.DICompileUnit || n.Kind == ir.DIAssignID || n.Kind == ir.DISubprogram && n.Int("spFlags")&subprogramIsDefinition != 0
}

func (t *metadataTable) encodeField(n *ir.Metadata, layout fieldLayout) uint64 {
	field, present := n.Field(layout.name)
	switch layout.storage {
	case asNode, asBound:
		return t.optionalID(t.referent(n, layout))
	case asScope:
		return t.id(scopeOf(n))
	case asOptional:
		return field.Int + bit(present)
	}
	return field.Int
}

func scopeOf(location *ir.Metadata) *ir.Metadata {
	scope := location.Node("scope")
	if scope == nil {
		fault.Reject("a DILocation has no scope")
	}
	return scope
}

func (w *moduleWriter) writeMetadata() {
	t, out := &w.metadata, w.out
	if t.count() == 0 && len(w.module.Named) == 0 {
		return
	}
	out.Enter(blockMetadataKinds, plainWidth)
	for id, name := range w.kinds.names {
		w.textRecord(mdKind, name, uint64(id))
	}
	out.Leave()

	out.Enter(blockMetadata, plainWidth)
	writeStrings(out, t.strings.names)
	for _, v := range t.values {
		out.Record(mdValue, w.types.id(v.Type), w.constantNumber(v))
	}
	for _, n := range t.nodes {
		var code uint64
		code, w.ops = t.encode(n, w.ops[:0])
		out.Record(code, w.ops...)
	}
	for _, named := range w.module.Named {
		w.textRecord(mdName, named.Name)
		w.ops = w.ops[:0]
		for _, n := range named.Nodes {
			w.ops = append(w.ops, t.id(n))
		}
		out.Record(mdNamed, w.ops...)
	}
	attach := func(number int, symbol *ir.Symbol) {
		if w.ops = w.appendAttachments(append(w.ops[:0], uint64(number)), symbol.Attachments()); len(w.ops) > 1 {
			out.Record(mdSymbolAttachment, w.ops...)
		}
	}
	for i, g := range w.module.Globals {
		attach(i, &g.Symbol)
	}
	for i, f := range w.module.Functions {
		if f.IsDeclaration() { // a definition's are in its body
			attach(len(w.module.Globals)+i, &f.Symbol)
		}
	}
	out.Leave()
}

func writeStrings(out *bitstream.Writer, texts []string) {
	if len(texts) == 0 {
		return
	}
	lengths := make([]uint64, len(texts))
	for i, text := range texts {
		lengths[i] = uint64(len(text))
	}
	blob := bitstream.PackNumbers(lengths)
	offset := uint64(len(blob))
	for _, text := range texts {
		blob = append(blob, text...)
	}
	abbrev := out.Define(bitstream.Literal(mdStrings), bitstream.VBR(6), bitstream.VBR(6), bitstream.Blob())
	out.Blob(abbrev, blob, uint64(len(texts)), offset)
}
