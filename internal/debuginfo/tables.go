package debuginfo

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// DWARF's tags.
const (
	TagArray            = 0x01
	TagClass            = 0x02
	TagEnumeration      = 0x04
	TagImportedDecl     = 0x08
	TagMember           = 0x0d
	TagPointer          = 0x0f
	TagReference        = 0x10
	TagString           = 0x12
	TagStructure        = 0x13
	TagTypedef          = 0x16
	TagUnion            = 0x17
	TagInheritance      = 0x1c
	TagPointerToMember  = 0x1f
	TagBase             = 0x24
	TagConst            = 0x26
	TagTemplateValue    = 0x30
	TagVariable         = 0x34
	TagVolatile         = 0x35
	TagRestrict         = 0x37
	TagImportedModule   = 0x3a
	TagUnspecified      = 0x3b
	TagRvalueReference  = 0x42
	TagAtomic           = 0x47
	TagTemplateTemplate = 0x4106
	TagTemplatePack     = 0x4107
)

// Some of LLVM's DIFlags and DISPFlags.
const (
	FlagForward         = 1 << 2
	FlagVirtual         = 1 << 5
	FlagVector          = 1 << 11
	FlagStaticMember    = 1 << 12
	FlagLvalueReference = 1 << 13
	FlagRvalueReference = 1 << 14
	FlagBitField        = 1 << 19
	FlagPassByValue     = 1 << 22
	FlagPassByReference = 1 << 23

	SubprogramDefinition = 1 << 3
)

// Some of DWARF's encodings and languages.
const (
	EncodingSigned     = 5
	EncodingSignedChar = 6
	LanguageOpenCL     = 0x15
)

// Table pairs LLVM's numbers with SPIR-V's. Where several rows match, the first wins.
type Table []struct {
	llvm  uint64
	spirv uint32
}

// ToSPIRV returns SPIR-V's number, and whether it has one.
func (t Table) ToSPIRV(llvm uint64) (uint32, bool) {
	for _, row := range t {
		if row.llvm == llvm {
			return row.spirv, true
		}
	}
	return 0, false
}

// ToLLVM returns LLVM's number, and whether it has one.
func (t Table) ToLLVM(spirv uint32) (uint64, bool) {
	for _, row := range t {
		if row.spirv == spirv {
			return row.llvm, true
		}
	}
	return 0, false
}

// MaskToSPIRV translates each bit that the table has.
func (t Table) MaskToSPIRV(llvm uint64) (mask spv.DebugInfoFlags) {
	if llvm == 0 {
		return 0
	}
	for _, row := range t {
		if llvm&row.llvm != 0 {
			mask |= spv.DebugInfoFlags(row.spirv)
		}
	}
	return mask
}

// MaskToLLVM translates each bit that the table has.
func (t Table) MaskToLLVM(spirv spv.DebugInfoFlags) (mask uint64) {
	for _, row := range t {
		if uint32(spirv)&row.spirv != 0 {
			mask |= row.llvm
		}
	}
	return mask
}

// The tables. Nothing changes them.
var (
	// Flags are DIFlags.
	Flags = Table{
		{1 << 0, uint32(spv.DebugInfoFlagsFlagIsPrivate)}, {1 << 1, uint32(spv.DebugInfoFlagsFlagIsProtected)}, // public is both
		{FlagForward, uint32(spv.DebugInfoFlagsFlagFwdDecl)}, {1 << 6, uint32(spv.DebugInfoFlagsFlagArtificial)},
		{1 << 7, uint32(spv.DebugInfoFlagsFlagExplicit)}, {1 << 8, uint32(spv.DebugInfoFlagsFlagPrototyped)},
		{1 << 10, uint32(spv.DebugInfoFlagsFlagObjectPointer)}, {FlagStaticMember, uint32(spv.DebugInfoFlagsFlagStaticMember)},
		{FlagLvalueReference, uint32(spv.DebugInfoFlagsFlagLValueReference)}, {FlagRvalueReference, uint32(spv.DebugInfoFlagsFlagRValueReference)},
		{FlagPassByValue, uint32(spv.DebugInfoFlagsFlagTypePassByValue)}, {FlagPassByReference, uint32(spv.DebugInfoFlagsFlagTypePassByReference)},
		{1 << 24, uint32(spv.DebugInfoFlagsFlagIsEnumClass)},
	}
	// SubprogramFlags are DISPFlags.
	SubprogramFlags = Table{
		{1 << 2, uint32(spv.DebugInfoFlagsFlagIsLocal)}, {SubprogramDefinition, uint32(spv.DebugInfoFlagsFlagIsDefinition)},
		{1 << 4, uint32(spv.DebugInfoFlagsFlagIsOptimized)},
	}
	// Encodings are those of basic types. The last is that of Unicode characters.
	Encodings = Table{
		{1, uint32(spv.DebugBaseTypeAttributeEncodingAddress)}, {2, uint32(spv.DebugBaseTypeAttributeEncodingBoolean)},
		{4, uint32(spv.DebugBaseTypeAttributeEncodingFloat)}, {EncodingSigned, uint32(spv.DebugBaseTypeAttributeEncodingSigned)},
		{EncodingSignedChar, uint32(spv.DebugBaseTypeAttributeEncodingSignedChar)}, {7, uint32(spv.DebugBaseTypeAttributeEncodingUnsigned)},
		{8, uint32(spv.DebugBaseTypeAttributeEncodingUnsignedChar)}, {0x10, uint32(spv.DebugBaseTypeAttributeEncodingUnsigned)},
	}
	// Encodings200 are those that only [Shader200] has: that of complex numbers.
	Encodings200 = Table{{3, 8}}
	Qualifiers   = Table{
		{TagConst, uint32(spv.DebugTypeQualifierConstType)}, {TagVolatile, uint32(spv.DebugTypeQualifierVolatileType)},
		{TagRestrict, uint32(spv.DebugTypeQualifierRestrictType)}, {TagAtomic, uint32(spv.DebugTypeQualifierAtomicType)},
	}
	Composites = Table{
		{TagClass, uint32(spv.DebugCompositeTypeClass)}, {TagStructure, uint32(spv.DebugCompositeTypeStructure)},
		{TagUnion, uint32(spv.DebugCompositeTypeUnion)},
	}
	Imports = Table{
		{TagImportedModule, uint32(spv.DebugImportedEntityImportedModule)}, {TagImportedDecl, uint32(spv.DebugImportedEntityImportedDeclaration)},
	}
	// AddressSpaces are those of pointers. For SPIR, DWARF's are LLVM's.
	AddressSpaces = Table{
		{uint64(ir.SpacePrivate), uint32(spv.StorageClassFunction)}, {uint64(ir.SpaceGlobal), uint32(spv.StorageClassCrossWorkgroup)},
		{uint64(ir.SpaceConstant), uint32(spv.StorageClassUniformConstant)}, {uint64(ir.SpaceLocal), uint32(spv.StorageClassWorkgroup)},
		{uint64(ir.SpaceGeneric), uint32(spv.StorageClassGeneric)},
		{uint64(ir.SpaceDevice), uint32(spv.StorageClassCrossWorkgroup)}, {uint64(ir.SpaceHost), uint32(spv.StorageClassCrossWorkgroup)},
	}
	// Languages gives each C the nearest of OpenCL's, and each C++ too.
	Languages = Table{
		{LanguageOpenCL, openCLC}, {0x01, openCLC}, {0x02, openCLC}, {0x0c, openCLC}, {0x1d, openCLC}, {0x2c, openCLC},
		{0x21, openCLCPP}, {0x04, openCLCPP}, {0x19, openCLCPP}, {0x1a, openCLCPP}, {0x2a, openCLCPP}, {0x2b, openCLCPP}, {0x30, openCLCPP},
		{0x37, openCLCPP}, {0x38, openCLCPP}, {0x39, openCLCPP},
		{0x21, uint32(spv.SourceLanguageOpenCLCPP)}, {0x21, uint32(spv.SourceLanguageSYCL)},
	}
	// Languages200 are those that only [Shader200] has: Python, Julia, Rust and D, then versions of Fortran, C and C++.
	Languages200 = Table{
		{0x14, 200}, {0x1f, 201}, {0x1c, 202}, {0x13, 203},
		{0x07, 204}, {0x08, 205}, {0x0e, 206}, {0x22, 207}, {0x23, 208}, {0x2d, 209},
		{0x02, 210}, {0x0c, 211}, {0x1d, 212}, {0x2c, 213},
		{0x04, 214}, {0x19, 215}, {0x1a, 216}, {0x21, 217}, {0x2a, 218}, {0x2b, 219},
	}
)

const (
	openCLC   = uint32(spv.SourceLanguageOpenCLC)
	openCLCPP = uint32(spv.SourceLanguageCPPForOpenCL)
)
