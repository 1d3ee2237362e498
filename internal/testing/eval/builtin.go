package eval

import (
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// builtin computes one lane of a builtin that touches no memory.
func builtin(b ir.Builtin, from, to *ir.Type, args []*big.Int) *big.Int {
	switch {
	case b.Op == spirvmodule.OpExtInst && from.IsInt():
		return integerStd(b.Std, from.Bits, args)
	case b.Op == spirvmodule.OpExtInst:
		return fromFloat(to, floatStd(b.Std, from, args))
	case b.Op == spirvmodule.OpBitReverse:
		return Uint(bits.Reverse64(args[0].Uint64()) >> (64 - from.Bits)).Bits
	case b.Op == spirvmodule.OpExpectKHR, b.Op == spirvmodule.OpArithmeticFenceEXT:
		return args[0]
	case b.Saturated && (b.Op == spirvmodule.OpConvertFToS || b.Op == spirvmodule.OpConvertFToU):
		if whole := Truncate(toFloat(from, args[0])); whole != nil {
			return Clamp(whole, to.Bits, b.Op == spirvmodule.OpConvertFToS)
		}
		return new(big.Int)
	}
	fault.Refuse("%s cannot be evaluated", b)
	return nil
}

func integerStd(std spirvmodule.OpenCLStd, width uint32, args []*big.Int) *big.Int {
	name, signed := strings.CutPrefix(std.String(), "s_")
	x, y, z := args[0], args[len(args)-1], new(big.Int)
	if signed {
		x, y = Signed(x, width), Signed(y, width)
	}
	switch name = strings.TrimPrefix(name, "u_"); name {
	case "abs":
		return z.Abs(x)
	case "max", "min":
		if (x.Cmp(y) > 0) == (name == "max") {
			return x
		}
		return y
	case "add_sat":
		return Clamp(z.Add(x, y), width, signed)
	case "sub_sat":
		return Clamp(z.Sub(x, y), width, signed)
	case "mul_hi":
		return z.Rsh(z.Mul(x, y), uint(width))
	case "popcount":
		return z.SetInt64(int64(bits.OnesCount64(x.Uint64())))
	case "clz":
		return z.SetInt64(int64(width) - int64(x.BitLen()))
	case "ctz":
		return z.SetInt64(min(int64(bits.TrailingZeros64(x.Uint64())), int64(width)))
	case "rotate":
		z.Lsh(x, uint(y.Uint64()%uint64(width)))
		return z.Or(z, new(big.Int).Rsh(z, uint(width)))
	}
	fault.Refuse("%s cannot be evaluated", std)
	return nil
}

func floatStd(std spirvmodule.OpenCLStd, t *ir.Type, args []*big.Int) float64 {
	x, last := toFloat(t, args[0]), args[len(args)-1]
	switch y := toFloat(t, last); std {
	case spirvmodule.OpenCLStdFmax, spirvmodule.OpenCLStdFmin: // either zero will do: this is the first
		if math.IsNaN(x) || x < y && std == spirvmodule.OpenCLStdFmax || x > y && std == spirvmodule.OpenCLStdFmin {
			return y
		}
		return x
	case spirvmodule.OpenCLStdCopysign:
		return math.Copysign(x, y)
	case spirvmodule.OpenCLStdFabs:
		return math.Abs(x)
	case spirvmodule.OpenCLStdFma: // rounded to double first
		return math.FMA(x, toFloat(t, args[1]), y)
	case spirvmodule.OpenCLStdCeil:
		return math.Ceil(x)
	case spirvmodule.OpenCLStdFloor:
		return math.Floor(x)
	case spirvmodule.OpenCLStdTrunc:
		return math.Trunc(x)
	case spirvmodule.OpenCLStdRound:
		return math.Round(x)
	case spirvmodule.OpenCLStdRint:
		return math.RoundToEven(x)
	case spirvmodule.OpenCLStdLdexp:
		return math.Ldexp(x, int(Signed(last, 32).Int64()))
	case spirvmodule.OpenCLStdPown:
		return math.Pow(x, float64(Signed(last, 32).Int64()))
	}
	fault.Refuse("%s cannot be evaluated", std)
	return 0
}

// memoryBuiltin runs a builtin that touches memory, and reports whether v is one.
func (mc *Machine) memoryBuiltin(v *ir.Value, args []Value) (Value, bool) {
	layout := mc.module.Layout
	switch b := v.Builtin(); {
	case b.Op == spirvmodule.OpMemoryBarrier:
		return Value{}, true
	case b.IsStd(spirvmodule.OpenCLStdFrexp):
		return mc.frexp(v, args), true
	case strings.HasPrefix(b.Op.String(), "OpAtomic"):
		cell := mc.access(v.Args[0], args[0], layout.Size(v.Elem), layout.Size(v.Elem))
		old := mc.decode(v.Elem, cell)
		mc.encode(v.Elem, exchanged(b.Op, v.Elem, old, args[3:]), cell)
		return old, true
	}
	return Value{}, false
}

func (mc *Machine) frexp(v *ir.Value, args []Value) Value {
	t, lanes := v.Type.Scalar(), args[0].Members
	if !v.Type.IsVector() {
		lanes = args[:1]
	}
	exponents := make([]Value, len(lanes))
	fractions := generate(len(lanes), func(i int) Value {
		fraction, exponent := math.Frexp(toFloat(t, defined(lanes[i])))
		exponents[i] = Uint(uint64(uint32(exponent)))
		return Value{Bits: fromFloat(t, fraction)}
	})
	whole := Value{Members: exponents}
	if !v.Type.IsVector() {
		fractions, whole = fractions.Members[0], exponents[0]
	}
	mc.encode(v.Elem, whole, mc.access(v.Args[1], args[1], mc.module.Layout.StoreSize(v.Elem), mc.module.Layout.Align(v.Elem)))
	return fractions
}

// exchanged returns what an atomic builtin leaves in its cell.
func exchanged(op spirvmodule.Op, t *ir.Type, old Value, operands []Value) Value {
	switch op {
	case spirvmodule.OpAtomicLoad:
		return old
	case spirvmodule.OpAtomicStore, spirvmodule.OpAtomicExchange:
		return operands[0]
	case spirvmodule.OpAtomicCompareExchange:
		if defined(old).Cmp(defined(operands[2])) == 0 {
			return operands[1]
		}
		return old
	case spirvmodule.OpAtomicFAddEXT:
		return Value{Bits: fromFloat(t, toFloat(t, defined(old))+toFloat(t, defined(operands[0])))}
	}
	args := []*big.Int{defined(old), defined(operands[0])}
	if std, ok := map[spirvmodule.Op]spirvmodule.OpenCLStd{
		spirvmodule.OpAtomicSMin: spirvmodule.OpenCLStdSMin, spirvmodule.OpAtomicUMin: spirvmodule.OpenCLStdUMin,
		spirvmodule.OpAtomicSMax: spirvmodule.OpenCLStdSMax, spirvmodule.OpAtomicUMax: spirvmodule.OpenCLStdUMax,
	}[op]; ok {
		return Value{Bits: Wrap(integerStd(std, t.Bits, args), t.Bits)}
	}
	plain, ok := map[spirvmodule.Op]ir.Op{spirvmodule.OpAtomicIAdd: ir.OpAdd, spirvmodule.OpAtomicISub: ir.OpSub,
		spirvmodule.OpAtomicAnd: ir.OpAnd, spirvmodule.OpAtomicOr: ir.OpOr, spirvmodule.OpAtomicXor: ir.OpXor}[op]
	if !ok {
		fault.Refuse("%s cannot be evaluated", op)
	}
	return Value{Bits: Wrap(arithmetic(plain, t.Bits, args[0], args[1]), t.Bits)}
}
