package ptx

import (
	"math"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// assembly adds PTX that only computes its result. In the text, $0 and on are the scalars of the result, and then those
// of the arguments.
func assembly(b *ir.Builder, text string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return callAssembly(b, ir.InlineAsm{Text: text}, result, args)
}

// effect is [assembly] for PTX that must stay where it is.
func effect(b *ir.Builder, text string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return callAssembly(b, ir.InlineAsm{Text: text, SideEffects: true}, result, args)
}

func callAssembly(b *ir.Builder, asm ir.InlineAsm, result *ir.Type, args []*ir.Value) *ir.Value {
	call := b.Emit(ir.OpCall, result, append([]*ir.Value{ir.NewInlineAsm(b.Types.Pointer(0), asm)}, args...)...)
	call.Elem = b.Types.Func(result, ir.TypesOf(args), false)
	return call
}

// instruction is [assembly] for one instruction with scalar operands in the usual order.
func instruction(b *ir.Builder, opcode string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return assembly(b, opcode+" "+placeholders(0, 1+len(args))+";", result, args...)
}

func placeholders(first, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = "$" + strconv.Itoa(first+i)
	}
	return strings.Join(names, ", ")
}

// A selector chooses PTX for the builtins of one function.
type selector struct {
	*lowering
	*expand.Expander
	// The lanes that are active at one of the function's own instructions.
	activeAt, active *ir.Value
}

// lower is PTX's [expand.Target.Lower].
func (s *selector) lower(v *ir.Value) *ir.Value {
	builtin := v.Builtin()
	switch class := builtin.Op.Info().Class; {
	case builtin.Op == spv.OpLoad:
		return s.workItem(v)
	case class == spv.ClassImage || builtin.Op == spv.OpConstantSampler:
		return s.image(v)
	case class == spv.ClassAtomic:
		return s.atomic(v)
	case class == spv.ClassBarrier:
		return s.barrier(v)
	case class == spv.ClassGroup || class == spv.ClassNonUniform:
		return s.warp(v)
	case builtin.Op == spv.OpReadClockKHR:
		clock := pick(scopeOf(v.Args[0]) == scopeBlock, "clock64", "globaltimer")
		return s.Cast(ir.OpBitcast, effect(s.Builder, "mov.u64 $0, %"+clock+";", s.Types.I64), v.Type)
	case v.Type.IsVector():
		return nil
	case class == spv.ClassConversion:
		return s.conversion(v)
	case builtin.Op == spv.OpBitReverse && v.Type.Bits >= 32:
		return s.typed("brev", 'b', v.Args...)
	case builtin.Op != spv.OpExtInst:
		return nil
	case builtin.Std == spv.OpenCLStdPrintf:
		return s.printf(v)
	case v.Type.IsInt():
		return s.integer(v)
	case v.Type.IsFloat():
		return s.float(v)
	}
	return nil
}

// typed adds an instruction whose result has the type of its first operand.
func (s *selector) typed(opcode string, class byte, args ...*ir.Value) *ir.Value {
	return instruction(s.Builder, opcode+suffix(class, args[0].Type), args[0].Type, args...)
}

func (s *selector) integer(v *ir.Value) *ir.Value {
	std, a, bits := v.Builtin().Std, v.Args, v.Type.Bits
	if bits < 16 {
		return nil
	}
	switch std {
	case spv.OpenCLStdSAbs:
		return s.typed("abs", 's', a...)
	case spv.OpenCLStdSMin, spv.OpenCLStdUMin:
		return s.typed("min", signClass(std == spv.OpenCLStdSMin), a...)
	case spv.OpenCLStdSMax, spv.OpenCLStdUMax:
		return s.typed("max", signClass(std == spv.OpenCLStdSMax), a...)
	case spv.OpenCLStdSMulHi, spv.OpenCLStdUMulHi:
		return s.typed("mul.hi", signClass(std == spv.OpenCLStdSMulHi), a...)
	}
	switch {
	case std == spv.OpenCLStdClz && bits >= 32:
		return count(s.Builder, "clz", a[0])
	case std == spv.OpenCLStdPopcount && bits >= 32:
		return count(s.Builder, "popc", a[0])
	case std == spv.OpenCLStdRotate && bits == 32:
		return s.typed("shf.l.wrap", 'b', a[0], a[0], a[1])
	case std == spv.OpenCLStdRotate && bits == 64:
		return s.rotateLong(a[0], s.Resize(a[1], s.Types.I32, false))
	}
	return nil
}

// rotateLong swaps the halves if the amount is 32 or more, and then shifts each into the other.
func (s *selector) rotateLong(x, amount *ir.Value) *ir.Value {
	halves := s.Cast(ir.OpBitcast, x, s.Types.Vector(s.Types.I32, 2))
	swaps := s.CompareInt(ir.IntNE, s.Mask(amount, 32), 0)
	first, second := s.Extract(halves, 0), s.Extract(halves, 1)
	low, high := s.Select(swaps, second, first), s.Select(swaps, first, second)
	rotated := s.Compose(halves.Type, s.typed("shf.l.wrap", 'b', high, low, amount), s.typed("shf.l.wrap", 'b', low, high, amount))
	return s.Cast(ir.OpBitcast, rotated, x.Type)
}

// count adds an instruction that counts bits, and so gives 32 whatever it takes.
func count(b *ir.Builder, opcode string, x *ir.Value) *ir.Value {
	return b.Resize(instruction(b, opcode+suffix('b', x.Type), b.Types.I32, x), x.Type, false)
}

// roundToInteger adds floor, ceil, trunc or rint.
func roundToInteger(b *ir.Builder, modifiers string, x *ir.Value) *ir.Value {
	return instruction(b, "cvt"+modifiers+suffix('f', x.Type)+suffix('f', x.Type), x.Type, x)
}

func (s *selector) float(v *ir.Value) *ir.Value {
	std, a := v.Builtin().Std, v.Args
	switch v.Type.Bits {
	case 16:
		if (std == spv.OpenCLStdFma || std == spv.OpenCLStdMad) && s.Target.hasHalf() {
			return s.typed("fma.rn", 'f', a...)
		}
		return nil
	case 32:
		if result := s.approximate(v); result != nil {
			return result
		}
	}
	switch std {
	case spv.OpenCLStdFabs:
		return s.typed("abs", 'f', a...)
	case spv.OpenCLStdCopysign:
		return s.typed("copysign", 'f', a[1], a[0])
	case spv.OpenCLStdFma:
		return s.typed("fma.rn", 'f', a...)
	case spv.OpenCLStdFmin:
		return s.typed("min", 'f', a...)
	case spv.OpenCLStdFmax:
		return s.typed("max", 'f', a...)
	case spv.OpenCLStdSqrt:
		return s.typed("sqrt.rn", 'f', a...)
	case spv.OpenCLStdRint:
		return roundToInteger(s.Builder, ".rni", a[0])
	case spv.OpenCLStdTrunc:
		return roundToInteger(s.Builder, ".rzi", a[0])
	case spv.OpenCLStdFloor:
		return roundToInteger(s.Builder, ".rmi", a[0])
	case spv.OpenCLStdCeil:
		return roundToInteger(s.Builder, ".rpi", a[0])
	}
	return s.callLibdevice(v)
}

// approximate uses the special function unit, for the functions of float whose bounds allow that.
func (s *selector) approximate(v *ir.Value) *ir.Value {
	a := v.Args
	unit := func(opcode string, args ...*ir.Value) *ir.Value { return s.typed(opcode+".approx", 'f', args...) }
	times := func(x *ir.Value, factor float64) *ir.Value { return s.Binary(ir.OpFMul, x, ir.Float(x.Type, factor)) }
	switch v.Builtin().Std {
	case spv.OpenCLStdSqrt:
		if v.Has(ir.FlagApproximate) {
			return unit("sqrt", a...)
		}
	case spv.OpenCLStdNativeSqrt, spv.OpenCLStdHalfSqrt:
		return unit("sqrt", a...)
	case spv.OpenCLStdRsqrt:
		return unit("rsqrt", a...)
	case spv.OpenCLStdNativeRecip:
		return unit("rcp", a...)
	case spv.OpenCLStdNativeDivide:
		return unit("div", a...)
	case spv.OpenCLStdNativeSin:
		return unit("sin", a...)
	case spv.OpenCLStdNativeCos:
		return unit("cos", a...)
	case spv.OpenCLStdNativeTan:
		return unit("div", unit("sin", a...), unit("cos", a...))
	case spv.OpenCLStdNativeExp2:
		return unit("ex2", a...)
	case spv.OpenCLStdNativeExp:
		return unit("ex2", times(a[0], math.Log2E))
	case spv.OpenCLStdNativeExp10:
		return unit("ex2", times(a[0], math.Ln10/math.Ln2))
	case spv.OpenCLStdNativeLog2:
		return unit("lg2", a...)
	case spv.OpenCLStdNativeLog:
		return times(unit("lg2", a...), math.Ln2)
	case spv.OpenCLStdNativeLog10:
		return times(unit("lg2", a...), math.Ln2/math.Ln10)
	case spv.OpenCLStdNativePowr:
		return unit("ex2", s.Binary(ir.OpFMul, unit("lg2", a[0]), a[1]))
	}
	return nil
}

var roundings = [...]string{ir.RoundDefault: ".rn", ir.RoundToEven: ".rn", ir.RoundToZero: ".rz", ir.RoundUp: ".rp", ir.RoundDown: ".rm"}

func (s *selector) conversion(v *ir.Value) *ir.Value {
	builtin, x, t := v.Builtin(), v.Args[0], v.Type
	rounding := roundings[builtin.Rounding]
	switch builtin.Op {
	case spv.OpFConvert:
		if t.Bits < x.Type.Bits {
			return instruction(s.Builder, "cvt"+rounding+suffix('f', t)+suffix('f', x.Type), t, x)
		}
	case spv.OpConvertSToF, spv.OpConvertUToF:
		return instruction(s.Builder, "cvt"+rounding+suffix('f', t)+suffix(signClass(builtin.Op == spv.OpConvertSToF), x.Type), t, x)
	case spv.OpConvertFToS, spv.OpConvertFToU:
		if builtin.Rounding == ir.RoundDefault {
			rounding = ".rz"
		}
		// The instruction saturates, but what it makes of NaN depends on the types.
		result := instruction(s.Builder, "cvt"+rounding+"i"+suffix(signClass(builtin.Op == spv.OpConvertFToS), t)+suffix('f', x.Type), t, x)
		if builtin.Saturated {
			return s.Select(s.Compare(ir.FloatUNO, x, x), ir.Null(t), result)
		}
		return result
	case spv.OpGenericCastToPtrExplicit:
		inside := instruction(s.Builder, "isspacep"+s.space(t.Space), s.Types.I1, x)
		return s.Select(inside, s.Cast(ir.OpAddrSpaceCast, x, t), ir.Null(t))
	}
	return nil
}
