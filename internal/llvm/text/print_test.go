package text

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

const canonical = `define float @f(ptr addrspace(1) %p, float %x) {
  %id = builtin i64 variable GlobalInvocationId(i32 0)
  %abs = builtin nnan float std fabs(float %x)
  %n = builtin i8 OpConvertFToS rte sat(float %abs)
  %old = builtin i32 OpAtomicIAdd elem(i32)(ptr addrspace(1) %p, i32 1, i32 0, i32 5)
  %again = call float @f(ptr addrspace(1) %p, float %abs)
  builtin void OpControlBarrier(i32 2, i32 2, i32 16)
  ret float %again
}
`

const removedExpressions = `@g = global i8 0
define <2 x i64> @f() {
  ret <2 x i64> <i64 1, i64 add (i64 mul (i64 ptrtoint (ptr @g to i64), i64 3), i64 1)>
}
`

func sameText(t rapid.TB, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n(the end)", "\n"), strings.Split(want+"\n(the end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is\n%s\nwant\n%s", i+1, gotLines[i], wantLines[i])
		}
	}
}

func TestPrintGivesBackWhatWasParsed(t *testing.T) {
	m := mustParse(t, common(t))
	if err := m.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	sameText(t, mustPrint(t, m, 14), common(t))
}

func TestCanonicalForm(t *testing.T) {
	m := mustParse(t, canonical)
	f := m.Functions[0]
	want := ir.Builtin{Op: spirvmodule.OpConvertFToS, Rounding: ir.RoundToEven, Saturated: true}
	if got := f.Blocks[0].Instrs[2].Builtin(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	f.Params[0].Elem = m.Types.I32
	f.Kernel = &ir.Kernel{Modes: []ir.Mode{{Mode: spirvmodule.ExecutionModeLocalSize, Operands: []uint32{8, 1, 1}}},
		Args: []ir.KernelArg{{TypeName: "a\nb"}}}
	sameText(t, mustPrint(t, m, 0), `; kernel
; mode LocalSize [8 1 1]
; argument 0: type "a\nb", base "", qualifiers ""
; parameter 0 points to i32
`+canonical)
}

func TestRemovedExpressionsBecomeInstructions(t *testing.T) {
	m := mustParse(t, removedExpressions)
	if got := mustPrint(t, m, 19); !strings.Contains(got, "add (i64 mul (") {
		t.Errorf("LLVM 19 has mul, but got\n%s", got)
	}
	sameText(t, mustPrint(t, m, 0), `@g = global i8 0

define <2 x i64> @f() {
  %constant.3 = mul i64 ptrtoint (ptr @g to i64), 3
  %constant.2 = add i64 %constant.3, 1
  %constant = insertelement <2 x i64> undef, i64 1, i32 0
  %constant.1 = insertelement <2 x i64> %constant, i64 %constant.2, i32 1
  ret <2 x i64> %constant.1
}
`)
}

func TestNamesAreMadeUnique(t *testing.T) {
	m := ir.NewModule()
	for _, linkage := range []ir.Linkage{ir.Internal, ir.External} {
		empty := m.Types.NewStruct("s").SetBody(false)
		g := m.AddGlobal("g", empty, 0)
		g.Linkage, g.Init = linkage, ir.Null(empty)
	}
	f := m.AddFunction("7", m.Types.Func(m.Types.Void, []*ir.Type{m.Types.I8, m.Types.I8, m.Types.I8, m.Types.I8}, false))
	for i, name := range []string{"x", "x", "0", "a\x00"} {
		f.Params[i].SetLocalName(name)
	}
	ir.NewBuilder(f).Return()
	f.Blocks[0].Name = "x"
	sameText(t, mustPrint(t, m, 0), `%s = type {}
%s.1 = type {}

@g.1 = internal global %s zeroinitializer
@g = global %s.1 zeroinitializer

define void @"7"(i8 %x, i8 %x.1, i8 %"0", i8 %0) {
x.2:
  ret void
}
`)
}

func TestWhatAVersionLacksIsRefused(t *testing.T) {
	for _, each := range []struct {
		version      int
		source, want string
	}{
		{13, "", "LLVM 13 is too old"},
		{14, "@g = external global ptr", "opaque pointers need LLVM 15"},
		{15, `declare void @f(target("spirv.Event"))`, "needs LLVM 16"},
		{19, inFunction("atomicrmw usub_sat ptr %p, i32 1 monotonic"), `in function "f": atomicrmw usub_sat needs LLVM 20`},
		{0, "@g = global {i64} {i64 shl (i64 ptrtoint (ptr @g to i64), i64 1)}", "uses shl, which LLVM 19 and later"},
	} {
		_, err := Print(t.Context(), mustParse(t, each.source), Options{LLVMVersion: each.version})
		if err == nil || !strings.Contains(err.Error(), each.want) {
			t.Errorf("%s for LLVM %d: got %v, want %q", each.source, each.version, err, each.want)
		}
	}
}

func TestLaterAttributesAndFieldsAreLeftOut(t *testing.T) {
	m := mustParse(t, "declare void @f(i8* writable noalias)\n!a = !{!DISubprogram(targetFuncName: \"t\", spFlags: 0)}")
	for version, want := range map[int][2]bool{14: {false, false}, 0: {false, true}, 18: {true, true}} {
		text := mustPrint(t, m, version)
		if got := [2]bool{strings.Contains(text, "writable"), strings.Contains(text, "targetFuncName")}; got != want {
			t.Errorf("for LLVM %d:\n%s", version, text)
		}
	}
}

func TestLongMetadataChain(t *testing.T) {
	const length = 20000
	source := chain(fmt.Sprintf("!a = !{!%d}\n!0 = !{}", length), "!%d = !{!%d}", length)
	if text := mustPrint(t, mustParse(t, source), 0); !strings.HasSuffix(text, "!19999 = !{!20000}\n!20000 = !{}\n") {
		t.Errorf("the text ends in %q", text[len(text)-60:])
	}
}

func TestTextDoesNotDependOnTheCores(t *testing.T) {
	source := manyFunctions(30)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	serial := mustPrint(t, mustParse(t, source), 0)
	runtime.GOMAXPROCS(8)
	sameText(t, mustPrint(t, mustParse(t, source), 0), serial)
}

func TestNumbersAndNamesSurvive(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		m := ir.NewModule()
		ts := m.Types
		scalar := rapid.SampledFrom([]*ir.Type{ts.Half, ts.BFloat(), ts.Float, ts.Double, ts.I1, ts.Int(33), ts.Int(100)}).Draw(r, "type")
		bits := rapid.Uint64().Draw(r, "bits")
		if _, infinity := floatFormat(scalar); scalar.IsFloat() && rapid.Bool().Draw(r, "NaN") {
			bits |= infinity
		}
		g := m.AddGlobal(string(rapid.SliceOf(rapid.ByteRange(1, 255)).Draw(r, "name")), scalar, 0)
		g.Init, g.Section = ir.Int(scalar, int64(bits)), string(rapid.SliceOf(rapid.Byte()).Draw(r, "section"))
		back := mustParse(t, mustPrint(t, m, 0)).Globals[0]
		if back.Name != g.Name || back.Section != g.Section || back.Init.Big().Cmp(g.Init.Big()) != 0 {
			r.Fatalf("%s came back as %s", mustPrint(t, m, 0), back.Init.Big())
		}
	})
}

func TestPrintThenParse(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		options := irtest.Options{LLVMVersion: rapid.SampledFrom([]int{0, 14, 15}).Draw(r, "version"), Debug: rapid.Bool().Draw(r, "debug")}
		printed := mustPrint(t, irtest.Module(rapid.Uint64().Draw(r, "seed"), options), options.LLVMVersion)
		m, err := Parse(t.Context(), []byte(printed))
		if err == nil {
			err = m.Check(t.Context())
		}
		if err != nil {
			r.Fatalf("%v in\n%s", err, printed)
		}
		sameText(r, mustPrint(t, m, options.LLVMVersion), printed)
	})
}

// disassemble returns what an LLVM makes of text.
func disassemble(t *testing.T, version int, text string) string {
	t.Helper()
	bitcode := testtool.Run(t, []byte(text), fmt.Sprint("llvm-as-", version))
	return string(testtool.Run(t, bitcode, fmt.Sprint("llvm-dis-", version)))
}

func TestLLVMReadsWhatWeMeant(t *testing.T) {
	opaque := common(t) + "declare void @opaque(ptr)"
	for _, each := range []struct {
		reader, profile int
		source          string
	}{{14, 14, common(t)}, {15, 15, opaque}, {19, 0, opaque}, {22, 0, opaque}} {
		t.Run(fmt.Sprint(each.reader), func(t *testing.T) {
			theirs := disassemble(t, each.reader, mustPrint(t, mustParse(t, each.source), each.profile))
			for _, want := range []string{"float 0x7FF0000020000000", "half 0xH7C01", "!DIArgList(i32 %i, i32 %n)", "DILabel(", "!DIMacro("} {
				if !strings.Contains(theirs, want) {
					t.Errorf("%s is lost:\n%s", want, theirs)
				}
			}
			// Now in this version's own spelling, the module must pass through us unchanged.
			again := disassemble(t, each.reader, mustPrint(t, mustParse(t, theirs), each.profile))
			sameText(t, withoutIntrinsics(again), withoutIntrinsics(theirs))

			random := irtest.Module(1, irtest.Options{LLVMVersion: each.profile, Debug: true, Functions: 20})
			if got := mustParse(t, disassemble(t, each.reader, mustPrint(t, random, each.profile))); got.NamedNodes("llvm.dbg.cu") == nil {
				t.Error("LLVM dropped the debug information of a random module")
			}
		})
	}
	t.Run("23", func(t *testing.T) {
		reread := func(text string) string {
			return string(testtool.Run(t, []byte(text), testtool.Clang23.Path(t, "bin", "clang-23"), "-target", "spir64-unknown-unknown",
				"-x", "ir", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-", "-o", "-"))
		}
		theirs := reread(mustPrint(t, mustParse(t, opaque), 0))
		if !strings.Contains(theirs, "+snan(0x1)") || !strings.Contains(theirs, "#dbg_label(") {
			t.Errorf("a NaN or the debug information is lost:\n%s", theirs)
		}
		sameText(t, withoutIntrinsics(reread(mustPrint(t, mustParse(t, theirs), 0))), withoutIntrinsics(theirs))
	})
	t.Run("expressions", func(t *testing.T) {
		if got := disassemble(t, 22, mustPrint(t, mustParse(t, removedExpressions), 0)); !strings.Contains(got, "= mul i64 ptrtoint") {
			t.Error(got)
		}
	})
}

// withoutIntrinsics drops the declarations of intrinsics, which LLVM moves about, with their comments and attributes.
func withoutIntrinsics(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" && line[0] != ';' && !strings.HasPrefix(line, "declare void @llvm.") && !strings.Contains(line, "willreturn") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func BenchmarkPrint(b *testing.B) {
	m := mustParse(b, manyFunctions(200))
	b.SetBytes(int64(len(mustPrint(b, m, 0))))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Print(b.Context(), m, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
