package ir

import (
	"bytes"
	"slices"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A Decoration is an entry of [AttachDecorations].
type Decoration struct{ *Metadata }

// NewDecoration returns a decoration whose operands are numbers.
func NewDecoration(types *Types, kind spv.Decoration, operands ...uint32) Decoration {
	node := NewTuple(NewConstant(FromBits(types.I32, uint64(kind))))
	for _, operand := range operands {
		node.Append(NewConstant(FromBits(types.I32, uint64(operand))))
	}
	return Decoration{node}
}

// WithText returns d with a string as a further operand.
func (d Decoration) WithText(text string) Decoration {
	return Decoration{NewTuple(append(d.Elements(), NewString(text))...)}
}

// Kind says which decoration d is.
func (d Decoration) Kind() spv.Decoration {
	kind, _ := d.Op(0).AsInt()
	return spv.Decoration(kind)
}

// Number returns an operand that is a number, or 0.
func (d Decoration) Number(index int) uint32 {
	number, _ := d.Op(1 + index).AsInt()
	return uint32(number)
}

// Text returns an operand that is a string, or "".
func (d Decoration) Text(index int) string { return d.Op(1 + index).AsString() }

// IsCacheControl reports whether d says how accesses through a pointer use one level of cache. Drivers look for it on
// the very operand of the access.
func (d Decoration) IsCacheControl() bool {
	return d.Kind() == spv.DecorationCacheControlLoadINTEL || d.Kind() == spv.DecorationCacheControlStoreINTEL
}

// DecorationsIn returns the entries of a list of the form of [AttachDecorations], which may be nil.
func DecorationsIn(list *Metadata) []Decoration {
	var decorations []Decoration
	for _, entry := range list.Elements() {
		decorations = append(decorations, Decoration{entry})
	}
	return decorations
}

// DecorationList is the inverse of [DecorationsIn].
func DecorationList(decorations ...Decoration) *Metadata {
	if len(decorations) == 0 {
		return nil
	}
	list := NewTuple()
	for _, each := range decorations {
		list.Append(each.Metadata)
	}
	return list
}

// Decorations returns those of an instruction or a symbol.
func (v *Value) Decorations() []Decoration { return DecorationsIn(v.Attached(AttachDecorations)) }

// IsDecorated reports whether an instruction or a symbol has a decoration of this kind.
func (v *Value) IsDecorated(kind spv.Decoration) bool {
	return slices.ContainsFunc(v.Attached(AttachDecorations).Elements(), func(entry *Metadata) bool { return Decoration{entry}.Kind() == kind })
}

// Decorate adds decorations to an instruction or a symbol, and returns it.
func (v *Value) Decorate(decorations ...Decoration) *Value {
	if len(decorations) > 0 {
		v.Attach(AttachDecorations, DecorationList(append(v.Decorations(), decorations...)...))
	}
	return v
}

// CacheControls returns those of a pointer that an instruction computes.
func (v *Value) CacheControls() []Decoration {
	return slices.DeleteFunc(v.Decorations(), func(d Decoration) bool { return !d.IsCacheControl() })
}

// Decorated adds a copy of a pointer that has these decorations, so that they hold for the uses of the copy alone.
func (b *Builder) Decorated(pointer *Value, decorations ...Decoration) *Value {
	return b.GEP(b.Types.I8, pointer, b.I32(0)).Decorate(decorations...)
}

// IsTuning reports whether a decoration only tells a device how to be fast: its caches, its arithmetic's accuracy, or
// the memories and pipelines of an FPGA. A module computes the same without it.
func IsTuning(kind spv.Decoration) bool {
	info := spv.KindDecoration.Enumerant(uint32(kind))
	if info == nil || len(info.Capabilities) == 0 {
		return false
	}
	switch info.Capabilities[0] {
	case spv.CapabilityCacheControlsINTEL, spv.CapabilityFPMaxErrorINTEL, spv.CapabilityFPGAMemoryAttributesINTEL,
		spv.CapabilityFPGAMemoryAccessesINTEL, spv.CapabilityFPGAClusterAttributesINTEL, spv.CapabilityFPGAClusterAttributesV2INTEL,
		spv.CapabilityLoopFuseINTEL, spv.CapabilityFPGADSPControlINTEL, spv.CapabilityFPGAInvocationPipeliningAttributesINTEL,
		spv.CapabilityFPGABufferLocationINTEL, spv.CapabilityFPGALatencyControlINTEL, spv.CapabilityFPGAArgumentInterfacesINTEL,
		spv.CapabilityRuntimeAlignedAttributeINTEL:
		return true
	}
	return false
}

// IsVectorCompute reports whether f is ESIMD: one work-item's code with vectors as wide as the device.
func (f *Function) IsVectorCompute() bool {
	return f.IsDecorated(spv.DecorationVectorComputeFunctionINTEL)
}

// IsPerThread reports whether g is an ESIMD variable of which each thread has its own.
func (g *Global) IsPerThread() bool {
	return g.Type.Space == SpacePrivate && g.IsDecorated(spv.DecorationVectorComputeVariableINTEL)
}

// AttachAccessControls is in source form only. It lists the cache controls of a load, a store or a call, each followed
// by the index of the operand that it is for.
const AttachAccessControls = "spirv.DecorationCacheControlINTEL"

// NoteAttachment is how a parser tells of each kind of attachment that the module may have.
func (m *Module) NoteAttachment(kind string) {
	if kind == AttachDecorations || kind == AttachAccessControls {
		m.decorated.Store(true)
	}
}

// MayBeDecorated reports whether a parser has noted an attachment that holds decorations. Few modules have one.
func (m *Module) MayBeDecorated() bool { return m.decorated.Load() }

// StringAt returns the text of the C string that is the variable at an address, and whether there is one.
func StringAt(address *Value) (string, bool) {
	isOffset := func(index *Value) bool { return !index.IsZero() }
	for address.IsConstant() && (address.Op.IsCast() || address.Op == OpGEP && !slices.ContainsFunc(address.Args[1:], isOffset)) {
		address = address.Args[0]
	}
	g := address.Global()
	if g == nil || g.Init == nil || g.Init.Op != OpConstData && g.Init.Op != OpConstNull {
		return "", false
	}
	text, _, _ := bytes.Cut(g.Init.Data(), []byte{0})
	return string(text), true
}
