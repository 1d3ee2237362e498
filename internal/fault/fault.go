// Package fault is how every stage says that it cannot go on.
//
// A stage raises a fault from any depth, and the stage's entry point turns it into an error with [Recover], so that
// the code between the two does not thread errors.
package fault

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// Kind says whose fault it is.
type Kind uint8

// The kinds of fault.
const (
	Invalid     Kind = iota // the input is damaged or breaks its format's rules
	Unsupported             // the input is sound, but we cannot translate it, at least with these options
	Limit                   // the input is past one of our stated limits
	Internal                // we broke one of our own rules
	Option                  // the options are wrong, whatever the input
	Unavailable             // an outside program or library is missing
)

// MaxNesting limits how deep types, constants and inline metadata may nest, so that recursion over them is safe.
const MaxNesting = 2000

// Error is a fault and its place. A place that does not apply is zero.
type Error struct {
	Kind         Kind
	Message      string
	Missing      Missing
	Function     string
	Line, Column int // in text
	Word         int // the offset in SPIR-V
}

func (e *Error) Error() string {
	switch {
	case e.Line > 0:
		return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message)
	case e.Word > 0:
		return fmt.Sprintf("word %d: %s", e.Word, e.Message)
	case e.Function != "":
		return fmt.Sprintf("in function %q: %s", e.Function, e.Message)
	}
	return e.Message
}

// New returns a fault with no place yet.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Reject raises an [Invalid] fault. To give it a place, panic with an [*Error] instead.
func Reject(format string, args ...any) { panic(New(Invalid, format, args...)) }

// Refuse raises an [Unsupported] fault.
func Refuse(format string, args ...any) { panic(New(Unsupported, format, args...)) }

// Exceed raises a [Limit] fault.
func Exceed(format string, args ...any) { panic(New(Limit, format, args...)) }

// passed carries any other error, such as a cancellation, up to Recover.
type passed struct{ err error }

// Check raises err unless it is nil.
func Check(err error) {
	if err != nil {
		panic(passed{err})
	}
}

// Recover, deferred, stores a raised fault in *err. Any other panic becomes an [Internal] fault that names its origin.
func Recover(err *error) {
	switch raised := recover().(type) {
	case nil:
	case *Error:
		*err = raised
	case passed:
		*err = raised.err
	default:
		*err = New(Internal, "internal error at %s: %v; please report it", origin(), raised)
	}
}

// Catch runs work, and returns the fault that it raises.
func Catch(work func()) (err error) {
	defer Recover(&err)
	work()
	return nil
}

// InFunction notes the function in which err arose, unless it has one.
func InFunction(err error, name string) error {
	if found, ok := errors.AsType[*Error](err); ok && found.Function == "" {
		found.Function = name
	}
	return err
}

// origin names the innermost frames of the panic in progress.
func origin() string {
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	var places []string
	for more := true; more && len(places) < 3; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s:%d", frame.File[strings.LastIndexByte(frame.File, '/')+1:], frame.Line))
		}
	}
	return strings.Join(places, " < ")
}
