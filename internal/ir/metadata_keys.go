package ir

// FieldKey names a field of a specialized node.
type FieldKey uint8

// The fields. The zero value is none, and no node has it.
const (
	_ FieldKey = iota
	FieldAlign
	FieldAllocated
	FieldAnnotations
	FieldAPINotes
	FieldArg
	FieldAssociated
	FieldBaseType
	FieldCC
	FieldChecksum
	FieldChecksumKind
	FieldColumn
	FieldConfigMacros
	FieldContainingType
	FieldCount
	FieldDataLocation
	FieldDebugInfoForProfiling
	FieldDeclaration
	FieldDefaulted
	FieldDirectory
	FieldDiscriminator
	FieldDWARFAddressSpace
	FieldDWOID
	FieldElements
	FieldEmissionKind
	FieldEncoding
	FieldEntity
	FieldEnums
	FieldExportSymbols
	FieldExpr
	FieldExtraData
	FieldFile
	FieldFilename
	FieldFlags
	FieldGlobals
	FieldIdentifier
	FieldImports
	FieldIncludePath
	FieldInlinedAt
	FieldIsArtificial
	FieldIsDecl
	FieldIsDefinition
	FieldIsImplicitCode
	FieldIsLocal
	FieldIsOptimized
	FieldIsUnsigned
	FieldLanguage
	FieldLine
	FieldLinkageName
	FieldLowerBound
	FieldMacros
	FieldName
	FieldNameTableKind
	FieldNodes
	FieldOffset
	FieldProducer
	FieldRangesBaseAddress
	FieldRank
	FieldRetainedNodes
	FieldRetainedTypes
	FieldRuntimeLang
	FieldRuntimeVersion
	FieldScope
	FieldScopeLine
	FieldSDK
	FieldSize
	FieldSource
	FieldSourceLanguageName
	FieldSourceLanguageVersion
	FieldSPFlags
	FieldSplitDebugFilename
	FieldSplitDebugInlining
	FieldStride
	FieldStringLength
	FieldStringLengthExpression
	FieldStringLocationExpression
	FieldSysroot
	FieldTag
	FieldTargetFuncName
	FieldTemplateParams
	FieldThisAdjustment
	FieldThrownTypes
	FieldType
	FieldTypes
	FieldUnit
	FieldUpperBound
	FieldValue
	FieldVar
	FieldVirtualIndex
	FieldVTableHolder
	fieldCount
)

var fieldNames = [fieldCount]string{
	FieldAlign: "align", FieldAllocated: "allocated", FieldAnnotations: "annotations", FieldAPINotes: "apinotes", FieldArg: "arg",
	FieldAssociated: "associated", FieldBaseType: "baseType", FieldCC: "cc", FieldChecksum: "checksum", FieldChecksumKind: "checksumkind",
	FieldColumn: "column", FieldConfigMacros: "configMacros", FieldContainingType: "containingType", FieldCount: "count",
	FieldDataLocation: "dataLocation", FieldDebugInfoForProfiling: "debugInfoForProfiling", FieldDeclaration: "declaration",
	FieldDefaulted: "defaulted", FieldDirectory: "directory", FieldDiscriminator: "discriminator", FieldDWARFAddressSpace: "dwarfAddressSpace",
	FieldDWOID: "dwoId", FieldElements: "elements", FieldEmissionKind: "emissionKind", FieldEncoding: "encoding", FieldEntity: "entity",
	FieldEnums: "enums", FieldExportSymbols: "exportSymbols", FieldExpr: "expr", FieldExtraData: "extraData", FieldFile: "file",
	FieldFilename: "filename", FieldFlags: "flags", FieldGlobals: "globals", FieldIdentifier: "identifier", FieldImports: "imports",
	FieldIncludePath: "includePath", FieldInlinedAt: "inlinedAt", FieldIsArtificial: "isArtificial", FieldIsDecl: "isDecl",
	FieldIsDefinition: "isDefinition", FieldIsImplicitCode: "isImplicitCode", FieldIsLocal: "isLocal", FieldIsOptimized: "isOptimized",
	FieldIsUnsigned: "isUnsigned", FieldLanguage: "language", FieldLine: "line", FieldLinkageName: "linkageName", FieldLowerBound: "lowerBound",
	FieldMacros: "macros", FieldName: "name", FieldNameTableKind: "nameTableKind", FieldNodes: "nodes", FieldOffset: "offset",
	FieldProducer: "producer", FieldRangesBaseAddress: "rangesBaseAddress", FieldRank: "rank", FieldRetainedNodes: "retainedNodes",
	FieldRetainedTypes: "retainedTypes", FieldRuntimeLang: "runtimeLang", FieldRuntimeVersion: "runtimeVersion", FieldScope: "scope",
	FieldScopeLine: "scopeLine", FieldSDK: "sdk", FieldSize: "size", FieldSource: "source", FieldSourceLanguageName: "sourceLanguageName",
	FieldSourceLanguageVersion: "sourceLanguageVersion", FieldSPFlags: "spFlags", FieldSplitDebugFilename: "splitDebugFilename",
	FieldSplitDebugInlining: "splitDebugInlining", FieldStride: "stride", FieldStringLength: "stringLength",
	FieldStringLengthExpression: "stringLengthExpression", FieldStringLocationExpression: "stringLocationExpression", FieldSysroot: "sysroot",
	FieldTag: "tag", FieldTargetFuncName: "targetFuncName", FieldTemplateParams: "templateParams", FieldThisAdjustment: "thisAdjustment",
	FieldThrownTypes: "thrownTypes", FieldType: "type", FieldTypes: "types", FieldUnit: "unit", FieldUpperBound: "upperBound",
	FieldValue: "value", FieldVar: "var", FieldVirtualIndex: "virtualIndex", FieldVTableHolder: "vtableHolder",
}

// String returns the name that LLVM's text gives the field.
func (name FieldKey) String() string { return fieldNames[name] }
