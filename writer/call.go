package writer

import (
	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// intrinsic returns the encoder of an intrinsic that legalization leaves because SPIR-V has an instruction for it.
func intrinsic(f *ir.Function) func(*encoder, *ir.Value) {
	switch f.Operation {
	case spv.OpCopyMemorySized:
		return (*encoder).copyMemory
	case spv.OpLifetimeStart, spv.OpLifetimeStop:
		return (*encoder).lifetime
	}
	switch f.Intrinsic {
	case "llvm.stacksave":
		return (*encoder).saveMemory
	case "llvm.stackrestore":
		return (*encoder).restoreMemory
	case "llvm.masked.gather":
		return (*encoder).gather
	case "llvm.masked.scatter":
		return (*encoder).scatter
	}
	return nil
}

// isInstruction reports whether calls of f become instructions, so that it needs no declaration.
func (w *writer) isInstruction(f *ir.Function) bool {
	return f.Intrinsic != "" && (intrinsic(f) != nil || w.aborts(f))
}

func (e *encoder) call(v *ir.Value) {
	callee := v.Callee()
	switch {
	case e.w.aborts(callee):
	case callee != nil && e.w.isInstruction(callee):
		intrinsic(callee)(e, v)
	case len(v.CallArgs()) > len(v.Elem.Fields):
		fault.Refuse("SPIR-V has no calls with a variable number of arguments, except of printf")
	case v.Args[0].Op == ir.OpInlineAsm:
		e.callAssembly(v)
	case callee == nil || callee.Signature() != v.Elem:
		e.callPointer(v)
	default:
		args := e.arguments(v, callee)
		e.result(spv.OpFunctionCall, v).id(e.symbol(&callee.Value)).ids(args...).end()
		e.decorateAliasing(v)
	}
}
