// Package auxdata numbers the Khronos translator's instruction set for LLVM attributes and metadata, which has no
// published grammar.
package auxdata

// Set is the name under which a module imports it.
const Set = "NonSemantic.AuxData"

// Instruction is one of the set's. Its operands are ids: a string with the symbol's name, a string with the name of
// the attribute or attachment, and then the attribute's value or the attachment's elements.
type Instruction uint32

// The instructions.
const (
	FunctionMetadata Instruction = iota
	FunctionAttribute
	VariableMetadata
	VariableAttribute
)
