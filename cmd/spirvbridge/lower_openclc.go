package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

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
		lower: func(c *cli.Context, m *translator.Module, output string) ([]byte, error) {
			if c.String("output") == "" && isSomeonesSource(output) {
				return nil, fmt.Errorf("the output would replace %s, which spirvbridge did not write: name the output with -o", output)
			}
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

// isSomeonesSource reports whether a file exists and is not our output. The default output for k.spv is k.cl, which is
// most likely what it was compiled from.
func isSomeonesSource(path string) bool {
	text, err := os.ReadFile(path)
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	return err == nil && !bytes.HasSuffix(firstLine, []byte("written by spirvbridge."))
}
