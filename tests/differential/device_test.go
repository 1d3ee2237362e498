package differential

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/testing/conformance"
	"github.com/spirvbridge/spirvbridge/internal/testing/randomir"
	"github.com/spirvbridge/spirvbridge/internal/testing/testtool"
	"github.com/spirvbridge/spirvbridge/translator"
)

// launches is how many inputs each kernel gets.
const launches = randomir.Launches

// An outcome is what a kernel wrote in all of its launches, or why it did not run.
type outcome randomir.Outcome

func (o outcome) equals(other outcome) bool {
	return o.Failure == "" && other.Failure == "" && bytes.Equal(o.Output, other.Output)
}

// against says how an outcome departs from the right one.
func (o outcome) against(want outcome) string {
	if o.Failure != "" || want.Failure != "" {
		return o.Failure + want.Failure
	}
	size := len(o.Output) / launches
	for i := 0; i < len(o.Output); i += 8 {
		if got, want := o.Output[i:i+8], want.Output[i:i+8]; !bytes.Equal(got, want) {
			return fmt.Sprintf("launch %d: out + %d holds %x, not %x", i/size, i%size, got, want)
		}
	}
	return "no difference"
}

// A call is a kernel with the arguments of each of its launches. The first argument is its output.
type call struct {
	Kernel   string
	Launches [launches][]conformance.Arg
}

// kernelCalls are those of the OpenCL C kernels of some seeds.
func kernelCalls(seeds []uint64) []call {
	calls := make([]call, len(seeds))
	for i, seed := range seeds {
		calls[i].Kernel = kernelName(seed)
		for n := range launches {
			in := input(seed, n)
			calls[i].Launches[n] = []conformance.Arg{
				{Kind: conformance.BufferArg, Data: slices.Clone(in)}, {Kind: conformance.BufferArg, Data: in},
				{Kind: conformance.BufferArg, Data: slices.Clone(in)}, {Kind: conformance.LocalArg, Size: 4},
				{Kind: conformance.ValueArg, Data: in[bufferSize-argumentsSize:]},
			}
		}
	}
	return calls
}

func launchAll(launch conformance.Launcher, calls []call) []outcome {
	outcomes := make([]outcome, len(calls))
	for i, each := range calls {
		for _, args := range each.Launches {
			if err := launch(each.Kernel, host.Range{Global: []int{1}, Local: []int{1}}, args); err != nil {
				outcomes[i].Failure = err.Error()
				break
			}
			outcomes[i].Output = append(outcomes[i].Output, args[0].Data...)
		}
	}
	return outcomes
}

func interpret(ctx context.Context, text []byte, abi translator.PTXABI, calls []call) ([]outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	launch, err := conformance.Interpret(ctx, text, abi, os.Stdout)
	if err != nil {
		return nil, err
	}
	return launchAll(func(kernel string, work host.Range, args []conformance.Arg) error {
		err := launch(kernel, work, args)
		if err != nil && strings.HasSuffix(err.Error(), "the kernel trapped") { // an ordinary end, as on the other routes
			return nil
		}
		return err
	}, calls), nil
}

// A job is work for a driver. It is done in a child process, which may crash.
type job struct {
	Route   conformance.Route
	Code    []byte
	Options string
	Calls   []call
}

const (
	answerVariable = "SPIRVBRIDGE_DIFFERENTIAL_ANSWER" // tells a child where to write, as drivers write to standard output
	timeout        = 3 * time.Minute
)

func TestMain(m *testing.M) {
	if path := os.Getenv(answerVariable); path == "" {
		m.Run()
	} else if err := serve(path); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serve(answerPath string) error {
	var j job
	if err := gob.NewDecoder(os.Stdin).Decode(&j); err != nil {
		return err
	}
	devices, err := conformance.HostDevices()
	if err != nil {
		return err
	}
	launch, err := devices[0].Build(context.Background(), j.Route, j.Code, j.Options)
	if err != nil {
		return err
	}
	var answer bytes.Buffer
	return errors.Join(gob.NewEncoder(&answer).Encode(launchAll(launch, j.Calls)), os.WriteFile(answerPath, answer.Bytes(), 0o600))
}

// runOn returns an error if the driver refuses the program, crashes or hangs.
func (j job) runOn(t *testing.T, runtime testtool.Prefix) (outcomes []outcome, err error) {
	var request bytes.Buffer
	self, err := os.Executable()
	if err := errors.Join(err, gob.NewEncoder(&request).Encode(j)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	folder := t.TempDir()
	answerPath := filepath.Join(folder, "answer")
	command := exec.CommandContext(ctx, self)
	command.Stdin, command.Dir, command.WaitDelay = &request, folder, time.Second // PoCL leaves files where it crashes
	command.Env = append(os.Environ(), answerVariable+"="+answerPath, "OCL_ICD_VENDORS="+runtime.Path(t, "etc/OpenCL/vendors"),
		"POCL_CACHE_DIR="+folder, "CL_CONFIG_CPU_VECTORIZER_MODE=1") // one work-item needs no vectorizer, which is slow
	messages, runErr := command.CombinedOutput()
	answer, err := os.ReadFile(answerPath)
	if err != nil {
		return nil, fmt.Errorf("%w: %.600s", runErr, messages)
	}
	err = gob.NewDecoder(bytes.NewReader(answer)).Decode(&outcomes)
	return outcomes, err
}
