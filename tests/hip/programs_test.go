package hip

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// commands is the folder in which our two commands are built.
var commands string

var buildCommands = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-pgo=off", "-o", commands+string(filepath.Separator), "../../cmd/llvm-spirv", "../../cmd/spirvbridge").CombinedOutput()
})

func TestMain(m *testing.M) {
	var err error
	commands, err = os.MkdirTemp("", "hip-")
	if err != nil {
		panic(err)
	}
	status := m.Run()
	_ = os.RemoveAll(commands)
	os.Exit(status)
}

// ours returns the path of one of our commands.
func ours(t *testing.T, name string) string {
	t.Helper()
	if said, err := buildCommands(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	return filepath.Join(commands, name)
}

func run(t *testing.T, environment []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	var complaints bytes.Buffer
	command.Env, command.Stderr = append(os.Environ(), environment...), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &complaints)
	}
	return string(output)
}

// runOn has spirvbridge launch a kernel on one runtime, and returns what it prints.
func runOn(t *testing.T, runtime testtool.Prefix, args ...string) string {
	t.Helper()
	return run(t, []string{"OCL_ICD_VENDORS=" + runtime.Path(t, "etc/OpenCL/vendors")}, ours(t, "spirvbridge"), append([]string{"run"}, args...)...)
}

// build has clang's driver make SPIR-V, for which it calls our llvm-spirv. It returns the file.
func build(t *testing.T, source, clang string, flags ...string) string {
	t.Helper()
	module := filepath.Join(t.TempDir(), "module.spv")
	run(t, nil, testtool.Program(t, clang), append(flags, "-B"+filepath.Dir(ours(t, "llvm-spirv")), "-x", "hip", "--cuda-device-only",
		"--no-gpu-bundle-output", "-nogpulib", "-nogpuinc", source, "-o", module)...)
	testtool.Judge(t, nil, "spirv-val", module)
	return module
}

// forEachProgram builds every program with two compilers, one optimizing.
func forEachProgram(t *testing.T, target string, test func(t *testing.T, source []byte, module string)) {
	for _, name := range []string{"builtins", "memory", "printf", "variadic", "virtual"} {
		for _, flags := range [][]string{{"clang-19", "-O0", "-g"}, {"clang-22", "-O2"}} {
			if name == "variadic" { // which clang 19 does not take
				flags[0] = "clang-22"
			}
			t.Run(name+" "+strings.Join(flags, " "), func(t *testing.T) {
				t.Parallel()
				path := "testdata/" + name + ".hip"
				source, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				test(t, source, build(t, path, flags[0], append(flags[1:], target)...))
			})
		}
	}
}

func mustHold(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "not "); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%s", part, text[:min(len(text), 3000)])
		}
	}
}

// stated returns the rest of a program's comment that starts with a word and a colon.
func stated(source []byte, word string) string {
	_, rest, _ := strings.Cut(string(source), "// "+word+": ")
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

func TestProgramsRun(t *testing.T) {
	forEachProgram(t, "--offload=spirv64", func(t *testing.T, source []byte, module string) {
		// PoCL's own reader of SPIR-V leaves out the functions that only a vtable names.
		for runtime, route := range map[testtool.Prefix]string{testtool.Intel: "il", testtool.Khronos: "source"} {
			printed := runOn(t, runtime, module, "--route", route, "--global", "4", "--local", "4", "--arg", "zeros:5", "--arg", "[3,0.5,[10,20,30]]")
			mustHold(t, printed, "["+strings.ReplaceAll(stated(source, "out"), " ", ", ")+"]", stated(source, "prints"))
		}
	})
}

// lowerForAMD takes a module of AMD's flavour to a code object in both ways. It returns the IR of -r.
func lowerForAMD(t *testing.T, module string) string {
	t.Helper()
	back := run(t, nil, ours(t, "llvm-spirv"), "-r", "-S", module, "-o", "-")
	mustHold(t, back, `target triple = "amdgcn-amd-amdhsa"`, "protected amdgpu_kernel", "not spir_func", "not target-cpu")
	testtool.Run(t, []byte(back), "llc-22", "-mcpu=gfx90a", "-O0", "-o", "-")
	object := filepath.Join(t.TempDir(), "kernel.hsaco")
	testtool.Program(t, "ld.lld-22")
	run(t, []string{"ROCM_PATH=" + testtool.CUDA.Path(t)}, ours(t, "spirvbridge"), "lower", "--target", "gfx90a", module, "-o", object)
	if undefined := testtool.Run(t, nil, "llvm-nm-22", "-u", object); len(undefined) > 0 {
		t.Errorf("the code object lacks %s", undefined)
	}
	return back
}

func TestProgramsReachAMDsBackEnd(t *testing.T) {
	forEachProgram(t, "--offload-arch=amdgcnspirv", func(t *testing.T, _ []byte, module string) {
		mustHold(t, lowerForAMD(t, module), `"amdgpu-flat-work-group-size"="1,1024"`, "ptr addrspace(4) byref(%struct.Input)")
	})
}

func TestAMDsOwnFeaturesKeepTheirMeaning(t *testing.T) {
	back := lowerForAMD(t, build(t, "testdata/amd.hip", "clang-22", "-O2", "-g", "--offload-arch=amdgcnspirv"))
	mustHold(t, back, "declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()", "@llvm.amdgcn.is.shared(ptr)", "@llvm.readcyclecounter()",
		"@__ocml_frexp_f32(float, ptr addrspace(5))", "<32 x float> @llvm.amdgcn.mfma", `asm sideeffect "v_add_u32`,
		"@tile = external addrspace(3) global [0 x i8]", "@table = protected addrspace(1) externally_initialized global",
		`"amdgpu-flat-work-group-size"="1,128"`, `syncscope("wavefront`, `DILocalVariable(name: "exponent"`)
	inlined := build(t, "testdata/amd.hip", "clang-19", "-O2", "--offload-arch=amdgcnspirv") // clang 22 leaves all inlining to the driver
	mustHold(t, lowerForAMD(t, inlined), "@llvm.stacksave.p5()")
}

func TestConstructorsRunOnce(t *testing.T) {
	for _, c := range []struct {
		runtime      testtool.Prefix
		route, level string
	}{{testtool.Intel, "il", "-O0"}, {testtool.Khronos, "il", "-O2"}, {testtool.Khronos, "source", "-O0"}} {
		t.Run(string(c.runtime)+" "+c.route, func(t *testing.T) {
			t.Parallel()
			mustHold(t, runOn(t, c.runtime, "testdata/constructors.clcpp", "--clang-flag="+c.level, "--clang", testtool.Program(t, "clang-22"), "--route", c.route,
				"--global", "1", "--arg", "zeros:5"), "[1, 2, 3, 4, 0]")
		})
	}
}

func TestDestructorsRunLast(t *testing.T) {
	printed := runOn(t, testtool.Khronos, "testdata/destructor.cl", "-cl-std=CL3.0", "--clang", testtool.Program(t, "clang-22"), "--global", "1")
	mustHold(t, printed, "the kernel left 7")
}
