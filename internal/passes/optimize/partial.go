package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A small loop that loads is unrolled this much without a hint, so that several loads are on their way at once.
const (
	usualFactor  = 4
	maxSmallLoop = 40
)

// unrollPartly repeats the body of a counted loop, with one test for all the copies. The iterations that do not fill a
// group run first, in a loop of their own.
func (o *optimizer) unrollPartly() (changed bool) {
	loops := slices.DeleteFunc(findLoops(o.f).loops, func(l *loop) bool { return !l.leavesOnlyAtEnd() || unrollFactor(l) < 2 })
	if len(loops) == 0 {
		return false
	}
	closeLoops(o.f, loops)
	// The test for wrapping may part work-items that the source kept together.
	home, mayDiverge := findHomes(o.f), !dependsOnActiveLanes(o.f)
	for _, l := range loops {
		counted, factor := asCounted(l, home), unrollFactor(l)
		if growth := factor * l.size(); counted != nil && growth <= min(o.growth, unrolledByHint) {
			o.growth -= growth
			u := &unrolling{counted, o.f, factor, &streams{loop: l, home: home}}
			if mayDiverge {
				u.streams.find()
			}
			u.run()
		}
	}
	reorder(o.f)
	return true
}

// closeLoops isolates innermost loops that are left only at their ends. One edge needs no variables, only phis.
func closeLoops(f *ir.Function, loops []*loop) {
	exits := map[*loop]*ir.Block{}
	for _, l := range loops {
		exits[l] = funnel(f, l.exit(), []*ir.Block{l.latch})
	}
	home, innermost, phis := findHomes(f), loops[0].forest.innermost, map[*ir.Value]*ir.Value{}
	added := map[*ir.Block][]*ir.Value{}
	eachUse(f, func(user *ir.Value, operand int, at *ir.Block) {
		v := user.Args[operand]
		if home.of(v) == nil {
			return
		}
		if l := innermost[home.of(v).ID]; exits[l] != nil && !l.contains(at) {
			if phis[v] == nil {
				phis[v] = f.NewValue(ir.OpPhi, v.Type)
				phis[v].AddIncoming(v, l.latch)
				added[exits[l]] = append(added[exits[l]], phis[v])
			}
			user.Args[operand] = phis[v]
		}
	})
	for exit, phis := range added {
		exit.Instrs = append(phis, exit.Instrs...)
	}
}

// unrollFactor leaves out a loop with a collective, since work-items with different counts would no longer meet in it.
func unrollFactor(l *loop) int {
	var effects ir.Effects
	for _, block := range l.blocks {
		for _, v := range block.Instrs {
			effects |= v.Effects()
		}
	}
	count, isHinted := l.hint("unroll.count").Op(1).AsInt()
	switch {
	case l.height > 0 || effects&ir.Convergent != 0 || l.hint("unroll.disable") != nil:
		return 1
	case isHinted:
		return int(min(count, 127)) // which any counter's type holds
	case l.hint("unroll.enable") != nil, effects&ir.Reads != 0 && l.size() <= maxSmallLoop:
		return usualFactor
	}
	return 1
}

// An unrolling is the work on one loop.
type unrolling struct {
	*countedLoop
	f       *ir.Function
	factor  int
	streams *streams
}

func (u *unrolling) run() {
	u.addRemainder()
	u.streams.usePointers(u.f)
	if u.hint("unroll.count") != nil {
		u.latch.Terminator().Attach(ir.AttachLoop, noUnrolling())
	}
	// The loop itself stays as the last copy, the one with the test.
	c, phis := newCloner(u.f, u.blocks), u.header.Phis()
	c.exits = nil
	repeated := c.arriving(u.latch)
	last := funnel(u.f, u.header, []*ir.Block{u.preheader, u.latch})
	carried := last.Phis()
	for range u.factor - 1 {
		last, carried = u.addCopy(c, last, carried, repeated)
		jumpInstead(last, u.header)
	}
	for i, phi := range phis {
		phi.Args = []*ir.Value{carried[i]}
		phi.SetIncoming([]*ir.Block{last})
	}
}

// addRemainder puts a copy of the loop in front of it, which runs until the iterations that are left fill whole groups.
// If an index would wrap around, it runs them all.
func (u *unrolling) addRemainder() {
	c, old := newCloner(u.f, u.blocks), u.preheader
	starts, repeated := c.arriving(old), c.arriving(u.latch)
	old.Instrs = old.Instrs[:len(old.Instrs)-1]
	before, head, tail, after := builderAt(u.f, old), builderAt(u.f, u.f.AddBlock()), builderAt(u.f, u.f.AddBlock()), builderAt(u.f, u.f.AddBlock())

	repeats, factor, i32 := u.repeats(before), int64(u.factor), before.Types.I32
	leftOver := before.Resize(before.BinaryInt(ir.OpURem, repeats, factor), i32, false) // adding one first might overflow
	leftOver = before.BinaryInt(ir.OpURem, before.BinaryInt(ir.OpAdd, leftOver, 1), factor)
	safe := u.streams.neverWrap(before, repeats)
	leftOver, pace := before.Choose(safe, leftOver, before.I32(1)), before.Resize(safe, i32, false)
	before.Branch(before.CompareInt(ir.IntNE, leftOver, 0), head.Block, after.Block)

	phis := make([]*ir.Value, len(starts))
	for i, start := range starts {
		phis[i] = head.Phi(start.Type)
	}
	left := head.Phi(i32)
	head.Jump(u.header)
	last, carried := u.addCopy(c, head.Block, phis, repeated)
	retarget(last, u.header, tail.Block)
	stillLeft := tail.Sub(left, pace)
	tail.Branch(tail.CompareInt(ir.IntNE, stillLeft, 0), head.Block, after.Block).Attach(ir.AttachLoop, noUnrolling())

	join := func(phi, first, later *ir.Value) *ir.Value {
		phi.AddIncoming(first, old)
		phi.AddIncoming(later, tail.Block)
		return phi
	}
	join(left, leftOver, stillLeft)
	for i, phi := range u.header.Phis() {
		join(phis[i], starts[i], carried[i])
		phi.KeepIncoming(func(from *ir.Block) bool { return from != old })
		phi.AddIncoming(join(after.Phi(phi.Type), starts[i], carried[i]), after.Block)
	}
	after.Jump(u.header)
	u.preheader = after.Block
}

func noUnrolling() *ir.Metadata {
	hints := ir.NewSelfTuple(ir.NewTuple(ir.NewString("llvm.loop.unroll.disable")))
	return hints
}
