package writer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/intern"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// The universal limits of SPIR-V that a type can break.
const (
	maxStructMembers = 16383
	maxStructNesting = 255
)

// declare adds a type (with no result type) or a constant, unless the module has an equal one, and returns its id.
func (w *writer) declare(op spv.Op, resultType ref, operands ...uint32) ref {
	var known ref
	hash := intern.Mix(intern.HashOf(operands), uint64(op)<<32|uint64(resultType))
	w.interned.Place(hash, len(w.declarations.words), func(at int) bool {
		known = declaredAs(w.declarations.words[at:], op, resultType, operands)
		return known != 0
	})
	if known != 0 {
		return known
	}
	return w.declareNew(op, resultType, operands...)
}

// declaredAs returns the id of the declaration that starts words, if it is this one, and otherwise 0.
func declaredAs(words []uint32, op spv.Op, resultType ref, operands []uint32) ref {
	first := 2
	if resultType != 0 {
		first++
	}
	if spv.Op(words[0]) != op || resultType != 0 && ref(words[1]) != resultType {
		return 0
	}
	id := ref(words[first-1])
	for more := true; more; more = len(words) > 0 && spv.Op(words[0]) == continuationOf(op) {
		own := words[first : words[0]>>16]
		if len(own) > len(operands) || !slices.Equal(own, operands[:len(own)]) {
			return 0
		}
		first, operands, words = 1, operands[len(own):], words[words[0]>>16:]
	}
	if len(operands) > 0 {
		return 0
	}
	return id
}

func (w *writer) declareNew(op spv.Op, resultType ref, operands ...uint32) ref {
	id := w.newID()
	w.declarations.reserve(3 + len(operands))
	if w.declarations.begin(op); resultType != 0 {
		w.declarations.id(resultType)
	}
	operands, rest := w.splitLong(op, operands)
	w.needs.Add(w.declarations.id(id).literal(operands...).end())
	w.continueLong(op, rest)
	return id
}

func (w *writer) typeID(t *ir.Type) ref {
	if grow := int(t.ID) + 1 - len(w.types); grow > 0 {
		w.types = append(w.types, make([]ref, grow)...)
	}
	if w.types[t.ID] == 0 {
		id := w.declareType(t)
		w.types[t.ID] = id
	}
	return w.types[t.ID]
}

func (w *writer) typeIDs(types ...*ir.Type) []uint32 {
	ids := make([]uint32, len(types))
	for i, t := range types {
		ids[i] = uint32(w.typeID(t))
	}
	return ids
}

func (w *writer) declareType(t *ir.Type) ref {
	switch t.Kind {
	case ir.KindVoid:
		return w.declare(spv.OpTypeVoid, 0)
	case ir.KindInt:
		if t.IsBool() {
			return w.declare(spv.OpTypeBool, 0)
		}
		return w.declare(spv.OpTypeInt, 0, t.Bits, 0)
	case ir.KindFloat:
		if t.Brain {
			return w.declare(spv.OpTypeFloat, 0, 16, uint32(spv.FPEncodingBFloat16KHR))
		}
		return w.declare(spv.OpTypeFloat, 0, t.Bits)
	case ir.KindPointer:
		return w.pointerType(t)
	case ir.KindVector:
		return w.vectorType(t)
	case ir.KindArray:
		return w.arrayType(t)
	case ir.KindStruct:
		return w.structType(t)
	case ir.KindFunc:
		if len(t.Fields) > target.MaxParameters {
			fault.Exceed("a function has %d parameters, and SPIR-V's limit is %d", len(t.Fields), target.MaxParameters)
		}
		return w.declare(spv.OpTypeFunction, 0, append(w.typeIDs(t.Elem), w.typeIDs(t.Fields...)...)...)
	case ir.KindTarget:
		return w.handleType(t)
	}
	fault.Refuse("SPIR-V has no %s type", t)
	return 0
}

// storageClass returns where a pointer points.
func (w *writer) storageClass(t *ir.Type) spv.StorageClass {
	switch usm := w.target.Allows("SPV_INTEL_usm_storage_classes"); {
	case t.Space == ir.SpaceCode, t.Elem != nil && t.Elem.Kind == ir.KindFunc && w.target.CodeSection:
		return spv.StorageClassCodeSectionINTEL
	case t.Space == ir.SpaceDevice && usm:
		return spv.StorageClassDeviceOnlyINTEL
	case t.Space == ir.SpaceHost && usm:
		return spv.StorageClassHostOnlyINTEL
	case t.Space > ir.SpaceInput:
		fault.Refuse("address space %d has no storage class in SPIR-V kernels", t.Space)
	}
	return [...]spv.StorageClass{
		ir.SpacePrivate: spv.StorageClassFunction, ir.SpaceGlobal: spv.StorageClassCrossWorkgroup,
		ir.SpaceConstant: spv.StorageClassUniformConstant, ir.SpaceLocal: spv.StorageClassWorkgroup,
		ir.SpaceGeneric: spv.StorageClassGeneric, ir.SpaceInput: spv.StorageClassInput,
		ir.SpaceDevice: spv.StorageClassCrossWorkgroup, ir.SpaceHost: spv.StorageClassCrossWorkgroup,
	}[t.Space]
}

func (w *writer) pointerType(t *ir.Type) ref {
	if t.Elem == nil {
		return w.declare(spv.OpTypeUntypedPointerKHR, 0, uint32(w.storageClass(t)))
	} else if t.Elem.Kind == ir.KindFunc {
		w.needFunctionPointers(&w.needs, "a pointer to a function")
	}
	return w.declare(spv.OpTypePointer, 0, uint32(w.storageClass(t)), uint32(w.typeID(t.Elem)))
}

func (w *writer) vectorType(t *ir.Type) ref {
	if t.Elem.IsPointer() {
		w.needs.AddCapability(spv.CapabilityMaskedGatherScatterINTEL)
	}
	return w.declare(spv.OpTypeVector, 0, uint32(w.typeID(t.Elem)), uint32(t.Len))
}

func (w *writer) arrayType(t *ir.Type) ref {
	if t.Length != nil {
		return w.declare(spv.OpTypeArray, 0, uint32(w.typeID(t.Elem)), uint32(w.constant(t.Length)))
	}
	length := w.module.Types.I32
	if t.Len > math.MaxInt32 {
		length = w.module.Types.I64
	}
	return w.declare(spv.OpTypeArray, 0, uint32(w.typeID(t.Elem)), uint32(w.number(length, t.Len)))
}

func (w *writer) structType(t *ir.Type) ref {
	if t.Opaque {
		return w.declare(spv.OpTypeOpaque, 0, spv.AppendString(nil, readable(t.Name))...)
	}
	if len(t.Fields) > maxStructMembers {
		w.target.Require(fmt.Sprintf("a struct of more than %d members", maxStructMembers), longComposites)
	}
	id := w.declareNew(spv.OpTypeStruct, 0, w.typeIDs(t.Fields...)...)
	w.noteMembers(t)
	w.name(id, t.Name)
	if t.Packed {
		w.decorate(id, spv.DecorationCPacked)
	}
	return id
}

func (w *writer) noteMembers(t *ir.Type) {
	depth := 1
	for _, field := range t.Fields {
		depth = max(depth, 1+w.nesting[field])
		if element := elementOf(field); !hasNull(element) || w.lacksNull[element] {
			w.lacksNull[t] = true
		}
	}
	if w.nesting[t] = depth; depth > maxStructNesting {
		fault.Exceed("structs nest more than %d deep, which is SPIR-V's limit", maxStructNesting)
	}
}

// handleType declares target("spirv.X", ...) as OpTypeX, with the operands that the grammar gives it.
func (w *writer) handleType(t *ir.Type) ref {
	if t.Is(ir.SampledImageType) {
		return w.declare(spv.OpTypeSampledImage, 0, w.typeIDs(w.module.Types.Target(ir.ImageType, t.Fields, t.Ints))...)
	}
	if t.Is(ir.ImageType) {
		checkImageType(t)
		t = w.module.Types.Target(ir.ImageType, []*ir.Type{w.module.Types.Void}, t.Ints) // in OpenCL, each access says what a texel is
	}
	name, ours := strings.CutPrefix(t.Name, "spirv.")
	op, known := ir.HandleOp(name)
	if !ours || !known {
		fault.Refuse("SPIR-V has no type for %s", t)
	}
	operands := append(w.typeIDs(t.Fields...), t.Ints...)
	in := spv.Instruction(append([]uint32{spv.FirstWord(op, 2+len(operands)), 0}, operands...))
	position := -1
	err := in.Walk(spv.WalkContext{}, func(kind spv.OperandKind, words []uint32) {
		if isID := kind.Category() == spv.CategoryId; position >= len(t.Fields) && isID {
			words[0] = uint32(w.number(w.module.Types.I32, uint64(words[0])))
		} else if position < len(t.Fields) && !isID {
			fault.Reject("%s has too many types", t)
		}
		position++
	})
	if err != nil || (t.Is(ir.CooperativeMatrixType) || t.Is(ir.JointMatrixType)) && len(t.Fields) != 1 {
		fault.Reject("%s does not have the parameters of %s", t, op)
	}
	w.declareMatrix(t)
	return w.declare(op, 0, in[2:]...)
}
