package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const abortExtension = "SPV_KHR_abort"

// aborts reports whether calls of f are left to [encoder.abort]. Legalization has then put each at the end of its block.
func (w *writer) aborts(f *ir.Function) bool { return f.IsTrap() && w.target.Allows(abortExtension) }

// abort begins the terminator for a trap. One with no message of its own gets all ones.
func (e *encoder) abort(trap *ir.Value) {
	types := e.w.module.Types
	message := ir.Int(types.I32, -1)
	if args := trap.CallArgs(); len(args) == 1 {
		message = args[0]
	}
	e.needs.AddCapability(spv.CapabilityAbortKHR)
	t, id := e.typeID(message.Type), e.value(message)
	e.body.begin(spv.OpAbortKHR).ids(t, id)
}
