package legalize

import (
	"fmt"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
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

// legalizeSpaceCasts removes the casts that SPIR-V lacks. Whatever only reads or writes through one uses the pointer from
// before the cast. The casts that other uses keep alive are then routed.
func (w *worker) legalizeSpaceCasts(f *ir.Function) {
	for range 3 { // a cast of a cast is folded in one round, and its uses in the next
		bypassCasts(f)
		f.RemoveDead(func(v *ir.Value) bool { return v.Op.IsPure() && v.Type.IsPointer() })
	}
	copies := map[*ir.Global]*ir.Value{}
	w.rewrite(f, needCasts, func(b builder, cast *ir.Value) *ir.Value { return w.routeCast(b, cast, copies) })
}

// pointerOperands returns the operands of which v is one, or lies at an offset from one.
func pointerOperands(v *ir.Value) []*ir.Value {
	switch {
	case !v.Type.IsPointer():
		return nil
	case v.Op == ir.OpGEP || v.Op == ir.OpBitcast:
		return v.Args[:1]
	case v.Op == ir.OpSelect:
		return v.Args[1:]
	case v.Op == ir.OpPhi:
		return v.Args
	}
	return nil
}

// castOrigins finds the pointers that come only from illegal casts out of one space, and gives the type before the cast.
func castOrigins(f *ir.Function) map[*ir.Value]*ir.Type {
	origins := map[*ir.Value]*ir.Type{}
	for v := range f.Instructions() {
		if isIllegalCast(v) && v.Type.IsPointer() && origins[v.Args[0]] == nil {
			origins[v] = v.Args[0].Type
		}
		for _, arg := range pointerOperands(v) {
			if origins[arg] != nil {
				origins[v] = origins[arg]
			}
		}
	}
	users := map[*ir.Value][]*ir.Value{}
	var mixed []*ir.Value
	for v, origin := range origins {
		for _, arg := range pointerOperands(v) {
			if users[arg] = append(users[arg], v); origins[arg] != origin && !isNowhere(arg) {
				mixed = append(mixed, v)
			}
		}
	}
	for len(mixed) > 0 {
		v := mixed[len(mixed)-1]
		if mixed = mixed[:len(mixed)-1]; origins[v] != nil {
			delete(origins, v)
			mixed = append(mixed, users[v]...)
		}
	}
	return origins
}

// isNowhere reports whether a pointer is null or undefined, which it can be in any space.
func isNowhere(pointer *ir.Value) bool { return pointer.IsUndef() || pointer.Op == ir.OpConstNull }

// bypassCasts computes each pointer that has an origin a second time, in that space, for the users that can take it.
func bypassCasts(f *ir.Function) {
	origins, twins := castOrigins(f), map[*ir.Value]*ir.Value{}
	var made []*ir.Value
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch origin := origins[v]; {
		case origin != nil && v.Op == ir.OpAddrSpaceCast:
			twins[v] = v.Args[0]
		case origin != nil:
			twins[v] = b.Like(v, origin, v.Args...)
			made = append(made, twins[v])
		case slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return twins[arg] != nil }):
			useTwins(b, v, twins)
		}
		return v
	})
	for _, twin := range made {
		operands := pointerOperands(twin)
		for i, arg := range operands {
			operands[i] = twinOf(arg, twin.Type, twins)
		}
	}
}

// twinOf returns a pointer as it is with type t, or nil.
func twinOf(pointer *ir.Value, t *ir.Type, twins map[*ir.Value]*ir.Value) *ir.Value {
	if isNowhere(pointer) {
		return pointer.Retyped(t, nil)
	} else if twin := twins[pointer]; twin != nil && twin.Type == t {
		return twin
	}
	return nil
}

func useTwins(b *ir.Builder, v *ir.Value, twins map[*ir.Value]*ir.Value) {
	use := func(i int, writes bool) {
		if twin := twins[v.Args[i]]; twin != nil && (!writes || twin.Type.Space != ir.SpaceConstant) {
			v.Args[i] = twin
		}
	}
	switch callee := v.Callee(); {
	case v.Op == ir.OpLoad || v.Op == ir.OpAddrSpaceCast:
		use(0, false)
	case v.Op == ir.OpStore:
		use(1, true)
	case v.Op == ir.OpICmp:
		t := pick(twins[v.Args[0]] != nil, twins[v.Args[0]], twins[v.Args[1]]).Type
		if x, y := twinOf(v.Args[0], t, twins), twinOf(v.Args[1], t, twins); x != nil && y != nil {
			v.Args[0], v.Args[1] = x, y
		}
	case v.Op == ir.OpBuiltin:
		if row := v.Operation(); row.Has(ir.AnySpace) {
			for i := range v.Args {
				use(i, row.Types.Operand(i) == ir.AWritable || v.Builtin().Op == spirvmodule.OpAtomicLoad)
			}
		}
	case v.Performs() == spirvmodule.OpCopyMemorySized:
		use(1, true)
		use(2, false)
		types := ir.TypesOf(v.CallArgs())
		v.Elem = b.Types.Func(v.Type, types, false)
		v.Args[0] = &b.Func.Module.Declare(ir.IntrinsicName(callee.Intrinsic, types[:3]...), v.Elem, nil).Value
	case v.Op == ir.OpCall:
		for i, arg := range v.CallArgs() {
			if byval := v.Attributes().OfParam(i).Find("byval"); byval != nil && twins[arg] != nil && arg.Type.Space == ir.SpacePrivate {
				v.Args[1+i] = b.Alloca(byval.Type)
				v.Args[1+i].SetAlign(max(v.Args[1+i].Align(), v.Attributes().OfParam(i).Int("align")))
				builder{b}.copyInto(v.Args[1+i], twins[arg], 1)
			}
		}
	}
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
