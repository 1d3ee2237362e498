package openclc

import (
	"cmp"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// mentioned returns the function that an operand is, perhaps after casts, or nil.
func mentioned(operand *ir.Value) *ir.Function {
	for operand.IsConstant() && operand.Op.IsCast() {
		operand = operand.Args[0]
	}
	return operand.Function()
}

func calleesOf(f *ir.Function) (callees []*ir.Function) {
	for v := range f.Instructions() {
		for _, arg := range v.Args {
			if callee := mentioned(arg); callee != nil && !callee.IsDeclaration() {
				callees = append(callees, callee)
			}
		}
	}
	return callees
}

// calleesFirst returns the functions that have bodies, each after those that it calls. It refuses recursion.
func calleesFirst(m *ir.Module) (order []*ir.Function) {
	type frame struct {
		f    *ir.Function
		left []*ir.Function
	}
	entered, finished := make([]bool, len(m.Functions)), make([]bool, len(m.Functions))
	for stack := []frame{{left: slices.DeleteFunc(slices.Clone(m.Functions), (*ir.Function).IsDeclaration)}}; ; {
		top := &stack[len(stack)-1]
		switch {
		case len(top.left) == 0 && top.f == nil:
			return order
		case len(top.left) == 0:
			finished[top.f.ID], order, stack = true, append(order, top.f), stack[:len(stack)-1]
			continue
		}
		next := top.left[0]
		top.left = top.left[1:]
		switch {
		case !entered[next.ID]:
			entered[next.ID], stack = true, append(stack, frame{next, calleesOf(next)})
		case !finished[next.ID]:
			inFunction(next, func() {
				fault.Refuse("no version of OpenCL C has recursion: the targets for NVIDIA's and AMD's GPUs do")
			})
		}
	}
}

// A spaceSet is a set of address spaces, in which the generic one stands for all that it covers.
type spaceSet uint8

func setOf(space ir.Space) spaceSet {
	switch {
	case space == ir.SpaceGeneric:
		return 1<<ir.SpacePrivate | 1<<ir.SpaceGlobal | 1<<ir.SpaceLocal
	case space.IsGlobal():
		return 1 << ir.SpaceGlobal
	}
	return 1 << space
}

func (s spaceSet) has(space ir.Space) bool { return s&setOf(space) != 0 }

// functionFacts are what a function must know of those that it calls, and of those that call it.
type functionFacts struct {
	// shared are the variables in local memory that it, or what it calls, uses.
	shared []*ir.Global
	// punned are the spaces in which one place may be accessed with types that C does not allow to alias.
	punned spaceSet
	// read and written are the types with which it accesses buffers. The host may pass one buffer for several parameters.
	read, written typeSet
}

// A typeSet tells none, one and several apart.
type typeSet struct {
	one     *ir.Type
	several bool
}

func (s *typeSet) add(other typeSet) {
	s.several = s.several || other.several || s.one != nil && other.one != nil && s.one != other.one
	s.one = cmp.Or(s.one, other.one)
}

func gatherFacts(m *ir.Module, order []*ir.Function) []functionFacts {
	facts, callees := make([]functionFacts, len(m.Functions)), make([][]*ir.Function, len(m.Functions))
	initialized := punnedByInitializers(m)
	for _, f := range order {
		own := &facts[f.ID]
		own.punned, callees[f.ID] = initialized, calleesOf(f)
		for v := range f.Instructions() {
			own.note(v)
		}
		for _, callee := range callees[f.ID] {
			of := facts[callee.ID]
			own.shared, own.punned = append(own.shared, of.shared...), own.punned|of.punned
			own.read.add(of.read)
			own.written.add(of.written)
		}
		slices.SortFunc(own.shared, func(a, b *ir.Global) int { return cmp.Compare(a.ID, b.ID) })
		own.shared = slices.Compact(own.shared)
		own.read.add(own.written)
		if own.written.one != nil && own.read.several {
			own.punned |= setOf(ir.SpaceGlobal)
		}
	}
	for _, f := range slices.Backward(order) {
		for _, callee := range callees[f.ID] {
			facts[callee.ID].punned |= facts[f.ID].punned
		}
	}
	return facts
}

func punnedByInitializers(m *ir.Module) (punned spaceSet) {
	seen := map[*ir.Value]bool{}
	for _, g := range m.Globals {
		if g.Init != nil {
			g.Init.References(seen, func(symbol *ir.Value) { punned |= setOf(symbol.Type.Space) })
		}
	}
	return punned
}

func (facts *functionFacts) note(v *ir.Value) {
	for _, arg := range v.Args {
		if g := arg.Global(); g != nil && g.Type.Space == ir.SpaceLocal {
			facts.shared = append(facts.shared, g)
		}
		if arg.Has(ir.FlagConstant) {
			facts.note(arg)
		}
	}
	access := func(set *typeSet, address *ir.Value) {
		if t := address.Type.Elem; setOf(address.Type.Space).has(ir.SpaceGlobal) && !isByte(t) {
			set.add(typeSet{one: t, several: t.IsAggregate()})
		}
	}
	switch {
	case v.Type.IsPointer() && (v.Op == ir.OpIntToPtr || v.Op.IsCast() && v.Type.Elem != v.Args[0].Type.Elem && !decays(v)), entersVector(v):
		facts.punned |= setOf(v.Type.Space)
	case v.Op == ir.OpLoad:
		access(&facts.read, v.Args[0])
	case v.Op == ir.OpStore:
		access(&facts.written, v.Args[1])
	case v.Op == ir.OpCall && v.Callee().IsDeclaration():
		for _, arg := range v.CallArgs() {
			if arg.Type.IsPointer() {
				access(&facts.written, arg)
			}
		}
	}
}

// entersVector reports whether v is the address of a lane.
func entersVector(v *ir.Value) bool {
	if v.Op != ir.OpGEP {
		return false
	}
	t := v.Elem
	for _, index := range v.Args[2:] {
		if t.IsVector() {
			return true
		}
		t = t.Member(index.Imm)
	}
	return false
}
