package optimize

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// combine replaces instructions with simpler ones, by looking at what computes their operands. Constants end up on the
// right. A rule gives a flag to a new instruction only where the old ones' flags imply it.
func (o *optimizer) combine() {
	c := &combiner{layout: o.layout, known: o.newBitFinder()}
	o.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		c.Builder = b
		if simpler := c.simpler(v); simpler != nil {
			return simpler
		}
		return v
	})
	o.propagateConstants()
}

type combiner struct {
	*ir.Builder
	layout *ir.Layout
	known  *bitFinder
}

// settle adds a new instruction, or what is simpler than it.
func (c *combiner) settle(v *ir.Value) *ir.Value {
	v.Loc = c.Loc
	if simpler := c.simpler(v); simpler != nil {
		return simpler
	}
	return c.Append(v)
}

func (c *combiner) binary(op ir.Op, flags ir.Flags, x, y *ir.Value) *ir.Value {
	return c.settle(c.Func.NewValue(op, x.Type, x, y).With(flags))
}

func (c *combiner) withConstant(op ir.Op, flags ir.Flags, x *ir.Value, y uint64) *ir.Value {
	return c.binary(op, flags, x, ir.FromBits(x.Type, y))
}

func (c *combiner) not(x *ir.Value) *ir.Value { return c.withConstant(ir.OpXor, 0, x, math.MaxUint64) }

func (c *combiner) cast(op ir.Op, x *ir.Value, t *ir.Type) *ir.Value {
	if x.Type == t {
		return x
	}
	return c.settle(c.Func.NewValue(op, t, x))
}

// simpler returns a value to stand for v, for which it has added what is needed; or nil. It may swap v's operands.
func (c *combiner) simpler(v *ir.Value) *ir.Value {
	if constant := evaluate(c.layout, v); constant != nil {
		return constant
	}
	if commutes(v) && v.Args[0].IsConstant() && !v.Args[1].IsConstant() {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	switch {
	case v.Op.IsOnFloats():
		return c.float(v)
	case v.Op.IsBinary():
		return c.arithmetic(v)
	case v.Op.IsCast():
		return c.conversion(v)
	case v.Op == ir.OpICmp:
		return c.comparison(v)
	case v.Op == ir.OpSelect:
		return c.selection(v)
	case v.Op == ir.OpExtractValue:
		return memberOf(v)
	case v.Op == ir.OpGEP:
		return c.address(v)
	}
	return nil
}

func commutes(v *ir.Value) bool {
	return v.Op.IsBitwise() || v.Op == ir.OpAdd || v.Op == ir.OpMul || v.Op == ir.OpFAdd || v.Op == ir.OpFMul
}

// float keeps every result, unless a flag allows another.
func (c *combiner) float(v *ir.Value) *ir.Value {
	x := v.Args[0]
	if v.Op == ir.OpFNeg && x.Op == ir.OpFNeg {
		return x.Args[0]
	}
	if v.Op != ir.OpFDiv || v.Args[1].Uniform() == nil {
		return nil
	}
	divisor := v.Args[1].Uniform()
	fraction, _ := math.Frexp(math.Abs(divisor.Float64()))
	reciprocal := ir.Float(divisor.Type, 1/divisor.Float64())
	// A product with the rounded reciprocal is within 1.5 ulps.
	allowed := fraction == 0.5 || v.Has(ir.FlagReciprocal) || v.AllowedError() >= 2
	if !allowed || !isOrdinary(divisor) || !isOrdinary(reciprocal) || reciprocal.Float64() == 0 || math.IsInf(reciprocal.Float64(), 0) {
		return nil
	}
	return c.Binary(ir.OpFMul, x, ir.FromBits(v.Type, reciprocal.Imm)).With(v.Flags)
}

func isExtension(v *ir.Value) bool { return v.Op == ir.OpZExt || v.Op == ir.OpSExt }

func (c *combiner) conversion(v *ir.Value) *ir.Value {
	x := v.Args[0]
	if !x.Op.IsCast() {
		return nil
	}
	source := x.Args[0]
	switch {
	case v.Op == x.Op && (isExtension(v) || v.Op == ir.OpTrunc || v.Op == ir.OpBitcast), v.Op == ir.OpSExt && x.Op == ir.OpZExt:
		return c.cast(x.Op, source, v.Type)
	case v.Op == ir.OpTrunc && isExtension(x) && widthOf(v) >= widthOf(source):
		return c.cast(x.Op, source, v.Type)
	case v.Op == ir.OpTrunc && isExtension(x):
		return c.cast(ir.OpTrunc, source, v.Type)
	case v.Op == ir.OpAddrSpaceCast && x.Op == v.Op && source.Type == v.Type && x.Type.Space == ir.SpaceGeneric:
		return source
	}
	return nil
}

// The predicates of icmp that hold for swapped operands, and when another does not.
var (
	swapped = [...]ir.Predicate{ir.IntEQ: ir.IntEQ, ir.IntNE, ir.IntULT, ir.IntULE, ir.IntUGT, ir.IntUGE, ir.IntSLT, ir.IntSLE, ir.IntSGT, ir.IntSGE}
	negated = [...]ir.Predicate{ir.IntEQ: ir.IntNE, ir.IntEQ, ir.IntULE, ir.IntULT, ir.IntUGE, ir.IntUGT, ir.IntSLE, ir.IntSLT, ir.IntSGE, ir.IntSGT}
)

func (c *combiner) comparison(v *ir.Value) *ir.Value {
	if v.Args[0].IsConstant() && !v.Args[1].IsConstant() {
		v.Args[0], v.Args[1], v.Imm = v.Args[1], v.Args[0], uint64(swapped[v.Predicate()])
	}
	x, y, p := v.Args[0], v.Args[1], v.Predicate()
	if !ir.Bits.Holds(x.Type) {
		return nil
	}
	switch {
	case c.alwaysHolds(p, x, y):
		return ir.Int(v.Type, -1)
	case c.alwaysHolds(negated[p], x, y):
		return ir.Null(v.Type)
	case p != ir.IntEQ && p != ir.IntNE || !y.IsZero():
		return nil
	case isExtension(x):
		x = x.Args[0]
	}
	switch {
	case widthOf(x) > 1:
		return nil
	case p == ir.IntNE:
		return x
	}
	return c.not(x)
}

func (c *combiner) alwaysHolds(p ir.Predicate, x, y *ir.Value) bool {
	if x == y {
		return slices.Contains([]ir.Predicate{ir.IntEQ, ir.IntUGE, ir.IntULE, ir.IntSGE, ir.IntSLE}, p)
	}
	if p.IsSigned() && (!c.known.isNonNegative(x) || !c.known.isNonNegative(y)) {
		return false
	}
	left, right := c.known.of(x), c.known.of(y)
	switch p {
	case ir.IntNE:
		return left.one&right.zero|left.zero&right.one != 0
	case ir.IntULT, ir.IntSLT:
		return left.greatest() < right.one
	case ir.IntULE, ir.IntSLE:
		return left.greatest() <= right.one
	case ir.IntUGT, ir.IntSGT:
		return left.one > right.greatest()
	case ir.IntUGE, ir.IntSGE:
		return left.one >= right.greatest()
	}
	return false
}

func (c *combiner) selection(v *ir.Value) *ir.Value {
	condition, ifTrue, ifFalse := v.Args[0], v.Args[1], v.Args[2]
	switch {
	case same(ifTrue, ifFalse):
		return ifTrue
	case ifTrue.IsInt(1) && ifFalse.IsInt(0):
		return c.cast(ir.OpZExt, condition, v.Type)
	case ifTrue.IsInt(0) && ifFalse.IsInt(1):
		return c.cast(ir.OpZExt, c.not(condition), v.Type)
	case condition.Op != ir.OpICmp || widthOf(v) < 32:
	case same(ifTrue, condition.Args[0]) && same(ifFalse, condition.Args[1]):
		return c.extreme(condition.Predicate(), ifTrue, ifFalse)
	case same(ifTrue, condition.Args[1]) && same(ifFalse, condition.Args[0]):
		return c.extreme(swapped[condition.Predicate()], ifTrue, ifFalse)
	}
	return nil
}

// extreme returns x if it passes a test against y, and else y.
func (c *combiner) extreme(p ir.Predicate, x, y *ir.Value) *ir.Value {
	switch p {
	case ir.IntSLT, ir.IntSLE:
		return c.Std(spv.OpenCLStdSMin, x, y)
	case ir.IntSGT, ir.IntSGE:
		return c.Std(spv.OpenCLStdSMax, x, y)
	case ir.IntULT, ir.IntULE:
		return c.Std(spv.OpenCLStdUMin, x, y)
	case ir.IntUGT, ir.IntUGE:
		return c.Std(spv.OpenCLStdUMax, x, y)
	}
	return nil
}

// memberOf follows a bounded number of insertions to what an extraction from an aggregate finds, or returns nil.
func memberOf(v *ir.Value) *ir.Value {
	whole, path := v.Args[0], v.Args[1:]
	for range 64 {
		if whole.Op != ir.OpInsertValue {
			return nil
		}
		written := whole.Args[2:]
		shared := min(len(path), len(written))
		switch {
		case !slices.EqualFunc(path[:shared], written[:shared], same):
			whole = whole.Args[0]
		case len(written) > len(path):
			return nil
		case len(written) == len(path):
			return whole.Args[1]
		default:
			whole, path = whole.Args[1], path[shared:]
		}
	}
	return nil
}

// address keeps chains of fixed offsets short.
func (c *combiner) address(v *ir.Value) *ir.Value {
	base := v.Args[0]
	offset, fixed := c.layout.FixedOffset(v)
	if !fixed {
		return nil
	}
	if offset == 0 {
		return base
	}
	if before, fixed := c.layout.FixedOffset(base); fixed && base.Op == ir.OpGEP {
		return c.Offset(base.Args[0], before+offset)
	}
	return nil
}
