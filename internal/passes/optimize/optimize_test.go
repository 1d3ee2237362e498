package optimize_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/internal/testing/eval"
)

func parse(t testing.TB, source string) *ir.Module {
	t.Helper()
	m, err := text.Parse(t.Context(), []byte("target triple = \"spir64\"\n"+source))
	if err == nil {
		err = m.Check(t.Context())
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	for _, f := range m.Functions {
		if !f.IsDeclaration() {
			f.SortBlocks()
		}
	}
	return m
}

func inlineAndClean(t *testing.T, m *ir.Module, choice optimize.Choice) {
	t.Helper()
	err := optimize.Inline(t.Context(), m, optimize.InlineOptions{
		Choose: func(*ir.Function) optimize.Choice { return choice },
		Clean:  func(f *ir.Function) { optimize.Promote(f); optimize.Simplify(f) },
	})
	if err == nil {
		err = m.Check(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func call(t *testing.T, m *ir.Module, x uint64) uint64 {
	t.Helper()
	result, err := eval.New(m).Call("f", eval.Uint(x))
	if err != nil || result.Bits == nil {
		t.Fatalf("f(%d) gives %v, %v", x, result, err)
	}
	return result.Bits.Uint64()
}

func count(m *ir.Module, op ir.Op) (n int) {
	for v := range m.Lookup("f").Function().Instructions() {
		if v.Op == op {
			n++
		}
	}
	return n
}

const memcpy = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\n"

func TestWhatIsLeft(t *testing.T) {
	for name, c := range map[string]struct {
		source                   string
		want                     uint64 // of f(5)
		allocas, calls, branches int
	}{
		"a pointer kept in a variable": {`define i32 @f(i32 %x) { %a = alloca i32 %p = alloca ptr
			store ptr %a, ptr %p  %q = load ptr, ptr %p  store i32 %x, ptr %q  %r = load i32, ptr %a  ret i32 %r }`, 5, 0, 0, 0},
		"padding that a copy must keep": {memcpy + `define i32 @f(i32 %x) { %a = alloca {i8, i32} %b = alloca {i8, i32}
			store i32 1280, ptr %a  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 4, i1 false)  %r = load i32, ptr %b  ret i32 %r }`, 1280, 0, 0, 0},
		"an index known at run time": {`define i32 @f(i32 %x) { %a = alloca [6 x i32] store [6 x i32] [i32 0, i32 1, i32 2, i32 3, i32 4, i32 9], ptr %a
			%p = getelementptr i32, ptr %a, i32 %x  %r = load i32, ptr %p  ret i32 %r }`, 9, 1, 0, 0},
		"volatile": {`define i32 @f(i32 %x) { %a = alloca i32 store volatile i32 %x, ptr %a  %r = load i32, ptr %a  ret i32 %r }`, 5, 1, 0, 0},
		"byval copies": {`define i32 @g(ptr byval({i32}) %p) { %v = load i32, ptr %p  store i32 0, ptr %p  ret i32 %v }
			define i32 @f(i32 %x) { %a = alloca {i32} store i32 %x, ptr %a  %v = call i32 @g(ptr byval({i32}) %a)
			%w = load i32, ptr %a  %r = add i32 %v, %w  ret i32 %r }`, 10, 0, 0, 0},
		"a branch on an argument": {`define i32 @g(i32 %k, i32 %x) { %c = icmp slt i32 %k, 0  br i1 %c, label %yes, label %no
			yes: ret i32 %x  no: ret i32 0 }
			define i32 @f(i32 %x) { %r = call i32 @g(i32 -1, i32 %x)  ret i32 %r }`, 5, 0, 0, 0},
		"recursion": {`define i32 @f(i32 %x) { %c = icmp eq i32 %x, 0  br i1 %c, label %yes, label %no
			yes: ret i32 1  no: %y = sub i32 %x, 1  %z = call i32 @f(i32 %y)  %r = mul i32 %x, %z  ret i32 %r }`, 120, 0, 1, 1},
	} {
		m := parse(t, c.source)
		inlineAndClean(t, m, optimize.Always)
		branches := 0
		for v := range m.Lookup("f").Function().Instructions() {
			if v.Op == ir.OpBr {
				branches += len(v.Args)
			}
		}
		got, want := []int{int(call(t, m, 5)), count(m, ir.OpAlloca), count(m, ir.OpCall), branches}, []int{int(c.want), c.allocas, c.calls, c.branches}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the result, allocas, calls and conditional branches are %v, want %v", name, got, want)
		}
	}
}

// randomFunction reads and writes two variables of 16 bytes in many ways, along any control flow, for 20 blocks.
func randomFunction(random *rand.Rand, name, callee string) string {
	var code strings.Builder
	serial := 0
	emit := func(format string, args ...any) string {
		serial++
		fmt.Fprintf(&code, "%%v%d = %s\n", serial, fmt.Sprintf(format, args...))
		return fmt.Sprintf("%%v%d", serial)
	}
	place := func(size int) string {
		return emit("getelementptr i8, ptr %%%c, i64 %d", "ab"[random.IntN(2)], size*random.IntN(16/size))
	}
	fmt.Fprintf(&code, `define i32 @%s(i32 %%x) {
		%%a = alloca {i8, i32, i64}, align 16  %%b = alloca [4 x float], align 16  %%sum = alloca i32  %%fuel = alloca i32
		store <2 x i64> <i64 81985529216486895, i64 -2>, ptr %%a  store [2 x i64] [i64 7, i64 1311768467463790320], ptr %%b
		store i32 %%x, ptr %%sum  store i32 20, ptr %%fuel  br label %%b0
		done: %%r = load i32, ptr %%sum  ret i32 %%r
	`, name)
	const blocks = 5
	for block := range blocks {
		fmt.Fprintf(&code, "b%d:\n", block)
		sum := emit("load i32, ptr %%sum")
		size := 1 << random.IntN(4)
		held := []string{fmt.Sprintf("i%d", 8*size), fmt.Sprintf("<%d x i8>", size)}[random.IntN(min(size, 2))]
		switch wide := emit("zext i32 %s to i128", sum); random.IntN(4) {
		case 0:
			fmt.Fprintf(&code, "store %s %s, ptr %s\n", held, emit("bitcast i%d %s to %s", 8*size, emit("trunc i128 %s to i%d", wide, 8*size), held), place(size))
		case 1:
			fmt.Fprintf(&code, "call void @llvm.memcpy.p0.p0.i64(ptr %%a, ptr %%b, i64 %d, i1 false)\n", 4*size%17)
		case 2:
			if callee != "" {
				sum = emit("call i32 @%s(i32 %s)", callee, sum)
			}
		}
		read := emit("zext i%d %s to i128", 8*size, emit("bitcast %s %s to i%d", held, emit("load %s, ptr %s", held, place(size)), 8*size))
		sum = emit("add i32 %s, %s", emit("mul i32 %s, 31", sum), emit("trunc i128 %s to i32", read))
		fuel := emit("sub i32 %s, 1", emit("load i32, ptr %%fuel"))
		fmt.Fprintf(&code, "store i32 %s, ptr %%sum\nstore i32 %s, ptr %%fuel\n", sum, fuel)
		way := emit("select i1 %s, i32 3, i32 %s", emit("icmp eq i32 %s, 0", fuel), emit("urem i32 %s, 3", sum))
		fmt.Fprintf(&code, "switch i32 %s, label %%done [i32 0, label %%b%d i32 1, label %%b%d i32 2, label %%b%d]\n",
			way, random.IntN(blocks), random.IntN(blocks), random.IntN(blocks))
	}
	return code.String() + "}\n"
}

func TestRandomProgramsComputeTheSame(t *testing.T) {
	promoted := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		source := memcpy + randomFunction(random, "g", "") + randomFunction(random, "f", "g")
		before, after := parse(t, source), parse(t, source)
		if inlineAndClean(t, after, optimize.Always); count(after, ir.OpAlloca) == 0 {
			promoted++
		}
		if seed%8 == 0 { // its loops have many entries, which the structured programs lack
			agree(t, source, [][]uint64{{seed}})
		}
		if got, want := call(t, after, seed), call(t, before, seed); got != want {
			t.Fatalf("got %d, want %d, from\n%s", got, want, source)
		}
	}
	if promoted < 150 {
		t.Errorf("only %d of 200 lost all their variables", promoted)
	}
}

func TestGrowthIsBounded(t *testing.T) {
	source := "declare void @effect()\ndefine void @g0() { call void @effect()  ret void }\n"
	for i := range 60 {
		source += fmt.Sprintf("define void @g%d() { call void @g%d()  call void @g%[2]d()  ret void }\n", i+1, i)
	}
	m := parse(t, source)
	inlineAndClean(t, m, optimize.IfAllowed)
	total := 0
	for _, f := range m.Functions {
		total += f.ValueCount()
	}
	if total < 10_000 || total > 1_000_000 {
		t.Errorf("the module has %d values", total)
	}
}

func TestImportAndPrune(t *testing.T) {
	library := parse(t, `@table = addrspace(1) constant [2 x i32] [i32 10, i32 20]
		define i32 @helper() { %v = load i32, i32 addrspace(1)* getelementptr ([2 x i32], [2 x i32] addrspace(1)* @table, i64 0, i64 1)  ret i32 %v }
		define i32 @wanted(i32 %x) { %v = call i32 @helper()  %r = add i32 %v, %x  ret i32 %r }
		define void @unwanted() { ret void }`)
	m := parse(t, `declare i32 @lib.wanted(i32)
		define internal i32 @helper() { ret i32 0 }
		define i32 @f(i32 %x) { %r = call i32 @lib.wanted(i32 %x)  ret i32 %r }`)
	if defined, err := link.Import(m, library, link.Options{Prefix: "lib."}); err != nil || len(defined) != 2 {
		t.Fatalf("defined %d functions: %v", len(defined), err)
	}
	link.Prune(m, link.Exports(m))
	var names []string
	for _, f := range m.Functions {
		names = append(names, f.Name)
	}
	if err := m.Check(t.Context()); err != nil || call(t, m, 5) != 25 || !slices.Equal(names, []string{"lib.wanted", "f", "lib.helper"}) {
		t.Errorf("got %d from %v: %v", call(t, m, 5), names, err)
	}
	_, err := link.Import(parse(t, "declare float @lib.wanted(i32)"), library, link.Options{Prefix: "lib."})
	if err == nil || !strings.Contains(err.Error(), `does not define "wanted" as float (i32)`) {
		t.Errorf("a function of another type gives %v", err)
	}
}
