package ocl

import (
	"slices"

	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
)

// recognizeOnBFloat is [recognize] for OpenCL C's arithmetic on bfloat. OpenCL C has no such overloads, so no driver
// could resolve them, but the Khronos translator takes them.
func recognizeOnBFloat(f *ir.Function) raiser {
	if len(f.Params) == 0 || !f.Params[0].Type.Scalar().Brain || slices.ContainsFunc(f.Params, func(p *ir.Value) bool { return p.Type.IsPointer() }) {
		return nil
	}
	name, _ := mangling.BaseName(f.Name)
	builtin, known := floatBuiltin(name)
	if !known || len(f.Params) != len(builtin.Grammar().Operands) || !builtin.Operation().Types.Fits(f.Module, f.Result(), f.Params) {
		return nil
	}
	return func(b *ir.Builder, call *ir.Value) *ir.Value {
		return operateAs(b, call, builtin, call.Type, call.CallArgs()...)
	}
}

// floatBuiltin returns the operation on floats that OpenCL C has under this name.
func floatBuiltin(name string) (ir.Builtin, bool) {
	switch name {
	case "dot":
		return ir.Core(spv.OpDot), true
	case "clamp", "min", "max":
		name = "f" + name
	}
	std, known := spv.OpenCLStdByName(name)
	return ir.Std(std), known && ir.Std(std).Operation().Types.Over == ir.Floats
}

// operateAs adds an operation in the place of a call, with its name, its liberties and its attachments.
func operateAs(b *ir.Builder, call *ir.Value, builtin ir.Builtin, result *ir.Type, args ...*ir.Value) *ir.Value {
	builtin.Operands(args)
	v, problem := b.Operate(builtin, result, nil, args...)
	if problem != nil {
		panic(problem)
	}
	v.SetLocalName(call.LocalName())
	v.SetAttachments(call.Attachments())
	return v.With(call.Flags & ir.FlagsFast)
}
