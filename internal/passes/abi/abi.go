// Package abi rewrites what C, C++ and their kin expect of a machine into what a module of kernels has. It is the start
// of legalization, and takes and leaves canonical form.
//
// Each pass first looks at the module's tables, so a module from OpenCL C pays for no walk over its bodies.
package abi

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes"
)

// Options say what the target has.
type Options struct {
	FunctionPointers bool // a module with no kernel may keep its lists of constructors and destructors
	Abort            bool // a trap ends its block, and keeps its message
}

// Run changes m in place. After an error, m is of no use.
func Run(ctx context.Context, m *ir.Module, options Options) error {
	return passes.Pipeline{
		{Name: "give functions private addresses", Run: moveFunctions},
		{Name: "pass byref arguments by value", Run: passes.OnTables(replaceByRef)},
		{Name: "cast coerced parameters", Run: castCoercedParameters},
		{Name: "let the host write its variables", Run: passes.OnTables(exposeVariables)},
		{Name: "pack variable arguments", Run: packVariadics},
		{Name: "move printf's strings", Run: movePrintfStrings},
		{Name: "settle aborts", Run: func(ctx context.Context, m *ir.Module) { settleAborts(ctx, m, options) }},
		{Name: "call constructors from a kernel", Run: func(ctx context.Context, m *ir.Module) { SettleStructors(ctx, m, options) }},
	}.Run(ctx, m, ir.Canonical())
}

// stripCasts returns the pointer that v is under casts.
func stripCasts(v *ir.Value) *ir.Value {
	const maxCasts = 32 // unreachable code may have cycles
	for i := 0; i < maxCasts && (v.Op == ir.OpBitcast || v.Op == ir.OpAddrSpaceCast); i++ {
		v = v.Args[0]
	}
	return v
}
