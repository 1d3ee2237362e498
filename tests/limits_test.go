package tests

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spirvbridge/spirvbridge/translator"
)

// A bomb is an input that asks for far more stack, memory or time than its size suggests.
type bomb struct{ name, input string }

func nested(n int, open, core, end string) string {
	return strings.Repeat(open, n) + core + strings.Repeat(end, n)
}

// loadAndStore moves a value of type t.
func loadAndStore(t string) string {
	return kernel("%v = load "+t+", ptr addrspace(1) %p0\nstore volatile "+t+" %v, ptr addrspace(1) %p0", "%x0")
}

// usingGlobal keeps the variable @g in use.
var usingGlobal = kernel("%y = load volatile i32, ptr addrspace(1) @g", "%y")

// spt returns a module whose kernel has the body given. Ids from 100 on are free; 1 is void, 2 is i32, 3 is the constant 1,
// 4 points to an i32, and 7 is the kernel's parameter of that type.
func spt(declarations, body string) string {
	return `119734787 65536 0 4000000 0
		2 Capability Addresses 2 Capability Kernel 3 MemoryModel 2 2 4 EntryPoint 6 6 "k"
		2 TypeVoid 1 4 TypeInt 2 32 0 4 Constant 2 3 1 4 TypePointer 4 5 2 4 TypeFunction 5 1 4
	` + declarations + "\n5 Function 1 6 0 5 3 FunctionParameter 4 7 2 Label 8\n" + body + "\n1 Return 1 FunctionEnd\n"
}

func deepBombs(n int) []bomb {
	describing := func(t string) string {
		return strings.Replace(kernel("#dbg_value(i32 %x0, !3, !DIExpression(), !DILocation(line: 1, scope: !100))", "%x0"), ") {", ") !dbg !100 {", 1) +
			debugUnit + "!3 = !DILocalVariable(name: \"v\", scope: !100, type: " + t + ")\n"
	}
	located := func(location string) string {
		return strings.Replace(kernel("%y = mul i32 %x0, 3, !dbg "+location, "%y"), ") {", ") !dbg !100 {", 1) + debugUnit
	}
	return []bomb{
		{"arrays", loadAndStore(nested(n, "[1 x ", "i32", "]"))},
		{"named structs", "%t0 = type {i32}\n" + repeat(n, "%tTHIS = type {%tLAST}\n") + loadAndStore(numbered(n, "%tTHIS"))},
		{"named structs from the outside in", repeat(n, "%tTHIS = type {%tNEXT}\n") + numbered(n, "%tNEXT = type {i32}\n") + loadAndStore("%t1")},
		{"typed pointers", "declare void @f(i32" + strings.Repeat("*", n) + ")"},
		{"structs that point to the next", repeat(n, "%tTHIS = type {%tNEXT*}\n") + numbered(n, "%tNEXT = type {i32}\n") + "@g = addrspace(1) global %t1 zeroinitializer"},
		{"constant expressions", "@g = addrspace(1) global i64 " + nested(n, "add (i64 1, i64 ", "ptrtoint (ptr addrspace(1) @h to i64)", ")") + "\n@h = addrspace(1) global i8 0"},
		{"aliases", repeat(n, "@gTHIS = alias i8, ptr addrspace(1) @gNEXT\n") + numbered(n, "@gNEXT = addrspace(1) global i8 0\n")},
		{"inline metadata", "!all = !{!0}\n!0 = " + nested(n, "!{", "", "}")},
		{"alias scopes", kernel("%y = load i32, ptr addrspace(1) %p0, !alias.scope !1", "%y") + repeat(n, "!THIS = !{!NEXT}\n") + numbered(n, "!NEXT = !{}\n")},
		{"debug types", describing("!301") + repeat(n, "!30THIS = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !30NEXT)\n") +
			numbered(n, "!30NEXT = !DIBasicType(name: \"b\", size: 8)")},
		{"debug members", describing("!301") + repeat(n, "!30THIS = !DICompositeType(tag: DW_TAG_structure_type, size: 8, elements: "+
			"!{!DIDerivedType(tag: DW_TAG_member, size: 8, baseType: !30NEXT)})\n") + numbered(n, "!30NEXT = !DIBasicType(name: \"b\", size: 8)")},
		{"debug scopes", located(numbered(n, "!DILocation(line: 1, scope: !10THIS)")) + repeat(n, "!10THIS = distinct !DILexicalBlock(scope: !10LAST, file: !1)\n")},
		{"inlined locations", located(numbered(n, "!40THIS")) + "!400 = !DILocation(line: 1, scope: !100)\n" +
			repeat(n, "!40THIS = distinct !DILocation(line: 1, scope: !100, inlinedAt: !40LAST)\n")},
		{"mangled pointers", string(callOf("_Z5fractf"+strings.Repeat("P", n)+"f", 0, 0)[len(triple):])},
		{"mangled templates", string(callOf("_Z3sin"+nested(400, "1aI", "f", "E"), 0, 0)[len(triple):])},
		{"SPIR-V arrays", spt("4 TypeArray 100 2 3\n"+repeat(n, "4 TypeArray 10THIS 10LAST 3\n"), "")},
		{"SPIR-V pointers", spt("4 TypePointer 100 5 2\n"+repeat(n, "4 TypePointer 10THIS 5 10LAST\n")+
			numbered(n, "4 TypeFunction 9 1 10THIS 5 Function 1 10 0 9 3 FunctionParameter 10THIS 11 2 Label 12 1 Return 1 FunctionEnd"), "")},
		{"SPIR-V forward references", spt(repeat(n, "6 SpecConstantOp 2 10THIS 128 10NEXT 3\n")+numbered(n, "4 Constant 2 10NEXT 1"), "3 Store 7 101")},
		{"SPIR-V constant expressions", spt("4 Variable 4 9 5 5 SpecConstantOp 2 100 117 9\n"+repeat(n, "6 SpecConstantOp 2 10THIS 128 10LAST 3\n"), numbered(n, "3 Store 7 10THIS"))},
	}
}

// chainBombs are deep in ways that have no limit.
func chainBombs(n int) []bomb {
	return []bomb{
		{"calls", repeat(n, "define internal spir_func void @fTHIS() {\ncall spir_func void @fNEXT()\nret void }\n") +
			numbered(n, "define internal spir_func void @fNEXT() { ret void }\n") + kernel("call spir_func void @f1()", "%x0")},
		{"blocks", kernel(repeat(n, "br label %bTHIS\nbTHIS:\n"), "%x0")},
		{"addresses", kernel("%q0 = addrspacecast ptr addrspace(1) %p0 to ptr addrspace(4)\n"+repeat(n, "%qTHIS = getelementptr i8, ptr addrspace(4) %qLAST, i32 1\n")+
			numbered(n, "%l = addrspacecast ptr addrspace(4) %qTHIS to ptr addrspace(1)\n%y = load i32, ptr addrspace(1) %l"), "%y")},
		{"addresses in a variable", kernel("%q0 = alloca [8 x i32]\n"+repeat(n, "%qTHIS = getelementptr i8, ptr %qLAST, i32 0\n")+
			numbered(n, "%y = load i32, ptr %qTHIS"), "%y")},
		{"frozen values", kernel(repeat(n, "%xTHIS = freeze i32 %xLAST\n"), numbered(n, "%xTHIS"))},
		{"phis", kernel(repeat(n, "br label %bTHIS\nbTHIS: %xTHIS = phi i32 [%xLAST, %bLAST]\n"), numbered(n, "%xTHIS"))},
		{"initializers", repeat(n, "@gTHIS = addrspace(1) global ptr addrspace(1) @gNEXT\n") + numbered(n, "@gNEXT = addrspace(1) global i8 0\n") +
			kernel("%y = load i32, ptr addrspace(1) @g1", "%y")},
		{"metadata", "@g = addrspace(1) global i32 0, !note !1\n" + repeat(n, "!THIS = !{!NEXT}\n") + numbered(n, "!NEXT = !{}\n")},
		{"SPIR-V copies", spt("", "4 CopyObject 2 100 3\n"+repeat(n, "4 CopyObject 2 10THIS 10LAST\n")+numbered(n, "3 Store 7 10THIS"))},
	}
}

func wideBombs() []bomb {
	doubling := func(n int, leaf string) string {
		return "%t0 = type {" + leaf + "}\n" + repeat(n, "%tTHIS = type {%tLAST, %tLAST}\n")
	}
	computing := func(t, operation string) string {
		return kernel(strings.ReplaceAll("%v = load T, ptr addrspace(1) %p0\n%w = "+operation+"\nstore T %w, ptr addrspace(1) %p0", "T", t), "%x0")
	}
	const huge, memset = "[4000000000 x i8]", "call void @llvm.memset.p1.i64(ptr addrspace(1) %p0, i8 1, i64 4000000000, i1 false)"
	return []bomb{
		{"zeroed array", "@g = addrspace(1) global " + huge + " zeroinitializer\n" + usingGlobal},
		{"array beside a number", "@g = addrspace(1) global {i8, " + huge + "} {i8 1, " + huge + " zeroinitializer}\n" + usingGlobal},
		{"array of odd integers", "@g = addrspace(1) global [400000000 x i33] zeroinitializer\n" + usingGlobal},
		{"array as a value", loadAndStore(huge)},
		{"empty structs as a value", loadAndStore("[4000000000 x [4000000000 x {}]]")},
		{"empty arrays as a value", loadAndStore("[4000000000 x [0 x i8]]")},
		{"select of arrays", computing(huge, "select i1 undef, T %v, T zeroinitializer")},
		{"frozen array", computing(huge, "freeze T poison")},
		{"insertion in zeros", computing(huge, "insertvalue T zeroinitializer, i8 1, 7")},
		{"stored zeros", kernel("store "+huge+" zeroinitializer, ptr addrspace(1) %p0", "%x0")},
		{"private array", kernel("%a = alloca "+huge+"\nstore i32 1, ptr %a\n%y = load i32, ptr %a", "%y")},
		{"array as an argument", "define spir_kernel void @k(" + huge + " %a, ptr byval(" + huge + ") %b) { ret void }"},
		{"fill", kernel(memset, "%x0")},
		{"wide product", computing("i65536", "mul T %v, %v")},
		{"wide quotient", computing("i65536", "sdiv T %v, %v")},
		{"wide shift", computing("i65536", "shl T %v, %v")},
		{"wide lanes", computing("<4096 x i65536>", "add T %v, %v")},
		{"wide splat", "@g = addrspace(1) global <16384 x i65536> splat (i65536 -1)\n" + usingGlobal},
		{"many splats", repeat(2000, "@gTHIS = addrspace(1) global <16384 x i64> splat (i64 THIS)\n")},
		{"many wide functions", repeat(300, "define spir_func i8192 @fTHIS(i8192 %x) {\n%y = mul i8192 %x, %x\nret i8192 %y }\n")},
		{"doubling structs", doubling(40, "i32") + loadAndStore("%t40")},
		{"doubling booleans", doubling(40, "i1") + loadAndStore("%t40")},
		{"doubling empty structs", doubling(200, "") + loadAndStore("%t200")},
		{"doubling pointers", doubling(40, "ptr addrspace(1)") + "@g = addrspace(1) global %t40 zeroinitializer\n" + usingGlobal},
		{"doubling handles", doubling(40, `target("spirv.Event")`) + kernel("%a = alloca %t40\nstore i32 1, ptr %a", "%x0")},
		{"doubling argument", doubling(40, "half") + "define spir_kernel void @k(%t40 %a, ptr byval(%t40) %b) { ret void }"},
		{"doubling metadata", "@g = addrspace(1) global i32 0, !note !60\n!0 = !{}\n" + repeat(60, "!THIS = !{!LAST, !LAST}\n")},
		{"doubling calls", "define internal spir_func void @f0(ptr %p) alwaysinline {\nstore volatile i8 0, ptr %p\nret void }\n" +
			repeat(60, "define internal spir_func void @fTHIS(ptr %p) alwaysinline {\ncall spir_func void @fLAST(ptr %p)\ncall spir_func void @fLAST(ptr %p)\nret void }\n") +
			kernel("%a = alloca i8\ncall spir_func void @f60(ptr %a)", "%x0")},
		{"doubling mangled name", string(callOf("_Z3sin1a"+repeat(9, "PFSLAST_SLAST_SLAST_SLAST_SLAST_SLAST_SLAST_SLAST_E"), 0, 0)[len(triple):])},
		{"SPIR-V bound", strings.Replace(spt("4 Constant 2 4000000000 1", ""), "4000000 0", "4294967295 0", 1)},
		{"SPIR-V doubling constants", spt("3 TypeStruct 100 2 4 ConstantComposite 100 200 3\n"+
			repeat(40, "4 TypeStruct 10THIS 10LAST 10LAST 5 ConstantComposite 10THIS 20THIS 20LAST 20LAST\n")+"4 TypePointer 9 5 1040 5 Variable 9 10 5 2040", "")},
		{"SPIR-V doubling expressions", spt("4 Variable 4 9 5 5 SpecConstantOp 2 100 117 9\n"+repeat(60, "6 SpecConstantOp 2 10THIS 128 10LAST 10LAST\n"), "3 Store 7 1060")},
		{"SPIR-V insertion in zeros", spt("4 Constant 2 9 1000000000 4 TypeArray 10 2 9 3 ConstantNull 10 11 7 SpecConstantOp 10 12 82 3 11 5", "")},
		{"SPIR-V replicated constant", spt("4 Constant 2 9 1000000000 4 TypeArray 10 2 9 4 ConstantCompositeReplicateEXT 10 11 3", "")},
	}
}

// defuse takes a bomb along every route. Each must end in a result or a clear error, within a bounded allocation.
func (b *bomb) defuse(t *testing.T) {
	const allowance, perByte = 1 << 30, 200
	outputs := map[string][]byte{"": []byte(triple + b.input)}
	if strings.HasPrefix(b.input, "119734787") {
		outputs = map[string][]byte{"": []byte(b.input), "forward": []byte(b.input)}
	}
	for _, r := range routes {
		if outputs[r.after] == nil || outputs[r.name] != nil {
			continue
		}
		output, spent, err := r.measure(t.Context(), outputs[r.after])
		if outputs[r.name] = output; spent.bytes > uint64(allowance+perByte*len(b.input)) {
			t.Errorf("%s allocates %d MiB", r.name, spent.bytes>>20)
		}
		t.Logf("%s: %v, %d MiB: %.150v", r.name, spent.time, spent.bytes>>20, err)
		if failure, ok := errors.AsType[*translator.Error](err); err != nil && (!ok || failure.Kind != translator.TooLarge && failure.Kind != translator.Unsupported) {
			t.Errorf("%s: %v", r.name, err)
		}
	}
}

// A stack overflow ends the test binary, with a trace that shows the recursion.
func TestNestingCostsLittleStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(4 << 20))
	for _, n := range []int{1990, 20_000} { // just inside the limit, and far outside
		for _, b := range deepBombs(n) {
			t.Run(fmt.Sprint(b.name, " ", n), b.defuse)
		}
	}
}

func TestChainsCostNoStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(128 << 10))
	for _, b := range chainBombs(5000) {
		t.Run(b.name, b.defuse)
	}
}

func TestSmallInputCostsLittleMemory(t *testing.T) {
	for _, b := range wideBombs() {
		t.Run(b.name, b.defuse)
	}
}

// countdown is a context that is cancelled when it has been asked a number of times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// Wherever a translation looks at its context, it stops there; and it looks often, even inside one function.
func TestCancellationAtEveryCheck(t *testing.T) {
	const leastChecks = 4
	outputs, _ := (&shape{generate: func(n int) string {
		return kernel(repeat(n, "%xTHIS = mul i32 %xLAST, 3\n"), numbered(n, "%xTHIS"))
	}}).follow(t, 100)
	for _, r := range routes {
		for checks := int64(0); ; checks++ {
			ctx := &countdown{Context: t.Context()}
			ctx.left.Store(checks)
			_, err := r.run(ctx, outputs[r.after])
			if ctx.left.Load() >= 0 {
				if err != nil || checks < leastChecks {
					t.Errorf("%s looks %d times, and gives %v", r.name, checks, err)
				}
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s, cancelled at check %d, gives %v", r.name, checks, err)
			}
		}
	}
}
