// Package version tells which build this is.
package version

import (
	"runtime/debug"
	"strings"
)

// upcoming is the release that main leads to.
const upcoming = "v0.1.0"

// commit is filled in by git archive, as .gitattributes asks, or at link time by packaging/build.
var commit = "$Format:%h$"

// String returns the module's version, which names the commit unless that has a tag. Go records none for go run, in a
// worktree, or for source outside a clone.
func String() string {
	build, ok := debug.ReadBuildInfo()
	switch {
	case ok && strings.HasPrefix(build.Main.Version, "v"):
		return build.Main.Version
	case !strings.HasPrefix(commit, "$"):
		return upcoming + "-dev+" + commit
	}
	return upcoming + "-dev"
}
