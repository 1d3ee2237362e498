package bitcode

import "github.com/spirvbridge/spirvbridge/internal/ir"

// The numbers in this file are those of LLVM's LLVMBitCodes.h.

const (
	magic        = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b"
)

// Block IDs.
const (
	blockModule          = 8
	blockAttributeLists  = 9
	blockAttributeGroups = 10
	blockConstants       = 11
	blockFunction        = 12
	blockIdentification  = 13
	blockNames           = 14
	blockMetadata        = 15
	blockAttachments     = 16
	blockTypes           = 17
	blockMetadataKinds   = 22
	blockStrings         = 23
	blockSyncScopes      = 26
	blockIDCount         = 27
)

// Records of the small blocks.
const (
	identificationProducer = 1
	identificationEpoch    = 2
	attributeList          = 2
	attributeGroup         = 3
	nameValue              = 1
	nameBlock              = 2
	nameFunction           = 3
	stringsBlob            = 1
	syncScopeName          = 1
)

// Records of the module block.
const (
	moduleVersion    = 1
	moduleTriple     = 2
	moduleDataLayout = 3
	moduleAsm        = 4
	moduleSection    = 5
	moduleGlobal     = 7
	moduleFunction   = 8
	moduleAliasOld   = 9
	moduleAlias      = 14
	moduleSourceName = 16
	moduleIFunc      = 18
)

// Records of the type block.
const (
	typeCount         = 1
	typeVoid          = 2
	typeFloat         = 3
	typeDouble        = 4
	typeLabel         = 5
	typeOpaque        = 6
	typeInteger       = 7
	typePointer       = 8
	typeHalf          = 10
	typeArray         = 11
	typeVector        = 12
	typeX86FP80       = 13
	typeFP128         = 14
	typePPCFP128      = 15
	typeMetadata      = 16
	typeX86MMX        = 17
	typeStruct        = 18
	typeName          = 19
	typeNamedStruct   = 20
	typeFunction      = 21
	typeToken         = 22
	typeBFloat        = 23
	typeX86AMX        = 24
	typeOpaquePointer = 25
	typeTarget        = 26
	typeByte          = 27
)

// Records of a constants block.
const (
	constSetType        = 1
	constNull           = 2
	constUndef          = 3
	constInteger        = 4
	constWideInteger    = 5
	constFloat          = 6
	constAggregate      = 7
	constString         = 8
	constCString        = 9
	constBinary         = 10
	constCast           = 11
	constGEPOld         = 12
	constSelect         = 13
	constExtractElement = 14
	constInsertElement  = 15
	constShuffle        = 16
	constCompare        = 17
	constAsmOld         = 18
	constShuffleResized = 19
	constGEPInBounds    = 20
	constBlockAddress   = 21
	constData           = 22
	constAsmOld2        = 23
	constGEPRangeIndex  = 24
	constUnary          = 25
	constPoison         = 26
	constDSOLocal       = 27
	constAsmOld3        = 28
	constNoCFI          = 29
	constAsm            = 30
	constGEPRange       = 31
	constGEP            = 32
	constPtrAuth        = 33
	constPtrAuth2       = 34
)

// Records of a function block.
const (
	funcBlockCount        = 1
	funcBinary            = 2
	funcCast              = 3
	funcExtractElement    = 6
	funcInsertElement     = 7
	funcShuffle           = 8
	funcRet               = 10
	funcBr                = 11
	funcSwitch            = 12
	funcInvoke            = 13
	funcUnreachable       = 15
	funcPhi               = 16
	funcAlloca            = 19
	funcLoad              = 20
	funcVAArg             = 23
	funcExtractValue      = 26
	funcInsertValue       = 27
	funcCompare           = 28
	funcSelect            = 29
	funcIndirectBr        = 31
	funcLocationAgain     = 33
	funcCall              = 34
	funcLocation          = 35
	funcFence             = 36
	funcAtomicRMWOld      = 38
	funcResume            = 39
	funcLoadAtomic        = 41
	funcGEP               = 43
	funcStore             = 44
	funcStoreAtomic       = 45
	funcCmpXchg           = 46
	funcLandingPad        = 47
	funcCatchSwitch       = 52
	funcOperandBundle     = 55
	funcUnary             = 56
	funcCallBr            = 57
	funcFreeze            = 58
	funcAtomicRMW         = 59
	funcBlockAddressUsers = 60
	funcDebugValue        = 61
	funcDebugDeclare      = 62
	funcDebugAssign       = 63
	funcDebugValueSimple  = 64
	funcDebugLabel        = 65
	funcDebugDeclareValue = 66
)

// Records of a metadata block, but for the specialized nodes of debuginfo.go.
const (
	mdStringOld        = 1
	mdValue            = 2
	mdTuple            = 3
	mdName             = 4
	mdDistinctTuple    = 5
	mdKind             = 6
	mdNamed            = 10
	mdAttachment       = 11
	mdGenericDebug     = 12
	mdExpression       = 29
	mdObjCProperty     = 30
	mdStrings          = 35
	mdSymbolAttachment = 36
	mdIndexOffset      = 38
	mdIndex            = 39
	mdArgList          = 46
	mdSubrangeType     = 48
	mdFixedPointType   = 49
)

// The bits of a call's second operand, around its convention.
const (
	callConventionMask = 1023
	callExplicitType   = 1 << 15
	callHasFlags       = 1 << 17
)

const (
	allocaExplicitType = 1 << 6
	castPtrToAddr      = 13
	maxAlignLog        = 32
)

// The operations by their codes. A cast's code is its distance from [ir.OpTrunc].
var (
	integerOps = [...]ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr,
		ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor}
	floatOps = [len(integerOps)]ir.Op{0: ir.OpFAdd, 1: ir.OpFSub, 2: ir.OpFMul, 4: ir.OpFDiv, 6: ir.OpFRem}
)

// linkageCodes are the codes that LLVM writes today.
var linkageCodes = [ir.LinkageCount]uint64{ir.External: 0, ir.Appending: 2, ir.Internal: 3, ir.ExternWeak: 7, ir.Common: 8,
	ir.Private: 9, ir.AvailableExternally: 12, ir.WeakAny: 16, ir.WeakODR: 17, ir.LinkOnceAny: 18, ir.LinkOnceODR: 19}

// linkages also has the codes of old versions. Those left out are external.
var linkages = [...]ir.Linkage{1: ir.WeakAny, 2: ir.Appending, 3: ir.Internal, 4: ir.LinkOnceAny, 7: ir.ExternWeak, 8: ir.Common,
	9: ir.Private, 10: ir.WeakODR, 11: ir.LinkOnceODR, 12: ir.AvailableExternally, 13: ir.Private, 14: ir.Private,
	16: ir.WeakAny, 17: ir.WeakODR, 18: ir.LinkOnceAny, 19: ir.LinkOnceODR}

// Bits 1 to 7 of the fast-math operand are in the order of ir's flags. Bit 0 is the old way to say all of them.
const fastMathScale = ir.FlagNoNaNs / 2

func decodeFastMath(bits uint64) ir.Flags {
	if bits&1 != 0 {
		return ir.FlagsFast
	}
	return ir.Flags(bits&0xfe) * fastMathScale
}

func encodeFastMath(flags ir.Flags) uint64 { return uint64(flags & ir.FlagsFast / fastMathScale) }

// decodeBinaryFlags reads the optional last operand of a binary operation.
func decodeBinaryFlags(op ir.Op, bits uint64) ir.Flags {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return ir.Flags(bits) & (ir.FlagNUW | ir.FlagNSW)
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return ir.Flags(bits&1) * ir.FlagExact
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem:
		return decodeFastMath(bits)
	}
	return 0
}

// decodeCastFlags reads the optional last operand of a cast.
func decodeCastFlags(op ir.Op, bits uint64) ir.Flags {
	switch op {
	case ir.OpFPTrunc, ir.OpFPExt, ir.OpSIToFP:
		return decodeFastMath(bits)
	case ir.OpUIToFP:
		return decodeFastMath(bits >> 1) // after nneg
	}
	return 0
}

// Signed numbers keep their sign in the lowest bit. Minus zero stands for the lowest number.
func decodeSigned(coded uint64) uint64 {
	switch {
	case coded&1 == 0:
		return coded >> 1
	case coded == 1:
		return 1 << 63
	}
	return -(coded >> 1)
}

func encodeSigned(value uint64) uint64 {
	if int64(value) >= 0 {
		return value << 1
	}
	return -value<<1 | 1
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
