package legalize

import (
	"bytes"
	"fmt"
	"math/bits"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const (
	maxStoresInLine  = 64      // in a fill without a loop
	maxFillConstant  = 1 << 12 // bytes of constant memory to copy a fill from
	maxMoveTemporary = 256     // bytes of private memory to move through
)

// memoryIntrinsic knows the intrinsics on memory and addresses.
func memoryIntrinsic(name string) (shape, expansion) {
	switch name {
	case "memcpy", "memcpy.inline":
		return copyShape, (*intrinsic).plainCopy
	case "memmove":
		return copyShape, (*intrinsic).move
	case "memset", "memset.inline":
		return closedShape(ir.Anything, ir.Nothing, ir.APointer, ir.AnIndex, ir.AnIndex, ir.AConstant), (*intrinsic).fill
	case "experimental.memset.pattern":
		return closedShape(ir.Anything, ir.Nothing, ir.APointer, ir.AnyValue, ir.AnIndex, ir.AConstant), func(in *intrinsic) *ir.Value { return in.storeEach(in.args[1], in.args[2]) }
	case "lifetime.start", "lifetime.end":
		return lifetimeShape, func(in *intrinsic) *ir.Value {
			variable := stripCasts(in.args[1])
			return in.Intrinsic("llvm."+in.name, []*ir.Type{variable.Type}, in.Types.Void, in.args[0], variable)
		}
	case "stacksave":
		return closedShape(ir.Anything, ir.APointer), func(in *intrinsic) *ir.Value { return pick(in.stackMoves, in.call, ir.Null(in.call.Type)) }
	case "stackrestore":
		return closedShape(ir.Anything, ir.Nothing, ir.APointer), func(in *intrinsic) *ir.Value { return pick(in.stackMoves, in.call, nil) }
	case "ptrmask":
		return closedShape(ir.Pointers, ir.TheType, ir.TheType, ir.BitLanes), (*intrinsic).maskPointer
	}
	return shape{}, nil
}

func isVariable(v *ir.Value) bool { return v.Op == ir.OpAlloca && len(v.Args) == 0 }

func isLifetimeMarker(v *ir.Value) bool {
	return v.Operation().Has(ir.MarksLifetime) && len(v.Args) == 3 && v.Type.IsVoid()
}

// isUnmatchedMarker reports whether v is a lifetime marker on no known variable. All of its function's markers then go: to
// remove only this one could leave a variable ended and never started again.
func isUnmatchedMarker(v *ir.Value) bool {
	return isLifetimeMarker(v) && !isVariable(stripCasts(v.Args[2]))
}

func (in *intrinsic) maskPointer() *ir.Value {
	address := in.BitsOf(in.args[0])
	cleared := in.Binary(ir.OpAnd, address, in.Resize(in.Not(in.args[1]), address.Type, false))
	return in.GEP(in.Types.I8, in.args[0], in.Negate(cleared))
}

// alignment returns what the call says of a pointer operand.
func (in *intrinsic) alignment(operand int) uint64 {
	return max(in.call.Attributes().OfParam(operand).Int("align"), 1)
}

// The length and the volatile flag are the last two operands of every fill and copy.
func (in *intrinsic) isEmpty() bool { return in.args[2].IsUndef() || in.args[2].IsZero() }

func (in *intrinsic) accessFlags() ir.Flags { return pick(in.args[3].IsZero(), 0, ir.FlagVolatile) }

func (in *intrinsic) plainCopy() *ir.Value {
	if in.isEmpty() {
		return nil
	}
	return in.CopyMemory(in.args[0], in.alignment(0), in.args[1], in.alignment(1), in.args[2], !in.args[3].IsZero())
}

// units returns the widest integer, up to size_t, in which memory of this alignment can be filled or copied, and how many
// of them the length makes.
func (in *intrinsic) units(align uint64) (unit *ir.Type, count *ir.Value) {
	length := in.Resize(in.args[2], in.m.SizeType(), false)
	size := min(ir.AlignAt(align, knownFactor(in.args[2])), uint64(in.layout().PointerBits/8))
	return in.Types.Int(uint32(8 * size)), in.Shift(ir.OpLShr, length, uint32(bits.TrailingZeros64(size)))
}

// knownFactor returns a number that has no more trailing zero bits than x.
func knownFactor(x *ir.Value) uint64 {
	switch {
	case x.Op == ir.OpConstInt:
		return x.Imm
	case x.Op == ir.OpShl && x.Args[1].Op == ir.OpConstInt:
		return 1 << min(x.Args[1].Imm, 3)
	case (x.Op == ir.OpMul || x.Op == ir.OpAnd) && x.Args[1].Op == ir.OpConstInt:
		return x.Args[1].Imm
	}
	return 1
}

func (in *intrinsic) fill() *ir.Value {
	value, length := in.args[1], in.args[2]
	in.require(value.Type == in.Types.I8)
	if in.isEmpty() {
		return nil
	}
	unit, count := in.units(in.alignment(0))
	if isWord(value) && isWord(length) && length.Imm <= maxFillConstant && count.Imm > 2 && !in.FillWithStores {
		source := in.fillConstant(byte(value.Imm), length.Imm)
		align := min(in.alignment(0), source.Align())
		return in.CopyMemory(in.args[0], align, source, align, length, !in.args[3].IsZero())
	}
	return in.storeEach(in.Arithmetic(ir.OpMul, in.Resize(value, unit, false), ir.FromBits(unit, 0x0101010101010101)), count)
}

// fillConstant returns constant memory that holds one byte over and over. Drivers turn a copy of it back into a fill.
func (in *intrinsic) fillConstant(value byte, size uint64) *ir.Value {
	t := in.Types.Array(in.Types.I8, size)
	return &in.m.DeclareGlobal(fmt.Sprintf("spirvbridge.fill.%d.%d", value, size), t, ir.SpaceConstant, func(g *ir.Global) {
		g.Linkage, g.Constant, g.UnnamedAddr, g.Init = ir.Internal, true, true, ir.Null(t)
		if g.SetAlign(16); value != 0 {
			g.Init = ir.Data(t, bytes.Repeat([]byte{value}, int(size)))
		}
	}).Value
}

// storeEach stores count copies of a value at the first operand.
func (in *intrinsic) storeEach(value, count *ir.Value) *ir.Value {
	size := in.layout().Size(value.Type)
	count = in.Resize(count, in.m.SizeType(), false)
	store := func(index *ir.Value) {
		align := ir.AlignAt(in.alignment(0), pick(isWord(index), index.Imm*size, size))
		in.Store(value, in.GEP(value.Type, in.args[0], index), align).With(in.accessFlags())
	}
	if !isWord(count) || count.Imm > maxStoresInLine {
		in.Repeat(count, store)
		return nil
	}
	for i := range count.Imm {
		store(ir.FromBits(count.Type, i))
	}
	return nil
}

// mayOverlap reports whether two pointers can reach the same memory, of which the first is written.
func mayOverlap(target, source *ir.Value) bool {
	to, from := reachOf(target), reachOf(source)
	return from != ir.SpaceConstant && (to == from || to == ir.SpaceGeneric || from == ir.SpaceGeneric || to.IsGlobal() && from.IsGlobal())
}

// reachOf returns the space that a pointer points into. A private one may yet become generic: see [flatten].
func reachOf(pointer *ir.Value) ir.Space {
	base, _ := rootOf(pointer)
	root := stripCasts(base)
	if root.Op != ir.OpAlloca && root.Type.Space == ir.SpacePrivate {
		return ir.SpaceGeneric
	}
	return root.Type.Space
}

func (in *intrinsic) move() *ir.Value {
	to, from, length := in.args[0], in.args[1], in.args[2]
	if in.isEmpty() || !mayOverlap(to, from) {
		return in.plainCopy()
	}
	align := min(in.alignment(0), in.alignment(1))
	unit, count := in.units(align)
	if isWord(length) && length.Imm <= maxMoveTemporary {
		temporary := in.Alloca(in.Types.Array(unit, count.Imm))
		in.CopyMemory(temporary, temporary.Align(), from, in.alignment(1), length, !in.args[3].IsZero())
		return in.CopyMemory(to, in.alignment(0), temporary, temporary.Align(), length, !in.args[3].IsZero())
	}
	common := pick(to.Type == from.Type, to.Type, in.Types.Pointer(ir.SpaceGeneric))
	backwards := in.Compare(ir.IntUGT, in.Cast(ir.OpAddrSpaceCast, to, common), in.Cast(ir.OpAddrSpaceCast, from, common))
	last := in.Arithmetic(ir.OpSub, count, ir.Int(count.Type, 1))
	in.Repeat(count, func(step *ir.Value) {
		index := in.Select(backwards, in.Binary(ir.OpSub, last, step), step)
		value := in.Load(unit, in.GEP(unit, from, index), 0).With(in.accessFlags())
		in.Store(value, in.GEP(unit, to, index), 0).With(in.accessFlags())
	})
	return nil
}
