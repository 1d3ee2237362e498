package amdgpu

import (
	"strconv"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
	"github.com/spirvbridge/spirvbridge/lower/internal/prepare"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// relaxedDivision has the accuracy that OpenCL C asks of one.
func relaxedDivision(e *expand.Expander, x, y *ir.Value) *ir.Value {
	quotient := e.Binary(ir.OpFDiv, x, y)
	if x.Type.Scalar() == e.Types.Float {
		quotient.AllowError(e.Types, prepare.DivisionULPs)
	}
	return quotient
}

func arithmetic(e *expand.Expander, v *ir.Value) *ir.Value {
	intrinsic := func(name string, args ...*ir.Value) *ir.Value {
		return e.Intrinsic(name, []*ir.Type{v.Type}, v.Type, args...)
	}
	builtin, a := v.Builtin(), v.Args
	if builtin.Op == spv.OpBitReverse {
		return intrinsic("llvm.bitreverse", a...)
	} else if builtin.Op != spv.OpExtInst {
		return nil
	}
	for _, arg := range a {
		if arg.Type != v.Type {
			return libraryFunction(e, v)
		}
	}
	switch builtin.Std {
	case spv.OpenCLStdClz:
		return intrinsic("llvm.ctlz", a[0], e.Bool(false))
	case spv.OpenCLStdCtz:
		return intrinsic("llvm.cttz", a[0], e.Bool(false))
	case spv.OpenCLStdRotate:
		return intrinsic("llvm.fshl", a[0], a[0], a[1])
	case spv.OpenCLStdSqrt:
		root := intrinsic("llvm.sqrt", a...).With(v.Flags & ir.FlagApproximate)
		root.Attach(ir.AttachAccuracy, v.Attached(ir.AttachAccuracy))
		return root
	case spv.OpenCLStdHalfDivide: // the quickest division has too small a range for these two
		return relaxedDivision(e, a[0], a[1])
	case spv.OpenCLStdHalfRecip:
		return relaxedDivision(e, ir.Float(v.Type, 1), a[0])
	}
	if name := intrinsicFor(builtin.Std); name != "" {
		return intrinsic(name, a...)
	}
	return libraryFunction(e, v)
}

// intrinsicFor names the intrinsic that has just the meaning and the operands of an instruction, or returns "".
func intrinsicFor(std spv.OpenCLStd) string {
	switch std {
	case spv.OpenCLStdFabs, spv.OpenCLStdCopysign, spv.OpenCLStdFloor, spv.OpenCLStdCeil, spv.OpenCLStdTrunc, spv.OpenCLStdRint, spv.OpenCLStdFma:
		return "llvm." + std.String()
	case spv.OpenCLStdMad:
		return "llvm.fmuladd"
	case spv.OpenCLStdFmin:
		return "llvm.minnum"
	case spv.OpenCLStdFmax:
		return "llvm.maxnum"
	case spv.OpenCLStdSMin:
		return "llvm.smin"
	case spv.OpenCLStdSMax:
		return "llvm.smax"
	case spv.OpenCLStdUMin:
		return "llvm.umin"
	case spv.OpenCLStdUMax:
		return "llvm.umax"
	case spv.OpenCLStdSAddSat:
		return "llvm.sadd.sat"
	case spv.OpenCLStdUAddSat:
		return "llvm.uadd.sat"
	case spv.OpenCLStdSSubSat:
		return "llvm.ssub.sat"
	case spv.OpenCLStdUSubSat:
		return "llvm.usub.sat"
	case spv.OpenCLStdPopcount:
		return "llvm.ctpop"
	}
	return ""
}

// libraryFunction calls ocml, which has scalar functions under the names that OpenCL.std has.
func libraryFunction(e *expand.Expander, v *ir.Value) *ir.Value {
	std, t := v.Builtin().Std, v.Args[0].Type
	if !t.IsFloat() {
		return nil
	}
	invoke := func(args ...*ir.Value) *ir.Value {
		return call(e.Builder, mathPrefix+std.String()+"_f"+strconv.Itoa(int(t.Bits)), v.Type, args...)
	}
	withSecond := func(second *ir.Type) *ir.Value {
		last, slot := len(v.Args)-1, e.Alloca(second)
		first := invoke(append(v.Args[:last:last], e.Cast(ir.OpAddrSpaceCast, slot, e.Types.Pointer(narrowPrivate)))...)
		e.Store(e.Load(second, slot, 0), v.Args[last], 0)
		return first
	}
	switch std {
	case spv.OpenCLStdAcos, spv.OpenCLStdAcosh, spv.OpenCLStdAcospi, spv.OpenCLStdAsin, spv.OpenCLStdAsinh, spv.OpenCLStdAsinpi,
		spv.OpenCLStdAtan, spv.OpenCLStdAtan2, spv.OpenCLStdAtanh, spv.OpenCLStdAtanpi, spv.OpenCLStdAtan2pi, spv.OpenCLStdCbrt,
		spv.OpenCLStdCos, spv.OpenCLStdCosh, spv.OpenCLStdCospi, spv.OpenCLStdErfc, spv.OpenCLStdErf, spv.OpenCLStdExp,
		spv.OpenCLStdExp2, spv.OpenCLStdExp10, spv.OpenCLStdExpm1, spv.OpenCLStdFmod, spv.OpenCLStdHypot, spv.OpenCLStdLgamma,
		spv.OpenCLStdLog, spv.OpenCLStdLog2, spv.OpenCLStdLog10, spv.OpenCLStdLog1p, spv.OpenCLStdLogb, spv.OpenCLStdPow,
		spv.OpenCLStdPowr, spv.OpenCLStdRemainder, spv.OpenCLStdRsqrt, spv.OpenCLStdSin, spv.OpenCLStdSinh, spv.OpenCLStdSinpi,
		spv.OpenCLStdTan, spv.OpenCLStdTanh, spv.OpenCLStdTanpi, spv.OpenCLStdTgamma:
		return invoke(v.Args...)
	case spv.OpenCLStdLdexp, spv.OpenCLStdPown, spv.OpenCLStdRootn:
		if v.Args[1].Type == e.Types.I32 {
			return invoke(v.Args...)
		}
	case spv.OpenCLStdNativeCos, spv.OpenCLStdNativeSin, spv.OpenCLStdNativeExp, spv.OpenCLStdNativeExp2, spv.OpenCLStdNativeExp10,
		spv.OpenCLStdNativeLog, spv.OpenCLStdNativeLog2, spv.OpenCLStdNativeLog10, spv.OpenCLStdNativeSqrt, spv.OpenCLStdNativeRsqrt:
		if t == e.Types.Float {
			return invoke(v.Args...)
		}
	case spv.OpenCLStdSincos, spv.OpenCLStdFract:
		return withSecond(t)
	case spv.OpenCLStdFrexp, spv.OpenCLStdLgammaR, spv.OpenCLStdRemquo:
		return withSecond(e.Types.I32)
	}
	return nil
}
