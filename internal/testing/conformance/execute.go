package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/host"
	"github.com/spirvbridge/spirvbridge/internal/clang"
	"github.com/spirvbridge/spirvbridge/translator"
)

// errTranslator marks a failure that no driver had a part in.
var errTranslator = errors.New("translator")

// A skipError is the reason why a program does not apply to a device.
type skipError string

func (e skipError) Error() string { return string(e) }
func (skipError) Unwrap() error   { return errors.ErrUnsupported }

// execute runs one program by one route in this process. What kernels print can be read from printed.
func (j *job) execute(ctx context.Context, device Device, printed io.Reader) error {
	p, err := readProgram(j.Program)
	if err != nil {
		return err
	}
	description, _ := device.Describe()
	if reason := p.unmet(description); reason != "" {
		return skipError(reason)
	}
	options := p.buildOptions
	if language := p.language(description); language != "1.2" { // the default; told so, PoCL hides its image functions
		options = append([]string{"-cl-std=CL" + language}, options...)
	}
	code, err := j.code(ctx, p, description, options)
	var launch Launcher
	if err == nil {
		launch, err = device.Build(ctx, j.Route, code, strings.Join(options, " "))
	}
	switch {
	case !p.expectBuildFail && err == nil:
		return p.runTests(launch, description, printed, j.Strict)
	case !p.expectBuildFail || errors.Is(err, errors.ErrUnsupported):
		return err
	case err == nil:
		return errors.New("the program was built, but expect_build_fail is set")
	}
	return nil
}

// code returns the program as the route hands it to a device.
func (j *job) code(ctx context.Context, p *program, d *host.Device, options []string) (code []byte, err error) {
	extension := filepath.Ext(p.sourcePath)
	isIR := extension == ".ll" || extension == ".bc"
	switch {
	case isIR && j.Route == Source:
		return nil, skipError("has no OpenCL C source")
	case isIR || j.Route == Source:
		code, err = os.ReadFile(p.sourcePath)
	default:
		// Old programs hold what newer releases of clang have made errors.
		flags := slices.Concat([]string{"-w", "-Wno-error=incompatible-pointer-types"}, j.ClangFlags, options)
		code, err = clang.Compile(ctx, p.sourcePath, clang.Options{Program: j.Clang, Flags: flags})
	}
	if err != nil || j.Route == Source {
		return code, err
	}
	if code, err = translate(ctx, code, d, j.Route == RoundTrip); err != nil {
		return nil, fmt.Errorf("%w: %v", errTranslator, err) // %v, as a refusal here is no reason to skip
	}
	return code, nil
}

func translate(ctx context.Context, ir []byte, d *host.Device, roundTrip bool) ([]byte, error) {
	options := translator.SPIRVOptions{MaxVersion: d.SPIRVVersion, Extensions: d.SPIRVExtensions}
	if d.SPIRVVersion == 0 {
		options.Extensions = []string{"+all"}
	}
	module, err := translator.ToSPIRV(ctx, ir, options)
	if err != nil || !roundTrip {
		return module, err
	}
	if ir, err = translator.ToLLVM(ctx, module, translator.LLVMOptions{}); err != nil {
		return nil, fmt.Errorf("back to LLVM IR: %w", err)
	}
	if module, err = translator.ToSPIRV(ctx, ir, options); err != nil {
		return nil, fmt.Errorf("to SPIR-V again: %w", err)
	}
	return module, nil
}

func (p *program) runTests(launch Launcher, d *host.Device, printed io.Reader, strict bool) error {
	var failures []error
	ran := 0
	for _, t := range p.tests {
		groupSize := 1.0
		for _, size := range t.local {
			groupSize *= float64(size)
		}
		if groupSize > float64(d.MaxWorkGroupSize) {
			continue
		}
		ran++
		if err := t.run(launch, printed, strict); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", t.name, err))
		}
	}
	// A feature that one test lacks must not hide another's wrong result.
	wrong := slices.DeleteFunc(slices.Clone(failures), func(err error) bool { return errors.Is(err, errors.ErrUnsupported) })
	switch {
	case len(wrong) > 1:
		return fmt.Errorf("%w (and %d more of %d tests)", wrong[0], len(wrong)-1, ran)
	case len(wrong) == 1:
		return wrong[0]
	case ran == 0 && len(p.tests) > 0:
		return skipError("needs larger work-groups")
	}
	return errors.Join(failures...)
}

// unwritten fills outputs, so that a kernel cannot pass by storing nothing where zero is expected.
const unwritten = 0xA5

func (t *test) run(launch Launcher, printed io.Reader, strict bool) error {
	args := make([]Arg, t.argumentCount())
	for index := range args {
		in, out := t.in[index], t.out[index]
		if out != nil && (in == nil || in.Data == nil) {
			args[index] = out.Arg
			args[index].Data = bytes.Repeat([]byte{unwritten}, len(out.Data))
		} else {
			args[index] = in.Arg
			args[index].Data = slices.Clone(in.Data)
		}
	}
	if _, err := io.Copy(io.Discard, printed); err != nil {
		return err
	}
	if err := launch(t.kernel, host.Range{Global: t.global, Local: t.local, Offset: t.offset}, args); err != nil {
		return err
	}
	output, err := io.ReadAll(printed)
	if err != nil {
		return err
	}
	err = t.verify(args, string(output), strict)
	switch {
	case !t.expectFail:
		return err
	case err == nil:
		return errors.New("the results are as given, but expect_test_fail is set")
	}
	return nil
}

func (t *test) verify(args []Arg, output string, strict bool) error {
	for _, index := range slices.Sorted(maps.Keys(t.out)) {
		if err := t.out[index].compare(args[index].Data, strict); err != nil {
			return fmt.Errorf("argument %d: %w", index, err)
		}
	}
	var lines []string
	for line := range strings.Lines(output) {
		lines = append(lines, strings.TrimSpace(line))
	}
	slices.Sort(lines)
	if want := slices.Sorted(slices.Values(t.printed)); want != nil && !slices.Equal(lines, want) {
		return fmt.Errorf("printed %q, expected %q", lines, want)
	}
	return nil
}
