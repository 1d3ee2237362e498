package bitcode

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/bitstream"
)

// argList is the kind of a DIArgList, which never leaves this package: its Ops become a debug instruction's operands.
const argList ir.MetadataKind = "DIArgList"

func (r *moduleReader) addKind(ops operands) {
	id := ops.next()
	r.kinds[id] = ops.text()
	r.module.NoteAttachment(r.kinds[id])
}

func (s *scope) newNode(kind ir.MetadataKind) *ir.Metadata {
	n := &carve(&s.nodeSlab, 1, min(16+len(s.nodes)/4, 128))[0]
	n.Kind = kind
	return n
}

func (s *scope) addNode(kind ir.MetadataKind) *ir.Metadata {
	s.nodes = append(s.nodes, s.newNode(kind))
	return s.nodes[len(s.nodes)-1]
}

// readMetadata reads a block of metadata. Nodes may refer to later ones, so they are all made before any is linked.
func (s *scope) readMetadata(block bitstream.Block) {
	in := &s.in
	for in.Open(block, s.info); in.NextRecord(); {
		s.metadataRecord(in.Code, in.Ops)
	}
	name := ""
	s.saved.drain(func(code uint64, place int, ops operands) {
		switch code {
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
		default:
			s.link(s.nodes[place], code, ops)
		}
	})
}

func (s *scope) metadataRecord(code uint64, ops operands) {
	place := len(s.nodes)
	switch code {
	case mdIndexOffset, mdIndex:
		return
	case mdStringOld:
		s.addNode(ir.MDString).Text = ops.text()
		return
	case mdStrings:
		s.readStrings(ops.next(), ops.next(), s.in.Blob)
		return
	case mdValue:
		t := expectKind(s.typeAt(ops.next()), isValue)
		v := s.valueOfType(ops.next(), t)
		if s.addNode(ir.MDValue).Value = v; v.Op == ir.OpInlineAsm {
			damaged("inline assembly is used as metadata")
		}
		return
	case mdExpression:
		n, flags := s.addNode(ir.DIExpression), ops.next()
		if n.Distinct = flags&1 != 0; len(ops) > 0 {
			if n.Ints = slices.Clone(ops); flags&^1 != expressionVersion {
				refuseOldDebugInfo(n.Kind)
			}
		}
		return
	case mdKind, mdName, mdNamed, mdSymbolAttachment:
		if s.inFunction {
			damaged("a function holds the module's metadata")
		} else if code == mdKind {
			s.addKind(ops)
			return
		}
	case mdTuple, mdDistinctTuple:
		s.addNode(ir.MDTuple).Distinct = code == mdDistinctTuple
	case mdArgList:
		s.addNode(argList)
	default:
		s.addNode(specializedKind(code))
	}
	s.saved.add(code, place, ops)
}

func specializedKind(code uint64) ir.MetadataKind {
	name := ""
	switch code {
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
	} else if code >= uint64(len(nodeLayouts)) || nodeLayouts[code].kind == "" {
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
	for _, length := range bitstream.Numbers(blob[:offset], count) {
		if length > uint64(len(text)) {
			damaged("a metadata string lies outside its record")
		}
		s.addNode(ir.MDString).Text, text = text[:length], text[length:]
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
	return n.Value != nil && (n.Value.Op == ir.OpInvalid || !n.Value.IsConstant()) || n.Kind == argList
}

// node returns a node that other nodes may refer to.
func (s *scope) node(id uint64) *ir.Metadata {
	n := s.anyNode(id)
	if isLocal(n) {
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
		n.Ops = make([]*ir.Metadata, len(ops))
		for i, id := range ops {
			if code == mdArgList {
				n.Ops[i] = s.nodeOfKind(id, ir.MDValue)
			} else {
				n.Ops[i] = s.optionalNode(id)
			}
		}
	default:
		s.linkSpecialized(n, &nodeLayouts[code], ops)
	}
	if code == mdLocation && s.inFunction && !n.Distinct {
		if s.locations == nil {
			s.locations = map[locationKey]*ir.Metadata{}
		}
		s.locations[locationKey{ops.at(1), ops.at(2), ops.at(3) + 1, ops.at(4), ops.at(5)}] = n
	}
}

func (s *scope) linkSpecialized(n *ir.Metadata, layout *nodeLayout, ops operands) {
	flags := ops.next()
	if n.Distinct = flags&1 != 0; flags&layout.version != layout.version {
		refuseOldDebugInfo(n.Kind)
	}
	var room [24]ir.Field
	fields := room[:0]
	if n.Kind == ir.DIEnumerator {
		fields = s.appendEnumerator(fields, flags, ops)
	}
	for i, each := range layout.fields[:min(len(ops), len(layout.fields))] {
		if field, present := s.field(each, ops[i], flags&layout.sizeFlag != 0); present {
			fields = append(fields, field)
		}
	}
	if layout.flagField != "" && flags&2 != 0 {
		fields = append(fields, ir.Field{Name: layout.flagField, Int: 1})
	}
	if n.Kind == ir.DICompileUnit && ops.at(0)&versionedLanguage != 0 {
		fields[0] = ir.Field{Name: "sourceLanguageName", Int: ops[0] &^ versionedLanguage}
		if version := ops.at(len(layout.fields)); version != 0 {
			fields = append(fields, ir.Field{Name: "sourceLanguageVersion", Int: version})
		}
	}
	n.Fields = carve(&s.fieldSlab, len(fields), 128)
	copy(n.Fields, fields)
}

func (s *scope) appendEnumerator(fields []ir.Field, flags uint64, ops operands) []ir.Field {
	first, name := ops.next(), s.optionalNode(ops.next())
	value := decodeSigned(first)
	if flags&enumeratorIsWide != 0 {
		value = decodeSigned(ops.next())
		if spare := 64 - min(first, 64); flags&2 == 0 {
			value = uint64(int64(value<<spare) >> spare)
		}
	}
	return append(fields, ir.Field{Name: "name", Node: name}, ir.Field{Name: "value", Int: value})
}

func (s *scope) field(layout fieldLayout, coded uint64, sizesAreNodes bool) (field ir.Field, present bool) {
	field.Name = layout.name
	switch layout.storage {
	case asNode:
		field.Node = s.optionalNode(coded)
	case asScope:
		field.Node = s.properNode(coded)
	case asNumber:
		field.Int = coded
	case asSigned:
		field.Int = uint64(int32(coded))
	case asStated:
		field.Int, present = coded, true
	case asOptional:
		field.Int, present = max(coded, 1)-1, coded != 0
	case asBound:
		field.Node, field.Int = numberOrNode(s.optionalNode(coded))
		present = coded != 0
	case asSize:
		if field.Int = coded; sizesAreNodes {
			field.Node, field.Int = numberOrNode(s.optionalNode(coded))
		}
	}
	return field, present || field.Node != nil || field.Int != 0
}

func numberOrNode(n *ir.Metadata) (*ir.Metadata, uint64) {
	if _, isInt := n.AsInt(); isInt {
		return nil, uint64(n.Value.Signed())
	} else if n.Is(ir.DIExpression) && len(n.Ints) == 2 && n.Ints[0] == dwarfOpConsts {
		return nil, n.Ints[1]
	}
	return n, 0
}
