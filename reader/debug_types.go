package reader

import (
	"math"
	"math/bits"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (in debugInstruction) newType() *ir.Metadata {
	switch in.op {
	case spv.ShaderDebugTypeBasic:
		return in.basicType(in.text(0), in.integer(1), in.translate(2, debuginfo.Encodings, debuginfo.Encodings200))
	case spv.ShaderDebugTypePointer:
		return in.pointerType()
	case spv.ShaderDebugTypeQualifier:
		if tag := in.translate(1, debuginfo.Qualifiers); tag != 0 {
			return in.derivedType(tag, in.debugType(0))
		}
		return in.debugType(0)
	case spv.ShaderDebugTypedef:
		return in.placed(5, in.located(2, in.derivedType(debuginfo.TagTypedef, in.debugType(1), in.textField(ir.FieldName, 0))))
	case spv.ShaderDebugTypePtrToMember:
		return in.derivedType(debuginfo.TagPointerToMember, in.debugType(0), nodeField(ir.FieldExtraData, in.someType(1)))
	case spv.ShaderDebugTypeFunction:
		types := in.arena.Tuple(len(in.from(1)))
		for i := range types.Elements() {
			types.Elements()[i] = in.debugType(1 + i)
		}
		return in.newNode(ir.DISubroutineType, intField(ir.FieldFlags, in.flags(0)), nodeField(ir.FieldTypes, types))
	case spv.ShaderDebugTypeVector:
		count := uint64(max(in.literal(1), 1))
		n := in.arrayType(in.someType(0), in.countedRange(count))
		// A vector of three takes the room of four.
		return n.Set(intField(ir.FieldSize, sizeOf(n.Node(ir.FieldBaseType))<<bits.Len64(count-1))).Set(intField(ir.FieldFlags,
			uint64(debuginfo.FlagVector)))
	case spv.ShaderDebugTypeMatrix:
		return in.arrayType(in.someType(0), in.countedRange(uint64(in.literal(1))))
	case spv.ShaderDebugTypeArray:
		return in.arrayType(in.someType(0), in.dimensions(1)...)
	case debuginfo.OpTypeArrayDynamic:
		return in.dynamicArray()
	case debuginfo.OpTypeString:
		return in.newNode(ir.DIStringType, intField(ir.FieldTag, uint32(debuginfo.TagString)), in.textField(ir.FieldName, 0),
			nodeField(ir.FieldStringLength, in.variable(4)), nodeField(ir.FieldStringLengthExpression, in.node(4, ir.DIExpression)),
			nodeField(ir.FieldStringLocationExpression, in.node(2, ir.DIExpression)), intField(ir.FieldSize, in.integer(3)))
	case spv.ShaderDebugTypeEnum:
		return in.enumeration()
	case spv.ShaderDebugTypeComposite:
		return in.record()
	case spv.ShaderDebugTypeTemplate:
		return in.template()
	}
	return nil
}

// debugType returns the type that an operand names. Nil is void.
func (in debugInstruction) debugType(i int) *ir.Metadata {
	id := in.operand(i)
	if class := in.entry(id).class; class == unbuiltEntry || class == parameterEntry {
		if named := in.lookUp(id); named.op == spv.ShaderDebugTypeTemplateParameter {
			return named.node(1, ir.DIBasicType, ir.DICompositeType)
		}
	}
	n := in.node(i, ir.DIDerivedType, ir.DICompositeType, ir.DIBasicType, ir.DISubroutineType, ir.DIStringType)
	if tag := n.Int(ir.FieldTag); tag == debuginfo.TagMember || tag == debuginfo.TagInheritance || tag == debuginfo.TagUnspecified &&
		n.Str(ir.FieldName) == debuginfo.Void {
		return nil
	}
	return n
}

// someType is debugType for where LLVM wants the type of an object.
func (in debugInstruction) someType(i int) *ir.Metadata {
	if n := in.debugType(i); n != nil && !n.Is(ir.DISubroutineType) {
		return n
	}
	return in.basicType(debuginfo.Void, 0, 0)
}

func (m *nodeMaker) basicType(name string, size, encoding uint64) *ir.Metadata {
	tag := uint32(debuginfo.TagBase)
	if encoding == 0 {
		tag = debuginfo.TagUnspecified
	}
	return m.newNode(ir.DIBasicType, intField(ir.FieldTag, tag), m.newTextField(ir.FieldName, name), intField(ir.FieldSize, size),
		intField(ir.FieldEncoding, encoding))
}

func (m *nodeMaker) derivedType(tag uint64, base *ir.Metadata, more ...ir.Field) *ir.Metadata {
	n := m.newNode(ir.DIDerivedType, more...)
	n.SetInt(ir.FieldTag, tag)
	n.SetNode(ir.FieldBaseType, base)
	return n
}

// sizeOf returns a type's size in bits, or 0.
func sizeOf(t *ir.Metadata) uint64 { return debuginfo.Underlying(t).Int(ir.FieldSize) }

func (in debugInstruction) pointerType() *ir.Metadata {
	tag, flags := uint64(debuginfo.TagPointer), in.flags(2)
	if flags&debuginfo.FlagLvalueReference != 0 {
		tag = debuginfo.TagReference
	} else if flags&debuginfo.FlagRvalueReference != 0 {
		tag = debuginfo.TagRvalueReference
	}
	n := in.derivedType(tag, in.debugType(0), intField(ir.FieldSize, in.module.Layout.PointerBits),
		intField(ir.FieldFlags, flags&^(debuginfo.FlagLvalueReference|debuginfo.FlagRvalueReference)))
	if space, ok := debuginfo.AddressSpaces.ToLLVM(in.literal(1)); ok {
		n.Set(intField(ir.FieldDWARFAddressSpace, space))
	}
	return n
}

// unknownCount is LLVM's -1.
const unknownCount = math.MaxUint64

func knownCount(count uint64) uint64 {
	if count == 0 || count > math.MaxInt64 {
		return unknownCount
	}
	return count
}

func (m *nodeMaker) countedRange(count uint64) *ir.Metadata {
	return m.newNode(ir.DISubrange, intField(ir.FieldCount, knownCount(count)))
}

func (m *nodeMaker) arrayType(element *ir.Metadata, ranges ...*ir.Metadata) *ir.Metadata {
	size := sizeOf(element)
	for _, each := range ranges {
		if high, low := bits.Mul64(size, each.Int(ir.FieldCount)); high == 0 && each.Int(ir.FieldCount) != unknownCount {
			size = low
		} else {
			size = 0
		}
	}
	return m.newNode(ir.DICompositeType, intField(ir.FieldTag, uint32(debuginfo.TagArray)), nodeField(ir.FieldBaseType, element),
		intField(ir.FieldSize, size),
		nodeField(ir.FieldElements, ir.NewTuple(ranges...)))
}

// dimensions returns the subranges for the operands from one on.
func (in debugInstruction) dimensions(first int) (ranges []*ir.Metadata) {
	const khronosTranslator = 6 // its number as a generator
	count := len(in.from(first))
	// Outside version 200, that tool puts the lower bounds after the counts, and an upper bound for a count that varies.
	paired := in.source.Generator>>16 == khronosTranslator && in.set != debuginfo.Shader200 && count%2 == 0
	if paired {
		count /= 2
	}
	for i := first; i < first+count; i++ {
		n := in.node(i, ir.DISubrange)
		switch computed := in.computed(i); {
		case n != nil:
			ranges = append(ranges, n)
			continue
		case computed != nil && paired:
			n = in.newNode(ir.DISubrange, nodeField(ir.FieldUpperBound, computed))
		case computed != nil:
			n = in.newNode(ir.DISubrange, nodeField(ir.FieldCount, computed))
		default:
			n = in.countedRange(in.integer(i))
		}
		if paired {
			setField(n, ir.Field{Name: ir.FieldLowerBound, Node: in.computed(i + count), Int: in.integer(i + count)})
		}
		ranges = append(ranges, n)
	}
	if len(ranges) == 0 {
		ranges = append(ranges, in.countedRange(0))
	}
	return ranges
}

// variable returns the local or global variable that an operand names, or nil.
func (in debugInstruction) variable(i int) *ir.Metadata {
	if located := in.node(i, ir.DIGlobalVariableExpression); located != nil {
		return located.Node(ir.FieldVar)
	}
	return in.node(i, ir.DILocalVariable)
}

// computed returns the variable or the expression that an operand names, or nil.
func (in debugInstruction) computed(i int) *ir.Metadata {
	if n := in.node(i, ir.DIExpression); n != nil {
		return n
	}
	return in.variable(i)
}

func (in debugInstruction) subrange() *ir.Metadata {
	n := in.newNode(ir.DISubrange)
	for i, name := range [...]ir.FieldKey{ir.FieldLowerBound, ir.FieldUpperBound, ir.FieldCount, ir.FieldStride} {
		value, constant := in.constant(i)
		bounded := n.Has(ir.FieldUpperBound)
		if computed := in.computed(i); name == ir.FieldCount && !bounded && computed == nil {
			n.SetInt(name, knownCount(value))
		} else if (constant || computed != nil) && (name != ir.FieldCount || !bounded) { // LLVM takes one of the two
			n.Set(ir.Field{Name: name, Node: computed, Int: value})
		}
	}
	return n
}

func (in debugInstruction) dynamicArray() *ir.Metadata {
	n := in.arrayType(in.someType(0), in.dimensions(5)...)
	for i, name := range [...]ir.FieldKey{ir.FieldDataLocation, ir.FieldAssociated, ir.FieldAllocated} {
		setField(n, nodeField(name, in.computed(1+i)))
	}
	setField(n, nodeField(ir.FieldRank, in.node(4, ir.DIExpression)))
	return n
}

func (in debugInstruction) enumeration() *ir.Metadata {
	const first, usualSize = 8, 32
	base, size := in.debugType(1), in.integer(6)
	unsigned := debuginfo.Underlying(base).Int(ir.FieldEncoding) != 0 && !debuginfo.IsSigned(base)
	var enumerators []*ir.Metadata
	for i := first; i+1 < in.operandCount(); i += 2 {
		value := in.integer(i)
		if !unsigned && base != nil && size == usualSize {
			value = uint64(int32(value))
		}
		if name := in.textField(ir.FieldName, i+1); name.Node != nil {
			enumerators = append(enumerators, in.newNode(ir.DIEnumerator, name, intField(ir.FieldValue, value), boolField(ir.FieldIsUnsigned, unsigned)))
		}
	}
	return in.placed(5, in.located(2, in.newNode(ir.DICompositeType, intField(ir.FieldTag, uint32(debuginfo.TagEnumeration)), in.textField(ir.FieldName, 0),
		nodeField(ir.FieldBaseType, base), intField(ir.FieldSize, size), intField(ir.FieldFlags, in.flags(7)&^debuginfo.FlagVector),
		nodeField(ir.FieldElements, ir.NewTuple(enumerators...)))))
}

// recordKey is what the declaration and the definition of a DebugTypeComposite share: all but the parent and the flags.
type recordKey [7]uint32

func (in debugInstruction) recordKey() recordKey {
	return recordKey{in.operand(0), in.operand(1), in.operand(2), in.operand(3), in.operand(4), in.operand(6), in.operand(7)}
}

func (in debugInstruction) noteDefinition() {
	if in.flags(8)&debuginfo.FlagForward != 0 {
		return
	}
	if in.set.IsNonSemantic() && in.text(6) != "" {
		in.identified[in.operand(6)] = in.id
	}
	if _, ambiguous := in.definitions[in.recordKey()]; ambiguous {
		in.definitions[in.recordKey()] = 0
	} else {
		in.definitions[in.recordKey()] = in.id
	}
}

// record reads a class, a struct or a union. What may lead back to it waits.
func (in debugInstruction) record() *ir.Metadata {
	const firstMember = 9
	flags, tag := in.flags(8), in.translate(1, debuginfo.Composites)
	if definition := in.definitions[in.recordKey()]; definition != 0 && flags&debuginfo.FlagForward != 0 {
		return in.build(definition) // the declaration only stood in for a forward reference
	}
	if twin := in.identified[in.operand(6)]; twin != 0 && !in.set.IsNonSemantic() {
		return in.build(twin) // a base class, which version 200 describes in both sets
	}
	if tag == 0 {
		tag = debuginfo.TagStructure
	}
	n := in.located(2, in.newNode(ir.DICompositeType, intField(ir.FieldTag, tag), in.textField(ir.FieldName, 0), intField(ir.FieldSize, in.integer(7)),
		intField(ir.FieldFlags, flags), in.textField(ir.FieldIdentifier, 6)))
	n.Distinct = flags&debuginfo.FlagForward == 0
	in.later(func() {
		in.placed(5, n)
		elements := make([]*ir.Metadata, 0, 16)
		for i := firstMember; i < in.operandCount(); i++ {
			element := in.node(i, ir.DIDerivedType, ir.DISubprogram)
			if tag := element.Int(ir.FieldTag); (tag == debuginfo.TagMember || tag == debuginfo.TagInheritance) && element.Node(ir.FieldScope) == nil {
				elements = append(elements, element.Set(nodeField(ir.FieldScope, n)))
			} else if element.Is(ir.DISubprogram) && !element.Distinct {
				elements = append(elements, element)
				in.facts.At(element).taken = true
			}
		}
		if len(elements) > 0 {
			n.SetNode(ir.FieldElements, in.newTuple(elements))
		}
	})
	return n
}

// member reads a field, whose record gives it its scope.
func (in debugInstruction) member() *ir.Metadata {
	at := 6
	if in.set.IsNonSemantic() { // it has no Parent
		at--
	}
	t, offset, size, flags := in.someType(1), in.integer(at), in.integer(at+1), in.flags(at+2)
	// Where spirv-val takes no DebugTypeInheritance, a base class is a field with no name and no line.
	if in.text(0) == "" && in.literal(3) == 0 && t.Is(ir.DICompositeType) && t.Str(ir.FieldName) != "" && in.set == debuginfo.Shader100 {
		return in.derivedType(debuginfo.TagInheritance, t, intField(ir.FieldOffset, offset), intField(ir.FieldFlags, flags))
	}
	var extra *ir.Metadata
	if whole := sizeOf(t); flags&debuginfo.FlagStaticMember != 0 {
		extra = in.scalar(at + 3)
	} else if size != 0 && size < whole && whole <= 128 {
		flags, extra = flags|debuginfo.FlagBitField, ir.NewConstant(ir.FromBits(in.types.I64, offset-offset%whole))
	}
	return in.located(2, in.derivedType(debuginfo.TagMember, t, in.textField(ir.FieldName, 0), intField(ir.FieldSize, size),
		intField(ir.FieldOffset, offset),
		intField(ir.FieldFlags, flags), nodeField(ir.FieldExtraData, extra)))
}

func (in debugInstruction) inheritance() *ir.Metadata {
	at := 0
	if in.operandCount() > 4 { // it has a Child
		at++
	}
	return in.derivedType(debuginfo.TagInheritance, in.someType(at), intField(ir.FieldOffset, in.integer(at+1)), intField(ir.FieldFlags, in.flags(at+3)))
}

// template stands for its target, which it gives its parameters.
func (in debugInstruction) template() *ir.Metadata {
	target := in.node(0, ir.DICompositeType, ir.DISubprogram)
	if target == nil {
		return nil
	}
	in.later(func() { target.Set(nodeField(ir.FieldTemplateParams, in.templateParameters(1))) })
	return target
}

// templateParameters returns those among the operands from one on, as a tuple.
func (in debugInstruction) templateParameters(first int) *ir.Metadata {
	parameters := make([]*ir.Metadata, 0, 8)
	for i := first; i < in.operandCount(); i++ {
		if n := in.node(i, ir.DITemplateTypeParameter, ir.DITemplateValueParameter); n != nil {
			parameters = append(parameters, n)
		}
	}
	return in.newTuple(parameters)
}

// packOrTemplate reads a pack of arguments, or one that is a template. The operands tell which, since the Khronos
// translator swaps the two opcodes.
func (in debugInstruction) packOrTemplate() *ir.Metadata {
	const firstInPack = 4
	tag, value := uint32(debuginfo.TagTemplateTemplate), in.textField(ir.FieldValue, 1)
	if value.Node == nil {
		tag, value = debuginfo.TagTemplatePack, nodeField(ir.FieldValue, in.templateParameters(firstInPack))
	}
	return in.newNode(ir.DITemplateValueParameter, intField(ir.FieldTag, tag), in.textField(ir.FieldName, 0), value)
}

func (in debugInstruction) templateParameter() *ir.Metadata {
	name, t := in.textField(ir.FieldName, 0), nodeField(ir.FieldType, in.debugType(1))
	if value := in.scalar(2); value != nil {
		return in.newNode(ir.DITemplateValueParameter, intField(ir.FieldTag, uint32(debuginfo.TagTemplateValue)), name, t, nodeField(ir.FieldValue, value))
	}
	return in.newNode(ir.DITemplateTypeParameter, name, t)
}
