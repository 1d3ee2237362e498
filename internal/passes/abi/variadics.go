package abi

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// A caller stores the variable arguments in a variable of its own, each at its natural alignment, and passes that
// address after the fixed ones. A va_list is one pointer, to where the next argument is looked for.

// packer holds what the workers share.
type packer struct {
	cursor *ir.Type // of the pointer in a va_list
	// fixed holds the definitions that were variadic.
	fixed map[*ir.Function]bool
	// packsIndirect says that no variadic function is imported, so every one whose address is taken is among the fixed.
	packsIndirect bool
}

func isListIntrinsic(f *ir.Function) bool {
	return f != nil && strings.HasPrefix(f.Intrinsic, "llvm.va_")
}

// packVariadics leaves imports alone: the convention of whoever defines them is not known.
func packVariadics(ctx context.Context, m *ir.Module) {
	if !slices.ContainsFunc(m.Functions, func(f *ir.Function) bool {
		return f.Signature().Variadic && !f.IsDeclaration() || isListIntrinsic(f)
	}) {
		return
	}
	p := &packer{cursor: cursorType(m), fixed: map[*ir.Function]bool{}, packsIndirect: true}
	for _, f := range m.Functions {
		switch {
		case !f.Signature().Variadic || f.Intrinsic != "":
		case f.IsDeclaration():
			p.packsIndirect = false
		case f.Kernel != nil:
			fault.Refuse("the kernel %q has a variable number of parameters", f.Name)
		default:
			packed := f.NewValue(ir.OpParam, p.cursor)
			packed.Imm, f.Params = uint64(len(f.Params)), append(f.Params, packed)
			f.Elem, p.fixed[f] = p.signature(m.Types, f.Signature()), true
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { f.Rewrite(p.rewrite) }))
	m.Functions = slices.DeleteFunc(m.Functions, isListIntrinsic)
	m.Renumber()
}

// cursorType is generic if the language's pointers are, since it may copy a va_list as one of them.
func cursorType(m *ir.Module) *ir.Type {
	generic := m.Types.Pointer(ir.SpaceGeneric)
	if slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return isListIntrinsic(f) && slices.Contains(f.Signature().Fields, generic) }) {
		return generic
	}
	return m.Types.Pointer(ir.SpacePrivate)
}

func (p *packer) signature(types *ir.Types, variadic *ir.Type) *ir.Type {
	return types.Func(variadic.Elem, append(slices.Clip(variadic.Fields), p.cursor), false)
}

func (p *packer) rewrite(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op != ir.OpCall {
		return v
	}
	switch callee := stripCasts(v.Args[0]).Function(); {
	case isListIntrinsic(callee):
		return p.useList(b, v, callee)
	case v.Elem.Variadic && (p.fixed[callee] || callee == nil && p.packsIndirect && v.Args[0].Op != ir.OpInlineAsm):
		p.pack(b, v)
	}
	return v
}

// pack moves the variable arguments of a call into memory.
func (p *packer) pack(b *ir.Builder, call *ir.Value) {
	layout, count := b.Func.Module.Layout, len(call.Elem.Fields)
	rest, packed := slices.Clone(call.CallArgs()[count:]), ir.Null(p.cursor)
	for i, arg := range rest {
		set := call.Attributes().OfParam(count + i)
		if set.Has("byval") { // the callee takes the address of a copy
			copied := b.Alloca(set.Pointee())
			copied.SetAlign(max(copied.Align(), set.Int("align")))
			b.CopyMemory(copied, copied.Align(), arg, 1, ir.FromBits(b.Func.Module.SizeType(), layout.Size(copied.Elem)), false)
			rest[i] = b.Cast(ir.OpAddrSpaceCast, copied, arg.Type)
		}
	}
	if len(rest) > 0 {
		frame := b.Alloca(b.Types.Struct(false, ir.TypesOf(rest)...))
		for i, arg := range rest {
			b.Store(arg, b.GEP(frame.Elem, frame, b.I32(0), b.I32(int64(i))), 0)
		}
		packed = b.Cast(ir.OpAddrSpaceCast, frame, p.cursor)
	}
	call.Args, call.Elem = append(call.Args[:1+count:1+count], packed), p.signature(b.Types, call.Elem)
	if own := call.Attributes(); own != nil {
		call.SetAttributes(&ir.Attributes{Func: own.Func, Result: own.Result, Params: own.Params[:min(count, len(own.Params))]})
	}
}

func (p *packer) useList(b *ir.Builder, call *ir.Value, intrinsic *ir.Function) *ir.Value {
	lists := call.CallArgs()
	takes := func(count int, givesValue bool) bool {
		return len(lists) == count && call.Type.IsVoid() != givesValue &&
			!slices.ContainsFunc(lists, func(list *ir.Value) bool { return !list.Type.IsPointer() })
	}
	switch name := intrinsic.Intrinsic; {
	case name == "llvm.va_start" && takes(1, false) && p.fixed[b.Func]:
		b.Store(b.Func.Params[len(b.Func.Params)-1], lists[0], 0)
	case name == "llvm.va_copy" && takes(2, false):
		b.Store(b.Load(p.cursor, lists[1], 0), lists[0], 0)
	case name == "llvm.va_end" && takes(1, false):
	case name == ir.NextArgument && takes(1, true):
		return p.next(b, lists[0], call.Type)
	default:
		fault.Reject("%q is called as %s, or in a function with no variable arguments", intrinsic.Name, call.Elem)
	}
	return nil
}

// next loads an argument, and moves the list past it.
func (p *packer) next(b *ir.Builder, list *ir.Value, t *ir.Type) *ir.Value {
	m := b.Func.Module
	at := b.Load(p.cursor, list, 0)
	if align := m.Layout.Align(t); align > 1 {
		padding := b.Mask(b.Sub(ir.Null(m.SizeType()), b.Cast(ir.OpPtrToInt, at, m.SizeType())), align-1)
		at = b.GEP(b.Types.I8, at, padding)
	}
	b.Store(b.Offset(at, m.Layout.Size(t)), list, 0)
	return b.Load(t, at, 0)
}
