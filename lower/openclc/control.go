package openclc

import (
	"math"
	"slices"
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// maxNesting keeps well below the 127 levels of blocks that C guarantees. Deeper code is laid flat, and reached by goto.
const maxNesting = 40

// A position says where control goes from a place in the text without a goto.
type position struct {
	next    *ir.Block // by running off the end
	repeat  *ir.Block // by continue
	leave   *ir.Block // by break
	nesting int
}

// A placement is a region that is written once all that comes before it has been. So a chain of blocks costs no stack.
type placement struct {
	block *ir.Block
	at    position
}

// place has a region written next, ahead of those that were placed earlier. The caller must write nothing more.
func (p *printer) place(block *ir.Block, at position) {
	p.placed = append(p.placed, placement{block, at})
}

// writePlaced writes the regions that have been placed since there were this many.
func (p *printer) writePlaced(outer int) {
	for len(p.placed) > outer {
		next := p.placed[len(p.placed)-1]
		p.placed = p.placed[:len(p.placed)-1]
		p.region(next.block, next.at)
	}
}

// region writes a block, and places all that it dominates.
func (p *printer) region(block *ir.Block, at position) {
	l := p.loopOf[block.ID]
	if p.hasPlace[block.ID] || l != nil && l.header == block {
		p.add(statement{kind: label, block: block})
	}
	if l == nil || l.header != block {
		p.blockAndChildren(block, at)
		return
	}
	// A side exit that one branch leads to reads best in that branch.
	var after []*ir.Block
	for i, exit := range l.exits {
		if i == len(l.exits)-1 || p.entries[exit.ID] > 1 || at.nesting >= maxNesting {
			after = append(after, exit)
			p.declarePhis(exit)
		}
	}
	p.sequence(after, at, func(at position) {
		if at.nesting >= maxNesting {
			p.blockAndChildren(block, at)
			return
		}
		inside := position{next: block, repeat: block, leave: at.next, nesting: at.nesting + 1}
		s := loopOf(p.collect(func() { p.blockAndChildren(block, inside) }))
		s.text = unrollPragma(l.hints)
		p.add(s)
	})
}

// unrollPragma says what a loop's metadata asks for. A compiler that does not know the pragma passes over it.
func unrollPragma(hints *ir.Metadata) string {
	for _, hint := range hints.Elements() {
		count, _ := hint.Op(1).AsInt()
		switch name := hint.Op(0).AsString(); {
		case name == "llvm.loop.unroll.disable":
			return "#pragma unroll 1"
		case name == "llvm.loop.unroll.enable" || name == ir.LoopUnrollFully:
			return "#pragma unroll"
		case name == "llvm.loop.unroll.count" && count > 0 && count <= math.MaxInt32:
			return "#pragma unroll " + strconv.FormatUint(count, 10)
		}
	}
	return ""
}

// sequence writes something, and then some blocks, which are reached by their labels or from what stands before them.
func (p *printer) sequence(blocks []*ir.Block, at position, first func(position)) {
	for _, block := range blocks {
		p.hasPlace[block.ID] = true
	}
	before := func(i int) position {
		if i == len(blocks) {
			return at
		}
		return position{blocks[i], at.repeat, at.leave, at.nesting}
	}
	for i, block := range slices.Backward(blocks) {
		p.place(block, before(i+1))
	}
	first(before(0))
}

func (p *printer) blockAndChildren(block *ir.Block, at position) {
	p.hasPlace[block.ID] = true
	for _, v := range block.Instrs[:len(block.Instrs)-1] {
		p.instruction(v)
	}
	var joins []*ir.Block
	for _, child := range p.children[block.ID] {
		if p.entries[child.ID] > 1 || at.nesting >= maxNesting {
			joins = append(joins, child)
			p.declarePhis(child)
		}
	}
	p.sequence(joins, at, func(at position) { p.terminator(block, at) })
}

func (p *printer) terminator(block *ir.Block, at position) {
	v := block.Terminator()
	p.loc = v.Loc
	switch {
	case v.Op == ir.OpSwitch:
		p.switchOn(block, at)
	case v.Op == ir.OpBr && len(v.Args) == 0:
		p.edge(block, block.Succs[0], at)
	case v.Op == ir.OpBr:
		choice := statement{kind: ifElse, condition: p.value(v.Args[0]), loc: v.Loc}
		at.nesting++
		choice.body = p.collect(func() { p.edge(block, block.Succs[0], at) })
		choice.other = p.collect(func() { p.edge(block, block.Succs[1], at) })
		p.out = appendChoice(p.out, choice)
	case p.f.Result().IsVoid():
		p.jump("return;")
	case v.Op == ir.OpRet:
		p.jump("return " + p.plain(v.Args[0]).loosely().text + ";")
	default: // it cannot be reached, so any result will do
		p.jump("return " + p.constant(ir.Null(p.f.Result())).text + ";")
	}
}

func (p *printer) jump(text string) { p.add(statement{kind: jump, text: text, loc: p.loc}) }

func (p *printer) switchOn(block *ir.Block, at position) {
	v := block.Terminator()
	s := statement{kind: switchOn, condition: p.plain(v.Args[0]), loc: v.Loc}
	var targets []*ir.Block
	labels := map[*ir.Block][]byte{}
	for i, target := range block.Succs[1:] {
		if target == block.Succs[0] {
			continue
		}
		if labels[target] == nil {
			targets = append(targets, target)
		}
		labels[target] = append(labels[target], "case "+p.plain(v.Args[1+i]).loosely().text+": "...)
	}
	labels[block.Succs[0]] = []byte("default: ")
	inside := position{repeat: at.repeat, leave: at.next, nesting: at.nesting + 2}
	for _, target := range append(targets, block.Succs[0]) {
		body := p.collect(func() { p.edge(block, target, inside) })
		if target != block.Succs[0] || len(body) != 1 || body[0].text != "break;" {
			s.body = append(s.body, statement{kind: switchCase, text: string(labels[target]), body: body})
		}
	}
	p.add(s)
}

// edge writes the way from one block to another, and that block too if this is its place.
func (p *printer) edge(from, to *ir.Block, at position) {
	p.loc = from.Terminator().Loc
	p.setPhis(from, to)
	switch {
	case !p.hasPlace[to.ID]:
		p.place(to, at)
	case to == at.next:
	case to == at.repeat:
		p.jump("continue;")
	case to == at.leave:
		p.jump("break;")
	case len(to.Instrs) == 1 && to.Instrs[0].Op == ir.OpRet && p.f.Result().IsVoid():
		p.jump("return;")
	default:
		p.jump("goto " + p.labelOf(to) + ";")
	}
}

func (p *printer) labelOf(block *ir.Block) string {
	if p.labels[block.ID] == "" {
		p.labels[block.ID] = p.locals.claim(block.Name, "label")
	}
	return p.labels[block.ID]
}

func (p *printer) declarePhis(block *ir.Block) {
	for _, phi := range block.Phis() {
		if p.values[phi.ID].text == "" {
			declaration := p.newVariable(phi, p.blank(phi.Type)) + ";"
			if p.uses[phi.ID].leavesLoop {
				p.declarations = append(p.declarations, declaration)
			} else {
				p.say(declaration)
			}
		}
	}
}

// setPhis gives the phis their values all at once: one that a later value reads is changed last.
func (p *printer) setPhis(from, to *ir.Block) {
	phis := to.Phis()
	sources, lastReader := make([]*ir.Value, len(phis)), map[*ir.Value]int{}
	var noteReads func(v *ir.Value, reader int)
	noteReads = func(v *ir.Value, reader int) {
		lastReader[v] = reader
		if p.isFolded(v) {
			for _, arg := range v.Args {
				noteReads(arg, reader)
			}
		}
	}
	for i, phi := range phis {
		sources[i] = p.phiValues.From(phi, from)
		noteReads(sources[i], i)
	}
	var postponed []string
	for i, phi := range phis {
		if sources[i] == phi {
			continue
		}
		value := p.plain(sources[i])
		switch {
		case p.values[phi.ID].text == "":
			p.assign(phi, value)
		case lastReader[phi] > i:
			postponed = append(postponed, p.values[phi.ID].text+" = "+p.temporary(value, phi.Type).text+";")
		default:
			p.say(p.values[phi.ID].text + " = " + value.loosely().text + ";")
		}
	}
	for _, assignment := range postponed {
		p.say(assignment)
	}
}
