// Package testtool finds the outside programs that tests compare us with.
//
// A missing program skips the test with a line that says how to get it. With SPIRVBRIDGE_REQUIRE_TOOLS set, as in CI,
// it fails the test instead.
package testtool

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// A Prefix is one of the conda-forge environments that .ci/install-tools creates.
type Prefix string

// The environments. They are apart because their packages need different versions of the same libraries.
const (
	SPIRV   Prefix = "spirv"   // SPIRV-Tools and SPIRV-Headers
	Khronos Prefix = "khronos" // the Khronos translator and PoCL
	Intel   Prefix = "intel"   // Intel's CPU OpenCL runtime
	CUDA    Prefix = "cuda"    // ptxas, libdevice and ROCm's device libraries
	DPCPP   Prefix = "dpcpp"   // Intel's SYCL compiler, with its CPU runtime
	Libclc  Prefix = "libclc"  // Debian's package, unpacked
	Clang23 Prefix = "clang23" // the newest LLVM, which Debian lacks
)

func (p Prefix) dir() string {
	root := os.Getenv("SPIRVBRIDGE_TOOLS")
	if root == "" {
		cache, _ := os.UserCacheDir() // without one, the tools are simply not found
		root = filepath.Join(cache, "spirvbridge-tools")
	}
	return filepath.Join(root, string(p))
}

// Guess is [Prefix.Path] for a test that goes on without the file.
func (p Prefix) Guess(elements ...string) string {
	return filepath.Join(p.dir(), filepath.Join(elements...))
}

// Path returns a file or folder inside the environment, such as "etc/OpenCL/vendors"; with no elements, its root.
func (p Prefix) Path(t testing.TB, elements ...string) string {
	t.Helper()
	path := p.Guess(elements...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, path)
	}
	return path
}

// Program returns the path of a program such as "spirv-val", "ptxas" or "clang-22".
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := find(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

func find(name string) (string, error) {
	for _, prefix := range []Prefix{SPIRV, CUDA} {
		if path, err := exec.LookPath(filepath.Join(prefix.dir(), "bin", name)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(name)
}

// reported holds each test and program that [Has] has found missing.
var reported sync.Map

// Has reports whether a program is installed. If not, a subtest of its name is [Missing] it, and the test goes on with
// what needs no tool.
func Has(t testing.TB, name string) bool {
	t.Helper()
	if _, err := find(name); err == nil {
		return true
	}
	_, again := reported.LoadOrStore([2]string{t.Name(), name}, true)
	if test, isTest := t.(*testing.T); isTest && !again {
		test.Run(name, func(t *testing.T) { Missing(t, name) })
	}
	return false
}

// Missing ends a test that lacks something from outside.
func Missing(t testing.TB, what string) {
	t.Helper()
	end := t.Skipf
	if os.Getenv("SPIRVBRIDGE_REQUIRE_TOOLS") != "" {
		end = t.Fatalf
	}
	end("needs %s: run .ci/install-tools to get it", what)
}

// Run feeds input to a program (a name for [Program], or a path) and returns its standard output.
// The test fails if the program does.
func Run(t testing.TB, input []byte, program string, args ...string) []byte {
	t.Helper()
	if !filepath.IsAbs(program) {
		program = Program(t, program)
	}
	command := exec.Command(program, args...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", filepath.Base(program), strings.Join(args, " "), err, &stderr, output[:min(len(output), 2000)])
	}
	return output
}

// Judge is [Run] for a program whose verdict is all that counts. Without the program the test goes on, as after [Has].
func Judge(t testing.TB, input []byte, program string, args ...string) {
	t.Helper()
	if Has(t, program) {
		Run(t, input, program, args...)
	}
}

// Validate has spirv-val [Judge] a module.
func Validate(t testing.TB, module []byte) {
	t.Helper()
	Judge(t, module, "spirv-val", "-")
}

// Compile turns OpenCL C into bitcode for spir64. Later flags override earlier ones.
func Compile(t testing.TB, clang, source string, flags ...string) []byte {
	t.Helper()
	args := append([]string{"-target", "spir64", "-cl-std=CL2.0", "-w", "-c", "-emit-llvm"}, flags...)
	return Run(t, []byte(source), clang, append(args, "-x", "cl", "-", "-o", "-")...)
}
