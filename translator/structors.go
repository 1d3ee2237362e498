package translator

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/abi"
	"github.com/spirvbridge/spirvbridge/spirvmodule"
)

// Structors name the kernels that construct and destroy a module's variables. Each is launched once, with one work-item
// and no arguments: the initializers before any other kernel, and the finalizers after the last.
type Structors struct {
	Initializers, Finalizers []string
}

// WithPlainStructors returns the module with its constructors and destructors as ordinary kernels, for a caller that
// launches them itself. Some drivers run them and others do not; of this module, none does. A module that has none is
// returned as it is.
func (m *Module) WithPlainStructors(ctx context.Context) (*Module, Structors, error) {
	if !m.hasStructors {
		return m, Structors{}, nil
	}
	var found *Structors
	plain, err := attempt(func() *Module {
		return m.derive(ctx, func(ctx context.Context, how reading) *ir.Module {
			own := m.take(ctx, how)
			names := unmarkStructors(ctx, own)
			if found == nil { // later builds, which may be concurrent, find the same
				found = &names
			}
			return own
		})
	})
	if err != nil {
		return nil, Structors{}, err
	}
	return plain, *found, nil
}

func unmarkStructors(ctx context.Context, m *ir.Module) Structors {
	abi.SettleStructors(ctx, m, abi.Options{})
	take := func(mode spirvmodule.ExecutionMode) (kernels []string) {
		for _, f := range m.Functions {
			if _, has := f.Kernel.Mode(mode); has {
				f.Kernel.Modes = slices.DeleteFunc(f.Kernel.Modes, func(each ir.Mode) bool { return each.Mode == mode })
				kernels = append(kernels, f.Name)
			}
		}
		return kernels
	}
	return Structors{take(spirvmodule.ExecutionModeInitializer), take(spirvmodule.ExecutionModeFinalizer)}
}

func hasStructors(m *ir.Module) bool {
	return slices.ContainsFunc(m.Globals, (*ir.Global).IsStructor) || slices.ContainsFunc(m.Functions, (*ir.Function).IsStructor)
}
