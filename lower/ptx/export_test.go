package ptx

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// LowerDeclining is [Lower] for a target that lacks some builtins, so that their expansions run on the interpreter.
func LowerDeclining(ctx context.Context, m *ir.Module, options Options, decline func(*ir.Value) bool) ([]byte, error) {
	return (&lowering{Options: options, module: m, decline: decline}).run(ctx)
}
