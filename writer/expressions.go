package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// expression declares a constant expression with OpSpecConstantOp, which has only the core's operations and types.
func (w *writer) expression(v *ir.Value) ref {
	if ir.Pointers.Holds(v.Type) && v.Type.IsVector() {
		lanes := make([]*ir.Value, v.Type.Len)
		for i := range lanes {
			lanes[i] = constantLane(v, uint64(i))
		}
		return w.composite(ir.Aggregate(v.Type, lanes...))
	}
	op := w.constantOpcode(v)
	operands := w.constantOperands(op, v)
	switch {
	case op == spv.OpCopyObject:
		return ref(operands[0])
	case op == spv.OpNop:
		fault.Refuse("SPIR-V has no constant %s that gives %s: compute the value in a kernel", v.Op, v.Type)
	case v.Op == ir.OpAddrSpaceCast && (isUSM(w.storageClass(v.Type)) || isUSM(w.storageClass(v.Args[0].Type))):
		return w.usmCast(ref(operands[0]), v.Args[0].Type, v.Type)
	case v.Op == ir.OpGEP && v.Type.Elem == nil:
		types, space := w.module.Types, v.Type.Space
		operands[0] = uint32(w.operation(spv.OpBitcast, types.PointerTo(v.Elem, space), ref(operands[0])))
		address := w.declare(spv.OpSpecConstantOp, w.typeID(types.PointerTo(v.Indexed(), space)), slices.Insert(operands, 0, uint32(spv.OpPtrAccessChain))...)
		return w.operation(spv.OpBitcast, v.Type, address)
	}
	return w.declare(spv.OpSpecConstantOp, w.typeID(v.Type), slices.Insert(operands, 0, uint32(op))...)
}

func (w *writer) operation(op spv.Op, t *ir.Type, operand ref) ref {
	return w.declare(spv.OpSpecConstantOp, w.typeID(t), uint32(op), uint32(operand))
}

// constantLane returns one lane of a constant vector, and a scalar as it is.
func constantLane(v *ir.Value, index uint64) *ir.Value {
	switch {
	case !v.Type.IsVector():
		return v
	case v.HasMembers():
		return v.Member(index)
	case v.Op != ir.OpGEP && (!v.Op.IsCast() || v.Args[0].Type.Lanes() != v.Type.Lanes()):
		fault.Refuse("SPIR-V has no constant %s on the way to a vector of pointers: compute the value in a kernel", v.Op)
	}
	lane := v.Retyped(v.Type.Elem, v.Elem)
	lane.Args = make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		lane.Args[i] = constantLane(arg, index)
	}
	return lane
}

func isUSM(class spv.StorageClass) bool {
	return class == spv.StorageClassDeviceOnlyINTEL || class == spv.StorageClassHostOnlyINTEL
}

// usmCast goes by the address, which is that of the global pointer.
func (w *writer) usmCast(pointer ref, from, to *ir.Type) ref {
	global := w.module.Types.Pointer(ir.SpaceGlobal)
	if from.Elem != nil {
		global = w.module.Types.PointerTo(from.Elem, ir.SpaceGlobal)
	}
	if from.Space == ir.SpaceGeneric {
		pointer = w.operation(spv.OpGenericCastToPtr, global, pointer)
	}
	address := w.operation(spv.OpConvertPtrToU, w.module.SizeType(), pointer)
	if to.Space == ir.SpaceGeneric {
		return w.operation(spv.OpPtrCastToGeneric, to, w.operation(spv.OpConvertUToPtr, global, address))
	}
	return w.operation(spv.OpConvertUToPtr, to, address)
}
