package legalize

import (
	"context"
	"sync"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// fitKernelParameters gives kernels the types of parameters that OpenCL's environment lists. The host passes the same
// bytes. It comes after [Run], when nothing calls a kernel.
func fitKernelParameters(_ context.Context, m *ir.Module) {
	enqueued := sync.OnceValue(func() map[*ir.Value]bool { return enqueuedKernels(m) })
	for _, f := range m.Functions {
		if f.Kernel == nil || f.IsDeclaration() {
			continue
		}
		var former []*ir.Value
		for i, param := range f.Params {
			t := typeForHost(m.Types, param.Type, f.Attributes().OfParam(i))
			// An enqueued block gets its captures through a generic pointer, and not from the host.
			if t != param.Type && (!param.Type.IsPointer() || !enqueued()[&f.Value]) {
				former, f.Params[i] = append(former, param), f.Copy(param)
				f.Params[i].Type = t
			}
		}
		if former != nil {
			convertParameters(f, former)
		}
	}
}

func typeForHost(types *ir.Types, t *ir.Type, attributes ir.AttributeSet) *ir.Type {
	switch {
	case t.IsBool():
		return types.I8
	case t.Kind == ir.KindArray:
		return types.Pointer(ir.SpacePrivate)
	case t.IsPointer() && t.Space == ir.SpaceGeneric && attributes.Pointee() == nil:
		return types.Pointer(ir.SpaceGlobal)
	}
	return t
}

func convertParameters(f *ir.Function, former []*ir.Value) {
	attributes, types := f.Attributes().Clone(len(f.Params)), f.Module.Types
	replaceOnEntry(f, former, func(b *ir.Builder, index int) *ir.Value {
		old := former[index]
		switch param := f.Params[old.Imm]; {
		case old.Type.IsBool():
			return b.CompareInt(ir.IntNE, param, 0)
		case old.Type.IsPointer():
			return b.Cast(ir.OpAddrSpaceCast, param, old.Type)
		default:
			attributes.Params[old.Imm] = ir.AttributeSet{{Name: "byval", Type: types.Struct(false, old.Type)}}
			return b.Load(old.Type, param, 0)
		}
	})
	f.Elem = types.Func(f.Result(), ir.TypesOf(f.Params), f.Signature().Variadic)
	f.SetAttributes(attributes)
}

func enqueuedKernels(m *ir.Module) map[*ir.Value]bool {
	enqueued := map[*ir.Value]bool{}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			for _, arg := range v.Args {
				if v.Op == ir.OpBuiltin && arg.Op == ir.OpFunction {
					enqueued[arg] = true
				}
			}
		}
	}
	return enqueued
}
