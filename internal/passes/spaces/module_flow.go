package spaces

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A flow follows addresses through a whole module: through calls, through memory, and through integers, as which
// optimizers copy them. It takes no account of the order of instructions, nor of which call a function serves.
type flow struct {
	m       *ir.Module
	options ResolveOptions
	bodies  []*body // by function ID
	// variables has the memory of each alloca, parameter by value and variable of the module.
	variables map[*ir.Value]*holder
	// outside has, by space, the memory that the module does not declare.
	outside [ir.SpaceGeneric]holder
	// plainData stands for all the constant variables that hold no address.
	plainData holder

	owners  map[*ir.Value]*body // of the instructions that read something outside their function
	reading map[reading]bool
	work    []step
	// lost is a function in which there was too much to follow, or nil.
	lost *ir.Function
}

type body struct {
	f      *ir.Function
	values []holder // by ID
	queued []bool
	result holder
}

type step struct {
	*body
	v *ir.Value
}

type reading struct {
	of *holder
	by *ir.Value
}

func follow(ctx context.Context, m *ir.Module, options ResolveOptions) *flow {
	m.Renumber()
	w := &flow{m: m, options: options, bodies: make([]*body, len(m.Functions)), variables: map[*ir.Value]*holder{},
		owners: map[*ir.Value]*body{}, reading: map[reading]bool{}}
	for space := range w.outside {
		w.outside[space].flat = true
	}
	w.outside[ir.SpaceGlobal].learn(w.hostData())
	w.outside[ir.SpaceConstant].learn(w.hostData())
	for _, f := range m.Functions {
		if !f.IsDeclaration() {
			w.bodies[f.ID] = w.newBody(f)
		}
	}
	for _, g := range m.Globals {
		if g.Init != nil && w.memoryOf(&g.Value) != &w.plainData {
			w.initialize(w.memoryOf(&g.Value), g.Init, 0)
		}
	}
	for _, root := range options.Roots {
		if f := root.Function(); f != nil {
			w.enter(w.bodies[f.ID])
		}
	}
	w.settle(ctx)
	w.assumeGlobal()
	w.settle(ctx)
	return w
}

func (w *flow) newBody(f *ir.Function) *body {
	b := &body{f: f, values: make([]holder, f.ValueCount()), queued: make([]bool, f.ValueCount())}
	for i, param := range f.Params {
		b.values[param.ID].flat = !param.Type.IsAggregate()
		if f.Attributes().OfParam(i).Has("byval") {
			b.values[param.ID].learn(fact{space: ir.SpacePrivate, target: w.memoryOf(param)})
		}
	}
	for v := range f.Instructions() {
		b.values[v.ID].flat = !v.Type.IsAggregate()
		for _, arg := range v.Args {
			if !arg.IsConstant() {
				b.values[arg.ID].readers = append(b.values[arg.ID].readers, v)
			}
		}
		w.queue(b, v)
	}
	return b
}

func (w *flow) hostData() fact {
	return fact{held: anywhere, space: ir.SpaceGlobal, target: &w.outside[ir.SpaceGlobal], offsets: anywhere, fromHost: true}
}

func (w *flow) somewhereIn(space ir.Space) fact {
	return fact{held: anywhere, space: space, target: &w.outside[space], offsets: anywhere}
}

// enter gives a function what a caller outside the module may pass. A kernel's generic pointer is to global memory.
func (w *flow) enter(b *body) {
	for i, param := range b.f.Params {
		own := &b.values[param.ID]
		switch space := spaceOf(param.Type); {
		case b.f.Attributes().OfParam(i).Has("byval"):
			w.memoryOf(param).learn(w.hostData())
		case !param.Type.IsPointer():
			w.teach(b, own, w.filter(param, []fact{w.hostData()}))
		case space < ir.SpaceGeneric:
			own.learn(w.somewhereIn(space))
		default:
			own.learn(w.somewhereIn(ir.SpaceGlobal))
			if b.f.Kernel == nil {
				own.learn(w.somewhereIn(ir.SpacePrivate))
			}
		}
	}
}

// spaceOf takes the parts of global memory for the whole.
func spaceOf(pointer *ir.Type) ir.Space {
	if pointer.Space.IsGlobal() {
		return ir.SpaceGlobal
	}
	return pointer.Space
}

func (w *flow) memoryOf(variable *ir.Value) *holder {
	if w.variables[variable] == nil {
		w.variables[variable] = new(holder)
		if g := variable.Global(); g != nil && g.Constant && g.Init != nil && len(g.Init.Args) == 0 {
			w.variables[variable] = &w.plainData
		}
	}
	return w.variables[variable]
}

// moves reports whether a variable goes to the constant space.
func (w *flow) moves(g *ir.Global) bool {
	return w.options.MoveVariables && g.Type.Space.IsGlobal() && g.Init != nil && !g.ExternallyInitialized
}

func (w *flow) addressOf(g *ir.Global) fact {
	address := fact{held: anywhere, space: spaceOf(g.Type), target: w.memoryOf(&g.Value)}
	if w.moves(g) {
		address.space = ir.SpaceConstant
	}
	return address
}

func (w *flow) initialize(memory *holder, c *ir.Value, offset uint64) {
	if c.Op == ir.OpConstAggregate {
		for i, member := range c.Args {
			w.initialize(memory, member, offset+w.m.Layout.Offset(c.Type, uint64(i)))
		}
		return
	}
	for _, each := range placed(w.constantFacts(c), exactly(offset), w.m.Layout.StoreSize(c.Type)) {
		memory.learn(each)
	}
}

func (w *flow) constantFacts(c *ir.Value) (facts []fact) {
	if g := c.Global(); g != nil {
		return []fact{w.addressOf(g)}
	}
	if len(c.Args) > 0 {
		c.References(map[*ir.Value]bool{}, func(symbol *ir.Value) { facts = append(facts, w.constantFacts(symbol)...) })
	}
	return stepped(facts, anywhere)
}

func (w *flow) queue(b *body, v *ir.Value) {
	if !b.queued[v.ID] {
		b.queued[v.ID], w.work = true, append(w.work, step{b, v})
	}
}

func (w *flow) settle(ctx context.Context) {
	for len(w.work) > 0 && w.lost == nil {
		fault.Check(ctx.Err())
		round := w.work
		w.work = nil
		for _, s := range round {
			s.queued[s.v.ID] = false
			w.teach(s.body, &s.values[s.v.ID], w.filter(s.v, w.visit(s)))
		}
	}
}

// assumeGlobal gives a space to each address that is computed from nothing that the module knows. Only the host can have
// told it, and the host knows only global memory.
func (w *flow) assumeGlobal() {
	for _, b := range w.bodies {
		if b == nil {
			continue
		}
		for v := range b.f.Instructions() {
			if v.Op == ir.OpIntToPtr && !v.Args[0].IsConstant() && len(b.values[v.ID].facts) == 0 {
				w.teach(b, &b.values[v.ID], w.filter(v, []fact{w.somewhereIn(ir.SpaceGlobal)}))
			}
		}
	}
}

// teach adds facts to a holder. Its readers are instructions of b, unless they have an owner.
func (w *flow) teach(b *body, h *holder, facts []fact) {
	changed := false
	for _, each := range facts {
		changed = h.learn(each) || changed
	}
	if !changed {
		return
	}
	if len(h.facts) > maxFacts {
		w.lost = b.f
	}
	for _, reader := range h.readers {
		if owner := w.owners[reader]; owner != nil {
			w.queue(owner, reader)
		} else {
			w.queue(b, reader)
		}
	}
}

// watch returns the facts of memory or of a result, and has s visited again when there are more.
func (w *flow) watch(s step, h *holder) []fact {
	if key := (reading{h, s.v}); !w.reading[key] {
		w.reading[key], w.owners[s.v], h.readers = true, s.body, append(h.readers, s.v)
	}
	return h.facts
}

// filter keeps the facts that a value's type allows.
func (w *flow) filter(v *ir.Value, facts []fact) []fact {
	t := v.Type
	switch {
	case len(facts) == 0 || t.IsVoid() || t.Scalar().IsBool():
		return nil
	case t.IsAggregate() || t.IsPointer() && t.Space >= ir.SpaceGeneric && !t.Space.IsGlobal():
		return facts
	case !t.IsPointer() && t.Scalar().IsInt() && w.m.Layout.Bits(t) >= uint64(w.m.Layout.PointerBits):
		return facts
	case !t.IsPointer():
		return slices.DeleteFunc(slices.Clone(facts), func(each fact) bool { return each.fromHost })
	}
	space, kept := spaceOf(t), slices.Clone(facts)
	for i, each := range kept {
		switch {
		case each.space == space, space == ir.SpaceGlobal && each.space == ir.SpaceConstant && w.options.MoveVariables:
		case space == ir.SpacePrivate:
			kept[i] = fact{space: space}
		default:
			kept[i] = w.somewhereIn(space)
		}
	}
	return kept
}
