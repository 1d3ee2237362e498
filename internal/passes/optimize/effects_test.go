package optimize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
)

const declarations = `declare void @_Z7barrierj(i32)
	declare i32 @_Z32sub_group_non_uniform_reduce_addi(i32)
	declare void @elsewhere()
	@table = internal addrspace(2) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
	@settable = addrspace(1) constant i32 1
	@dynamic = external addrspace(3) global i32
	@alsoDynamic = external addrspace(3) global i32
	@static = internal addrspace(3) global i32 undef
	!0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 4}}
`

// kernel abbreviates the pointer types, as G and L. Only %r is restrict.
func kernel(body string) string {
	return declarations + strings.NewReplacer("G ", "ptr addrspace(1) ", "L ", "ptr addrspace(3) ").Replace(
		"define spir_kernel void @f(G %p, G %q, G noalias %r, L %l, G %out, i32 %n) { entry:\n"+body+"\nret void }")
}

// The evaluator has one work-item, so what the others may do is tested by the instructions that are left.
func TestWhatMayComeBetweenTwoLoads(t *testing.T) {
	for _, c := range []struct {
		address, between string
		loads            int
	}{
		{"G %p", "", 1},
		{"G %p", "store i32 0, L %l", 1},
		{"G %p", "store i32 0, G %r", 1},
		{"G %p", "%next = getelementptr i32, G %p, i64 1  store i32 0, G %next", 1},
		{"G %p", "%part = getelementptr i8, G %p, i64 3  store i8 0, G %part", 2},
		{"G %p", "store i32 0, G %q", 2},
		{"G %p", "%any = addrspacecast G %q to ptr addrspace(4)  store i32 0, ptr addrspace(4) %any", 2},
		{"G %p", "%c = icmp eq i32 %n, 0  br i1 %c, label %yes, label %no  yes: store i32 0, G %q  br label %no  no:", 2},
		{"G %p", "call void @elsewhere()", 2},
		{"G %p", "fence acquire", 2},
		{"G %p", "%flag = load atomic i32, L %l acquire, align 4", 2},
		{"L %l", "call void @_Z7barrierj(i32 1)", 2},
		{"G %r", "call void @_Z7barrierj(i32 2)", 1},
		{"G %r", "%next = getelementptr i32, G %r, i64 1  store i32 0, G %next  call void @_Z7barrierj(i32 2)", 2},
		{"G %r", "%bits = ptrtoint G %r to i64  %same = inttoptr i64 %bits to ptr addrspace(1)  store i32 0, G %same", 2},
		{"L @dynamic", "store i32 0, L @alsoDynamic", 2},
		{"L @static", "store i32 0, L %l", 2},
		{"G @settable", "store i32 0, G %q", 2},
		{"ptr addrspace(2) @table", "", 0},
	} {
		body := fmt.Sprintf("%%a = load i32, %s\n%s\n%%b = load i32, %[1]s  %%s = mul i32 %%a, %%b  store i32 %%s, G %%out", c.address, c.between)
		if got := count(optimized(t, kernel(body), optimize.Full), ir.OpLoad); got != c.loads {
			t.Errorf("%d loads of %s around %q, want %d", got, c.address, c.between, c.loads)
		}
	}
}

func TestWhatMayComeBetweenTwoStores(t *testing.T) {
	for between, stores := range map[string]int{
		"":                              1,
		"%a = load i32, L %l":           1,
		"%a = load i32, G %q":           2,
		"call void @_Z7barrierj(i32 2)": 2,
		"store atomic i32 1, L %l release, align 4": 2,
		"store volatile i32 1, G %p":                3,
	} {
		last := map[bool]string{true: "%a", false: "2"}[strings.HasPrefix(between, "%a")]
		if got := count(optimized(t, kernel("store i32 1, G %p\n"+between+"\nstore i32 "+last+", G %p"), optimize.Full), ir.OpStore); got != stores {
			t.Errorf("%d stores around %q, want %d", got, between, stores)
		}
	}
}

// inLoop lists the instructions with effects that are left in a loop around a body, which computes %v.
func inLoop(t *testing.T, body, hint string) string {
	m := optimized(t, kernel(`br label %top
		top: %i = phi i32 [0, %entry], [%next, %latch]  %sum = phi i32 [0, %entry], [%more, %latch]
		`+body+`
		br label %latch
		latch: %more = add i32 %sum, %v  %next = add i32 %i, 1  %on = icmp slt i32 %next, %n  br i1 %on, label %top, label %done, !llvm.loop `+hint+`
		done: store i32 %more, G %out`)+`
		!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}`, optimize.Full)
	f, left := m.Lookup("f").Function(), []string{}
	dominators, preds := f.Dominators(), f.Predecessors()
	for _, header := range f.Blocks {
		latch := preds[header.ID][max(0, len(preds[header.ID])-1):]
		if len(latch) == 0 || !dominators.Dominates(header, latch[0]) {
			continue
		}
		for _, block := range f.Blocks {
			for _, v := range block.Instrs {
				if dominators.Dominates(header, block) && (block == latch[0] || !dominators.Dominates(latch[0], block)) && (v.Effects()&^ir.Anchored != 0 || v.Op.IsDivision()) {
					left = append(left, v.Op.String())
				}
			}
		}
	}
	return strings.Join(left, " ")
}

func TestWhatLeavesALoop(t *testing.T) {
	const (
		update    = "%old = load i32, G %r  %v = add i32 %old, %i  store i32 %v, G %r"
		sometimes = "%c = icmp eq i32 %i, %sum  br i1 %c, label %yes, label %no  yes: %w = X  br label %no  no: %v = phi i32 [0, %top], [%w, %yes]"
	)
	conditional := func(instruction string) string { return strings.Replace(sometimes, "X", instruction, 1) }
	for body, want := range map[string]string{
		"%v = load i32, G %p":                                          "",
		"%v = load volatile i32, G %p":                                 "load",
		"%v = load atomic i32, G %p monotonic, align 4":                "builtin",
		"%v = load i32, G %p  store i32 %i, L %l":                      "",
		"%v = load i32, G %p  store i32 %i, G %q":                      "load store",
		"%v = load i32, L %l  call void @_Z7barrierj(i32 1)":           "load builtin",
		"%v = udiv i32 100, %n":                                        "",
		conditional("load i32, G %p"):                                  "load",
		conditional("udiv i32 100, %n"):                                "udiv",
		"call void @elsewhere()  %v = load i32, G %r":                  "call load",
		"%v = call i32 @_Z32sub_group_non_uniform_reduce_addi(i32 %n)": "builtin",
		update: "",
		update + "  call void @_Z7barrierj(i32 2)":                                              "load store builtin",
		"%old = load i32, G %p  %w = load i32, G %q  %v = add i32 %old, %w  store i32 %v, G %p": "load store",
	} {
		if got := inLoop(t, body, "!1"); got != want {
			t.Errorf("of %q the loop keeps %q, want %q", body, got, want)
		}
	}
}

func TestCollectivesKeepTheirCompany(t *testing.T) {
	const reduce = "call i32 @_Z32sub_group_non_uniform_reduce_addi(i32 %n)"
	if got := inLoop(t, "%v = "+reduce, "!0"); got != "builtin" {
		t.Errorf("a loop whose count may differ between work-items has become %q", got)
	}
	m := optimized(t, kernel("%a = "+reduce+"  %c = icmp eq i32 %a, 0  br i1 %c, label %yes, label %no\n"+
		"yes: %b = "+reduce+"  br label %no  no: %v = phi i32 [1, %entry], [%b, %yes]  store i32 %v, G %out"), optimize.Full)
	if blocks := m.Lookup("f").Function().Blocks; count(m, ir.OpBuiltin) != 2 || blocks[1].Instrs[0].Op != ir.OpBuiltin {
		t.Errorf("the second reduction is no longer under its condition:\n%s", show(t, m))
	}
}

func TestOnlyWhatIsJustLoadedFromIsReadOnly(t *testing.T) {
	for use, want := range map[string]bool{
		"%v = load i32, G %at  store i32 %v, G %out":   true,
		"%v = load volatile i32, G %at":                false,
		"%v = load atomic i32, G %at acquire, align 4": false,
		"store i32 0, G %at":                           false,
		"store G %at, G %out":                          false,
		"%c = icmp eq i32 %n, 0  %either = select i1 %c, G %at, G %p  store i32 0, G %either": false,
	} {
		m := optimized(t, kernel("%at = getelementptr i32, G %r, i32 %n\n"+use), optimize.Full)
		if attributes := m.Lookup("f").Attributes(); attributes.OfParam(2).Has("readonly") != want || attributes.OfParam(1).Has("readonly") {
			t.Errorf("with %q the parameters have %v", use, attributes.Params)
		}
	}
}

func TestWhichLoopsAreUnrolled(t *testing.T) {
	const (
		plain   = "%v = mul i32 %sum, %sum"
		private = "%k = and i32 %i, 7  %at = getelementptr i32, ptr %array, i32 %k  store i32 %sum, ptr %at  %v = load i32, ptr %array"
	)
	for _, c := range []struct {
		body, step, bound, hint string
		unrolled                bool
	}{
		{plain, "add", "16", "", true},
		{plain, "shl", "1024", "", true},
		{plain, "add", "500", "", false},
		{private, "add", "500", "", true},
		{plain, "add", "5000", `"llvm.loop.unroll.enable"`, true},
		{plain, "add", "4", `"llvm.loop.unroll.disable"`, false},
		{plain, "add", "2000000000", `"llvm.loop.unroll.full"`, false},
		{plain, "add", "%n", "", false},
	} {
		source := fmt.Sprintf(`define i32 @f(i32 %%n) { entry: %%array = alloca [8 x i32]  store i32 1, ptr %%array  br label %%top
			top: %%i = phi i32 [1, %%entry], [%%next, %%body]  %%sum = phi i32 [%%n, %%entry], [%%more, %%body]
			%%on = icmp slt i32 %%i, %s  br i1 %%on, label %%body, label %%done
			body: %s  %%more = add i32 %%v, %%i  %%next = %s i32 %%i, 1  br label %%top, !llvm.loop !0
			done: ret i32 %%sum }
			!0 = distinct !{!0, !{!%s}}`, c.bound, c.body, c.step, map[bool]string{true: `"other"`, false: c.hint}[c.hint == ""])
		inputs := [][]uint64{{7}}
		if len(c.bound) > 4 {
			inputs = nil
		}
		m := agree(t, source, inputs)
		if blocks := m.Lookup("f").Function().Blocks; (len(blocks) == 1) != c.unrolled || count(m, ir.OpAlloca) > 0 {
			t.Errorf("%+v has %d blocks and %d variables", c, len(blocks), count(m, ir.OpAlloca))
		}
	}
}

func TestAChoiceOfVariablesIsOneOfValues(t *testing.T) {
	for other, variables := range map[string]int{"%b": 0, "%p": 0, "%q": 1} { // nothing shows that %q may be read
		m := optimized(t, `define i32 @f(ptr %p, ptr %q, i32 %x) { entry: %a = alloca i32  %b = alloca i32
			%y = load i32, ptr %p  store i32 %x, ptr %a  store i32 %y, ptr %b  %c = icmp slt i32 %x, %y  br i1 %c, label %yes, label %no
			yes: br label %no
			no: %least = phi ptr [%a, %yes], [`+other+`, %entry]  %r = load i32, ptr %least  ret i32 %r }`, optimize.Full)
		if got := count(m, ir.OpAlloca); got != variables {
			t.Errorf("%d variables are left:\n%s", got, show(t, m))
		}
	}
}

func TestPhisStayInProportion(t *testing.T) {
	const variables = 2000
	var entry, body strings.Builder
	for i := range variables {
		fmt.Fprintf(&entry, "%%a%d = alloca i32  store i32 0, ptr %%a%[1]d\n", i)
		fmt.Fprintf(&body, "%%l%d = load i32, ptr %%a%[1]d  %%m%[1]d = add i32 %%l%[1]d, %%n  store i32 %%m%[1]d, ptr %%a%[1]d\n"+
			"%%c%[1]d = icmp eq i32 %%m%[1]d, %[1]d  br i1 %%c%[1]d, label %%top, label %%b%[1]d\nb%[1]d:\n", i)
	}
	m := optimized(t, "define i32 @f(i32 %n) {"+entry.String()+"br label %top\ntop:"+body.String()+"ret i32 %m0 }", optimize.Full)
	operands := 0
	for v := range m.Lookup("f").Function().Instructions() {
		operands += len(v.Args)
	}
	if operands > variables*variables/8 {
		t.Errorf("the function has %d operands", operands)
	}
}

func TestAPartOfAVariableMakesNoLongVector(t *testing.T) {
	for whole, variables := range map[string]int{"<2 x i64>": 0, "<4 x i64>": 1} {
		m := optimized(t, `define i8 @f(`+whole+` %v) { %a = alloca `+whole+`  store `+whole+` %v, ptr %a
			%part = getelementptr i8, ptr %a, i64 13  %r = load i8, ptr %part  ret i8 %r }`, optimize.Full)
		if got := count(m, ir.OpAlloca); got != variables {
			t.Errorf("%d variables are left:\n%s", got, show(t, m))
		}
	}
}
