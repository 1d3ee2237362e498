package spaces

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// ResolveOptions direct [Resolve].
type ResolveOptions struct {
	// Roots are the functions that are called from outside the module.
	Roots []*ir.Value
	// MoveVariables asks that the variables in global memory go to the constant space, and their addresses with them.
	MoveVariables bool
	// Inline inlines the calls of the chosen functions, promotes variables, and removes what the roots no longer reach.
	Inline func(chosen func(*ir.Function) bool)
}

// An Obstacle is why [Resolve] could not give every pointer one space.
type Obstacle struct {
	Function *ir.Function
	// Written is a variable that cannot move, because Function writes to it. If it is nil, Function has a pointer whose
	// space is known only at run time.
	Written *ir.Global
	// isCause says that Function itself writes or chooses, and is not only handed the result.
	isCause bool
}

// Resolve leaves m, which is legal and has only direct calls, with no generic pointer, and as [StoreAsIntegers] does. A
// function whose callers disagree about a space is inlined. If there is an obstacle, m still means what it did.
func Resolve(ctx context.Context, m *ir.Module, options ResolveOptions) *Obstacle {
	if !options.hasWork(m) {
		StoreAsIntegers(ctx, m)
		return nil
	}
	found := follow(ctx, m, options)
	first := found.obstacle()
	if confused := found.confused(); len(confused) > 0 {
		options.Inline(func(f *ir.Function) bool { return confused[f] })
		found = follow(ctx, m, options)
	}
	if found.obstacle() != nil { // a function may also mix up what it only copies
		options.Inline(func(f *ir.Function) bool {
			return f.Result().IsPointer() || slices.ContainsFunc(f.Params, mayHoldAddress)
		})
		found = follow(ctx, m, options)
	}
	if obstacle := found.obstacle(); obstacle != nil {
		if first != nil && first.isCause && first.Written == obstacle.Written { // before its function was inlined
			return first
		}
		return obstacle
	}
	StoreAsIntegers(ctx, m)
	found = follow(ctx, m, options)
	if obstacle := found.obstacle(); obstacle != nil {
		return obstacle
	}
	found.apply()
	return nil
}

func mayHoldAddress(v *ir.Value) bool { return v.Type.IsPointer() || v.Type.IsAggregate() }

// isOpen reports whether the space of a pointer of this type is for the flow to find.
func isOpen(t *ir.Type) bool {
	return t.IsPointer() && (t.Space == ir.SpaceGeneric || t.Space.IsGlobal())
}

func (o ResolveOptions) hasWork(m *ir.Module) bool {
	isVague := func(v *ir.Value) bool { return isOpen(v.Type) && v.Type.Space != ir.SpaceGlobal }
	for _, f := range m.Functions {
		if slices.ContainsFunc(f.Params, isVague) {
			return true
		}
		for v := range f.Instructions() {
			if isVague(v) || slices.ContainsFunc(v.Args, isVague) {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return o.MoveVariables && g.Type.Space.IsGlobal() || g.Init != nil && len(g.Init.Args) > 0
	})
}

// confused returns the functions that have a pointer into several spaces.
func (w *flow) confused() map[*ir.Function]bool {
	confused := map[*ir.Function]bool{}
	for _, b := range w.bodies {
		if b == nil {
			continue
		}
		check := func(t *ir.Type, h *holder) {
			if isOpen(t) && h.isMixed() {
				confused[b.f] = true
			}
		}
		check(b.f.Result(), &b.result)
		for _, param := range b.f.Params {
			check(param.Type, &b.values[param.ID])
		}
		for v := range b.f.Instructions() {
			check(v.Type, &b.values[v.ID])
		}
	}
	return confused
}

func (w *flow) obstacle() *Obstacle {
	if w.lost != nil {
		return &Obstacle{Function: w.lost}
	}
	for _, g := range w.m.Globals {
		if writer := w.memoryOf(&g.Value).writer; w.moves(g) && !g.Constant && writer != nil {
			return &Obstacle{Function: writer, Written: g, isCause: true}
		}
	}
	confused := w.confused()
	var obstacle *Obstacle
	for _, f := range w.m.Functions {
		if confused[f] && (obstacle == nil || !obstacle.isCause) {
			obstacle = &Obstacle{Function: f, isCause: w.bodies[f.ID].choosesSpace()}
		}
	}
	return obstacle
}

// choosesSpace reports whether b has a choice among pointers that are each in one space, but not all in the same.
func (b *body) choosesSpace() bool {
	isMixed := func(v *ir.Value) bool { return !v.IsConstant() && b.values[v.ID].isMixed() }
	for v := range b.f.Instructions() {
		if (v.Op == ir.OpPhi || v.Op == ir.OpSelect) && isOpen(v.Type) && isMixed(v) && !slices.ContainsFunc(v.Args, isMixed) {
			return true
		}
	}
	return false
}
