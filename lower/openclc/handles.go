package openclc

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// passesHandles reports whether f takes or gives a handle as OpenCL C cannot. A pipe's type depends on what is done with it.
func passesHandles(f *ir.Function) bool {
	if isReference(f.Result()) || slices.ContainsFunc(f.Params, func(param *ir.Value) bool {
		return param.Type.Is(ir.PipeType) || param.Type.Is(ir.SampledImageType) || holdsHandle(param.Type)
	}) {
		return true
	}
	for v := range f.Instructions() { // only the caller's variable can be promoted
		if v.Op == ir.OpLoad && (isReference(v.Type) || v.Type.Is(ir.EventType)) ||
			v.Op == ir.OpStore && (isReference(v.Args[0].Type) || v.Args[0].Type.Is(ir.EventType)) || v.Op == ir.OpGEP && holdsHandle(v.Elem) {
			return true
		}
	}
	return holdsHandle(f.Result())
}

// freeReferences inlines what keeps a variable with an image or a sampler in it from being promoted: any function that
// is given an address. SYCL's accessors are such variables.
func freeReferences(ctx context.Context, m *ir.Module) {
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op == ir.OpLoad && isReference(v.Type) {
				inline(ctx, m, func(callee *ir.Function) bool {
					return slices.ContainsFunc(callee.Signature().Fields, (*ir.Type).IsPointer)
				})
				return
			}
		}
	}
}

// holdsHandle reports whether t is a struct with a handle in it, or in the structs that it starts with.
func holdsHandle(t *ir.Type) bool {
	if t.Kind != ir.KindStruct || len(t.Fields) == 0 {
		return false
	}
	return slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return field.Kind == ir.KindTarget }) || holdsHandle(t.Fields[0])
}

// branchOnHandles removes the choices of images, samplers and pipes, which no variable of OpenCL C can hold. Each choice
// becomes one of a number, and each call that takes it becomes a branch on that number, with a call for every handle.
func branchOnHandles(f *ir.Function) {
	c := handleChoices{numbers: map[*ir.Value]*ir.Value{}}
	for v := range f.Instructions() {
		if isChoice(v) {
			c.numbers[v] = f.Copy(v)
			c.numbers[v].Type = f.Module.Types.I32
		}
	}
	if len(c.numbers) == 0 {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if isChoice(v) {
			number := b.Append(c.numbers[v])
			for i, arg := range v.Args {
				number.Args[i] = c.numberOf(b, arg)
			}
			return v
		}
		if v.Type.Is(ir.SampledImageType) || !slices.ContainsFunc(v.Args, isChosen) {
			return v
		}
		return c.branch(b, v)
	})
	f.RemoveDead(func(v *ir.Value) bool { return isReference(v.Type) })
}

type handleChoices struct {
	numbers map[*ir.Value]*ir.Value // for each phi, the one that says which handle it is
	handles []*ir.Value
}

func (c *handleChoices) numberOf(b *ir.Builder, handle *ir.Value) *ir.Value {
	if isChoice(handle) {
		return c.numbers[handle]
	}
	if !slices.Contains(c.handles, handle) {
		c.handles = append(c.handles, handle)
	}
	return b.I32(int64(slices.Index(c.handles, handle)))
}

func isChoice(v *ir.Value) bool { return v.Op == ir.OpPhi && isReference(v.Type) }

func isChosen(v *ir.Value) bool {
	return isChoice(v) || v.Type.Is(ir.SampledImageType) && slices.ContainsFunc(v.Args, isChoice)
}

// candidatesOf returns the handles that a phi may be.
func candidatesOf(phi *ir.Value) (found []*ir.Value) {
	seen := map[*ir.Value]bool{phi: true}
	for work := []*ir.Value{phi}; len(work) > 0; work = work[1:] {
		for _, arg := range work[0].Args {
			switch {
			case seen[arg] || arg.IsUndef():
			case isChoice(arg):
				work = append(work, arg)
			default:
				found = append(found, arg)
			}
			seen[arg] = true
		}
	}
	return found
}

// branch adds v, which is in no block, for each handle that its first chosen operand may be.
func (c *handleChoices) branch(b *ir.Builder, v *ir.Value) *ir.Value {
	at := slices.IndexFunc(v.Args, isChosen)
	if at < 0 {
		return b.Append(v)
	}
	operand, phi, inner := v.Args[at], v.Args[at], -1
	if !isChoice(operand) {
		inner = slices.IndexFunc(operand.Args, isChoice)
		phi = operand.Args[inner]
	}
	after, candidates := b.Func.NewBlock(), candidatesOf(phi)
	if len(candidates) == 0 {
		return ir.Undef(v.Type)
	}
	result := b.Func.NewValue(ir.OpPhi, v.Type)
	for i, handle := range candidates {
		var next *ir.Block
		if i < len(candidates)-1 {
			own := b.Func.NewBlock()
			next = b.Func.NewBlock()
			b.Branch(b.Compare(ir.IntEQ, c.numbers[phi], c.numberOf(b, handle)), own, next)
			b.Start(own)
		}
		if handle.Op != ir.OpParam && !handle.IsConstant() { // a constant sampler, which may not dominate this place
			handle = b.Append(b.Func.Copy(handle))
		}
		version := b.Func.Copy(v)
		version.Args[at] = handle
		if inner >= 0 {
			version.Args[at] = b.Append(b.Func.Copy(operand))
			version.Args[at].Args[inner] = handle
		}
		value := c.branch(b, version)
		result.AddIncoming(value, b.Block)
		b.Jump(after)
		if next != nil {
			b.Start(next)
		}
	}
	b.Start(after)
	if v.Type.IsVoid() {
		return ir.Undef(v.Type)
	}
	return b.Append(result)
}
