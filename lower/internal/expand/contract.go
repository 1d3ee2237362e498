package expand

import (
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
)

// MayContract returns the set of functions in which any multiplication and addition may be fused: those that only
// kernels with [ir.Kernel.MayContract] reach.
func MayContract(m *ir.Module) map[*ir.Value]bool {
	var allowing, forbidding []*ir.Value
	for _, f := range m.Functions {
		if f.Kernel != nil && f.Kernel.MayContract {
			allowing = append(allowing, &f.Value)
		} else if f.Kernel != nil {
			forbidding = append(forbidding, &f.Value)
		}
	}
	allowed := link.Reach(allowing...)
	for symbol := range link.Reach(forbidding...) {
		delete(allowed, symbol)
	}
	return allowed
}
