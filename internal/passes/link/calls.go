package link

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
)

// fitCalls makes each call agree with the definition that it has met. No kernel may be called, so the callers of one get
// its body as a function.
func fitCalls(m *ir.Module) {
	var calls []*ir.Value
	for _, f := range m.Functions {
		for v := range f.Instructions() {
			if callee := v.Callee(); callee != nil && !callee.IsDeclaration() && v.Elem == callee.Signature() {
				calls = append(calls, v)
				locate(v, f, callee)
			}
		}
	}
	bodies := map[*ir.Function]*ir.Function{}
	for _, call := range calls {
		callee := call.Callee()
		if callee.Kernel != nil {
			if bodies[callee] == nil {
				bodies[callee] = callee.MoveBody()
				ir.NewBuilder(callee).Forward(bodies[callee], callee.Params)
			}
			callee = bodies[callee]
		}
		call.Args[0], call.Imm = &callee.Value, uint64(callee.CallConv)
		fitPointees(call, callee)
	}
}

// locate gives a place to a call that lacks one, which LLVM demands between functions that have debug information.
func locate(call *ir.Value, caller, callee *ir.Function) {
	if scope := caller.Attached(ir.AttachDebug); call.Loc == nil && scope != nil && callee.Attached(ir.AttachDebug) != nil {
		call.Loc = ir.NewNode(ir.DILocation, ir.Field{Name: ir.FieldScope, Node: scope})
	}
}

// fitPointees gives byval and sret the callee's types.
func fitPointees(call *ir.Value, callee *ir.Function) {
	for i := range callee.Params {
		theirs, ours := callee.Attributes().OfParam(i), call.Attributes().OfParam(i)
		if theirs.Pointee() == ours.Pointee() {
			continue
		}
		fitted := call.Attributes().Clone(len(call.CallArgs()))
		hasType := func(a ir.Attribute) bool { return a.Type != nil }
		fitted.Params[i] = slices.DeleteFunc(slices.Clone(ours), hasType)
		if at := slices.IndexFunc(theirs, hasType); at >= 0 {
			fitted.Params[i] = append(fitted.Params[i], theirs[at])
		}
		call.SetAttributes(fitted)
	}
}
