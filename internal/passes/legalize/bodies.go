package legalize

import (
	"context"
	"maps"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/parallel"
	"github.com/spirvbridge/spirvbridge/internal/passes"
)

// bodyPasses run in this order, each only if the function needs it. A pass may leave work for those after it.
var bodyPasses = [...]struct {
	name string
	need needs
	run  func(*worker, *ir.Function)
}{
	{"merge edges", needEdges, (*worker).mergeEdges},
	{"split switches", needSwitches, (*worker).splitSwitches},
	{"check calls", needCalls, (*worker).checkCalls},
	{"hoist allocas", needAllocas, (*worker).hoistAllocas},
	{"expand intrinsics", needIntrinsics, (*worker).expandIntrinsics},
	{"expand atomics", needAtomics, (*worker).expandAtomics},
	{"expand constants", needConstants, (*worker).expandConstants},
	{"compute bfloat in float", needBFloat, (*worker).computeBFloatInFloat},
	{"retype memory", needMemory, (*worker).retypeMemory},
	{"split vectors", needVectors, (*worker).splitVectors},
	{"expand wide math", needWideMath, (*worker).expandWideMath},
	{"split integers", needIntegers, (*worker).splitIntegers},
	{"expand constants again", needConstants, (*worker).expandConstants},
	{"bypass casts between spaces", needCasts, (*worker).bypassCasts},
	{"expand booleans", needBools, (*worker).expandBools},
	{"normalize forms", needForms, (*worker).normalizeForms},
}

func (w *worker) start(l *legalizer) *worker {
	w.legalizer, w.used, w.left = l, map[*ir.Function]bool{}, map[*ir.Function]needs{}
	return w
}

// onBodies gives each goroutine a worker, and gathers in w what they note.
func (w *worker) onBodies(ctx context.Context, work func(*worker, *ir.Function)) {
	workers := parallel.Apart[worker](w.m.Workers())
	for _, each := range workers {
		each.start(w.legalizer)
	}
	fault.Check(w.m.ForEachBody(ctx, func(index int, f *ir.Function) {
		workers[index].paidFor = w.growthFactor * f.ValueCount()
		work(workers[index], f)
	}))
	for _, each := range workers {
		maps.Copy(w.used, each.used)
		maps.Copy(w.left, each.left)
	}
}

func (w *worker) legalizeFunctions(ctx context.Context, _ *ir.Module) {
	w.legalizeBodies(ctx)
	w.legalizeSignatures()
}

// legalizeBodies puts off those with an alloca in a loop, for which it must look into others.
func (w *worker) legalizeBodies(ctx context.Context) {
	clear(w.used)
	clear(w.left)
	w.onBodies(ctx, func(w *worker, f *ir.Function) {
		f.SortBlocks()
		needed := w.scan(f)
		if needed&needAllocas != 0 && len(loopingAllocas(f)) > 0 {
			w.left[f] = needAllocas
			return
		}
		w.legalizeBody(ctx, f, needed)
	})
	for _, f := range w.m.Functions {
		if w.left[f] == needAllocas {
			w.paidFor = w.growthFactor * f.ValueCount()
			delete(w.left, f)
			fault.Check(fault.InFunction(fault.Catch(func() { w.legalizeBody(ctx, f, w.scan(f)) }), f.Name))
		}
	}
}

func (w *worker) legalizeBody(ctx context.Context, f *ir.Function, needed needs) {
	for _, pass := range bodyPasses {
		if needed&pass.need == 0 {
			continue
		}
		fault.Check(ctx.Err())
		if w.metManyPieces && needed&(needVectors|needIntegers) != 0 {
			w.forecast(f)
		}
		pass.run(w, f)
		passes.VerifyBody(ctx, pass.name, f, ir.Canonical())
		if pass.need != needEdges { // which is common, and makes no work
			needed = w.scan(f)
		}
	}
	w.checkGrowth(f)
	for _, callee := range w.called {
		w.used[callee] = true
	}
	if left := needed & (needCasts | needFreezes); left != 0 {
		w.left[f] = left
	}
}

func (w *worker) isCalled(f *ir.Function) bool { return w.used[f] }

func (w *worker) isLeft(need needs) bool {
	for _, left := range w.left {
		if left&need != 0 {
			return true
		}
	}
	return false
}

// finishing returns a pass over the bodies that [worker.legalizeBody] has left with a need. It must leave them legal.
func (w *worker) finishing(need needs, run func(*worker, *ir.Function)) passes.Work {
	return func(ctx context.Context, _ *ir.Module) {
		if !w.isLeft(need) {
			return
		}
		w.onBodies(ctx, func(each *worker, f *ir.Function) {
			if w.left[f]&need != 0 {
				run(each, f)
			}
		})
	}
}

// rewrite is [ir.Function.Rewrite] for the instructions that have a need.
func (w *worker) rewrite(f *ir.Function, need needs, visit func(b builder, v *ir.Value) *ir.Value) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if w.needsOf(v)&need == 0 {
			return v
		}
		w.checkGrowth(f)
		return visit(builder{b}, v)
	})
}
