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

func (r *moduleReader) addKind(ops operands) {
	id := ops.next()
	r.kinds[id] = ops.text()
	r.module.NoteAttachment(r.kinds[id])
}

func (s *scope) addNode(n *ir.Metadata) *ir.Metadata {
	s.nodes = intern.Append(s.nodes, n)
	return n
}

// hollowNode is a node whose record is still to be linked. Nodes may refer to later ones, so they are all made first.
type hollowNode struct {
	node   *ir.Metadata
	record bitstream.Place
}

func (s *scope) readLocalMetadata(block bitstream.Block) {
	s.skimMetadata(block)
	if len(s.others) > 0 {
		damaged("a function holds the module's metadata")
	}
	s.fillValues()
	s.linkAll(s.hollow)
}

// completeModuleMetadata finishes the block that has been skimmed.
func (s *scope) completeModuleMetadata(ctx context.Context) {
	const batch = 512
	s.fillValues()
	batches := (len(s.hollow) + batch - 1) / batch
	linkers := parallel.Apart[scope](parallel.Workers(batches, len(s.hollow)))
	for _, each := range linkers {
		each.moduleReader, each.nodes, each.hasLocalNodes, each.in = s.moduleReader, s.nodes, s.hasLocalNodes, s.in.Twin()
	}
	fault.Check(parallel.For(ctx, batches, len(linkers), func(worker, index int) error {
		linkers[worker].linkAll(s.hollow[index*batch : min((index+1)*batch, len(s.hollow))])
		return nil
	}))
	name := ""
	for _, place := range s.others {
		s.in.Revisit(place)
		switch ops := operands(s.in.Ops); s.in.Code {
		case mdKind:
			s.addKind(ops)
		case mdName:
			name = ops.text()
		case mdNamed:
			nodes := make([]*ir.Metadata, len(ops))
			for i, id := range ops {
				nodes[i] = s.properNode(id)
			}
			s.module.Named = append(s.module.Named, ir.NamedMetadata{Name: name, Nodes: nodes})
		case mdSymbolAttachment:
			symbol := s.value(ops.next())
			if symbol.Op != ir.OpGlobal && symbol.Op != ir.OpFunction {
				damaged("metadata is attached to a constant")
			}
			symbol.SetAttachments(s.appendAttachments(symbol.Attachments(), ops))
		}
	}
}

// skimMetadata makes the nodes of a block, and lists what is left to do. It needs none of the module's tables.
func (s *scope) skimMetadata(block bitstream.Block) {
	s.in.Open(block, s.info)
	s.hollow, s.wrappers, s.others = s.hollow[:0], s.wrappers[:0], s.others[:0]
	for place, found := s.in.Skim(); found; place, found = s.in.Skim() {
		switch code := s.in.Code; code {
		case mdIndexOffset, mdIndex:
		case mdKind, mdName, mdNamed, mdSymbolAttachment:
			s.others = append(s.others, place)
		case mdValue:
			s.wrappers = append(s.wrappers, hollowNode{s.addNode(s.arena.Hollow(ir.MDValue)), place})
		case mdStringOld, mdStrings, mdExpression:
			s.in.Revisit(place)
			s.readLeaves(code, s.in.Ops)
		default:
			s.hollow = intern.Append(s.hollow, hollowNode{s.addNode(s.arena.Hollow(kindOfRecord(code))), place})
			s.hasLocalNodes = s.hasLocalNodes || code == mdArgList
		}
	}
}

// readLeaves reads a record of nodes that refer to no others.
func (s *scope) readLeaves(code uint64, ops operands) {
	switch code {
	case mdStringOld:
		s.addNode(s.arena.String(ops.text()))
	case mdStrings:
		s.readStrings(ops.next(), ops.next(), s.in.Blob)
	case mdExpression:
		flags := ops.next()
		if len(ops) > 0 && flags&^1 != expressionVersion {
			refuseOldDebugInfo(ir.DIExpression)
		}
		s.addNode(ir.NewExpression(slices.Clone(ops)...)).Distinct = flags&1 != 0
	}
}

func (s *scope) fillValues() {
	for _, each := range s.wrappers {
		s.in.Revisit(each.record)
		ops := operands(s.in.Ops)
		t := expectKind(s.typeAt(ops.next()), isValue)
		v := s.valueOfType(ops.next(), t)
		if v.Op == ir.OpInlineAsm {
			damaged("inline assembly is used as metadata")
		}
		*each.node = *ir.NewConstant(v)
		s.hasLocalNodes = s.hasLocalNodes || isLocal(each.node)
	}
}

func (s *scope) linkAll(nodes []hollowNode) {
	for _, each := range nodes {
		s.in.Revisit(each.record)
		s.link(each.node, s.in.Code, s.in.Ops)
	}
}

func kindOfRecord(code uint64) ir.MetadataKind {
	name := ""
	switch code {
	case mdTuple, mdDistinctTuple:
		return ir.MDTuple
	case mdArgList:
		return ir.DIArgList
	case mdGenericDebug:
		name = "GenericDINode"
	case mdObjCProperty:
		name = "DIObjCProperty"
	case mdSubrangeType:
		name = "DISubrangeType"
	case mdFixedPointType:
		name = "DIFixedPointType"
	}
	if name != "" {
		fault.Refuse("debug information with a %s cannot be translated: compile without -g", name)
	} else if code >= uint64(len(nodeLayouts)) || nodeLayouts[code].kind == 0 {
		unknown("metadata record", code)
	}
	return nodeLayouts[code].kind
}

func refuseOldDebugInfo(kind ir.MetadataKind) {
	fault.Refuse("a %s is damaged or in a form older than LLVM 14's: pass the file through a newer llvm-dis, or compile without -g", kind)
}

// readStrings reads a blob that holds the lengths of count strings, then from offset their bytes.
func (s *scope) readStrings(count, offset uint64, blob []byte) {
	if offset > uint64(len(blob)) {
		damaged("metadata strings lie outside their record")
	}
	text := string(blob[offset:])
	lengths := bitstream.Numbers(blob[:offset], count)
	const nodesPerString = 3 // in debug information
	s.nodes, s.hollow = slices.Grow(s.nodes, (1+nodesPerString)*len(lengths)), slices.Grow(s.hollow, nodesPerString*len(lengths))
	for _, length := range lengths {
		if length > uint64(len(text)) {
			damaged("a metadata string lies outside its record")
		}
		s.addNode(s.arena.String(text[:length]))
		text = text[length:]
	}
}

// anyNode returns a node, which may wrap a function's values.
func (s *scope) anyNode(id uint64) *ir.Metadata {
	if id < uint64(len(s.outerNodes)) {
		return s.outerNodes[id]
	} else if index := id - uint64(len(s.outerNodes)); index < uint64(len(s.nodes)) {
		return s.nodes[index]
	}
	panic(errNoEntry("metadata node", id))
}

func isLocal(n *ir.Metadata) bool {
	v := n.AsValue()
	return v != nil && (v.Op == ir.OpInvalid || !v.IsConstant()) || n.Kind == ir.DIArgList
}

// node returns a node that other nodes may refer to.
func (s *scope) node(id uint64) *ir.Metadata {
	n := s.anyNode(id)
	if s.hasLocalNodes && isLocal(n) {
		damaged("a metadata node holds a value of a function")
	}
	return n
}

// properNode returns a node that is neither a string nor a value.
func (s *scope) properNode(id uint64) *ir.Metadata {
	n := s.node(id)
	if n.Kind == ir.MDString || n.Kind == ir.MDValue {
		damaged("a metadata %s is used as a node", n.Kind)
	}
	return n
}

func (s *scope) nodeOfKind(id uint64, kind ir.MetadataKind) *ir.Metadata {
	n := s.anyNode(id)
	if n.Kind != kind {
		damaged("a metadata %s is used as a %s", n.Kind, kind)
	}
	return n
}

// optionalNode takes a node's number plus one, or zero.
func (s *scope) optionalNode(coded uint64) *ir.Metadata {
	if index := coded - 1; !s.hasLocalNodes && index < uint64(len(s.nodes)) { // which is the module's scope
		return s.nodes[index]
	}
	if coded == 0 {
		return nil
	}
	return s.node(coded - 1)
}

func (s *scope) appendAttachments(attached []ir.Attachment, pairs operands) []ir.Attachment {
	for len(pairs) > 0 {
		id := pairs.next()
		kind, known := s.kinds[id]
		if !known {
			panic(errNoEntry("metadata kind", id))
		}
		attached = append(attached, ir.Attachment{Kind: kind, Node: s.properNode(pairs.next())})
	}
	return attached
}

func (s *scope) link(n *ir.Metadata, code uint64, ops operands) {
	switch code {
	case mdTuple, mdDistinctTuple, mdArgList:
		n.Distinct = code == mdDistinctTuple
		elements := s.arena.MakeTuple(n, len(ops)).Elements()
		for i, id := range ops {
			if code != mdArgList {
				elements[i] = s.optionalNode(id)
			} else {
				elements[i] = s.nodeOfKind(id, ir.MDValue)
			}
		}
	default:
		s.linkSpecialized(n, &nodeLayouts[code], ops)
	}
	if code == mdLocation && s.inFunction && !n.Distinct {
		*s.locations.at(locationKey{ops.at(1), ops.at(2), ops.at(3) + 1, ops.at(4), ops.at(5)}) = n
	}
}

func (s *scope) linkSpecialized(n *ir.Metadata, layout *nodeLayout, ops operands) {
	s.arena.Make(n)
	flags := ops.next()
	if n.Distinct = flags&1 != 0; flags&layout.version != layout.version {
		refuseOldDebugInfo(n.Kind)
	}
	if n.Kind == ir.DIEnumerator {
		s.linkEnumerator(n, flags, ops)
	}
	if layout.flagField != 0 && flags&2 != 0 {
		n.SetInt(layout.flagField, 1)
	}
	first, fields := 0, layout.fields[:min(len(ops), len(layout.fields))]
	if n.Kind == ir.DICompileUnit && ops.at(0)&versionedLanguage != 0 {
		first++
		n.SetInt(ir.FieldSourceLanguageName, ops[0]&^versionedLanguage)
		n.SetInt(ir.FieldSourceLanguageVersion, ops.at(len(layout.fields)))
	}
	for i := first; i < len(fields); i++ {
		switch field, coded := fields[i], ops[i]; {
		case coded == 0 && field.storage != asStated && field.storage != asScope:
		case field.storage == asNode:
			n.SetNode(field.name, s.optionalNode(coded))
		case field.storage == asNumber, field.storage == asStated, field.storage == asSize && flags&layout.sizeFlag == 0:
			n.SetInt(field.name, coded)
		default:
			s.linkRareField(n, field, coded)
		}
	}
}

func (s *scope) linkEnumerator(n *ir.Metadata, flags uint64, ops operands) {
	first, name := ops.next(), s.optionalNode(ops.next())
	value := decodeSigned(first)
	if flags&enumeratorIsWide != 0 {
		value = decodeSigned(ops.next())
		if spare := 64 - min(first, 64); flags&2 == 0 {
			value = uint64(int64(value<<spare) >> spare)
		}
	}
	n.SetNode(ir.FieldName, name)
	n.SetInt(ir.FieldValue, value)
}

func (s *scope) linkRareField(n *ir.Metadata, field fieldLayout, coded uint64) {
	switch field.storage {
	case asScope:
		n.SetNode(field.name, s.properNode(coded))
	case asSigned:
		n.SetInt(field.name, uint64(int32(coded)))
	case asOptional:
		n.SetInt(field.name, coded-1)
	case asBound, asSize:
		node, number := numberOrNode(s.node(coded - 1))
		n.Set(ir.Field{Name: field.name, Node: node, Int: number})
	}
}

func numberOrNode(n *ir.Metadata) (*ir.Metadata, uint64) {
	if _, isInt := n.AsInt(); isInt {
		return nil, uint64(n.AsValue().Signed())
	}
	if steps := n.Steps(); len(steps) == 2 && steps[0] == dwarfOpConsts {
		return nil, steps[1]
	}
	return n, 0
}
