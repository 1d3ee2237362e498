package pointers

import (
	"cmp"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// resultPointee returns what the result of a builtin points to.
func (t *typer) resultPointee(v *ir.Value) *ir.Type {
	if v.Operation().Pointee == ir.PointsToMatrix {
		return v.Elem.Component()
	}
	return cmp.Or(v.Elem, t.module.Types.I8)
}

// operandPointee returns what SPIR-V needs a builtin's pointer operand to point to, or nil if any type will do.
func (t *typer) operandPointee(v *ir.Value, position int) *ir.Type {
	if v.Operation().Pointee == ir.PointsToMatrix { // the chain may lead through the structs around it
		return nil
	}
	return t.module.PointeeOf(v, position)
}
