package spirvmodule

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/extension"
)

// ExtensionByName returns the present name of a known extension.
func ExtensionByName(name string) (present string, ok bool) {
	if _, inGrammar := slices.BinarySearch(grammarExtensions[:], name); inGrammar {
		return name, true
	}
	if row, found := extension.Find(name); found && row.Support >= extension.Read {
		return row.Name, true
	}
	return "", false
}

// Extensions returns the sorted names of the known extensions in a new slice.
func Extensions() []string {
	names := slices.Clone(grammarExtensions[:])
	for _, row := range extension.All() {
		if row.Support >= extension.Read {
			names = append(names, row.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
