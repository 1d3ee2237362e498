// Command llvm-spirv translates the LLVM IR of OpenCL programs into SPIR-V, and back. It takes the flags of the Khronos
// translator's command of the same name.
//
// The two settings spare a thread and some system calls at start, which a small translation notices.
//
//go:debug decoratemappings=0
//go:debug updatemaxprocs=0
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spirvbridge/spirvbridge/cmd/internal/advice"
	_ "github.com/spirvbridge/spirvbridge/internal/prefault"
)

func main() { os.Exit(run(os.Args, os.Stdin, os.Stdout, os.Stderr)) }

// The exit statuses of a failure. The second is what a shell reports for SIGABRT.
const (
	failed  = 1
	aborted = 128 + 6
)

// run is the whole command, and returns its exit code.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	j := &job{stdin: stdin, stdout: stdout, failure: failed}
	j.llvm.LLVMVersion = versionInName(args[0])
	j.spirv.Warn = func(message string) { _, _ = fmt.Fprintf(stderr, "llvm-spirv: warning: %s\n", message) }
	if err := j.follow(args[1:]); err != nil {
		_, _ = fmt.Fprintf(stderr, "llvm-spirv: %v\n", err)
		return j.failure
	}
	return 0
}

const usage = `Usage: llvm-spirv [flags] [FILE]

Translates the LLVM IR of OpenCL programs into SPIR-V, and back.
FILE is LLVM bitcode or text, or with -r SPIR-V. No FILE, or -, is the standard input.
Flags may follow FILE, and take one dash or two. @NAME stands for the arguments in that file.
`

// follow does what a command line says.
func (j *job) follow(args []string) error {
	args, err := expandResponseFiles(args)
	if err != nil {
		return err
	}
	flags := j.flags()
	files, err := flags.parse(args)
	switch {
	case err != nil:
		return fmt.Errorf("%w; see --help", err)
	case !j.help:
		return advice.Add(j.run(context.Background(), files), func(name string) bool {
			return slices.ContainsFunc(flags, func(o option) bool { return o.name == name })
		})
	}
	if _, err := io.WriteString(j.stdout, usage); err != nil {
		return err
	}
	return flags.describe(j.stdout)
}
