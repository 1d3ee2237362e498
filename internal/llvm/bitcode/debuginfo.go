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

type fieldLayout struct {
	name    string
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
	flagField string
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
	mdLocation: {kind: ir.DILocation, fields: []fieldLayout{{"line", asStated}, {"column", asNumber}, {"scope", asScope},
		{"inlinedAt", asNode}, {"isImplicitCode", asNumber}}},
	13: {kind: ir.DISubrange, version: 4, fields: []fieldLayout{{"count", asBound}, {"lowerBound", asBound},
		{"upperBound", asBound}, {"stride", asBound}}},
	mdEnumerator: {kind: ir.DIEnumerator, flagField: "isUnsigned"},
	15: {kind: ir.DIBasicType, preset: 0x24, sizeFlag: 2, fields: []fieldLayout{{"tag", asNumber}, {"name", asNode}, {"size", asSize},
		{"align", asNumber}, {"encoding", asNumber}, {"flags", asNumber}}},
	mdFile: {kind: ir.DIFile, fields: []fieldLayout{{"filename", asNode}, {"directory", asNode}, {"checksumkind", asNumber},
		{"checksum", asNode}, {"source", asNode}}},
	17: {kind: ir.DIDerivedType, sizeFlag: 2, fields: []fieldLayout{{"tag", asNumber}, {"name", asNode}, {"file", asNode},
		{"line", asNumber}, {"scope", asNode}, {"baseType", asNode}, {"size", asSize}, {"align", asNumber}, {"offset", asSize},
		{"flags", asNumber}, {"extraData", asNode}, {"dwarfAddressSpace", asOptional}, {"annotations", asNode}}},
	18: {kind: ir.DICompositeType, version: 2, sizeFlag: 4, fields: []fieldLayout{{"tag", asNumber}, {"name", asNode},
		{"file", asNode}, {"line", asNumber}, {"scope", asNode}, {"baseType", asNode}, {"size", asSize}, {"align", asNumber},
		{"offset", asSize}, {"flags", asNumber}, {"elements", asNode}, {"runtimeLang", asNumber}, {"vtableHolder", asNode},
		{"templateParams", asNode}, {"identifier", asNode}, {"discriminator", asNode}, {"dataLocation", asNode},
		{"associated", asNode}, {"allocated", asNode}, {"rank", asBound}, {"annotations", asNode}}},
	19: {kind: ir.DISubroutineType, version: 2, fields: []fieldLayout{{"flags", asNumber}, {"types", asNode}, {"cc", asNumber}}},
	mdCompileUnit: {kind: ir.DICompileUnit, fields: []fieldLayout{{"language", asStated}, {"file", asNode}, {"producer", asNode},
		{"isOptimized", asStated}, {"flags", asNode}, {"runtimeVersion", asStated}, {"splitDebugFilename", asNode},
		{"emissionKind", asStated}, {"enums", asNode}, {"retainedTypes", asNode}, {"", asUnused}, {"globals", asNode},
		{"imports", asNode}, {"dwoId", asNumber}, {"macros", asNode}, {"splitDebugInlining", asStated},
		{"debugInfoForProfiling", asNumber}, {"nameTableKind", asNumber}, {"rangesBaseAddress", asNumber}, {"sysroot", asNode},
		{"sdk", asNode}}},
	21: {kind: ir.DISubprogram, version: 6, fields: []fieldLayout{{"scope", asNode}, {"name", asNode}, {"linkageName", asNode},
		{"file", asNode}, {"line", asNumber}, {"type", asNode}, {"scopeLine", asNumber}, {"containingType", asNode},
		{"spFlags", asStated}, {"virtualIndex", asNumber}, {"flags", asNumber}, {"unit", asNode}, {"templateParams", asNode},
		{"declaration", asNode}, {"retainedNodes", asNode}, {"thisAdjustment", asSigned}, {"thrownTypes", asNode},
		{"annotations", asNode}, {"targetFuncName", asNode}}},
	22: {kind: ir.DILexicalBlock, fields: []fieldLayout{{"scope", asNode}, {"file", asNode}, {"line", asNumber},
		{"column", asNumber}}},
	23: {kind: ir.DILexicalBlockFile, fields: []fieldLayout{{"scope", asNode}, {"file", asNode}, {"discriminator", asStated}}},
	24: {kind: ir.DINamespace, flagField: "exportSymbols", fields: []fieldLayout{{"scope", asNode}, {"name", asNode}}},
	25: {kind: ir.DITemplateTypeParameter, fields: []fieldLayout{{"name", asNode}, {"type", asNode}, {"defaulted", asNumber}}},
	26: {kind: ir.DITemplateValueParameter, preset: 0x30, fields: []fieldLayout{{"tag", asNumber}, {"name", asNode}, {"type", asNode},
		{"defaulted", asNumber}, {"value", asNode}}},
	27: {kind: ir.DIGlobalVariable, version: 4, fields: []fieldLayout{{"scope", asNode}, {"name", asNode}, {"linkageName", asNode},
		{"file", asNode}, {"line", asNumber}, {"type", asNode}, {"isLocal", asStated}, {"isDefinition", asStated},
		{"declaration", asNode}, {"templateParams", asNode}, {"align", asNumber}, {"annotations", asNode}}},
	28: {kind: ir.DILocalVariable, version: 2, fields: []fieldLayout{{"scope", asNode}, {"name", asNode}, {"file", asNode},
		{"line", asNumber}, {"type", asNode}, {"arg", asNumber}, {"flags", asNumber}, {"align", asNumber}, {"annotations", asNode}}},
	31: {kind: ir.DIImportedEntity, fields: []fieldLayout{{"tag", asNumber}, {"scope", asNode}, {"entity", asNode},
		{"line", asNumber}, {"name", asNode}, {"file", asNode}, {"elements", asNode}}},
	32: {kind: ir.DIModule, fields: []fieldLayout{{"file", asNode}, {"scope", asNode}, {"name", asNode}, {"configMacros", asNode},
		{"includePath", asNode}, {"apinotes", asNode}, {"line", asNumber}, {"isDecl", asNumber}}},
	33: {kind: ir.DIMacro, fields: []fieldLayout{{"type", asNumber}, {"line", asNumber}, {"name", asNode}, {"value", asNode}}},
	34: {kind: ir.DIMacroFile, preset: 3, fields: []fieldLayout{{"type", asNumber}, {"line", asNumber}, {"file", asNode}, {"nodes", asNode}}},
	37: {kind: ir.DIGlobalVariableExpression, fields: []fieldLayout{{"var", asNode}, {"expr", asNode}}},
	40: {kind: ir.DILabel, flagField: "isArtificial", portable: 4, fields: []fieldLayout{{"scope", asNode}, {"name", asNode},
		{"file", asNode}, {"line", asNumber}, {"column", asNumber}}},
	41: {kind: ir.DIStringType, preset: 0x12, sizeFlag: 2, fields: []fieldLayout{{"tag", asNumber}, {"name", asNode}, {"stringLength", asNode},
		{"stringLengthExpression", asNode}, {"stringLocationExpression", asNode}, {"size", asSize}, {"align", asNumber},
		{"encoding", asNumber}}},
	44: {kind: ir.DICommonBlock, fields: []fieldLayout{{"scope", asNode}, {"declaration", asNode}, {"name", asNode},
		{"file", asNode}, {"line", asNumber}}},
	45: {kind: ir.DIGenericSubrange, fields: []fieldLayout{{"count", asBound}, {"lowerBound", asBound}, {"upperBound", asBound},
		{"stride", asBound}}},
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
