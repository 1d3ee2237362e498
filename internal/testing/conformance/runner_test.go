package conformance

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/host"
)

func TestMain(m *testing.M) {
	if !Serve(func() ([]Device, error) { return []Device{fakeDevice{}}, nil }) {
		m.Run()
	}
}

// A fakeDevice does what each kernel's name says.
type fakeDevice struct{}

func (fakeDevice) Describe() (*host.Device, []Route) {
	return &host.Device{Name: "fake", Platform: "test", OpenCLC: []string{"1.2"}, MaxWorkGroupSize: 8}, []Route{Source}
}

func (fakeDevice) Build(context.Context, Route, []byte, string) (Launcher, error) {
	return func(kernel string, _ host.Range, args []Arg) error {
		switch kernel {
		case "crash":
			panic("the driver fell over")
		case "quit":
			os.Exit(0)
		case "hang":
			time.Sleep(time.Hour)
		case "unsupported":
			return errors.ErrUnsupported
		}
		args[0].Data[0] = 1
		return nil
	}, nil
}

func TestOneProgramFailsAlone(t *testing.T) {
	cases := []struct {
		config string
		status Status
		detail string
	}{
		{"kernel_name: crash", Driver, "the driver fell over"},
		{"kernel_name: quit", Driver, "the process died"},
		{"kernel_name: hang", Driver, "no result after 5s"},
		{"kernel_name: unsupported", Skip, "unsupported"},
		{"require_device_extensions: cl_khr_fp16", Skip, "needs cl_khr_fp16"},
		{"clc_version_min: 20", Skip, "another version"},
		{"device_regex: gfx", Skip, "gfx"},
		{"local_size: 16", Skip, "larger work-groups"},
		{"expect_test_fail: true", Driver, "expect_test_fail is set"},
		{"expect_build_fail: true", Driver, "expect_build_fail is set"},
		{"", Pass, ""},
	}
	var paths []string
	for _, c := range cases {
		path := filepath.Join(t.TempDir(), "program.cl")
		header := "/*!\n[config]\nkernel_name: k\n" + c.config + "\n[test]\narg_out: 0 buffer char[1] 1\n!*/"
		if err := os.WriteFile(path, []byte(header), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	reported := 0
	runner := &Runner{Timeout: 5 * time.Second}
	runner.Progress = func(_ []Result, done, _ int) { reported = done }
	results, err := runner.Run(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if r := results[i]; r.Status != c.status || !strings.Contains(r.Detail, c.detail) {
			t.Errorf("%s: got %s (%.80s), want %s (%s)", c.config, r.Status, r.Detail, c.status, c.detail)
		}
	}
	const want = "device          route   pass  fail  driver  skip  rate\n" +
		"0: fake (test)  source  1     0     5       5     100.0%\n"
	if got := Table(Tallies(results)); got != want || reported != len(cases) {
		t.Errorf("after %d reports, the table is\n%s", reported, got)
	}
}
