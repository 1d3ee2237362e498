package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/target"
)

// A packing says which entries of a parameter list move into one struct at its end. It depends on the types alone, so
// that callers in other modules and through pointers agree on it.
type packing []bool

// packingOf returns nil for a list that is short enough, or that has too many handles, which no struct may hold.
func packingOf(signature *ir.Type) packing {
	if len(signature.Fields) <= target.MaxParameters || signature.Variadic {
		return nil
	}
	packed, excess := make(packing, len(signature.Fields)), len(signature.Fields)+1-target.MaxParameters
	for i, t := range slices.Backward(signature.Fields) {
		if t.Kind != ir.KindTarget {
			packed[i] = true
			excess--
		}
		if excess == 0 {
			return packed
		}
	}
	return nil
}

// divide returns the entries that stay, and those that move. The list may end early.
func divide[T any](p packing, list []T) (staying, moving []T) {
	for i, entry := range list[:min(len(list), len(p))] {
		if p[i] {
			moving = append(moving, entry)
		} else {
			staying = append(staying, entry)
		}
	}
	return staying, moving
}

func (p packing) signature(types *ir.Types, old *ir.Type) *ir.Type {
	staying, moving := divide(p, old.Fields)
	return types.Func(old.Elem, append(staying, types.Struct(false, moving...)), false)
}

func (p packing) attributes(old *ir.Attributes) *ir.Attributes {
	attributes := old.Clone(len(p))
	attributes.Params, _ = divide(p, attributes.Params)
	return attributes
}

// packParameters passes in a struct the parameters that SPIR-V has no room for. A kernel's are the host's to set, and stay.
func packParameters(ctx context.Context, m *ir.Module) {
	packs := func(f *ir.Function) bool {
		return f.Kernel == nil && f.Intrinsic == "" && packingOf(f.Signature()) != nil
	}
	if !slices.ContainsFunc(m.Functions, packs) {
		return
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.OpCall && v.Args[0].Op != ir.OpInlineAsm && (v.Callee() == nil || packs(v.Callee())) {
				packArguments(b, v)
			}
			return v
		})
	}))
	for _, f := range m.Functions {
		if packs(f) {
			unpackParameters(f, packingOf(f.Signature()))
		}
	}
}

func packArguments(b *ir.Builder, call *ir.Value) {
	p := packingOf(call.Elem)
	if p == nil {
		return
	}
	staying, moving := divide(p, call.CallArgs())
	call.Elem = p.signature(b.Types, call.Elem)
	call.Args = slices.Concat(call.Args[:1], staying, []*ir.Value{b.Compose(call.Elem.Fields[len(staying)], moving...)})
	call.SetAttributes(p.attributes(call.Attributes()))
}

func unpackParameters(f *ir.Function, p packing) {
	staying, moving := divide(p, f.Params)
	attributes := f.Attributes()
	f.Elem = p.signature(f.Module.Types, f.Elem)
	whole := f.NewValue(ir.OpParam, f.Elem.Fields[len(staying)])
	f.Params = append(staying, whole)
	f.SetAttributes(p.attributes(attributes))
	if decorations := f.Attached(ir.AttachParamDecorations); decorations != nil {
		kept, _ := divide(p, decorations.Elements())
		f.Attach(ir.AttachParamDecorations, ir.NewTuple(kept...))
	}
	replaceOnEntry(f, moving, func(b *ir.Builder, index int) *ir.Value {
		member, set := b.Extract(whole, index), attributes.OfParam(int(moving[index].Imm))
		if !set.Has("byval") {
			return member
		}
		own := b.Alloca(set.Pointee()) // the copy that the call no longer makes
		own.SetAlign(max(own.Align(), set.Int("align")))
		b.CopyMemory(own, own.Align(), member, 1, ir.FromBits(f.Module.SizeType(), f.Module.Layout.Size(own.Elem)), false)
		return b.Cast(ir.OpAddrSpaceCast, own, member.Type)
	})
	for i, param := range f.Params {
		param.Imm = uint64(i)
	}
}

// replaceOnEntry puts in the place of former parameters what compute emits for each, after the leading allocas.
func replaceOnEntry(f *ir.Function, former []*ir.Value, compute func(b *ir.Builder, index int) *ir.Value) {
	if f.IsDeclaration() {
		return
	}
	var replaced ir.Replacements
	first := slices.IndexFunc(f.Blocks[0].Instrs, func(v *ir.Value) bool { return v.Op != ir.OpAlloca || len(v.Args) > 0 })
	f.RewriteOnly([]*ir.Value{f.Blocks[0].Instrs[first]}, func(b *ir.Builder, v *ir.Value) *ir.Value {
		b.Loc = nil
		for i, param := range former {
			replaced.Set(param, compute(b, i))
		}
		return v
	})
	replaced.Apply(f)
}
