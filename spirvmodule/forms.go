package spirvmodule

// Is reports whether data starts as a module does, in any form that [Parse] reads.
func Is(data []byte) bool { return IsBinary(data) || IsText(data) || IsAssembly(data) }

// Parse reads a module that is binary, in the .spt form or in assembly.
func Parse(data []byte) (*Module, error) {
	switch {
	case IsText(data):
		return DecodeText(data)
	case IsAssembly(data):
		return Assemble(data)
	}
	return Decode(data)
}
