package openclc

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// maxSunkSteps is how many steps of an address are written out again at each access.
const maxSunkSteps = 3

// sinkAddresses computes the address of each load and store right before it, as people write it. An optimizer has often
// hoisted them. A driver for CPUs would then have to keep each for every work-item, from one barrier to the next.
func sinkAddresses(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch v.Op {
		case ir.OpLoad:
			v.Args[0] = addressAgain(b, v.Args[0], v.Type)
		case ir.OpStore:
			v.Args[1] = addressAgain(b, v.Args[1], v.Args[0].Type)
		}
		return v
	})
}

func addressAgain(b *ir.Builder, address *ir.Value, accessed *ir.Type) *ir.Value {
	var steps []*ir.Value // the last one first
	for ; address.Op == ir.OpGEP && len(steps) < maxSunkSteps && address.Attached(wasVariable) == nil; address = address.Args[0] {
		steps = append(steps, address)
	}
	mayStray := func(step *ir.Value) bool { return !step.Has(ir.FlagInBounds) }
	if len(steps) > 1 && slices.ContainsFunc(steps[1:], mayStray) {
		return inOneStep(b, address, steps, accessed)
	}
	for _, step := range slices.Backward(steps) {
		args := []*ir.Value{address}
		for _, index := range step.Args[1:] {
			args = append(args, indexAgain(b, index))
		}
		address = b.Like(step, step.Type, args...)
	}
	return address
}

// indexAgain repeats the widening of an index, which C does by itself.
func indexAgain(b *ir.Builder, index *ir.Value) *ir.Value {
	if index.Op == ir.OpSExt || index.Op == ir.OpZExt {
		return b.Cast(index.Op, index.Args[0], index.Type)
	}
	return index
}

// inOneStep adds up steps of which some may leave the object, as C does not allow. The last address is accessed, so it
// lies inside.
func inOneStep(b *ir.Builder, base *ir.Value, steps []*ir.Value, accessed *ir.Type) *ir.Value {
	layout, size := b.Func.Module.Layout, b.Func.Module.SizeType()
	var (
		indices []*ir.Value
		strides []uint64
		fixed   uint64
	)
	for _, step := range slices.Backward(steps) {
		fixed += layout.Steps(step, func(index *ir.Value, stride uint64) {
			indices, strides = append(indices, index), append(strides, stride)
		})
	}
	unit := int64(layout.Size(accessed))
	if unit == 0 || slices.ContainsFunc(append(strides, fixed), func(bytes uint64) bool { return int64(bytes)%unit != 0 }) {
		accessed, unit = b.Types.I8, 1
	}
	total := ir.Null(size)
	for i, index := range indices {
		total = b.Add(total, b.Mul(b.Resize(indexAgain(b, index), size, true), ir.Int(size, int64(strides[i])/unit)))
	}
	return b.GEP(accessed, base, b.Add(total, ir.Int(size, int64(fixed)/unit)))
}

// decays reports whether a cast is from a pointer to an array to one to its first element, which C needs no cast for.
func decays(v *ir.Value) bool {
	if v.Op != ir.OpBitcast || !v.Type.IsPointer() {
		return false
	}
	from := v.Args[0].Type.Elem
	return from != nil && from.Kind == ir.KindArray && from.Elem == v.Type.Elem
}
