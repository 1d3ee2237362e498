package legalize

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

const (
	scopeDeclaration = "llvm.experimental.noalias.scope.decl"
	attachNoAlias    = "noalias"
)

// forgetDeclaredScopes removes the promises about alias scopes that hold only from one run of their declaration to the
// next. No target has that declaration, and without it they would hold across a loop, here or around a caller.
//
// A scope stays in !alias.scope, where it promises nothing by itself: to shorten that list would promise more.
func forgetDeclaredScopes(f *ir.Function, calls []*ir.Value) {
	var declared map[*ir.Metadata]bool
	for _, call := range calls {
		if callee := call.Callee(); callee == nil || callee.Intrinsic != scopeDeclaration || len(call.Args) != 2 {
			continue
		}
		if declared == nil {
			declared = map[*ir.Metadata]bool{}
		}
		for _, scope := range call.Args[1].Metadata().Elements() {
			declared[scope] = true
		}
	}
	if declared == nil {
		return
	}
	shortened := map[*ir.Metadata]*ir.Metadata{}
	for v := range f.Instructions() {
		list := v.Attached(attachNoAlias)
		if list == nil {
			continue
		}
		if _, known := shortened[list]; !known {
			kept := slices.DeleteFunc(slices.Clone(list.Elements()), func(scope *ir.Metadata) bool { return declared[scope] })
			shortened[list] = pick(len(kept) > 0, ir.NewTuple(kept...), nil)
		}
		v.Attach(attachNoAlias, shortened[list])
	}
}
