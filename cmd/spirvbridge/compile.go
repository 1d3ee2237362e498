package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "write files as one SPIR-V module",
		ArgsUsage: "FILE...",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE`, or with - to standard output", DefaultText: "the first file's name with .spv"},
			&cli.StringFlag{Name: "spirv-max-version", Usage: "use no SPIR-V `VERSION` after this one, 1.0 to 1.6"},
			&cli.StringSliceFlag{Name: "spirv-ext", Usage: "allow these SPIR-V `EXTENSIONS`, with commas between, or +all"},
			&cli.IntFlag{Name: "device", Base: 10, Usage: "use the SPIR-V version and extensions of device `N`", DefaultText: "none"},
		}, programFlags()...),
		Action: compile,
	}
}

func compile(c *cli.Context) error {
	if err := needFiles(c); err != nil {
		return err
	}
	options, err := compileOptions(c)
	if err != nil {
		return err
	}
	target, err := outputPath(c, ".spv")
	if err != nil {
		return err
	}
	m, err := readProgram(c)
	if err != nil {
		return err
	}
	options.Warn = func(message string) { warn(c, m.Name()+": "+message) }
	binary, err := m.ToSPIRV(c.Context, options)
	if err != nil {
		return fmt.Errorf("%s: %w", m.Name(), err)
	}
	return cmdline.WriteOutput(target, c.App.Writer, binary)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func compileOptions(c *cli.Context) (options translator.SPIRVOptions, err error) {
	if c.IsSet("device") {
		device, err := chosenDevice(c)
		if err != nil {
			return options, err
		}
		options = optionsFor(device)
	}
	if text := c.String("spirv-max-version"); text != "" {
		var ok bool
		if options.MaxVersion, ok = spirvmodule.ParseVersion(text); !ok {
			return options, fmt.Errorf("unknown SPIR-V version %q: use 1.0 to 1.6", text)
		}
	}
	for _, list := range c.StringSlice("spirv-ext") {
		options.Extensions = append(options.Extensions, strings.Split(list, ",")...)
	}
	options.KernelArgTypes = true
	return options, nil
}
