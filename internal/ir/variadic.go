package ir

// NextArgument is our intrinsic for LLVM's instruction va_arg. It takes the address of the list.
const NextArgument = "llvm.va_arg"

// DeclareNextArgument returns the overload of [NextArgument] for a result and a list. It is safe in parallel work.
func (m *Module) DeclareNextArgument(result, list *Type) *Function {
	return m.Declare(IntrinsicName(NextArgument, list, result), m.Types.Func(result, []*Type{list}, false), nil)
}
