package legalize

import (
	"context"
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/spaces"
)

// routeCasts replaces the illegal casts that are left, in bodies and in initializers.
func (w *worker) routeCasts(ctx context.Context, m *ir.Module) {
	if len(w.moved) == 0 && !w.initializersCast && !w.isLeft(needCasts) && !slices.ContainsFunc(m.Functions, takesFlatBuffer) {
		return
	}
	if w.usesFlatSpace(m) {
		flatten(ctx, m)
		w.legalizeBodies(ctx)
	}
	w.finishing(needCasts, (*worker).routeBodyCasts)(ctx, m)
	folded := ir.ConstantMap{Replace: foldConstantCast}
	routed := ir.ConstantMap{Replace: w.routeConstant}
	for i := 0; i < len(m.Globals); i++ { // twins join the list
		if g := m.Globals[i]; g.Init != nil && g.Section != metadataSection {
			g.Init = routed.Of(folded.Of(g.Init))
		}
	}
}

func (w *worker) routeBodyCasts(f *ir.Function) {
	twins := w.castFromTwins(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case twins[v] != nil:
			b.Append(twins[v])
		case v.Op == ir.OpAddrSpaceCast && v.Args[0].Type == v.Type:
			return v.Args[0]
		case isIllegalCast(v):
			return w.routeCast(builder{b}, v)
		}
		return v
	})
	f.RemoveDead(func(v *ir.Value) bool { return v.Op.IsPure() && v.Type.IsPointer() })
}

// leavesConstant reports whether v is a cast out of the constant space for which a variable's twin would do.
func leavesConstant(v *ir.Value) bool {
	return v.Op == ir.OpAddrSpaceCast && v.Type.IsPointer() && v.Args[0].Type.Space == ir.SpaceConstant &&
		(v.Type.Space == ir.SpaceGeneric || v.Type.Space.IsGlobal())
}

// castFromTwins makes each such cast start from the twins of the variables that it may point to. It returns, for the
// instructions in between, copies that are in no block yet.
func (l *legalizer) castFromTwins(f *ir.Function) map[*ir.Value]*ir.Value {
	global, twins := l.m.Types.Pointer(ir.SpaceGlobal), map[*ir.Value]*ir.Value{}
	for cast := range f.Instructions() {
		if !leavesConstant(cast) {
			continue
		}
		for work := []**ir.Value{&cast.Args[0]}; len(work) > 0; work = work[1:] {
			switch pointer := *work[0]; {
			case twins[pointer] != nil:
			case isNowhere(pointer):
				twins[pointer] = pointer.Retyped(global, nil)
			case pointer.Op == ir.OpGlobal && isFixed(pointer.Global()):
				twins[pointer] = l.globalTwin(pointer.Global())
			case len(spaces.Sources(pointer)) > 0:
				twin := f.Copy(pointer)
				twin.Type, twins[pointer] = global, twin
				for i := range spaces.Sources(twin) {
					work = append(work, &spaces.Sources(twin)[i])
				}
			default:
				refuseCast(ir.SpaceConstant, cast.Type.Space)
			}
			*work[0] = twins[*work[0]]
		}
	}
	return twins
}

// routeCast sends a cast through the generic space.
func (l *legalizer) routeCast(b builder, cast *ir.Value) *ir.Value {
	if isNowhere(cast.Args[0]) {
		return cast.Args[0].Retyped(cast.Type, nil)
	}
	l.checkRoute(cast)
	generic := b.Types.Like(cast.Type, b.Types.Pointer(ir.SpaceGeneric))
	return b.Cast(ir.OpAddrSpaceCast, b.Cast(ir.OpAddrSpaceCast, cast.Args[0], generic), cast.Type)
}

func refuseCast(from, to ir.Space) {
	fault.Refuse("a pointer is cast from address space %d to %d, which SPIR-V cannot do: keep it in its own space", from, to)
}

// checkRoute refuses a cast that would not reach the same memory by way of the generic space.
func (l *legalizer) checkRoute(cast *ir.Value) {
	from, to := cast.Args[0].Type.Scalar().Space, cast.Type.Scalar().Space
	if root, _ := rootOf(cast.Args[0]); l.wasIn(ir.SpaceLocal, root.Global()) {
		fault.Refuse("the address of %q escapes, and SPIR-V cannot initialize local memory: declare it global or constant", root.Global().Name)
	}
	if from == ir.SpaceConstant || to == ir.SpaceConstant {
		refuseCast(from, to)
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

// routeConstant is [worker.routeBodyCasts] for a constant.
func (l *legalizer) routeConstant(c *ir.Value) *ir.Value {
	if !isIllegalCast(c) {
		return c
	}
	if root, steps := rootOf(c.Args[0]); leavesConstant(c) && root.Op == ir.OpGlobal && isFixed(root.Global()) {
		return recast(l.globalTwin(root.Global()), steps, c.Type)
	}
	l.checkRoute(c)
	generic := l.m.Types.Like(c.Type, l.m.Types.Pointer(ir.SpaceGeneric))
	return ir.Expr(ir.OpAddrSpaceCast, c.Type, ir.Expr(ir.OpAddrSpaceCast, generic, c.Args[0]))
}
