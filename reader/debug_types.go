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
		return basicType(in.text(0), in.integer(1), in.translate(2, debuginfo.Encodings, debuginfo.Encodings200))
	case spv.ShaderDebugTypePointer:
		return in.pointerType()
	case spv.ShaderDebugTypeQualifier:
		if tag := in.translate(1, debuginfo.Qualifiers); tag != 0 {
			return derivedType(tag, in.debugType(0))
		}
		return in.debugType(0)
	case spv.ShaderDebugTypedef:
		return in.placed(5, in.located(2, derivedType(debuginfo.TagTypedef, in.debugType(1), textField("name", in.text(0)))))
	case spv.ShaderDebugTypePtrToMember:
		return derivedType(debuginfo.TagPointerToMember, in.debugType(0), nodeField("extraData", in.someType(1)))
	case spv.ShaderDebugTypeFunction:
		types := make([]*ir.Metadata, len(in.from(1)))
		for i := range types {
			types[i] = in.debugType(1 + i)
		}
		return newNode(ir.DISubroutineType, intField("flags", in.flags(0)), nodeField("types", ir.NewTuple(types...)))
	case spv.ShaderDebugTypeVector:
		count := uint64(max(in.literal(1), 1))
		n := arrayType(in.someType(0), countedRange(count))
		// A vector of three takes the room of four.
		return n.Set(intField("size", sizeOf(n.Node("baseType"))<<bits.Len64(count-1))).Set(intField("flags", uint64(debuginfo.FlagVector)))
	case spv.ShaderDebugTypeMatrix:
		return arrayType(in.someType(0), countedRange(uint64(in.literal(1))))
	case spv.ShaderDebugTypeArray:
		return arrayType(in.someType(0), in.dimensions(1)...)
	case debuginfo.OpTypeArrayDynamic:
		return in.dynamicArray()
	case debuginfo.OpTypeString:
		return newNode(ir.DIStringType, intField("tag", uint32(debuginfo.TagString)), textField("name", in.text(0)),
			nodeField("stringLength", in.variable(4)), nodeField("stringLengthExpression", in.node(4, ir.DIExpression)),
			nodeField("stringLocationExpression", in.node(2, ir.DIExpression)), intField("size", in.integer(3)))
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
	if in.lookUp(in.operand(i)).op == spv.ShaderDebugTypeTemplateParameter {
		return in.lookUp(in.operand(i)).node(1, ir.DIBasicType, ir.DICompositeType)
	}
	n := in.node(i, ir.DIBasicType, ir.DIDerivedType, ir.DICompositeType, ir.DISubroutineType, ir.DIStringType)
	if tag := n.Int("tag"); tag == debuginfo.TagMember || tag == debuginfo.TagInheritance || tag == debuginfo.TagUnspecified && n.Str("name") == debuginfo.Void {
		return nil
	}
	return n
}

// someType is debugType for where LLVM wants the type of an object.
func (in debugInstruction) someType(i int) *ir.Metadata {
	if n := in.debugType(i); n != nil && !n.Is(ir.DISubroutineType) {
		return n
	}
	return basicType(debuginfo.Void, 0, 0)
}

func basicType(name string, size, encoding uint64) *ir.Metadata {
	tag := uint32(debuginfo.TagBase)
	if encoding == 0 {
		tag = debuginfo.TagUnspecified
	}
	return newNode(ir.DIBasicType, intField("tag", tag), textField("name", name), intField("size", size), intField("encoding", encoding))
}

func derivedType(tag uint64, base *ir.Metadata, more ...ir.Field) *ir.Metadata {
	return newNode(ir.DIDerivedType, append(more, intField("tag", tag), nodeField("baseType", base))...)
}

// sizeOf returns a type's size in bits, or 0.
func sizeOf(t *ir.Metadata) uint64 { return debuginfo.Underlying(t).Int("size") }

func (in debugInstruction) pointerType() *ir.Metadata {
	tag, flags := uint64(debuginfo.TagPointer), in.flags(2)
	if flags&debuginfo.FlagLvalueReference != 0 {
		tag = debuginfo.TagReference
	} else if flags&debuginfo.FlagRvalueReference != 0 {
		tag = debuginfo.TagRvalueReference
	}
	n := derivedType(tag, in.debugType(0), intField("size", in.module.Layout.PointerBits),
		intField("flags", flags&^(debuginfo.FlagLvalueReference|debuginfo.FlagRvalueReference)))
	if space, ok := debuginfo.AddressSpaces.ToLLVM(in.literal(1)); ok {
		n.Set(intField("dwarfAddressSpace", space))
	}
	return n
}

// unknownCount is LLVM's -1.
const unknownCount = math.MaxUint64

func countedRange(count uint64) *ir.Metadata {
	if count == 0 || count > math.MaxInt64 {
		count = unknownCount
	}
	return newNode(ir.DISubrange, intField("count", count))
}

func arrayType(element *ir.Metadata, ranges ...*ir.Metadata) *ir.Metadata {
	size := sizeOf(element)
	for _, each := range ranges {
		if high, low := bits.Mul64(size, each.Int("count")); high == 0 && each.Int("count") != unknownCount {
			size = low
		} else {
			size = 0
		}
	}
	return newNode(ir.DICompositeType, intField("tag", uint32(debuginfo.TagArray)), nodeField("baseType", element), intField("size", size),
		nodeField("elements", ir.NewTuple(ranges...)))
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
			n = newNode(ir.DISubrange, nodeField("upperBound", computed))
		case computed != nil:
			n = newNode(ir.DISubrange, nodeField("count", computed))
		default:
			n = countedRange(in.integer(i))
		}
		if paired {
			setField(n, ir.Field{Name: "lowerBound", Node: in.computed(i + count), Int: in.integer(i + count)})
		}
		ranges = append(ranges, n)
	}
	if len(ranges) == 0 {
		ranges = append(ranges, countedRange(0))
	}
	return ranges
}

// variable returns the local or global variable that an operand names, or nil.
func (in debugInstruction) variable(i int) *ir.Metadata {
	if located := in.node(i, ir.DIGlobalVariableExpression); located != nil {
		return located.Node("var")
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
	n := newNode(ir.DISubrange)
	for i, name := range [...]string{"lowerBound", "upperBound", "count", "stride"} {
		value, constant := in.constant(i)
		_, bounded := n.Field("upperBound")
		if computed := in.computed(i); name == "count" && !bounded && computed == nil {
			n.Set(countedRange(value).Fields[0])
		} else if (constant || computed != nil) && (name != "count" || !bounded) { // LLVM takes one of the two
			n.Set(ir.Field{Name: name, Node: computed, Int: value})
		}
	}
	return n
}

func (in debugInstruction) dynamicArray() *ir.Metadata {
	n := arrayType(in.someType(0), in.dimensions(5)...)
	for i, name := range [...]string{"dataLocation", "associated", "allocated"} {
		setField(n, nodeField(name, in.computed(1+i)))
	}
	setField(n, nodeField("rank", in.node(4, ir.DIExpression)))
	return n
}

func (in debugInstruction) enumeration() *ir.Metadata {
	const first, usualSize = 8, 32
	base, size := in.debugType(1), in.integer(6)
	unsigned := debuginfo.Underlying(base).Int("encoding") != 0 && !debuginfo.IsSigned(base)
	var enumerators []*ir.Metadata
	for i := first; i+1 < len(in.operands); i += 2 {
		value := in.integer(i)
		if !unsigned && base != nil && size == usualSize {
			value = uint64(int32(value))
		}
		if name := in.text(i + 1); name != "" {
			enumerators = append(enumerators, newNode(ir.DIEnumerator, textField("name", name), intField("value", value), boolField("isUnsigned", unsigned)))
		}
	}
	return in.placed(5, in.located(2, newNode(ir.DICompositeType, intField("tag", uint32(debuginfo.TagEnumeration)), textField("name", in.text(0)),
		nodeField("baseType", base), intField("size", size), intField("flags", in.flags(7)&^debuginfo.FlagVector), nodeField("elements", ir.NewTuple(enumerators...)))))
}

func boolField(name string, value bool) ir.Field {
	if value {
		return ir.Field{Name: name, Int: 1}
	}
	return ir.Field{Name: name}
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
	n := in.located(2, newNode(ir.DICompositeType, intField("tag", tag), textField("name", in.text(0)), intField("size", in.integer(7)),
		intField("flags", flags), textField("identifier", in.text(6))))
	n.Distinct = flags&debuginfo.FlagForward == 0
	in.later(func() {
		in.placed(5, n)
		for i := firstMember; i < len(in.operands); i++ {
			element := in.node(i, ir.DIDerivedType, ir.DISubprogram)
			if tag := element.Int("tag"); (tag == debuginfo.TagMember || tag == debuginfo.TagInheritance) && element.Node("scope") == nil {
				appendTo(n, "elements", element.Set(nodeField("scope", n)))
			} else if element.Is(ir.DISubprogram) && !element.Distinct {
				appendTo(n, "elements", element)
				in.listed[element] = true
			}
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
	if in.text(0) == "" && in.literal(3) == 0 && t.Is(ir.DICompositeType) && t.Str("name") != "" && in.set == debuginfo.Shader100 {
		return derivedType(debuginfo.TagInheritance, t, intField("offset", offset), intField("flags", flags))
	}
	var extra *ir.Metadata
	if whole := sizeOf(t); flags&debuginfo.FlagStaticMember != 0 {
		extra = in.scalar(at + 3)
	} else if size != 0 && size < whole && whole <= 128 {
		flags, extra = flags|debuginfo.FlagBitField, ir.NewConstant(ir.FromBits(in.types.I64, offset-offset%whole))
	}
	return in.located(2, derivedType(debuginfo.TagMember, t, textField("name", in.text(0)), intField("size", size), intField("offset", offset),
		intField("flags", flags), nodeField("extraData", extra)))
}

func (in debugInstruction) inheritance() *ir.Metadata {
	at := 0
	if len(in.operands) > 4 { // it has a Child
		at++
	}
	return derivedType(debuginfo.TagInheritance, in.someType(at), intField("offset", in.integer(at+1)), intField("flags", in.flags(at+3)))
}

// template stands for its target, which it gives its parameters.
func (in debugInstruction) template() *ir.Metadata {
	target := in.node(0, ir.DICompositeType, ir.DISubprogram)
	if target == nil {
		return nil
	}
	in.later(func() { target.Set(nodeField("templateParams", in.templateParameters(1))) })
	return target
}

// templateParameters returns those among the operands from one on, as a tuple.
func (in debugInstruction) templateParameters(first int) *ir.Metadata {
	var parameters []*ir.Metadata
	for i := first; i < len(in.operands); i++ {
		if n := in.node(i, ir.DITemplateTypeParameter, ir.DITemplateValueParameter); n != nil {
			parameters = append(parameters, n)
		}
	}
	return ir.NewTuple(parameters...)
}

// packOrTemplate reads a pack of arguments, or one that is a template. The operands tell which, since the Khronos
// translator swaps the two opcodes.
func (in debugInstruction) packOrTemplate() *ir.Metadata {
	const firstInPack = 4
	tag, value := uint32(debuginfo.TagTemplateTemplate), textField("value", in.text(1))
	if value.Node == nil {
		tag, value = debuginfo.TagTemplatePack, nodeField("value", in.templateParameters(firstInPack))
	}
	return newNode(ir.DITemplateValueParameter, intField("tag", tag), textField("name", in.text(0)), value)
}

func (in debugInstruction) templateParameter() *ir.Metadata {
	name, t := textField("name", in.text(0)), nodeField("type", in.debugType(1))
	if value := in.scalar(2); value != nil {
		return newNode(ir.DITemplateValueParameter, intField("tag", uint32(debuginfo.TagTemplateValue)), name, t, nodeField("value", value))
	}
	return newNode(ir.DITemplateTypeParameter, name, t)
}
