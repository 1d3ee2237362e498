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
	if !n.Is(ir.DIDerivedType) {
		return false
	}
	tag := n.Int(ir.FieldTag)
	return tag == debuginfo.TagMember || tag == debuginfo.TagVariable || tag == debuginfo.TagInheritance
}

// isRecord reports whether n is a class, a struct or a union.
func isRecord(n *ir.Metadata) bool {
	if !n.Is(ir.DICompositeType) {
		return false
	}
	_, ok := debuginfo.Composites.ToSPIRV(n.Int(ir.FieldTag))
	return ok
}

// debugType always returns a type: spirv-val takes DebugInfoNone in the place of none.
func (d *debugWriter) debugType(n *ir.Metadata) uint32 {
	switch known := d.nodes.Find(n); {
	case known != nil && known.isType && known.ids[d.side()] != 0:
		return known.ids[d.side()]
	case !isDebugType(n):
		return d.basicType(debuginfo.Void, 0, 0)
	case isRecord(n):
		return d.record(n)
	case d.depth >= debuginfo.MaxDepth:
		d.cut("types that nest too deeply")
		return d.debugType(nil)
	}
	d.depth++
	id := d.newType(n)
	d.depth--
	d.nodes.At(n).isType = true
	return d.note(n, id)
}

func (d *debugWriter) newType(n *ir.Metadata) uint32 {
	switch tag := n.Int(ir.FieldTag); {
	case n.Is(ir.DISubroutineType):
		return d.functionType(n)
	case n.Is(ir.DIDerivedType):
		return d.derivedType(n)
	case n.Is(ir.DIBasicType):
		return d.basicType(n.Str(ir.FieldName), n.Int(ir.FieldSize), n.Int(ir.FieldEncoding))
	case tag == debuginfo.TagArray:
		return d.arrayType(n)
	case tag == debuginfo.TagEnumeration:
		return d.enumeration(n)
	}
	return d.basicType(n.Str(ir.FieldName), n.Int(ir.FieldSize), 0)
}

func (d *debugWriter) basicType(name string, size, encoding uint64) uint32 {
	operands := append(make([]uint32, 0, 4), d.text(name), d.integer(size), d.literal(uint64(d.lookUp(encoding, debuginfo.Encodings,
		debuginfo.Encodings200))))
	if d.set.IsNonSemantic() {
		operands = append(operands, d.literal(0))
	}
	return d.share(spv.ShaderDebugTypeBasic, operands...)
}

func (d *debugWriter) functionType(n *ir.Metadata) uint32 {
	types := capped(d, d.list(n, ir.FieldTypes))
	operands := append(make([]uint32, 0, 14), d.flags(n, 0), d.void)
	for i, t := range types {
		if i > 0 {
			operands = append(operands, d.debugType(t))
		} else if t != nil {
			operands[1] = d.debugType(t)
		}
	}
	return d.share(spv.ShaderDebugTypeFunction, operands...)
}

func capped[T any](d *debugWriter, list []T) []T {
	if len(list) > maxDebugList {
		d.cut("the ends of very long lists")
	}
	return list[:min(len(list), maxDebugList)]
}

func (d *debugWriter) derivedType(n *ir.Metadata) uint32 {
	tag, base := n.Int(ir.FieldTag), n.Node(ir.FieldBaseType)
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
		return d.share(spv.ShaderDebugTypePtrToMember, d.debugType(base), d.debugType(n.Node(ir.FieldExtraData)))
	case debuginfo.TagTypedef:
		return d.typedef(n)
	}
	return d.debugType(base)
}

func (d *debugWriter) pointerType(n *ir.Metadata, flags spv.DebugInfoFlags) uint32 {
	class, ok := debuginfo.AddressSpaces.ToSPIRV(n.Int(ir.FieldDWARFAddressSpace))
	if !ok {
		class = uint32(spv.StorageClassFunction)
	}
	if !d.set.IsNonSemantic() {
		d.needs.AddEnumerant(spv.KindStorageClass, class)
	}
	return d.share(spv.ShaderDebugTypePointer, d.debugType(n.Node(ir.FieldBaseType)), d.literal(uint64(class)), d.flags(n, flags))
}

func (d *debugWriter) typeName(n *ir.Metadata) uint32 {
	if n.Str(ir.FieldName) == "" {
		return d.text(d.typedefs[n])
	}
	return d.textOf(n, ir.FieldName)
}

// arrayType writes an array for each dimension: the Khronos translator reads a second count as a lower bound.
func (d *debugWriter) arrayType(n *ir.Metadata) uint32 {
	const maxComponents = 4 // spirv-val's
	ranges, element := d.list(n, ir.FieldElements), debuginfo.Underlying(n.Node(ir.FieldBaseType))
	if n.Int(ir.FieldFlags)&debuginfo.FlagVector != 0 && len(ranges) == 1 && element.Is(ir.DIBasicType) {
		if count := d.count(ranges[0]); count > 0 && count <= maxComponents {
			return d.share(spv.ShaderDebugTypeVector, d.debugType(element), d.literal(count))
		}
	}
	if len(ranges) == 0 {
		ranges = []*ir.Metadata{nil}
	}
	id := d.debugType(n.Node(ir.FieldBaseType))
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
	count, counted := subrange.Field(ir.FieldCount)
	lower, hasLower := subrange.Field(ir.FieldLowerBound)
	upper, hasUpper := subrange.Field(ir.FieldUpperBound)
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
	if base := n.Node(ir.FieldBaseType); base != nil {
		underlying = d.debugType(base)
	} else {
		underlying = d.none()
	}
	size := cmp.Or(uint32(n.Int(ir.FieldSize)), usualSize)
	name, at := d.typeName(n), d.position(n)
	operands := []uint32{name, underlying, at.source, at.line, at.column, d.parent(n), d.integer(uint64(size)), d.flags(n, 0)}
	for _, each := range capped(d, d.list(n, ir.FieldElements)) {
		if each.Is(ir.DIEnumerator) {
			operands = append(operands, d.integer(each.Int(ir.FieldValue)), d.textOf(each, ir.FieldName))
		}
	}
	return d.share(spv.ShaderDebugTypeEnum, operands...)
}

// scalar returns the OpConstant for a number or a null pointer in metadata, whose debug type is t, or 0.
func (d *debugWriter) scalar(n, t *ir.Metadata) uint32 {
	v := n.AsValue()
	if v == nil {
		return 0
	}
	if v.Op == ir.OpConstInt && v.Type.Bits < 32 && debuginfo.IsSigned(t) { // readers extend it from the constant's own width
		unused := 32 - v.Type.Bits
		return d.integer(uint64(uint32(int32(v.Imm) << unused >> unused)))
	}
	return d.scalarConstant(v)
}

// scalarConstant returns a number as an OpConstant that needs no new capability, or 0. The type of the variable says
// how many of an integer's bits count.
func (d *debugWriter) scalarConstant(v *ir.Value) uint32 {
	switch {
	case v.Op == ir.OpConstNull && v.Type.IsPointer():
		return d.integer(0)
	case !v.IsNumber() || v.Type.Bits > 64:
		return 0
	case v.Type.IsBool(), v.Type == d.types.I32:
		return d.integer(v.Imm)
	case v.Type.IsInt():
		return d.anyInteger(v)
	case v.Type.Bits == 32:
		return d.number(v.Type, v.Imm)
	case v.Type.Bits == 64:
		d.reliesOnDoubles = true
		if d.hasDoubles {
			return d.number(v.Type, v.Imm)
		}
	}
	return 0
}

// anyInteger gives a constant its own type if the module turns out to have that.
func (d *debugWriter) anyInteger(v *ir.Value) uint32 {
	key := number{v.Type, v.Imm}
	if d.anyIntegers[key] == 0 {
		own, usual := d.number(v.Type, v.Imm), d.integer(v.Imm)
		d.anyIntegers[key] = d.whenJoined(func() ref {
			if d.joined.isDeclared(key.t) {
				return ref(d.resolve(own))
			}
			return ref(d.resolve(usual))
		})
	}
	return d.anyIntegers[key]
}

func (w *writer) isDeclared(t *ir.Type) bool {
	return int(t.ID) < len(w.types) && w.types[t.ID] != 0
}
