package writer_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// An operation is the body of a function of %x and %y of the type T, %c of B, %i of I, %s of S, and %p, %q and %n.
// S is T's lane. B, I, L, F, G and P have T's shape, with lanes of i1, i32, i64, float, and generic and global pointers.
// What it calls %r is stored.
type operation struct{ result, body string }

func each(result, pattern, names string) (list []operation) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, operation{result, strings.ReplaceAll(pattern, "OP", name)})
	}
	return list
}

var onAnything = [][]operation{{
	{"T", "%r = load volatile T, ptr addrspace(1) %p"},
	{"T", "%r = select B %c, T %x, T %y"},
	{"T", "%k = icmp eq i32 %n, 0  %r = select i1 %k, T %x, T zeroinitializer"},
	{"T", "%r = freeze T %x"},
	{"T", "%a = alloca [3 x T]  %e = getelementptr [3 x T], ptr %a, i32 0, i32 %n  store T %x, ptr %e  %r = load T, ptr %a"},
	{"{i8, T}", "%r = insertvalue {i8, T} zeroinitializer, T %x, 1"},
	{"T", "%r = load T, ptr addrspace(1) @variable"},
	{"T", "%e = getelementptr T, ptr addrspace(1) %p, i32 %n  %r = load T, ptr addrspace(1) %e"},
	{"T", "%r = call spir_func T @import(T %x, T poison), !noalias !0"},
	{"T", "br label %a  a: %r = phi T [%x, %0], [%y, %a]  %k = icmp eq i32 %n, 0  br i1 %k, label %a, label %b  b:"},
}}

var onScalars = [][]operation{{
	{"T", "%r = load atomic T, ptr addrspace(1) %p seq_cst, align 16"},
	{"T", "%r = atomicrmw xchg ptr addrspace(1) %p, T %x monotonic, !noalias !0"},
}}

var onVectors = [][]operation{{
	{"S", "%r = extractelement T %x, i32 %n"},
	{"S", "%r = extractelement T %x, i32 1"},
	{"T", "%r = insertelement T %x, S %s, i32 %n"},
	{"T", "%r = shufflevector T %x, T %y, I zeroinitializer"},
	{"<4 x S>", "%r = shufflevector T %x, T %y, <4 x i32> <i32 0, i32 3, i32 poison, i32 1>"},
	{"T", "%r = call T @llvm.masked.load.v0(ptr addrspace(1) %p, i32 1, B %c, T %x)"},
	{"T", "%g = getelementptr S, ptr addrspace(1) %p, I %i  %r = call T @llvm.masked.gather.v0(P %g, i32 1, B %c, T %x)"},
	{"T", "%g = inttoptr I %i to P  call void @llvm.masked.scatter.v0(T %x, P %g, i32 1, B %c)  %r = freeze T %x"},
}}

var onIntegers = [][]operation{
	each("T", "%r = OP T %x, %y", "add mul sdiv urem shl ashr and xor"),
	each("B", "%r = icmp OP T %x, %y", "eq slt"),
	each("T", "%r = call T @llvm.OP.v0(T %x)", "ctpop bitreverse"),
	each("T", "%r = call T @llvm.OP.v0(T %x, i1 false)", "ctlz cttz abs"),
	each("T", "%r = call T @llvm.OP.v0(T %x, T %y)", "smin umax sadd.sat usub.sat ushl.sat expect"),
	each("T", "%r = call T @llvm.OP.v0(T %x, T %y, T %x)", "fshl"),
	each("T", "%r = call T @llvm.OP.v0(T %x, T %x, T %y)", "fshr"),
	each("{T, B}", "%r = call {T, B} @llvm.OP.with.overflow.v0(T %x, T %y)", "uadd ssub umul smul"),
	each("T", "%f = sitofp T %x to F  %r = call T @llvm.OP.sat.v0(F %f)", "fptosi fptoui"),
	each("S", "%r = call S @llvm.vector.reduce.OP.v0(T %x)", "add smax or"),
	each("T", "%r = call spir_func T @__spirv_ocl_OP(T %x, T %y)", "s_min u_mul_hi rotate"),
	each("T", "%r = call spir_func T @__spirv_ocl_OP(T %x, T %y, T %x)", "select bitselect u_clamp"),
	each("T", "%r = call spir_func T @__spirv_OP(T %x)", "BitCount BitReverse SNegate"),
	{{"T", "%r = zext B %c to T"}, {"T", "%g = inttoptr T %x to P  %r = ptrtoint P %g to T"}, {"P", "%r = getelementptr i16, ptr addrspace(1) %p, T %x"}},
}

var onFloats = [][]operation{
	each("T", "%r = OP fast T %x, %y", "fadd fmul fdiv frem"),
	each("B", "%r = fcmp OP T %x, %y", "oeq ult uno"),
	each("T", "%r = call T @llvm.OP.v0(T %x)", "fabs sqrt sin floor canonicalize arithmetic.fence"),
	each("T", "%r = call T @llvm.OP.v0(T %x, T %y)", "copysign minnum maximum pow"),
	each("T", "%r = call T @llvm.OP.v0(T %x, T %y, T %x)", "fma fmuladd"),
	each("S", "%r = call S @llvm.vector.reduce.OP.v0(T %x)", "fmax"),
	each("B", "%r = call spir_func B @__spirv_OP(T %x)", "IsNan SignBitSet"),
	each("T", "%r = call spir_func T @__spirv_ocl_OP(T %x, T %y)", "fmax step"),
	{
		{"T", "%r = fneg T %x"}, {"I", "%r = fptosi T %x to I"}, {"T", "%r = uitofp I %i to T"},
		{"T", "%r = call T @llvm.ldexp.v0(T %x, I %i)"}, {"T", "%r = call T @llvm.powi.v0(T %x, i32 %n)"},
		{"{T, I}", "%r = call {T, I} @llvm.frexp.v0(T %x)"}, {"{T, T}", "%r = call {T, T} @llvm.modf.v0(T %x)"},
		{"{T, T}", "%r = call {T, T} @llvm.sincos.v0(T %x)"}, {"B", "%r = call B @llvm.is.fpclass.v0(T %x, i32 611)"},
		{"I", "%r = call I @llvm.lround.v0(T %x)"}, {"T", "%r = atomicrmw fadd ptr addrspace(1) %p, T %x monotonic, align 128"},
		{"T", "%r = atomicrmw fmax ptr addrspace(1) %p, T %x monotonic, align 128"},
	},
}

var onPointers = [][]operation{{
	{"B", "%r = icmp ult T %x, %y"}, {"B", "%r = icmp eq T %x, zeroinitializer"},
	{"T", "%r = getelementptr {i8, i32}, T %x, I %i, i32 1"}, {"T", "%r = getelementptr inbounds i8, T %x, i32 %n"},
	{"I", "%r = ptrtoint T %x to I"}, {"T", "%r = inttoptr I %i to T"},
	{"G", "%r = addrspacecast T %x to G"}, {"P", "%r = addrspacecast T %x to P"},
	{"T", "%g = inttoptr I %i to G  %r = addrspacecast G %g to T"}, {"T", "%g = inttoptr I %i to P  %r = addrspacecast P %g to T"},
	{"T", "%r = call T @llvm.ptrmask.v0(T %x, L zeroinitializer)"},
	{"i32", "%r = atomicrmw add S %s, i32 %n seq_cst"}, {"i8", "%r = atomicrmw nand S %s, i8 1 seq_cst"},
	{"float", "%r = atomicrmw fadd S %s, float 1.0 monotonic"}, {"{i64, i1}", "%r = cmpxchg S %s, i64 1, i64 2 seq_cst monotonic"},
	{"i8", "call void @llvm.memcpy.p0(S %s, ptr addrspace(1) %p, i32 %n, i1 false), !noalias !0  %r = load i8, S %s"},
	{"i8", "call void @llvm.memset.p0(S %s, i8 0, i32 64, i1 false), !alias.scope !0  %r = load i8, S %s, !noalias !0"},
	{"<4 x float>", "%r = call spir_func <4 x float> @__spirv_ocl_vloadn_Rfloat4(i64 0, S %s, i32 4)"},
	{"i1", "%r = call spir_func i1 @__spirv_AtomicFlagTestAndSet(S %s, i32 1, i32 0)"},
	{"<2 x bfloat>", "%r = call spir_func <2 x bfloat> @__spirv_ocl_vloadn_Rbfloat2(i64 0, S %s, i32 2)"},
	{"i8", "call spir_func void @__spirv_ocl_vstore_half(float 1.0, i64 0, S %s)  %r = load i8, S %s"},
	{"i8", "call spir_func void @__spirv_ocl_prefetch(S %s, i64 1)  %r = load i8, S %s"},
	{"float", "%r = call spir_func float @__spirv_ocl_fract(float 1.0, S %s)"},
	{"float", "%r = call spir_func float @__spirv_ocl_frexp(float 1.0, S %s)"},
	{"S", "%g = addrspacecast S %s to ptr addrspace(4)  %r = call spir_func S @__spirv_GenericCastToPtrExplicit(ptr addrspace(4) %g, i32 5)"},
	{"i8", `%e = call spir_func target("spirv.Event") @__spirv_GroupAsyncCopy(i32 2, ptr addrspace(3) @shared, S %s, i64 1, i64 1, target("spirv.Event") zeroinitializer)
		%r = load i8, S %s`},
}}

var (
	placeholder = regexp.MustCompile(`\b[TSBIFGPL]\b`)
	callee      = regexp.MustCompile(`call (?:spir_func )?(.*?) (@[\w.]+)\((.*?)\)(?:$|\s\s|\n|,)`)
	operand     = regexp.MustCompile(` (%\w+|@\w+|[\d.]+|false|poison|zeroinitializer)(,|$)`)
)

// module returns a function for each operation on a type, with what they use.
func module(lanes int, lane string, operations []operation) string {
	shaped := func(lane string) string {
		if lanes == 1 {
			return lane
		}
		return fmt.Sprintf("<%d x %s>", lanes, lane)
	}
	types := map[string]string{"T": shaped(lane), "S": lane, "B": shaped("i1"), "I": shaped("i32"), "L": shaped("i64"), "F": shaped("float"),
		"G": shaped("ptr addrspace(4)"), "P": shaped("ptr addrspace(1)")}
	text := "@variable = addrspace(1) global T zeroinitializer\n@shared = internal addrspace(3) global i32 undef\n" +
		"!0 = !{!1}\n!1 = distinct !{!1, !2}\n!2 = distinct !{!2}\n"
	for i, o := range operations {
		for _, call := range callee.FindAllStringSubmatch(o.body, -1) {
			if declaration := fmt.Sprintf("declare %s %s(%s)\n", call[1], call[2], operand.ReplaceAllString(call[3], "$2")); !strings.Contains(text, declaration) {
				text += declaration
			}
		}
		text += fmt.Sprintf("define spir_func void @f%d(T %%x, T %%y, B %%c, I %%i, S %%s, ptr addrspace(1) %%p, ptr addrspace(1) %%q, i32 %%n) {\n%s\nstore %s %%r, ptr addrspace(1) %%q\nret void }\n",
			i, o.body, o.result)
	}
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return types[name] })
}

func operationsOn(lanes int, lane string) (list []operation) {
	groups := append(onAnything[:1:1], onScalars...)
	if lanes > 1 {
		groups = append(onAnything[:1:1], onVectors...)
	}
	switch lane[0] {
	case 'i':
		groups = append(groups, onIntegers...)
	case 'p':
		groups = append(groups, onPointers...)
	default:
		groups = append(groups, onFloats...)
	}
	for _, group := range groups {
		list = append(list, group...)
	}
	return list
}

// A shape is a type, and the extensions that change how it is written.
var shapes = []struct {
	lanes      int
	lane       string
	extensions string
}{
	{1, "i4", "SPV_INTEL_int4"}, {1, "i24", "SPV_INTEL_arbitrary_precision_integers"}, {4, "i128", "SPV_INTEL_arbitrary_precision_integers"},
	{5, "i32", "SPV_EXT_long_vector SPV_INTEL_masked_gather_scatter"}, {5, "i1", "SPV_EXT_long_vector"}, {5, "float", "SPV_EXT_long_vector"},
	{1, "half", "SPV_EXT_shader_atomic_float16_add SPV_EXT_shader_atomic_float_min_max"}, {2, "half", "SPV_KHR_fma"},
	{1, "bfloat", "SPV_KHR_bfloat16"}, {5, "bfloat", "SPV_KHR_bfloat16 SPV_EXT_long_vector"},
	{1, "ptr addrspace(1)", "SPV_INTEL_memory_access_aliasing SPV_KHR_untyped_pointers"}, {1, "ptr addrspace(5)", "SPV_INTEL_usm_storage_classes"},
	{2, "ptr addrspace(4)", "SPV_INTEL_masked_gather_scatter"}, {5, "ptr addrspace(6)", "SPV_INTEL_masked_gather_scatter"},
}

func choices(single string) []options {
	list := []options{{}, allowing("+all"), allowing("+all", "+SPV_KHR_untyped_pointers"), {MaxVersion: spv.Version10, Extensions: []string{"+all"}}}
	for name := range strings.FieldsSeq(single) {
		list = append(list, allowing(name))
	}
	return list
}

// Whatever the core can say is still written when extensions are allowed, and whatever is written is valid.
func TestAllowingAnExtensionBreaksNothing(t *testing.T) {
	for _, shape := range shapes {
		t.Run(fmt.Sprint(shape.lanes, " ", shape.lane), func(t *testing.T) {
			all, inCore := operationsOn(shape.lanes, shape.lane), map[operation]bool{}
			for i, choice := range choices(shape.extensions) {
				var taken []operation
				for _, o := range all {
					_, err := translate(t, module(shape.lanes, shape.lane, []operation{o}), choice)
					if err != nil && inCore[o] {
						t.Errorf("with %v, %s: %v", choice.Extensions, o.body, err)
					}
					if err == nil {
						taken, inCore[o] = append(taken, o), inCore[o] || i == 0
					}
				}
				if len(taken) < len(all)*2/3 {
					t.Errorf("with %v, only %d of %d operations are translated", choice.Extensions, len(taken), len(all))
				}
				writeValid(t, module(shape.lanes, shape.lane, taken), choice)
			}
		})
	}
}

func TestAddressesInInitializers(t *testing.T) {
	const variables = "@g = addrspace(1) global [4 x ptr] zeroinitializer\n@d = addrspace(5) global i32 0\n@t = addrspace(1) global "
	for _, initializer := range []string{
		"<{i8, ptr addrspace(1)}> <{i8 1, ptr addrspace(1) @g}>",
		"ptr addrspace(1) getelementptr (ptr, ptr addrspace(1) @g, i64 1)",
		"ptr addrspace(4) addrspacecast (ptr addrspace(5) @d to ptr addrspace(4))",
		"ptr addrspace(1) addrspacecast (ptr addrspace(5) @d to ptr addrspace(1))",
		"ptr addrspace(6) addrspacecast (ptr addrspace(5) @d to ptr addrspace(6))",
		"ptr addrspace(6) addrspacecast (ptr addrspace(4) addrspacecast (ptr addrspace(1) @g to ptr addrspace(4)) to ptr addrspace(6))",
		"<2 x ptr addrspace(1)> <ptr addrspace(1) @g, ptr addrspace(1) null>",
	} {
		for _, choice := range choices("") {
			writeValid(t, variables+initializer, choice)
		}
	}
	text := writeValid(t, variables+"<2 x ptr addrspace(1)> getelementptr (i32, ptr addrspace(1) @g, <2 x i64> <i64 2, i64 3>)", allowing("+all"))
	if count := strings.Count(text, " PtrAccessChain"); count != 2 {
		t.Errorf("%d addresses are computed in\n%s", count, text)
	}
}

// The stride counts in units of the pointee, so even among untyped pointers this one needs its type.
func TestMatrixLoadKeepsItsUnit(t *testing.T) {
	const source = `declare spir_func MATRIX @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1diiii(ptr addrspace(1), i32, i32, i32, i32)
		define spir_func void @f(ptr addrspace(1) %p) {
		call spir_func MATRIX @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1diiii(ptr addrspace(1) %p, i32 0, i32 64, i32 2, i32 24)
		ret void }`
	text := writeValid(t, strings.ReplaceAll(source, "MATRIX", `target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 0)`),
		allowing("SPV_KHR_cooperative_matrix", "SPV_KHR_untyped_pointers"))
	mustHold(t, text, "OpTypeFloat 64", "OpBitcast", "Aligned 8")
}

func TestAllLeavesOutWhatTheValidatorRejects(t *testing.T) {
	long := "@big = addrspace(2) constant [70000 x i8] [" + strings.Repeat("i8 1, ", 69999) + "i8 2]"
	mustHold(t, writeValid(t, long+"\ndefine weak spir_func void @f() { ret void }", allowing("+all")), "not OpExtension")
}
