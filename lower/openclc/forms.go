package openclc

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/optimize"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// wasVariable is attached to a value that its source had a name for, and that so keeps a variable of its own.
const wasVariable = "spirvbridge.variable"

// nameFromDebugInformation names values as their source did, before the debug instructions are dropped. A variable will be
// promoted, so what is stored in it takes its name too.
func nameFromDebugInformation(f *ir.Function) {
	name := func(v *ir.Value, as string) {
		if as != "" && !v.IsConstant() && v.Attached(wasVariable) == nil && (v.Op != ir.OpParam || v.LocalName() == "") {
			v.SetLocalName(as)
			v.Attach(wasVariable, ir.NewTuple())
		}
	}
	for v := range f.Instructions() {
		if v.Op.IsDebug() && len(v.Args) == 1 {
			name(v.Args[0], v.DebugRecord().Variable.Str(ir.FieldName))
		}
	}
	for v := range f.Instructions() {
		if v.Op == ir.OpStore && v.Args[1].Op == ir.OpAlloca && v.Args[1].Attached(wasVariable) != nil {
			name(v.Args[0], v.Args[1].LocalName())
		}
	}
}

// simplifyForms leaves the instructions that C has an operator for.
func (l *lowering) simplifyForms(f *ir.Function) {
	f.SortBlocks()
	optimize.Promote(f)
	optimize.Simplify(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Performs() == spv.OpCopyMemorySized:
			expand.Memcpy(b, v)
			return nil
		case v.Operation().Has(ir.MarksLifetime):
			return nil
		case v.Op == ir.OpExtractElement && !v.Args[1].IsNumber():
			return anyLane(b, v.Args[0], v.Args[1])
		case v.Op == ir.OpInsertElement && !v.Args[2].IsNumber():
			return withAnyLane(b, v.Args[0], v.Args[1], v.Args[2])
		case v.Op == ir.OpLoad && v.Type.Lanes() == 3:
			return loadLanes(b, v)
		case v.Op == ir.OpStore && v.Args[0].Type.Lanes() == 3:
			storeLanes(b, v)
			return nil
		case v.Op == ir.OpICmp:
			comparePointers(v, l.module.SizeType())
		}
		return v
	})
	sinkAddresses(f)
	f.RemoveDead(func(v *ir.Value) bool { return l.effectsOf(v)&^ir.Reads == 0 })
}

func anyLane(b *ir.Builder, vector, index *ir.Value) *ir.Value {
	lane := b.Extract(vector, 0)
	for i := 1; i < vector.Type.Lanes(); i++ {
		lane = b.Select(b.CompareInt(ir.IntEQ, index, int64(i)), b.Extract(vector, i), lane)
	}
	return lane
}

func withAnyLane(b *ir.Builder, vector, lane, index *ir.Value) *ir.Value {
	lanes := b.Lanes(vector)
	for i := range lanes {
		lanes[i] = b.Select(b.CompareInt(ir.IntEQ, index, int64(i)), lane, lanes[i])
	}
	return b.Compose(vector.Type, lanes...)
}

// laneAccess returns the address and alignment of one lane of an access. C would access a vector of three as one of four.
func laneAccess(b *ir.Builder, access, address *ir.Value, t *ir.Type, lane int) (*ir.Value, uint64) {
	size := b.Func.Module.Layout.Size(t)
	align := size
	if access.Align() != 0 {
		align = min(size, access.Align())
	}
	return b.GEP(t, address, b.I32(int64(lane))).With(ir.FlagInBounds), align
}

func loadLanes(b *ir.Builder, load *ir.Value) *ir.Value {
	lanes := make([]*ir.Value, load.Type.Len)
	for i := range lanes {
		address, align := laneAccess(b, load, load.Args[0], load.Type.Elem, i)
		lanes[i] = b.Load(load.Type.Elem, address, align).With(load.Flags)
	}
	return b.Compose(load.Type, lanes...)
}

func storeLanes(b *ir.Builder, store *ir.Value) {
	for i, lane := range b.Lanes(store.Args[0]) {
		address, align := laneAccess(b, store, store.Args[1], lane.Type, i)
		b.Store(lane, address, align).With(store.Flags)
	}
}

// comparePointers tests the pointers themselves for equality, where legal IR compares their numbers.
func comparePointers(v *ir.Value, size *ir.Type) {
	x, y := v.Args[0], v.Args[1]
	if v.Predicate() != ir.IntEQ && v.Predicate() != ir.IntNE || x.Op != ir.OpPtrToInt || x.Type != size {
		return
	}
	switch {
	case y.IsInt(0):
		v.Args[0], v.Args[1] = x.Args[0], ir.Null(x.Args[0].Type)
	case y.Op == ir.OpPtrToInt && y.Args[0].Type == x.Args[0].Type:
		v.Args[0], v.Args[1] = x.Args[0], y.Args[0]
	}
}

// keepNaNsAsBits gives integers in the place of floats to the variables whose initializer has a NaN, for whose payload C
// has no constant.
func keepNaNsAsBits(m *ir.Module) {
	asBits := ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		if t.IsFloat() {
			return m.Types.Int(t.Bits)
		}
		return nil
	})
	constants := ir.ConstantMap{Replace: func(c *ir.Value) *ir.Value {
		switch t := asBits.Of(c.Type); {
		case t == c.Type:
			return c
		case c.Op == ir.OpConstFloat:
			return ir.FromBits(t, c.Imm)
		default:
			return c.Retyped(t, nil)
		}
	}}
	for _, g := range m.Globals {
		if g.Init != nil && holdsNaN(g.Init) {
			g.Elem, g.Init = asBits.Of(g.Elem), constants.Of(g.Init)
		}
	}
}

func holdsNaN(c *ir.Value) bool {
	if c.Op == ir.OpConstData && c.Type.Elem.IsFloat() {
		for i := range c.Type.Len {
			if holdsNaN(c.Member(i)) {
				return true
			}
		}
	}
	return c.Op == ir.OpConstFloat && math.IsNaN(c.Float64()) || c.Op == ir.OpConstAggregate && slices.ContainsFunc(c.Args, holdsNaN)
}
