package legalize

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// integerIntrinsic knows the intrinsics on integers. Builtins serve the native widths, and plain instructions the rest.
func integerIntrinsic(name string) (shape, expansion) {
	switch name {
	case "abs":
		return integerAndFlags, func(in *intrinsic) *ir.Value { return in.abs(in.args[0]) }
	case "smax", "smin", "umax", "umin":
		return twoIntegers, func(in *intrinsic) *ir.Value {
			return in.extreme(in.args[0], in.args[1], in.isSigned(), in.name[1:] == "max")
		}
	case "scmp", "ucmp":
		return closedShape(ir.Bits, ir.BitLanes, ir.TheType, ir.TheType), (*intrinsic).threeWay
	case "ctpop":
		return oneInteger, func(in *intrinsic) *ir.Value { return in.populationCount(in.args[0]) }
	case "ctlz":
		return integerAndFlags, func(in *intrinsic) *ir.Value { return in.leadingZeros(in.args[0]) }
	case "cttz":
		return integerAndFlags, func(in *intrinsic) *ir.Value { return in.trailingZeros(in.args[0]) }
	case "bswap", "bitreverse":
		return oneInteger, (*intrinsic).reverse
	case "fshl", "fshr":
		return threeIntegers, (*intrinsic).funnelShift
	case "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat":
		return twoIntegers, (*intrinsic).saturatingAdd
	case "sshl.sat", "ushl.sat":
		return twoIntegers, (*intrinsic).saturatingShift
	case "sadd.with.overflow", "uadd.with.overflow", "ssub.with.overflow", "usub.with.overflow":
		return checkedArithmetic, func(in *intrinsic) *ir.Value { return in.results(in.checkedAdd()) }
	case "smul.with.overflow", "umul.with.overflow":
		return checkedArithmetic, (*intrinsic).checkedMultiply
	case "smul.fix", "umul.fix", "smul.fix.sat", "umul.fix.sat":
		return closedShape(ir.Bits, ir.TheType, ir.TheType, ir.TheType, ir.AConstant), (*intrinsic).fixedMultiply
	case "clmul":
		return twoIntegers, (*intrinsic).carrylessMultiply
	}
	return shape{}, nil
}

func (in *intrinsic) isSigned() bool { return in.name[0] == 's' }

func (b builder) abs(x *ir.Value) *ir.Value {
	if isNative(x.Type) {
		return b.Std(spirvmodule.OpenCLStdSAbs, x)
	}
	return b.negateIf(b.IsNegative(x), x)
}

// extreme returns the greater or the lesser of two integers.
func (b builder) extreme(x, y *ir.Value, signed, greater bool) *ir.Value {
	switch {
	case !isNative(x.Type):
		return b.Select(b.Compare(pick(signed, ir.IntSGT, ir.IntUGT), x, y), pick(greater, x, y), pick(greater, y, x))
	case greater:
		return b.Std(pick(signed, spirvmodule.OpenCLStdSMax, spirvmodule.OpenCLStdUMax), x, y)
	}
	return b.Std(pick(signed, spirvmodule.OpenCLStdSMin, spirvmodule.OpenCLStdUMin), x, y)
}

// narrowSaturating truncates x to the nearest number of a width.
func (b builder) narrowSaturating(x *ir.Value, bits uint32, signed bool) *ir.Value {
	t := b.integers(x.Type, bits)
	if t == x.Type {
		return x
	}
	x = b.extreme(x, b.Resize(ir.Greatest(t, signed), x.Type, signed), signed, false)
	if signed {
		x = b.extreme(x, b.Resize(ir.Least(t, true), x.Type, true), true, true)
	}
	return b.Resize(x, t, signed)
}

func (in *intrinsic) threeWay() *ir.Value {
	greater := func(x, y *ir.Value) *ir.Value {
		return in.Resize(in.Compare(pick(in.isSigned(), ir.IntSGT, ir.IntUGT), x, y), in.call.Type, false)
	}
	return in.Binary(ir.OpSub, greater(in.args[0], in.args[1]), greater(in.args[1], in.args[0]))
}

// words cuts each lane of x into native integers, lowest first, and says how many bits of the last are spare.
func (b builder) words(x *ir.Value) (words []*ir.Value, spare uint32) {
	width := wordBits(widthOf(x))
	count := (widthOf(x) + width - 1) / width
	return collect(int(count), func(i int) *ir.Value {
		return b.ResizeLanes(b.Shift(ir.OpLShr, x, uint32(i)*width), width, false)
	}), count*width - widthOf(x)
}

func (b builder) populationCount(x *ir.Value) *ir.Value {
	words, _ := b.words(x)
	count := b.Std(spirvmodule.OpenCLStdPopcount, words[0])
	for _, word := range words[1:] {
		count = b.Binary(ir.OpAdd, count, b.Std(spirvmodule.OpenCLStdPopcount, word))
	}
	return b.Resize(count, x.Type, false)
}

// zeroRun extends a count of zeros by a word that lies nearer to the end from which they are counted.
func (b builder) zeroRun(std spirvmodule.OpenCLStd, word, beyond *ir.Value) *ir.Value {
	if beyond == nil {
		return b.Std(std, word)
	}
	return b.Select(b.CompareInt(ir.IntEQ, word, 0), b.BinaryInt(ir.OpAdd, beyond, int64(widthOf(word))), b.Std(std, word))
}

func (b builder) leadingZeros(x *ir.Value) *ir.Value {
	words, spare := b.words(x)
	var count *ir.Value
	for _, word := range words {
		count = b.zeroRun(spirvmodule.OpenCLStdClz, word, count)
	}
	if spare > 0 {
		count = b.BinaryInt(ir.OpSub, count, int64(spare))
	}
	return b.Resize(count, x.Type, false)
}

func (b builder) trailingZeros(x *ir.Value) *ir.Value {
	words, spare := b.words(x)
	if last := words[len(words)-1]; spare > 0 { // stop the count where x ends
		words[len(words)-1] = b.Or(last, ir.FromBits(last.Type, 1<<(widthOf(last)-spare)))
	}
	var count *ir.Value
	for i := len(words) - 1; i >= 0; i-- {
		count = b.zeroRun(spirvmodule.OpenCLStdCtz, words[i], count)
	}
	return b.Resize(count, x.Type, false)
}

// isMissingBitReverse reports whether v is an OpBitReverse that the target lacks. We write one for llvm.bitreverse where
// we may, so a module that is translated again with fewer extensions must be able to do without.
func (l *legalizer) isMissingBitReverse(v *ir.Value) bool {
	return !l.BitInstructions && v.Op == ir.OpBuiltin && v.Builtin().Op == spirvmodule.OpBitReverse
}

// reverse turns round the bytes or bits of each word, and the order of the words.
func (in *intrinsic) reverse() *ir.Value {
	x, unit := in.args[0], pick[uint32](in.name == "bswap", 8, 1)
	in.require(unit == 1 || widthOf(x)%16 == 0)
	words, spare := in.words(x)
	last := len(words) - 1
	result := in.Resize(in.Shift(ir.OpLShr, in.reverseWord(words[last], unit), spare), x.Type, false)
	for i, word := range words[:last] {
		result = in.Or(result, in.Shift(ir.OpShl, in.Resize(in.reverseWord(word, unit), x.Type, false), widthOf(x)-64*uint32(i+1)))
	}
	return result
}

func (in *intrinsic) reverseWord(word *ir.Value, unit uint32) *ir.Value {
	if unit == 1 && in.BitInstructions {
		return in.Builtin(ir.Core(spirvmodule.OpBitReverse), word.Type, word)
	}
	half := widthOf(word) / 2
	word = in.Or(in.Shift(ir.OpLShr, word, half), in.Shift(ir.OpShl, word, half))
	for step := half / 2; step >= unit; step /= 2 {
		lower := ^uint64(0) / (1<<step + 1) // the lower of each two runs of step bits
		word = in.Or(in.Mask(in.Shift(ir.OpLShr, word, step), lower), in.Shift(ir.OpShl, in.Mask(word, lower), step))
	}
	return word
}

func (in *intrinsic) funnelShift() *ir.Value {
	high, low, amount := in.args[0], in.args[1], in.args[2]
	width, left := widthOf(high), in.name == "fshl"
	if high == low && isNative(high.Type) {
		if !left {
			amount = in.Mask(in.Negate(amount), uint64(width-1))
		}
		return in.Std(spirvmodule.OpenCLStdRotate, high, amount)
	}
	switch known := amount.Uniform(); {
	case width == 1:
		amount = ir.Null(amount.Type)
	case known != nil && known.IsInt(known.Imm) && known.Imm%uint64(width) != 0:
		bits := uint32(known.Imm % uint64(width))
		up := pick(left, bits, width-bits)
		return in.Or(in.Binary(ir.OpShl, high, in.shiftAmount(high.Type, up)), in.Binary(ir.OpLShr, low, in.shiftAmount(low.Type, width-up)))
	case width&(width-1) == 0:
		amount = in.Mask(amount, uint64(width-1))
	default:
		amount = in.BinaryInt(ir.OpURem, amount, int64(width))
	}
	switch {
	case amount.IsZero():
		return pick(left, high, low)
	case left:
		return in.Or(in.Binary(ir.OpShl, high, amount), in.shiftRest(ir.OpLShr, low, amount))
	}
	return in.Or(in.shiftRest(ir.OpShl, high, amount), in.Binary(ir.OpLShr, low, amount))
}

// shiftAmount returns a constant, which for i32 is made only once.
func (w *worker) shiftAmount(t *ir.Type, bits uint32) *ir.Value {
	if t != w.m.Types.I32 {
		return ir.FromBits(t, uint64(bits))
	} else if w.shiftAmounts[bits] == nil {
		w.shiftAmounts[bits] = ir.FromBits(t, uint64(bits))
	}
	return w.shiftAmounts[bits]
}

// checkedAdd adds or subtracts, as the name says, and tests for overflow.
func (in *intrinsic) checkedAdd() (result, overflows *ir.Value) {
	x, y, adds := in.args[0], in.args[1], in.name[1:4] == "add"
	result = in.Binary(pick(adds, ir.OpAdd, ir.OpSub), x, y)
	if !in.isSigned() {
		return result, in.Compare(ir.IntULT, pick(adds, result, x), y)
	}
	// Without overflow, the result lies on the side of x to which the sign of y points.
	return result, in.Binary(ir.OpXor, in.Compare(pick(adds, ir.IntSLT, ir.IntSGT), result, x), in.IsNegative(y))
}

func (in *intrinsic) saturatingAdd() *ir.Value {
	t, adds := in.call.Type, in.name[1:4] == "add"
	if isNative(t) && adds {
		return in.Std(pick(in.isSigned(), spirvmodule.OpenCLStdSAddSat, spirvmodule.OpenCLStdUAddSat), in.args...)
	} else if isNative(t) {
		return in.Std(pick(in.isSigned(), spirvmodule.OpenCLStdSSubSat, spirvmodule.OpenCLStdUSubSat), in.args...)
	}
	result, overflows := in.checkedAdd()
	if in.isSigned() {
		return in.Select(overflows, in.limitBeyond(in.args[0]), result)
	}
	return in.Select(overflows, pick(adds, ir.Greatest, ir.Least)(t, false), result)
}

// limitBeyond returns the signed limit that has the sign of x.
func (b builder) limitBeyond(x *ir.Value) *ir.Value {
	return b.Select(b.IsNegative(x), ir.Least(x.Type, true), ir.Greatest(x.Type, true))
}

func (in *intrinsic) saturatingShift() *ir.Value {
	x, amount := in.args[0], in.args[1]
	result := in.Binary(ir.OpShl, x, amount)
	overflows := in.Compare(ir.IntNE, in.Binary(pick(in.isSigned(), ir.OpAShr, ir.OpLShr), result, amount), x)
	if in.isSigned() {
		return in.Select(overflows, in.limitBeyond(x), result)
	}
	return in.Select(overflows, ir.Greatest(x.Type, false), result)
}

// fullProduct multiplies in twice the width.
func (in *intrinsic) fullProduct() *ir.Value {
	width := 2 * widthOf(in.args[0])
	return in.Binary(ir.OpMul, in.ResizeLanes(in.args[0], width, in.isSigned()), in.ResizeLanes(in.args[1], width, in.isSigned()))
}

func (in *intrinsic) checkedMultiply() *ir.Value {
	x, y := in.args[0], in.args[1]
	if isNative(x.Type) {
		low := in.Binary(ir.OpMul, x, y)
		high := in.Std(pick(in.isSigned(), spirvmodule.OpenCLStdSMulHi, spirvmodule.OpenCLStdUMulHi), x, y)
		return in.results(low, in.Compare(ir.IntNE, high, in.fillWord([]*ir.Value{low}, in.isSigned())))
	}
	full := in.fullProduct()
	low := in.Resize(full, x.Type, false)
	return in.results(low, in.Compare(ir.IntNE, full, in.Resize(low, full.Type, in.isSigned())))
}

func (in *intrinsic) fixedMultiply() *ir.Value {
	width, scale := widthOf(in.args[0]), in.args[2].Imm
	in.require(scale <= uint64(width))
	scaled := in.Shift(pick(in.isSigned(), ir.OpAShr, ir.OpLShr), in.fullProduct(), uint32(scale))
	if in.name[1:] == "mul.fix.sat" {
		return in.narrowSaturating(scaled, width, in.isSigned())
	}
	return in.ResizeLanes(scaled, width, false)
}

func (in *intrinsic) carrylessMultiply() *ir.Value {
	x, y, product := in.args[0], in.args[1], ir.Null(in.call.Type)
	for bit := range widthOf(x) {
		in.checkGrowth(in.Func)
		all := in.Negate(in.Mask(in.Shift(ir.OpLShr, y, bit), 1))
		product = in.Arithmetic(ir.OpXor, product, in.Arithmetic(ir.OpAnd, in.Shift(ir.OpShl, x, bit), all))
	}
	return product
}
