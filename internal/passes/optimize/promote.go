package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxCopy bounds the bytes of a copy, or of an access to an aggregate, that is taken apart.
const maxCopy = 512

// Promote promotes what it can in f, whose pointers are opaque and whose blocks are sorted. It also removes unused pure
// instructions. Time is linear: variables that would need too many phis stay in memory.
//
// A variable qualifies if its address goes nowhere but into loads, stores and copies at fixed offsets. It is cut into
// cells along those accesses, whatever its declared type, and each cell is then put into SSA form.
func Promote(f *ir.Function) {
	// A variable that held the address of another frees that one when it is promoted.
	for range 3 {
		t := trace(f)
		if slices.ContainsFunc(t.variables, func(v *variable) bool { return v.hasWholes && !v.escapes }) {
			f.Rewrite(t.splitWhole)
			t = trace(f)
		}
		cells := t.cut(f)
		if len(cells) == 0 {
			return
		}
		promote(f, cells)
		f.RemoveDead(func(v *ir.Value) bool { return v.Op.IsPure() || v.Op == ir.OpAlloca })
		if !slices.ContainsFunc(cells, func(c *cell) bool { return c.Type.IsPointer() }) {
			return
		}
	}
}

type variable struct {
	alloca    *ir.Value
	size      uint64
	escapes   bool
	hasWholes bool // it is copied, or accessed as an aggregate
	accesses  []Piece
	cells     []cell
}

// A place is an address inside a variable.
type place struct {
	*variable
	offset uint64
}

type tracer struct {
	layout    *ir.Layout
	places    []place // by ID
	variables []*variable
}

func (t *tracer) placeOf(v *ir.Value) place {
	if v.IsConstant() || int(v.ID) >= len(t.places) {
		return place{}
	}
	return t.places[v.ID]
}

// trace finds how each variable is used.
func trace(f *ir.Function) *tracer {
	t := &tracer{layout: f.Module.Layout}
	for _, v := range f.Blocks[0].Instrs {
		if v.Op == ir.OpAlloca && len(v.Args) == 0 {
			t.variables = append(t.variables, &variable{alloca: v, size: t.layout.Size(v.Elem)})
		}
	}
	if len(t.variables) == 0 {
		return t
	}
	t.places = make([]place, f.ValueCount())
	for _, each := range t.variables {
		t.places[each.alloca.ID].variable = each
	}
	for v := range f.Instructions() {
		if len(v.Args) > 0 && t.placeOf(v.Args[0]).variable != nil {
			if step, fixed := t.layout.FixedOffset(v); fixed {
				t.places[v.ID] = t.places[v.Args[0].ID]
				t.places[v.ID].offset += step
			}
		}
	}
	for v := range f.Instructions() {
		if v.Op.IsDebug() || t.places[v.ID].variable != nil {
			continue
		}
		for i, arg := range v.Args {
			if at := t.placeOf(arg); at.variable != nil && !t.note(at, v, i) {
				at.escapes = true
			}
		}
	}
	return t
}

// note records that a place is an operand of user, and reports whether promotion can deal with that.
func (t *tracer) note(at place, user *ir.Value, operand int) bool {
	whole := func(size uint64) bool {
		at.hasWholes = true
		return size <= maxCopy && at.holds(size)
	}
	if address, accessed := access(user); address == operand {
		if accessed.IsAggregate() {
			return t.layout.Size(accessed) > 0 && whole(t.layout.Size(accessed))
		}
		at.accesses = append(at.accesses, Piece{at.offset, accessed})
		return at.holds(t.layout.StoreSize(accessed))
	}
	if size, ok := copySize(user); ok {
		return whole(size)
	}
	return user.Operation().Has(ir.MarksLifetime)
}

func (at place) holds(size uint64) bool { return at.offset <= at.size && size <= at.size-at.offset }

// access returns which operand of a plain load or store is the address, and the type accessed; or else -1.
func access(v *ir.Value) (address int, accessed *ir.Type) {
	switch {
	case v.Has(ir.FlagVolatile) || v.Imm != 0:
	case v.Op == ir.OpLoad:
		return 0, v.Type
	case v.Op == ir.OpStore:
		return 1, v.Args[0].Type
	}
	return -1, nil
}

func copySize(v *ir.Value) (size uint64, isPlainCopy bool) {
	if v.Performs() != spv.OpCopyMemorySized {
		return 0, false
	}
	return v.Args[3].Imm, v.Args[3].Op == ir.OpConstInt && v.Args[4].IsZero()
}
