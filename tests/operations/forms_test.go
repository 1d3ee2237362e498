package operations

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spirvbridge/spirvbridge/internal/fault"
	"github.com/spirvbridge/spirvbridge/internal/ir"
	"github.com/spirvbridge/spirvbridge/internal/llvm/text"
	"github.com/spirvbridge/spirvbridge/internal/passes/pointers"
	"github.com/spirvbridge/spirvbridge/internal/target"
	"github.com/spirvbridge/spirvbridge/mangling"
	spv "github.com/spirvbridge/spirvbridge/spirvmodule"
	"github.com/spirvbridge/spirvbridge/writer"
)

// subject is the function that holds the example.
const subject = "f"

// define adds the subject, in which emit adds the operation. Images reach the GPU targets only as a kernel's parameters.
func (e example) define(emit func(b *ir.Builder, args []*ir.Value) *ir.Value) {
	m, args := e.module, slices.Clone(e.args)
	params, result := ir.TypesOf(slices.DeleteFunc(slices.Clone(args), func(v *ir.Value) bool { return !v.IsUndef() })), e.result
	isKernel := slices.ContainsFunc(params, func(t *ir.Type) bool { return t.Is(ir.ImageType) }) && (result.IsVoid() || ir.Numbers.Holds(result))
	if isKernel {
		params, result = append(params, m.Types.Pointer(ir.SpaceGlobal)), m.Types.Void
	}
	if result.Is(ir.SampledImageType) { // which only an image instruction may take
		result = m.Types.Void
	}
	f := m.AddFunction(subject, m.Types.Func(result, params, false))
	f.CallConv = ir.CallSPIRFunc
	b, unused := ir.NewBuilder(f), f.Params
	for i, arg := range args {
		if arg.IsUndef() {
			args[i], unused = unused[0], unused[1:]
		}
	}
	if e.builtin.Operation().Pointee == ir.PointsToMatrix || e.builtin.Operation().Has(ir.MarksLifetime) { // these need a variable
		args[0] = b.Alloca(cmp.Or(e.pointee(), m.Types.I32))
	}
	v := emit(b, args)
	if isKernel {
		f.CallConv, f.Kernel = ir.CallSPIRKernel, new(ir.Kernel)
		if !e.result.IsVoid() {
			b.Store(v, unused[0], 0)
		}
	}
	if result.IsVoid() {
		b.Return()
	} else {
		b.Return(v)
	}
}

// asCall returns LLVM IR that calls the operation by its name in SPIR-V friendly IR.
func (e example) asCall(ctx context.Context) ([]byte, error) {
	defer e.forgetNewFunctions()()
	m := e.module
	e.define(func(b *ir.Builder, args []*ir.Value) *ir.Value {
		callee := m.AddFunction(e.calleeName(), m.Types.Func(e.result, ir.TypesOf(args), false))
		callee.CallConv = ir.CallSPIRFunc
		return b.Call(callee, args...)
	})
	m.Lookup(subject).Function().Kernel = nil // source form has only the calling convention
	return text.Print(ctx, m, text.Options{})
}

// calleeName is mangled only where the name must tell a pointee. Other types then do not matter.
func (e example) calleeName() string {
	name := "__spirv_" + strings.TrimPrefix(e.builtin.Op.String(), "Op")
	if e.builtin.Op == spv.OpExtInst {
		name = "__spirv_ocl_" + e.builtin.Std.String()
	}
	if e.pointee() == nil {
		return name
	}
	signature := mangling.Signature{Name: name}
	for _, arg := range e.args {
		signature.Params = append(signature.Params, mangling.Type{Kind: mangling.Int, Pointer: arg.Type.IsPointer(), Space: uint32(arg.Type.Space)})
	}
	return signature.Mangle()
}

// asInstruction returns SPIR-V that has the operation itself. It goes straight to the writer, which writes any builtin by
// the grammar, so nothing has normalized it. It uses the module up.
func (e example) asInstruction(ctx context.Context) (module []byte, err error) {
	defer fault.Recover(&err)
	e.define(func(b *ir.Builder, args []*ir.Value) *ir.Value {
		v := b.Builtin(e.builtin, e.result, args...)
		v.Elem = cmp.Or(e.pointee(), v.Elem)
		return v
	})
	to := &target.SPIRV{MaxVersion: spv.Version16, Extensions: map[string]bool{}}
	for _, name := range spv.Extensions() {
		to.Extensions[name] = name != untypedPointers || e.needsUntypedPointers()
	}
	if !e.needsUntypedPointers() {
		fault.Check(pointers.Infer(ctx, e.module, pointers.ForSPIRV))
	}
	pieces, err := writer.Write(ctx, e.module, to, func() error { return nil })
	return bytes.Join(pieces, nil), err
}

const untypedPointers = "SPV_KHR_untyped_pointers"

func (e example) needsUntypedPointers() bool {
	return slices.Contains(e.builtin.Op.Info().Capabilities, spv.CapabilityUntypedPointersKHR)
}
