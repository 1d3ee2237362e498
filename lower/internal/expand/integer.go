package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

func (e *Expander) integer(v *ir.Value) *ir.Value {
	a, x := v.Args, v.Args[0]
	switch std := v.Builtin().Std; std {
	case spv.OpenCLStdUAbs:
		return x
	case spv.OpenCLStdSAbs:
		return e.Std(spv.OpenCLStdSMax, x, e.Sub(ir.Null(x.Type), x))
	case spv.OpenCLStdSAbsDiff, spv.OpenCLStdUAbsDiff:
		return e.Select(e.less(std == spv.OpenCLStdSAbsDiff, x, a[1]), e.Sub(a[1], x), e.Sub(x, a[1]))
	case spv.OpenCLStdSMin, spv.OpenCLStdUMin:
		return e.Select(e.less(std == spv.OpenCLStdSMin, x, a[1]), x, a[1])
	case spv.OpenCLStdSMax, spv.OpenCLStdUMax:
		return e.Select(e.less(std == spv.OpenCLStdSMax, x, a[1]), a[1], x)
	case spv.OpenCLStdSClamp:
		return e.Std(spv.OpenCLStdSMin, e.Std(spv.OpenCLStdSMax, x, a[1]), a[2])
	case spv.OpenCLStdUClamp:
		return e.Std(spv.OpenCLStdUMin, e.Std(spv.OpenCLStdUMax, x, a[1]), a[2])
	case spv.OpenCLStdSHadd, spv.OpenCLStdUHadd:
		return e.Add(e.And(x, a[1]), e.BinaryInt(pick(std == spv.OpenCLStdSHadd, ir.OpAShr, ir.OpLShr), e.Xor(x, a[1]), 1))
	case spv.OpenCLStdSRhadd, spv.OpenCLStdURhadd:
		return e.Sub(e.Or(x, a[1]), e.BinaryInt(pick(std == spv.OpenCLStdSRhadd, ir.OpAShr, ir.OpLShr), e.Xor(x, a[1]), 1))
	case spv.OpenCLStdUAddSat:
		return e.Add(x, e.Std(spv.OpenCLStdUMin, a[1], e.Not(x)))
	case spv.OpenCLStdUSubSat:
		return e.Sub(x, e.Std(spv.OpenCLStdUMin, a[1], x))
	case spv.OpenCLStdSAddSat, spv.OpenCLStdSSubSat:
		result := e.Binary(pick(std == spv.OpenCLStdSAddSat, ir.OpAdd, ir.OpSub), x, a[1])
		wentDown := pick(std == spv.OpenCLStdSAddSat, ir.IntSLT, ir.IntSGT)
		return e.Select(e.Xor(e.less(true, result, x), e.CompareInt(wentDown, a[1], 0)), e.limitBySign(x), result)
	case spv.OpenCLStdSMulHi, spv.OpenCLStdUMulHi:
		return e.mulHigh(std == spv.OpenCLStdSMulHi, x, a[1])
	case spv.OpenCLStdSMadHi, spv.OpenCLStdUMadHi:
		return e.Add(e.Std(pick(std == spv.OpenCLStdSMadHi, spv.OpenCLStdSMulHi, spv.OpenCLStdUMulHi), x, a[1]), a[2])
	case spv.OpenCLStdSMadSat, spv.OpenCLStdUMadSat:
		return e.madSaturated(std == spv.OpenCLStdSMadSat, x, a[1], a[2])
	case spv.OpenCLStdSMul24, spv.OpenCLStdUMul24:
		return e.Mul(x, a[1])
	case spv.OpenCLStdSMad24, spv.OpenCLStdUMad24:
		return e.Add(e.Mul(x, a[1]), a[2])
	case spv.OpenCLStdSUpsample, spv.OpenCLStdUUpsample:
		return e.Or(e.BinaryInt(ir.OpShl, e.Resize(x, v.Type, false), int64(x.Type.Bits)), e.Resize(a[1], v.Type, false))
	case spv.OpenCLStdRotate:
		amount := func(n *ir.Value) *ir.Value { return e.BinaryInt(ir.OpAnd, n, int64(x.Type.Bits-1)) }
		return e.Or(e.Binary(ir.OpShl, x, amount(a[1])), e.Binary(ir.OpLShr, x, amount(e.Sub(ir.Null(x.Type), a[1]))))
	case spv.OpenCLStdCtz:
		return e.Std(spv.OpenCLStdPopcount, e.And(e.Not(x), e.BinaryInt(ir.OpSub, x, 1)))
	case spv.OpenCLStdClz:
		return e.leadingZeros(x)
	case spv.OpenCLStdPopcount:
		if x.Type.Bits < 32 {
			return e.Resize(e.Std(std, e.Resize(x, e.Types.I32, false)), x.Type, false)
		}
	}
	return nil
}

func (e *Expander) less(signed bool, x, y *ir.Value) *ir.Value {
	return e.Compare(pick(signed, ir.IntSLT, ir.IntULT), x, y)
}

// signFill is -1 for a negative integer, and else 0.
func (e *Expander) signFill(x *ir.Value) *ir.Value {
	return e.BinaryInt(ir.OpAShr, x, int64(x.Type.Bits-1))
}

// limitBySign is the least signed integer if x is negative, and else the greatest.
func (e *Expander) limitBySign(x *ir.Value) *ir.Value {
	most := ir.Greatest(x.Type, true)
	return e.Xor(e.signFill(x), most)
}

func (e *Expander) mulHigh(signed bool, x, y *ir.Value) *ir.Value {
	if bits := x.Type.Bits; bits < 64 {
		wide := e.Types.Int(max(32, 2*bits))
		return e.Resize(e.BinaryInt(ir.OpLShr, e.Mul(e.Resize(x, wide, signed), e.Resize(y, wide, signed)), int64(bits)), x.Type, false)
	} else if signed {
		return e.Sub(e.Std(spv.OpenCLStdUMulHi, x, y), e.Add(e.And(e.signFill(x), y), e.And(e.signFill(y), x)))
	}
	low := func(x *ir.Value) *ir.Value { return e.BinaryInt(ir.OpAnd, x, 1<<32-1) }
	high := func(x *ir.Value) *ir.Value { return e.BinaryInt(ir.OpLShr, x, 32) }
	first := e.Add(e.Mul(high(x), low(y)), high(e.Mul(low(x), low(y))))
	second := e.Add(e.Mul(low(x), high(y)), low(first))
	return e.Add(e.Add(e.Mul(high(x), high(y)), high(first)), high(second))
}

// madSaturated works in two words.
func (e *Expander) madSaturated(signed bool, x, y, z *ir.Value) *ir.Value {
	low := e.Add(e.Mul(x, y), z)
	high := e.Add(e.Std(pick(signed, spv.OpenCLStdSMulHi, spv.OpenCLStdUMulHi), x, y), e.Resize(e.less(false, low, z), x.Type, false))
	if !signed {
		return e.Select(e.CompareInt(ir.IntEQ, high, 0), low, ir.Int(x.Type, -1))
	}
	high = e.Add(high, e.signFill(z))
	return e.Select(e.Compare(ir.IntEQ, high, e.signFill(low)), low, e.limitBySign(high))
}

func (e *Expander) leadingZeros(x *ir.Value) *ir.Value {
	bits := int64(x.Type.Bits)
	if bits < 32 {
		return e.Resize(e.BinaryInt(ir.OpSub, e.Std(spv.OpenCLStdClz, e.Resize(x, e.Types.I32, false)), 32-bits), x.Type, false)
	}
	for shift := int64(1); shift < bits; shift *= 2 {
		x = e.Or(x, e.BinaryInt(ir.OpLShr, x, shift))
	}
	return e.Std(spv.OpenCLStdPopcount, e.Not(x))
}

func (e *Expander) bitField(v *ir.Value) *ir.Value {
	a, t := v.Args, v.Type
	switch op := v.Builtin().Op; op {
	case spv.OpBitCount:
		return e.Resize(e.Std(spv.OpenCLStdPopcount, a[0]), t, false)
	case spv.OpBitReverse:
		if t.Bits < 32 {
			return e.Resize(e.BinaryInt(ir.OpLShr, e.Core(op, e.Types.I32, e.Resize(a[0], e.Types.I32, false)), int64(32-t.Bits)), t, false)
		}
	case spv.OpBitFieldInsert:
		offset, count := e.Resize(a[2], t, false), e.Resize(a[3], t, false)
		mask := e.Binary(ir.OpShl, e.Binary(ir.OpLShr, ir.Int(t, -1), e.Sub(ir.Int(t, int64(t.Bits)), count)), offset)
		return e.Select(e.CompareInt(ir.IntEQ, count, 0), a[0], e.Blend(a[0], e.Binary(ir.OpShl, a[1], offset), mask))
	case spv.OpBitFieldSExtract, spv.OpBitFieldUExtract:
		offset, count := e.Resize(a[1], t, false), e.Resize(a[2], t, false)
		spare := e.Sub(ir.Int(t, int64(t.Bits)), count)
		field := e.Binary(pick(op == spv.OpBitFieldSExtract, ir.OpAShr, ir.OpLShr), e.Binary(ir.OpShl, a[0], e.Sub(spare, offset)), spare)
		return e.Select(e.CompareInt(ir.IntEQ, count, 0), ir.Null(t), field)
	case spv.OpSDot, spv.OpUDot, spv.OpSUDot:
		return e.integerDot(t, a[0], a[1], op != spv.OpUDot, op == spv.OpSDot)
	case spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		dot := e.integerDot(t, a[0], a[1], op != spv.OpUDotAccSat, op == spv.OpSDotAccSat)
		return e.Std(pick(op == spv.OpUDotAccSat, spv.OpenCLStdUAddSat, spv.OpenCLStdSAddSat), dot, a[2])
	}
	return nil
}

func (e *Expander) integerDot(t *ir.Type, x, y *ir.Value, xSigned, ySigned bool) *ir.Value {
	widen := func(x *ir.Value, signed bool) *ir.Value {
		if !x.Type.IsVector() {
			x = e.Cast(ir.OpBitcast, x, e.Types.Vector(e.Types.I8, 4))
		}
		return e.Resize(x, e.Types.Like(x.Type, t), signed)
	}
	return e.reduce(e.Mul(widen(x, xSigned), widen(y, ySigned)), e.Add)
}
