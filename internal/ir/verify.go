package ir

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Scrutiny is what tests ask of a translation, at a cost that users do not pay. It never changes the output.
type Scrutiny struct {
	// Verify checks the module after every pass.
	Verify bool
	// NoShortPaths takes ordinary instructions the general way too.
	NoShortPaths bool
}

type scrutinyKey struct{}

// WithScrutiny returns a context under which translations get s.
func WithScrutiny(ctx context.Context, s Scrutiny) context.Context {
	return context.WithValue(ctx, scrutinyKey{}, s)
}

// ScrutinyOf returns what [WithScrutiny] set, or none.
func ScrutinyOf(ctx context.Context) Scrutiny {
	s, _ := ctx.Value(scrutinyKey{}).(Scrutiny)
	return s
}

// TakesShortPaths reports whether ordinary instructions may take their short paths, as they do for users.
func TakesShortPaths(ctx context.Context) bool { return !ScrutinyOf(ctx).NoShortPaths }

// A Stage is a set of rules that a module keeps between two passes. Each holds beside those of [Module.Check], which are
// all that the zero Stage has. A rule raises a fault.
type Stage struct {
	Name        string
	Tables      func(*Module)
	Body        func(*Function)
	Instruction func(*Function, *Value)

	leeway leeway
}

// SourceForm is IR as LLVM has it, and the steps between that and canonical form.
func SourceForm() *Stage { return &Stage{Name: "source"} }

// TypedForSPIRV is legal IR whose pointers have pointees again.
func TypedForSPIRV() *Stage { return &Stage{Name: "typed", leeway: leeway{anyPointee: true}} }

// Canonical is the form that the table of operations defines.
func Canonical() *Stage {
	return &Stage{Name: "canonical", Tables: verifyCanonicalTables, Instruction: verifyCanonical}
}

// Verify returns the first breach of a stage's rules.
func (m *Module) Verify(ctx context.Context, stage *Stage) error {
	if err := m.check(ctx, stage.leeway); err != nil {
		return err
	}
	if stage.Tables != nil {
		if err := fault.Catch(func() { stage.Tables(m) }); err != nil {
			return err
		}
	}
	return m.ForEachBody(ctx, func(_ int, f *Function) { stage.verifyRules(f) })
}

// Verify is [Module.Verify] for one body, while others may be changing. Signatures change after all bodies have, so what
// it returns is not checked.
func (f *Function) Verify(stage *Stage) error {
	return fault.Catch(func() {
		(&checker{leeway: leeway{anyResult: true}, module: f.Module, shapes: make([]shape, f.Module.Types.Count())}).checkBody(f)
		stage.verifyRules(f)
	})
}

func (s *Stage) verifyRules(f *Function) {
	if s.Body != nil {
		s.Body(f)
	}
	if s.Instruction != nil {
		for v := range f.Instructions() {
			s.Instruction(f, v)
		}
	}
}

func verifyCanonicalTables(m *Module) {
	if m.TypedPointers {
		fault.Reject("pointers have pointees")
	}
	for _, f := range m.Functions {
		if f.CallConv == CallSPIRKernel && !f.IsDeclaration() && f.Kernel == nil {
			fault.Reject("the kernel %q is not described as one", f.Name)
		}
		if f.Kernel != nil && len(f.Kernel.Args) != 0 && len(f.Kernel.Args) != len(f.Params) {
			fault.Reject("the kernel %q describes %d of its %d parameters", f.Name, len(f.Kernel.Args), len(f.Params))
		}
	}
}

func verifyCanonical(f *Function, v *Value) {
	isTyped := func(v *Value) bool { return v.Type.Scalar().IsPointer() && v.Type.Scalar().Elem != nil }
	if isTyped(v) || slices.ContainsFunc(v.Args, isTyped) {
		fault.Reject("a %s has a typed pointer", v.Op)
	}
	if v.Op == OpBuiltin {
		verifyBuiltin(f.Module, v)
	}
}

// verifyBuiltin holds a builtin to its row, and to the form that [Builder.Operate] gives it.
func verifyBuiltin(m *Module, v *Value) {
	builtin, row := v.Builtin(), v.Operation()
	switch {
	case row == nil:
		panic(NoOperation(builtin))
	case builtin.Op == spv.OpLoad:
		if len(v.Args) != int(boolBit(HasDimensions(builtin.Variable))) || !sameLanes(v.Type, m.VariableType(builtin.Variable, v.Type)) {
			fault.Reject("an invalid %s: %s", builtin, describeTypes(v.Type, v.Args))
		}
	default:
		builtin.Operands(v.Args)
	}
	if problem := m.checkOperation(builtin, v.Type, v.Args); problem != nil {
		panic(problem)
	}
	if !staysBuiltin(builtin, v.Type, v.Args) {
		fault.Reject("%s is a builtin, though LLVM has instructions for it", builtin)
	}
	switch {
	case row.Pointee == PointsToAnything:
	case row.Pointee.IsStated() && v.Elem == nil, !row.Pointee.IsStated() && v.Elem != row.impliedPointee(m.Types, v.Type, v.Args):
		fault.Reject("%s cannot point to %s", builtin, v.Elem)
	}
}
