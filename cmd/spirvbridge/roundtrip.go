package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/spirvbridge/spirvbridge/cmd/spirvbridge/internal/spvdiff"
	"github.com/spirvbridge/spirvbridge/translator"
)

func roundTripCommand() *cli.Command {
	return &cli.Command{
		Name:      "roundtrip",
		Usage:     "translate SPIR-V to LLVM IR and back, and show what changed in meaning; with --global, run both",
		ArgsUsage: "FILE...",
		Flags:     append(launchFlags(), inputFlags()...),
		Action:    roundTrip,
	}
}

func roundTrip(c *cli.Context) (err error) {
	if c.NArg() == 0 {
		return errors.New("roundtrip takes one file or more; see spirvbridge roundtrip --help")
	}
	var l *launcher
	if slices.ContainsFunc(launchFlags(), func(flag cli.Flag) bool { return c.IsSet(flag.Names()[0]) }) {
		if l, err = newLauncher(c); err != nil {
			return err
		}
	}
	bad := 0
	for _, path := range c.Args().Slice() {
		report, same, err := roundTripFile(c, path, l)
		if err := output(c, report); err != nil {
			return err
		}
		if err != nil && c.NArg() == 1 {
			return err
		} else if err != nil {
			warn(c, err.Error())
		}
		if err != nil || !same {
			bad++
		}
	}
	if bad > 0 {
		return fmt.Errorf("%d of %d files did not come back the same", bad, c.NArg())
	}
	return nil
}

func roundTripFile(c *cli.Context, path string, l *launcher) (report string, same bool, err error) {
	var options translator.SPIRVOptions
	if l != nil {
		options = optionsFor(l.device)
	}
	before, err := readModule(c, path, options)
	if err != nil {
		return "", false, err
	}
	after, err := thereAndBack(c.Context, before)
	if err != nil {
		return "", false, fmt.Errorf("%s: %w", path, err)
	}
	diff, err := spvdiff.Compare(before.Binary(), after.Binary())
	if err != nil {
		return "", false, fmt.Errorf("%s: %w", path, err)
	}
	report, same = path+": same meaning\n", true
	if diff != "" {
		report, same = path+": changed\n"+diff, false
	}
	if l == nil {
		return report, same, nil
	}
	diff, err = l.compareRuns(before, after)
	switch {
	case err != nil:
		return report, false, fmt.Errorf("%s: %w", path, err)
	case diff != "":
		return report + path + ": different results\n" + diff, false, nil
	}
	return report + path + ": same results\n", same, nil
}

func thereAndBack(ctx context.Context, before spirvModule) (spirvModule, error) {
	bitcode, err := before.ToLLVM(ctx, translator.LLVMOptions{})
	if err != nil {
		return spirvModule{}, fmt.Errorf("to LLVM IR: %w", err)
	}
	between, err := translator.Load(ctx, bitcode, translator.LoadOptions{})
	if err != nil {
		return spirvModule{}, fmt.Errorf("reading the LLVM IR: %w", err)
	}
	// With the same version and extensions to choose from, the translator can say things as the module did.
	after, err := writeAndLoad(ctx, between, translator.SPIRVOptions{MaxVersion: before.needs.Version, Extensions: before.needs.Extensions})
	if err != nil {
		return spirvModule{}, fmt.Errorf("back to SPIR-V: %w", err)
	}
	return after, nil
}

// compareRuns launches both modules on the same arguments, and describes the buffers that differ.
func (l *launcher) compareRuns(before, after spirvModule) (diff string, err error) {
	arguments, err := l.arguments(before)
	if err != nil {
		return "", err
	}
	first, err := l.launch(before, arguments)
	if err != nil {
		return "", err
	}
	second, err := l.launch(after, arguments)
	if err != nil {
		return "", fmt.Errorf("after the round trip: %w", err)
	}
	for i := range first.written {
		diff += compareBuffers(&first.written[i], &second.written[i])
	}
	return diff, nil
}

// compareBuffers compares bits, apart from padding and the payloads of NaNs, which drivers are free to choose.
func compareBuffers(a, b *argument) string {
	differing, first := 0, 0
	for offset, scalar := range a.Type.Scalars(a.count()) {
		x, y := scalar.Load(a.data[offset:]), scalar.Load(b.data[offset:])
		if x == y || scalar.IsFloat() && math.IsNaN(scalar.ToFloat(x)) && math.IsNaN(scalar.ToFloat(y)) {
			continue
		}
		if differing++; differing == 1 {
			first = offset / a.Type.Size
		}
	}
	if differing == 0 {
		return ""
	}
	return fmt.Sprintf("%s[%d] was %s, and is %s (%d of %d numbers differ)\n",
		a.Name, first, a.element(first), b.element(first), differing, a.count()*a.Type.Numbers)
}
