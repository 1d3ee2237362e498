package optimize

import (
	"math"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// splitAddresses computes each address in steps of one index, and adds all that is constant last, also what was hidden
// in the indices. Neighbouring accesses then share their steps, and a GPU adds the constant as it accesses.
func (o *optimizer) splitAddresses() {
	s := &splitter{known: o.newBitFinder(), index: o.f.Module.SizeType()}
	o.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpGEP || !v.Type.IsPointer() {
			return v
		}
		address := v.Args[0]
		s.terms, s.offset = s.terms[:0], 0
		if before, fixed := o.layout.FixedOffset(address); fixed && address.Op == ir.OpGEP {
			address, s.offset = address.Args[0], before
		}
		own := o.layout.Steps(v, func(index *ir.Value, stride uint64) { s.add(term{index, true, stride}, 0) })
		for _, each := range s.terms {
			address = s.step(b, address, each)
		}
		return b.Offset(address, s.offset+own)
	})
}

// A term is a value, extended to the width of an address, times a number of bytes.
type term struct {
	value  *ir.Value
	signed bool
	scale  uint64
}

type splitter struct {
	known  *bitFinder
	index  *ir.Type
	terms  []term
	offset uint64
}

// add takes a term apart for as far as that sets a constant free, and reports whether it did.
func (s *splitter) add(t term, depth int) (foundConstant bool) {
	const maxDepth = 6
	if isNumber(t.value) {
		s.offset += t.scale * t.extend(t.value.Imm)
		return true
	}
	before := len(s.terms)
	if depth < maxDepth {
		for _, part := range s.parts(t) {
			foundConstant = s.add(part, depth+1) || foundConstant
		}
	}
	if !foundConstant {
		s.terms = append(s.terms[:before], t)
	}
	return foundConstant
}

func (t term) extend(bits uint64) uint64 {
	if t.signed {
		return uint64(signed(bits, widthOf(t.value)))
	}
	return bits
}

func (t term) of(value *ir.Value, factor uint64) term { return term{value, t.signed, t.scale * factor} }

// parts returns terms whose sum is t, or none.
func (s *splitter) parts(t term) []term {
	v := t.value
	isFull := widthOf(v) >= s.index.Bits
	switch {
	case v.Op == ir.OpZExt && widthOf(v.Args[0]) > 1:
		return []term{{v.Args[0], s.known.isNonNegative(v.Args[0]) && v.Args[0].Has(ir.FlagNSW), t.scale}}
	case v.Op == ir.OpSExt && (t.signed || isFull) && widthOf(v.Args[0]) > 1:
		return []term{{v.Args[0], true, t.scale}}
	case v.Op == ir.OpOr && s.known.areDisjoint(v.Args[0], v.Args[1]):
		return []term{t.of(v.Args[0], 1), t.of(v.Args[1], 1)}
	case !v.Op.MayWrap() || !isFull && s.mayWrap(v, t.signed):
		return nil
	case v.Op == ir.OpAdd:
		return []term{t.of(v.Args[0], 1), t.of(v.Args[1], 1)}
	case v.Op == ir.OpMul && isNumber(v.Args[1]):
		return []term{t.of(v.Args[0], t.extend(v.Args[1].Imm))}
	case v.Op == ir.OpShl && isNumber(v.Args[1]) && v.Args[1].Imm < uint64(widthOf(v)):
		return []term{t.of(v.Args[0], 1<<v.Args[1].Imm)}
	}
	return nil
}

// mayWrap is for operations on at most 32 bits.
func (s *splitter) mayWrap(v *ir.Value, isSigned bool) bool {
	if isSigned && v.Has(ir.FlagNSW) || !isSigned && v.Has(ir.FlagNUW) {
		return false
	}
	x, y := s.known.of(v.Args[0]).greatest(), s.known.of(v.Args[1]).greatest()
	switch v.Op {
	case ir.OpAdd:
		return x+y >= signBit(v)
	case ir.OpMul:
		return x*y >= signBit(v) || max(x, y) >= signBit(v)
	}
	return v.Op != ir.OpShl || y >= 32 || x<<y >= signBit(v)
}

func (s *splitter) step(b *ir.Builder, address *ir.Value, t term) *ir.Value {
	index := b.Resize(t.value, s.index, t.signed)
	switch {
	case t.scale == 0:
		return address
	case t.scale > math.MaxInt32:
		return b.GEP(b.Types.I8, address, b.Mul(index, ir.FromBits(s.index, t.scale)))
	}
	return b.GEP(b.Types.Array(b.Types.I8, t.scale), address, index)
}
