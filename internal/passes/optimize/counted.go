package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A countedLoop is left only from its latch. It repeats while a counter, before or after its step, passes a test.
type countedLoop struct {
	*loop
	start, bound *ir.Value
	step         int64
	testsNext    bool
	test         ir.Predicate
}

// asCounted returns nil unless the number of iterations of a loop that is left only at its end can be computed before it starts.
func asCounted(l *loop, home homes) *countedLoop {
	end := l.latch.Terminator()
	if end.Args[0].Op != ir.OpICmp {
		return nil
	}
	tested := end.Args[0].Args[0]
	c := &countedLoop{loop: l, bound: end.Args[0].Args[1], test: end.Args[0].Predicate(), testsNext: tested.Op == ir.OpAdd}
	if l.latch.Succs[0] != l.header {
		c.test = negated[c.test]
	}
	counter := tested
	if c.testsNext {
		counter = tested.Args[0]
	}
	if counter.Op != ir.OpPhi || home.of(counter) != l.header || counter.Type.IsBool() || l.contains(home.of(c.bound)) {
		return nil
	}
	next := incomingFrom(counter, l.latch)
	step, isConstant := constantOperand(next, ir.OpAdd)
	if !isConstant || next.Args[0] != counter || c.testsNext && tested != next {
		return nil
	}
	c.start, c.step = incomingFrom(counter, l.preheader), signed(step, widthOf(next))
	if !c.meetsBound(next.Flags) {
		return nil
	}
	return c
}

// meetsBound reports whether the counter moves towards the bound, and cannot jump over it by wrapping around.
func (c *countedLoop) meetsBound(flags ir.Flags) bool {
	staysInRange := c.step == 1 || c.step == -1 || c.test.IsSigned() && flags&ir.FlagNSW != 0
	switch c.test {
	case ir.IntNE:
		return staysInRange
	case ir.IntULT, ir.IntULE:
		return c.step > 0 && (staysInRange || flags&ir.FlagNUW != 0)
	case ir.IntSLT, ir.IntSLE:
		return c.step > 0 && staysInRange
	case ir.IntUGT, ir.IntUGE, ir.IntSGT, ir.IntSGE:
		return c.step < 0 && staysInRange
	}
	return false
}

// repeats adds code for the number of iterations after the first, which fits the counter's type as an unsigned number.
func (c *countedLoop) repeats(b *ir.Builder) *ir.Value {
	first := c.start
	if c.testsNext {
		first = b.BinaryInt(ir.OpAdd, first, c.step)
	}
	repeats := b.Binary(ir.OpSub, c.bound, first)
	if c.step < 0 {
		repeats = b.Negate(repeats)
	}
	if slices.Contains([]ir.Predicate{ir.IntULT, ir.IntSLT, ir.IntUGT, ir.IntSGT}, c.test) {
		repeats = b.BinaryInt(ir.OpAdd, repeats, -1)
	}
	if c.test != ir.IntNE {
		repeats = b.BinaryInt(ir.OpAdd, b.BinaryInt(ir.OpUDiv, repeats, max(c.step, -c.step)), 1)
		repeats = b.Select(b.Compare(c.test, first, c.bound), repeats, ir.Null(first.Type))
	}
	return repeats
}
