package spaces

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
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

func (w *flow) of(s step, v *ir.Value) []fact {
	if v.IsConstant() {
		return w.constantFacts(v)
	}
	return s.values[v.ID].facts
}

func (w *flow) ofAll(s step, values []*ir.Value) (facts []fact) {
	for _, v := range values {
		facts = append(facts, w.of(s, v)...)
	}
	return facts
}

func (w *flow) load(s step, address []fact, size uint64) (facts []fact) {
	for _, each := range address {
		if each.target != nil {
			facts = append(facts, part(w.watch(s, each.target), each.offsets, size)...)
		}
	}
	return facts
}

func (w *flow) store(s step, address, value []fact, size uint64) {
	for _, each := range address {
		if each.target != nil {
			each.target.writer = s.f
			w.teach(s.body, each.target, placed(value, each.offsets, size))
		}
	}
}

// visit does what an instruction does to memory and to other functions, and returns the facts of its result.
func (w *flow) visit(s step) []fact {
	v, layout := s.v, w.m.Layout
	switch v.Op {
	case ir.OpAlloca:
		return []fact{{space: ir.SpacePrivate, target: w.memoryOf(v)}}
	case ir.OpLoad:
		return w.load(s, w.of(s, v.Args[0]), layout.StoreSize(v.Type))
	case ir.OpStore:
		w.store(s, w.of(s, v.Args[1]), w.of(s, v.Args[0]), layout.StoreSize(v.Args[0].Type))
		return nil
	case ir.OpGEP:
		if offset, fixed := layout.FixedOffset(v); fixed {
			return stepped(w.of(s, v.Args[0]), exactly(offset))
		}
		if v.Args[0].Op == ir.OpConstNull {
			return stepped(w.ofAll(s, v.Args), anywhere)
		}
		return stepped(w.of(s, v.Args[0]), anywhere)
	case ir.OpAddrSpaceCast:
		from := v.Args[0]
		if space := spaceOf(from.Type); !from.IsConstant() && space != ir.SpaceGeneric && space != ir.SpaceGlobal {
			return append([]fact{{space: space}}, w.of(s, from)...)
		}
		return w.of(s, from)
	case ir.OpPhi, ir.OpSelect, ir.OpBitcast, ir.OpPtrToInt, ir.OpIntToPtr:
		return w.ofAll(s, v.Args)
	case ir.OpExtractValue:
		return part(w.of(s, v.Args[0]), w.memberAt(v.Args[0].Type, v.Args[1:]), layout.StoreSize(v.Type))
	case ir.OpInsertValue:
		member := placed(w.of(s, v.Args[1]), w.memberAt(v.Type, v.Args[2:]), layout.StoreSize(v.Args[1].Type))
		return append(member, w.of(s, v.Args[0])...)
	case ir.OpRet:
		w.teach(s.body, &s.result, w.ofAll(s, v.Args))
		return nil
	case ir.OpCall:
		return w.visitCall(s)
	case ir.OpBuiltin:
		return w.visitBuiltin(s)
	}
	return stepped(w.ofAll(s, v.Args), anywhere)
}

func (w *flow) memberAt(t *ir.Type, indices []*ir.Value) span {
	var offset uint64
	for _, index := range indices {
		offset, t = offset+w.m.Layout.Offset(t, index.Imm), t.Member(index.Imm)
	}
	return exactly(offset)
}

func (w *flow) visitCall(s step) []fact {
	callee, args := s.v.Callee(), s.v.CallArgs()
	if s.v.Performs() == spv.OpCopyMemorySized {
		size := uint64(far)
		if args[2].Op == ir.OpConstInt {
			size = args[2].Imm
		}
		w.store(s, w.of(s, args[0]), w.load(s, w.of(s, args[1]), size), size)
	}
	if callee.IsDeclaration() {
		return nil
	}
	called := w.bodies[callee.ID]
	for i, param := range callee.Params {
		if byval := callee.Attributes().OfParam(i).Find("byval"); byval != nil {
			w.teach(called, w.memoryOf(param), w.load(s, w.of(s, args[i]), w.m.Layout.Size(byval.Type)))
		} else {
			w.teach(called, &called.values[param.ID], w.of(s, args[i]))
		}
	}
	return w.watch(s, &called.result)
}

// visitBuiltin lets anything that a builtin takes or reads go to its result, and to all that it may write.
func (w *flow) visitBuiltin(s step) []fact {
	v, op := s.v, s.v.Builtin().Op
	switch {
	case op == spv.OpGenericCastToPtrExplicit:
		return w.of(s, v.Args[0])
	case slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.OpFunction }):
		w.lost = s.f // a block, whose literal the runtime passes
	}
	var data, written []fact
	for i, arg := range v.Args {
		if !arg.Type.IsPointer() || v.Effects()&(ir.Reads|ir.Writes) == 0 || op.Info().Class == spv.ClassAtomic && i > 0 {
			data = append(data, stepped(w.of(s, arg), anywhere)...)
			continue
		}
		address := stepped(w.of(s, arg), anywhere)
		data = append(data, w.load(s, address, far)...)
		if v.Effects()&ir.Writes != 0 && !Accepts(v, i, ir.SpaceConstant) && !v.Builtin().IsStd(spv.OpenCLStdPrintf) {
			written = append(written, address...)
		}
	}
	if v.Elem != nil {
		data = w.filter(ir.Undef(v.Elem), data)
	}
	w.store(s, written, data, far)
	return data
}
