package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *encoder) callAssembly(v *ir.Value) {
	e.w.target.Require("inline assembly", "SPV_INTEL_inline_assembly")
	e.unknownCode = true
	e.result(spv.OpAsmCallINTEL, v).id(e.later(func() ref { return e.w.assembly(v.Args[0].InlineAsm(), v.Elem) }))
	e.needs.Add(e.operands(v.CallArgs()...).end())
}

// assembly declares the text of one call.
func (w *writer) assembly(asm *ir.InlineAsm, signature *ir.Type) ref {
	var triple, operands code
	machine := w.declare(spv.OpAsmTargetINTEL, 0, triple.text(w.module.Triple).words...)
	operands.ids(w.typeID(signature), machine).text(asm.Text).text(asm.Constraints)
	id := w.declareNew(spv.OpAsmINTEL, w.typeID(signature.Elem), operands.words...)
	if asm.SideEffects {
		w.decorate(id, spv.DecorationSideEffectsINTEL)
	}
	return id
}
