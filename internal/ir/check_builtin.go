package ir

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// IsForShaders reports whether only a shader's capabilities enable an instruction.
func IsForShaders(op spv.Op) bool {
	enabling := op.Info().Capabilities
	forKernels := func(c spv.Capability) bool { return !c.Implies(spv.CapabilityMatrix) } // which Shader implies
	return len(enabling) > 0 && !slices.ContainsFunc(enabling, forKernels)
}

// NoOperation returns the refusal of an instruction that the table has no row for.
func NoOperation(builtin Builtin) *fault.Error {
	if IsForShaders(builtin.Op) {
		return fault.New(fault.Unsupported, "%s is for shaders, and this translates OpenCL kernels only", builtin)
	}
	for _, capability := range builtin.Op.Info().Capabilities {
		if names := spv.KindCapability.Enumerant(uint32(capability)).Extensions; len(names) > 0 {
			return fault.New(fault.Unsupported, "%s, of the extension %s, is not supported", builtin, names[len(names)-1])
		}
	}
	return fault.New(fault.Unsupported, "%s is not supported", builtin)
}

// checkOperation returns a fault unless the types are those of a builtin's row. The operands are as many as the grammar
// asks for.
func (m *Module) checkOperation(builtin Builtin, result *Type, args []*Value) *fault.Error {
	var fits bool
	switch row := builtin.Operation(); {
	case builtin.isModified() && builtin.Op.Info().Class != spv.ClassConversion:
		return fault.New(fault.Invalid, "%s is no conversion, so it cannot round or saturate", builtin)
	case builtin.Float8 != NoFloat8:
		fits = sameLanes(result, args[0].Type) && Numbers.Holds(result) && Numbers.Holds(args[0].Type) &&
			(result.Scalar() == m.Types.I8 || args[0].Type.Scalar() == m.Types.I8)
	case isOnTargetTypes(row, result, args):
		fits = m.fitsTargetTypes(builtin.Op, result, args)
	default:
		fits = row.Types.Fits(m, result, args) && m.fitsFurther(builtin, result, args)
	}
	if !fits {
		return fault.New(fault.Invalid, "an invalid %s: %s", builtin, describeTypes(result, args))
	}
	return nil
}

// Component returns what a cooperative or a joint matrix holds, and nil for any other type.
func (t *Type) Component() *Type {
	if (t.Is(CooperativeMatrixType) || t.Is(JointMatrixType)) && len(t.Fields) == 1 {
		return t.Fields[0]
	}
	return nil
}

// fitsTargetTypes checks a cast of a handle, which producers treat as the pointer that it once was, or an operation on
// each component of a matrix.
func (m *Module) fitsTargetTypes(op spv.Op, result *Type, args []*Value) bool {
	first := args[0].Type
	switch {
	case result.Component() == nil && first.Component() == nil && coreOperations[op].Has(OnHandles):
		isWord := func(t *Type) bool { return t.Kind == KindTarget || BitsOrPointers.Holds(t) }
		return isWord(result) && isWord(first)
	case op == spv.OpCompositeConstruct:
		return len(args) == 1 && first == result.Component()
	case op == spv.OpCompositeExtract, op == spv.OpVectorExtractDynamic:
		return len(args) == 2 && result == first.Component() && args[1].Type.IsInt()
	case op == spv.OpCompositeInsert:
		return len(args) == 3 && first == result.Component() && args[1].Type == result
	case op == spv.OpVectorInsertDynamic:
		return first == result && args[1].Type == result.Component() && args[2].Type.IsInt()
	}
	components := make([]*Value, len(args))
	for i, arg := range args {
		if arg.Type.Component() == nil {
			return false
		}
		components[i] = Undef(arg.Type.Component())
	}
	return result.Component() != nil && coreOperations[op].Types.Fits(m, result.Component(), components)
}

// fitsFurther holds the rules that a signature cannot say.
func (m *Module) fitsFurther(builtin Builtin, t *Type, args []*Value) bool {
	switch op := builtin.Op; op {
	case spv.OpExtInst:
		return stdFits(builtin.Std, t, args)
	case spv.OpUndef, spv.OpPoisonKHR:
		return !t.IsVoid()
	case spv.OpBitcast:
		from := args[0].Type
		isPlain := func(t *Type) bool { return BitsOrFloats.Holds(t) || Pointers.Holds(t) }
		return from == t || isPlain(from) && isPlain(t) && m.Layout.Bits(from) == m.Layout.Bits(t)
	case spv.OpGenericCastToPtrExplicit:
		class := spv.StorageClass(args[1].Imm)
		return t.Space == SpacePrivate && class == spv.StorageClassFunction || t.Space == SpaceLocal && class == spv.StorageClassWorkgroup ||
			t.Space == SpaceGlobal && class == spv.StorageClassCrossWorkgroup
	case spv.OpGroupAsyncCopy, spv.OpUntypedGroupAsyncCopyKHR:
		return (args[1].Type.Space == SpaceLocal) != (args[2].Type.Space == SpaceLocal) &&
			!slices.ContainsFunc(args[1:3], func(p *Value) bool { return p.Type.Space != SpaceLocal && !p.Type.Space.IsGlobal() })
	case spv.OpGroupBroadcast:
		return args[2].Type.Lanes() <= 3
	case spv.OpReadClockKHR:
		return t == m.Types.I64 || t.Lanes() == 2 && t.Elem == m.Types.I32
	case spv.OpCompositeConstruct:
		if t.IsVector() {
			return lanesFit(t, args)
		}
		return membersFit(t, args)
	case spv.OpSpecConstantComposite:
		return membersFit(t, args)
	case spv.OpCompositeExtract:
		return typeAt(args[0].Type, args[1:]) == t
	case spv.OpCompositeInsert:
		return typeAt(t, args[2:]) == args[0].Type
	case spv.OpAccessChain:
		return len(args) == 2 && t == args[0].Type
	case spv.OpCooperativeMatrixLoadKHR:
		return hasStride(args[1:])
	case spv.OpCooperativeMatrixStoreKHR:
		return hasStride(args[2:])
	case spv.OpCooperativeMatrixMulAddKHR:
		return shapesMultiply(args[0].Type, args[1].Type, args[2].Type) && shapesMultiply(args[0].Type, args[1].Type, t)
	case spv.OpFDot2MixAcc16VALVE, spv.OpFDot2MixAcc32VALVE:
		pair := args[0].Type
		return pair == args[1].Type && pair.Lanes() == 2 && pair.Elem.IsFloat() && pair.Elem.Bits == 16 &&
			(op == spv.OpFDot2MixAcc16VALVE && t == pair.Elem || op == spv.OpFDot2MixAcc32VALVE && t == m.Types.Float)
	case spv.OpMatrixTimesScalar:
		return args[0].Type == t && args[1].Type == t.Component()
	case spv.OpBuildNDRange:
		size := args[0].Type
		return t.Kind == KindStruct && (size.IsInt() || size.Kind == KindArray && size.Elem.IsInt() && size.Len >= 2 && size.Len <= 3)
	}
	switch info := builtin.Op.Info(); {
	case builtin.Operation().Has(DotProduct):
		operand, packed := args[0].Type, len(args) == len(info.Operands)
		return operand == args[1].Type && (packed && operand == m.Types.I32 || !packed && operand.IsVector() && operand.Elem.Bits <= t.Bits)
	case builtin.isModified():
		return !Booleans.Holds(t) && !Booleans.Holds(args[0].Type)
	case info.Class == spv.ClassImage && builtin.Operation().Types.Operand(0).Handle() != "":
		return imageFits(builtin.Op, t, args)
	}
	return true
}

// hasStride takes a matrix's layout and what follows it. Rows and columns need a stride.
func hasStride(args []*Value) bool {
	return len(args) > 1 || !args[0].IsInt(uint64(spv.CooperativeMatrixLayoutRowMajorKHR)) && !args[0].IsInt(uint64(spv.CooperativeMatrixLayoutColumnMajorKHR))
}

// shapesMultiply reports whether the product of two matrices has the rows and columns of a third.
func shapesMultiply(a, b, sum *Type) bool {
	const rows, columns = 1, 2
	return min(len(a.Ints), len(b.Ints), len(sum.Ints)) > columns &&
		a.Ints[columns] == b.Ints[rows] && sum.Ints[rows] == a.Ints[rows] && sum.Ints[columns] == b.Ints[columns]
}

// typeAt returns the member of a vector or an aggregate that constant indices lead to, or nil.
func typeAt(t *Type, path []*Value) *Type {
	for _, index := range path {
		if !t.IsAggregate() && !t.IsVector() || index.Imm >= t.Count() {
			return nil
		}
		t = t.Member(index.Imm)
	}
	return t
}

func lanesFit(vector *Type, parts []*Value) bool {
	lanes := 0
	for _, part := range parts {
		if part.Type.Scalar() != vector.Elem {
			return false
		}
		lanes += part.Type.Lanes()
	}
	return lanes == vector.Lanes()
}

func membersFit(t *Type, members []*Value) bool {
	if !t.IsAggregate() && !t.IsVector() || t.Count() != uint64(len(members)) {
		return false
	}
	for i, member := range members {
		if member.Type != t.Member(uint64(i)) {
			return false
		}
	}
	return true
}

func stdFits(std spv.OpenCLStd, t *Type, args []*Value) bool {
	first := args[0].Type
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
		return args[2].Imm == t.Len
	case spv.OpenCLStdVloadHalf:
		return t.Bits >= 32
	case spv.OpenCLStdVloadHalfn, spv.OpenCLStdVloadaHalfn:
		return args[2].Imm == t.Len && t.Elem.Bits >= 32
	case spv.OpenCLStdShuffle, spv.OpenCLStdShuffle2:
		return first.IsVector() && first.Elem == t.Elem && first.Len != 3 && t.Len != 3 && args[len(args)-2].Type == first
	}
	return stdOperations[std].Pointee != PointsToHalf || first.Scalar().Bits >= 32
}

func imageFits(op spv.Op, t *Type, args []*Value) bool {
	handle := args[0].Type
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
		return ok && slices.Equal(t.Ints, handle.Ints) && slices.Equal(t.Fields, handle.Fields)
	case spv.OpImageSampleExplicitLod, spv.OpImageRead, spv.OpImageWrite:
		return ok && args[1].Type.Lanes() >= dimensions
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		return ok && t.Lanes() == dimensions
	}
	return ok
}
