package prepare

import (
	"context"
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/passes/abi"
	"github.com/spirvbridge/spirvbridge/internal/passes/link"
	"github.com/spirvbridge/spirvbridge/lower/internal/expand"
)

func (t *Target) admitModule(ctx context.Context, m *ir.Module) {
	if m.Layout.PointerBits != 64 && !t.Takes32Bits {
		fault.Refuse("the module has 32-bit addresses, and %s has 64-bit ones: compile with -target spir64", t.Name)
	}
	abi.SettleStructors(ctx, m, abi.Options{}) // legalization would leave those of a library in their list
}

// admitImports lists what nothing defines.
func (t *Target) admitImports(m *ir.Module) {
	link.RefuseUndefined(slices.DeleteFunc(link.Undefined(m), func(use link.Use) bool { return t.provides(use.Symbol) }), nil)
}

func (t *Target) provides(s *ir.Symbol) bool { return t.Provides != nil && t.Provides(s) }

func dropMarkers(f *ir.Function) {
	for _, block := range f.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(v *ir.Value) bool { return v.Op.IsDebug() || v.Operation().Has(ir.MarksLifetime) })
	}
}

func (t *Target) admitBody(f *ir.Function) {
	if f.Signature().Variadic {
		fault.Refuse("%s has no functions with a variable number of arguments", t.Name)
	}
	for v := range f.Instructions() {
		switch {
		case v.Op == ir.OpCall:
			t.admitCall(v)
		case v.Op == ir.OpBuiltin && !t.HasDeviceFeatures:
			expand.RefuseDeviceFeatures(t.Name, v.Builtin())
		}
	}
	if t.Admit != nil {
		t.Admit(f)
	}
}

func (t *Target) admitCall(call *ir.Value) {
	switch callee := call.Callee(); {
	case callee == nil && t.CallsAnything:
	case call.Args[0].Op == ir.OpInlineAsm:
		fault.Refuse("%s takes no inline assembly", t.Name)
	case callee == nil:
		fault.Refuse("%s has no function pointers, and the module has no function that this indirect call could reach: "+
			"a driver with SPV_INTEL_function_pointers can run this", t.Name)
	case callee.Signature() != call.Elem:
		fault.Refuse("%q is %s, but is called as %s: correct the declaration", callee.Name, callee.Signature(), call.Elem)
	case !callee.IsDeclaration(), t.provides(&callee.Symbol):
	case callee.Intrinsic == "":
		fault.Refuse("the function %q is not defined: link the module that has it first", callee.Name)
	case call.Operation() == nil && !slices.Contains(t.Intrinsics, callee.Intrinsic):
		fault.Refuse("the intrinsic %q is not supported for %s", callee.Name, t.Name)
	}
}
