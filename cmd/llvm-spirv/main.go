// Command llvm-spirv translates the LLVM IR of OpenCL programs into SPIR-V, and back. It takes the flags of the Khronos
// translator's command of the same name.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/internal/cmdline"
	_ "github.com/spirvbridge/spirvbridge/internal/prefault"
)

func main() { os.Exit(run(os.Args, os.Stdin, os.Stdout, os.Stderr)) }

// run is the whole command, and returns its exit code.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	j := &job{stdin: stdin, stdout: stdout}
	j.llvm.LLVMVersion = versionInName(args[0])
	j.spirv.Warn = func(message string) { _, _ = fmt.Fprintf(stderr, "llvm-spirv: warning: %s\n", message) }
	cli.HelpFlag = nil // ours is an option
	app := &cli.App{
		Name:            "llvm-spirv",
		Usage:           "translate the LLVM IR of OpenCL programs into SPIR-V, and back",
		UsageText:       "llvm-spirv [flags] [FILE]",
		Description:     "FILE is LLVM bitcode or text, or with -r SPIR-V. No FILE, or -, is the standard input.\nFlags may follow FILE, and take one dash or two.",
		HideHelpCommand: true,
		HideVersion:     true,
		Flags:           j.flags(),
		Writer:          stdout,
		ErrWriter:       stderr,
		OnUsageError: func(_ *cli.Context, err error, _ bool) error {
			return errors.New(err.Error() + "; see --help")
		},
		Action: func(c *cli.Context) error {
			if j.help {
				return cli.ShowAppHelp(c)
			}
			return j.run(context.Background(), c.Args().Slice())
		},
	}
	if err := app.Run(append(args[:1:1], cmdline.FlagsFirst(args[1:], app.Flags)...)); err != nil {
		_, _ = fmt.Fprintf(stderr, "llvm-spirv: %v\n", err)
		return 1
	}
	return 0
}
