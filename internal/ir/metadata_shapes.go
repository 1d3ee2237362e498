package ir

import "slices"

type fields = []FieldKey

// nodeShape lists a kind's slots for nodes and for numbers. A field that may be either has one of each. A node gets room for
// the rare ones only when one of them is set.
type nodeShape struct {
	name                                   string
	nodes, rareNodes, numbers, rareNumbers fields
}

var shapes = [MetadataKindCount]nodeShape{
	MDString: {name: "string"}, MDValue: {name: "value"}, MDTuple: {name: "tuple"}, DIArgList: {name: "DIArgList"},
	DIExpression: {name: "DIExpression"},

	DILocation: {name: "DILocation", nodes: fields{FieldScope, FieldInlinedAt}, numbers: fields{FieldLine, FieldColumn},
		rareNumbers: fields{FieldIsImplicitCode}},
	DIFile: {name: "DIFile", nodes: fields{FieldFilename, FieldDirectory, FieldChecksum}, rareNodes: fields{FieldSource},
		numbers: fields{FieldChecksumKind}},
	DICompileUnit: {name: "DICompileUnit", nodes: fields{FieldFile, FieldProducer, FieldFlags, FieldSplitDebugFilename, FieldEnums,
		FieldRetainedTypes, FieldGlobals, FieldImports, FieldMacros, FieldSysroot, FieldSDK}, numbers: fields{FieldLanguage,
		FieldIsOptimized, FieldRuntimeVersion, FieldEmissionKind, FieldDWOID, FieldSplitDebugInlining, FieldDebugInfoForProfiling,
		FieldNameTableKind, FieldRangesBaseAddress, FieldSourceLanguageName, FieldSourceLanguageVersion}},
	DIBasicType: {name: "DIBasicType", nodes: fields{FieldName}, rareNodes: fields{FieldSize},
		numbers: fields{FieldTag, FieldSize, FieldEncoding}, rareNumbers: fields{FieldAlign, FieldFlags}},
	DIStringType: {name: "DIStringType",
		nodes:   fields{FieldName, FieldStringLength, FieldStringLengthExpression, FieldStringLocationExpression, FieldSize},
		numbers: fields{FieldTag, FieldSize, FieldAlign, FieldEncoding}},
	DIDerivedType: {name: "DIDerivedType", nodes: fields{FieldBaseType, FieldName, FieldScope, FieldFile},
		rareNodes:   fields{FieldExtraData, FieldAnnotations, FieldSize, FieldOffset},
		numbers:     fields{FieldTag, FieldLine, FieldSize, FieldOffset, FieldFlags, FieldDWARFAddressSpace},
		rareNumbers: fields{FieldAlign}},
	DICompositeType: {name: "DICompositeType",
		nodes: fields{FieldName, FieldScope, FieldFile, FieldBaseType, FieldElements, FieldTemplateParams, FieldIdentifier},
		rareNodes: fields{FieldVTableHolder, FieldDiscriminator, FieldDataLocation, FieldAssociated, FieldAllocated, FieldRank,
			FieldAnnotations, FieldSize, FieldOffset}, numbers: fields{FieldTag, FieldLine, FieldSize, FieldFlags},
		rareNumbers: fields{FieldAlign, FieldOffset, FieldRuntimeLang, FieldRank}},
	DISubroutineType: {name: "DISubroutineType", nodes: fields{FieldTypes}, numbers: fields{FieldFlags, FieldCC}},
	DISubrange: {name: "DISubrange", rareNodes: fields{FieldCount, FieldLowerBound, FieldUpperBound, FieldStride},
		numbers: fields{FieldCount}, rareNumbers: fields{FieldLowerBound, FieldUpperBound, FieldStride}},
	DIGenericSubrange: {name: "DIGenericSubrange", nodes: fields{FieldCount, FieldLowerBound, FieldUpperBound, FieldStride},
		numbers: fields{FieldCount, FieldLowerBound, FieldUpperBound, FieldStride}},
	DIEnumerator: {name: "DIEnumerator", nodes: fields{FieldName}, numbers: fields{FieldValue, FieldIsUnsigned}},
	DISubprogram: {name: "DISubprogram", nodes: fields{FieldName, FieldLinkageName, FieldScope, FieldFile, FieldType},
		rareNodes: fields{FieldUnit, FieldTemplateParams, FieldDeclaration, FieldRetainedNodes, FieldContainingType,
			FieldThrownTypes, FieldAnnotations, FieldTargetFuncName},
		numbers:     fields{FieldLine, FieldScopeLine, FieldFlags, FieldSPFlags},
		rareNumbers: fields{FieldVirtualIndex, FieldThisAdjustment}},
	DILexicalBlock:     {name: "DILexicalBlock", nodes: fields{FieldScope, FieldFile}, numbers: fields{FieldLine, FieldColumn}},
	DILexicalBlockFile: {name: "DILexicalBlockFile", nodes: fields{FieldScope, FieldFile}, numbers: fields{FieldDiscriminator}},
	DINamespace:        {name: "DINamespace", nodes: fields{FieldName, FieldScope}, numbers: fields{FieldExportSymbols}},
	DIModule: {name: "DIModule", nodes: fields{FieldName, FieldScope, FieldFile, FieldConfigMacros, FieldIncludePath, FieldAPINotes},
		numbers: fields{FieldLine, FieldIsDecl}},
	DICommonBlock:           {name: "DICommonBlock", nodes: fields{FieldName, FieldScope, FieldFile, FieldDeclaration}, numbers: fields{FieldLine}},
	DITemplateTypeParameter: {name: "DITemplateTypeParameter", nodes: fields{FieldName, FieldType}, numbers: fields{FieldDefaulted}},
	DITemplateValueParameter: {name: "DITemplateValueParameter", nodes: fields{FieldName, FieldType, FieldValue},
		numbers: fields{FieldTag, FieldDefaulted}},
	DIGlobalVariable: {name: "DIGlobalVariable", nodes: fields{FieldName, FieldLinkageName, FieldScope, FieldFile, FieldType},
		rareNodes: fields{FieldDeclaration, FieldTemplateParams, FieldAnnotations},
		numbers:   fields{FieldLine, FieldIsLocal, FieldIsDefinition}, rareNumbers: fields{FieldAlign}},
	DIGlobalVariableExpression: {name: "DIGlobalVariableExpression", nodes: fields{FieldVar, FieldExpr}},
	DILocalVariable: {name: "DILocalVariable", nodes: fields{FieldName, FieldScope, FieldFile, FieldType}, rareNodes: fields{FieldAnnotations},
		numbers: fields{FieldLine, FieldArg, FieldFlags}, rareNumbers: fields{FieldAlign}},
	DILabel: {name: "DILabel", nodes: fields{FieldName, FieldScope, FieldFile}, numbers: fields{FieldLine},
		rareNumbers: fields{FieldColumn, FieldIsArtificial}},
	DIImportedEntity: {name: "DIImportedEntity", nodes: fields{FieldEntity, FieldName, FieldScope, FieldFile}, rareNodes: fields{FieldElements},
		numbers: fields{FieldTag, FieldLine}},
	DIMacro:     {name: "DIMacro", nodes: fields{FieldName, FieldValue}, numbers: fields{FieldType, FieldLine}},
	DIMacroFile: {name: "DIMacroFile", nodes: fields{FieldFile, FieldNodes}, numbers: fields{FieldType, FieldLine}},
	DIAssignID:  {name: "DIAssignID"},
}

// slot is where a kind keeps a field: each index is inverted, so that the zero value is past the end of any node.
type slot struct{ notNode, notNumber uint8 }

func (s slot) node() uint32   { return uint32(^s.notNode) }
func (s slot) number() uint32 { return uint32(^s.notNumber) }

var slots [MetadataKindCount][fieldCount]slot

func init() {
	for kind := range shapes {
		shape := &shapes[kind]
		for i := range len(shape.nodes) + len(shape.rareNodes) {
			slots[kind][nthField(shape.nodes, shape.rareNodes, i)].notNode = ^uint8(i)
		}
		for i := range len(shape.numbers) + len(shape.rareNumbers) {
			slots[kind][nthField(shape.numbers, shape.rareNumbers, i)].notNumber = ^uint8(i)
		}
	}
}

func nthField(usual, rare fields, index int) FieldKey {
	if index < len(usual) {
		return usual[index]
	}
	return rare[index-len(usual)]
}

// String returns LLVM's name for a specialized kind.
func (kind MetadataKind) String() string { return shapes[kind].name }

// SpecializedKind returns the kind with fields that LLVM's text calls so, and whether there is one.
func SpecializedKind(name string) (MetadataKind, bool) {
	index := slices.IndexFunc(shapes[DILocation:], func(s nodeShape) bool { return s.name == name })
	return DILocation + MetadataKind(index), index >= 0
}
