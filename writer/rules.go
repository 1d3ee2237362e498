package writer

import (
	"math/bits"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// This file holds the rules of SPIR-V that well-typed IR can still break: those on constant operands, on address spaces,
// on the parameters of handles, and on what a decoration may decorate.

// checkBuiltin raises a fault if SPIR-V does not allow a builtin as it is.
func (e *encoder) checkBuiltin(v *ir.Value, b ir.Builtin, args []*ir.Value) {
	var needs string
	switch op, class := b.Op, b.Op.Info().Class; {
	case class == spv.ClassAtomic && args[0].Type.Space == ir.SpaceConstant:
		needs = "a pointer that is not to constant memory"
	case b.Operation().Has(ir.WholeGroup) && !isGroupScope(args[0]):
		needs = "the scope of a sub-group or a work-group"
	case op == spv.OpControlBarrier && !isGroupScope(args[0]) && !args[0].IsInt(uint64(spv.ScopeDevice)):
		needs = "the scope of a sub-group, a work-group or the device"
	case class == spv.ClassImage:
		needs = imageRule(v, op, args)
	case class == spv.ClassPipe:
		needs = pipeRule(op, args)
	case class == spv.ClassNonUniform:
		needs = subgroupRule(op, args)
	case b.IsStd(spv.OpenCLStdPrefetch) && e.w.storageClass(args[0].Type) != spv.StorageClassCrossWorkgroup:
		needs = "a global pointer"
	case v.Type.Component() != nil, op == spv.OpCooperativeMatrixStoreKHR, op == spv.OpVectorExtractDynamic:
		needs = e.matrixRule(v, op, args)
	}
	if needs != "" {
		fault.Reject("%s needs %s", b, needs)
	}
}

// isGroupScope reports whether a scope of execution may be one that OpenCL has.
func isGroupScope(scope *ir.Value) bool {
	return !scope.IsConstant() || scope.IsInt(uint64(spv.ScopeSubgroup)) || scope.IsInt(uint64(spv.ScopeWorkgroup))
}

// subgroupRule, like the other rules, returns what an operation needs and lacks, or "".
func subgroupRule(op spv.Op, args []*ir.Value) string {
	if operands := op.Info().Operands; operands[0].Kind != spv.KindIdScope {
		return ""
	} else if !isGroupScope(args[0]) {
		return "the scope of a sub-group or a work-group"
	} else if last := operands[len(args)-1].Name; last == "ClusterSize" {
		if size := args[len(args)-1]; size.Op != ir.OpConstInt || bits.OnesCount64(size.Imm) != 1 {
			return "a cluster size that is a constant power of two"
		}
	} else if len(args) > 1 && operands[1].Kind == spv.KindGroupOperation && args[1].Imm > uint64(spv.GroupOperationExclusiveScan) {
		return "a reduction, a scan or a cluster size"
	} else if (op == spv.OpGroupNonUniformQuadBroadcast || op == spv.OpGroupNonUniformQuadSwap) && args[2].Op != ir.OpConstInt {
		return "a constant as its last operand"
	}
	return ""
}

func pipeRule(op spv.Op, args []*ir.Value) string {
	at := slices.IndexFunc(args, func(arg *ir.Value) bool { return arg.Type.Is(ir.PipeType) })
	if at < 0 {
		return ""
	}
	is := func(access spv.AccessQualifier) bool {
		return slices.Equal(args[at].Type.Ints, []uint32{uint32(access)})
	}
	reads, writes := is(spv.AccessQualifierReadOnly), is(spv.AccessQualifierWriteOnly)
	switch op {
	case spv.OpWritePipe, spv.OpReservedWritePipe, spv.OpReserveWritePipePackets, spv.OpCommitWritePipe,
		spv.OpGroupReserveWritePipePackets, spv.OpGroupCommitWritePipe:
		reads = false
	case spv.OpReadPipe, spv.OpReservedReadPipe, spv.OpReserveReadPipePackets, spv.OpCommitReadPipe,
		spv.OpGroupReserveReadPipePackets, spv.OpGroupCommitReadPipe:
		writes = false
	}
	if !reads && !writes {
		return "a pipe of another access qualifier"
	}
	return ""
}

func imageRule(v *ir.Value, op spv.Op, args []*ir.Value) string {
	image, _ := args[0].Type.Image()
	switch {
	case op == spv.OpImageQuerySamples && (!image.Multisampled || image.Dim != spv.Dim2D):
		return "a multisampled 2D image"
	case (op == spv.OpImageQueryLevels || op == spv.OpImageQuerySizeLod) && image.Dim > spv.DimCube:
		return "a 1D, 2D or 3D image"
	case image.Multisampled && (op == spv.OpImageSampleExplicitLod || op == spv.OpImageQuerySizeLod || op == spv.OpSampledImage && image.Dim != spv.Dim2D):
		return "an image that is not multisampled"
	case op == spv.OpSampledImage && image.Dim == spv.DimBuffer:
		return "an image that is no buffer"
	case op == spv.OpImageQuerySizeLod && args[1].Type.Bits != 32, imageMaskAt(op) > 0 && args[1].Type.Scalar().Bits != 32:
		return "coordinates and levels of 32 bits"
	case op == spv.OpImageSampleExplicitLod && v.Type.Lanes() != 4:
		return "a result of four components"
	case imageMaskAt(op) > 0:
		return imageOperandsRule(v, op, image, args[imageMaskAt(op):])
	}
	return ""
}

func imageOperandsRule(v *ir.Value, op spv.Op, image ir.Image, operands []*ir.Value) string {
	var mask spv.ImageOperands
	if len(operands) > 0 {
		mask, operands = spv.ImageOperands(operands[0].Imm), operands[1:]
	}
	texel, samples := v.Type, op == spv.OpImageSampleExplicitLod
	if op == spv.OpImageWrite {
		texel = v.Args[2].Type
	}
	fits := func(lanes int) bool {
		return !slices.ContainsFunc(operands, func(operand *ir.Value) bool {
			return operand.Type.Lanes() != lanes || operand.Type.Scalar().Bits != 32 || operand.Type.Scalar().IsFloat() != samples
		})
	}
	sound := false
	switch mask &^ (spv.ImageOperandsZeroExtend | spv.ImageOperandsNontemporal) {
	case 0:
		sound = !samples && !image.Multisampled
	case spv.ImageOperandsLod:
		sound = !image.Multisampled && image.Dim <= spv.DimCube && fits(1)
	case spv.ImageOperandsGrad:
		sound = samples && fits(min(int(image.Dim)+1, 3))
	case spv.ImageOperandsSample:
		sound = image.Multisampled && fits(1)
	}
	if !sound || mask&spv.ImageOperandsZeroExtend != 0 && texel.Scalar().IsFloat() {
		return "image operands that OpenCL has for this image"
	}
	return ""
}

// checkImageType refuses the image types that OpenCL's environment lacks.
func checkImageType(t *ir.Type) {
	const depthUnknown = 2
	image, ok := t.Image()
	sound := ok && len(t.Fields) == 1 && t.Fields[0].Kind <= ir.KindFloat && !t.Fields[0].IsBool() && len(t.Ints) == 7 &&
		t.Ints[1] <= depthUnknown && t.Ints[2] <= 1 && t.Ints[3] <= 1 && t.Ints[4] == 0 && spv.ImageFormat(t.Ints[5]) == spv.ImageFormatUnknown
	switch {
	case sound && image.Dim == spv.Dim2D:
	case sound && !image.Depth && !image.Multisampled && (image.Dim == spv.Dim1D || !image.Arrayed && (image.Dim == spv.Dim3D || image.Dim == spv.DimBuffer)):
	default:
		fault.Refuse("OpenCL has no image of the type %s", t)
	}
}

const orderings = spv.MemorySemanticsAcquire | spv.MemorySemanticsRelease | spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsSequentiallyConsistent

// fitSemantics makes sequentially consistent an operation whose ordering SPIR-V forbids it, such as a store that
// acquires. That keeps whatever promise the ordering made.
func fitSemantics(op spv.Op, args []*ir.Value) []*ir.Value {
	const memories = spv.MemorySemanticsSubgroupMemory | spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsCrossWorkgroupMemory | spv.MemorySemanticsImageMemory
	operands, sound, onSuccess := op.Info().Operands, true, spv.MemorySemantics(0)
	isStated := func(i int) bool { return operands[i].Kind == spv.KindIdMemorySemantics && args[i].Op == ir.OpConstInt }
	operands = operands[:min(len(operands), len(args))]
	for i, operand := range operands {
		if !isStated(i) {
			continue
		}
		semantics := spv.MemorySemantics(args[i].Imm)
		if semantics&^(orderings|memories) != 0 {
			fault.Refuse("%s has the memory semantics %s, which are for shaders", op, semantics)
		}
		ordering, forbidden := semantics&orderings, spv.MemorySemantics(0)
		switch {
		case op == spv.OpAtomicStore || op == spv.OpAtomicFlagClear:
			forbidden = spv.MemorySemanticsAcquire | spv.MemorySemanticsAcquireRelease
		case op == spv.OpAtomicLoad || operand.Name == "Unequal":
			forbidden = spv.MemorySemanticsRelease | spv.MemorySemanticsAcquireRelease
		}
		tooStrong := operand.Name == "Unequal" && isStated(i-1) && (ordering > onSuccess || ordering != 0 && onSuccess == spv.MemorySemanticsRelease)
		sound, onSuccess = sound && ordering&(ordering-1) == 0 && ordering&forbidden == 0 && !tooStrong, ordering
	}
	if !sound {
		args = slices.Clone(args)
		for i := range operands {
			if isStated(i) {
				args[i] = ir.FromBits(args[i].Type, args[i].Imm&^uint64(orderings)|uint64(spv.MemorySemanticsSequentiallyConsistent))
			}
		}
	}
	return args
}

// fitScope widens the scope of an atomic operation from one work-item, which OpenCL has only for fences, to its group.
func fitScope(op spv.Op, args []*ir.Value) []*ir.Value {
	if op.Info().Class != spv.ClassAtomic || !args[1].IsInt(uint64(spv.ScopeInvocation)) {
		return args
	}
	args = slices.Clone(args)
	args[1] = ir.FromBits(args[1].Type, uint64(spv.ScopeWorkgroup))
	return args
}

// fitMemoryAccess makes a power of two of the alignment among an operation's memory operands, which then promises no more.
func fitMemoryAccess(op spv.Op, args []*ir.Value) []*ir.Value {
	const forKernels = spv.MemoryAccessVolatile | spv.MemoryAccessAligned | spv.MemoryAccessNontemporal
	at := slices.IndexFunc(op.Info().Operands, func(o spv.Operand) bool { return o.Kind == spv.KindMemoryAccess })
	if at < 0 || at >= len(args) || args[at].Op != ir.OpConstInt {
		return args
	}
	mask := spv.MemoryAccess(args[at].Imm)
	if mask&^forKernels != 0 {
		fault.Refuse("%s cannot have the memory operands %s in a kernel", op, mask&^forKernels)
	}
	if at+1 == len(args) || mask&spv.MemoryAccessAligned == 0 || args[at+1].Op != ir.OpConstInt {
		return args
	}
	args, stated := slices.Clone(args), args[at+1]
	args[at+1] = ir.FromBits(stated.Type, max(stated.Imm&-stated.Imm, 1))
	return args
}

func checkWritable(pointer *ir.Type) {
	if pointer.Space == ir.SpaceConstant || pointer.Space == ir.SpaceInput {
		fault.Refuse("it writes to constant memory, which SPIR-V does not allow")
	}
}

// decorates reports whether a kernel's module may have a decoration on v.
func decorates(d spv.Decoration, v *ir.Value) bool {
	isVariable := v.Op == ir.OpGlobal || v.Op == ir.OpAlloca
	switch d {
	case spv.DecorationRestrict, spv.DecorationAliased, spv.DecorationVolatile, spv.DecorationCoherent:
		return isVariable || v.Op == ir.OpParam && v.Type.IsPointer()
	case spv.DecorationConstant:
		return isVariable
	case spv.DecorationFuncParamAttr:
		return v.Op == ir.OpParam || v.Op == ir.OpFunction
	case spv.DecorationFPRoundingMode, spv.DecorationSaturatedConversion:
		converts := v.Op.ChangesKind() || v.Op == ir.OpFPTrunc || v.Op == ir.OpFPExt
		resizes := (v.Op == ir.OpTrunc || v.Op == ir.OpZExt || v.Op == ir.OpSExt) && !v.Args[0].Type.Scalar().IsBool()
		return converts || resizes && d == spv.DecorationSaturatedConversion || v.Op == ir.OpBuiltin && v.Builtin().Op.Info().Class == spv.ClassConversion
	case spv.DecorationNoSignedWrap, spv.DecorationNoUnsignedWrap:
		return v.Op.MayWrap() || v.Builtin().Op == spv.OpExtInst
	case spv.DecorationCacheControlLoadINTEL, spv.DecorationCacheControlStoreINTEL:
		return v.Type.IsPointer() && v.Op != ir.OpFunction
	case spv.DecorationAlignment, spv.DecorationMaxByteOffset, spv.DecorationFPFastMathMode:
		return true
	}
	return d > spv.DecorationMaxByteOffsetId // those of extensions
}

// The universal limits of SPIR-V on what functions hold.
const (
	maxIndices         = 255
	maxGlobalVariables = 65535
	maxLocalVariables  = 524287
)

func checkIndices(v *ir.Value) {
	count := len(v.Args) - 2
	if v.Op == ir.OpExtractValue {
		count++
	}
	if (v.Op == ir.OpGEP || v.Op == ir.OpExtractValue || v.Op == ir.OpInsertValue) && count > maxIndices {
		fault.Exceed("a %s has %d indices, and SPIR-V's limit is %d", v.Op, count, maxIndices)
	}
}

func (w *writer) checkVariableCounts(encoders []*encoder) {
	globals, locals := len(w.module.Globals)+len(w.variables), 0
	for _, e := range encoders {
		locals += e.variableCount
	}
	if globals > maxGlobalVariables {
		fault.Exceed("the module has %d global variables, and SPIR-V's limit is %d: split it", globals, maxGlobalVariables)
	} else if locals > maxLocalVariables {
		fault.Exceed("the functions have %d variables, and SPIR-V's limit is %d: optimize the module, or split it", locals, maxLocalVariables)
	}
}

var deviceOnlyHandles = [...]string{ir.EventType, ir.DeviceEventType, ir.ReserveIDType, ir.NamedBarrierType}

func checkKernel(f *ir.Function) {
	if size, _ := f.Kernel.Mode(spv.ExecutionModeLocalSize); slices.Contains(size, 0) {
		fault.Reject("the required work-group size %v holds no work-item", size)
	}
	if f.Name == "" {
		fault.Refuse("a kernel has no name, so nothing could launch it")
	}
	for i, param := range f.Params {
		if slices.ContainsFunc(deviceOnlyHandles[:], param.Type.Is) {
			fault.Refuse("parameter %d of the kernel is a %s, which OpenCL's host cannot pass", i+1, param.Type)
		}
	}
}
