// Package specialize fixes specialization constants.
//
// In canonical form they are open. From SPIR-V each is a constant expression, [ir.NewSpecConstant], which the module
// lists; it may be part of other constants, of an array's type and of an execution mode. From LLVM IR it is an instruction.
package specialize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Declare adds to a module's list the constants that only its instructions mention.
func Declare(m *ir.Module) {
	type key struct {
		id   uint32
		t    *ir.Type
		bits uint64
	}
	listed := map[key]bool{}
	isNew := func(v *ir.Value) bool {
		id, initial := v.AsSpecConstant()
		if initial == nil || listed[key{id, v.Type, initial.Imm}] {
			return false
		}
		listed[key{id, v.Type, initial.Imm}] = true
		return true
	}
	for _, each := range m.SpecConstants {
		isNew(each.Value)
	}
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if v.Op == ir.OpBuiltin && isNew(v) {
				id, initial := v.AsSpecConstant()
				m.SpecConstants = append(m.SpecConstants, ir.SpecConstant{Value: ir.NewSpecConstant(m.Types, id, initial)})
			}
		}
	}
}

// Substitute puts values in the place of the constants that a module lists, as a step of its stream, and changes nothing
// else. A module that lists none gets no step.
func Substitute(stream *ir.Stream, values Values) {
	fix(stream, values, func(*ir.Function, map[*ir.Value]bool) {})
}

// fix calls then for each body that has changed, with the values that are new in it.
func fix(stream *ir.Stream, values Values, then func(f *ir.Function, fixed map[*ir.Value]bool)) {
	m := stream.Tables()
	if len(m.SpecConstants) == 0 {
		return
	}
	if slices.ContainsFunc(m.SpecConstants, func(c ir.SpecConstant) bool { return c.Shapes != "" }) {
		closeArrays(stream, values)
	}
	fixTables(m, values)
	stream.ThenEachBody(func() ir.Step {
		constants := values.Constants()
		return func(f *ir.Function) {
			if fixed := fixBody(f, values, constants); len(fixed) > 0 {
				then(f, fixed)
			}
		}
	})
}

// closeArrays needs the types to have their final lengths already: see [ir.SpecConstant.Shapes].
func closeArrays(stream *ir.Stream, values Values) {
	m, constants := stream.Tables(), values.Constants() // the map of types uses them under its lock
	closed := ir.NewTypeMap(m.Types, func(t *ir.Type, inner func(*ir.Type) *ir.Type) *ir.Type {
		if t.Length == nil {
			return nil
		}
		if length := constants.Of(t.Length); isUnknown(length) {
			return m.Types.OpenArray(inner(t.Elem), t.Len, length)
		}
		return m.Types.Array(inner(t.Elem), t.Len)
	})
	stream.ThenEachBody(closed.BodyStep)
	stream.Then(func() { m.RemapSymbols(closed) })
}

func fixTables(m *ir.Module, values Values) {
	constants := values.Constants()
	for _, g := range m.Globals {
		if g.Init != nil {
			g.Init = constants.Of(g.Init)
		}
	}
	for _, f := range m.Functions {
		if f.Kernel != nil {
			for i := range f.Kernel.Modes {
				fixMode(&f.Kernel.Modes[i], constants)
			}
		}
	}
	m.SpecConstants = slices.DeleteFunc(m.SpecConstants, func(c ir.SpecConstant) bool { return values.Of(c.Value.AsSpecConstant()) != nil })
}

func fixMode(mode *ir.Mode, constants *ir.ConstantMap) {
	open := make([]*ir.Value, len(mode.Open))
	for i, operand := range mode.Open {
		open[i] = constants.Of(operand)
	}
	if !slices.ContainsFunc(open, isUnknown) {
		open = nil
	}
	mode.Open = open
}

func fixBody(f *ir.Function, values Values, constants *ir.ConstantMap) (fixed map[*ir.Value]bool) {
	note := func(before, after *ir.Value) *ir.Value {
		if after != before {
			if fixed == nil {
				fixed = map[*ir.Value]bool{}
			}
			fixed[after] = true
		}
		return after
	}
	var builtins []*ir.Value
	for v := range f.Instructions() {
		for i, arg := range v.Args {
			if arg.IsConstant() && len(arg.Args) > 0 {
				v.Args[i] = note(arg, constants.Of(arg))
			}
		}
		if v.Op == ir.OpBuiltin {
			builtins = append(builtins, v)
		}
	}
	f.RewriteOnly(builtins, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if values.Defaults && v.Builtin().Op == spv.OpSpecConstantComposite { // a member may be computed
			return note(v, b.Compose(v.Type, v.Args...))
		}
		return note(v, values.replace(v))
	})
	return fixed
}
