package optimize

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A Piece is a scalar or a vector at an offset.
type Piece struct {
	Offset uint64
	Type   *ir.Type
}

// Pieces covers size bytes of a type, from start on, with its own members. Padding and parts of members become integers.
func Pieces(m *ir.Module, t *ir.Type, start, size uint64) (pieces []Piece) {
	at, end := start, start+size
	fill := func(upTo uint64) {
		for at < upTo {
			width := ir.AlignAt(8, at)
			for width > upTo-at {
				width /= 2
			}
			pieces, at = append(pieces, Piece{at - start, m.Types.Int(uint32(8 * width))}), at+width
		}
	}
	var walk func(t *ir.Type, offset uint64)
	walk = func(t *ir.Type, offset uint64) {
		switch stored := m.Layout.StoreSize(t); {
		case stored == 0 || offset+stored <= start:
		case t.IsAggregate():
			first := uint64(0)
			if offset < start && t.Kind == ir.KindArray {
				first = (start - offset) / m.Layout.Size(t.Elem)
			} else if offset < start {
				first = uint64(m.Layout.FieldAt(t, start-offset))
			}
			for i := first; i < t.Count() && offset+m.Layout.Offset(t, i) < end; i++ {
				walk(t.Member(i), offset+m.Layout.Offset(t, i))
			}
		case offset >= start && offset+stored <= end && !t.Scalar().IsBool():
			fill(offset)
			pieces, at = append(pieces, Piece{offset - start, t}), offset+stored
		}
	}
	walk(t, 0)
	fill(end)
	return pieces
}

func (t *tracer) promotable(address *ir.Value) bool {
	at := t.placeOf(address)
	return at.variable != nil && !at.escapes
}

// splitWhole takes apart a copy, or an access to an aggregate, that touches a promotable variable.
func (t *tracer) splitWhole(b *ir.Builder, v *ir.Value) *ir.Value {
	if address, accessed := access(v); address >= 0 && accessed.IsAggregate() && t.promotable(v.Args[address]) {
		if v.Op == ir.OpLoad {
			return t.loadMembers(b, accessed, v.Args[0])
		}
		t.storeMembers(b, v.Args[0], v.Args[1])
		return nil
	}
	size, isCopy := copySize(v)
	if !isCopy {
		return v
	}
	target, source := v.Args[1], v.Args[2]
	model := t.placeOf(target)
	if !t.promotable(target) {
		if !t.promotable(source) {
			return v
		}
		model = t.placeOf(source)
	}
	align := func(operand int, offset uint64) uint64 {
		return ir.AlignAt(max(1, v.Attributes().OfParam(operand).Int("align")), offset)
	}
	for _, piece := range Pieces(b.Func.Module, model.alloca.Elem, model.offset, size) {
		value := b.Load(piece.Type, b.Offset(source, piece.Offset), align(1, piece.Offset))
		b.Store(value, b.Offset(target, piece.Offset), align(0, piece.Offset))
	}
	return nil
}

func (t *tracer) members(whole *ir.Type, visit func(index int, offset uint64)) {
	for i := range whole.Count() {
		if t.layout.Size(whole.Member(i)) > 0 {
			visit(int(i), t.layout.Offset(whole, i))
		}
	}
}

func (t *tracer) alignOf(address *ir.Value) uint64 {
	base, offset := t.layout.Base(address)
	if base.Op != ir.OpAlloca {
		return 1
	}
	return ir.AlignAt(max(1, base.Align()), offset)
}

func (t *tracer) loadMembers(b *ir.Builder, whole *ir.Type, address *ir.Value) *ir.Value {
	if !whole.IsAggregate() {
		return b.Load(whole, address, t.alignOf(address))
	}
	value := ir.Undef(whole)
	t.members(whole, func(i int, offset uint64) {
		value = b.Insert(value, t.loadMembers(b, whole.Member(uint64(i)), b.Offset(address, offset)), i)
	})
	return value
}

func (t *tracer) storeMembers(b *ir.Builder, value, address *ir.Value) {
	if !value.Type.IsAggregate() {
		b.Store(value, address, t.alignOf(address))
		return
	}
	t.members(value.Type, func(i int, offset uint64) { t.storeMembers(b, b.Extract(value, i), b.Offset(address, offset)) })
}

// A cell is a part of a variable that becomes one value.
type cell struct {
	Piece
	alloca  *ir.Value
	initial *ir.Value // what it holds before any store
}

// partition fails if two accesses overlap, and the smaller is not some lanes of the larger.
func (t *tracer) partition(accesses []Piece) (cells []cell, ok bool) {
	slices.SortStableFunc(accesses, func(a, b Piece) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(t.layout.StoreSize(b.Type), t.layout.StoreSize(a.Type)))
	})
	end := uint64(0)
	for _, each := range accesses {
		size := t.layout.StoreSize(each.Type)
		if len(cells) == 0 || each.Offset >= end {
			cells, end = append(cells, cell{Piece: each}), each.Offset+size
		} else if last := cells[len(cells)-1].Piece; each != last && (each.Offset+size > end || !t.isLanesOf(each, last)) {
			return nil, false
		}
	}
	return cells, true
}

func (t *tracer) isLanesOf(part, whole Piece) bool {
	isNumber := func(t *ir.Type) bool { return (t.IsInt() || t.IsFloat()) && t.Bits%8 == 0 }
	lane := t.layout.StoreSize(part.Type.Scalar())
	if !isNumber(part.Type.Scalar()) || !isNumber(whole.Type.Scalar()) {
		return false
	}
	// The whole is then seen as a vector of such lanes, which must have a length that the targets take.
	size := t.layout.StoreSize(whole.Type)
	return (part.Offset-whole.Offset)%lane == 0 && size%lane == 0 &&
		(part.Type.Scalar() == whole.Type.Scalar() || slices.Contains([]uint64{1, 2, 3, 4, 8, 16}, size/lane))
}

// cut gives each cell of the promotable variables an alloca of its own.
func (t *tracer) cut(f *ir.Function) (used []*cell) {
	found := false
	for _, each := range t.variables {
		each.escapes = each.escapes || each.hasWholes
		if !each.escapes {
			cells, ok := t.partition(each.accesses)
			each.cells, each.escapes, found = cells, !ok, found || ok
		}
	}
	if !found {
		return nil
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Operation().Has(ir.MarksLifetime) && t.promotable(v.Args[len(v.Args)-1]) {
			return nil
		}
		address, accessed := access(v)
		if address < 0 || !t.promotable(v.Args[address]) {
			return v
		}
		at := t.placeOf(v.Args[address])
		after, _ := slices.BinarySearchFunc(at.cells, at.offset+1, func(c cell, offset uint64) int { return cmp.Compare(c.Offset, offset) })
		c := &at.cells[after-1]
		if c.alloca == nil {
			c.alloca, c.initial, used = b.Alloca(c.Type), ir.Undef(c.Type), append(used, c)
		}
		if accessed != c.Type {
			c.initial = ir.Null(c.Type) // or the lanes never stored would spoil the others
			return t.accessLanes(b, v, accessed, c, at.offset-c.Offset)
		}
		v.Args[address] = c.alloca
		return v.SetAlign(c.alloca.Align())
	})
	return used
}

func (t *tracer) accessLanes(b *ir.Builder, v *ir.Value, accessed *ir.Type, c *cell, offset uint64) *ir.Value {
	size, laneSize := t.layout.StoreSize(c.Type), t.layout.StoreSize(accessed.Scalar())
	if t.layout.StoreSize(accessed) == size {
		if v.Op == ir.OpLoad {
			return b.Cast(ir.OpBitcast, b.Load(c.Type, c.alloca, 0), accessed)
		}
		return b.Store(b.Cast(ir.OpBitcast, v.Args[0], c.Type), c.alloca, 0)
	}
	first := int(offset / laneSize)
	view := b.Cast(ir.OpBitcast, b.Load(c.Type, c.alloca, 0), b.Types.Vector(accessed.Scalar(), int(size/laneSize)))
	switch {
	case v.Op == ir.OpLoad && !accessed.IsVector():
		return b.Extract(view, first)
	case v.Op == ir.OpLoad:
		mask := make([]int, accessed.Lanes())
		for i := range mask {
			mask[i] = first + i
		}
		return b.Shuffle(view, ir.Undef(view.Type), mask)
	case !accessed.IsVector():
		view = b.Insert(view, v.Args[0], first)
	default:
		for i := range accessed.Lanes() {
			view = b.Insert(view, b.Extract(v.Args[0], i), first+i)
		}
	}
	return b.Store(b.Cast(ir.OpBitcast, view, c.Type), c.alloca, 0)
}
