package irtest

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// body builds one function. What the entry block computes is there for all blocks; the rest only for its own.
type body struct {
	*generator
	b         *ir.Builder
	available []*ir.Value
	scope     *ir.Metadata
}

func (g *generator) addBody(f *ir.Function) {
	w := &body{generator: g, b: ir.NewBuilder(f), available: slices.Clone(f.Params)}
	for range g.upTo(5) {
		f.AddBlock()
	}
	if g.debug != nil {
		w.scope = g.debug.describeFunction(f)
	}
	for _, param := range f.Params {
		w.maybeName(param)
	}
	var everywhere []*ir.Value
	atEnd := make([][]*ir.Value, len(f.Blocks))
	for i, block := range f.Blocks {
		if w.b.Block = block; g.oneIn(3) {
			block.Name = g.name()
		}
		for range g.upTo(12) {
			w.instruction()
		}
		w.terminator()
		if atEnd[i] = w.available; i == 0 {
			everywhere = w.available
		}
		w.available = slices.Clone(everywhere)
	}
	w.addPhis(atEnd)
	if len(f.Blocks) > 2 && g.oneIn(2) { // so that the order of the blocks is not that of their IDs
		slices.Reverse(f.Blocks[1:])
	}
}

func (w *body) maybeName(v *ir.Value) {
	if !v.Type.IsVoid() && w.oneIn(4) {
		v.SetLocalName(w.name())
	}
}

func (w *body) value(t *ir.Type) *ir.Value {
	for _, v := range slices.Backward(w.available) {
		if v.Type == t && !w.oneIn(3) {
			return v
		}
	}
	return w.constant(t)
}

func (w *body) flags(allowed ir.Flags) ir.Flags {
	return pick(w.generator, 0, allowed, allowed&ir.Flags(w.random.Uint32()))
}

func (w *body) fastMath(t *ir.Type) ir.Flags {
	if !t.Scalar().IsFloat() {
		return 0
	}
	return w.flags(ir.FlagsFast)
}

func (w *body) instruction() {
	if w.debug != nil {
		w.b.Loc = w.debug.location(w.scope)
	}
	v := pick(w.generator, w.arithmetic, w.arithmetic, w.cast, w.choice, w.vector, w.aggregate, w.memory, w.memory, w.atomic, w.call)()
	if w.maybeName(v); w.oneIn(8) {
		v.Attach("some.note", w.tuple(1))
	}
	if v.Type.IsVoid() {
		return
	}
	if w.available = append(w.available, v); w.debug != nil && w.oneIn(3) {
		w.debug.describeValue(w.b, v)
	}
}

func (w *body) arithmetic() *ir.Value {
	t := w.maybeVector(w.numberType())
	x, y := w.value(t), w.value(t)
	switch {
	case w.oneIn(8):
		return w.b.Emit(ir.OpFreeze, t, x)
	case t.Scalar().IsFloat() && w.oneIn(5):
		return w.b.Emit(ir.OpFNeg, t, x).With(w.fastMath(t))
	case t.Scalar().IsFloat():
		return w.b.Binary(ir.OpFAdd+ir.Op(w.upTo(int(ir.OpFRem-ir.OpFAdd))), x, y).With(w.fastMath(t))
	}
	v := w.b.Binary(ir.OpAdd+ir.Op(w.upTo(int(ir.OpXor-ir.OpAdd))), x, y)
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		v.Flags = w.flags(ir.FlagNUW | ir.FlagNSW)
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		v.Flags = w.flags(ir.FlagExact)
	}
	return v
}

func (w *body) cast() *ir.Value {
	ts, pointer := w.types, w.pointerTo(w.types.I8, ir.SpaceGlobal)
	casts := [...][2]*ir.Type{{ts.I64, ts.I8}, {ts.I1, ts.I32}, {ts.I32, ts.Int(128)}, {ts.Float, ts.I32}, {ts.Half, ts.I64},
		{ts.I16, ts.Float}, {ts.I32, ts.Double}, {ts.Double, ts.Half}, {ts.Float, ts.Double}, {pointer, ts.I64}, {ts.I32, pointer},
		{ts.Float, ts.I32}, {pointer, w.pointerTo(ts.I8, ir.SpaceGeneric)}} // in the order of the operations
	index := w.upTo(len(casts) - 1)
	from := w.maybeVector(casts[index][0])
	return w.b.Emit(ir.OpTrunc+ir.Op(index), ts.Like(from, casts[index][1]), w.value(from))
}

func (w *body) choice() *ir.Value {
	t := w.maybeVector(w.numberType())
	x, y := w.value(t), w.value(t)
	switch {
	case w.oneIn(2):
		return w.b.Select(w.value(pick(w.generator, w.types.I1, w.types.Like(t, w.types.I1))), x, y).With(w.fastMath(t))
	case t.Scalar().IsFloat():
		return w.b.Compare(ir.Predicate(w.upTo(int(ir.FloatTrue))), x, y).With(w.fastMath(t))
	}
	return w.b.Compare(ir.IntEQ+ir.Predicate(w.upTo(int(ir.IntSLE-ir.IntEQ))), x, y)
}

func (w *body) vector() *ir.Value {
	t := w.vectorOf(w.numberType())
	x, index := w.value(t), w.value(w.intType())
	switch w.upTo(2) {
	case 0:
		return w.b.Emit(ir.OpExtractElement, t.Elem, x, index)
	case 1:
		return w.b.Emit(ir.OpInsertElement, t, x, w.value(t.Elem), index)
	}
	mask := make([]int, 1+w.upTo(4))
	for i := range mask {
		mask[i] = w.upTo(2*t.Lanes()) - 1
	}
	return w.b.Shuffle(x, w.value(t), mask)
}

// path returns the indices of some member of t, and its type.
func (w *body) path(t *ir.Type) (indices []*ir.Value, member *ir.Type) {
	for t.IsAggregate() && (indices == nil || w.oneIn(2)) {
		index := w.random.Uint64N(t.Count())
		t, indices = t.Member(index), append(indices, ir.FromBits(w.types.I32, index))
	}
	return indices, t
}

func (w *body) aggregate() *ir.Value {
	t := w.aggregateType(2)
	indices, member := w.path(t)
	if w.oneIn(2) {
		return w.b.Emit(ir.OpExtractValue, member, slices.Insert(indices, 0, w.value(t))...)
	}
	return w.b.Emit(ir.OpInsertValue, t, slices.Insert(indices, 0, w.value(t), w.value(member))...)
}

func (w *body) memory() *ir.Value {
	t := w.dataType(2)
	address := w.value(w.pointerTo(t, w.space()))
	switch w.upTo(3) {
	case 0:
		v := w.b.Emit(ir.OpAlloca, w.pointerTo(t, ir.SpacePrivate)).SetAlign(w.align())
		if v.Elem = t; w.oneIn(4) {
			v.Args = []*ir.Value{ir.Int(w.types.I64, int64(2+w.upTo(9)))}
		}
		return v
	case 1:
		return w.b.Load(t, address, w.align()).With(w.flags(ir.FlagVolatile))
	case 2:
		return w.b.Store(w.value(t), address, w.align()).With(w.flags(ir.FlagVolatile))
	}
	indices, member := w.path(t)
	v := w.b.GEP(t, address, slices.Insert(indices, 0, w.value(w.types.I64))...).With(w.flags(ir.FlagInBounds))
	v.Type = w.pointerTo(member, address.Type.Space)
	return v
}

func (w *body) atomic() *ir.Value {
	t := pick(w.generator, w.types.I32, w.types.I64)
	address, x := w.value(w.pointerTo(t, w.space())), w.value(t)
	atomic := ir.Atomic{Ordering: ir.SeqCst, Scope: pick(w.generator, "", "singlethread", "workgroup", w.text())}
	var v *ir.Value
	switch w.upTo(4) {
	case 0:
		return w.b.Emit(ir.OpFence, w.types.Void).SetAtomic(atomic)
	case 1:
		v, atomic.Ordering = w.b.Emit(ir.OpLoad, t, address), pick(w.generator, ir.Unordered, ir.Acquire)
	case 2:
		v, atomic.Ordering = w.b.Emit(ir.OpStore, w.types.Void, x, address), pick(w.generator, ir.Monotonic, ir.Release)
	case 3:
		v, atomic.RMW = w.b.Emit(ir.OpAtomicRMW, t, address, x), ir.RMW(w.upTo(int(ir.RMWUMin)))
	default:
		v = w.b.Emit(ir.OpCmpXchg, w.types.Struct(false, t, w.types.I1), address, x, w.value(t)).With(w.flags(ir.FlagWeak))
		atomic.Ordering, atomic.Failure = ir.AcqRel, pick(w.generator, ir.Monotonic, ir.Acquire)
	}
	return v.SetAtomic(atomic).SetAlign(8).With(w.flags(ir.FlagVolatile))
}

func (w *body) call() *ir.Value {
	callee := pick(w.generator, w.module.Functions...)
	var args []*ir.Value
	for _, t := range callee.Signature().Fields {
		args = append(args, w.value(t))
	}
	for callee.Signature().Variadic && w.oneIn(2) {
		args = append(args, w.value(w.dataType(1)))
	}
	v := w.b.Call(callee, args...).With(w.fastMath(callee.Result()))
	if w.oneIn(6) {
		v.Args[0] = w.value(callee.Type)
	} else if w.oneIn(2) {
		v.SetAttributes(callee.Attributes())
	}
	return v
}

func (w *body) terminator() {
	f := w.b.Func
	target := func() *ir.Block { return pick(w.generator, f.Blocks[1:]...) }
	switch choice := w.upTo(6); {
	case choice == 0:
		w.b.Emit(ir.OpUnreachable, w.types.Void)
	case (choice == 1 || len(f.Blocks) == 1) && f.Result().IsVoid():
		w.b.Return()
	case choice == 1 || len(f.Blocks) == 1:
		w.b.Return(w.value(f.Result()))
	case choice < 4:
		w.b.Jump(target())
	case choice < 6:
		w.b.Branch(w.value(w.types.I1), target(), target())
	default:
		t := pick(w.generator, w.types.I8, w.types.I64, w.types.Int(128))
		args, succs := []*ir.Value{w.value(t)}, []*ir.Block{target()}
		for i := range w.upTo(4) {
			args, succs = append(args, ir.Int(t, int64(3*i-4))), append(succs, target())
		}
		w.b.Emit(ir.OpSwitch, w.types.Void, args...)
		w.b.Block.Succs = succs
	}
}

// addPhis comes last, so that phis can take values that are defined after them. AtEnd is by block ID.
func (w *body) addPhis(atEnd [][]*ir.Value) {
	f := w.b.Func
	for _, block := range f.Blocks[1:] {
		t := w.types.I32
		if values := pick(w.generator, atEnd...); len(values) > 0 {
			t = pick(w.generator, values...).Type
		}
		phi := f.NewValue(ir.OpPhi, t).With(w.fastMath(t))
		for _, from := range f.Blocks {
			w.available = atEnd[from.ID]
			value := w.value(t)
			for _, succ := range from.Succs {
				if succ == block {
					phi.AddIncoming(value, from)
				}
			}
		}
		if len(phi.Args) > 0 {
			w.maybeName(phi)
			block.Instrs = slices.Insert(block.Instrs, 0, phi)
		}
	}
}
