package ocl

import (
	"math"
	"strconv"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// DPC++ writes arithmetic that has a stated accuracy as a call of llvm.fpbuiltin.NAME, with the greatest error in an
// attribute. The canonical form is the plain operation with that error as [ir.AttachAccuracy].

const (
	fpBuiltinPrefix   = "llvm.fpbuiltin."
	maxErrorAttribute = "fpbuiltin-max-error"
)

// fpBuiltin returns the operation of a name. Those that are no instruction of LLVM are named as in OpenCL C.
func fpBuiltin(name string) (ir.Builtin, bool) {
	switch name {
	case "fadd":
		return ir.Core(spv.OpFAdd), true
	case "fsub":
		return ir.Core(spv.OpFSub), true
	case "fmul":
		return ir.Core(spv.OpFMul), true
	case "fdiv":
		return ir.Core(spv.OpFDiv), true
	case "frem":
		return ir.Core(spv.OpFRem), true
	}
	return floatBuiltin(name)
}

// recognizeFPBuiltin is [recognize] for these intrinsics.
func recognizeFPBuiltin(f *ir.Function) raiser {
	name, isFPBuiltin := strings.CutPrefix(f.Intrinsic, fpBuiltinPrefix)
	if !isFPBuiltin {
		return nil
	}
	builtin, known := fpBuiltin(name)
	if !known {
		return nil
	}
	return func(b *ir.Builder, call *ir.Value) *ir.Value {
		args := call.CallArgs()
		if builtin.IsStd(spv.OpenCLStdSincos) && len(args) == 3 && args[1].Type.IsPointer() && call.Type.IsVoid() {
			b.Store(withAccuracy(b, call, builtin, args[0].Type, args[0], args[2]), args[1], 0)
			return nil
		}
		return withAccuracy(b, call, builtin, call.Type, args...)
	}
}

func withAccuracy(b *ir.Builder, call *ir.Value, builtin ir.Builtin, result *ir.Type, args ...*ir.Value) *ir.Value {
	v := operateAs(b, call, builtin, result, args...)
	stated := call.Attributes().OfFunc().Find(maxErrorAttribute)
	if stated == nil || !ir.Floats.Holds(result) {
		return v
	}
	ulps, err := strconv.ParseFloat(strings.TrimSuffix(stated.Text, "f"), 32)
	if err != nil || ulps < 0 || math.IsNaN(ulps) || math.IsInf(ulps, 0) {
		fault.Reject("the attribute %s is %q, which is no number of ULPs", maxErrorAttribute, stated.Text)
	}
	return v.AllowError(b.Types, max(ulps, 0.5)) // LLVM takes no 0, and no result is nearer than this
}
