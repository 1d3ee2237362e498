// Package capi_test uses libspirvbridge.so from a C program.
package capi_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestCProgram(t *testing.T) {
	library, program := testtool.Library(t), filepath.Join(t.TempDir(), "cases")
	testtool.Run(t, nil, "gcc", "-Wall", "-Werror", "-pthread", "-I../../capi", "-o", program,
		"testdata/main.c", "testdata/calls.c", "testdata/process.c", library)

	// A case that passes prints nothing, so whatever appears beside a success is the library's.
	run := func(t *testing.T, name string) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		output, err := exec.CommandContext(ctx, program, name).CombinedOutput()
		if err != nil || len(output) > 0 {
			t.Errorf("%v\n%s", err, output)
		}
	}
	for _, name := range []string{
		"inspection", "derivation", "outputs", "bad_inputs", "bad_handles", "option_sizes",
		"threads", "forks", "forks_while_busy", "signals", "signals_in_child", "file_limit", "memory",
	} {
		t.Run(name, func(t *testing.T) { run(t, name) })
	}
	t.Run("code_object", func(t *testing.T) {
		t.Setenv("CLANG", testtool.Program(t, "clang-22"))
		t.Setenv("ROCM", testtool.CUDA.Path(t))
		run(t, "code_object")
	})
	t.Run("fork_after_removal", func(t *testing.T) { // the last, since it deletes the library
		t.Setenv("LIBRARY", library)
		run(t, "fork_after_removal")
	})
}
