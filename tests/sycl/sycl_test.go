package sycl

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// keeper stands in for llvm-spirv, which DPC++ calls as: -o OUTPUT FLAGS... INPUT. It keeps what ours writes.
const keeper = `#!/bin/sh
"$TRANSLATOR" "$@" && cp "$2" "$(mktemp "$KEEP/module.XXXXXX")"
`

func TestProgramsBuildAndRun(t *testing.T) {
	compiler := testtool.DPCPP.Path(t, "bin/icpx")
	bin := t.TempDir()
	translator := filepath.Join(bin, "translator")
	run(t, nil, "go", "build", "-pgo=off", "-o", translator, "../../cmd/llvm-spirv")
	err := os.WriteFile(filepath.Join(bin, "llvm-spirv"), []byte(keeper), 0o755)
	if err != nil {
		t.Fatal(err)
	}
	for _, program := range []struct {
		name, flags string
		// asks is what the modules must keep. spirv-val does not know all of it, so it judges only the other programs.
		asks []string
	}{
		{"saxpy", "-O0 -g", nil},
		{"groups", "-O2", nil},
		{"tuning", "-O2", []string{"SPV_INTEL_cache_controls", "SPV_INTEL_global_variable_decorations"}},
		{"gpu", "-O2", []string{"SPV_INTEL_kernel_attributes", "SPV_INTEL_vector_compute"}},
	} {
		t.Run(program.name, func(t *testing.T) {
			t.Parallel()
			keep := t.TempDir()
			executable := filepath.Join(keep, "program")
			environment := []string{
				"TRANSLATOR=" + translator, "KEEP=" + keep, "PATH=" + filepath.Dir(compiler) + string(filepath.ListSeparator) + os.Getenv("PATH"),
				"LD_LIBRARY_PATH=" + testtool.DPCPP.Path(t, "lib"), "OCL_ICD_VENDORS=" + testtool.DPCPP.Path(t, "etc/OpenCL/vendors"),
			}
			run(t, environment, compiler, append(strings.Fields(program.flags), "-fsycl", "-w", "-B"+bin, "testdata/"+program.name+".cpp", "-o", executable)...)
			if got, want := run(t, environment, executable), program.name+": 0 wrong\n"; got != want {
				t.Errorf("it prints %q, want %q", got, want)
			}
			modules := modulesIn(t, keep)
			for _, extension := range program.asks {
				if !bytes.Contains(bytes.Join(modules, nil), []byte(extension)) {
					t.Errorf("no module has %s", extension)
				}
			}
			if program.asks == nil {
				for _, module := range modules {
					testtool.Validate(t, module)
				}
			}
		})
	}
}

func run(t *testing.T, environment []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	var complaints bytes.Buffer
	command.Env, command.Stderr = append(os.Environ(), environment...), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, &complaints, output)
	}
	return string(output)
}

func modulesIn(t *testing.T, folder string) (modules [][]byte) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "module.*"))
	if len(paths) == 0 {
		t.Fatal("DPC++ did not call our translator")
	}
	for _, path := range paths {
		module, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, module)
	}
	return modules
}
