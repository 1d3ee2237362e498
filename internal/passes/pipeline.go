// Package passes runs lists of passes, and verifies between them when tests ask for that. The passes themselves are in the
// packages below it, in ocl and in the targets.
package passes

import (
	"context"
	"errors"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// Work changes a module, and raises a fault if it cannot.
type Work func(context.Context, *ir.Module)

// A Pass is one step of a pipeline.
type Pass struct {
	Name string
	Run  Work
	// Leaves is the stage that holds after this pass, and after those that follow and name none.
	Leaves *ir.Stage
}

// A Pipeline is passes in the order in which they run.
type Pipeline []Pass

// Run takes a module at some stage through the passes. After an error, the module is of no use.
func (p Pipeline) Run(ctx context.Context, m *ir.Module, stage *ir.Stage) (err error) {
	defer fault.Recover(&err)
	for _, pass := range p {
		if pass.Leaves != nil {
			stage = pass.Leaves
		}
		pass.Run(ctx, m)
		Verify(ctx, pass.Name, m, stage)
	}
	return nil
}

// Verify raises an internal fault if the context asks for verification, and the pass of this name has broken a rule.
func Verify(ctx context.Context, pass string, m *ir.Module, stage *ir.Stage) {
	if ir.ScrutinyOf(ctx).Verify {
		blame(pass, stage, m.Verify(ctx, stage))
	}
}

// VerifyBody is [Verify] for a pass over one body.
func VerifyBody(ctx context.Context, pass string, f *ir.Function, stage *ir.Stage) {
	if ir.ScrutinyOf(ctx).Verify {
		blame(pass, stage, f.Verify(stage))
	}
}

func blame(pass string, stage *ir.Stage, err error) {
	if breach, ok := errors.AsType[*fault.Error](err); ok && breach.Kind != fault.Limit {
		panic(fault.New(fault.Internal, "internal error: after the pass %q the module is not in %s form: %v", pass, stage.Name, breach))
	}
	fault.Check(err)
}

// OnTables makes work of a function that needs no context.
func OnTables(work func(*ir.Module)) Work {
	return func(_ context.Context, m *ir.Module) { work(m) }
}

// OnBodies makes work of a function that changes one body. The bodies are visited in parallel.
func OnBodies(work func(*ir.Function)) Work {
	return func(ctx context.Context, m *ir.Module) {
		fault.Check(m.ForEachBody(ctx, func(_ int, f *ir.Function) { work(f) }))
	}
}

// With makes work of a stage's entry point and its options.
func With[Options any](run func(context.Context, *ir.Module, Options) error, options Options) Work {
	return func(ctx context.Context, m *ir.Module) { fault.Check(run(ctx, m, options)) }
}
