package reader

import (
	"github.com/spirvbridge/spirvbridge/internal/llvm/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// checkOperands checks the types that the grammar's names for a builtin's operands imply, so that later stages can rely
// on finding a pointer or an image where one belongs.
func (d *decoder) checkOperands(v *ir.Value, info *spv.InstructionInfo) {
	for i, o := range info.Operands {
		if i == len(v.Args) || o.Kind.Category() == spv.CategoryBitEnum { // parameters may follow a mask
			break
		}
		t, fits := v.Args[i].Type, true
		switch o.Name {
		case "p": // also a point, in the geometric functions
			fits = t.IsPointer() || v.Builtin().Std < spv.OpenCLStdVloadn
		case "Pointer", "Ptr", "ptr", "iptr", "exp", "signp", "quo", "cosval", "format", "Destination", "Source":
			fits = t.IsPointer() || info.Class == spv.ClassConversion
		case "Image":
			fits = t.Is(ir.ImageType) || info.Class != spv.ClassImage
		case "Sampled Image":
			fits = t.Is(ir.SampledImageType)
		case "Sampler":
			fits = t.Is(ir.SamplerType)
		case "Coordinate":
			fits = t.Scalar().IsInt() || t.Scalar().IsFloat()
		case "Pipe":
			fits = t.Is(ir.PipeType)
		case "Invoke":
			fits = v.Args[i].Op == ir.OpFunction
		case "Value", "Comparator":
			fits = info.Class != spv.ClassAtomic || !info.HasType || t == v.Type
		}
		if !fits {
			d.reject("its operand %q cannot have type %s", o.Name, t)
		}
	}
	if info.Class != spv.ClassExtended && info.HasType && v.Type.IsVoid() && len(info.Extensions) == 0 && info.Version != spv.VersionNone {
		d.reject("it cannot give void")
	}
}

// checkStd checks an instruction of OpenCL.std. Most take and give one type.
func (d *decoder) checkStd(v *ir.Value, std spv.OpenCLStd) {
	info := std.Info()
	d.checkOperands(v, info)
	kind := ir.KindFloat
	switch {
	case std == spv.OpenCLStdIlogb || std == spv.OpenCLStdNan || std == spv.OpenCLStdUUpsample || std == spv.OpenCLStdSUpsample:
		d.needShape(v.Type, v.Args[0].Type)
		return
	case spv.OpenCLStdDistance <= std && std <= spv.OpenCLStdFastLength && std != spv.OpenCLStdNormalize:
		d.needKind(v.Type, ir.KindFloat)
		d.needResult(v.Type, v.Args[0].Type.Scalar())
		return
	case spv.OpenCLStdVloadn <= std && std <= spv.OpenCLStdSelect:
		return
	case std >= spv.OpenCLStdSAbs:
		kind = ir.KindInt
	}
	d.needKind(v.Type, kind)
	for _, arg := range v.Args {
		// The Khronos translator passes on the scalar operands of overloads such as fmax(float4, float).
		if arg.Type.Scalar().Kind == kind && arg.Type.Scalar() != v.Type.Scalar() || arg.Type.IsVector() && arg.Type.Len != v.Type.Len || arg.Type.IsAggregate() {
			d.reject("%s cannot give %s from %s", info.Name, v.Type, arg.Type)
		}
	}
}
