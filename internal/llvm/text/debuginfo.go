package text

import "github.com/spirvbridge/spirvbridge/internal/ir"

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
	name     string
	form     fieldForm
	family   *debugFamily
	required bool
	since    int    // the first LLVM that has it, if not the oldest
	unstated uint64 // what it is when the text leaves it out
}

// The fields that several kinds of node have. The specs are literals throughout, so that they cost nothing at start-up.
var (
	nameField        = fieldSpec{name: "name", form: formString}
	requiredName     = fieldSpec{name: "name", form: formString, required: true}
	linkageField     = fieldSpec{name: "linkageName", form: formString}
	scopeField       = fieldSpec{name: "scope"}
	requiredScope    = fieldSpec{name: "scope", required: true}
	fileField        = fieldSpec{name: "file"}
	lineField        = fieldSpec{name: "line", form: formUnsigned}
	columnField      = fieldSpec{name: "column", form: formUnsigned}
	typeField        = fieldSpec{name: "type"}
	requiredTag      = fieldSpec{name: "tag", form: formUnsigned, family: &tagFamily, required: true}
	sizeField        = fieldSpec{name: "size", form: formSize}
	alignField       = fieldSpec{name: "align", form: formUnsigned}
	offsetField      = fieldSpec{name: "offset", form: formSize}
	encodingField    = fieldSpec{name: "encoding", form: formUnsigned, family: &encodingFamily}
	flagsField       = fieldSpec{name: "flags", form: formUnsigned, family: &flagFamily}
	declarationField = fieldSpec{name: "declaration"}
	elementsField    = fieldSpec{name: "elements"}
	templateField    = fieldSpec{name: "templateParams"}
	annotationsField = fieldSpec{name: "annotations"}
	defaultedField   = fieldSpec{name: "defaulted", form: formBool}

	boundFields = []*fieldSpec{{name: "count", form: formBound}, {name: "lowerBound", form: formBound},
		{name: "upperBound", form: formBound}, {name: "stride", form: formBound}}
)

// nodeSpecs lists the fields that we write, in LLVM's order.
var nodeSpecs = [...]struct {
	kind   ir.MetadataKind
	fields []*fieldSpec
}{
	{ir.DILocation, []*fieldSpec{{name: "line", form: formUnsigned, required: true}, &columnField, &requiredScope, {name: "inlinedAt"},
		{name: "isImplicitCode", form: formBool}}},
	{ir.DILocalVariable, []*fieldSpec{&nameField, {name: "arg", form: formUnsigned}, &requiredScope, &fileField, &lineField, &typeField,
		&flagsField, &alignField, &annotationsField}},
	{ir.DILexicalBlock, []*fieldSpec{&requiredScope, &fileField, &lineField, &columnField}},
	{ir.DIDerivedType, []*fieldSpec{&requiredTag, &nameField, &scopeField, &fileField, &lineField, {name: "baseType", required: true},
		&sizeField, &alignField, &offsetField, &flagsField, {name: "extraData"}, {name: "dwarfAddressSpace", form: formPresent},
		&annotationsField}},
	{ir.DISubprogram, []*fieldSpec{&nameField, &linkageField, &scopeField, &fileField, &lineField, &typeField,
		{name: "scopeLine", form: formUnsigned}, {name: "containingType"}, {name: "virtualIndex", form: formUnsigned},
		{name: "thisAdjustment", form: formSigned}, &flagsField,
		{name: "spFlags", form: formUnsigned, family: &spFlagFamily, required: true}, {name: "unit"}, &templateField, &declarationField,
		{name: "retainedNodes"}, {name: "thrownTypes"}, &annotationsField, {name: "targetFuncName", form: formString, since: 15}}},
	{ir.DISubroutineType, []*fieldSpec{&flagsField, {name: "cc", form: formUnsigned, family: &conventionFamily},
		{name: "types", required: true}}},
	{ir.DIBasicType, []*fieldSpec{{name: "tag", form: formUnsigned, family: &tagFamily, unstated: 0x24}, &nameField, &sizeField,
		&alignField, &encodingField, &flagsField}},
	{ir.DICompositeType, []*fieldSpec{&requiredTag, &nameField, &scopeField, &fileField, &lineField, {name: "baseType"}, &sizeField,
		&alignField, &offsetField, &flagsField, &elementsField, {name: "runtimeLang", form: formUnsigned, family: &languageFamily},
		{name: "vtableHolder"}, &templateField, {name: "identifier", form: formString}, {name: "discriminator"}, {name: "dataLocation"},
		{name: "associated"}, {name: "allocated"}, {name: "rank", form: formBound}, &annotationsField}},
	{ir.DISubrange, boundFields},
	{ir.DIGenericSubrange, boundFields},
	{ir.DIEnumerator, []*fieldSpec{&requiredName, {name: "value", form: formSigned, required: true}, {name: "isUnsigned", form: formBool}}},
	{ir.DIFile, []*fieldSpec{{name: "filename", form: formString, required: true}, {name: "directory", form: formString, required: true},
		{name: "checksumkind", form: formUnsigned, family: &checksumFamily}, {name: "checksum", form: formString},
		{name: "source", form: formString}}},
	{ir.DICompileUnit, []*fieldSpec{{name: "language", form: formUnsigned, family: &languageFamily, required: true},
		{name: "file", required: true}, {name: "producer", form: formString}, {name: "isOptimized", form: formBool, required: true},
		{name: "flags", form: formString}, {name: "runtimeVersion", form: formUnsigned, required: true},
		{name: "splitDebugFilename", form: formString},
		{name: "emissionKind", form: formUnsigned, family: &emissionFamily, required: true}, {name: "enums"}, {name: "retainedTypes"},
		{name: "globals"}, {name: "imports"}, {name: "macros"}, {name: "dwoId", form: formUnsigned},
		{name: "splitDebugInlining", form: formBool, unstated: 1}, {name: "debugInfoForProfiling", form: formBool},
		{name: "nameTableKind", form: formUnsigned, family: &nameTableFamily}, {name: "rangesBaseAddress", form: formBool},
		{name: "sysroot", form: formString}, {name: "sdk", form: formString}}},
	{ir.DIStringType, []*fieldSpec{{name: "tag", form: formUnsigned, family: &tagFamily, unstated: 0x12}, &nameField,
		{name: "stringLength"}, {name: "stringLengthExpression"}, {name: "stringLocationExpression"}, &sizeField, &alignField,
		&encodingField}},
	{ir.DILexicalBlockFile, []*fieldSpec{&requiredScope, &fileField, {name: "discriminator", form: formUnsigned, required: true}}},
	{ir.DINamespace, []*fieldSpec{&nameField, &requiredScope, {name: "exportSymbols", form: formBool}}},
	{ir.DIModule, []*fieldSpec{&requiredScope, &requiredName, {name: "configMacros", form: formString},
		{name: "includePath", form: formString}, {name: "apinotes", form: formString}, &fileField, &lineField,
		{name: "isDecl", form: formBool}}},
	{ir.DICommonBlock, []*fieldSpec{&requiredScope, &declarationField, &nameField, &fileField, &lineField}},
	{ir.DITemplateTypeParameter, []*fieldSpec{&nameField, {name: "type", required: true}, &defaultedField}},
	{ir.DITemplateValueParameter, []*fieldSpec{{name: "tag", form: formUnsigned, family: &tagFamily, unstated: 0x30}, &nameField,
		&typeField, &defaultedField, {name: "value", required: true}}},
	{ir.DIGlobalVariable, []*fieldSpec{&nameField, &linkageField, &scopeField, &fileField, &lineField, &typeField,
		{name: "isLocal", form: formBool, required: true}, {name: "isDefinition", form: formBool, required: true, unstated: 1},
		&declarationField, &templateField, &alignField, &annotationsField}},
	{ir.DIGlobalVariableExpression, []*fieldSpec{{name: "var", required: true}, {name: "expr", required: true}}},
	{ir.DILabel, []*fieldSpec{&requiredScope, &requiredName, {name: "file", required: true},
		{name: "line", form: formUnsigned, required: true}}},
	{ir.DIImportedEntity, []*fieldSpec{&requiredTag, &nameField, &requiredScope, {name: "entity"}, &fileField, &lineField, &elementsField}},
	{ir.DIMacro, []*fieldSpec{{name: "type", form: formUnsigned, family: &macroFamily, required: true}, &lineField, &requiredName,
		{name: "value", form: formString}}},
	{ir.DIMacroFile, []*fieldSpec{{name: "type", form: formUnsigned, family: &macroFamily, unstated: 3}, &lineField,
		{name: "file", required: true}, {name: "nodes"}}},
	{ir.DIAssignID, nil},
}

// fieldsOf returns the fields of a kind of specialized node, and whether there is such a kind.
func fieldsOf(kind ir.MetadataKind) ([]*fieldSpec, bool) {
	for i := range nodeSpecs {
		if nodeSpecs[i].kind == kind {
			return nodeSpecs[i].fields, true
		}
	}
	return nil, false
}
