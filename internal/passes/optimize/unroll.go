package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// How many instructions an unrolled loop may have, once constants are folded.
const (
	unrolledAnyway  = 400
	unrolledForGain = 4000 // if that fixes the indices into a private array or a constant table
	unrolledByHint  = 60_000
)

// unroll replaces loops whose iterations constants can count with copies of their bodies, of each nest the innermost
// that qualifies. It only peels: the loop stays behind its copies until folding shows that nothing reaches it. So a wrong
// count costs time, and cannot change a result.
func (o *optimizer) unroll() (changed bool) {
	var (
		chosen  []*loop
		regions []region
		trips   []int
	)
	holdsChosen := map[*loop]bool{}
	for _, l := range findLoops(o.f).loops {
		count := 0
		if !holdsChosen[l] && l.hint("unroll.disable") == nil {
			count = o.tripsWorthUnrolling(l)
		}
		if count > 0 {
			chosen, regions, trips = append(chosen, l), append(regions, l.blocks), append(trips, count)
		}
		holdsChosen[l.parent] = holdsChosen[l.parent] || holdsChosen[l] || count > 0
	}
	if len(chosen) == 0 {
		return false
	}
	for i, isolated := range isolate(o.f, regions) {
		if isolated {
			peel(o.f, chosen[i], trips[i])
			changed = true
		}
	}
	reorder(o.f)
	return changed
}

// peel puts copies of an isolated loop in front of it.
func peel(f *ir.Function, l *loop, count int) {
	c := newCloner(f, l.blocks)
	last, carried, repeated := l.preheader, c.arriving(l.preheader), c.arriving(l.latch)
	for range count {
		last, carried = l.addCopy(c, last, carried, repeated)
	}
	for i, phi := range l.header.Phis() {
		phi.KeepIncoming(func(from *ir.Block) bool { return from != l.preheader })
		phi.AddIncoming(carried[i], last)
	}
}

// addCopy puts a copy of l's body on an edge to its header, along which the phis would take carried. Repeated is what
// they take from the latch. It returns the block that now leads to the header, and what that carries.
func (l *loop) addCopy(c *cloner, from *ir.Block, carried, repeated []*ir.Value) (latch *ir.Block, next []*ir.Value) {
	retarget(from, l.header, c.copy(carried))
	latch = c.blocks[l.latch]
	latch.Terminator().Attach(ir.AttachLoop, nil)
	for _, v := range repeated {
		next = append(next, c.image(v))
	}
	return latch, next
}

// tripsWorthUnrolling returns how often a loop's header runs at most, or 0 if that is not known or too costly.
func (o *optimizer) tripsWorthUnrolling(l *loop) int {
	r := &rehearsal{trial: newTrial(o.layout), loop: l, limit: unrolledAnyway, at: map[*ir.Block]int{}}
	maxTrips, isHinted := l.hint("unroll.count").Op(1).AsInt()
	if isHinted || l.hint("unroll.enable") != nil || l.hint("unroll.full") != nil {
		r.limit = unrolledByHint
	}
	for i, block := range l.blocks {
		r.at[block] = i
	}
	// What folds away is copied first, so it counts against the function's growth.
	size := l.size()
	for trips, from := 1, l.preheader; trips*size <= o.growth && o.rehearsals > 0; trips, from = trips+1, l.latch {
		o.rehearsals -= size
		repeats, counts := r.iterate(from)
		switch {
		case r.cost > r.limit && trips > 1 || isHinted && uint64(trips-1) > maxTrips:
			return 0
		case !repeats:
			o.growth -= trips * size
			return trips
		case !counts:
			return 0
		}
	}
	return 0
}

// A rehearsal is the trial of a loop.
type rehearsal struct {
	*trial
	*loop
	at          map[*ir.Block]int
	edges       map[[2]*ir.Block]bool // those that this iteration may take
	cost, limit int
}

// iterate runs one iteration. It reports whether another may follow, and whether constants decided one of its tests.
func (r *rehearsal) iterate(from *ir.Block) (repeats, counts bool) {
	r.edges = map[[2]*ir.Block]bool{{from, r.header}: true}
	reached := map[*ir.Block]bool{r.header: true}
	for _, block := range r.blocks {
		if !reached[block] {
			continue
		}
		r.enter(block)
		for _, v := range block.Instrs[len(block.Phis()) : len(block.Instrs)-1] {
			r.price(v)
		}
		succs := block.Succs
		if taken := r.taken(block); taken != nil {
			succs, counts = []*ir.Block{taken}, counts || r.leavesFrom(block)
		}
		r.cost += len(succs) - 1
		for _, succ := range succs {
			r.edges[[2]*ir.Block{block, succ}], reached[succ], repeats = true, true, repeats || succ == r.header
		}
	}
	r.cost++
	return repeats, counts
}

// enter gives all of a block's phis their values at once.
func (r *rehearsal) enter(block *ir.Block) {
	phis := block.Phis()
	values := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		values[i] = r.arrival(phi, block)
	}
	for i, phi := range phis {
		r.values[phi] = values[i]
	}
}

// arrival returns the constant or the address that a phi takes, or nil.
func (r *rehearsal) arrival(phi *ir.Value, block *ir.Block) (only *ir.Value) {
	for i, from := range phi.Incoming() {
		switch value := r.valueOf(phi.Args[i]); {
		case block != r.header && r.at[from] >= r.at[block]: // an inner loop
			return nil
		case !r.edges[[2]*ir.Block{from, block}]:
		case only != nil && !same(only, value), !value.IsConstant() && !value.Type.IsPointer():
			return nil
		default:
			only = value
		}
	}
	return only
}

func (r *rehearsal) price(v *ir.Value) {
	if !r.run(v) {
		r.cost++
	}
	isFixed := func(operand *ir.Value) bool { return r.values[operand] != nil }
	if v.Op == ir.OpGEP && r.limit < unrolledForGain && slices.ContainsFunc(v.Args, isFixed) {
		if object := ObjectOf(v); object != nil && (object.Op == ir.OpAlloca || isTable(object)) {
			r.limit = unrolledForGain
		}
	}
}
