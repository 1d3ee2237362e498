// Package clang finds an installed clang and compiles OpenCL C to LLVM bitcode with it.
package clang

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
)

// The releases that are looked for under Debian's versioned names.
const (
	oldest = 14
	newest = 30
)

// Named returns the clang that the user has chosen: name, or else $SPIRVBRIDGE_CLANG.
func Named(name string) string { return cmp.Or(name, os.Getenv("SPIRVBRIDGE_CLANG")) }

// Find returns the path of a clang: the one that is [Named], else "clang" on the PATH, else the newest "clang-N" there.
func Find(name string) (string, error) {
	if named := Named(name); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fault.NoTool(fault.Clang, "cannot run the clang that was named (%v): install it", err)
		}
		return path, nil
	}
	path, found := FindVersioned("clang")
	if !found {
		return "", fault.NoTool(fault.Clang, "found neither clang nor clang-N on the PATH: install the clang package")
	}
	return path, nil
}

// FindVersioned looks on the PATH for one of LLVM's programs, and then for the newest "program-N".
func FindVersioned(program string) (path string, found bool) {
	path, err := exec.LookPath(program)
	for version := newest; err != nil && version >= oldest; version-- {
		path, err = exec.LookPath(program + "-" + strconv.Itoa(version))
	}
	return path, err == nil
}

// Run feeds input to a program and returns what that writes. If it fails, the error holds its messages. Otherwise they
// go to warnings, which may be nil.
func Run(ctx context.Context, input []byte, warnings io.Writer, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	var messages bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(input), &messages
	output, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%s failed (%w):\n%s", filepath.Base(program), err, bytes.TrimSpace(messages.Bytes()))
	case warnings != nil:
		_, err = messages.WriteTo(warnings)
	}
	return output, err
}

// Options control a compilation.
type Options struct {
	Program  string    // which clang, as for [Find]
	Flags    []string  // one argument each; they override the defaults, which are spir64, OpenCL C 1.2 and -O2
	Warnings io.Writer // takes what clang prints when it succeeds; may be nil
}

// Compiles reports whether a file's name is that of OpenCL C, or of C++ for OpenCL.
func Compiles(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".cl") || strings.EqualFold(filepath.Ext(path), ".clcpp")
}

// Compile turns a file of OpenCL C, or of C++ for OpenCL, into bitcode. If clang refuses the file, the error holds its messages.
func Compile(ctx context.Context, path string, options Options) ([]byte, error) {
	program, err := Find(options.Program)
	if err != nil {
		return nil, err
	}
	return Run(ctx, nil, options.Warnings, program, arguments(path, options.Flags)...)
}

func arguments(path string, flags []string) []string {
	// clang reads "-name" as a flag and "@name" as a file of flags, even after "--".
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		path = "." + string(filepath.Separator) + path
	}
	language, standard := "cl", "CL1.2"
	if strings.EqualFold(filepath.Ext(path), ".clcpp") {
		language, standard = "clcpp", "CLC++"
	}
	args := append([]string{"-target", "spir64", "-cl-std=" + standard, "-O2"}, flags...)
	return append(args, "-c", "-emit-llvm", "-o", "-", "-x", language, path)
}
