package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const functionPointers = "SPV_INTEL_function_pointers"

func (w *writer) needFunctionPointers(needs *spv.Requirements, what string) {
	w.target.Require(what, functionPointers)
	needs.AddCapability(spv.CapabilityFunctionPointersINTEL)
}

func (w *writer) functionPointer(f *ir.Value) ref {
	w.needFunctionPointers(&w.needs, "the address of a function")
	return w.declare(spv.OpConstantFunctionPointerINTEL, w.typeID(f.Type), uint32(w.symbol(f)))
}

func (e *encoder) callPointer(v *ir.Value) {
	e.w.needFunctionPointers(&e.needs, "an indirect call")
	e.unknownCode = true
	e.result(spv.OpFunctionPointerCallINTEL, v)
	e.operands(v.Args...).end()
}

func (e *encoder) markIndirect(id ref, attributes ir.AttributeSet) {
	if attributes.Has("referenced-indirectly") && e.w.target.Allows(functionPointers) {
		e.decorate(id, spv.DecorationReferencedIndirectlyINTEL)
	}
}
