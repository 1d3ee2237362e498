package main

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
)

func TestProgramsOnTheInterpreter(t *testing.T) {
	results := runAll(t, &conformance.Runner{
		Devices: []int{0, 1, 2},
		Strict:  true,
		Clang:   testtool.Program(t, "clang-22"),
		Env:     []string{interpreterVariable + "=1", "CUDA_HOME=" + testtool.CUDA.Path(t)},
	}, "programs")
	for _, r := range results {
		if r.Status == conformance.Fail {
			t.Errorf("%s on %s: %s", r.Program, r.Device, r.Detail)
		}
	}
	for _, tally := range conformance.Tallies(results) {
		if tally.Count[conformance.Pass] <= tally.Count[conformance.Skip] {
			t.Errorf("most programs were skipped on %s", tally.Device)
		}
	}
}
