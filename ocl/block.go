package ocl

import (
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// clearBlockAddresses takes the address of its function out of each block literal. Clang stores it there, but calls and
// enqueues the function by name, and SPIR-V has no such address without an extension.
func clearBlockAddresses(ctx context.Context, m *ir.Module) {
	isBlock := func(f *ir.Function) bool { return f != nil && strings.Contains(f.Name, "_block_invoke") }
	callsIndirectly := func(f *ir.Function) bool {
		return hasInstruction(f, func(v *ir.Value) bool {
			return v.Op == ir.OpCall && v.Callee() == nil && v.Args[0].Op != ir.OpInlineAsm
		})
	}
	if !slices.ContainsFunc(m.Functions, isBlock) || slices.ContainsFunc(m.Functions, callsIndirectly) {
		return
	}
	fault.Check(m.MapConstants(ctx, func(c *ir.Value) *ir.Value {
		if c.Op == ir.OpAddrSpaceCast && isBlock(c.Args[0].Function()) {
			return ir.Null(c.Type)
		}
		return c
	}))
}
