// Package version tells which build this is.
package version

import (
	"runtime/debug"
	"strings"
)

const (
	// upcoming is the release that main leads to.
	upcoming = "v0.1.0"
	// archived is replaced with the commit by git archive, as .gitattributes asks.
	archived = "$Format:%h$"
)

// String returns the module's version, which names the commit unless that has a tag. Go records none for go run, or for
// source outside a clone.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version
	} else if !strings.HasPrefix(archived, "$") {
		return upcoming + "-dev+" + archived
	}
	return upcoming + "-dev"
}
