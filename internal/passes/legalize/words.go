package legalize

// This file is arithmetic on numbers that are held as several words, lowest first.

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// maxProductWords bounds multiplication, whose code grows with the square of the width.
const maxProductWords = 128

// fillWord returns the word that extends a number.
func (b builder) fillWord(words []*ir.Value, signed bool) *ir.Value {
	last := words[len(words)-1]
	if !signed {
		return ir.Null(last.Type)
	}
	return b.Shift(ir.OpAShr, last, widthOf(last)-1)
}

// carrying adds or subtracts two words, and returns the carry or borrow as a word too.
func (b builder) carrying(op ir.Op, x, y *ir.Value) (result, carry *ir.Value) {
	result = b.Arithmetic(op, x, y)
	if y.IsInt(0) || x.IsInt(0) && op == ir.OpAdd {
		return result, ir.Null(x.Type)
	}
	return result, b.Resize(b.Compare(ir.IntULT, pick(op == ir.OpAdd, result, x), y), x.Type, false)
}

func (b builder) addWords(op ir.Op, x, y []*ir.Value) []*ir.Value {
	carry := ir.Null(x[0].Type)
	return collect(len(x), func(i int) *ir.Value {
		partial, first := b.carrying(op, x[i], y[i])
		word, second := b.carrying(op, partial, carry)
		carry = b.Or(first, second)
		return word
	})
}

func (b builder) multiplyWords(x, y []*ir.Value) []*ir.Value {
	if len(x) > maxProductWords {
		fault.Exceed("a multiplication is wider than the limit of %d bits", 64*maxProductWords)
	}
	zero := ir.Null(x[0].Type)
	product := slices.Repeat([]*ir.Value{zero}, len(x))
	for i := range x {
		carry := zero
		for j := range len(x) - i {
			partial, first := b.carrying(ir.OpAdd, product[i+j], b.Arithmetic(ir.OpMul, x[i], y[j]))
			word, second := b.carrying(ir.OpAdd, partial, carry)
			product[i+j], carry = word, b.Arithmetic(ir.OpAdd, first, second)
			if i+j+1 < len(x) && !x[i].IsInt(0) && !y[j].IsInt(0) { // the sum of all four fits two words
				carry = b.Arithmetic(ir.OpAdd, carry, b.Std(spirvmodule.OpenCLStdUMulHi, x[i], y[j]))
			}
		}
	}
	return product
}

// shiftWords shifts by whole words, one power of two at a time, and then by the bits that remain.
func (b builder) shiftWords(op ir.Op, words []*ir.Value, amount *ir.Value) []*ir.Value {
	fill, direction := b.fillWord(words, op == ir.OpAShr), pick(op == ir.OpShl, -1, 1)
	from := func(i int) *ir.Value {
		if i < 0 || i >= len(words) {
			return fill
		}
		return words[i]
	}
	for step := 1; step < len(words); step *= 2 {
		moves := b.Bool(amount.Imm&uint64(64*step) != 0)
		if !isWord(amount) {
			moves = b.CompareInt(ir.IntNE, b.Mask(amount, uint64(64*step)), 0)
		}
		words = collect(len(words), func(i int) *ir.Value { return b.Choose(moves, from(i+direction*step), words[i]) })
	}
	bits := b.Mask(amount, 63)
	if bits.IsInt(0) {
		return words
	}
	along, against := pick(op == ir.OpShl, ir.OpShl, ir.OpLShr), pick(op == ir.OpShl, ir.OpLShr, ir.OpShl)
	return collect(len(words), func(i int) *ir.Value {
		return b.Or(b.Arithmetic(along, words[i], bits), b.shiftRest(against, from(i+direction), bits))
	})
}

// shiftRest shifts x by its width less amount, which is below the width. A shift by all of the width gives zero.
func (b builder) shiftRest(op ir.Op, x, amount *ir.Value) *ir.Value {
	if known := amount.Uniform(); known != nil && known.Imm != 0 {
		return b.Shift(op, x, widthOf(x)-uint32(known.Imm))
	}
	return b.Arithmetic(op, b.Shift(op, x, 1), b.Arithmetic(ir.OpSub, ir.FromBits(x.Type, uint64(widthOf(x)-1)), amount))
}

// compareWords lets the highest word that differs decide. Only the last word has a sign.
func (b builder) compareWords(p ir.Predicate, x, y []*ir.Value) *ir.Value {
	unsigned := pick(p.IsSigned(), p-(ir.IntSGT-ir.IntUGT), p)
	var result *ir.Value
	for i := range x {
		here := b.Compare(pick(i == len(x)-1, p, unsigned), x[i], y[i])
		switch {
		case i == 0:
			result = here
		case p == ir.IntEQ || p == ir.IntNE:
			result = b.Binary(pick(p == ir.IntEQ, ir.OpAnd, ir.OpOr), result, here)
		default:
			result = b.Select(b.Compare(ir.IntEQ, x[i], y[i]), result, here)
		}
	}
	return result
}
