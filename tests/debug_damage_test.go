package tests

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/debuginfo"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// describedBody returns a function with these instructions. !4 is its variable, of type !10, and !5 a location.
func describedBody(body, nodes string) []byte {
	return []byte(triple + `define spir_func void @f(i32 %a, i32 %b, ptr %p) !dbg !2 {
		` + body + `
		ret void, !dbg !5
	}
	!llvm.dbg.cu = !{!0}
	!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
	!1 = !DIFile(filename: "f.cl", directory: "/")
	!2 = distinct !DISubprogram(name: "f", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
	!4 = !DILocalVariable(name: "x", scope: !2, file: !1, line: 2, type: !10)
	!5 = !DILocation(line: 3, scope: !2)
	` + nodes)
}

func TestDebugExpressions(t *testing.T) {
	const long = `!10 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)`
	const shift = "DW_OP_constu, 3, DW_OP_shl, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32"
	extra := translator.SPIRVOptions{DebugInfo: translator.DebugShader100, ExtraDebugExpressions: true}
	for _, c := range []struct {
		name, body string
		options    translator.SPIRVOptions
		want       string
		lost       bool
	}{
		{name: "plain", body: "#dbg_value(i32 %a, !4, !DIExpression(DW_OP_plus_uconst, 4096, DW_OP_plus, DW_OP_stack_value), !5)",
			want: "!DIExpression(DW_OP_plus_uconst, 4096, DW_OP_plus, DW_OP_stack_value)"},
		{name: "list of one", body: "#dbg_value(!DIArgList(i32 %a), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_stack_value), !5)",
			want: "!DIExpression(DW_OP_stack_value)"},
		{name: "list of two", lost: true, want: "!DIExpression()",
			body: "#dbg_value(!DIArgList(i32 %a, i32 %b), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !5)"},
		{name: "extra", body: "#dbg_value(i32 %a, !4, !DIExpression(" + shift + "), !5)", lost: true, want: "!DIExpression(DW_OP_LLVM_fragment, 32, 32)"},
		{name: "extra allowed", body: "#dbg_value(i32 %a, !4, !DIExpression(" + shift + "), !5)", options: extra, want: shift},
		{name: "computed address", body: "%q = getelementptr i8, ptr %p, i32 %a\nstore i8 0, ptr %q\n#dbg_declare(ptr %q, !4, !DIExpression(), !5)",
			want: "!DIExpression(DW_OP_deref)"},
		{name: "before its value", body: "#dbg_value(i32 %c, !4, !DIExpression(), !5)\n%c = add i32 %a, %b\nstore i32 %c, ptr %p", lost: true, want: "!DIExpression()"},
		{name: "a type that the code lacks", body: "#dbg_value(double 1.0, !4, !DIExpression(), !5)", lost: true, want: "!DIExpression()"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.options.Warn = func(message string) { t.Errorf("a warning: %s", message) }
			module := toSPIRV(t, describedBody(c.body, long), c.options)
			testtool.Validate(t, module)
			back := toLLVM(t, module, translator.LLVMOptions{Text: true})
			verifyQuietly(t, 22, back)
			mustHold(t, string(back), c.want)
			if located := len(locatedVariables(t, back)) > 0; located == c.lost {
				t.Errorf("the variable is located: %t", located)
			}
		})
	}
}

func TestLongChainsOfDebugInfo(t *testing.T) {
	const length = 4 * debuginfo.MaxDepth
	const value = "#dbg_value(i32 %a, !4, !DIExpression(), !5)\n"
	for _, c := range []struct{ name, body, link string }{
		{"pointers", value, "!%d = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !%d)"},
		{"typedefs", value, `!%d = !DIDerivedType(tag: DW_TAG_typedef, name: "t", baseType: !%d)`},
		{"functions", value, "!%d = !DISubroutineType(types: !{!%[2]d, !%[2]d})"},
		{"structs", value, "!%d = !DICompositeType(tag: DW_TAG_structure_type, line: %[1]d, elements: !{!DIDerivedType(tag: DW_TAG_member, baseType: !%d)})"},
		{"nested structs", value, "!%d = !DICompositeType(tag: DW_TAG_structure_type, scope: !%d)"},
		{"blocks", "store i32 0, ptr %p, !dbg !DILocation(line: 1, scope: !10)", "!%d = distinct !DILexicalBlock(scope: !%d)"},
		{"calls", "store i32 0, ptr %p, !dbg !10", "!%d = distinct !DILocation(line: 1, scope: !2, inlinedAt: !%d)"},
	} {
		var nodes strings.Builder
		for i := range length { // the last link closes a cycle
			fmt.Fprintf(&nodes, c.link+"\n", 10+i, 10+(i+1)%length)
		}
		t.Run(c.name, func(t *testing.T) {
			forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
				module := toSPIRV(t, describedBody(c.body, nodes.String()), options)
				testtool.Validate(t, module)
				mustHold(t, string(toLLVM(t, module, translator.LLVMOptions{Text: true})), `DISubprogram(name: "f"`)
			})
		})
	}
}

func TestTooMuchDebugInfoIsLeftOut(t *testing.T) {
	nodes := "!6 = !{null" + strings.Repeat(", null", 1<<20) + "}\n!10 = !DISubroutineType(types: !{null" +
		strings.Repeat(", !DICompositeType(tag: DW_TAG_array_type, elements: !6)", 40) + "})"
	var warned string
	options := translator.SPIRVOptions{DebugInfo: translator.DebugShader100, Warn: func(message string) { warned = message }}
	module := toSPIRV(t, describedBody("#dbg_value(i32 %a, !4, !DIExpression(), !5)", nodes), options)
	testtool.Validate(t, module)
	mustHold(t, warned, "all debug info is left out")
	mustHold(t, disassemble(t, module), "not OpExt", "not OpString")
}

const damageRounds = 6

func debugSamples(t *testing.T) [][]byte {
	return [][]byte{testtool.Compile(t, "clang-19", debugKernel, "-O1", "-g"), compileClasses(t, "-O0")}
}

// TestDamagedMetadataGivesValidSPIRV points references between debug nodes at other nodes.
func TestDamagedMetadataGivesValidSPIRV(t *testing.T) {
	reference, random := regexp.MustCompile(`(: |, )!\d+`), rand.New(rand.NewPCG(1, 2))
	for _, sample := range debugSamples(t) {
		source := string(testtool.Run(t, sample, "llvm-dis-19"))
		code, nodes, _ := strings.Cut(source, "\n!0 = ")
		targets := reference.FindAllString(nodes, -1)
		forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
			for round := range damageRounds {
				damaged := code + "\n!0 = " + reference.ReplaceAllStringFunc(nodes, func(old string) string {
					if random.IntN(4+4*(round%8)) > 0 {
						return old
					}
					return old[:2] + targets[random.IntN(len(targets))][2:]
				})
				testtool.Validate(t, toSPIRV(t, []byte(damaged), options))
			}
		})
	}
}

// TestDamagedDebugInstructionsGiveValidIR swaps the operands of debug instructions for those of others.
func TestDamagedDebugInstructionsGiveValidIR(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, sample := range debugSamples(t) {
		forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
			module, err := spv.Decode(toSPIRV(t, sample, options))
			if err != nil {
				t.Fatal(err)
			}
			var operands []*uint32
			isDebugSet := map[uint32]bool{}
			for _, in := range module.Instructions() {
				if in.Op() == spv.OpExtInstImport {
					name, _ := spv.DecodeString(in[2:])
					_, isDebugSet[in[1]] = debuginfo.SetByName(name)
				}
				for i := 4; in.Op() == spv.OpExtInst && isDebugSet[in[3]] && i < len(in); i++ {
					operands = append(operands, &in[i])
				}
			}
			intact := slices.Clone(module.Words)
			for round := range damageRounds {
				copy(module.Words, intact)
				for range 10 + 10*(round%8) {
					*operands[random.IntN(len(operands))] = *operands[random.IntN(len(operands))]
				}
				version := []int{14, 22}[round%2]
				verifyQuietly(t, version, toLLVM(t, module.Encode(), translator.LLVMOptions{LLVMVersion: version, Text: round%4 < 2}))
			}
		})
	}
}

// A constant of type double is described only in a module that has the type anyway, which is not known until the code is
// written: legalization may remove the last one, and a struct may hide one.
func TestDebugInfoBringsNoDoubles(t *testing.T) {
	const member = `!20 = !DILocalVariable(name: "v", scope: !100, type: !21)
		!21 = !DICompositeType(tag: DW_TAG_class_type, name: "c", size: 8, elements: !{!22})
		!22 = !DIDerivedType(tag: DW_TAG_member, name: "half", scope: !21, flags: DIFlagStaticMember, extraData: double 0.5,
			baseType: !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float))
	`
	for body, hasDoubles := range map[string]bool{
		"":                              false,
		"%d = sitofp i32 %x0 to double": true,
		"%s = alloca { i8, double }":    true,
		"ret void\nlost: %d = sitofp i32 %x0 to double": false,
	} {
		source := triple + describedKernel("#dbg_value(i32 %x0, !20, !DIExpression(), !DILocation(line: 1, scope: !100))\n"+body, "%x0") + member
		forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
			module := toSPIRV(t, []byte(source), options)
			testtool.Validate(t, module)
			back := string(toLLVM(t, module, translator.LLVMOptions{Text: true}))
			if strings.Contains(back, "extraData: double") != hasDoubles || !strings.Contains(back, `name: "half"`) {
				t.Errorf("with %q:\n%s", body, back)
			}
		})
	}
}

func TestLargeNumbersInDebugInfoAreNoPlaceholders(t *testing.T) {
	source := triple + describedKernel(`#dbg_value(i32 %x0, !20, !DIExpression(DW_OP_plus_uconst, 2147483650, DW_OP_stack_value), !21)
		%y = mul i32 %x0, 3, !dbg !21`, "%y") + `!20 = !DILocalVariable(name: "v", scope: !100, file: !1, line: 1073741825, type: !300)
		!21 = !DILocation(line: 3221225475, scope: !100)`
	forEachDebugSet(t, func(t *testing.T, options translator.SPIRVOptions) {
		back := string(toLLVM(t, toSPIRV(t, []byte(source), options), translator.LLVMOptions{Text: true}))
		for _, want := range []string{"DW_OP_plus_uconst, 2147483650", "line: 1073741825", "line: 3221225475"} {
			if !strings.Contains(back, want) {
				t.Errorf("%q is not in:\n%s", want, back)
			}
		}
	})
}
