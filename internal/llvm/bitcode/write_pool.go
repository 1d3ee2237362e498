package bitcode

import (
	"bytes"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

type pooledConstant struct {
	value *ir.Value
	args  uint32 // where its operands start in the pool's
}

// constantPool lists the distinct constants of the module or of one function, each after its operands.
type constantPool struct {
	module *ir.Module
	first  reference // of the first in list
	list   []pooledConstant
	args   []reference
	// newSymbols are those that have no place in the module yet.
	newSymbols []*ir.Value

	index intern.Index            // of places in list
	seen  map[*ir.Value]reference // new symbols, and compounds that are too deep or long to look into again
}

// restart empties the pool.
func (p *constantPool) restart(first reference) {
	p.first, p.list, p.args, p.newSymbols, p.seen = first, p.list[:0], p.args[:0], nil, nil
	p.index.Clear()
}

func (p *constantPool) add(v *ir.Value) reference {
	switch {
	case v.Op == ir.OpGlobal || v.Op == ir.OpFunction:
		return p.symbol(v)
	case v.Op > ir.OpPoison || v.Type.Bits > 64:
		return p.compound(v)
	}
	return p.place(v, nil, hashOf(v))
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
	return p.place(callee.Retyped(callee.Type, signature), nil, intern.Mix(intern.Hash(callee.InlineAsm().Text), intern.Hash(callee.InlineAsm().Constraints)))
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
	args, hash := few[:0], hashOf(v)
	for _, arg := range v.Args {
		ref := p.add(arg)
		args, hash = append(args, ref), intern.Mix(hash, uint64(ref))
	}
	if len(data) > 0 {
		hash ^= intern.HashOf(data)
	}
	if v.Elem != nil {
		hash = intern.Mix(hash, uint64(v.Elem.ID))
	}
	ref := p.place(v, args, hash)
	if costly {
		p.remember(v, ref)
	}
	return ref
}

func hashOf(v *ir.Value) uint64 {
	return intern.Mix(uint64(v.Type.ID)<<32|uint64(v.Flags)<<8|uint64(v.Op), v.Imm)
}

func (p *constantPool) argsOf(c pooledConstant) []reference {
	return p.args[c.args:][:len(c.value.Args)]
}

func (p *constantPool) place(v *ir.Value, args []reference, hash uint64) reference {
	place, isNew := p.index.Place(hash, len(p.list), func(place int) bool {
		known := p.list[place]
		return known.value == v || isAlike(known.value, v) && slices.Equal(p.argsOf(known), args)
	})
	if isNew {
		p.list, p.args = intern.Append(p.list, pooledConstant{v, uint32(len(p.args))}), append(p.args, args...)
	}
	return toLocal.plus(int(p.first) + place)
}

// isAlike compares all but the operands.
func isAlike(a, b *ir.Value) bool {
	return a.Op == b.Op && a.Type == b.Type && a.Imm == b.Imm && a.Flags == b.Flags && a.Elem == b.Elem && bytes.Equal(a.Data(), b.Data()) &&
		(a.Op != ir.OpInlineAsm || *a.InlineAsm() == *b.InlineAsm())
}
