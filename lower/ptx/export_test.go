package ptx

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// LowerDeclining is [Lower] for a target that lacks some builtins, so that their expansions run on the interpreter.
func LowerDeclining(ctx context.Context, m *ir.Module, options Options, decline func(*ir.Value) bool) (text []byte, err error) {
	defer fault.Recover(&err)
	l := &lowering{Options: options, module: m}
	l.prepare(ctx)
	l.selectInstructions(ctx, decline)
	return l.write(ctx), nil
}
