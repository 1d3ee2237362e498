package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A parent and its child meet in a folder, which this variable names. Standard output is no use for that: drivers
// write to it.
const (
	folderVariable = "SPIRVBRIDGE_CONFORMANCE_JOB"
	jobFile        = "job.json"
	answerFile     = "answer.json"
	stdoutFile     = "stdout"
)

// A job is one program on one device by one route. With no program, it asks for the list of devices.
type job struct {
	Program    string
	Device     int
	Route      Route
	Clang      string
	ClangFlags []string
	Strict     bool
}

type answer struct {
	Devices    []deviceEntry
	Status     Status
	Detail     string
	Translator bool // it failed before the driver saw anything
}

type deviceEntry struct {
	Name   string
	Routes []Route
}

// Serve does the work of a child process, if this is one, and then reports true: the caller must exit. A program that
// uses a [Runner] calls it first in main or TestMain, since the children are copies of that program.
func Serve(devices func() ([]Device, error)) bool {
	folder := os.Getenv(folderVariable)
	if folder == "" {
		return false
	}
	a := answer{Status: Pass}
	if err := a.work(folder, devices); err != nil {
		a.Status, a.Detail, a.Translator = Fail, err.Error(), errors.Is(err, errTranslator)
		if errors.Is(err, errors.ErrUnsupported) {
			a.Status = Skip
		}
	}
	if err := writeJSON(filepath.Join(folder, answerFile), &a); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	return true
}

func (a *answer) work(folder string, list func() ([]Device, error)) error {
	var j job
	if err := readJSON(filepath.Join(folder, jobFile), &j); err != nil {
		return err
	}
	devices, err := list()
	if err != nil {
		return err
	}
	if j.Program == "" {
		for _, device := range devices {
			description, routes := device.Describe()
			a.Devices = append(a.Devices, deviceEntry{description.String(), routes})
		}
		return nil
	}
	if j.Device >= len(devices) {
		return fmt.Errorf("device %d has gone", j.Device)
	}
	printed, err := os.Open(filepath.Join(folder, stdoutFile))
	if err != nil {
		return err
	}
	return errors.Join(j.execute(context.Background(), devices[j.Device], printed), printed.Close())
}

// spawn runs a job in a child process. A crash or a hang is a failed answer; an error is our own trouble.
func (r *Runner) spawn(ctx context.Context, j *job) (a answer, err error) {
	if os.Getenv(folderVariable) != "" {
		return a, errors.New("a child process started a Runner: call conformance.Serve first, and exit if it reports true")
	}
	self, err := os.Executable()
	if err != nil {
		return a, err
	}
	folder, err := os.MkdirTemp("", "conformance")
	if err != nil {
		return a, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := writeJSON(filepath.Join(folder, jobFile), j); err != nil {
		return a, err
	}
	stdout, err := os.Create(filepath.Join(folder, stdoutFile))
	if err != nil {
		return a, err
	}
	limited, cancel := context.WithTimeout(ctx, r.timeout())
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(limited, self)
	command.Env = append(append(os.Environ(), r.Env...), folderVariable+"="+folder)
	command.Stdout, command.Stderr, command.WaitDelay = stdout, &stderr, time.Second
	runErr := command.Run()
	if err := errors.Join(stdout.Close(), ctx.Err()); err != nil {
		return a, err
	}
	switch {
	case readJSON(filepath.Join(folder, answerFile), &a) == nil:
		return a, nil
	case limited.Err() != nil:
		return answer{Status: Fail, Detail: fmt.Sprintf("no result after %v", r.timeout())}, nil
	}
	return answer{Status: Fail, Detail: fmt.Sprintf("the process died (%v): %.1500s", runErr, bytes.TrimSpace(stderr.Bytes()))}, nil
}

func writeJSON[T any](path string, value *T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func readJSON[T any](path string, value *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
