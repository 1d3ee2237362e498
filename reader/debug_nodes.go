package reader

import (
	"cmp"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// nodeMaker makes debug metadata on one goroutine.
type nodeMaker struct{ arena ir.NodeArena }

// newNode returns a node with those of the fields that say something.
func (m *nodeMaker) newNode(kind ir.MetadataKind, fields ...ir.Field) *ir.Metadata {
	n := m.arena.Node(kind)
	for _, field := range fields {
		setField(n, field)
	}
	return n
}

// newTuple copies the elements.
func (m *nodeMaker) newTuple(elements []*ir.Metadata) *ir.Metadata {
	n := m.arena.Tuple(len(elements))
	copy(n.Elements(), elements)
	return n
}

// newText returns nil for an empty string.
func (m *nodeMaker) newText(text string) *ir.Metadata {
	if text == "" {
		return nil
	}
	return m.arena.String(text)
}

func (m *nodeMaker) newTextField(name ir.FieldKey, text string) ir.Field {
	return nodeField(name, m.newText(text))
}

func (m *nodeMaker) newFile(path string) *ir.Metadata {
	directory, name := debuginfo.SplitPath(path)
	return m.newNode(ir.DIFile, m.newTextField(ir.FieldFilename, cmp.Or(name, "<unknown>")), m.newTextField(ir.FieldDirectory, directory))
}

func (m *nodeMaker) newLocation(line, number uint32, scope, call *ir.Metadata) *ir.Metadata {
	return m.newNode(ir.DILocation, intField(ir.FieldLine, line), intField(ir.FieldColumn, column(number)), nodeField(ir.FieldScope, scope),
		nodeField(ir.FieldInlinedAt, call))
}

func nodeField(name ir.FieldKey, n *ir.Metadata) ir.Field { return ir.Field{Name: name, Node: n} }

func intField[T uint32 | uint64](name ir.FieldKey, value T) ir.Field {
	return ir.Field{Name: name, Int: uint64(value)}
}

func boolField(name ir.FieldKey, value bool) ir.Field {
	if value {
		return ir.Field{Name: name, Int: 1}
	}
	return ir.Field{Name: name}
}

// setField gives n a field, if that says something.
func setField(n *ir.Metadata, field ir.Field) {
	if field.Node != nil {
		n.SetNode(field.Name, field.Node)
	} else if field.Int != 0 {
		n.SetInt(field.Name, field.Int)
	}
}

// appendTo adds an element to the tuple in a field.
func appendTo(n *ir.Metadata, field ir.FieldKey, element *ir.Metadata) {
	if list := n.Node(field); list != nil {
		list.Append(element)
	} else {
		n.SetNode(field, ir.NewTuple(element))
	}
}
