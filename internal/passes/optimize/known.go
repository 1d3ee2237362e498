package optimize

import (
	"math/bits"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// knownBits are those of an integer, or of every lane of a vector, that are certainly 0 and certainly 1. The bits beyond
// its width count as 0.
type knownBits struct{ zero, one uint64 }

func exactly(value uint64) knownBits { return knownBits{^value, value} }

func atMost(limit uint64) knownBits { return knownBits{zero: ^ir.LowBits(uint32(bits.Len64(limit)))} }

func (k knownBits) greatest() uint64 { return ^k.zero }

func (k knownBits) trailingZeros() uint32 { return uint32(bits.TrailingZeros64(^k.zero)) }

func (k knownBits) either(other knownBits) knownBits {
	return knownBits{k.zero & other.zero, k.one & other.one}
}

// A bitFinder works out known bits, and remembers them for as long as no instruction changes its meaning.
type bitFinder struct {
	maxWorkgroup uint64
	found        map[*ir.Value]knownBits
	depth        int
}

func (o *optimizer) newBitFinder() *bitFinder {
	return &bitFinder{maxWorkgroup: o.MaxWorkgroup, found: map[*ir.Value]knownBits{}}
}

func (b *bitFinder) isNonNegative(v *ir.Value) bool { return b.of(v).zero>>(widthOf(v)-1)&1 != 0 }

func (b *bitFinder) areDisjoint(x, y *ir.Value) bool {
	return b.of(x).greatest()&b.of(y).greatest() == 0
}

func (b *bitFinder) of(v *ir.Value) knownBits {
	const maxDepth = 12
	mask := ir.LowBits(widthOf(v))
	if value, isConstant := integer(v); isConstant {
		return exactly(value)
	}
	known, isFound := b.found[v]
	if isFound || b.depth == maxDepth || v.IsConstant() {
		return knownBits{known.zero | ^mask, known.one}
	}
	if v.Op == ir.OpPhi {
		b.found[v] = knownBits{} // for the cycles that lead back here
	}
	b.depth++
	known = b.compute(v)
	b.depth--
	known = knownBits{known.zero | ^mask, known.one & mask}
	b.found[v] = known
	return known
}

func (b *bitFinder) compute(v *ir.Value) knownBits {
	switch {
	case v.Op.IsShift():
		return b.ofShift(v)
	case v.Op.IsBinary():
		return ofArithmetic(v, b.of(v.Args[0]), b.of(v.Args[1]))
	case v.Op == ir.OpZExt, v.Op == ir.OpTrunc:
		return b.of(v.Args[0])
	case v.Op == ir.OpSExt:
		x, width := b.of(v.Args[0]), widthOf(v.Args[0])
		return knownBits{uint64(signed(x.zero, width)), uint64(signed(x.one, width))}
	case v.Op == ir.OpSelect:
		return b.of(v.Args[1]).either(b.of(v.Args[2]))
	case v.Op == ir.OpPhi && len(v.Args) == 2:
		return b.ofPhi(v)
	case v.Op == ir.OpBuiltin:
		return b.ofBuiltin(v)
	}
	return knownBits{}
}

func (b *bitFinder) ofShift(v *ir.Value) knownBits {
	x, width := b.of(v.Args[0]), widthOf(v)
	amount, isConstant := integer(v.Args[1])
	switch {
	case !isConstant && v.Op == ir.OpLShr:
		return atMost(x.greatest())
	case !isConstant || amount >= uint64(width):
		return knownBits{}
	case v.Op == ir.OpShl:
		return knownBits{^(x.greatest() << amount), x.one << amount}
	case v.Op == ir.OpLShr:
		return knownBits{^(x.greatest() >> amount), x.one >> amount}
	}
	return knownBits{uint64(signed(x.zero, width) >> amount), uint64(signed(x.one, width) >> amount)}
}

func ofArithmetic(v *ir.Value, x, y knownBits) (known knownBits) {
	sign := uint64(1) << (widthOf(v) - 1)
	switch v.Op {
	case ir.OpAnd:
		return knownBits{x.zero | y.zero, x.one & y.one}
	case ir.OpOr:
		return knownBits{x.zero & y.zero, x.one | y.one}
	case ir.OpXor:
		return knownBits{x.zero&y.zero | x.one&y.one, x.zero&y.one | x.one&y.zero}
	case ir.OpUDiv, ir.OpURem:
		if y.one == 0 { // what a division by zero gives is up to the hardware
			return knownBits{}
		}
		if v.Op == ir.OpUDiv {
			return atMost(x.greatest() / y.one)
		}
		return atMost(min(x.greatest(), y.greatest()-1))
	case ir.OpAdd:
		most, least := x.greatest()+y.greatest(), x.one+y.one
		sameCarries := ^(most ^ x.zero ^ y.zero) | (least ^ x.one ^ y.one)
		certain := (x.zero | x.one) & (y.zero | y.one) & sameCarries
		known = knownBits{^most & certain, least & certain}
	case ir.OpMul:
		if high, most := bits.Mul64(x.greatest(), y.greatest()); high == 0 {
			known = atMost(most)
		}
		known.zero |= ir.LowBits(min(64, x.trailingZeros()+y.trailingZeros()))
	default:
		return knownBits{}
	}
	if v.Has(ir.FlagNSW) && x.zero&y.zero&sign != 0 && known.one&sign == 0 {
		known.zero |= sign
	}
	return known
}

// ofPhi knows that a counter keeps its low zeros, and its sign if it must not overflow.
func (b *bitFinder) ofPhi(phi *ir.Value) knownBits {
	for i, next := range phi.Args {
		if next.Op == ir.OpAdd && next.Args[0] == phi {
			both := b.of(phi.Args[1-i]).either(b.of(next.Args[1]))
			known := knownBits{zero: ir.LowBits(both.trailingZeros())}
			if next.Has(ir.FlagNSW) {
				known.zero |= both.zero & (1 << (widthOf(phi) - 1))
			}
			return known
		}
	}
	return b.of(phi.Args[0]).either(b.of(phi.Args[1]))
}

func (b *bitFinder) ofBuiltin(v *ir.Value) knownBits {
	switch builtin := v.Builtin(); {
	case builtin.IsStd(spv.OpenCLStdUMin):
		return atMost(min(b.of(v.Args[0]).greatest(), b.of(v.Args[1]).greatest()))
	case builtin.IsStd(spv.OpenCLStdSMin), builtin.IsStd(spv.OpenCLStdUMax), builtin.IsStd(spv.OpenCLStdSMax):
		return b.of(v.Args[0]).either(b.of(v.Args[1]))
	case b.maxWorkgroup == 0:
	case builtin == ir.Variable(spv.BuiltInLocalInvocationId):
		return atMost(b.maxWorkgroup - 1)
	case builtin == ir.Variable(spv.BuiltInWorkgroupSize):
		return atMost(b.maxWorkgroup)
	}
	return knownBits{}
}
