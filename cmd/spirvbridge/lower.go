package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/translator"
)

// A backEnd lowers for the targets whose names have its prefix.
type backEnd struct {
	prefix    string
	targets   string     // for help and messages
	extension string     // of the output, unless -o names one
	flags     []cli.Flag // those that no other back end takes
	lower     func(c *cli.Context, m *translator.Module, output string) ([]byte, error)
}

func backEnds() []backEnd {
	return []backEnd{
		ptxBackEnd(),
		amdgpuBackEnd(),
		openCLCBackEnd(),
	}
}

func knownTargets() string {
	var list []string
	for _, each := range backEnds() {
		list = append(list, each.targets)
	}
	return strings.Join(list, ", or ")
}

func lowerCommand() *cli.Command {
	flags := []cli.Flag{
		&cli.StringFlag{Name: "target", Usage: "write code for `TARGET`: " + knownTargets()},
		&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE`, or with - to standard output", DefaultText: "the first file's name with the target's extension"},
		&cli.BoolFlag{Name: "correctly-rounded", Usage: "round every division and square root correctly, even where the input allows less"},
		relaxedFlag(),
	}
	for _, each := range backEnds() {
		flags = append(flags, each.flags...)
	}
	return &cli.Command{Name: "lower", Usage: "write files as OpenCL C, or as code for a GPU", ArgsUsage: "FILE...", Flags: append(flags, programFlags()...), Action: lower}
}

func relaxedFlag() cli.Flag {
	return &cli.BoolFlag{Name: "relaxed-divide-sqrt", Usage: "allow OpenCL's 2.5 and 3 ulps in division and square root of float"}
}

// tuning gives the targets the flags for clang too, so that -O0 and -cl-fast-relaxed-math hold for any input.
func tuning(c *cli.Context) translator.Tuning {
	forTargets := func(flag string) bool { return flag == "-O0" || strings.HasPrefix(flag, "-cl-") }
	flags := slices.DeleteFunc(slices.Clone(c.StringSlice(clangFlagName)), func(flag string) bool { return !forTargets(flag) })
	return translator.Tuning{RelaxedDivideSqrt: c.Bool("relaxed-divide-sqrt"), BuildOptions: strings.Join(flags, " ")}
}

func chosenBackEnd(c *cli.Context) (backEnd, error) {
	all, target := backEnds(), c.String("target")
	chosen := slices.IndexFunc(all, func(b backEnd) bool { return strings.HasPrefix(target, b.prefix) })
	if target == "" {
		return backEnd{}, errors.New("lower needs a --target: " + knownTargets())
	} else if chosen < 0 {
		return backEnd{}, fmt.Errorf("unknown target %q: use %s", target, knownTargets())
	}
	for i, other := range all {
		for _, flag := range other.flags {
			if name := flag.Names()[0]; i != chosen && c.IsSet(name) {
				return backEnd{}, fmt.Errorf("--%s does not apply to %s", name, target)
			}
		}
	}
	return all[chosen], nil
}

func lower(c *cli.Context) error {
	if err := needFiles(c); err != nil {
		return err
	}
	back, err := chosenBackEnd(c)
	if err != nil {
		return err
	}
	target, err := outputPath(c, back.extension)
	if err != nil {
		return err
	}
	m, err := readProgram(c)
	if err != nil {
		return err
	}
	code, err := back.lower(c, m, target)
	if err != nil {
		return fmt.Errorf("%s: %w", m.Name(), err)
	}
	return cmdline.WriteOutput(target, c.App.Writer, code)
}

// outputPath returns what -o names, or else the first file's name with another extension.
func outputPath(c *cli.Context, extension string) (string, error) {
	path, input := c.String("output"), c.Args().First()
	if path == "" && input == cmdline.Standard {
		path = cmdline.Standard
	} else if path == "" {
		path = strings.TrimSuffix(input, filepath.Ext(input)) + extension
	}
	for _, input := range inputPaths(c) {
		if sameFile(input, path) {
			return "", fmt.Errorf("the output would replace %s: name another with -o", input)
		}
	}
	return path, nil
}

func ptxBackEnd() backEnd {
	return backEnd{
		prefix: "sm_", targets: "sm_50 and later for NVIDIA's", extension: ".ptx",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "abi", Value: "cuda", Usage: "write PTX for this `DRIVER`: cuda or opencl"},
			&cli.StringFlag{Name: "libdevice", Usage: "take math functions for PTX from this `FILE`", DefaultText: "libdevice.10.bc under CUDA_HOME"},
		},
		lower: func(c *cli.Context, m *translator.Module, _ string) ([]byte, error) {
			options := translator.PTXOptions{Target: c.String("target"), CorrectlyRounded: c.Bool("correctly-rounded"), Tuning: tuning(c), Libdevice: c.String("libdevice")}
			if abi := c.String("abi"); abi == "opencl" {
				options.ABI = translator.OpenCLABI
			} else if abi != "cuda" {
				return nil, fmt.Errorf("unknown --abi %q: use cuda or opencl", abi)
			}
			return m.ToPTX(c.Context, options)
		},
	}
}
