package link

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// reacher finds the symbols that the program needs.
type reacher struct {
	*linker
	work    []*ir.Symbol
	started map[*Unit]bool
	// waiting has the entries of lists that count once a symbol is kept.
	waiting map[*ir.Symbol][]*entry
}

func (l *linker) reach(ctx context.Context) {
	r := &reacher{linker: l, started: map[*Unit]bool{}, waiting: map[*ir.Symbol][]*entry{}}
	l.gatherLists(r.waiting)
	for i := range l.units {
		u := &l.units[i]
		if u.Library {
			continue
		}
		r.start(u)
		for s := range symbols(u.Module) {
			// A library's definition counts only if it is used, whatever is declared.
			if winner := l.winner(s); s.Linkage != ir.Appending && (u.Wants == nil || u.Wants(s)) && !l.owners[winner].Library {
				r.keep(winner).pinned = true
			}
		}
	}
	for len(r.work) > 0 {
		fault.Check(ctx.Err())
		s := r.work[len(r.work)-1]
		r.work = r.work[:len(r.work)-1]
		r.start(l.owners[s])
		r.search(s)
		for _, e := range r.waiting[s] {
			r.admit(e)
		}
	}
}

// start keeps what sets up and takes down a unit, once any of it is used.
func (r *reacher) start(u *Unit) {
	if r.started[u] {
		return
	}
	r.started[u] = true
	for _, f := range u.Module.Functions {
		if f.IsStructor() {
			r.use(&f.Value, nil).pinned = true
		}
	}
	for _, g := range u.Module.Globals {
		for _, e := range r.waiting[&g.Symbol] {
			if g.Linkage == ir.Appending {
				r.admit(e)
			}
		}
	}
}

func (r *reacher) admit(e *entry) {
	e.kept = true
	e.value.References(map[*ir.Value]bool{}, func(address *ir.Value) { r.use(address, nil).pinned = true })
}

func (r *reacher) keep(s *ir.Symbol) *kept {
	if r.kept[s] == nil {
		r.kept[s], r.work = new(kept), append(r.work, s)
	}
	return r.kept[s]
}

// use keeps what an address stands for. The user may be nil.
func (r *reacher) use(address *ir.Value, user *ir.Symbol) *kept {
	s := symbolAt(address)
	winner := r.winner(s)
	r.match(s, winner)
	k := r.keep(winner)
	if user != nil && !slices.Contains(k.users[max(len(k.users)-1, 0):], user) {
		k.users = append(k.users, user)
	}
	return k
}

func (r *reacher) search(s *ir.Symbol) {
	mentions(s, map[*ir.Value]bool{}, func(address *ir.Value, called bool) {
		k := r.use(address, s)
		k.pinned = k.pinned || !called
	})
}
