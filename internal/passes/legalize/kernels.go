package legalize

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
)

// passesByValue reports whether a kernel must take a value of type t by byval, as its form in values has other bytes than
// those that the host passes.
func (w *worker) passesByValue(t *ir.Type) bool {
	return w.valueNeeds(t) != 0 && (!t.IsInt() || t.Bits > 64) || (t.IsAggregate() || t.IsVector()) && w.changesInMemory(t)
}

func (w *worker) takesOddValues(kernel *ir.Function) bool {
	return slices.ContainsFunc(kernel.Signature().Fields, w.passesByValue)
}

// wrapKernels moves the body of each chosen kernel to an internal function. The kernel calls that, and so does whatever
// called the kernel. An enqueue still names the kernel, which drivers launch as an entry point.
func (w *worker) wrapKernels(chosen func(kernel *ir.Function) bool) passes.Work {
	return func(ctx context.Context, m *ir.Module) {
		bodies := map[*ir.Value]*ir.Function{}
		for _, f := range m.Functions {
			if f.Kernel != nil && !f.IsDeclaration() && chosen(f) {
				bodies[&f.Value] = w.wrapKernel(f)
			}
		}
		if len(bodies) > 0 {
			fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { redirectCalls(f, bodies) }))
		}
	}
}

func redirectCalls(f *ir.Function, bodies map[*ir.Value]*ir.Function) {
	for v := range f.Instructions() {
		if v.Op != ir.OpCall {
			continue
		}
		if body := bodies[stripCasts(v.Args[0])]; body != nil {
			v.Args[0], v.Imm = &body.Value, uint64(body.CallConv)
		}
	}
}

func (w *worker) wrapKernel(kernel *ir.Function) *ir.Function {
	body := w.moveBody(kernel)
	b := ir.NewBuilder(kernel)
	attributes := kernel.Attributes().Clone(len(kernel.Params))
	args := collect(len(kernel.Params), func(i int) *ir.Value {
		param, t := kernel.Params[i], kernel.Params[i].Type
		if !w.passesByValue(t) {
			return param
		}
		param.Type = b.Types.Pointer(ir.SpacePrivate)
		attributes.Params[i] = ir.AttributeSet{{Name: "byval", Type: t}}
		return b.Load(t, param, 0)
	})
	kernel.Elem = b.Types.Func(kernel.Result(), ir.TypesOf(kernel.Params), kernel.Signature().Variadic)
	kernel.SetAttributes(attributes)
	b.Forward(body, args)
	return body
}

// moveBody hands the body of f to a new internal function, and leaves f with none.
func (w *worker) moveBody(f *ir.Function) *ir.Function {
	body := f.MoveBody()
	w.left[body] = w.left[f]
	return body
}
