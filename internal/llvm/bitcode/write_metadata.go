package bitcode

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// metadataTable numbers all the metadata but for what wraps a function's values: strings, then constants, then nodes.
// A node comes after those that it refers to, unless they lead back to it.
type metadataTable struct {
	version int
	i64     *ir.Type
	codes   [ir.MetadataKindCount]uint8 // of the records that this version has
	// unknownSignature, unless nil, is the type of a subprogram that has none. LLVM 23 requires one.
	unknownSignature *ir.Metadata

	strings  nameTable
	values   []*ir.Value
	unpooled []*ir.Metadata // the nodes that wrap values, until poolValues
	nodes    []*ir.Metadata
	places   ir.NodeTable[uint32] // within the list for its kind
	bounds   map[boundKey]*ir.Metadata
	stack    []metadataVisit
}

type boundKey struct {
	asExpression bool
	value        uint64
}

type metadataVisit struct {
	node  *ir.Metadata
	place *uint32 // nil until its referents are on the stack
}

func (t *metadataTable) count() uint64 {
	return uint64(len(t.strings.List) + len(t.values) + len(t.nodes))
}

// id returns the number of a node, once all have been added.
func (t *metadataTable) id(n *ir.Metadata) uint64 {
	place := uint64(*t.places.Of(n))
	switch n.Kind {
	case ir.MDString:
		return place
	case ir.MDValue:
		return uint64(len(t.strings.List)) + place
	}
	return uint64(len(t.strings.List)+len(t.values)) + place
}

func (t *metadataTable) optionalID(n *ir.Metadata) uint64 {
	if n == nil {
		return 0
	}
	return t.id(n) + 1
}

func (t *metadataTable) addAll(roots []*ir.Metadata) {
	for _, n := range roots {
		t.add(n)
	}
}

// add does not recurse, since chains of nodes can be very long.
func (t *metadataTable) add(root *ir.Metadata) {
	t.push(root)
	for len(t.stack) > 0 {
		visit := t.stack[len(t.stack)-1]
		t.stack = t.stack[:len(t.stack)-1]
		if visit.place != nil {
			*visit.place, t.nodes = uint32(len(t.nodes)), intern.Append(t.nodes, visit.node)
		} else if t.places.Find(visit.node) == nil {
			t.expand(visit.node)
		}
	}
}

func (t *metadataTable) push(n *ir.Metadata) {
	if n != nil && t.places.Find(n) == nil {
		t.stack = append(t.stack, metadataVisit{node: n})
	}
}

func (t *metadataTable) expand(n *ir.Metadata) {
	place := t.places.Add(n)
	switch n.Kind {
	case ir.MDString:
		*place = uint32(t.strings.add(n.AsString()))
	case ir.MDValue:
		t.unpooled = append(t.unpooled, n)
	default:
		t.stack = append(t.stack, metadataVisit{n, place})
		t.pushReferents(n)
	}
}

// poolValues numbers the constants, once all nodes have been added.
func (t *metadataTable) poolValues(pool *constantPool) {
	places := map[reference]uint32{}
	for _, n := range t.unpooled {
		ref := pool.add(n.AsValue())
		place, known := places[ref]
		if !known {
			place = uint32(len(t.values))
			t.values, places[ref] = append(t.values, n.AsValue()), place
		}
		*t.places.Of(n) = place
	}
}

func (t *metadataTable) pushReferents(n *ir.Metadata) {
	switch n.Kind {
	case ir.DIExpression:
	case ir.MDTuple:
		for _, element := range slices.Backward(n.Elements()) {
			t.push(element)
		}
	case ir.DIEnumerator:
		t.push(unlessEmpty(n.Node(ir.FieldName)))
	default:
		fields := nodeLayouts[t.codeOf(n.Kind)].fields
		for i := len(fields) - 1; i >= 0; i-- {
			if !fields[i].storage.refers() {
				continue
			}
			if node := n.Node(fields[i].name); node != nil {
				t.push(unlessEmpty(node))
			} else if fields[i].mayImply() {
				t.push(t.implied(n, fields[i]))
			}
		}
	}
}

func newMetadataTable(version int, i64 *ir.Type) metadataTable {
	t := metadataTable{version: version, i64: i64, bounds: map[boundKey]*ir.Metadata{}}
	for code := range nodeLayouts {
		if kind := nodeLayouts[code].kind; kind != ir.DIAssignID || version >= 16 {
			t.codes[kind] = uint8(code)
		}
	}
	return t
}

func (t *metadataTable) codeOf(kind ir.MetadataKind) int {
	if t.codes[kind] == 0 {
		t.refuse(kind)
	}
	return int(t.codes[kind])
}

func (t *metadataTable) refuse(kind ir.MetadataKind) {
	fault.Refuse("debug information with a %s cannot be written as bitcode for LLVM %d: write text instead", kind, t.version)
}

// unlessEmpty returns a field's node as LLVM holds it: an empty string is null.
func unlessEmpty(n *ir.Metadata) *ir.Metadata {
	if n.Is(ir.MDString) && n.AsString() == "" {
		return nil
	}
	return n
}

func (f fieldLayout) mayImply() bool { return f.storage == asBound || f.name == ir.FieldType }

// implied returns the node, if any, to which an operand refers when its field holds none.
func (t *metadataTable) implied(n *ir.Metadata, layout fieldLayout) *ir.Metadata {
	switch {
	case layout.storage == asBound && n.Has(layout.name):
		return t.bound(boundKey{n.Kind == ir.DIGenericSubrange, n.Int(layout.name)})
	case n.Kind == ir.DISubprogram:
		return t.unknownSignature
	}
	return nil
}

// bound returns a node for a constant bound.
func (t *metadataTable) bound(key boundKey) *ir.Metadata {
	if t.bounds[key] == nil && key.asExpression {
		t.bounds[key] = ir.NewExpression(dwarfOpConsts, key.value)
	} else if t.bounds[key] == nil {
		t.bounds[key] = ir.NewConstant(ir.FromBits(t.i64, key.value))
	}
	return t.bounds[key]
}

func (t *metadataTable) encode(n *ir.Metadata, ops []uint64) (uint64, []uint64) {
	flags := bit(n.Distinct || mustBeDistinct(n))
	switch n.Kind {
	case ir.MDTuple:
		for _, op := range n.Elements() {
			ops = append(ops, t.optionalID(op))
		}
		if n.Distinct {
			return mdDistinctTuple, ops
		}
		return mdTuple, ops
	case ir.DIExpression:
		return mdExpression, append(append(ops, flags|expressionVersion), n.Steps()...)
	}
	code := t.codeOf(n.Kind)
	layout := &nodeLayouts[code]
	if flags |= layout.version; layout.flagField != 0 && layout.portable == 0 {
		flags |= n.Int(layout.flagField) << 1
	}
	if code == mdEnumerator {
		return mdEnumerator, append(ops, flags|enumeratorIsWide, 64, t.optionalID(unlessEmpty(n.Node(ir.FieldName))), encodeSigned(n.Int(ir.FieldValue)))
	}
	ops = append(ops, flags)
	ops = t.appendFields(ops, n, layout.fields)
	switch {
	case layout.portable > 0:
		ops = ops[:1+layout.portable]
	case layout.preset != 0 && ops[1] == 0:
		ops[1] = layout.preset
	case code == mdFile && ops[len(ops)-1] == 0: // to old versions, a null source is not an absent one
		ops = ops[:len(ops)-1]
	case code == mdCompileUnit && n.Int(ir.FieldSourceLanguageName) != 0:
		if t.version < 22 {
			fault.Refuse("LLVM %d cannot hold a sourceLanguageName: write for LLVM 22, or compile with -gdwarf-5", t.version)
		}
		ops[1], ops = n.Int(ir.FieldSourceLanguageName)|versionedLanguage, append(ops, n.Int(ir.FieldSourceLanguageVersion))
	}
	return uint64(code), ops
}

func mustBeDistinct(n *ir.Metadata) bool {
	return n.Kind == ir.DICompileUnit || n.Kind == ir.DIAssignID || n.Kind == ir.DISubprogram && n.Int(ir.FieldSPFlags)&subprogramIsDefinition != 0
}

func (t *metadataTable) appendFields(ops []uint64, n *ir.Metadata, fields []fieldLayout) []uint64 {
	for _, field := range fields {
		var op uint64
		if !field.storage.refers() {
			if op = n.Int(field.name); field.storage == asOptional && n.Has(field.name) {
				op++
			}
		} else if node := n.Node(field.name); field.storage == asScope {
			op = t.id(scopeOf(n))
		} else if node != nil {
			op = t.optionalID(unlessEmpty(node))
		} else if field.mayImply() {
			op = t.optionalID(t.implied(n, field))
		}
		ops = append(ops, op)
	}
	return ops
}

func scopeOf(location *ir.Metadata) *ir.Metadata {
	scope := location.Node(ir.FieldScope)
	if scope == nil {
		fault.Reject("a DILocation has no scope")
	}
	return scope
}

func (w *moduleWriter) writeMetadata(ctx context.Context) {
	t, out := &w.metadata, w.out
	if t.count() == 0 && len(w.module.Named) == 0 {
		return
	}
	out.Enter(blockMetadataKinds, plainWidth)
	for id, name := range w.kinds.List {
		w.textRecord(mdKind, name, uint64(id))
	}
	out.Leave()

	out.Enter(blockMetadata, plainWidth)
	writeStrings(out, t.strings.List)
	for _, v := range t.values {
		out.Record(mdValue, w.types.id(v.Type), w.constantNumber(v))
	}
	t.writeNodes(ctx, out)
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

// bytesPerNode is about what a node of debug information takes.
const bytesPerNode = 20

// writeNodes has the workers write parts, of which the first goes straight to out.
func (t *metadataTable) writeNodes(ctx context.Context, out *bitstream.Writer) {
	const nodesInPart = 2048
	workers := parallel.Workers(len(t.nodes), len(t.nodes))
	parts := make([]*bitstream.Writer, 1+min(workers-1, 1)*len(t.nodes)/nodesInPart)
	parts[0] = out
	for i := 1; i < len(parts); i++ {
		parts[i] = out.Fork()
	}
	fault.Check(parallel.For(ctx, len(parts), workers, func(_, i int) error {
		parts[i].Grow(bytesPerNode * len(t.nodes) / len(parts))
		var code uint64
		ops := make([]uint64, 0, 32)
		for _, n := range t.nodes[i*len(t.nodes)/len(parts) : (i+1)*len(t.nodes)/len(parts)] {
			code, ops = t.encode(n, ops[:0])
			parts[i].Record(code, ops...)
		}
		return nil
	}))
	for _, part := range parts[1:] {
		out.Join(part)
	}
}

func writeStrings(out *bitstream.Writer, texts []string) {
	if len(texts) == 0 {
		return
	}
	lengths := make([]uint64, len(texts))
	for i, text := range texts {
		lengths[i] = uint64(len(text))
	}
	packed := bitstream.PackNumbers(lengths)
	abbrev := out.Define(bitstream.Literal(mdStrings), bitstream.VBR(6), bitstream.VBR(6), bitstream.Blob())
	out.Blob(abbrev, []uint64{uint64(len(texts)), uint64(len(packed))}, packed, texts...)
}

// size is about how many bytes the table takes.
func (t *metadataTable) size() int {
	size := bytesPerNode * (len(t.nodes) + len(t.values))
	for _, text := range t.strings.List {
		size += len(text) + 2
	}
	return size
}
