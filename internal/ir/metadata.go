package ir

import "unsafe"

// MetadataKind is the class of a [Metadata] node.
type MetadataKind uint8

// The kinds of node. From DILocation on they are specialized, and have fields.
const (
	MDString     MetadataKind = iota + 1
	MDValue                   // a constant
	MDTuple                   // elements, of which any may be nil
	DIArgList                 // elements; only the bitcode reader has these, and makes them operands of debug instructions
	DIExpression              // DWARF operations and their operands
	DILocation
	DIFile
	DICompileUnit
	DIBasicType
	DIStringType
	DIDerivedType
	DICompositeType
	DISubroutineType
	DISubrange
	DIGenericSubrange
	DIEnumerator
	DISubprogram
	DILexicalBlock
	DILexicalBlockFile
	DINamespace
	DIModule
	DICommonBlock
	DITemplateTypeParameter
	DITemplateValueParameter
	DIGlobalVariable
	DIGlobalVariableExpression
	DILocalVariable
	DILabel
	DIImportedEntity
	DIMacro
	DIMacroFile
	DIAssignID
	// MetadataKindCount bounds the kinds.
	MetadataKindCount
)

// Kinds of attachment that we read or write.
const (
	AttachDebug = "dbg"       // on a symbol: its DISubprogram or DIGlobalVariableExpression
	AttachLoop  = "llvm.loop" // on the branch that closes a loop
	// AttachDecorations is a tuple of tuples, each an i32 decoration and its operands: integers and strings.
	AttachDecorations = "spirv.Decorations"
	// AttachParamDecorations, on a function, is a tuple with one such tuple of tuples for each parameter.
	AttachParamDecorations = "spirv.ParameterDecorations"
)

// Metadata is a node of the metadata graph, which may have cycles and very long chains. Nodes are not interned. The
// methods that read a node take nil, and a node of another kind, as empty.
//
// C++ with debug information has several nodes for each instruction, so the kinds share two bare arrays in 32 bytes.
type Metadata struct {
	Kind     MetadataKind
	Distinct bool
	stated   uint16 // the slots for numbers that have been set
	place    uint32 // see [NodeTable]

	nodes               **Metadata     // elements, or slots
	data                unsafe.Pointer // a string's bytes, a value, an expression's numbers, or slots
	nodeCount, dataSize uint32         // for a tuple, dataSize is the room in nodes
}

func (n *Metadata) nodeList() []*Metadata { return unsafe.Slice(n.nodes, n.nodeCount) }
func (n *Metadata) numberList() []uint64  { return unsafe.Slice((*uint64)(n.data), n.dataSize) }

// nodeAt and numberAt take an index that is known to be in range.
func (n *Metadata) nodeAt(index uint32) *Metadata {
	return *(**Metadata)(unsafe.Add(unsafe.Pointer(n.nodes), uintptr(index)*unsafe.Sizeof(n)))
}

func (n *Metadata) numberAt(index uint32) uint64 { return *(*uint64)(unsafe.Add(n.data, 8*index)) }

func (n *Metadata) setNodeList(nodes []*Metadata) {
	n.nodes, n.nodeCount = unsafe.SliceData(nodes), uint32(len(nodes))
}

func (n *Metadata) setNumberList(numbers []uint64) {
	n.data, n.dataSize = unsafe.Pointer(unsafe.SliceData(numbers)), uint32(len(numbers))
}

// Attachment is metadata on an instruction or a symbol.
type Attachment struct {
	Kind string
	Node *Metadata
}

// NamedMetadata is a module-level list of nodes.
type NamedMetadata struct {
	Name  string
	Nodes []*Metadata
}

func stringNode(text string) Metadata {
	return Metadata{Kind: MDString, data: unsafe.Pointer(unsafe.StringData(text)), dataSize: uint32(len(text))}
}

func valueNode(v *Value) Metadata { return Metadata{Kind: MDValue, data: unsafe.Pointer(v)} }

// NewString returns a metadata string.
func NewString(text string) *Metadata { return new(stringNode(text)) }

// NewConstant returns a constant as metadata.
func NewConstant(v *Value) *Metadata { return new(valueNode(v)) }

// NewTuple returns a tuple, and keeps the slice.
func NewTuple(elements ...*Metadata) *Metadata {
	n := &Metadata{Kind: MDTuple, dataSize: uint32(len(elements))}
	n.setNodeList(elements)
	return n
}

// NewSelfTuple returns a distinct tuple whose first element is itself, as LLVM makes those of loops and alias scopes.
func NewSelfTuple(rest ...*Metadata) *Metadata {
	n := NewTuple().AsDistinct()
	return n.Append(n).Append(rest...)
}

// NewExpression returns a DIExpression, and keeps the slice.
func NewExpression(steps ...uint64) *Metadata {
	n := &Metadata{Kind: DIExpression}
	n.setNumberList(steps)
	return n
}

// AsDistinct makes n distinct, and returns it.
func (n *Metadata) AsDistinct() *Metadata {
	n.Distinct = true
	return n
}

// Is reports whether n is of this kind.
func (n *Metadata) Is(kind MetadataKind) bool { return n != nil && n.Kind == kind }

// Elements returns those of a tuple or a DIArgList, with no spare capacity.
func (n *Metadata) Elements() []*Metadata {
	if n == nil || n.Kind != MDTuple && n.Kind != DIArgList {
		return nil
	}
	return n.nodeList()
}

// Op returns one element of a tuple, or nil.
func (n *Metadata) Op(index int) *Metadata {
	if elements := n.Elements(); index < len(elements) {
		return elements[index]
	}
	return nil
}

// Append adds elements to a tuple that is still being made, and returns the tuple.
func (n *Metadata) Append(elements ...*Metadata) *Metadata {
	if n.Kind != MDTuple {
		panic(errMisuse(n.Kind, "elements"))
	}
	all := append(unsafe.Slice(n.nodes, n.dataSize)[:n.nodeCount], elements...)
	n.setNodeList(all)
	n.dataSize = uint32(cap(all))
	return n
}

// AsString returns the text of a string node.
func (n *Metadata) AsString() string {
	if !n.Is(MDString) {
		return ""
	}
	return unsafe.String((*byte)(n.data), n.dataSize)
}

// AsValue returns the value that n wraps.
func (n *Metadata) AsValue() *Value {
	if !n.Is(MDValue) {
		return nil
	}
	return (*Value)(n.data)
}

// AsInt returns the integer that n wraps, zero-extended, and whether it wraps one.
func (n *Metadata) AsInt() (uint64, bool) {
	if v := n.AsValue(); v != nil && v.Op == OpConstInt {
		return v.Imm, true
	}
	return 0, false
}

// Steps returns the operations of a DIExpression, each followed by its operands.
func (n *Metadata) Steps() []uint64 {
	if !n.Is(DIExpression) {
		return nil
	}
	return n.numberList()
}

// Remap gives a shallow copy of a node arrays of its own, with an image in the place of each node or value that it holds.
func (n *Metadata) Remap(node func(*Metadata) *Metadata, value func(*Value) *Value) {
	images := make([]*Metadata, n.nodeCount)
	for i, each := range n.nodeList() {
		images[i] = node(each)
	}
	n.setNodeList(images)
	switch {
	case n.Kind == MDValue:
		n.data = unsafe.Pointer(value(n.AsValue()))
	case n.Kind == MDTuple:
		n.dataSize = n.nodeCount
	case n.Kind >= DILocation:
		n.setNumberList(append([]uint64(nil), n.numberList()...))
	}
}

// Clone returns a copy of n that refers to the same nodes.
func (n *Metadata) Clone() *Metadata {
	image := new(*n)
	image.Remap(func(same *Metadata) *Metadata { return same }, func(same *Value) *Value { return same })
	return image
}
