package openclc

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// maxWeight is how large an operand gets, by [weightOf]. That also keeps parentheses within the 63 levels that C guarantees.
const maxWeight = 20

// usage is how a value is used.
type usage struct {
	count int
	// user is the last to use it, in this block. A phi uses it at the end of the predecessor.
	user  *ir.Value
	block *ir.Block
	// leavesLoop says that it is used outside the braces in which it is computed.
	leavesLoop bool
	// escapes says that a pointer is used for more than to load or store.
	escapes bool
}

// A plan says which values of a function get a variable, and which are written where they are used.
type plan struct {
	*flow
	uses   []usage     // by value ID
	home   []*ir.Block // by value ID
	folded []bool      // by value ID: it is part of the expression of its one user
	// strays are the addresses that may lie outside their variable, which C does not allow even for a moment.
	strays map[*ir.Value]bool
}

func (p *plan) isFolded(v *ir.Value) bool { return !v.IsConstant() && p.folded[v.ID] }

func (u *unit) planFor(f *ir.Function) plan {
	count := f.ValueCount()
	p := plan{flow: newFlow(f), uses: make([]usage, count), home: make([]*ir.Block, count), folded: make([]bool, count), strays: map[*ir.Value]bool{}}
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			p.home[v.ID] = block
		}
	}
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			p.noteUses(v, block)
		}
	}
	weights := make([]int, count)
	for _, block := range f.Blocks {
		p.weigh(u, block, weights)
		p.fold(u, block, weights)
	}
	p.findStrays(f)
	return p
}

func (p *plan) noteUses(user *ir.Value, block *ir.Block) {
	for i, arg := range user.Args {
		at := block
		if user.Op == ir.OpPhi {
			at = user.Incoming()[i]
			p.noteScope(user, at)
		}
		if arg.IsConstant() || arg.Op == ir.OpParam {
			continue
		}
		use := &p.uses[arg.ID]
		use.count, use.user, use.block = use.count+1, user, at
		use.escapes = use.escapes || user.Op != ir.OpLoad && (user.Op != ir.OpStore || i == 0)
		p.noteScope(arg, at)
	}
}

// noteScope records that a block mentions v's variable. That of a phi is declared in the dominator of its block.
func (p *plan) noteScope(v *ir.Value, at *ir.Block) {
	declared := p.home[v.ID]
	if v.Op == ir.OpPhi {
		declared = p.dominators.Parent(declared)
	}
	if !p.loopOf[declared.ID].holds(p.loopOf[at.ID]) {
		p.uses[v.ID].leavesLoop = true
	}
}

// weigh gives each value that could be folded the weight of its expression. The others keep 0.
func (p *plan) weigh(u *unit, block *ir.Block, weights []int) {
	for _, v := range block.Instrs {
		use := p.uses[v.ID]
		if use.count != 1 || use.block != block || u.effectsOf(v)&^ir.Reads != 0 || !canFoldInto(v, use.user) {
			continue
		}
		weight := weightOf(v)
		for _, arg := range v.Args {
			if !arg.IsConstant() {
				weight += weights[arg.ID]
			}
		}
		if weight <= maxWeight || v.Op == ir.OpInsertElement && use.user.Op == ir.OpInsertElement && use.user.Args[2].Imm > v.Args[2].Imm {
			weights[v.ID] = weight // a run of lanes makes one literal
		}
	}
}

// A site is where in its block a value is evaluated.
type site struct {
	writesAfter int  // how many statements that write to memory follow, with the one that it is part of
	optional    bool // it is in an arm of a choice, where a load would need a branch
	loc         *ir.Metadata
}

// fold goes backwards, since a value that is folded is evaluated where its user is.
func (p *plan) fold(u *unit, block *ir.Block, weights []int) {
	sites, writes := make(map[*ir.Value]site, len(block.Instrs)), 0
	for _, v := range slices.Backward(block.Instrs) {
		use, effects := p.uses[v.ID], u.effectsOf(v)
		if effects&^ir.Reads != 0 && !v.Op.IsTerminator() {
			writes++
		}
		sites[v] = site{writesAfter: writes, loc: v.Loc}
		if weights[v.ID] == 0 {
			continue
		}
		at := sites[use.user]
		switch {
		case use.user.Op == ir.OpPhi:
			at = site{optional: len(block.Succs) > 1, loc: block.Terminator().Loc}
		case use.user.Op == ir.OpSelect && use.user.Args[0] != v:
			at.optional = true
		}
		staysInOrder := effects == 0 || at.writesAfter == writes && !at.optional && lineOf(at.loc) == lineOf(v.Loc)
		if staysInOrder {
			sites[v], p.folded[v.ID] = at, true
		}
	}
}

// canFoldInto reports whether v may be an expression, and its user writes that out just once.
func canFoldInto(v, user *ir.Value) bool {
	switch {
	case v.Op == ir.OpPhi || v.Op == ir.OpAlloca || v.Type.IsAggregate() || v.Attached(wasVariable) != nil && user.Op != ir.OpPhi:
		return false
	case isHalf(v.Type) && v.Op.IsOnFloats(): // within an expression, a compiler may keep the precision of float
		return false
	case user.Op == ir.OpShuffle:
		return readsOneVector(user)
	case user.Op == ir.OpInsertElement && user.Args[0] == v:
		return v.Op == ir.OpInsertElement
	}
	return true
}

// weightOf is how much v adds to an expression, to a reader.
func weightOf(v *ir.Value) int {
	if v.Op.IsCast() || v.Op == ir.OpLoad || v.Op == ir.OpGEP || v.Op == ir.OpExtractElement || v.Op == ir.OpInsertElement {
		return 1
	}
	return 3
}

// isAlias reports whether v is a short path to a member of something that has a name, and so needs no name of its own.
func (p *plan) isAlias(v *ir.Value) bool {
	const longest = 3
	for range longest {
		if v.Op != ir.OpGEP && (v.Op != ir.OpBitcast || !v.Type.IsPointer()) ||
			slices.ContainsFunc(v.Args[1:], func(index *ir.Value) bool { return !index.IsConstant() }) {
			return false
		}
		v = v.Args[0]
		if v.IsConstant() || v.Op == ir.OpAlloca || v.Op == ir.OpParam {
			return true
		}
	}
	return false
}

func (p *plan) findStrays(f *ir.Function) {
	layout := f.Module.Layout
	inVariable := make([]bool, f.ValueCount())
	for v := range f.Instructions() {
		if v.Op != ir.OpGEP && v.Op != ir.OpBitcast && v.Op != ir.OpAddrSpaceCast {
			inVariable[v.ID] = v.Op == ir.OpAlloca
			continue
		}
		source := v.Args[0]
		inVariable[v.ID] = source.IsConstant() || inVariable[source.ID]
		if v.Op != ir.OpGEP || v.Has(ir.FlagInBounds) || !inVariable[v.ID] {
			continue
		}
		base, offset := layout.Base(v)
		isInside := (base.Op == ir.OpAlloca || base.Op == ir.OpGlobal) && offset <= layout.Size(base.Elem)
		if !isInside && (p.uses[v.ID].escapes || source.Op == ir.OpConstNull) {
			p.strays[v] = true
		}
	}
}
