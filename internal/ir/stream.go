package ir

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
)

// A Step is work on one body after another, by one goroutine.
type Step func(*Function)

// A Stream is a module that still owes its bodies some steps, the first of which may be to read them. A body goes through
// all the steps at once, while it is in the cache. Passes take a [Module], so they cannot be given one of these.
type Stream struct {
	module       *Module
	instructions int           // about how many the postponed bodies will have
	steps        []func() Step // each is called once for each goroutine
	afterwards   []func()
}

// Stream returns m as a stream that owes nothing yet.
func (m *Module) Stream() *Stream { return &Stream{module: m} }

// Postpone says that these functions have bodies, of about this many instructions in all, which a step will read. The
// module must then be used through the stream alone.
func (m *Module) Postpone(defined []*Function, instructions int, start func() Step) *Stream {
	for _, f := range defined {
		f.defined = true
	}
	m.postponed = true
	return &Stream{module: m, instructions: instructions, steps: []func() Step{start}}
}

// Tables returns the module for work on its symbols and metadata. To visit its bodies is an internal error.
func (s *Stream) Tables() *Module { return s.module }

// ThenEachBody adds a step.
func (s *Stream) ThenEachBody(start func() Step) { s.steps = append(s.steps, start) }

// Then calls finish when all bodies have had their steps. By then they may be gone: so finish must not look at them, change
// what the steps depend on, or remove or move a symbol.
func (s *Stream) Then(finish func()) { s.afterwards = append(s.afterwards, finish) }

// Read pays what is owed, and returns the whole module. The stream goes on, owing nothing.
func (s *Stream) Read(ctx context.Context) (*Module, error) {
	if len(s.steps)+len(s.afterwards) == 0 {
		return s.module, nil
	}
	return s.module, s.visitBodies(ctx, false, func(int, *Function) {})
}

// Consume is [Module.ForEachBody] as the last step. A postponed body lives only until work returns, and the next one gets
// its memory: so work must keep none of its instructions or blocks.
func (s *Stream) Consume(ctx context.Context, work func(worker int, f *Function)) error {
	return s.visitBodies(ctx, s.module.postponed, work)
}

// Workers returns how many goroutines visit the bodies.
func (s *Stream) Workers() int {
	size := s.instructions
	for _, f := range s.module.Functions {
		size += f.ValueCount()
	}
	return parallel.Workers(len(s.module.Functions), size)
}

// Workers returns how many goroutines [Module.ForEachBody] uses.
func (m *Module) Workers() int { return m.Stream().Workers() }

// ForEachBody calls work on every function that has a body, in parallel, and returns the first fault that it raises.
// The worker number is below [Module.Workers], as it was before the call, and can index scratch state.
func (m *Module) ForEachBody(ctx context.Context, work func(worker int, f *Function)) error {
	if m.postponed {
		return errPostponed()
	}
	return m.Stream().Consume(ctx, work)
}

// StepEachBody is [Module.ForEachBody] with a step for each goroutine.
func (m *Module) StepEachBody(ctx context.Context, start func() Step) error {
	if m.postponed {
		return errPostponed()
	}
	s := m.Stream()
	s.ThenEachBody(start)
	_, err := s.Read(ctx)
	return err
}

func errPostponed() *fault.Error {
	return fault.New(fault.Internal, "internal error: a pass met a body that is postponed; please report it")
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
			}
			if err := fault.Catch(func() { fault.Check(ctx.Err()); step(f) }); err != nil {
				first, functions = fault.InFunction(err, f.Name), functions[:i] // an earlier one may yet fail
				break
			}
		}
	}
	return first
}

func (s *Stream) visitBodies(ctx context.Context, discard bool, work func(worker int, f *Function)) error {
	const batchInstructions, mostInBatch = 1024, 32
	m, owed := s.module, *s
	visitors, batch, functions := make([]*visitor, s.Workers()), 1, m.Functions
	if m.postponed {
		batch = min(1+batchInstructions*len(functions)/(1+owed.instructions), mostInBatch)
	}
	*s = Stream{module: m}
	err := m.InParallel(ctx, (len(functions)+batch-1)/batch, len(visitors), func(worker, index int) error {
		if visitors[worker] == nil {
			v := new(visitor)
			for _, start := range owed.steps {
				v.steps = append(v.steps, start())
			}
			v.steps = append(v.steps, func(f *Function) { work(worker, f) })
			if discard {
				v.arena = new(arena)
			}
			visitors[worker] = v
		}
		return visitors[worker].visit(ctx, functions[index*batch:min((index+1)*batch, len(functions))])
	})
	if err != nil {
		return err
	}
	m.postponed = discard
	return fault.Catch(func() {
		for _, finish := range owed.afterwards {
			finish()
		}
	})
}
