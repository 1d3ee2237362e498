package target

// AuxDataSet names the Khronos translator's instruction set for LLVM attributes and metadata, which has no published grammar.
const AuxDataSet = "NonSemantic.AuxData"

// AuxData is an instruction of that set. Its operands are ids: a string with the symbol's name, a string with the name of
// the attribute or attachment, and then the attribute's value or the attachment's elements.
type AuxData uint32

// The instructions.
const (
	FunctionMetadata AuxData = iota
	FunctionAttribute
	VariableMetadata
	VariableAttribute
)
