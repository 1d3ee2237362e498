package layer

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A bench is a folder with the application and its modules.
type bench struct{ folder, library, pocl3 string }

func newBench(t testing.TB) bench {
	b := bench{t.TempDir(), testtool.Library(t), "OCL_ICD_VENDORS=" + testtool.PoCL3.Path(t)}
	if _, err := os.Stat("/usr/include/CL/cl_icd.h"); err != nil {
		testtool.Missing(t, "OpenCL's headers")
	}
	if err := os.CopyFS(b.folder, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	testtool.Run(t, nil, "gcc", "testdata/application.c", "-o", filepath.Join(b.folder, "application"), "-lOpenCL")
	for _, name := range []string{"scale", "caller", "callee", "structors"} {
		source, err := os.ReadFile(filepath.Join(b.folder, name+".ll"))
		if err != nil {
			t.Fatal(err)
		}
		spirv, err := translator.ToSPIRV(t.Context(), source, translator.SPIRVOptions{KernelArgTypes: true})
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(b.folder, name+".spv"), spirv, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

// run returns what a command prints with the layer on PoCL 3, unless the environment says otherwise.
func (b bench) run(t testing.TB, command string, environment ...string) string {
	t.Helper()
	words := strings.Fields(command)
	process := exec.Command(words[0], words[1:]...)
	process.Dir = b.folder
	process.Env = append(append(os.Environ(), "OPENCL_LAYERS="+b.library, b.pocl3, "XDG_CACHE_HOME="+b.folder), environment...)
	var messages strings.Builder
	process.Stderr = &messages
	output, err := process.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &messages)
	}
	return string(output)
}

func TestApplication(t *testing.T) {
	b := newBench(t)
	const twoDevices = "POCL_DEVICES=basic pthread"
	for _, c := range [][]string{
		{"queries"}, {"constants"}, {"references"}, {"linking"}, {"linking_with_source"}, {"stored_binary"}, {"bad_input"}, {"threads"},
		{"forked", "POCL_DEVICES=basic"},
		{"constants", twoDevices}, {"linking", twoDevices}, {"one_device_at_a_time", twoDevices},
		{"constants", "POCL_DEVICES=pthread pthread"},
		{"constants", "SPIRVBRIDGE_ROUTE=spir"},
	} {
		t.Run(strings.Join(c, ","), func(t *testing.T) { b.run(t, "./application "+c[0], c[1:]...) })
	}
	t.Run("oclgrind", func(t *testing.T) { b.run(t, "./application queries", "OCL_ICD_VENDORS="+testtool.Oclgrind.Path(t)) })

	t.Run("PyOpenCL", func(t *testing.T) {
		const python = "/usr/bin/python3"
		if exec.Command(python, "-c", "import pyopencl").Run() != nil {
			testtool.Missing(t, "python3-pyopencl")
		}
		if got := b.run(t, python+" workers.py"); got != "[6, 6] 6\n" {
			t.Errorf("got %q", got)
		}
	})

	t.Run("a driver with SPIR-V", func(t *testing.T) {
		intel := "OCL_ICD_VENDORS=" + testtool.Intel.Path(t, "etc/OpenCL/vendors")
		for route, ending := range map[string]string{"": "", "il": ".spv", "source": ".cl"} {
			dump := t.TempDir()
			b.run(t, "./application threads", intel, "SPIRVBRIDGE_ROUTE="+route, "SPIRVBRIDGE_DUMP="+dump)
			if files, _ := filepath.Glob(filepath.Join(dump, "*"+ending)); len(files) != map[bool]int{true: 2}[route != ""] {
				t.Errorf("by route %q, the driver got from us %v", route, files)
			}
		}
		b.run(t, "./application structors", intel, "SPIRVBRIDGE_ROUTE=source")
	})
}

// BenchmarkLayer gives what the layer adds to a call that it passes on, to a program's start, and to memory over many builds.
func BenchmarkLayer(b *testing.B) {
	bench := newBench(b)
	const without = "OPENCL_LAYERS="
	b.Run("call", func(b *testing.B) {
		const calls = 5_000_000
		nanoseconds := func(environment ...string) float64 {
			total, _ := strconv.ParseFloat(strings.TrimSpace(bench.run(b, "./application passing", append(environment, fmt.Sprint("CYCLES=", calls))...)), 64)
			return total / calls
		}
		for b.Loop() {
			b.ReportMetric(nanoseconds()-nanoseconds(without), "added-ns/call")
		}
	})
	b.Run("start", func(b *testing.B) {
		var added time.Duration
		for b.Loop() {
			first := time.Now()
			bench.run(b, "./application start")
			second := time.Now()
			bench.run(b, "./application start", without)
			added += second.Sub(first) - time.Since(second)
		}
		b.ReportMetric(added.Seconds()*1000/float64(b.N), "added-ms/start")
	})
	b.Run("memory", func(b *testing.B) {
		const cycles = 10_000
		oclgrind := "OCL_ICD_VENDORS=" + testtool.Oclgrind.Path(b) // which builds ten times as fast as PoCL
		growth := func(environment ...string) (resident, allocated float64) {
			var residentBefore, allocatedBefore float64
			output := bench.run(b, "./application cycles", append(environment, oclgrind, fmt.Sprint("CYCLES=", cycles))...)
			if _, err := fmt.Sscan(output, &residentBefore, &allocatedBefore, &resident, &allocated); err != nil {
				b.Fatal(err)
			}
			return (resident - residentBefore) / (0.9 * cycles), (allocated - allocatedBefore) / (0.9 * cycles)
		}
		for b.Loop() {
			resident, allocated := growth()
			driverResident, driverAllocated := growth(without)
			b.ReportMetric(resident-driverResident, "added-resident-B/build")
			b.ReportMetric(allocated-driverAllocated, "added-malloc-B/build")
			b.ReportMetric(driverAllocated, "driver-malloc-B/build")
		}
	})
}
