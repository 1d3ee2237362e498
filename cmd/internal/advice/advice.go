// Package advice tells the user which flag supplies what an error says is missing.
package advice

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/translator"
)

// Add ends the message of err with the flags that would help, among those that the command has.
func Add(err error, hasFlag func(name string) bool) error {
	missing := missingIn(err)
	var ways []string
	for _, way := range remedies(missing) {
		if hasFlag(way.flag) {
			ways = append(ways, way.words)
		}
	}
	switch {
	case len(ways) == 0:
		return err
	case missing.Tool != "": // its message ends by saying how to install it
		return fmt.Errorf("%w, or %s", err, ways[0])
	}
	return fmt.Errorf("%w: %s", err, strings.Join(ways, ", or "))
}

func missingIn(err error) fault.Missing {
	if failure, ok := errors.AsType[*translator.Error](err); ok {
		return fault.Missing(failure.Missing)
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return failure.Missing
	}
	return fault.Missing{}
}

type remedy struct{ flag, words string }

func remedies(missing fault.Missing) (list []remedy) {
	for _, each := range []struct {
		helps bool
		remedy
	}{
		{missing.Version != 0, remedy{"spirv-max-version", "use --spirv-max-version=" + missing.Version.String()}},
		{missing.Extension != "", remedy{"spirv-ext", "allow it with --spirv-ext=+" + missing.Extension}},
		{missing.Tool == fault.Clang, remedy{"clang", "name one with --clang"}},
		{missing.Tool == fault.Libdevice, remedy{"libdevice", "name the file with --libdevice"}},
		{missing.Tool == fault.ROCm, remedy{"rocm-path", "name the prefix with --rocm-path"}},
		{missing.Setting == fault.FromSPIRV, remedy{"r", "use -r to translate it to LLVM IR"}},
		{missing.Setting == fault.FromLLVM, remedy{"r", "leave out -r to translate it"}},
		{missing.Setting == fault.UnknownIntrinsics, remedy{"spirv-allow-unknown-intrinsics", "--spirv-allow-unknown-intrinsics would keep it as an imported function"}},
		{missing.Setting == fault.OpenCLABI, remedy{"abi", "use --abi opencl"}},
		{missing.Setting == fault.CUDAABI, remedy{"abi", "--abi cuda has no such limit"}},
		{missing.Setting == fault.WavefrontSize, remedy{"wavefront-size", "from gfx10 on, --wavefront-size chooses 32 or 64"}},
		{missing.Setting == fault.SpecConstantValue, remedy{"spec-const", "give it a value with --spec-const"}},
		{missing.Setting == fault.SpecConstantID, remedy{"library", "spirvbridge inspect lists those that it has"}},
		{missing.Setting == fault.SpecConstantID, remedy{"spec-const-info", "--spec-const-info lists those that it has"}},
	} {
		if each.helps {
			list = append(list, each.remedy)
		}
	}
	return list
}
