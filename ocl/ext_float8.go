package ocl

import (
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// LLVM has no types for SPV_EXT_float8. Its conversions are calls that hold the number in an i8, and name both formats:
// __builtin_spirv_ConvertFP16ToE4M3EXT, or to saturate, __builtin_spirv_ClampConvertFP16ToE4M3INTEL.

const float8Prefix = "__builtin_spirv_"

// float8Names are indexed by [ir.Float8].
var float8Names = [...]string{ir.E4M3: "E4M3", ir.E5M2: "E5M2"}

// float8Name returns the name of a conversion between these types, or "" if there is none.
func float8Name(builtin ir.Builtin, from, to *ir.Type) string {
	format := func(t *ir.Type) string {
		switch scalar := t.Scalar(); {
		case scalar.IsInt() && scalar.Bits == 8:
			return float8Names[builtin.Float8]
		case scalar.Brain:
			return "BF16"
		case scalar.IsFloat() && scalar.Bits == 16:
			return "FP16"
		}
		return ""
	}
	narrows := to.Scalar().IsInt()
	switch {
	case builtin.Op != spv.OpFConvert, builtin.Rounding > ir.RoundToEven, format(from) == "", format(to) == "",
		from.Scalar().IsInt() == narrows, from.Lanes() != to.Lanes():
		return ""
	case builtin.Saturated && narrows:
		return float8Prefix + "ClampConvert" + format(from) + "To" + format(to) + "INTEL"
	}
	return float8Prefix + "Convert" + format(from) + "To" + format(to) + "EXT"
}

// recognizeFloat8 is [recognize] for these conversions. The prefix is reserved, so a call of any other name is refused.
func recognizeFloat8(f *ir.Function) raiser {
	if !strings.Contains(f.Name, float8Prefix) || !strings.HasPrefix(plainName(f), float8Prefix) {
		return nil
	}
	name := plainName(f)
	for format := ir.E4M3; format <= ir.E5M2 && len(f.Params) == 1; format++ {
		builtin := ir.Builtin{Op: spv.OpFConvert, Float8: format, Saturated: strings.Contains(name, "Clamp")}
		if float8Name(builtin, f.Params[0].Type, f.Result()) == name {
			return func(b *ir.Builder, call *ir.Value) *ir.Value {
				return b.Builtin(builtin, call.Type, call.CallArgs()[0])
			}
		}
	}
	return func(*ir.Builder, *ir.Value) *ir.Value {
		fault.Refuse("%q of type %s is no conversion of SPV_EXT_float8 or SPV_INTEL_int4, the only builtins with that prefix that are supported", name, f.Signature())
		return nil
	}
}

func lowerFloat8(b *ir.Builder, v *ir.Value) *ir.Value {
	builtin, from := v.Builtin(), v.Args[0].Type
	signature := mangling.Signature{Name: float8Name(builtin, from, v.Type), Params: []mangling.Type{mangledNumber(from, false)}}
	if signature.Name == "" {
		fault.Refuse("LLVM IR can convert SPV_EXT_float8's numbers only to and from half and bfloat, rounding to even: this is %s from %s to %s",
			builtin, from, v.Type)
	}
	callee := friendlyCallee{builtin: builtin, result: v.Type, params: []*ir.Type{from}}
	return b.Call(callee.declare(b.Func.Module, signature.Mangle()), v.Args[0])
}
