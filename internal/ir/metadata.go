package ir

// MetadataKind is the class of a [Metadata] node. For a specialized node it is LLVM's name.
type MetadataKind string

// The kinds of node.
const (
	MDString MetadataKind = "string" // Text
	MDValue  MetadataKind = "value"  // Value, a constant
	MDTuple  MetadataKind = "tuple"  // Ops, of which any may be nil

	DIExpression MetadataKind = "DIExpression" // Ints: DWARF operations and their operands

	DILocation                 MetadataKind = "DILocation"
	DIFile                     MetadataKind = "DIFile"
	DICompileUnit              MetadataKind = "DICompileUnit"
	DIBasicType                MetadataKind = "DIBasicType"
	DIStringType               MetadataKind = "DIStringType"
	DIDerivedType              MetadataKind = "DIDerivedType"
	DICompositeType            MetadataKind = "DICompositeType"
	DISubroutineType           MetadataKind = "DISubroutineType"
	DISubrange                 MetadataKind = "DISubrange"
	DIGenericSubrange          MetadataKind = "DIGenericSubrange"
	DIEnumerator               MetadataKind = "DIEnumerator"
	DISubprogram               MetadataKind = "DISubprogram"
	DILexicalBlock             MetadataKind = "DILexicalBlock"
	DILexicalBlockFile         MetadataKind = "DILexicalBlockFile"
	DINamespace                MetadataKind = "DINamespace"
	DIModule                   MetadataKind = "DIModule"
	DICommonBlock              MetadataKind = "DICommonBlock"
	DITemplateTypeParameter    MetadataKind = "DITemplateTypeParameter"
	DITemplateValueParameter   MetadataKind = "DITemplateValueParameter"
	DIGlobalVariable           MetadataKind = "DIGlobalVariable"
	DIGlobalVariableExpression MetadataKind = "DIGlobalVariableExpression"
	DILocalVariable            MetadataKind = "DILocalVariable"
	DILabel                    MetadataKind = "DILabel"
	DIImportedEntity           MetadataKind = "DIImportedEntity"
	DIMacro                    MetadataKind = "DIMacro"
	DIMacroFile                MetadataKind = "DIMacroFile"
	DIAssignID                 MetadataKind = "DIAssignID"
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
// methods that read a node take nil as empty.
type Metadata struct {
	Kind     MetadataKind
	Distinct bool
	Text     string
	Value    *Value
	Ops      []*Metadata
	Ints     []uint64
	Fields   []Field
}

// Field is one field of a specialized node, under the name that LLVM's text gives it ("scope", "line", "baseType").
//
// A reference or a string is in Node. A number, boolean, DWARF constant or set of flags is in Int, with Node nil;
// a signed one in two's complement. A field that may be either (a subrange's count and bounds, a type's size and offset)
// is in Int whenever it is a constant. A subprogram's old fields (isLocal, isDefinition, isOptimized, virtuality) are
// folded into "spFlags". A field that is absent is zero, null or empty, except where LLVM tells absent from zero.
type Field struct {
	Name string
	Node *Metadata
	Int  uint64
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

// NewString returns a metadata string.
func NewString(text string) *Metadata { return &Metadata{Kind: MDString, Text: text} }

// NewConstant returns a constant as metadata.
func NewConstant(v *Value) *Metadata { return &Metadata{Kind: MDValue, Value: v} }

// NewTuple returns a tuple, and keeps the slice.
func NewTuple(ops ...*Metadata) *Metadata { return &Metadata{Kind: MDTuple, Ops: ops} }

// Is reports whether n is of this kind.
func (n *Metadata) Is(kind MetadataKind) bool { return n != nil && n.Kind == kind }

// Elements returns the operands of a tuple.
func (n *Metadata) Elements() []*Metadata {
	if n == nil {
		return nil
	}
	return n.Ops
}

// Op returns one operand of a tuple, or nil.
func (n *Metadata) Op(index int) *Metadata {
	if index >= len(n.Elements()) {
		return nil
	}
	return n.Ops[index]
}

// AsString returns the text of a string node, and "" for any other.
func (n *Metadata) AsString() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// AsInt returns the integer that n wraps, zero-extended, and whether it wraps one.
func (n *Metadata) AsInt() (uint64, bool) {
	if !n.Is(MDValue) || n.Value == nil || n.Value.Op != OpConstInt {
		return 0, false
	}
	return n.Value.Imm, true
}

// Field returns the field of this name, and whether n has it.
func (n *Metadata) Field(name string) (Field, bool) {
	if n != nil {
		for i := range n.Fields {
			if n.Fields[i].Name == name {
				return n.Fields[i], true
			}
		}
	}
	return Field{}, false
}

// Node returns the node in a field, or nil.
func (n *Metadata) Node(name string) *Metadata {
	field, _ := n.Field(name)
	return field.Node
}

// Int returns the number in a field, or 0.
func (n *Metadata) Int(name string) uint64 {
	field, _ := n.Field(name)
	return field.Int
}

// Str returns the string in a field, or "".
func (n *Metadata) Str(name string) string { return n.Node(name).AsString() }

// Set adds or replaces a field of a node that is still being made, and returns the node.
func (n *Metadata) Set(field Field) *Metadata {
	for i := range n.Fields {
		if n.Fields[i].Name == field.Name {
			n.Fields[i] = field
			return n
		}
	}
	n.Fields = append(n.Fields, field)
	return n
}
