package text

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

func mustParse(t testing.TB, source string) *ir.Module {
	t.Helper()
	m, err := ParseCanonical(t.Context(), []byte(source))
	if err != nil {
		t.Fatalf("%v in\n%.2000s", err, source)
	}
	return m
}

func mustPrint(t testing.TB, m *ir.Module, version int) string {
	t.Helper()
	printed, err := Print(t.Context(), m, Options{LLVMVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	return string(printed)
}

// common returns a module with typed pointers that has something of all that every LLVM reads, as Print spells it.
func common(t testing.TB) string {
	t.Helper()
	source, err := os.ReadFile("testdata/common.ll")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func inFunction(lines string) string {
	return "define void @f(ptr %p, i32 %x, float %y) {\n" + lines + "\nret void\n}\n"
}

func TestNumbers(t *testing.T) {
	for constant, want := range map[string]uint64{
		"i1 true": 1, "i8 -1": 0xff, "i8 255": 0xff, "i33 -2": 1<<33 - 2, "i64 18446744073709551615": 1<<64 - 1,
		"i16 u0x8000": 0x8000, "i16 s0xFF": 0xffff, "i32 zeroinitializer": 0,
		"float 1.5": 0x3fc00000, "float -0.0": 0x80000000, "float 1.000000e-01": 0x3dcccccd, "float 0x36A0000000000000": 1,
		"float 0x7FF0000020000000": 0x7f800001, "float f0x3F800001": 0x3f800001, "float -inf": 0xff800000, "float +qnan": 0x7fc00000,
		"float -nan(0x5)": 0xffc00005, "float +snan(0x1)": 0x7f800001, "float 0x1.8p+1": 0x40400000,
		"double 1.0e+01": 0x4024000000000000, "double 0x7FF0000000000001": 0x7ff0000000000001, "double f0x0000000000000002": 2,
		"half 0xH7C01": 0x7c01, "half 9.997550e-02": 0x2e66, "float 9.999940e-41": 0x116c2, "half -2.0": 0xc000, "half f0x0001": 1, "half 0x7FF8000000000000": 0x7e00,
		"bfloat 0xR7FC1": 0x7fc1, "bfloat 1.0": 0x3f80,
	} {
		if got := mustParse(t, "@g = global "+constant).Globals[0].Init.Imm; got != want {
			t.Errorf("%s has the bits %#x, want %#x", constant, got, want)
		}
	}
}

func TestForwardReferencesBecomeTheirDefinitions(t *testing.T) {
	f := mustParse(t, `define i32 @f(i32) {
  br label %7
5:
  ret i32 %9
7:
  %i = phi i32 [ %0, %1 ], [ %9, %7 ]
  add i32 %i, 1
  mul i32 %8, %8
  br i1 true, label %5, label %7
}`).Functions[0]
	exit, loop := f.Blocks[1], f.Blocks[2]
	phi, product := loop.Instrs[0], loop.Instrs[2]
	if product.Op != ir.OpMul || product.Args[0] != loop.Instrs[1] || exit.Instrs[0].Args[0] != product {
		t.Error("the unnamed instructions did not get the numbers 8 and 9")
	}
	if phi.Args[0] != f.Params[0] || phi.Args[1] != product || phi.Incoming()[0] != f.Blocks[0] || phi.Incoming()[1] != loop {
		t.Error("the phi has the wrong edges")
	}
	if f.ValueCount() != 7 || f.BlockCount() != 3 {
		t.Errorf("got %d values and %d blocks, want 7 and 3", f.ValueCount(), f.BlockCount())
	}
}

func TestPointersStayTypedOnlyWithoutPtr(t *testing.T) {
	for source, want := range map[string]string{
		"@g = external global i8*":                                        "i8*",
		"@g = external global i8* ; ptr\n@ptr = global [3 x i8] c\"ptr\"": "i8*",
		"@g = external global i8 addrspace(1)*\n" + inFunction(""):        "ptr addrspace(1)",
		"@g = external global i8 ; *":                                     "i8",
	} {
		m := mustParse(t, source)
		if got := m.Globals[0].Elem.String(); got != want || m.TypedPointers != strings.HasSuffix(want, "*") {
			t.Errorf("%q: got %s, TypedPointers %v", source, got, m.TypedPointers)
		}
	}
}

func TestLaterSpellingsBecomeTheOldest(t *testing.T) {
	const debug = "\n!0 = !DILocalVariable(scope: !1)\n!1 = !DISubprogram(isLocal: true)\n!2 = !DILocation(scope: !1, atomGroup: 1)"
	for _, each := range []struct{ source, want string }{
		{"@g = global <2 x i8> splat (i8 3)", "<i8 3, i8 3>"},
		{"$c = comdat any\n@g = linkonce_odr dso_local local_unnamed_addr global i8 0, comdat($c)", "@g = linkonce_odr global i8 0\n"},
		{"%n = type i16 /* alias */ @g = global %n 1", "global i16 1"},
		{"@a = alias i8, getelementptr (i8, ptr @g, i32 1)\n@g = global i16 0", "@a = alias i8, getelementptr (i8, ptr @g, i32 1)"},
		{"@g = global ptr getelementptr inbounds nuw inrange(0, 4) (i8, ptr @g, i64 1)", "getelementptr inbounds (i8, ptr @g, i64 1)"},
		{"declare range(i8 0, 2) i8 @f(ptr captures(none) initializes((0, 4)), ptr captures(address))", "i8 @f(ptr nocapture, ptr)"},
		{"declare void @f() memory(none)", "{ readnone }"},
		{"declare void @f() memory(argmem: write)", "{ argmemonly writeonly }"},
		{"declare void @f() memory(read, argmem: readwrite) nounwind", "{ nounwind }"},
		{"declare void @f() memory(argmem: read, inaccessiblemem: read)", "{ inaccessiblemem_or_argmemonly readonly }"},
		{"declare void @f() #7\nattributes #7 = { unheardof(1) uwtable(sync) denormal_fpenv(float: preservesign) }",
			`{ uwtable "denormal-fp-math-f32"="preserve-sign,preserve-sign" }`},
		{"declare !note !{i8 1} cc76 void @f()", "declare !note !0 spir_kernel void @f()"},
		{inFunction("%a = or disjoint i32 %x, 1 %b = trunc nuw i32 %a to i8"), "or i32 %x, 1\n  %b = trunc i32"},
		{inFunction("%a = ptrtoaddr ptr %p to i64"), "ptrtoint ptr %p to i64"},
		{inFunction("%a = alloca <3 x i32>, i64 1"), "alloca <3 x i32>, align 16"},
		{inFunction("store i16 1, ptr %p, !nontemporal !{i32 1}"), "store i16 1, ptr %p, align 2, !nontemporal !0"},
		{inFunction("tail call void @llvm.lifetime.end.p0(ptr nonnull %p)") + "declare void @llvm.lifetime.end.p0(ptr)",
			"call void @llvm.lifetime.end.p0(i64 -1, ptr nonnull %p)"},
		{inFunction(`call void @llvm.assume(i1 true) ["align"(ptr %p, i32 4)]`), "declare void @llvm.assume(i1)"},
		{inFunction("call i8 @llvm.ctpop(i8 1) call i32 @llvm.ctpop(i32 1)"), "declare i32 @llvm.ctpop.i32.i32(i32)"},
		{inFunction("call void %p(i32 %x)"), "call void %p(i32 %x)"},
		{inFunction("#dbg_assign(i32 %x, !0, !DIExpression(), distinct !DIAssignID(), ptr %p, !DIExpression(), !2)") + debug,
			"call void @llvm.dbg.value(metadata i32 %x, metadata !1, metadata !DIExpression()), !dbg !0"},
		{inFunction("#dbg_declare(!{}, !0, !DIExpression(), !2)") + debug, "@llvm.dbg.declare(metadata !{}, "},
		{inFunction("call void @llvm.dbg.addr(metadata ptr %p, metadata !0, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 8))") + debug,
			"@llvm.dbg.value(metadata ptr %p, metadata !0, metadata !DIExpression(DW_OP_deref, DW_OP_LLVM_fragment, 0, 8))"},
		{"!a = !{!1}" + debug, "distinct !DISubprogram(type: !1, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition)\n" +
			"!1 = !DISubroutineType(types: null)"},
		{"!a = !{!DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: null)}", "(cc: 199, "},
		{"!a = !{!DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: null)}", "(cc: 199, "},
		{"!a = !{!DISubrange(count: i32 -1)}\n!a = !{!{}}", "!a = !{!0, !1}\n\n!0 = !DISubrange(count: -1)"},
	} {
		if got := mustPrint(t, mustParse(t, each.source), 0); !strings.Contains(got, each.want) {
			t.Errorf("%s\nbecame\n%s\nwhich lacks %q", each.source, got, each.want)
		}
	}
}

func TestWindowsTextIsTheSameModule(t *testing.T) {
	clean := common(t) + "@text = global [3 x i8] c\"a\nb\"\n"
	windows := "\xef\xbb\xbf" + strings.ReplaceAll(clean, "\n", "\r\n")
	if mustPrint(t, mustParse(t, windows), 14) != mustPrint(t, mustParse(t, clean), 14) {
		t.Error("CRLF and a byte-order mark changed the module")
	}
}

// chain repeats a definition in which %[1]d is its own number, and %[2]d that of the one before.
func chain(first, link string, count int) string {
	lines := []string{first}
	for i := 1; i <= count; i++ {
		lines = append(lines, fmt.Sprintf(link, i, i-1))
	}
	return strings.Join(lines, "\n")
}

func TestFaultsHaveAKindAndAPlace(t *testing.T) {
	const deep = fault.MaxNesting + 1
	for kind, cases := range map[fault.Kind][][2]string{
		fault.Invalid: {
			{"\xff\xfe;\x00", "1:1: this text is in UTF-16"},
			{";\x00 \x00", "1:1: this text is in UTF-16"},
			{"kernel void f() {}", `1:1: expected a definition or a declaration, found "kernel"`},
			{"@g = global i8 0 1", `1:18: expected a definition or a declaration, found "1"`},
			{"source_filename = \"a", "1:19: this string has no end"},
			{"define void @f() {\n ret void", "1:18: this function body has no closing brace"},
			{"@g = global i8 0\n@g = global i8 0", "2:1: @g is defined twice"},
			{"@g = global ptr addrspace(1) @g", "1:30: @g has the type ptr, not ptr addrspace(1)"},
			{"@g = global [2 x i8] [i8 1]", "1:22: [2 x i8] has 2 members, not 1"},
			{"@g = global [2 x i8] c\"abc\"", "1:22: this constant has the type [3 x i8], not [2 x i8]"},
			{"@g = global float 0x3FB999999999999A", "1:19: 0x3FB999999999999A is not a constant of the type float"},
			{"@g = global i8 0, align 3", "1:25: an alignment must be a power of two"},
			{"%a = type { [1 x %b] }\n%b = type { %a }", "1:1: the type %a contains itself"},
			{"@a = alias i8, ptr @b\n@b = alias i8, getelementptr (i8, ptr @a, i32 1)", "1:1: the alias @a stands for itself"},
			{"!a = !{!3}", "1:8: !3 is not defined"},
			{"!0 = !DIFile(filename: 3)", `1:24: expected a string, found "3"`},
			{"define void @f(i8* %p) {\nload i32, i8* %p }", "2:11: expected a pointer to i32, found i8*"},
			{inFunction("%a = add i32 %nowhere, 1"), "2:14: %nowhere is not defined"},
			{inFunction("br label %nowhere"), "2:10: %nowhere is not defined"},
			{inFunction("%a = add i32 %x, %y"), "2:18: %y has the type float, not i32"},
			{inFunction("%a = add i8 %b, 1\n%b = add i32 1, 1"), "3:1: %b has the type i32, but was used as i8"},
			{inFunction("%x = add i32 1, 1"), "2:1: %x is defined twice"},
			{inFunction("%a = fence acquire"), "2:1: %a names an instruction that has no result"},
			{inFunction("store <1 x i32> <i32 %x>, ptr %p"), `2:22: expected a constant, found "%x"`},
			{inFunction("getelementptr {i8}, ptr %p, i32 0, i32 1"), "2:36: { i8 } has no such member"},
			{inFunction("shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>"), "2:47: a shuffle's mask must be"},
			{inFunction("call void @g()"), "2:11: @g is not defined"},
			{inFunction("call void (i8) %p(i32 1)"), "2:6: the arguments do not fit the type void (i8)"},
			{inFunction("ret i32 0"), "2:5: the function returns void, not i32"},
			{inFunction("builtin void OpNop()"), `2:1: expected an instruction, found "builtin"`},
		},
		fault.Unsupported: {
			{`module asm "nop"`, "1:1: module asm is not"},
			{"@g = external global fp128", "1:22: the type fp128 is not"},
			{"@g = external global <vscale x 2 x i8>", "1:23: a scalable vector is not"},
			{"@g = thread_local global i8 0", "1:6: thread_local is not"},
			{"@g = global ptr blockaddress(@f, %b)", "1:17: blockaddress is not"},
			{inFunction("invoke void %p() to label %a unwind label %b"), "2:1: the instruction invoke is not"},
			{inFunction(`call void %p() ["deopt"()]`), `2:17: the operand bundle "deopt" is not`},
		},
		fault.Limit: {
			{"@g = external global " + strings.Repeat("{", deep), "1:2022: this is nested more than"},
			{"@g = external global i8" + strings.Repeat("*", deep), "1:22: this is nested more than"},
			{"!0 = " + strings.Repeat("!{", deep), "1:4006: this is nested more than"},
			{chain("%t0 = type {}", "%%t%[1]d = type { %%t%[2]d }", deep), "2001:1: this is nested more than"},
			{chain("%t0 = type i8", "%%t%[1]d = type [1 x {%%t%[2]d, %%t%[2]d}]", 64), "10:12: this alias stands for more than"},
			{"@g = global <1000000000 x i8> splat (i8 1)", "1:14: a vector may have at most"},
			{"@g = global i8000000 -1", "1:13: an integer may have at most"},
		},
	} {
		for _, each := range cases {
			_, err := Parse(t.Context(), []byte(each[0]))
			if found, ok := errors.AsType[*fault.Error](err); !ok || found.Kind != kind || !strings.HasPrefix(err.Error(), each[1]) {
				t.Errorf("%.80q: got %v, want kind %d and %s", each[0], err, kind, each[1])
			}
		}
	}
}

func TestCancellation(t *testing.T) {
	m := mustParse(t, common(t))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Parse(ctx, []byte(common(t))); !errors.Is(err, context.Canceled) {
		t.Errorf("Parse returned %v", err)
	}
	if _, err := Print(ctx, m, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Print returned %v", err)
	}
}

// manyFunctions returns a module that is large enough for parallel work.
func manyFunctions(count int) string {
	var source strings.Builder
	for i := range count {
		fmt.Fprintf(&source, "\ndefine i32 @f%d(ptr addrspace(1) %%p, i32 %%0) {\nentry:\n", i)
		for n := 0; n < 400; n += 4 {
			fmt.Fprintf(&source, `  %%%[2]d = getelementptr inbounds i32, ptr addrspace(1) %%p, i32 %%%[1]d
  %%%[3]d = load i32, ptr addrspace(1) %%%[2]d, align 4, !tbaa !0
  %%%[4]d = xor i32 %%%[3]d, %[1]d
  %%%[5]d = call i32 @llvm.step%[6]d.i32(i32 noundef %%%[4]d)
`, n, n+1, n+2, n+3, n+4, count-i)
		}
		source.WriteString("  ret i32 %400\n}\n")
	}
	return source.String() + "!0 = !{}\n"
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(common(f)))
	f.Add([]byte(canonical))
	f.Add([]byte(removedExpressions))
	f.Add([]byte(inFunction("#dbg_value(i32 %x, !{}, !DIExpression(), !{}) call void @llvm.x(<2 x float> splat (float +qnan)) memory(none)")))
	f.Fuzz(func(t *testing.T, source []byte) {
		m, err := ParseCanonical(t.Context(), source)
		var printed []byte
		if err == nil && m.Check(t.Context()) == nil {
			printed, err = Print(t.Context(), m, Options{})
		}
		if found, ok := errors.AsType[*fault.Error](err); ok && found.Kind == fault.Internal {
			t.Fatal(err)
		}
		mustParse(t, string(printed))
	})
}

func BenchmarkParse(b *testing.B) {
	source := []byte(manyFunctions(200))
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(b.Context(), source); err != nil {
			b.Fatal(err)
		}
	}
}
