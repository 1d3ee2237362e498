package mangling

import "github.com/ianlancetaylor/demangle"

// Readable returns a symbol's name as its source had it, for messages. A name that is not mangled stays as it is.
func Readable(name string) string {
	const lengthLog = 10 // substitutions let a short name stand for a huge one
	if len(name) > 1<<(lengthLog+2) {
		return name
	}
	return demangle.Filter(name, demangle.MaxLength(lengthLog))
}
