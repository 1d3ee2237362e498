package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A register is a cell on its way into SSA form.
type register struct {
	t       *ir.Type
	stores  []*ir.Block // each once
	liveIn  bool        // some block reads it before writing it
	current *ir.Value
}

type placedPhi struct {
	phi *ir.Value
	of  *register
}

type promoter struct {
	f          *ir.Function
	registers  []*register // by the ID of the alloca
	preds      [][]*ir.Block
	dominators *ir.Dominators
	frontiers  [][]*ir.Block
	phis       [][]placedPhi // by block ID
	seen       []*register   // by block ID, the last register whose search came there
	budget     int           // of steps for frontiers and phis, both of which can grow with the square of the input
	replaced   ir.Replacements
}

// promote puts cells into SSA form, with phis at the dominance frontiers of their stores, as Cytron and others describe.
func promote(f *ir.Function, cells []*cell) {
	p := &promoter{f: f, registers: make([]*register, f.ValueCount()), preds: f.Predecessors(), dominators: f.Dominators(),
		phis: make([][]placedPhi, f.BlockCount()), seen: make([]*register, f.BlockCount()), budget: phiBudget(f)}
	for _, c := range cells {
		p.registers[c.alloca.ID] = &register{t: c.Type, current: c.initial}
	}
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			if r := p.accessed(v); r != nil && (len(r.stores) == 0 || r.stores[len(r.stores)-1] != block) {
				if v.Op == ir.OpStore {
					r.stores = append(r.stores, block)
				} else {
					r.liveIn = true
				}
			}
		}
	}
	p.findFrontiers()
	for _, c := range cells {
		if r := p.registers[c.alloca.ID]; r.liveIn && !p.placePhis(r) {
			p.registers[c.alloca.ID] = nil
		}
	}
	p.rename()
	p.replaced.Apply(f)
}

// phiBudget counts the operands of the phis that are there already, so that promoting again and again adds no more.
func phiBudget(f *ir.Function) int {
	budget := 200_000
	for v := range f.Instructions() {
		if v.Op == ir.OpPhi {
			budget -= len(v.Args)
		} else {
			budget += 8
		}
	}
	return budget
}

func (p *promoter) accessed(v *ir.Value) *register {
	if address, _ := access(v); address >= 0 && v.Args[address].Op == ir.OpAlloca {
		return p.registers[v.Args[address].ID]
	}
	return nil
}

func (p *promoter) findFrontiers() {
	p.frontiers = make([][]*ir.Block, p.f.BlockCount())
	for _, block := range p.f.Blocks {
		for _, runner := range p.preds[block.ID] {
			for ; runner != p.dominators.Parent(block) && p.budget > 0; runner = p.dominators.Parent(runner) {
				frontier := &p.frontiers[runner.ID]
				if len(*frontier) > 0 && (*frontier)[len(*frontier)-1] == block {
					break
				}
				*frontier, p.budget = append(*frontier, block), p.budget-1
			}
		}
	}
}

func (p *promoter) placePhis(r *register) bool {
	blocks := r.stores
	for i := 0; i < len(blocks) && p.budget > 0; i++ {
		for _, join := range p.frontiers[blocks[i].ID] {
			p.budget--
			if p.seen[join.ID] != r {
				p.seen[join.ID], blocks, p.budget = r, append(blocks, join), p.budget-len(p.preds[join.ID])
			}
		}
	}
	if p.budget <= 0 {
		return false
	}
	for _, join := range blocks[len(r.stores):] {
		phi := p.f.NewValue(ir.OpPhi, r.t)
		phi.Args = p.f.NewArgs(len(p.preds[join.ID]))
		phi.SetIncoming(slices.Clone(p.preds[join.ID]))
		p.phis[join.ID] = append(p.phis[join.ID], placedPhi{phi, r})
	}
	return true
}

func (p *promoter) rename() {
	type edge struct {
		to    *ir.Block
		index int // among its predecessors
	}
	type change struct {
		of     *register
		before *ir.Value
	}
	type visit struct {
		block  *ir.Block
		height int // of the changes at the end of its parent
	}
	children, edges := make([][]*ir.Block, p.f.BlockCount()), make([][]edge, p.f.BlockCount())
	for _, block := range p.f.Blocks[1:] {
		parent := p.dominators.Parent(block)
		children[parent.ID] = append(children[parent.ID], block)
		for i, pred := range p.preds[block.ID] {
			edges[pred.ID] = append(edges[pred.ID], edge{block, i})
		}
	}
	var changes []change
	set := func(r *register, value *ir.Value) { changes, r.current = append(changes, change{r, r.current}), value }
	for stack := []visit{{p.f.Blocks[0], 0}}; len(stack) > 0; {
		block, height := stack[len(stack)-1].block, stack[len(stack)-1].height
		for stack = stack[:len(stack)-1]; len(changes) > height; changes = changes[:len(changes)-1] {
			changes[len(changes)-1].of.current = changes[len(changes)-1].before
		}
		instrs := make([]*ir.Value, 0, len(p.phis[block.ID])+len(block.Instrs))
		for _, placed := range p.phis[block.ID] {
			set(placed.of, placed.phi)
			instrs = append(instrs, placed.phi)
		}
		for _, v := range block.Instrs {
			if r := p.accessed(v); r == nil {
				instrs = append(instrs, v)
			} else if v.Op == ir.OpStore {
				set(r, v.Args[0])
			} else {
				p.replaced.Set(v, r.current)
			}
		}
		block.Instrs = instrs
		for _, out := range edges[block.ID] {
			for _, placed := range p.phis[out.to.ID] {
				placed.phi.Args[out.index] = placed.of.current
			}
		}
		for _, child := range children[block.ID] {
			stack = append(stack, visit{child, len(changes)})
		}
	}
}
