package spirvmodule

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func mustAssemble(t *testing.T, text string) *Module {
	t.Helper()
	m, err := Assemble([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%.2000s", err, text)
	}
	return m
}

// agreeWithSPIRVAs is a subtest, so that the assertions around it do not skip with it.
func agreeWithSPIRVAs(t *testing.T, text string) {
	t.Run("spirv-as", func(t *testing.T) {
		want, err := Decode(testtool.Run(t, []byte(text), "spirv-as", "--preserve-numeric-ids", "-", "-o", "-"))
		if err != nil {
			t.Fatal(err)
		}
		got := mustAssemble(t, text)
		if got.Version != want.Version || got.Bound != want.Bound {
			t.Errorf("got version %s and bound %d, want %s and %d", got.Version, got.Bound, want.Version, want.Bound)
		}
		for offset, in := range want.Instructions() {
			ours := got.Words[min(offset-HeaderWords, len(got.Words)):]
			if ours = ours[:min(len(in), len(ours))]; !slices.Equal(ours, in) {
				line, _ := AssemblyPlace([]byte(text), offset)
				t.Fatalf("line %d gives %#x, want %#x", line, ours, []uint32(in))
			}
		}
	})
}

func TestAssembleRestoresDisassembly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := randomModule(t)
		text, err := m.Disassemble()
		if err != nil {
			t.Fatal(err)
		}
		got, err := Parse(text)
		if err != nil || !slices.Equal(got.Words, m.Words) || got.Version != m.Version {
			t.Fatalf("got %v, %v; want %v from\n%s", got, err, m, text)
		}
	})
}

const numberTypes = `%u8 = OpTypeInt 8 0  %s8 = OpTypeInt 8 1  %u32 = OpTypeInt 32 0  %s64 = OpTypeInt 64 1
%f16 = OpTypeFloat 16  %f32 = OpTypeFloat 32  %f64 = OpTypeFloat 64  %bf16 = OpTypeFloat 16 BFloat16KHR
%e4m3 = OpTypeFloat 8 Float8E4M3EXT  %e5m2 = OpTypeFloat 8 Float8E5M2EXT
`

func TestAssembleNumbers(t *testing.T) {
	all := numberTypes
	for literal, want := range map[string][]uint32{
		"%u8 255": {255}, "%s8 -128": {0xFFFFFF80}, "%s8 0xff": {0xFFFFFFFF}, "%s8 -0x10": {0xFFFFFFF0}, "%u32 010": {8}, "%u32 +7": {7},
		"%s64 -2": {0xFFFFFFFE, 0xFFFFFFFF}, "%f32 1": {0x3F800000}, "%f32 -0": {0x80000000}, "%f32 .1": {0x3DCCCCCD},
		"%f32 0x1p+128": {0x7F800000}, "%f32 -0x1.8p+128": {0xFFC00000}, "%f32 0x1p-149": {1}, "%f32 1e-45": {1},
		"%f32 0x1.ffffffp0": {0x3FFFFFFF}, "%f64 0.1": {0x9999999A, 0x3FB99999}, "%f64 0x1p-1074": {1, 0}, "%f64 0x1p+1024": {0, 0x7FF00000},
		"%f16 0.3": {0x34CC}, "%f16 65504": {0x7BFF}, "%f16 0x1p+16": {0x7C00}, "%f16 0x1p-24": {1}, "%bf16 -1.5": {0xBFC0},
		"%e4m3 448": {0x7E}, "%e5m2 0.25": {0x34}, "%u32 !7 !8": {7, 8},
	} {
		words := mustAssemble(t, numberTypes+"%x = OpConstant "+literal).Words
		if got := words[len(mustAssemble(t, numberTypes).Words)+3:]; !slices.Equal(got, want) {
			t.Errorf("%s gives %#x, want %#x", literal, got, want)
		}
		all += fmt.Sprintf("%%x%d = OpConstant %s\n", len(all), literal)
	}
	agreeWithSPIRVAs(t, all)
}

func TestAssembleSyntax(t *testing.T) {
	const text = "; SPIR-V\r\n; Version: 1.2\r\n" + `OpName %late "a;\"b\\
c" ; a comment
%2 = OpExtInstImport "OpenCL.std" %long =
  OpTypeInt 64 0;another
%r = OpExtInst %long %2 vloadn %late %late 4
OpStore %r %late Aligned|Volatile 8
OpSwitch %r %late 0x100000001 %late
OpExecutionMode %late !17 1 %r "x"
!0x00020011 !6`
	want := slices.Concat(withString(OpName, "a;\"b\\\nc", 1), withString(OpExtInstImport, OpenCLStdSet, 2), inst(OpTypeInt, 3, 64, 0),
		inst(OpExtInst, 3, 4, 2, uint32(OpenCLStdVloadn), 1, 1, 4), inst(OpStore, 4, 1, 3, 8), inst(OpSwitch, 4, 1, 1, 1, 1),
		inst(OpExecutionMode, 1, 17, 1, 4, 'x', 0x00020011, 6))
	for _, form := range []string{text, "\uFEFF" + text} {
		if m := mustAssemble(t, form); !slices.Equal(m.Words, want) || m.Version != Version12 || m.Bound != 5 || !IsAssembly([]byte(form)) {
			t.Errorf("got %+v, want %v", m, want)
		}
	}
	if line, column := AssemblyPlace([]byte(text), HeaderWords+10); line != 5 || column != 35 {
		t.Errorf("OpTypeInt is at %d:%d", line, column)
	}
	if m := mustAssemble(t, "%4000000000 = OpTypeVoid"); m.Bound != 2 {
		t.Errorf("a huge id gives the bound %d", m.Bound)
	}
	agreeWithSPIRVAs(t, text)
}

func TestAssemblyIsToldFromLLVM(t *testing.T) {
	for _, text := range []string{"", "; OpNop", "%s = type { i32 }", "!0 = !{}", "target triple = \"OpNop\"", "Optimize"} {
		if Is([]byte(text)) {
			t.Errorf("%q is taken for SPIR-V", text)
		}
	}
}

func TestAssembleErrors(t *testing.T) {
	for text, want := range map[string]string{
		"OpFrobnicate":                                      `4:1: "OpFrobnicate" is no instruction`,
		"OpTypeVoid":                                        "4:1: OpTypeVoid has a result",
		"%x = OpReturn":                                     "4:1: OpReturn has no result",
		"OpStore %a\nOpReturn":                              "4:1: OpStore lacks an operand",
		"OpReturn %a":                                       `4:10: "%a" is one operand too many`,
		"OpBranch a":                                        "4:10: OpBranch needs an id",
		"OpCapability Kernel|Addresses":                     `4:14: "Kernel|Addresses" is no Capability`,
		`OpName %a "open`:                                   "4:11: OpName needs a string",
		"%x = OpConstant %u8 256":                           `4:21: OpConstant cannot take "256": value out of range`,
		"%x = OpConstant %u8 -1":                            "has no sign",
		"%x = OpConstant %u8 1_0":                           "invalid syntax",
		"%x = OpConstant %f16 65536":                        "out of its type's range",
		"%x = OpConstant %f32 inf":                          "invalid syntax",
		"%x = OpConstant %f32 0x1p+129":                     "out of its type's range",
		"%x = OpConstant %none 1":                           "no scalar type",
		"%x = OpExtInst %f32 %set sin":                      `"sin" is no instruction that is known`,
		"%x = OpSpecConstantOp %u8 Nope":                    "no operation on constants",
		"OpNop !0x30000":                                    "the raw words are no instructions",
		"%x = OpTypeStruct" + strings.Repeat(" %u8", 1<<16): "SPIR-V's limit is 65535",
	} {
		if _, err := Assemble([]byte(numberTypes + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

func TestAssembleTheProjectsModules(t *testing.T) {
	for _, pattern := range []string{"../*/testdata/*.spvasm", "../*/testdata/*/*.spvasm"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("no file is %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			mustAssemble(t, string(text))
			t.Run(filepath.Base(path), func(t *testing.T) { agreeWithSPIRVAs(t, string(text)) })
		}
	}
}
