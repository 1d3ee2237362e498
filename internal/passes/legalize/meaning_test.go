package legalize_test

// These tests are about what has a meaning and no form in the targets. Package tests/optimizers runs more on drivers.

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/legalize"
)

// expectText holds the legalized module to regular expressions. One that starts with ! must not match.
func expectText(t *testing.T, source string, options legalize.Options, patterns ...string) {
	t.Helper()
	listing := printed(t, legalizedWith(t, source, options))
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(pattern).MatchString(listing) == negated {
			t.Errorf("%q matches: %v, in\n%s", pattern, negated, listing)
		}
	}
}

func expectFault(t *testing.T, source string, kind fault.Kind, says string) {
	t.Helper()
	err := legalize.Run(t.Context(), parse(t, source), legalize.Options{})
	if found, ok := errors.AsType[*fault.Error](err); !ok || found.Kind != kind || !strings.Contains(found.Message, says) {
		t.Errorf("got %v, want %q, for\n%.2000s", err, says, source)
	}
}

func TestSpaceZeroIsFlatOnlyIfAnAddressEscapes(t *testing.T) {
	const flat = `define void @other\(ptr addrspace\(4\)`
	for body, want := range map[string]string{
		"%x = load i16, ptr @t": "!" + flat,
		"%g = addrspacecast ptr @t to ptr addrspace(4); store ptr addrspace(4) %g, gptr %p": "!" + flat,
		"%q = addrspacecast gptr %p to ptr; store i8 0, ptr %q":                             "!" + flat,
		"call void @other(ptr @t)":                                    flat,
		"store ptr @t, gptr %p":                                       flat,
		"%n = ptrtoint ptr @t to i64":                                 flat,
		"%q = addrspacecast gptr %p to ptr; call void @other(ptr %q)": flat,
		"%g = addrspacecast ptr @t to ptr addrspace(4); store ptr addrspace(4) %g, gptr %p; " +
			"%h = load ptr addrspace(4), gptr %p; %q = addrspacecast ptr addrspace(4) %h to ptr; store ptr %q, gptr %p": flat,
	} {
		expectText(t, primes+"define void @other(ptr %q) { ret void }\n"+inFunction("gptr %p", body), legalize.Options{}, want)
	}
}

func TestVariablesOfSpaceZeroArePlaced(t *testing.T) {
	expectText(t, primes+"@large = internal constant [9000 x i32] zeroinitializer\n@shared = constant i8 1\n", legalize.Options{},
		`@t = internal addrspace\(2\)`, `@large = internal addrspace\(1\)`, `@shared = addrspace\(1\)`)
	expectText(t, primes+"define ptr @f() { ret ptr @t }", legalize.Options{}, `addrspace\(1\) constant`, `!addrspace\(2\)`, "!alloca")
}

func TestAChoiceOfConstantsBecomesGeneric(t *testing.T) {
	for _, space := range []string{"", " addrspace(2)"} {
		expectSame(t, strings.ReplaceAll(`@a = internalSPACE constant [2 x i8] c"ab"
@b = internalSPACE constant [2 x i8] c"cd"
define i8 @read(ptr addrspace(4) %at) {
  %x = load i8, ptr addrspace(4) %at
  ret i8 %x
}
define void @f(gptr %p) {
entry:
  %choice = load i1, gptr %p
  %start = select i1 %choice, ptrSPACE @a, ptrSPACE @b
  br label %loop
loop:
  %at = phi ptrSPACE [%start, %entry], [%next, %loop]
  %generic = addrspacecast ptrSPACE %at to ptr addrspace(4)
  %x = call i8 @read(ptr addrspace(4) %generic)
  store i8 %x, gptr %p
  %next = getelementptr i8, ptrSPACE %at, i64 1
  %again = icmp eq ptrSPACE %at, %start
  br i1 %again, label %loop, label %done
done:
  ret void
}`, "SPACE", space), []byte{0})
	}
}

func TestFlatSpaceKeepsFunctionsAndTheStack(t *testing.T) {
	expectText(t, primes+`@table = global [2 x ptr] [ptr @callee, ptr @t]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
declare ptr @llvm.stacksave()
declare void @llvm.stackrestore(ptr)
define void @start() { ret void }
define void @callee(ptr byval(i16) %x) { ret void }
define void @f(i1 %c, i32 %n, ptr %given) {
  %top = call ptr @llvm.stacksave()
  %array = alloca i16, i32 %n
  %chosen = select i1 %c, ptr @callee, ptr %given
  call void %chosen(ptr byval(i16) %array)
  call void @llvm.stackrestore(ptr %top)
  ret void
}`, legalize.Options{FunctionPointers: true, VariableLengthArrays: true},
		`@table = .*\[2 x ptr addrspace\(4\)\]`, `global_ctors = .*\{ i32, ptr, ptr \}`, `@callee\(ptr byval`, `stackrestore\(ptr %top`)
}

const trapping = `declare void @llvm.trap()
define internal i8 @countDown(i8 %n, gptr %p) {
  store i8 %n, gptr %p
  switch i8 %n, label %deeper [i8 0, label %done
                               i8 100, label %fail]
deeper:
  %less = sub i8 %n, 1
  %sum = call i8 @countDown(i8 %less, gptr %p)
  %more = add i8 %sum, %n
  ret i8 %more
fail:
  call void @llvm.trap()
  unreachable
done:
  ret i8 0
}
define spir_kernel void @f(gptr %p) {
  %n = load i8, gptr %p
  %sum = call i8 CALLEE(i8 %n, gptr %p)
  %q = getelementptr i8, gptr %p, i64 1
  store i8 %sum, gptr %q
  ret void
}
`

func TestTrapsLeaveRecursion(t *testing.T) {
	source := strings.Replace(trapping, "CALLEE", "@countDown", 1)
	expectMemory(t, source, []byte{4, 77}, []int{0, 10})
	expectMemory(t, source, []byte{103, 77}, []int{100, 77})
}

func TestTrapsBehindPointersAndExports(t *testing.T) {
	halts := `store volatile i8 0, ptr addrspace\(1\) null`
	indirect := strings.NewReplacer("%sum = call i8 CALLEE", "%to = load ptr, gptr @to\n%sum = call i8 %to").Replace(trapping)
	expectText(t, "@to = addrspace(1) global ptr @countDown\n"+indirect, legalize.Options{FunctionPointers: true},
		`(?s)@f\(.*icmp eq.*call spir_func i8 @countDown.body\(i8 %n, ptr addrspace\(1\) %p, ptr .*call i8 %to`, halts)
	exported := strings.NewReplacer("CALLEE", "@countDown", "internal ", "").Replace(trapping)
	expectText(t, exported, legalize.Options{}, `define i8 @countDown\(i8 %n, ptr addrspace\(1\) %p\)`, halts)
	expectMemory(t, exported, []byte{103, 77}, []int{100, 77})
}

func TestOnlyATrapBeforeABarrierCostsACheckpoint(t *testing.T) {
	const barrier, check = "builtin void OpControlBarrier(i32 2, i32 2, i32 272)\n", "br i1 %c, label %bad, label %good\nbad: call void @llvm.trap()\nunreachable\ngood:\n"
	kernel := func(body string) string {
		return "declare void @llvm.trap()\ndefine spir_kernel void @f(i1 %c) {\n" + body + "ret void\n}"
	}
	expectText(t, kernel(check+barrier), legalize.Options{}, `addrspace\(3\) global`)
	expectText(t, kernel(barrier+check), legalize.Options{}, `!addrspace\(3\)`)
}

func TestAllocasInLoops(t *testing.T) {
	const callees = `declare void @unknown(ptr)
declare void @promises(ptr nocapture)
define void @links(ptr %node, ptr %list) { store ptr %node, ptr %list
  ret void }
define void @forwards(ptr %node, ptr %list) { call void @links(ptr %node, ptr %list)
  ret void }
define void @unoptimized(ptr %node) { %slot = alloca ptr
  store ptr %node, ptr %slot
  %again = load ptr, ptr %slot
  store i8 0, ptr %again
  ret void }
`
	const save, restore, allocate = "%top = call ptr @llvm.stacksave(); ", "; call void @llvm.stackrestore(ptr %top)", "%a = alloca i64; "
	for body, accumulates := range map[string]bool{
		allocate + "store i64 1, ptr %a":                                                        false,
		allocate + "call void @promises(ptr %a)":                                                false,
		allocate + "call void @unoptimized(ptr %a)":                                             false,
		allocate + "call void @forwards(ptr %list, ptr %a)":                                     false,
		save + allocate + "call void @unknown(ptr %a)" + restore:                                false,
		allocate + "call void @unknown(ptr %a); call void @llvm.lifetime.end.p0(i64 8, ptr %a)": false,
		allocate + "br label %in; in: %at = phi ptr [%a, %loop], [%on, %in]; %on = getelementptr i8, ptr %at, i64 1; " +
			"br i1 %c, label %in, label %out; out:": false,

		allocate + "call void @unknown(ptr %a)":                                                         true,
		allocate + "call void @forwards(ptr %a, ptr %list)":                                             true,
		allocate + "%n = ptrtoint ptr %a to i64; store i64 %n, ptr %list":                               true,
		allocate + "%old = atomicrmw xchg ptr %list, ptr %a monotonic":                                  true,
		allocate + save + "call void @unknown(ptr %a)" + restore:                                        true,
		save + allocate + "call void @unknown(ptr %a); br i1 %c, label %loop, label %on; on:" + restore: true,
	} {
		source := callees + inFunction("ptr %list, i1 %c", "br label %loop; loop: "+body+"; br i1 %c, label %loop, label %done; done:")
		if accumulates {
			expectFault(t, source, fault.Unsupported, "new memory each time")
			expectText(t, source, legalize.Options{VariableLengthArrays: true}, `(?s)loop:.*%a = alloca`)
		} else {
			expectText(t, source, legalize.Options{}, `entry:\s+%a = alloca`)
		}
	}
}

func TestFreezeCostsMemoryOnlyWhereItMust(t *testing.T) {
	const throughMemory, volatileLoad = "store volatile", "load volatile"
	for body, want := range map[string][]string{
		"%y = add nsw i32 %x, undef":                                {"!volatile", "!nsw", "!undef"},
		"%n = and i32 %x, 31; %y = shl nuw i32 %x, %n":              {"!volatile", "!nuw"},
		"%y = load i32, gptr %p":                                    {"!volatile"},
		"store i32 poison, gptr %p; %y = load i32, gptr %p":         {volatileLoad, "!" + throughMemory},
		"%y = shl i32 1, %x":                                        {throughMemory},
		"%a = alloca i32; %y = load i32, ptr %a":                    {throughMemory},
		"%r = bitcast i32 %x to float; %y = fptosi float %r to i32": {throughMemory},
		"%y = extractelement <2 x i32> zeroinitializer, i32 %x":     {throughMemory},
	} {
		source := inFunction("i32 %x, gptr %p", body+"; %z = freeze i32 %y; store i32 %z, gptr %p")
		expectText(t, strings.Replace(source, "define", "define spir_kernel", 1), legalize.Options{}, want...)
	}
	helper := inFunction("i128 %x, gptr %p", "%z = freeze i128 %x; store i128 %z, gptr %p")
	expectText(t, helper, legalize.Options{}, throughMemory)
	expectText(t, strings.Replace(helper, "i128 %x,", "i128 noundef %x,", 1), legalize.Options{}, "!volatile")
	expectText(t, helper, legalize.Options{Freeze: true}, "freeze i64", "!volatile")
}

func TestOnlyDeclaredScopesAreForgotten(t *testing.T) {
	expectText(t, inFunction("gptr %p", "call void @llvm.experimental.noalias.scope.decl(metadata !0); "+
		"store i8 1, gptr %p, !noalias !0; store i8 2, gptr %p, !noalias !1; store i8 3, gptr %p, !alias.scope !1")+
		"!0 = !{!2}\n!1 = !{!2, !3}\n!2 = !{!\"declared\", !4}\n!3 = !{!\"lasting\", !4}\n!4 = !{!\"domain\"}", legalize.Options{},
		`i8 1, [^!]*\n`, `i8 2, .*!noalias !0`, `(?m)^!0 = !\{!\d\}`, `i8 3, .*!alias.scope`, `= !\{!\d, !\d\}`)
}

func TestDataLayouts(t *testing.T) {
	layout := func(stated string) string { return fmt.Sprintf("target datalayout = %q\n", stated) }
	field := func(t string) string {
		return inFunction("gptr %p", "%q = getelementptr { i8, "+t+" }, gptr %p, i64 1, i32 1; store i8 0, gptr %q")
	}
	for _, c := range []struct {
		layout, field string
		offset        int
	}{
		{"e-i64:64-i128:128", "i128", 48}, {"e-i64:64-i128:128", "i192", 64}, {"e", "i64", 16}, {"e-i64:64-f64:32", "double", 16},
		{"e-i64:64-v128:64", "<4 x i32>", 32}, {"e-i64:64-a:64", "{ i8 }", 24}, {"e-i64:64-p:64:32", "ptr", 16},
	} {
		expectText(t, layout(c.layout)+field(c.field), legalize.Options{}, fmt.Sprintf(`getelementptr i8, .* i64 %d\n`, c.offset))
	}
	expectText(t, layout("e")+inFunction("gptr %p", "store i64 0, gptr %p"), legalize.Options{}, "align 4")
	expectText(t, layout("e-i64:64-p3:32:32")+field("gptr"), legalize.Options{}, `getelementptr \{`)
	expectFault(t, layout("e-i64:64-p3:32:32")+field("ptr addrspace(3)"), fault.Unsupported, "address space 3 another width")
	expectFault(t, layout("e-i64:64-v96:32")+field("<3 x float>"), fault.Unsupported, "<3 x float> 12 bytes")
	expectFault(t, layout("E-i64:64")+field("i8"), fault.Unsupported, "big-endian")
	if _, err := text.Parse(t.Context(), []byte(layout("e-i64:24"))); err == nil || !strings.Contains(err.Error(), `"i64:24"`) {
		t.Errorf("an alignment of 3 bytes gives %v", err)
	}
}

// Each of these would need gigabytes if it were not refused first.
func TestWorkIsBudgeted(t *testing.T) {
	repeated := func(count int, line string) (body string) {
		var lines []string
		for i := range count {
			lines = append(lines, fmt.Sprintf("%%r%d = %s", i, line))
		}
		return strings.Join(lines, "; ")
	}
	for params, body := range map[string]string{
		"<4096 x i256> %x":          repeated(200, "udiv <4096 x i256> %x, %x"),
		"i64 %x":                    repeated(100000, "zext i64 %x to i65536"),
		"<4096 x i256> %y":          repeated(50, "bitcast <4096 x i256> %y to <16 x i65536>"),
		"i65536 %x":                 "%r = call i65536 @llvm.clmul(i65536 %x, i65536 %x)",
		"<4096 x i32> %x":           repeated(20000, "insertelement <4096 x i32> %x, i32 1, i32 2"),
		"<4096 x i64> %x, i1 %cond": repeated(20000, "select i1 true, <4096 x i64> %x, <4096 x i64> zeroinitializer"),
	} {
		expectFault(t, inFunction(params, body), fault.Limit, "over a million instructions")
	}
}

func TestTheStackIsRestoredOnlyWhereItMoves(t *testing.T) {
	around := func(alloca string) string {
		return inFunction("i32 %n", "%s = call ptr @llvm.stacksave(); %a = "+alloca+"; call void @llvm.stackrestore(ptr %s)")
	}
	options := legalize.Options{VariableLengthArrays: true}
	expectText(t, around("alloca i8, i32 %n"), options, "stacksave", "stackrestore")
	expectText(t, around("alloca i8, i32 4"), options, "!stacksave", "!stackrestore")
}

func TestTheWordOfANarrowAtomicLiesInItsVariable(t *testing.T) {
	const variables = "@byte = addrspace(1) global i8 5\n@bytes = addrspace(1) global [3 x i16] zeroinitializer\n"
	source := variables + inFunction("gptr %p", "%own = alloca i8; "+
		"%old = atomicrmw add gptr @byte, i8 1 monotonic; %new = load atomic i8, gptr @byte monotonic, align 1; store i8 %new, gptr %p; "+
		"store atomic i16 7, gptr getelementptr (i16, gptr @bytes, i64 2) monotonic, align 2")
	expectMemory(t, source, []byte{0}, []int{6}) // the evaluator rejects an access beyond a variable
	expectText(t, source, legalize.Options{}, `alloca \{ i8, \[3 x i8\] \}, align 4`)
	expectText(t, variables+inFunction("gptr %p", "%old = atomicrmw add gptr %p, i32 1 monotonic"), legalize.Options{}, "global i8 5")
}

func TestAnAliasNamesAnInternalVariable(t *testing.T) {
	expectText(t, "@hidden = internal addrspace(1) global i8 3\n@shown = alias i8, gptr @hidden\n", legalize.Options{}, `@shown = addrspace\(1\) global i8 3`)
}
