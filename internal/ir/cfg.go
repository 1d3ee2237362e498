package ir

import "slices"

// Predecessors returns, by block ID, the blocks that lead to each, once each and in the order of Blocks.
func (f *Function) Predecessors() [][]*Block {
	preds := make([][]*Block, f.blockCount)
	for _, block := range f.Blocks {
		for _, succ := range block.Succs {
			if list := preds[succ.ID]; len(list) == 0 || list[len(list)-1] != block {
				preds[succ.ID] = append(list, block)
			}
		}
	}
	return preds
}

// walk visits the reachable blocks depth first, the last successor first.
func (f *Function) walk(enter func(block, parent *Block), leave func(*Block)) {
	type frame struct {
		block *Block
		left  int
	}
	entry, seen := f.Blocks[0], make([]bool, f.blockCount)
	seen[entry.ID] = true
	enter(entry, nil)
	for stack := []frame{{entry, len(entry.Succs)}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			leave(top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if succ := top.block.Succs[top.left]; !seen[succ.ID] {
			seen[succ.ID] = true
			enter(succ, top.block)
			stack = append(stack, frame{succ, len(succ.Succs)})
		}
	}
}

// ReversePostorder returns the reachable blocks, each after those that dominate it.
func (f *Function) ReversePostorder() []*Block {
	order := make([]*Block, 0, len(f.Blocks))
	f.walk(func(_, _ *Block) {}, func(block *Block) { order = append(order, block) })
	slices.Reverse(order)
	return order
}

// Dominators is a function's dominator tree.
type Dominators struct {
	number []int32 // by block ID, its place in nodes; 0 if it is unreachable
	nodes  []domNode
}

type domNode struct {
	block                      *Block
	ancestor, semi, best, idom int32
	first, size, at            int32 // its subtree's interval, and how much of that is given out
}

// Dominators computes the tree, by the semi-NCA algorithm.
func (f *Function) Dominators() *Dominators {
	d := &Dominators{number: make([]int32, f.blockCount), nodes: make([]domNode, 1, len(f.Blocks)+1)}
	f.walk(func(block, parent *Block) {
		n := int32(len(d.nodes))
		node := domNode{block: block, semi: n, best: n, size: 1}
		if d.number[block.ID] = n; parent != nil {
			node.ancestor, node.idom = d.number[parent.ID], d.number[parent.ID]
		}
		d.nodes = append(d.nodes, node)
	}, func(*Block) {})
	nodes, preds := d.nodes, f.Predecessors()
	var path []int32
	for n := int32(len(nodes)) - 1; n > 1; n-- {
		for _, pred := range preds[nodes[n].block.ID] {
			if p := d.number[pred.ID]; p != 0 {
				path = d.compress(p, n, path[:0])
				nodes[n].semi = min(nodes[n].semi, nodes[nodes[p].best].semi)
			}
		}
	}
	for n := 2; n < len(nodes); n++ {
		for nodes[n].idom > nodes[n].semi {
			nodes[n].idom = nodes[nodes[n].idom].idom
		}
	}
	for n := len(nodes) - 1; n > 1; n-- {
		nodes[nodes[n].idom].size += nodes[n].size
	}
	for n := 2; n < len(nodes); n++ { // give each subtree an interval inside its parent's
		parent := &nodes[nodes[n].idom]
		nodes[n].first = parent.first + 1 + parent.at
		parent.at += nodes[n].size
	}
	return d
}

// compress shortens the path from n through the nodes numbered above limit, and keeps the least semidominator on it.
func (d *Dominators) compress(n, limit int32, path []int32) []int32 {
	nodes := d.nodes
	for ; nodes[n].ancestor > limit; n = nodes[n].ancestor {
		path = append(path, n)
	}
	for _, n := range slices.Backward(path) {
		above := nodes[nodes[n].ancestor]
		if nodes[above.best].semi < nodes[nodes[n].best].semi {
			nodes[n].best = above.best
		}
		nodes[n].ancestor = above.ancestor
	}
	return path
}

// Reachable reports whether control can reach a block.
func (d *Dominators) Reachable(block *Block) bool { return d.number[block.ID] != 0 }

// Parent returns a block's immediate dominator, or nil for the entry and for an unreachable block.
func (d *Dominators) Parent(block *Block) *Block {
	return d.nodes[d.nodes[d.number[block.ID]].idom].block
}

// Dominates reports whether every path to b passes a. Every block dominates itself, and every unreachable one.
func (d *Dominators) Dominates(a, b *Block) bool {
	above, below := &d.nodes[d.number[a.ID]], &d.nodes[d.number[b.ID]]
	return below.block == nil || above.first <= below.first && below.first < above.first+above.size
}

// SortBlocks removes unreachable blocks, with their edges in phis, and puts each block after those that dominate it, so
// that only phis use values that come later. It keeps the order if that holds already.
func (f *Function) SortBlocks() {
	seen, sorted := make([]bool, f.blockCount), true
	seen[f.Blocks[0].ID] = true
	for _, block := range f.Blocks {
		// If an earlier block leads to each, a path of earlier blocks does, and so holds all its dominators.
		sorted = sorted && seen[block.ID]
		for _, succ := range block.Succs {
			seen[succ.ID] = true
		}
	}
	if sorted {
		return
	}
	order := f.ReversePostorder()
	if len(order) < len(f.Blocks) {
		f.forgetUnreachable(order)
	}
	f.Blocks = order
}

func (f *Function) forgetUnreachable(reachable []*Block) {
	kept, lost := make([]bool, f.blockCount), make([]bool, f.valueCount)
	for _, block := range reachable {
		kept[block.ID] = true
	}
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			lost[v.ID] = !kept[block.ID]
		}
	}
	for _, block := range reachable {
		for _, v := range block.Instrs {
			if v.Op == OpPhi {
				v.KeepIncoming(func(from *Block) bool { return kept[from.ID] })
			} else if v.Op.IsDebug() && slices.ContainsFunc(v.Args, func(arg *Value) bool { return !arg.IsConstant() && lost[arg.ID] }) {
				v.Args = nil
			}
		}
	}
}

// KeepIncoming removes from a phi the edges, in order, for which keep is false.
func (v *Value) KeepIncoming(keep func(from *Block) bool) {
	args, incoming := v.Args[:0], make([]*Block, 0, len(v.Args))
	for i, from := range v.Incoming() {
		if keep(from) {
			args, incoming = append(args, v.Args[i]), append(incoming, from)
		}
	}
	v.Args = args
	v.SetIncoming(incoming)
}
