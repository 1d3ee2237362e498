package legalize

import (
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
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
	return canCast(cast.Args[0].Type.Scalar().Space, cast.Type.Scalar().Space) || cast.Args[0].Op == ir.OpFunction
}

func isIllegalCast(v *ir.Value) bool { return v.Op == ir.OpAddrSpaceCast && !isLegalCast(v) }

// illegalCasts is the rule that sees through the casts that SPIR-V lacks.
func illegalCasts() spaces.Rule { return spaces.Rule{Hides: isIllegalCast, Interchangeable: true} }

// legalizeSpaceCasts removes the casts that SPIR-V lacks. Whatever only reads or writes through one uses the pointer from
// before the cast. The casts that other uses keep alive are then routed.
func (w *worker) legalizeSpaceCasts(f *ir.Function) {
	copyByValueArguments(f)
	for range 3 { // a cast of a cast is folded in one round, and its uses in the next
		if !spaces.Bypass(f, illegalCasts()) {
			break
		}
	}
	copies := map[*ir.Global]*ir.Value{}
	w.rewrite(f, needCasts, func(b builder, cast *ir.Value) *ir.Value { return w.routeCast(b, cast, copies) })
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
			attributes := v.Attributes().OfParam(i)
			if byval := attributes.Find("byval"); byval != nil && arg.Type.Space == ir.SpacePrivate && origins.Of(arg) != nil {
				v.Args[1+i] = b.Alloca(byval.Type)
				v.Args[1+i].SetAlign(max(v.Args[1+i].Align(), attributes.Int("align")))
				builder{b}.copyInto(v.Args[1+i], arg, 1)
			}
		}
		return v
	})
}

// copyInto fills a new alloca from memory.
func (b builder) copyInto(variable, from *ir.Value, align uint64) {
	if size := b.layout().Size(variable.Elem); size > 0 {
		b.CopyMemory(variable, variable.Align(), from, align, ir.FromBits(b.Func.Module.SizeType(), size), false)
	}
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

// routeCast replaces a cast whose result escapes. A constant variable is copied into the space that is asked for.
func (w *worker) routeCast(b builder, cast *ir.Value, copies map[*ir.Global]*ir.Value) *ir.Value {
	source, from, to := cast.Args[0], cast.Args[0].Type.Scalar().Space, cast.Type.Scalar().Space
	root, steps := rootOf(source)
	var base *ir.Value
	switch g := root.Global(); {
	case isNowhere(source):
		return source.Retyped(cast.Type, nil)
	case g != nil && isFixed(g) && to == ir.SpacePrivate && w.keepsPrivatePointers(b.Func):
		if copies[g] == nil {
			copies[g] = b.Alloca(g.Elem)
			copies[g].SetAlign(b.alignOf(root, g.Elem))
		}
		base = copies[g]
		b.copyInto(base, root, base.Align())
	case g != nil && isFixed(g) && from == ir.SpaceConstant && (to == ir.SpaceGeneric || to.IsGlobal()):
		base = w.globalTwin(g)
	default:
		w.checkRoute(cast)
		base, steps = b.Cast(ir.OpAddrSpaceCast, source, b.Types.Like(cast.Type, b.Types.Pointer(ir.SpaceGeneric))), nil
	}
	for _, step := range steps {
		base = b.Like(step, base.Type, append([]*ir.Value{base}, step.Args[1:]...)...)
	}
	return b.Cast(ir.OpAddrSpaceCast, base, cast.Type)
}

// checkRoute refuses a cast that would not reach the same memory by way of the generic space.
func (l *legalizer) checkRoute(cast *ir.Value) {
	from, to := cast.Args[0].Type.Scalar().Space, cast.Type.Scalar().Space
	if root, _ := rootOf(cast.Args[0]); l.moved[root.Global()] {
		fault.Refuse("SPIR-V has no place in address space %d for the variable %q, and its address escapes: declare it global or constant",
			to, root.Global().Name)
	} else if from == ir.SpaceConstant || to == ir.SpaceConstant {
		fault.Refuse("a pointer is cast from address space %d to %d, which SPIR-V cannot do: keep it in its own space", from, to)
	}
}

// keepsPrivatePointers reports whether the address of one of f's variables has no way to outlive a call of f.
func (l *legalizer) keepsPrivatePointers(f *ir.Function) bool {
	result := f.Result()
	if returned := f.Attributes().OfParam(0).Find("sret"); returned != nil && returned.Type != nil {
		result = returned.Type
	}
	return f.Kernel != nil || l.privatePointersStay && !holdsPrivatePointer(result)
}

// globalTwin returns a copy, in the global space, of a variable in the constant one.
func (l *legalizer) globalTwin(g *ir.Global) *ir.Value {
	return &l.m.DeclareGlobal(fmt.Sprintf("spirvbridge.global.%d.%s", g.ID, g.Name), g.Elem, ir.SpaceGlobal, func(twin *ir.Global) {
		twin.Linkage, twin.Constant, twin.Init = ir.Internal, true, g.Init
		twin.SetAlign(g.Align())
	}).Value
}

// castConstant returns a constant pointer in another space, by casts that SPIR-V has if there are any.
func (l *legalizer) castConstant(source *ir.Value, t *ir.Type) *ir.Value {
	root, steps := rootOf(source)
	replay := func(base *ir.Value) *ir.Value {
		for _, step := range steps {
			base = ir.Expr(ir.OpGEP, base.Type, append([]*ir.Value{base}, step.Args[1:]...)...).With(step.Flags)
			base.Elem = step.Elem
		}
		return l.castConstant(base, t)
	}
	switch g := root.Global(); {
	case source.Type == t:
		return source
	case isIllegalCast(root):
		return replay(root.Args[0])
	case g != nil && isFixed(g) && source.Type.Space == ir.SpaceConstant && (t.Space == ir.SpaceGeneric || t.Space.IsGlobal()):
		return replay(l.globalTwin(g))
	case isNowhere(source) && !canCast(source.Type.Space, t.Space):
		return source.Retyped(t, nil)
	}
	return ir.Expr(ir.OpAddrSpaceCast, t, source)
}

// routeConstant sends through the generic space a cast that [legalizer.castConstant] has left illegal.
func (l *legalizer) routeConstant(c *ir.Value) *ir.Value {
	if !isIllegalCast(c) {
		return c
	}
	l.checkRoute(c)
	generic := l.m.Types.Like(c.Type, l.m.Types.Pointer(ir.SpaceGeneric))
	return ir.Expr(ir.OpAddrSpaceCast, c.Type, ir.Expr(ir.OpAddrSpaceCast, generic, c.Args[0]))
}
