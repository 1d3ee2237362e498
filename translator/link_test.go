package translator

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// units loads some texts as a.ll, b.ll and so on.
func units(t testing.TB, texts ...string) (modules []*Module) {
	t.Helper()
	for i, text := range texts {
		modules = append(modules, loaded(t, fmt.Sprintf("%c.ll", 'a'+i), text))
	}
	return modules
}

func linked(t testing.TB, modules []*Module, libraries ...*Module) *Module {
	t.Helper()
	return got(Link(irtest.Verifying(t), modules, LinkOptions{Libraries: libraries}))(t)
}

// llvmText returns a module's text, which LLVM must find sound.
func llvmText(t *testing.T, m *Module) string {
	t.Helper()
	text := got(m.ToLLVM(irtest.Verifying(t), LLVMOptions{Text: true, TargetEnv: CL20}))(t)
	testtool.Judge(t, text, "opt-22", "-passes=verify", "-disable-output", "-disable-auto-upgrade-debug-info")
	return string(text)
}

func storing(declarations, computation string) string {
	return declarations + "\ndefine spir_kernel void @k(ptr addrspace(1) %out) {\n" + computation + "\nstore i32 %r, ptr addrspace(1) %out\nret void\n}\n"
}

func returning(linkage, name string, value int) string {
	return fmt.Sprintf("define %s spir_func i32 @%s() {\nret i32 %d\n}\n", linkage, name, value)
}

var callsF = storing("declare spir_func i32 @f()", "%r = call spir_func i32 @f()")

func TestLinkingChoosesDefinitions(t *testing.T) {
	const loadsV = "%r = load i32, ptr addrspace(1) @v"
	for name, c := range map[string]struct {
		units []string
		want  int32
	}{
		"strong over weak":       {[]string{callsF, returning("weak", "f", 1), returning("", "f", 2), returning("linkonce_odr", "f", 3)}, 2},
		"a definition, no copy":  {[]string{callsF, returning("available_externally", "f", 1), returning("linkonce_odr", "f", 2)}, 2},
		"a local name":           {[]string{returning("internal", "f", 1), callsF, returning("", "f", 2), returning("internal", "f", 3)}, 2},
		"a variable":             {[]string{storing("@v = external addrspace(1) global i32", loadsV), "@v = addrspace(1) global i32 4"}, 4},
		"an array of any length": {[]string{storing("@v = external addrspace(1) global [0 x i32]", loadsV), "@v = addrspace(1) global <{ i32, [9 x i32] }> <{ i32 5, [9 x i32] zeroinitializer }>, align 4"}, 5},
		"a tentative variable":   {[]string{storing("@v = common addrspace(1) global i32 0", loadsV), "@v = addrspace(1) global i32 6"}, 6},
		"an alias":               {[]string{callsF, returning("internal", "g", 7) + "@f = alias i32 (), ptr @g"}, 7},
		"a builtin's name": {[]string{storing("declare spir_func i32 @_Z3absi(i32)", "%r = call spir_func i32 @_Z3absi(i32 -1)"),
			"define spir_func i32 @_Z3absi(i32 %x) {\nret i32 8\n}"}, 8},
		"a struct by another name": {[]string{
			storing("%struct.A = type { i8, i32 }\ndeclare spir_func %struct.A @f()", "%s = call spir_func %struct.A @f()\n%r = extractvalue %struct.A %s, 1"),
			"%struct.B = type { i8, i32 }\ndefine spir_func %struct.B @f() {\nret %struct.B { i8 0, i32 9 }\n}"}, 9},
		"a struct by value": {[]string{
			storing("declare spir_func i32 @f(ptr byval([2 x i32]))", "%s = alloca [2 x i32]\nstore [2 x i32] [i32 10, i32 0], ptr %s\n%r = call spir_func i32 @f(ptr byval([2 x i32]) %s)"),
			"define spir_func i32 @f(ptr byval({ i32, float }) %s) {\n%r = load i32, ptr %s\nret i32 %r\n}"}, 10},
		"a kernel": {[]string{
			"declare spir_kernel void @fill(ptr addrspace(1))\ndefine spir_kernel void @k(ptr addrspace(1) %out) {\ncall spir_kernel void @fill(ptr addrspace(1) %out)\nret void\n}",
			strings.Replace(storing("", "%r = add i32 10, 1"), "@k", "@fill", 1)}, 11},
		"a kernel, from a newer clang": {[]string{
			"declare spir_func void @__clang_ocl_kern_imp_fill(ptr addrspace(1))\ndefine spir_kernel void @k(ptr addrspace(1) %out) {\ncall spir_func void @__clang_ocl_kern_imp_fill(ptr addrspace(1) %out)\nret void\n}",
			strings.Replace(storing("", "%r = add i32 10, 2"), "@k", "@fill", 1)}, 12},
	} {
		t.Run(name, func(t *testing.T) {
			modules := units(t, c.units...)
			for range 2 {
				m := linked(t, modules)
				llvmText(t, m)
				again, _ := rewritten(t, m, SPIRVOptions{})
				kept := got(again.Keep(irtest.Verifying(t), "k"))(t)
				if result := firstWord(t, kept); result != c.want || len(m.Imports()) > 0 || len(kept.Kernels()) != 1 {
					t.Errorf("got %d, want %d; it imports %v", result, c.want, m.Imports())
				}
				slices.Reverse(modules)
			}
		})
	}
}

func TestLinkErrorsNameTheSymbolAndBothFiles(t *testing.T) {
	const spec = "declare spir_func TYPE @_Z20__spirv_SpecConstantiMANGLED(i32, TYPE)\ndefine internal spir_func TYPE @s() {\n%r = call spir_func TYPE @_Z20__spirv_SpecConstantiMANGLED(i32 4, TYPE 0)\nret TYPE %r\n}"
	for _, c := range []struct {
		a, b string
		kind ErrorKind
		want string
	}{
		{returning("", "_ZN4math3oneEv", 1), returning("", "_ZN4math3oneEv", 1), Invalid, `"math::one()" is defined twice`},
		{"@v = addrspace(1) global i32 0", "@v = addrspace(1) global i32 0", Invalid, `"v" is defined twice`},
		{"declare spir_func float @_Z1fv()", returning("", "_Z1fv", 1), Invalid, `"f()" is declared as float () in a.ll, but defined as i32 ()`},
		{"declare void @f(ptr addrspace(3))", "define void @f(ptr addrspace(1) %p) {\nret void\n}", Invalid, "ptr addrspace(3)"},
		{"declare void @f(ptr byval([2 x i32]))", "define void @f(ptr byval([3 x i32]) %p) {\nret void\n}", Invalid, "(8 bytes by value)"},
		{`declare void @f(target("spirv.Event"))`, "define void @f(ptr addrspace(3) %p) {\nret void\n}", Invalid, "spirv.Event"},
		{"@v = external addrspace(1) global float", "@v = addrspace(1) global i32 0", Invalid, "a variable of float"},
		{"@v = external addrspace(1) global [8 x i32]", "@v = addrspace(1) global [4 x i32] undef", Invalid, "[8 x i32]"},
		{"@v = external addrspace(2) global i32", "@v = addrspace(1) global i32 0", Invalid, "address space 2"},
		{"@f = external global i32", returning("", "f", 1), Invalid, "a variable"},
		{`target triple = "spir"`, `target triple = "spir64"`, Unsupported, "32-bit addresses"},
		{`target datalayout = "e-i64:64-i128:128"` + "\ndeclare void @f()", "@v = addrspace(1) global { i8, i128 } undef", Unsupported, "differ on { i8, i128 }"},
		{strings.NewReplacer("TYPE", "i32", "MANGLED", "i").Replace(spec), strings.NewReplacer("TYPE", "i64", "MANGLED", "l").Replace(spec), Invalid, "constant 4 is i32"},
	} {
		modules := units(t, c.a, c.b, returning("", "other", 0))
		wantError(t, errorOf(Link(t.Context(), modules[:2], LinkOptions{})), c.kind, c.want, "a.ll", "b.ll")
		if c.kind == Invalid { // an earlier link does not hide where a symbol came from
			first := linked(t, []*Module{modules[2], modules[0]})
			wantError(t, errorOf(Link(t.Context(), []*Module{first, modules[1]}, LinkOptions{})), c.kind, "a.ll", "b.ll")
		}
	}
	wantError(t, errorOf(Link(t.Context(), nil, LinkOptions{})), BadOption)
}

func TestEachUnitKeepsItsDataLayout(t *testing.T) {
	offset := func(layout, name string) string {
		return fmt.Sprintf("target datalayout = %q\ndefine spir_func i32 @%s() {\nret i32 ptrtoint (ptr getelementptr ({ i8, i128 }, ptr null, i32 0, i32 1) to i32)\n}", layout, name)
	}
	modules := units(t, callsF, offset("e-i64:64-i128:128", "f"), offset("e-i64:64", "g"))
	for _, pair := range [][]*Module{{modules[0], modules[1]}, {modules[1], modules[0]}} {
		if m, _ := rewritten(t, linked(t, pair), SPIRVOptions{}); firstWord(t, m) != 16 {
			t.Errorf("the member lies at %d", firstWord(t, m))
		}
	}
	wantError(t, errorOf(Link(t.Context(), modules, LinkOptions{})), Unsupported, "b.ll", "{ i8, i128 }")
}

func TestUndefinedSymbolsAreListed(t *testing.T) {
	m := linked(t, units(t, callsF, `
		@count = external addrspace(1) global i32
		declare spir_func void @_Z4stepf(float)
		declare spir_func void @unreached()
		define spir_func void @idle() {
		  call spir_func void @unreached()
		  ret void
		}
		define spir_func i32 @f() {
		  call spir_func void @_Z4stepf(float 1.0)
		  %r = load i32, ptr addrspace(1) @count
		  ret i32 %r
		}`))
	err := errorOf(m.Executable(t.Context(), ExecutableOptions{}))
	wantError(t, err, Unsupported, `function "step(float)" is not defined (used by "f" in b.ll)`, `variable "count" is not defined (used by "f" in b.ll)`)
	if strings.Contains(err.Error(), "unreached") {
		t.Errorf("no kernel reaches it: %v", err)
	}
	got(m.Executable(t.Context(), ExecutableOptions{DriverDefines: func(Symbol) bool { return true }}))(t)
}

func TestALibraryGivesOnlyWhatIsUsed(t *testing.T) {
	modules := units(t, callsF+returning("weak", "hook", 1), `
		declare spir_func i32 @deeper()
		declare spir_func i32 @nowhere()
		define spir_func i32 @f() {
		  %x = call spir_func i32 @deeper()
		  %y = call spir_func i32 @hook()
		  %r = add i32 %x, %y
		  ret i32 %r
		}
		define spir_kernel void @k() {
		  %x = call spir_func i32 @nowhere()
		  ret void
		}`+returning("", "hook", 100), returning("", "deeper", 20)+returning("", "f", 300)+returning("", "unused", 0))
	var group sync.WaitGroup
	for range 4 { // the libraries are shared
		group.Go(func() {
			m, err := Link(t.Context(), modules[:1], LinkOptions{Libraries: modules[1:]})
			if err != nil || fmt.Sprint(m.Exports(), m.Imports()) != "[k hook] []" {
				t.Errorf("got %v, %v", m, err)
			}
		})
	}
	group.Wait()
	m := linked(t, modules[:1], modules[1:]...)
	if text := llvmText(t, m); firstWord(t, m) != 21 || strings.Count(text, "define ") != 4 {
		t.Errorf("got\n%s", text)
	}
}

func TestLibclcGivesOnlyWhatAKernelReaches(t *testing.T) {
	library := got(os.ReadFile(testtool.Libclc.Path(t, "usr/lib/clc/spirv64-mesa3d-.spv")))(t)
	kernel := storing("declare spir_func float @_Z5exp10f(float)", "%x = call spir_func float @_Z5exp10f(float 3.0)\n%r = fptosi float %x to i32")
	m := linked(t, units(t, kernel), got(Load(t.Context(), library, LoadOptions{}))(t))
	rewritten(t, m, SPIRVOptions{})
	if text := llvmText(t, m); !strings.Contains(text, "define internal spir_func float @_Z5exp10f") || strings.Count(text, "define ") > 8 {
		t.Errorf("got %d functions", strings.Count(text, "define "))
	}
}

func TestConstructorsRunOnceInTheOrderOfTheUnits(t *testing.T) {
	unit := func(name string) string {
		return strings.ReplaceAll(`
			@shared = linkonce_odr addrspace(1) global i32 0
			@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
			  { i32, ptr, ptr } { i32 65535, ptr @setup_NAME, ptr null },
			  { i32, ptr, ptr } { i32 65535, ptr @shared_NAME, ptr addrspacecast (ptr addrspace(1) @shared to ptr) }]
			define internal void @setup_NAME() {
			  ret void
			}
			define internal void @shared_NAME() {
			  store i32 1, ptr addrspace(1) @shared
			  ret void
			}`, "NAME", name)
	}
	modules := units(t, unit("a")+callsF, unit("b"), unit("c"), unit("d")+returning("", "f", 1))
	_, list, _ := strings.Cut(llvmText(t, linked(t, modules[:2], modules[2:]...)), "@llvm.global_ctors")
	list, _, _ = strings.Cut(list, "\n")
	names := slices.DeleteFunc(strings.Fields(list), func(word string) bool { return !strings.HasPrefix(word, "@") || word == "@shared" })
	if want := "@setup_a, @shared_a, @setup_b, @setup_d,"; strings.Join(names, " ") != want {
		t.Errorf("got %s, want %s", names, want)
	}
}

func TestEachUnitKeepsItsInitializer(t *testing.T) {
	const unit = `
		@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @setup, ptr null }]
		@own = internal addrspace(1) global i32 0
		define internal spir_func void @setup() {
		  store i32 1, ptr addrspace(1) @own
		  ret void
		}
		`
	modules := units(t, unit+callsF, unit+returning("", "f", 1)+"define spir_kernel void @other() {\nret void\n}")
	for i, m := range modules {
		modules[i], _ = rewritten(t, m, SPIRVOptions{})
	}
	_, structors, err := got(linked(t, modules).Keep(t.Context(), "k"))(t).WithPlainStructors(t.Context())
	if err != nil || len(structors.Initializers) != 2 {
		t.Errorf("got %v, %v", structors, err)
	}
}

func TestAHandleIsFollowedThroughUnitsThatOnlyPassItOn(t *testing.T) {
	passOn := func(from, to string) string {
		return fmt.Sprintf("declare spir_func i32 @%s(ptr addrspace(1))\ndefine spir_func i32 @%s(ptr addrspace(1) %%i) {\n%%r = call spir_func i32 @%[1]s(ptr addrspace(1) %%i)\nret i32 %%r\n}", to, from)
	}
	modules := units(t, passOn("first", "second"), passOn("second", "third"), passOn("third", "_Z15get_image_width14ocl_image2d_ro"))
	modules[1], _ = rewritten(t, modules[1], SPIRVOptions{})
	if _, text := rewritten(t, linked(t, modules), SPIRVOptions{}); strings.Contains(text, "OpTypePointer") || strings.Count(text, "OpTypeFunction") != 1 {
		t.Errorf("got\n%s", text)
	}
}

func TestAKernelDoesNotFuseAnotherUnitsStrictArithmetic(t *testing.T) {
	modules := units(t, callsF, "define spir_func i32 @f() {\n%x = fmul float 3.0, 5.0\n%y = fadd float %x, 1.0\n%r = fptosi float %y to i32\nret i32 %r\n}")
	modules[0], _ = rewritten(t, modules[0], SPIRVOptions{Contraction: ContractAlways})
	if _, text := rewritten(t, linked(t, modules), SPIRVOptions{}); !strings.Contains(text, "ContractionOff") {
		t.Errorf("got\n%s", text)
	}
}

func TestUnitsOfDifferentCompilersKeepTheirDebugInformation(t *testing.T) {
	const header = "struct S { int n, v[4]; }; int sum(global struct S *s); static int twice(int x) { return 2 * x; }\n"
	caller := loaded(t, "", testtool.Compile(t, "clang-14", header+"kernel void k(global struct S *whole) { whole->n = twice(sum(whole)); }", "-g", "-O0"))
	callee := loaded(t, "", testtool.Compile(t, "clang-22", header+"global int unused; int sum(global struct S *part) { return twice(part->v[1]); }", "-g", "-O0"))
	translated, _ := rewritten(t, callee, SPIRVOptions{})
	for _, m := range []*Module{linked(t, []*Module{caller, callee}), linked(t, []*Module{caller}, translated)} {
		for _, set := range []DebugInfo{DebugOpenCL100, DebugShader100} {
			again, _ := rewritten(t, got(m.Keep(t.Context(), "k"))(t), SPIRVOptions{DebugInfo: set})
			text := llvmText(t, again)
			if strings.Count(text, "!DICompileUnit(") != 2 || !strings.Contains(text, `name: "whole"`) || !strings.Contains(text, `name: "part"`) {
				t.Errorf("got\n%s", text)
			}
		}
		llvmText(t, m)
	}
}

// The linker copies every field of the IR, and nothing but this test would notice one that it has not heard of.
func TestLinkingOneModuleChangesNothing(t *testing.T) {
	var paths []string
	for _, pattern := range []string{"../tests/testdata/*.ll", "../*/testdata/*/*.ll", "../reader/testdata/*.spvasm"} {
		paths = append(paths, got(filepath.Glob(pattern))(t)...)
	}
	compared := 0
	for _, path := range paths {
		m, err := Load(t.Context(), got(os.ReadFile(path))(t), LoadOptions{})
		if err != nil {
			continue
		}
		options := SPIRVOptions{Extensions: []string{"+all"}, KernelArgTypes: true, PreserveAuxData: true}
		want, err := m.ToSPIRV(t.Context(), options)
		if err != nil {
			continue
		}
		if compared++; !bytes.Equal(got(linked(t, []*Module{m}).ToSPIRV(t.Context(), options))(t), want) {
			t.Errorf("%s differs", path)
		}
	}
	if compared < 5 {
		t.Errorf("only %d of %d files were compared", compared, len(paths))
	}
}

// BenchmarkLink links chains of units, each of which calls the next and has the same local names as all the others.
func BenchmarkLink(b *testing.B) {
	var first float64
	for _, count := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(count, " units"), func(b *testing.B) {
			modules := make([]*Module, count)
			for i := range modules {
				modules[i] = loaded(b, "", returning("internal", "local", i)+returning("linkonce_odr", "inline", 1)+fmt.Sprintf(`
					%%struct.S = type { [%[1]d x i32] }
					@v%[1]d = addrspace(1) global %%struct.S zeroinitializer
					declare spir_func i32 @f%[2]d()
					define spir_func i32 @f%[1]d() {
					  %%a = call spir_func i32 @f%[2]d()
					  %%b = call spir_func i32 @local()
					  %%c = call spir_func i32 @inline()
					  ret i32 %%a
					}`, i+1, i+2))
			}
			for b.Loop() {
				got(Link(b.Context(), modules, LinkOptions{}))(b)
			}
			perUnit := float64(b.Elapsed()) / float64(b.N*count)
			if first == 0 {
				first = perUnit
			}
			b.ReportMetric(perUnit/first, "x-per-unit")
		})
	}
}
