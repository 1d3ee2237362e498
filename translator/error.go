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
)

// Error is the reason why a translation failed, and its place in the input. A place that is not known is zero.
type Error struct {
	Kind ErrorKind
	// Message is one line. Where an option would help, it names the matching flag of llvm-spirv.
	Message      string
	Function     string
	Line, Column int // in LLVM text, from 1
	Word         int // the offset in SPIR-V, in words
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
	} else if inner, ok := errors.AsType[*fault.Error](err); ok {
		return result, &Error{ErrorKind(inner.Kind), oneLine(inner.Message), inner.Function, inner.Line, inner.Column, inner.Word}
	}
	return result, err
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
