package bitcode

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

type pooledConstant struct {
	value *ir.Value
	args  uint32 // where its operands start in the pool's
	hash  uint32
}

// constantPool lists the distinct constants of the module or of one function, each after its operands.
type constantPool struct {
	module *ir.Module
	first  reference // of the first in list
	list   []pooledConstant
	args   []reference
	// newSymbols are those that have no place in the module yet.
	newSymbols []*ir.Value

	// slots is a hash table of places in list, plus one. Go's map took a tenth of the time of a whole translation.
	slots    []uint32
	seed     uint64 // random, so that no input can make hashes collide
	dataSeed maphash.Seed
	seen     map[*ir.Value]reference // new symbols, and compounds that are too deep or long to look into again
}

func newConstantPool(m *ir.Module) constantPool {
	return constantPool{module: m, seed: rand.Uint64(), dataSeed: maphash.MakeSeed(), slots: make([]uint32, leastSlots)}
}

const leastSlots = 128

// restart empties the pool.
func (p *constantPool) restart(first reference) {
	p.first, p.list, p.args, p.newSymbols, p.slots, p.seen = first, p.list[:0], p.args[:0], nil, p.slots[:leastSlots], nil
	clear(p.slots)
}

func (p *constantPool) add(v *ir.Value) reference {
	switch {
	case v.Op == ir.OpGlobal || v.Op == ir.OpFunction:
		return p.symbol(v)
	case v.Op > ir.OpPoison || v.Type.Bits > 64:
		return p.compound(v)
	}
	return p.intern(v, nil, p.hashOf(v))
}

func (p *constantPool) symbol(v *ir.Value) reference {
	ref, known := listedSymbol(p.module, v)
	if !known {
		if ref, known = p.seen[v]; !known {
			ref, p.newSymbols = p.remember(v, toNewSymbol.plus(len(p.newSymbols))), append(p.newSymbols, v)
		}
	}
	return ref
}

func (p *constantPool) remember(v *ir.Value, ref reference) reference {
	if p.seen == nil {
		p.seen = map[*ir.Value]reference{}
	}
	p.seen[v] = ref
	return ref
}

// asm adds the callee of a call with this signature, which its record has to state.
func (p *constantPool) asm(callee *ir.Value, signature *ir.Type) reference {
	return p.intern(callee.Retyped(callee.Type, signature), nil, maphash.Comparable(p.dataSeed, *callee.InlineAsm()))
}

func (p *constantPool) compound(v *ir.Value) reference {
	var few [16]reference
	data := v.Data()
	costly := len(v.Args) > len(few) || len(data) > 128 || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return len(arg.Args) > 0 })
	if costly {
		if ref, known := p.seen[v]; known {
			return ref
		}
	}
	args, hash := few[:0], p.hashOf(v)
	for _, arg := range v.Args {
		ref := p.add(arg)
		args, hash = append(args, ref), p.mix(hash, uint64(ref))
	}
	if len(data) > 0 {
		hash ^= maphash.Bytes(p.dataSeed, data)
	}
	if v.Elem != nil {
		hash = p.mix(hash, uint64(v.Elem.ID))
	}
	ref := p.intern(v, args, hash)
	if costly {
		p.remember(v, ref)
	}
	return ref
}

func (p *constantPool) hashOf(v *ir.Value) uint64 {
	return p.mix(uint64(v.Type.ID)<<32|uint64(v.Flags)<<8|uint64(v.Op), v.Imm)
}

func (p *constantPool) mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^p.seed, b^bits.RotateLeft64(p.seed, 29))
	return high ^ low
}

func (p *constantPool) argsOf(c pooledConstant) []reference {
	return p.args[c.args:][:len(c.value.Args)]
}

func (p *constantPool) intern(v *ir.Value, args []reference, wideHash uint64) reference {
	hash, mask := uint32(wideHash^wideHash>>32), uint32(len(p.slots)-1)
	at := hash & mask
	for ; p.slots[at] != 0; at = (at + 1) & mask {
		place := p.slots[at] - 1
		if known := p.list[place]; known.value == v || known.hash == hash && isAlike(known.value, v) && slices.Equal(p.argsOf(known), args) {
			return p.first + reference(place)
		}
	}
	p.list = intern.Append(p.list, pooledConstant{v, uint32(len(p.args)), hash})
	p.args, p.slots[at] = append(p.args, args...), uint32(len(p.list))
	if 2*len(p.list) > len(p.slots) {
		p.grow()
	}
	return toLocal.plus(int(p.first) + len(p.list) - 1)
}

// isAlike compares all but the operands.
func isAlike(a, b *ir.Value) bool {
	return a.Op == b.Op && a.Type == b.Type && a.Imm == b.Imm && a.Flags == b.Flags && a.Elem == b.Elem && bytes.Equal(a.Data(), b.Data()) &&
		(a.Op != ir.OpInlineAsm || *a.InlineAsm() == *b.InlineAsm())
}

func (p *constantPool) grow() {
	p.slots = resized(p.slots, 4*len(p.slots))
	clear(p.slots)
	mask := uint32(len(p.slots) - 1)
	for place, each := range p.list {
		at := each.hash & mask
		for p.slots[at] != 0 {
			at = (at + 1) & mask
		}
		p.slots[at] = uint32(place) + 1
	}
}
