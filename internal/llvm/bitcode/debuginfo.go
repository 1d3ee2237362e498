package bitcode

import "github.com/spirvbridge/spirvbridge/internal/ir"

// storage says how a field of a specialized node is kept in its record.
type storage uint8

const (
	asNode     storage = iota // a node's number plus one, or zero
	asNumber                  // absent when zero
	asStated                  // a number that LLVM's text states even when it is zero
	asSigned                  // a 32-bit number with its sign extended
	asScope                   // a node's number
	asBound                   // a node that may be a constant, in which case it is held as a number
	asSize                    // a number; with the layout's sizeFlag, a node that may be a constant
	asOptional                // a number plus one, or zero
	asUnused                  // zero
)

func (s storage) refers() bool { return s == asNode || s == asScope || s == asBound }

type fieldLayout struct {
	name    ir.FieldKey
	storage storage
}

// nodeLayout is the record of a specialized node: a word of flags, of which the lowest is "distinct", then the fields.
// New versions of LLVM add fields at the end.
type nodeLayout struct {
	kind ir.MetadataKind
	// version is the flags that mark the layout as the one here. Older ones are from before LLVM 8.
	version uint64
	// sizeFlag is set from LLVM 21, where sizes and offsets are nodes.
	sizeFlag uint64
	// flagField names a boolean that is kept in the second bit of the flags.
	flagField ir.FieldKey
	// portable is how many of the fields LLVM 14 takes, if not all. Only those are written.
	portable int
	// preset is the first field when it is absent: the tag that LLVM's text leaves out.
	preset uint64
	fields []fieldLayout
}

// The records that need more than their layout.
const (
	mdLocation    = 7
	mdEnumerator  = 14
	mdFile        = 16
	mdCompileUnit = 20
)

// enumeratorIsWide marks [flags, width, name, words], as against [flags, value, name].
const enumeratorIsWide = 4

// nodeLayouts is indexed by the record's code.
var nodeLayouts = [...]nodeLayout{
	mdLocation: {kind: ir.DILocation, fields: []fieldLayout{{ir.FieldLine, asStated}, {ir.FieldColumn, asNumber}, {ir.FieldScope, asScope},
		{ir.FieldInlinedAt, asNode}, {ir.FieldIsImplicitCode, asNumber}}},
	13: {kind: ir.DISubrange, version: 4, fields: []fieldLayout{{ir.FieldCount, asBound}, {ir.FieldLowerBound, asBound},
		{ir.FieldUpperBound, asBound}, {ir.FieldStride, asBound}}},
	mdEnumerator: {kind: ir.DIEnumerator, flagField: ir.FieldIsUnsigned},
	15: {kind: ir.DIBasicType, preset: 0x24, sizeFlag: 2, fields: []fieldLayout{{ir.FieldTag, asNumber}, {ir.FieldName, asNode},
		{ir.FieldSize, asSize}, {ir.FieldAlign, asNumber}, {ir.FieldEncoding, asNumber}, {ir.FieldFlags, asNumber}}},
	mdFile: {kind: ir.DIFile, fields: []fieldLayout{{ir.FieldFilename, asNode}, {ir.FieldDirectory, asNode}, {ir.FieldChecksumKind, asNumber},
		{ir.FieldChecksum, asNode}, {ir.FieldSource, asNode}}},
	17: {kind: ir.DIDerivedType, sizeFlag: 2, fields: []fieldLayout{{ir.FieldTag, asNumber}, {ir.FieldName, asNode}, {ir.FieldFile, asNode},
		{ir.FieldLine, asNumber}, {ir.FieldScope, asNode}, {ir.FieldBaseType, asNode}, {ir.FieldSize, asSize}, {ir.FieldAlign, asNumber},
		{ir.FieldOffset, asSize}, {ir.FieldFlags, asNumber}, {ir.FieldExtraData, asNode}, {ir.FieldDWARFAddressSpace, asOptional},
		{ir.FieldAnnotations, asNode}}},
	18: {kind: ir.DICompositeType, version: 2, sizeFlag: 4, fields: []fieldLayout{{ir.FieldTag, asNumber}, {ir.FieldName, asNode},
		{ir.FieldFile, asNode}, {ir.FieldLine, asNumber}, {ir.FieldScope, asNode}, {ir.FieldBaseType, asNode}, {ir.FieldSize, asSize},
		{ir.FieldAlign, asNumber}, {ir.FieldOffset, asSize}, {ir.FieldFlags, asNumber}, {ir.FieldElements, asNode}, {ir.FieldRuntimeLang, asNumber},
		{ir.FieldVTableHolder, asNode}, {ir.FieldTemplateParams, asNode}, {ir.FieldIdentifier, asNode}, {ir.FieldDiscriminator, asNode},
		{ir.FieldDataLocation, asNode}, {ir.FieldAssociated, asNode}, {ir.FieldAllocated, asNode}, {ir.FieldRank, asBound},
		{ir.FieldAnnotations, asNode}}},
	19: {kind: ir.DISubroutineType, version: 2, fields: []fieldLayout{{ir.FieldFlags, asNumber}, {ir.FieldTypes, asNode}, {ir.FieldCC, asNumber}}},
	mdCompileUnit: {kind: ir.DICompileUnit, fields: []fieldLayout{{ir.FieldLanguage, asStated}, {ir.FieldFile, asNode}, {ir.FieldProducer, asNode},
		{ir.FieldIsOptimized, asStated}, {ir.FieldFlags, asNode}, {ir.FieldRuntimeVersion, asStated}, {ir.FieldSplitDebugFilename, asNode},
		{ir.FieldEmissionKind, asStated}, {ir.FieldEnums, asNode}, {ir.FieldRetainedTypes, asNode}, {0, asUnused}, {ir.FieldGlobals, asNode},
		{ir.FieldImports, asNode}, {ir.FieldDWOID, asNumber}, {ir.FieldMacros, asNode}, {ir.FieldSplitDebugInlining, asStated},
		{ir.FieldDebugInfoForProfiling, asNumber}, {ir.FieldNameTableKind, asNumber}, {ir.FieldRangesBaseAddress, asNumber},
		{ir.FieldSysroot, asNode}, {ir.FieldSDK, asNode}}},
	21: {kind: ir.DISubprogram, version: 6, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldName, asNode}, {ir.FieldLinkageName, asNode},
		{ir.FieldFile, asNode}, {ir.FieldLine, asNumber}, {ir.FieldType, asNode}, {ir.FieldScopeLine, asNumber}, {ir.FieldContainingType, asNode},
		{ir.FieldSPFlags, asStated}, {ir.FieldVirtualIndex, asNumber}, {ir.FieldFlags, asNumber}, {ir.FieldUnit, asNode},
		{ir.FieldTemplateParams, asNode}, {ir.FieldDeclaration, asNode}, {ir.FieldRetainedNodes, asNode}, {ir.FieldThisAdjustment, asSigned},
		{ir.FieldThrownTypes, asNode}, {ir.FieldAnnotations, asNode}, {ir.FieldTargetFuncName, asNode}}},
	22: {kind: ir.DILexicalBlock, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldFile, asNode}, {ir.FieldLine, asNumber},
		{ir.FieldColumn, asNumber}}},
	23: {kind: ir.DILexicalBlockFile, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldFile, asNode}, {ir.FieldDiscriminator, asStated}}},
	24: {kind: ir.DINamespace, flagField: ir.FieldExportSymbols, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldName, asNode}}},
	25: {kind: ir.DITemplateTypeParameter, fields: []fieldLayout{{ir.FieldName, asNode}, {ir.FieldType, asNode}, {ir.FieldDefaulted, asNumber}}},
	26: {kind: ir.DITemplateValueParameter, preset: 0x30, fields: []fieldLayout{{ir.FieldTag, asNumber}, {ir.FieldName, asNode},
		{ir.FieldType, asNode}, {ir.FieldDefaulted, asNumber}, {ir.FieldValue, asNode}}},
	27: {kind: ir.DIGlobalVariable, version: 4, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldName, asNode},
		{ir.FieldLinkageName, asNode}, {ir.FieldFile, asNode}, {ir.FieldLine, asNumber}, {ir.FieldType, asNode}, {ir.FieldIsLocal, asStated},
		{ir.FieldIsDefinition, asStated}, {ir.FieldDeclaration, asNode}, {ir.FieldTemplateParams, asNode}, {ir.FieldAlign, asNumber},
		{ir.FieldAnnotations, asNode}}},
	28: {kind: ir.DILocalVariable, version: 2, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldName, asNode}, {ir.FieldFile, asNode},
		{ir.FieldLine, asNumber}, {ir.FieldType, asNode}, {ir.FieldArg, asNumber}, {ir.FieldFlags, asNumber}, {ir.FieldAlign, asNumber},
		{ir.FieldAnnotations, asNode}}},
	31: {kind: ir.DIImportedEntity, fields: []fieldLayout{{ir.FieldTag, asNumber}, {ir.FieldScope, asNode}, {ir.FieldEntity, asNode},
		{ir.FieldLine, asNumber}, {ir.FieldName, asNode}, {ir.FieldFile, asNode}, {ir.FieldElements, asNode}}},
	32: {kind: ir.DIModule, fields: []fieldLayout{{ir.FieldFile, asNode}, {ir.FieldScope, asNode}, {ir.FieldName, asNode},
		{ir.FieldConfigMacros, asNode}, {ir.FieldIncludePath, asNode}, {ir.FieldAPINotes, asNode}, {ir.FieldLine, asNumber},
		{ir.FieldIsDecl, asNumber}}},
	33: {kind: ir.DIMacro, fields: []fieldLayout{{ir.FieldType, asNumber}, {ir.FieldLine, asNumber}, {ir.FieldName, asNode},
		{ir.FieldValue, asNode}}},
	34: {kind: ir.DIMacroFile, preset: 3, fields: []fieldLayout{{ir.FieldType, asNumber}, {ir.FieldLine, asNumber}, {ir.FieldFile, asNode},
		{ir.FieldNodes, asNode}}},
	37: {kind: ir.DIGlobalVariableExpression, fields: []fieldLayout{{ir.FieldVar, asNode}, {ir.FieldExpr, asNode}}},
	40: {kind: ir.DILabel, flagField: ir.FieldIsArtificial, portable: 4, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldName, asNode},
		{ir.FieldFile, asNode}, {ir.FieldLine, asNumber}, {ir.FieldColumn, asNumber}}},
	41: {kind: ir.DIStringType, preset: 0x12, sizeFlag: 2, fields: []fieldLayout{{ir.FieldTag, asNumber}, {ir.FieldName, asNode},
		{ir.FieldStringLength, asNode}, {ir.FieldStringLengthExpression, asNode}, {ir.FieldStringLocationExpression, asNode},
		{ir.FieldSize, asSize}, {ir.FieldAlign, asNumber}, {ir.FieldEncoding, asNumber}}},
	44: {kind: ir.DICommonBlock, fields: []fieldLayout{{ir.FieldScope, asNode}, {ir.FieldDeclaration, asNode}, {ir.FieldName, asNode},
		{ir.FieldFile, asNode}, {ir.FieldLine, asNumber}}},
	45: {kind: ir.DIGenericSubrange, fields: []fieldLayout{{ir.FieldCount, asBound}, {ir.FieldLowerBound, asBound}, {ir.FieldUpperBound, asBound},
		{ir.FieldStride, asBound}}},
	47: {kind: ir.DIAssignID},
}

// expressionVersion, in the flags of a DIExpression, is the one since LLVM 5.
const expressionVersion = 3 << 1

// dwarfOpConsts is DW_OP_consts, in which a generic subrange wraps a constant bound.
const dwarfOpConsts = 0x11

// versionedLanguage marks a compile unit's language as DWARF 6 has it, with the version apart.
const versionedLanguage = 1 << 63

// subprogramIsDefinition is a bit of spFlags.
const subprogramIsDefinition = 1 << 3

// debugOp returns the instruction that stands for calls of f, if it is a debug intrinsic.
func debugOp(f *ir.Function) ir.Op {
	switch f.Intrinsic {
	case "llvm.dbg.declare", "llvm.dbg.addr":
		return ir.OpDebugDeclare
	case "llvm.dbg.value", "llvm.dbg.assign":
		return ir.OpDebugValue
	case "llvm.dbg.label":
		return ir.OpDebugLabel
	}
	return ir.OpInvalid
}
