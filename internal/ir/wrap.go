package ir

// MoveBody hands the body of f to a new internal function, and returns that. It leaves f with none, and is not for parallel
// work.
func (f *Function) MoveBody() *Function {
	body := f.Module.AddFunction(f.Module.UnusedName(f.Name+".body"), f.Signature())
	body.Linkage, body.CallConv, body.ResultPointee = Internal, CallSPIRFunc, f.ResultPointee
	body.TakeBody(f)
	body.SetAttributes(f.Attributes())
	body.Attach(AttachDebug, f.Attached(AttachDebug))
	f.Attach(AttachDebug, nil)
	return body
}

// Forward ends a function with a call whose result it returns.
func (b *Builder) Forward(callee *Function, args []*Value) {
	call := b.Call(callee, args...)
	if attributes := callee.Attributes(); attributes != nil {
		call.SetAttributes(&Attributes{Result: attributes.Result, Params: attributes.Params})
	}
	if call.Type.IsVoid() {
		b.Return()
	} else {
		b.Return(call)
	}
}
