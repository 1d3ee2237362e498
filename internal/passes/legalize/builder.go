package legalize

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// builder is [ir.Builder], as the receiver of this package's expansions.
type builder struct{ *ir.Builder }

func (b builder) layout() *ir.Layout { return b.Func.Module.Layout }

func isWord(v *ir.Value) bool { return v.Op == ir.OpConstInt && v.Type.Bits <= 64 }

// integers returns the type that has t's lanes, each an integer of this width.
func (b builder) integers(t *ir.Type, bits uint32) *ir.Type {
	return b.Types.Like(t, b.Types.Int(bits))
}

// loadPart emits the share of a load that lies at an offset.
func (b builder) loadPart(load *ir.Value, t *ir.Type, offset uint64) *ir.Value {
	part := b.Like(load, t, b.Offset(load.Args[0], offset))
	return part.SetAlign(ir.AlignAt(b.alignOf(load, load.Type), offset))
}

// storePart emits the share of a store that lies at an offset.
func (b builder) storePart(store, value *ir.Value, offset uint64) {
	part := b.Like(store, store.Type, value, b.Offset(store.Args[1], offset))
	part.SetAlign(ir.AlignAt(b.alignOf(store, store.Args[0].Type), offset))
}

func (b builder) alignOf(v *ir.Value, t *ir.Type) uint64 { return alignOf(b.layout(), v, t) }

// alignOf returns the alignment that v states, or else the natural one of t.
func alignOf(layout *ir.Layout, v *ir.Value, t *ir.Type) uint64 {
	if v.Align() != 0 {
		return v.Align()
	}
	return layout.Align(t)
}

func collect(count int, each func(i int) *ir.Value) []*ir.Value {
	values := make([]*ir.Value, count)
	for i := range values {
		values[i] = each(i)
	}
	return values
}

func widthOf(x *ir.Value) uint32 { return x.Type.Scalar().Bits }

// wordBits returns the narrowest native width that holds this many bits, or 64 if none does.
func wordBits(bits uint32) uint32 {
	width := uint32(8)
	for width < bits && width < 64 {
		width *= 2
	}
	return width
}

func pick[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// stripCasts returns the pointer that v is under casts and GEPs that add nothing.
func stripCasts(v *ir.Value) *ir.Value {
	for v.Op == ir.OpBitcast || v.Op == ir.OpAddrSpaceCast || v.Op == ir.OpGEP && allZero(v.Args[1:]) {
		v = v.Args[0]
	}
	return v
}

func allZero(values []*ir.Value) bool {
	for _, v := range values {
		if !v.IsZero() {
			return false
		}
	}
	return true
}
