// Package optimize improves legal IR for the targets. Producers hand drivers SPIR-V that no optimizer has seen, and
// ptxas does little above the level of instructions.
package optimize

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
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
	// Full also trades size for speed.
	Full
)

// Options direct [Run].
type Options struct {
	Effort Effort
	// MustInline, unless nil, names the functions that the target cannot call.
	MustInline func(*ir.Function) bool
}

// Run optimizes m, which is at a stage of legal IR and stays there. Functions that are no longer called stay.
func Run(ctx context.Context, m *ir.Module, stage *ir.Stage, options Options) {
	fault.Check(Inline(ctx, m, InlineOptions{Choose: options.choose, Clean: func(f *ir.Function) {
		Promote(f)
		passes.VerifyBody(ctx, "promote variables", f, stage)
		Simplify(f)
		passes.VerifyBody(ctx, "simplify", f, stage)
	}}))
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
