package optimize

import (
	"math"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// streams are the addresses of a loop that advance by a fixed amount in each iteration. As pointers that the loop carries
// they cost an addition, and once it is unrolled mostly nothing. SPIR-V seldom promises that an index does not wrap
// around, so that is tested before the loop.
type streams struct {
	*loop
	home homes
	list []stream
}

type stream struct {
	address *ir.Value // a GEP of one index
	index   *ir.Value // without its extension
	signed  bool
}

// find leaves local and private memory alone, whose addresses a GPU computes in 32 bits anyway.
func (s *streams) find() {
	const maxStreams = 8
	for _, block := range s.blocks {
		for _, v := range block.Instrs {
			if v.Op != ir.OpGEP || len(v.Args) != 2 || !v.Type.IsPointer() || !v.Type.Space.IsGlobal() || s.varies(v.Args[0]) || !s.varies(v.Args[1]) {
				continue
			}
			found := stream{v, v.Args[1], true}
			if isExtension(found.index) {
				found.index, found.signed = found.index.Args[0], found.index.Op == ir.OpSExt
			}
			if len(s.list) < maxStreams && widthOf(v.Args[1]) == 64 && widthOf(found.index) >= 32 && s.isLinear(found.index, 0) {
				s.list = append(s.list, found)
			}
		}
	}
}

func (s *streams) varies(v *ir.Value) bool { return s.contains(s.home.of(v)) }

// isLinear reports whether v changes by the same amount in each iteration, modulo its width.
func (s *streams) isLinear(v *ir.Value, depth int) bool {
	const maxDepth = 6
	switch {
	case !s.varies(v):
		return true
	case v.Op == ir.OpPhi:
		return s.home.of(v) == s.header && s.increment(v) != nil
	case depth == maxDepth:
		return false
	case v.Op == ir.OpMul && s.varies(v.Args[0]) && s.varies(v.Args[1]), v.Op == ir.OpShl && !isNumber(v.Args[1]):
		return false
	}
	isOperandLinear := func(arg *ir.Value) bool { return s.isLinear(arg, depth+1) }
	return slices.Contains([]ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpTrunc}, v.Op) && isOperandLinear(v.Args[0]) &&
		(v.Op == ir.OpTrunc || isOperandLinear(v.Args[1]))
}

// increment returns what each iteration adds to one of the header's phis, or nil.
func (s *streams) increment(phi *ir.Value) *ir.Value {
	next := incomingFrom(phi, s.latch)
	if at := slices.Index(next.Args, phi); next.Op == ir.OpAdd && at >= 0 && !s.varies(next.Args[1-at]) {
		return next.Args[1-at]
	}
	return nil
}

// line adds code for a linear value in the first iteration, and for what each further one adds.
func (s *streams) line(b *ir.Builder, v *ir.Value) (first, step *ir.Value) {
	switch {
	case !s.varies(v):
		return v, ir.Null(v.Type)
	case v.Op == ir.OpPhi:
		return incomingFrom(v, s.preheader), s.increment(v)
	}
	x, dx := s.line(b, v.Args[0])
	if v.Op == ir.OpTrunc {
		return b.Resize(x, v.Type, false), b.Resize(dx, v.Type, false)
	}
	y, dy := s.line(b, v.Args[1])
	switch v.Op {
	case ir.OpMul: // one of the steps is zero
		step = b.Add(b.Mul(dx, y), b.Mul(x, dy))
	case ir.OpShl:
		step = b.Binary(ir.OpShl, dx, y)
	default:
		step = b.Arithmetic(v.Op, dx, dy)
	}
	return b.Binary(v.Op, x, y), step
}

// neverWrap adds the test that every index of 32 bits is still in range after so many steps.
func (s *streams) neverWrap(b *ir.Builder, steps *ir.Value) *ir.Value {
	wide, safe := b.Types.I64, b.Bool(true)
	steps = b.Resize(steps, wide, false)
	for _, each := range s.list {
		if widthOf(each.index) == 32 {
			first, step := s.line(b, each.index)
			last := b.Add(b.Resize(first, wide, each.signed), b.Mul(steps, b.Resize(step, wide, true)))
			fits := b.Compare(ir.IntEQ, last, b.Resize(b.Resize(last, first.Type, false), wide, each.signed))
			safe = b.And(safe, b.And(fits, b.CompareInt(ir.IntULE, steps, math.MaxUint32))) // with more, the product might wrap too
		}
	}
	return safe
}

// usePointers makes the loop carry each address.
func (s *streams) usePointers(f *ir.Function) {
	for _, each := range s.list {
		address := each.address
		pointer := f.NewValue(ir.OpPhi, address.Type)
		var step *ir.Value
		beforeEnd(f, s.preheader, func(b *ir.Builder) {
			first, narrow := s.line(b, each.index)
			step = b.Resize(narrow, b.Types.I64, true)
			pointer.AddIncoming(b.GEP(address.Elem, address.Args[0], b.Resize(first, b.Types.I64, each.signed)), s.preheader)
		})
		beforeEnd(f, s.latch, func(b *ir.Builder) { pointer.AddIncoming(b.GEP(address.Elem, pointer, step), s.latch) })
		s.header.Instrs = slices.Insert(s.header.Instrs, 0, pointer)
		address.Args[0], address.Args[1] = pointer, ir.Null(step.Type)
	}
}
