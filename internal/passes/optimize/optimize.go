// Package optimize improves legal IR for the targets. Producers hand drivers SPIR-V that no optimizer has seen, and
// ptxas does little above the level of instructions. Each pass has a file, and this one lists them in their order.
//
// What an instruction may do comes from the table of operations, by way of [ir.Value.Effects]. Only pure instructions
// and plain loads and stores are ever shared, moved or removed, so barriers, atomics, volatile accesses and collectives
// keep their order and their conditions. No pass draws conclusions from an undefined value.
//
// Between passes, the blocks are in reverse postorder. Every search is bounded, so time grows with the size of the code.
package optimize

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/internal/passes/spaces"
)

// Effort says how much to do. Each includes those before it.
type Effort uint8

// The efforts.
const (
	// Required inlines only what must be, promotes variables and folds, so that builtins see the handles and the
	// constants that the source gave them.
	Required Effort = iota
	// Tidy suits a target whose output another optimizer takes. It inlines small functions, and removes what is redundant.
	Tidy
	// Full also trades size for speed, and shapes loops, divisions and addresses for a GPU.
	Full
)

// Options direct [Run].
type Options struct {
	Effort Effort
	// MustInline, unless nil, names the functions that the target cannot call.
	MustInline func(*ir.Function) bool
	// MaxWorkgroup is the most work-items that a group can have, or 0 if that is not known.
	MaxWorkgroup uint64
}

// A pass reports whether it has left work for the passes that follow it in then.
type pass struct {
	name   string
	effort Effort
	run    func(*optimizer) bool
	then   []pass
	rounds int // how often the two are repeated at most, beyond the first time
}

func always(run func(*optimizer)) func(*optimizer) bool {
	return func(o *optimizer) bool {
		run(o)
		return true
	}
}

// schedule returns the passes that each body gets once its calls are inlined, and those that it gets at the end. The
// latter would hide from the former what a caller's constants decide.
func schedule() (early, late []pass) {
	var (
		promote   = pass{name: "promote variables", run: always(func(o *optimizer) { Promote(o.f) })}
		propagate = pass{name: "propagate constants", run: always((*optimizer).propagateConstants)}
		combine   = pass{name: "combine", effort: Tidy, run: always((*optimizer).combine)}
		merge     = pass{name: "merge blocks", effort: Tidy, run: always((*optimizer).mergeBlocks)}
		share     = pass{name: "share common expressions", effort: Tidy, run: always((*optimizer).shareCommon)}
		reuse     = pass{name: "reuse loads", effort: Tidy, run: always((*optimizer).reuseLoads)}
		hoist     = pass{name: "hoist invariants", effort: Full, run: always((*optimizer).hoistInvariants)}
		split     = pass{name: "split addresses", effort: Full, run: always((*optimizer).splitAddresses)}
		tidyUp    = []pass{promote, propagate, merge, combine}
		speculate = pass{name: "speculate", effort: Full, run: (*optimizer).speculate, then: []pass{merge, combine}, rounds: 2}
		loadFirst = pass{name: "load before choosing", effort: Full, run: (*optimizer).loadBeforeChoosing, then: tidyUp, rounds: 1}
	)
	early = []pass{
		propagate, promote, propagate, merge, combine,
		speculate, loadFirst,
		{name: "thread jumps", effort: Full, run: (*optimizer).threadJumps, then: tidyUp, rounds: 3},
		{name: "unroll", effort: Full, run: (*optimizer).unroll, then: append([]pass{propagate}, tidyUp...), rounds: 7},
		speculate, loadFirst,
		share, reuse,
	}
	late = []pass{
		{name: "infer address spaces", run: always(func(o *optimizer) { spaces.Infer(o.f) })},
		{name: "mark read-only parameters", effort: Full, run: always((*optimizer).markReadOnly)},
		{name: "invert loops", effort: Full, run: (*optimizer).invertLoops, then: tidyUp},
		split, share, hoist,
		{name: "carry cells in registers", effort: Full, run: (*optimizer).carryInRegisters, then: tidyUp},
		{name: "unroll partly", effort: Full, run: (*optimizer).unrollPartly, then: tidyUp},
		{name: "reduce divisions", effort: Full, run: (*optimizer).reduceDivisions},
		combine,
		{name: "find rotates", effort: Full, run: always((*optimizer).findRotates)},
		split, share, hoist, reuse,
		{name: "remove dead stores", effort: Tidy, run: always((*optimizer).removeDeadStores)},
		share,
		{name: "narrow divisions", effort: Full, run: (*optimizer).narrowDivisions},
		propagate, merge,
		{name: "separate exits", effort: Full, run: always((*optimizer).separateExits)},
	}
	return early, late
}

// Pass returns [Run] as a step of a longer pipeline.
func Pass(options Options) passes.Pass {
	return passes.Pass{Name: "optimize", Run: func(ctx context.Context, m *ir.Module) { Run(ctx, m, options) }}
}

// Run optimizes a whole program, which is legal and has no debug instructions, and removes what it no longer needs.
func Run(ctx context.Context, m *ir.Module, options Options) {
	early, late := schedule()
	// Unrolling may add this much to each function, beside a multiple of its size.
	allowance := min(400_000, 4_000_000/max(1, len(m.Functions)))
	apply := func(list []pass) func(*ir.Function) {
		return func(f *ir.Function) {
			growth := allowance + 8*size(f)
			o := &optimizer{Options: options, f: f, layout: m.Layout, growth: growth, rehearsals: 4 * growth}
			o.run(ctx, list)
		}
	}
	fault.Check(Inline(ctx, m, InlineOptions{Choose: options.choose, Clean: apply(early)}))
	link.Prune(m, link.Exports(m))
	passes.OnBodies(apply(late))(ctx, m)
}

// An optimizer works on one body.
type optimizer struct {
	Options
	f      *ir.Function
	layout *ir.Layout
	// How many more instructions unrolling may copy, and may try out.
	growth, rehearsals int
}

func (o *optimizer) run(ctx context.Context, list []pass) {
	for _, each := range list {
		for round := 0; round <= each.rounds && each.effort <= o.Effort; round++ {
			fault.Check(ctx.Err())
			changed := each.run(o)
			// A lane's index may be out of range for a while, in code that folding is about to remove.
			passes.VerifyBody(ctx, each.name, o.f, ir.Canonical())
			if !changed {
				break
			}
			o.run(ctx, each.then)
		}
	}
}

func (o Options) choose(f *ir.Function) Choice {
	switch attributes := f.Attributes().OfFunc(); {
	case o.MustInline != nil && o.MustInline(f):
		return Always
	case attributes.Has("noinline"):
		return Never
	case attributes.Has("alwaysinline"):
		return IfAllowed
	case o.Effort == Required:
		return Never
	case o.Effort == Tidy:
		return IfSmall
	}
	return IfItPays
}
