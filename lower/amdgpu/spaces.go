package amdgpu

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// AMDGPU's local and private pointers have 32 bits, and their null is all ones. The input was laid out, and its offsets
// folded, for 64 bits and a null of zero. So both kinds become flat pointers, which have just those, wherever they are
// stored, compared or converted. They are narrow only where they start (variables and local parameters), and from there
// LLVM infers the narrow space of each access.

// AMDGPU's address spaces.
const (
	spaceFlat     ir.Space = 0
	spaceGlobal   ir.Space = 1
	spaceLocal    ir.Space = 3
	spaceConstant ir.Space = 4
	spacePrivate  ir.Space = 5
)

// Until the types are mapped, these stand for AMDGPU's narrow spaces. They are beyond what any input can name.
const (
	narrowLocal ir.Space = 1<<24 + iota
	narrowPrivate
)

// widestAlign is that of OpenCL's longest vector.
const widestAlign = 128

func moveSpaces(ctx context.Context, m *ir.Module) {
	narrowLocalVariables(ctx, m)
	native := map[*ir.Function]bool{} // LLVM's and the libraries' functions, which are called as they are declared
	for _, f := range m.Functions {
		switch {
		case !f.IsDeclaration():
			adaptParams(f)
		case f.Intrinsic != "" || isReserved(f.Name):
			native[f], f.CallConv = true, ir.CallC
		default:
			adaptDeclaration(f)
		}
	}
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { narrowBody(f, native) }))
	fault.Check(m.RemapTypes(ctx, ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type { return targetType(m.Types, t) })))
	m.Layout = &ir.Layout{PointerBits: 64, NarrowSpaces: []ir.Space{spaceLocal, spacePrivate}}

	// Spaces have merged, so casts may change nothing, and several declarations of memcpy may have one type.
	m.Functions = slices.DeleteFunc(m.Functions, isMemoryIntrinsic)
	m.Renumber()
	fault.Check(m.MapConstants(ctx, withoutIdleCast))
	fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Operation().Has(ir.MarksLifetime) { // its operand is no longer the variable itself
				return nil
			}
			if callee := v.Callee(); callee != nil && isMemoryIntrinsic(callee) {
				v.Args[0] = &m.Declare(ir.IntrinsicName(callee.Intrinsic, v.Elem.Fields[:3]...), v.Elem, nil).Value
			}
			return withoutIdleCast(v)
		})
	}))
}

func isMemoryIntrinsic(f *ir.Function) bool {
	return f.Operation != spv.OpNop
}

func withoutIdleCast(v *ir.Value) *ir.Value {
	if v.Op.IsCast() && v.Args[0].Type == v.Type {
		return v.Args[0]
	}
	return v
}

// targetType returns what stands for a pointer or a handle, and nil for any other type.
func targetType(types *ir.Types, t *ir.Type) *ir.Type {
	descriptor := types.Pointer(spaceConstant)
	switch {
	case t.IsPointer():
		return types.Pointer(targetSpace(t.Space))
	case t.Kind != ir.KindTarget:
		return nil
	}
	switch t.Name {
	case ir.ImageType, ir.SamplerType:
		return descriptor
	case ir.SampledImageType:
		return types.Struct(false, descriptor, descriptor)
	case ir.EventType, ir.DeviceEventType, ir.QueueType, ir.ReserveIDType, ir.PipeType:
		return types.Pointer(spaceGlobal)
	}
	fault.Refuse("%s has nothing for the type %s", targetName, t)
	return nil
}

func targetSpace(space ir.Space) ir.Space {
	switch space {
	case ir.SpacePrivate, ir.SpaceLocal, ir.SpaceGeneric, ir.SpaceCode:
		return spaceFlat
	case ir.SpaceGlobal, ir.SpaceDevice, ir.SpaceHost:
		return spaceGlobal
	case ir.SpaceConstant:
		return spaceConstant
	case narrowLocal:
		return spaceLocal
	case narrowPrivate:
		return spacePrivate
	}
	fault.Refuse("%s has nothing for address space %d", targetName, space)
	return 0
}

func narrowLocalVariables(ctx context.Context, m *ir.Module) {
	casts := map[*ir.Value]*ir.Value{}
	for _, g := range m.Globals {
		if g.Type.Space == ir.SpaceLocal {
			casts[&g.Value] = ir.Expr(ir.OpAddrSpaceCast, g.Type, &g.Value)
			g.Type = m.Types.Pointer(narrowLocal)
		}
	}
	if len(casts) > 0 {
		fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value {
			if cast := casts[c]; cast != nil {
				return cast
			}
			return c
		}))
	}
}

// adaptParams gives f the target's convention. Local pointers arrive narrow. What was passed byval arrives as the address
// of the caller's own object, or of a kernel's argument, and f copies it: LLVM drops the copy if nothing writes to it.
func adaptParams(f *ir.Function) {
	m, isKernel := f.Module, f.CallConv == ir.CallSPIRKernel && !f.Linkage.IsLocal()
	prologue := &ir.Builder{Func: f, Types: m.Types, Block: f.NewBlock()}
	own, attributes := f.Attributes(), &ir.Attributes{Func: f.Attributes().Func, Params: make([]ir.AttributeSet, len(f.Params))}
	var replaced ir.Replacements
	for i, param := range f.Params {
		if !param.Type.IsPointer() {
			continue
		}
		set, arrives := own.OfParam(i), param.Type
		byval := set.Find("byval")
		if byval != nil && isKernel {
			arrives = m.Types.Pointer(ir.SpaceConstant)
		} else {
			arrives = passedType(m.Types, arrives)
		}
		incoming := f.NewValue(ir.OpParam, arrives)
		incoming.Imm, f.Params[i] = param.Imm, incoming
		incoming.ShareRare(param)
		attributes.Params[i] = paramAttributes(m.Layout, param, set, isKernel)
		if byval != nil {
			incoming = copyOf(prologue, incoming, byval.Type, attributes.Params[i].Int("align"), set.Int("align"))
		}
		replaced.Set(param, prologue.Cast(ir.OpAddrSpaceCast, incoming, param.Type))
	}
	replaced.Apply(f)
	f.Blocks[0].Instrs = append(prologue.Block.Instrs, f.Blocks[0].Instrs...)
	f.Elem, f.CallConv = m.Types.Func(f.Result(), ir.TypesOf(f.Params), f.Signature().Variadic), ir.CallC
	if f.SetAttributes(attributes); isKernel {
		f.CallConv = ir.CallAMDGPUKernel
	}
}

// paramAttributes keeps only what holds for a pointer in any space: nonnull, for one, does not.
func paramAttributes(layout *ir.Layout, param *ir.Value, own ir.AttributeSet, isKernel bool) (set ir.AttributeSet) {
	align := own.Int("align")
	switch byval := own.Find("byval"); {
	case byval != nil && !isKernel:
		return nil
	case byval != nil:
		if set = append(set, ir.Attribute{Name: "byref", Type: byval.Type}); align == 0 {
			align = layout.Align(byval.Type)
		}
	case own.Has("noalias"):
		set = append(set, ir.Attribute{Name: "noalias"})
	}
	if isKernel && param.Type.Space == ir.SpaceLocal && align == 0 {
		align = widestAlign // the driver places the buffer by this, and the pointee is only a hint
	}
	if align != 0 {
		set = append(set, ir.Attribute{Name: "align", Int: align})
	}
	return set
}

func copyOf(b *ir.Builder, source *ir.Value, t *ir.Type, sourceAlign, align uint64) *ir.Value {
	layout := b.Func.Module.Layout
	variable := b.Emit(ir.OpAlloca, b.Types.Pointer(ir.SpacePrivate)).SetAlign(max(align, layout.Align(t)))
	variable.Elem = t
	aligned := func(align uint64) ir.AttributeSet { return ir.AttributeSet{{Name: "align", Int: max(align, 1)}} }
	b.Intrinsic("llvm.memcpy", []*ir.Type{variable.Type, source.Type, b.Types.I64}, b.Types.Void,
		variable, source, ir.FromBits(b.Types.I64, layout.Size(t)), b.Bool(false)).
		SetAttributes(&ir.Attributes{Params: []ir.AttributeSet{aligned(variable.Align()), aligned(sourceAlign)}})
	return variable
}

// narrowBody moves variables to the stack's own space, and makes calls follow [adaptParams].
func narrowBody(f *ir.Function, native map[*ir.Function]bool) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpAlloca {
			variable := b.Append(f.Copy(v))
			variable.Type = b.Types.Pointer(narrowPrivate)
			return b.Cast(ir.OpAddrSpaceCast, variable, v.Type)
		}
		if v.Op != ir.OpCall {
			return v
		}
		v.Imm = uint64(ir.CallC)
		if v.Args[0].Op != ir.OpInlineAsm && !native[v.Callee()] {
			args := v.CallArgs()
			for i, arg := range args {
				args[i] = b.Cast(ir.OpAddrSpaceCast, arg, passedType(b.Types, arg.Type))
			}
			v.Elem = b.Types.Func(v.Type, ir.TypesOf(args), false)
			v.SetAttributes(nil)
		}
		return v
	})
}

// passedType returns the type in which a function takes a value.
func passedType(types *ir.Types, t *ir.Type) *ir.Type {
	if t.IsPointer() && t.Space == ir.SpaceLocal {
		return types.Pointer(narrowLocal)
	}
	return t
}

// adaptDeclaration is [adaptParams] for a function that another module defines.
func adaptDeclaration(f *ir.Function) {
	for _, param := range f.Params {
		param.Type = passedType(f.Module.Types, param.Type)
	}
	f.Elem, f.CallConv = f.Module.Types.Func(f.Result(), ir.TypesOf(f.Params), false), ir.CallC
	f.SetAttributes(&ir.Attributes{Func: ir.AttributeSet{{Name: "convergent"}, {Name: "nounwind"}}})
}
