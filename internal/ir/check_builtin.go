package ir

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// firstExtensionOp is where the numbers of extensions' operations start.
const firstExtensionOp = 4096

func (b Builtin) signature() signature {
	if b.Op == spv.OpExtInst {
		return stdSignature(b.Std)
	}
	return coreSignature(b.Op)
}

// variable returns the type that T stands for, given the result and the operands, or nil.
func (s signature) variable(result *Type, args []*Value) *Type {
	switch at := strings.IndexAny(string(s[2:]), "TVC"); {
	case at == 0:
		return result
	case at > 0 && at <= len(args):
		return args[at-1].Type
	}
	return nil
}

// FitOperands mends, in place, what producers pass otherwise than SPIR-V asks: a scalar among the vectors of an
// instruction of OpenCL.std, as in fmax(float4, float), and a count of another width.
func (b *Builder) FitOperands(builtin Builtin, result *Type, args []*Value) {
	s := builtin.signature()
	for i, arg := range args[:max(0, min(len(args), len(s)-3))] {
		switch letter := s[3+i]; {
		case letter == 'w' && arg.Type.IsInt():
			args[i] = b.Resize(arg, b.Types.I32, false)
		case letter == 'z' && arg.Type.IsInt():
			args[i] = b.Resize(arg, b.Func.Module.SizeType(), false)
		case builtin.Op == spv.OpExtInst && s[2] == 'T' && result.IsVector() && (letter == 'T' && arg.Type == result.Elem || letter == 'K' && arg.Type.IsInt()):
			args[i] = b.Compose(b.Types.Like(result, arg.Type), slices.Repeat(args[i:i+1], result.Lanes())...)
		}
	}
}

// CheckBuiltin returns a fault unless the types of an [OpBuiltin], whose operands are as many as the grammar asks for,
// are those of its operation. Of most vendors' operations it knows only the grammar.
func (m *Module) CheckBuiltin(v *Value) *fault.Error {
	builtin := v.Builtin()
	s, info := builtin.signature(), builtin.Op.Info()
	isMatrix := func(v *Value) bool { return v.Type.Is(CooperativeMatrixType) }
	switch {
	case len(info.Capabilities) > 0 && !slices.ContainsFunc(info.Capabilities, isForKernels):
		return fault.New(fault.Unsupported, "%s is for shaders, and this translates OpenCL kernels only", builtin)
	case builtin.Float8 != NoFloat8, builtin.Op != spv.OpExtInst && (isMatrix(v) || slices.ContainsFunc(v.Args, isMatrix)), s == "" && builtin.Op >= firstExtensionOp:
		return nil
	case s == "":
		return fault.New(fault.Unsupported, "this %s has no translation: %s", builtin, describeTypes(v))
	case (builtin.Saturated || builtin.Rounding != RoundDefault) && info.Class != spv.ClassConversion:
		return fault.New(fault.Invalid, "%s is no conversion, so it cannot round or saturate", builtin)
	}
	t := s.variable(v.Type, v.Args)
	sound := (t == nil || isOfClass(t, s[0])) && m.fitsLetter(v, s[2], t)
	for i, arg := range v.Args {
		if i+3 < len(s) {
			sound = sound && m.fitsLetter(arg, s[3+i], t)
		}
	}
	if !sound || !m.fitsFurther(v, builtin) {
		return fault.New(fault.Invalid, "an invalid %s: %s", builtin, describeTypes(v))
	}
	return nil
}

func isForKernels(c spv.Capability) bool { return !c.Implies(spv.CapabilityMatrix) } // which Shader implies

func isNumber(t *Type) bool { return t.IsFloat() || isInteger(t) }

func isInteger(t *Type) bool { return t.IsInt() && !t.IsBool() }

func isOfClass(t *Type, class byte) bool {
	switch scalar := t.Scalar(); class {
	case 'f':
		return scalar.IsFloat()
	case 'i':
		return isInteger(scalar)
	case 'n':
		return isNumber(scalar)
	case 'b':
		return scalar.IsBool()
	case 'a':
		return scalar.IsInt() || scalar.IsFloat()
	}
	return true
}

// fitsLetter reports whether v has the type that a letter of a [signature] stands for, where t is its T.
func (m *Module) fitsLetter(v *Value, letter byte, t *Type) bool {
	own := v.Type
	switch letter {
	case 'T', 'V', 'C':
		return own == t && (letter == 'T' || own.IsVector() == (letter == 'V'))
	case 'S':
		return own == t.Scalar()
	case 'R':
		return own.Kind == KindStruct && slices.Equal(own.Fields, []*Type{t, t})
	case 'B', 'F', 'I':
		return sameLanes(own, t) && isOfClass(own, letter-'A'+'a')
	case 'K':
		return sameLanes(own, t) && own.Scalar() == m.Types.I32
	case 'U':
		return sameLanes(own, t) && own.Scalar().IsInt() && own.Scalar().Bits == t.Scalar().Bits
	case 'v':
		return own.IsVoid()
	case 'b':
		return own.IsBool()
	case 'i':
		return isInteger(own)
	case 'w':
		return own == m.Types.I32
	case 'z':
		return own == m.SizeType()
	case 'm':
		return own.Lanes() == 4 && own.Elem == m.Types.I32
	case 'n':
		return isNumber(own.Scalar())
	case 'j':
		return isInteger(own.Scalar())
	case 'p', 'P', 'g':
		readOnly := own.Space == SpaceConstant || own.Space == SpaceInput
		return own.IsPointer() && v.Op != OpFunction && (letter != 'P' || !readOnly) && (letter != 'g' || own.Space == SpaceGeneric)
	case 'k':
		return v.Op == OpFunction
	case '.':
		return true
	}
	handles := [...]string{ImageType, SampledImageType, SamplerType, EventType, DeviceEventType, QueueType, PipeType, ReserveIDType, "spirv.NamedBarrier", PipeStorageType}
	return own.Is(handles[strings.IndexByte("MLsedqQrNo", letter)])
}

// fitsFurther holds the rules that a signature cannot say.
func (m *Module) fitsFurther(v *Value, builtin Builtin) bool {
	t, args := v.Type, v.Args
	switch op := builtin.Op; op {
	case spv.OpExtInst:
		return stdFits(v, builtin.Std)
	case spv.OpUConvert, spv.OpSConvert, spv.OpFConvert:
		return t != args[0].Type
	case spv.OpQuantizeToF16:
		return t.Scalar().Bits == 32
	case spv.OpBitcast:
		from := args[0].Type
		isPlain := func(t *Type) bool { return t.IsPointer() || isInteger(t.Scalar()) }
		return isPlain(from) && isPlain(t) && m.Layout.Bits(from) == m.Layout.Bits(t) && (!from.IsPointer() || !t.IsPointer() || from.Space == t.Space)
	case spv.OpGenericCastToPtrExplicit:
		class := spv.StorageClass(args[1].Imm)
		return t.Space == SpacePrivate && class == spv.StorageClassFunction || t.Space == SpaceLocal && class == spv.StorageClassWorkgroup ||
			t.Space == SpaceGlobal && class == spv.StorageClassCrossWorkgroup
	case spv.OpPtrDiff:
		return args[0].Type.Space == args[1].Type.Space
	case spv.OpGroupAsyncCopy:
		return (args[1].Type.Space == SpaceLocal) != (args[2].Type.Space == SpaceLocal) &&
			!slices.ContainsFunc(args[1:3], func(p *Value) bool { return p.Type.Space != SpaceLocal && !isGlobalSpace(p.Type.Space) })
	case spv.OpGroupBroadcast:
		return args[2].Type.Lanes() <= 3
	case spv.OpSDot, spv.OpUDot, spv.OpSUDot, spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		operand, packed := args[0].Type, len(args) == len(op.Info().Operands)
		return operand == args[1].Type && (packed && operand == m.Types.I32 || !packed && operand.IsVector() && operand.Elem.Bits <= t.Bits)
	case spv.OpReadClockKHR:
		return t == m.Types.I64 || t.Lanes() == 2 && t.Elem == m.Types.I32
	case spv.OpSpecConstantComposite:
		return t.Count() == uint64(len(args)) && (t.IsAggregate() || t.IsVector()) && membersFit(t, args)
	case spv.OpBuildNDRange:
		size := args[0].Type
		return t.Kind == KindStruct && (size.IsInt() || size.Kind == KindArray && size.Elem.IsInt() && size.Len >= 2 && size.Len <= 3)
	}
	return builtin.Op.Info().Class != spv.ClassImage || imageFits(v, builtin.Op)
}

func isGlobalSpace(space Space) bool {
	return space == SpaceGlobal || space == SpaceDevice || space == SpaceHost
}

func membersFit(t *Type, members []*Value) bool {
	for i, member := range members {
		if member.Type != t.Member(uint64(i)) {
			return false
		}
	}
	return true
}

func stdFits(v *Value, std spv.OpenCLStd) bool {
	t, first := v.Type, v.Args[0].Type
	switch std {
	case spv.OpenCLStdCross:
		return t.Lanes() == 3 || t.Lanes() == 4
	case spv.OpenCLStdDistance, spv.OpenCLStdLength, spv.OpenCLStdNormalize, spv.OpenCLStdFastDistance, spv.OpenCLStdFastLength, spv.OpenCLStdFastNormalize:
		return first.Lanes() <= 4
	case spv.OpenCLStdUUpsample, spv.OpenCLStdSUpsample:
		return t.Scalar().Bits == 2*first.Scalar().Bits
	case spv.OpenCLStdSMad24, spv.OpenCLStdUMad24, spv.OpenCLStdSMul24, spv.OpenCLStdUMul24:
		return t.Scalar().Bits == 32
	case spv.OpenCLStdVloadn:
		return v.Args[2].Imm == t.Len
	case spv.OpenCLStdVloadHalf:
		return t.Bits >= 32
	case spv.OpenCLStdVloadHalfn, spv.OpenCLStdVloadaHalfn:
		return v.Args[2].Imm == t.Len && t.Elem.Bits >= 32
	case spv.OpenCLStdShuffle, spv.OpenCLStdShuffle2:
		return first.IsVector() && first.Elem == t.Elem && first.Len != 3 && t.Len != 3 && v.Args[len(v.Args)-2].Type == first
	}
	return std < spv.OpenCLStdVstoreHalf || std > spv.OpenCLStdVstoreaHalfnR || first.Scalar().Bits >= 32
}

func imageFits(v *Value, op spv.Op) bool {
	handle := v.Args[0].Type
	image, ok := handle.Image()
	dimensions := 2
	switch image.Dim {
	case spv.Dim1D, spv.DimBuffer:
		dimensions = 1
	case spv.Dim3D:
		dimensions = 3
	}
	dimensions += int(boolBit(image.Arrayed))
	switch op {
	case spv.OpSampledImage, spv.OpImage:
		return ok && slices.Equal(v.Type.Ints, handle.Ints) && slices.Equal(v.Type.Fields, handle.Fields)
	case spv.OpImageSampleExplicitLod, spv.OpImageRead, spv.OpImageWrite:
		return ok && v.Args[1].Type.Lanes() >= dimensions
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		return ok && v.Type.Lanes() == dimensions
	}
	return ok
}
