// Package cmdline holds what the two commands share: the order of arguments, and input and output files.
package cmdline

import (
	"slices"
	"strings"
)

// FlagsFirst moves flags and their values ahead of the other arguments, since package flag and urfave/cli stop reading
// flags at the first file name. Args does not include the name of the program or subcommand.
func FlagsFirst(args []string, takesValue func(name string) bool) []string {
	var front, files []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			files, i = append(files, args[i+1:]...), len(args)
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			files = append(files, arg)
		case !takesValue(strings.TrimLeft(arg, "-")):
			front = append(front, arg)
		case i+1 == len(args):
			return append(front, arg) // so that the missing value is what is reported
		default:
			front, i = append(front, arg, args[i+1]), i+1
		}
	}
	return slices.Concat(front, []string{"--"}, files)
}
