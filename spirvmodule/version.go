package spirvmodule

import "fmt"

// Version is a SPIR-V version as a module's header holds it. A later version
// compares greater.
type Version uint32

// The versions of SPIR-V.
const (
	Version10 Version = 0x010000 + iota<<8
	Version11
	Version12
	Version13
	Version14
	Version15
	Version16

	// VersionNone marks what only an extension gives.
	VersionNone Version = 0xFFFFFFFF
)

// String returns the version in the form "1.4".
func (v Version) String() string {
	if v == VersionNone {
		return "none"
	}
	return fmt.Sprintf("%d.%d", uint8(v>>16), uint8(v>>8))
}

// ParseVersion reads a known version in the form "1.4".
func ParseVersion(s string) (Version, bool) {
	if len(s) != 3 || s[:2] != "1." || s[2] < '0' || s[2] > '6' {
		return 0, false
	}
	return Version10 + Version(s[2]-'0')<<8, true
}
