package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/spirvbridge/spirvbridge/cmd/internal/cmdline"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/translator"
)

// job is what one command line asks for.
type job struct {
	stdin  io.Reader
	stdout io.Writer

	help    bool
	failure int // the exit status of one
	output  string
	spirv   translator.SPIRVOptions
	llvm    translator.LLVMOptions

	reverse, regularize, toText, toBinary, specConstInfo, report, version bool
	spt, assembly                                                         bool
}

// action is one of the things that the command does.
type action struct {
	flag   string
	chosen bool
	// extension is that of the default output file. With none, the output goes to the standard output.
	extension string
	do        work
}

// work makes the pieces of an output from an input.
type work func(context.Context, []byte) ([][]byte, error)

// whole is for work that makes its output in one piece.
func whole(do func(context.Context, []byte) ([]byte, error)) work {
	return func(ctx context.Context, input []byte) ([][]byte, error) {
		output, err := do(ctx, input)
		return [][]byte{output}, err
	}
}

func (j *job) action() (action, error) {
	llvm, spirv := ".bc", ".spv"
	if j.llvm.Text = j.llvm.Text || cmdline.Extension(j.output) == ".ll"; j.llvm.Text {
		llvm = ".ll"
	}
	if j.spt {
		spirv = ".spt"
	} else if j.assembly {
		spirv = ".spvasm"
	}
	picked := action{extension: spirv, do: j.forward}
	for _, each := range [...]action{
		{"-r", j.reverse, llvm, whole(j.backward)},
		{"-s", j.regularize, ".regularized.bc", whole(j.regularized)},
		{"--to-text", j.toText, ".spt", converter((*spirvmodule.Module).EncodeText)},
		{"--to-binary", j.toBinary, ".spv", converter(func(m *spirvmodule.Module) ([]byte, error) { return m.Encode(), nil })},
		{"--spec-const-info", j.specConstInfo, "", whole(listSpecConstants)},
		{"--spirv-print-report", j.report, "", converter(report)},
	} {
		if each.chosen && picked.chosen {
			return picked, fmt.Errorf("%s and %s cannot be used together", picked.flag, each.flag)
		} else if each.chosen {
			picked = each
		}
	}
	return picked, nil
}

func (j *job) run(ctx context.Context, files []string) error {
	if j.version {
		_, err := io.WriteString(j.stdout, versionText(j.llvm.LLVMVersion))
		return err
	}
	switch {
	case len(files) > 1:
		return fmt.Errorf("there are %d input files, %q and %q first: give one", len(files), files[0], files[1])
	case j.spt && j.assembly:
		return errors.New("--spirv-text and --spirv-tools-dis cannot be used together")
	case len(j.llvm.SpecConstants) > 0 && !j.reverse:
		return errors.New("--spec-const needs -r")
	case j.llvm.Text && !j.reverse:
		return errors.New("-S needs -r; for SPIR-V as text, use --spirv-tools-dis or --spirv-text")
	}
	picked, err := j.action()
	if err != nil {
		return err
	}
	path := append(files, cmdline.Standard)[0]
	input, err := cmdline.ReadInput(path, j.stdin, translator.MaxInputSize, cmdline.TuneHeap)
	if err != nil {
		return err
	}
	result, err := picked.do(ctx, input)
	if err != nil {
		return located(path, err)
	}
	return cmdline.WriteOutput(j.outputFor(path, picked.extension), j.stdout, result...)
}

func (j *job) outputFor(input, extension string) string {
	switch {
	case extension == "", j.output == "" && input == cmdline.Standard:
		return cmdline.Standard
	case j.output != "":
		return j.output
	case cmdline.Extension(input) == extension:
		return input + extension // never replace the input unasked
	}
	return strings.TrimSuffix(input, filepath.Ext(input)) + extension
}

// located puts the file's name before an error, as compilers do.
func located(path string, err error) error {
	if path == cmdline.Standard {
		path = "<stdin>"
	} else if strings.ContainsFunc(path, unicode.IsControl) {
		path = strconv.Quote(path)
	}
	failure, ok := errors.AsType[*translator.Error](err)
	switch {
	case ok && failure.Kind == translator.BadOption:
		return err
	case ok && failure.Line > 0, errors.As(err, new(*spirvmodule.SyntaxError)):
		return fmt.Errorf("%s:%w", path, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

func (j *job) forward(ctx context.Context, input []byte) ([][]byte, error) {
	binary, err := translator.ToSPIRVPieces(ctx, input, j.spirv)
	switch {
	case err == nil && j.spt:
		return converter((*spirvmodule.Module).EncodeText)(ctx, bytes.Join(binary, nil))
	case err == nil && j.assembly:
		return converter((*spirvmodule.Module).Disassemble)(ctx, bytes.Join(binary, nil))
	}
	return binary, err
}

func (j *job) backward(ctx context.Context, input []byte) ([]byte, error) {
	j.llvm.Extensions, j.llvm.PreserveAuxData = j.spirv.Extensions, j.spirv.PreserveAuxData
	if limit := j.spirv.MaxVersion; limit != 0 {
		if module, err := spirvmodule.Parse(input); err == nil && module.Version > limit {
			return nil, fmt.Errorf("the module is SPIR-V %s, which --spirv-max-version=%s rules out", module.Version, limit)
		}
	}
	return translator.ToLLVM(ctx, input, j.llvm)
}

func (j *job) regularized(ctx context.Context, input []byte) ([]byte, error) {
	return translator.Regularize(ctx, input, j.spirv)
}

// converter makes an action of a function on a module in any form.
func converter(convert func(*spirvmodule.Module) ([]byte, error)) work {
	return whole(func(_ context.Context, input []byte) ([]byte, error) {
		module, err := spirvmodule.Parse(input)
		if err != nil {
			return nil, err
		}
		return convert(module)
	})
}
