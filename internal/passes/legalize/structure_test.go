package legalize_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
)

const primes = "@t = internal constant [4 x i16] [i16 2, i16 3, i16 5, i16 7]\n"

// The buffer of each of these starts as the bytes 0, 7, 14 and so on.
var sameValueCases = map[string]string{
	"constant expressions on phi edges": `@g = addrspace(1) global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
define void @f(gptr %p) {
entry: br label %loop
loop:
  %pair = phi { gptr, i8 } [{ gptr getelementptr (i32, gptr @g, i64 1), i8 1 }, %entry], [{ gptr @g, i8 0 }, %loop]
  %to = phi gptr [%p, %entry], [%next, %loop]
  %from = extractvalue { gptr, i8 } %pair, 0
  %x = load i32, gptr %from
  store i32 %x, gptr %to
  %next = getelementptr i32, gptr %to, i64 1
  %flag = extractvalue { gptr, i8 } %pair, 1
  %again = trunc i8 %flag to i1
  br i1 %again, label %loop, label %done
done: ret void
}`,
	"blocks out of order, equal targets and a late alloca": `define void @f(gptr %p) {
entry: br label %first
second:
  %y = phi i8 [%x, %first], [%x, %first], [9, %dead]
  %slot = alloca i8, i32 3
  %last = getelementptr i8, ptr %slot, i64 2
  store i8 %y, ptr %last
  %back = load i8, ptr %last
  store i8 %back, gptr %p
  ret void
dead: br label %second
first:
  %x = add i8 40, 2
  br i1 true, label %second, label %second
}`,
	"selects, pointer comparisons and constant fcmp": `define void @f(gptr %p) {
  %q = getelementptr [2 x <4 x i8>], gptr %p, i64 1
  %less = icmp ult gptr %p, %q
  %never = fcmp false float 1.0, 2.0
  %a = load { <4 x i8>, i32 }, gptr %p
  %b = load { <4 x i8>, i32 }, gptr %q
  %c = select i1 %never, { <4 x i8>, i32 } %a, { <4 x i8>, i32 } %b
  store { <4 x i8>, i32 } %c, gptr %p
  %v = select i1 %less, <2 x i8> <i8 1, i8 2>, <2 x i8> zeroinitializer
  %lost = extractelement <2 x i8> %v, i32 2
  store <2 x i8> %v, gptr %q
  ret void
}`,
	"a frozen undef": `define void @f(gptr %p) {
  %v = insertelement <2 x i8> undef, i8 5, i32 0
  %frozen = freeze <2 x i8> %v
  %zero = sub <2 x i8> %frozen, %frozen
  store <2 x i8> %zero, gptr %p
  ret void
}`,
	"a private table that a loop walks": primes + `define void @f(gptr %p) {
entry: br label %loop
loop:
  %at = phi ptr [@t, %entry], [%next, %loop]
  %sum = phi i16 [0, %entry], [%more, %loop]
  %x = load i16, ptr %at
  %more = add i16 %sum, %x
  %next = getelementptr i16, ptr %at, i64 1
  %end = icmp eq ptr %next, getelementptr (i16, ptr @t, i64 4)
  br i1 %end, label %done, label %loop
done:
  store i16 %more, gptr %p
  ret void
}`,
	"a private table that escapes": primes + `define i16 @read(ptr %at) {
  %x = load i16, ptr %at
  ret i16 %x
}
define void @f(gptr %p) {
  %own = alloca i16
  %either = select i1 true, ptr getelementptr (i16, ptr @t, i64 2), ptr %own
  %x = call i16 @read(ptr %either)
  store i16 %x, gptr %p
  ret void
}`,
	"a private table behind generic pointers": primes + `@at = addrspace(1) global ptr addrspace(4) addrspacecast (ptr getelementptr (i16, ptr @t, i64 1) to ptr addrspace(4))
define i16 @read(ptr addrspace(4) %at) {
  %x = load i16, ptr addrspace(4) %at
  ret i16 %x
}
define void @f(gptr %p) {
  %stored = load ptr addrspace(4), gptr @at
  %x = call i16 @read(ptr addrspace(4) %stored)
  %last = getelementptr i16, ptr @t, i64 3
  %generic = addrspacecast ptr %last to ptr addrspace(4)
  %y = call i16 @read(ptr addrspace(4) %generic)
  %product = mul i16 %x, %y
  store i16 %product, gptr %p
  ret void
}`,
	"variables that change, in the private and generic spaces": `@count = global i32 5
@flag = addrspace(4) global i1 true
@other = internal alias i32, ptr @count
@local = addrspace(3) constant i32 100
@llvm.used = appending global [1 x ptr] [ptr @count], section "llvm.metadata"
declare void @llvm.memcpy.p1.p0.i64(gptr, ptr, i64, i1)
define void @bump() {
  %old = load i32, ptr @other
  %on = load i1, ptr addrspace(4) @flag
  %much = load i32, ptr addrspace(3) @local
  %step = select i1 %on, i32 %much, i32 1
  %new = add i32 %old, %step
  store i32 %new, ptr @count
  store i1 false, ptr addrspace(4) @flag
  ret void
}
define void @f(gptr %p) {
  call void @bump()
  call void @bump()
  call void @llvm.memcpy.p1.p0.i64(gptr %p, ptr @count, i64 4, i1 false)
  ret void
}`,
	"a kernel that is called, with a wide parameter": `define spir_kernel void @k(gptr %p, i128 %x) {
  store i128 %x, gptr %p
  ret void
}
define spir_kernel void @f(gptr %p) {
  call spir_kernel void @k(gptr %p, i128 -77)
  ret void
}
define void @g(gptr %p) {
  call spir_kernel void @f(gptr %p)
  ret void
}`,
	"private variables under builtins and byval": primes + `@count = global i32 5
define i16 @third(ptr byval([4 x i16]) %copy) {
  %at = getelementptr i16, ptr %copy, i64 2
  %x = load i16, ptr %at
  ret i16 %x
}
define void @f(gptr %p) {
  %old = builtin i32 OpAtomicIAdd elem(i32)(ptr @count, i32 1, i32 0, i32 2)
  %new = load i32, ptr @count
  store i32 %new, gptr %p
  %x = call i16 @third(ptr byval([4 x i16]) @t)
  %q = getelementptr i32, gptr %p, i32 %old
  store i16 %x, gptr %q
  ret void
}`,
	"a flexible array member": `%packet = type { i8, [0 x i32] }
define void @f(gptr %p) {
  %at = getelementptr %packet, gptr %p, i64 1, i32 1, i64 2
  store i32 42, gptr %at
  ret void
}`,
}

func TestStructureKeepsValues(t *testing.T) {
	for name, source := range sameValueCases {
		t.Run(name, func(t *testing.T) { expectSame(t, source, counting(32)) })
	}
}

func TestLongSwitchIsSplit(t *testing.T) {
	var cases strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&cases, "i16 %d, label %%%s\n", i, []string{"join", "odd"}[i%2])
	}
	m := legalized(t, `define void @f(gptr %p) {
entry:
  %x = load i16, gptr %p
  switch i16 %x, label %other [`+cases.String()+`]
odd: br label %join
other: br label %join
join:
  %r = phi i8 [1, %entry], [2, %odd], [3, %other]
  store i8 %r, gptr %p
  ret void
}`)
	for v := range m.Functions[0].Instructions() {
		if len(v.Args) > 1+16383 {
			t.Errorf("a switch has %d cases", len(v.Args)-1)
		}
	}
	for x, want := range map[int]int{0: 1, 16382: 1, 16383: 2, 19998: 1, 19999: 2, 20000: 3} {
		if got, err := run(m, []byte{byte(x), byte(x >> 8)}); err != nil || got[0] != want {
			t.Errorf("for %d: got %v, %v; want %d", x, got, err, want)
		}
	}
}

func TestLongInitializerIsReshaped(t *testing.T) {
	source := `@g = addrspace(2) constant { [70000 x i8], i32 } { [70000 x i8] c"` + strings.Repeat("abcdefg", 10000) + `", i32 -2 }
define void @f(gptr %p) {
  %seam = load i64, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @g, i64 65532), align 4
  %end = load i64, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @g, i64 69996), align 4
  %both = xor i64 %seam, %end
  store i64 %both, gptr %p
  ret void
}`
	expectSame(t, source, counting(8))
	if got, want := legalized(t, source).Globals[0].Elem.String(), "{ { [2 x [32768 x i8]], [4464 x i8] }, i32 }"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// inFunction wraps instructions, of which each call of an intrinsic brings its own declaration.
func inFunction(params, body string) string {
	source := fmt.Sprintf("define void @f(%s) {\nentry:\n%s\nret void\n}\n", params, strings.ReplaceAll(body, ";", "\n"))
	for _, call := range regexp.MustCompile(`call ([^@;]*@llvm[^(]*)\(([^;]*)\)`).FindAllStringSubmatch(body, -1) {
		types := regexp.MustCompile(` [^ ]+(,|$)`).ReplaceAllString(call[2], "$1")
		source += fmt.Sprintf("declare %s(%s)\n", call[1], types)
	}
	return source
}

func TestOptions(t *testing.T) {
	all := legalize.FloatWidths{Half: true, Float: true, Double: true}
	for _, c := range []struct {
		options      legalize.Options
		params, body string
		only         string // is in the output with the options, and not without
	}{
		{legalize.Options{ArbitraryIntegers: true}, "i13 %x", "%r = add i13 %x, 1", "add i13"},
		{legalize.Options{LongVectors: true}, "<5 x i32> %x", "%r = add <5 x i32> %x, %x", "add <5 x i32>"},
		{legalize.Options{PointerVectors: true}, "<2 x gptr> %p, <2 x i1> %m",
			"%r = call <2 x i8> @llvm.masked.gather(<2 x gptr> %p, i32 1, <2 x i1> %m, <2 x i8> undef)", "@llvm.masked.gather"},
		{legalize.Options{ExpectAssume: true}, "i1 %x", "call void @llvm.assume(i1 %x)", "OpAssumeTrueKHR"},
		{legalize.Options{ExpectAssume: true}, "i8 %x", "%r = call i8 @llvm.expect(i8 %x, i8 1)", "OpExpectKHR"},
		{legalize.Options{BitInstructions: true}, "i24 %x", "%r = call i24 @llvm.bitreverse(i24 %x)", "i32 OpBitReverse"},
		{legalize.Options{ArithmeticFence: true}, "float %x", "%r = call float @llvm.arithmetic.fence(float %x)", "OpArithmeticFenceEXT"},
		{legalize.Options{FillWithStores: true}, "gptr %p", "call void @llvm.memset(gptr %p, i8 7, i32 9, i1 false)", "store i8 7"},
		{legalize.Options{FloatAtomicAdd: all}, "gptr %p", "%r = atomicrmw fsub gptr %p, half 1.0 monotonic", "half OpAtomicFAddEXT"},
		{legalize.Options{FloatAtomicMinMax: all}, "gptr %p", "%r = atomicrmw fmin gptr %p, float 1.0 monotonic", "OpAtomicFMinEXT"},
		{legalize.Options{KeepIntrinsic: func(string) bool { return true }}, "", "call void @llvm.trap()", "@llvm.trap"},
	} {
		source := inFunction(c.params, c.body)
		with, without := printed(t, legalizedWith(t, source, c.options)), printed(t, legalized(t, source))
		if !strings.Contains(with, c.only) || strings.Contains(without, c.only) {
			t.Errorf("%q should be only in the first of\n%s\n%s", c.only, with, without)
		}
	}
}

func TestOutputForms(t *testing.T) {
	const note = "@s = addrspace(1) constant [3 x i8] c\"hi\\00\", section \"llvm.metadata\"\n"
	for _, c := range []struct{ source, has, lacks string }{
		{strings.Replace(inFunction("float %x", "%r = call float @llvm.fmuladd(float %x, float %x, float %x)"), "call", "call nnan", 1),
			"builtin nnan float std mad", ""},
		{inFunction("<5 x float> %x, gptr %p", "%r = call <5 x float> @llvm.sqrt(<5 x float> %x); store <5 x float> %r, gptr %p"), "float std sqrt", ""},
		{inFunction("i32 %x", `%r = call float @llvm.experimental.constrained.sitofp(i32 %x, metadata !"round.upward", metadata !"fpexcept.ignore")`),
			"OpConvertSToF rtp", ""},
		{inFunction("float %x", `%r = call i1 @llvm.experimental.constrained.fcmps(float %x, float %x, metadata !"ule", metadata !"fpexcept.ignore")`),
			"fcmp ule", ""},
		{inFunction("float %x", `%r = call float @llvm.experimental.constrained.sqrt(float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore")`),
			"std sqrt", ""},
		{inFunction("", `fence syncscope("workgroup") release`), "OpMemoryBarrier(i32 2, i32 772)", ""},
		{inFunction("gptr %p", `%r = cmpxchg gptr %p, i32 4, i32 5 syncscope("device") monotonic seq_cst`), "i32 1, i32 784, i32 784, i32 5, i32 4)", ""},
		{inFunction("", "%a = alloca i8; %g = addrspacecast ptr %a to ptr addrspace(4); call void @llvm.lifetime.start.p4(i64 1, ptr addrspace(4) %g)"),
			"@llvm.lifetime.start.p0", "start.p4"},
		{inFunction("ptr %q", "%a = alloca i8; call void @llvm.lifetime.end.p0(i64 1, ptr %a); call void @llvm.lifetime.start.p0(i64 1, ptr %q)"), "", "lifetime"},
		{note + inFunction("", "%a = alloca i8; call void @llvm.var.annotation(ptr %a, gptr @s, gptr @s, i32 1, gptr null)"), `!{i32 5635, !"hi"}`, "@s"},
		{note + `@g = addrspace(1) global i8 0
@llvm.global.annotations = appending global [1 x { gptr, gptr }] [{ gptr, gptr } { gptr @g, gptr @s }], section "llvm.metadata"`, `!{i32 5635, !"hi"}`, "@llvm"},
		{inFunction("i1 %c", "br i1 %c, label %bad, label %good; bad: call void @llvm.trap(); unreachable; good:"), "", "unreachable"},
		{inFunction("ptr addrspace(3) %p, gptr %out", "%g = addrspacecast ptr addrspace(3) %p to gptr; store gptr %g, gptr %out"), "to ptr addrspace(4)", ""},
		{"@twin = alias void (), ptr @f\n" + inFunction("", ""), "void @twin()", "alias"},
		{"@shared = external addrspace(3) global [0 x float]", "[1 x float]", ""},
		{"define spir_kernel void @k(<6 x i32> %x, i24 %y) { ret void }", "align 32 %x, i32 %y", ""},
	} {
		if got := printed(t, legalized(t, c.source)); !strings.Contains(got, c.has) || c.lacks != "" && strings.Contains(got, c.lacks) {
			t.Errorf("want %q and no %q in\n%s", c.has, c.lacks, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		source string
		kind   fault.Kind
		says   string
	}{
		{inFunction("", "call void @llvm.mystery()"), fault.Unsupported, `"llvm.mystery" has no translation`},
		{inFunction("i32 %n", "%a = alloca i8, i32 %n"), fault.Unsupported, "SPV_INTEL_variable_length_array"},
		{inFunction("i1 %c", "br label %l; l: %list = phi ptr [null, %entry], [%a, %l]; %a = alloca ptr; store ptr %list, ptr %a; br i1 %c, label %l, label %e; e:"),
			fault.Unsupported, "new memory each time"},
		{inFunction("ptr %g", "call void %g()"), fault.Unsupported, "SPV_INTEL_function_pointers"},
		{inFunction("i32 %x", "call void @f(float 1.0)"), fault.Unsupported, "is called as void (float)"},
		{inFunction("gptr %p", "%r = atomicrmw add gptr %p, i128 1 monotonic"), fault.Unsupported, "i128"},
		{inFunction("i13 %x", "%r = builtin i13 OpBitCount(i13 %x)"), fault.Unsupported, "SPV_INTEL_arbitrary_precision_integers"},
		{inFunction("ptr addrspace(2) %c, gptr %p", "%g = addrspacecast ptr addrspace(2) %c to gptr; store gptr %g, gptr %p"), fault.Unsupported, "from address space 2 to 1"},
		{inFunction("float %x", `%r = call float @llvm.experimental.constrained.fadd(float %x, float %x, metadata !"round.upward", metadata !"fpexcept.ignore")`),
			fault.Unsupported, "round.upward"},
		{"@v = addrspace(3) constant i8 1\ndeclare void @g(ptr addrspace(3))\n" + inFunction("", "call void @g(ptr addrspace(3) @v)"),
			fault.Unsupported, `the address of "v" escapes`},
		{inFunction("i8 %x", "%r = call i8 @llvm.fshl(i8 %x, i8 %x)"), fault.Invalid, "wrong operands"},
		{inFunction("<5000 x i8> %x", ""), fault.Limit, "4096 lanes"},
		{inFunction("gptr %p", "%r = load [100000000 x i1], gptr %p"), fault.Limit, "instructions"},
	} {
		err := legalize.Run(t.Context(), parse(t, c.source), legalize.Options{})
		if found, ok := errors.AsType[*fault.Error](err); !ok || found.Kind != c.kind || !strings.Contains(found.Message, c.says) {
			t.Errorf("got %v, want %q, for\n%s", err, c.says, c.source)
		}
	}
}

func TestDebugInstructionsChangeNoCode(t *testing.T) {
	const source = `define void @f(gptr %p, i24 %narrow, i128 %wide) {
  #dbg_value(i24 %narrow, !1, !DIExpression(), !2)
  #dbg_value(i128 %wide, !1, !DIExpression(), !2)
  #dbg_value(ptr getelementptr (i16, ptr @t, i64 1), !1, !DIExpression(), !2)
  %slot = alloca i24
  %unused = add i24 %narrow, 5
  #dbg_value(i24 %unused, !1, !DIExpression(), !2)
  store i24 %narrow, gptr %p, !dbg !2
  store i128 %wide, gptr %p, !dbg !2
  ret void
}
!0 = distinct !DISubprogram(name: "f")
!1 = !DILocalVariable(name: "x", scope: !0)
!2 = !DILocation(line: 3, scope: !0)
` + primes
	list := func(source string) (code []string, locations []int) {
		for v := range legalized(t, source).Functions[0].Instructions() {
			if v.Op.IsDebug() {
				locations = append(locations, len(v.Args))
			} else {
				code = append(code, fmt.Sprint(v.Op, v.Type, v.Loc.Int(ir.FieldLine)))
			}
		}
		return code, locations
	}
	with, locations := list(source)
	without, _ := list(regexp.MustCompile("#dbg.*").ReplaceAllString(source, ""))
	if !slices.Equal(with, without) || !slices.Equal(locations, []int{1, 0, 0, 0}) || !slices.Contains(with, "store void 3") {
		t.Errorf("with: %q\nwithout: %q\nlocations: %v", with, without, locations)
	}
}

// manyFunctions is large enough to be worked on in parallel.
func manyFunctions(step string) string {
	var source strings.Builder
	source.WriteString("declare void @llvm.memset(gptr, i8, i32, i1)\ndeclare i32 @llvm.fshl(i32, i32, i32)\n")
	for i := range 200 {
		fmt.Fprintf(&source, "define i32 @f%d(gptr %%p, i32 %%x0) {\ncall void @llvm.memset(gptr %%p, i8 %d, i32 64, i1 false)\n", i, i%100)
		for k := range 200 {
			fmt.Fprintf(&source, step+"\n", k+1, k)
		}
		source.WriteString("ret i32 %x200\n}\n")
	}
	return source.String()
}

const rotation = "%%x%d = call i32 @llvm.fshl(i32 %%x%d, i32 %%x0, i32 7)"

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	source := manyFunctions(rotation)
	alone := printed(t, legalized(t, source))
	runtime.GOMAXPROCS(4)
	if workers := parse(t, source).Workers(); workers < 2 || printed(t, legalized(t, source)) != alone {
		t.Errorf("the output of %d workers differs from that of one", workers)
	}
}

func BenchmarkRun(b *testing.B) {
	for name, step := range map[string]string{"plain": "%%x%d = add i32 %%x%d, 7", "intrinsics": rotation} {
		b.Run(name, func(b *testing.B) {
			source := manyFunctions(step)
			for b.Loop() {
				b.StopTimer()
				m := parse(b, source)
				b.StartTimer()
				if err := legalize.Run(context.Background(), m, legalize.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestBitReverseWithoutItsExtension(t *testing.T) {
	source := inFunction("gptr %p", "%x = load <2 x i16>, gptr %p; %r = builtin <2 x i16> OpBitReverse(<2 x i16> %x); store <2 x i16> %r, gptr %p")
	expectMemory(t, source, []byte{0x01, 0x30, 0xe0, 0x02}, []int{0x0c, 0x80, 0x40, 0x07})
	if output := printed(t, legalized(t, source)); strings.Contains(output, "OpBitReverse") {
		t.Errorf("it is still in\n%s", output)
	}
}
