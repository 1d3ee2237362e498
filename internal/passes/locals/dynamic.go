package locals

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// DynamicToParameter gives each kernel of a canonical module that uses dynamic local variables one more parameter, a local
// pointer to the memory that they share. That is the only way in which OpenCL sizes local memory at a launch.
func DynamicToParameter(ctx context.Context, m *ir.Module) {
	variables := chosen(m, IsDynamic)
	if len(variables) == 0 {
		return
	}
	pointer, align := m.Types.Pointer(ir.SpaceLocal), uint64(16)
	for _, g := range variables {
		align = max(align, g.Align())
	}
	// Other functions find the address in a variable, in which every work-item stores the same.
	slot := m.AddGlobal(m.UnusedName("dynamic_local_address"), pointer, ir.SpaceLocal)
	slot.Linkage, slot.Init = ir.Internal, ir.Undef(pointer)
	launched := map[*ir.Function]bool{}
	eachKernelUsing(m, variables, func(kernel *ir.Function, _ []*ir.Global) { launched[kernel] = true })
	refuseOtherUses(m, launched)
	for kernel := range launched {
		addParameter(kernel, pointer, align)
	}
	var helpers []*ir.Function
	for _, f := range m.Functions {
		if launched[f] {
			replaceDynamic(f, func(*ir.Builder) *ir.Value { return f.Params[len(f.Params)-1] })
		} else if !f.IsDeclaration() && replaceDynamic(f, func(b *ir.Builder) *ir.Value { return b.Load(pointer, &slot.Value, 0) }) {
			helpers = append(helpers, f)
		}
		fault.Check(ctx.Err())
	}
	for kernel := range launched {
		if len(helpers) > 0 {
			atStart(kernel, func(b *ir.Builder) { b.Store(kernel.Params[len(kernel.Params)-1], &slot.Value, 0) })
		}
	}
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ir.Global) bool { return IsDynamic(g) || g == slot && len(helpers) == 0 })
	m.Renumber()
}

func refuseOtherUses(m *ir.Module, launched map[*ir.Function]bool) {
	seen := map[*ir.Value]bool{}
	for _, g := range m.Globals {
		if g.Init != nil && mentionsDynamic(g.Init) {
			fault.Refuse("the initializer of %q holds the address of dynamic local memory, which only a launch tells", g.Name)
		}
	}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			for _, arg := range slices.DeleteFunc(slices.Clone(v.Args), func(arg *ir.Value) bool { return !arg.IsConstant() }) {
				arg.References(seen, func(symbol *ir.Value) {
					if launched[symbol.Function()] {
						fault.Refuse("the kernel %q uses dynamic local memory, so nothing else can call it", symbol.Function().Name)
					}
				})
			}
		}
	}
}

func addParameter(kernel *ir.Function, t *ir.Type, align uint64) {
	param := kernel.NewValue(ir.OpParam, t)
	param.Imm = uint64(len(kernel.Params))
	param.SetLocalName("dynamic_local")
	kernel.Params = append(kernel.Params, param)
	kernel.Elem = kernel.Module.Types.Func(kernel.Result(), ir.TypesOf(kernel.Params), false)
	attributes := kernel.Attributes().Clone(len(kernel.Params))
	attributes.Params[param.Imm] = ir.AttributeSet{{Name: "align", Int: align}}
	kernel.SetAttributes(attributes)
	if len(kernel.Kernel.Args) > 0 {
		kernel.Kernel.Args = append(kernel.Kernel.Args, ir.KernelArg{TypeName: "char*", BaseType: "char*"})
	}
}

func mentionsDynamic(c *ir.Value) (found bool) {
	if c.IsConstant() && !c.IsNumber() {
		c.References(map[*ir.Value]bool{}, func(symbol *ir.Value) { found = found || symbol.Op == ir.OpGlobal && IsDynamic(symbol.Global()) })
	}
	return found
}

// replaceDynamic computes, at the start of f, the constants that hold the address of a dynamic variable. It reports whether
// there were any.
func replaceDynamic(f *ir.Function, address func(*ir.Builder) *ir.Value) bool {
	var uses []**ir.Value
	for v := range f.Instructions() {
		if v.Op.IsDebug() && slices.ContainsFunc(v.Args, mentionsDynamic) {
			v.Args = nil
		}
		for i, arg := range v.Args {
			if mentionsDynamic(arg) {
				uses = append(uses, &v.Args[i])
			}
		}
	}
	if len(uses) == 0 {
		return false
	}
	atStart(f, func(b *ir.Builder) {
		start := address(b)
		var compute func(c *ir.Value) *ir.Value
		compute = func(c *ir.Value) *ir.Value {
			switch {
			case !mentionsDynamic(c):
				return c
			case c.Op == ir.OpGlobal:
				return start
			}
			v := f.Copy(c)
			for i, arg := range v.Args {
				v.Args[i] = compute(arg)
			}
			if c.Op == ir.OpConstAggregate {
				return b.Compose(c.Type, v.Args...)
			}
			return b.Append(v)
		}
		for _, use := range uses {
			*use = compute(*use)
		}
	})
	return true
}
