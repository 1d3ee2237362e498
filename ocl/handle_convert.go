package ocl

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// handleConverter mends a function in which some pointers and integers have become handles. SPIR-V has no cast to or
// from a handle, and none of its constants but null.
type handleConverter struct {
	function *ir.Function
	// prologue collects what stands for constants. It goes at the start of the function, where even a phi can use it.
	prologue ir.Block
}

// separateHandles replaces the casts and comparisons of handles in m, which clang writes even for target types.
func separateHandles(ctx context.Context, m *ir.Module) {
	if m.Types.HasTargets() {
		fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { (&handleConverter{function: f}).separate() }))
	}
}

func (c *handleConverter) separate() {
	f := c.function
	touchesHandle := func(v *ir.Value) bool {
		return isHandle(v.Type) || v.Op == ir.OpCall && slices.ContainsFunc(v.Elem.Fields, isHandle) ||
			v.Op == ir.OpRet && isHandle(f.Result()) || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isHandle(arg.Type) })
	}
	if !hasInstruction(f, touchesHandle) {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op.IsDebug() || !touchesHandle(v) {
			return v
		}
		return c.mend(b, v)
	})
	f.Blocks[0].Instrs = append(c.prologue.Instrs, f.Blocks[0].Instrs...)
}

func (c *handleConverter) mend(b *ir.Builder, v *ir.Value) *ir.Value {
	want := func(position int, t *ir.Type) { v.Args[position] = c.convert(b, v.Args[position], t) }
	switch {
	case v.Op.IsCast():
		return c.convert(b, v.Args[0], v.Type)
	case v.Op == ir.OpICmp:
		want(0, c.function.Module.SizeType())
		want(1, c.function.Module.SizeType())
	case v.Op == ir.OpLoad && v.Type.Is(ir.SamplerType) && constantInteger(v.Args[0]) != nil:
		return c.constant(constantInteger(v.Args[0]), v.Type)
	case v.Op == ir.OpCall:
		for i, t := range v.Elem.Fields {
			want(1+i, t)
		}
	case v.Op == ir.OpRet:
		want(0, c.function.Result())
	case v.Op == ir.OpStore && !isHandle(v.Args[1].Type):
		want(0, v.Args[0].Type)
	case v.Op == ir.OpInsertValue:
		member := v.Type
		for _, index := range v.Args[2:] {
			member = member.Member(index.Imm)
		}
		want(1, member)
	case v.Op == ir.OpPhi:
		for i, arg := range v.Args {
			if arg.Type != v.Type && !arg.IsConstant() {
				fault.Refuse("a %s is made by %s, which SPIR-V does not allow", v.Type, arg.Op)
			}
			want(i, v.Type)
		}
	case v.Op == ir.OpSelect:
		want(1, v.Type)
		want(2, v.Type)
	case v.Op != ir.OpBuiltin && v.Op != ir.OpFreeze && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isHandle(arg.Type) }):
		fault.Refuse("an image, sampler, pipe, event or queue is an operand of %s, which SPIR-V does not allow", v.Op)
	}
	return v
}

// constantInteger returns the i32 that the constant variable at an address holds, or nil.
func constantInteger(address *ir.Value) *ir.Value {
	g := address.Global()
	if g == nil || !g.Constant && g.Type.Space != ir.SpaceConstant || g.Init == nil || g.Init.Op != ir.OpConstInt {
		return nil
	}
	return g.Init
}

// convert returns x as a value of type t.
func (c *handleConverter) convert(b *ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	if x.IsConstant() {
		return c.constant(x, t)
	}
	return reinterpretHandle(b, x, t)
}

// constant returns what stands for a constant where type t is wanted.
func (c *handleConverter) constant(x *ir.Value, t *ir.Type) *ir.Value {
	if !isHandle(x.Type) && !isHandle(t) {
		return x
	}
	for x.Op.IsCast() {
		x = x.Args[0]
	}
	b := &ir.Builder{Func: c.function, Types: c.function.Module.Types, Block: &c.prologue}
	switch {
	case x.IsUndef():
		return ir.Undef(t)
	case t.Is(ir.SamplerType) && (x.Op == ir.OpConstInt || x.Op == ir.OpConstNull):
		return samplerOfBits(b, x.Imm)
	case x.IsZero():
		return ir.Null(t)
	case isHandle(t) && describedConstant(x) != spv.OpNop:
		return constantOfFields(b, describedConstant(x), t, x.Global().Init)
	}
	return reinterpretHandle(b, x, t)
}

// samplerOfBits returns the sampler that OpenCL C's CLK_* flags describe.
func samplerOfBits(b *ir.Builder, bits uint64) *ir.Value {
	const filterLinear = 0x20
	filter := spv.SamplerFilterModeNearest
	if bits&filterLinear != 0 {
		filter = spv.SamplerFilterModeLinear
	}
	addressing := bits >> 1 & 7
	if spv.KindSamplerAddressingMode.Enumerant(uint32(addressing)) == nil {
		fault.Reject("the sampler %#x has no valid addressing mode", bits)
	}
	return b.Builtin(ir.Core(spv.OpConstantSampler), b.Types.Handle(ir.SamplerType), b.I32(int64(addressing)), b.I32(int64(bits&1)), b.I32(int64(filter)))
}

// describedConstant returns the instruction whose operands a variable holds, or OpNop. In OpenCL C++, the address of
// such a variable stands for the handle.
func describedConstant(symbol *ir.Value) spv.Op {
	if g := symbol.Global(); g != nil && g.Init != nil && g.Elem.Count() == 3 {
		switch g.Elem.Name {
		case "spirv.ConstantSampler":
			return spv.OpConstantSampler
		case "spirv.ConstantPipeStorage":
			return spv.OpConstantPipeStorage
		}
	}
	return spv.OpNop
}

// refuseStoredDescriptors refuses such a handle in an initializer, as only instructions make handles in canonical form.
func refuseStoredDescriptors(m *ir.Module) {
	if !slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return describedConstant(&g.Value) != spv.OpNop }) {
		return
	}
	initializerReferences(m, func(symbol *ir.Value) {
		if op := describedConstant(symbol); op != spv.OpNop {
			fault.Refuse("the %s %q initializes another variable: use it directly", op, symbol.Global().Name)
		}
	})
}

func constantOfFields(b *ir.Builder, op spv.Op, t *ir.Type, fields *ir.Value) *ir.Value {
	operands := make([]*ir.Value, 3)
	for i := range operands {
		if operands[i] = fields.Member(uint64(i)); operands[i] == nil || operands[i].Op != ir.OpConstInt {
			fault.Reject("the operands of %s must be constant integers", op)
		}
	}
	return b.Builtin(ir.Core(op), t, operands...)
}

// reinterpretHandle passes a value through memory, the only way from a handle to its bits and back.
func reinterpretHandle(b *ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	size := b.Func.Module.SizeType()
	switch {
	case x.Type == t || !isHandle(x.Type) && !isHandle(t):
		return x
	case t.Is(ir.SamplerType) && x.Type.IsInt():
		fault.Refuse("a sampler is computed from an integer that is not constant, which SPIR-V cannot express")
	case isHandle(x.Type) && isHandle(t):
		fault.Reject("a value of type %s is used as a %s", x.Type, t)
	case x.Type.IsInt():
		x = b.Resize(x, size, false)
	case t.IsInt() && t != size:
		return b.Resize(reinterpretHandle(b, x, size), t, false)
	}
	slot := b.Emit(ir.OpAlloca, b.Types.Pointer(ir.SpacePrivate)) // in place, as b may be the prologue's
	slot.Elem = x.Type
	b.Store(x, slot, 0)
	return b.Load(t, slot, 0)
}
