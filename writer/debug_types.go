package writer

import (
	"cmp"
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxDebugList keeps a type's members, enumerators or parameters inside one instruction.
const maxDebugList = 32000

func isDebugType(n *ir.Metadata) bool {
	return n.Is(ir.DIBasicType) || n.Is(ir.DICompositeType) || n.Is(ir.DISubroutineType) || n.Is(ir.DIStringType) ||
		n.Is(ir.DIDerivedType) && !isMember(n)
}

func isMember(n *ir.Metadata) bool {
	tag := n.Int("tag")
	return n.Is(ir.DIDerivedType) && (tag == debuginfo.TagMember || tag == debuginfo.TagVariable || tag == debuginfo.TagInheritance)
}

// isRecord reports whether n is a class, a struct or a union.
func isRecord(n *ir.Metadata) bool {
	_, ok := debuginfo.Composites.ToSPIRV(n.Int("tag"))
	return ok && n.Is(ir.DICompositeType)
}

// debugType always returns a type: spirv-val takes DebugInfoNone in the place of none.
func (d *debugWriter) debugType(n *ir.Metadata) uint32 {
	switch {
	case !isDebugType(n):
		return d.basicType(debuginfo.Void, 0, 0)
	case d.written[n] != 0:
		return d.written[n]
	case isRecord(n):
		return d.record(n)
	case d.depth >= debuginfo.MaxDepth:
		d.omit("types that nest too deeply")
		return d.debugType(nil)
	}
	d.depth++
	id := d.newType(n)
	d.depth--
	d.written[n] = id
	return id
}

func (d *debugWriter) newType(n *ir.Metadata) uint32 {
	switch tag := n.Int("tag"); {
	case n.Is(ir.DISubroutineType):
		return d.functionType(n)
	case n.Is(ir.DIDerivedType):
		return d.derivedType(n)
	case n.Is(ir.DIBasicType):
		return d.basicType(n.Str("name"), n.Int("size"), n.Int("encoding"))
	case tag == debuginfo.TagArray:
		return d.arrayType(n)
	case tag == debuginfo.TagEnumeration:
		return d.enumeration(n)
	}
	d.omit("the layout of strings and variants")
	return d.basicType(n.Str("name"), n.Int("size"), 0)
}

func (d *debugWriter) basicType(name string, size, encoding uint64) uint32 {
	operands := []uint32{d.text(name), d.integer(size), d.literal(uint64(d.lookUp(encoding, debuginfo.Encodings, debuginfo.Encodings200)))}
	if d.set.IsNonSemantic() {
		operands = append(operands, d.literal(0))
	}
	return d.share(spv.ShaderDebugTypeBasic, operands...)
}

func (d *debugWriter) functionType(n *ir.Metadata) uint32 {
	types := d.capped(d.list(n, "types"))
	operands := []uint32{d.flags(n, 0), uint32(d.void)}
	for i, t := range types {
		if i > 0 {
			operands = append(operands, d.debugType(t))
		} else if t != nil {
			operands[1] = d.debugType(t)
		}
	}
	return d.share(spv.ShaderDebugTypeFunction, operands...)
}

func (d *debugWriter) capped(list []*ir.Metadata) []*ir.Metadata {
	if len(list) > maxDebugList {
		d.omit("the ends of very long lists")
	}
	return list[:min(len(list), maxDebugList)]
}

func (d *debugWriter) derivedType(n *ir.Metadata) uint32 {
	tag, base := n.Int("tag"), n.Node("baseType")
	if qualifier, ok := debuginfo.Qualifiers.ToSPIRV(tag); ok {
		return d.share(spv.ShaderDebugTypeQualifier, d.debugType(base), d.literal(uint64(qualifier)))
	}
	switch tag {
	case debuginfo.TagPointer:
		return d.pointerType(n, 0)
	case debuginfo.TagReference:
		return d.pointerType(n, spv.DebugInfoFlagsFlagLValueReference)
	case debuginfo.TagRvalueReference:
		return d.pointerType(n, spv.DebugInfoFlagsFlagRValueReference)
	case debuginfo.TagPointerToMember:
		return d.share(spv.ShaderDebugTypePtrToMember, d.debugType(base), d.debugType(n.Node("extraData")))
	case debuginfo.TagTypedef:
		return d.typedef(n)
	}
	return d.debugType(base)
}

func (d *debugWriter) pointerType(n *ir.Metadata, flags spv.DebugInfoFlags) uint32 {
	class, ok := debuginfo.AddressSpaces.ToSPIRV(n.Int("dwarfAddressSpace"))
	if !ok {
		class = uint32(spv.StorageClassFunction)
	}
	if !d.set.IsNonSemantic() {
		d.needs.AddEnumerant(spv.KindStorageClass, class)
	}
	return d.share(spv.ShaderDebugTypePointer, d.debugType(n.Node("baseType")), d.literal(uint64(class)), d.flags(n, flags))
}

// typedef names a basic type. spirv-val takes no other typedef, so any other stands for its base, which gets the name
// if it has none.
func (d *debugWriter) typedef(n *ir.Metadata) uint32 {
	base := n.Node("baseType")
	for i := 0; i < debuginfo.MaxDepth && base.Is(ir.DIDerivedType) && base.Int("tag") == debuginfo.TagTypedef; i++ {
		base = base.Node("baseType")
	}
	if base != nil && !base.Is(ir.DIBasicType) {
		d.typedefs[base] = cmp.Or(d.typedefs[base], n.Str("name"))
		return d.debugType(base)
	}
	return d.share(spv.ShaderDebugTypedef, slices.Concat([]uint32{d.text(n.Str("name")), d.debugType(base)}, d.position(n), d.parent(n))...)
}

func (d *debugWriter) typeName(n *ir.Metadata) uint32 {
	return d.text(cmp.Or(n.Str("name"), d.typedefs[n]))
}

// arrayType writes an array for each dimension: the Khronos translator reads a second count as a lower bound.
func (d *debugWriter) arrayType(n *ir.Metadata) uint32 {
	const maxComponents = 4 // spirv-val's
	ranges, element := d.list(n, "elements"), debuginfo.Underlying(n.Node("baseType"))
	if n.Int("flags")&debuginfo.FlagVector != 0 && len(ranges) == 1 && element.Is(ir.DIBasicType) {
		if count := d.count(ranges[0]); count > 0 && count <= maxComponents {
			return d.share(spv.ShaderDebugTypeVector, d.debugType(element), d.literal(count))
		}
	}
	if len(ranges) == 0 {
		ranges = []*ir.Metadata{nil}
	}
	id := d.debugType(n.Node("baseType"))
	for _, each := range slices.Backward(ranges[:min(len(ranges), debuginfo.MaxDepth)]) {
		if count := d.count(each); uint32(count) != 0 {
			id = d.share(spv.ShaderDebugTypeArray, id, d.integer(count))
		} else if d.set.IsNonSemantic() {
			id = d.share(spv.ShaderDebugTypeArray, id, d.integer(0))
		} else {
			id = d.share(spv.ShaderDebugTypeArray, id)
		}
	}
	return id
}

// count returns the length of a subrange, or 0 if that is not a constant.
func (d *debugWriter) count(subrange *ir.Metadata) uint64 {
	count, counted := subrange.Field("count")
	lower, hasLower := subrange.Field("lowerBound")
	upper, hasUpper := subrange.Field("upperBound")
	if count.Node != nil || lower.Node != nil || upper.Node != nil || lower.Int != 0 || hasUpper && !hasLower {
		d.omit("array bounds that are computed or do not start at 0")
	}
	if !counted && hasLower && hasUpper && lower.Node == nil && upper.Node == nil {
		count.Int = upper.Int - lower.Int + 1
	}
	if count.Int > math.MaxInt64 {
		return 0
	}
	return count.Int
}

func (d *debugWriter) enumeration(n *ir.Metadata) uint32 {
	const usualSize = 32 // spirv-val wants one even of a declaration
	var underlying uint32
	if base := n.Node("baseType"); base != nil {
		underlying = d.debugType(base)
	} else {
		underlying = d.none()
	}
	size := cmp.Or(uint32(n.Int("size")), usualSize)
	operands := slices.Concat([]uint32{d.typeName(n), underlying}, d.position(n), d.parent(n), []uint32{d.integer(uint64(size)), d.flags(n, 0)})
	for _, each := range d.capped(d.list(n, "elements")) {
		if each.Is(ir.DIEnumerator) {
			operands = append(operands, d.integer(each.Int("value")), d.text(each.Str("name")))
		}
	}
	return d.share(spv.ShaderDebugTypeEnum, operands...)
}

// record writes a class, a struct or a union. In OpenCL.DebugInfo.100 it comes before its members, so they can refer
// to it. In the other sets it comes after them, and they refer to a declaration of it.
func (d *debugWriter) record(n *ir.Metadata) uint32 {
	parent, open := d.open[n]
	if !open && d.depth >= debuginfo.MaxDepth {
		d.later(func() { d.debugType(n) })
		parent, open = d.written[d.unit], true
	}
	if open {
		return d.share(spv.ShaderDebugTypeComposite, d.recordHead(n, parent, spv.DebugInfoFlagsFlagFwdDecl)...)
	}
	d.depth++
	d.open[n] = d.written[d.unit]
	parent = d.parent(n)[0]
	d.open[n] = parent
	operands := d.recordHead(n, parent, 0)
	for _, member := range d.capped(d.list(n, "elements")) {
		if !isMember(member) {
			continue
		}
		id := uint32(d.newID())
		if operands = append(operands, id); d.set.IsNonSemantic() {
			d.member(id, member, n)
		} else {
			d.later(func() { d.member(id, member, n) })
		}
	}
	id := d.add(spv.ShaderDebugTypeComposite, operands...)
	d.depth--
	delete(d.open, n)
	d.written[n] = id
	d.template(id, n)
	return id
}

func (d *debugWriter) recordHead(n *ir.Metadata, parent uint32, flags spv.DebugInfoFlags) []uint32 {
	tag, _ := debuginfo.Composites.ToSPIRV(n.Int("tag"))
	return slices.Concat([]uint32{d.typeName(n), d.literal(uint64(tag))}, d.position(n),
		[]uint32{parent, d.text(n.Str("identifier")), d.integer(n.Int("size")), d.flags(n, flags)})
}

// member writes a field or a base class. In the non-semantic sets spirv-val takes no DebugTypeInheritance, so there a
// base class is a member with no name.
func (d *debugWriter) member(id uint32, n, owner *ir.Metadata) {
	t, size := n.Node("baseType"), n.Int("size")
	if n.Int("tag") == debuginfo.TagInheritance {
		t = debuginfo.Underlying(t)
		if size = t.Int("size"); !d.set.IsNonSemantic() && isRecord(t) && t.Int("tag") != debuginfo.TagUnion && owner.Int("tag") != debuginfo.TagUnion {
			d.put(&d.declarations, id, spv.ShaderDebugTypeInheritance, d.written[owner], d.debugType(t), d.integer(n.Int("offset")), d.integer(size), d.flags(n, 0))
			return
		}
	}
	operands := append([]uint32{d.text(n.Str("name")), d.debugType(t)}, d.position(n)...)
	if !d.set.IsNonSemantic() {
		operands = append(operands, d.written[owner])
	}
	operands = append(operands, d.integer(n.Int("offset")), d.integer(size), d.flags(n, 0))
	if value := d.scalar(n.Node("extraData")); value != 0 && n.Int("flags")&debuginfo.FlagStaticMember != 0 {
		operands = append(operands, value)
	}
	d.written[n] = d.put(&d.declarations, id, spv.ShaderDebugTypeMember, operands...)
}

// scalar returns the OpConstant for a number in metadata, or 0.
func (d *debugWriter) scalar(n *ir.Metadata) uint32 {
	if !n.Is(ir.MDValue) || n.Value == nil {
		return 0
	}
	return d.scalarConstant(n.Value)
}

// scalarConstant returns a number as an OpConstant that needs no new capability, or 0. The type of the variable says
// how many of an integer's bits count.
func (d *debugWriter) scalarConstant(v *ir.Value) uint32 {
	switch {
	case !v.IsNumber() || v.Type.Bits > 64:
		return 0
	case v.Type.IsBool():
		return d.integer(v.Imm)
	case v.Type.Bits == 32 || d.isDeclared(v.Type) && (v.Type.IsInt() || v.Type.Bits == 64):
		return uint32(d.number(v.Type, v.Imm))
	case v.Type.IsInt():
		return d.integer(v.Imm)
	}
	return 0
}

func (d *debugWriter) isDeclared(t *ir.Type) bool {
	return int(t.ID) < len(d.types) && d.types[t.ID] != 0
}

// template gives a record or a function its template arguments. Those in a pack join the others.
func (d *debugWriter) template(target uint32, n *ir.Metadata) {
	if len(n.Node("templateParams").Elements()) == 0 {
		return
	}
	d.later(func() {
		var parameters []*ir.Metadata
		for _, each := range d.list(n, "templateParams") {
			if each.Node("value").Is(ir.MDTuple) {
				parameters = append(parameters, d.list(each, "value")...)
			} else {
				parameters = append(parameters, each)
			}
		}
		operands := []uint32{target}
		for _, each := range d.capped(parameters) {
			value := d.scalar(each.Node("value"))
			if each.Is(ir.DITemplateTypeParameter) {
				value = d.none()
			} else if value == 0 {
				d.omit("template arguments that are neither types nor numbers")
				continue
			}
			head := []uint32{d.text(each.Str("name")), d.debugType(each.Node("type")), value}
			operands = append(operands, d.share(spv.ShaderDebugTypeTemplateParameter, append(head, d.position(each)...)...))
		}
		d.add(spv.ShaderDebugTypeTemplate, operands...)
	})
}
