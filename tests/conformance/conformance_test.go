package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestMain(m *testing.M) {
	if !serve() {
		m.Run()
	}
}

// onRuntime returns a runner for the one device of an OpenCL runtime.
func onRuntime(t *testing.T, runtime testtool.Prefix) *conformance.Runner {
	t.Helper()
	return &conformance.Runner{
		Devices: []int{0},
		Strict:  true,
		Clang:   testtool.Program(t, "clang-22"),
		Env:     []string{"OCL_ICD_VENDORS=" + runtime.Path(t, "etc/OpenCL/vendors")},
	}
}

func runAll(t *testing.T, runner *conformance.Runner, paths ...string) []conformance.Result {
	t.Helper()
	programs, err := conformance.Find(paths...)
	if err != nil {
		t.Fatal(err)
	}
	results, err := runner.Run(t.Context(), programs)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// Our programs must pass from source too, which checks their expected values against a compiler that is not ours.
func TestPrograms(t *testing.T) {
	for _, runtime := range []testtool.Prefix{testtool.Khronos, testtool.Intel} {
		t.Run(string(runtime), func(t *testing.T) {
			passAll(t, onRuntime(t, runtime))
		})
	}
}

// PoCL 3 has no SPIR-V, no generic pointers and no half. Forward is by SPIR there.
func TestProgramsOnADriverWithoutSPIRV(t *testing.T) {
	for level, route := range map[string]conformance.Route{"-O0": conformance.OpenCLC, "-O2": conformance.Forward} {
		t.Run(string(route), func(t *testing.T) {
			passAll(t, &conformance.Runner{
				Devices: []int{0}, Strict: true, Clang: testtool.Program(t, "clang-22"), ClangFlags: []string{level},
				Routes: []conformance.Route{route}, Env: []string{"OCL_ICD_VENDORS=" + testtool.PoCL3.Path(t)},
			})
		})
	}
}

func passAll(t *testing.T, runner *conformance.Runner) {
	t.Helper()
	results := runAll(t, runner, "programs")
	for _, r := range results {
		if r.Status == conformance.Fail || r.Status == conformance.Driver {
			t.Errorf("%s, %s: %s", r.Program, r.Route, r.Detail)
		}
	}
	tallies := conformance.Tallies(results)
	for _, tally := range tallies {
		if 2*tally.Count[conformance.Pass] <= tally.Count[conformance.Skip] {
			t.Errorf("too many programs were skipped by the %s route", tally.Route)
		}
	}
	if len(tallies) == 0 {
		t.Error("the device has none of the routes")
	}
	t.Log("\n" + conformance.Table(tallies))
}

func writeProgram(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "program.cl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrongValuesFail(t *testing.T) {
	const kernel = `
#ifndef SEVEN
#define SEVEN 7
#endif
kernel void k(global int *out) { out[0] = SEVEN; printf("%d\n", SEVEN); }`
	for name, c := range map[string]struct {
		header string
		flags  []string
		status conformance.Status
		detail string
	}{
		"right":            {"arg_out: 0 buffer int[1] 7\nexpect_printf: 7", nil, conformance.Pass, ""},
		"wrong everywhere": {"arg_out: 0 buffer int[1] 8", nil, conformance.Driver, "argument 0: number 0 is 7, expected 8"},
		"wrong by us only": {"arg_out: 0 buffer int[1] 7", []string{"-DSEVEN=6"}, conformance.Fail, "argument 0: number 0 is 6, expected 7"},
		"never written":    {"arg_out: 0 buffer int[2] 7 0", nil, conformance.Driver, "number 1 is"},
		"wrong text":       {"arg_out: 0 buffer int[1] 7\nexpect_printf: 8", nil, conformance.Driver, `printed ["7"], expected ["8"]`},
	} {
		runner := onRuntime(t, testtool.Intel)
		runner.Routes, runner.ClangFlags = []conformance.Route{conformance.RoundTrip}, c.flags
		results := runAll(t, runner, writeProgram(t, "/*!\n[test]\nkernel_name: k\n"+c.header+"\n!*/"+kernel))
		if len(results) != 1 || results[0].Status != c.status || !strings.Contains(results[0].Detail, c.detail) {
			t.Errorf("%s: got %+v, want %s with %q", name, results, c.status, c.detail)
		}
	}
}
