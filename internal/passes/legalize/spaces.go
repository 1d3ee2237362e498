package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/spaces"
)

// canCast reports whether SPIR-V has a cast between two spaces.
func canCast(from, to ir.Space) bool {
	if from == to || from == ir.SpaceCode || to == ir.SpaceCode {
		return true
	} else if from == ir.SpaceGeneric || to == ir.SpaceGeneric {
		return from != ir.SpaceConstant && to != ir.SpaceConstant
	}
	return from.IsGlobal() && to.IsGlobal() && (from == ir.SpaceGlobal || to == ir.SpaceGlobal)
}

func isLegalCast(cast *ir.Value) bool {
	return canCast(cast.Args[0].Type.Scalar().Space, cast.Type.Scalar().Space)
}

func isIllegalCast(v *ir.Value) bool { return v.Op == ir.OpAddrSpaceCast && !isLegalCast(v) }

// illegalCasts is the rule that sees through the casts that SPIR-V lacks.
func illegalCasts() spaces.Rule { return spaces.Rule{Hides: isIllegalCast, Interchangeable: true} }

// bypassCasts makes whatever only reads or writes through a cast that SPIR-V lacks use the pointer from before it.
// The casts whose results escape are left to [worker.routeCasts].
func (w *worker) bypassCasts(f *ir.Function) {
	copyByValueArguments(f)
	for range 3 { // a cast of a cast is folded in one round, and its uses in the next
		if !spaces.Bypass(f, illegalCasts()) {
			break
		}
	}
}

// isNowhere reports whether a pointer is null or undefined, which it can be in any space.
func isNowhere(pointer *ir.Value) bool { return pointer.IsUndef() || pointer.Op == ir.OpConstNull }

// copyByValueArguments gives a call its own copy of each byval argument that is not in private memory.
func copyByValueArguments(f *ir.Function) {
	origins := spaces.Find(f, illegalCasts())
	if origins == nil {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpCall {
			return v
		}
		for i, arg := range v.CallArgs() {
			if isByValue(v, i) && arg.Type.Space == ir.SpacePrivate && origins.Of(arg) != nil {
				v.Args[1+i] = builder{b}.privateCopy(arg, v.Attributes().OfParam(i))
			}
		}
		return v
	})
}

// privateCopy returns a new variable that holds what a byval argument points to.
func (b builder) privateCopy(argument *ir.Value, attributes ir.AttributeSet) *ir.Value {
	variable := b.Alloca(attributes.Pointee())
	variable.SetAlign(max(variable.Align(), attributes.Int("align")))
	if size := b.layout().Size(variable.Elem); size > 0 {
		b.CopyMemory(variable, variable.Align(), argument, 1, ir.FromBits(b.Func.Module.SizeType(), size), false)
	}
	return variable
}

// rootOf returns the pointer from which GEPs alone lead to v, and those GEPs, the first one first.
func rootOf(v *ir.Value) (root *ir.Value, steps []*ir.Value) {
	for ; v.Op == ir.OpGEP || v.Op == ir.OpBitcast; v = v.Args[0] {
		if v.Op == ir.OpGEP {
			steps = append(steps, v)
		}
	}
	slices.Reverse(steps)
	return v, steps
}
