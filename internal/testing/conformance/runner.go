package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A Status is the outcome of one program on one device by one route.
type Status string

// The outcomes.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	// Driver is a failure of a program that fails from source too, with no translation involved.
	Driver Status = "driver"
	// Skip means that the device lacks something that the program needs.
	Skip Status = "skip"
)

// A Result is the outcome of one run.
type Result struct {
	Program string // its path
	Device  string
	Route   Route
	Status  Status
	Detail  string // why it did not pass
}

// A Runner runs programs, each in a copy of this process that calls [Serve]. The zero value is ready to use.
type Runner struct {
	Devices    []int         // indexes into the list given to Serve; empty for all
	Routes     []Route       // empty for all that each device has
	Clang      string        // empty for the installed one
	ClangFlags []string      // such as "-O0"
	Env        []string      // added to the children's environment, such as "OCL_ICD_VENDORS=…"
	Timeout    time.Duration // for each child; zero for two minutes
	Parallel   int           // children at a time; zero for the number of CPUs
	// Strict enforces what piglit lets pass: an expected NaN or infinity, and a tolerance on floats that is not in ulps.
	// Some of piglit's programs would then fail on any driver: one expects fmod(3, inf) to be NaN.
	Strict bool
	// Progress, if set, is called after each program on each device, one call at a time.
	Progress func(results []Result, done, total int)
}

func (r *Runner) timeout() time.Duration { return cmp.Or(r.Timeout, 2*time.Minute) }

// A task is one program on one device, by every route.
type task struct {
	program string
	index   int
	device  deviceEntry
}

// Run runs programs on the devices, and returns the results by device, program and route.
func (r *Runner) Run(ctx context.Context, programs []string) ([]Result, error) {
	tasks, err := r.plan(ctx, programs)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var (
		results = make([][]Result, len(tasks))
		slots   = make(chan struct{}, max(1, cmp.Or(r.Parallel, runtime.GOMAXPROCS(0))))
		running sync.WaitGroup
		mutex   sync.Mutex
		done    int
	)
	for i, t := range tasks {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			var err error
			if results[i], err = r.runTask(ctx, t); err != nil {
				cancel(err)
				return
			}
			mutex.Lock()
			defer mutex.Unlock()
			if done++; r.Progress != nil {
				r.Progress(results[i], done, len(tasks))
			}
		})
	}
	running.Wait()
	return slices.Concat(results...), context.Cause(ctx)
}

func (r *Runner) plan(ctx context.Context, programs []string) (tasks []task, err error) {
	// A faulty header is nobody's result: on the source route, it would pass for the driver's fault.
	for _, path := range programs {
		_, parseErr := readProgram(path)
		err = errors.Join(err, parseErr)
	}
	if err != nil {
		return nil, err
	}
	listing, err := r.spawn(ctx, new(job))
	if err != nil {
		return nil, err
	}
	if listing.Status != Pass {
		return nil, errors.New(listing.Detail)
	}
	for _, index := range r.Devices {
		if index < 0 || index >= len(listing.Devices) {
			return nil, fmt.Errorf("no device %d: there are %d", index, len(listing.Devices))
		}
	}
	for index, device := range listing.Devices {
		if len(r.Devices) > 0 && !slices.Contains(r.Devices, index) {
			continue
		}
		device.Name = fmt.Sprintf("%d: %s", index, device.Name)
		for _, path := range programs {
			tasks = append(tasks, task{path, index, device})
		}
	}
	return tasks, nil
}

func (r *Runner) runTask(ctx context.Context, t task) (results []Result, err error) {
	run := func(route Route) (answer, error) {
		return r.spawn(ctx, &job{t.program, t.index, route, r.Clang, r.ClangFlags, r.Strict})
	}
	// Even when it is not asked for, the source route decides whose fault a failure is.
	fromSource := sync.OnceValues(func() (answer, error) { return run(Source) })
	for _, route := range t.device.Routes {
		if len(r.Routes) > 0 && !slices.Contains(r.Routes, route) {
			continue
		}
		var a, baseline answer
		if route == Source {
			a, err = fromSource()
		} else {
			a, err = run(route)
		}
		if err == nil && a.Status == Fail && !a.Translator && slices.Contains(t.device.Routes, Source) {
			baseline, err = fromSource()
		}
		if err != nil {
			return nil, err
		}
		if baseline.Status == Fail {
			a.Status = Driver
		}
		results = append(results, Result{t.program, t.device.Name, route, a.Status, a.Detail})
	}
	return results, nil
}
