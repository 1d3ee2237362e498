package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// These are the instructions of SPV_INTEL_variable_length_array.

func (e *encoder) variableLengthArray(v *ir.Value) {
	if v.Type.Elem != nil {
		e.needs.Add(e.result(spv.OpVariableLengthArrayINTEL, v).id(e.value(v.Args[0])).end())
		return
	}
	array := e.temporary(spv.OpVariableLengthArrayINTEL, e.w.module.Types.PointerTo(v.Elem, ir.SpacePrivate), e.value(v.Args[0]))
	e.needs.AddOp(spv.OpVariableLengthArrayINTEL)
	e.result(spv.OpBitcast, v).id(array).end()
}

func (e *encoder) saveMemory(v *ir.Value) { e.needs.Add(e.result(spv.OpSaveMemoryINTEL, v).end()) }

func (e *encoder) restoreMemory(v *ir.Value) {
	e.needs.Add(e.body.begin(spv.OpRestoreMemoryINTEL).id(e.value(v.CallArgs()[0])).end())
}
