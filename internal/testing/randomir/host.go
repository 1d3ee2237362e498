package randomir

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

//go:embed testdata/launch.c
var launcherSource []byte

const (
	hostTriple = "x86_64-linux-gnu"
	nameSize   = 32
)

// An Outcome is what a kernel wrote in all of its launches, or why it did not run.
type Outcome struct {
	Output  []byte
	Failure string
}

// A Host has LLVM compile programs for this machine, where every address space is the same, and runs them.
type Host struct{ launcher, opt, clang string }

// NewHost returns one that lasts as long as the test. It is safe for concurrent use.
func NewHost(t testing.TB) *Host {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("programs have the layout of", hostTriple)
	}
	h := &Host{filepath.Join(t.TempDir(), "launch"), testtool.Program(t, "opt-22"), testtool.Program(t, "clang-22")}
	testtool.Run(t, launcherSource, h.clang, fmt.Sprint("-DNAME=", nameSize), fmt.Sprint("-DINPUT=", InputSize),
		fmt.Sprint("-DOUTPUT=", OutputSize), "-x", "c", "-", "-o", h.launcher, "-ldl")
	return h
}

// Optimize returns the text of a module after opt -O2, as a driver for this machine would have it.
func (h *Host) Optimize(t testing.TB, module []byte) ([]byte, error) {
	return testtool.Try(t, module, h.opt, "-mtriple="+hostTriple, "-O2", "-S")
}

// Run compiles the text of a module as it is, and launches the kernels of the seeds. The module may call OpenCL C's
// simplest builtins.
func (h *Host) Run(t testing.TB, module []byte, seeds ...uint64) ([]Outcome, error) {
	module, err := defineBuiltins(module)
	if err != nil {
		return nil, err
	}
	library := filepath.Join(t.TempDir(), "programs.so")
	// The fast selector has faults of its own with odd types, and -Bsymbolic keeps a module's abs from being libc's.
	_, err = testtool.Try(t, module, h.clang, "-target", hostTriple, "-w", "-O0", "-mllvm", "-fast-isel=false", "-fPIC", "-shared", "-Wl,-Bsymbolic",
		"-x", "ir", "-", "-o", library, "-lm")
	if err != nil {
		return nil, err
	}
	var requests []byte
	for _, seed := range seeds {
		for launch := range Launches {
			name := make([]byte, nameSize)
			copy(name, Kernel(seed))
			requests = append(append(requests, name...), Input(seed, launch)...)
		}
	}
	answers, err := testtool.Try(t, requests, h.launcher, library)
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(seeds))
	for i := range len(seeds) * Launches {
		answer, o := answers[i*(1+OutputSize):][:1+OutputSize], &outcomes[i/Launches]
		o.Output = append(o.Output, answer[1:]...)
		if answer[0] != 0 {
			o.Failure = syscall.Signal(answer[0]).String()
		}
	}
	return outcomes, nil
}
