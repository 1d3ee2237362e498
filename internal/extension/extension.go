// Package extension is the one table of what we do with each SPIR-V extension.
//
// An extension of Khronos's grammar that has no row is only known by name: a caller may list it and a module may declare
// it, but we never write it, and its instructions are refused.
package extension

import "slices"

// Support says how far we take an extension. Each level includes those before it.
type Support uint8

// The levels.
const (
	Listed  Support = iota // callers may list it, which allows nothing; a module that declares it is refused
	Read                   // a module that uses it becomes canonical IR
	Written                // our output uses it, if allowed
)

// Extension is a row of the table.
type Extension struct {
	// Name is the one that we write.
	Name string
	// Spellings are its other names. Allowing any of them allows it.
	Spellings []string
	Support   Support
	// Without says, for the documentation, what becomes of input that could use it when it is not allowed.
	Without string
	// BuildsOn is an extension that allowing this one allows too.
	BuildsOn string
	// OnlyByName keeps it out of "+all": the core can do without it, and spirv-val or most drivers reject its form.
	OnlyByName bool
}

// All returns the table, which callers must not change.
func All() []Extension { return table[:] }

// Find returns the row that has a name or a spelling.
func Find(name string) (row *Extension, found bool) {
	for i := range table {
		if table[i].Name == name || slices.Contains(table[i].Spellings, name) {
			return &table[i], true
		}
	}
	return nil, false
}

// Name returns the name that we write for any spelling, and other text as it is.
func Name(spelling string) string {
	if row, found := Find(spelling); found {
		return row.Name
	}
	return spelling
}

// IsWritten reports whether a module of ours may ever use an extension.
func IsWritten(name string) bool {
	row, found := Find(name)
	return found && row.Support == Written
}
