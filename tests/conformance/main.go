// Command conformance runs programs in piglit's format on this machine's devices, and prints a table of the results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
)

// interpreterVariable passes -interpreter on to the child processes.
const interpreterVariable = "SPIRVBRIDGE_CONFORMANCE_INTERPRETER"

// serve does the work of a child process, and reports whether this is one.
func serve() bool {
	devices := conformance.HostDevices
	if os.Getenv(interpreterVariable) != "" {
		devices = conformance.Interpreters
	}
	return conformance.Serve(devices)
}

func main() {
	if serve() {
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var runner conformance.Runner
	flag.Func("device", "run on device `N`, as spirvbridge devices numbers them; may be repeated (default: all)", func(value string) error {
		index, err := strconv.Atoi(value)
		runner.Devices = append(runner.Devices, index)
		return err
	})
	flag.Func("route", "take `ROUTE`: source, forward, roundtrip, opencl-c or spir; may be repeated (default: all)", func(value string) error {
		route := conformance.Route(value)
		if !slices.Contains([]conformance.Route{conformance.Source, conformance.Forward, conformance.RoundTrip, conformance.OpenCLC, conformance.SPIR}, route) {
			return errors.New("no such route")
		}
		runner.Routes = append(runner.Routes, route)
		return nil
	})
	flag.Func("clang-flag", "pass `FLAG` to clang, such as -O0; may be repeated", func(value string) error {
		runner.ClangFlags = append(runner.ClangFlags, value)
		return nil
	})
	flag.BoolFunc("interpreter", "run on the PTX interpreter: device 0 is sm_90 under OpenCL, 1 is sm_90 under CUDA, 2 is sm_50 under CUDA, 3 is 0 with padded buffers", func(string) error {
		runner.Env = append(runner.Env, interpreterVariable+"=1")
		return nil
	})
	flag.StringVar(&runner.Clang, "clang", "", "compile with this `PROGRAM` (default: the installed clang)")
	flag.DurationVar(&runner.Timeout, "timeout", 2*time.Minute, "fail a run that takes longer")
	flag.IntVar(&runner.Parallel, "jobs", 0, "run `N` programs at a time (default: the number of CPUs)")
	flag.BoolVar(&runner.Strict, "strict", false, "enforce expected NaNs and infinities, and float tolerances that are not in ulps (piglit does not)")
	only := flag.String("only", "", "keep the programs whose path matches `REGEX`")
	names := flag.String("names", "", "keep the programs whose file name is listed in `FILE`")
	need := flag.Float64("need", 100, "exit with 1 if a translated route passes less than this `PERCENT`")
	verbose := flag.Bool("v", false, "show whole messages, and the reasons for skipping")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: conformance [flags] FOLDER|FILE...")
		flag.PrintDefaults()
	}
	flag.Parse()

	programs, err := choose(flag.Args(), *only, *names)
	if err != nil {
		return err
	}
	runner.Progress = func(results []conformance.Result, done, total int) {
		fmt.Fprint(os.Stderr, progress(results, done, total, *verbose))
	}
	results, err := runner.Run(ctx, programs)
	if err != nil {
		return err
	}
	tallies := conformance.Tallies(results)
	fmt.Print(conformance.Table(tallies))
	return verdict(tallies, *need)
}

func choose(paths []string, only, namesFile string) ([]string, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, err
	}
	var names []byte
	if namesFile != "" {
		if names, err = os.ReadFile(namesFile); err != nil {
			return nil, err
		}
	}
	listed := strings.Fields(string(names))
	programs, err := conformance.Find(paths...)
	programs = slices.DeleteFunc(programs, func(path string) bool {
		return !pattern.MatchString(path) || namesFile != "" && !slices.Contains(listed, filepath.Base(path))
	})
	if err == nil && len(programs) == 0 {
		err = errors.New("no programs: name a folder or a file, such as tests/conformance/programs")
	}
	return programs, err
}

// progress describes one program's results on one device.
func progress(results []conformance.Result, done, total int, verbose bool) string {
	if len(results) == 0 {
		return ""
	}
	line, details := fmt.Sprintf("[%d/%d] %s:", done, total, filepath.Base(results[0].Program)), ""
	for _, r := range results {
		line += fmt.Sprintf(" %s=%s", r.Route, r.Status)
		if detail := r.Detail; detail != "" && (verbose || r.Status != conformance.Skip) {
			if !verbose {
				detail = fmt.Sprintf("%.200s", strings.ReplaceAll(detail, "\n", " "))
			}
			details += fmt.Sprintf("    %s: %s\n", r.Route, detail)
		}
	}
	return line + "\n" + details
}

func verdict(tallies []conformance.Tally, need float64) error {
	passed := 0
	for _, t := range tallies {
		passed += t.Count[conformance.Pass]
		if t.Count[conformance.Fail] > 0 && t.Percent() < need {
			return fmt.Errorf("%.1f%% passed on device %s by the %s route, and %g%% must", t.Percent(), t.Device, t.Route, need)
		}
	}
	if passed == 0 {
		return errors.New("no program passed")
	}
	return nil
}
