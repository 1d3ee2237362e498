package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/internal/clang"
	"github.com/spirvbridge/spirvbridge/internal/spvinfo"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

const clangFlagName = "clang-flag"

// inputFlags are the flags of every command that reads a file.
func inputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "clang", Usage: "compile .cl files with this `PROGRAM`", DefaultText: "the installed clang"},
		&cli.StringSliceFlag{Name: clangFlagName, KeepSpace: true, Usage: "pass `FLAG` to clang; -I, -D, -O, -g and -cl-* can be given as they are"},
	}
}

// onlyFile returns the file of a command that takes one.
func onlyFile(c *cli.Context) (string, error) {
	if c.NArg() != 1 {
		return "", fmt.Errorf("%s takes one file, and got %d; see %s --help", c.Command.Name, c.NArg(), c.Command.HelpName)
	}
	return c.Args().First(), nil
}

// readInput returns a file as the translator takes it: LLVM IR or SPIR-V. OpenCL C goes through clang.
func readInput(c *cli.Context, path string) ([]byte, error) {
	data, err := cmdline.ReadInput(path, c.App.Reader, translator.MaxInputSize, func(int) {})
	if err != nil || filepath.Ext(path) != ".cl" {
		return data, err
	}
	// Without -cl-kernel-arg-info, clang drops the names of arguments.
	flags := append([]string{"-cl-kernel-arg-info"}, c.StringSlice(clangFlagName)...)
	return clang.Compile(c.Context, path, clang.Options{Program: c.String("clang"), Flags: flags, Warnings: c.App.ErrWriter})
}

// A module is SPIR-V with its index.
type module struct {
	*spvinfo.Module
	binary []byte
}

// readModule returns a file as SPIR-V. One that has to be translated keeps to the options if it can, and otherwise takes
// what it needs, so that the caller can say what a device lacks.
func readModule(c *cli.Context, path string, options translator.SPIRVOptions) (module, error) {
	data, err := readInput(c, path)
	if err != nil {
		return module{}, err
	}
	m, err := toModule(c, data, filepath.Ext(path) == ".spv", options)
	if refusal := (*translator.Error)(nil); errors.As(err, &refusal) && refusal.Kind == translator.Unsupported {
		m, err = toModule(c, data, false, translator.SPIRVOptions{Extensions: []string{"+all"}})
	}
	if err != nil {
		return module{}, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func toModule(c *cli.Context, data []byte, isSPIRV bool, options translator.SPIRVOptions) (m module, err error) {
	if !isSPIRV && !spirvmodule.IsBinary(data) {
		options.KernelArgTypes = true // the signs of integers, and const
		if data, err = translator.ToSPIRV(c.Context, data, options); err != nil {
			return m, err
		}
	}
	info, err := spvinfo.Read(data)
	return module{info, data}, err
}
