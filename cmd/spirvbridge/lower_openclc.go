package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/translator"
)

func openCLCBackEnd() backEnd {
	return backEnd{
		prefix: "cl", targets: "cl1.2, cl2.0 or cl3.0 for OpenCL C", extension: ".cl",
		flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "feature", Usage: "let OpenCL C rely on this extension or `FEATURE`, such as cl_khr_fp16"},
			&cli.BoolFlag{Name: "only-features", Usage: "refuse what needs an extension or feature that --feature does not name"},
		},
		lower: func(c *cli.Context, m *translator.Module, _ string) ([]byte, error) {
			if c.Bool("correctly-rounded") {
				return nil, errors.New("OpenCL C cannot ask for correct rounding: build it with -cl-fp32-correctly-rounded-divide-sqrt")
			}
			source, err := m.ToOpenCLC(c.Context, translator.OpenCLCOptions{
				Target: c.String("target"), Features: c.StringSlice("feature"), OnlyFeatures: c.Bool("only-features"), Tuning: tuning(c),
			})
			if err != nil {
				return nil, err
			}
			return source.Text, nil
		},
	}
}
