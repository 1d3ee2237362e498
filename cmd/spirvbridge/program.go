package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/specconst"
	"github.com/spirvbridge/spirvbridge/translator"
)

// programFlags are the flags of every command that makes one program of its files.
func programFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{Name: "library", KeepSpace: true, Usage: "link in what is used of `FILE`"},
		&cli.StringSliceFlag{Name: "spec-const", Usage: "fix a specialization constant, as `ID:TYPE:VALUE`; the types are i1 to i64, and f16 to f64"},
	}, inputFlags()...)
}

func needFiles(c *cli.Context) error {
	if c.NArg() == 0 {
		return fmt.Errorf("%s takes one file or more; see %s --help", c.Command.Name, c.Command.HelpName)
	}
	return nil
}

// readProgram links the files of a command, and fixes the constants that it names.
func readProgram(c *cli.Context) (*translator.Module, error) {
	var values []translator.SpecConstant
	for _, list := range c.StringSlice("spec-const") {
		more, err := specconst.Parse(list)
		if err != nil {
			return nil, fmt.Errorf("--spec-const: %w", err)
		}
		values = append(values, more...)
	}
	m, err := linkFiles(c)
	if err != nil {
		return nil, err
	}
	for _, open := range m.SpecConstants() {
		at := slices.IndexFunc(values, func(value translator.SpecConstant) bool { return value.ID == open.ID && value.Type != open.Type })
		if at >= 0 {
			return nil, fmt.Errorf("%s: specialization constant %d is an %s, and no %s", m.Name(), open.ID, open.Type, values[at].Type)
		}
	}
	specialized, err := m.Specialize(c.Context, values...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Name(), err)
	}
	return specialized, nil
}

func linkFiles(c *cli.Context) (*translator.Module, error) {
	var all []*translator.Module
	for _, path := range inputPaths(c) {
		m, err := load(c, path)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	if len(all) == 1 {
		return all[0], nil
	}
	return translator.Link(c.Context, all[:c.NArg()], translator.LinkOptions{Libraries: all[c.NArg():]})
}

// inputPaths returns the files, and then the libraries.
func inputPaths(c *cli.Context) []string {
	return slices.Concat(c.Args().Slice(), c.StringSlice("library"))
}
