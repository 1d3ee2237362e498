package legalize

import (
	"encoding/binary"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// integerSplitter holds an integer of an illegal width as words, lowest first: the narrowest native integer that is wide
// enough, or else several i64. The spare bits of the last word are always zero.
type integerSplitter struct{ splitter }

// splitIntegers removes integers of illegal widths. By now they are scalars, and no wide one is divided or converted to
// or from floating point.
func (w *worker) splitIntegers(f *ir.Function) {
	s := &integerSplitter{splitter{worker: w, need: needIntegers, partsOf: w.integerParts, packed: w.withoutIntegers}}
	s.scheme = s
	s.run(f)
}

func (l *legalizer) integerParts(t *ir.Type) (*ir.Type, int) {
	if !l.isOddInteger(t) {
		return nil, 0
	}
	return l.m.Types.Int(wordBits(t.Bits)), int(t.Bits+63) / 64
}

// wordsFor is integerParts for any integer: a legal one is its own only word.
func (s *integerSplitter) wordsFor(t *ir.Type) (*ir.Type, int) {
	if word, count := s.integerParts(t); count > 0 {
		return word, count
	}
	return t, 1
}

func (s *integerSplitter) constantParts(c *ir.Value) []*ir.Value {
	word, count := s.wordsFor(c.Type)
	data := make([]byte, 8*count) // undef becomes zero
	binary.LittleEndian.PutUint64(data, c.Imm)
	copy(data, c.Data())
	return collect(count, func(i int) *ir.Value { return ir.FromBits(word, binary.LittleEndian.Uint64(data[8*i:])) })
}

// spareBits returns how many bits of the last word lie beyond an integer of type t.
func spareBits(t *ir.Type, words []*ir.Value) uint32 {
	return uint32(len(words))*widthOf(words[0]) - t.Bits
}

// received clears the spare bits, in place.
func (s *integerSplitter) received(t *ir.Type, words []*ir.Value) []*ir.Value {
	if spare, last := spareBits(t, words), len(words)-1; spare > 0 {
		words[last] = s.Mask(words[last], ir.LowBits(widthOf(words[last])-spare))
	}
	return words
}

// operand returns the words of v, with its sign in the spare bits if it is signed.
func (s *integerSplitter) operand(v *ir.Value, signed bool) []*ir.Value {
	words := s.of(v)
	if spare, last := spareBits(v.Type, words), len(words)-1; signed && spare > 0 {
		words = slices.Clone(words)
		words[last] = s.Shift(ir.OpAShr, s.Shift(ir.OpShl, words[last], spare), spare)
	}
	return words
}

func (s *integerSplitter) compute(v *ir.Value) []*ir.Value {
	if v.Op.IsBinary() {
		return s.binary(v)
	}
	switch v.Op {
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		return s.convert(s.operand(v.Args[0], v.Op == ir.OpSExt), v.Type, v.Op == ir.OpSExt)
	case ir.OpFPToUI, ir.OpFPToSI, ir.OpPtrToInt:
		word, _ := s.wordsFor(v.Type)
		return s.convert([]*ir.Value{s.Like(v, word, v.Args[0])}, v.Type, false)
	case ir.OpICmp:
		p := v.Predicate()
		return []*ir.Value{s.compareWords(p, s.operand(v.Args[0], p.IsSigned()), s.operand(v.Args[1], p.IsSigned()))}
	case ir.OpSelect:
		ifTrue, ifFalse := s.of(v.Args[1]), s.of(v.Args[2])
		return collect(len(ifTrue), func(i int) *ir.Value { return s.Choose(v.Args[0], ifTrue[i], ifFalse[i]) })
	case ir.OpFreeze:
		words := s.of(v.Args[0])
		return s.received(v.Type, collect(len(words), func(i int) *ir.Value { return s.Like(v, words[i].Type, words[i]) }))
	case ir.OpBitcast:
		return s.of(v.Args[0])
	case ir.OpLoad:
		return s.load(v)
	case ir.OpStore:
		s.storeBits(v, s.of(v.Args[0]))
		return nil
	case ir.OpSwitch:
		if s.isWide(v.Args[0].Type) {
			s.numberCases(v)
		}
	case ir.OpBuiltin:
		s.refuse(v)
	}
	// What is left takes an index, a count, an address or a narrow number, for which the lowest word is all that counts.
	for i, arg := range v.Args {
		if s.changes(arg.Type) {
			v.Args[i] = s.operand(arg, v.Op == ir.OpSIToFP || v.Op == ir.OpGEP)[0]
		}
	}
	return []*ir.Value{v}
}

// convert truncates or extends words, whose spare bits suit the extension, to type t.
func (s *integerSplitter) convert(words []*ir.Value, t *ir.Type, signed bool) []*ir.Value {
	word, count := s.wordsFor(t)
	result := collect(min(count, len(words)), func(i int) *ir.Value { return s.Resize(words[i], word, signed) })
	if len(result) < count {
		result = append(result, slices.Repeat([]*ir.Value{s.fillWord(result, signed)}, count-len(result))...)
	}
	return s.received(t, result)
}

func (s *integerSplitter) binary(v *ir.Value) []*ir.Value {
	signed := v.Op == ir.OpSDiv || v.Op == ir.OpSRem
	x, y := s.operand(v.Args[0], signed || v.Op == ir.OpAShr), s.operand(v.Args[1], signed)
	var result []*ir.Value
	switch {
	case len(x) == 1 || v.Op.IsBitwise():
		result = collect(len(x), func(i int) *ir.Value { return s.Arithmetic(v.Op, x[i], y[i]) })
	case v.Op == ir.OpAdd || v.Op == ir.OpSub:
		result = s.addWords(v.Op, x, y)
	case v.Op == ir.OpMul:
		result = s.multiplyWords(x, y)
	default:
		result = s.shiftWords(v.Op, x, y[0])
	}
	if v.Op.IsBitwise() || v.Op == ir.OpUDiv || v.Op == ir.OpURem { // these set no spare bit
		return result
	}
	return s.received(v.Type, result)
}

func (s *integerSplitter) load(v *ir.Value) []*ir.Value {
	word, count := s.wordsFor(v.Type)
	words := s.regroup(s.loadBits(v), slices.Repeat([]uint32{word.Bits}, count))
	if v.Type.Bits%8 == 0 {
		return words
	}
	return s.received(v.Type, words)
}

// numberCases makes a switch on a wide integer one on the number of the case that matches.
func (s *integerSplitter) numberCases(v *ir.Value) {
	selector, matched := s.of(v.Args[0]), s.I32(0)
	for i := 1; i < len(v.Args); i++ {
		s.checkGrowth(s.Func)
		number := s.I32(int64(i))
		matched = s.Select(s.compareWords(ir.IntEQ, selector, s.of(v.Args[i])), number, matched)
		v.Args[i] = number
	}
	v.Args[0] = matched
}
