package legalize

import (
	"context"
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

// routeCasts replaces the illegal casts that are left, in bodies and in initializers.
func (w *worker) routeCasts(ctx context.Context, m *ir.Module) {
	if len(w.moved) == 0 && !w.initializersCast && !w.isLeft(needCasts) && !slices.ContainsFunc(m.Functions, takesFlatBuffer) {
		return
	}
	if w.usesFlatSpace(m) {
		flatten(ctx, m)
		w.legalizeBodies(ctx)
	}
	w.finishing(needCasts, func(w *worker, f *ir.Function) { w.rewrite(f, needCasts, w.routeCast) })(ctx, m)
	folded := ir.ConstantMap{Replace: foldConstantCast}
	routed := ir.ConstantMap{Replace: w.routeConstant}
	for i := 0; i < len(m.Globals); i++ { // twins join the list
		if g := m.Globals[i]; g.Init != nil && g.Section != metadataSection {
			g.Init = routed.Of(folded.Of(g.Init))
		}
	}
}

// needsTwin reports whether a cast takes a variable out of the constant space, which no cast may.
func needsTwin(cast, root *ir.Value) bool {
	g, to := root.Global(), cast.Type.Scalar().Space
	return g != nil && isFixed(g) && g.Type.Space == ir.SpaceConstant && (to == ir.SpaceGeneric || to.IsGlobal())
}

func (w *worker) routeCast(b builder, cast *ir.Value) *ir.Value {
	source := cast.Args[0]
	root, steps := rootOf(source)
	switch {
	case isNowhere(root):
		source = root.Retyped(b.Types.Like(root.Type, cast.Type.Scalar()), nil)
	case needsTwin(cast, root):
		source = w.globalTwin(root.Global())
	default:
		w.checkRoute(cast)
		source, steps = b.Cast(ir.OpAddrSpaceCast, source, b.Types.Like(cast.Type, b.Types.Pointer(ir.SpaceGeneric))), nil
	}
	for _, step := range steps {
		source = b.Like(step, b.Types.Like(step.Type, source.Type.Scalar()), append([]*ir.Value{source}, step.Args[1:]...)...)
	}
	return b.Cast(ir.OpAddrSpaceCast, source, cast.Type)
}

// checkRoute refuses a cast that would not reach the same memory by way of the generic space.
func (l *legalizer) checkRoute(cast *ir.Value) {
	from, to := cast.Args[0].Type.Scalar().Space, cast.Type.Scalar().Space
	if root, _ := rootOf(cast.Args[0]); l.wasIn(ir.SpaceLocal, root.Global()) {
		fault.Refuse("the address of %q escapes, and SPIR-V cannot initialize local memory: declare it global or constant", root.Global().Name)
	}
	if from == ir.SpaceConstant || to == ir.SpaceConstant {
		fault.Refuse("a pointer is cast from address space %d to %d, which SPIR-V cannot do: keep it in its own space", from, to)
	}
}

// globalTwin returns a copy, in the global space, of a variable in the constant one. Only the copy's address escapes, so
// a program sees one object.
func (l *legalizer) globalTwin(g *ir.Global) *ir.Value {
	return &l.m.DeclareGlobal(twinName(g), g.Elem, ir.SpaceGlobal, func(twin *ir.Global) {
		twin.Linkage, twin.Constant, twin.Init = ir.Internal, true, g.Init
		twin.SetAlign(g.Align())
	}).Value
}

func twinName(g *ir.Global) string { return fmt.Sprintf("spirvbridge.global.%d.%s", g.ID, g.Name) }

// recast returns a constant that has the GEPs of steps on another base, cast to type t.
func recast(base *ir.Value, steps []*ir.Value, t *ir.Type) *ir.Value {
	for _, step := range steps {
		base = ir.Expr(ir.OpGEP, base.Type, append([]*ir.Value{base}, step.Args[1:]...)...).With(step.Flags)
		base.Elem = step.Elem
	}
	return foldConstantCast(ir.Expr(ir.OpAddrSpaceCast, t, base))
}

// foldConstantCast makes a cast of a constant start from before any illegal cast that leads to it.
func foldConstantCast(c *ir.Value) *ir.Value {
	if c.Op != ir.OpAddrSpaceCast || !c.Type.IsPointer() {
		return c
	}
	switch root, steps := rootOf(c.Args[0]); {
	case c.Args[0].Type == c.Type:
		return c.Args[0]
	case isIllegalCast(root), root.Op == ir.OpAddrSpaceCast && root.Args[0].Op == ir.OpFunction:
		return recast(root.Args[0], steps, c.Type)
	case isNowhere(root) && isIllegalCast(c):
		return recast(root.Retyped(c.Type, nil), steps, c.Type)
	}
	return c
}

// routeConstant is [worker.routeCast] for a constant.
func (l *legalizer) routeConstant(c *ir.Value) *ir.Value {
	if !isIllegalCast(c) {
		return c
	}
	if root, steps := rootOf(c.Args[0]); needsTwin(c, root) {
		return recast(l.globalTwin(root.Global()), steps, c.Type)
	}
	l.checkRoute(c)
	generic := l.m.Types.Like(c.Type, l.m.Types.Pointer(ir.SpaceGeneric))
	return ir.Expr(ir.OpAddrSpaceCast, c.Type, ir.Expr(ir.OpAddrSpaceCast, generic, c.Args[0]))
}
