package ir

import (
	"slices"
	"sync"
)

// Replacements records, by ID, the values that stand for a function's parameters and instructions.
type Replacements struct{ by []*Value }

// Set records that with stands for old from now on.
func (r *Replacements) Set(old, with *Value) {
	if grow := int(old.ID) + 1 - len(r.by); grow > 0 {
		r.by = append(r.by, make([]*Value, max(grow, len(r.by)))...)
	}
	r.by[old.ID] = with
}

func (r *Replacements) next(v *Value) *Value {
	if uint32(v.ID) >= uint32(len(r.by)) || v.IsConstant() || r.by[v.ID] == v {
		return nil
	}
	return r.by[v.ID]
}

// Resolve returns what stands for v in the end.
func (r *Replacements) Resolve(v *Value) *Value {
	last := v
	for next := r.next(last); next != nil; next = r.next(last) {
		last = next
	}
	for v != last { // shorten the chain
		next := r.by[v.ID]
		r.by[v.ID], v = last, next
	}
	return last
}

func (r *Replacements) resolveArgs(v *Value) {
	for i, arg := range v.Args {
		if r.next(arg) != nil {
			v.Args[i] = r.Resolve(arg)
		}
	}
}

func (r *Replacements) resolveAll(instrs []*Value) {
	if len(r.by) > 0 {
		for _, v := range instrs {
			r.resolveArgs(v)
		}
	}
}

// Apply replaces the operands of every instruction of f.
func (r *Replacements) Apply(f *Function) {
	for _, block := range f.Blocks {
		r.resolveAll(block.Instrs)
	}
}

// Rewrite rebuilds f in one sweep. It calls visit on each instruction in the order of the blocks, with a builder at
// that instruction's place and with its Loc. Visit may add instructions and blocks, and returns one of:
//
//   - v, perhaps changed, which is appended after what visit added;
//   - another value, which takes v's place in all uses: visit has added it, or it needs no adding;
//   - nil, for no instruction here: v has no uses, or visit has appended it itself.
//
// Operands that were visited earlier are already replaced in v; the rest are replaced at the end. When visit gets a
// terminator, the builder's block has the successors. What visit adds is not visited.
func (f *Function) Rewrite(visit func(b *Builder, v *Value) *Value) { f.rewrite(nil, visit) }

// RewriteOnly is [Function.Rewrite] for some instructions, listed in the order of the blocks. The others stay.
func (f *Function) RewriteOnly(chosen []*Value, visit func(b *Builder, v *Value) *Value) {
	if len(chosen) > 0 {
		f.rewrite(chosen, visit)
	}
}

// rewrite visits every instruction if chosen is nil.
func (f *Function) rewrite(chosen []*Value, visit func(b *Builder, v *Value) *Value) {
	var (
		replaced Replacements
		table    *[]*Value // where replaced came from
		lastOf   []*Block  // by ID, the block in which one that was split now ends
	)
	b := &Builder{Func: f, Types: f.Module.Types, rewriting: true}
	blocks, blockCount, valueCount := f.Blocks, f.blockCount, f.valueCount
	f.Blocks = make([]*Block, 0, len(blocks))
	for _, block := range blocks {
		// The block is rebuilt in place, behind its old instructions, for as long as it does not catch up with them.
		succs, buffer := block.Succs, block.Instrs[:cap(block.Instrs)]
		spare := len(buffer) - len(block.Instrs)
		copy(buffer[spare:], block.Instrs)
		block.Instrs, b.rebuilding = nil, block
		b.Start(block)
		for next := spare; next < len(buffer); {
			first := next
			if chosen != nil {
				next += runBefore(buffer[next:], chosen)
			}
			v := buffer[min(next, len(buffer)-1)]
			isChosen := next < len(buffer)
			kept := buffer[first:next]
			if next = min(next+1, len(buffer)); len(block.Instrs) == 0 || &block.Instrs[0] == &buffer[0] {
				block.Instrs = buffer[:len(block.Instrs):next]
			}
			if len(kept) > 0 {
				replaced.resolveAll(kept)
				b.appendAll(kept)
			}
			if v.Op.IsTerminator() {
				b.Block.Succs = succs
			}
			if !isChosen {
				break
			} else if b.Loc = v.Loc; chosen != nil {
				chosen = chosen[1:]
			}
			if len(replaced.by) > 0 {
				replaced.resolveArgs(v)
			}
			if with := visit(b, v); with == v {
				b.Append(v)
			} else if with != nil {
				if replaced.by == nil {
					table = borrowList()
					replaced.by = append((*table)[:0], make([]*Value, valueCount)...)
				}
				replaced.Set(v, with)
			}
		}
		b.settle()
		if b.Block != block {
			if lastOf == nil {
				lastOf = make([]*Block, blockCount)
			}
			lastOf[block.ID] = b.Block
		}
	}
	if len(b.allocas) > 0 {
		f.Blocks[0].Instrs = slices.Insert(f.Blocks[0].Instrs, 0, b.allocas...)
	}
	if replaced.Apply(f); table != nil {
		*table = replaced.by
		returnList(table)
	}
	if lastOf != nil {
		redirectPhis(blocks, lastOf)
	}
}

// runBefore counts the instructions that come before the first of chosen.
func runBefore(instrs, chosen []*Value) int {
	if len(chosen) > 0 {
		if at := slices.Index(instrs, chosen[0]); at >= 0 {
			return at
		}
	}
	return len(instrs)
}

func (b *Builder) appendAll(instrs []*Value) {
	if block := b.Block; block == b.rebuilding && len(block.Instrs)+len(instrs) > cap(block.Instrs) {
		b.overflow(len(instrs))
	}
	b.Block.Instrs = append(b.Block.Instrs, instrs...)
}

// InPlaceOf returns, for a rewrite's visit of v, what expand returns. If that is the last instruction that expand added,
// it moves into v, whose uses then need no change: so expand must not keep it.
func (b *Builder) InPlaceOf(v *Value, expand func() *Value) *Value {
	before := b.last()
	result := expand()
	if result == nil || result == before || result != b.last() || result.Op == OpPhi {
		return result
	}
	b.Block.Instrs = b.Block.Instrs[:len(b.Block.Instrs)-1]
	kept, freed := v.ID, result.ID
	*v, *result = *result, Value{ID: freed}
	v.ID, b.Func.recycled = kept, result // its memory and ID serve the next new instruction
	return v
}

func (b *Builder) last() *Value {
	if len(b.Block.Instrs) == 0 {
		return nil
	}
	return b.Block.Terminator()
}

// scratchLists spare growing blocks the garbage of growing by steps, which is a tenth of all memory on optimized code.
var scratchLists sync.Pool

func borrowList() *[]*Value {
	if list, ok := scratchLists.Get().(*[]*Value); ok {
		return list
	}
	return new([]*Value)
}

func returnList(list *[]*Value) {
	clear(*list) // so that the pool keeps no module alive
	scratchLists.Put(list)
}

// overflow moves the block being rewritten to a scratch list with more room.
func (b *Builder) overflow(room int) {
	if b.scratch == nil {
		b.scratch = borrowList()
	}
	*b.scratch = append(slices.Grow((*b.scratch)[:0], 2*len(b.rebuilding.Instrs)+room+64), b.rebuilding.Instrs...)
	b.rebuilding.Instrs = *b.scratch
}

// settle gives a block that overflowed a list of its own, with a little room for the next rewrite.
func (b *Builder) settle() {
	if b.scratch != nil {
		full := b.rebuilding.Instrs
		b.rebuilding.Instrs = append(make([]*Value, 0, len(full)+len(full)/8), full...)
		*b.scratch = full
		returnList(b.scratch)
		b.scratch = nil
	}
}

func redirectPhis(blocks, lastOf []*Block) {
	for _, block := range blocks {
		for _, phi := range block.Phis() {
			incoming := slices.Clone(phi.Incoming()) // phis made from one may share its slice
			for i, from := range incoming {
				if int(from.ID) < len(lastOf) && lastOf[from.ID] != nil {
					incoming[i] = lastOf[from.ID]
				}
			}
			phi.SetIncoming(incoming)
		}
	}
}

// RemoveDead removes the instructions that nothing needs, of those for which removable holds. A debug instruction that
// referred to one loses its operands.
func (f *Function) RemoveDead(removable func(*Value) bool) {
	live := make([]bool, f.valueCount)
	var work []*Value
	mark := func(v *Value) {
		if !v.IsConstant() && !live[v.ID] {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	for _, param := range f.Params {
		live[param.ID] = true
	}
	for v := range f.Instructions() {
		if v.Op.IsDebug() {
			live[v.ID] = true
		} else if !removable(v) {
			mark(v)
		}
		for len(work) > 0 {
			user := work[len(work)-1]
			work = work[:len(work)-1]
			for _, arg := range user.Args {
				mark(arg)
			}
		}
	}
	dead := func(v *Value) bool { return !v.IsConstant() && !live[v.ID] }
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, dead)
		for _, v := range block.Instrs {
			if v.Op.IsDebug() && slices.ContainsFunc(v.Args, dead) {
				v.Args = nil
			}
		}
	}
}
