package fault

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable quotes a name from a module if it holds what a terminal would act on.
func Printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}
