package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// carryInRegisters keeps a cell that a loop updates, as in y[i] += x[j], in a variable for [Promote] to remove. If
// nothing else in the loop may read the cell, it is stored only once, at the end.
func (o *optimizer) carryInRegisters() (changed bool) {
	const maxCells = 16
	loops := findLoops(o.f).loops
	if len(loops) == 0 {
		return false
	}
	home := findHomes(o.f)
	var allocas []*ir.Value
	for _, l := range loops {
		if l.height > 0 {
			continue
		}
		m := o.surveyMemory(l)
		if len(m.reads)+len(m.writes) > maxTouches {
			continue
		}
		var cells []location
		for _, t := range m.writes {
			if len(cells) < maxCells && !slices.Contains(cells, t.location) && o.mayCarry(m, t, home) {
				cells, allocas = append(cells, t.location), append(allocas, o.carry(m, t))
			}
		}
	}
	o.f.Blocks[0].Instrs = append(allocas, o.f.Blocks[0].Instrs...)
	reorder(o.f)
	return len(allocas) > 0
}

// mayCarry asks for a store that certainly runs, so that the cell exists, and no other work-item may be using it.
func (o *optimizer) mayCarry(m *loopMemory, store touch, home homes) bool {
	return store.isPlain && ir.Numbers.Holds(store.t) && !m.contains(home.of(store.base)) && store.base.Type.Space == store.space &&
		m.certainlyRuns(home.of(store.instruction)) && !o.othersReach(m.writes, store.location)
}

func (o *optimizer) othersReach(touches []touch, cell location) bool {
	return slices.ContainsFunc(touches, func(t touch) bool { return t.location != cell && o.mayReach(t, cell) })
}

// carry returns the variable.
func (o *optimizer) carry(m *loopMemory, store touch) *ir.Value {
	variable, align := newVariable(o.f, store.t), store.instruction.Align()
	var address *ir.Value
	beforeEnd(o.f, m.preheader, func(b *ir.Builder) {
		address = b.Offset(store.base, store.offset)
		b.Store(b.Load(store.t, address, align), variable, 0)
	})
	storesOnce := m.leavesOnlyAtEnd() && !o.othersReach(m.reads, store.location)
	for _, block := range m.blocks {
		old, b := block.Instrs, builderAt(o.f, block)
		block.Instrs = make([]*ir.Value, 0, len(old))
		for _, v := range old {
			if at, _ := o.locate(v); at == store.location {
				if v.Op == ir.OpStore && !storesOnce {
					b.Append(o.f.Copy(v))
				}
				v.Args[len(v.Args)-1] = variable
				v.SetAlign(variable.Align())
			}
			b.Append(v)
		}
	}
	if storesOnce {
		beforeEnd(o.f, funnel(o.f, m.exit(), []*ir.Block{m.latch}), func(b *ir.Builder) { b.Store(b.Load(store.t, variable, 0), address, align) })
	}
	return variable
}
