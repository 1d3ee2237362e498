package legalize

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const functionPointers = "SPV_INTEL_function_pointers"

// checkCalls makes direct the calls of a function under a cast, and refuses those that need function pointers.
func (w *worker) checkCalls(f *ir.Function) {
	for call := range f.Instructions() {
		if call.Op != ir.OpCall || call.Args[0].Op == ir.OpInlineAsm {
			continue
		}
		switch callee := stripCasts(call.Args[0]).Function(); {
		case callee != nil && callee.Signature() == call.Elem:
			call.Args[0] = &callee.Value
		case callee != nil && callee.Intrinsic != "":
			fault.Reject("the intrinsic %q is %s, but is called as %s", callee.Name, callee.Signature(), call.Elem)
		case w.FunctionPointers:
		case callee != nil:
			fault.NeedExtension(functionPointers, "%q is %s, but is called as %s, which needs a corrected declaration or function pointers",
				callee.Name, callee.Signature(), call.Elem)
		default:
			fault.NeedExtension(functionPointers, "an indirect call needs function pointers")
		}
	}
}
