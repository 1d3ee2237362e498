package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testtool"
)

// devicesVariable tells a child process of these tests which devices to serve.
const devicesVariable = "SPIRVBRIDGE_TEST_DEVICES"

func TestMain(m *testing.M) {
	devices := HostDevices
	if os.Getenv(devicesVariable) == "fake" {
		devices = func() ([]Device, error) { return []Device{fakeDevice{}}, nil }
	}
	if os.Getenv(devicesVariable) == "interpreter" {
		devices = Interpreters
	}
	if !Serve(devices) {
		m.Run()
	}
}

// onRuntime returns a runner for the one device of an OpenCL runtime.
func onRuntime(t *testing.T, runtime testtool.Prefix) *Runner {
	t.Helper()
	return &Runner{
		Devices: []int{0},
		Strict:  true,
		Clang:   testtool.Program(t, "clang-22"),
		Env:     []string{"OCL_ICD_VENDORS=" + runtime.Path(t, "etc/OpenCL/vendors")},
	}
}

func run(t *testing.T, runner *Runner, paths ...string) []Result {
	t.Helper()
	programs, err := Find(paths...)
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
			results := run(t, onRuntime(t, runtime), "programs")
			for _, r := range results {
				if r.Status == Fail || r.Status == Driver {
					t.Errorf("%s, %s: %s", r.Program, r.Route, r.Detail)
				}
			}
			tallies := Tallies(results)
			for _, tally := range tallies {
				if tally.Count[Pass] <= tally.Count[Skip] {
					t.Errorf("most programs were skipped by the %s route", tally.Route)
				}
			}
			t.Log("\n" + Table(tallies))
		})
	}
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
		status Status
		detail string
	}{
		"right":            {"arg_out: 0 buffer int[1] 7\nexpect_printf: 7", nil, Pass, ""},
		"wrong everywhere": {"arg_out: 0 buffer int[1] 8", nil, Driver, "argument 0: number 0 is 7, expected 8"},
		"wrong by us only": {"arg_out: 0 buffer int[1] 7", []string{"-DSEVEN=6"}, Fail, "argument 0: number 0 is 6, expected 7"},
		"never written":    {"arg_out: 0 buffer int[2] 7 0", nil, Driver, "number 1 is"},
		"wrong text":       {"arg_out: 0 buffer int[1] 7\nexpect_printf: 8", nil, Driver, `printed ["7"], expected ["8"]`},
	} {
		runner := onRuntime(t, testtool.Intel)
		runner.Routes, runner.ClangFlags = []Route{RoundTrip}, c.flags
		results := run(t, runner, writeProgram(t, "/*!\n[test]\nkernel_name: k\n"+c.header+"\n!*/"+kernel))
		if len(results) != 1 || results[0].Status != c.status || !strings.Contains(results[0].Detail, c.detail) {
			t.Errorf("%s: got %+v, want %s with %q", name, results, c.status, c.detail)
		}
	}
}
