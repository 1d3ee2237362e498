// Package expand holds the steps of lowering that do not depend on the target. They work on legalized canonical IR.
//
// [Builtins] offers every builtin to the target first, and expands only those that it declines. What an expansion needs
// in turn is offered in the same way, so a target is asked for a vector operation, then for its lanes, then (for half)
// for the same in float. At the least, a target must lower:
//
//   - for float and double: fma, sqrt, rint, floor, ceil, trunc, ldexp, fmod, remainder, hypot, cbrt, pow, and the
//     exponential, logarithmic, trigonometric (with sinpi and cospi), hyperbolic, error and gamma functions;
//   - for 32 and 64 bits: popcount, OpBitReverse, OpAtomicLoad, OpAtomicStore and OpAtomicCompareExchange;
//   - the variables LocalInvocationId, WorkgroupSize, WorkgroupId, NumWorkgroups and GlobalOffset, each for a constant
//     dimension, and WorkDim;
//   - OpControlBarrier, OpMemoryBarrier, OpGenericCastToPtrExplicit, OpGroupNonUniformBallot, and
//     OpGroupNonUniformShuffle of an i32 by an i32;
//   - printf (see [SplitPrintf]) and images.
//
// A builtin that neither knows is refused by name. Expansions use ordinary instructions freely, on vectors too, and
// need a division that has no flags to be correctly rounded.
package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// A Target is what [Builtins] needs to know of one.
type Target struct {
	// Name is for messages: "PTX".
	Name string
	// SubgroupSize is 32 or 64. Sub-groups are runs of work-items in the order of their linear local ids.
	SubgroupSize int
	// Lower gets a builtin that is in no block. It adds its own code for it and returns the result (for void, any other
	// value); or returns v to keep the builtin; or adds nothing and returns nil to have it expanded.
	Lower func(e *Expander, v *ir.Value) *ir.Value
}

// An Expander is a builder whose builtins are lowered as they are added.
type Expander struct {
	*ir.Builder
	// Origin is the function's own instruction from which the present one derives.
	Origin *ir.Value
	target Target
}

// Builtins lowers every builtin in f, and frem as fmod. It raises faults, and is safe in parallel work.
func Builtins(f *ir.Function, target Target) {
	e := &Expander{target: target}
	lower := e.lower
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		e.Builder, e.Origin, b.Lower = b, v, lower
		if v.Op == ir.OpFRem {
			return e.Std(spv.OpenCLStdFmod, v.Args...)
		}
		if v.Op != ir.OpBuiltin {
			return v
		}
		if result := e.lower(v); result != v {
			return result
		}
		return nil
	})
}

func (e *Expander) lower(v *ir.Value) *ir.Value {
	if result := e.target.Lower(e, v); result == v {
		return e.Append(v)
	} else if result != nil {
		return result
	}
	return e.Expand(v)
}

// again adds v's operation with other types, lowered.
func (e *Expander) again(v *ir.Value, result *ir.Type, args ...*ir.Value) *ir.Value {
	return e.AddBuiltin(e.NewBuiltin(v.Builtin(), result, args...).With(v.Flags))
}

// Expand adds the expansion of v without offering v itself to the target.
func (e *Expander) Expand(v *ir.Value) *ir.Value {
	if v.Type.IsVector() && v.Operation().Has(ir.Lanewise) {
		return e.scalarize(v)
	}
	families := []func(*ir.Value) *ir.Value{e.variable, e.conversion, e.relational, e.bitField, e.atomic, e.group, e.miscellany}
	if v.Builtin().Op == spv.OpExtInst {
		families = []func(*ir.Value) *ir.Value{e.integer, e.vector, e.floatBits, e.twoResults, e.throughFloat, e.common, e.math, e.geometric}
	}
	for _, family := range families {
		if result := family(v); result != nil {
			return result
		}
	}
	RefuseDeviceFeatures(e.target.Name, v.Builtin())
	fault.Refuse("%s (of type %s) is not supported for %s", e.Origin.Builtin(), e.Origin.Type, e.target.Name)
	return nil
}

// RefuseDeviceFeatures refuses a builtin that needs pipes, device-side enqueue or 8-bit floats, which no target has.
func RefuseDeviceFeatures(target string, builtin ir.Builtin) {
	if builtin.Float8 != ir.NoFloat8 {
		fault.Refuse("%s has no 8-bit floats, which this %s converts", target, builtin)
	}
	switch builtin.Op.Info().Class {
	case spv.ClassPipe:
		fault.Refuse("%s has no pipes, which %s needs", target, builtin)
	case spv.ClassDeviceSideEnqueue:
		fault.Refuse("%s has no device-side enqueue, which %s needs", target, builtin)
	}
}

// scalarize does v lane by lane. A pointer operand leads to a vector that takes a second result.
func (e *Expander) scalarize(v *ir.Value) *ir.Value {
	return e.eachLane(v.Type, func(i int) *ir.Value {
		args := make([]*ir.Value, len(v.Args))
		for j, arg := range v.Args {
			if args[j] = e.Lane(arg, i); arg.Type.IsPointer() {
				args[j] = e.GEP(v.Elem.Scalar(), arg, e.I32(int64(i)))
			}
		}
		return e.again(v, v.Type.Elem, args...)
	})
}

// eachLane builds a scalar or a vector from its lanes.
func (e *Expander) eachLane(t *ir.Type, lane func(i int) *ir.Value) *ir.Value {
	if !t.IsVector() {
		return lane(0)
	}
	lanes := make([]*ir.Value, t.Len)
	for i := range lanes {
		lanes[i] = lane(i)
	}
	return e.Compose(t, lanes...)
}

// reduce combines the lanes of x from the first on.
func (e *Expander) reduce(x *ir.Value, combine func(a, b *ir.Value) *ir.Value) *ir.Value {
	total := e.Lane(x, 0)
	for i := 1; i < x.Type.Lanes(); i++ {
		total = combine(total, e.Lane(x, i))
	}
	return total
}

// accumulate adds a loop over the indices below count, which is at least 1, that carries a value, and returns the last.
func (e *Expander) accumulate(count, initial *ir.Value, step func(index, carried *ir.Value) *ir.Value) *ir.Value {
	before, body, after := e.Block, e.Func.NewBlock(), e.Func.NewBlock()
	e.Jump(body)
	e.Start(body)
	index, carried := e.Phi(count.Type), e.Phi(initial.Type)
	result, next := step(index, carried), e.BinaryInt(ir.OpAdd, index, 1)
	index.AddIncoming(ir.Null(count.Type), before)
	index.AddIncoming(next, e.Block)
	carried.AddIncoming(initial, before)
	carried.AddIncoming(result, e.Block)
	e.Branch(e.Compare(ir.IntULT, next, count), body, after)
	e.Start(after)
	return result
}

// is compares floating-point x with a number.
func (e *Expander) is(x *ir.Value, p ir.Predicate, y float64) *ir.Value {
	return e.Compare(p, x, like(x, y))
}

// like returns a floating-point constant of x's type.
func like(x *ir.Value, value float64) *ir.Value { return ir.Float(x.Type, value) }

func pick[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}
