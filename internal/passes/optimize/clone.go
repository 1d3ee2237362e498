package optimize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A region is blocks that are entered only at the first, and that a pass wants to copy.
type region []*ir.Block

// isolate makes regions, which do not overlap, fit for copying: what one computes for the code after it then goes through
// phis on the edges that leave it, or through a variable that [Promote] will remove again. It reports for each region
// whether that could be done.
func isolate(f *ir.Function, regions []region) (isolated []bool) {
	const outside = 0
	home, regionOf := findHomes(f), make([]int, f.BlockCount())
	for i, blocks := range regions {
		for _, block := range blocks {
			regionOf[block.ID] = 1 + i
		}
	}
	escapesFrom := func(v *ir.Value, to *ir.Block) int {
		if from := home.of(v); from != nil && regionOf[from.ID] != regionOf[to.ID] {
			return regionOf[from.ID]
		}
		return outside
	}
	isolated = slices.Repeat([]bool{true}, len(regions))
	eachUse(f, func(user *ir.Value, operand int, at *ir.Block) {
		if from := escapesFrom(user.Args[operand], at); from != outside && !fitsInVariable(user.Args[operand].Type) {
			isolated[from-1] = false
		}
	})
	s := &spiller{f: f, slots: map[*ir.Value]*ir.Value{}, reloads: map[*ir.Value][]*ir.Value{}}
	eachUse(f, func(user *ir.Value, operand int, at *ir.Block) {
		if from := escapesFrom(user.Args[operand], at); from != outside && isolated[from-1] {
			s.reload(user, operand, at)
		}
	})
	s.insert()
	return isolated
}

// eachUse visits every operand with the block in which it is needed: for a phi, that is the predecessor.
func eachUse(f *ir.Function, visit func(user *ir.Value, operand int, at *ir.Block)) {
	for _, block := range f.Blocks {
		for _, v := range block.Instrs {
			for i := range v.Args {
				if v.Op == ir.OpPhi {
					visit(v, i, v.Incoming()[i])
				} else {
					visit(v, i, block)
				}
			}
		}
	}
}

// newVariable returns an alloca that is in no block yet.
func newVariable(f *ir.Function, t *ir.Type) *ir.Value {
	variable := f.NewValue(ir.OpAlloca, f.Module.Types.Pointer(ir.SpacePrivate))
	variable.Elem = t
	return variable.SetAlign(f.Module.Layout.Align(t))
}

func fitsInVariable(t *ir.Type) bool { return ir.BitsOrFloats.Holds(t) || t.IsPointer() }

// A spiller sends values to their users through variables. A boolean travels as a byte.
type spiller struct {
	f       *ir.Function
	slots   map[*ir.Value]*ir.Value   // by the value held
	reloads map[*ir.Value][]*ir.Value // by the instruction that they come before
	allocas []*ir.Value
}

func (s *spiller) reload(user *ir.Value, operand int, at *ir.Block) {
	value, types := user.Args[operand], s.f.Module.Types
	if s.slots[value] == nil {
		held := value.Type
		if ir.Booleans.Holds(held) {
			held = types.Like(held, types.I8)
		}
		s.slots[value] = newVariable(s.f, held)
		s.allocas = append(s.allocas, s.slots[value])
	}
	b := builderAt(s.f, new(ir.Block))
	loaded := b.Load(s.slots[value].Elem, s.slots[value], 0)
	if loaded.Type != value.Type {
		loaded = b.CompareInt(ir.IntNE, loaded, 0)
	}
	user.Args[operand] = loaded
	if user.Op == ir.OpPhi {
		user = at.Terminator()
	}
	s.reloads[user] = append(s.reloads[user], b.Block.Instrs...)
}

func (s *spiller) insert() {
	if len(s.allocas) == 0 {
		return
	}
	for _, block := range s.f.Blocks {
		old, phis, b := block.Instrs, block.Phis(), builderAt(s.f, block)
		spill := func(v *ir.Value) {
			if slot := s.slots[v]; slot != nil {
				b.Store(b.Cast(ir.OpZExt, v, slot.Elem), slot, 0)
			}
		}
		block.Instrs = append(make([]*ir.Value, 0, len(old)), phis...)
		for _, phi := range phis {
			spill(phi)
		}
		for _, v := range old[len(phis):] {
			block.Instrs = append(append(block.Instrs, s.reloads[v]...), v)
			spill(v)
		}
	}
	s.f.Blocks[0].Instrs = append(s.allocas, s.f.Blocks[0].Instrs...)
}

// A cloner makes copies of an isolated region.
type cloner struct {
	f      *ir.Function
	region region
	values map[*ir.Value]*ir.Value // of the latest copy
	blocks map[*ir.Block]*ir.Block
	exits  []exitValue
}

// An exitValue is what a phi outside a region takes from one of its blocks.
type exitValue struct {
	phi, value *ir.Value
	from       *ir.Block
}

func newCloner(f *ir.Function, blocks region) *cloner {
	c := &cloner{f: f, region: blocks, values: map[*ir.Value]*ir.Value{}, blocks: map[*ir.Block]*ir.Block{}}
	for _, block := range blocks {
		c.blocks[block] = block
	}
	seen := map[*ir.Block]bool{}
	for _, block := range blocks {
		for _, succ := range block.Succs {
			if c.blocks[succ] == nil && !seen[succ] {
				seen[succ] = true
				c.noteExit(succ)
			}
		}
	}
	return c
}

func (c *cloner) noteExit(exit *ir.Block) {
	for _, phi := range exit.Phis() {
		for i, from := range phi.Incoming() {
			if c.blocks[from] != nil {
				c.exits = append(c.exits, exitValue{phi, phi.Args[i], from})
			}
		}
	}
}

// image returns what stands for a value in the latest copy.
func (c *cloner) image(v *ir.Value) *ir.Value {
	if copied := c.values[v]; copied != nil {
		return copied
	}
	return v
}

// arriving returns what the phis of the region's first block take from a block.
func (c *cloner) arriving(from *ir.Block) (values []*ir.Value) {
	for _, phi := range c.region[0].Phis() {
		values = append(values, incomingFrom(phi, from))
	}
	return values
}

// copy appends a copy to the function, in which entry stands for the phis of the first block, and returns that block's
// copy. Edges back to the first block still lead to the original, whose phis are left to the caller.
func (c *cloner) copy(entry []*ir.Value) *ir.Block {
	first := c.region[0]
	for i, phi := range first.Phis() {
		c.values[phi] = entry[i]
	}
	for _, block := range c.region {
		copied, instrs := c.f.AddBlock(), block.Instrs
		if block == first {
			instrs = instrs[len(entry):]
		}
		c.blocks[block], copied.Instrs = copied, make([]*ir.Value, len(instrs))
		for i, v := range instrs {
			copied.Instrs[i] = c.f.Copy(v)
			c.values[v] = copied.Instrs[i]
		}
	}
	for _, block := range c.region {
		c.connect(block, c.blocks[block])
	}
	for _, exit := range c.exits {
		exit.phi.AddIncoming(c.image(exit.value), c.blocks[exit.from])
	}
	return c.blocks[first]
}

func (c *cloner) connect(block, copied *ir.Block) {
	copied.Succs = slices.Clone(block.Succs)
	for i, succ := range block.Succs {
		if succ != c.region[0] && c.blocks[succ] != nil {
			copied.Succs[i] = c.blocks[succ]
		}
	}
	for _, v := range copied.Instrs {
		for i, arg := range v.Args {
			v.Args[i] = c.image(arg)
		}
		for i, from := range v.Incoming() {
			v.Incoming()[i] = c.blocks[from]
		}
	}
}

// copyOntoEdge gives one predecessor of a block, an isolated region that does not lead to itself, a copy of its own.
func copyOntoEdge(f *ir.Function, pred, block *ir.Block) *ir.Block {
	c := newCloner(f, region{block})
	copied := c.copy(c.arriving(pred))
	retarget(pred, block, copied)
	for _, phi := range block.Phis() {
		phi.KeepIncoming(func(from *ir.Block) bool { return from != pred })
	}
	return copied
}
