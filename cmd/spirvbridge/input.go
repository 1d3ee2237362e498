package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/internal/clang"
	"github.com/spirvbridge/spirvbridge/translator"
)

const clangFlagName = "clang-flag"

// inputFlags are the flags of every command that reads a file.
func inputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "clang", Usage: "compile .cl and .clcpp files with this `PROGRAM`", DefaultText: "the installed clang"},
		&cli.StringSliceFlag{Name: clangFlagName, KeepSpace: true, Usage: "pass `FLAG` to clang; -I, -D, -O, -g and -cl-* can be given as they are"},
	}
}

// readInput returns a file as the translator takes it: LLVM IR or SPIR-V. OpenCL C and C++ for OpenCL go through clang.
func readInput(c *cli.Context, path string) ([]byte, error) {
	data, err := cmdline.ReadInput(path, c.App.Reader, translator.MaxInputSize, func(int) {})
	if err != nil || !clang.Compiles(path) {
		return data, err
	}
	// Without -cl-kernel-arg-info, clang drops the names of arguments.
	flags := append([]string{"-cl-kernel-arg-info"}, c.StringSlice(clangFlagName)...)
	return clang.Compile(c.Context, path, clang.Options{Program: c.String("clang"), Flags: flags, Warnings: c.App.ErrWriter})
}

// load reads a file.
func load(c *cli.Context, path string) (*translator.Module, error) {
	data, err := readInput(c, path)
	if err != nil {
		return nil, err
	}
	if cmdline.Extension(path) == ".spv" { // a damaged one should not be taken for LLVM's text
		if _, err := translator.DeclaredRequirements(data); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	m, err := translator.Load(c.Context, data, translator.LoadOptions{Name: path})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// A spirvModule was loaded from binary SPIR-V.
type spirvModule struct {
	*translator.Module
	needs *translator.Requirements
}

// asSPIRV returns a module as a driver would get it. One that has to be translated keeps to the options if it can, and
// otherwise takes what it needs, so that the caller can say what a device lacks.
func asSPIRV(ctx context.Context, m *translator.Module, options translator.SPIRVOptions) (spirvModule, error) {
	written, err := writeAndLoad(ctx, m, options)
	if refusal, ok := errors.AsType[*translator.Error](err); ok && refusal.Kind == translator.Unsupported {
		written, err = writeAndLoad(ctx, m, translator.SPIRVOptions{Extensions: []string{"+all"}})
	}
	if err != nil {
		return spirvModule{}, fmt.Errorf("%s: %w", m.Name(), err)
	}
	return written, nil
}

func writeAndLoad(ctx context.Context, m *translator.Module, options translator.SPIRVOptions) (spirvModule, error) {
	if m.Binary() == nil {
		options.KernelArgTypes = true // the signs of integers, and const
		binary, err := m.ToSPIRV(ctx, options)
		if err != nil {
			return spirvModule{}, err
		}
		m, err = translator.Load(ctx, binary, translator.LoadOptions{Name: m.Name()})
		if err != nil {
			return spirvModule{}, err
		}
	}
	needs, err := m.Requirements(ctx, options)
	return spirvModule{m, needs}, err
}

// readModule returns a file as SPIR-V.
func readModule(c *cli.Context, path string, options translator.SPIRVOptions) (spirvModule, error) {
	m, err := load(c, path)
	if err != nil {
		return spirvModule{}, err
	}
	return asSPIRV(c.Context, m, options)
}
