package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
)

const (
	execName    = "exec"
	libraryName = "libspirvbridge.so"
)

func execCommand() *cli.Command {
	return &cli.Command{
		Name:      execName,
		Usage:     "run a program with the OpenCL layer that gives every driver SPIR-V",
		ArgsUsage: "-- PROGRAM [ARGUMENT...]",
		Flags:     []cli.Flag{&cli.StringFlag{Name: "layer", Usage: "the `PATH` of " + libraryName + ", if it is not beside this command or in ../lib"}},
		Action:    execWithLayer,
	}
}

// execWithLayer becomes the program, so that signals and the exit status are its own.
func execWithLayer(c *cli.Context) error {
	if runtime.GOOS != "linux" {
		return errors.New("the OpenCL layer exists only for Linux")
	} else if !c.Args().Present() {
		return errors.New("exec needs a program: spirvbridge exec -- PROGRAM")
	}
	library, err := findLayer(c.String("layer"))
	if err != nil {
		return err
	} else if strings.Contains(library, ":") {
		return fmt.Errorf("OPENCL_LAYERS cannot name %s, whose path has a colon", library)
	}
	program, err := exec.LookPath(c.Args().First())
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(filepath.SplitList(os.Getenv("OPENCL_LAYERS")), func(layer string) bool { return filepath.Base(layer) == libraryName })
	if err := os.Setenv("OPENCL_LAYERS", strings.Join(append([]string{library}, others...), ":")); err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s: %w", program, syscall.Exec(program, c.Args().Slice(), os.Environ()))
}

func findLayer(named string) (string, error) {
	if named != "" {
		if _, err := os.Stat(named); err != nil {
			return "", err
		}
		return filepath.Abs(named)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	folder := filepath.Dir(self)
	for _, place := range []string{".", "../lib"} {
		path := filepath.Join(folder, place, libraryName)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no %s in %s or its ../lib: build it with go build -buildmode=c-shared ./capi, or name it with --layer", libraryName, folder)
}
