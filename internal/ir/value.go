package ir

import "math/bits"

// Value is a constant, a symbol, a parameter or an instruction. [Op] says which fields it uses.
type Value struct {
	Op       Op
	alignLog uint8 // 0 when no alignment is stated, else its logarithm plus 1
	Flags    Flags
	// ID is dense among the parameters and instructions of a function. A symbol's is its place in the module's list, as
	// of [Module.Renumber]. A constant's means nothing.
	ID   int32
	Type *Type
	Elem *Type
	Args []*Value
	Imm  uint64
	// Loc is an instruction's DILocation.
	Loc  *Metadata
	rare *rare
}

// rare holds what few values have. It is copied on write, so that values can share one.
type rare struct {
	name       string
	attributes *Attributes
	attached   []Attachment
	payload    *payload
}

type payload struct {
	data     []byte
	incoming []*Block
	scope    string
	global   *Global
	function *Function
	asm      *InlineAsm
	debug    DebugRecord // Variable also serves OpMetadata
}

// InlineAsm is the callee of a call of inline assembly.
type InlineAsm struct {
	Text, Constraints string
	SideEffects       bool
}

// DebugRecord is what a debug instruction says about its operands.
type DebugRecord struct {
	Variable   *Metadata // a DILocalVariable, or a DILabel
	Expression *Metadata // a DIExpression; nil for a label
	List       bool      // the operands were a DIArgList
}

func (v *Value) ownRare() *rare {
	own := new(rare)
	if v.rare != nil {
		*own = *v.rare
	}
	v.rare = own
	return own
}

func (v *Value) ownPayload() *payload {
	both := &struct {
		rare
		own payload
	}{own: *v.load()}
	if v.rare != nil {
		both.rare = *v.rare
	}
	both.payload, v.rare = &both.own, &both.rare
	return &both.own
}

var noPayload payload

func (v *Value) load() *payload {
	if v.rare == nil || v.rare.payload == nil {
		return &noPayload
	}
	return v.rare.payload
}

// IsConstant reports whether v belongs to no function: a constant, a constant expression or a symbol.
func (v *Value) IsConstant() bool { return v.Op.is(constant) || v.Flags&FlagConstant != 0 }

// IsUndef reports whether v is undef or poison.
func (v *Value) IsUndef() bool { return v.Op == OpUndef || v.Op == OpPoison }

// Has reports whether v has all of these flags.
func (v *Value) Has(flags Flags) bool { return v.Flags&flags == flags }

// With adds flags to v and returns it.
func (v *Value) With(flags Flags) *Value {
	v.Flags |= flags
	return v
}

// Align returns the stated alignment in bytes, or 0.
func (v *Value) Align() uint64 { return 1 << v.alignLog >> 1 }

// SetAlign states an alignment, a power of two or 0, and returns v.
func (v *Value) SetAlign(align uint64) *Value {
	v.alignLog = uint8(bits.Len64(align))
	return v
}

// Predicate returns the test of a comparison.
func (v *Value) Predicate() Predicate { return Predicate(v.Imm) }

// LocalName returns the name of a parameter or an instruction, or "". It need not be unique.
func (v *Value) LocalName() string {
	if v.rare == nil {
		return ""
	}
	return v.rare.name
}

// SetLocalName names a parameter or an instruction.
func (v *Value) SetLocalName(name string) {
	if name != v.LocalName() {
		v.ownRare().name = name
	}
}

// Attributes returns those of a call, a function or (as Func) a global variable. Nil stands for none.
func (v *Value) Attributes() *Attributes {
	if v.rare == nil {
		return nil
	}
	return v.rare.attributes
}

// SetAttributes sets what [Value.Attributes] returns.
func (v *Value) SetAttributes(attributes *Attributes) {
	if attributes != v.Attributes() {
		v.ownRare().attributes = attributes
	}
}

// Attachments returns the metadata attached to an instruction or a symbol, but for an instruction's Loc.
func (v *Value) Attachments() []Attachment {
	if v.rare == nil {
		return nil
	}
	return v.rare.attached
}

// SetAttachments sets what [Value.Attachments] returns. The slice may be shared.
func (v *Value) SetAttachments(attached []Attachment) {
	if len(attached) > 0 || len(v.Attachments()) > 0 {
		v.ownRare().attached = attached
	}
}

// Attached returns the first attachment of a kind, or nil.
func (v *Value) Attached(kind string) *Metadata {
	for _, each := range v.Attachments() {
		if each.Kind == kind {
			return each.Node
		}
	}
	return nil
}

// Attach replaces the attachments of a kind with node, or with nothing if it is nil.
func (v *Value) Attach(kind string, node *Metadata) {
	var kept []Attachment
	for _, each := range v.Attachments() {
		if each.Kind != kind {
			kept = append(kept, each)
		}
	}
	if node != nil {
		kept = append(kept, Attachment{kind, node})
	}
	v.SetAttachments(kept)
}

// ShareRare gives v all that the setters have given from (name, attributes, attachments, payload), at no cost.
func (v *Value) ShareRare(from *Value) { v.rare = from.rare }

// Data returns the bytes of an [OpConstData] or of a wide [OpConstInt].
func (v *Value) Data() []byte { return v.load().data }

// Incoming returns the blocks from which a phi's Args come. A block with two edges to the phi's may be listed twice.
func (v *Value) Incoming() []*Block { return v.load().incoming }

// SetIncoming sets what [Value.Incoming] returns. The phi owns the slice.
func (v *Value) SetIncoming(blocks []*Block) { v.ownPayload().incoming = blocks }

// AddIncoming adds an edge to a phi.
func (v *Value) AddIncoming(value *Value, from *Block) {
	v.Args = append(v.Args, value)
	v.SetIncoming(append(v.Incoming(), from))
}

// Global returns the variable that v is, or nil.
func (v *Value) Global() *Global { return v.load().global }

// Function returns the function that v is, or nil.
func (v *Value) Function() *Function { return v.load().function }

// Callee returns the function that v calls directly, or nil if v is anything else.
func (v *Value) Callee() *Function {
	if v.Op != OpCall {
		return nil
	}
	return v.Args[0].Function()
}

// CallArgs returns the arguments of a call.
func (v *Value) CallArgs() []*Value { return v.Args[1:] }

// InlineAsm returns the assembly that v is, or nil.
func (v *Value) InlineAsm() *InlineAsm { return v.load().asm }

// NewInlineAsm returns a callee; t is a pointer type.
func NewInlineAsm(t *Type, asm InlineAsm) *Value {
	v := &Value{Op: OpInlineAsm, Type: t}
	v.ownPayload().asm = &asm
	return v
}

// Metadata returns the node that an [OpMetadata] wraps.
func (v *Value) Metadata() *Metadata { return v.load().debug.Variable }

// NewMetadataValue wraps a node as an argument; t is the metadata type.
func NewMetadataValue(t *Type, node *Metadata) *Value {
	v := &Value{Op: OpMetadata, Type: t}
	v.ownPayload().debug.Variable = node
	return v
}

// DebugRecord returns what a debug instruction says.
func (v *Value) DebugRecord() DebugRecord { return v.load().debug }

// SetDebugRecord sets what [Value.DebugRecord] returns.
func (v *Value) SetDebugRecord(record DebugRecord) { v.ownPayload().debug = record }

// Mask returns the lanes that a shuffle picks, with -1 for an undefined one.
func (v *Value) Mask() []int {
	mask := make([]int, v.Type.Len)
	for i := range mask {
		if lane := v.Args[2].Member(uint64(i)); lane.Op == OpConstInt {
			mask[i] = int(lane.Imm)
		} else {
			mask[i] = -1
		}
	}
	return mask
}
