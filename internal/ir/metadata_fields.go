package ir

import "github.com/spirvbridge/spirvbridge/internal/fault"

// Field is one field of a specialized node.
//
// A reference or a string is in Node. A number, boolean, DWARF constant or set of flags is in Int, with Node nil;
// a signed one in two's complement. A field that may be either (a subrange's count and bounds, a type's size and offset)
// is in Int whenever it is a constant. A subprogram's old fields (isLocal, isDefinition, isOptimized, virtuality) are
// folded into spFlags. A field that is absent is zero, null or empty, except where LLVM tells absent from zero.
type Field struct {
	Name FieldKey
	Node *Metadata
	Int  uint64
}

// NewNode returns a specialized node. A [NodeArena] is faster for many.
func NewNode(kind MetadataKind, fields ...Field) *Metadata {
	n := &Metadata{Kind: kind}
	for _, field := range fields {
		n.Set(field)
	}
	return n
}

// Node returns the node in a field, or nil.
func (n *Metadata) Node(name FieldKey) *Metadata {
	if n != nil {
		if index := slots[n.Kind][name].node(); index < n.nodeCount && n.Kind >= DILocation {
			return n.nodeAt(index)
		}
	}
	return nil
}

// Int returns the number in a field, or 0.
func (n *Metadata) Int(name FieldKey) uint64 {
	if n != nil {
		if index := slots[n.Kind][name].number(); n.stated>>index&1 != 0 {
			return n.numberAt(index)
		}
	}
	return 0
}

// Str returns the string in a field, or "".
func (n *Metadata) Str(name FieldKey) string { return n.Node(name).AsString() }

// Has reports whether a field is present, be it a number that is zero.
func (n *Metadata) Has(name FieldKey) bool {
	return n != nil && n.stated>>slots[n.Kind][name].number()&1 != 0 || n.Node(name) != nil
}

// Field returns the field of this name, and whether n has it.
func (n *Metadata) Field(name FieldKey) (Field, bool) {
	return Field{name, n.Node(name), n.Int(name)}, n.Has(name)
}

// Set gives a field to a node that is still being made, and returns the node.
func (n *Metadata) Set(field Field) *Metadata {
	if field.Node != nil || slots[n.Kind][field.Name].notNumber == 0 {
		n.SetNode(field.Name, field.Node)
	} else {
		n.SetInt(field.Name, field.Int)
	}
	return n
}

// SetNode is [Metadata.Set] for a node.
func (n *Metadata) SetNode(name FieldKey, node *Metadata) {
	at := slots[n.Kind][name]
	if at.notNode == 0 {
		panic(errMisuse(n.Kind, name.String()))
	}
	if at.node() >= n.nodeCount {
		all := make([]*Metadata, len(shapes[n.Kind].nodes)+len(shapes[n.Kind].rareNodes))
		copy(all, n.nodeList())
		n.setNodeList(all)
	}
	n.nodeList()[at.node()] = node
}

// SetInt is [Metadata.Set] for a number.
func (n *Metadata) SetInt(name FieldKey, value uint64) {
	at := slots[n.Kind][name]
	if at.notNumber == 0 {
		panic(errMisuse(n.Kind, name.String()))
	}
	if at.number() >= n.dataSize {
		all := make([]uint64, len(shapes[n.Kind].numbers)+len(shapes[n.Kind].rareNumbers))
		copy(all, n.numberList())
		n.setNumberList(all)
	}
	n.numberList()[at.number()] = value
	n.stated |= 1 << at.number()
}

//go:noinline
func errMisuse(kind MetadataKind, what string) *fault.Error {
	return fault.New(fault.Internal, "internal error: a %s cannot hold such %s; please report it", kind, what)
}
