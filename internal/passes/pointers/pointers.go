// Package pointers gives opaque pointers their pointee types, as SPIR-V and LLVM 14 need them.
//
// Pointers that flow into one another (through phis, selects, casts, calls and -O0's variables) form a class, and the
// class takes the type with the strongest evidence. Where a use then needs another type it gets a bitcast, so a poor
// guess costs an instruction and never changes meaning. A pointer inside an aggregate always points to i8, and so no
// type ever refers to itself.
package pointers

import (
	"context"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// Consumer is what will read the typed module.
type Consumer uint8

// The consumers. They differ in intrinsics: LLVM's take i8 pointers and have them in their names, while the SPIR-V
// instructions that they become take any pointer.
const (
	ForSPIRV Consumer = iota
	ForLLVM
)

// inference is the state of one run.
type inference struct {
	shortPaths bool
	module     *ir.Module
	consumer   Consumer
	nested     *ir.TypeMap // types every opaque pointer as one to i8
	functions  []function  // by ID
}

// function is what is known of one function's pointers.
type function struct {
	classes []*class // by value ID; nil for what is no opaque pointer
	result  *class
	links   []link
}

// link ties a class to a callee's parameter, or to its result when position is -1.
type link struct {
	class    *class
	callee   *ir.Function
	position int
}

// Infer makes every pointer of m typed. Pointers that are typed already stay as they are.
func Infer(ctx context.Context, m *ir.Module, consumer Consumer) (err error) {
	defer fault.Recover(&err)
	m.Renumber()
	in := &inference{shortPaths: ir.TakesShortPaths(ctx), module: m, consumer: consumer, functions: make([]function, len(m.Functions))}
	in.nested = ir.NewTypeMap(m.Types, func(t *ir.Type, _ func(*ir.Type) *ir.Type) *ir.Type {
		if isOpaque(t) {
			return m.Types.PointerTo(m.Types.I8, t.Space)
		} else if t.IsPointer() {
			return t
		}
		return nil
	})
	typers := parallel.Apart[typer](m.Workers())
	for _, t := range typers {
		t.inference = in
	}
	fault.Check(m.InParallel(ctx, len(m.Functions), len(typers), func(worker, index int) error {
		typers[worker].gather(m.Functions[index])
		return nil
	}))
	in.joinCalls()
	for _, t := range typers {
		t.settle()
	}
	typers[0].typeSymbols()
	m.TypedPointers = true
	return m.InParallel(ctx, len(m.Functions), len(typers), func(worker, index int) error {
		if f := m.Functions[index]; !f.IsDeclaration() {
			typers[worker].typeBody(f)
		}
		return nil
	})
}

func isOpaque(t *ir.Type) bool { return t.Kind == ir.KindPointer && t.Elem == nil }

// joinCalls lets a caller and its callee learn from each other, where one of them knows nothing.
func (in *inference) joinCalls() {
	for i := range in.functions {
		for _, l := range in.functions[i].links {
			callee := &in.functions[l.callee.ID]
			other := callee.result
			if l.position >= 0 {
				other = callee.classes[l.callee.Params[l.position].ID]
			}
			if other != nil && (min(l.class.root().strength, other.root().strength) <= byBytes || l.class.strength == required) {
				l.class.join(other)
			}
		}
	}
}

// settle gives each class that t made the pointee of its root, so that they can be read in parallel.
func (t *typer) settle() {
	for _, slab := range t.slabs {
		for i := range slab {
			slab[i].pointee = slab[i].root().pointee
		}
	}
}

func (t *typer) typeSymbols() {
	m := t.module
	for _, f := range m.Functions {
		fn := &t.functions[f.ID]
		for _, param := range f.Params {
			param.Type = t.typeIn(fn.classes[param.ID], param.Type)
		}
		f.Elem = m.Types.Func(t.typeIn(fn.result, f.Result()), ir.TypesOf(f.Params), f.Elem.Variadic)
		f.Type = m.Types.PointerTo(f.Elem, f.Type.Space)
		f.SetAttributes(t.nested.Attributes(f.Attributes()))
		if f.Intrinsic != "" && t.consumer == ForLLVM {
			f.Name = typedIntrinsicName(f.Name)
		}
	}
	for _, g := range m.Globals {
		g.Elem = t.concrete(g.Elem)
		g.Type = m.Types.PointerTo(g.Elem, g.Type.Space)
	}
	for _, g := range m.Globals {
		if g.Alias {
			g.Init = t.constantAs(g.Init, g.Type)
		} else if g.Init != nil {
			g.Init = t.constantAs(g.Init, g.Elem)
		}
	}
	m.Renumber()
}

// typedIntrinsicName turns llvm.memcpy.p0.p1.i64 into llvm.memcpy.p0i8.p1i8.i64.
func typedIntrinsicName(name string) string {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if stem := strings.TrimRight(part, "0123456789"); stem != part && strings.TrimLeft(stem, "v0123456789") == "p" {
			parts[i] += "i8"
		}
	}
	return strings.Join(parts, ".")
}
