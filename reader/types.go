package reader

import (
	"math/bits"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

const (
	maxIntBits   = 1 << 16
	maxLanes     = 1 << 16
	maxTypeBytes = 1 << 47
)

// typeInfo is a type, with what its IR type does not say.
type typeInfo struct {
	ir *ir.Type
	// pointee is the id of what a typed pointer, or each lane of a vector of them, points to.
	pointee uint32
	depth   int32
	float8  ir.Float8 // of a scalar or a vector
}

// typeInfo returns the type that an id names.
func (d *decoder) typeInfo(id uint32) typeInfo {
	def := d.definition(id)
	if !def.global || def.flags&isType == 0 {
		if def.global {
			d.build(def)
		}
		if !def.global || def.flags&isType == 0 {
			d.reject("%%%d is not a type", id)
		}
	}
	return d.typeInfos[def.index]
}

func (d *decoder) typeOf(id uint32) *ir.Type {
	if ids := d.ids; uint(id) < uint(len(ids)) && ids[id].global && ids[id].flags&isType != 0 {
		return d.typeInfos[ids[id].index].ir
	}
	return d.typeInfo(id).ir
}

// declaredType returns the type of a value as the module states it. The value need not have been read yet.
func (d *decoder) declaredType(id uint32) typeInfo {
	typeID := d.instruction(d.definition(id).offset).TypeID()
	if typeID == 0 {
		d.reject("%%%d is not a value", id)
	}
	return d.typeInfo(typeID)
}

// pointee returns what a pointer type points to: i8 for void, and nil if it is untyped or no pointer.
func (d *decoder) pointee(pointer typeInfo) *ir.Type {
	if pointer.pointee == 0 {
		return nil
	}
	if t := d.typeOf(pointer.pointee); !t.IsVoid() {
		return t
	}
	return d.types.I8
}

// isSized reports whether values of a type can exist.
func isSized(t *ir.Type) bool { return t != nil && !t.IsVoid() && t.Kind != ir.KindFunc && !t.Opaque }

func (d *decoder) sized(t *ir.Type) *ir.Type {
	if !isSized(t) {
		d.reject("needs a type with a size, but has %s", t)
	}
	return t
}

func (d *decoder) readType(in spv.Instruction) {
	var info typeInfo
	// part returns a type that this one holds.
	part := func(id uint32) *ir.Type {
		inner := d.typeInfo(id)
		if info.depth = max(info.depth, inner.depth+1); info.depth > fault.MaxNesting {
			d.raise(fault.Limit, "types nest more than %d deep", fault.MaxNesting)
		}
		d.relyOnSize(inner.ir, aNestedArray)
		return inner.ir
	}
	switch in.Op() {
	case spv.OpTypeVoid:
		info.ir = d.types.Void
	case spv.OpTypeBool:
		info.ir = d.types.I1
	case spv.OpTypeInt:
		if in[2] == 0 || in[2] > maxIntBits {
			d.reject("an integer cannot have %d bits", in[2])
		}
		info.ir = d.types.Int(in[2])
	case spv.OpTypeFloat:
		info.ir, info.float8 = d.floatType(in)
	case spv.OpTypeVector:
		info = d.vectorType(d.typeInfo(in[2]), in[3])
	case spv.OpTypeVectorIdEXT:
		info = d.vectorType(d.typeInfo(in[2]), d.constantWord(in[3]))
	case spv.OpTypeArray:
		info.ir = d.readArrayType(part(in[2]), in[3])
	case spv.OpTypeRuntimeArray:
		info.ir = d.arrayType(part(in[2]), 0)
	case spv.OpTypeStruct:
		info.ir = d.structType(in, part)
	case spv.OpTypeOpaque:
		info.ir = d.types.NewStruct(literalString(in[2:]))
	case spv.OpTypePointer: // its pointee may come later, or hold this pointer
		info.ir, info.pointee = d.types.Pointer(d.space(spv.StorageClass(in[2]))), in[3]
	case spv.OpTypeUntypedPointerKHR:
		info.ir = d.types.Pointer(d.space(spv.StorageClass(in[2])))
	case spv.OpTypeFunction:
		info.ir = d.functionType(in, part)
	default:
		info.ir = d.handleType(in, part)
	}
	def := &d.ids[in[1]]
	def.index, d.typeInfos = uint32(len(d.typeInfos)), append(d.typeInfos, info)
	def.flags |= isType
}

func (d *decoder) floatType(in spv.Instruction) (*ir.Type, ir.Float8) {
	switch width, encoded := in[2], len(in) > 3; {
	case !encoded && d.types.FloatOf(width) != nil:
		return d.types.FloatOf(width), ir.NoFloat8
	case encoded && width == 16 && spv.FPEncoding(in[3]) == spv.FPEncodingBFloat16KHR:
		return d.types.BFloat(), ir.NoFloat8
	case encoded && width == 8 && float8Of(spv.FPEncoding(in[3])) != ir.NoFloat8:
		d.hasFloat8 = true
		return d.types.I8, float8Of(spv.FPEncoding(in[3]))
	}
	d.reject("there is no such float of %d bits", in[2])
	return nil, ir.NoFloat8
}

func (d *decoder) vectorType(component typeInfo, lanes uint32) typeInfo {
	elem := component.ir
	if !elem.IsInt() && !elem.IsFloat() && !elem.IsPointer() || lanes == 0 || lanes > maxLanes {
		d.reject("there is no vector of %d times %s", lanes, elem)
	}
	component.ir, component.depth = d.types.Vector(elem, int(lanes)), 1
	return component
}

func (d *decoder) arrayType(elem *ir.Type, length uint64) *ir.Type {
	overflow, size := bits.Mul64(d.module.Layout.Size(d.sized(elem)), length)
	if overflow != 0 || size > maxTypeBytes {
		d.raise(fault.Limit, "an array of %d times %s is too large", length, elem)
	}
	return d.types.Array(elem, length)
}

func (d *decoder) structType(in spv.Instruction, part func(uint32) *ir.Type) *ir.Type {
	ids := d.withContinuations(in, spv.OpTypeStructContinuedINTEL)
	fields, size := make([]*ir.Type, len(ids)), uint64(0)
	for i, id := range ids {
		fields[i] = d.sized(part(id))
		if size += d.module.Layout.Size(fields[i]); size > maxTypeBytes {
			d.raise(fault.Limit, "a struct is too large")
		}
	}
	t := d.types.NewStruct(d.name(in[1])).SetBody(d.decoration(in[1], spv.DecorationCPacked) != nil, fields...)
	if d.members != nil {
		d.structIDs[t] = in[1]
		for i := range fields {
			d.checkMemberDecorations(t, member{in[1], uint32(i)})
		}
	}
	return t
}

// checkMemberDecorations refuses an explicit layout that is not OpenCL's own.
func (d *decoder) checkMemberDecorations(t *ir.Type, m member) {
	for _, c := range d.members[m] {
		if c.kind() == spv.DecorationOffset && uint64(c[1]) != d.module.Layout.Offset(t, uint64(m.index)) {
			d.refuse("member %d of %%%d has an Offset that differs from OpenCL's layout", m.index, m.structID)
		}
	}
}

func (d *decoder) functionType(in spv.Instruction, part func(uint32) *ir.Type) *ir.Type {
	result, params := part(in[2]), make([]*ir.Type, len(in)-3)
	if !result.IsVoid() {
		d.sized(result)
	}
	for i, id := range in[3:] {
		params[i] = d.sized(part(id))
	}
	return d.types.Func(result, params, false)
}

// handleType reads an image, a pipe or another of the types whose values only builtins can use.
func (d *decoder) handleType(in spv.Instruction, part func(uint32) *ir.Type) *ir.Type {
	name := "spirv." + strings.TrimPrefix(in.Op().String(), "OpType")
	switch in.Op() {
	case spv.OpTypeImage:
		operands := append(in[3:len(in):len(in)], uint32(spv.AccessQualifierReadOnly))[:7]
		sampled := part(in[2])
		if !sampled.IsVoid() && !sampled.IsInt() && !sampled.IsFloat() {
			d.reject("an image cannot hold %s", sampled)
		}
		return d.types.Target(name, []*ir.Type{sampled}, operands)
	case spv.OpTypeSampledImage:
		image := part(in[2])
		if !image.Is(ir.ImageType) {
			d.reject("%%%d is not an image type", in[2])
		}
		return d.types.Target(name, image.Fields, image.Ints)
	case spv.OpTypePipe, spv.OpTypeBufferSurfaceINTEL:
		return d.types.Target(name, nil, in[2:])
	case spv.OpTypeCooperativeMatrixKHR, spv.OpTypeJointMatrixINTEL:
		if d.typeInfo(in[2]).float8 != ir.NoFloat8 {
			d.refuse("a cooperative matrix of 8-bit floats is not supported: LLVM has no type for its components")
		}
		return d.matrixType(name, part(in[2]), in[3:])
	}
	if len(in) > 2 || ir.IsForShaders(in.Op()) {
		d.refuse("%s", ir.NoOperation(ir.Core(in.Op())).Message)
	}
	return d.types.Handle(name)
}

func (d *decoder) space(class spv.StorageClass) ir.Space {
	switch class {
	case spv.StorageClassFunction, spv.StorageClassPrivate,
		spv.StorageClassInput,            // a function that takes the address of a built-in variable has its own copy
		spv.StorageClassCodeSectionINTEL: // SPIR keeps functions in the default space
		return ir.SpacePrivate
	case spv.StorageClassCrossWorkgroup:
		return ir.SpaceGlobal
	case spv.StorageClassUniformConstant:
		return ir.SpaceConstant
	case spv.StorageClassWorkgroup:
		return ir.SpaceLocal
	case spv.StorageClassGeneric:
		return ir.SpaceGeneric
	case spv.StorageClassDeviceOnlyINTEL:
		return ir.SpaceDevice
	case spv.StorageClassHostOnlyINTEL:
		return ir.SpaceHost
	}
	d.refuse("OpenCL has no storage class %s", class)
	return 0
}
