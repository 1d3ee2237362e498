package bitcode

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/testing/irtest"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// forEachLLVM runs a test with each LLVM from this one on.
func forEachLLVM(t *testing.T, oldest int, test func(t *testing.T, version int)) {
	for _, version := range []int{14, 15, 19, 22, 23} {
		if version >= oldest {
			t.Run(strconv.Itoa(version), func(t *testing.T) { test(t, version) })
		}
	}
}

func clang(t *testing.T, version int) string {
	if version == 23 {
		return testtool.Clang23.Path(t, "bin", "clang-23")
	}
	return testtool.Program(t, fmt.Sprintf("clang-%d", version))
}

// convert runs llvm-as or llvm-dis. Conda-forge has neither for LLVM 23, so its clang stands in.
func convert(t *testing.T, version int, input []byte, program, clangAction string) []byte {
	if version == 23 {
		return testtool.Run(t, input, clang(t, version), "-cc1", "-triple", "spir64", "-w", "-disable-llvm-passes", clangAction, "-x", "ir", "-o", "-")
	}
	return testtool.Run(t, input, fmt.Sprintf("%s-%d", program, version), "-o", "-")
}

func source(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func disassemble(t *testing.T, version int, data []byte) string {
	return string(convert(t, version, data, "llvm-dis", "-emit-llvm"))
}

func assemble(t *testing.T, version int, text string) []byte {
	return convert(t, version, []byte(text), "llvm-as", "-emit-llvm-bc")
}

// expectReadAsText checks that we find in LLVM's bitcode what we find in its text of the same module.
func expectReadAsText(t *testing.T, version int, data []byte) *ir.Module {
	t.Helper()
	m, parsed := mustRead(t, data), mustParse(t, disassemble(t, version, data))
	parsed.SourceName, parsed.Triple, parsed.DataLayout = m.SourceName, m.Triple, m.DataLayout // the tools fill these in
	expectSame(t, mustPrint(t, dropIntrinsicAttributes(m), version), mustPrint(t, dropIntrinsicAttributes(parsed), version))
	return m
}

// expectWrittenAsText checks that LLVM finds in our bitcode what it finds in our text, which it also verifies.
func expectWrittenAsText(t *testing.T, version int, m *ir.Module, profile int) {
	t.Helper()
	// These follow from how a module was loaded. LLVM 22 leaves a stray declaration when it upgrades a lifetime marker.
	incidental := regexp.MustCompile(` *; preds = .*|(source_filename|target datalayout) = .*\n|declare void @llvm.lifetime.\w+.i64.*\n\n`)
	normal := func(data []byte) string { return incidental.ReplaceAllString(disassemble(t, version, data), "") }
	expectSame(t, normal(mustWrite(t, m, profile)), normal(assemble(t, version, mustPrint(t, m, profile))))
}

// profileFor returns the LLVMVersion that a user of this LLVM asks for.
func profileFor(version int) int {
	if version >= 16 {
		return 0
	}
	return version
}

func TestClangOutput(t *testing.T) {
	builds := []struct{ file, flags string }{
		{"kernels.cl", "-O0 -fno-discard-value-names"},
		{"kernels.cl", "-O2 -cl-fast-relaxed-math -fdenormal-fp-math=preserve-sign,ieee -cl-denorms-are-zero"},
		{"kernels.cl", "-O2 -g -fdebug-macro -Xclang -fdeclare-opencl-builtins -target spir"},
		{"classes.clcpp", "-O0 -g -cl-std=clc++"},
	}
	forEachLLVM(t, 14, func(t *testing.T, version int) {
		for _, build := range builds {
			t.Run(build.file+" "+build.flags, func(t *testing.T) {
				data := testtool.Compile(t, clang(t, version), source(t, build.file), strings.Fields(build.flags)...)
				m := expectReadAsText(t, version, data)
				if hasDebugInfo := m.NamedNodes("llvm.dbg.cu") != nil; hasDebugInfo != strings.Contains(build.flags, "-g") {
					t.Errorf("has debug information: %v", hasDebugInfo)
				}
				expectWrittenAsText(t, version, m, profileFor(version))
			})
		}
	})
}

func TestRareConstructs(t *testing.T) {
	rare := source(t, "rare.ll")
	m := mustParse(t, rare)
	expectSame(t, mustPrint(t, mustRead(t, mustWrite(t, m, 15)), 15), mustPrint(t, m, 15))
	forEachLLVM(t, 15, func(t *testing.T, version int) {
		expectReadAsText(t, version, assemble(t, version, rare))
		expectWrittenAsText(t, version, m, profileFor(version))
	})
}

func TestRandomModulesThroughLLVM(t *testing.T) {
	forEachLLVM(t, 14, func(t *testing.T, version int) {
		for seed := range uint64(2) {
			m := irtest.Module(seed+uint64(10*version), irtest.Options{LLVMVersion: version, Debug: seed%2 == 0, Functions: 8})
			expectWrittenAsText(t, version, m, profileFor(version))
			expectReadAsText(t, version, assemble(t, version, mustPrint(t, m, version)))
		}
	})
}

const droppedExpressions = `@a = global i32 0
@b = extern_weak global i32

define <2 x i64> @f() {
  ret <2 x i64> shufflevector (<2 x i64> insertelement (<2 x i64> zeroinitializer, i64 select (i1 icmp eq (ptr @b, ptr null),
    i64 zext (i32 lshr exact (i32 ptrtoint (ptr @a to i32), i32 2) to i64), i64 7), i32 ptrtoint (ptr @b to i32)),
    <2 x i64> undef, <2 x i32> <i32 1, i32 0>)
}
`

func TestDroppedConstantExpressionsStillLoad(t *testing.T) {
	m := mustParse(t, droppedExpressions)
	data := mustWrite(t, m, 0)
	expectSame(t, mustPrint(t, mustRead(t, data), 15), mustPrint(t, m, 15))
	forEachLLVM(t, 19, func(t *testing.T, version int) {
		text := disassemble(t, version, data)
		for _, want := range []string{"= icmp eq ptr @b, null", "= lshr exact i32 ptrtoint (ptr @a to i32), 2", "= zext i32", "= select i1"} {
			if !strings.Contains(text, want) {
				t.Errorf("no %q in:\n%s", want, text)
			}
		}
	})
}

const newerRecords = `@t = global [9 x ptr] zeroinitializer
@exact = global ptr getelementptr inbounds nuw (i8, ptr @t, i64 8)
@ranged = global ptr getelementptr inbounds inrange(-8, 16) (ptr, ptr @t, i64 2)
@loose = global ptr getelementptr nuw (i8, ptr @t, i64 24)
@lanes = global <4 x i16> splat (i16 -2)

declare void @llvm.assume(i1)
declare void @llvm.lifetime.start.p0(ptr captures(none))

define range(i128 1, 0) i128 @f(ptr initializes((0, 4), (8, 12)) captures(address) nofree %p, i64 %x, double %d) memory(argmem: write) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr nonnull %slot)
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8)]
  %q = getelementptr nusw nuw i8, ptr %p, i64 %x
  %short = trunc nuw nsw i64 %x to i8
  %bits = or disjoint i64 %x, 1
  %less = icmp samesign ult i64 %x, 5
  %f = fptrunc nnan double %d to float
  %old = atomicrmw usub_sat ptr %p, i64 1 monotonic
  %wide = zext nneg i64 %x to i128
  ret i128 %wide
}
`

func TestNewerRecords(t *testing.T) {
	forEachLLVM(t, 22, func(t *testing.T, version int) {
		m := expectReadAsText(t, version, assemble(t, version, newerRecords))
		var inBounds []bool
		for _, g := range m.Globals[1:4] {
			inBounds = append(inBounds, g.Init.Has(ir.FlagInBounds))
		}
		if !slices.Equal(inBounds, []bool{true, true, false}) {
			t.Errorf("inbounds: %v", inBounds)
		}
	})
}

func TestRefusalsNameTheConstruct(t *testing.T) {
	for want, module := range map[string]string{
		"fp128":                 `@g = global fp128 zeroinitializer`,
		"x86_fp80":              `@g = global x86_fp80 zeroinitializer`,
		"scalable vector":       `declare void @f(<vscale x 2 x i8>)`,
		"module-level assembly": `module asm "nop"`,
		"thread-local":          `@g = thread_local global i8 0`,
		"ifunc":                 `@i = ifunc void (), ptr @f  define ptr @f() { ret ptr null }`,
		"exception handling":    `define void @f() personality ptr @f { invoke void @f() to label %a unwind label %b  a: ret void  b: landingpad i32 cleanup  resume i32 0 }`,
		"blockaddress":          `define ptr @f() { br label %b  b: ret ptr blockaddress(@f, %b) }`,
		"indirectbr":            `define void @f(ptr %p) { indirectbr ptr %p, [] }`,
		"inteldialect":          `define void @f() { call void asm inteldialect "nop", ""()  ret void }`,
		"operand bundle":        `define void @f() { call void @f() ["deopt"()]  ret void }`,
	} {
		if _, err := Read(t.Context(), assemble(t, 22, module)); !isFault(err, fault.Unsupported, want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestDeviceLibraries(t *testing.T) {
	for _, library := range []struct {
		path, function string
		typed          bool
	}{{"nvvm/libdevice/libdevice.10.bc", "__nv_sinf", true}, {"lib/amdgcn/bitcode/ocml.bc", "__ocml_sin_f32", false}} {
		data, err := os.ReadFile(testtool.CUDA.Path(t, library.path))
		if err != nil {
			t.Fatal(err)
		}
		m := mustRead(t, data)
		if v := m.Lookup(library.function); v == nil || v.Function().IsDeclaration() || m.TypedPointers != library.typed {
			t.Errorf("%s: %s is not defined, or typed pointers is %v", library.path, library.function, m.TypedPointers)
		}
		if library.typed { // LLVM replaces old intrinsics as it reads, so both sides go through it
			upgraded := func(data []byte) string { return mustPrint(t, mustParse(t, disassemble(t, 14, data)), 14) }
			expectSame(t, upgraded(mustWrite(t, m, 14)), upgraded(data))
		}
	}
}

func TestKhronosTranslatorReadsUs(t *testing.T) {
	const kernel = `kernel void k(global float *out, read_only image1d_t in) { out[get_global_id(0)] = sqrt(read_imagef(in, 1).y); }`
	translator, original := testtool.Khronos.Path(t, "bin", "llvm-spirv-19"), testtool.Compile(t, "clang-19", kernel, "-O2")
	translate := func(data []byte) []byte { return testtool.Run(t, data, translator, "-", "-o", "-") }
	if !bytes.Equal(translate(mustWrite(t, mustRead(t, original), 0)), translate(original)) {
		t.Error("it translates our copy otherwise than clang's original")
	}
}
