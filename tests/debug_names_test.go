package tests

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

const debugNames = `namespace lib {
struct Root { int r; using Index = long; Index find(Index at) const; };
struct Shared { int s; };
struct Middle : Root { short m; };
typedef Middle Stage;
using Handle = global Stage *;
typedef int Count; typedef Count Total;
template <typename> struct Box {};
}
namespace brief = lib;
using namespace brief;
using lib::Stage;
template <template <typename> class Holder, signed char Low, int *Null, typename... Rest> struct Leaf : Shared, private Middle { int l; };
kernel void k(global int *p, Total n) { Handle h = (Handle)p; Leaf<Box, -3, nullptr, float, char> leaf; leaf.l = n; h->m = leaf.l; }`

// keptNames are what a reader of SPIR-V must make of debugNames, whichever way it spells the typedef of a class.
var keptNames = []string{
	`DW_TAG_inheritance, scope: !\d+, baseType: !\d+, offset: 32, flags: DIFlagPrivate`, `name: "Root"`, `name: "Shared"`,
	`DW_TAG_typedef, name: "Count"`, `DW_TAG_typedef, name: "Total"`, `DW_TAG_typedef, name: "Index"`, `name: "Stage"`, `name: "Handle"`,
	`DW_TAG_imported_declaration, name: "brief"`, `DW_TAG_imported_module`,
	`Parameter\(name: "Holder"`, `name: "lib::Box"`, `name: "Low", type: !\d+, value: i32 -3`, `name: "Null", type: !\d+, value: i\d+ 0`,
	`(?s)Parameter\(name: "Rest".*Parameter\(name: "Rest"`,
}

func describeNames(t *testing.T, source string, set translator.DebugInfo) []byte {
	input := testtool.Run(t, []byte(source), "clang-19", "-target", "spir64", "-O0", "-g", "-c", "-emit-llvm", "-x", "clcpp", "-", "-o", "-")
	module := toSPIRV(t, input, translator.SPIRVOptions{DebugInfo: set, Warn: func(message string) { t.Errorf("a warning: %s", message) }})
	testtool.Validate(t, module)
	return module
}

func mustMatch(t *testing.T, bitcode []byte, patterns ...string) {
	t.Helper()
	verifyQuietly(t, 19, bitcode)
	source := testtool.Run(t, bitcode, "llvm-dis-19")
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(source) {
			t.Errorf("nothing matches %s", pattern)
		}
	}
}

func TestBasesAndNamesSurviveARoundTrip(t *testing.T) {
	for _, set := range []translator.DebugInfo{translator.DebugShader100, translator.DebugShader200} {
		module := describeNames(t, debugNames, set)
		mustMatch(t, toLLVM(t, module, translator.LLVMOptions{}), append(keptNames, `DW_TAG_typedef, name: "Stage"`, `DW_TAG_typedef, name: "Handle"`)...)
		back := string(toLLVM(t, module, translator.LLVMOptions{Text: true}))
		if units, roots := strings.Count(back, "DICompileUnit("), strings.Count(back, `name: "Root"`); units != 1 || roots != 1 {
			t.Errorf("set %d: %d compile units, and the class Root %d times", set, units, roots)
		}
	}
}

func TestKhronosTranslatorReadsBasesAndNames(t *testing.T) {
	program := testtool.Khronos.Path(t, "bin/llvm-spirv-19")
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in", describeNames(t, debugNames, translator.DebugShader200), 0o600); err != nil {
		t.Fatal(err)
	}
	mustMatch(t, testtool.Run(t, nil, program, "-r", "in", "-o", "-"), keptNames...)
}

func TestVersion100ImportsNoOtherSet(t *testing.T) {
	mustHold(t, disassemble(t, describeNames(t, debugNames, translator.DebugShader100)), "not OpenCL.DebugInfo")
}

// The offset of a virtual base is one into the vtable. Read as a plain base's, it would show other bytes.
func TestVirtualBasesAreLeftOut(t *testing.T) {
	input := describedBody("#dbg_value(ptr %p, !4, !DIExpression(), !5)", `
		!10 = !DICompositeType(tag: DW_TAG_structure_type, name: "Derived", size: 128, elements: !{!11})
		!11 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !10, baseType: !12, offset: 24, flags: DIFlagVirtual)
		!12 = !DICompositeType(tag: DW_TAG_structure_type, name: "Base", size: 32)`)
	forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
		mustHold(t, string(toLLVM(t, toSPIRV(t, input, options), translator.LLVMOptions{Text: true})), `"Derived"`, "not offset: 24")
	})
}
