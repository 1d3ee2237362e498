package translator

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// ErrorKind says why a translation failed.
type ErrorKind uint8

// The kinds of error.
const (
	// Invalid input is damaged, breaks its format's rules, or is of another format.
	Invalid = ErrorKind(fault.Invalid)
	// Unsupported input is sound, but cannot be translated with these options, or at all.
	Unsupported = ErrorKind(fault.Unsupported)
	// TooLarge input is past a limit of ours or of SPIR-V's.
	TooLarge = ErrorKind(fault.Limit)
	// Internal is a fault in this package.
	Internal = ErrorKind(fault.Internal)
	// BadOption is a mistake in the options, whatever the input.
	BadOption = ErrorKind(fault.Option)
	// MissingTool is an outside program or library that is absent, or too old. [Missing.Tool] says which.
	MissingTool = ErrorKind(fault.Unavailable)
)

// Missing is what would let a translation go on. Any one of its parts is enough, and a part that would not help is zero.
type Missing struct {
	// Extension is one to allow, where the options have extensions.
	Extension string
	// Version is the least [SPIRVOptions.MaxVersion] that would do.
	Version spirvmodule.Version
	// Tool is one to install, or to name in the options.
	Tool Tool
	// Setting is another choice to make.
	Setting Setting
}

// Tool is an outside program or library. Its value is its name.
type Tool = fault.Tool

// The tools.
const (
	ToolClang     = fault.Clang
	ToolLLD       = fault.LLD
	ToolLibdevice = fault.Libdevice
	ToolROCm      = fault.ROCm
)

// Setting is a choice of the caller's, other than a version or an extension.
type Setting = fault.Setting

// The settings.
const (
	SettingFromSPIRV         = fault.FromSPIRV         // call a function that reads SPIR-V
	SettingFromLLVM          = fault.FromLLVM          // call a function that reads LLVM IR
	SettingUnknownIntrinsics = fault.UnknownIntrinsics // list the intrinsic in [SPIRVOptions.UnknownIntrinsics]
	SettingOpenCLABI         = fault.OpenCLABI         // choose [OpenCLABI]
	SettingCUDAABI           = fault.CUDAABI           // choose [CUDAABI]
	SettingWavefrontSize     = fault.WavefrontSize     // choose another [AMDGPUOptions.WavefrontSize]
	SettingSpecConstantValue = fault.SpecConstantValue // give the constant a value with [Module.Specialize]
	SettingSpecConstantID    = fault.SpecConstantID    // give an ID that [SpecConstants] lists
)

// Error is the reason why a translation failed, and its place in the input. A place that is not known is zero.
type Error struct {
	Kind ErrorKind
	// Message is one line. It names no flag of any command.
	Message      string
	Function     string
	Line, Column int // in LLVM text or SPIR-V assembly, from 1
	Word         int // the offset in SPIR-V, in words
	Missing      Missing
}

// Error returns the most exact place, and the message.
func (e *Error) Error() string {
	return (&fault.Error{Message: e.Message, Function: e.Function, Line: e.Line, Column: e.Column, Word: e.Word}).Error()
}

// attempt runs a pipeline, and returns what it raises as the package's error.
func attempt[T any](pipeline func() T) (result T, err error) {
	err = fault.Catch(func() { result = pipeline() })
	if inner, ok := errors.AsType[*spirvmodule.Error](err); ok {
		return result, &Error{Kind: Invalid, Message: inner.Message, Word: inner.Offset}
	}
	if inner, ok := errors.AsType[*spirvmodule.SyntaxError](err); ok {
		return result, &Error{Kind: Invalid, Message: oneLine(inner.Message), Line: inner.Line, Column: inner.Column}
	}
	if inner, ok := errors.AsType[*fault.Error](err); ok {
		return result, &Error{ErrorKind(inner.Kind), oneLine(inner.Message), inner.Function, inner.Line, inner.Column, inner.Word, Missing(inner.Missing)}
	}
	return result, err
}

// placed runs a stage that reads input. If that is assembly, a fault's place in words becomes one in its text too.
func placed[T any](input []byte, stage func() T) (result T) {
	err := fault.Catch(func() { result = stage() })
	if inner, ok := errors.AsType[*fault.Error](err); ok && inner.Word > 0 && spirvmodule.IsAssembly(input) {
		inner.Line, inner.Column = spirvmodule.AssemblyPlace(input, inner.Word)
	}
	fault.Check(err)
	return result
}

// oneLine escapes what a name from the input could use to break a message's line or to steer a terminal.
func oneLine(message string) string {
	var line strings.Builder
	for _, r := range message {
		if strconv.IsPrint(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}

// must raises the error of a stage.
func must[T any](result T, err error) T {
	fault.Check(err)
	return result
}

func badOption(format string, args ...any) { panic(fault.New(fault.Option, format, args...)) }
