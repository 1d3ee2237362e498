package ir

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// A Step is work on one body after another, by one goroutine.
type Step func(*Function)

// backlog is what a module still owes its bodies. A body goes through all the steps at once, while it is in the cache.
type backlog struct {
	instructions int           // about how many the bodies will have
	steps        []func() Step // each is called once for each goroutine; the first step makes the body
	afterwards   []func()
}

// Postpone says that these functions have bodies, of about this many instructions in all, which a step will read when
// they are first visited. Until then only [Module.ForEachBody] and its kin may look at any body.
func (m *Module) Postpone(defined []*Function, instructions int, start func() Step) {
	for _, f := range m.Functions {
		f.bodyElsewhere = !f.IsDeclaration() // as it may be consumed with the others
	}
	for _, f := range defined {
		f.bodyElsewhere = true
	}
	m.backlog = &backlog{instructions: instructions, steps: []func() Step{start}}
}

// ThenEachBody takes every body through a step: now, or if they are postponed, when they are read.
func (m *Module) ThenEachBody(ctx context.Context, start func() Step) error {
	if m.backlog != nil {
		m.backlog.steps = append(m.backlog.steps, start)
		return nil
	}
	steps := make([]Step, m.Workers())
	return m.ForEachBody(ctx, func(worker int, f *Function) {
		if steps[worker] == nil {
			steps[worker] = start()
		}
		steps[worker](f)
	})
}

// Then calls finish when all bodies have had the steps so far. By then they may have had later steps too, and be gone:
// so finish must not look at them, change what those steps depend on, or remove or move a symbol.
func (m *Module) Then(finish func()) {
	if m.backlog == nil {
		finish()
		return
	}
	m.backlog.afterwards = append(m.backlog.afterwards, finish)
}

// ReadBodies ends any postponement.
func (m *Module) ReadBodies(ctx context.Context) error {
	if m.backlog == nil {
		return nil
	}
	return m.ForEachBody(ctx, func(int, *Function) {})
}

// Workers returns how many goroutines [Module.ForEachBody] uses.
func (m *Module) Workers() int {
	size := 0
	if m.backlog != nil {
		size = m.backlog.instructions
	}
	for _, f := range m.Functions {
		size += f.ValueCount()
	}
	return parallel.Workers(len(m.Functions), size)
}

// ForEachBody calls work on every function that has a body, in parallel, and returns the first fault that it raises.
// The worker number is below [Module.Workers], as it was before the call, and can index scratch state.
func (m *Module) ForEachBody(ctx context.Context, work func(worker int, f *Function)) error {
	return m.visitBodies(ctx, false, work)
}

// ConsumeBodies is [Module.ForEachBody] for the last visit. A postponed body then lives only until work returns, and the
// next one gets its memory: so work must keep none of its instructions or blocks.
func (m *Module) ConsumeBodies(ctx context.Context, work func(worker int, f *Function)) error {
	return m.visitBodies(ctx, m.backlog != nil, work)
}

// visitor takes bodies through their steps, on one goroutine.
type visitor struct {
	steps []Step
	arena *arena // nil if the bodies are kept
}

// visit takes a few neighbours through each step in turn, which keeps the step's code in the cache as well as they are.
func (v *visitor) visit(ctx context.Context, functions []*Function) (first error) {
	if v.arena != nil {
		v.arena.lend(functions)
		defer v.arena.reclaim(functions)
	}
	for _, step := range v.steps {
		for i, f := range functions {
			if f.IsDeclaration() {
				continue
			} else if err := fault.Catch(func() { fault.Check(ctx.Err()); step(f) }); err != nil {
				first, functions = fault.InFunction(err, f.Name), functions[:i] // an earlier one may yet fail
				break
			}
		}
	}
	return first
}

func (m *Module) visitBodies(ctx context.Context, discard bool, work func(worker int, f *Function)) error {
	const batchInstructions, mostInBatch = 1024, 32
	var owed backlog
	visitors, batch := make([]*visitor, m.Workers()), 1
	if m.backlog != nil {
		owed, m.backlog = *m.backlog, nil
		batch = min(1+batchInstructions*len(m.Functions)/(1+owed.instructions), mostInBatch)
	}
	functions := m.Functions
	err := m.InParallel(ctx, (len(functions)+batch-1)/batch, len(visitors), func(worker, index int) error {
		if visitors[worker] == nil {
			v := new(visitor)
			for _, start := range owed.steps {
				v.steps = append(v.steps, start())
			}
			if v.steps = append(v.steps, func(f *Function) { work(worker, f) }); discard {
				v.arena = new(arena)
			}
			visitors[worker] = v
		}
		return visitors[worker].visit(ctx, functions[index*batch:min((index+1)*batch, len(functions))])
	})
	if err != nil || owed.steps == nil {
		return err
	}
	for _, f := range m.Functions {
		f.bodyElsewhere = f.bodyElsewhere && discard
	}
	return fault.Catch(func() {
		for _, finish := range owed.afterwards {
			finish()
		}
	})
}
