// Command spirvbridge compiles, inspects and runs OpenCL kernels by way of SPIR-V.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/internal/advice"
	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/internal/version"
)

func main() {
	if err := execute(context.Background(), os.Args, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "spirvbridge:", err)
		os.Exit(1)
	}
}

func commands() []*cli.Command {
	return []*cli.Command{
		compileCommand(),
		devicesCommand(),
		execCommand(),
		inspectCommand(),
		lowerCommand(),
		runCommand(),
		roundTripCommand(),
	}
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	usageError := func(c *cli.Context, err error, _ bool) error {
		return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
	}
	app := &cli.App{
		Name:                      "spirvbridge",
		HelpName:                  "spirvbridge",
		Usage:                     "compile, inspect and run OpenCL kernels by way of SPIR-V",
		Description:               "A FILE is OpenCL C (.cl), C++ for OpenCL (.clcpp), LLVM IR (.ll, .bc) or SPIR-V (.spv, .spvasm, .spt).",
		Version:                   version.String(),
		Commands:                  commands(),
		Writer:                    stdout,
		ErrWriter:                 stderr,
		DisableSliceFlagSeparator: true, // lists and macros hold commas
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // main chooses the exit code
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return fmt.Errorf("unknown command %q; see spirvbridge --help", c.Args().First())
			}
			return cli.ShowAppHelp(c)
		},
	}
	var flags []cli.Flag // of the chosen command
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand = usageError, true
		if len(args) > 1 && args[1] == command.Name && command.Name != execName {
			flags = command.Flags
			takesValue := func(name string) bool {
				return slices.ContainsFunc(flags, func(flag cli.Flag) bool {
					_, isSwitch := flag.(*cli.BoolFlag)
					return !isSwitch && slices.Contains(flag.Names(), name)
				})
			}
			args = slices.Concat(args[:2], cmdline.FlagsFirst(wrapClangFlags(args[2:], takesValue), takesValue))
		}
	}
	return advice.Add(app.RunContext(ctx, args), func(name string) bool {
		return slices.ContainsFunc(flags, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) })
	})
}

// wrapClangFlags turns the flags that are spelled as for a C compiler, with their values attached, into --clang-flag.
func wrapClangFlags(args []string, takesValue func(name string) bool) (wrapped []string) {
	for i := 0; i < len(args); i++ {
		arg, hasNext := args[i], i+1 < len(args)
		switch {
		case arg == "--":
			return append(wrapped, args[i:]...)
		case strings.HasPrefix(arg, "-") && takesValue(strings.TrimLeft(arg, "-")) && hasNext:
			i++
			wrapped = append(wrapped, arg, args[i])
		case (arg == "-I" || arg == "-D") && hasNext:
			i++
			wrapped = append(wrapped, "--"+clangFlagName+"="+arg+args[i])
		case len(arg) > 2 && (arg[:2] == "-I" || arg[:2] == "-D") || strings.HasPrefix(arg, "-O") || strings.HasPrefix(arg, "-cl-") || arg == "-g":
			wrapped = append(wrapped, "--"+clangFlagName+"="+arg)
		default:
			wrapped = append(wrapped, arg)
		}
	}
	return wrapped
}

// warn writes a line to the standard error, where a failure has nowhere to be reported.
func warn(c *cli.Context, message string) {
	_, _ = fmt.Fprintln(c.App.ErrWriter, "spirvbridge:", message)
}

// output writes a command's text.
func output(c *cli.Context, text string) error {
	_, err := io.WriteString(c.App.Writer, text)
	return err
}
