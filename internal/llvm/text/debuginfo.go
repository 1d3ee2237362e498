package text

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// debugConstant is a named number of DWARF or of LLVM's debug information.
type debugConstant struct {
	name  string
	value uint64
}

// debugFamily is the constants that one field takes.
type debugFamily struct {
	prefix    string
	constants []debugConstant
	// portable is the highest value whose name every LLVM knows. Numbers stand for the others.
	portable uint64
	flags    bool
}

var (
	tagFamily        = debugFamily{prefix: "DW_TAG_", constants: dwarfTags[:], portable: 0x4109}
	encodingFamily   = debugFamily{prefix: "DW_ATE_", constants: dwarfEncodings[:], portable: 0x12}
	languageFamily   = debugFamily{prefix: "DW_LANG_", constants: dwarfLanguages[:], portable: 0x25}
	conventionFamily = debugFamily{prefix: "DW_CC_", constants: dwarfConventions[:], portable: 0xc6}
	operationFamily  = debugFamily{prefix: "DW_OP_", constants: dwarfOperations[:], portable: 0x1005}
	flagFamily       = debugFamily{prefix: "DIFlag", constants: debugFlags[:], portable: 1 << 29, flags: true}
	spFlagFamily     = debugFamily{prefix: "DISPFlag", constants: subprogramFlags[:], portable: 1 << 11, flags: true}
	checksumFamily   = debugFamily{prefix: "CSK_", constants: []debugConstant{{"MD5", 1}, {"SHA1", 2}, {"SHA256", 3}}, portable: 3}
	macroFamily      = debugFamily{prefix: "DW_MACINFO_", portable: 4,
		constants: []debugConstant{{"define", 1}, {"undef", 2}, {"start_file", 3}, {"end_file", 4}, {"vendor_ext", 0xff}}}
	emissionFamily = debugFamily{portable: 3,
		constants: []debugConstant{{"NoDebug", 0}, {"FullDebug", 1}, {"LineTablesOnly", 2}, {"DebugDirectivesOnly", 3}}}
	nameTableFamily = debugFamily{constants: []debugConstant{{"Default", 0}, {"GNU", 1}, {"None", 2}, {"Apple", 3}}, portable: 2}

	debugFamilies = [...]*debugFamily{&tagFamily, &flagFamily, &spFlagFamily, &operationFamily, &encodingFamily, &languageFamily,
		&conventionFamily, &checksumFamily, &macroFamily, &emissionFamily, &nameTableFamily,
		{prefix: "DW_LNAME_", constants: dwarfLanguageNames[:]},
		{prefix: "DW_VIRTUALITY_", constants: []debugConstant{{"none", 0}, {"virtual", 1}, {"pure_virtual", 2}}},
		{prefix: "DW_APPLE_ENUM_KIND_", constants: []debugConstant{{"Closed", 0}, {"Open", 1}}}}
)

// The constants that the code needs.
const (
	operationDeref    = 0x06
	operationFragment = 0x1000
	operationConvert  = 0x1001

	subprogramLocal      = 1 << 2
	subprogramDefinition = 1 << 3
	subprogramOptimized  = 1 << 4
)

// operandCount returns how many numbers follow an operation in a DIExpression.
func operandCount(operation uint64) int {
	const constu, consts, plusUconst, breg0, breg31, regx, bregx, derefSize, xderefSize = 0x10, 0x11, 0x23, 0x70, 0x8f, 0x90, 0x92, 0x94, 0x95
	const tagOffset, entryValue, arg, extractSigned, extractUnsigned = 0x1002, 0x1003, 0x1005, 0x1006, 0x1007
	switch operation {
	case operationFragment, operationConvert, bregx, extractSigned, extractUnsigned:
		return 2
	case constu, consts, plusUconst, regx, derefSize, xderefSize, tagOffset, entryValue, arg:
		return 1
	}
	if breg0 <= operation && operation <= breg31 {
		return 1
	}
	return 0
}

// fieldForm says how a field's value is written.
type fieldForm uint8

const (
	formNode fieldForm = iota
	formString
	formUnsigned
	formBool
	formSize  // an unsigned number, or from LLVM 21 on a node
	formBound // a signed number or a node; zero is not the same as absent
	formSigned
	formPresent // an unsigned number; zero is not the same as absent
)

// fieldSpec describes one field of a specialized node.
type fieldSpec struct {
	name     ir.FieldKey
	form     fieldForm
	family   *debugFamily
	required bool
	since    int    // the first LLVM that has it, if not the oldest
	unstated uint64 // what it is when the text leaves it out
}

// onlyRead is the [fieldSpec.since] of a field that we never print.
const onlyRead = math.MaxInt

// The fields that several kinds of node have. The specs are literals throughout, so that they cost nothing at start-up.
var (
	nameField        = fieldSpec{name: ir.FieldName, form: formString}
	requiredName     = fieldSpec{name: ir.FieldName, form: formString, required: true}
	linkageField     = fieldSpec{name: ir.FieldLinkageName, form: formString}
	scopeField       = fieldSpec{name: ir.FieldScope}
	requiredScope    = fieldSpec{name: ir.FieldScope, required: true}
	fileField        = fieldSpec{name: ir.FieldFile}
	lineField        = fieldSpec{name: ir.FieldLine, form: formUnsigned}
	columnField      = fieldSpec{name: ir.FieldColumn, form: formUnsigned}
	typeField        = fieldSpec{name: ir.FieldType}
	requiredTag      = fieldSpec{name: ir.FieldTag, form: formUnsigned, family: &tagFamily, required: true}
	sizeField        = fieldSpec{name: ir.FieldSize, form: formSize}
	alignField       = fieldSpec{name: ir.FieldAlign, form: formUnsigned}
	offsetField      = fieldSpec{name: ir.FieldOffset, form: formSize}
	encodingField    = fieldSpec{name: ir.FieldEncoding, form: formUnsigned, family: &encodingFamily}
	flagsField       = fieldSpec{name: ir.FieldFlags, form: formUnsigned, family: &flagFamily}
	declarationField = fieldSpec{name: ir.FieldDeclaration}
	elementsField    = fieldSpec{name: ir.FieldElements}
	templateField    = fieldSpec{name: ir.FieldTemplateParams}
	annotationsField = fieldSpec{name: ir.FieldAnnotations}
	defaultedField   = fieldSpec{name: ir.FieldDefaulted, form: formBool}

	boundFields = []*fieldSpec{{name: ir.FieldCount, form: formBound}, {name: ir.FieldLowerBound, form: formBound},
		{name: ir.FieldUpperBound, form: formBound}, {name: ir.FieldStride, form: formBound}}
)

// nodeSpecs lists the fields of each specialized kind, in LLVM's order.
var nodeSpecs = [ir.MetadataKindCount][]*fieldSpec{
	ir.DILocation: {{name: ir.FieldLine, form: formUnsigned, required: true}, &columnField, &requiredScope, {name: ir.FieldInlinedAt},
		{name: ir.FieldIsImplicitCode, form: formBool}},
	ir.DILocalVariable: {&nameField, {name: ir.FieldArg, form: formUnsigned}, &requiredScope, &fileField, &lineField, &typeField, &flagsField,
		&alignField, &annotationsField},
	ir.DILexicalBlock: {&requiredScope, &fileField, &lineField, &columnField},
	ir.DIDerivedType: {&requiredTag, &nameField, &scopeField, &fileField, &lineField, {name: ir.FieldBaseType, required: true}, &sizeField,
		&alignField, &offsetField, &flagsField, {name: ir.FieldExtraData}, {name: ir.FieldDWARFAddressSpace, form: formPresent}, &annotationsField},
	ir.DISubprogram: {&nameField, &linkageField, &scopeField, &fileField, &lineField, &typeField, {name: ir.FieldScopeLine, form: formUnsigned},
		{name: ir.FieldContainingType}, {name: ir.FieldVirtualIndex, form: formUnsigned}, {name: ir.FieldThisAdjustment, form: formSigned},
		&flagsField, {name: ir.FieldSPFlags, form: formUnsigned, family: &spFlagFamily, required: true}, {name: ir.FieldUnit}, &templateField,
		&declarationField, {name: ir.FieldRetainedNodes}, {name: ir.FieldThrownTypes}, &annotationsField,
		{name: ir.FieldTargetFuncName, form: formString, since: 15}},
	ir.DISubroutineType: {&flagsField, {name: ir.FieldCC, form: formUnsigned, family: &conventionFamily}, {name: ir.FieldTypes, required: true}},
	ir.DIBasicType: {{name: ir.FieldTag, form: formUnsigned, family: &tagFamily, unstated: 0x24}, &nameField, &sizeField, &alignField,
		&encodingField, &flagsField},
	ir.DICompositeType: {&requiredTag, &nameField, &scopeField, &fileField, &lineField, {name: ir.FieldBaseType}, &sizeField, &alignField,
		&offsetField, &flagsField, &elementsField, {name: ir.FieldRuntimeLang, form: formUnsigned, family: &languageFamily},
		{name: ir.FieldVTableHolder}, &templateField, {name: ir.FieldIdentifier, form: formString}, {name: ir.FieldDiscriminator},
		{name: ir.FieldDataLocation}, {name: ir.FieldAssociated}, {name: ir.FieldAllocated}, {name: ir.FieldRank, form: formBound},
		&annotationsField},
	ir.DISubrange:        boundFields,
	ir.DIGenericSubrange: boundFields,
	ir.DIEnumerator:      {&requiredName, {name: ir.FieldValue, form: formSigned, required: true}, {name: ir.FieldIsUnsigned, form: formBool}},
	ir.DIFile: {{name: ir.FieldFilename, form: formString, required: true}, {name: ir.FieldDirectory, form: formString, required: true},
		{name: ir.FieldChecksumKind, form: formUnsigned, family: &checksumFamily}, {name: ir.FieldChecksum, form: formString},
		{name: ir.FieldSource, form: formString}},
	ir.DICompileUnit: {{name: ir.FieldLanguage, form: formUnsigned, family: &languageFamily, required: true}, {name: ir.FieldFile, required: true},
		{name: ir.FieldProducer, form: formString}, {name: ir.FieldIsOptimized, form: formBool, required: true},
		{name: ir.FieldFlags, form: formString}, {name: ir.FieldRuntimeVersion, form: formUnsigned, required: true},
		{name: ir.FieldSplitDebugFilename, form: formString},
		{name: ir.FieldEmissionKind, form: formUnsigned, family: &emissionFamily, required: true}, {name: ir.FieldEnums},
		{name: ir.FieldRetainedTypes}, {name: ir.FieldGlobals}, {name: ir.FieldImports}, {name: ir.FieldMacros},
		{name: ir.FieldDWOID, form: formUnsigned}, {name: ir.FieldSplitDebugInlining, form: formBool, unstated: 1},
		{name: ir.FieldDebugInfoForProfiling, form: formBool}, {name: ir.FieldNameTableKind, form: formUnsigned, family: &nameTableFamily},
		{name: ir.FieldRangesBaseAddress, form: formBool}, {name: ir.FieldSysroot, form: formString}, {name: ir.FieldSDK, form: formString},
		{name: ir.FieldSourceLanguageName, form: formUnsigned, since: onlyRead},
		{name: ir.FieldSourceLanguageVersion, form: formUnsigned, since: onlyRead}},
	ir.DIStringType: {{name: ir.FieldTag, form: formUnsigned, family: &tagFamily, unstated: 0x12}, &nameField, {name: ir.FieldStringLength},
		{name: ir.FieldStringLengthExpression}, {name: ir.FieldStringLocationExpression}, &sizeField, &alignField, &encodingField},
	ir.DILexicalBlockFile: {&requiredScope, &fileField, {name: ir.FieldDiscriminator, form: formUnsigned, required: true}},
	ir.DINamespace:        {&nameField, &requiredScope, {name: ir.FieldExportSymbols, form: formBool}},
	ir.DIModule: {&requiredScope, &requiredName, {name: ir.FieldConfigMacros, form: formString}, {name: ir.FieldIncludePath, form: formString},
		{name: ir.FieldAPINotes, form: formString}, &fileField, &lineField, {name: ir.FieldIsDecl, form: formBool}},
	ir.DICommonBlock:           {&requiredScope, &declarationField, &nameField, &fileField, &lineField},
	ir.DITemplateTypeParameter: {&nameField, {name: ir.FieldType, required: true}, &defaultedField},
	ir.DITemplateValueParameter: {{name: ir.FieldTag, form: formUnsigned, family: &tagFamily, unstated: 0x30}, &nameField, &typeField,
		&defaultedField, {name: ir.FieldValue, required: true}},
	ir.DIGlobalVariable: {&nameField, &linkageField, &scopeField, &fileField, &lineField, &typeField,
		{name: ir.FieldIsLocal, form: formBool, required: true}, {name: ir.FieldIsDefinition, form: formBool, required: true, unstated: 1},
		&declarationField, &templateField, &alignField, &annotationsField},
	ir.DIGlobalVariableExpression: {{name: ir.FieldVar, required: true}, {name: ir.FieldExpr, required: true}},
	ir.DILabel:                    {&requiredScope, &requiredName, {name: ir.FieldFile, required: true}, {name: ir.FieldLine, form: formUnsigned, required: true}},
	ir.DIImportedEntity:           {&requiredTag, &nameField, &requiredScope, {name: ir.FieldEntity}, &fileField, &lineField, &elementsField},
	ir.DIMacro: {{name: ir.FieldType, form: formUnsigned, family: &macroFamily, required: true}, &lineField,
		&requiredName, {name: ir.FieldValue, form: formString}},
	ir.DIMacroFile: {{name: ir.FieldType, form: formUnsigned, family: &macroFamily, unstated: 3}, &lineField, {name: ir.FieldFile, required: true},
		{name: ir.FieldNodes}},
}
