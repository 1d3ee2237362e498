package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

const specialized = `target triple = "spir64-unknown-unknown"
declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func float @_Z20__spirv_SpecConstantif(i32, float)
define spir_kernel void @k(ptr addrspace(1) %ints, ptr addrspace(1) %floats) {
  %i = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 7, i32 5)
  %f = call spir_func float @_Z20__spirv_SpecConstantif(i32 8, float 1.0)
  store i32 %i, ptr addrspace(1) %ints
  store float %f, ptr addrspace(1) %floats
  ret void
}
`

// inFolder moves the test to an empty folder that holds k.ll, the example kernel.
func inFolder(t *testing.T) {
	source := read(t, filepath.Join("..", "..", "examples", "saxpy.ll"))
	t.Chdir(t.TempDir())
	write(t, "k.ll", source)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// succeed runs a command line that must work in silence, and returns its standard output.
func succeed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := run(args, strings.NewReader(stdin), &stdout, &stderr); code != 0 || stderr.Len() > 0 {
		t.Fatalf("%q: exit %d: %s", args, code, &stderr)
	}
	return stdout.String()
}

func command(t *testing.T, line string) string {
	t.Helper()
	return succeed(t, "", strings.Fields("llvm-spirv "+line)...)
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestOutputNames(t *testing.T) {
	inFolder(t)
	for _, c := range [][3]string{
		{"k.ll", "k.spv", "\x03\x02\x23\x07"}, {"-r k.spv", "k.bc", "BC\xc0\xde"}, {"k.bc --spirv-text", "k.spt", "119734787"},
		{"k.bc -spirv-tools-dis", "k.spvasm", "; SPIR-V"}, {"k.spv -r -o back.ll", "back.ll", "target "}, {"-s k.ll", "k.regularized.bc", "BC"},
		{"--to-binary k.spv", "k.spv.spv", "\x03\x02\x23\x07"},
	} {
		if command(t, c[0]); !strings.HasPrefix(read(t, c[1]), c[2]) {
			t.Errorf("%s: %s does not start with %q", c[0], c[1], c[2])
		}
	}
}

func TestSameModuleByEveryWayIn(t *testing.T) {
	inFolder(t)
	source, want := read(t, "k.ll"), command(t, "k.ll -o -")
	for name, got := range map[string]string{
		"no file":         succeed(t, source, "llvm-spirv"),
		"a dash":          succeed(t, source, "llvm-spirv", "-"),
		"CRLF":            succeed(t, strings.ReplaceAll(source, "\n", "\r\n"), "llvm-spirv"),
		"byte-order mark": succeed(t, "\uFEFF"+source, "llvm-spirv"),
		"through .spt":    succeed(t, command(t, "k.ll --spirv-text -o=-"), "llvm-spirv", "--to-binary"),
	} {
		if got != want {
			t.Errorf("%s gives another module", name)
		}
	}
}

func TestErrorsAreOneLineAndWriteNothing(t *testing.T) {
	inFolder(t)
	command(t, "k.ll")
	write(t, "k.cl", "kernel void k(global int *p) { *p = 1; }\n")
	write(t, "typo.ll", "target triple = \"spir64\"\ndefine void @f() {\n  retrun void\n}\n")
	write(t, "host.ll", "target triple = \"x86_64-pc-linux-gnu\"\n")
	write(t, "asm.ll", "target triple = \"spir64\"\ndefine void @\"a\\0Ab\"() {\n call void asm \"nop\", \"\"()\n ret void\n}\n")
	write(t, "cut.spv", read(t, "k.spv")[:48])
	write(t, "empty.bc", "")
	write(t, "shader.spvasm", "OpCapability Shader\n\nOpMemoryModel Logical GLSL450\n")
	write(t, "typo.spvasm", "OpCapability Kernel\n  OpCapability Adresses\n")
	write(t, "out", "precious")
	for line, want := range map[string]string{
		"k.cl":                           "k.cl: this is OpenCL C: compile it with clang",
		"k.spv":                          "k.spv: this is already SPIR-V: use -r",
		"-r k.ll":                        "k.ll: this is LLVM IR, not SPIR-V: leave out -r",
		"-r shader.spvasm":               "shader.spvasm:3:1: this is a shader module",
		"-r typo.spvasm":                 `typo.spvasm:2:16: "Adresses" is no Capability`,
		"--to-text typo.spvasm":          "typo.spvasm:2:16: ",
		"typo.ll":                        "typo.ll:3:3: ",
		"host.ll":                        `"x86_64-pc-linux-gnu": compile with -target spir64`,
		"asm.ll":                         `in function "a\nb": inline assembly needs the extension SPV_INTEL_inline_assembly: allow it with --spirv-ext=+`,
		"-r cut.spv":                     "cut.spv: word ",
		"empty.bc":                       "empty.bc: the input is empty",
		"missing.bc":                     "missing.bc",
		"k.ll k.spv":                     "2 input files",
		"k.ll --spirv-ext=+SPV_KHR_oops": `unknown extension "SPV_KHR_oops"`,
		"k.ll --spirv-max-version=2.0":   "use 1.0 to 1.6",
		"k.ll --frobnicate":              "-frobnicate; see --help",
		"k.ll --spirv-mem2reg":           "spirv-mem2reg",
		"k.spv -r --to-text":             "-r and --to-text cannot be used together",
		"k.spv -r --llvm-version=13":     "from 14 on",
		"k.spv -r --spec-const=1:i32:1":  "no specialization constant 1",
		"k.spv -r --spec-const=1:i8:256": "is not an i8",
	} {
		var stdout, stderr bytes.Buffer
		code := run(strings.Fields("llvm-spirv -o out "+line), nil, &stdout, &stderr)
		if said := stderr.String(); code == 0 || strings.Count(said, "\n") != 1 || !strings.Contains(said, want) || stdout.Len() > 0 {
			t.Errorf("%s: exit %d, said %q, want %q", line, code, said, want)
		}
		if read(t, "out") != "precious" {
			t.Fatalf("%s changed the output file", line)
		}
	}
}

func TestLLVMVersionByNameOrFlag(t *testing.T) {
	inFolder(t)
	module := command(t, "k.ll -o -")
	mustHold(t, succeed(t, "", "/usr/bin/llvm-spirv-15", "--version"), "LLVM version 15\n")
	mustHold(t, succeed(t, "", "llvm-spirv-15", "--llvm-version=19", "-version"), "LLVM version 19\n")
	mustHold(t, succeed(t, module, "llvm-spirv-14", "-r", "-S"), "float addrspace(1)*")
	mustHold(t, succeed(t, module, "llvm-spirv-14", "-r", "-S", "--llvm-version", "15"), "ptr addrspace(1)")
}

func TestSpecConstants(t *testing.T) {
	module := succeed(t, specialized, "llvm-spirv")
	const want = "Number of scalar specialization constants in the module = 2\n" +
		"Spec const id = 7, size in bytes = 4, type = i32\nSpec const id = 8, size in bytes = 4, type = f32\n"
	if got := succeed(t, module, "llvm-spirv", "--spec-const-info"); got != want {
		t.Errorf("got %q", got)
	}
	for values, stores := range map[string][]string{
		"":                             {"store i32 5,", "store float 1.0"},
		"7:i32:1 7:i32:-3 8:f32:0.25":  {"store i32 -3,", "store float 2.5"},
		"8:i32:1073741824 7:i32:0x10 ": {"store i32 16,", "store float 2.0"},
	} {
		mustHold(t, succeed(t, module, "llvm-spirv", "-r", "-S", "--spec-const="+values), stores...)
	}
}

func TestHelpAndReport(t *testing.T) {
	inFolder(t)
	mustHold(t, command(t, "-help"), "--spirv-max-version", "--spec-const")
	mustHold(t, succeed(t, command(t, "k.ll -o -"), "llvm-spirv", "--spirv-print-report"),
		" Version: 1.0\n", " Addressing model: Physical64\n", "  Capability: Kernel\n", "  Extended Instruction Set: OpenCL.std\n")
}

func TestAssemblyIsInput(t *testing.T) {
	inFolder(t)
	command(t, "k.ll --spirv-tools-dis")
	if binary := command(t, "k.ll -o -"); command(t, "--to-binary k.spvasm -o -") != binary {
		t.Error("our assembly assembles to another module")
	}
	mustHold(t, command(t, "-r -S k.spvasm -o -"), "spir_kernel void @saxpy")
}

func TestTextFormsMeetTheirTools(t *testing.T) {
	inFolder(t)
	want, err := spirvmodule.Decode([]byte(command(t, "k.ll -o -")))
	if err != nil {
		t.Fatal(err)
	}
	assembled := testtool.Run(t, []byte(command(t, "k.ll --spirv-tools-dis -o -")),
		"spirv-as", "--preserve-numeric-ids", "--target-env", "spv1.0", "-", "-o", "-")
	if !bytes.Equal(assembled[20:], want.Encode()[20:]) {
		t.Error("spirv-as makes another module of our assembly")
	}
	khronos := testtool.Khronos.Path(t, "bin", "llvm-spirv-19")
	command(t, "k.ll --spirv-text")
	testtool.Run(t, nil, khronos, "--to-binary", "k.spt", "-o", "theirs.spv")
	testtool.Validate(t, []byte(read(t, "theirs.spv")))
	testtool.Run(t, nil, khronos, "--to-text", "theirs.spv", "-o", "theirs.spt")
	mustHold(t, command(t, "-r --spirv-text -S theirs.spt -o -"), "spir_kernel void @saxpy", "@_Z13get_global_idj")
}
