package translator

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/locals"
)

// WithLocalParameter returns the module with HIP's extern __shared__ memory as OpenCL has it: each kernel that uses some gets
// one more parameter, a local pointer. A module that has none is returned as it is.
func (m *Module) WithLocalParameter(ctx context.Context) (*Module, error) {
	if !m.hasDynamicLocals {
		return m, nil
	}
	return attempt(func() *Module {
		return m.derive(ctx, func(ctx context.Context, how reading) *ir.Module {
			own := m.take(ctx, how)
			locals.DynamicToParameter(ctx, own)
			return own
		})
	})
}
