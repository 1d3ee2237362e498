//go:build linux

package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

// Exec replaces its process, so this test runs the built command.
func TestExecBecomesTheProgram(t *testing.T) {
	prefix, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	command := filepath.Join(prefix, "bin", "spirvbridge")
	testtool.Run(t, nil, "go", "build", "-pgo=off", "-o", command, ".")
	t.Setenv("OPENCL_LAYERS", "/old/"+libraryName+":/other.so")

	for _, folder := range []string{"lib", "bin"} { // the later one wins
		library := filepath.Join(prefix, folder, libraryName)
		if err := errors.Join(os.MkdirAll(filepath.Dir(library), 0o700), os.WriteFile(library, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		child := exec.Command(command, "exec", "--", "sh", "-c", `echo "$OPENCL_LAYERS" "$@"; exit 7`, "sh", "-O2", "--help", "--")
		got, _ := child.Output() // the status is checked below
		if want := library + ":/other.so -O2 --help --\n"; string(got) != want || child.ProcessState.ExitCode() != 7 {
			t.Errorf("printed %q with status %d, want %q with 7", got, child.ProcessState.ExitCode(), want)
		}
	}
	named := write(t, "named.so", nil)
	wantIn(t, string(testtool.Run(t, nil, command, "exec", "--layer", named, "printenv", "OPENCL_LAYERS")), named+":/other.so")
}

func TestExecRefuses(t *testing.T) {
	library := write(t, libraryName, nil)
	for want, args := range map[string][]string{
		"needs a program":    {"--layer", library},
		"with --layer":       {"--", "false"},
		"absent.so":          {"--layer", "absent.so", "--", "false"},
		"has a colon":        {"--layer", write(t, "a:b.so", nil), "--", "false"},
		"an-unknown-program": {"--layer", library, "--", "an-unknown-program"},
	} {
		err := execute(t.Context(), append([]string{"spirvbridge", "exec"}, args...), io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("exec %q: got %v, want %q", args, err, want)
		}
	}
}
