package tests

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

const debugKernel = `struct node { global struct node *next; int weight; };
typedef struct { float x, y; } point;
enum side { left = -1, right };
global int total = 1;
static inline __attribute__((always_inline)) int twice(int n) {
  return 2 * n;
}
kernel void walk(global struct node *list,
                 global void *raw, float8 wide, read_only image2d_t picture) {
  local uint grid[4][3];
  point p = {wide.s0, wide.s7};
  enum side s = list->weight ? left : right;
  const float3 v = (float3)(p.x, p.y, s);
  for (int i = 0; i < twice(total); i++)
    grid[i & 3][get_local_id(0)] += list->next->weight + v.y + v.z;
  barrier(CLK_LOCAL_MEM_FENCE);
  *(global uint *)raw = grid[1][2] + get_image_width(picture);
}`

const debugClasses = `namespace outer { inline namespace inner { struct Base { int b; int get() { return b; } }; } }
using namespace outer;
template <typename T, int N> struct Derived : Base { T a[N]; global Derived *next; struct Nested { int z; } nested; };
kernel void k(global int *p) { auto &d = *(global Derived<float, 2> *)p; int Base::*field = &Base::b; *p = d.next->get() + d.*field; }`

func forEachDebugSet(t *testing.T, test func(*testing.T, translator.SPIRVOptions)) {
	for set := range debuginfo.SetCount {
		t.Run(set.String(), func(t *testing.T) { test(t, translator.SPIRVOptions{DebugInfo: translator.DebugInfo(set)}) })
	}
}

func compileClasses(t *testing.T, flags ...string) []byte {
	args := append([]string{"-target", "spir64", "-g", "-c", "-emit-llvm", "-x", "clcpp", "-", "-o", "-"}, flags...)
	return testtool.Run(t, []byte(debugClasses), "clang-19", args...)
}

// verifyQuietly fails on a warning too: that is all that opt gives as it drops invalid debug info.
func verifyQuietly(t *testing.T, version int, module []byte) {
	t.Helper()
	command := exec.Command(testtool.Program(t, "opt-"+strconv.Itoa(version)), "-passes=verify", "-disable-output")
	command.Stdin = bytes.NewReader(module)
	said, err := command.CombinedOutput()
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(said))), func(line string) bool { return strings.Contains(line, "target machine") })
	if err != nil || len(lines) > 0 {
		t.Fatalf("opt-%d: %v\n%s", version, err, said)
	}
}

// spell writes a debug type from the inside out, with a record's members if it is not inside another.
func spell(n *ir.Metadata, nested bool) string {
	base := func() string { return spell(n.Node(ir.FieldBaseType), nested) }
	var parts []string
	switch n.Int(ir.FieldTag) {
	case 0:
		return "void"
	case debuginfo.TagPointer:
		return fmt.Sprintf("%s *%d", base(), n.Int(ir.FieldDWARFAddressSpace))
	case debuginfo.TagReference:
		return base() + " &"
	case debuginfo.TagPointerToMember:
		return base() + " " + n.Node(ir.FieldExtraData).Str(ir.FieldName) + "::*"
	case debuginfo.TagConst:
		return base() + " const"
	case debuginfo.TagArray:
		return fmt.Sprintf("%s[%d]", base(), n.Node(ir.FieldElements).Op(0).Int(ir.FieldCount))
	case debuginfo.TagEnumeration:
		for _, each := range n.Node(ir.FieldElements).Elements() {
			parts = append(parts, fmt.Sprintf("%s=%d", each.Str(ir.FieldName), int64(each.Int(ir.FieldValue))))
		}
	case debuginfo.TagStructure:
		for _, each := range n.Node(ir.FieldElements).Elements() {
			if !nested && !each.Is(ir.DISubprogram) {
				parts = append(parts, fmt.Sprintf("%s %s@%d", spell(each.Node(ir.FieldBaseType), true), each.Str(ir.FieldName), each.Int(ir.FieldOffset)))
			}
		}
	}
	if len(parts) == 0 {
		return n.Str(ir.FieldName)
	}
	return n.Str(ir.FieldName) + "{" + strings.Join(parts, ", ") + "}"
}

// locatedVariables describes each variable that some global or debug record of the IR locates.
func locatedVariables(t *testing.T, source []byte) (found []string) {
	m, err := text.Parse(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	add := func(n, call *ir.Metadata) {
		line := fmt.Sprintf("%d %s: %s", n.Int(ir.FieldLine), n.Str(ir.FieldName), spell(n.Node(ir.FieldType), false))
		if call != nil {
			line += fmt.Sprintf(" inlined at %d", call.Int(ir.FieldLine))
		}
		found = append(found, line)
	}
	for _, g := range m.Globals {
		if n := g.Attached(ir.AttachDebug); n != nil {
			add(n.Node(ir.FieldVar), nil)
		}
	}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op.IsDebug() && len(v.Args) > 0 && !v.Args[0].IsUndef() {
				add(v.DebugRecord().Variable, v.Loc.Node(ir.FieldInlinedAt))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestVariablesSurviveARoundTrip(t *testing.T) {
	want := []string{
		"10 grid: uint[3][4]", "11 p: point{float x@0, float y@32}", "12 s: side{left=-1, right=0}", "13 v: float[3] const", "14 i: int",
		"4 total: int", "5 n: int inlined at 14", "8 list: node{node *1 next@0, int weight@64} *1",
		"9 picture: opencl_image2d_ro_t *0", "9 raw: void *1", "9 wide: float[8]",
	}
	for _, compiler := range []string{"clang-14", "clang-19"} { // intrinsics and records
		input := testtool.Compile(t, compiler, debugKernel, "-O0", "-g")
		forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
			module := toSPIRV(t, input, options)
			testtool.Validate(t, module)
			for _, version := range []int{14, 15, 22} {
				verifyQuietly(t, version, toLLVM(t, module, translator.LLVMOptions{LLVMVersion: version}))
			}
			back := toLLVM(t, module, translator.LLVMOptions{Text: true})
			verifyQuietly(t, 19, back)
			if got := locatedVariables(t, back); !slices.Equal(got, want) {
				t.Errorf("from %s, got:\n%s", compiler, strings.Join(got, "\n"))
			}
			mustHold(t, string(back), "!DILocation(line: 17, column: 23,", `!"Debug Info Version", i32 3`, "DILexicalBlock(")
		})
	}
}

func TestOptimizedVariablesKeepTheirValues(t *testing.T) {
	input := testtool.Compile(t, "clang-22", debugKernel, "-O2", "-g")
	forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
		module := toSPIRV(t, input, options)
		testtool.Validate(t, module)
		back := toLLVM(t, module, translator.LLVMOptions{Text: true})
		verifyQuietly(t, 22, back)
		mustHold(t, strings.Join(locatedVariables(t, back), "\n"), "14 i: int", "9 raw: void *1", "9 picture: ", "9 wide: ")
	})
}

func TestClassesSurviveARoundTrip(t *testing.T) {
	input := compileClasses(t, "-O0")
	forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
		module := toSPIRV(t, input, options)
		testtool.Validate(t, module)
		back := toLLVM(t, module, translator.LLVMOptions{Text: true})
		verifyQuietly(t, 22, back)
		mustHold(t, strings.Join(locatedVariables(t, back), "\n"), "4 field: int Base::*",
			"4 d: Derived<float, 2>{Base @0, float[2] a@32, Derived<float, 2> *1 next@128, Nested nested@192} &")
		mustHold(t, string(back), `DINamespace(name: "outer"`, `DITemplateValueParameter(name: "N"`, "declaration: !", "not DIFlagFwdDecl", "DW_TAG_inheritance")
		if options.DebugInfo != translator.DebugOpenCL100 {
			mustHold(t, string(back), "DW_TAG_imported_module")
		}
	})
}

// codeOf returns a module's functions and what it says before its strings, less debug instructions; and its other
// instructions, as a set.
func codeOf(t *testing.T, binary []byte) (code []uint32, others map[string]bool) {
	m, err := spv.Decode(binary)
	if err != nil {
		t.Fatal(err)
	}
	code, others = []uint32{uint32(m.Version)}, map[string]bool{}
	isDebugSet, inFunctions := map[uint32]bool{}, false
	for _, in := range m.Instructions() {
		switch op := in.Op(); {
		case op == spv.OpExtInstImport:
			name, _ := spv.DecodeString(in[2:])
			_, isDebugSet[in[1]] = debuginfo.SetByName(name)
		case op == spv.OpLine, op == spv.OpNoLine, op == spv.OpExtInst && isDebugSet[in[3]]:
		case inFunctions, op == spv.OpFunction, op.Info().Class == spv.ClassModeSetting, op.Info().Class == spv.ClassAnnotation:
			code, inFunctions = append(code, in...), inFunctions || op == spv.OpFunction
		default:
			others[fmt.Sprint([]uint32(in))] = true
		}
	}
	return code, others
}

func TestDebugInfoNeverChangesTheCode(t *testing.T) {
	for i, input := range [][]byte{
		testtool.Compile(t, "clang-22", debugKernel, "-O0", "-g"), testtool.Compile(t, "clang-22", debugKernel, "-O2", "-g"), compileClasses(t, "-O1"),
	} {
		stripped := testtool.Run(t, input, "opt-22", "-strip-debug")
		forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
			described, bare := toSPIRV(t, input, options), toSPIRV(t, stripped, options)
			mustHold(t, disassemble(t, bare), "not DebugInfo")
			mustHold(t, disassemble(t, described), "DebugInfo")
			code, others := codeOf(t, described)
			wantCode, wantOthers := codeOf(t, bare)
			if !slices.Equal(code, wantCode) {
				t.Errorf("input %d: the code differs", i)
			}
			for in := range wantOthers {
				if !others[in] {
					t.Errorf("input %d lacks the declaration %s", i, in)
				}
			}
		})
	}
}

func TestKhronosTranslatorExchangesDebugInfo(t *testing.T) {
	program := testtool.Khronos.Path(t, "bin/llvm-spirv-19")
	t.Chdir(t.TempDir())
	khronos := func(input []byte, args ...string) []byte {
		if err := os.WriteFile("in", input, 0o600); err != nil {
			t.Fatal(err)
		}
		return testtool.Run(t, nil, program, append(args, "in", "-o", "-")...)
	}
	input := testtool.Compile(t, "clang-19", debugKernel, "-O0", "-g")
	forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
		theirs := khronos(toSPIRV(t, input, options), "-r")
		verifyQuietly(t, 19, theirs)
		mustHold(t, strings.Join(locatedVariables(t, testtool.Run(t, theirs, "llvm-dis-19")), "\n"), "10 grid: uint[3][4]", "11 p: point{float x@0")
	})
	for _, set := range []string{"legacy", "ocl-100", "nonsemantic-shader-100", "nonsemantic-shader-200"} {
		ours := toLLVM(t, khronos(input, "--spirv-debug-info-version="+set, "--spirv-ext=+SPV_KHR_non_semantic_info"), translator.LLVMOptions{Text: true})
		verifyQuietly(t, 19, ours)
		mustHold(t, strings.Join(locatedVariables(t, ours), "\n"), "10 grid: uint[4]", "4 total: int", "5 n: int inlined at 14",
			"8 list: node{node *1 next@0, int weight@64} *1", "12 s: side{left=-1, right=0}")
		mustHold(t, string(ours), "!DILocation(line: 17, column: 23,")
	}
}

func TestLinesAloneBecomeLineTables(t *testing.T) {
	module := irtest.Assemble(t, spv.Version16, `OpCapability Kernel
		OpCapability Addresses
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k"
		%main = OpString "/src/k.rs"
		%other = OpString "/src/lib.rs"
		%void = OpTypeVoid
		%type = OpTypeFunction %void
		%k = OpFunction %void None %type
		%entry = OpLabel
		OpLine %main 7 3
		OpBranch %next
		%next = OpLabel
		OpLine %other 90 1
		OpReturn
		OpFunctionEnd`)
	back := toLLVM(t, module, translator.LLVMOptions{Text: true})
	mustHold(t, string(back), "LineTablesOnly", "line: 7, column: 3", "line: 90, column: 1", "DILexicalBlockFile", `filename: "lib.rs", directory: "/src"`)
	verifyQuietly(t, 22, back)
}
