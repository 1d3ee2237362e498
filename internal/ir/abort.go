package ir

// AbortIntrinsic is a trap with a message of any type, as SPV_KHR_abort has it.
const AbortIntrinsic = "llvm.spv.abort"

// IsTrap reports whether f, which may be nil, is an intrinsic that never returns.
func (f *Function) IsTrap() bool { return f != nil && isTrap(f.Intrinsic) }

// IsTrapName is [Function.IsTrap] for a function's full name.
func IsTrapName(name string) bool { return isTrap(intrinsicOf(name)) }

func isTrap(intrinsic string) bool {
	return intrinsic == "llvm.trap" || intrinsic == "llvm.ubsantrap" || intrinsic == AbortIntrinsic
}

// Abort adds a call of [AbortIntrinsic].
func (b *Builder) Abort(message *Value) *Value {
	return b.Intrinsic(AbortIntrinsic, []*Type{message.Type}, b.Types.Void, message)
}

// FinalTrap returns the call of a trap with which a block ends, but for its unreachable, or nil.
func (b *Block) FinalTrap() *Value {
	if count := len(b.Instrs); count > 1 && b.Instrs[count-1].Op == OpUnreachable && b.Instrs[count-2].Callee().IsTrap() {
		return b.Instrs[count-2]
	}
	return nil
}
