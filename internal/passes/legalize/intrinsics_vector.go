package legalize

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// vectorIntrinsic knows the intrinsics that work across lanes. Several were "experimental" in older LLVMs.
func vectorIntrinsic(name string) (shape, expansion) {
	switch strings.TrimPrefix(name, "experimental.") {
	case "vector.reduce.add", "vector.reduce.mul", "vector.reduce.and", "vector.reduce.or", "vector.reduce.xor",
		"vector.reduce.smax", "vector.reduce.smin", "vector.reduce.umax", "vector.reduce.umin":
		return closedShape(ir.Bits, ir.ALane, ir.TheVector), (*intrinsic).reduce
	case "vector.reduce.fmax", "vector.reduce.fmin", "vector.reduce.fmaximum", "vector.reduce.fminimum":
		return closedShape(ir.Floats, ir.ALane, ir.TheVector), (*intrinsic).reduce
	case "vector.reduce.fadd", "vector.reduce.fmul":
		return closedShape(ir.Floats, ir.ALane, ir.ALane, ir.TheVector), (*intrinsic).reduce
	case "masked.load", "masked.gather", "masked.expandload":
		return openShape(ir.Anything, ir.AnyValue, ir.AnyValue, ir.AnyValue), (*intrinsic).maskedLoad
	case "masked.store", "masked.scatter", "masked.compressstore":
		return openShape(ir.Anything, ir.Nothing, ir.AnyValue, ir.AnyValue, ir.AnyValue), (*intrinsic).maskedStore
	case "vector.reverse":
		return closedShape(ir.Anything, ir.TheType, ir.TheType), func(in *intrinsic) *ir.Value {
			lanes := in.Lanes(in.args[0])
			slices.Reverse(lanes)
			return in.vectorOf(lanes)
		}
	case "vector.splice":
		return closedShape(ir.Anything, ir.TheType, ir.TheType, ir.TheType, ir.AConstant), func(in *intrinsic) *ir.Value {
			count, start := int64(in.call.Type.Lanes()), in.args[2].Signed()
			return in.window(slices.Concat(in.Lanes(in.args[0]), in.Lanes(in.args[1])), pick(start < 0, count+start, start))
		}
	case "vector.extract":
		return closedShape(ir.Anything, ir.AnyValue, ir.AnyValue, ir.AConstant), func(in *intrinsic) *ir.Value { return in.window(in.Lanes(in.args[0]), in.args[1].Signed()) }
	case "vector.insert":
		return closedShape(ir.Anything, ir.TheType, ir.TheType, ir.AnyValue, ir.AConstant), func(in *intrinsic) *ir.Value {
			lanes := in.Lanes(in.args[0])
			copy(lanes[min(in.args[2].Imm, uint64(len(lanes))):], in.Lanes(in.args[1]))
			return in.vectorOf(lanes)
		}
	case "vector.interleave2":
		return closedShape(ir.Anything, ir.AnyValue, ir.TheType, ir.TheType), func(in *intrinsic) *ir.Value {
			both := [2][]*ir.Value{in.Lanes(in.args[0]), in.Lanes(in.args[1])}
			return in.vectorOf(collect(2*len(both[0]), func(i int) *ir.Value { return both[i%2][i/2] }))
		}
	case "vector.deinterleave2":
		return closedShape(ir.Anything, ir.AnyValue, ir.AnyValue), (*intrinsic).deinterleave
	case "cttz.elts":
		return openShape(ir.Bits, ir.AnIndex, ir.TheType), (*intrinsic).firstActive
	case "vector.extract.last.active":
		return closedShape(ir.Anything, ir.ALane, ir.TheVector, ir.BoolLanes, ir.ALane), func(in *intrinsic) *ir.Value {
			found := in.args[2]
			for i, active := range in.Lanes(in.args[1]) {
				found = in.Select(active, in.Extract(in.args[0], i), found)
			}
			return found
		}
	case "vector.partial.reduce.add":
		return closedShape(ir.Bits, ir.TheType, ir.TheType, ir.AnyValue), (*intrinsic).partialSum
	case "stepvector":
		return closedShape(ir.Bits, ir.TheType), func(in *intrinsic) *ir.Value { return in.steps(in.call.Type) }
	case "get.active.lane.mask":
		return checkedArithmetic, (*intrinsic).activeLanes
	}
	return shape{}, nil
}

// reduce goes from the first lane to the last, which is the order that LLVM promises for floating point.
func (in *intrinsic) reduce() *ir.Value {
	lanes := slices.Concat(in.args[:len(in.args)-1], in.Lanes(in.args[len(in.args)-1]))
	result, operation := lanes[0], in.name[strings.LastIndexByte(in.name, '.')+1:]
	for _, lane := range lanes[1:] {
		result = in.combine(operation, result, lane)
	}
	return result
}

func (in *intrinsic) combine(operation string, x, y *ir.Value) *ir.Value {
	switch operation {
	case "smax", "smin", "umax", "umin":
		return in.extreme(x, y, operation[0] == 's', operation[1:] == "max")
	case "fmax", "fmin":
		return in.Std(pick(operation == "fmax", spirvmodule.OpenCLStdFmax, spirvmodule.OpenCLStdFmin), x, y)
	case "fmaximum", "fminimum":
		return in.floatExtreme(x, y, operation == "fmaximum", true)
	}
	op := ir.OpAdd
	for op.String() != operation {
		op++
	}
	return in.Binary(op, x, y).With(in.call.Flags & ir.FlagsFast)
}

// vectorOf builds the result from its lanes, whose number and type it checks.
func (in *intrinsic) vectorOf(lanes []*ir.Value) *ir.Value {
	t := in.call.Type
	in.require(t.IsVector() && t.Lanes() == len(lanes) && !slices.ContainsFunc(lanes, func(lane *ir.Value) bool { return lane.Type != t.Elem }))
	return in.Compose(t, lanes...)
}

func (in *intrinsic) window(lanes []*ir.Value, start int64) *ir.Value {
	in.require(start >= 0 && start <= int64(len(lanes)-in.call.Type.Lanes()))
	return in.vectorOf(lanes[start:][:in.call.Type.Lanes()])
}

func (in *intrinsic) deinterleave() *ir.Value {
	lanes := in.Lanes(in.args[0])
	in.require(len(lanes) > 1)
	t := in.Types.Vector(lanes[0].Type, len(lanes)/2)
	every := func(first int) *ir.Value {
		return in.Compose(t, collect(t.Lanes(), func(i int) *ir.Value { return lanes[2*i+first] })...)
	}
	return in.results(every(0), every(1))
}

// firstActive returns the number of the first lane that is not zero, or else how many lanes there are.
func (in *intrinsic) firstActive() *ir.Value {
	lanes := in.Lanes(in.CompareInt(ir.IntNE, in.args[0], 0))
	first := ir.Int(in.call.Type, int64(len(lanes)))
	for i, active := range slices.Backward(lanes) {
		first = in.Select(active, ir.Int(in.call.Type, int64(i)), first)
	}
	return first
}

// partialSum adds the lanes of a longer vector to those of a shorter one. Which goes to which is left open.
func (in *intrinsic) partialSum() *ir.Value {
	sums := in.Lanes(in.args[0])
	for i, lane := range in.Lanes(in.args[1]) {
		in.require(lane.Type == sums[0].Type)
		sums[i%len(sums)] = in.Binary(ir.OpAdd, sums[i%len(sums)], lane)
	}
	return in.vectorOf(sums)
}

func (in *intrinsic) steps(t *ir.Type) *ir.Value {
	in.require(t.IsVector())
	return ir.Aggregate(t, collect(t.Lanes(), func(i int) *ir.Value { return ir.Int(t.Elem, int64(i)) })...)
}

func (in *intrinsic) activeLanes() *ir.Value {
	base, end := in.args[0], in.args[1]
	in.require(base.Type.IsInt() && isBools(in.call.Type))
	left := in.Binary(ir.OpSub, in.extreme(base, end, false, true), base)
	left = in.Widen(in.ResizeLanes(left, max(widthOf(left), 32), false), in.call.Type)
	return in.Compare(ir.IntULT, in.steps(left.Type), left)
}

// maskedAccess is a masked load or store, as each of its lanes sees it.
type maskedAccess struct {
	address, mask *ir.Value
	align         uint64
	rest          []*ir.Value // the operands after the mask
	packs         bool        // the active lanes lie next to each other in memory
}

// maskedAccess reads the operands from the address on. Until LLVM 22 the alignment was one of them.
func (in *intrinsic) maskedAccess(t *ir.Type, address int) maskedAccess {
	access := maskedAccess{address: in.args[address], align: in.alignment(address), rest: in.args[address+1:],
		packs: in.name == "masked.expandload" || in.name == "masked.compressstore"}
	if stated := access.rest[0]; stated.Op == ir.OpConstInt && len(access.rest) > 1 {
		in.require(stated.Imm&(stated.Imm-1) == 0)
		access.align, access.rest = pick(stated.Imm == 0, in.layout().Align(t.Scalar()), stated.Imm), access.rest[1:]
	}
	access.mask, access.rest = access.rest[0], access.rest[1:]
	scatters := in.name == "masked.gather" || in.name == "masked.scatter"
	in.require(t.IsVector() && access.mask.Type == in.Types.Like(t, in.Types.I1) && access.address.Type.Scalar().IsPointer() &&
		access.address.Type.IsVector() == scatters && (!scatters || access.address.Type.Len == t.Len))
	return access
}

// eachLane calls visit with the condition, the address and the alignment of each lane.
func (in *intrinsic) eachLane(access maskedAccess, t *ir.Type, visit func(lane int, active, address *ir.Value, align uint64)) {
	index := in.I32(0)
	for lane, active := range in.Lanes(access.mask) {
		if access.address.Type.IsVector() {
			visit(lane, active, in.Extract(access.address, lane), access.align)
			continue
		}
		in.require(in.layout().Bits(t.Elem) == 8*in.layout().Size(t.Elem))
		visit(lane, active, in.GEP(t.Elem, access.address, index), ir.AlignAt(access.align, in.layout().Size(t.Elem)))
		index = in.Arithmetic(ir.OpAdd, index, in.ResizeLanes(pick(access.packs, active, in.Bool(true)), 32, false))
	}
}

func (in *intrinsic) keepsMasked(access maskedAccess, t *ir.Type) bool {
	addresses := access.address.Type
	isPrivate := func(t *ir.Type) bool { return t.Elem.IsPointer() && t.Elem.Space == ir.SpacePrivate } // and so may change its type
	return addresses.IsVector() && in.valueNeeds(addresses)|in.valueNeeds(t) == 0 && !isPrivate(addresses) && !isPrivate(t)
}

func (in *intrinsic) maskedLoad() *ir.Value {
	t := in.call.Type
	access := in.maskedAccess(t, 0)
	if in.require(len(access.rest) == 1 && access.rest[0].Type == t); in.keepsMasked(access, t) {
		return in.call
	}
	lanes := in.Lanes(access.rest[0])
	in.eachLane(access, t, func(lane int, active, address *ir.Value, align uint64) {
		var loaded *ir.Value
		var taken *ir.Block
		skipped := in.Block
		in.If(active, func() { loaded, taken = in.Load(t.Elem, address, align), in.Block })
		phi := in.Phi(t.Elem)
		phi.AddIncoming(lanes[lane], skipped)
		phi.AddIncoming(loaded, taken)
		lanes[lane] = phi
	})
	return in.Compose(t, lanes...)
}

func (in *intrinsic) maskedStore() *ir.Value {
	t := in.args[0].Type
	access := in.maskedAccess(t, 1)
	if in.keepsMasked(access, t) {
		return in.call
	}
	in.eachLane(access, t, func(lane int, active, address *ir.Value, align uint64) {
		in.If(active, func() { in.Store(in.Extract(in.args[0], lane), address, align) })
	})
	return nil
}
