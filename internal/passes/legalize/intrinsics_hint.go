package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// hintIntrinsic knows the intrinsics that speak to the optimizer, a profiler or a debugger, and compute nothing.
func hintIntrinsic(name string) (shape, expansion) {
	switch name {
	case "donothing", "sideeffect", "pseudoprobe", "fake.use", "prefetch", "invariant.end", "experimental.noalias.scope.decl",
		"codeview.annotation", "debugtrap", "instrprof.increment", "instrprof.increment.step", "instrprof.value.profile",
		"instrprof.cover", "instrprof.timestamp":
		return noResult, func(*intrinsic) *ir.Value { return nil }
	case "annotation", "ssa.copy", "launder.invariant.group", "strip.invariant.group", "threadlocal.address":
		return openShape(ir.Anything, ir.TheType, ir.TheType), func(in *intrinsic) *ir.Value { return in.args[0] }
	case "invariant.start":
		return openShape(ir.Anything, ir.APointer), func(in *intrinsic) *ir.Value { return ir.Null(in.call.Type) }
	case "allow.runtime.check", "allow.ubsan.check", "experimental.widenable.condition":
		return openShape(ir.Anything, ir.ABool), func(in *intrinsic) *ir.Value { return ir.Int(in.call.Type, 1) }
	case "is.constant":
		return closedShape(ir.Anything, ir.ABool, ir.AnyValue), func(in *intrinsic) *ir.Value {
			return ir.Int(in.call.Type, pick[int64](in.args[0].IsConstant() && !in.isComputedMember(in.args[0]), 1, 0))
		}
	case "objectsize": // the answer for an unknown object, which is always allowed
		return openShape(ir.Anything, ir.AnIndex, ir.APointer, ir.AConstant), func(in *intrinsic) *ir.Value {
			return pick(in.args[1].IsZero(), ir.Greatest, ir.Least)(in.call.Type, false)
		}
	case "expect", "expect.with.probability":
		return openShape(ir.Bits, ir.TheType, ir.TheType, ir.TheType), func(in *intrinsic) *ir.Value {
			if t := in.call.Type; !in.ExpectAssume || !isNative(t) && !isBools(t) {
				return in.args[0]
			}
			return in.Builtin(ir.Core(spirvmodule.OpExpectKHR), in.call.Type, in.args[:2]...)
		}
	case "assume":
		return closedShape(ir.Anything, ir.Nothing, ir.ABool), func(in *intrinsic) *ir.Value {
			if !in.ExpectAssume {
				return nil
			}
			return in.Builtin(ir.Core(spirvmodule.OpAssumeTrueKHR), in.call.Type, in.args[0])
		}
	case "var.annotation":
		return openShape(ir.Anything, ir.Nothing, ir.APointer, ir.APointer), func(in *intrinsic) *ir.Value { in.annotate(stripCasts(in.args[0])); return nil }
	case "ptr.annotation":
		return openShape(ir.Anything, ir.TheType, ir.TheType, ir.APointer), func(in *intrinsic) *ir.Value { return in.annotate(in.args[0]) }
	case "trap", "ubsantrap": // those that [worker.unwindTraps] has left are kept
		return noResult, func(in *intrinsic) *ir.Value { return in.Intrinsic(trapIntrinsic, nil, in.Types.Void) }
	}
	return shape{}, nil
}

// annotate decorates a pointer, or a copy of it if it is no instruction, and returns that.
func (in *intrinsic) annotate(pointer *ir.Value) *ir.Value {
	text, ok := ir.StringAt(in.args[1])
	if !ok || !pointer.Type.IsPointer() {
		return pointer
	}
	if pointer.IsConstant() || pointer.Op == ir.OpParam {
		pointer = in.GEP(in.Types.I8, pointer, in.I32(0))
	}
	addUserSemantic(in.Types, pointer, text)
	return pointer
}

func addUserSemantic(types *ir.Types, target *ir.Value, text string) {
	isKnown := func(d ir.Decoration) bool { return d.Kind() == spirvmodule.DecorationUserSemantic && d.Text(0) == text }
	if !slices.ContainsFunc(target.Decorations(), isKnown) {
		target.Decorate(ir.NewDecoration(types, spirvmodule.DecorationUserSemantic).WithText(text))
	}
}
