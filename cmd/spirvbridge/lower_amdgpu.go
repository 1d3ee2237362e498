package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/translator"
)

func amdgpuBackEnd() backEnd {
	return backEnd{
		prefix: "gfx", targets: "gfx900 to gfx1201 for AMD's", extension: ".hsaco",
		flags: []cli.Flag{
			&cli.IntFlag{Name: "wavefront-size", Base: 10, Usage: "give AMD's wavefronts `N` lanes: 32 or 64", DefaultText: "64 on gfx9, and 32 from gfx10 on"},
			&cli.BoolFlag{Name: "flush-denormals", Usage: "flush denormals of float to zero on AMD's GPUs"},
			&cli.StringFlag{Name: "rocm-path", Usage: "take AMD's device libraries from under this `FOLDER`", DefaultText: "ROCM_PATH, or the usual places"},
		},
		lower: func(c *cli.Context, m *translator.Module, output string) (code []byte, err error) {
			options := translator.AMDGPUOptions{
				Target: c.String("target"), WavefrontSize: c.Int("wavefront-size"), Format: amdgpuFormat(output),
				CorrectlyRounded: c.Bool("correctly-rounded"), FlushDenormals: c.Bool("flush-denormals"), Tuning: tuning(c),
				Clang: c.String("clang"), ROCmPath: c.String("rocm-path"),
			}
			err = cmdline.Interruptibly(c.Context, func(ctx context.Context) error { // on Windows, the linker reads a temporary file
				code, err = m.ToAMDGPU(ctx, options)
				return err
			})
			return code, err
		},
	}
}

func amdgpuFormat(output string) translator.AMDGPUFormat {
	switch cmdline.Extension(output) {
	case ".ll":
		return translator.AMDGPUText
	case ".bc":
		return translator.AMDGPUBitcode
	case ".s":
		return translator.AMDGPUAssembly
	}
	return translator.AMDGPUCodeObject
}
