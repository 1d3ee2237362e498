package ocl

import (
	"context"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
)

// RevealHandles gives a canonical module the handles that other units know of. It leaves out those that the module has
// as something which no compiler uses for them, and reports whether any was left in.
func RevealHandles(ctx context.Context, m *ir.Module, hidden []link.Handle) (changed bool, err error) {
	defer fault.Recover(&err)
	var claims []handleClaim
	for _, each := range hidden {
		f := m.Lookup(each.Function).Function()
		claim, t, pointee := handleClaim{f, claimResult, link.TypeIn(m, each.Type)}, f.Result(), f.ResultPointee
		if each.Param >= 0 {
			claim.position, t, pointee = each.Param, f.Params[each.Param].Type, f.Params[each.Param].Elem
		}
		if mayBeHandle(t, claim.handle) && (!t.IsPointer() || t.Space == spaceOfHandle(claim.handle)) && (pointee == nil || pointee == m.Types.I8) {
			claims = append(claims, claim)
		}
	}
	applyClaims(ctx, m, claims)
	return len(claims) > 0, nil
}
