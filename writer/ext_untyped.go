package writer

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// With SPV_KHR_untyped_pointers, pointers stay opaque. Only ByVal and Sret parameters keep a type, since nothing else
// would tell the size of what they stand for: the caller casts to it, and the callee casts it away.

// signature returns the type of f in SPIR-V.
func (w *writer) signature(f *ir.Function) *ir.Type {
	if w.module.TypedPointers {
		return f.Signature()
	}
	params := slices.Clone(f.Signature().Fields)
	for i, param := range params {
		if pointee := f.Attributes().OfParam(i).Pointee(); pointee != nil {
			params[i] = w.module.Types.PointerTo(pointee, param.Space)
		}
	}
	return w.module.Types.Func(f.Result(), params, false)
}

// untypeParameters makes the body see each typed parameter through a cast.
func (e *encoder) untypeParameters(f *ir.Function) {
	for i, t := range e.w.signature(f).Fields {
		if param := f.Params[i]; t != param.Type {
			e.values[param.ID] = e.temporary(spv.OpBitcast, param.Type, e.value(param))
		}
	}
}

// arguments returns the ids that a direct call passes.
func (e *encoder) arguments(call *ir.Value, callee *ir.Function) []ref {
	params := e.w.signature(callee).Fields
	e.scratch = e.scratch[:0]
	for i, arg := range call.CallArgs() {
		id := e.value(arg)
		if arg.Type != params[i] {
			id = e.temporary(spv.OpBitcast, params[i], id)
		}
		e.scratch = append(e.scratch, id)
	}
	return e.scratch
}

// typedOperands casts the untyped pointers of a builtin, since most take their unit or their type from the pointee. It
// returns their ids by position, with 0 for the other operands; or nil.
func (e *encoder) typedOperands(v *ir.Value) (ids []ref) {
	m, op := e.w.module, v.Builtin().Op
	if m.TypedPointers || v.Type.IsPointer() || takesUntyped(op) {
		return nil
	}
	ids = make([]ref, len(v.Args))
	for i, arg := range v.Args {
		if pointee := m.PointeeOf(v, i); pointee != nil && arg.Type.IsPointer() {
			ids[i] = e.temporary(spv.OpBitcast, m.Types.PointerTo(pointee, arg.Type.Space), e.value(arg))
		}
	}
	return ids
}

func takesUntyped(op spv.Op) bool {
	switch op {
	case spv.OpAtomicFlagClear, spv.OpAtomicFlagTestAndSet:
		return false
	case spv.OpUntypedPrefetchKHR, spv.OpUntypedGroupAsyncCopyKHR:
		return true
	}
	return op.Info().Class == spv.ClassAtomic
}

// baseType returns the type in whose units an untyped GEP counts, which must not be a pointer.
func (w *writer) baseType(gep *ir.Value) *ir.Type {
	if gep.Elem.IsPointer() {
		return w.module.SizeType()
	}
	return gep.Elem
}

// untypedAccessChain steps into a variable whose type a GEP cannot index, such as a cooperative matrix.
func (e *encoder) untypedAccessChain(v *ir.Value) {
	base := v.Args[0]
	for base.Op == ir.OpAddrSpaceCast {
		base = base.Args[0]
	}
	indexed := base.Elem
	if base.Op == ir.OpGEP {
		indexed = base.Indexed()
	} else if base.Op != ir.OpAlloca && base.Op != ir.OpGlobal {
		fault.Refuse("with untyped pointers, __spirv_AccessChain needs the address of a variable or of its member")
	}
	e.result(spv.OpUntypedAccessChainKHR, v).id(e.typeID(indexed))
	e.needs.Add(e.operands(v.Args...).end())
}
