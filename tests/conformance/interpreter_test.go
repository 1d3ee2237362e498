package conformance

import (
	"testing"

	"github.com/spirvbridge/spirvbridge/internal/testtool"
)

func TestProgramsOnTheInterpreter(t *testing.T) {
	results := run(t, &Runner{
		Devices: []int{0, 1, 2},
		Strict:  true,
		Clang:   testtool.Program(t, "clang-22"),
		Env:     []string{devicesVariable + "=interpreter", "CUDA_HOME=" + testtool.CUDA.Path(t)},
	}, "programs")
	for _, r := range results {
		if r.Status == Fail {
			t.Errorf("%s on %s: %s", r.Program, r.Device, r.Detail)
		}
	}
	for _, tally := range Tallies(results) {
		if tally.Count[Pass] <= tally.Count[Skip] {
			t.Errorf("most programs were skipped on %s", tally.Device)
		}
	}
}
