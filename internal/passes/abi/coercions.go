package abi

import (
	"cmp"
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// castCoercedParameters finds where a HIP kernel makes a generic pointer of a global parameter by its bits, through memory
// or an integer, and casts it. That shows where the pointer leads, and to what.
func castCoercedParameters(ctx context.Context, m *ir.Module) {
	if m.Source.Version != 0 { // OpenCL's languages and SYCL state one, and have no need
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		if f.Kernel != nil {
			castCoerced(f)
		}
	}))
}

func castCoerced(kernel *ir.Function) {
	var coerced []*ir.Value
	sources := map[*ir.Value]*ir.Value{}
	for _, block := range kernel.Blocks {
		for i, v := range block.Instrs {
			if !v.Type.IsPointer() || v.Type.Space != ir.SpaceGeneric {
				continue
			}
			param := bitsBehind(kernel.Module, v, block.Instrs[max(i-1, 0)])
			if param != nil && param.Op == ir.OpParam && param.Type.IsPointer() && param.Type.Space == ir.SpaceGlobal {
				coerced, sources[v] = append(coerced, v), param
			}
		}
	}
	if len(coerced) > 0 {
		hintPointees(kernel, sources)
		kernel.RewriteOnly(coerced, func(b *ir.Builder, v *ir.Value) *ir.Value { return b.Cast(ir.OpAddrSpaceCast, sources[v], v.Type) })
		kernel.RemoveDead(func(v *ir.Value) bool { return v.Op == ir.OpPtrToInt && v.Args[0].Op == ir.OpParam })
	}
}

// hintPointees gives each parameter the type by which unoptimized code first uses it. Such code keeps it in a variable
// that it reaches by a cast, where the inference of pointees does not look.
func hintPointees(kernel *ir.Function, sources map[*ir.Value]*ir.Value) {
	holders := map[*ir.Value]*ir.Value{}
	hint := func(address *ir.Value, t *ir.Type) {
		if address.Op == ir.OpLoad && holders[address.Args[0]] != nil {
			param := holders[address.Args[0]]
			param.Elem = cmp.Or(param.Elem, t)
		}
	}
	for v := range kernel.Instructions() {
		switch {
		case v.Op == ir.OpStore && sources[v.Args[0]] != nil:
			holders[v.Args[1]] = sources[v.Args[0]]
		case v.Op == ir.OpStore:
			hint(v.Args[1], v.Args[0].Type)
		case v.Op == ir.OpLoad:
			hint(v.Args[0], v.Type)
		case v.Op == ir.OpGEP:
			hint(v.Args[0], v.Elem)
		}
	}
}

// bitsBehind returns the value whose bits a pointer has, or nil. Before is the instruction that precedes it.
func bitsBehind(m *ir.Module, pointer, before *ir.Value) *ir.Value {
	switch {
	case pointer.Op == ir.OpIntToPtr && pointer.Args[0].Op == ir.OpPtrToInt && pointer.Args[0].Type == m.SizeType():
		return pointer.Args[0].Args[0]
	case pointer.Op == ir.OpLoad && !pointer.Has(ir.FlagVolatile) && before.Op == ir.OpStore && before.Args[1] == pointer.Args[0] &&
		stripCasts(pointer.Args[0]).Op == ir.OpAlloca:
		return before.Args[0]
	}
	return nil
}
