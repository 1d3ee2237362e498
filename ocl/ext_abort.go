package ocl

import (
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
)

// SPV_KHR_abort ends a block, and so is no builtin of the table. Its call leaves out the type of the message.

const friendlyAbort = friendlyPrefix + "AbortKHR"

func recognizeAbort(f *ir.Function) raiser {
	if !strings.Contains(f.Name, friendlyAbort) || plainName(f) != friendlyAbort {
		return nil
	}
	return func(b *ir.Builder, call *ir.Value) *ir.Value {
		if len(call.CallArgs()) != 1 || !call.Type.IsVoid() {
			fault.Reject("%s takes one message, and gives nothing", friendlyAbort)
		}
		b.Abort(call.CallArgs()[0])
		return nil
	}
}

func isAbort(f *ir.Function) bool { return f != nil && f.Intrinsic == ir.AbortIntrinsic }

// lowerAbort makes a plain trap, but in SPIR-V friendly IR: OpenCL's drivers have nowhere to put the message.
func lowerAbort(b *ir.Builder, call *ir.Value, env Env) *ir.Value {
	if env != SPVIR || len(call.CallArgs()) != 1 {
		return b.Intrinsic("llvm.trap", nil, b.Types.Void)
	}
	message := call.CallArgs()[0]
	name := mangleFriendly(mangling.Signature{Name: friendlyAbort, Params: []mangling.Type{mangledOperand(message.Type, b.Types.I8, true)}})
	if message.Type.IsAggregate() { // which the mangling cannot tell apart
		name = ir.IntrinsicName(name, message.Type)
	}
	return b.Call(b.Func.Module.Declare(name, call.Elem, func(callee *ir.Function) {
		callee.CallConv = ir.CallSPIRFunc
		callee.SetAttributes(&ir.Attributes{Func: ir.AttributeSet{{Name: "noreturn"}, {Name: "nounwind"}}})
	}), message)
}

func removeAborts(m *ir.Module) {
	if slices.ContainsFunc(m.Functions, isAbort) {
		m.Functions = slices.DeleteFunc(m.Functions, isAbort)
		m.Renumber()
	}
}
