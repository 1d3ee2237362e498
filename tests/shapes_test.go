package tests

import (
	"fmt"
	"strconv"
	"strings"
)

// A shape is a way in which a module can grow. Ten times its base size is still inside every limit.
type shape struct {
	name     string
	base     int
	generate func(n int) string
}

// largest is the greatest size to try. SPIR-V limits some shapes to about ten times their base.
func (s *shape) largest() int {
	switch s.name {
	case "phi width", "switch cases", "cases of one block", "type depth", "array depth", "struct members", "constants", "globals":
		return 10 * s.base
	}
	return 100 * s.base
}

// repeat writes pattern for each number from 1 to n, with THIS as that number, LAST as the one before and NEXT the one after.
func repeat(n int, pattern string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		text.WriteString(numbered(i, pattern))
	}
	return text.String()
}

func numbered(i int, pattern string) string {
	pattern = strings.ReplaceAll(pattern, "THIS", strconv.Itoa(i))
	return strings.ReplaceAll(strings.ReplaceAll(pattern, "LAST", strconv.Itoa(i-1)), "NEXT", strconv.Itoa(i+1))
}

// kernel wraps a body that starts from %x0 or %p0, and stores result.
func kernel(body, result string) string {
	return "define spir_kernel void @k(ptr addrspace(1) %p0, i32 %x0) {\nb0:\n" + body +
		"\nstore i32 " + result + ", ptr addrspace(1) %p0\nret void }\n"
}

func callChain(n int) string {
	return "define spir_func i32 @f0(i32 %x) { ret i32 %x }\n" + repeat(n, `define spir_func i32 @fTHIS(i32 %x) {
		%y = call spir_func i32 @fLAST(i32 %x)
		%z = mul i32 %y, THIS
		ret i32 %z }
	`)
}

const getID = "declare spir_func i64 @_Z13get_global_idj(i32)\n"

var shapes = []shape{
	{"functions", 500, func(n int) string {
		return repeat(n, "define spir_func i32 @fTHIS(i32 %x) {\n%y = mul i32 %x, THIS\nret i32 %y }\n") +
			kernel(repeat(n, "%xTHIS = call spir_func i32 @fTHIS(i32 %xLAST)\n"), numbered(n, "%xTHIS"))
	}},
	{"call chain", 500, func(n int) string {
		return callChain(n) + kernel(numbered(n, "%y = call spir_func i32 @fTHIS(i32 %x0)"), "%y")
	}},
	{"kernels", 500, func(n int) string {
		return getID + repeat(n, `define spir_kernel void @kTHIS(ptr addrspace(1) %p) {
			%id = call spir_func i64 @_Z13get_global_idj(i32 0)
			%at = getelementptr i32, ptr addrspace(1) %p, i64 %id
			store i32 THIS, ptr addrspace(1) %at
			ret void }
		`)
	}},
	{"kernels that share a library", 500, func(n int) string {
		return callChain(n) + repeat(n, fmt.Sprintf(`define spir_kernel void @kTHIS(ptr addrspace(1) %%p) {
			%%y = call spir_func i32 @f%d(i32 THIS)
			store i32 %%y, ptr addrspace(1) %%p
			ret void }
		`, n))
	}},
	{"one function", 2000, func(n int) string {
		return "declare spir_func i32 @_Z3maxii(i32, i32)\n" + kernel(repeat(n,
			"%yTHIS = mul i32 %xLAST, THIS\n%xTHIS = call spir_func i32 @_Z3maxii(i32 %yTHIS, i32 %x0)\n"), numbered(n, "%xTHIS"))
	}},
	{"blocks", 1000, func(n int) string {
		return kernel(repeat(n, `%cTHIS = icmp slt i32 %xLAST, THIS
			br i1 %cTHIS, label %aTHIS, label %bTHIS
			aTHIS: %yTHIS = mul i32 %xLAST, 3
			br label %bTHIS
			bTHIS: %xTHIS = phi i32 [%yTHIS, %aTHIS], [%xLAST, %bLAST]
		`), numbered(n, "%xTHIS"))
	}},
	{"nested loops", 500, func(n int) string {
		var latches strings.Builder
		for i := n; i > 0; i-- {
			latches.WriteString(numbered(i, "eNEXT: %cTHIS = load volatile i1, ptr addrspace(1) %p0\nbr i1 %cTHIS, label %bTHIS, label %eTHIS, !llvm.loop !0\n"))
		}
		return kernel(repeat(n, "br label %bTHIS\nbTHIS:\n")+numbered(n, "br label %eNEXT\n")+latches.String()+"e1:", "%x0") +
			"!0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.disable\"}\n"
	}},
	{"variables", 500, func(n int) string {
		return kernel(repeat(n, "%vTHIS = alloca i32\n")+repeat(n, `%cTHIS = icmp slt i32 %xLAST, THIS
			store i32 THIS, ptr %vTHIS
			br i1 %cTHIS, label %aTHIS, label %bTHIS
			aTHIS: store i32 %xLAST, ptr %vTHIS
			br label %bTHIS
			bTHIS: %xTHIS = load i32, ptr %vTHIS
		`), numbered(n, "%xTHIS"))
	}},
	{"phi width", 1500, func(n int) string {
		return kernel("br label %b1\n"+repeat(n, "bTHIS: %cTHIS = icmp eq i32 %x0, THIS\nbr i1 %cTHIS, label %end, label %bNEXT\n")+
			numbered(n, "bNEXT: br label %end\nend: %y = phi i32 [0, %bNEXT]")+repeat(n, ", [THIS, %bTHIS]"), "%y")
	}},
	{"switch cases", 1500, func(n int) string {
		return kernel("switch i32 %x0, label %end ["+repeat(n, " i32 THIS, label %bTHIS\n")+"]\n"+repeat(n, "bTHIS: br label %end\n")+
			"end: %y = phi i32 [0, %b0]"+repeat(n, ", [-THIS, %bTHIS]"), "%y")
	}},
	{"cases of one block", 1500, func(n int) string {
		return kernel("switch i32 %x0, label %end ["+repeat(n, " i32 THIS7, label %b1\n")+"]\nb1: store volatile i32 1, ptr addrspace(1) %p0\nbr label %end\nend:", "%x0")
	}},
	{"type depth", 90, func(n int) string {
		return "%t0 = type { i32 }\n" + repeat(n, "%tTHIS = type { i8, [1 x %tLAST] }\n") + kernel(repeat(n,
			"%qTHIS = getelementptr %tTHIS, ptr addrspace(1) %p0, i32 %x0, i32 1\nstore i32 THIS, ptr addrspace(1) %qTHIS\n"), "%x0")
	}},
	{"array depth", 190, func(n int) string {
		t := strings.Repeat("[1 x ", n) + "i32" + strings.Repeat("]", n)
		return kernel("%q = getelementptr "+t+", ptr addrspace(1) %p0"+strings.Repeat(", i32 %x0", min(n, 200))+"\n%y = load i32, ptr addrspace(1) %q", "%y")
	}},
	{"struct members", 1000, func(n int) string {
		return "%t = type { i8" + strings.Repeat(", i32", n) + " }\n" + kernel(repeat(n,
			"%qTHIS = getelementptr %t, ptr addrspace(1) %p0, i32 %x0, i32 THIS\nstore i32 THIS, ptr addrspace(1) %qTHIS\n"), "%x0")
	}},
	{"constants", 3000, func(n int) string {
		return numbered(n, "@table = addrspace(1) constant [NEXT x {i32, i8}] [{i32, i8} zeroinitializer") + repeat(n, ", {i32, i8} {i32 THIS, i8 1}") + "]\n" +
			kernel("%q = getelementptr i32, ptr addrspace(1) @table, i32 %x0\n%y = load i32, ptr addrspace(1) %q", "%y")
	}},
	{"globals", 1000, func(n int) string {
		return "@g0 = addrspace(1) global i32 0\n" + repeat(n, "@gTHIS = addrspace(1) global { i32, ptr addrspace(1) } { i32 THIS, ptr addrspace(1) @gLAST }\n") +
			kernel(repeat(n, "store i32 %x0, ptr addrspace(1) @gTHIS\n"), "%x0")
	}},
	{"metadata", 2000, func(n int) string {
		return kernel(repeat(n, "%xTHIS = mul i32 %xLAST, 3, !note !THIS\n"), numbered(n, "%xTHIS")) + "!0 = !{}\n" + repeat(n, "!THIS = !{!\"node THIS\", !LAST}\n")
	}},
	{"debug info", 1000, func(n int) string {
		return describedKernel(repeat(n, "%xTHIS = mul i32 %xLAST, 3, !dbg !DILocation(line: THIS, scope: !10THIS)\n"+
			"#dbg_value(i32 %xTHIS, !20THIS, !DIExpression(), !DILocation(line: THIS, scope: !10THIS))\n"), numbered(n, "%xTHIS")) +
			repeat(n, `!10THIS = distinct !DILexicalBlock(scope: !100, file: !1, line: THIS)
				!20THIS = !DILocalVariable(name: "vTHIS", scope: !10THIS, file: !1, type: !30THIS)
				!30THIS = !DIDerivedType(tag: DW_TAG_typedef, name: "tTHIS", file: !1, baseType: !300)
			`)
	}},
	{"described classes", 300, func(n int) string {
		return describedKernel(repeat(n, "#dbg_value(i32 %x0, !20THIS, !DIExpression(), !DILocation(line: THIS, scope: !100))\n"), "%x0") +
			"!400 = distinct !DICompositeType(tag: DW_TAG_class_type, name: \"c0\", size: 32)\n" +
			repeat(n, `!20THIS = !DILocalVariable(name: "vTHIS", scope: !100, file: !1, type: !40THIS)
				!40THIS = distinct !DICompositeType(tag: DW_TAG_class_type, name: "cTHIS", file: !1, size: 96, identifier: "_ZTScTHIS",
					elements: !{!50THIS, !60THIS, !70THIS}, templateParams: !{!DITemplateTypeParameter(name: "T", type: !40LAST)})
				!50THIS = !DIDerivedType(tag: DW_TAG_inheritance, scope: !40THIS, baseType: !400)
				!60THIS = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !40THIS, size: 64, offset: 32, baseType: !80THIS)
				!70THIS = !DISubprogram(name: "get", scope: !40THIS, type: !DISubroutineType(types: !{!300, !80THIS}), spFlags: 0)
				!80THIS = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !40LAST, size: 64)
			`)
	}},
	{"described functions", 300, func(n int) string {
		return describedKernel(repeat(n, "%xTHIS = call spir_func i32 @fTHIS(i32 %xLAST), !dbg !DILocation(line: THIS, scope: !100)\n"), numbered(n, "%xTHIS")) +
			repeat(n, `define spir_func i32 @fTHIS(i32 %x) !dbg !40THIS {
				#dbg_value(i32 %x, !20THIS, !DIExpression(), !DILocation(line: THIS, scope: !40THIS))
				%y = mul i32 %x, THIS, !dbg !DILocation(line: 1, scope: !100, inlinedAt: distinct !DILocation(line: THIS, scope: !40THIS))
				ret i32 %y }
				!40THIS = distinct !DISubprogram(name: "fTHIS", file: !DIFile(filename: "fTHIS.h", directory: "/"),
					type: !DISubroutineType(types: !{!300, !300}), spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!20THIS})
				!20THIS = !DILocalVariable(name: "x", arg: 1, scope: !40THIS, type: !300)
			`)
	}},
	{"functions to merge", 300, func(n int) string {
		return repeat(n, `%sTHIS = type { i32, [THIS x i8] }
			@tTHIS = linkonce_odr addrspace(2) constant i32 THIS
			define linkonce_odr spir_func i32 @fTHIS(ptr addrspace(1) %p, i32 %x) {
			%at = getelementptr %sTHIS, ptr addrspace(1) %p, i32 %x
			%y = load i32, ptr addrspace(2) @tTHIS
			store i32 %y, ptr addrspace(1) %at
			ret i32 %y }
		`) + kernel(repeat(n, "%xTHIS = call spir_func i32 @fTHIS(ptr addrspace(1) %p0, i32 %xLAST)\n"), numbered(n, "%xTHIS"))
	}},
	{"loops with two entries", 300, func(n int) string { // which OpenCL C can only say with goto
		return kernel(repeat(n, `%cTHIS = load volatile i1, ptr addrspace(1) %p0
			br i1 %cTHIS, label %lTHIS, label %rTHIS
			lTHIS: %yTHIS = phi i32 [%xLAST, %bLAST], [%xTHIS, %rTHIS]
			%zTHIS = add i32 %yTHIS, THIS
			br label %rTHIS
			rTHIS: %xTHIS = phi i32 [%xLAST, %bLAST], [%zTHIS, %lTHIS]
			%dTHIS = icmp ult i32 %xTHIS, %x0
			br i1 %dTHIS, label %lTHIS, label %bTHIS
			bTHIS:
		`), numbered(n, "%xTHIS"))
	}},
	{"pointer chain", 2000, func(n int) string {
		return kernel(repeat(n, `%qTHIS = getelementptr i8, ptr addrspace(1) %pLAST, i32 4
			%cTHIS = icmp eq i32 %x0, THIS
			%pTHIS = select i1 %cTHIS, ptr addrspace(1) %qTHIS, ptr addrspace(1) %pLAST
		`)+numbered(n, "%y = load i32, ptr addrspace(1) %pTHIS"), "%y")
	}},
	{"pointers to pointers", 1000, func(n int) string {
		return kernel(repeat(n, "%pTHIS = load ptr addrspace(1), ptr addrspace(1) %pLAST\n")+numbered(n, "%y = load i32, ptr addrspace(1) %pTHIS"), "%y")
	}},
	{"generic pointer chain", 1000, func(n int) string {
		return kernel("%q0 = addrspacecast ptr addrspace(1) %p0 to ptr addrspace(4)\n"+repeat(n,
			"%qTHIS = getelementptr i32, ptr addrspace(4) %qLAST, i32 %x0\nstore i32 THIS, ptr addrspace(4) %qTHIS\n"), "%x0")
	}},
}

func describedKernel(body, result string) string {
	return strings.Replace(kernel(body, result), ") {", ") !dbg !100 {", 1) + debugUnit
}

// debugUnit describes the subprogram !100, in the file !1, and has the type !300.
const debugUnit = `!llvm.dbg.cu = !{!0}
	!llvm.module.flags = !{!2}
	!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
	!1 = !DIFile(filename: "k.cl", directory: "/")
	!2 = !{i32 2, !"Debug Info Version", i32 3}
	!100 = distinct !DISubprogram(name: "k", scope: !1, file: !1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
	!300 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
`
