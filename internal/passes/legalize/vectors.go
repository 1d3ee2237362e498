package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// vectorSplitter holds a vector of an illegal type as its lanes. Drivers scalarize vectors anyway, or build their own.
type vectorSplitter struct{ splitter }

// splitVectors removes illegal vectors, arrays of length zero, and all that treats a vector of i1 as bits. It leaves
// integers of any width.
func (w *worker) splitVectors(f *ir.Function) {
	s := &vectorSplitter{splitter{worker: w, need: needVectors, partsOf: w.vectorParts, packed: w.withoutVectors}}
	s.scheme = s
	s.run(f)
}

func (l *legalizer) vectorParts(t *ir.Type) (*ir.Type, int) {
	if !l.isOddVector(t) {
		return nil, 0
	}
	return t.Elem, t.Lanes()
}

func (s *vectorSplitter) constantParts(c *ir.Value) []*ir.Value { return s.Lanes(c) }

func (s *vectorSplitter) received(_ *ir.Type, parts []*ir.Value) []*ir.Value { return parts }

// lanesOf returns the lanes of a vector, split or not.
func (s *vectorSplitter) lanesOf(v *ir.Value) []*ir.Value {
	if s.changes(v.Type) {
		return s.of(v)
	}
	return s.Lanes(v)
}

func (s *vectorSplitter) compute(v *ir.Value) []*ir.Value {
	lanes := s.computeLanes(v)
	if v.Type.IsVector() && !s.changes(v.Type) {
		return []*ir.Value{s.Compose(v.Type, lanes...)}
	}
	return lanes
}

func (s *vectorSplitter) computeLanes(v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.OpExtractElement:
		return []*ir.Value{s.extract(v.Args[0], v.Args[1])}
	case ir.OpInsertElement:
		return s.insert(v.Args[0], v.Args[1], v.Args[2])
	case ir.OpShuffle:
		both, mask := slices.Concat(s.lanesOf(v.Args[0]), s.lanesOf(v.Args[1])), v.Mask()
		return collect(len(mask), func(i int) *ir.Value {
			if mask[i] < 0 {
				return ir.Undef(v.Type.Elem)
			}
			return both[mask[i]]
		})
	case ir.OpBitcast:
		return s.reinterpret(s.lanesOf(v.Args[0]), v.Type)
	case ir.OpLoad:
		return s.load(v)
	case ir.OpStore:
		s.store(v)
		return nil
	case ir.OpBuiltin:
		if !isLanewise(v) {
			s.refuse(v)
		}
	}
	operands := make([][]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		operands[i] = s.lanesOf(arg)
	}
	return collect(v.Type.Lanes(), func(lane int) *ir.Value {
		return s.Like(v, v.Type.Scalar(), collect(len(operands), func(i int) *ir.Value {
			return operands[i][min(lane, len(operands[i])-1)] // a scalar serves every lane
		})...)
	})
}

// isLanewise reports whether a builtin can be done on each lane as a scalar.
func isLanewise(v *ir.Value) bool {
	return v.Type.IsVector() && v.Operation().Has(ir.Lanewise) &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.IsPointer() })
}

// isLane tests a variable index against the number of a lane, which the index may be too narrow to reach.
func (s *vectorSplitter) isLane(index *ir.Value, lane int) *ir.Value {
	if uint64(lane) > ir.LowBits(index.Type.Bits) {
		return s.Bool(false)
	}
	return s.CompareInt(ir.IntEQ, index, int64(lane))
}

func (s *vectorSplitter) extract(vector, index *ir.Value) *ir.Value {
	lanes := s.lanesOf(vector)
	if missesLanes(index, vector.Type) {
		return ir.Undef(vector.Type.Elem)
	} else if index.Op == ir.OpConstInt {
		return lanes[index.Imm]
	}
	found := lanes[0]
	for i := 1; i < len(lanes); i++ {
		found = s.Choose(s.isLane(index, i), lanes[i], found)
	}
	return found
}

func (s *vectorSplitter) insert(vector, element, index *ir.Value) []*ir.Value {
	lanes := slices.Clone(s.lanesOf(vector))
	switch {
	case missesLanes(index, vector.Type):
	case index.Op == ir.OpConstInt:
		lanes[index.Imm] = element
	default:
		for i, lane := range lanes {
			lanes[i] = s.Choose(s.isLane(index, i), element, lane)
		}
	}
	return lanes
}

func (s *vectorSplitter) bitsOfLanes(lanes []*ir.Value) []*ir.Value {
	return collect(len(lanes), func(i int) *ir.Value {
		if lanes[i].IsUndef() { // or a driver could let it spoil the lanes with which it is joined
			return s.BitsOf(ir.Null(lanes[i].Type))
		}
		return s.BitsOf(lanes[i])
	})
}

// reinterpret returns the lanes of type t that have the same bits as the given ones.
func (s *vectorSplitter) reinterpret(lanes []*ir.Value, t *ir.Type) []*ir.Value {
	if lanes[0].Type == t.Scalar() {
		return lanes
	}
	pieces := s.bitsOfLanes(lanes)
	from, to := widthOf(pieces[0]), uint32(s.layout().Bits(t.Scalar()))
	if max(from, to) > 64 && from != to { // by way of words, so that few operations are wide
		pieces = s.regroup(pieces, nativeRuns(from*uint32(len(pieces)), 64))
	}
	groups := s.regroup(pieces, slices.Repeat([]uint32{to}, t.Lanes()))
	return collect(len(groups), func(i int) *ir.Value { return s.Reinterpret(groups[i], t.Scalar()) })
}

// runsOf says how to cover a vector in memory with legal ones and scalars, by their numbers of lanes.
func runsOf(t *ir.Type) []uint32 {
	return nativeRuns(uint32(t.Len), pick[uint32](t.Elem.IsPointer(), 1, 16))
}

func (s *vectorSplitter) runType(elem *ir.Type, lanes uint32) *ir.Type {
	if lanes == 1 {
		return elem
	}
	return s.Types.Vector(elem, int(lanes))
}

func (s *vectorSplitter) load(v *ir.Value) (lanes []*ir.Value) {
	t := v.Type
	if s.isBitString(t) {
		return s.regroup(s.loadBits(v), slices.Repeat([]uint32{t.Elem.Bits}, t.Lanes()))
	}
	for _, run := range runsOf(t) {
		lanes = append(lanes, s.Lanes(s.loadPart(v, s.runType(t.Elem, run), s.layout().Offset(t, uint64(len(lanes)))))...)
	}
	return lanes
}

func (s *vectorSplitter) store(v *ir.Value) {
	t, lanes := v.Args[0].Type, s.lanesOf(v.Args[0])
	if s.isBitString(t) {
		s.storeBits(v, s.bitsOfLanes(lanes))
		return
	}
	var done uint32
	for _, run := range runsOf(t) {
		value := lanes[done]
		if run > 1 {
			value = s.Compose(s.runType(t.Elem, run), lanes[done:done+run]...)
		}
		s.storePart(v, value, s.layout().Offset(t, uint64(done)))
		done += run
	}
}
