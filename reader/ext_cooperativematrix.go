package reader

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// SPV_KHR_cooperative_matrix: LLVM can only pass a matrix around, so all arithmetic on one is a builtin.

// matrixType takes the ids of the constants that give its shape.
func (d *decoder) matrixType(name string, component *ir.Type, ids []uint32) *ir.Type {
	if !component.IsInt() && !component.IsFloat() {
		d.reject("a matrix cannot hold %s", component)
	}
	values := make([]uint32, len(ids))
	for i, id := range ids {
		values[i] = d.constantWord(id)
	}
	return d.types.Target(name, []*ir.Type{component}, values)
}

// matrixFill returns the one constituent that a matrix is built from.
func (d *decoder) matrixFill(t *ir.Type, ids []uint32) *ir.Value {
	if len(ids) != 1 {
		d.reject("a matrix is built from one value, not %d", len(ids))
	}
	return d.typedValue(ids[0], t.Fields[0])
}

// matrixComponent ends an access chain whose last index selects a component. The others, in path, lead to the matrix.
func (d *decoder) matrixComponent(t, elem, matrix *ir.Type, path []*ir.Value, index *ir.Value) *ir.Value {
	if slices.ContainsFunc(path, func(v *ir.Value) bool { return v.Type.IsVector() }) {
		d.reject("it cannot index matrices with vectors")
	}
	address := path[0]
	if d.needResult(t, address.Type); len(path) > 2 || !path[1].IsZero() {
		address = d.b.GEP(elem, address, path[1:]...)
	}
	return d.operate(ir.Core(spv.OpAccessChain), t, matrix, address, index)
}
