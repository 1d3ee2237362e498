// Package debuginfo is what LLVM's debug metadata and SPIR-V's debug instruction sets have in common. The writer reads
// its tables one way, and the reader the other.
package debuginfo

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Set is an extended instruction set for debug information.
type Set uint8

// The sets. They number the instructions that they share alike.
const (
	OpenCL100 Set = iota
	Shader100
	Shader200
	// SetCount bounds the sets.
	SetCount
)

var setNames = [SetCount]string{spv.OpenCLDebugSet, spv.ShaderDebugSet, "NonSemantic.Shader.DebugInfo.200"}

// String returns the name by which a module imports the set.
func (s Set) String() string { return setNames[s] }

// IsNonSemantic reports whether every operand is an id, and none may refer forward.
func (s Set) IsNonSemantic() bool { return s != OpenCL100 }

// SetByName returns the set that an import names. The Khronos translator's "SPIRV.debug" is an early [OpenCL100].
func SetByName(name string) (Set, bool) {
	for set, each := range &setNames {
		if each == name {
			return Set(set), true
		}
	}
	return OpenCL100, name == "SPIRV.debug"
}

// Op is an instruction of any of the sets.
type Op = spv.ShaderDebug

// The instructions that have no published grammar. All but the first are [Shader200]'s.
const (
	OpModuleINTEL      = Op(spv.OpenCLDebugModuleINTEL)
	OpModule           = Op(200)
	OpTypeSubrange     = Op(201)
	OpTypeArrayDynamic = Op(202)
	OpTypeString       = Op(203)
)

// Names in a module.
const (
	// Units is the named metadata that lists the compile units.
	Units = "llvm.dbg.cu"
	// ModuleFlags is the named metadata that holds [DWARFVersion].
	ModuleFlags  = "llvm.module.flags"
	DWARFVersion = "Dwarf Version"
	// ProducerPrefix starts the OpModuleProcessed that names the compiler, for which [OpenCL100] has no operand.
	ProducerPrefix = "Debug info producer: "
	// Void names the basic type that stands in where LLVM has no type, and spirv-val demands one.
	Void = "void"
)

// MaxDepth bounds every walk along references, which may form cycles and very long chains.
const MaxDepth = 500

// Path returns the one string by which SPIR-V names a DIFile.
func Path(file *ir.Metadata) string {
	name, directory := file.Str(ir.FieldFilename), file.Str(ir.FieldDirectory)
	if directory == "" || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`) || len(name) > 1 && name[1] == ':' {
		return name
	}
	return strings.TrimSuffix(directory, "/") + "/" + name
}

// SplitPath returns the directory and the name of a DIFile.
func SplitPath(path string) (directory, name string) {
	at := strings.LastIndexAny(path, `/\`)
	if at <= 0 {
		return "", path
	}
	return path[:at], path[at+1:]
}

// checksums are by LLVM's number. The Khronos translator passes one off as the text of a source.
var checksums = [...]struct {
	prefix string
	digits int
}{1: {"//__CSK_MD5:", 32}, 2: {"//__CSK_SHA1:", 40}, 3: {"//__CSK_SHA256:", 64}}

// ParseChecksum finds a checksum in the text of a DebugSource. The kind is 0 if there is none.
func ParseChecksum(text string) (kind uint64, sum string) {
	for kind = 1; kind < uint64(len(checksums)); kind++ {
		_, rest, _ := strings.Cut(text, checksums[kind].prefix)
		if sum = rest[:min(len(rest), checksums[kind].digits)]; IsChecksum(kind, sum) {
			return kind, sum
		}
	}
	return 0, ""
}

// IsChecksum reports whether LLVM takes sum as a checksum of this kind.
func IsChecksum(kind uint64, sum string) bool {
	return kind > 0 && kind < uint64(len(checksums)) && len(sum) == checksums[kind].digits && strings.Trim(sum, "0123456789abcdefABCDEF") == ""
}

// Subprogram returns the DISubprogram that a local scope lies in, or nil.
func Subprogram(scope *ir.Metadata) *ir.Metadata {
	for range MaxDepth {
		if !scope.Is(ir.DILexicalBlock) && !scope.Is(ir.DILexicalBlockFile) {
			break
		}
		scope = scope.Node(ir.FieldScope)
	}
	if !scope.Is(ir.DISubprogram) {
		return nil
	}
	return scope
}

// Host returns the DISubprogram of the function that holds the code at a DILocation, after all inlining, or nil.
func Host(location *ir.Metadata) *ir.Metadata {
	for range MaxDepth {
		call := location.Node(ir.FieldInlinedAt)
		if call == nil {
			return Subprogram(location.Node(ir.FieldScope))
		}
		location = call
	}
	return nil
}

// IsAlias reports whether t is a typedef or a qualified type.
func IsAlias(t *ir.Metadata) bool {
	_, qualified := Qualifiers.ToSPIRV(t.Int(ir.FieldTag))
	return t.Is(ir.DIDerivedType) && (qualified || t.Int(ir.FieldTag) == TagTypedef)
}

// Underlying returns the type behind typedefs and qualifiers. It is nil for void, and for a cycle.
func Underlying(t *ir.Metadata) *ir.Metadata {
	for range MaxDepth {
		if !IsAlias(t) {
			return t
		}
		t = t.Node(ir.FieldBaseType)
	}
	return nil
}

// IsSigned reports whether t is a signed integer type.
func IsSigned(t *ir.Metadata) bool {
	encoding := Underlying(t).Int(ir.FieldEncoding)
	return encoding == EncodingSigned || encoding == EncodingSignedChar
}
